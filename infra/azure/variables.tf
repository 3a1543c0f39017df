# generated.tf has the inputs that Google Cloud's module takes too.

variable "subscription" {
  description = "The id of the cluster's subscription, which must be the provider's."
  type        = string
  nullable    = false
}

variable "resource_group" {
  description = "Of the AKS cluster (not MC_...), or of a self-managed cluster's scale sets."
  type        = string
  nullable    = false
}

variable "aks" {
  description = "Whether the cluster is AKS. By default it is, unless there is a kubeconfig secret."
  type        = bool
  default     = null
}

variable "region" {
  description = "Where the functions run. By default, where the cluster is."
  type        = string
  default     = null
}

variable "scaler_schedule" {
  description = "When the scaler runs: cron in UTC, with five fields, or six that start with seconds."
  type        = string
  default     = "0 * * * * *"
  nullable    = false
  validation {
    condition     = can(regex("^\\S+( \\S+){4,5}$", var.scaler_schedule))
    error_message = "Give a cron schedule, such as * * * * *."
  }
}

variable "reaper_schedule" {
  description = "When the reaper runs, in the same form."
  type        = string
  default     = "30 */2 * * * *"
  nullable    = false
  validation {
    condition     = can(regex("^\\S+( \\S+){4,5}$", var.reaper_schedule))
    error_message = "Give a cron schedule, such as */2 * * * *."
  }
}

variable "memory" {
  description = "MB for the scaler and the reaper."
  type        = number
  default     = 2048
  nullable    = false
  validation {
    condition     = contains([512, 2048, 4096], var.memory)
    error_message = "Give 512, 2048 or 4096."
  }
}

variable "concurrency" {
  description = "The most instances of each function."
  type        = number
  default     = 40
  nullable    = false
}

variable "log_retention" {
  description = "Days for which logs and metrics are kept. By default, Application Insights' 90."
  type        = number
  default     = null
}

variable "notify" {
  description = "Whom the alarms tell: e-mail addresses, https webhooks and ids of action groups."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "subnet" {
  description = "The id of a subnet delegated to Microsoft.App/environments, for a private API server."
  type        = string
  default     = null
}

variable "pod_subnets" {
  description = "The ids of the pools' pod subnets. Their node subnets are found."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "pool_links" {
  description = "The ids of subnets, public IP prefixes, proximity placement groups and capacity reservation groups that the pools name."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "writable_groups" {
  description = "The names of the only pools, or self-managed scale sets, that the roles may change. By default, all."
  type        = set(string)
  default     = []
  nullable    = false
}

variable "lockdown" {
  description = "Whether AKS denies every write in the node resource group."
  type        = bool
  default     = false
  nullable    = false
}

variable "health_topic" {
  description = "GROUP/NAME of the subscription's Event Grid system topic for Health Resources."
  type        = string
  default     = null
  validation {
    condition     = var.health_topic == null || can(regex("^[^/]+/[^/]+$", var.health_topic))
    error_message = "Give GROUP/NAME."
  }
}

variable "vault_resource_group" {
  description = "Where the vaults of the secrets and the key are. By default, in resource_group."
  type        = string
  default     = null
}

variable "history_resource_group" {
  description = "Where the storage account is that the setting history names. By default, in resource_group."
  type        = string
  default     = null
}

variable "kms_key" {
  description = "The URL of a Key Vault key that encrypts the storage accounts."
  type        = string
  default     = null
  validation {
    condition     = var.kms_key == null || can(regex("^https://[^/.]+\\.[^/]+/keys/[\\w-]+(/\\w+)?$", var.kms_key))
    error_message = "Give https://VAULT.vault.azure.net/keys/NAME."
  }
}

variable "identities" {
  description = "Ids of existing user-assigned identities in this subscription, for scaler, reaper, watcher, and for storage, which uses the key."
  type        = map(string)
  default     = {}
  nullable    = false
  validation {
    condition     = length(setsubtract(keys(var.identities), ["scaler", "reaper", "watcher", "storage"])) == 0
    error_message = "The identities are scaler, reaper, watcher and storage."
  }
  validation {
    condition     = length(distinct([for id in var.identities : lower(id)])) == length(var.identities)
    error_message = "Give each an identity of its own, which decides its rights."
  }
}
