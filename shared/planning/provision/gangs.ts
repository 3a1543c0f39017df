// All or nothing: each gang is tried as a whole, in turn, and a try that leaves one of its pods over is undone.

import type { GangPurchase } from '../../model/memory.ts';
import type { Pod } from '../../model/pod.ts';
import type { Host } from '../../scheduling/types.ts';
import { purchaseFor } from '../demand/gang-purchases.ts';
import type { Gang } from '../demand/gangs.ts';
import { type Triage, triagePods } from '../demand/pending-pods.ts';
import { hostsNamed, type SimulationScope } from '../simulation/simulation.ts';
import type { FleetNode } from '../state/fleet.ts';
import { fillUpcoming } from './fill-upcoming.ts';
import { hasFailed, type OwnNode, ownNodesOf, unusedAmong, zoneOf } from './gang-nodes.ts';
import { type GangBlocker, type Miss, unplacedAmong } from './misses.ts';
import { buyHosts } from './pack.ts';
import { bulkOf, sizeOf } from './packing/bulk.ts';
import { isWaiting, type PodSet, podSetsOf } from './pod-sets.ts';
import { isPassing } from './reclaim.ts';
import type { ProvisionScope, Purchase } from './sources.ts';
import type { UpcomingNode } from './upcoming-nodes.ts';

/** A gang's pods, sorted by what they may ask for. */
export interface Members extends Triage {
  readonly gang: Gang;
  /** Those that make up its minimum. Absent if there are too few. */
  readonly core?: readonly Pod[];
  readonly others: readonly Pod[];
}

export interface GangOutcome {
  readonly members: Members;
  readonly blocker?: GangBlocker;
  /** Where it goes. */
  readonly hosts: readonly Host[];
  /** Those of them that this plan buys for it. */
  readonly bought: readonly Host[];
  /** The upcoming nodes among them. */
  readonly awaited: readonly UpcomingNode[];
  /** How many of its pods no Ready node has room for. */
  readonly missing: number;
  readonly purchase?: GangPurchase;
  /** The nodes that came for it and are of no use to it. */
  readonly surplus: readonly FleetNode[];
}

/** The nodes that there are, as `Supply` names them, and those that are on their way. */
export interface Room {
  readonly open: readonly string[];
  readonly draining: readonly string[];
  readonly upcoming: readonly UpcomingNode[];
}

/** What one try may use. */
interface Terms {
  allows(host: Host): boolean;
  /** Absent: it buys nothing. */
  readonly sources?: readonly Purchase[];
}

/** The smallest pods make up the minimum, as any will do for the scheduler. */
export function membersOf(gang: Gang, usable: ReadonlySet<string>, scope: SimulationScope): Members {
  const triage = triagePods(gang.pods, usable, scope);
  const needed = Math.max(0, gang.least - triage.nominees.length);
  if (triage.buyers.length < needed) return { ...triage, gang, others: [] };
  const bulk = ({ spec }: Pod): number => sizeOf(bulkOf(spec.requests));
  const buyers = needed < triage.buyers.length ? triage.buyers.toSorted((a, b) => bulk(a) - bulk(b)) : triage.buyers;
  return { ...triage, gang, core: buyers.slice(0, needed), others: buyers.slice(needed) };
}

const countWaiting = (podSets: readonly PodSet[]): number =>
  podSets.reduce((sum, { waiting }) => sum + waiting.length, 0);

/** Finds room for one gang. Whatever it keeps stays in the draft. */
class GangSearch {
  readonly #podSets: readonly PodSet[];
  readonly #room: Room;
  readonly #scope: ProvisionScope;
  /** What the plan has bought before. */
  readonly #earlier: readonly Host[];

  constructor(podSets: readonly PodSet[], room: Room, scope: ProvisionScope) {
    this.#podSets = podSets;
    this.#room = room;
    this.#scope = scope;
    this.#earlier = scope.draft.purchases();
  }

  /** Places as many as it can on the terms, and keeps that only if they are all. */
  take(terms: Terms): boolean {
    return this.#scope.draft.attempt(() => this.#place(terms));
  }

