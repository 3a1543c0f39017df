import type { GroupMemory } from '../../model/memory.ts';
import { type GroupSize, instanceKey, unfilledOf } from '../../model/node-group.ts';
import type { Plan, Resize } from '../../model/plan.ts';
import type { FleetGroup, FleetNode, PlanContext } from './fleet.ts';
import { failedVms } from './launches.ts';
import { isUnanswered } from './orders.ts';

/** A VM that is still starting cannot be protected, so the cloud might pick it when the target falls. */
export const isSteady = ({ instances }: GroupSize): boolean => instances.every(({ state }) => state !== 'Starting');

/** A scale set never repeats a failed launch. At its minimum it goes lower once its back-off ends, and then grows back. */
const lowestTargetOf = ({ cloud, target, backoff, blockers }: FleetGroup): number =>
  cloud.replacesByRegrowing && target <= cloud.minSize && !backoff && !blockers.grow ? 0 : cloud.minSize;

/** Gives up the part of a target that failed, so that it cannot arrive after its pods have been served elsewhere. */
export function planWithdrawals({ fleet }: PlanContext, grow: readonly Resize[]): Resize[] {
  return fleet.groups.flatMap((fleetGroup) => {
    const { name, cloud, target, unaccounted, blockers, memory } = fleetGroup;
    const to = Math.max(lowestTargetOf(fleetGroup), target - failedVms(fleetGroup));
    const isFree =
      !blockers.shrink &&
      !memory.write &&
      !memory.orders?.some(isUnanswered) &&
      !grow.some(({ group }) => group === name);
    return to < target && isFree && isSteady(cloud) && unaccounted.length === 0
      ? [{ group: name, from: target, to }]
      : [];
  });
}

/** Until the cloud has shed any VM above the lowered target, only the protection keeps it from choosing a working node. */
export function isSettled(group: GroupSize, { write }: GroupMemory): boolean {
  const counted = group.instances.filter(({ state }) => state === 'Running').length;
  return !write && isSteady(group) && counted + unfilledOf(group) <= group.targetSize;
}

export function planUnprotecting({ fleet, snapshot }: PlanContext, withdraw: readonly Resize[]): Plan['unprotect'] {
  return fleet.groups.flatMap(({ name, cloud, memory }) => {
    if (!memory.protected || !isSettled(cloud, memory) || withdraw.some(({ group }) => group === name)) return [];
    const ours = new Set(memory.protected);
    // Only the memory tells which protection is Davit's, so it is kept while the list may be short of such a VM.
    const isUnlisted = ({ node: { providerID = '' }, group }: FleetNode): boolean =>
      !group && ours.has(instanceKey(providerID)) && !snapshot.goneInstances.includes(providerID);
    if (fleet.nodes.some(isUnlisted)) return [];
    const instances = cloud.instances.filter(
      ({ providerID, state }) => state !== 'Stopping' && ours.has(instanceKey(providerID)),
    );
    return [{ group: name, instances: instances.map(({ providerID }) => providerID).sort() }];
  });
}
