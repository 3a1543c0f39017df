locals {
  zip = coalesce(var.zip, "${path.module}/../../dist/aws.zip")
}

resource "aws_cloudwatch_log_group" "function" {
  for_each          = local.fixed.functions
  region            = var.region
  name              = "/aws/lambda/${local.name}-${each.key}"
  retention_in_days = var.log_retention
  kms_key_id        = var.kms_key
  tags              = var.tags
}

resource "aws_lambda_function" "function" {
  for_each                       = local.fixed.functions
  region                         = var.region
  function_name                  = "${local.name}-${each.key}"
  role                           = local.role_arns[each.key]
  filename                       = local.zip
  source_code_hash               = fileexists(local.zip) ? filebase64sha256(local.zip) : null
  handler                        = each.value.handler
  runtime                        = local.fixed.runtime
  architectures                  = [local.fixed.architecture]
  timeout                        = each.value.timeout
  memory_size                    = each.key == "watcher" ? local.fixed.watcher.memory : var.memory
  reserved_concurrent_executions = var.concurrency
  kms_key_arn                    = var.kms_key
  tags                           = var.tags

  environment {
    variables = local.environment
  }

  dynamic "vpc_config" {
    for_each = length(var.subnet) > 0 ? [true] : []
    content {
      subnet_ids         = var.subnet
      security_group_ids = var.security_groups
    }
  }

  depends_on = [aws_cloudwatch_log_group.function, aws_iam_role_policy.function]

  lifecycle {
    precondition {
      condition     = fileexists(local.zip)
      error_message = "There is no ${local.zip}. Call the module from the installed npm package, or set zip to a release's AWS zip."
    }
    precondition {
      condition     = length(local.misspelt) == 0
      error_message = "There is no setting ${join(" or ", local.misspelt)}. `davit settings` lists them."
    }
    precondition {
      condition     = length(local.bad_nodes) == 0
      error_message = "The setting nodes takes MIN:MAX:NAME, not ${join(" or ", local.bad_nodes)}."
    }
    precondition {
      condition     = length(local.bad_rules) == 0
      error_message = "The setting node-group-auto-discovery takes asg:tag=KEY,KEY=VALUE, not ${join(" or ", local.bad_rules)}."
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
    precondition {
      condition     = local.named_history == "" || var.history_days == null
      error_message = "Give history_days for a bucket that the module makes, or the setting history for your own."
    }
    precondition {
      condition     = !local.has_pools || length(var.node_roles) > 0
      error_message = "With pools, set node_roles to the ARNs of their launch templates' roles."
    }
    precondition {
      condition     = length(local.bad_sources) == 0
      error_message = "A pool takes the ids of launch templates and subnets, not ${join(" or ", local.bad_sources)}."
    }
    precondition {
      condition     = (length(var.subnet) > 0) == (length(var.security_groups) > 0)
      error_message = "Give both subnet and security_groups, or neither."
    }
  }
}

resource "aws_lambda_function_event_invoke_config" "function" {
  for_each                     = local.fixed.functions
  region                       = var.region
  function_name                = aws_lambda_function.function[each.key].function_name
  maximum_retry_attempts       = each.value.maximumRetryAttempts
  maximum_event_age_in_seconds = each.value.maximumEventAge
}
