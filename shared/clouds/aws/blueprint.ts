import type { Instance as Member } from '@aws-sdk/client-auto-scaling';
import type { NodeShape } from '../../model/node.ts';
import { type Hints, overlay } from '../common/hints.ts';
import {
  diskOf,
  isBottlerocket,
  type Launch,
  launchIdOf,
  readImage,
  readLaunches,
  targetsReservation,
} from './launch.ts';
import type { ListedGroup } from './listing.ts';
import { choicesOf, digest, type Machine, readMachine } from './machines.ts';
import { type ManagedGroup, managedShape } from './managed-group.ts';
import { quotaUseOf } from './quota-classes.ts';
import { machineShape } from './shape.ts';
import type { Survey } from './survey.ts';
import { isKopsGroup } from './tags.ts';

/** What a group launches next. */
export interface Blueprint {
  readonly template: NodeShape;
  readonly launchConfig: string;
  readonly machine: Machine;
  readonly windows: boolean;
  /** From 0 to 1. */
  readonly spotShare: number;
  readonly quotaUse: Record<string, number>;
  launchConfigOf(member: Member): string;
}

function spotShareOf({ asg }: ListedGroup, launch: Launch, nodegroup: ManagedGroup | undefined): number {
  if (launch.spot || nodegroup?.capacityType === 'SPOT') return 1;
  const { OnDemandBaseCapacity = 0, OnDemandPercentageAboveBaseCapacity = 100 } =
    asg.MixedInstancesPolicy?.InstancesDistribution ?? {};
  return (asg.DesiredCapacity ?? 0) < OnDemandBaseCapacity ? 0 : 1 - OnDemandPercentageAboveBaseCapacity / 100;
}

/** A Capacity Block takes no On-Demand quota, and a reservation took its share when it was made. */
const isReserved = ({ asg }: ListedGroup, launch: Launch, nodegroup: ManagedGroup | undefined): boolean =>
  launch.reserved ||
  nodegroup?.capacityType === 'CAPACITY_BLOCK' ||
  targetsReservation(asg.CapacityReservationSpecification);

export async function readBlueprint(
  survey: Survey,
  group: ListedGroup,
  hints: Hints,
  nodegroup: ManagedGroup | undefined,
): Promise<Blueprint> {
  const launches = await readLaunches(survey, group);
  const [launch] = launches;
  const image = await readImage(survey, launch.image);
  const choices = choicesOf(group, launch);
  const machine = await readMachine(survey, choices, image);
  const windows = image.windows || Boolean(nodegroup?.amiType?.startsWith('WINDOWS'));
  const base = machineShape({
    machine,
    launch,
    windows,
    bottlerocket: isBottlerocket(image) || Boolean(nodegroup?.amiType?.startsWith('BOTTLEROCKET')),
    region: await survey.aws.region(),
    zone: group.asg.AvailabilityZones?.toSorted()[0],
    installer: nodegroup ? 'eks-managed' : isKopsGroup(group.tags) ? 'kops' : 'other',
    maxPods: hints.allocatable.pods ?? launch.maxPods,
    diskGibibytes: diskOf(launch, image) ?? nodegroup?.diskSize ?? image.size,
  });
  const template = overlay(base, managedShape(nodegroup), hints);
  // Types, zones, hints and EKS's labels can all change while the launch template stays the same.
  const ids = launches.map(({ id }) => id);
  const launchConfig = `${launch.id}+${digest([ids, choices, ...sortedParts(template), ...(template.devices ?? [])])}`;
  const allows = (type: string | undefined): boolean =>
    !type || choices.some((choice) => typeof choice !== 'string' || choice === type);
  // A member whose version is an alias cannot be judged, and its replacement would look no newer.
  const isCurrent = (member: Member): boolean =>
    ids.some((id) => id === launchIdOf(member) || launchIdOf(member).startsWith(`${id.split(':')[0]}:$`));
  const spotShare = spotShareOf(group, launch, nodegroup);
  return {
    template,
    launchConfig,
    machine,
    windows,
    spotShare,
    quotaUse: isReserved(group, launch, nodegroup) ? {} : quotaUseOf(machine.quotaClass, spotShare, machine.cores),
    launchConfigOf: (member) => (isCurrent(member) && allows(member.InstanceType) ? launchConfig : launchIdOf(member)),
  };
}

/** AWS promises no order for tags or labels. */
const sortedParts = ({ labels, taints, allocatable }: NodeShape): string[][] =>
  [Object.entries(labels), taints, Object.entries(allocatable)].map((part) =>
    part.map((item) => JSON.stringify(item)).sort(),
  );
