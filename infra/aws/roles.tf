locals {
  # A list setting is a list, or text with commas between. These read two as shared/model/settings/general.ts does.
  nodes = compact([for entry in flatten([for text in flatten([try(local.given.nodes, [])]) : split(",", text)]) : trimspace(entry)])
  rules = compact([for rule in flatten([
    for text in flatten([try(local.given["node-group-auto-discovery"], [])]) :
    split("\n", replace(text, "/,\\s*(asg|label|mig):/", "\n$1:"))
  ]) : trimspace(rule)])
  node_form = "^\\d+:\\d+:(.+)$"
  rule_form = "^(asg:tag=|label:|mig:)\\s*[^\\s,=][^,]*(,\\s*[^\\s,=][^,]*)*$"
  bad_nodes = [for entry in local.nodes : entry if !can(regex(local.node_form, entry))]
  bad_rules = [for rule in local.rules : rule if !can(regex(local.rule_form, rule))]

  named = flatten([for entry in local.nodes : regexall(local.node_form, entry)])
  terms = [for rule in local.rules :
    [for term in split(",", trimprefix(rule, "asg:tag=")) : regex("^([^=]+)=?(.*)$", trimspace(term))]
    if startswith(rule, "asg:tag=") && !contains(local.bad_rules, rule)
  ]
  opt_in_tags = concat(
    [for terms in local.terms : merge([for term in terms : { "aws:ResourceTag/${term[0]}" = coalesce(term[1], "*") }]...)],
    [for tags in [local.stack.groups.usualTags] : { for key in tags : "aws:ResourceTag/${key}" => "*" } if length(local.rules) == 0],
  )

  # Writes reach exactly the groups that the settings opt in.
  any_group = format(local.stack.groups.arn, "*")
  own_groups = concat(
    [for tags in local.opt_in_tags : { Resource = local.any_group, Condition = { StringLike = tags } }],
    [for scope in [
      { Resource = [for name in local.named : format(local.stack.groups.arn, name)] },
      { Resource = local.any_group, Condition = { StringEquals = {
        "aws:ResourceTag/${local.fixed.groups.clusterTag}"   = var.cluster
        "aws:ResourceTag/${local.fixed.groups.nodeGroupTag}" = local.named
      } } },
    ] : scope if length(local.named) > 0],
  )

  writes = { for name, function in local.fixed.functions :
    name => concat(function.writes, local.chooses_zones && name == "scaler" ? [local.fixed.groups.launchInZone] : [])
  }

  statements = local.stack.statements
  reading = { for use, secret in { webhook = local.webhook_secret, kubeconfig = local.kubeconfig_secret, prometheus = local.prometheus_secret } :
    use => [for id in compact([secret]) :
      merge(local.statements.secret, { Resource = startswith(id, "arn:") ? id : format(local.statements.secret.Resource, id) })
    ]
  }

  # As reportingOf in roles.ts.
  workspace = try(regex(local.fixed.prometheus.workspace, local.given["prometheus-remote-write"])[0], "*")
  reporting = flatten([
    local.history_statements,
    local.reading.prometheus,
    [for region in compact([trimspace(lookup(local.given, "prometheus-sigv4-region", ""))]) : merge(local.stack.prometheus.writing, {
      Resource = format(local.stack.prometheus.writing.Resource, region, local.workspace == "*" ? data.aws_caller_identity.current.account_id : "*", local.workspace)
    })],
  ])

  # As policyOf in roles.ts.
  policies = { for name in keys(local.fixed.functions) : name => jsonencode({
    Version = "2012-10-17"
    Statement = flatten([
      local.stack.functions[name].logging,
      length(var.subnet) > 0 ? [local.statements.network] : [],
      [for key in compact([var.kms_key]) : merge(local.statements.key, { Resource = key })],
      local.reading.webhook,
      local.is_stored ? [local.statements.parameters] : [],
      local.reading.kubeconfig,
      local.kubeconfig_secret == null ? [local.statements.cluster] : [],
      local.stack.functions[name].calls,
      [for scope in local.own_groups :
        merge({ Effect = "Allow", Action = local.writes[name] }, scope) if length(local.writes[name]) > 0
      ],
      local.chooses_zones && name == "scaler" ? [local.statements.fleet] : [],
      local.pool_statements[name],
      [for statement in local.reporting : statement if name != "watcher"],
    ])
  }) }

  role_arns = merge({ for name, role in aws_iam_role.function : name => role.arn }, var.roles)
}

resource "aws_iam_role" "function" {
  for_each = setsubtract(keys(local.fixed.functions), keys(var.roles))
  # Roles are global, and two regions may each have a cluster of this name. A region's own name could pass 64 characters.
  name                 = "${local.name}-${each.key}-${substr(sha256(data.aws_region.current.region), 0, 8)}"
  path                 = var.role_path
  permissions_boundary = var.permissions_boundary
  assume_role_policy   = jsonencode(local.fixed.trust)
  tags                 = var.tags
}

resource "aws_iam_role_policy" "function" {
  for_each = aws_iam_role.function
  name     = each.key
  role     = each.value.name
  policy   = local.policies[each.key]

  lifecycle {
    precondition {
      condition     = !local.has_pools || length(local.policies[each.key]) <= local.fixed.pools.mostCharacters
      error_message = local.fixed.pools.tooMany
    }
  }
}

resource "aws_eks_access_entry" "function" {
  for_each = toset(
    (var.access_entries != null ? var.access_entries : local.kubeconfig_secret == null) ? keys(local.fixed.functions) : []
  )
  region            = var.region
  cluster_name      = var.cluster
  principal_arn     = local.role_arns[each.key]
  type              = "STANDARD"
  kubernetes_groups = [local.fixed.functions[each.key].group]
  tags              = var.tags
}
