import type { Host } from '../../scheduling/types.ts';
import type { Simulation } from '../simulation/simulation.ts';
import { mayPreempt, preemptDaemons } from '../simulation/template-nodes.ts';
import { recheckFor, upcomingVms } from '../state/fleet.ts';
import { asTemplate } from '../state/template.ts';
import { expectedZone } from '../state/zones.ts';
import type { Source } from './draft.ts';
import { pack } from './pack.ts';
import { isWaiting, type PodSet } from './pod-sets.ts';
import type { ProvisionScope, Purchase } from './sources.ts';

/** The pods that may preempt per-node pods, grouped so that each group may preempt the same ones. Highest priority first. */
function preemptors(podSets: readonly PodSet[], { daemons, takesRoom }: Simulation): PodSet[][] {
  const samples = daemons.samples.filter(takesRoom);
  const victimsOf = ({ podClass }: PodSet): number =>
    samples.filter((each) => mayPreempt(podClass.sample, each)).length;
  return [...Map.groupBy(podSets, victimsOf)].flatMap(([victims, alike]) => (victims > 0 ? [alike] : []));
}

function placeByPreempting(podSets: readonly PodSet[], newHosts: readonly Host[], scope: ProvisionScope): void {
  const { draft, sources, chain } = scope;
  const { layout } = draft;
  const { sample } = (podSets[0] as PodSet).podClass;
  const cleared = newHosts.map((host) => ({
    host,
    victims: preemptDaemons(sample, host, layout),
    had: host.pods.size,
  }));
  draft.settle(podSets);
  for (const { host, victims, had } of cleared) {
    if (host.pods.size === had) for (const victim of victims) layout.place(victim, host);
  }
  const clear = (host: Host): Host => {
    preemptDaemons(sample, host, layout);
    return host;
  };
  const cleaned = sources.available().map((source) => sources.variantOf(source, { prepare: clear }));
  pack(podSets, { sources: cleaned, chain }, draft);
}

/** One node of a group that only memory or one member speaks against. If one is on its way already, that one will tell. */
function recheckOf(source: Purchase, { sources, templateNodes, settings, now }: ProvisionScope): Source | undefined {
  const { group } = source.pool;
  const { name, zones, unzoned } = group;
  const recheck = recheckFor(group);
  if (!recheck || now < recheck.dueAt) return undefined;
  if (sources.added(source.pool) > 0 || source !== sources.of(source.pool)[0]) return undefined;
  const isUpcoming = upcomingVms(group) > 0;
  const zone =
    zones.find(({ name }) => name === source.offering.id?.zone) ?? expectedZone(zones, isUpcoming ? 0 : unzoned);
  const shape = asTemplate(recheck.shape, settings, zone);
  const uses = [{ limit: { room: 1 }, amount: 1 }];
  if (!isUpcoming)
    return sources.blockers(source).length === 0 ? sources.variantOf(source, { shape, uses }) : undefined;
  const open = (): Host => templateNodes.newHost(shape, `${name} (rechecked)`);
  return { ...sources.appealOf(name), kind: 'upcoming', group: name, shape, uses, open };
}

/** Tries the groups that only memory or one member speaks against. A due node can wait only for a node that is bought for it. */
export function recheckGroups(podSets: readonly PodSet[], scope: ProvisionScope, only?: 'purchase'): void {
  const sources = scope.sources.all
    .flatMap((source) => recheckOf(source, scope) ?? [])
    .filter(({ kind }) => !only || kind === only);
  if (sources.length > 0) pack(podSets, { sources, chain: scope.chain }, scope.draft);
}

/** `newHosts` are the nodes that are on their way or have just come. */
export function tryLastResorts(podSets: readonly PodSet[], newHosts: readonly Host[], scope: ProvisionScope): void {
  recheckGroups(podSets, scope);
  for (const alike of preemptors(podSets.filter(isWaiting), scope.simulation))
    placeByPreempting(alike, newHosts, scope);
}
