import type { Quota } from '../../model/node-group.ts';
import { listOf } from '../../model/text.ts';
import type { FleetGroup, PlanContext } from '../../planning/state/fleet.ts';
import { machinesIn, sizeIn } from '../../planning/state/totals.ts';
import type { DoctorFinding } from './types.ts';

/** Up to its CPU limit, if it has one and every offering draws on this quota. Otherwise it has another to turn to. */
function neededByPool(pool: FleetGroup, quota: string): number {
  const { all = [] } = pool.offerings ?? {};
  const perCpu = all.map(({ quotaUse, template }) => (quotaUse[quota] ?? 0) / sizeIn(template, 'cpu'));
  const left =
    (pool.cloud.limits?.cpu ?? 0) - machinesIn(pool).reduce((sum, machine) => sum + sizeIn(machine, 'cpu'), 0);
  return all.length > 0 && left > 0 ? Math.ceil(left * perCpu.reduce((a, b) => Math.min(a, b))) || 0 : 0;
}

/** A VM that was asked for and not created uses no quota yet, so VMs are counted and not the target. */
function stillNeeded(group: FleetGroup, { name }: Quota): number {
  const { maxSize = 0, instances, quotaUse, isPool } = group.cloud;
  if (isPool) return neededByPool(group, name);
  const existing = instances.filter(({ state }) => state !== 'Parked').length;
  return Math.max(0, maxSize - existing) * (quotaUse[name] ?? 0);
}

function shortfall(quota: Quota, groups: readonly FleetGroup[]): DoctorFinding[] {
  const { name, used, limit } = quota;
  const users = groups.filter((group) => stillNeeded(group, quota) > 0);
  const needed = users.reduce((sum, group) => sum + stillNeeded(group, quota), 0);
  if (needed === 0 || used + needed <= limit) return [];
  return [
    {
      severity: 'warning',
      reason: 'QuotaBelowMaximum',
      message: `Quota ${name} has ${used} of ${limit} in use, and growing ${listOf(users.map((group) => group.name))} to the maximum takes ${needed} more.`,
      fix: `Raise the quota ${name} to ${used + needed}, or lower the maximum.`,
    },
  ];
}

export function quotaFindings({ snapshot, fleet }: PlanContext): DoctorFinding[] {
  const groups = fleet.groups.filter(({ managed }) => managed);
  return snapshot.quotas.flatMap((quota) => shortfall(quota, groups));
}
