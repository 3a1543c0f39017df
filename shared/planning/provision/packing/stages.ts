import type { Meter } from '../../../scheduling/meter.ts';
import { appraise } from './appraisal.ts';
import { GreedyPacking, type Task } from './greedy.ts';
import type { Problem } from './problem.ts';
import type { Bin, PerItem } from './types.ts';

/** The share of the remaining worth that is bought for before the rest is appraised again. */
const STAGE = 0.25;

export interface Staged {
  readonly packing: GreedyPacking;
  /** What the first appraisal made of the items. */
  readonly worth: PerItem;
  /** The bins that were in the running at some stage. */
  readonly bins: ReadonlySet<Bin>;
}

/** One pass that follows an appraisal, and renews it as the pods and the limits run out. */
export function packInStages(problem: Problem, task: Task, meter: Meter): Staged {
  const packing = new GreedyPacking(problem, task, meter, 'shelved');
  const tried = new Set<Bin>();
  let first: PerItem | undefined;
  for (let bought = -1; packing.batches.length > bought && !packing.isServed; ) {
    bought = packing.batches.length;
    const open = problem.bins.filter(({ uses }) => packing.spending.affords(uses) > 0);
    const { worth, total, bins } = appraise(problem, packing.left, open, meter);
    if (total === 0) break;
    first ??= worth;
    const rivals = problem.followsCost ? bins : open;
    for (const bin of rivals) tried.add(bin);
    packing.buyFrom(rivals, worth, { worth: total * STAGE });
  }
  return { packing, worth: first ?? problem.worth, bins: tried };
}
