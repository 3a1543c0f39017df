import { DescribeInstancesCommand, type Filter, GetConsoleOutputCommand, type Instance } from '@aws-sdk/client-ec2';
import { instanceKey, KEEP_TAG } from '../../model/node-group.ts';
import type { DiscoveryRequest, InstanceReport } from '../../model/ports/cloud.ts';
import type { Instant } from '../../model/time.ts';
import type { Aws } from './connection.ts';
import type { ListedGroup } from './listing.ts';
import { allPages, inBatches } from './paging.ts';

const VALUES_PER_FILTER = 200;

/** Always by filter: naming an unknown id outright fails the whole call. */
export function describeInstances<Item>(
  aws: Aws,
  filters: Filter | Filter[],
  pick: (instance: Instance) => Item,
  abortSignal: AbortSignal,
): Promise<Item[]> {
  return allPages(
    (NextToken) => {
      const command = new DescribeInstancesCommand({ Filters: [filters].flat(), MaxResults: 1000, NextToken });
      return aws.ec2.send(command, { abortSignal });
    },
    ({ Reservations }) => {
      if (!Reservations) throw new Error('AWS answered DescribeInstances without a list of instances.');
      return Reservations.flatMap(({ Instances = [] }) => Instances.map(pick));
    },
  );
}

export interface InstanceFacts {
  readonly launchedAt: ReadonlyMap<string, Instant | undefined>;
  readonly kept: ReadonlySet<string | undefined>;
}

export type InstanceFactReader = (
  groups: readonly ListedGroup[],
  joined: DiscoveryRequest['joined'],
  signal: AbortSignal,
) => Promise<InstanceFacts>;

/** `LaunchTime` moves with every restart, while the first network interface is attached only once. */
export function launchTimeOf({ LaunchTime, NetworkInterfaces }: Instance): Instant | undefined {
  const primary = NetworkInterfaces?.find(({ Attachment: at }) => at?.DeviceIndex === 0 && !at.NetworkCardIndex);
  return (primary?.Attachment?.AttachTime ?? LaunchTime)?.getTime();
}

const launchOf = (vm: Instance): [string, Instant | undefined] => [vm.InstanceId ?? '', launchTimeOf(vm)];

const memberIdsOf = ({ asg }: ListedGroup): string[] => asg.Instances?.map(({ InstanceId = '' }) => InstanceId) ?? [];

/** Describing VMs is the heaviest read on AWS, so it is left out for those that have joined or were described before. */
export function instanceFactReader(aws: Aws): InstanceFactReader {
  let known = new Map<string, Instant | undefined>();

  async function readLaunches(
    groups: readonly ListedGroup[],
    joining: DiscoveryRequest['joined'],
    signal: AbortSignal,
  ): Promise<InstanceFacts['launchedAt']> {
    const members = groups.flatMap(memberIdsOf);
    const joined = await joining;
    const unseen = members.filter((id) => known.get(id) === undefined && !joined?.has(id));
    const [Name, values] =
      unseen.length <= VALUES_PER_FILTER
        ? ['instance-id', unseen]
        : ['tag:aws:autoscaling:groupName', groups.map(({ name }) => name)];
    const launches = await inBatches(values, VALUES_PER_FILTER, (Values) =>
      describeInstances(aws, { Name, Values }, launchOf, signal),
    );
    const all = new Map([...known, ...launches]);
    known = new Map(members.map((id) => [id, all.get(id)]));
    return known;
  }

  return async (groups, joined, signal) => {
    if (!groups.some(({ asg }) => asg.Instances?.length)) return { launchedAt: new Map(), kept: new Set() };
    const [launchedAt, kept] = await Promise.all([
      readLaunches(groups, joined, signal),
      describeInstances(aws, { Name: 'tag-key', Values: [KEEP_TAG] }, ({ InstanceId }) => InstanceId, signal),
    ]);
    return { launchedAt, kept: new Set(kept) };
  };
}

/** EC2 shows an ended VM for about an hour. One that it does not show at all may live in another account or region. */
export async function confirmGone(aws: Aws, providerIDs: readonly string[], signal: AbortSignal): Promise<string[]> {
  const ours = providerIDs.filter((providerID) => /^aws:\/\/.*\/i-[0-9a-f]+$/.test(providerID));
  const ifEnded = ({ InstanceId, State }: Instance): string | undefined =>
    State?.Name === 'terminated' ? InstanceId : undefined;
  const ended = new Set(
    await inBatches(ours.map(instanceKey), VALUES_PER_FILTER, (Values) =>
      describeInstances(aws, { Name: 'instance-id', Values }, ifEnded, signal),
    ),
  );
  return ours.filter((providerID) => ended.has(instanceKey(providerID)));
}

async function readBootLog(aws: Aws, InstanceId: string, abortSignal: AbortSignal): Promise<string | undefined> {
  const ask = (Latest: boolean): Promise<{ Output?: string | undefined }> =>
    aws.ec2.send(new GetConsoleOutputCommand({ InstanceId, Latest }), { abortSignal });
  // Only Nitro machines offer their latest output.
  const { Output } = await ask(true).catch(() => ask(false));
  return Output ? Buffer.from(Output, 'base64').toString() : undefined;
}

const statusOf = ({ State, StateReason }: Instance): string =>
  [State?.Name, StateReason?.Message].filter(Boolean).join(': ');

export async function inspect(aws: Aws, providerID: string, signal: AbortSignal): Promise<InstanceReport> {
  const id = instanceKey(providerID);
  const [[status = 'unknown to EC2'], bootLog] = await Promise.all([
    describeInstances(aws, { Name: 'instance-id', Values: [id] }, statusOf, signal),
    readBootLog(aws, id, signal).catch(() => undefined),
  ]);
  return { status, ...(bootLog && { bootLog }) };
}
