import { GROUP_REASONS } from './pods.ts';
import type { ReasonDocs } from './reason.ts';

const { NotManaged, NoMaximum, ControlPlane, Paused, OtherAutoscaler, GroupHeld } = GROUP_REASONS;

export const NODE_REASONS = {
  NoGroup: {
    cause: 'The node is in no group that Davit could read.',
    fix: 'Opt its group in, or check its providerID.',
  },
  SharedVm: {
    cause: 'Another Node has the same providerID.',
    fix: 'Delete the Node that is left over, or correct the kubelets’ --provider-id.',
  },
  NotManaged,
  NoMaximum,
  ControlPlane,
  Paused,
  OtherAutoscaler,
  GroupHeld,
  ScaleDownDisabled: {
    cause: 'A setting turns this kind of removal off.',
    fix: 'Change the setting that the message names.',
  },
  ClusterUnhealthy: {
    cause: 'Too many nodes are NotReady for any to be removed.',
    fix: 'Check the network and the control plane.',
  },
  NotChecked: {
    cause:
      'This run had no cause to read the running pods, or reached `max-planning-steps` before it could judge the node.',
    fix: 'A dry run always reads them. If the message names the setting, raise it.',
  },
  Starting: { cause: 'The node is not ready for pods yet.', fix: 'None.' },
  NeverReady: {
    cause:
      'The node registered but never became ready for pods, or failed within two minutes and has none. It is the reaper’s.',
    fix: 'See its VM’s verdict.',
  },
  Protected: { cause: 'An annotation on the node forbids its removal.', fix: 'Remove the annotation.' },
  OddObject: { cause: 'An object that may protect the node could not be read.', fix: 'Correct or delete the object.' },
  Utilized: {
    cause: 'The node’s requests reach the utilization threshold.',
    fix: 'Raise the threshold, or lower the requests.',
  },
  WantedByPendingPods: { cause: 'Pending pods need the node’s room.', fix: 'None.' },
  HeldForRequest: { cause: 'Its room is held for a ProvisioningRequest.', fix: 'None, or delete the request.' },
  AtMinimum: { cause: 'The group would fall below its minimum size.', fix: 'Lower the minimum.' },
  AtClusterMinimum: {
    cause: 'The cluster would fall below its least cores, memory or GPUs.',
    fix: 'Lower that setting.',
  },
  PodWithoutController: {
    cause: 'Nothing would recreate a pod on the node.',
    fix: 'Give it a controller, or annotate it `safe-to-evict: "true"`.',
  },
  TooFewReplicas: {
    cause: 'A pod’s controller has fewer pods than `min-replica-count`.',
    fix: 'Add replicas, or lower the setting.',
  },
  SystemPod: { cause: 'A young `kube-system` pod has no disruption budget.', fix: 'Give it a PodDisruptionBudget.' },
  PodNotSafeToEvict: {
    cause: 'An annotation on a pod forbids evicting it.',
    fix: 'Remove the annotation, or wait for the pod to end.',
  },
  PodHasLocalStorage: {
    cause: 'A pod would lose data on the node’s disk.',
    fix: 'List the volumes in `safe-to-evict-local-volumes`.',
  },
  PodCannotBeJudged: { cause: 'Davit cannot tell where else a pod would fit.', fix: 'Move the pod yourself.' },
  PodComesBack: {
    cause: 'A pod tolerates the draining taint, and landed on the node during its drain.',
    fix: 'Narrow the pod’s tolerations.',
  },
  LongRunningJob: {
    cause: 'A Job’s pod has run for longer than `keep-jobs-after`.',
    fix: 'Wait for it to end, or annotate it as safe to evict.',
  },
  GangMember: {
    cause: 'A pod on the node belongs to a running gang, which would stop without it.',
    fix: 'Wait for it to end, or annotate it as safe to evict.',
  },
  PodStillTerminating: {
    cause: 'A terminating pod is protected, or has a longer grace period than a drain waits.',
    fix: 'Wait for it to end.',
  },
  DrainWouldStall: {
    cause: 'A topology spread and a disruption budget together would stop the drain halfway.',
    fix: 'Set `nodeTaintsPolicy: Honor` on the spread constraint, or loosen either.',
  },
  ReplicasWouldPileUp: {
    cause: 'Half or more of some replicas that prefer to be apart would end up together.',
    fix: 'None, unless they may share: then remove the preference.',
  },
  BudgetSpent: {
    cause: 'A disruption budget allows no more evictions.',
    fix: 'If Davit’s own drain spent it, wait. Otherwise get its pods Ready, add replicas, or loosen it.',
  },
  BudgetsOverlap: {
    cause: 'Two disruption budgets select one pod, which the Eviction API refuses.',
    fix: 'Make their selectors disjoint.',
  },
  NoRoomElsewhere: {
    cause: 'A pod on the node fits on no node that stays.',
    fix: 'None, unless the rule that the message names is too strict.',
  },
  TakesMovedPods: { cause: 'Pods from a node that is to go will need this one’s room.', fix: 'None.' },
  Resting: { cause: 'The node’s last drain was cancelled.', fix: 'None; it is tried again later.' },
  UnneededWaiting: {
    cause: 'The node is unneeded, but not for long enough yet.',
    fix: 'Shorten `scale-down-unneeded-time`.',
  },
  UnreadyWaiting: {
    cause: 'The node is NotReady, but not for long enough yet.',
    fix: 'Shorten `scale-down-unready-time`.',
  },
  CoolingDown: {
    cause: 'Growth, a deletion or a failed removal was too recent.',
    fix: 'Shorten the delay that the message names.',
  },
  WaitingForTurn: {
    cause: 'As many nodes as allowed are being removed or replaced, or growth comes first.',
    fix: 'Raise the parallelism that the message names.',
  },
  QuietHours: { cause: 'No removal starts during `quiet-hours`.', fix: 'Wait, or change the setting.' },
  HoldsHeadroom: { cause: 'The node’s room is kept free on purpose.', fix: 'Lower `headroom`.' },
  Replacing: {
    cause:
      'The node is being replaced: by a cheaper or preferred one, or because it is old, outdated, unhealthy or named by `davit drain`.',
    fix: 'None.',
  },
  NoReplacement: {
    cause: 'The node is due to be replaced, but its replacement cannot be bought.',
    fix: 'Lift the limit that the message names.',
  },
  UnhealthyWaiting: {
    cause: 'A condition says that the node is unhealthy, but not for long enough yet, or the node is new.',
    fix: 'Shorten `repair-after`, or run `davit drain`.',
  },
  RepairStopped: {
    cause: 'So many nodes are unhealthy that new ones would probably be too.',
    fix: 'Find what they have in common, or raise `max-unhealthy-percentage`.',
  },
  DrainTakenBack: { cause: 'The request of `davit drain` was taken back, so the drain is cancelled.', fix: 'None.' },
  Interrupted: { cause: 'The cloud is about to take the node’s VM, so it is drained at once.', fix: 'None.' },
  Verifying: { cause: '`davit verify` added the node, and it goes when that is done.', fix: 'None.' },
  CannotSurge: {
    cause: '`surge-before-eviction` is on, and the Deployment of a pod on the node could not be read.',
    fix: 'Apply the role `davit-surge`, or annotate the pod `davit/surge=false`.',
  },
  Surging: { cause: 'Pods on the node are evicted once their successors are Ready.', fix: 'None.' },
  Draining: { cause: 'The node’s pods are being evicted.', fix: 'None.' },
  DrainTimedOut: {
    cause: 'The drain took too long, and is cancelled.',
    fix: 'Find out why the pods that the message names do not leave.',
  },
  Deleting: { cause: 'The node’s VM is being deleted.', fix: 'None.' },
  VmGone: {
    cause: 'The node’s VM is stopped or no longer exists.',
    fix: 'None; the Node object goes once the cloud confirms that it is gone.',
  },
} as const satisfies ReasonDocs;

export type NodeReason = keyof typeof NODE_REASONS;
