// Words for why a pod may not be evicted.

import { MARKS } from '../../model/node.ts';
import type { NodeReason } from '../../model/reasons/nodes.ts';
import { deploymentIdOf } from '../../model/surge.ts';
import { count, listOf, truncate } from '../../model/text.ts';
import { formatDuration } from '../../model/time.ts';
import type { EvictionBlocker } from '../disruption/blockers.ts';
import { budgetId } from '../disruption/budgets.ts';
import { SAFE_TO_EVICT, SAFE_VOLUMES } from '../disruption/pod-rules.ts';
import type { PlanContext } from '../state/fleet.ts';
import { OPT_OUT } from './surges.ts';
import type { Wording } from './wording.ts';

const MARK_SAFE = `annotate it ${SAFE_TO_EVICT}=true`;

export const EVICTION_WORDING: Wording<EvictionBlocker, NodeReason, PlanContext> = {
  PodNotSafeToEvict: ({ pod, annotation }) => [
    `Pod ${pod.id} is annotated ${annotation}=${truncate(pod.annotations[annotation] ?? '', 100)}.`,
    'Wait for the pod to end, or remove the annotation.',
  ],
  PodWithoutController: ({ pod: { id, controller } }) => {
    if (!controller) return [`Pod ${id} has no controller to recreate it.`, `Delete the pod, or ${MARK_SAFE}.`];
    const fix = `Turn skip-nodes-with-custom-controller-pods off, or ${MARK_SAFE}.`;
    return [`Pod ${id} belongs to a ${controller.kind}, which may not recreate it.`, fix];
  },
  TooFewReplicas: ({ pod, replicas }, { settings }) => [
    `The controller of pod ${pod.id} has ${count(replicas, 'pod')}, and min-replica-count is ${settings['min-replica-count']}.`,
    'Add replicas, or lower min-replica-count.',
  ],
  SystemPod: ({ pod }, { settings }) => [
    `System pod ${pod.id} has no disruption budget, and is under ${formatDuration(settings['blocking-system-pod-distruption-timeout'])} old.`,
    'Give it a PodDisruptionBudget, or turn skip-nodes-with-system-pods off.',
  ],
  PodHasLocalStorage: ({ pod, volumes }) => [
    `Pod ${pod.id} would lose its local storage in ${listOf(volumes)}.`,
    `If it may be lost, annotate the pod ${SAFE_VOLUMES}=${pod.spec.localVolumes.join(',')}.`,
  ],
  HasResourceClaims: ({ pod, obstacle }) => {
    const message = `Pod ${pod.id} has dynamic resource claims that may fit nowhere else. ${obstacle.message}`;
    return ['PodCannotBeJudged', [message, 'Move the pod yourself.']];
  },
  BudgetsOverlap: ({ pod, budgets }) => [
    `Pod ${pod.id} is under the disruption budgets ${listOf(budgets.map(budgetId).sort())}, and the Eviction API refuses a pod with more than one.`,
    'Change their selectors so that one selects it.',
  ],
  UndecodableBudget: ({ pod, budget }) => {
    const message = `The disruption budget ${pod.namespace}/${budget} could not be read, and may protect pod ${pod.id}.`;
    return ['OddObject', [message, 'Correct or delete the budget.']];
  },
  BudgetSpent: ({ pod, budget, isRecovering }) => {
    const { disruptionsAllowed: allowed, currentHealthy, desiredHealthy, expectedPods } = budget;
    const which = `Pod ${pod.id} is under the disruption budget ${budgetId(budget)}, which allows`;
    const patience = 'Wait for the moved pods to become Ready.';
    if (allowed > 0) return [`${which} ${count(allowed, 'eviction')}, which this or other drains take.`, patience];
    const none = `${which} no eviction (${currentHealthy} healthy, ${desiredHealthy} required)`;
    if (isRecovering) return [`${none} until it has recovered from Davit’s own drain.`, patience];
    const lacksHealth = Math.max(currentHealthy, desiredHealthy) < expectedPods;
    return [`${none}.`, `${lacksHealth ? 'Get all its pods Ready' : 'Add replicas'}, or loosen the budget.`];
  },
  LongRunningJob: ({ pod, ranFor }, { settings }) => [
    `Pod ${pod.id} of Job ${pod.controller?.name} has run for ${formatDuration(ranFor)}, and keep-jobs-after is ${formatDuration(settings['keep-jobs-after'] ?? 0)}.`,
    `Wait for it to end, or ${MARK_SAFE}.`,
  ],
  GangMember: ({ pod, gang }) => [
    `Pod ${pod.id} is a member of ${gang}, whose other pods are of no use without it.`,
    `Wait for it to end, or ${MARK_SAFE}.`,
  ],
  PodStillTerminating: ({ pod, annotation }) => {
    const why = annotation ? `it is annotated ${annotation}` : 'a drain would time out first';
    return [`Pod ${pod.id} is still terminating, and ${why}.`, 'Wait for the pod to end.'];
  },
  CannotSurge: ({ pod }) => [
    `Pod ${pod.id} is to get a successor first (surge-before-eviction), but its Deployment ${deploymentIdOf(pod)}, or a pod of that, could not be read.`,
    `Apply the role davit-surge, which \`davit doctor\` checks, or ${OPT_OUT}.`,
  ],
  PodComesBack: ({ pod }) => [
    `Pod ${pod.id} tolerates the taint ${MARKS.draining.key}, and it or another replica was placed on the node while it was being drained.`,
    'Narrow the pod’s tolerations, so that a drain can keep it off.',
  ],
};
