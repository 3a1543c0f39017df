variable "cluster" {
  description = "The cluster's name."
  type        = string
  nullable    = false
  validation {
    condition     = can(regex("^\\w[\\w.-]*$", var.cluster))
    error_message = "Give the cluster's name, not its ARN."
  }
}

variable "region" {
  description = "The cluster's region, if it is not the provider's."
  type        = string
  default     = null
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

variable "pools" {
  description = "The setting pools, which it beats. Only here may the ids of launch templates and subnets be unknown while planning."
  type        = any
  default     = []
  nullable    = false
  validation {
    condition     = can([for pool in concat(var.pools, []) : [keys(pool["launch-templates"]), length([for id in pool.subnets : true])]])
    error_message = "Give a list of pools, each with a map launch-templates and a list subnets."
  }
  # The settings keep room for ids of this length.
  validation {
    condition = try(alltrue([for pool in var.pools : alltrue(concat(
      [for id in values(pool["launch-templates"]) : length(id) <= 32],
      [for id in pool.subnets : length(id) <= 32],
    ))]), true)
    error_message = "Give one id in each entry of launch-templates and subnets."
  }
}

variable "node_roles" {
  description = "Goes with pools: ARNs of the roles in their launch templates. The scaler may pass these alone."
  type        = list(string)
  default     = []
  nullable    = false
  validation {
    condition     = alltrue([for role in var.node_roles : can(regex("^arn:[\\w-]+:iam::\\d{12}:role/[\\w+=,.@/-]+$", role))])
    error_message = "Give the ARNs of roles, not of instance profiles."
  }
}

variable "dry_run" {
  description = "false goes live. It beats the settings. When neither says, the deployment is a dry run."
  type        = bool
  default     = null
}

variable "zip" {
  description = "The path of a release's AWS zip. By default, the one in the npm package that holds this module."
  type        = string
  default     = null
}

variable "scaler_schedule" {
  description = "When the scaler runs, as EventBridge's rate(...) or cron(...)."
  type        = string
  default     = "rate(1 minute)"
  nullable    = false
  validation {
    condition     = can(regex("^(rate|cron)\\(.+\\)$", var.scaler_schedule))
    error_message = "Give EventBridge's rate(...) or cron(...)."
  }
}

variable "reaper_schedule" {
  description = "When the reaper runs, as EventBridge's rate(...) or cron(...)."
  type        = string
  default     = "rate(2 minutes)"
  nullable    = false
  validation {
    condition     = can(regex("^(rate|cron)\\(.+\\)$", var.reaper_schedule))
    error_message = "Give EventBridge's rate(...) or cron(...)."
  }
}

variable "watcher" {
  description = "Whether the watcher runs, to wake the scaler as soon as a pod is unschedulable."
  type        = bool
  default     = true
  nullable    = false
}

variable "memory" {
  description = "MB for the scaler and the reaper."
  type        = number
  default     = 1024
  nullable    = false
  validation {
    condition     = var.memory >= 256 && var.memory <= 10240
    error_message = "Give 256 to 10240 MB."
  }
}

variable "notify" {
  description = "E-mail addresses that the alarms tell."
  type        = set(string)
  default     = []
  nullable    = false
  validation {
    condition     = alltrue([for address in var.notify : can(regex("^[^@\\s]+@[^@\\s]+$", address))])
    error_message = "Give e-mail addresses. SNS topics go in notify_topics."
  }
}

variable "notify_topics" {
  description = "ARNs of SNS topics that the alarms tell."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "webhook_secret" {
  description = "The name or ARN of a Secrets Manager secret that holds the webhook's address."
  type        = string
  default     = null
  validation {
    condition     = var.webhook_secret != ""
    error_message = "For no webhook_secret, give null."
  }
}

variable "kubeconfig_secret" {
  description = "The name or ARN of a Secrets Manager secret that holds a self-managed cluster's kubeconfig."
  type        = string
  default     = null
  validation {
    condition     = var.kubeconfig_secret != ""
    error_message = "For no kubeconfig_secret, give null."
  }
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

variable "access_entries" {
  description = "Whether to make the roles' EKS access entries. By default, unless there is a kubeconfig secret."
  type        = bool
  default     = null
}

variable "subnet" {
  description = "Ids of subnets to attach the functions to, for a private API endpoint."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "security_groups" {
  description = "Goes with subnet: ids of groups that may reach the API server on port 443."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "tags" {
  description = "Tags for every resource that takes them."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "kms_key" {
  description = "The ARN of a KMS key for the functions' variables, their logs, the alarms' topic and the history."
  type        = string
  default     = null
  validation {
    condition     = var.kms_key == null || can(regex("^arn:[\\w-]+:kms:[\\w-]+:\\d{12}:key/[\\w-]+$", var.kms_key))
    error_message = "Give a KMS key's ARN, not an alias."
  }
}

variable "log_retention" {
  description = "Days for which logs are kept."
  type        = number
  default     = 30
  nullable    = false
}

variable "concurrency" {
  description = "Each function's reserved concurrency, which is also its limit."
  type        = number
  default     = null
  validation {
    condition     = coalesce(var.concurrency, 1) >= 1
    error_message = "Give 1 or more. A function with 0 never runs."
  }
}

variable "permissions_boundary" {
  description = "The ARN of a policy that bounds the roles."
  type        = string
  default     = null
}

variable "role_path" {
  description = "The roles' path, such as /platform/."
  type        = string
  default     = null
}

variable "roles" {
  description = "ARNs of existing roles by function: scaler, reaper, watcher. Attach the output policies to them."
  type        = map(string)
  default     = {}
  nullable    = false
  validation {
    condition     = length(setsubtract(keys(var.roles), ["scaler", "reaper", "watcher"])) == 0
    error_message = "The functions are scaler, reaper and watcher."
  }
  validation {
    condition     = length(distinct(values(var.roles))) == length(var.roles)
    error_message = "Give each function a role of its own: the role decides its rights in the cluster."
  }
}
