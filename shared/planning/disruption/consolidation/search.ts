import type { Member } from '../../state/fleet.ts';
import { roundedMoney } from '../../state/prices.ts';
import type { Candidate } from '../candidates.ts';
import type { ReplacementScope } from '../replacement-simulation.ts';
import type { ConsolidationHistory } from './history.ts';
import { lastingHomes } from './landing.ts';
import { mergesAmong } from './merges.ts';
import { budgetFor, netSaving } from './payback.ts';
import { PriceBound } from './price-bound.ts';
import { setsToTry } from './sets.ts';
import { type Swap, Swaps } from './swaps.ts';

/** Each simulation provisions anew, so their number is fixed whatever the size of the cluster. */
const MOST_SIMULATIONS = 48;
/** A changing cluster is searched again soon. */
const MOST_WHILE_CHANGING = 12;
/** Whole nodes cost about this much more than the bound's fractions. It only decides what is simulated first. */
const PACKING_LOSS = 0.1;
/** One that holds only when packed is simulated again with its pods this much larger. */
const MARGINS = [0.04, 0.1];
const MOST_REPEATED = 8;

export interface Consolidation extends Swap {
  readonly net: number;
}

interface Trial {
  readonly nodes: readonly Member[];
  readonly usesRoom: boolean;
}

const bestFirst = (a: Consolidation, b: Consolidation): number =>
  Number(b.isPreferred) - Number(a.isPreferred) || b.net - a.net || a.nodes.length - b.nodes.length;

/** The consolidation that saves the most beyond its evictions, if any does. `staying` may take the moved pods. */
export function bestConsolidation(
  candidates: readonly Candidate[],
  staying: readonly string[],
  history: ConsolidationHistory,
  scope: ReplacementScope,
): Consolidation | undefined {
  const swaps = new Swaps(staying, history, scope);
  let best: Consolidation | undefined;
  const isBetter = (other: Consolidation): boolean => !best || bestFirst(other, best) < 0;

  /** Returns the consolidation if it would be the best so far, but does not hold. */
  function attempt(nodes: readonly Member[], homes: readonly string[], margin?: number): Consolidation | undefined {
    const swap = swaps.of(nodes, homes, margin);
    if (!swap) return undefined;
    const found = { ...swap, net: swap.isPreferred ? swap.saving : netSaving(swap, history, scope) };
    if (!(found.isPreferred || found.net > 0) || !isBetter(found)) return undefined;
    if (!swaps.holds(swap)) return found;
    // It keeps at least the whole set's net, as free room that stands in for a new node lasts as long as that would.
    const least = swaps.trimmed(swap);
    if (least) best = { ...least, net: Math.max(found.net, least.isPreferred ? 0 : netSaving(least, history, scope)) };
    return undefined;
  }

  const bound = new PriceBound(staying, scope);
  const members = bound.mostWastefulFirst(candidates.map(({ member }) => member));
  /** Undefined if the bound shows that the nodes cannot be replaced for a net saving of `net`. */
  function likelyGain({ nodes, usesRoom }: Trial, net: number): number | undefined {
    if (usesRoom && swaps.mayBePromoted(nodes)) return Number.POSITIVE_INFINITY;
    const budget = budgetFor(net, { nodes, usesRoom }, history, scope);
    const least = bound.leastPrice(nodes, usesRoom, budget);
    return roundedMoney(least) <= budget ? budget - least * (1 + PACKING_LOSS) : undefined;
  }
  const sets = setsToTry(members);
  const likeliest = (usesRoom: boolean): Iterable<Trial> =>
    sets
      .flatMap((nodes) => {
        const gain = likelyGain({ nodes, usesRoom }, 0);
        return gain === undefined ? [] : { nodes, usesRoom, gain };
      })
      .sort((a, b) => b.gain - a.gain || 0)
      .values()
      .filter(
        (trial) => !best || likelyGain(trial, best.isPreferred ? Number.POSITIVE_INFINITY : best.net) !== undefined,
      )
      .take(history.isSteady ? MOST_SIMULATIONS : MOST_WHILE_CHANGING);
  // While new pods come, new nodes alone can be the better buy, as their saving lasts longer. They are tried apart, as
  // the bound counts room that a simulation may refuse, and such trials would crowd them out.
  const trials = (history.isRoomSpare ? [true] : [false, true]).values().flatMap(likeliest);
  const homesFor = (nodes: readonly Member[]): readonly string[] =>
    history.isRoomSpare || swaps.mayBePromoted(nodes) ? staying : lastingHomes(nodes, staying, scope);
  const tooTight = [
    ...mergesAmong(members, bound.offerings, history, scope).map((nodes) => attempt(nodes, [])),
    ...trials.map(({ nodes, usesRoom }) => attempt(nodes, usesRoom ? homesFor(nodes) : [])),
  ].filter((each) => each !== undefined);
  for (const { nodes, homes } of tooTight.filter(isBetter).sort(bestFirst).slice(0, MOST_REPEATED))
    for (const margin of MARGINS) if (!attempt(nodes, homes, margin)) break;
  return best;
}
