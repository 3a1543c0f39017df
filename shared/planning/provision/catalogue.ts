import { landingKey } from '../../scheduling/lands-on.ts';
import { obtain } from '../../scheduling/maps.ts';
import type { DeviceNeeds, Host, Layout, PodClass, Rule } from '../../scheduling/types.ts';
import type { Draft, Source } from './draft.ts';
import { isChoosy, isCoupled, mostPerHost, shuns } from './neighbours.ts';
import { bulkOf, bulkOfNode } from './packing/bulk.ts';
import type { Expander } from './packing/expanders.ts';
import { fitsOn, holds, timesIn } from './packing/load.ts';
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

/** Items that differ only in size, as far as hosts can tell, so that one of them is tried for all. */
interface Kind {
  readonly items: Item[];
  readonly fits: Uint8Array;
}

/** Sets of pods and sources as a packing problem, and the way back. Each source on the shortlist is tried once on the layout. */
export class Catalogue {
  readonly problem: Problem;
  readonly #draft: Draft;
  readonly #podSets: readonly PodSet[];
  readonly #sources = new Map<Bin, Source>();
  readonly #shortlist: readonly Listed[];
  /** By item index, the indexes of the bins that take it only once other pods are placed. */
  readonly #fitsLater = new Map<number, Set<number>>();
  readonly #aversions = new Map<string, Item['shuns']>();
  readonly #twins = new Map<Bin, Bin[]>();
  /** By the name of each resource that devices can give, some pod's needs that can measure it. */
  readonly #gauges = new Map<string, DeviceNeeds>();

