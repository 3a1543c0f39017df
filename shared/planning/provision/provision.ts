import type { GroupMemory, Memory } from '../../model/memory.ts';
import { once } from '../../model/once.ts';
import type { Pod } from '../../model/pod.ts';
import { obtain } from '../../scheduling/maps.ts';
import type { Host, PodClass } from '../../scheduling/types.ts';
import { triagePods } from '../demand/pending-pods.ts';
import { type PodRequest, podsIn, type Request, type SizeRequest } from '../demand/requests.ts';
import { hostsNamed, type SimulationScope } from '../simulation/simulation.ts';
import { TemplateNodes } from '../simulation/template-nodes.ts';
import type { FleetGroup } from '../state/fleet.ts';
import { Draft, type Source } from './draft.ts';
import { fillUpcoming } from './fill-upcoming.ts';
import { type GangOutcome, membersOf, placeGangs } from './gangs.ts';
import { type Growth, growthOf } from './growth.ts';
import { recheckGroups, tryLastResorts } from './last-resorts.ts';
import type { GrowthBlocker } from './limits.ts';
import { type Unplaced, unplacedAmong } from './misses.ts';
import { pack } from './pack.ts';
import { chainOf } from './packing/expanders.ts';
import { isWaiting, type PodSet, podSetsOf } from './pod-sets.ts';
import { type Pool, spendOnEmptyNodes } from './pools.ts';
import { planPortion } from './portions.ts';
import { buyAwayFromReclaim } from './reclaim.ts';
import { type ProvisionScope, Sources } from './sources.ts';
import { idleNewHosts, judgeNewNodes } from './unhelped.ts';
import { addUpcomingNodes, replacementsIn, type UpcomingNode, withNoOtherGroup } from './upcoming-nodes.ts';

/** Where pods may go. */
export interface Supply {
  /** The leaving pods must move, so a group that only one node speaks against may be tried. */
  readonly isForDueNodes?: boolean;
  readonly pools: readonly Pool[];
  /** Ready nodes that take pods, by name, in the order in which to fill them. */
  readonly open: readonly string[];
  /** Ready nodes whose drain can still be cancelled. Pods go there only if the alternative is to buy. */
  readonly draining?: readonly string[];
  /** Whether nodes that were asked for before this plan may be used. A replacement leaves them to others. */
  readonly usesUpcoming?: boolean;
  /** Groups whose long-unregistered VMs the reaper is able to replace. */
  readonly replaceable?: readonly FleetGroup[];
  /** Nodes to add on top in each pool that grows for pods. */
  readonly extra?: number;
  /** The share of the usual search for a cheap mix to spend; all of it unless told. */
  readonly diligence?: number;
}

/** Like pods, and the nodes of one kind that they go to. */
export interface Placement {
  readonly pods: readonly Pod[];
  readonly kind: Source['kind'] | 'existing' | 'nominated';
  readonly nodes: readonly Destination[];
}

/** `dueAt` is set for an upcoming node. */
export type Destination = Pick<UpcomingNode, 'host'> & Partial<UpcomingNode>;

export interface Provision {
  readonly placements: readonly Placement[];
  /** The launches to send. */
  readonly launches: readonly Growth[];
  readonly unplaced: readonly Unplaced[];
  /** In the order in which they were served. */
  readonly gangs: readonly GangOutcome[];
  readonly unmet: readonly (SizeRequest & { readonly blocker: GrowthBlocker })[];
  /** The present nodes that pods were given, with those pods. */
  readonly reserved: ReadonlyMap<string, readonly Pod[]>;
  /** Those of them that a booking holds, or a gang that is about to start or still grows. */
  readonly held: readonly Host[];
  /** How many pods were not planned for lack of steps. They might need any node. */
  readonly unplanned: number;
  /** The pods of the requests that do not really exist. */
  readonly simulated: ReadonlySet<Pod>;
  /** For the next memory. */
  unhelpedIn(group: FleetGroup): GroupMemory['unhelped'];
  readonly plannedUpTo?: Memory['plannedUpTo'];
}

