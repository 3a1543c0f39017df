import { isVm } from '../../model/node-group.ts';
import type { Cost, Plan } from '../../model/plan.ts';
import { sumOf } from '../../model/sum.ts';
import type { NodeBlocker } from '../disruption/blockers.ts';
import { isGoing, type NodeDecision } from '../disruption/lifecycle.ts';
import { type Growth, priceOfGrowth } from '../provision/growth.ts';
import { hasWorked, type PlanContext } from '../state/fleet.ts';
import { hasPrices, hourlyCostOf, roundedMoney } from '../state/prices.ts';

/** A node with one of these blockers earns its price, or is already going. */
const NOT_BLOCKED: readonly NodeBlocker['kind'][] = [
  'Utilized',
  'WantedByPendingPods',
  'Starting',
  'NotChecked',
  'Draining',
  'Deleting',
  'PodLanded',
  'VmGone',
];

/** Undefined when no group has a price. */
export function costOf(
  { fleet, settings }: PlanContext,
  { growth, reap, nodes }: Pick<Plan, 'reap' | 'nodes'> & { growth: readonly Growth[] },
  decisions: readonly NodeDecision[],
): Cost | undefined {
  if (!fleet.groups.some(hasPrices)) return undefined;
  const isReplaced = ({ disruption }: NodeDecision): boolean =>
    !!disruption?.replacement && disruption.phase !== 'Cancelled';
  const going = decisions.filter((each) => hasWorked(each.member) && (isGoing(each) || isReplaced(each)));
  const reaped = reap.flatMap(({ group: name, providerID, replace }) => {
    const group = fleet.groups.find((each) => each.name === name);
    const vm = group?.cloud.instances.find(isVm(providerID));
    return replace || !vm ? [] : [group?.priceOf(vm)];
  });
  const freed = sumOf([...reaped, ...going.map(({ member }) => member.hourlyPrice)], (price = 0) => price);
  const earning = decisions.filter(
    (each) => isReplaced(each) || each.blockers.some(({ kind }) => NOT_BLOCKED.includes(kind)),
  );
  const names = new Set(earning.map(({ member }) => member.node.name));
  const blocked = nodes.filter(({ node, hourlyCost, due }) => hourlyCost !== undefined && !due && !names.has(node));
  const blockers = [...Map.groupBy(blocked, ({ reason }) => reason)].map(([reason, kept]) => ({
    reason,
    nodes: kept.length,
    hourly: roundedMoney(sumOf(kept, ({ hourlyCost = 0 }) => hourlyCost)),
  }));
  const hourly = hourlyCostOf(fleet);
  return {
    currency: settings.currency,
    hourly: roundedMoney(hourly),
    afterPlan: roundedMoney(hourly + priceOfGrowth(growth, 0) - freed),
    unpricedNodes: nodes.filter(({ hourlyCost }) => hourlyCost === undefined).length,
    blockers: blockers.sort((a, b) => b.hourly - a.hourly),
  };
}
