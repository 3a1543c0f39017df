// Nodes that are to be replaced whatever it costs: which they are, and how far each has come.

import { hasMark } from '../../model/node.ts';
import type { Fleet, FleetNode, Member, PlanContext } from '../state/fleet.ts';
import type { NodeBlocker } from './blockers.ts';
import { isLongShot } from './failed-lately.ts';
import { isGoing, type Lifecycle, type NodeDecision } from './lifecycle.ts';
import type { Due, Method } from './method.ts';

export type DueNode = Due & { readonly method: string };

/** In the order of their turns: by method, and then oldest first. */
export type DueNodes = ReadonlyMap<FleetNode, DueNode>;

/** Of the methods that want a node, the first has it, unless that one holds it back and another does not. */
export function dueNodes(methods: readonly Method[], context: PlanContext): DueNodes {
  const oldestFirst = (a: Due, b: Due): number => a.member.node.createdAt - b.member.node.createdAt;
  const all = methods.flatMap(
    ({ name, findDue }) =>
      findDue?.(context)
        .sort(oldestFirst)
        .map((each) => ({ ...each, method: name })) ?? [],
  );
  const due = new Map<FleetNode, DueNode>();
  for (const each of all.sort((a, b) => Number(!!a.hold) - Number(!!b.hold)))
    if (!due.has(each.member)) due.set(each.member, each);
  return due;
}

/** What ends with Davit's own work in hand. */
const isQueued = (blocker: NodeBlocker): boolean =>
  blocker.kind === 'GrowthComesFirst' ||
  blocker.kind === 'GangComesFirst' ||
  blocker.kind === 'OneAtATime' ||
  (blocker.kind === 'WaitingForTurn' && blocker.busy > 0) ||
  (blocker.kind === 'BudgetSpent' && blocker.isRecovering);

const PASSING: readonly NodeBlocker['kind'][] = [
  'QuietHours',
  'UnneededWaiting',
  'MovedLately',
  'UnreadyWaiting',
  'UnhealthyWaiting',
  'CoolingDown',
  'MemoryIsNew',
  'BeingVerified',
  'NotChecked',
  'WantedByPendingPods',
  'TakesMovedPods',
];

/** A `Queued` node waits for Davit, a `Waiting` one for time to pass, and a `Blocked` one perhaps for a person. */
export function standingOf(decision: NodeDecision): 'UnderWay' | 'Queued' | 'Waiting' | 'Blocked' {
  const { blockers, disruption } = decision;
  if (isGoing(decision) || (disruption?.replacement && disruption.phase !== 'Cancelled')) return 'UnderWay';
  if (blockers.every(isQueued)) return 'Queued';
  return blockers.every((each) => isQueued(each) || PASSING.includes(each.kind)) ? 'Waiting' : 'Blocked';
}

const isAdvancing = (decision: NodeDecision | undefined): boolean =>
  decision !== undefined && ['UnderWay', 'Queued'].includes(standingOf(decision));

/** Whether due nodes are being replaced, or will be as soon as Davit gets to them. */
export const areAdvancing = (due: DueNodes, lifecycle: Lifecycle): boolean =>
  due.keys().some((member) => isAdvancing(lifecycle.decisionOn(member)));

/** Of a node that only queues for its replacement, nobody has looked whether it can be replaced at all. */
const isInHand = (decision: NodeDecision): boolean =>
  isAdvancing(decision) && (decision.disruption !== undefined || isGoing(decision));

/**
 * The unneeded mark makes the scheduler fill other nodes first, so that a pod is not moved once for each due node.
 * Only a replacement that is likely to happen adds marks. Otherwise nodes that cannot be replaced would gain and lose
 * them with every scale-up, every removal, and every try of a group whose VMs fail.
 */
export function steerPodsAway(due: DueNodes, lifecycle: Lifecycle, fleet: Fleet): void {
  const decisions = [...due.keys()].flatMap((member) => lifecycle.decisionOn(member) ?? []);
  const inHand = decisions.filter(isInHand);
  const isDoubtful = ({ disruption }: NodeDecision): boolean =>
    disruption?.phase === 'WaitingForCapacity' && isLongShot(disruption.replacement?.bought ?? {}, fleet);
  if (inHand.length > 0 && inHand.every(isDoubtful)) {
    for (const decision of inHand) lifecycle.decide({ ...decision, keepsMarks: true });
    return;
  }
  for (const { member } of due.values()) {
    const decision = lifecycle.decisionOn(member);
    if (!decision || decision.disruption || decision.keepsMarks || !mayMark(member)) continue;
    if (inHand.length > 0 || hasMark(member.node, 'unneeded')) lifecycle.wait(member, decision.blockers);
  }
}

const mayMark = ({ health, group }: Member): boolean => health === 'ready' && !group.blockers.drain;
