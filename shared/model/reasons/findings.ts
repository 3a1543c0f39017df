import { CLOUD_FINDING_REASONS } from './cloud.ts';
import type { ReasonDocs } from './reason.ts';

export const FINDING_REASONS = {
  NoGroups: {
    cause: 'No worker group is opted in, so Davit has nothing to resize.',
    fix: 'Tag the groups, or name them in `nodes`. For a plan from files, add `NodeGroup` documents.',
  },
  GroupUnreadable: {
    cause: 'The cloud did not give a full answer about a group. It counts at its remembered size and is left alone.',
    fix: 'None if it passes; otherwise mend the error that the message quotes.',
  },
  GroupBackedOff: {
    cause: 'A group’s VMs failed to launch or to join, so it is backed off.',
    fix: 'Mend the cause that the message quotes.',
  },
  OfferingsBackedOff: {
    cause: 'Some of a pool’s offerings, or of a group’s zones, failed to launch or to join. Davit uses the others.',
    fix: 'None for a stock-out. Otherwise mend the cause that the message quotes.',
  },
  GroupKeepsFailing: {
    cause: 'A group’s VMs were replaced `max-reap-rounds` times and none joined.',
    fix: 'Read the boot logs that the reaper saved, and mend the launch configuration.',
  },
  GroupHeld: {
    cause: 'The state of a group in its cloud forbids some changes.',
    fix: 'Wait, or change what the message names.',
  },
  PlanningLimitReached: {
    cause:
      'The pending pods are more work than `max-planning-steps` allows, so each run plans some. No unneeded node is removed meanwhile.',
    fix: 'None if it passes. Otherwise delete pending pods that can never run, or raise the setting.',
  },
  NodesUnaccountedFor: {
    cause:
      'A group lists fewer VMs than its size, and Ready nodes that may be its own are in no list. Its size is not lowered.',
    fix: 'None if it passes. If the nodes are not the group’s, give the group a label that they lack.',
  },
  OddObject: {
    cause: 'An object in the cluster could not be read. It is skipped, and the nodes that it might protect are kept.',
    fix: 'Correct or delete the object.',
  },
  OtherAutoscaler: {
    cause: 'Another autoscaler is live, so Davit holds back.',
    fix: 'Stop it, or set `coexist-with-other-autoscaler` if the two share no group.',
  },
  Paused: { cause: 'Someone paused Davit.', fix: 'Run `davit resume`.' },
  ClusterUnhealthy: {
    cause: 'So many nodes are NotReady that the fault is unlikely to be theirs. Nothing is removed.',
    fix: 'Check the network and the control plane.',
  },
  ReaperDeclined: {
    cause: 'VMs are long unregistered, but the node list cannot be trusted to show that they never joined.',
    fix: 'Check that the kubeconfig is this cluster’s and that nodes have a providerID.',
  },
  PrioritiesInvalid: {
    cause: 'The priority expander’s ConfigMap cannot be read, so that step filters nothing.',
    fix: 'Make `priorities` a map from whole numbers to lists of regular expressions.',
  },
  BelowFloor: {
    cause: 'A group should be larger whatever its pods, but something blocks its growth.',
    fix: 'Lift the blocker that the message names.',
  },
  BuyingAhead: {
    cause: 'A group grows without pods: for headroom, for a minimum, or back to an earlier size.',
    fix: 'None.',
  },
  NodesDue: {
    cause: 'Nodes are outdated, unhealthy or named by `davit drain`. The message tells how far their replacement is.',
    fix: 'For a blocked node, run `davit why node/NAME`.',
  },
  HeadroomShort: {
    cause: 'No group can add the room that `headroom` asks for.',
    fix: 'Follow the reason that the message gives.',
  },
  Asleep: { cause: 'A schedule has put the group to sleep.', fix: 'Run `davit wake` to end it early.' },
  SleepRefused: {
    cause: 'A webhook that fails closed could keep the cluster from waking, so nothing sleeps.',
    fix: 'Exempt what the message names from the webhook, or let it fail open.',
  },
  UnknownGroup: { cause: 'A setting names a group that does not exist.', fix: 'Correct the name.' },
  MemoryFromNewerDavit: {
    cause: 'A newer Davit wrote the memory, so this one only grows.',
    fix: 'Deploy the newer version again.',
  },
  MemoryUnreadable: {
    cause:
      'The memory ConfigMap was damaged, or held a time or size that cannot be true. Davit begins a new one, and all waits start again.',
    fix: 'Do not edit it by hand.',
  },
  DatedInFuture: {
    cause: 'An object is dated over five minutes ahead of the API server’s clock. Davit does not go by that time.',
    fix: 'Correct the clock of whatever wrote it.',
  },
  UninstallUnfinished: {
    cause: 'A change that Davit made has not settled, so its memory is still needed.',
    fix: 'Run `davit uninstall` again in two minutes.',
  },
  PoolLeftRunning: {
    cause: 'A pool’s VMs belong to no group, so once Davit is uninstalled nothing replaces or removes them.',
    fix: 'Drain their nodes and end the VMs.',
  },
  LeftToOtherRun: { cause: 'Another run holds the Lease, and this one did nothing.', fix: 'None.' },
  ...CLOUD_FINDING_REASONS,
} as const satisfies ReasonDocs;

export type FindingReason = keyof typeof FINDING_REASONS;
