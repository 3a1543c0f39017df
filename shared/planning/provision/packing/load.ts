import { addCount } from '../../../scheduling/maps.ts';
import type { Bin, Item, Load, PerItem } from './types.ts';

/** How many items compete for each place. It keeps the cost of a load linear in the number of items. */
const CONTENDERS = 16;

/** How many of an item go into this much room. */
export function timesIn(room: readonly number[], { need, perHost }: Item): number {
  let times = perHost;
  for (let resource = 0; resource < need.length && times >= 1; resource++) {
    const amount = need[resource] ?? 0;
    if (amount > 0) times = Math.min(times, (room[resource] ?? 0) / amount);
  }
  return Math.max(0, Math.floor(times));
}

/** Whether an empty host takes one. */
export const fitsOn = (item: Item, bin: Bin): boolean => item.fits[bin.index] === 1 && timesIn(bin.room, item) > 0;

/** Fills one host, on paper. */
export class Loader {
  readonly load = new Map<Item, number>();
  readonly bin: Bin;
  readonly free: number[];
  /** How many items it has been asked about. */
  looks = 0;
  readonly #left: PerItem;
  #isChoosy = false;

  constructor(bin: Bin, left: PerItem) {
    this.bin = bin;
    this.#left = left;
    this.free = [...bin.room];
  }

  /** How many more of an item it takes. */
  takes(item: Item): number {
    this.looks++;
    if (!item.fits[this.bin.index]) return 0;
    const times = timesIn(this.free, item);
    if (times === 0 || this.#clashes(item)) return 0;
    return Math.min(times, Math.min(this.#left[item.index] ?? 0, item.perHost) - (this.load.get(item) ?? 0));
  }

  /** Whether the item objects to another in the load. */
  isShunnedBy(item: Item): boolean {
    if (item.shuns) for (const other of this.load.keys()) if (other !== item && item.shuns(other)) return true;
    return false;
  }

  /** How many like it the free room would hold if they could be cut. */
  roomFor({ need }: Item): number {
    let times = Number.POSITIVE_INFINITY;
    for (let resource = 0; resource < need.length; resource++) {
      const amount = need[resource] ?? 0;
      if (amount > 0) times = Math.min(times, (this.free[resource] ?? 0) / amount);
    }
    return times;
  }

  /** The share that is taken of the resource that it has least of left. */
  fullness(): number {
    return this.bin.room.reduce(
      (most, room, at) => (room > 0 ? Math.max(most, 1 - (this.free[at] ?? 0) / room) : most),
      0,
    );
  }

  /** A negative count takes pods off. */
  add(item: Item, count: number): void {
    addCount(this.load, item, count);
    this.#isChoosy ||= item.shuns !== undefined;
    item.need.forEach((amount, resource) => {
      this.free[resource] = (this.free[resource] ?? 0) - amount * count;
    });
  }

  /** Takes, again and again, the item that is worth most and best matches the shape of the room that is left. */
  fill(mostWorthFirst: readonly Item[], worth: PerItem): Load {
    let contenders: Item[] = [];
    for (let next = 0; ; ) {
      contenders = contenders.filter((item) => this.takes(item) > 0);
      for (; next < mostWorthFirst.length && contenders.length < CONTENDERS; next++) {
        const item = mostWorthFirst[next];
        if (item && this.takes(item) > 0) contenders.push(item);
      }
      const best = this.#bestOf(contenders, worth);
      if (!best) return this.load;
      // A third at a time leaves room for a complementary shape.
      this.add(best, Math.ceil(this.takes(best) / (contenders.length > 1 ? 3 : 1)));
    }
  }

  #clashes(item: Item): boolean {
    if (this.isShunnedBy(item)) return true;
    if (this.#isChoosy) for (const other of this.load.keys()) if (other !== item && other.shuns?.(item)) return true;
    return false;
  }

  #bestOf(contenders: readonly Item[], worth: PerItem): Item | undefined {
    let best: Item | undefined;
    let bestScore = -1;
    for (const item of contenders) {
      const score = (worth[item.index] ?? 0) * this.#alignment(item) ** 2;
      if (score > bestScore) [best, bestScore] = [item, score];
    }
    return best;
  }

  /** The length of the free room along the item's direction, with every resource as a share of the host. */
  #alignment({ need }: Item): number {
    let product = 0;
    let squares = 0;
    for (let resource = 0; resource < need.length; resource++) {
      const whole = this.bin.room[resource] || 1;
      const share = (need[resource] ?? 0) / whole;
      product += (share * (this.free[resource] ?? 0)) / whole;
      squares += share * share;
    }
    return product / Math.sqrt(squares);
  }
}

/** How many hosts can be given this load from what is left. */
export function repeatsOf(load: Load, left: PerItem): number {
  let repeats = Number.POSITIVE_INFINITY;
  for (const [item, count] of load) repeats = Math.min(repeats, Math.floor((left[item.index] ?? 0) / count));
  return repeats;
}

export function worthOf(load: Load, worth: PerItem): number {
  let sum = 0;
  for (const [item, count] of load) sum += count * (worth[item.index] ?? 0);
  return sum;
}

/** Tells the bins that hold this load. */
export function holds(load: Load): (bin: Bin) => boolean {
  const needed: number[] = [];
  const fits = new Set<Uint8Array>();
  for (const [item, count] of load) {
    fits.add(item.fits);
    item.need.forEach((amount, resource) => {
      needed[resource] = (needed[resource] ?? 0) + count * amount;
    });
  }
  const kinds = [...fits];
  return ({ room, index }) =>
    needed.every((amount, at) => amount <= Math.max(0, room[at] ?? 0)) && kinds.every((kind) => kind[index]);
}
