import type { Node } from '../../model/node.ts';
import { instanceKey } from '../../model/node-group.ts';
import type { Plan, Reaping } from '../../model/plan.ts';
import type { Instant } from '../../model/time.ts';
import { POOL_LABEL } from '../../model/well-known.ts';
import type { NodeBlocker } from '../disruption/blockers.ts';
import { protectionOf } from '../disruption/node-rules.ts';
import type { Provision } from '../provision/provision.ts';
import type { Blocker, NoFacts } from '../state/blocker.ts';
import type { FleetGroup, JoiningVm, PlanContext } from '../state/fleet.ts';
import { newerMemoryBlocker, pauseBlocker, rivalBlocker } from '../state/group-blockers.ts';
import { isUnregistered } from '../state/health.ts';
import { OPEN_WRITE_TIME } from '../state/open-write.ts';
import { ORDER_TIME } from '../state/orders.ts';
import { type Guard, guardOf } from './guards.ts';

/** Why the reaper does not take a long-unregistered VM. */
export type VmBlocker = Blocker<{
  KeptByTag: NoFacts;
  Blocked: { blocker: NodeBlocker };
  Guarded: { guard: Guard };
  Confirming: NoFacts;
  WriteInFlight: NoFacts;
  MayBeWanted: NoFacts;
  KeepsFailing: NoFacts;
}>;

/** What a plan makes of one long-unregistered VM. Without a blocker it is reaped. */
export interface VmDecision {
  readonly vm: JoiningVm;
  readonly group: FleetGroup;
  readonly blocker?: VmBlocker;
  readonly replaceFor?: 'PendingPods' | 'Minimum';
}

export const keepsFailing = ({ launch, settings }: FleetGroup): boolean =>
  (launch.stored.reaped?.rounds ?? 0) >= settings['max-reap-rounds'];

/** What spares the VM however long the reaper waits. */
function lastingBlocker(vm: JoiningVm, group: FleetGroup, guards: readonly Guard[]): VmBlocker | undefined {
  if (vm.instance.kept) return { kind: 'KeptByTag' };
  const blocker = group.blockers.reap ?? (vm.node && protectionOf(vm.node));
  if (blocker) return { kind: 'Blocked', blocker, until: blocker.until };
  const guard = guardOf(vm, group, guards);
  return guard && { kind: 'Guarded', guard };
}

function passingBlocker(vm: JoiningVm, { settings, memory }: FleetGroup, now: Instant): VmBlocker | undefined {
  // Pods that wait for a replacement can go elsewhere only between its deadline and the next replacement.
  const since = memory.reaped ? Math.max(vm.firstSeenAt, vm.dueAt) : vm.firstSeenAt;
  const until = since + settings['reap-confirm-time'];
  if (now < until) return { kind: 'Confirming', until };
  return memory.write && { kind: 'WriteInFlight', until: memory.write.at + OPEN_WRITE_TIME };
}

/** The groups in which the reaper is able to replace a VM, so that pods may wait for that. */
export const replaceableGroups = ({ fleet }: PlanContext, guards: readonly Guard[]): FleetGroup[] =>
  fleet.groups.filter(
    (group) =>
      !group.blockers.grow &&
      !group.cloud.isPool &&
      !keepsFailing(group) &&
      group.longUnregistered.some((vm) => !lastingBlocker(vm, group, guards)),
  );

/** `shrinkage` is how far the other steps of the plan lower the group's target. */
export function reapGroup(
  group: FleetGroup,
  shrinkage: number,
  provided: Provision,
  guards: readonly Guard[],
  now: Instant,
): VmDecision[] {
  if (group.longUnregistered.length === 0) return [];
  const awaited = provided.placements.flatMap(({ kind, nodes }) => (kind === 'replacement' ? nodes : []));
  let wanted = new Set(awaited.filter((node) => node.group === group.name).map(({ host }) => host)).size;
  let spare = group.target - shrinkage - group.minimum.size;
  return group.longUnregistered.map((vm): VmDecision => {
    const blocker = lastingBlocker(vm, group, guards) ?? passingBlocker(vm, group, now);
    // The scaler launches anew for a pool, from an offering that has not just failed.
    const replace = !group.cloud.isPool && (wanted > 0 || spare <= 0);
    if (blocker) return { vm, group, blocker };
    // Pods that were not planned may wait for its replacement.
    if (!replace && !group.cloud.isPool && provided.unplanned > 0)
      return { vm, group, blocker: { kind: 'MayBeWanted' } };
    if (replace && keepsFailing(group)) return { vm, group, blocker: { kind: 'KeepsFailing' } };
    if (replace) wanted--;
    else spare--;
    return replace ? { vm, group, replaceFor: spare > 0 ? 'PendingPods' : 'Minimum' } : { vm, group };
  });
}

export const reapingsOf = (decisions: readonly VmDecision[]): Reaping[] =>
  decisions.flatMap(({ vm: { instance, node }, group, blocker, replaceFor }) =>
    blocker ? [] : { providerID: instance.providerID, group: group.name, replace: !!replaceFor, node: node?.name },
  );

/** EC2 can deny a pool's new VM, even when asked by id, until after its node has registered. */
const mayBeUnlisted = (node: Node, now: Instant): boolean =>
  (isUnregistered(node) || POOL_LABEL in node.labels) && now < node.createdAt + ORDER_TIME;

/**
 * The Nodes whose VM is gone. The guards do not apply: the cloud has confirmed each by its id, which is as true in
 * another cluster, and a cluster whose last VM has gone matches no VM either.
 */
export function planForgetting(context: PlanContext): Plan['forget'] {
  if (pauseBlocker(undefined, 'reap', context) || rivalBlocker(context) || newerMemoryBlocker(context)) return [];
  const gone = new Set(context.snapshot.goneInstances.map(instanceKey));
  return context.fleet.nodes
    .filter(
      ({ node, instance }) => !instance && !node.ready && node.providerID && gone.has(instanceKey(node.providerID)),
    )
    .filter(({ node }) => !mayBeUnlisted(node, context.now))
    .map(({ node }) => ({ node: node.name }));
}