  /** What `look` sees once as many as possible are placed. It leaves no trace. */
  suppose<Seen>(terms: Terms, look: (isWhole: boolean) => Seen): Seen {
    let seen: Seen | undefined;
    this.#scope.draft.attempt(() => {
      seen = look(this.#place(terms));
      return false;
    });
    return seen as Seen;
  }

  /**
   * Buys from one offering if that will do, as the cloud may then launch it atomically, or else in one zone. A mix of
   * zones comes last. Among those, what the expanders choose for the unbounded mix goes first.
   */
  buy(allows: Terms['allows'], sources: readonly Purchase[]): boolean {
    const { draft } = this.#scope;
    const chosen = this.suppose({ allows, sources }, () =>
      draft
        .purchases()
        .slice(this.#earlier.length)
        .map((host) => draft.sourceOf.get(host) as Purchase),
    );
    const favourites = [...Map.groupBy(chosen, (source) => source)]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([source]) => source);
    const zones = new Set([...favourites, ...sources].map(({ shape }) => zoneOf(shape)));
    const choices = [
      ...(this.#podSets.length === 1 ? favourites.map((source) => [source]) : []),
      ...(zones.size > 1 ? [...zones].map((zone) => sources.filter(({ shape }) => zoneOf(shape) === zone)) : []),
      sources,
    ];
    return chosen.length > 0 && choices.some((some) => this.take({ allows, sources: some }));
  }

  #place({ allows, sources }: Terms): boolean {
    const [podSets, scope] = [this.#podSets, this.#scope];
    const { draft, simulation, chain } = scope;
    const settleOn = (hosts: readonly Host[]): boolean => {
      draft.addHomes(hosts.filter(allows));
      draft.settle(podSets);
      return !podSets.some(isWaiting);
    };
    draft.clearHomes();
    if (settleOn(hostsNamed(this.#room.open, simulation))) return true;
    const upcoming = this.#room.upcoming.filter(({ host }) => allows(host));
    const present = [...simulation.hosts.values(), ...this.#room.upcoming.map(({ host }) => host), ...this.#earlier];
    fillUpcoming(podSets, { ...scope, upcoming, present });
    if (settleOn([...hostsNamed(this.#room.draining, simulation), ...this.#earlier])) return true;
    draft.addHomes([]);
    if (sources) buyHosts(podSets, { sources, chain }, draft, present);
    return !podSets.some(isWaiting);
  }
}

/** What is said of limits must not read as if this run did add those nodes. */
const asSupposed = (miss: Miss): Miss =>
  miss.kind === 'CannotGrow'
    ? { ...miss, blockers: miss.blockers.map((each) => ('spent' in each ? { ...each, isSupposed: true } : each)) }
    : miss;

/** A launch that has just failed is the news, where another group's maximum is as it always was. */
function failuresFirst(misses: readonly Miss[]): Miss[] {
  const hasFailure = (miss: Miss): boolean =>
    miss.kind === 'CannotGrow' && miss.blockers.some(({ kind }) => kind === 'BackedOff');
  return misses.toSorted((a, b) => Number(hasFailure(b)) - Number(hasFailure(a)));
}

/** Nodes of a launch that came short serve only if the gang needs no more. */
function findRoom(
  { gang, core = [] }: Members,
  own: readonly OwnNode[],
  room: Room,
  scope: ProvisionScope,
): GangBlocker | undefined {
  const { simulation, sources } = scope;
  const podSets = podSetsOf(core, simulation.layout);
  const search = new GangSearch(podSets, gang.buysNothing ? { ...room, draining: [], upcoming: [] } : room, scope);
  const available = gang.buysNothing ? [] : sources.available();
  const stranded = new Set(own.flatMap(({ name, isStranded }) => (isStranded ? name : [])));
  const isAny = ({ spec }: Host): boolean => !gang.buysNothing || simulation.hosts.has(spec.name);
  const isSound = (host: Host): boolean => isAny(host) && !stranded.has(host.spec.name);

  // Pods that must be near each other follow the first, which may find room in a zone that has too little for the rest.
  const shapes = core.some(({ spec }) => spec.podAffinity.length > 0)
    ? [...hostsNamed(room.open, simulation), ...room.upcoming.map(({ host }) => host)].map(({ spec }) => spec)
    : undefined;
  const zones = new Set(
    shapes && [...shapes, ...available.map(({ shape }) => shape)].flatMap((each) => zoneOf(each) ?? []),
  );
  const anywhere = (attempt: (isThere: (zone?: string) => boolean) => boolean): boolean =>
    attempt(() => true) || [...zones].some((zone) => attempt((other) => other === zone));
  const fitsOn = (allows: Terms['allows']): boolean =>
    anywhere((isThere) => search.take({ allows: (host) => allows(host) && isThere(zoneOf(host.spec)) }));
  const buys = (some: readonly Purchase[]): boolean =>
    anywhere((isThere) =>
      search.buy(
        (host) => isSound(host) && isThere(zoneOf(host.spec)),
        some.filter(({ shape }) => isThere(zoneOf(shape))),
      ),
    );

  // After a second launch has brought all of it, what came of the first must not split the gang.
  const launches = [...Map.groupBy(own, ({ launch }) => launch).values()].map(
    (nodes) => new Set(nodes.map(({ name }) => name)),
  );
  if (launches.length > 1 && launches.some((names) => fitsOn(({ spec }) => names.has(spec.name)))) return undefined;
  if (fitsOn(isSound) || (stranded.size > 0 && fitsOn(isAny))) return undefined;
  if (gang.buysNothing)
    return { kind: 'NoCapacity', missing: search.suppose({ allows: isAny }, () => countWaiting(podSets)) };
  const safe = available.filter(({ offering }) => !offering.isScarce);
  if (buys(safe) || (safe.length < available.length && buys(available))) return undefined;

  const explain = (allows: Terms['allows']): GangBlocker =>
    search.suppose({ allows, sources: available }, () => {
      const { blocker } = unplacedAmong(podSets.filter(isWaiting).slice(0, 1), scope)[0] ?? {};
      const misses = blocker?.kind === 'NoGroupCanHelp' ? failuresFirst(blocker.misses ?? []).map(asSupposed) : [];
      return { kind: 'GangDoesNotFit', missing: countWaiting(podSets), misses };
    });
  const withAll = explain(isAny);
  return withAll.missing > 0 ? withAll : explain(isSound);
}

/** Whether the next runs may well find room, so that what has come should stay. */
function mayPass(blocker: GangBlocker, purchase: GangPurchase | undefined, { fleet }: ProvisionScope): boolean {
  if (blocker.kind !== 'GangDoesNotFit' || fleet.unreadable.some(({ name }) => purchase?.groups.includes(name)))
    return true;
  return blocker.misses.some(
    (miss) =>
      miss.kind === 'CannotGrow' &&
      miss.blockers.length > 0 &&
      miss.blockers.every(isPassing) &&
      !hasFailed(miss.pool.group, undefined),
  );
}

/** Each gang may take a quarter of the steps, so that one which is too large leaves some to the next. */
export function placeGangs(gangs: readonly Members[], room: Room, scope: ProvisionScope): GangOutcome[] {
  const { draft, settings } = scope;
  const { meter } = draft.layout;
  const steps = meter.budget(settings['max-planning-steps']);
  const ready = new Set(hostsNamed(room.open, scope.simulation));

  return gangs.map((members): GangOutcome => {
    const { gang, core = [], buyers, nominees } = members;
    const purchase = purchaseFor(gang, scope);
    const own = ownNodesOf(purchase, room.upcoming, scope);
    const earlier = draft.purchases().length;

    const search = (): { blocker?: GangBlocker } | undefined =>
      meter.budget(settings['max-planning-steps'] / 4).run(() => ({ blocker: findRoom(members, own, room, scope) }));
    const { blocker }: { blocker?: GangBlocker } = members.core
      ? (steps.run(search) ?? { blocker: { kind: 'GangTooMuchWork', missing: core.length } })
      : { blocker: { kind: 'GangLacksMembers', missing: gang.least - buyers.length - nominees.length } };

    const placed = core.flatMap((pod) => draft.assignments.get(pod)?.host ?? []);
    const hosts = new Set(placed);
    const bought = draft.purchases().slice(earlier);
    for (const host of bought) draft.gangOf.set(host, gang);
    const surplus = !blocker ? unusedAmong(own, hosts) : mayPass(blocker, purchase, scope) ? [] : own;
    return {
      members,
      blocker,
      hosts: [...hosts],
      bought,
      awaited: room.upcoming.filter(({ host }) => hosts.has(host)),
      missing: blocker?.missing ?? placed.filter((host) => !ready.has(host)).length,
      purchase,
      surplus: surplus.flatMap(({ member }) => member ?? []),
    };
  });
}
