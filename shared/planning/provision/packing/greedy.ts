import type { Meter } from '../../../scheduling/meter.ts';
import { choose, type Option } from './expanders.ts';
import { Loader, repeatsOf, worthOf } from './load.ts';
import { mostWorthFirst, type Problem } from './problem.ts';
import { Shelves } from './shelves.ts';
import { Spending } from './spending.ts';
import type { Batch, Bin, Item, PerItem } from './types.ts';

/** A load from a list looks at every item, which is quicker for a few. One from shelves does not. */
export type Stock = 'listed' | 'shelved';

const LOOKS_PER_STEP = 6;
/** How many outdated loads one choice works out again before it settles for one that is known to be available. */
const RENEWALS = { listed: 24, shelved: 4 };

export interface Task {
  /** The items to be served, and by index how many of each. */
  readonly items: readonly Item[];
  readonly counts: PerItem;
  readonly spending: Spending;
}

interface Bounds {
  readonly hosts?: number;
  readonly worth?: number;
}

/** One pass that buys, host after host, the load that the expanders like best. */
export class GreedyPacking {
  readonly batches: Batch[] = [];
  readonly items: readonly Item[];
  readonly left: PerItem;
  readonly spending: Spending;
  /** A count of steps, by which a search stops at the same point on every machine. */
  effort = 0;
  readonly #problem: Problem;
  readonly #meter: Meter;
  readonly #stock: Stock;
  readonly #shelves: Shelves | undefined;
  /** Empty if the items are shelved. */
  #listed: Item[];

  constructor(problem: Problem, { items, counts, spending }: Task, meter: Meter, stock: Stock) {
    this.#meter = meter;
    this.#problem = problem;
    this.#stock = stock;
    this.items = items;
    this.spending = new Spending(spending);
    this.left = counts.slice();
    this.#listed = stock === 'listed' ? [...items] : [];
    if (stock === 'shelved')
      this.#shelves = new Shelves(items, this.left, problem.slots, (looks) => this.#spend(looks / LOOKS_PER_STEP));
    this.#spend(items.length * (this.#shelves ? 4 : 1) + counts.length / 100);
  }

  get isServed(): boolean {
    return this.#shelves?.isEmpty ?? this.#listed.length === 0;
  }

  /** Goes on until the pods or the limits are used up, or it has bought the `most` hosts or served the most worth. */
  buyFrom(bins: readonly Bin[], worth: PerItem, most: Bounds = {}): void {
    if (this.isServed) return;
    this.#listed = mostWorthFirst(this.#listed, worth);
    const isAffordable = (bin: Bin): boolean => this.spending.affords(bin.uses) > 0;
    let options = bins.filter(isAffordable).flatMap((bin) => this.#optionFor(bin, worth));
    let { hosts: hostsWanted = Number.POSITIVE_INFINITY, worth: worthWanted = Number.POSITIVE_INFINITY } = most;
    while (hostsWanted > 0 && worthWanted > 0 && !this.isServed) {
      options = options.filter(({ bin }) => isAffordable(bin));
      const best = this.#bestOf(options, worth);
      if (!best) return;
      const { bin, load } = best;
      const wanted = Math.min(hostsWanted, Math.ceil(worthWanted / worthOf(load, worth)));
      const hosts = Math.min(wanted, repeatsOf(load, this.left), this.spending.affords(bin.uses));
      this.#take({ bin, load, hosts });
      hostsWanted -= hosts;
      worthWanted -= hosts * worthOf(load, worth);
    }
  }

  #take(batch: Batch): void {
    this.batches.push(batch);
    this.spending.spend(batch.bin.uses, batch.hosts);
    for (const [item, count] of batch.load) {
      this.left[item.index] = (this.left[item.index] ?? 0) - count * batch.hosts;
      this.#shelves?.noteTaken(item, count * batch.hosts);
    }
    this.#listed = this.#listed.filter(({ index }) => this.left[index]);
    this.#spend(batch.load.size);
  }

  #spend(effort: number): void {
    this.effort += effort;
    this.#meter.spend(effort * Math.max(3, this.#problem.bins[0]?.room.length ?? 0));
  }

  #optionFor(bin: Bin, worth: PerItem): Option[] {
    const load = this.#shelves?.loadFor(bin, worth) ?? new Loader(bin, this.left).fill(this.#listed, worth);
    this.#spend(10 + (this.#shelves ? 0 : this.#listed.length + 20 * load.size));
    return load.size > 0 ? [{ bin, load, scores: this.#problem.score([{ bin, load, hosts: 1 }], worth) }] : [];
  }

  /** Loads only get worse as pods run out, so an outdated one needs working out again only when it would win. */
  #bestOf(options: Option[], worth: PerItem): Option | undefined {
    const isAvailable = ({ load }: Option): boolean => repeatsOf(load, this.left) > 0;
    for (let renewals = 0; ; ) {
      this.#spend(options.length);
      const isSettling = renewals >= RENEWALS[this.#stock];
      const best = choose(isSettling ? options.filter(isAvailable) : options, this.#problem.chain);
      if (!best || isAvailable(best)) return best;
      const renewed = this.#optionFor(best.bin, worth);
      options.splice(options.indexOf(best), 1, ...renewed);
      renewals += renewed.length;
    }
  }
}
