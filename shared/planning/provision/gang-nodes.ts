// The nodes that a gang has so far, and which of them are of no use to it.
import type { GangPurchase } from '../../model/memory.ts';
import type { NodeShape } from '../../model/node.ts';
import { ZONE_LABEL } from '../../model/well-known.ts';
import type { Host } from '../../scheduling/types.ts';
import { idleNodesOf } from '../demand/gang-purchases.ts';
import type { SimulationScope } from '../simulation/simulation.ts';
import type { FleetGroup, FleetNode } from '../state/fleet.ts';
import type { UpcomingNode } from './upcoming-nodes.ts';

export const zoneOf = ({ labels }: NodeShape): string | undefined => labels[ZONE_LABEL];

/** Whether more of the same cannot be had for now. `key` names an offering. */
export function hasFailed(group: FleetGroup | undefined, key: string | undefined): boolean {
  const offering = group?.offerings?.all.find((each) => each.key === key);
  return Boolean(group?.backoff ?? (offering && group?.backoffOf(offering)));
}

/** A node that came for a gang, or is on its way in a group that has grown for it. */
export interface OwnNode {
  readonly name: string;
  /** Its group and zone. */
  readonly launch: string;
  readonly isStranded: boolean;
  /** Present once it has registered, if it is empty. */
  readonly member?: FleetNode;
}

export function ownNodesOf(
  purchase: GangPurchase | undefined,
  upcoming: readonly UpcomingNode[],
  scope: SimulationScope,
): OwnNode[] {
  const groups = new Map(
    scope.fleet.groups.filter(({ name }) => purchase?.groups.includes(name)).map((each) => [each.name, each]),
  );
  const idle = idleNodesOf(purchase, scope).map((member): OwnNode => {
    const { node, group, instance } = member;
    const isStranded = hasFailed(group, instance && group?.offerings?.of(instance)?.key);
    return { name: node.name, launch: `${group?.name} ${zoneOf(node)}`, isStranded, member };
  });
  const coming = upcoming
    .filter(({ group = '' }) => groups.has(group))
    .map(
      ({ host: { spec }, group = '', offering }): OwnNode => ({
        name: spec.name,
        launch: `${group} ${zoneOf(spec)}`,
        isStranded: hasFailed(groups.get(group), offering),
      }),
    );
  return [...idle, ...coming];
}

/** Those of a launch that came short, or that the gang has no part in. A node that it does use is kept all the same. */
export function unusedAmong(own: readonly OwnNode[], hosts: ReadonlySet<Host>): OwnNode[] {
  const names = new Set(hosts.values().map(({ spec }) => spec.name));
  const used = new Set(own.flatMap(({ name, launch }) => (names.has(name) ? launch : [])));
  return own.filter(({ launch, isStranded }) => isStranded || !used.has(launch));
}
