// The rights that choose-zones and pools add to the roles. launching.tf picks the same statements, in the same order.
import { CLUSTER_TAG, POOL_TAG, type Terms } from '../../shared/clouds/aws/tags.ts';
import { templateOf } from '../../shared/model/settings/pools.ts';
import type { FunctionName } from '../../shared/model/trigger.ts';
import type { Names, Params } from './params.ts';
import { allow, arn, type Statement, tagged } from './statements.ts';

/** An instant fleet launches as its caller, so IAM checks both, each on every resource that the launch touches. */
const LAUNCH = ['ec2:CreateFleet', 'ec2:RunInstances'];
const COMPANIONS = ['network-interface', 'spot-instances-request', 'volume'];
/** A launch template may name these, and they may be another account's. */
const INGREDIENTS = ['capacity-reservation', 'image', 'key-pair', 'placement-group', 'security-group', 'snapshot'];

const any = (type: string): object => arn('ec2', `${type}/*`);
const poolTags = (cluster: string): Terms => ({ [CLUSTER_TAG]: cluster, [POOL_TAG]: null });

/** A shared subnet is its owner's. The region is left out for the policy's size: the VM's own ARN has it. */
export const sourceArn = (resource: string): object => arn('ec2', resource, { region: '*', account: '*' });

export const launchingFrom = (sources: readonly unknown[]): Statement => allow(LAUNCH, sources);

export const passing = (roles: readonly string[]): Statement =>
  allow(['iam:PassRole'], roles, {
    StringEquals: { 'iam:PassedToService': ['ec2.amazonaws.com', 'ec2.amazonaws.com.cn'] },
  });

/** What a function needs with any pool, whatever its templates and subnets are. */
export function poolCallsOf(name: FunctionName, { cluster }: Names): Statement[] {
  if (name === 'watcher') return [];
  const reads = allow(['ec2:DescribeInstanceTypeOfferings', 'ec2:DescribeSubnets'], '*');
  if (name === 'reaper') return [reads];
  const withTags = tagged(poolTags(cluster), 'Request');
  const spotRole = 'role/aws-service-role/spot.amazonaws.com/AWSServiceRoleForEC2Spot';
  return [
    reads,
    allow(['ec2:CreateFleet'], ['fleet', 'instance'].map(any), withTags),
    // A launch that names no template would meet no check of one. Which template is up to `launchingFrom`.
    allow(['ec2:RunInstances'], any('instance'), { ...withTags, Null: { 'ec2:LaunchTemplate': 'false' } }),
    allow(LAUNCH, [...COMPANIONS.map(any), ...INGREDIENTS.map((type) => arn('ec2', `${type}/*`, { account: '*' }))]),
    // Tagging a VM that exists would make it Davit's to end.
    allow(['ec2:CreateTags'], ['fleet', 'instance', ...COMPANIONS].map(any), {
      StringEquals: { 'ec2:CreateAction': ['CreateFleet', 'RunInstances'] },
    }),
    // For an image that is given as resolve:ssm:/aws/service/....
    allow(['ssm:GetParameters'], arn('ssm', 'parameter/aws/service/*', { account: '' })),
    // An account's first spot launch makes this role. An instant fleet needs none of its own.
    allow(['iam:CreateServiceLinkedRole'], arn('iam', spotRole, { region: '' }), {
      StringEquals: { 'iam:AWSServiceName': 'spot.amazonaws.com' },
    }),
  ];
}

/** Not by the pool's name, as the VMs of a pool that has left the settings must still be ended. */
export function endingCallsOf(name: FunctionName, { cluster }: Names): Statement[] {
  if (name === 'watcher') return [];
  const actions = [...(name === 'reaper' ? ['ec2:GetConsoleOutput'] : []), 'ec2:TerminateInstances'];
  return [allow(actions, any('instance'), tagged(poolTags(cluster)))];
}

/** `node-roles` outlasts the last pool, and with it the right to end that pool's VMs. */
export function poolStatementsOf(name: FunctionName, params: Params): Statement[] {
  const { 'node-roles': roles, settings } = params;
  const ending = roles.length > 0 ? endingCallsOf(name, params) : [];
  if (settings.pools.length === 0) return ending;
  const sources = settings.pools.flatMap((pool) => [
    ...Object.values(pool['launch-templates']).map((written) => `launch-template/${templateOf(written).id}`),
    ...pool.subnets.map((id) => `subnet/${id}`),
  ]);
  const launching = [launchingFrom([...new Set(sources)].map(sourceArn)), passing(roles)];
  return [...ending, ...poolCallsOf(name, params), ...(name === 'scaler' ? launching : [])];
}

/** What choose-zones adds to the scaler's writes on the groups that are opted in. */
export const LAUNCH_IN_ZONE = 'autoscaling:LaunchInstances';

/** AWS asks `CreateFleet` of whoever calls that. The condition keeps Davit from making a fleet by itself. */
export const FLEET_OF_GROUP = allow(['ec2:CreateFleet'], '*', { Bool: { 'aws:ViaAWSService': 'true' } });
