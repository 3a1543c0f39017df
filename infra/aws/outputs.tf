output "name" {
  description = "What the names of the functions, rules and alarms begin with."
  value       = local.name
}

output "dry_run" {
  description = "Whether the deployment is a dry run."
  value       = var.dry_run != null ? var.dry_run : !contains(["false", "f", "0"], lower(trimspace(local.settings["dry-run"])))
}

output "history" {
  description = "Where runs are recorded, for `davit history --history`, or null."
  value       = one(compact([local.history]))
}

output "function_names" {
  description = "The Lambda functions' names, by function."
  value       = { for name, function in aws_lambda_function.function : name => function.function_name }
}

output "role_arns" {
  description = "The roles' ARNs, by function."
  value       = local.role_arns
}

output "policies" {
  description = "What each function's role must allow, as a policy's JSON."
  value       = local.policies
}

output "rbac" {
  description = "The manifest that gives the functions their rights in the cluster, for kubectl apply."
  value = replace(
    join("---\n", [for name in concat(["rbac"], local.surges ? ["rbac-surge"] : []) : file("${path.module}/../kubernetes/${name}.yaml")]),
    "namespace: kube-system",
    "namespace: ${jsonencode(try(trimspace(local.given.namespace), "kube-system"))}",
  )
}

output "alarm_topic" {
  description = "The ARN of the topic that mails the addresses in notify, if there are any."
  value       = one(aws_sns_topic.alarms[*].arn)
}
