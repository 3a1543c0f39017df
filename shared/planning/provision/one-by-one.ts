import { ZONE_LABELS } from '../../model/well-known.ts';
import { stepsToCompare } from '../../scheduling/steps.ts';
import type { Host } from '../../scheduling/types.ts';
import type { Catalogue } from './catalogue.ts';
import type { Draft } from './draft.ts';
import { inEmptiestZone } from './emptiest-zone.ts';
import { aimsAt, isPerHost, wideSpreadKeys } from './neighbours.ts';
import { choose, type Option } from './packing/expanders.ts';
import { fitsOn, Loader, repeatsOf } from './packing/load.ts';
import { mostWorthFirst } from './packing/problem.ts';
import type { Bin, Item, Load, PerItem } from './packing/types.ts';
import { isWaiting } from './pod-sets.ts';

/** How many other classes are considered when a host is sized. */
const MOST_COMPANIONS = 24;

/** Opens hosts for pods whose fit depends on where the last one went, so that each host has to be tried on the layout. */
export class OneByOne {
  readonly #draft: Draft;
  readonly #catalogue: Catalogue;
  readonly #escorts = new Map<Item, Item[]>();
  readonly #left: PerItem;
  /** Escorts are not among them: each may be needed on a host of its own. */
  #companions: Item[];

