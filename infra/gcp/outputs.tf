# generated.tf has the outputs name, dry_run, history and rbac.

output "project" {
  description = "The project's id."
  value       = var.project
}

output "functions" {
  description = "Each function's URL and Cloud Run service."
  value       = { for name, url in local.urls : name => { url = url, service = "${local.name}-${name}" } }
}

output "identities" {
  description = "The address of each service account."
  value       = local.emails
}

output "grants" {
  description = "What each identity needs outside the module's own resources: a role, or a custom one with these permissions."
  value = concat(
    [for role in local.custom_roles : merge(role, { scope = "projects/${var.project}" })],
    [for role in local.builder_roles : { identity = "builder", scope = "projects/${var.project}", role = role }],
    [merge(local.builder_source, { identity = "builder", scope = "projects/${var.project}" })],
    [for reader in local.secret_readers : { identity = reader.identity, scope = "projects/${reader.project}/secrets/${reader.id}", role = local.secret_role }],
    [for grant in local.history_grants : grant if local.own_buckets == 0],
  )
}

output "summary" {
  description = "What is deployed, for a person to read."
  value = join("\n", concat(
    [for name, url in local.urls : "${name}: ${url} (${local.runs[name].schedule})"],
    ["dashboard: https://console.cloud.google.com/monitoring/dashboards/builder/${basename(google_monitoring_dashboard.davit.id)}?project=${var.project}"],
    local.history_line,
    ["", local.notice],
  ))
}
