import type { Loader } from './load.ts';
import type { Item, PerItem } from './types.ts';

const NONE = Number.POSITIVE_INFINITY;

/** The resource by which an item's size is measured. */
export const leadOf = ({ need }: Item): number => need.findIndex((amount) => amount > 0);

/** Items of about one shape that need the same resources and fit the same bins, largest first. */
export class Shelf {
  readonly items: readonly Item[];
  readonly podsAtFirst: number;
  pods: number;
  readonly #resources: readonly number[];
  /** All of them shun the same pods. */
  readonly #agree: boolean;
  readonly #leaves: number;
  /** A binary tree over the places. Each node has, for each of the resources, the least that an item below it needs. */
  readonly #least: number[];
  /** The first place whose item has not run out. */
  #head = 0;

  constructor(items: readonly Item[], counts: PerItem) {
    const first = items[0] as Item;
    const lead = leadOf(first);
    this.items = items.toSorted((a, b) => (b.need[lead] ?? 0) - (a.need[lead] ?? 0));
    this.podsAtFirst = items.reduce((sum, { index }) => sum + (counts[index] ?? 0), 0);
    this.pods = this.podsAtFirst;
    this.#resources = [...first.need.keys()].filter((resource) => first.need[resource]);
    this.#agree = items.every(({ shuns }) => shuns === first.shuns);
    this.#leaves = 2 ** Math.ceil(Math.log2(items.length));
    const width = this.#resources.length;
    this.#least = Array(2 * this.#leaves * width).fill(NONE);
    this.items.forEach(({ need }, place) => {
      for (const [at, resource] of this.#resources.entries())
        this.#least[(this.#leaves + place) * width + at] = need[resource] ?? 0;
    });
    for (let node = this.#leaves - 1; node >= 1; node--) this.#update(node);
  }

  at(place: number): Item {
    return this.items[place] as Item;
  }

  /** For an item that has run out. */
  clear(place: number): void {
    const width = this.#resources.length;
    const leaf = this.#leaves + place;
    this.#least.fill(NONE, leaf * width, (leaf + 1) * width);
    for (let node = leaf >> 1; node >= 1; node >>= 1) this.#update(node);
    while (this.#least[(this.#leaves + this.#head) * width] === NONE) this.#head++;
  }

  /** The place of the largest item that the loader takes, at or after `from`, or -1. */
  largestFor(loader: Loader, from = this.#head): number {
    const item = this.at(from);
    if (loader.takes(item) > 0) return from;
    if (!item.fits[loader.bin.index] || (this.#agree && loader.isShunnedBy(item))) return -1;
    let place = from;
    do place = this.#nextWithin(loader.free, place);
    while (place >= 0 && loader.takes(this.at(place)) <= 0);
    return place;
  }

  /** The first place after `after` whose item goes into this much room, or -1. */
  #nextWithin(free: readonly number[], after: number): number {
    if (!this.#mayFit(1, free)) return -1;
    for (let node = this.#leaves + after; ; ) {
      // On to the next subtree, and down its left side for as long as that may hold one.
      while (node & 1) node >>= 1;
      if (node === 0) return -1;
      for (node++; this.#mayFit(node, free); node *= 2) if (node >= this.#leaves) return node - this.#leaves;
    }
  }

  #mayFit(node: number, free: readonly number[]): boolean {
    const resources = this.#resources;
    for (let at = 0; at < resources.length; at++)
      if ((this.#least[node * resources.length + at] as number) > (free[resources[at] as number] as number))
        return false;
    return true;
  }

  #update(node: number): void {
    const [least, width] = [this.#least, this.#resources.length];
    for (let at = 0; at < width; at++) {
      const left = 2 * node * width + at;
      least[node * width + at] = Math.min(least[left] as number, least[left + width] as number);
    }
  }
}
