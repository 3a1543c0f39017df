// What it would take to replace one set of nodes, and whether that holds once the scheduler places the pods.

import { sumResources } from '../../../model/quantity.ts';
import { sumOf } from '../../../model/sum.ts';
import { priceOfGrowth, withinPrice } from '../../provision/growth.ts';
import type { Pool } from '../../provision/pools.ts';
import { podsToEvict } from '../../simulation/occupants.ts';
import type { Member } from '../../state/fleet.ts';
import { roundedMoney } from '../../state/prices.ts';
import {
  holdsWhenSpread,
  pacedOrder,
  type ReplacementScope,
  type Simulated,
  simulateReplacement,
} from '../replacement-simulation.ts';
import { asEvicted, type Trial } from '../spreading.ts';
import type { ConsolidationHistory } from './history.ts';
import { landsWell } from './landing.ts';
import { budgetFor, type Offer, priceOf } from './payback.ts';
import { shareOf } from './price-bound.ts';

export interface Swap extends Simulated, Offer {
  /** The priority list likes the new nodes better. */
  readonly isPreferred: boolean;
  /** The nodes whose room it could use. */
  readonly homes: readonly string[];
  /** The share by which its pods were overstated. */
  readonly margin?: number;
}

/** A paced drain takes a run for each kind of pod. */
const MOST_PACED = 8;

/** Only the offerings within the budget, as a pool's hundreds of others make a simulation slow. */
const affordable = (pools: readonly Pool[], budget: number): Pool[] =>
  pools.map((pool) => ({ ...pool, offerings: pool.offerings.filter(({ hourlyPrice = 0 }) => hourlyPrice <= budget) }));

/** Each node's price, for the share of it that the moved pods take. */
const priceOfRoom = ({ reserved }: Simulated, { fleet }: ReplacementScope): number =>
  sumOf(fleet.nodes, ({ node, hourlyPrice = 0 }) => {
    const requests = reserved?.get(node.name)?.map(({ spec }) => spec.requests);
    return requests ? hourlyPrice * shareOf(node.allocatable, sumResources(requests)) : 0;
  });

export class Swaps {
  readonly #staying: readonly string[];
  readonly #history: ConsolidationHistory;
  readonly #scope: ReplacementScope;
  readonly #topRank: number;

  /** `staying` may take the moved pods. */
  constructor(staying: readonly string[], history: ConsolidationHistory, scope: ReplacementScope) {
    this.#staying = staying;
    this.#history = history;
    this.#scope = scope;
    this.#topRank = Math.max(...scope.pools.map(({ name }) => scope.priorities.rankOf(name)));
  }

  mayBePromoted(nodes: readonly Member[]): boolean {
    return this.#rankAmong(nodes) < this.#topRank;
  }

  /** Never buys in a group that the priority list likes less, or the next run would move the pods back. */
  of(nodes: readonly Member[], homes: readonly string[], margin?: number): Swap | undefined {
    const [history, scope] = [this.#history, this.#scope];
    const pools = this.mayBePromoted(nodes)
      ? scope.pools
      : affordable(scope.pools, budgetFor(0, { nodes }, history, scope));
    const simulated =
      scope.lifecycle.minimums.allows(nodes) && simulateReplacement(nodes, { homes, margin }, { ...scope, pools });
    if (!simulated || simulated.shortfall) return undefined;
    const rank = this.#rankAmong(nodes);
    const promotions = simulated.launches.map(({ group }) => scope.priorities.rankOf(group) - rank || 0);
    if (promotions.some((step) => step < 0)) return undefined;
    // Rounded, so that of equal savings the one with the fewest nodes wins.
    const price = priceOfGrowth(simulated.launches, Number.NaN);
    const saving = roundedMoney(priceOf(nodes) - price) || 0;
    const isPreferred = promotions.length > 0 && promotions.every((step) => step > 0);
    // Whichever offerings the cloud picks, most of the saving is left.
    const launches = withinPrice(simulated.launches, Math.max(0, saving / price / 4) || 0);
    if (!history.allows(saving)) return undefined;
    return {
      ...simulated,
      launches,
      nodes,
      saving,
      roomPrice: priceOfRoom(simulated, scope),
      isPreferred,
      homes,
      margin,
    };
  }

  /** Whether its pods find nodes when they are spread out. On a busy cluster, those that go to free room must land well. */
  holds(swap: Swap): boolean {
    const { nodes, usesRoom, isPreferred } = swap;
    if (!usesRoom || isPreferred || this.#history.isRoomSpare) return this.#fits(swap);
    return this.#fits(swap, (moves) => landsWell(nodes, moves, this.#scope));
  }

  /**
   * Without the nodes that may as well stay and take the others' pods in their free room: the same saving for fewer
   * evictions. Undefined if the pods would then land badly, as no node is replaced with its like only to attract them.
   */
  trimmed(whole: Swap): Swap | undefined {
    if (whole.isPreferred) return whole;
    const evictionsOn = (member: Member): number => podsToEvict(member, this.#scope).length;
    let least = whole;
    for (const spared of whole.nodes.toSorted((a, b) => evictionsOn(b) - evictionsOn(a)))
      least = this.#sparing(spared, least, whole.margin) ?? least;
    return least === whole || this.holds(least) ? least : undefined;
  }

  #sparing(spared: Member, swap: Swap, margin: number | undefined): Swap | undefined {
    const nodes = swap.nodes.filter((member) => member !== spared);
    const used = new Set([...swap.homes, spared.node.name]);
    const homes = this.#staying.filter((name) => this.#history.isRoomSpare || used.has(name));
    return new Set(nodes.length > 0 ? [undefined, margin] : [])
      .values()
      .map((each) => this.of(nodes, homes, each))
      .find((fewer) => fewer && fewer.saving >= swap.saving && this.#fits(fewer));
  }

  #fits({ nodes, launches }: Swap, accepts?: Trial['accepts']): boolean {
    const scope = this.#scope;
    const trial = { leaving: nodes, launches };
    if (holdsWhenSpread({ ...trial, accepts }, scope)) return true;
    if (nodes.some((member) => podsToEvict(member, scope).length > MOST_PACED)) return false;
    // A drain is paced only for lack of room, and begins only if the room is there for the largest pods first.
    return (
      pacedOrder(trial, scope) === asEvicted && (!accepts || pacedOrder({ ...trial, accepts }, scope) === asEvicted)
    );
  }

  #rankAmong(nodes: readonly Member[]): number {
    return Math.max(...nodes.map(({ group }) => this.#scope.priorities.rankOf(group.name)));
  }
}
