import { GROUP_REASONS } from './pods.ts';
import type { ReasonDocs } from './reason.ts';

const { NotManaged, NoMaximum, ControlPlane, Paused, OtherAutoscaler, GroupHeld } = GROUP_REASONS;

export const NODE_REASONS = {
  NoGroup: {
    cause: 'The node’s VM is in none of the groups that Davit could read.',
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
    cause: 'A setting turns off scaling down for nodes like this one.',
    fix: 'Change the setting that the message names.',
  },
  ClusterUnhealthy: {
    cause: 'So many nodes are NotReady that Davit removes none.',
    fix: 'Check the network and the control plane.',
  },
  NotChecked: {
    cause:
      'This run did not check whether the node could go. It had no need to read the running pods, or it reached `max-planning-steps` first.',
    fix: 'Run `davit why`, which always reads the running pods. If the message names the setting, raise it.',
  },
  Starting: { cause: 'The node is not ready for pods yet.', fix: 'None.' },
  NeverReady: {
    cause:
      'The node registered but never became ready for pods, or it failed within two minutes and runs none. The reaper deals with it.',
    fix: 'Read the verdict on its VM.',
  },
  Protected: { cause: 'An annotation on the node forbids its removal.', fix: 'Remove the annotation.' },
  OddObject: {
    cause: 'Davit could not read an object that might forbid removing the node, such as a pod on it.',
    fix: 'Correct or delete the object.',
  },
  Utilized: {
    cause: 'The pods on the node request at least the share of it that the utilization threshold sets.',
    fix: 'Raise the threshold, or lower the requests.',
  },
  WantedByPendingPods: { cause: 'Pending pods need the node’s room.', fix: 'None.' },
  HeldForRequest: {
    cause: 'The node’s room is reserved for a ProvisioningRequest.',
    fix: 'None, or delete the request.',
  },
  AtMinimum: { cause: 'The group would fall below its minimum size.', fix: 'Lower the minimum.' },
  AtClusterMinimum: {
    cause:
      'Without the node, the cluster would fall below the minimum in `cores-total`, `memory-total` or `gpu-total`.',
    fix: 'Lower that minimum.',
  },
  PodWithoutController: {
    cause: 'A pod on the node has no controller, so nothing would recreate it after an eviction.',
    fix: 'Give it a controller, or annotate it `safe-to-evict: "true"`.',
  },
  TooFewReplicas: {
    cause: 'A pod’s controller has fewer pods than `min-replica-count`.',
    fix: 'Add replicas, or lower the setting.',
  },
  SystemPod: {
    cause: 'A recently created `kube-system` pod on the node has no PodDisruptionBudget.',
    fix: 'Give it a PodDisruptionBudget.',
  },
  PodNotSafeToEvict: {
    cause: 'An annotation on a pod forbids evicting it.',
    fix: 'Remove the annotation, or wait for the pod to end.',
  },
  PodHasLocalStorage: {
    cause: 'A pod keeps data on the node’s disk, which an eviction would lose.',
    fix: 'If the data can be lost, list the volumes in the pod’s annotation `safe-to-evict-local-volumes`.',
  },
  PodCannotBeJudged: { cause: 'Davit cannot tell where else a pod would fit.', fix: 'Move the pod yourself.' },
  PodComesBack: {
    cause:
      'A pod tolerates the taint that Davit puts on a draining node, and was scheduled onto the node during its drain.',
    fix: 'Narrow the pod’s tolerations.',
  },
  LongRunningJob: {
    cause: 'A Job’s pod has run for longer than `keep-jobs-after`.',
    fix: 'Wait for it to end, or annotate it as safe to evict.',
  },
  GangMember: {
    cause: 'A pod on the node belongs to a gang, whose pods must all run together. Evicting it would stop the others.',
    fix: 'Wait for it to end, or annotate it as safe to evict.',
  },
  PodStillTerminating: {
    cause:
      'A pod on the node is still terminating. It is annotated against eviction, or its grace period is longer than a drain waits.',
    fix: 'Wait for it to end.',
  },
  DrainWouldStall: {
    cause:
      'The drain would stop halfway. A topology spread keeps an evicted pod’s replacement pending while this node exists, and a disruption budget allows no more evictions until that replacement runs.',
    fix: 'Set `nodeTaintsPolicy: Honor` on the spread constraint, or loosen either.',
  },
  ReplicasWouldPileUp: {
    cause:
      'A workload prefers its replicas to be apart. Without this node, half of them or more would end up on one node or in one zone.',
    fix: 'None. If the replicas may run together, remove the preference.',
  },
  BudgetSpent: {
    cause: 'A PodDisruptionBudget allows no more evictions at the moment.',
    fix: 'If Davit’s own evictions used it up, wait. Otherwise get its pods Ready, add replicas, or loosen the budget.',
  },
  BudgetsOverlap: {
    cause: 'Two disruption budgets select one pod, which the Eviction API refuses.',
    fix: 'Make their selectors disjoint.',
  },
  NoRoomElsewhere: {
    cause: 'A pod on the node would not fit on any of the nodes that stay.',
    fix: 'None, unless the rule that the message names is too strict.',
  },
  TakesMovedPods: {
    cause: 'Another node is to be removed, and its pods will need the room on this one.',
    fix: 'None.',
  },
  Resting: {
    cause: 'The node’s last drain was cancelled, so Davit leaves it alone for a while.',
    fix: 'None; it is tried again later.',
  },
  UnneededWaiting: {
    cause: 'The cluster could do without the node. It is removed once that has been true for long enough.',
    fix: 'Shorten `scale-down-unneeded-time`.',
  },
  UnreadyWaiting: {
    cause: 'The node is NotReady. It is removed once that has lasted long enough.',
    fix: 'Shorten `scale-down-unready-time`.',
  },
  CoolingDown: {
    cause:
      'Davit waits before it scales down, because it has recently scaled up, removed a node or failed to remove one.',
    fix: 'Shorten the delay that the message names.',
  },
  WaitingForTurn: {
    cause:
      'The node waits for its turn. As many nodes as allowed are already being removed or replaced, or a scale-up comes first.',
    fix: 'Raise the parallelism that the message names.',
  },
  QuietHours: { cause: 'No removal starts during `quiet-hours`.', fix: 'Wait, or change the setting.' },
  HoldsHeadroom: {
    cause: 'The node provides spare room that `headroom` or a CapacityBuffer asks for.',
    fix: 'Lower `headroom`.',
  },
  Replacing: {
    cause:
      'The node is being replaced: by a cheaper or preferred one, or because it is old, outdated, unhealthy or named by `davit drain`.',
    fix: 'None.',
  },
  NoReplacement: {
    cause: 'The node is due to be replaced, but Davit cannot add the node that would replace it.',
    fix: 'Lift the limit that the message names.',
  },
  UnhealthyWaiting: {
    cause:
      'One of the node’s conditions says that it is unhealthy. It is replaced once that has lasted for `repair-after`, and once the node is no longer new.',
    fix: 'Shorten `repair-after`, or run `davit drain`.',
  },
  RepairStopped: {
    cause:
      'So many nodes are unhealthy that their replacements would probably be unhealthy too, so Davit repairs none.',
    fix: 'Find what they have in common, or raise `max-unhealthy-percentage`.',
  },
  DrainTakenBack: {
    cause: 'Someone withdrew the request that `davit drain` made, so the drain is cancelled.',
    fix: 'None.',
  },
  Interrupted: { cause: 'The cloud is about to take the node’s VM, so it is drained at once.', fix: 'None.' },
  Verifying: { cause: '`davit verify` added the node as a test, and removes it when the test is over.', fix: 'None.' },
  CannotSurge: {
    cause: '`surge-before-eviction` is on, and the Deployment of a pod on the node could not be read.',
    fix: 'Apply the role `davit-surge`, or annotate the pod `davit/surge=false`.',
  },
  Surging: { cause: 'Each pod on the node is evicted only after a new pod that replaces it is Ready.', fix: 'None.' },
  Draining: { cause: 'The node’s pods are being evicted.', fix: 'None.' },
  DrainTimedOut: {
    cause: 'The drain took too long, and is cancelled.',
    fix: 'Find out why the pods that the message names do not leave.',
  },
  Deleting: { cause: 'The node’s VM is being deleted.', fix: 'None.' },
  VmGone: {
    cause: 'The node’s VM is stopped or no longer exists.',
    fix: 'None. The reaper deletes the Node object once the cloud confirms that the VM is gone.',
  },
} as const satisfies ReasonDocs;

export type NodeReason = keyof typeof NODE_REASONS;
