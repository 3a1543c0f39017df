import type { Meter } from '../../../scheduling/meter.ts';
import { sizeOf } from './bulk.ts';
import { type Expander, type Scores, scoresOf } from './expanders.ts';
import { fitsOn, timesIn } from './load.ts';
import { lumpsOf } from './lumps.ts';
import type { Spending } from './spending.ts';
import type { Batch, Bin, Item, PerItem } from './types.ts';

export interface Problem {
  readonly items: readonly Item[];
  /** The items, with those of about one size and shape together. */
  readonly lumps: readonly (readonly Item[])[];
  /** The resource of which every pod needs one. */
  readonly slots: number;
  readonly bins: readonly Bin[];
  readonly chain: readonly Expander[];
  /** What the cheapest share of a host that holds one pod costs. It makes loads of unlike pods comparable. 0 if none does. */
  readonly worth: PerItem;
  /** The chain goes by `rankOf`, highest first, and then about by `costOf`. */
  readonly followsCost: boolean;
  costOf(bin: Bin): number;
  rankOf(bin: Bin): number;
  score(batches: readonly Batch[], worth: PerItem): Scores;
}

const LIKELY_BINS = 8;

/** Stands in for cost where prices are missing or not asked for. It steers the search and is never reported. */
const notionalPrice = ({ bulk }: Bin): number => sizeOf(bulk, 0.01);

function shareOf({ need, perHost }: Item, { room }: Bin): number {
  let share = 1 / perHost;
  need.forEach((amount, resource) => {
    if (amount > 0) share = Math.max(share, amount / (room[resource] ?? 0));
  });
  return share;
}

/** About how many pods these many hosts could take, smallest first. */
function reachOf(bin: Bin, hosts: number, items: readonly Item[], counts: PerItem): number {
  const takers = items
    .filter((item) => fitsOn(item, bin))
    .map((item) => ({ count: counts[item.index] ?? 0, perHost: timesIn(bin.room, item) }))
    .sort((a, b) => b.perHost - a.perHost);
  let reach = 0;
  let hostsLeft = hosts;
  for (const { count, perHost } of takers) {
    const taken = Math.min(count, Math.round(hostsLeft * perHost));
    reach += taken;
    hostsLeft = Math.max(0, hostsLeft - taken / perHost);
  }
  return reach;
}

/** Only the bins that are cheapest for its lump's first item are tried for an item, unless it fits none of them. */
function worthOfEach(
  { items, lumps, bins, costOf }: Pick<Problem, 'items' | 'lumps' | 'bins' | 'costOf'>,
  meter: Meter,
): PerItem {
  const costsOf = (item: Item, among: readonly Bin[]): number[] => {
    meter.spend((among.length * item.need.length) / 4);
    return among.map((bin) => (fitsOn(item, bin) ? costOf(bin) * shareOf(item, bin) : Number.POSITIVE_INFINITY));
  };
  const leastFor = (item: Item, among: readonly Bin[]): number | undefined => {
    const least = costsOf(item, among).reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
    return Number.isFinite(least) ? least : undefined;
  };
  const likelyFor = (item: Item): Bin[] =>
    costsOf(item, bins)
      .map((cost, at) => ({ cost, bin: bins[at] as Bin }))
      .sort((a, b) => a.cost - b.cost || 0)
      .slice(0, LIKELY_BINS)
      .map(({ bin }) => bin);
  const worth = new Float64Array(items.length);
  for (const lump of lumps) {
    const likely = lump.length > LIKELY_BINS ? likelyFor(lump[0] as Item) : [];
    for (const item of lump) worth[item.index] = leastFor(item, likely) ?? leastFor(item, bins) ?? 0;
  }
  return worth;
}

export function poseProblem(
  { items, bins, chain, slots }: Pick<Problem, 'items' | 'bins' | 'chain' | 'slots'>,
  counts: PerItem,
  spending: Spending,
  meter: Meter,
): Problem {
  const useful = bins.filter((bin) => items.findLast((item) => fitsOn(item, bin)));
  const prices = useful.flatMap(({ price }) => price ?? []);
  const goesByPrice = chain.includes('price') && prices.length === useful.length && prices.some((price) => price > 0);
  // A host that is paid for must still cost something, or its pods would be worth nothing.
  const trifle = prices.reduce((least, price) => Math.min(least, price || least), Number.POSITIVE_INFINITY) / 1000;
  const costOf = (bin: Bin): number => (goesByPrice ? bin.price || trifle : notionalPrice(bin));
  const decisive = chain.find((each) => each !== 'priority' && (each !== 'price' || prices.length > 0));
  const followsCost = decisive === (goesByPrice ? 'price' : 'least-waste');
  const goesByPriority = chain.slice(0, chain.indexOf(decisive ?? 'priority')).includes('priority');
  const lumps = lumpsOf(items, () => 1);
  const worth = worthOfEach({ items, lumps, bins: useful, costOf }, meter);
  if (chain.includes('most-pods')) meter.spend(bins.length * items.length);
  const reaches = chain.includes('most-pods')
    ? bins.map((bin) => reachOf(bin, spending.affords(bin.uses), items, counts))
    : [];
  const reach = ({ index }: Bin): number => reaches[index] ?? 0;
  return {
    items,
    lumps,
    slots,
    bins: useful,
    chain,
    worth,
    followsCost,
    costOf,
    rankOf: ({ priority }) => (goesByPriority ? priority : 0),
    score: (batches, by) => scoresOf(batches, by, reach),
  };
}

export const mostWorthFirst = (items: readonly Item[], worth: PerItem): Item[] =>
  items.toSorted((a, b) => (worth[b.index] ?? 0) - (worth[a.index] ?? 0));
