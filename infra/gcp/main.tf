terraform {
  required_version = ">= 1.6"
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.33"
    }
  }
}

locals {
  # At most 22 long, so that with `-watcher` it fits a service account's 30. params.ts names the state by the same rule.
  name   = "davit-${substr(replace(lower(var.cluster), "/[^a-z0-9]/", ""), 0, 7)}-${substr(sha256("${var.project}/${var.location}/${var.cluster}"), 0, 8)}"
  region = regex("^\\D+\\d+", var.location)
  # `davit doctor` finds the alarms by this label.
  labels = merge(var.tags, { davit-cluster = substr(replace(lower(var.cluster), "/[^a-z0-9_-]/", "-"), 0, 63) })
}

resource "google_project_service" "used" {
  for_each = toset(concat(
    ["artifactregistry", "cloudbilling", "cloudbuild", "cloudfunctions", "cloudresourcemanager", "cloudscheduler"],
    ["compute", "iam", "logging", "monitoring", "pubsub", "run", "storage"],
    length(local.secrets) > 0 || local.has_own_secrets ? ["secretmanager"] : [],
  ))
  project = var.project
  service = "${each.key}.googleapis.com"
  # Other deployments may use them too.
  disable_on_destroy = false
}
