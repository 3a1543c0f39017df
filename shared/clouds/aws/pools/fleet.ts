import { hash } from 'node:crypto';
import {
  type _InstanceType,
  CreateFleetCommand,
  type CreateFleetError,
  type CreateFleetInstance,
  type CreateFleetRequest,
  type FleetLaunchTemplateConfigRequest,
} from '@aws-sdk/client-ec2';
import type { Instance } from '../../../model/node-group.ts';
import { type OfferingId, type Order, offeringKey } from '../../../model/offering.ts';
import type { Launched } from '../../../model/ports/cloud.ts';
import { templateOf } from '../../../model/settings/pools.ts';
import { compareText } from '../../../model/text.ts';
import type { Aws } from '../connection.ts';
import { type Failure, NO_REASON_GIVEN } from '../failures.ts';
import { sendOrder } from '../ordering.ts';
import { CLUSTER_TAG, CONFIG_TAG, ORDER_TAG, POOL_TAG } from '../tags.ts';
import { failureAt } from './failures.ts';
import type { InstanceType } from './instance-type.ts';
import { configOf, type SetUp } from './set-up.ts';

/** What an order in a pool is turned into a request with. */
export interface Launchpad extends SetUp {
  readonly cluster: string;
  readonly types: ReadonlyMap<string, InstanceType>;
}

/** A fleet takes one subnet for each type and zone. The token picks it, so that a repeat picks the same. */
function subnetIn({ subnets }: SetUp, zone: string, token: string): string | undefined {
  const inZone = subnets.filter((subnet) => subnet.zone === zone).sort((a, b) => compareText(a.id, b.id));
  const roomy = inZone.filter(({ isFull }) => !isFull);
  const choices = roomy.length > 0 ? roomy : inZone;
  return choices[hash('sha256', token, 'buffer').readUInt32BE() % choices.length]?.id;
}

/** The version goes as it was written. A number in place of `$Latest` could differ in a repeat. */
function configsOf(pad: Launchpad, { offerings, token }: Order): FleetLaunchTemplateConfigRequest[] {
  return pad.templates.flatMap(({ architecture }) => {
    const { id, version } = templateOf(pad.pool['launch-templates'][architecture] ?? '');
    const Overrides = offerings.flatMap(({ type = '', zone }, Priority) => {
      const SubnetId = subnetIn(pad, zone, token);
      const belongs = SubnetId && pad.types.get(type)?.architecture === architecture;
      return belongs ? { InstanceType: type as _InstanceType, SubnetId, Priority } : [];
    });
    const LaunchTemplateSpecification = { LaunchTemplateId: id, Version: version };
    return Overrides.length > 0 ? { LaunchTemplateSpecification, Overrides } : [];
  });
}

function requestOf(pad: Launchpad, order: Order): CreateFleetRequest {
  const isSpot = order.offerings[0]?.capacityType === 'spot';
  const Tags = Object.entries({
    [CLUSTER_TAG]: pad.cluster,
    [POOL_TAG]: pad.pool.name,
    [ORDER_TAG]: order.token,
    [CONFIG_TAG]: configOf(pad.pool),
    [`kubernetes.io/cluster/${pad.cluster}`]: 'owned',
  }).map(([Key, Value]) => ({ Key, Value }));
  const least = order.atomic && { MinTargetCapacity: order.count, SingleAvailabilityZone: true };
  return {
    Type: 'instant',
    ClientToken: order.token,
    LaunchTemplateConfigs: configsOf(pad, order),
    TargetCapacitySpecification: {
      TotalTargetCapacity: order.count,
      DefaultTargetCapacityType: isSpot ? 'spot' : 'on-demand',
    },
    // The order knows what is prepaid, so on-demand follows it and not EC2's prices.
    ...(isSpot
      ? { SpotOptions: { AllocationStrategy: 'price-capacity-optimized', ...least } }
      : { OnDemandOptions: { AllocationStrategy: 'prioritized', ...least } }),
    TagSpecifications: (['fleet', 'instance', 'volume'] as const).map((ResourceType) => ({ ResourceType, Tags })),
  };
}

function offeringOf({ subnets }: SetUp, order: Order, entry: CreateFleetInstance): Partial<OfferingId> {
  const { Overrides: override } = entry.LaunchTemplateAndOverrides ?? {};
  const subnet = subnets.find(({ id }) => id === (entry.SubnetId ?? override?.SubnetId));
  return {
    type: entry.InstanceType ?? override?.InstanceType,
    zone: subnet?.zone ?? entry.AvailabilityZone ?? override?.AvailabilityZone,
    capacityType: order.offerings[0]?.capacityType,
  };
}

function failuresOf(pad: Launchpad, order: Order, errors: readonly CreateFleetError[], launched: number): Failure[] {
  const failures = errors.map((error) => {
    const offering = offeringOf(pad, order, error);
    const failure = failureAt(offering, error.ErrorCode, error.ErrorMessage);
    // What launched a VM is not broken as a whole.
    return launched > 0 && failure.reason === 'BadTemplate' ? { ...failure, ...offering } : failure;
  });
  if (failures.length === 0 && launched < order.count)
    return order.offerings.map((offering) => ({ ...NO_REASON_GIVEN, ...offering }));
  return [...new Map(failures.map((failure) => [offeringKey(failure), failure])).values()];
}

export async function launchFleet(aws: Aws, pad: Launchpad, order: Order, abortSignal: AbortSignal): Promise<Launched> {
  const request = requestOf(pad, order);
  const call = () => aws.ec2Once().send(new CreateFleetCommand(request), { abortSignal });
  const { Instances = [], Errors = [] } = await sendOrder(`launch VMs in pool ${pad.pool.name}`, call, abortSignal);
  const instances = Instances.flatMap((entry) => {
    const offering = offeringOf(pad, order, entry);
    const vm = { ...offering, state: 'Starting', token: order.token } as const;
    return (entry.InstanceIds ?? []).map((id): Instance => ({ ...vm, providerID: `aws:///${offering.zone}/${id}` }));
  });
  return { instances, failures: failuresOf(pad, order, Errors, instances.length) };
}
