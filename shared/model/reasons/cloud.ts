import type { ReasonDocs } from './reason.ts';

/** Findings that cloud drivers raise, as a group's advice or from their access check. */
export const CLOUD_FINDING_REASONS = {
  MalformedHint: {
    cause: 'A tag that gives a group’s node template, size limit or price cannot be read, and is ignored.',
    fix: 'Correct the tag that the message names.',
  },
  TemplateUnknown: {
    cause: 'The cloud does not say what resources and labels a new node of the group would have.',
    fix: 'Grant the read permission that the message names, or keep one node in the group.',
  },
  MixedShapes: {
    cause: 'The group launches machines of different sizes. Davit plans with the smallest.',
    fix: 'Give the group types of one size.',
  },
  ZoneRebalancing: {
    cause: 'The cloud moves the group’s VMs between zones without draining them.',
    fix: 'Use one group per zone, or turn rebalancing off on a group that you manage yourself. Leave it on for an EKS managed node group.',
  },
  ZoneNotChosen: {
    cause:
      '`choose-zones` is set and the group spans zones, but Davit cannot choose the zone of a new VM in this group. The cloud chooses it.',
    fix: 'The message says why. Change that, or use one group per zone.',
  },
  PoolCannotLaunch: {
    cause:
      'A pool has nothing that it can launch. Its launch templates, its subnets or the list of instance types cannot be used, or no type meets its requirements.',
    fix: 'Correct what the message names. Davit still manages the VMs that the pool already has.',
  },
  PoolMisconfigured: {
    cause:
      'One of a pool’s subnets does not exist, or its launch template does not register nodes with the taint `davit/unregistered`.',
    fix: 'Correct the subnet or the user data.',
  },
  PoolUnpriced: {
    cause:
      'Davit lacks the on-demand or the spot prices of a pool’s instance types, so it may not choose the cheapest.',
    fix: 'Grant the permission that the message names. If the price list was only slow, the next run goes on reading it.',
  },
  PoolRemoved: {
    cause: 'VMs carry the tags of a pool that is no longer in `pools`.',
    fix: 'Davit removes each once it is unneeded. To remove one sooner, run `davit drain`.',
  },
  PoolVmStopped: {
    cause: 'Someone stopped a pool’s VM. It runs no pods, and its disks still cost money.',
    fix: 'Start or terminate it.',
  },
  Overprovisioning: {
    cause: 'The scale set boots extra VMs and then deletes some, which may have joined by then.',
    fix: 'Set `overprovision` to false.',
  },
  OperationFailed: {
    cause: 'A change that the cloud had accepted for the group failed later.',
    fix: 'The message quotes the cloud’s error, and the cloud’s activity log has the details.',
  },
  OptInMatchesNothing: {
    cause: 'A name in `nodes`, or a discovery rule, matches no group in the cloud.',
    fix: 'Correct the name, or the project and location in which Davit looks.',
  },
  CloudUnreachable: {
    cause: 'Davit cannot reach or sign in to the cloud.',
    fix: 'Check the credentials, region and network path.',
  },
  CloudPermissionMissing: {
    cause: 'Davit’s cloud role lacks a permission.',
    fix: 'Grant the one that the message names.',
  },
  AlarmsNotifyNobody: { cause: 'Davit’s alarms have no recipient.', fix: 'Deploy again with the `notify` parameter.' },
} as const satisfies ReasonDocs;
