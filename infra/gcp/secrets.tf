# The functions read the kubeconfig, the webhook's address and Prometheus's credential from the user's secrets. Given
# the address or the credential itself, the module makes that secret.

locals {
  secrets = {
    for use, name in local.named_secrets :
    use => { project = coalesce(regex(local.generated.secret_name, name)[0], var.project), id = regex(local.generated.secret_name, name)[1] }
  }
  secret_readers = {
    for pair in local.secret_uses : "${pair[0]}-${pair[1]}" => merge(local.secrets[pair[0]], { identity = pair[1] })
  }
  secret_role = "roles/secretmanager.secretAccessor"
  secret_settings = merge(
    { for own in google_secret_manager_secret.webhook : "DAVIT_NOTIFICATION_WEBHOOK_SECRET" => own.secret_id },
    { for own in google_secret_manager_secret.prometheus : "DAVIT_PROMETHEUS_CREDENTIALS_SECRET" => own.secret_id },
  )
}

resource "google_secret_manager_secret_iam_member" "reader" {
  for_each  = { for key, reader in local.secret_readers : key => reader if var.grant_roles }
  project   = each.value.project
  secret_id = each.value.id
  role      = local.secret_role
  member    = local.members[each.value.identity]
}

resource "google_secret_manager_secret" "webhook" {
  count     = local.has_own_webhook ? 1 : 0
  project   = var.project
  secret_id = "${local.name}-webhook"
  labels    = local.labels
  replication {
    user_managed {
      replicas {
        location = local.region
        dynamic "customer_managed_encryption" {
          for_each = var.kms_key[*]
          content {
            kms_key_name = var.kms_key
          }
        }
      }
    }
  }
  depends_on = [google_project_service.used]
}

resource "google_secret_manager_secret_version" "webhook" {
  count       = local.has_own_webhook ? 1 : 0
  secret      = google_secret_manager_secret.webhook[0].id
  secret_data = var.webhook
}

resource "google_secret_manager_secret_iam_member" "webhook" {
  for_each  = toset([for name in local.functions : name if local.has_own_webhook])
  project   = var.project
  secret_id = google_secret_manager_secret.webhook[0].secret_id
  role      = local.secret_role
  member    = local.members[each.key]
}

resource "google_secret_manager_secret" "prometheus" {
  count     = local.has_own_credential ? 1 : 0
  project   = var.project
  secret_id = "${local.name}-prometheus"
  labels    = local.labels
  replication {
    user_managed {
      replicas {
        location = local.region
        dynamic "customer_managed_encryption" {
          for_each = var.kms_key[*]
          content {
            kms_key_name = var.kms_key
          }
        }
      }
    }
  }
  depends_on = [google_project_service.used]
}

resource "google_secret_manager_secret_version" "prometheus" {
  count       = local.has_own_credential ? 1 : 0
  secret      = google_secret_manager_secret.prometheus[0].id
  secret_data = var.prometheus_credential
}

resource "google_secret_manager_secret_iam_member" "prometheus" {
  for_each  = toset([for name in local.reporters : name if local.has_own_credential])
  project   = var.project
  secret_id = google_secret_manager_secret.prometheus[0].secret_id
  role      = local.secret_role
  member    = local.members[each.key]
}
