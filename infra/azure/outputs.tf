# generated.tf has the outputs name, dry_run, history and rbac.

output "functions" {
  description = "Each function's app, and the URL that invokes it."
  value = {
    for name, app in azurerm_function_app_flex_consumption.function :
    name => { id = app.id, name = app.name, url = "https://${app.default_hostname}/api/invoke" }
  }
}

output "identities" {
  description = "The id, client_id and principal_id of each identity."
  value       = local.identities
}

output "grants" {
  description = "What each identity needs on which scope: a built-in role, or a custom one with these actions."
  value = concat(
    [for role in local.roles : { identity = role.function, scope = role.scope, actions = role.actions }],
    [for name, grant in local.queue_roles : merge(grant, { identity = name })],
    values(local.vault_roles),
    values(local.history_grants),
  )
}

output "insights" {
  description = "The id of the Application Insights resource that has the logs and metrics."
  value       = azurerm_application_insights.davit.id
}

output "workspace" {
  description = "The id of the Log Analytics workspace that stores them."
  value       = azurerm_log_analytics_workspace.davit.id
}

output "summary" {
  description = "What is deployed, for a person to read."
  value = join("\n", flatten([
    "Cluster:   ${var.cluster}",
    "Functions: ${join(", ", [for app in azurerm_function_app_flex_consumption.function : app.name])}",
    "Dashboard: the workbook \"Davit: ${var.cluster}\" in resource group ${azurerm_resource_group.davit.name}",
    local.history_line,
    local.notice,
  ]))
}
