import type { ReasonDocs } from './reason.ts';

export const POD_REASONS = {
  FitsExistingNode: {
    cause: 'A node that is already there has room for the pod.',
    fix: 'None. If the pod stays pending, read the scheduler’s Events on it.',
  },
  TriggeredGrowth: { cause: 'This run scales up to make room for the pod.', fix: 'None.' },
  WaitingForNode: { cause: 'A node that can take the pod is on its way.', fix: 'None.' },
  WaitingForReplacement: {
    cause:
      'A VM that would fit the pod never became a node, and the pod waits for the reaper to replace it. That happens when no other group fits, or when the group needs the VM for its minimum size.',
    fix: 'Read the VM’s boot log in the reaper’s log to see why it did not join.',
  },
  NoGroupCanHelp: { cause: 'No group can add a node for the pod.', fix: 'Follow the reason given for each group.' },
  NotPlannedYet: {
    cause: 'There are more pending pods than one run can plan within `max-planning-steps`. A later run plans this one.',
    fix: 'None if it passes. Otherwise delete pending pods that can never run, or raise the setting.',
  },
  WaitingForGang: {
    cause:
      'The pod belongs to a PodGroup whose pods must start together. There cannot be room for enough of them, so Davit scales up for none.',
    fix: 'Ask `davit why podgroup/NAMESPACE/NAME`.',
  },
  ConsumesRequest: {
    cause:
      'The pod is annotated to use the room that a ProvisioningRequest reserves, so Davit does not scale up for the pod itself.',
    fix: 'If the reservation has expired, create a new request or remove the annotation.',
  },
  Terminating: { cause: 'The pod is being deleted.', fix: 'None.' },
  Gated: {
    cause: 'A scheduling gate holds the pod back.',
    fix: 'Find out why the controller that set the gate has not lifted it.',
  },
  Expendable: {
    cause: 'The pod’s priority is below `expendable-pods-priority-cutoff`, so Davit does not scale up for it.',
    fix: 'Raise its priority, or lower the cutoff.',
  },
  NotTriedYet: {
    cause: 'The scheduler has not marked the pod Unschedulable, so it may need no new node.',
    fix: 'If it lasts, check that the scheduler runs.',
  },
  OtherScheduler: {
    cause: 'The pod belongs to another scheduler, which has not marked it Unschedulable.',
    fix: 'Check that scheduler.',
  },
  TiedToNode: {
    cause: 'The pod belongs to a DaemonSet and can run on only one node, so a new node would not help.',
    fix: 'Make room on that node, or give the DaemonSet a priority that lets it preempt other pods.',
  },
  TooYoung: {
    cause:
      'Davit does not scale up for a pod until it is as old as `new-pod-scale-up-delay`, or the pod’s own annotation, says.',
    fix: 'Wait, or shorten the delay.',
  },
  ClaimMissing: {
    cause:
      'A PersistentVolumeClaim, ResourceClaim or ResourceClaimTemplate that the pod needs does not exist, or is being deleted.',
    fix: 'Create the claim.',
  },
  DeviceClassMissing: {
    cause: 'A device claim of the pod names a DeviceClass that does not exist.',
    fix: 'Install the driver, or correct the name.',
  },
  AllocationFails: {
    cause:
      'The scheduler fails with an error on one of the pod’s device claims. For example, a selector reads an attribute that some device does not have.',
    fix: 'Correct the claim as the message says.',
  },
  ClaimUnbound: {
    cause: 'A PersistentVolumeClaim of the pod is not bound to a volume, and a new node would not change that.',
    fix: 'Read the claim’s Events.',
  },
  ClaimInUse: { cause: 'Another pod uses a ReadWriteOncePod claim of this one.', fix: 'Stop the other pod.' },
  CannotJudge: {
    cause:
      'Davit cannot tell where the pod would fit. It uses a [device feature](devices.md#what-davit-cannot-judge) of a later Kubernetes, for example, or its selectors for other pods have over 1,000 keys and values.',
    fix: 'Add a node by hand, or raise a group’s minimum.',
  },
} as const satisfies ReasonDocs;

/** Why one group does or does not take a pending pod. */
export const GROUP_REASONS = {
  Chosen: { cause: 'The pod goes to a new or upcoming node of this group.', fix: 'None.' },
  DoesNotFit: {
    cause:
      'The pod could not run on a new node of the group, because of its requests, a taint, an affinity or another scheduling rule.',
    fix: 'Change the pod or the group as the message says.',
  },
  NoTemplate: {
    cause: 'Davit does not know what resources and labels a new node of the group would have.',
    fix: 'Declare them in node-template tags, or start one node for Davit to learn from.',
  },
  DidNotHelp: {
    cause:
      'Davit expected the pod to fit on a new node of the group, but the node that came could not take it. Another would be the same.',
    fix: 'Make the group’s template match the labels, taints and resources that its nodes really have.',
  },
  AtMaximum: { cause: 'The group is at its maximum size.', fix: 'Raise the maximum.' },
  AtClusterLimit: {
    cause: 'One more node would exceed `max-nodes-total`, `cores-total`, `memory-total` or `gpu-total`.',
    fix: 'Raise that setting.',
  },
  QuotaExceeded: { cause: 'One more node would exceed a quota of the cloud account.', fix: 'Raise the quota.' },
  LeftToNextRun: {
    cause:
      'A later run scales up for the pod. This one already adds as many nodes as `max-nodes-per-scaleup` allows, or the pod must run near other pods that have no node yet.',
    fix: 'None.',
  },
  NoReadyNode: {
    cause: 'The cluster has no Ready node, and `scale-up-from-zero` is off.',
    fix: 'Turn it on, or add a node by hand.',
  },
  NotManaged: {
    cause: 'The group belongs to the cluster, but nobody has opted it in to Davit.',
    fix: 'Give it the autoscaler’s tags, or name it in the setting `nodes`.',
  },
  NoMaximum: {
    cause: 'The group has no known maximum size.',
    fix: 'Give it one, with a tag or in the setting `nodes`.',
  },
  ControlPlane: {
    cause: 'The group runs the control plane, which Davit never changes.',
    fix: 'Opt a worker group in.',
  },
  Asleep: {
    cause: 'A schedule has scaled the group down for the time being, and pending pods do not wake it.',
    fix: 'Run `davit wake`.',
  },
  Paused: { cause: 'Davit is paused for the group.', fix: 'Run `davit resume`.' },
  OtherAutoscaler: {
    cause: 'Another autoscaler is running in the cluster, so Davit changes nothing.',
    fix: 'Stop it, or set `coexist-with-other-autoscaler` if the two share no group.',
  },
  GroupHeld: {
    cause:
      'The group cannot be changed for now. The cloud is upgrading it or is busy with it, or one of its settings forbids the change.',
    fix: 'Wait, or change what the message names.',
  },
  WriteInFlight: {
    cause: 'Davit has just changed the group, and waits until the cloud shows that change.',
    fix: 'None; it takes two minutes at most.',
  },
  BackedOff: {
    cause:
      'The group’s last VMs failed to launch or to join the cluster, so Davit waits before it tries the group again.',
    fix: 'Correct the cause that the message quotes.',
  },
} as const satisfies ReasonDocs;

export type PodReason = keyof typeof POD_REASONS;
export type GroupReason = keyof typeof GROUP_REASONS;
