// Nodes that were bought for a tight packing hold their pods only if packed as tightly again.
// Filling them first come, first served would leave pods over, and buy for those a second time.

import { ZONE_LABEL } from '../../model/well-known.ts';
import type { Host } from '../../scheduling/types.ts';
import type { Assignment, Source } from './draft.ts';
import { buyHosts, pack } from './pack.ts';
import type { PodSet } from './pod-sets.ts';
import type { ProvisionScope, Purchase } from './sources.ts';
import type { UpcomingNode } from './upcoming-nodes.ts';

/** With more pods left over than this share of those placed, the rest are new ones and no packing will hold them. */
const NEAR_MISS = 0.5;

interface Scope extends ProvisionScope {
  readonly upcoming: readonly UpcomingNode[];
  /** Every host in the layout, the upcoming ones among them. */
  readonly present: readonly Host[];
}

const countWaiting = (podSets: readonly PodSet[]): number =>
  podSets.reduce((sum, { waiting }) => sum + waiting.length, 0);

const kindOf = ({ group, offering, host: { spec, requested } }: UpcomingNode): string =>
  JSON.stringify([
    group,
    offering,
    spec.labels[ZONE_LABEL],
    spec.cordoned,
    spec.taints,
    spec.allocatable,
    spec.devices,
    requested,
  ]);

function sourcesOf({ upcoming, sources }: Scope): Source[] {
  return [...Map.groupBy(upcoming, kindOf).values()].map((alike) => {
    const { group, host, offering } = alike[0] as UpcomingNode;
    return {
      ...sources.appealOf(group, offering),
      kind: 'upcoming',
      group,
      shape: host.spec,
      uses: [{ limit: { room: alike.length }, amount: 1 }],
      open: (opened): Host => (alike[opened] as UpcomingNode).host,
    };
  });
}

/** Pairs each host with an upcoming node of its offering, or else with the smallest of its pool that holds its pods. */
function counterpartsOf(
  bought: readonly Host[],
  sourceOf: (host: Host) => Purchase,
  byGroup: ReadonlyMap<string | undefined, UpcomingNode[]>,
): Map<Host, Host | undefined> {
  const take = (host: Host, matches: (node: UpcomingNode) => boolean): Host | undefined => {
    const left = byGroup.get(sourceOf(host).group) ?? [];
    const at = left.findLastIndex(matches);
    return at < 0 ? undefined : left.splice(at, 1)[0]?.host;
  };
  const pairs = new Map(
    bought.map((host) => [host, take(host, ({ offering }) => offering === sourceOf(host).offering.key)]),
  );
  const unpaired = bought
    .filter((host) => !pairs.get(host))
    .sort((a, b) => (b.requested.cpu ?? 0) - (a.requested.cpu ?? 0));
  const sizeOf = ({ host: { spec } }: UpcomingNode): number => spec.allocatable.cpu ?? 0;
  for (const left of byGroup.values()) left.sort((a, b) => sizeOf(b) - sizeOf(a));
  for (const host of unpaired) {
    const load = Object.entries(host.requested);
    const holds = ({ host: { spec } }: UpcomingNode): boolean =>
      load.every(([name, amount]) => amount <= (spec.allocatable[name] ?? 0));
    pairs.set(host, take(host, holds));
  }
  return pairs;
}

/** Makes the purchase again as if the upcoming nodes had not been asked for, and returns its placements, moved onto them. */
function replayPurchase(podSets: readonly PodSet[], { upcoming, present, sources, chain, draft }: Scope): Assignment[] {
  const byGroup = Map.groupBy(upcoming, ({ group }) => group);
  const asked = sources.before(upcoming);
  const choice = { sources: asked.map(({ source }) => source), chain };
  const absent = new Set(upcoming.filter(({ group }) => group).map(({ host }) => host));
  const earlier = draft.assignments.size;
  let placements: Assignment[] = [];
  draft.attempt(() => {
    for (const host of absent) draft.layout.removeHost(host);
    for (const { source, hosts } of asked) if (hosts > 0) draft.refund(source, hosts);
    const bought = buyHosts(
      podSets,
      choice,
      draft,
      present.filter((host) => !absent.has(host)),
    );
    const counterparts = counterpartsOf(bought, (host) => draft.sourceOf.get(host) as Purchase, byGroup);
    placements = [...draft.assignments.values()].slice(earlier).flatMap(({ podSet, host }) => {
      const home = counterparts.has(host) ? counterparts.get(host) : host;
      return home ? [{ podSet, host: home }] : [];
    });
    return false;
  });
  return placements;
}

/** Puts pods on the nodes that are on their way. */
export function fillUpcoming(podSets: readonly PodSet[], scope: Scope): void {
  const { upcoming, chain, draft } = scope;
  if (upcoming.length === 0) return;
  const pool = draft.addHomes([]);
  const before = countWaiting(podSets);
  let left = before;
  const fillUp = (): number => {
    for (const { host } of upcoming) pool.add(host);
    draft.settle(podSets);
    return countWaiting(podSets);
  };
  const repack = (): boolean => {
    pack(podSets, { sources: sourcesOf(scope), chain }, draft);
    left = fillUp();
    return left === 0 || left > (before - left) * NEAR_MISS + 1;
  };
  const replay = (): boolean => {
    for (const { podSet, host } of replayPurchase(podSets, scope)) draft.place(podSet, host, 1);
    return fillUp() === 0;
  };
  if (!draft.attempt(repack) && !draft.attempt(replay)) repack();
}
