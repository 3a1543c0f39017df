import { CloudWatchClient, GetMetricDataCommand } from '@aws-sdk/client-cloudwatch';
import { DescribeCapacityReservationsCommand } from '@aws-sdk/client-ec2';
import { GetServiceQuotaCommand, ServiceQuotasClient } from '@aws-sdk/client-service-quotas';
import type { NodeGroup, Quota } from '../../model/node-group.ts';
import { offeringKey } from '../../model/offering.ts';
import { sumOf } from '../../model/sum.ts';
import { MINUTE, SECOND } from '../../model/time.ts';
import type { Aws } from './connection.ts';
import { describeTypes } from './machines.ts';
import { allPages } from './paging.ts';
import { onDemandClassOf, QUOTA_CODES, quotaName } from './quota-classes.ts';

/** Quotas only save a failed launch, so growth does not wait long for them. */
const PATIENCE = 3 * SECOND;

async function readLimit(aws: Aws, QuotaCode: string, abortSignal: AbortSignal): Promise<number | undefined> {
  const command = new GetServiceQuotaCommand({ ServiceCode: 'ec2', QuotaCode });
  return (await aws.client(ServiceQuotasClient, { maxAttempts: 1 }).send(command, { abortSignal })).Quota?.Value;
}

/** The whole account's use. CloudWatch has no points for a class that nothing uses. */
async function readUsage(aws: Aws, Class: string, abortSignal: AbortSignal): Promise<number> {
  const dimensions = Object.entries({ Service: 'EC2', Type: 'Resource', Resource: 'vCPU', Class });
  const Dimensions = dimensions.map(([Name, Value]) => ({ Name, Value }));
  const Metric = { Namespace: 'AWS/Usage', MetricName: 'ResourceCount', Dimensions };
  const command = new GetMetricDataCommand({
    StartTime: new Date(Date.now() - 10 * MINUTE),
    EndTime: new Date(Date.now() + MINUTE),
    ScanBy: 'TimestampDescending',
    MetricDataQueries: [{ Id: 'used', MetricStat: { Metric, Period: 60, Stat: 'Maximum' } }],
  });
  const reply = await aws.client(CloudWatchClient, { maxAttempts: 1 }).send(command, { abortSignal });
  return reply.MetricDataResults?.[0]?.Values?.[0] ?? 0;
}

export async function readQuota(aws: Aws, usageClass: string, signal: AbortSignal): Promise<Quota | undefined> {
  const [limit, used] = await Promise.all([
    readLimit(aws, QUOTA_CODES[usageClass] ?? '', signal),
    readUsage(aws, usageClass, signal),
  ]);
  return limit === undefined ? undefined : { name: quotaName(usageClass), used, limit };
}

/** The vCPUs, by quota name, of the free places in reservations that any matching VM launches into. */
async function readOpenReservations(aws: Aws, signal: AbortSignal): Promise<Map<string, number>> {
  const Filters = [
    { Name: 'state', Values: ['active'] },
    { Name: 'instance-match-criteria', Values: ['open'] },
  ];
  const client = aws.ec2Once();
  const reservations = await allPages(
    (NextToken) =>
      client.send(new DescribeCapacityReservationsCommand({ Filters, NextToken }), { abortSignal: signal }),
    (page) => page.CapacityReservations?.filter(({ AvailableInstanceCount }) => AvailableInstanceCount),
  );
  const machines = await describeTypes(
    { aws, signal },
    reservations.flatMap(({ InstanceType }) => InstanceType ?? []),
  );
  const free = new Map<string, number>();
  for (const { InstanceType, AvailableInstanceCount = 0 } of reservations) {
    const { quotaClass, cores = 0 } = machines.find(({ type }) => type === InstanceType) ?? {};
    const name = quotaName(onDemandClassOf(quotaClass));
    free.set(name, (free.get(name) ?? 0) + AvailableInstanceCount * cores);
  }
  return free;
}

/** CloudWatch lags by minutes, so what the groups' own running VMs take is a floor on the use. */
function withOwnUse(quota: Quota, groups: readonly NodeGroup[]): Quota {
  const taken = groups.flatMap(({ quotaUse, instances, offerings = [] }) => {
    const byOffering = new Map(offerings.map((offering) => [offeringKey(offering), offering.quotaUse]));
    const running = instances.filter(({ state }) => state === 'Running');
    return running.map((vm) => (byOffering.get(offeringKey(vm)) ?? quotaUse)[quota.name] ?? 0);
  });
  return {
    ...quota,
    used: Math.max(
      quota.used,
      sumOf(taken, (cores) => cores),
    ),
  };
}

export async function readQuotas(aws: Aws, groups: readonly NodeGroup[], signal: AbortSignal): Promise<Quota[]> {
  const brief = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]);
  const users = groups.flatMap((group) => [group, ...(group.offerings ?? [])]);
  const names = new Set(users.flatMap(({ quotaUse = {} }) => Object.keys(quotaUse)));
  const used = Object.keys(QUOTA_CODES).filter((each) => names.has(quotaName(each)));
  const [quotas, reserved] = await Promise.all([
    Promise.all(used.map((usageClass) => readQuota(aws, usageClass, brief).catch(() => undefined))),
    used.some((usageClass) => usageClass.endsWith('/OnDemand'))
      ? readOpenReservations(aws, brief).catch(() => undefined)
      : undefined,
  ]);
  // A free reserved place counts against the quota already, so a VM that takes it must not count again. Should
  // CloudWatch leave such places out, this errs toward a launch that fails, and not toward one that is never tried.
  return quotas.flatMap((quota) =>
    quota ? withOwnUse({ ...quota, used: quota.used - (reserved?.get(quota.name) ?? 0) }, groups) : [],
  );
}
