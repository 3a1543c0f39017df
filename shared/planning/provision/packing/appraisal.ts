// What each pod would cost if pods and hosts could be cut at will: the dual of that linear program, found roughly.
// Each bin splits its cost among its resources, and each pod goes where that makes it cheapest. A resource that a bin
// then runs out of first gets dearer there, until the splits settle.
import type { Meter } from '../../../scheduling/meter.ts';
import { fitsOn } from './load.ts';
import type { Problem } from './problem.ts';
import { Seller } from './seller.ts';
import type { Bin, Item, PerItem } from './types.ts';

const ROUNDS = 32;
/** After these rounds, only so many bins stay in the running. */
const CUTS = new Map([
  [4, 64],
  [12, 24],
]);
/** The lightest lumps beyond these have no say in the prices. */
const MOST_LUMPS = 200;
/** How keenly pods go for the cheapest bin, in the first round and in the last. A blunt start keeps prices from swinging. */
const KEENNESS = [10, 200] as const;

export interface Appraisal {
  readonly worth: PerItem;
  /** Of all the pods that some bin takes. */
  readonly total: number;
  /** The bins that come nearest to being the cheapest for some pod, in their own order. */
  readonly bins: readonly Bin[];
}

interface Lump {
  readonly items: readonly Item[];
  readonly sample: Item;
  readonly pods: number;
  /** Of all its pods together. */
  readonly need: readonly number[];
}

function lumpOf(alike: readonly Item[], left: PerItem): Lump[] {
  const items = alike.filter(({ index }) => left[index]);
  const [sample] = items;
  if (!sample) return [];
  const need = sample.need.map(() => 0);
  let pods = 0;
  for (const item of items) {
    const count = left[item.index] ?? 0;
    pods += count;
    for (let at = 0; at < need.length; at++) need[at] = (need[at] ?? 0) + count * (item.need[at] ?? 0);
  }
  return [{ items, sample, pods, need }];
}

/** One round: each lump buys mostly from its cheapest sellers, which then change their prices. */
function trade(lumps: readonly Lump[], sellers: readonly Seller[], keenness: number): void {
  const quotes = new Float64Array(sellers.length);
  for (const seller of sellers) seller.markup = Number.POSITIVE_INFINITY;
  lumps.forEach(({ need, pods, sample }, lump) => {
    let [lowest, whole] = [Number.POSITIVE_INFINITY, 0];
    for (let at = 0; at < sellers.length; at++) {
      const seller = sellers[at] as Seller;
      const quote = seller.serves[lump] ? seller.priceOf(need, pods / sample.perHost) : Number.POSITIVE_INFINITY;
      quotes[at] = quote;
      if (quote < lowest) lowest = quote;
    }
    for (let at = 0; at < sellers.length; at++) {
      const seller = sellers[at] as Seller;
      const markup = (quotes[at] as number) / lowest;
      if (markup < seller.markup) seller.markup = markup;
      // Even a dear seller gets a trace of the demand, from which it learns its prices.
      quotes[at] = seller.serves[lump] ? Math.exp(-Math.min(600, keenness * (markup - 1))) : 0;
      whole += quotes[at] as number;
    }
    for (let at = 0; at < sellers.length && whole > 0; at++) sellers[at]?.sell(need, (quotes[at] as number) / whole);
  });
  for (const seller of sellers) seller.reprice();
}

/** Those with the lowest markups, and every one that is the cheapest for some lump. */
function keenest(sellers: readonly Seller[], most: number): Seller[] {
  const ranked = sellers.toSorted((a, b) => a.markup - b.markup || 0);
  return ranked.filter(({ markup }, at) => at < most || markup === 1);
}

const quoteFor = ({ need, perHost }: Item, seller: Seller): number => seller.priceOf(need, 1 / perHost);

function cheapestFor(item: Item, sellers: readonly Seller[], { rankOf }: Problem): Seller | undefined {
  const leadOf = (a: Seller, b: Seller): number =>
    rankOf(a.bin) - rankOf(b.bin) || quoteFor(item, b) - quoteFor(item, a);
  let best: Seller | undefined;
  for (const seller of sellers) if (fitsOn(item, seller.bin) && (!best || leadOf(seller, best) > 0)) best = seller;
  return best;
}

/** Appraises the pods that are `left`, given these bins. */
export function appraise(problem: Problem, left: PerItem, bins: readonly Bin[], meter: Meter): Appraisal {
  meter.spend((left.length * (bins[0]?.room.length ?? 0)) / 8);
  const weightOf = ({ sample, pods }: Lump): number => pods * (problem.worth[sample.index] ?? 0);
  const all = problem.lumps.flatMap((alike) => lumpOf(alike, left)).sort((a, b) => weightOf(b) - weightOf(a));
  const lumps = all.slice(0, MOST_LUMPS);
  const demand = (bins[0]?.room ?? []).map((_, at) => all.reduce((sum, { need }) => sum + (need[at] ?? 0), 0));
  const ranks = lumps.map(({ sample }) =>
    bins.reduce((rank, bin) => (fitsOn(sample, bin) ? Math.max(rank, problem.rankOf(bin)) : rank), -Infinity),
  );
  const everyone = bins.map((bin) => {
    const serves = lumps.map(({ sample }, at) => Number(problem.rankOf(bin) === ranks[at] && fitsOn(sample, bin)));
    return new Seller(bin, problem.costOf(bin), demand, Uint8Array.from(serves));
  });
  let sellers = everyone;
  for (let round = 0; round < ROUNDS; round++) {
    meter.spend((sellers.length * (lumps.length + 4) * demand.length) / 12);
    trade(lumps, sellers, KEENNESS[0] * (KEENNESS[1] / KEENNESS[0]) ** (round / ROUNDS));
    const most = CUTS.get(round + 1);
    if (most) sellers = keenest(sellers, most);
  }

  const worth = new Float64Array(left.length);
  const chosen = new Set(sellers);
  const cheapest = (among: readonly Seller[], item: Item): Seller | undefined => {
    meter.spend(among.length * Math.ceil(item.need.length / 4));
    return cheapestFor(item, among, problem);
  };
  let total = 0;
  for (const { items, sample } of all) {
    meter.spend(everyone.length / 4);
    const usual = cheapest(sellers, sample);
    const rank = usual ? problem.rankOf(usual.bin) : Number.POSITIVE_INFINITY;
    // These are too small for the sample, but perhaps not for the rest.
    const preferred = everyone.filter(({ bin }) => problem.rankOf(bin) > rank && sample.fits[bin.index]);
    for (const item of items) {
      // The other sellers' prices are rough, but better than none.
      const seller =
        cheapest(preferred, item) ??
        (usual && fitsOn(item, usual.bin) ? usual : (cheapest(sellers, item) ?? cheapest(everyone, item)));
      if (!seller) continue;
      chosen.add(seller);
      worth[item.index] = quoteFor(item, seller);
      total += (worth[item.index] ?? 0) * (left[item.index] ?? 0);
    }
  }
  return { worth, total, bins: everyone.filter((seller) => chosen.has(seller)).map(({ bin }) => bin) };
}
