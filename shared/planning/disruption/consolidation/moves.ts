import { hash } from 'node:crypto';
import type { Memory } from '../../../model/memory.ts';
import { hasMark } from '../../../model/node.ts';
import type { Pod } from '../../../model/pod.ts';
import { DAY, HOUR, type Instant } from '../../../model/time.ts';
import { podsToEvict } from '../../simulation/occupants.ts';
import type { SimulationScope } from '../../simulation/simulation.ts';
import type { Member, PlanContext } from '../../state/fleet.ts';
import { interruption } from '../methods/interruption.ts';
import type { RemovalScope } from '../removal-simulation.ts';
import { controllerKey, type DisruptionScope } from '../scope.ts';
import type { Wait } from '../waits.ts';
import { horizonOf } from './history.ts';

const HALF_LIFE = DAY;
/** Replicas come and go with their moves. A controller's only pod is the same one, however long ago it was moved. */
const LONE_HALF_LIFE = 3 * DAY;
/** A pod that is made later than this after a drain began was not made for it. */
const SUCCESSOR_WITHIN = HOUR;
const OFTEN = 3;
const FORGOTTEN_BELOW = 0.05;
/** About 90 kB of the memory. */
const MOST_REMEMBERED = 1000;

type Moves = NonNullable<Memory['moves']>;

const keyOf = (pod: Pod): string => hash('sha1', controllerKey(pod), 'base64url').slice(0, 10);

const faded = (entry: Moves[string] | undefined, now: Instant): number =>
  entry ? entry.perPod / 2 ** (Math.max(0, now - entry.at) / (entry.isLone ? LONE_HALF_LIFE : HALF_LIFE)) : 0;

/** How often the pod has been moved lately. No pod names its predecessor, so this is its controller's average. */
export const movesOf = (pod: Pod, { memory, now }: PlanContext): number => faded(memory.moves?.[keyOf(pod)], now);

/** How many evictions one of this pod counts as. A lone pod keeps its age when it moves, so nothing else holds it back. */
export function evictionWeightOf(pod: Pod, { memory, now }: PlanContext): number {
  const entry = memory.moves?.[keyOf(pod)];
  return (entry?.isLone ? 3 : 2) ** faded(entry, now);
}

/** A move says nothing of how long the work will last, so a lone pod is as old as the one whose place it took. */
export function runsSince(pod: Pod, { memory, replicas }: DisruptionScope): Instant {
  const { at = 0, since = pod.createdAt } = memory.moves?.[keyOf(pod)] ?? {};
  const mayFollow = since < pod.createdAt && pod.createdAt <= at + SUCCESSOR_WITHIN;
  return mayFollow && replicas().get(controllerKey(pod)) === 1 ? since : pod.createdAt;
}

/**
 * A plain scale-down weighs no evictions. It can pass a pod from one Job's node to the next, as each Job ends. So a pod
 * that has been moved often stays for a while where it last landed.
 */
export function restsAfterMoves(member: Member, scope: SimulationScope): Wait[] {
  const { settings, memory } = scope;
  if (!settings.consolidate || !memory.moves || member.health !== 'ready') return [];
  const [pod] = podsToEvict(member, scope)
    .filter((each) => Math.round(movesOf(each, scope)) >= OFTEN)
    .sort((a, b) => b.createdAt - a.createdAt);
  return pod ? [{ kind: 'MovedLately', pod, until: pod.createdAt + horizonOf(settings) }] : [];
}

/** Adds the pods of the drains that this plan begins. Those of an interrupted VM do not count, or they could not return to spot. */
export function rememberMoves(scope: RemovalScope): Moves | undefined {
  const { memory, replicas, now } = scope;
  const moved = scope.fleet.nodes
    .flatMap((member) => scope.lifecycle.decisionOn(member) ?? [])
    .filter(
      ({ member, disruption }) =>
        disruption?.step && disruption.method !== interruption.name && !hasMark(member.node, 'draining'),
    )
    .flatMap(({ member }) => podsToEvict(member, scope))
    .filter(({ controller }) => controller);
  const moves = { ...memory.moves };
  for (const pod of moved) {
    const sharers = replicas().get(controllerKey(pod)) ?? 1;
    const perPod = faded(moves[keyOf(pod)], now) + 1 / sharers;
    const ofLone = sharers === 1 && { isLone: true, since: runsSince(pod, scope) };
    moves[keyOf(pod)] = { perPod: Number(perPod.toPrecision(6)), at: now, ...ofLone };
  }
  const kept = Object.entries(moves)
    .filter(([, entry]) => faded(entry, now) >= FORGOTTEN_BELOW || now < entry.at + HALF_LIFE)
    .sort(([, a], [, b]) => faded(b, now) - faded(a, now))
    .slice(0, MOST_REMEMBERED);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
