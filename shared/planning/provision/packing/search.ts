import type { Meter } from '../../../scheduling/meter.ts';
import { choose } from './expanders.ts';
import { GreedyPacking, type Task } from './greedy.ts';
import { holds, worthOf } from './load.ts';
import type { Problem } from './problem.ts';
import { Spending } from './spending.ts';
import { packInStages } from './stages.ts';
import type { Batch, Bin, Item, PerItem } from './types.ts';

const CORRECTIONS = 8;
const MOST_REPACKINGS = 1500;
const REPACKINGS_PER_POD = 60;
/** Every other host to empty is the most wasteful of so many. */
const SUSPECTS = 6;
/** How far a repacking may misjudge an item's worth, either way, so that it finds something new. */
const BLUR = 0.1;
const MOST_HOSTS_REPACKED = 5;
/** Up to so many, every bin is tried for every host. */
const FEW_BINS = 8;
/** Up to so many, every item is looked at for every load. */
const FEW_ITEMS = 60;
/** So many of a pass's last batches, which hold the odds and ends, are held against every bin. */
const RIGHT_SIZED = 3;

export interface Ambition {
  /** The steps to spend on bettering the first answer. */
  readonly effort: number;
  /** The hosts are paid for, so any mix that serves every pod will do. */
  readonly anyWillDo: boolean;
}

interface Mix {
  readonly batches: readonly Batch[];
  /** The pods that it leaves without a host. */
  readonly left: ReadonlyMap<Item, number>;
}

