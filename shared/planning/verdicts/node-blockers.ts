// Words for what keeps a node, and for each step of its removal.

import { isVirtual } from '../../model/node.ts';
import type { Verdict } from '../../model/plan.ts';
import type { Pod } from '../../model/pod.ts';
import { describeAmount } from '../../model/quantity.ts';
import type { NodeReason } from '../../model/reasons/nodes.ts';
import { WHOLE_LIST } from '../../model/snapshot.ts';
import { isReleased } from '../../model/surge.ts';
import { count, listOf, percent, sentences } from '../../model/text.ts';
import { formatDuration, formatInstant } from '../../model/time.ts';
import type { NodeBlocker, Shortfall } from '../disruption/blockers.ts';
import { budgetId } from '../disruption/budgets.ts';
import { DELETION_TIME } from '../disruption/lifecycle.ts';
import type { FleetGroup, PlanContext } from '../state/fleet.ts';
import { EVICTION_WORDING } from './evictions.ts';
import { describeGroupBlocker, GROUP_WORDING } from './groups.ts';
import { describeUnplaced, RAISE_STEPS } from './pods.ts';
import { describeOutage, describeSurge, OPT_OUT } from './surges.ts';
import { asSubject, groupCalled, mention, timeOf, type Wording, type Words, word } from './wording.ts';

const idsOf = (pods: readonly Pod[]): string => listOf(pods.map(({ id }) => id));

/** What raises a group's minimum above its own, and how to lower it again. */
export function describeMinimum({ cloud, minimum: { scheduledUntil, freeShare } }: FleetGroup): {
  by?: string;
  fix: string;
} {
  if (scheduledUntil)
    return {
      by: `by a schedule until ${formatInstant(scheduledUntil)}`,
      fix: 'Lower min-size in the setting schedules.',
    };
  if (freeShare) return { by: `to keep ${percent(freeShare)} free`, fix: 'Lower the share in the setting headroom.' };
  return { fix: `Lower the minimum of ${mention(cloud)}.` };
}

function describeShortfall(shortfall: Shortfall, context: PlanContext): string {
  if (shortfall.kind === 'NoStepsLeft') return 'This run reached max-planning-steps before it had planned that.';
  if (shortfall.kind === 'CannotGrow') {
    const { blocker } = shortfall;
    const name = 'group' in blocker ? blocker.group : undefined;
    const group = typeof name === 'string' ? groupCalled(name, context.fleet) : undefined;
    return describeGroupBlocker(blocker, group).message;
  }
  const verdict = describeUnplaced(shortfall, context);
  return (verdict.groups[0] ?? verdict).message;
}

const NOT_CHECKED: Record<'RunningPods' | 'StepsForPendingPods' | 'Steps', Words> = {
  RunningPods: ['This run had no cause to read the pods on it.'],
  StepsForPendingPods: [
    'Some pending pods were too much work for this run to plan, and they may need its room.',
    RAISE_STEPS,
  ],
  Steps: ['This run reached max-planning-steps before it could tell whether its pods fit elsewhere.', RAISE_STEPS],
};
const DELETING = {
  Due: 'It is drained, and its VM is to be deleted.',
  Sent: 'Its VM is being deleted.',
  InDoubt: `Its VM may already be being deleted. If it still runs ${formatDuration(DELETION_TIME)} after the mark, the node is given back.`,
};
const VM_STATES = { Gone: 'no longer exists', Parked: 'is stopped or on standby', Stopping: 'is being deleted' };
const HAPPENED = { add: 'grew', delete: 'lost a node', failure: 'failed to remove a node' };

export const describeProtection = ({ annotation }: { annotation: string }): string =>
  `It is annotated ${annotation}=true.`;

