# The secrets and the key that the user keeps in Key Vault. Each role is assigned on that one item.

locals {
  vault_urls = merge(local.named_secrets, { for url in var.kms_key[*] : "key" => url })
  # https://VAULT.vault.azure.net/secrets/NAME/VERSION becomes VAULT_ID/secrets/NAME.
  vault_items = { for use, url in local.vault_urls : use => join("/", concat([data.azurerm_key_vault.this[use].id], slice(split("/", url), 3, 5))) }

  vault_roles = merge(
    {
      for pair in local.secret_uses :
      "${pair[0]}-${pair[1]}" => { identity = pair[1], scope = local.vault_items[pair[0]], role = "Key Vault Secrets User" }
    },
    { for _ in var.kms_key[*] : "key" => { identity = "storage", scope = local.vault_items.key, role = "Key Vault Crypto Service Encryption User" } },
  )
}

data "azurerm_key_vault" "this" {
  for_each            = local.vault_urls
  name                = regex("^https://([^.]+)", each.value)[0]
  resource_group_name = coalesce(var.vault_resource_group, var.resource_group)

  lifecycle {
    precondition {
      condition     = each.key == "key" || can(regex(local.generated.secret_url, each.value))
      error_message = "Write the ${each.key}'s secret as https://VAULT.vault.azure.net/secrets/NAME."
    }
  }
}

resource "azurerm_role_assignment" "vault" {
  for_each             = { for key, grant in local.vault_roles : key => grant if var.grant_roles }
  scope                = each.value.scope
  role_definition_name = each.value.role
  principal_id         = local.identities[each.value.identity].principal_id
  principal_type       = "ServicePrincipal"
}