/** The Lehmer generator, from a fixed seed: the same input must give the same plan. */
function createDice(): () => number {
  let state = 20_260_115;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

class MixSearch {
  best: Mix;
  readonly #problem: Problem;
  readonly #task: Task;
  readonly #ambition: Ambition;
  readonly #meter: Meter;
  readonly #roll = createDice();
  /** The bins that are worth another try. */
  readonly #bins: readonly Bin[];
  /** Present once a pass has gone by an appraisal. */
  #appraised: PerItem | undefined;
  #effort = 0;

  constructor(problem: Problem, task: Task, ambition: Ambition, meter: Meter) {
    this.#problem = problem;
    this.#task = task;
    this.#ambition = ambition;
    this.#meter = meter;
    this.#bins = problem.bins;
    const [only, ...others] = task.items;
    const isOnePod = others.length === 0 && task.counts[only?.index ?? 0] === 1;
    const isSmall = task.items.length <= FEW_ITEMS && (problem.bins.length <= FEW_BINS || !problem.followsCost);
    if (isOnePod || isSmall) {
      this.best = this.#packed(task, problem.bins, problem.worth);
      // No search betters the choice for one pod.
      if (isOnePod) this.#effort = Number.POSITIVE_INFINITY;
      if (others.length > 0 && this.#goesOn(0.1)) this.#try(this.#inStages().mix);
    } else {
      const { mix, bins } = this.#inStages();
      this.best = mix;
      // Where the limits leave pods out, a dearer bin may serve more of them.
      if (mix.left.size === 0) this.#bins = problem.bins.filter((bin) => bins.has(bin));
    }
  }

  /** Pods that ended up on wasteful hosts, or on none, are worth more in the next pass and so get their pick earlier. */
  correctWorth(): void {
    let { worth } = this.#problem;
    let mix = this.best;
    for (let round = 0; round < CORRECTIONS && this.#goesOn(0.15); round++) {
      worth = this.#corrected(worth, mix);
      mix = this.#try(this.#packed(this.#task, this.#someBins(mix.batches), worth));
    }
  }

  /** As much as possible from one group, which is all that Cluster Autoscaler considers. */
  tryEachAlone(): void {
    const bins = this.#someBins(this.best.batches);
    const isShort = this.best.left.size > 0;
    for (const bin of isShort ? this.#bins : bins) {
      if (!this.#goesOn(isShort ? 0.6 : 0.25)) return;
      this.#try(this.#packed(this.#task, bins, this.#problem.worth, bin));
    }
  }

  /** Empties a few hosts and packs their pods anew, beginning with a host of any kind. */
  repack(): void {
    const allPods = this.#task.counts.reduce((sum, count) => sum + count, 0);
    const choices = this.#bins.length * this.#task.items.length;
    const rounds = Math.min(MOST_REPACKINGS, REPACKINGS_PER_POD * allPods, 12 * (choices - 1));
    const [counts, worth] = [this.#task.counts.map(() => 0), this.#problem.worth.slice()];
    for (let round = 0; round < rounds && this.#goesOn(1); round++) {
      const { kept, emptied } = this.#thinned(this.best.batches);
      const pods = new Map(this.best.left);
      for (const { load } of emptied) for (const [item, count] of load) pods.set(item, (pods.get(item) ?? 0) + count);
      for (const [{ index }, count] of pods) {
        counts[index] = count;
        worth[index] =
          (this.#appraised?.[index] || (this.#problem.worth[index] ?? 0)) * (1 + BLUR * (2 * this.#roll() - 1));
      }
      const task = {
        items: [...pods.keys()].sort((a, b) => a.index - b.index),
        counts,
        spending: this.#spendingOn(kept),
      };
      const first = this.#bins[this.#below(this.#bins.length)];
      const part = this.#packed(task, this.#someBins(emptied), worth, first, 1 + this.#below(2));
      if (this.#isBetter(part, { batches: emptied, left: this.best.left }))
        this.best = { batches: [...kept, ...part.batches], left: part.left };
      for (const { index } of pods.keys()) counts[index] = 0;
    }
  }

  #below(bound: number): number {
    return Math.floor(this.#roll() * bound);
  }

  #goesOn(shareOfEffort: number): boolean {
    const { effort, anyWillDo } = this.#ambition;
    return this.#effort < effort * shareOfEffort && !(anyWillDo && this.best.left.size === 0);
  }

  #spendingOn(batches: readonly Batch[]): Spending {
    const spending = new Spending(this.#task.spending);
    for (const { bin, hosts } of batches) spending.spend(bin.uses, hosts);
    this.#effort += batches.length;
    this.#meter.spend(3 * batches.length);
    return spending;
  }

  /** Those of these batches, and some others by chance. */
  #someBins(batches: readonly Batch[]): readonly Bin[] {
    const bins = this.#bins;
    if (bins.length <= FEW_BINS) return bins;
    const some = new Set(batches.map(({ bin }) => bin));
    for (let drawn = 0; drawn < FEW_BINS / 2; drawn++) some.add(bins[this.#below(bins.length)] as Bin);
    return [...some].sort((a, b) => a.index - b.index);
  }

  /** One pass, which begins with up to `hosts` of `first`. */
  #packed(task: Task, bins: readonly Bin[], worth: PerItem, first?: Bin, hosts?: number): Mix {
    const isShelved = task.items.length > FEW_ITEMS || this.#appraised !== undefined;
    const packing = new GreedyPacking(this.#problem, task, this.#meter, isShelved ? 'shelved' : 'listed');
    if (first) packing.buyFrom([first], worth, { hosts });
    packing.buyFrom(bins, worth);
    return this.#mixOf(packing);
  }

  #inStages(): { mix: Mix; bins: ReadonlySet<Bin> } {
    const { packing, worth, bins } = packInStages(this.#problem, this.#task, this.#meter);
    this.#appraised = worth;
    return { mix: this.#mixOf(packing), bins };
  }

  #mixOf({ items, left, batches, spending, effort }: GreedyPacking): Mix {
    this.#effort += effort + 10 * items.length;
    const sound = this.#problem.bins.length > FEW_BINS ? Math.max(0, batches.length - RIGHT_SIZED) : batches.length;
    return {
      batches: batches.map((batch, at) => (at < sound ? batch : this.#rightSized(batch, spending))),
      left: new Map(items.flatMap((item) => (left[item.index] ? [[item, left[item.index] ?? 0]] : []))),
    };
  }

  /** The same load on the best of all the bins, of which a pass sees only some. */
  #rightSized(batch: Batch, spending: Spending): Batch {
    const { bins, chain, worth, score, followsCost, costOf } = this.#problem;
    const { load, hosts } = batch;
    spending.spend(batch.bin.uses, -hosts);
    const holdsIt = holds(load);
    const mayWin = (bin: Bin): boolean => !followsCost || costOf(bin) <= costOf(batch.bin);
    const rivals = bins
      .filter((bin) => bin === batch.bin || (mayWin(bin) && holdsIt(bin) && spending.affords(bin.uses) >= hosts))
      .map((bin) => ({ bin, scores: score([{ bin, load, hosts }], worth) }));
    const effort = bins.length / 4 + rivals.length * load.size;
    this.#effort += effort;
    this.#meter.spend(3 * effort);
    const { bin } = choose(rivals, chain) ?? batch;
    spending.spend(bin.uses, hosts);
    return { bin, load, hosts };
  }

  #try(mix: Mix): Mix {
    if (this.#isBetter(mix, this.best)) this.best = mix;
    return mix;
  }

  /** A tie goes to the newer mix only if it is made of the same hosts: that moves the search on and keeps plans plain. */
  #isBetter(mix: Mix, old: Mix): boolean {
    const { worth, score, chain } = this.#problem;
    const unserved = worthOf(mix.left, worth);
    const gain = worthOf(old.left, worth) - unserved;
    if (Math.abs(gain) > 1e-9 * unserved) return gain > 0;
    const rivals = hostsOf(mix) === hostsOf(old) ? [mix, old] : [old, mix];
    const scored = rivals.map((rival) => ({ rival, scores: score(rival.batches, worth) }));
    return choose(scored, chain)?.rival === mix;
  }

  #corrected(worth: PerItem, { batches, left }: Mix): PerItem {
    const [paid, counts] = [worth.map(() => 0), worth.map(() => 0)];
    const pay = (load: Batch['load'], hosts: number, markup: number): void => {
      for (const [{ index }, count] of load) {
        paid[index] = (paid[index] ?? 0) + count * hosts * markup * (worth[index] ?? 0);
        counts[index] = (counts[index] ?? 0) + count * hosts;
      }
    };
    pay(left, 1, 4);
    for (const { bin, load, hosts } of batches) pay(load, hosts, this.#problem.costOf(bin) / worthOf(load, worth));
    return worth.map((each, index) => (each + (paid[index] ?? 0) / (counts[index] || 1)) / 2);
  }

  /** The place of the most wasteful of some batches that are drawn by chance. */
  #wasteful(batches: readonly Batch[], draws: number): number {
    const worth = this.#appraised ?? this.#problem.worth;
    const wasteAt = (at: number): number => {
      const batch = batches[at];
      return batch ? this.#problem.costOf(batch.bin) - worthOf(batch.load, worth) : 0;
    };
    const drawn = Array.from({ length: draws }, () => this.#below(batches.length));
    return drawn.reduce((a, b) => (wasteAt(b) > wasteAt(a) ? b : a));
  }

  /** The last batch holds the odds and ends, so it is the likeliest to gain. */
  #thinned(batches: readonly Batch[]): Record<'kept' | 'emptied', Batch[]> {
    const [kept, emptied]: [Batch[], Batch[]] = [[...batches], []];
    for (let wanted = 1 + this.#below(MOST_HOSTS_REPACKED); wanted > 0; wanted--) {
      const at = wanted === 1 && this.#roll() < 0.5 ? kept.length - 1 : this.#wasteful(kept, wanted % 2 ? SUSPECTS : 1);
      const batch = kept[at];
      if (!batch) break;
      emptied.push({ ...batch, hosts: 1 });
      kept.splice(at, 1, ...(batch.hosts > 1 ? [{ ...batch, hosts: batch.hosts - 1 }] : []));
    }
    return { kept, emptied };
  }
}

function hostsOf({ batches }: Mix): string {
  const hosts: number[] = [];
  for (const batch of batches) hosts[batch.bin.index] = (hosts[batch.bin.index] ?? 0) + batch.hosts;
  return hosts.join();
}

/** The mix of hosts that serves the most and, of those found, pleases the expanders best. */
export function searchMix(
  problem: Problem,
  counts: PerItem,
  spending: Spending,
  ambition: Ambition,
  meter: Meter,
): readonly Batch[] {
  const items = problem.items.filter(({ index }) => counts[index]);
  const search = new MixSearch(problem, { items, counts, spending }, ambition, meter);
  if (items.length > 1) search.correctWorth();
  if (problem.bins.length > 1) search.tryEachAlone();
  search.repack();
  return search.best.batches;
}