  constructor(draft: Draft, podSets: readonly PodSet[], sources: readonly Source[], chain: readonly Expander[]) {
    this.#draft = draft;
    this.#podSets = podSets;
    const requested = podSets.flatMap(({ podClass }) => Object.keys(podClass.sample.spec.requests));
    const plain = [...new Set(['pods', ...requested])].sort();
    for (const { devices } of podSets.map(({ podClass }) => podClass))
      if (devices)
        for (const name of [...Object.keys(devices.amounts), ...devices.served]) this.#gauges.set(name, devices);
    // Devices come last, where the shortlist has no figure: a source beats only those with the same devices.
    const resources = [...new Set([...plain, ...this.#gauges.keys()])];
    draft.layout.meter.spend((podSets.length + 100) * (100 + resources.length));
    this.#shortlist = shortlist(sources, { podSets, resources: plain, chain }, draft);
    const kinds = new Map<string | PodSet, Kind>();
    const items = podSets.map((podSet, index) => {
      const { podClass } = podSet;
      draft.layout.meter.spend(podClass.steps);
      const key = podClass.isIndependent ? landingKey(podClass.sample.spec) : podSet;
      const kind = obtain(kinds, key, () => ({ items: [], fits: new Uint8Array(this.#shortlist.length) }));
      const item = this.#itemOf(podSet, index, resources, kind.fits);
      kind.items.push(item);
      return item;
    });
    // Each kind is held against each source in every resource that any of them asks for.
    draft.layout.meter.spend((kinds.size + 100) * this.#shortlist.length * Math.ceil(resources.length / 4));
    const all = [...kinds.values()];
    const bins = this.#shortlist.map(({ source }, index) => this.#binOf(source, index, resources, all));
    const settled = this.#withoutDeclined(items, bins);
    const slots = resources.indexOf('pods');
    this.problem = poseProblem(
      { items: settled, bins, chain, slots },
      this.counts(),
      draft.spending,
      draft.layout.meter,
    );
  }

  podSetOf(item: Item): PodSet {
    return this.#podSets[item.index] as PodSet;
  }

  sourceOf(bin: Bin): Source {
    return this.#sources.get(bin) as Source;
  }

  /** Whether some source's next host took it when the catalogue was made. */
  fitsNow(item: Item): boolean {
    const later = this.#fitsLater.get(item.index);
    const { bins, worth } = this.problem;
    return later ? bins.some((bin) => fitsOn(item, bin) && !later.has(bin.index)) : worth[item.index] !== 0;
  }

  isCoupled(item: Item): boolean {
    const { sample, devices } = this.podSetOf(item).podClass;
    return isCoupled(sample) || devices?.isShared === true;
  }

  /** The pods that still wait. */
  counts(): PerItem {
    return Float64Array.from(this.#podSets, ({ waiting }) => waiting.length);
  }

  /** The bin, and those similar to it that would do as well for this load. */
  alternatives(bin: Bin, load: Load): Bin[] {
    const twins = obtain(this.#twins, bin, () => this.#twinsOf(bin));
    return [bin, ...twins.filter(holds(load))];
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

  #itemOf({ podClass }: PodSet, index: number, resources: readonly string[], fits: Uint8Array): Item {
    const { sample, devices } = podClass;
    const { requests } = sample.spec;
    return {
      index,
      need: resources.map((name) => (name === 'pods' ? 1 : (requests[name] ?? devices?.amounts[name] ?? 0))),
      bulk: bulkOf(requests),
      perHost: devices?.takesAll ? 1 : mostPerHost(sample),
      fits,
      shuns: isChoosy(sample) ? this.#aversionOf(podClass) : undefined,
    };
  }

  #aversionOf({ sample, steps }: PodClass): Item['shuns'] {
    const key = JSON.stringify([sample.namespace, sample.spec.podAntiAffinity, sample.spec.hostPorts]);
    return obtain(this.#aversions, key, () => (other) => {
      this.#draft.layout.meter.spend(steps / 2);
      return shuns(sample, this.podSetOf(other).podClass.sample);
    });
  }

  #binOf(source: Source, index: number, resources: readonly string[], kinds: readonly Kind[]): Bin {
    const { layout } = this.#draft;
    let room: number[] = [];
    this.#draft.probe(source, (host) => {
      room = resources.map(
        (name) =>
          this.#gauges.get(name)?.roomOn(host, name) ??
          (host.spec.allocatable[name] ?? 0) - (host.requested[name] ?? 0),
      );
      for (const { items, fits } of kinds) {
        const at = items.findLastIndex((each) => timesIn(room, each) > 0);
        layout.meter.spend(((items.length - at) * room.length) / 4);
        const item = items[at];
        const fit = item ? fitOf(this.podSetOf(item).podClass, host, layout) : 'never';
        if (fit === 'never') continue;
        fits[index] = 1;
        if (item && fit === 'later') obtain(this.#fitsLater, item.index, () => new Set()).add(index);
      }
    });
    return this.#newBin(source, index, room);
  }

  /** The items without the bins whose sources decline them. Those that then fit the same bins share their `fits`. */
  #withoutDeclined(items: readonly Item[], bins: readonly Bin[]): Item[] {
    const choosy = bins.filter((bin) => this.sourceOf(bin).declines);
    const byText = new Map<string, Uint8Array>();
    const shared = new Map<Uint8Array, Uint8Array>();
    return items.map((item) => {
      const { podClass } = this.podSetOf(item);
      this.#draft.layout.meter.spend(choosy.length);
      const declining = choosy.filter((bin) => item.fits[bin.index] && this.sourceOf(bin).declines?.(podClass));
      const own = declining.length > 0 ? item.fits.slice() : item.fits;
      for (const { index } of declining) own[index] = 0;
      const fits = obtain(shared, own, () => obtain(byText, own.join(''), () => own));
      return fits === item.fits ? item : { ...item, fits };
    });
  }

  #newBin(source: Source, index: number, room: readonly number[]): Bin {
    const { price, priority, luck, uses } = source;
    const bin = { index, room, bulk: bulkOfNode(source.shape), price, priority, luck, uses };
    this.#sources.set(bin, source);
    return bin;
  }
}
