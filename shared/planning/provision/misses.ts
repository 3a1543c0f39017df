// For pods that got no node: what stands between them and each pool, nearest miss first.

import type { NodeShape } from '../../model/node.ts';
import type { OfferingId } from '../../model/offering.ts';
import type { Pod } from '../../model/pod.ts';
import { ZONE_LABEL, ZONE_LABELS } from '../../model/well-known.ts';
import { matchesNode } from '../../scheduling/rules/node-affinity.ts';
import { untoleratedTaint } from '../../scheduling/rules/taints.ts';
import type { Host, Misfit, PodClass, Rule } from '../../scheduling/types.ts';
import type { Gang } from '../demand/gangs.ts';
import { obstructed, type PodBlocker } from '../demand/pending-pods.ts';
import type { Blocker, NoFacts } from '../state/blocker.ts';
import { labelKeysOf } from '../state/late-features.ts';
import { asTemplate } from '../state/template.ts';
import { expectedZone } from '../state/zones.ts';
import { type LabelGap, labelGaps } from './label-gap.ts';
import type { GrowthBlocker } from './limits.ts';
import { labelDistance, nearestOfferings, shortfall } from './nearest-offerings.ts';
import type { PodSet } from './pod-sets.ts';
import type { Pool } from './pools.ts';
import type { ProvisionScope } from './sources.ts';
import type { Evidence } from './unhelped.ts';

/** How many pools are kept for one set of pods. */
const MOST_MISSES = 10;
const CLASSES_AT_ONCE = 50;
/** What putting a class's misses into words costs, in checks of that class. */
const WORDING = 200;

export type Miss = { readonly pool: Pool; readonly offering?: OfferingId } & Blocker<{
  NoTemplate: NoFacts;
  /** `isLearned`: the node that the group declares would have taken the pod. `zone`: the pod may need another. */
  DoesNotFit: { misfits: readonly Misfit[]; gaps: readonly LabelGap[]; isLearned: boolean; zone?: string };
  DidNotHelp: { evidence?: Evidence };
  /** It would fit. With no blocker, it would do so only beside pods that have no node yet. */
  CannotGrow: { blockers: readonly GrowthBlocker[] };
}>;

/** Why a gang gets nothing. `missing` is how many of its pods would be left over. */
export type GangBlocker = { readonly missing: number } & Blocker<{
  GangDoesNotFit: { misses: readonly Miss[] };
  GangLacksMembers: NoFacts;
  GangTooMuchWork: NoFacts;
  NoCapacity: NoFacts;
}>;

/** Like pods that got no node. `misses` is absent if the steps ran out before they were found. */
export interface Unplaced {
  readonly pods: readonly Pod[];
  readonly blocker:
    | PodBlocker
    | Blocker<{
        NoGroupCanHelp: { misses?: readonly Miss[] };
        NotPlannedYet: NoFacts;
        WaitingForGang: { gang: Gang; why: GangBlocker };
      }>;
}

type Ranked = { readonly distance: number; readonly miss: Miss }[];

/** Whether the rule that refused the pod on this host would have let it onto the declared node. */
function declarationAllows(rule: Rule, { spec }: Pod, declared: NodeShape, host: Host): boolean {
  if (rule === 'Taint') return !untoleratedTaint(spec, declared.taints);
  if (rule === 'NodeAffinity') return matchesNode(spec, declared.labels, '');
  const fits = ([name, amount]: [string, number]): boolean =>
    amount + (host.requested[name] ?? 0) <= (declared.allocatable[name] ?? 0);
  return rule === 'AttachLimit' || (rule === 'Resources' && Object.entries(spec.requests).every(fits));
}

function dependsOnZone({ spec }: Pod, { rule }: Misfit): boolean {
  const keys = [...labelKeysOf(spec), ...spec.podAntiAffinity.map(({ topologyKey }) => topologyKey)];
  const mayBeZonal = ['NodeAffinity', 'TopologySpread', 'PodAffinity', 'PodAntiAffinity'].includes(rule);
  return rule === 'VolumeAffinity' || (mayBeZonal && keys.some((key) => ZONE_LABELS.includes(key)));
}

function doesNotFit(pool: Pool, pod: Pod, host: Host, misfits: readonly Misfit[], gaps: readonly LabelGap[]): Miss {
  const { memory, cloud, settings, zones, unzoned } = pool.group;
  const declared =
    memory.learned && cloud.template && asTemplate(cloud.template, settings, expectedZone(zones, unzoned));
  const isLearned = !!declared && misfits.some(({ rule }) => declarationAllows(rule, pod, declared, host));
  const isZonal = !pool.group.offerings && zones.length > 1 && misfits.some((misfit) => dependsOnZone(pod, misfit));
  return {
    kind: 'DoesNotFit',
    pool,
    misfits,
    gaps,
    isLearned,
    zone: isZonal ? host.spec.labels[ZONE_LABEL] : undefined,
  };
}

