import { Loader, worthOf } from './load.ts';
import { lumpsOf } from './lumps.ts';
import { leadOf, Shelf } from './shelf.ts';
import type { Bin, Item, Load, PerItem } from './types.ts';

/** How many shelves compete for each place. */
const CONTENDERS = 24;
/** A fair load is filled this far from the shelves that have been drawn on least. */
const FAIR_SHARE = 0.7;
/** The share of its worth that a load may give up for being fair. */
const COST_OF_FAIRNESS = 0.005;
/** How many of a load's last items are held against what else would fit in their place. */
const SWAPPED = 4;

interface Spot {
  readonly shelf: Shelf;
  place: number;
}

interface Contender extends Spot {
  /** How many pods the shelf would have left. */
  pods: number;
}

/** Of two that suit a host about equally, the larger goes first: small pods are kept to fill gaps. */
const sizeBonus = (worth: number): number => Math.sqrt(Math.sqrt(Math.sqrt(worth)));

/** The waiting items, kept so that filling a host costs about the same however many there are. */
export class Shelves {
  readonly #shelves: Shelf[] = [];
  readonly #spots = new Map<Item, Spot>();
  readonly #left: PerItem;
  readonly #spend: (looks: number) => void;

  /** `slots` is the resource of which every item needs one. `spend` is told how many items were looked at. */
  constructor(items: readonly Item[], left: PerItem, slots: number, spend: (looks: number) => void) {
    this.#left = left;
    this.#spend = spend;
    const unitOf = (item: Item, resource: number): number => (resource === slots ? 1 : (item.need[leadOf(item)] ?? 1));
    // Items that shun the same pods get shelves of their own, which a load with such a pod passes over at once.
    const byAversion = Map.groupBy(items, ({ shuns }) => shuns);
    const parts = Map.groupBy(items, ({ shuns }) => ((byAversion.get(shuns)?.length ?? 0) > 1 ? shuns : undefined));
    for (const alike of [...parts.values()].flatMap((part) => lumpsOf(part, unitOf))) {
      const shelf = new Shelf(alike, left);
      this.#shelves.push(shelf);
      for (const [place, item] of shelf.items.entries()) this.#spots.set(item, { shelf, place });
    }
  }

  get isEmpty(): boolean {
    return this.#shelves.length === 0;
  }

  /** To be told of all pods that have left `left`. None may come back. */
  noteTaken(item: Item, pods: number): void {
    const { shelf, place } = this.#spots.get(item) as Spot;
    if (!this.#left[item.index]) shelf.clear(place);
    shelf.pods -= pods;
    if (shelf.pods === 0) this.#shelves.splice(this.#shelves.indexOf(shelf), 1);
  }

  /** The loads that suit a host best would leave odd shapes to the end, with nothing to pair them with. Fair ones do not. */
  loadFor(bin: Bin, worth: PerItem): Load {
    const fair = this.#filled(bin, worth, FAIR_SHARE);
    if (fair.size === 0 || this.#shelves.length === 1) return fair;
    const best = this.#filled(bin, worth, 0);
    return worthOf(fair, worth) >= worthOf(best, worth) * (1 - COST_OF_FAIRNESS) ? fair : best;
  }

  #filled(bin: Bin, worth: PerItem, fairShare: number): Load {
    const loader = new Loader(bin, this.#left);
    const shelves = this.#topUp(loader, worth, this.#shelves, fairShare);
    for (const item of [...loader.load.keys()].slice(-SWAPPED).reverse()) {
      loader.add(item, -1);
      let best = item;
      for (const shelf of shelves) {
        const place = shelf.largestFor(loader);
        if (place >= 0 && (worth[shelf.at(place).index] ?? 0) > (worth[best.index] ?? 0)) best = shelf.at(place);
      }
      loader.add(best, 1);
    }
    this.#topUp(loader, worth, shelves, 0);
    this.#spend(loader.looks);
    return loader.load;
  }

  /** Beyond the fair share, takes the item whose like would make the most of the room that is left. Returns the shelves that competed. */
  #topUp(loader: Loader, worth: PerItem, shelves: readonly Shelf[], fairShare: number): Shelf[] {
    const competed: Shelf[] = [];
    const contenders: Contender[] = [];
    for (let next = 0; ; ) {
      let kept = 0;
      for (const contender of contenders) {
        contender.place = contender.shelf.largestFor(loader, contender.place);
        if (contender.place >= 0) contenders[kept++] = contender;
      }
      contenders.length = kept;
      for (; next < shelves.length && contenders.length < CONTENDERS; next++) {
        const shelf = shelves[next] as Shelf;
        const place = shelf.largestFor(loader);
        if (place < 0) continue;
        contenders.push({ shelf, place, pods: shelf.pods });
        competed.push(shelf);
      }
      const isFair = loader.fullness() < fairShare;
      const best = bestOf(contenders, loader, worth, isFair);
      if (!best) return competed;
      const item = best.shelf.at(best.place);
      // A part at a time leaves room for other shapes.
      const parts = isFair ? 8 : 3;
      const count = Math.ceil(loader.takes(item) / (contenders.length > 1 ? parts : 1));
      loader.add(item, count);
      best.pods -= count;
    }
  }
}

function bestOf(
  contenders: readonly Contender[],
  loader: Loader,
  worth: PerItem,
  isFair: boolean,
): Contender | undefined {
  let best: Contender | undefined;
  let bestScore = -1;
  for (const contender of contenders) {
    const item = contender.shelf.at(contender.place);
    const each = worth[item.index] ?? 0;
    const merit = isFair ? contender.pods / contender.shelf.podsAtFirst : each * loader.roomFor(item);
    const score = merit * sizeBonus(each);
    if (score <= bestScore) continue;
    best = contender;
    bestScore = score;
  }
  return best;
}
