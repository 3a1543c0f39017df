resource "google_storage_bucket" "source" {
  project                     = var.project
  name                        = "${local.name}-${substr(sha256(var.project), 0, 12)}"
  location                    = local.region
  labels                      = local.labels
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = true

  dynamic "encryption" {
    for_each = var.kms_key[*]
    content {
      default_kms_key_name = var.kms_key
    }
  }

  depends_on = [google_project_service.used]
}

resource "google_storage_bucket_object" "source" {
  # A new name is what makes the platform build again.
  name   = "${filesha256(local.zip)}.zip"
  bucket = google_storage_bucket.source.name
  source = local.zip
}

# With a repository of its own, the builder need not be able to write the project's other images.
resource "google_artifact_registry_repository" "images" {
  project       = var.project
  location      = local.region
  repository_id = local.name
  format        = "DOCKER"
  kms_key_name  = var.kms_key
  labels        = local.labels
  depends_on    = [google_project_service.used]
}

locals {
  memory = var.memory < 1024 ? "${var.memory}Mi" : "${var.memory / 1024}Gi"
  runs = {
    scaler  = { schedule = var.scaler_schedule, timeout = 120, memory = local.memory }
    reaper  = { schedule = var.reaper_schedule, timeout = 120, memory = local.memory }
    watcher = { schedule = "* * * * *", timeout = 65, memory = "256Mi" }
  }

  # Cloud Run finds a Shared VPC only by its full names.
  vpc = [
    for parts in [for path in var.subnet[*] : split("/", path)] : length(parts) == 2 ? { network = parts[0], subnet = parts[1] } : {
      network                                                                                    = "projects/${parts[0]}/global/networks/${parts[1]}"
      subnet                                                                                     = "projects/${parts[0]}/regions/${local.region}/subnetworks/${parts[2]}"
    }
  ]

  environment = merge(
    local.common_environment,
    local.secret_settings,
    # The variable would beat the settings, which have the last word on this.
    var.subnet == null || contains(keys(local.settings), "gcp-private-endpoint") ? {} : { DAVIT_GCP_PRIVATE_ENDPOINT = "true" },
    {
      DAVIT_GCP_PROJECT    = var.project
      DAVIT_GCP_LOCATION   = var.location
      GOOGLE_CLOUD_PROJECT = var.project
      WAKE_TOPIC           = google_pubsub_topic.wake.id
    },
  )
}

resource "google_cloudfunctions2_function" "function" {
  for_each     = local.functions
  project      = var.project
  name         = "${local.name}-${each.key}"
  location     = local.region
  kms_key_name = var.kms_key
  labels       = local.labels

  build_config {
    runtime           = "nodejs24"
    entry_point       = each.key
    service_account   = "projects/${var.project}/serviceAccounts/${local.emails.builder}"
    docker_repository = google_artifact_registry_repository.images.id
    source {
      storage_source {
        bucket = google_storage_bucket.source.name
        object = google_storage_bucket_object.source.name
      }
    }
  }

  service_config {
    service_account_email            = local.emails[each.key]
    timeout_seconds                  = local.runs[each.key].timeout
    available_memory                 = local.runs[each.key].memory
    max_instance_count               = coalesce(var.concurrency, each.key == "scaler" && local.takes_notices ? 60 : 3)
    max_instance_request_concurrency = 1
    environment_variables            = merge(local.environment, { TIME_LIMIT_SECONDS = local.runs[each.key].timeout })

    direct_vpc_egress = var.subnet == null ? null : "VPC_EGRESS_PRIVATE_RANGES_ONLY"
    dynamic "direct_vpc_network_interface" {
      for_each = local.vpc
      iterator = vpc
      content {
        network    = vpc.value.network
        subnetwork = vpc.value.subnet
      }
    }
  }

  depends_on = [terraform_data.grants_spread]
}