/** Tries each kind of node in turn, the cheapest first. */
function findNodes(
  podSets: readonly PodSet[],
  simulated: ReadonlySet<Pod>,
  supply: Supply,
  upcomingNodes: () => UpcomingNode[],
  scope: ProvisionScope,
): void {
  const { simulation, draft, chain } = scope;
  draft.clearHomes();
  draft.addHomes(hostsNamed(supply.open, simulation));
  draft.settle(podSets);
  if (!podSets.some(isWaiting)) return;

  const upcoming = upcomingNodes();
  const upcomingHosts = upcoming.map(({ host }) => host);
  const present = [
    ...new Map([...simulation.hosts.values(), ...upcomingHosts].map((host) => [host.spec.name, host])).values(),
  ];
  fillUpcoming(podSets, { ...scope, upcoming, present });
  draft.addHomes([...hostsNamed(supply.draining ?? [], simulation), ...draft.purchases()]);
  draft.settle(podSets);

  draft.addHomes([]);
  const { certain, optional } = replacementsIn(supply.replaceable ?? [], scope);
  pack(podSets, { sources: certain, chain }, draft);
  buyAwayFromReclaim(podSets, present, supply.diligence, scope);
  if (optional.length > 0) pack(withNoOtherGroup(podSets, scope), { sources: optional, chain }, draft);
  if (supply.isForDueNodes && podSets.some(isWaiting)) recheckGroups(podSets.filter(isWaiting), scope, 'purchase');
  // Only real pods are worth what a last resort costs.
  const left = podSets.filter((podSet) => isWaiting(podSet) && !podSet.waiting.some((pod) => simulated.has(pod)));
  if (left.length > 0) tryLastResorts(left, [...idleNewHosts(scope), ...upcomingHosts], scope);
}

/** Reserves room for the pods that buy nothing. Undefined if they are too much work to place. */
function reserveRoom(
  pods: readonly Pod[],
  { open }: Supply,
  { simulation, settings }: SimulationScope,
): Draft | undefined {
  const draft = new Draft(simulation.layout);
  const place = (): boolean => {
    draft.addHomes(hostsNamed(open, simulation));
    draft.settle(podSetsOf(pods, simulation.layout));
    return true;
  };
  const budget = simulation.layout.meter.budget(settings['max-planning-steps'] / 2);
  return pods.length === 0 || budget.run(() => draft.attempt(place)) ? draft : undefined;
}

function placementsOf(draft: Draft, upcoming: readonly UpcomingNode[]): (Placement & { podClass: PodClass })[] {
  const byHost = new Map(upcoming.map((node) => [node.host, node]));
  const kindOf = (host: Host): Placement['kind'] =>
    byHost.has(host) ? 'upcoming' : (draft.sourceOf.get(host)?.kind ?? 'existing');
  const nodeOf = (host: Host): Destination => byHost.get(host) ?? { host, group: draft.sourceOf.get(host)?.group };
  return [...Map.groupBy(draft.assignments, ([, { podSet }]) => podSet)].flatMap(([{ podClass }, alike]) =>
    [...Map.groupBy(alike, ([, { host }]) => kindOf(host))].map(([kind, placed]) => ({
      pods: placed.map(([pod]) => pod),
      podClass,
      kind,
      nodes: [...new Set(placed.map(([, { host }]) => host))].map(nodeOf),
    })),
  );
}

/**
 * Finds room for the requests: on the nodes that are there, then on upcoming nodes, then by launching more. The pods
 * stay placed in the simulation. To ask "what if?", call it inside `layout.suppose`.
 */
