import { MARKS, markedSince } from '../../model/node.ts';
import type { Pod } from '../../model/pod.ts';
import { isReleased } from '../../model/surge.ts';
import { DAY, type Instant, type Millis } from '../../model/time.ts';
import { tolerates } from '../../scheduling/rules/taints.ts';
import { matters, podsToEvict } from '../simulation/occupants.ts';
import { isExpendable } from '../simulation/simulation.ts';
import type { FleetNode } from '../state/fleet.ts';
import { goesAnyway } from '../state/notices.ts';
import type { EvictionBlocker, NodeBlocker } from './blockers.ts';
import { drainTime } from './budgets.ts';
import { controllerKey, type DisruptionScope } from './scope.ts';

type PodRule = (pod: Pod, scope: DisruptionScope) => EvictionBlocker | undefined;

export const SAFE_TO_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
export const SAFE_VOLUMES = 'cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes';
export const DO_NOT_DISRUPT = 'karpenter.sh/do-not-disrupt';
const REPLICATING = ['ReplicaSet', 'ReplicationController'];
const KNOWN_CONTROLLERS = [...REPLICATING, 'Job', 'StatefulSet'];

const annotatedUnsafe: PodRule = (pod) => {
  const safety = pod.annotations[SAFE_TO_EVICT]?.toLowerCase();
  const annotation = safety === 'false' || safety === 'on-completion' ? SAFE_TO_EVICT : DO_NOT_DISRUPT;
  const isSafe = annotation === DO_NOT_DISRUPT && (pod.annotations[annotation] ?? 'false').toLowerCase() === 'false';
  return isSafe ? undefined : { kind: 'PodNotSafeToEvict', pod, annotation };
};

const withoutController: PodRule = (pod, { settings }) => {
  const kind = pod.controller?.kind;
  const isRecreated =
    kind !== undefined && (KNOWN_CONTROLLERS.includes(kind) || !settings['skip-nodes-with-custom-controller-pods']);
  return isRecreated || isReleased(pod) ? undefined : { kind: 'PodWithoutController', pod };
};

const tooFewReplicas: PodRule = (pod, scope) => {
  const least = scope.settings['min-replica-count'];
  if (least === 0 || !REPLICATING.includes(pod.controller?.kind ?? '')) return undefined;
  const replicas = scope.replicas().get(controllerKey(pod)) ?? 0;
  return replicas < least ? { kind: 'TooFewReplicas', pod, replicas } : undefined;
};

const youngSystemPod: PodRule = (pod, { settings, budgets, now }) => {
  if (pod.namespace !== 'kube-system' || !settings['skip-nodes-with-system-pods']) return undefined;
  const until = pod.createdAt + settings['blocking-system-pod-distruption-timeout'];
  return now < until && budgets.selecting(pod).length === 0 ? { kind: 'SystemPod', pod, until } : undefined;
};

const localStorage: PodRule = (pod, { settings }) => {
  if (pod.spec.localVolumes.length === 0 || !settings['skip-nodes-with-local-storage']) return undefined;
  const expendable = new Set(pod.annotations[SAFE_VOLUMES]?.split(',').map((name) => name.trim()));
  const volumes = pod.spec.localVolumes.filter((name) => !expendable.has(name));
  return volumes.length > 0 ? { kind: 'PodHasLocalStorage', pod, volumes } : undefined;
};

export const isOfJob = ({ controller }: Pod): boolean => controller?.kind === 'Job';

/** How long a Job's pod has run. Evicting it throws that away. */
export const jobRunTime = (pod: Pod, now: Instant): Millis =>
  isOfJob(pod) && pod.phase !== 'Pending' ? Math.max(0, now - (pod.startedAt ?? pod.createdAt)) : 0;

const longRunningJob: PodRule = (pod, { settings, now }) => {
  const after = settings['keep-jobs-after'];
  if (after === undefined || pod.controller?.kind !== 'Job') return undefined;
  const ranFor = jobRunTime(pod, now);
  return ranFor >= after ? { kind: 'LongRunningJob', pod, ranFor } : undefined;
};

const dynamicResources: PodRule = (pod, { simulation: { layout } }) => {
  const obstacle = pod.spec.resourceClaims.length > 0 ? layout.obstacleFor(layout.classOf(pod)) : undefined;
  return obstacle?.kind === 'CannotJudge' ? { kind: 'HasResourceClaims', pod, obstacle } : undefined;
};

const gangMember: PodRule = (pod, { gangOf }) => {
  const gang = gangOf(pod);
  return gang === undefined ? undefined : { kind: 'GangMember', pod, gang };
};

const overlappingBudgets: PodRule = (pod, scope) => {
  const budgets = scope.budgets.selecting(pod);
  return budgets.length > 1 ? { kind: 'BudgetsOverlap', pod, budgets } : undefined;
};

const undecodableBudget: PodRule = (pod, { undecodableBudgets }) => {
  const budget = undecodableBudgets.get(pod.namespace)?.[0];
  return budget && { kind: 'UndecodableBudget', pod, budget: budget.name };
};

