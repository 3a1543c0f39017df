// Which nodes came for a gang. No cloud ties a group's VM to the write that asked for it, so it goes by group and time.
import type { GangPurchase } from '../../model/memory.ts';
import type { NodeShape } from '../../model/node.ts';
import type { Millis } from '../../model/time.ts';
import { landsOn } from '../../scheduling/lands-on.ts';
import { isEmpty } from '../simulation/occupants.ts';
import type { SimulationScope } from '../simulation/simulation.ts';
import type { FleetNode, PlanContext } from '../state/fleet.ts';
import { CLOCK_SLACK } from '../state/open-write.ts';
import { type Gang, keyOfGang } from './gangs.ts';

/** The longest that a VM may take from being asked for to being Ready. */
export const arrivalTime = ({ settings }: PlanContext): Millis =>
  settings['max-node-provision-time'] + settings['max-node-startup-time'];

/** If the memory was lost while the gang waited, any group that suits it may have grown for it. */
export function purchaseFor(gang: Gang, context: PlanContext): GangPurchase | undefined {
  const { memory, fleet, now } = context;
  const remembered = memory.gangs?.[keyOfGang(gang)];
  const { startedAt = now } = memory;
  const isLost = gang.createdAt > 0 && gang.createdAt < startedAt && now < startedAt + arrivalTime(context);
  if (!isLost || gang.buysNothing) return remembered;
  const specs = [...new Set(gang.pods.map(({ spec }) => spec))];
  const suits = (node: NodeShape): boolean => specs.some((spec) => landsOn(spec, { ...node, name: '' }));
  const suitable = fleet.groups
    .filter(({ nodes, template }) => (template && suits(template)) || nodes.some(({ node }) => suits(node)))
    .map(({ name }) => name);
  const groups = [...new Set([...(remembered?.groups ?? []), ...suitable])].sort();
  return {
    ...remembered,
    since: Math.min(gang.createdAt, remembered?.since ?? now),
    at: remembered?.at ?? startedAt,
    groups,
  };
}

export const cameFor = ({ groups, since }: GangPurchase, { node, group }: FleetNode): boolean =>
  groups.includes(group?.name ?? '') && node.createdAt >= since - CLOCK_SLACK;

/** The nodes that came for the gang or were held for it, and that no pod has taken. */
export function idleNodesOf(purchase: GangPurchase | undefined, scope: SimulationScope): FleetNode[] {
  if (!purchase) return [];
  const held = new Set(purchase.nodes);
  return scope.fleet.nodes.filter(
    (member) => (held.has(member.node.name) || cameFor(purchase, member)) && isEmpty(member, scope),
  );
}
