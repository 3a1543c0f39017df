import { countsTowardTarget } from '../../model/node-group.ts';
import { describeOffering } from '../../model/offering.ts';
import type { GroupSummary } from '../../model/plan.ts';
import { formatAmount } from '../../model/quantity.ts';
import { count, listOf } from '../../model/text.ts';
import type { FleetGroup } from '../../planning/state/fleet.ts';
import { hasPrices, hourlyCostIn } from '../../planning/state/prices.ts';
import { machinesIn, sizeIn } from '../../planning/state/totals.ts';
import { rate } from '../cost/money.ts';
import { groupStates } from '../summary.ts';

export function poolFacts(pool: FleetGroup, summary: GroupSummary): string[] {
  const ids = (pool.offerings?.all ?? []).map(({ id }) => id);
  const distinct = (part: 'type' | 'zone' | 'capacityType'): string[] =>
    [...new Set(ids.map((id) => id[part] ?? ''))].sort();
  const vms = Map.groupBy(pool.cloud.instances.filter(countsTowardTarget), describeOffering);
  const limits = Object.entries(pool.cloud.limits ?? {}).map(([resource, max]) => {
    const used = machinesIn(pool).reduce((sum, machine) => sum + sizeIn(machine, resource), 0);
    return `${formatAmount(resource, used)} of ${formatAmount(resource, max)} ${resource}`;
  });
  return [
    `It is a pool with ${count(summary.targetSize, 'VM')}: ${[`${summary.ready} ready`, ...groupStates(summary)].join(', ')}.`,
    vms.size > 0 && `They are ${listOf(Array.from(vms, ([kind, { length }]) => `${length} ${kind}`))}.`,
    ids.length > 0
      ? `It can launch ${count(distinct('type').length, 'instance type')} in ${listOf(distinct('zone'))}, as ${listOf(distinct('capacityType'))}.`
      : 'It has nothing that it could launch.',
    limits.length > 0 && `Of its limits it uses ${listOf(limits)}.`,
    vms.size > 0 && hasPrices(pool) && `The pool costs ${rate(hourlyCostIn(pool))}.`,
  ].filter((fact) => fact !== false);
}
