# How the settings reach the functions. settings.ts does the same for the Serverless stack.

locals {
  # A config file holds a Config document, or just its spec. merge() takes an empty spec, which is null.
  given    = { for name, value in merge(try(var.settings.spec, var.settings)) : name => value if value != null }
  settings = merge({ "dry-run" = true }, local.given)

  # The input pools may hold ids that are known only after apply. So the settings are measured with the longest
  # ids in their place, and the real text is padded to that length.
  longest_id = format("%32s", "")
  outline = jsonencode(merge(local.settings, { for name in ["pools"] : name => [for pool in var.pools : merge(pool, {
    "launch-templates" = { for arch in keys(pool["launch-templates"]) : arch => local.longest_id }
    subnets            = [for id in pool.subnets : local.longest_id]
  })] if length(var.pools) > 0 }))
  text    = format("%-${length(local.outline)}s", jsonencode(merge(local.settings, { for name in ["pools"] : name => var.pools if length(var.pools) > 0 })))
  encoded = base64encode(local.text)
  size    = length(base64encode(local.outline))

  misspelt          = setsubtract(keys(local.given), local.fixed.settings.names)
  kubeconfig_secret = var.kubeconfig_secret != null ? var.kubeconfig_secret : try(trimspace(local.given["kubeconfig-secret"]), null)
  webhook_secret    = var.webhook_secret != null ? var.webhook_secret : try(trimspace(local.given["notification-webhook-secret"]), null)
  prometheus_secret = try(trimspace(local.given["prometheus-credentials-secret"]), null)
  shown_credentials = setintersection(keys(local.given), ["prometheus-bearer-token", "prometheus-password"])

  surges = contains(["true", "t", "1"], lower(trimspace(lookup(local.given, "surge-before-eviction", false))))

  # length() counts characters, and Lambda counts bytes. Four characters of base64 are three bytes.
  is_stored = length(base64encode(jsonencode(local.outline))) * 3 / 4 > local.fixed.settings.mostInEnvironment
  # New settings get new names, so that no function reads half of each, or stays warm with the old ones.
  digest = substr(sha256(local.text), 0, 12)
  parts  = [for index in range(local.is_stored ? ceil(local.size / 4096) : 0) : "${substr(sha256(local.outline), 0, 12)}/${index}"]

  # Inputs have variables of their own, since the number of parameters must not depend on what is known only after apply.
  environment = { for name, value in {
    DAVIT_CLOUD                       = "aws"
    DAVIT_CLUSTER                     = var.cluster
    DAVIT_DRY_RUN                     = tostring(var.dry_run)
    DAVIT_HISTORY                     = var.history_days == null ? null : local.history
    DAVIT_KUBECONFIG_SECRET           = var.kubeconfig_secret
    DAVIT_NOTIFICATION_WEBHOOK_SECRET = var.webhook_secret
    DAVIT_SETTINGS                    = local.is_stored ? null : local.text
    SETTINGS_PARAMETERS               = local.is_stored ? join(",", [for part in local.parts : aws_ssm_parameter.settings[part].name]) : null
  } : name => value if value != null }
}

resource "aws_ssm_parameter" "settings" {
  for_each       = { for index, part in local.parts : part => index }
  region         = var.region
  name           = "${local.stack.settings.path}/${local.digest}/${each.value}"
  type           = "String"
  insecure_value = substr(local.encoded, each.value * 4096, 4096)
  tags           = var.tags

  lifecycle {
    create_before_destroy = true
    precondition {
      condition     = local.size * 3 / 4 <= local.fixed.settings.mostBytes
      error_message = "The settings are over ${local.fixed.settings.mostBytes} bytes as JSON. Opt groups in and set their options by tags, in place of listing them."
    }
    precondition {
      condition     = !contains(keys(local.given), "notification-webhook")
      error_message = "Keep the webhook's address in Secrets Manager, and give webhook_secret."
    }
    precondition {
      condition     = length(local.shown_credentials) == 0
      error_message = "Keep Prometheus's token or password in Secrets Manager, and give the setting prometheus-credentials-secret."
    }
    precondition {
      condition     = local.named_history == "" || length(local.named_buckets) > 0
      error_message = "Write the setting history as ${local.fixed.history.form}, with no query or credentials."
    }
  }
}
