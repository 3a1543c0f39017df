// Pods that leave together reach the scheduler in any order, and one can take the only room that suits another.

import type { Pod } from '../../model/pod.ts';
import { podsToEvict } from '../simulation/occupants.ts';
import type { Member } from '../state/fleet.ts';
import type { RemovalScope } from './removal-simulation.ts';
import { type Order, podsToSpread, safeOrder } from './spreading.ts';

/** All but the node's first kind of pod in that order. */
function laterPodsOf(member: Member, order: Order, scope: RemovalScope): Pod[] {
  const { layout } = scope.simulation;
  const pods = order(podsToSpread(member, scope));
  // A pod with affinity would stay pending until its companion has moved.
  const lead = pods.find(({ spec }) => spec.podAffinity.length === 0);
  if (!lead) return [];
  const first = layout.classOf(lead);
  const later = new Set(pods.filter((pod) => layout.classOf(pod) !== first).map(({ id }) => id));
  return podsToEvict(member, scope).filter(({ id }) => later.has(id));
}

/**
 * The pods of these nodes that wait for a later run, because all find room only in one order. The nodes are tried
 * together, as the pods of one can land on what was bought for another. Call it before any of their pods is placed.
 */
export function podsToDefer(members: readonly Member[], scope: RemovalScope): Set<Pod> {
  // The pods of a NotReady node have stopped already, and those of a sleeping group need no room.
  const leaving = members.filter(({ health, group }) => health === 'ready' && !group.memory.sleep);
  if (leaving.length === 0) return new Set();
  const steps = scope.simulation.layout.meter.budget(scope.settings['max-planning-steps'] / 8);
  const order = steps.run(() => safeOrder({ leaving }, scope));
  return new Set(order && order !== 'Any' ? leaving.flatMap((member) => laterPodsOf(member, order, scope)) : []);
}
