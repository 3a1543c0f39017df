import type { Pod } from '../../../model/pod.ts';
import { sumOf } from '../../../model/sum.ts';
import type { Millis } from '../../../model/time.ts';
import { podsToEvict } from '../../simulation/occupants.ts';
import type { SimulationScope } from '../../simulation/simulation.ts';
import type { Member } from '../../state/fleet.ts';
import { roundedMoney } from '../../state/prices.ts';
import { type ConsolidationHistory, horizonOf } from './history.ts';
import { movesOf } from './moves.ts';

/** How many horizons ahead old pods can be judged. */
const MOST_HORIZONS = 6;
const FEW_PODS = 4;

export const priceOf = (members: readonly Member[]): number =>
  members.reduce((sum, { hourlyPrice = Number.NaN }) => sum + hourlyPrice, 0);

/** What has lasted some time is likely to last about as long again. Old pods on one node say nothing for another's. */
export function expectedStay(nodes: readonly Member[], scope: SimulationScope): Millis {
  const meanAge = (pods: readonly Pod[]): Millis => sumOf(pods, (pod) => scope.now - pod.createdAt) / pods.length;
  return Math.min(...nodes.map((member) => meanAge(podsToEvict(member, scope))));
}

/** The first pod to end can undo a saving. So beyond the horizon the youngest counts, and for less among many. */
function horizonFor(pods: readonly Pod[], { settings, now }: SimulationScope): Millis {
  const horizon = horizonOf(settings);
  const youngest = now - pods.reduce((latest, { createdAt }) => Math.max(latest, createdAt), 0);
  return Math.max(horizon, Math.min(MOST_HORIZONS * horizon, youngest * Math.min(1, FEW_PODS / pods.length)));
}

export interface Offer {
  readonly nodes: readonly Member[];
  /** An hour. Zero when a price is unknown. */
  readonly saving: number;
  readonly usesRoom?: boolean;
}

/** The cost of evicting the nodes' pods, for each hour that the saving should last. */
function evictionCost(
  { nodes, usesRoom }: Omit<Offer, 'saving'>,
  history: ConsolidationHistory,
  scope: SimulationScope,
): number {
  if (history.isSteady) return 0;
  const { settings } = scope;
  const pods = nodes.flatMap((member) => podsToEvict(member, scope));
  // Any new pod may want that room, and would then wait for the node to be bought back. A falling workload may turn.
  const longest = usesRoom || history.isRoomSpare ? history.roomLasts : horizonFor(pods, scope);
  const lasts = Math.min(expectedStay(nodes, scope), longest);
  const evictions = sumOf(pods, (pod) => 2 ** movesOf(pod, scope));
  return (evictions * history.hourlyPerPod * settings['consolidate-after']) / lasts;
}

const leastSaving = (nodes: readonly Member[], { settings }: SimulationScope): number =>
  roundedMoney(priceOf(nodes) * settings['consolidation-min-saving']);

/** The hourly saving less the cost of the evictions. Worth having above zero. */
export function netSaving(offer: Offer, history: ConsolidationHistory, scope: SimulationScope): number {
  const { nodes, saving } = offer;
  return saving > 0 && saving >= leastSaving(nodes, scope) ? saving - evictionCost(offer, history, scope) : 0;
}

/** The most that new nodes may cost an hour for a net saving of `net`. NaN when a price is unknown. */
export function budgetFor(
  net: number,
  offer: Omit<Offer, 'saving'>,
  history: ConsolidationHistory,
  scope: SimulationScope,
): number {
  const { nodes } = offer;
  return roundedMoney(priceOf(nodes) - Math.max(leastSaving(nodes, scope), net + evictionCost(offer, history, scope)));
}
