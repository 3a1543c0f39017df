// Packing works on plain numbers, so that it can try thousands of mixes. It only proposes: the layout has the last word.

import type { Use } from '../limits.ts';
import type { Bulk } from './bulk.ts';

/** A class of pods. */
export interface Item {
  readonly index: number;
  /** By resource, in the same order as a bin's `room`. */
  readonly need: readonly number[];
  readonly bulk: Bulk;
  /** The most on one host, whatever its room. */
  readonly perHost: number;
  /** By bin index, 1 where an empty host takes one if it has the room. Items that agree in this share the array. */
  readonly fits: Uint8Array;
  /** Present if there are pods that it cannot share a host with. Items that shun the same pods share the function. */
  readonly shuns?: (other: Item) => boolean;
}

/** How the expanders see a group. */
export interface Appeal {
  readonly price?: number;
  /** Higher is preferred. */
  readonly priority: number;
  readonly luck: number;
}

/** A kind of host. */
export interface Bin extends Appeal {
  readonly index: number;
  readonly room: readonly number[];
  readonly bulk: Bulk;
  readonly uses: readonly Use[];
}

/** How many pods of each item go on one host. */
export type Load = ReadonlyMap<Item, number>;

export interface Batch {
  readonly bin: Bin;
  readonly load: Load;
  readonly hosts: number;
}

/** An amount for each item, by its index. */
export type PerItem = Float64Array;