export function provision(given: SimulationScope, requests: readonly Request[], supply: Supply): Provision {
  const { layout, hosts } = given.simulation;
  const usable = new Set([...supply.open, ...(supply.draining ?? [])]);
  const gangs = requests.filter((each) => each.origin === 'Gang').map((gang) => membersOf(gang, usable, given));
  const podsOf = (...origins: PodRequest['origin'][]): Pod[] =>
    podsIn(requests.filter((each): each is PodRequest => origins.some((origin) => origin === each.origin)));
  const imagined = podsIn(gangs.flatMap(({ gang }) => (gang.kind === 'ProvisioningRequest' ? gang : [])));
  const simulated = new Set([...podsOf('Headroom', 'Leaving', 'Booking'), ...imagined]);
  // The scheduler gives room to any pod that fits, so single pods go before the gangs. Only headroom yields to them.
  const yielding = gangs.length > 0 ? triagePods(podsOf('Headroom'), usable, given) : undefined;
  const singles = triagePods(
    yielding ? podsOf('Pending', 'Leaving') : podsOf('Pending', 'Headroom', 'Leaving'),
    usable,
    given,
  );
  const triages = [singles, ...gangs, ...(yielding ? [yielding] : [])];
  const [blocked, nominees] = [triages.flatMap((each) => each.blocked), triages.flatMap((each) => each.nominees)];
  const roomTakers = triages.flatMap((each) => each.roomTakers);
  const booked = reserveRoom(podsOf('Booking'), supply, given);
  const templateNodes = new TemplateNodes(given.simulation);
  const ofGangs = podSetsOf(
    gangs.flatMap(({ core = [] }) => core),
    layout,
  );

  function tryFor(portion: readonly Pod[], diligence = supply.diligence) {
    const podSets = podSetsOf(portion, layout);
    const unhelped = judgeNewNodes([...podSets, ...ofGangs], { ...given, templateNodes });
    for (const [pod, host] of nominees) layout.nominate(pod, host);
    const draft = new Draft(layout);
    const minimums = supply.pools.flatMap((pool) => {
      const request = requests.filter((each) => each.origin === 'Minimum').find(({ group }) => group === pool.group);
      return request
        ? { request, ...spendOnEmptyNodes(pool, request.size - pool.group.target, draft.spending, request) }
        : [];
    });
    const forMinimums = new Map(minimums.map(({ request, offerings }) => [request.group.name, offerings]));
    const known = { ...given, templateNodes, pools: supply.pools, draft, unhelped, forMinimums };
    const scope = { ...known, sources: new Sources(known), chain: chainOf(given.settings) };
    const upcoming: UpcomingNode[] = [];
    const upcomingNodes = once(() => {
      for (const node of addUpcomingNodes(supply.usesUpcoming === true, scope)) upcoming.push(node);
      return upcoming;
    });
    if (podSets.length > 0) findNodes(podSets, simulated, { ...supply, diligence }, upcomingNodes, scope);
    return { scope, podSets, upcoming, upcomingNodes, minimums };
  }

  const { planned, plannedUpTo, ...portion } = planPortion(singles.buyers, tryFor, layout, given);
  const { scope, podSets, upcoming, upcomingNodes, minimums } = planned;
  const { open, draining = [] } = supply;
  const outcomes = gangs.length > 0 ? placeGangs(gangs, { open, draining, upcoming: upcomingNodes() }, scope) : [];
  const others = outcomes.flatMap(({ members, blocker }) => (blocker ? [] : members.others));
  const later = podSetsOf([...others, ...(yielding?.buyers ?? [])], layout);
  const placeLater = (): boolean => {
    findNodes(later, simulated, { ...supply, replaceable: [] }, upcomingNodes, scope);
    return true;
  };
  const steps = layout.meter.budget(given.settings['max-planning-steps']);
  const isLaterPlanned = later.length === 0 || steps.run(() => scope.draft.attempt(placeLater));
  if (isLaterPlanned) podSets.push(...later);
  const deferred = isLaterPlanned
    ? portion.deferred
    : [...portion.deferred, ...later.flatMap(({ waiting }) => waiting)];
  const unplaced: Unplaced[] = [
    ...blocked.map(([pod, blocker]) => ({ pods: [pod], blocker })),
    ...(deferred.length > 0 ? [{ pods: deferred, blocker: { kind: 'NotPlannedYet' } } as const] : []),
    ...outcomes.flatMap(({ members: { gang, buyers }, blocker: why }): Unplaced | [] =>
      why && buyers.length > 0 ? { pods: buyers, blocker: { kind: 'WaitingForGang', gang, why } } : [],
    ),
    ...unplacedAmong(podSets.filter(isWaiting), scope),
  ];
  const placements = placementsOf(scope.draft, upcoming);
  const bought = placements.filter(({ kind }) => kind === 'purchase');
  const needy = new Set([...podSets.filter(isWaiting), ...bought, ...ofGangs].map(({ podClass }) => podClass));
  const reserving = reserveRoom(roomTakers, supply, scope);

  const reserved = new Map<string, Pod[]>();
  const reserve = (pod: Pod, { spec: { name } }: Host): unknown =>
    hosts.has(name) && obtain(reserved, name, () => []).push(pod);
  for (const [pod, host] of nominees) reserve(pod, host);
  for (const draft of [booked, scope.draft, reserving])
    for (const [pod, { host }] of draft?.assignments ?? []) reserve(pod, host);
  const held = [
    ...(booked?.assignments.values() ?? []).map(({ host }) => host),
    // A PodGroup that has room may wait for its queue without end.
    ...outcomes.flatMap(({ members, missing, hosts }) =>
      members.gang.kind === 'PodGroup' && missing === 0 ? [] : hosts,
    ),
  ];
  return {
    placements: [
      ...nominees.map(([pod, host]): Placement => ({ pods: [pod], kind: 'nominated', nodes: [{ host }] })),
      ...placements,
    ],
    launches: growthOf(supply.extra ?? 0, scope),
    unplaced,
    gangs: outcomes,
    unmet: minimums.flatMap(({ request, blocker }) => (blocker ? { ...request, blocker } : [])),
    reserved,
    held: [...new Set(held)].filter(({ spec }) => hosts.has(spec.name)),
    unplanned: deferred.length + (reserving ? 0 : roomTakers.length) + (booked ? 0 : podsOf('Booking').length),
    simulated,
    unhelpedIn: (group) => scope.unhelped.stored(group, needy),
    plannedUpTo,
  };
}