  constructor(draft: Draft, catalogue: Catalogue) {
    this.#draft = draft;
    this.#catalogue = catalogue;
    const { items, worth } = catalogue.problem;
    for (const item of items) this.#escorts.set(item, this.#escortsOf(item));
    const escorts = new Set([...this.#escorts.values()].flat());
    this.#companions = mostWorthFirst(items, worth).filter((item) => !escorts.has(item));
    this.#left = catalogue.counts();
  }

  serve(item: Item): void {
    if (!this.#catalogue.fitsNow(item) && !this.#escorts.get(item)?.length) return;
    const podSet = this.#catalogue.podSetOf(item);
    const known = new Map<Bin, Option>();
    do this.#draft.settle([podSet]);
    while (isWaiting(podSet) && this.#openFor(item, this.#optionsFor(item, known)));
  }

  /** Pending pods that it must be near. */
  #escortsOf(item: Item): Item[] {
    const { sample } = this.#catalogue.podSetOf(item).podClass;
    const terms = sample.spec.podAffinity.filter((term) => !aimsAt(term, sample, sample));
    if (terms.length === 0) return [];
    this.#draft.layout.meter.spend(this.#catalogue.problem.items.length * 2 * stepsToCompare(sample.spec));
    return this.#catalogue.problem.items.filter((other) =>
      terms.every((term) => aimsAt(term, sample, this.#catalogue.podSetOf(other).podClass.sample)),
    );
  }

  #isWaiting(item: Item): boolean {
    return isWaiting(this.#catalogue.podSetOf(item));
  }

  #escortOn(bin: Bin, item: Item): Item | undefined {
    return this.#escorts.get(item)?.find((escort) => fitsOn(escort, bin) && this.#isWaiting(escort));
  }

  #domainOf(bin: Bin, keys: readonly string[]): string {
    const { labels } = this.#catalogue.sourceOf(bin).shape;
    return keys.map((key) => labels[key]).join();
  }

  /** A host gets no more than its zone's share of pods that spread over zones. */
  #refreshCount(item: Item): void {
    const { podClass, waiting } = this.#catalogue.podSetOf(item);
    const keys = wideSpreadKeys(podClass.sample);
    const bins = keys.length > 0 ? this.#catalogue.problem.bins.filter((bin) => fitsOn(item, bin)) : [];
    const domains = new Set(bins.map((bin) => this.#domainOf(bin, keys)));
    this.#left[item.index] = Math.ceil(waiting.length / Math.max(1, domains.size));
  }

  #optionsFor(item: Item, known: Map<Bin, Option>): Option[] {
    const { problem } = this.#catalogue;
    this.#companions = this.#companions.filter((other) => this.#isWaiting(other));
    const company = [...new Set([item, ...this.#companions.slice(0, MOST_COMPANIONS)])];
    for (const each of [...company, ...(this.#escorts.get(item) ?? [])]) this.#refreshCount(each);
    const bins = problem.bins.filter((bin) => fitsOn(item, bin) && this.#draft.spending.affords(bin.uses) > 0);
    const { meter } = this.#draft.layout;
    const counted = company.length + (this.#escorts.get(item)?.length ?? 0);
    meter.spend(this.#companions.length + problem.bins.length * (4 + counted));
    return bins.map((bin) => {
      const earlier = known.get(bin);
      if (earlier && repeatsOf(earlier.load, this.#left) > 0) return earlier;
      const load = this.#loadFor(item, bin, company);
      meter.spend(company.length * (4 + 2 * load.size));
      const option = { bin, load, scores: problem.score([{ bin, load, hosts: 1 }], problem.worth) };
      known.set(bin, option);
      return option;
    });
  }

  #mustShareHost(item: Item): boolean {
    const { sample, devices } = this.#catalogue.podSetOf(item).podClass;
    return sample.spec.podAffinity.some(isPerHost) || devices?.isShared === true;
  }

  #loadFor(item: Item, bin: Bin, company: readonly Item[]): Load {
    const loader = new Loader(bin, this.#left);
    const escort = this.#escortOn(bin, item);
    loader.add(item, 1);
    if (escort && loader.takes(escort) > 0) loader.add(escort, 1);
    if (this.#mustShareHost(item)) loader.add(item, loader.takes(item));
    return loader.fill(company, this.#catalogue.problem.worth);
  }

  /** Pods that must share a host get no second one, unless there are escorts to spare, so the first has to be large enough. */
  #roomiest(item: Item, options: readonly Option[]): readonly Option[] {
    if (!this.#mustShareHost(item)) return options;
    const escorts = (this.#escorts.get(item) ?? []).reduce((sum, { index }) => sum + (this.#left[index] ?? 0), 0);
    const served = ({ bin, load }: Option): number => {
      const escort = this.#escortOn(bin, item);
      return escort && !load.has(escort) ? 0 : (load.get(item) ?? 0);
    };
    const enough = Math.min(Math.max(...options.map(served)), (this.#left[item.index] ?? 0) / Math.max(1, escorts));
    return options.filter((option) => served(option) >= enough);
  }

  #inEmptiestZone(best: Bin, options: readonly Option[]): Bin {
    const sources = options.map(({ bin }) => this.#catalogue.sourceOf(bin));
    const chosen = inEmptiestZone(this.#catalogue.sourceOf(best), sources, this.#draft);
    return options[sources.indexOf(chosen)]?.bin ?? best;
  }

  #openFor(item: Item, options: readonly Option[]): boolean {
    const catalogue = this.#catalogue;
    const { podClass } = catalogue.podSetOf(item);
    const keys = wideSpreadKeys(podClass.sample);
    for (let untried = options; ; ) {
      this.#draft.layout.meter.spend(4 * untried.length);
      const best = choose(this.#roomiest(item, untried), catalogue.problem.chain);
      if (!best) return false;
      const allowed = new Set(untried.map(({ bin }) => bin.index));
      const alternatives = catalogue.alternatives(best.bin, best.load).filter(({ index }) => allowed.has(index));
      const smallest = catalogue.smallestOf(alternatives) ?? best.bin;
      const bin = keys.some((key) => ZONE_LABELS.includes(key)) ? this.#inEmptiestZone(smallest, untried) : smallest;
      let isSkewed = false;
      const isOpened = this.#draft.open(catalogue.sourceOf(bin), (host) => {
        isSkewed = keys.length > 0 && this.#draft.layout.check(podClass, host)?.rule === 'TopologySpread';
        return this.#load(item, host, bin, best.load);
      });
      if (isOpened) return true;
      const refused = this.#domainOf(bin, keys);
      untried = untried.filter((each) =>
        isSkewed ? this.#domainOf(each.bin, keys) !== refused : each.bin.index !== bin.index,
      );
    }
  }

  #load(item: Item, host: Host, bin: Bin, load: Load): boolean {
    const place = (each: Item, most?: number): number => this.#draft.place(this.#catalogue.podSetOf(each), host, most);
    if (place(item, 1) === 0) {
      const escort = this.#escortOn(bin, item);
      if (!escort || place(escort, 1) === 0 || place(item, 1) === 0) return false;
    }
    for (const [other, count] of load) {
      if (other === item) place(item, count - 1);
      else if (!this.#escorts.get(item)?.includes(other)) place(other, count);
    }
    return true;
  }
}
