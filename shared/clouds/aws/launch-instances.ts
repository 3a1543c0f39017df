import { LaunchInstancesCommand } from '@aws-sdk/client-auto-scaling';
import { type GroupSize, type Instance, isZonal } from '../../model/node-group.ts';
import type { Order } from '../../model/offering.ts';
import type { Launched } from '../../model/ports/cloud.ts';
import type { Aws } from './connection.ts';
import { codedFailure, NO_REASON_GIVEN } from './failures.ts';
import { sendOrder } from './ordering.ts';

/** Adds VMs to a group in the order's zone. It names no size, so however late it arrives it cannot lower one. */
export async function launchInZone(
  { writer }: Aws,
  { name }: GroupSize,
  { token, count, offerings }: Order,
  abortSignal: AbortSignal,
): Promise<Launched> {
  const zone = offerings[0]?.zone ?? '';
  const input = { AutoScalingGroupName: name, RequestedCapacity: count, ClientToken: token, AvailabilityZones: [zone] };
  const call = () => writer.send(new LaunchInstancesCommand({ ...input, RetryStrategy: 'none' }), { abortSignal });
  const { Instances = [], Errors = [] } = await sendOrder(`launch VMs in group ${name}`, call, abortSignal);
  const instances = Instances.flatMap(({ InstanceIds = [] }) => InstanceIds).map(
    (id): Instance => ({ providerID: `aws:///${zone}/${id}`, state: 'Starting', zone }),
  );
  // One of the group's types may have run out while another filled the order.
  if (instances.length >= count) return { instances, failures: [] };
  const failures = Errors.map(({ ErrorCode, ErrorMessage }) => codedFailure(ErrorCode, ErrorMessage));
  // Where one type ran out and another is barred altogether, the first may still be had elsewhere.
  const failure = failures.find(isZonal) ?? failures[0] ?? NO_REASON_GIVEN;
  const isEverywhere = failure.reason === 'Quota' || failure.reason === 'BadTemplate';
  return { instances, failures: [isEverywhere ? failure : { ...failure, zone }] };
}
