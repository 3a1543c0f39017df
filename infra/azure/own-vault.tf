# Given the webhook's address or Prometheus's credential itself, the module keeps it in a vault of its own.

locals {
  own_vaults = local.has_own_secrets ? 1 : 0
  secret_settings = merge(
    { for secret in azurerm_key_vault_secret.webhook : "DAVIT_NOTIFICATION_WEBHOOK_SECRET" => secret.versionless_id },
    { for secret in azurerm_key_vault_secret.prometheus : "DAVIT_PROMETHEUS_CREDENTIALS_SECRET" => secret.versionless_id },
  )
}

data "azurerm_client_config" "deployer" {
  count = local.own_vaults
}

# An access policy holds at once. A role takes minutes, in which writing the secret would fail.
resource "azurerm_key_vault" "webhook" {
  count                      = local.own_vaults
  name                       = "davit-${local.digest}"
  resource_group_name        = azurerm_resource_group.davit.name
  location                   = local.location
  tenant_id                  = data.azurerm_client_config.deployer[0].tenant_id
  sku_name                   = "standard"
  soft_delete_retention_days = 7
  tags                       = local.tags

  access_policy {
    tenant_id          = data.azurerm_client_config.deployer[0].tenant_id
    object_id          = data.azurerm_client_config.deployer[0].object_id
    secret_permissions = ["Get", "Set", "Delete", "Purge", "Recover"]
  }

  dynamic "access_policy" {
    for_each = local.users
    content {
      tenant_id          = data.azurerm_client_config.deployer[0].tenant_id
      object_id          = access_policy.value
      secret_permissions = ["Get"]
    }
  }
}

resource "azurerm_key_vault_secret" "webhook" {
  count        = local.has_own_webhook ? 1 : 0
  name         = "webhook"
  key_vault_id = azurerm_key_vault.webhook[0].id
  value        = var.webhook
}

resource "azurerm_key_vault_secret" "prometheus" {
  count        = local.has_own_credential ? 1 : 0
  name         = "prometheus"
  key_vault_id = azurerm_key_vault.webhook[0].id
  value        = var.prometheus_credential
}
