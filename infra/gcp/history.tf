# The history's bucket, and the rights on it.

resource "google_storage_bucket" "history" {
  count                       = local.own_buckets
  project                     = var.project
  name                        = "${local.name}-${substr(sha256(var.project), 0, 12)}-history"
  location                    = local.region
  labels                      = local.labels
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = true

  lifecycle_rule {
    condition {
      age = var.history_days
    }
    action {
      type = "Delete"
    }
  }

  # Else what has expired or been overwritten is kept, and billed, for a week more.
  soft_delete_policy {
    retention_duration_seconds = 0
  }

  dynamic "encryption" {
    for_each = var.kms_key[*]
    content {
      default_kms_key_name = var.kms_key
    }
  }

  depends_on = [google_project_service.used]
}

locals {
  own_history    = one([for bucket in google_storage_bucket.history : "gs://${bucket.name}"])
  history_bucket = try(concat([for bucket in google_storage_bucket.history : { name = bucket.name, prefix = "" }], local.named_buckets)[0], { name = "", prefix = "" })
  history_path   = "projects/_/buckets/${local.history_bucket.name}"
  history_keys   = "${local.history_path}/objects/${local.history_bucket.prefix}"

  # A list is checked on the bucket itself. Overwriting takes the right to delete, and only a dry run's memory is overwritten.
  history_roles = {
    objectViewer  = "resource.name == \"${local.history_path}\" || resource.name.startsWith(\"${local.history_keys}\")"
    objectCreator = "resource.name.startsWith(\"${local.history_keys}\")"
    objectUser    = "resource.name.startsWith(\"${local.history_keys}trial/\")"
  }
  history_grants = {
    for pair in setproduct(local.reporters, keys(local.history_roles)) : "${pair[0]}-${pair[1]}" => {
      identity  = pair[0]
      scope     = local.history_path
      role      = "roles/storage.${pair[1]}"
      condition = local.history_roles[pair[1]]
    } if local.has_history
  }
}

resource "google_storage_bucket_iam_member" "history" {
  for_each = { for key, grant in local.history_grants : key => grant if var.grant_roles || local.own_buckets > 0 }
  bucket   = local.history_bucket.name
  role     = each.value.role
  member   = local.members[each.value.identity]

  condition {
    title      = "The history of ${local.name}"
    expression = each.value.condition
  }
}
