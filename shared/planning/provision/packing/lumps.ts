// Items that nearly agree are handled as one, so that no work grows with items times bins.
import { obtain } from '../../../scheduling/maps.ts';
import type { Item } from './types.ts';

/** Amounts within a factor of √2 share a grade. */
const gradeOf = (amount: number): number => Math.round(2 * Math.log2(amount));

/** Parts the items that fit different bins, and those whose needs, as multiples of `unitOf`, differ in grade. */
export function lumpsOf(items: readonly Item[], unitOf: (item: Item, resource: number) => number): Item[][] {
  const kinds = new Map<Uint8Array, number>();
  const keyOf = (item: Item): string => {
    let key = `${obtain(kinds, item.fits, () => kinds.size)} ${item.perHost}`;
    item.need.forEach((amount, resource) => {
      if (amount > 0) key += ` ${resource}:${gradeOf(amount / unitOf(item, resource))}`;
    });
    return key;
  };
  return [...Map.groupBy(items, keyOf).values()];
}
