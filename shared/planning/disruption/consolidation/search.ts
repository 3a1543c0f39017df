import { priceOfGrowth, withinPrice } from '../../provision/growth.ts';
import type { Pool } from '../../provision/pools.ts';
import { podsToEvict } from '../../simulation/occupants.ts';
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
import { budgetFor, netSaving, type Offer, priceOf } from './payback.ts';
import { PriceBound } from './price-bound.ts';
import { setsToTry } from './sets.ts';

/** Each simulation provisions anew, so their number is fixed whatever the size of the cluster. */
const MOST_SIMULATIONS = 48;
/** A changing cluster is searched again soon. */
const MOST_WHILE_CHANGING = 12;
/** Whole nodes cost about this much more than the bound's fractions. It only decides what is simulated first. */
const PACKING_LOSS = 0.1;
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

interface Trial {
  readonly nodes: readonly Member[];
  readonly usesRoom: boolean;
}

const bestFirst = (a: Consolidation, b: Consolidation): number =>
  Number(b.isPreferred) - Number(a.isPreferred) || b.net - a.net || a.nodes.length - b.nodes.length;

/** Only the offerings within the budget, as a pool's hundreds of others make a simulation slow. */
const affordable = (pools: readonly Pool[], budget: number): Pool[] =>
  pools.map((pool) => ({ ...pool, offerings: pool.offerings.filter(({ hourlyPrice = 0 }) => hourlyPrice <= budget) }));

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
  const mayBePromoted = (nodes: readonly Member[]): boolean => rankAmong(nodes) < topRank;
  const holds = ({ nodes, launches }: Consolidation): boolean => holdsWhenSpread(nodes, launches, scope);

  /** Never buys in a group that the priority list likes less, or the next run would move the pods back. */
  function consolidate(nodes: readonly Member[], homes: readonly string[], margin?: number): Consolidation | undefined {
    const pools = mayBePromoted(nodes) ? scope.pools : affordable(scope.pools, budgetFor(0, { nodes }, history, scope));
    const simulated =
      scope.lifecycle.minimums.allows(nodes) && simulateReplacement(nodes, { homes, margin }, { ...scope, pools });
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

  /** Only some sets are tried. A node of the best may as well stay, and take the others' pods in its free room. */
  function trimmed(whole: Consolidation): Consolidation {
    const evictionsOn = (member: Member): number => podsToEvict(member, scope).length;
    let least = whole;
    for (const spared of whole.nodes.toSorted((a, b) => evictionsOn(b) - evictionsOn(a))) {
      const nodes = least.nodes.filter((member) => member !== spared);
      const fewer = nodes.length > 0 ? consolidate(nodes, staying) : undefined;
      if (fewer && fewer.saving >= least.saving && bestFirst(fewer, least) < 0 && holds(fewer)) least = fewer;
    }
    return least;
  }

  const bound = new PriceBound(staying, scope);
  let best: Consolidation | undefined;
  const isBetter = (other: Consolidation): boolean => !best || bestFirst(other, best) < 0;
  /** Undefined if the bound shows that the nodes cannot be replaced for a net saving of `net`. */
  function likelyGain({ nodes, usesRoom }: Trial, net: number): number | undefined {
    if (usesRoom && mayBePromoted(nodes)) return Number.POSITIVE_INFINITY;
    const budget = budgetFor(net, { nodes, usesRoom }, history, scope);
    const least = bound.leastPrice(nodes, usesRoom, budget);
    return roundedMoney(least) <= budget ? budget - least * (1 + PACKING_LOSS) : undefined;
  }
  // While new pods come, new nodes alone can be the better buy, as their saving lasts longer.
  const trials = setsToTry(bound.mostWastefulFirst(candidates.map(({ member }) => member)))
    .flatMap((nodes) => (history.isRoomSpare ? [true] : [true, false]).map((usesRoom) => ({ nodes, usesRoom })))
    .flatMap((trial) => {
      const gain = likelyGain(trial, 0);
      return gain === undefined ? [] : { ...trial, gain };
    })
    .sort((a, b) => b.gain - a.gain || 0)
    .values()
    .filter((trial) => !best || likelyGain(trial, best.isPreferred ? Number.POSITIVE_INFINITY : best.net) !== undefined)
    .take(history.isSteady ? MOST_SIMULATIONS : MOST_WHILE_CHANGING);
  const tooTight: Consolidation[] = [];
  for (const { nodes, usesRoom } of trials) {
    const found = consolidate(nodes, usesRoom ? staying : []);
    if (!found || !isBetter(found)) continue;
    if (holds(found)) best = found;
    else tooTight.push(found);
  }
  const loosened = tooTight.filter(isBetter).sort(bestFirst).slice(0, MOST_REPEATED).map(withMargin);
  const whole = [best, ...loosened].filter((each) => each !== undefined).sort(bestFirst)[0];
  return whole && history.isRoomSpare && !whole.isPreferred ? trimmed(whole) : whole;
}
