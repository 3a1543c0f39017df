import { EVENTS } from '../../shared/clouds/aws/trigger.ts';
import { FUNCTIONS, type FunctionName } from '../../shared/model/trigger.ts';
import type { ServiceFunction } from '../plugin/framework.ts';
import { logicalId } from './cloudformation.ts';
import { ownHistoryUrl } from './history.ts';
import { monitoring } from './monitoring.ts';
import type { Names, Params } from './params.ts';
import { identities } from './roles.ts';
import { environmentOf, storesOf } from './settings.ts';

function pattern(kind: keyof typeof EVENTS, detail?: object): object {
  const { source, detailType } = EVENTS[kind];
  return { source: [source], 'detail-type': [detailType], ...(detail && { detail }) };
}

/** The events that wake the scaler between its ticks. CloudFormation knows their rules by position, so add at the end. */
export const patternsOf = ({ cluster }: Names): Record<string, object> => ({
  wake: pattern('wake', { cluster: [cluster] }),
  'launch-failure': pattern('launchFailure'),
});

/** These follow the others, with drain-on-interruption only. No pattern can tell whose VM an event is about. */
export const NOTICE_PATTERNS: Record<string, object> = {
  spot: pattern('spot'),
  health: pattern('health', { service: ['EC2'], eventTypeCategory: ['scheduledChange'] }),
  rebalance: pattern('rebalance'),
};

export const PLATFORM = { runtime: 'nodejs24.x', architecture: 'arm64' };
export const WATCHER = { schedule: 'rate(1 minute)', memory: 256 };

/** How a function is run, in the framework's words. */
export const invocationOf = (name: FunctionName): object => ({
  handler: `${name}.handler`,
  timeout: name === 'watcher' ? 66 : 120,
  // Events are hints and the next tick looks again, so a failed or stale one is dropped.
  maximumRetryAttempts: 0,
  maximumEventAge: name === 'watcher' ? 60 : 120,
});

const eventsOf = (params: Params): Record<FunctionName, object[]> => ({
  scaler: [
    { schedule: params['scaler-schedule'] },
    ...Object.values({ ...patternsOf(params), ...(params.settings['drain-on-interruption'] && NOTICE_PATTERNS) }).map(
      (event) => ({ cloudwatchEvent: { event } }),
    ),
  ],
  reaper: [{ schedule: params['reaper-schedule'] }],
  watcher: params.watcher ? [{ schedule: WATCHER.schedule }] : [],
});

function functionOf(name: FunctionName, params: Params): ServiceFunction {
  const stores = Object.keys(storesOf(params));
  return {
    ...invocationOf(name),
    name: `${params.name}-${name}`,
    role: params[`${name}-role`] ?? `${logicalId(name)}Role`,
    versionFunction: false,
    memorySize: name === 'watcher' ? WATCHER.memory : params.memory,
    environment: environmentOf(params),
    events: eventsOf(params)[name],
    ...(params.concurrency && { reservedConcurrency: params.concurrency }),
    ...(stores.length > 0 && { dependsOn: stores }),
  };
}

/** The framework makes the log groups, has no option for their key, and merges these into them. */
function logKeys({ 'kms-key': KmsKeyId }: Params): Record<string, object> {
  const group = { Type: 'AWS::Logs::LogGroup', Properties: { KmsKeyId } };
  return KmsKeyId ? Object.fromEntries(FUNCTIONS.map((name) => [`${logicalId(name)}LogGroup`, group])) : {};
}

export interface Deployment {
  /** Defaults, which the same keys in serverless.yml beat. */
  readonly provider: object;
  readonly functions: Record<string, ServiceFunction>;
  readonly resources: Record<string, object>;
  readonly outputs: Record<string, object>;
}

/** The parts of a Serverless service that follow from the parameters. */
export function deploymentOf(params: Params): Deployment {
  const { name, subnet } = params;
  const history = ownHistoryUrl(params);
  return {
    provider: {
      ...PLATFORM,
      stackName: name,
      logRetentionInDays: params['log-retention'],
      ...(params['kms-key'] && { kmsKeyArn: params['kms-key'] }),
      // Empty lists are how Lambda is told to take a function out of its VPC.
      vpc: { subnetIds: subnet, securityGroupIds: params['security-groups'] },
    },
    functions: Object.fromEntries(FUNCTIONS.map((each) => [each, functionOf(each, params)])),
    resources: { ...identities(params), ...storesOf(params), ...logKeys(params), ...monitoring(params) },
    outputs: history ? { History: { Description: 'Where runs are recorded.', Value: history } } : {},
  };
}
