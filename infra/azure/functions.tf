# Whoever can write an app's storage can run code as its identity.
# So each function has a storage account, a plan and an app of its own.

resource "azurerm_storage_account" "this" {
  for_each                        = setunion(local.functions, ["events"], [for _ in range(local.own_buckets) : "history"])
  name                            = "davit${each.key}${local.digest}"
  resource_group_name             = azurerm_resource_group.davit.name
  location                        = local.location
  account_tier                    = "Standard"
  account_replication_type        = "LRS"
  allow_nested_items_to_be_public = false
  tags                            = local.tags

  # Queues use the account's key only if it is made so. Only the account for events has any.
  queue_encryption_key_type = var.kms_key != null && each.key == "events" ? "Account" : "Service"

  dynamic "identity" {
    for_each = var.kms_key[*]
    content {
      type         = "UserAssigned"
      identity_ids = [local.identities.storage.id]
    }
  }

  dynamic "customer_managed_key" {
    for_each = var.kms_key[*]
    content {
      key_vault_key_id          = var.kms_key
      user_assigned_identity_id = local.identities.storage.id
    }
  }

  depends_on = [azurerm_role_assignment.vault]
}

resource "azurerm_storage_container" "code" {
  for_each           = local.functions
  name               = "code"
  storage_account_id = azurerm_storage_account.this[each.key].id
}

resource "azurerm_service_plan" "function" {
  for_each            = local.functions
  name                = "${local.name}-${each.key}"
  resource_group_name = azurerm_resource_group.davit.name
  location            = local.location
  os_type             = "Linux"
  sku_name            = "FC1"
  tags                = local.tags
}

locals {
  # NCRONTAB starts with seconds.
  schedules = {
    for name, cron in { scaler = var.scaler_schedule, reaper = var.reaper_schedule, watcher = "* * * * *" } :
    name => length(split(" ", cron)) == 5 ? "0 ${cron}" : cron
  }

  queue_service = trimsuffix(azurerm_storage_account.this["events"].primary_queue_endpoint, "/")
  own_settings = {
    scaler = {
      WAKE__queueServiceUri = local.queue_service
      WAKE__credential      = "managedidentity"
      WAKE__clientId        = local.identities["scaler"].client_id
    }
    reaper  = {}
    watcher = { WAKE_QUEUE_URL = "${local.queue_service}/${azurerm_storage_queue.wake.name}" }
  }
}

resource "azurerm_function_app_flex_consumption" "function" {
  for_each            = local.functions
  name                = "davit-${each.key}-${local.digest}"
  resource_group_name = azurerm_resource_group.davit.name
  location            = local.location
  service_plan_id     = azurerm_service_plan.function[each.key].id
  tags                = local.tags

  runtime_name              = "node"
  runtime_version           = "24"
  instance_memory_in_mb     = each.key == "watcher" ? 512 : var.memory
  maximum_instance_count    = var.concurrency
  virtual_network_subnet_id = var.subnet
  https_only                = true

  webdeploy_publish_basic_authentication_enabled = false

  storage_container_type      = "blobContainer"
  storage_container_endpoint  = "${azurerm_storage_account.this[each.key].primary_blob_endpoint}${azurerm_storage_container.code[each.key].name}"
  storage_authentication_type = "StorageAccountConnectionString"
  storage_access_key          = azurerm_storage_account.this[each.key].primary_access_key

  identity {
    type         = "UserAssigned"
    identity_ids = [local.identities[each.key].id]
  }

  site_config {
    application_insights_connection_string = azurerm_application_insights.davit.connection_string
  }

  app_settings = merge(local.common_environment, local.secret_settings, local.own_settings[each.key], {
    FUNCTION_ROLE              = each.key
    SCHEDULE                   = local.schedules[each.key]
    AZURE_CLIENT_ID            = local.identities[each.key].client_id
    DAVIT_AZURE_SUBSCRIPTION   = var.subscription
    DAVIT_AZURE_RESOURCE_GROUP = var.resource_group
  })
}

# Flex Consumption takes code only through its own publishing call, which the Azure CLI makes. No shell is involved.
resource "terraform_data" "code" {
  for_each         = local.functions
  triggers_replace = [filesha256(local.zip), azurerm_function_app_flex_consumption.function[each.key].id]

  provisioner "local-exec" {
    interpreter = [
      "az", "functionapp", "deployment", "source", "config-zip", "--subscription", var.subscription,
      "--resource-group", azurerm_resource_group.davit.name,
      "--name", azurerm_function_app_flex_consumption.function[each.key].name, "--src",
    ]
    command = local.zip
  }
}