/** Of two nodes that lack devices for a pod, the one with more is nearer. */
function deviceLack(misfits: readonly Misfit[], { spec: { devices = [] } }: Host): number {
  if (!misfits.some(({ rule }) => rule === 'Devices')) return 0;
  return 1 / devices.reduce((sum, { count }) => sum + count, 2);
}

function rankPool(pool: Pool, rankings: Map<PodClass, Ranked>, scope: ProvisionScope): void {
  const { draft, sources, unhelped } = scope;
  const most = scope.everyBlocker ? scope.pools.length : MOST_MISSES;
  const remoteness = pool.blocker?.kind === 'ControlPlane' ? 10 : Number(pool.blocker !== undefined) / 4;
  /** Most pools do not make the list, so a miss is only worked out for one that does. Each is listed once. */
  const rank = (ranked: Ranked, distance: number, miss: () => Miss): void => {
    const earlier = ranked.findIndex((other) => other.miss.pool === pool);
    if (distance >= (ranked[earlier]?.distance ?? Number.POSITIVE_INFINITY)) return;
    if (earlier >= 0) ranked.splice(earlier, 1);
    const at = ranked.findLastIndex((other) => other.distance <= distance) + 1;
    if (at < most) ranked.splice(at, 0, { distance, miss: miss() });
    ranked.length = Math.min(ranked.length, most);
  };
  const own = sources.of(pool);
  if (own.length === 0)
    for (const ranked of rankings.values()) rank(ranked, 0.5 + remoteness, () => ({ kind: 'NoTemplate', pool }));
  for (const [source, classes] of nearestOfferings(own, [...rankings.keys()], draft.layout.meter)) {
    const { id: offering, isScarce } = source.offering;
    const blockers = sources.blockers(source);
    if (blockers.length === 0 && isScarce) blockers.push({ kind: 'Interrupted', group: pool.name });
    const blocked: Miss = { kind: 'CannotGrow', pool, offering, blockers };
    draft.probe(source, (host) => {
      for (const podClass of classes) {
        const ranked = rankings.get(podClass) as Ranked;
        const gaps = labelGaps(podClass.sample.spec, host.spec.labels);
        const free = (name: string): number => (host.spec.allocatable[name] ?? 0) - (host.requested[name] ?? 0);
        const lack = shortfall(podClass, free) / 2 + labelDistance(gaps);
        const onlyAFitCounts = remoteness + 1 + lack >= (ranked[most - 1]?.distance ?? Number.POSITIVE_INFINITY);
        if (onlyAFitCounts && (lack > 0 || draft.layout.check(podClass, host))) continue;
        const misfits = draft.layout.checkAll(podClass, host);
        rank(ranked, remoteness + misfits.length + lack + deviceLack(misfits, host), () => {
          if (misfits.length > 0) return { ...doesNotFit(pool, podClass.sample, host, misfits, gaps), offering };
          const useless = unhelped.blocker(pool.group, podClass);
          return useless ? { ...useless, pool } : blocked;
        });
      }
    });
  }
}

/** Finds the misses of the first sets, as far as half of max-planning-steps goes. The first always gets its own. */
export function unplacedAmong(podSets: readonly PodSet[], scope: ProvisionScope): Unplaced[] {
  const { layout } = scope.simulation;
  const classes = podSets.map(({ podClass }) => podClass);
  const rankAll = (some: readonly PodClass[]): Map<PodClass, Ranked> => {
    const rankings = new Map(some.map((podClass): [PodClass, Ranked] => [podClass, []]));
    if (some.length > 0) for (const pool of scope.pools) rankPool(pool, rankings, scope);
    return rankings;
  };
  const budget = layout.meter.budget(scope.settings['max-planning-steps'] / 2);
  const rankings = rankAll(classes.slice(0, 1));
  for (let from = 1; from < classes.length && budget.left() >= 0; from += CLASSES_AT_ONCE) {
    const some = classes.slice(from, from + CLASSES_AT_ONCE);
    const found = budget.run(() => {
      for (const { steps } of some) layout.meter.spend(steps * (WORDING + 4 * scope.pools.length));
      return rankAll(some);
    });
    for (const [podClass, ranked] of found ?? []) rankings.set(podClass, ranked);
  }
  return podSets.map(({ podClass, waiting }) => {
    const misses = rankings.get(podClass)?.map(({ miss }) => miss);
    return { pods: waiting, blocker: obstructed(podClass.sample, layout) ?? { kind: 'NoGroupCanHelp', misses } };
  });
}
