// A pool has thousands of offerings, and opening a host for each would cost more than the rest of a plan.
// Most need no trial: another that looks the same to the pods holds as many of them, and the expanders prefer it.
import type { Resources } from '../../model/quantity.ts';
import { obtain } from '../../scheduling/maps.ts';
import type { PodClass } from '../../scheduling/types.ts';
import type { Template } from '../state/template.ts';
import type { Draft, Source } from './draft.ts';
import type { Limit, Use } from './limits.ts';
import { type Bulk, bulkOfNode, sizeOf } from './packing/bulk.ts';
import type { Expander } from './packing/expanders.ts';
import type { PodSet } from './pod-sets.ts';

export interface Demand {
  readonly podSets: readonly PodSet[];
  /** Every resource that the pods ask for, `pods` among them. */
  readonly resources: readonly string[];
  readonly chain: readonly Expander[];
}

/** A source that is worth a trial. */
export interface Listed {
  readonly source: Source;
  /** Those that could do nothing that it does not do as well. */
  readonly beaten: readonly Source[];
  /** What DaemonSets leave of a beaten source's host, by resource. */
  roomOf(beaten: Source): number[];
}

interface Entrant {
  readonly source: Source;
  readonly bulk: Bulk;
}

const isWithin = (a: Bulk, b: Bulk): boolean => a.cpu <= b.cpu && a.memory <= b.memory && a.gpus <= b.gpus;

/** For the expanders that go by the host alone, whatever its load. Lower is better. */
const RANKS: Partial<Record<Expander, (source: Source) => number>> = {
  priority: ({ priority }) => -priority,
  price: ({ price }) => price ?? 0,
  random: ({ luck }) => -luck,
};

/** Negative if the chain can prefer `a`. A source comes after all that can beat it. */
function compare(a: Entrant, b: Entrant, chain: readonly Expander[]): number {
  for (const expander of chain) {
    const rank = RANKS[expander];
    const lead = rank ? rank(a.source) - rank(b.source) : 0;
    if (lead !== 0) return lead;
    if (expander === 'least-waste' && sizeOf(a.bulk) !== sizeOf(b.bulk)) return sizeOf(a.bulk) - sizeOf(b.bulk);
  }
  return 0;
}

/** Whether the chain likes any load at least as well on `a` as on `b`. Without all prices, a lower one settles nothing. */
function isPreferred(a: Entrant, b: Entrant, chain: readonly Expander[], arePriced: boolean): boolean {
  for (const expander of chain) {
    if (expander === 'least-waste' && !isWithin(a.bulk, b.bulk)) return false;
    if (expander === 'price' && (a.source.price === undefined) !== (b.source.price === undefined)) return false;
    const rank = RANKS[expander];
    const lead = rank ? rank(a.source) - rank(b.source) : 0;
    if (lead > 0) return false;
    if (lead < 0 && (expander !== 'price' || arePriced)) return true;
  }
  return true;
}

/** The limits that these many hosts could use up. */
function tightLimits(sources: readonly Source[], hosts: number, { spending }: Draft): Set<Limit> {
  const tight = new Set<Limit>();
  // One host is within the limits whichever it is, or its source would not be on offer.
  if (hosts === 1) return tight;
  for (const { uses } of sources)
    for (const { limit, amount } of uses) if (limit.room - spending.of(limit) < hosts * amount) tight.add(limit);
  return tight;
}

/** What pods and DaemonSets can tell of a source's hosts, but for their size. */
function looksTo({ podSets }: Demand, { layout }: Draft): (source: Source) => string {
  const read = layout.labelsReadFor(podSets.map(({ podClass }) => podClass));
  const texts = new Map<object, string>();
  const textOf = (part: object | undefined): string =>
    !part || (Array.isArray(part) && part.length === 0) ? '' : obtain(texts, part, () => JSON.stringify(part));
  return ({ shape }) => {
    layout.meter.spend(10 + read.size);
    const { labels, taints, staticRequests, attachLimits, perNodeLabels, teachers, devices }: Template = shape;
    const parts = `${textOf(taints)} ${textOf(staticRequests)} ${textOf(attachLimits)} ${textOf(perNodeLabels)}`;
    return `${read.visible(labels)} ${parts} ${textOf(teachers)} ${textOf(devices)}`;
  };
}

/** What a trial of one source has shown. It holds for those that look like it. */
class Leader implements Listed, Entrant {
  readonly source: Source;
  readonly bulk: Bulk;
  readonly beaten: Source[] = [];
  readonly #resources: readonly string[];
  readonly #tightUses: readonly Use[];
  readonly #declined: readonly PodClass[];
  /** The resources in which it cannot hold all the pods at once. More room is of use only in these. */
  readonly #scarce: readonly string[];
  #overhead: Resources = {};

