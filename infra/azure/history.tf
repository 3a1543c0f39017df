# The history's container, and the rights on it. Its account is among those in functions.tf.

resource "azurerm_storage_container" "history" {
  count                 = local.own_buckets
  name                  = "history"
  storage_account_id    = azurerm_storage_account.this["history"].id
  container_access_type = "private"
}

resource "azurerm_storage_management_policy" "history" {
  count              = local.own_buckets
  storage_account_id = azurerm_storage_account.this["history"].id

  rule {
    name    = "expiry"
    enabled = true
    filters {
      blob_types = ["blockBlob"]
    }
    actions {
      base_blob {
        delete_after_days_since_modification_greater_than = var.history_days
      }
    }
  }
}

locals {
  own_history = one([for container in azurerm_storage_container.history : "${azurerm_storage_account.this["history"].primary_blob_endpoint}${container.name}"])

  # The id of your own account is put together, since reading the account would put its keys in the state.
  history_scopes = concat(
    [for container in azurerm_storage_container.history : "${azurerm_storage_account.this["history"].id}/blobServices/default/containers/${container.name}"],
    [for bucket in local.named_buckets : format(
      "%s/resourceGroups/%s/providers/Microsoft.Storage/storageAccounts/%s/blobServices/default/containers/%s",
      local.subscription, coalesce(var.history_resource_group, var.resource_group), regex("//([^.]+)", bucket.name)[0], basename(bucket.name),
    )],
  )
  # Every built-in role that writes blobs may also delete them, and the container.
  history_actions = [for verb in ["read", "write"] : "Microsoft.Storage/storageAccounts/blobServices/containers/blobs/${verb}"]
  history_grants = {
    for name in local.reporters : name => { identity = name, scope = local.history_scopes[0], data_actions = local.history_actions }
    if local.has_history
  }
}

resource "azurerm_role_definition" "history" {
  count = var.grant_roles && local.has_history ? 1 : 0
  name  = "${local.name}-history"
  scope = local.subscription

  permissions {
    data_actions = local.history_actions
  }
}

resource "azurerm_role_assignment" "history" {
  for_each           = { for name, grant in local.history_grants : name => grant if var.grant_roles }
  scope              = each.value.scope
  role_definition_id = azurerm_role_definition.history[0].role_definition_resource_id
  principal_id       = local.users[each.key]
  principal_type     = "ServicePrincipal"
}
