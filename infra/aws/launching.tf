# The rights that choose-zones and pools add to the roles, as launching.ts has them.

locals {
  chooses_zones = contains(["true", "t", "1"], lower(trimspace(lookup(local.given, "choose-zones", false))))

  # The setting is a list of pools or one pool, and either may be YAML in a string.
  pools_in_settings = [
    for pool in flatten([for each in flatten([try(local.given.pools, [])]) : try(yamldecode(each), each)]) : pool
    if pool != "none"
  ]
  # Not a conditional, whose two lists would have to be of one type.
  pools     = [local.pools_in_settings, var.pools][length(var.pools) > 0 ? 1 : 0]
  has_pools = length(var.pools) + length(local.pools_in_settings) > 0

  sources = distinct(flatten([for pool in local.pools : [
    [for template in try(values(pool["launch-templates"]), []) : "launch-template/${split(":", trimspace(template))[0]}"],
    [for id in compact([for part in split(",", join(",", flatten([try(pool.subnets, [])]))) : trimspace(part)]) : "subnet/${id}"],
  ]]))
  bad_sources = [for source in local.sources : source if !can(regex("^(launch-template/lt|subnet/subnet)-\\w+$", source))]

  pool_statements = { for name, function in local.stack.functions : name => flatten([
    [for statement in function.ending : statement if length(var.node_roles) > 0],
    [for statement in function.pools : statement if local.has_pools],
    [for statement in [
      merge(local.statements.launching, { Resource = [for source in local.sources : format(local.stack.pools.source, source)] }),
      merge(local.statements.passing, { Resource = var.node_roles }),
    ] : statement if local.has_pools && name == "scaler"],
  ]) }
}