  constructor({ source, bulk }: Entrant, demand: Demand, total: Resources, tight: ReadonlySet<Limit>, draft: Draft) {
    this.source = source;
    this.bulk = bulk;
    this.#resources = demand.resources;
    this.#tightUses = source.uses.filter(({ limit }) => tight.has(limit));
    draft.layout.meter.spend(100 + demand.resources.length);
    draft.probe(source, ({ requested }) => {
      this.#overhead = { ...requested };
    });
    this.#declined = demand.podSets.flatMap(({ podClass }) => (source.declines?.(podClass) ? podClass : []));
    const room = this.roomOf(source);
    this.#scarce = demand.resources.filter((name, at) => (room[at] ?? 0) < (total[name] ?? 0));
  }

  roomOf({ shape }: Source): number[] {
    return this.#resources.map((name) => (shape.allocatable[name] ?? 0) - (this.#overhead[name] ?? 0));
  }

  /** Whether it takes every load that the other does, and no more of any limit that may run out. */
  covers(other: Source): boolean {
    const [own, others] = [this.source.shape.allocatable, other.shape.allocatable];
    for (const name of this.#scarce) if ((others[name] ?? 0) > (own[name] ?? 0)) return false;
    // A host that is too small for some DaemonSet has that one's room for other pods.
    for (const name in this.#overhead) if ((others[name] ?? 0) < (this.#overhead[name] ?? 0)) return false;
    return (
      this.#tightUses.every((use) =>
        other.uses.some(({ limit, amount }) => limit === use.limit && amount >= use.amount),
      ) && this.#declined.every((podClass) => other.declines?.(podClass))
    );
  }
}

/** What all the pods ask for together, and the least that any one asks for of the resources that each needs. */
function extentOf({ podSets }: Demand): { total: Resources; least: [string, number][] } {
  const total: Record<string, number> = { pods: 0 };
  let least = Object.entries(podSets[0]?.podClass.sample.spec.requests ?? {});
  for (const { podClass, waiting } of podSets) {
    const { requests } = podClass.sample.spec;
    for (const name in requests) total[name] = (total[name] ?? 0) + waiting.length * (requests[name] ?? 0);
    total.pods = (total.pods ?? 0) + waiting.length;
    const isNeeded = (name: string): boolean => !podClass.devices?.served.includes(name);
    least = least.flatMap(([name, amount]) =>
      requests[name] && isNeeded(name) ? [[name, Math.min(amount, requests[name])]] : [],
    );
  }
  return { total, least };
}

const alone = (source: Source): Listed => ({ source, beaten: [], roomOf: () => [] });

/** The sources, in their order, without the offerings that another of the same pool beats or that hold no pod. */
export function shortlist(sources: readonly Source[], demand: Demand, draft: Draft): Listed[] {
  // Only an offering's shape tells all about its hosts: a group's next node can be in another zone than its shape.
  const pools = [...Map.groupBy(sources, ({ kind, group }) => kind === 'purchase' && group)].flatMap(
    ([group, offerings]) => (group && offerings.length > 1 ? [offerings] : []),
  );
  if (pools.length === 0) return sources.map(alone);

  const { total, least } = extentOf(demand);
  const tight = tightLimits(sources, total.pods ?? 0, draft);
  const arePriced = sources.every(({ price }) => price !== undefined);
  const lookOf = looksTo(demand, draft);
  const isLargeEnough = ({ shape }: Source): boolean =>
    least.every(([name, amount]) => amount <= (shape.allocatable[name] ?? 0));
  const listed = new Map<Source, Listed>();
  for (const alike of pools.flatMap((offerings) => [
    ...Map.groupBy(offerings.filter(isLargeEnough), lookOf).values(),
  ])) {
    const entrants = alike.map((source) => ({ source, bulk: bulkOfNode(source.shape) }));
    const leaders: Leader[] = [];
    for (const entrant of entrants.sort((a, b) => compare(a, b, demand.chain))) {
      draft.layout.meter.spend(10 + leaders.length);
      const leader = leaders.findLast(
        (each) => each.covers(entrant.source) && isPreferred(each, entrant, demand.chain, arePriced),
      );
      if (leader) leader.beaten.push(entrant.source);
      else leaders.push(new Leader(entrant, demand, total, tight, draft));
    }
    for (const leader of leaders) listed.set(leader.source, leader);
  }
  const pooled = new Set(pools.map(([first]) => first?.group));
  const isPooled = ({ kind, group }: Source): boolean => kind === 'purchase' && pooled.has(group);
  return sources.flatMap((source) => (isPooled(source) ? (listed.get(source) ?? []) : alone(source)));
}
