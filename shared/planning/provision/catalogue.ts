import { obtain } from '../../scheduling/maps.ts';
import type { Host, Layout, PodClass, Rule } from '../../scheduling/types.ts';
import type { Draft, Source } from './draft.ts';
import { isChoosy, isCoupled, mostPerHost, shuns } from './neighbours.ts';
import { bulkOf } from './packing/bulk.ts';
import type { Expander } from './packing/expanders.ts';
import { holds, timesIn } from './packing/load.ts';
import { type Problem, poseProblem } from './packing/problem.ts';
import type { Bin, Item, Load, PerItem } from './packing/types.ts';
import type { PodSet } from './pod-sets.ts';
import { type Listed, shortlist } from './shortlist.ts';

/** Rules whose answer can change as other pods are placed. */
const YIELDING_RULES: readonly Rule[] = ['TopologySpread', 'PodAffinity'];

function fitOf(podClass: PodClass, host: Host, layout: Layout): 'now' | 'later' | 'never' {
  const misfit = layout.check(podClass, host);
  if (!misfit) return 'now';
  const mayYield =
    YIELDING_RULES.includes(misfit.rule) &&
    layout.checkAll(podClass, host).every(({ rule }) => YIELDING_RULES.includes(rule));
  return mayYield ? 'later' : 'never';
}

/** Sets of pods and sources as a packing problem, and the way back. Each source on the shortlist is tried once on the layout. */
export class Catalogue {
  readonly problem: Problem;
  readonly #draft: Draft;
  readonly #podSets: readonly PodSet[];
  readonly #sources = new Map<Bin, Source>();
  readonly #shortlist: readonly Listed[];
  readonly #fitsNow = new Set<Item>();
  readonly #twins = new Map<Bin, Bin[]>();

  constructor(draft: Draft, podSets: readonly PodSet[], sources: readonly Source[], chain: readonly Expander[]) {
    this.#draft = draft;
    this.#podSets = podSets;
    const requested = podSets.flatMap(({ podClass }) => Object.keys(podClass.sample.spec.requests));
    const resources = [...new Set(['pods', ...requested])].sort();
    draft.layout.meter.spend((podSets.length + 100) * (100 + resources.length));
    this.#shortlist = shortlist(sources, { podSets, resources, chain }, draft);
    // Each class is held against each source in every resource that any of them asks for.
    draft.layout.meter.spend((podSets.length + 100) * this.#shortlist.length * Math.ceil(resources.length / 4));
    const items = podSets.map((podSet, index) => this.#itemOf(podSet, index, resources));
    const bins = this.#shortlist.map(({ source }, index) => this.#binOf(source, index, resources, items));
    this.problem = poseProblem({ items, bins, chain }, this.counts(), draft.spending);
  }

  podSetOf(item: Item): PodSet {
    return this.#podSets[item.index] as PodSet;
  }

  sourceOf(bin: Bin): Source {
    return this.#sources.get(bin) as Source;
  }

  /** Whether some source's next host took it when the catalogue was made. */
  fitsNow(item: Item): boolean {
    return this.#fitsNow.has(item);
  }

  isCoupled(item: Item): boolean {
    return isCoupled(this.podSetOf(item).podClass.sample);
  }

  /** The pods that still wait. */
  counts(): PerItem {
    return Float64Array.from(this.#podSets, ({ waiting }) => waiting.length);
  }

  /** The bin, and those similar to it that would do as well for this load. */
  alternatives(bin: Bin, load: Load): Bin[] {
    const twins = obtain(this.#twins, bin, () => this.#twinsOf(bin));
    return [bin, ...twins.filter((twin) => holds(twin, load))];
  }

  /** Of those that the limits allow, the source of the smallest group. */
  smallestOf(bins: readonly Bin[]): Bin | undefined {
    const sizeOf = (source: Source): number => (source.balance?.size ?? 0) + this.#draft.opened(source);
    let smallest: Bin | undefined;
    for (const bin of bins) {
      const source = this.sourceOf(bin);
      const isSmaller = !smallest || sizeOf(source) < sizeOf(this.sourceOf(smallest));
      if (isSmaller && this.#draft.canOpen(source)) smallest = bin;
    }
    return smallest;
  }

  /** A source that is off the shortlist shares the index, and so the fits, of the one that beats it. */
  #twinsOf(bin: Bin): Bin[] {
    const { balance } = this.sourceOf(bin);
    if (!balance) return [];
    return this.problem.bins.flatMap((other) => {
      const listed = this.#shortlist[other.index] as Listed;
      const beaten = listed.beaten
        .filter((source) => source.balance && balance.isSimilar(source))
        .map((source) => this.#newBin(source, other.index, listed.roomOf(source)));
      return other !== bin && balance.isSimilar(listed.source) ? [other, ...beaten] : beaten;
    });
  }

  #itemOf({ podClass }: PodSet, index: number, resources: readonly string[]): Item {
    const { sample } = podClass;
    const { requests } = sample.spec;
    return {
      index,
      need: resources.map((name) => (name === 'pods' ? 1 : (requests[name] ?? 0))),
      bulk: bulkOf(requests),
      perHost: mostPerHost(sample),
      fits: new Uint8Array(this.#shortlist.length),
      shuns: isChoosy(sample) ? (other) => this.#shuns(podClass, other) : undefined,
    };
  }

  #shuns({ sample, steps }: PodClass, other: Item): boolean {
    this.#draft.layout.meter.spend(steps / 2);
    return shuns(sample, this.podSetOf(other).podClass.sample);
  }

  #binOf(source: Source, index: number, resources: readonly string[], items: readonly Item[]): Bin {
    let room: number[] = [];
    this.#draft.probe(source, (host) => {
      room = resources.map((name) => (host.spec.allocatable[name] ?? 0) - (host.requested[name] ?? 0));
      for (const item of items) {
        if (timesIn(room, item) === 0) continue;
        const { podClass } = this.podSetOf(item);
        const fit = fitOf(podClass, host, this.#draft.layout);
        if (fit === 'never' || source.declines?.(podClass)) continue;
        item.fits[index] = 1;
        if (fit === 'now') this.#fitsNow.add(item);
      }
    });
    return this.#newBin(source, index, room);
  }

  #newBin(source: Source, index: number, room: readonly number[]): Bin {
    const { price, priority, luck, uses } = source;
    const bin = { index, room, bulk: bulkOf(source.shape.allocatable), price, priority, luck, uses };
    this.#sources.set(bin, source);
    return bin;
  }
}
