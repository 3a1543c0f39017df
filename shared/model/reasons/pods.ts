import type { ReasonDocs } from './reason.ts';

export const POD_REASONS = {
  FitsExistingNode: {
    cause: 'A node that is already there has room for the pod.',
    fix: 'None. If the pod stays pending, read the scheduler’s Events on it.',
  },
  TriggeredGrowth: { cause: 'This run buys a node for the pod.', fix: 'None.' },
  WaitingForNode: { cause: 'A node that can take the pod is on its way.', fix: 'None.' },
  WaitingForReplacement: {
    cause:
      'The reaper replaces a long-unregistered VM that fits the pod, as no other group does or a minimum needs it.',
    fix: 'Read the boot log that the reaper saves.',
  },
  NoGroupCanHelp: { cause: 'No group can add a node for the pod.', fix: 'Follow the reason given for each group.' },
  NotPlannedYet: {
    cause: 'The pending pods are more work than `max-planning-steps` allows one run, and this pod waits for its turn.',
    fix: 'None if it passes. Otherwise delete pending pods that can never run, or raise the setting.',
  },
  WaitingForGang: {
    cause: 'The pod’s PodGroup cannot get room for its minimum, so none of its pods buys a node.',
    fix: 'Ask `davit why podgroup/NAMESPACE/NAME`.',
  },
  ConsumesRequest: {
    cause: 'The pod is to use the room of a ProvisioningRequest, so it buys no node itself.',
    fix: 'If the booking is over, create a new request or remove the annotation.',
  },
  Terminating: { cause: 'The pod is being deleted.', fix: 'None.' },
  Gated: { cause: 'A scheduling gate holds the pod back.', fix: 'Ask whatever set the gate.' },
  Expendable: {
    cause: 'The pod’s priority is below `expendable-pods-priority-cutoff`.',
    fix: 'Raise its priority, or lower the cutoff.',
  },
  NotTriedYet: {
    cause: 'The scheduler has not found the pod unschedulable.',
    fix: 'If it lasts, check that the scheduler runs.',
  },
  OtherScheduler: {
    cause: 'The pod belongs to another scheduler, which has not marked it Unschedulable.',
    fix: 'Check that scheduler.',
  },
  TiedToNode: {
    cause: 'The pod is a DaemonSet’s, and can run on one node only.',
    fix: 'Make room there, or let the DaemonSet preempt.',
  },
  TooYoung: {
    cause: 'The pod is younger than `new-pod-scale-up-delay` or its own annotation asks.',
    fix: 'Wait, or shorten the delay.',
  },
  ClaimMissing: {
    cause: 'A volume claim of the pod, or a device claim or its template, does not exist or is being deleted.',
    fix: 'Create the claim.',
  },
  DeviceClassMissing: {
    cause: 'A device claim of the pod names a DeviceClass that does not exist.',
    fix: 'Install the driver, or correct the name.',
  },
  AllocationFails: {
    cause:
      'A device claim of the pod ends the scheduler’s attempt with an error, as a selector does that reads an attribute which a device lacks.',
    fix: 'Correct the claim as the message says.',
  },
  ClaimUnbound: {
    cause: 'A volume claim of the pod has no volume, and no node would give it one.',
    fix: 'Read the claim’s Events.',
  },
  ClaimInUse: { cause: 'Another pod uses a ReadWriteOncePod claim of this one.', fix: 'Stop the other pod.' },
  CannotJudge: {
    cause:
      'The pod needs something that Davit cannot judge, such as a [device feature](devices.md#what-davit-cannot-judge) of a later Kubernetes, or selects other pods by over 1,000 keys and values.',
    fix: 'Add a node by hand, or raise a group’s minimum.',
  },
} as const satisfies ReasonDocs;

/** Why one group does or does not take a pending pod. */
export const GROUP_REASONS = {
  Chosen: { cause: 'The pod goes to a new or upcoming node of this group.', fix: 'None.' },
  DoesNotFit: {
    cause: 'A scheduling rule keeps the pod off a new node of the group.',
    fix: 'Change the pod or the group as the message says.',
  },
  NoTemplate: {
    cause: 'Nothing tells what a new node of the group would offer.',
    fix: 'Declare it in node-template tags, or start one node.',
  },
  DidNotHelp: {
    cause: 'A new node of the group could not take the pod, although its template said that it would.',
    fix: 'Make the nodes and the template agree.',
  },
  AtMaximum: { cause: 'The group is at its maximum size.', fix: 'Raise the maximum.' },
  AtClusterLimit: {
    cause: 'A node would pass `max-nodes-total`, `cores-total`, `memory-total` or `gpu-total`.',
    fix: 'Raise that setting.',
  },
  QuotaExceeded: { cause: 'A node would pass a quota of the cloud.', fix: 'Raise the quota.' },
  LeftToNextRun: {
    cause:
      'This run adds all that `max-nodes-per-scaleup` allows, or the pod must follow others that have no node yet.',
    fix: 'None.',
  },
  NoReadyNode: {
    cause: 'The cluster has no Ready node, and `scale-up-from-zero` is off.',
    fix: 'Turn it on, or add a node by hand.',
  },
  NotManaged: {
    cause: 'The group belongs to the cluster but was not opted in.',
    fix: 'Tag it, or name it in `nodes`.',
  },
  NoMaximum: { cause: 'The group has no known maximum size.', fix: 'Give it one, by tag or in `nodes`.' },
  ControlPlane: {
    cause: 'The group runs the control plane, which Davit never changes.',
    fix: 'Opt a worker group in.',
  },
  Asleep: { cause: 'A schedule has put the group to sleep, and pods do not wake it.', fix: 'Run `davit wake`.' },
  Paused: { cause: 'Davit is paused for the group.', fix: 'Run `davit resume`.' },
  OtherAutoscaler: {
    cause: 'Another autoscaler is live.',
    fix: 'Stop it, or set `coexist-with-other-autoscaler` if the two share no group.',
  },
  GroupHeld: {
    cause: 'The cloud is upgrading the group, is busy with it, or has it set up in a way that forbids the change.',
    fix: 'Wait, or change what the message names.',
  },
  WriteInFlight: {
    cause: 'The cloud does not show Davit’s last change to the group yet.',
    fix: 'None; it takes two minutes at most.',
  },
  BackedOff: {
    cause: 'The group’s last VMs failed to launch or to join.',
    fix: 'Mend the cause that the message quotes.',
  },
} as const satisfies ReasonDocs;

export type PodReason = keyof typeof POD_REASONS;
export type GroupReason = keyof typeof GROUP_REASONS;
