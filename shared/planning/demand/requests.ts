import { MOST_SIMULATED_PODS } from '../../model/limits.ts';
import { type Pod, pendingAgain } from '../../model/pod.ts';
import { needsEviction, type needsRoom, podsOf } from '../simulation/occupants.ts';
import { isExpendable, type SimulationScope } from '../simulation/simulation.ts';
import type { FleetGroup, FleetNode } from '../state/fleet.ts';
import type { Gang } from './gangs.ts';

/** Something that wants room. All of it reaches `provision` in this form. */
export type Request = PodRequest | Gang | SizeRequest;

/**
 * Only `Pending` pods exist. The others are simulated: room to keep free, the pods of a node that is to go, or those of
 * a ProvisioningRequest that is provisioned. A `Booking` has first call on Ready nodes, and buys none.
 */
export interface PodRequest {
  readonly origin: 'Pending' | 'Headroom' | 'Leaving' | 'Booking';
  readonly pods: readonly Pod[];
}

/** A size that a group must reach with or without pods. Its blockers and limits stop this, and a back-off does not. */
export interface SizeRequest {
  readonly origin: 'Minimum';
  readonly group: FleetGroup;
  readonly size: number;
  /** Where the first of the new nodes should be, if Davit can choose that. */
  readonly zones?: readonly (string | undefined)[];
  readonly cause:
    | 'Raised'
    | 'Enforced'
    | 'Interrupted'
    | 'OutOfService'
    | 'Spares'
    | 'Owed'
    | 'Replacement'
    | 'Verification';
}

/** The node's pods as their controllers will make them again, whether Davit evicts them or they end with the VM. */
export const recreatedPods = (
  member: FleetNode,
  scope: SimulationScope,
  counts: typeof needsRoom = needsEviction,
): Pod[] =>
  podsOf(member, scope)
    .filter((pod) => counts(pod, scope.now) && pod.controller)
    .map((pod) => ({ ...pendingAgain(pod), createdAt: 0 }));

/** Those of them that count when room is sought. */
export const podsToMove = (member: FleetNode, scope: SimulationScope, counts?: typeof needsRoom): Pod[] =>
  recreatedPods(member, scope, counts).filter((pod) => !isExpendable(pod, scope));

/** All their pods. On 50,000 pods, `flatMap` takes many times as long. */
export const podsIn = (lists: readonly { pods: readonly Pod[] }[]): Pod[] => {
  const all: Pod[] = [];
  for (const { pods } of lists) for (const pod of pods) all.push(pod);
  return all;
};

/** Simulated pods like this one. They have no age, and `name` must be one that no real pod can start with. */
export const copiesOf = (like: Pod, name: string, count: number): Pod[] =>
  Array.from({ length: count }, (_, index) => {
    const own = `${name}-${index + 1}`;
    return {
      ...pendingAgain(like),
      id: `${like.namespace}/${own}`,
      name: own,
      uid: undefined,
      createdAt: 0,
      annotations: {},
    };
  });

/** Those whose pods one run can simulate together. The smallest go first, so that a huge one shuts out no other. */
export function withinAllowance<Item>(items: readonly Item[], sizeOf: (item: Item) => number): Set<Item> {
  let total = 0;
  const fits = (item: Item): boolean => {
    total += sizeOf(item);
    return total <= MOST_SIMULATED_PODS;
  };
  return new Set(items.toSorted((a, b) => sizeOf(a) - sizeOf(b)).filter(fits));
}