const WORDING: Wording<NodeBlocker, NodeReason, PlanContext> = {
  ...GROUP_WORDING,
  ...EVICTION_WORDING,
  NoGroup: ({ node }, { fleet }) => {
    if (isVirtual(node)) return ['It is a virtual node, and has no VM to remove.'];
    if (node.providerID === undefined)
      return ['It has no providerID, so its VM cannot be found.', 'Run the cloud controller manager.'];
    const unreadable = listOf(fleet.unreadable.map(({ name }) => name));
    if (unreadable) return [`It is in no group that could be read; ${unreadable} could not be.`];
    return ['Its VM is in none of the groups that Davit knows.', 'If Davit should manage it, opt its group in.'];
  },
  VmGone: ({ state, node }) => [`Its VM ${state === 'Gone' ? `${node.providerID} ` : ''}${VM_STATES[state]}.`],
  SharedVm: ({ node, others }) => [
    `Its providerID ${node.providerID} is also that of ${listOf(others.toSorted())}.`,
    'Delete the Node that is left over, or correct the kubelets’ --provider-id.',
  ],
  Starting: () => ['It is still starting.'],
  NeverReady: () => ['It registered, but never became Ready, or failed at once.'],
  NotChecked: ({ lacks }) => NOT_CHECKED[lacks],
  ScaleDownDisabled: ({ setting }) => [`The setting ${setting} is off.`, 'Turn it on.'],
  ClusterUnhealthy: ({ unready, nodes }, { settings }) => [
    `${unready} of ${count(nodes, 'node')} are NotReady, above max-total-unready-percentage (${percent(settings['max-total-unready-percentage'] / 100)}), so no node is removed.`,
    'Check the network and the control plane.',
  ],
  Protected: (blocker) => [describeProtection(blocker), 'Remove the annotation.'],
  RemovalRefused: ({ group, refusal }, { fleet }) => {
    const message = `The last deletion in ${mention(groupCalled(group, fleet))} was refused, so draining another node would be in vain. ${refusal}`;
    const fix =
      'Correct what the cloud names. If it never deletes this group’s VMs, raise the group’s minimum to its size.';
    return ['GroupHeld', [message, fix]];
  },
  OddObject: ({ object: { kind, namespace, name, message } }) =>
    name === WHOLE_LIST
      ? [
          `The objects of kind ${kind} could not be listed, and one of them may need this node: ${message}`,
          'Mend that API.',
        ]
      : [
          `${kind} ${namespace ? `${namespace}/` : ''}${name} on it could not be read.`,
          'Correct or delete that object.',
        ],
  Utilized: ({ resource, requested, offered, share, setting, threshold }) => [
    `Its pods request ${describeAmount(resource, requested)} of ${describeAmount(resource, offered)} ${resource} (${percent(share)}), and ${setting} is ${percent(threshold)}.`,
  ],
  WantedByPendingPods: ({ pods: [pod, ...more] }) =>
    pod?.controller?.kind === 'ProvisioningRequest'
      ? ['HeldForRequest', [`Its room is held for ProvisioningRequest ${pod.namespace}/${pod.controller.name}.`]]
      : [`Its room is needed for pending pod ${pod?.id}${more.length > 0 ? ` and ${more.length} more` : ''}.`],
  GangComesFirst: ({ pod, node }) => [
    'WaitingForTurn',
    [`Its drain waits, as pod ${pod.id} could land on node ${node}, whose room is held for a gang.`],
  ],
  HoldsHeadroom: ({ spareOf: group }) => {
    if (!group)
      return [
        'Without it there would be less free room than the setting headroom, or a CapacityBuffer, asks for.',
        'Lower the headroom.',
      ];
    const message = `${asSubject(group.cloud)} keeps ${count(group.spares.wanted, 'spare node')}, and this is one.`;
    return [message, 'Lower nodes in the setting headroom.'];
  },
  AtMinimum: ({ group, size, uncounted, othersGo }) => {
    const { by, fix } = describeMinimum(group);
    const has = othersGo ? `will be down to ${size} once other nodes have gone` : `has ${size}`;
    const beside = uncounted > 0 ? `, not counting ${uncounted} NotReady or cordoned` : '';
    return [
      `${asSubject(group.cloud)} has a minimum size of ${group.minimum.size}${by ? ` (${by})` : ''}, and ${has}${beside}.`,
      fix,
    ];
  },
  AtClusterMinimum: ({ total: { setting, unit, min }, left }) => [
    `Without it the cluster would have ${Math.floor(left)} ${unit}, and the minimum in ${setting} is ${min}.`,
    `Lower the minimum in ${setting}.`,
  ],
  RecheckTimeout: ({ until }) => [
    'Resting',
    [`The last try to remove it was cancelled. Davit checks it again at ${timeOf(until)}.`],
  ],
  BudgetOutnumbered: ({ budget, left, pods }) => {
    const message = `The disruption budget ${budgetId(budget)} allows ${count(left, 'more eviction')}, and ${count(pods, 'pod')} under it would have no node to go to.`;
    return ['BudgetSpent', [message, 'Loosen the budget, or scale the workload down before the group sleeps.']];
  },
  PodCannotBeJudged: ({ pod, obstacle }) => [`Pod ${pod.id} could not be scheduled again. ${obstacle.message}`],
  NoRoomElsewhere: ({ pod, others, nearest, surges }) => {
    if (others === 0) return [`Pod ${pod.id} has no other node to go to.`];
    const miss = nearest && `On ${nearest.node}, it ${nearest.misfit.describe()}.`;
    if (surges && nearest && ['PodAntiAffinity', 'TopologySpread'].includes(nearest.misfit.rule)) {
      const message = `While pod ${pod.id} still runs, its successor does not fit on the ${count(others, 'other node')} that could take pods.`;
      return [sentences(message, miss), `If it may stop before its successor starts, ${OPT_OUT}.`];
    }
    return [sentences(`Pod ${pod.id} does not fit on the ${count(others, 'other node')} that could take pods.`, miss)];
  },
  DrainWouldStall: ({ pod, budget }) => [
    `Its drain would stall. The topology spread of pod ${pod.id} lets its successor run only once the node has gone, and until then the disruption budget ${budgetId(budget)} allows no further eviction.`,
    'Set nodeTaintsPolicy: Honor on the spread constraint, raise its maxSkew, or loosen the budget.',
  ],
  ReplicasWouldPileUp: ({ pod, topologyKey }) => [
    `The replicas of pod ${pod.id} prefer to be apart by ${topologyKey}, and without this node half of them or more would be together.`,
    'Add replicas, or remove the preference if they may share.',
  ],
  TakesMovedPods: ({ from, wasBought }) => [
    wasBought
      ? `It was bought to replace node ${from}.`
      : `Its room is needed for the pods of node ${from}, which goes first.`,
  ],
  NoReplacement: ({ shortfall }, context) => [`It cannot be replaced yet: ${describeShortfall(shortfall, context)}`],
  UnhealthyWaiting: ({ isNew }, { settings }) => [
    isNew
      ? 'It is so new that another node might fail in the same way.'
      : `It is replaced once that has lasted ${formatDuration(settings['repair-after'])} (repair-after).`,
    'To replace it now, run `davit drain`.',
  ],
  RepairStopped: ({ unhealthy, nodes, group }, { settings, fleet }) => [
    `${unhealthy} of ${count(nodes, 'node')}${group ? ` of ${mention(groupCalled(group, fleet))}` : ''} are unhealthy, above max-unhealthy-percentage (${percent(settings['max-unhealthy-percentage'] / 100)}), so none is repaired.`,
    'Find what they have in common, such as an image or an add-on. `davit drain` still replaces a node.',
  ],
  DrainTakenBack: () => ['The request of `davit drain` was taken back.'],
  GrowthComesFirst: () => ['WaitingForTurn', ['It waits for a run in which no group has to grow and no pod waits.']],
  OneAtATime: () => [
    'WaitingForTurn',
    ['It waits its turn, as nodes are replaced one at a time.', 'To replace several at once, set disruption-budget.'],
  ],
  UnneededWaiting: ({ waited, time, setting }) => [
    `Unneeded for ${formatDuration(waited)} of ${formatDuration(time)} (${setting}).`,
  ],
  MovedLately: ({ pod }) => [
    'UnneededWaiting',
    [
      `Pod ${pod.id} has been moved several times lately, so it stays until its age is eight times consolidate-after.`,
      'Shorten consolidate-after.',
    ],
  ],
  LastRoom: ({ pod }) => [
    'UnneededWaiting',
    [
      `No other node has room for another pod like ${pod.id}, which started lately, so it stays empty for a while.`,
      'For a fixed wait, set scale-down-unneeded-time and leave consolidate-empty-after unset.',
    ],
  ],
  WouldKeepNodes: ({ nodes, wereMoved }) => [
    'UnneededWaiting',
    [
      `Its pods would land on ${listOf(nodes)}, which may soon be empty otherwise. ${wereMoved ? 'They were moved lately, and would have to move again.' : 'That would cost more than this node.'}`,
      'To remove it now, run `davit drain`.',
    ],
  ],
  UnreadyWaiting: ({ waited, time }) => [
    `NotReady for ${formatDuration(waited)} of ${formatDuration(time)} (scale-down-unready-time).`,
  ],
  CoolingDown: ({ group, after }, { settings, fleet }) => {
    const setting = `scale-down-delay-after-${after}` as const;
    return [
      `${asSubject(groupCalled(group, fleet))} ${HAPPENED[after]} less than ${formatDuration(settings[setting])} ago (${setting}).`,
    ];
  },
  BeingVerified: ({ group }) => ['CoolingDown', [`\`davit verify\` is trying a new node in group ${group}.`]],
  MemoryIsNew: (_, { settings }) => {
    const message = `Davit's memory is under ${formatDuration(settings['scale-down-delay-after-add'])} old, so it cannot rule out recent growth (scale-down-delay-after-add).`;
    return ['CoolingDown', [message]];
  },
  QuietHours: () => ['No removal starts during quiet-hours.'],
  WaitingForTurn: ({ limit, busy }, { settings }) => [
    `It waits its turn, with ${count(busy, 'other removal')} under way (${limit} is ${settings[limit]}).`,
    `To go faster, raise ${limit}.`,
  ],
  Chosen: ({ cause }) => [cause.reason, [cause.message]],
  WaitingForCapacity: ({ groups }) => [
    'Replacing',
    [
      groups.length > 0
        ? `It is drained once the new nodes of ${listOf(groups)} are Ready.`
        : 'The next run drains it.',
    ],
  ],
  Draining: ({ cause, evictions, volumes, left, terminating, deferred, held, hasBegun }, context) => {
    const { evict, lone } = evictions;
    const surge = describeSurge(evictions);
    const [outage, fix] = describeOutage(lone) ?? [];
    const message = sentences(
      cause?.message,
      left === 0 && 'Nothing on it needs to move, so it is to be removed.',
      volumes > 0 &&
        `Its VM is deleted once ${count(volumes, 'volume')} on it ${volumes === 1 ? 'is' : 'are'} detached, or after volume-detach-timeout.`,
      evict.length > 0 && `It is ${hasBegun ? 'being' : 'to be'} drained, with ${idsOf(evict)} to be evicted.`,
      outage,
      surge,
      deferred > 0 && `Davit moves ${count(deferred, 'more pod')} in a later run, so that all find room.`,
      terminating > 0 && `Waiting for ${count(terminating, 'pod')} to terminate.`,
      held && word(EVICTION_WORDING, held, context).message,
    );
    return [cause?.reason ?? (surge ? 'Surging' : 'Draining'), [message, fix]];
  },
  DrainTimedOut: ({ stalled, limit, pods }) => [
    `After ${formatDuration(stalled)} without progress (the limit is ${formatDuration(limit)}) it still runs ${idsOf(pods)}.`,
    pods.some(isReleased)
      ? 'Find out why their successors do not become Ready, or raise max-pod-eviction-time.'
      : 'Check their disruption budgets, or raise max-pod-eviction-time.',
  ],
  Deleting: ({ step }) => [DELETING[step]],
  PodLanded: ({ pod }) => ['Deleting', [`Pod ${pod.id} landed on it after it was drained.`]],
};

export const describeNodeBlocker = (blocker: NodeBlocker, context: PlanContext): Verdict<NodeReason> =>
  word(WORDING, blocker, context);
