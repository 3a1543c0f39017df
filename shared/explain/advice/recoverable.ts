import type { KeptNodes, Plan } from '../../model/plan.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { baselineOf, keptNodes, liftsOn } from './baseline.ts';
import { lifted } from './lifts.ts';
import { Settler, savingOf, sizeOf } from './settle.ts';

/** About a second of one core, for the baseline and again for the rows. `davit advise` has the patience for more. */
const WORK = 60_000;
/** A row takes at least two plans, and so does the baseline. */
const LARGEST = WORK / 6;

/** The plan, with what lifting each of its blockers would save. A row that was too much work stays as it is. */
export function withRecoverable(plan: Plan, input: PlanInput): Plan {
  const { cost } = plan;
  const baseline = cost?.blockers.length && sizeOf(input) <= LARGEST ? baselineOf(input, WORK) : undefined;
  if (!cost || !baseline || baseline.skipsConsolidation) return plan;
  const settler = new Settler(WORK);
  const lifts = liftsOn(keptNodes(baseline));
  const recoverableBy = (chosen: typeof lifts): number | undefined => {
    if (chosen.length === 0) return 0;
    const after = settler.settle(lifted(baseline.start, chosen));
    return after && savingOf(baseline, after);
  };
  const blockers = cost.blockers.map(
    (row): KeptNodes => ({ ...row, recoverable: recoverableBy(lifts.filter(({ reason }) => reason === row.reason)) }),
  );
  return { ...plan, cost: { ...cost, blockers, recoverable: recoverableBy(lifts) } };
}
