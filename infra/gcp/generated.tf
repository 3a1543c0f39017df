# Written by `npm run docs` from infra/common/module.tf.
# What the Azure and Google modules share. Each has a copy, so that its folder deploys with nothing beside it.

variable "cluster" {
  description = "The cluster's name."
  type        = string
  nullable    = false
  validation {
    condition     = can(regex("^\\w[\\w.-]*$", var.cluster))
    error_message = "Give the cluster's name, not its id."
  }
}

variable "settings" {
  description = "Davit's settings, as in a config file: yamldecode(file(\"davit.yaml\"))."
  type        = any
  default     = {}
  nullable    = false
  validation {
    condition     = can(keys(var.settings))
    error_message = "Give a map of settings, such as yamldecode(file(\"davit.yaml\"))."
  }
  validation {
    condition     = !can(var.settings.spec) || length(setsubtract(try(keys(var.settings), []), ["apiVersion", "kind", "metadata", "spec"])) == 0
    error_message = "A setting is outside spec. Indent the settings under spec."
  }
}

variable "dry_run" {
  description = "false goes live. It beats the settings. When neither says, the deployment is a dry run."
  type        = bool
  default     = null
}

variable "watcher" {
  description = "Whether the watcher runs, to wake the scaler as soon as a pod is unschedulable."
  type        = bool
  default     = false
  nullable    = false
}

variable "kubeconfig_secret" {
  description = "The secret that holds a self-managed cluster's kubeconfig."
  type        = string
  default     = null
  validation {
    condition     = var.kubeconfig_secret != ""
    error_message = "For no kubeconfig_secret, give null."
  }
}

variable "webhook_secret" {
  description = "The secret that holds the webhook's address."
  type        = string
  default     = null
  validation {
    condition     = var.webhook_secret != ""
    error_message = "For no webhook_secret, give null."
  }
}

variable "webhook" {
  description = "The address itself, for which the module makes a secret. The state then holds it too."
  type        = string
  default     = null
  sensitive   = true
}

variable "prometheus_credential" {
  description = "Prometheus's bearer token or password, for which the module makes a secret. The state then holds it too."
  type        = string
  default     = null
  sensitive   = true
}

variable "history_days" {
  description = "Days for which a bucket that the module makes keeps the history. For your own bucket, give the setting history."
  type        = number
  default     = null
  validation {
    condition     = can(regex("^[1-9]\\d*$", coalesce(var.history_days, 1))) && coalesce(var.history_days, 1) <= 3650
    error_message = "Give a whole number of days from 1 to 3650."
  }
}

