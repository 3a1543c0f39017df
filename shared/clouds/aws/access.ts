import { DescribeAutoScalingGroupsCommand } from '@aws-sdk/client-auto-scaling';
import { CloudWatchClient, DescribeAlarmsCommand } from '@aws-sdk/client-cloudwatch';
import {
  DescribeInstancesCommand,
  DescribeInstanceTypeOfferingsCommand,
  DescribeInstanceTypesCommand,
  DescribeSubnetsCommand,
} from '@aws-sdk/client-ec2';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { describeError } from '../../model/errors.ts';
import type { Finding } from '../../model/plan.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { count, listOf } from '../../model/text.ts';
import type { Aws } from './connection.ts';
import { isLasting, wasDenied } from './errors.ts';
import { stackName } from './names.ts';
import { listVms } from './pools/vms.ts';
import { readListPrice } from './price-list.ts';
import { readQuota } from './quotas.ts';

interface Probe {
  readonly permission: string;
  /** What Davit does without. Absent when it cannot work at all. */
  readonly costs?: string;
  ask(aws: Aws, abortSignal: AbortSignal): Promise<unknown>;
}

/** Auto Scaling has no dry run, so its writes cannot be tried. */
const PROBES: readonly Probe[] = [
  {
    permission: 'autoscaling:DescribeAutoScalingGroups',
    ask: (aws, abortSignal) =>
      aws.autoScaling.send(new DescribeAutoScalingGroupsCommand({ MaxRecords: 1 }), { abortSignal }),
  },
  {
    permission: 'ec2:DescribeInstances',
    ask: (aws, abortSignal) => aws.ec2.send(new DescribeInstancesCommand({ MaxResults: 5 }), { abortSignal }),
  },
  {
    permission: 'ec2:DescribeInstanceTypes',
    ask: (aws, abortSignal) =>
      aws.ec2.send(new DescribeInstanceTypesCommand({ InstanceTypes: ['t3.micro'] }), { abortSignal }),
  },
  {
    permission: 'servicequotas:GetServiceQuota and cloudwatch:GetMetricData',
    costs: 'Davit learns of a full quota only from a failed launch.',
    ask: (aws, signal) => readQuota(aws, 'Standard/OnDemand', signal),
  },
  {
    permission: 'pricing:GetProducts',
    costs: 'Davit chooses among groups without their prices.',
    ask: (aws, signal) => readListPrice(aws, 't3.micro', false, signal),
  },
];

const POOL_PROBES: readonly Probe[] = [
  {
    permission: 'ec2:DescribeSubnets',
    ask: (aws, abortSignal) => aws.ec2.send(new DescribeSubnetsCommand({ MaxResults: 5 }), { abortSignal }),
  },
  {
    permission: 'ec2:DescribeInstanceTypeOfferings',
    ask: (aws, abortSignal) =>
      aws.ec2.send(new DescribeInstanceTypeOfferingsCommand({ MaxResults: 5 }), { abortSignal }),
  },
];

const unreachable = (what: string, error: unknown, severity: Finding['severity']): Finding => ({
  severity,
  reason: 'CloudUnreachable',
  message: `Could not ${what}: ${describeError(error)}`,
  fix: 'Check the AWS credentials, AWS_REGION and the network path to AWS.',
});

async function tryProbe(aws: Aws, { permission, costs, ask }: Probe, signal: AbortSignal): Promise<Finding[]> {
  const severity = costs ? 'warning' : 'error';
  try {
    await ask(aws, signal);
    return [];
  } catch (error) {
    if (!wasDenied(error)) return costs && isLasting(error) ? [] : [unreachable(`try ${permission}`, error, severity)];
    const message = `These credentials lack ${permission}. ${costs ?? 'Davit cannot work without that.'}`;
    return [{ severity, reason: 'CloudPermissionMissing', message, fix: `Grant ${permission}.` }];
  }
}

async function checkAlarms(aws: Aws, cluster: string, abortSignal: AbortSignal): Promise<Finding[]> {
  const command = new DescribeAlarmsCommand({ AlarmNamePrefix: `${stackName(cluster)}/` });
  const { MetricAlarms = [] } = await aws.client(CloudWatchClient).send(command, { abortSignal });
  if (MetricAlarms.every(({ AlarmActions }) => AlarmActions?.length)) return [];
  const message = `The alarms of stack ${stackName(cluster)} notify nobody.`;
  const fix = 'Deploy again with `--param notify=EMAIL` or an SNS topic’s ARN.';
  return [{ severity: 'warning', reason: 'AlarmsNotifyNobody', message, fix }];
}

/** Without `pools` a run looks for their VMs only while its memory says that there were some. */
async function checkPoolVms(aws: Aws, cluster: string, signal: AbortSignal): Promise<Finding[]> {
  const left = (await listVms(aws, cluster, undefined, signal)).filter(({ instance }) => instance.state !== 'Stopping');
  if (left.length === 0) return [];
  const names = listOf([...new Set(left.map(({ pool }) => pool))].sort());
  const message = `\`pools\` is empty, and pool ${names} still has ${count(left.length, 'VM')}. Davit would overlook them if it lost its memory.`;
  return [{ severity: 'warning', reason: 'PoolRemoved', message, fix: 'Keep a pool in `pools` until they have gone.' }];
}

export async function checkAccess(aws: Aws, { cluster, pools }: Settings, signal: AbortSignal): Promise<Finding[]> {
  try {
    await aws.client(STSClient).send(new GetCallerIdentityCommand(), { abortSignal: signal });
  } catch (error) {
    return [unreachable('sign in to AWS', error, 'error')];
  }
  const findings = await Promise.all([
    ...[...PROBES, ...(pools.length > 0 ? POOL_PROBES : [])].map((probe) => tryProbe(aws, probe, signal)),
    // The probe of the same call reports its failure.
    cluster && pools.length === 0 ? checkPoolVms(aws, cluster, signal).catch(() => []) : [],
    cluster ? checkAlarms(aws, cluster, signal).catch((error) => [unreachable('read the alarms', error, 'info')]) : [],
  ]);
  return findings.flat();
}
