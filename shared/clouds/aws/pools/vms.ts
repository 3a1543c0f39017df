import { type Instance as Described, TerminateInstancesCommand } from '@aws-sdk/client-ec2';
import { MOST_GROUP_SIZE } from '../../../model/limits.ts';
import { countsTowardTarget, type GroupSize, type Instance, KEEP_TAG } from '../../../model/node-group.ts';
import type { Receipt } from '../../../model/ports/cloud.ts';
import { type Instant, MINUTE } from '../../../model/time.ts';
import type { Aws } from '../connection.ts';
import { describeInstances, launchTimeOf } from '../instances.ts';
import { sendAll } from '../sending.ts';
import { CLUSTER_TAG, CONFIG_TAG, ORDER_TAG, POOL_TAG, tagsOf } from '../tags.ts';
import { idsAmong } from '../writes.ts';

export interface Vm {
  readonly pool: string;
  readonly instance: Instance;
  readonly isTerminated: boolean;
  readonly subnet: string | undefined;
  /** As `Launch.id`. */
  readonly template: string | undefined;
  readonly config: string | undefined;
  /** Why it stopped or ended. */
  readonly stateReason: Described['StateReason'];
}

const STATES: Readonly<Record<string, Instance['state']>> = {
  pending: 'Starting',
  running: 'Running',
  'shutting-down': 'Stopping',
  terminated: 'Stopping',
};

/** Longer than Davit counts on a VM that EC2 named in an answer and does not list. */
const LAUNCH_IS_RECENT = 10 * MINUTE;

function vmOf(described: Described, cluster: string): Vm[] {
  const { InstanceId, InstanceType, InstanceLifecycle, Placement, State, StateReason, SubnetId } = described;
  const tags = tagsOf(described.Tags);
  const pool = tags.get(POOL_TAG);
  // A filter reads * and ? as wildcards, and a group's VM may have the tags from a copied template.
  if (!pool || tags.get(CLUSTER_TAG) !== cluster || tags.has('aws:autoscaling:groupName')) return [];
  const [template, version] = ['id', 'version'].map((part) => tags.get(`aws:ec2launchtemplate:${part}`));
  const instance: Instance = {
    providerID: `aws:///${Placement?.AvailabilityZone}/${InstanceId}`,
    state: STATES[State?.Name ?? ''] ?? 'Parked',
    createdAt: launchTimeOf(described),
    zone: Placement?.AvailabilityZone,
    type: InstanceType,
    capacityType: InstanceLifecycle === 'spot' ? 'spot' : 'on-demand',
    token: tags.get(ORDER_TAG),
    kept: tags.has(KEEP_TAG),
  };
  return [
    {
      pool,
      instance,
      isTerminated: State?.Name === 'terminated',
      subnet: SubnetId,
      template: template && version && `${template}:${version}`,
      config: tags.get(CONFIG_TAG),
      stateReason: StateReason,
    },
  ];
}

/** The VMs of all of a cluster's pools, or of one. EC2 lists an ended VM for about an hour. */
export async function listVms(aws: Aws, cluster: string, pool: string | undefined, signal: AbortSignal): Promise<Vm[]> {
  const filters = [
    { Name: `tag:${CLUSTER_TAG}`, Values: [cluster] },
    ...(pool ? [{ Name: `tag:${POOL_TAG}`, Values: [pool] }] : []),
  ];
  const vms = (await describeInstances(aws, filters, (each) => vmOf(each, cluster), signal)).flat();
  return vms.filter((vm) => !pool || vm.pool === pool);
}

/** An ended VM shows only while it could be taken for one that is still on its way. */
export const isShown = ({ isTerminated, instance }: Vm, now: Instant): boolean =>
  !isTerminated || now - (instance.createdAt ?? 0) < LAUNCH_IS_RECENT;

export const poolSize = (name: string, instances: readonly Instance[]): GroupSize => ({
  name,
  isPool: true,
  minSize: 0,
  maxSize: MOST_GROUP_SIZE,
  targetSize: instances.filter(countsTowardTarget).length,
  instances,
  holds: [],
});

/** One call for each VM, as one with termination protection would fail a call for its whole zone. */
export async function terminate(
  aws: Aws,
  pool: GroupSize,
  providerIDs: readonly string[],
  abortSignal: AbortSignal,
): Promise<Receipt> {
  const calls = idsAmong(pool, providerIDs, ({ state }) => state !== 'Stopping').map(
    (id) => () => aws.ec2Once().send(new TerminateInstancesCommand({ InstanceIds: [id] }), { abortSignal }),
  );
  await sendAll(`terminate VMs of pool ${pool.name}`, calls, abortSignal);
  return {};
}
