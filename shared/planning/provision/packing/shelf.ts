import type { Loader } from './load.ts';
import type { Item, PerItem } from './types.ts';

/** The resource by which an item's size is measured. */
export const leadOf = ({ need }: Item): number => need.findIndex((amount) => amount > 0);

/** Items of about one shape that fit the same bins, largest first. They may run out in `left`, but not come back. */
export class Shelf {
  readonly podsAtFirst: number;
  pods: number;
  readonly #items: readonly Item[];
  readonly #left: PerItem;
  readonly #lead: number;
  /** By resource, the least that an item needs for each unit of size. */
  readonly #leanest: readonly number[];
  /** All of them shun the same pods. */
  readonly #agree: boolean;
  /** Leads from each place to a later one, past items that have run out. */
  readonly #skips: number[];

  constructor(items: readonly Item[], left: PerItem) {
    const first = items[0] as Item;
    const lead = leadOf(first);
    const perUnit = ({ need }: Item, resource: number): number => (need[resource] ?? 0) / (need[lead] ?? 1);
    this.podsAtFirst = items.reduce((sum, { index }) => sum + (left[index] ?? 0), 0);
    this.pods = this.podsAtFirst;
    this.#items = items.toSorted((a, b) => (b.need[lead] ?? 0) - (a.need[lead] ?? 0));
    this.#left = left;
    this.#lead = lead;
    this.#leanest = first.need.map((_, resource) =>
      items.reduce((least, item) => Math.min(least, perUnit(item, resource)), Number.POSITIVE_INFINITY),
    );
    this.#agree = items.every(({ shuns }) => shuns === first.shuns);
    this.#skips = items.map((_, place) => place + 1);
  }

  at(place: number): Item {
    return this.#items[place] as Item;
  }

  /** The place of the largest item that the loader takes, at or after `from`, or -1. */
  largestFor(loader: Loader, from = 0): number {
    const end = this.#items.length;
    let place = this.#stocked(from);
    if (place === end) return -1;
    const item = this.at(place);
    if (loader.takes(item) > 0) return place;
    if (!item.fits[loader.bin.index] || (this.#agree && loader.isShunnedBy(item))) return -1;
    place = this.#stocked(this.#firstWithin(loader.free, place + 1));
    while (place < end && loader.takes(this.at(place)) <= 0) place = this.#stocked(place + 1);
    return place < end ? place : -1;
  }

  /** No item before that place goes into this much room. */
  #firstWithin(free: readonly number[], from: number): number {
    let size = Number.POSITIVE_INFINITY;
    for (let resource = 0; resource < free.length; resource++) {
      const lean = this.#leanest[resource] ?? 0;
      if (lean > 0) size = Math.min(size, ((free[resource] ?? 0) / lean) * (1 + 1e-9));
    }
    let low = from;
    for (let high = this.#items.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((this.at(middle).need[this.#lead] ?? 0) > size) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The first place at or after `from` whose item has pods left. */
  #stocked(from: number): number {
    const skips = this.#skips;
    let place = from;
    while (place < skips.length && !this.#left[this.at(place).index]) place = skips[place] as number;
    for (let passed = from; passed < place; ) {
      const next = skips[passed] as number;
      skips[passed] = place;
      passed = next;
    }
    return place;
  }
}
