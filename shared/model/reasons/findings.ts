import { CLOUD_FINDING_REASONS } from './cloud.ts';
import type { ReasonDocs } from './reason.ts';

export const FINDING_REASONS = {
  NoGroups: {
    cause: 'No worker group is opted in, so Davit has nothing to resize.',
    fix: 'Tag the groups, or name them in `nodes`. For a plan from files, add `NodeGroup` documents.',
  },
  GroupUnreadable: {
    cause:
      'Davit could not read a group in full from the cloud. It assumes the size that it last saw, and does not change the group.',
    fix: 'None if it passes. Otherwise correct the error that the message quotes.',
  },
  GroupBackedOff: {
    cause: 'A group’s VMs failed to launch or to join the cluster, so Davit waits before it tries the group again.',
    fix: 'Correct the cause that the message quotes.',
  },
  OfferingsBackedOff: {
    cause:
      'VMs of some instance types in a pool, or in some zones of a group, failed to launch or to join. Davit uses the other types and zones for now.',
    fix: 'None if the cloud is out of capacity. Otherwise correct the cause that the message quotes.',
  },
  GroupKeepsFailing: {
    cause:
      'The reaper deleted or replaced a group’s VMs `max-reap-rounds` times and none joined the cluster, so it has stopped replacing them.',
    fix: 'Read the boot logs in the reaper’s log, and correct the launch configuration.',
  },
  GroupHeld: {
    cause: 'Some changes to a group are not possible for now, for example because the cloud is upgrading it.',
    fix: 'Wait, or change what the message names.',
  },
  PlanningLimitReached: {
    cause:
      'There are more pending pods than one run can plan within `max-planning-steps`, so each run plans some of them. No unneeded node is removed meanwhile.',
    fix: 'None if it passes. Otherwise delete pending pods that can never run, or raise the setting.',
  },
  NodesUnaccountedFor: {
    cause:
      'The cloud lists fewer VMs for a group than its size, while some Ready nodes that look like the group’s are in no group’s list. The list may be incomplete, so Davit does not lower the group’s size.',
    fix: 'None if it passes. If the nodes are not the group’s, give the group a label that they lack.',
  },
  OddObject: {
    cause:
      'Davit could not read an object in the cluster. It skips the object, and keeps any node whose removal the object might forbid.',
    fix: 'Correct or delete the object.',
  },
  OtherAutoscaler: {
    cause: 'Another autoscaler is running in the cluster, so Davit changes nothing.',
    fix: 'Stop it, or set `coexist-with-other-autoscaler` if the two share no group.',
  },
  Paused: { cause: 'Someone paused Davit.', fix: 'Run `davit resume`.' },
  ClusterUnhealthy: {
    cause: 'So many nodes are NotReady that the fault probably lies outside them. Davit removes no node.',
    fix: 'Check the network and the control plane.',
  },
  ReaperDeclined: {
    cause:
      'Some VMs seem never to have become nodes, but Davit cannot be sure of that from this cluster’s node list. The reaper deletes none of them.',
    fix: 'Check that the kubeconfig is this cluster’s and that nodes have a providerID.',
  },
  PrioritiesInvalid: {
    cause: 'The priority expander’s ConfigMap cannot be read, so Davit chooses among groups without it.',
    fix: 'Make `priorities` a map from whole numbers to lists of regular expressions.',
  },
  BelowFloor: {
    cause:
      'A group should be larger even without pending pods, for example to reach its minimum size, but something keeps it from scaling up.',
    fix: 'Deal with what the message names.',
  },
  BuyingAhead: {
    cause:
      'A group scales up although no pod waits for it: for headroom, to reach a minimum, or to return to an earlier size.',
    fix: 'None.',
  },
  NodesDue: {
    cause:
      'Some nodes are to be replaced because they are outdated, unhealthy or named by `davit drain`. The message says how far that has come.',
    fix: 'For a blocked node, run `davit why node/NAME`.',
  },
  HeadroomShort: {
    cause: 'No group can add the room that `headroom` asks for.',
    fix: 'Follow the reason that the message gives.',
  },
  Asleep: {
    cause: 'A schedule has scaled the group down for the time being.',
    fix: 'Run `davit wake` to end it early.',
  },
  SleepRefused: {
    cause:
      'A schedule would put groups to sleep, but an admission webhook that rejects requests while it is down could keep the cluster from waking again. No group sleeps.',
    fix: 'Exempt what the message names from the webhook, or let it fail open.',
  },
  UnknownGroup: { cause: 'A setting names a group that does not exist.', fix: 'Correct the name.' },
  MemoryFromNewerDavit: {
    cause:
      'A newer version of Davit wrote the ConfigMap `davit-memory`, so this version scales up but removes nothing.',
    fix: 'Deploy the newer version again.',
  },
  MemoryUnreadable: {
    cause:
      'The ConfigMap `davit-memory` was damaged, or held a time or size that cannot be true. Davit starts with an empty memory, so its delays start again.',
    fix: 'Do not edit it by hand.',
  },
  DatedInFuture: {
    cause:
      'An object has a timestamp over five minutes ahead of the API server’s clock. Davit does not rely on that timestamp.',
    fix: 'Correct the clock of whatever wrote it.',
  },
  UninstallUnfinished: {
    cause: 'The cloud does not show one of Davit’s changes yet, so the ConfigMap `davit-memory` is still needed.',
    fix: 'Run `davit uninstall` again in two minutes.',
  },
  PoolLeftRunning: {
    cause: 'A pool’s VMs belong to no group, so once Davit is uninstalled nothing replaces or removes them.',
    fix: 'Drain their nodes and terminate the VMs.',
  },
  LeftToOtherRun: {
    cause: 'Only one run acts at a time. Another run held the Lease, so this one did nothing.',
    fix: 'None.',
  },
  ...CLOUD_FINDING_REASONS,
} as const satisfies ReasonDocs;

export type FindingReason = keyof typeof FINDING_REASONS;
