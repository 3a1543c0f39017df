import type { NodeDecision } from '../../planning/disruption/lifecycle.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { type Lift, liftOf, withSettings } from './lifts.ts';
import { type Settled, Settler, type Stage } from './settle.ts';
import { withoutWaits } from './without-waits.ts';

/** The cluster as it settles without any change. */
export interface Baseline extends Settled {
  /** What a change is made to. */
  readonly start: PlanInput;
  /** `consolidate` is on, but playing it to its end was too much work, so every figure is found without it. */
  readonly skipsConsolidation: boolean;
}

/** Undefined if settling takes more than `work`. */
export function baselineOf(given: PlanInput, work: number): Baseline | undefined {
  const start = withoutWaits(given);
  const { consolidate } = start.settings;
  const settled = consolidate ? new Settler(work).settle(start) : undefined;
  // Consolidation takes many plans, and can undo whatever they did. So a change need not repeat them.
  if (settled) return { ...settled, start: settled.input, skipsConsolidation: false };
  const plain = withSettings(start, { consolidate: false });
  const without = new Settler(work).settle(plain);
  return without && { ...without, start: plain, skipsConsolidation: consolidate };
}

/** A node that has blockers to lift. */
export interface Kept {
  readonly lifts: readonly Lift[];
  /** Nothing else is known to keep it. */
  readonly mayGo: boolean;
  readonly price: number;
}

function keptIn({ plan, workings: { scope, disruptions } }: Stage): Kept[] {
  const prices = new Map(plan.nodes.map(({ node, hourlyCost }) => [node, hourlyCost]));
  const keptBy = ({ member, blockers }: NodeDecision): Kept => {
    const binding = blockers.filter(({ kind }) => kind !== 'Utilized' || !scope.settings.consolidate);
    const lifts = binding.map((blocker) => liftOf(blocker, member, scope));
    const distinct = new Map(lifts.flatMap((lift) => (lift ? [[lift.fix, lift]] : [])));
    return { lifts: [...distinct.values()], mayGo: lifts.every(Boolean), price: prices.get(member.node.name) ?? 0 };
  };
  return disruptions.decisions.map(keptBy).filter(({ lifts }) => lifts.length > 0);
}

/** At the start and at the end: a minimum may bind only later, and a kept node may fill up with the pods of others. */
export const keptNodes = (baseline: Baseline): Kept[] =>
  baseline.first.input === baseline.input ? keptIn(baseline) : [...keptIn(baseline.first), ...keptIn(baseline)];

export const liftsOn = (kept: readonly Kept[]): Lift[] =>
  [
    ...new Map(
      kept
        .flatMap(({ lifts }) => lifts)
        .reverse()
        .map((lift) => [lift.fix, lift]),
    ).values(),
  ].reverse();