variable "tags" {
  description = "Tags, or on Google Cloud labels, for every resource that takes them."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "grant_roles" {
  description = "false leaves it to you to grant what the output grants lists."
  type        = bool
  default     = true
  nullable    = false
}

variable "zip" {
  description = "The path of a release's zip for this cloud. By default, the one in the npm package that holds this module."
  type        = string
  default     = null
}

variable "notice" {
  description = "Ends the output summary, in place of the line that says whether Davit is live."
  type        = string
  default     = null
}

locals {
  generated = yamldecode(file("${path.module}/generated.yaml"))
  functions = toset(concat(["scaler", "reaper"], var.watcher ? ["watcher"] : []))
  # The functions that record their runs and push metrics.
  reporters = ["scaler", "reaper"]

  # `serverless package` puts the zip beside the module.
  packaged_zip = "${path.module}/functions.zip"
  zip          = coalesce(var.zip, fileexists(local.packaged_zip) ? local.packaged_zip : "${path.module}/../../dist/${local.generated.cloud}.zip")

  # A config file holds a Config document, or just its spec. merge() takes an empty spec, which is null.
  settings = { for name, value in merge(try(var.settings.spec, var.settings)) : name => value if value != null }
  misspelt = setsubtract(keys(local.settings), local.generated.settings)
  dry_run  = var.dry_run != null ? var.dry_run : !contains(["false", "f", "0"], lower(trimspace(lookup(local.settings, "dry-run", true))))
  notice   = coalesce(var.notice, local.dry_run ? "Davit is in dry run, and changes nothing." : "Davit is live.")

  takes_notices = contains(["true", "t", "1"], lower(trimspace(lookup(local.settings, "drain-on-interruption", false))))

  has_own_webhook   = nonsensitive(var.webhook != null)
  kubeconfig_secret = var.kubeconfig_secret != null ? var.kubeconfig_secret : try(trimspace(local.settings["kubeconfig-secret"]), null)
  webhook_secret    = var.webhook_secret != null || local.has_own_webhook ? var.webhook_secret : try(trimspace(local.settings["notification-webhook-secret"]), null)

  has_own_credential = nonsensitive(var.prometheus_credential != null)
  prometheus_secret  = local.has_own_credential ? null : try(trimspace(local.settings["prometheus-credentials-secret"]), null)
  has_own_secrets    = local.has_own_webhook || local.has_own_credential

  # The user's secrets, and who reads each.
  named_secrets = {
    for use, name in { kubeconfig = local.kubeconfig_secret, webhook = local.webhook_secret, prometheus = local.prometheus_secret } :
    use => name if name != null
  }
  secret_uses = [
    for pair in setproduct(keys(local.named_secrets), local.functions) : pair if pair[0] != "prometheus" || contains(local.reporters, pair[1])
  ]

  own_buckets   = var.history_days == null ? 0 : 1
  named_history = trimspace(lookup(local.settings, "history", ""))
  named_buckets = [for parts in regexall("(?i)${local.generated.history.pattern}", local.named_history) :
    { name = lower(parts[0]), prefix = trimprefix(replace("${parts[1]}/", "/[/]+/", "/"), "/") }
  ]
  has_history  = local.own_buckets + length(local.named_buckets) > 0
  history      = local.has_history ? coalesce(local.own_history, local.named_history) : null
  history_line = local.has_history ? ["History:   ${local.history}"] : []

  # A setting's own variable beats DAVIT_SETTINGS, so the inputs beat the settings.
  common_environment = merge({ for name, value in {
    DAVIT_SETTINGS                    = jsonencode(local.settings)
    DAVIT_CLOUD                       = local.generated.cloud
    DAVIT_CLUSTER                     = var.cluster
    DAVIT_DRY_RUN                     = tostring(local.dry_run)
    DAVIT_KUBECONFIG_SECRET           = local.kubeconfig_secret
    DAVIT_NOTIFICATION_WEBHOOK_SECRET = local.webhook_secret
  } : name => value if value != null }, { for _ in range(local.own_buckets) : "DAVIT_HISTORY" => local.own_history })

  surges     = contains(["true", "t", "1"], lower(trimspace(lookup(local.settings, "surge-before-eviction", false))))
  surge_rbac = local.surges ? local.generated.surge_rbac[local.kubeconfig_secret != null ? "groups" : "users"] : ""

  # The functions are users, named by `local.users`. With a kubeconfig they are its user, who is in their groups.
  rbac = replace(
    local.generated.rbac[local.kubeconfig_secret != null ? "groups" : var.watcher ? "users_with_watcher" : "users"],
    "NAMESPACE",
    jsonencode(trimspace(lookup(local.settings, "namespace", "kube-system"))),
  )
}

output "name" {
  description = "Unique to the cluster. The resources' names begin with it."
  value       = local.name

  precondition {
    condition     = length(local.misspelt) == 0
    error_message = "There is no setting ${join(" or ", local.misspelt)}. A function with an unknown setting fails every run."
  }
  precondition {
    condition     = !contains(keys(local.settings), "notification-webhook")
    error_message = "The functions' variables would show the setting notification-webhook. Give webhook_secret or webhook."
  }
  precondition {
    condition     = length(setintersection(keys(local.settings), ["prometheus-bearer-token", "prometheus-password"])) == 0
    error_message = "The functions' variables would show Prometheus's token or password. Give prometheus_credential, or the setting prometheus-credentials-secret."
  }
  precondition {
    condition     = local.named_history == "" || length(local.named_buckets) > 0
    error_message = "Write the setting history as ${local.generated.history.form}, with no query or credentials."
  }
  precondition {
    condition     = local.named_history == "" || var.history_days == null
    error_message = "Give history_days for a bucket that the module makes, or the setting history for your own."
  }
  precondition {
    condition     = length(try(local.settings.pools, [])) == 0
    error_message = "The setting pools works on AWS only. Use node groups."
  }
  precondition {
    condition     = !local.has_own_webhook || var.webhook_secret == null
    error_message = "Give webhook or webhook_secret, not both."
  }
  # length() counts characters. Four characters of base64 are three bytes.
  precondition {
    condition     = length(base64encode(jsonencode(local.settings))) * 3 / 4 <= local.generated.most_settings_bytes
    error_message = "The settings are over ${local.generated.most_settings_bytes} bytes as JSON. Opt groups in and set their options by tags, in place of listing them."
  }
}

output "dry_run" {
  description = "Whether the deployment is a dry run."
  value       = local.dry_run
}

output "history" {
  description = "Where runs are recorded, for `davit history --history`, or null."
  value       = local.history
}

output "rbac" {
  description = "The manifest that gives the functions their rights in the cluster, for kubectl apply."
  value = replace(
    replace(replace("${local.rbac}${local.surge_rbac}", "SCALER_USER", local.users.scaler), "REAPER_USER", local.users.reaper),
    "WATCHER_USER",
    lookup(local.users, "watcher", ""),
  )
}