const unreadDeployment: PodRule = (pod, { settings, surges }) =>
  settings['surge-before-eviction'] && pod.ready && surges.obstacleTo(pod) === 'Unread'
    ? { kind: 'CannotSurge', pod }
    : undefined;

/** `safe-to-evict=true` and an expendable priority waive the cautions. Nothing waives these. */
const FIRM_RULES = [annotatedUnsafe, overlappingBudgets, undecodableBudget, dynamicResources];
/** As in Cluster Autoscaler, the annotation speaks for the pod, and not for how few replicas it leaves. */
const SAFE_RULES = [...FIRM_RULES, unreadDeployment, tooFewReplicas];
const ALL_RULES = [
  ...FIRM_RULES,
  unreadDeployment,
  withoutController,
  tooFewReplicas,
  youngSystemPod,
  localStorage,
  longRunningJob,
  gangMember,
];
/** Sleep means that replicas and system pods stop, so only what would be lost for good still keeps a node. */
const SLEEP_RULES = [...FIRM_RULES, withoutController, localStorage, longRunningJob, gangMember];
/** Scratch disks, work in progress and replicas end with the VM anyway, and an eviction starts their successors sooner. */
const DOOMED_RULES = [...FIRM_RULES, withoutController];

function rulesFor(pod: Pod, scope: DisruptionScope): readonly PodRule[] {
  if (isExpendable(pod, scope)) return FIRM_RULES;
  const isSafe = pod.annotations[SAFE_TO_EVICT]?.toLowerCase() === 'true';
  if (goesAnyway(scope.interruptions.get(pod.nodeName ?? ''))) return isSafe ? FIRM_RULES : DOOMED_RULES;
  if (!scope.sleepingNodes.has(pod.nodeName ?? '')) return isSafe ? SAFE_RULES : ALL_RULES;
  return isSafe || scope.settings['sleep-evicts-unmovable-pods'] ? FIRM_RULES : SLEEP_RULES;
}

/** Why a pod that needs eviction may not be evicted, whatever its budget has left. */
export function podBlockers(pod: Pod, scope: DisruptionScope): EvictionBlocker[] {
  const blockers: EvictionBlocker[] = [];
  for (const rule of rulesFor(pod, scope)) {
    const blocker = rule(pod, scope);
    if (blocker) blockers.push(blocker);
  }
  return blockers;
}

/** A terminating pod keeps its node if it is protected, or if a drain would time out before its grace period ends. */
export const terminationBlocker: PodRule = (pod, scope) => {
  const until = pod.deletionDeadline;
  if (until === undefined || !matters(pod, scope.now)) return undefined;
  const unsafe = annotatedUnsafe(pod, scope);
  const annotation = unsafe?.kind === 'PodNotSafeToEvict' ? unsafe.annotation : undefined;
  const outlastsDrain = until > scope.now + 2 * drainTime(scope);
  return unsafe || outlastsDrain ? { kind: 'PodStillTerminating', pod, annotation, until } : undefined;
};

export const budgetBlocker: PodRule = (pod, { budgets, recovering, surges }) => {
  const budget = budgets.chargedFor(pod);
  if (!budget || budgets.left(budget) > 0) return undefined;
  // A Ready successor is one healthy pod more, which a budget that is just met then allows to go.
  const isMet = budget.expectedPods > 0 && budget.currentHealthy >= budget.desiredHealthy;
  if (isMet && surges.applies(pod)) return undefined;
  return { kind: 'BudgetSpent', pod, budget, isRecovering: recovering.has(budget) };
};

/** A budget that has fewer evictions left than it has pods among these. */
export function outnumberedBudget(pods: readonly Pod[], { budgets }: DisruptionScope): NodeBlocker | undefined {
  for (const [budget, { length }] of Map.groupBy(pods, (pod) => budgets.chargedFor(pod))) {
    if (budget && length > budgets.left(budget))
      return { kind: 'BudgetOutnumbered', budget, left: budgets.left(budget), pods: length };
  }
  return undefined;
}

/**
 * A pod that tolerates the draining taint can be put straight back on its node, and evicting it again would never end.
 * So one that was made and placed there during a drain keeps the node for a day.
 */
export function returnedPods(member: FleetNode, scope: DisruptionScope): (EvictionBlocker & { until: Instant })[] {
  const { memory, now } = scope;
  const since = markedSince(member.node, 'draining');
  const taint = member.node.taints.find(({ key }) => key === MARKS.draining.key);
  // Looking up every pod's id is dear, and nearly always the memory has no timeout.
  if (!taint && !scope.hasTimeouts) return [];
  return podsToEvict(member, scope).flatMap((pod) => {
    const remembered = memory.resting[pod.id] ?? 0;
    if (now < remembered) return { kind: 'PodComesBack', pod, until: remembered };
    const cameBack = since !== undefined && pod.createdAt > since && taint && tolerates(pod.spec.tolerations, taint);
    return cameBack ? { kind: 'PodComesBack', pod, until: now + DAY } : [];
  });
}
