// A plan packs pods, but the scheduler spreads them. A move that holds only when packed is undone, and tried for ever.

import { hasMark } from '../../model/node.ts';
import type { Pod } from '../../model/pod.ts';
import { isReleased } from '../../model/surge.ts';
import { compareText } from '../../model/text.ts';
import type { Host, Layout } from '../../scheduling/types.ts';
import { podsToMove } from '../demand/requests.ts';
import type { Growth } from '../provision/growth.ts';
import { needsRoom } from '../simulation/occupants.ts';
import { hostsNamed } from '../simulation/simulation.ts';
import { TemplateNodes } from '../simulation/template-nodes.ts';
import { addedNode, type Member } from '../state/fleet.ts';
import type { Move, PileLimit } from './piling.ts';
import { largestFirst, type RemovalScope } from './removal-simulation.ts';
import type { DisruptionScope } from './scope.ts';
import { stallOf } from './stalls.ts';
import { keepSurgingPods } from './surge-room.ts';

/** The scheduler starts with the emptiest nodes, so the fuller nodes of a large cluster hardly matter. */
const MOST_HOMES = 50;

/** What the scheduler's default scoring goes by. */
const loadOf = ({ requested, spec: { allocatable } }: Host): number =>
  (requested.cpu ?? 0) / (allocatable.cpu || 1) + (requested.memory ?? 0) / (allocatable.memory || 1);

export type Order = (pods: readonly Pod[]) => Pod[];

export const asEvicted: Order = (pods) => pods.toSorted(largestFirst);
/** Small pods take a little of every node before the large ones come, and pods of one size swap their turns. */
const backwards: Order = (pods) => asEvicted(pods).reverse();

const ORDERS = [asEvicted, backwards];

/** A pod that a drain has released already has its successor. */
export const podsToSpread = (member: Member, scope: DisruptionScope): Pod[] =>
  podsToMove(member, scope, needsRoom).filter((pod) => !(isReleased(pod) && hasMark(member.node, 'draining')));

/** The node with the largest pod goes first, while the new nodes are still empty. */
export function drainOrder(scope: DisruptionScope): (a: Member, b: Member) => number {
  const largest = (member: Member, resource: string): number =>
    Math.max(0, ...podsToMove(member, scope).map(({ spec }) => spec.requests[resource] ?? 0));
  return (a, b) =>
    largest(b, 'cpu') - largest(a, 'cpu') ||
    largest(b, 'memory') - largest(a, 'memory') ||
    compareText(a.node.name, b.node.name);
}

export function launchedHosts(launches: readonly Growth[], { simulation }: DisruptionScope): Host[] {
  const templateNodes = new TemplateNodes(simulation);
  return launches.flatMap(({ group, pool, lots }) => {
    const bought = lots.flatMap(({ count, offerings: [first] }) => Array.from({ length: count }, () => first));
    const shapes = bought.map(({ id, shape }, index) => (id ? shape : addedNode(pool.group, index)));
    return shapes.flatMap((shape, index) => (shape ? templateNodes.newHost(shape, `${group} (trial ${index})`) : []));
  });
}

/** The scheduler does not see headroom, so it is taken off the hosts. */
function liftHeadroom(hosts: readonly Host[], { simulation: { layout }, headroom }: DisruptionScope): Pod[] {
  return hosts.flatMap((host) => {
    const lifted = [...host.pods].filter((pod) => headroom.has(pod));
    for (const pod of lifted) layout.unplace(pod, host);
    return lifted;
  });
}

function fitPacked(pods: readonly Pod[], hosts: readonly Host[], layout: Layout): boolean {
  if (pods.length === 0) return true;
  const pool = layout.newPool();
  for (const host of hosts) pool.add(host);
  return pods.toSorted(largestFirst).every((pod) => {
    const home = pool.find(layout.classOf(pod));
    if (home) layout.place(pod, home);
    return home !== undefined;
  });
}

interface Manner {
  readonly shunned: ReadonlySet<string>;
  readonly order: Order;
  readonly pileLimit?: PileLimit;
  readonly accepts?: Trial['accepts'];
}

