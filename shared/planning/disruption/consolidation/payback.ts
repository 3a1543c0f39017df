import type { Pod } from '../../../model/pod.ts';
import { sumOf } from '../../../model/sum.ts';
import type { Millis } from '../../../model/time.ts';
import { podsToEvict } from '../../simulation/occupants.ts';
import type { Member } from '../../state/fleet.ts';
import { roundedMoney } from '../../state/prices.ts';
import type { DisruptionScope } from '../scope.ts';
import { type ConsolidationHistory, horizonOf } from './history.ts';
import { evictionWeightOf, runsSince } from './moves.ts';

/** How many horizons ahead old pods can be judged. */
const MOST_HORIZONS = 6;
const FEW_PODS = 4;
/** On a busy cluster, new pods would use free room for about this share of the time. */
const ROOM_IN_USE = 0.7;

export const priceOf = (members: readonly Member[]): number =>
  members.reduce((sum, { hourlyPrice = Number.NaN }) => sum + hourlyPrice, 0);

/** What has lasted some time is likely to last about as long again. Old pods on one node say nothing for another's. */
export function expectedStay(nodes: readonly Member[], scope: DisruptionScope): Millis {
  const meanAge = (pods: readonly Pod[]): Millis =>
    sumOf(pods, (pod) => scope.now - runsSince(pod, scope)) / pods.length;
  return Math.min(...nodes.map((member) => meanAge(podsToEvict(member, scope))));
}

/** The first pod to end can undo a saving. So beyond the horizon the youngest counts, and for less among many. */
function horizonFor(pods: readonly Pod[], scope: DisruptionScope): Millis {
  const horizon = horizonOf(scope.settings);
  const youngest = scope.now - pods.reduce((latest, pod) => Math.max(latest, runsSince(pod, scope)), 0);
  return Math.max(horizon, Math.min(MOST_HORIZONS * horizon, youngest * Math.min(1, FEW_PODS / pods.length)));
}

export interface Offer {
  readonly nodes: readonly Member[];
  /** An hour. Zero when a price is unknown. */
  readonly saving: number;
  readonly usesRoom?: boolean;
  /** What the free room that it fills costs an hour. */
  readonly roomPrice?: number;
}

/** The cost of evicting the nodes' pods and of filling room, for each hour that the saving should last. */
function disruptionCost(
  { nodes, usesRoom, roomPrice = 0 }: Omit<Offer, 'saving'>,
  history: ConsolidationHistory,
  scope: DisruptionScope,
): number {
  if (history.isSteady) return 0;
  const { settings } = scope;
  const pods = nodes.flatMap((member) => podsToEvict(member, scope));
  const evictions = sumOf(pods, (pod) => evictionWeightOf(pod, scope));
  const stay = expectedStay(nodes, scope);
  const over = (longest: Millis): number =>
    (evictions * history.hourlyPerPod * settings['consolidate-after']) / Math.min(stay, longest);
  // A falling workload may turn.
  if (history.isRoomSpare) return over(history.roomLasts);
  const ahead = horizonFor(pods, scope);
  if (!usesRoom) return over(ahead);
  // Any new pod may want that room. Only old pods stay long enough to make up for what the new ones then cost.
  return Math.min(over(history.roomLasts), over(ahead - horizonOf(settings)) + ROOM_IN_USE * roomPrice);
}

const leastSaving = (nodes: readonly Member[], { settings }: DisruptionScope): number =>
  roundedMoney(priceOf(nodes) * settings['consolidation-min-saving']);

/** The hourly saving less the cost of the disruption. Worth having above zero. */
export function netSaving(offer: Offer, history: ConsolidationHistory, scope: DisruptionScope): number {
  const { nodes, saving } = offer;
  return saving > 0 && saving >= leastSaving(nodes, scope) ? saving - disruptionCost(offer, history, scope) : 0;
}

/** The most that new nodes may cost an hour for a net saving of `net`. NaN when a price is unknown. */
export function budgetFor(
  net: number,
  offer: Omit<Offer, 'saving'>,
  history: ConsolidationHistory,
  scope: DisruptionScope,
): number {
  const { nodes } = offer;
  return roundedMoney(
    priceOf(nodes) - Math.max(leastSaving(nodes, scope), net + disruptionCost(offer, history, scope)),
  );
}
