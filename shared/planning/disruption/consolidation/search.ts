import { priceOfGrowth, withinPrice } from '../../provision/growth.ts';
import type { Member } from '../../state/fleet.ts';
import { roundedMoney } from '../../state/prices.ts';
import type { Candidate } from '../candidates.ts';
import {
  holdsWhenSpread,
  type ReplacementScope,
  type Simulated,
  simulateReplacement,
} from '../replacement-simulation.ts';
import type { ConsolidationHistory } from './history.ts';
import { netSaving, type Offer, priceOf } from './payback.ts';
import { PriceBound } from './price-bound.ts';
import { setsToTry } from './sets.ts';

/** Each simulation provisions anew, so their number is fixed whatever the size of the cluster. */
const MOST_SIMULATIONS = 48;
/** One that holds only when packed is simulated again with its pods this much larger. */
const MARGINS = [0.04, 0.1];
const MOST_REPEATED = 8;

export interface Consolidation extends Simulated, Offer {
  readonly net: number;
  /** The priority list likes the new nodes better. */
  readonly isPreferred: boolean;
  /** The nodes whose room it could use. */
  readonly homes: readonly string[];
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
  const { rankOf } = scope.priorities;
  const topRank = Math.max(...scope.pools.map(({ name }) => rankOf(name)));
  const rankAmong = (nodes: readonly Member[]): number => Math.max(...nodes.map(({ group }) => rankOf(group.name)));
  const holds = ({ nodes, launches }: Consolidation): boolean => holdsWhenSpread(nodes, launches, scope);

  /** Never buys in a group that the priority list likes less, or the next run would move the pods back. */
  function consolidate(nodes: readonly Member[], homes: readonly string[], margin?: number): Consolidation | undefined {
    const simulated = scope.lifecycle.minimums.allows(nodes) && simulateReplacement(nodes, { homes, margin }, scope);
    if (!simulated || simulated.shortfall) return undefined;
    const promotions = simulated.launches.map(({ group }) => rankOf(group) - rankAmong(nodes) || 0);
    if (promotions.some((step) => step < 0)) return undefined;
    // Rounded, so that of equal savings the one with the fewest nodes wins.
    const price = priceOfGrowth(simulated.launches, Number.NaN);
    const saving = roundedMoney(priceOf(nodes) - price) || 0;
    const isPreferred = promotions.length > 0 && promotions.every((step) => step > 0);
    // Whichever offerings the cloud picks, most of the saving is left.
    const launches = withinPrice(simulated.launches, Math.max(0, saving / price / 4) || 0);
    const offer = { ...simulated, launches, nodes, saving };
    const net = isPreferred ? saving : netSaving(offer, history, scope);
    return (isPreferred || net > 0) && history.allows(saving) ? { ...offer, net, isPreferred, homes } : undefined;
  }

  function withMargin({ nodes, homes }: Consolidation): Consolidation | undefined {
    for (const margin of MARGINS) {
      const looser = consolidate(nodes, homes, margin);
      if (!looser || holds(looser)) return looser;
    }
    return undefined;
  }

  const bound = new PriceBound(staying, scope);
  const mayGain = (nodes: readonly Member[], usesRoom: boolean): boolean =>
    netSaving({ nodes, usesRoom, saving: priceOf(nodes) - bound.leastPrice(nodes, usesRoom) }, history, scope) > 0;
  /** While the workload changes, new nodes alone can be the better buy, as their saving lasts longer. */
  const homesFor = (nodes: readonly Member[]): (readonly string[])[] => [
    ...(rankAmong(nodes) < topRank || mayGain(nodes, true) ? [staying] : []),
    ...(!history.isSteady && mayGain(nodes, false) ? [[]] : []),
  ];
  const found = setsToTry(bound.mostWastefulFirst(candidates.map(({ member }) => member)))
    .values()
    .flatMap((nodes) => homesFor(nodes).map((homes) => ({ nodes, homes })))
    .take(MOST_SIMULATIONS)
    .flatMap(({ nodes, homes }) => [consolidate(nodes, homes)].filter((each) => each !== undefined))
    .toArray()
    .sort(bestFirst);
  const firstSound = found.findIndex(holds);
  const tooTight = found.slice(0, firstSound < 0 ? MOST_REPEATED : Math.min(firstSound, MOST_REPEATED));
  return [found[firstSound], ...tooTight.map(withMargin)].filter((each) => each !== undefined).sort(bestFirst)[0];
}