function fitSpread(
  leaving: readonly Member[],
  homes: readonly Host[],
  { shunned, order, pileLimit, accepts }: Manner,
  scope: RemovalScope,
): boolean {
  const { layout, hosts } = scope.simulation;
  const bestFirst = (a: Host, b: Host): number =>
    Number(shunned.has(a.spec.name)) - Number(shunned.has(b.spec.name)) || loadOf(a) - loadOf(b);
  const classes = [
    ...new Set(leaving.flatMap((member) => podsToMove(member, scope, needsRoom)).map((pod) => layout.classOf(pod))),
  ];
  const open = homes
    .toSorted(bestFirst)
    .values()
    .filter((host) => classes.some((podClass) => !podClass.isIndependent || !layout.check(podClass, host)))
    .take(MOST_HOMES)
    .toArray();
  const moves: Move[] = [];
  const findHome = (pod: Pod, from?: Host): Host | undefined => {
    const piles = (to: Host): unknown =>
      from && pileLimit && scope.removals.piles.exceededBy({ pod, from, to }, moves, pileLimit);
    return open.sort(bestFirst).find((host) => !layout.check(layout.classOf(pod), host) && !piles(host));
  };
  const allFit = leaving.toSorted(drainOrder(scope)).every((member) => {
    const from = hosts.get(member.node.name);
    if (from && stallOf(from, findHome, scope)) return false;
    if (from) layout.removeHost(from);
    const surging = from && keepSurgingPods(from, scope);
    const schedule = (pod: Pod): boolean => {
      const to = findHome(pod, from);
      if (to) layout.place(pod, to);
      if (to && from) moves.push({ pod, from, to });
      return to !== undefined;
    };
    // A pod with affinity may have to wait for its companion.
    const refused = order(podsToSpread(member, scope)).filter((pod) => !schedule(pod));
    const fits = refused.every(schedule);
    if (surging) layout.removeHost(surging);
    return fits;
  });
  return allFit && (accepts?.(moves) ?? true);
}

export interface Trial {
  readonly leaving: readonly Member[];
  /** What is bought first. */
  readonly launches?: readonly Growth[];
  /** Nodes that lose their unneeded mark by it. */
  readonly takers?: readonly string[];
  readonly pileLimit?: PileLimit;
  /** A further test of where the pods land. */
  accepts?(moves: readonly Move[]): boolean;
}

/** The nodes that keep the unneeded mark, which the scheduler fills last. */
function shunnedAfter({ takers = [] }: Trial, { lifecycle, removals, fleet }: RemovalScope): Set<string> {
  const marked = fleet.nodes.filter((each) => hasMark(each.node, 'unneeded') && !lifecycle.isNeeded(each));
  return new Set(
    marked.map(({ node }) => node.name).filter((name) => !takers.includes(name) && !removals.hasTaken(name)),
  );
}

/** Returns a test of whether every pod finds a node and the headroom is left. The simulation is left as it was. */
function spreadTest(trial: Trial, scope: RemovalScope): (order: Order, ties?: 'ToLast') => boolean {
  const { simulation } = scope;
  const { layout } = simulation;
  const { leaving, launches = [], pileLimit, accepts } = trial;
  const going = leaving.map(({ node }) => node.name);
  const homes = hostsNamed(
    scope.removals.homes().filter((name) => !going.includes(name)),
    simulation,
  );
  const shunned = shunnedAfter(trial, scope);
  return (order, ties) =>
    layout.suppose(() => {
      const staying = [...homes, ...launchedHosts(launches, scope)];
      if (ties) staying.reverse();
      const headroom = liftHeadroom([...staying, ...hostsNamed(going, simulation)], scope);
      return (
        fitSpread(leaving, staying, { shunned, order, pileLimit, accepts }, scope) &&
        fitPacked(headroom, staying, layout)
      );
    });
}

/** Whether the move holds whichever pods come first. */
export function survivesSpreading(trial: Trial, scope: RemovalScope): boolean {
  const holds = spreadTest(trial, scope);
  return holds(backwards) && holds(asEvicted);
}

/** The order in which the pods have to come, `Any` if it does not matter, or undefined if none is safe. */
export function safeOrder(trial: Trial, scope: RemovalScope): Order | 'Any' | undefined {
  const holds = spreadTest(trial, scope);
  // Among nodes that are equally empty, the scheduler picks at random.
  const safe = ORDERS.filter((order) => holds(order) && holds(order, 'ToLast'));
  return safe.length === ORDERS.length ? 'Any' : safe[0];
}
