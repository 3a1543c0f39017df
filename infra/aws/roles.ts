import { WAKE_EVENT } from '../../shared/clouds/aws/names.ts';
import { EKS_CLUSTER, EKS_NODEGROUP, optInRules } from '../../shared/clouds/aws/tags.ts';
import { InputError } from '../../shared/model/errors.ts';
import { FUNCTIONS, type FunctionName } from '../../shared/model/trigger.ts';
import { logicalId, resolvedJson } from './cloudformation.ts';
import { historyStatementsOf } from './history.ts';
import { FLEET_OF_GROUP, LAUNCH_IN_ZONE, poolStatementsOf } from './launching.ts';
import type { Names, Params } from './params.ts';
import { parameterPath, parametersOf, prometheusSecretOf, webhookSecretOf } from './settings.ts';
import { allow, arn, type Statement, tagged } from './statements.ts';

/** These calls name no resource, so IAM cannot scope them. The alarms are read only when asked for `doctor`. */
const SURVEY = [
  'autoscaling:DescribeAutoScalingGroups',
  'autoscaling:DescribeInstanceRefreshes',
  'autoscaling:DescribeLaunchConfigurations',
  'autoscaling:DescribePolicies',
  'autoscaling:DescribeScalingActivities',
  'cloudwatch:DescribeAlarms',
  'cloudwatch:GetMetricData',
  'ec2:DescribeCapacityReservations',
  'ec2:DescribeImages',
  'ec2:DescribeInstanceTypes',
  'ec2:DescribeInstances',
  'ec2:DescribeLaunchTemplateVersions',
  'ec2:DescribeSpotPriceHistory',
  'ec2:GetInstanceTypesFromInstanceRequirements',
  'pricing:GetProducts',
  'servicequotas:GetServiceQuota',
];
const TERMINATE = 'autoscaling:TerminateInstanceInAutoScalingGroup';
const RESIZE = ['autoscaling:SetDesiredCapacity', 'autoscaling:SetInstanceProtection'];

/** What each function may do to the groups that are opted in. */
export const WRITES: Record<FunctionName, readonly string[]> = {
  scaler: [...RESIZE, TERMINATE],
  reaper: [TERMINATE],
  watcher: [],
};

export const groupArn = (name: string): object => arn('autoscaling', `autoScalingGroup:*:autoScalingGroupName/${name}`);

/** Writes reach exactly the groups that the settings opt in. */
function onOwnGroups(actions: readonly string[], { cluster, settings }: Params): Statement[] {
  if (actions.length === 0) return [];
  const byTags = optInRules(settings).map((terms) => allow(actions, groupArn('*'), tagged(terms)));
  const names = settings.nodes.map(({ name }) => name);
  if (names.length === 0) return byTags;
  const inEks = { [`aws:ResourceTag/${EKS_CLUSTER}`]: cluster, [`aws:ResourceTag/${EKS_NODEGROUP}`]: names };
  return [...byTags, allow(actions, names.map(groupArn)), allow(actions, groupArn('*'), { StringEquals: inEks })];
}

export function readingSecret(secret: string): Statement {
  const resource = secret.startsWith('arn:') ? secret : arn('secretsmanager', `secret:${secret}-??????`);
  return allow(['secretsmanager:GetSecretValue'], resource);
}

export const describingCluster = ({ cluster }: Names): Statement =>
  allow(['eks:DescribeCluster'], arn('eks', `cluster/${cluster}`));

export const readingParameters = (names: Names): Statement =>
  allow(['ssm:GetParameter'], arn('ssm', `parameter${parameterPath(names)}/*`));

/** The key may guard much else, so a function can use it only by way of its own secrets and variables. */
export const decrypting = (key: string): Statement =>
  allow(['kms:Decrypt'], key, { StringLike: { 'kms:ViaService': ['secretsmanager.*', 'lambda.*'] } });

export const logging = (name: FunctionName, names: Names): Statement =>
  allow(['logs:CreateLogStream', 'logs:PutLogEvents'], arn('logs', `log-group:/aws/lambda/${names.name}-${name}:*`));

/** The calls to AWS that a function makes whatever the settings are. */
export function fixedCallsOf(name: FunctionName, { cluster }: Names): Statement[] {
  if (name === 'watcher') {
    const ownEvents = { StringEquals: { 'events:source': WAKE_EVENT.source } };
    return [allow(['events:PutEvents'], arn('events', 'event-bus/default'), ownEvents)];
  }
  const reads = [allow(SURVEY, '*'), allow(['eks:DescribeNodegroup'], arn('eks', `nodegroup/${cluster}/*`))];
  const inAGroup = tagged({ 'aws:autoscaling:groupName': null });
  return name === 'scaler' ? reads : [...reads, allow(['ec2:GetConsoleOutput'], arn('ec2', 'instance/*'), inAGroup)];
}

export const WORKSPACE = /\/workspaces\/(ws-[\w-]+)/;

export const remoteWriting = (region: string, account: string | undefined, workspace: string): Statement =>
  allow(['aps:RemoteWrite'], arn('aps', `workspace/${workspace}`, { region, account }));

/** What recording runs and pushing metrics take. The watcher does neither. */
function reportingOf(params: Params): Statement[] {
  const { 'prometheus-sigv4-region': region, 'prometheus-remote-write': address = '' } = params.settings;
  const secret = prometheusSecretOf(params);
  // The address does not say whose workspace it is. If it names none, those of the stack's own account must do.
  const workspace = WORKSPACE.exec(address)?.[1];
  return [
    ...historyStatementsOf(params),
    ...(secret ? [readingSecret(secret)] : []),
    ...(region ? [remoteWriting(region, workspace && '*', workspace ?? '*')] : []),
  ];
}

export function statementsOf(name: FunctionName, params: Params): Statement[] {
  const secret = params.settings['kubeconfig-secret'];
  const signingIn = secret ? readingSecret(secret) : describingCluster(params);
  const choosesZones = name === 'scaler' && params.settings['choose-zones'];
  return [
    signingIn,
    ...fixedCallsOf(name, params),
    ...onOwnGroups([...WRITES[name], ...(choosesZones ? [LAUNCH_IN_ZONE] : [])], params),
    ...(choosesZones ? [FLEET_OF_GROUP] : []),
    ...poolStatementsOf(name, params),
  ];
}

/** What Lambda itself needs of a role to attach a function to a VPC. */
export const NETWORKING = allow(
  [
    'ec2:AssignPrivateIpAddresses',
    'ec2:CreateNetworkInterface',
    'ec2:DeleteNetworkInterface',
    'ec2:DescribeNetworkInterfaces',
    'ec2:DescribeSubnets',
    'ec2:UnassignPrivateIpAddresses',
  ],
  '*',
);

const document = (Statement: readonly object[]): object => ({ Version: '2012-10-17', Statement });

export const TRUST = document([
  { Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service: 'lambda.amazonaws.com' } },
]);

/** roles.tf picks the same statements, in the same order. */
export function policyOf(name: FunctionName, params: Params): object {
  const webhook = webhookSecretOf(params);
  return document([
    logging(name, params),
    ...(params.subnet.length > 0 ? [NETWORKING] : []),
    ...(params['kms-key'] ? [decrypting(params['kms-key'])] : []),
    ...(webhook ? [readingSecret(webhook)] : []),
    ...(parametersOf(params).length > 0 ? [readingParameters(params)] : []),
    ...statementsOf(name, params),
    ...(name === 'watcher' ? [] : reportingOf(params)),
  ]);
}

/** IAM's limit for a role's inline policies, without white space. */
export const MOST_POLICY_CHARACTERS = 10_240;
export const TOO_MANY_SOURCES = `The scaler’s policy names every launch template and subnet of the pools, and IAM takes ${MOST_POLICY_CHARACTERS} characters. Let pools share templates and subnets.`;

/** Else CloudFormation would fail midway. The place is not known yet, so the longest names stand for it. */
function checkSize(policy: object): void {
  const place = { partition: 'aws-us-gov', region: 'ap-southeast-1', account: '123456789012' };
  if (resolvedJson(policy, place).replaceAll(/\s/g, '').length > MOST_POLICY_CHARACTERS)
    throw new InputError(TOO_MANY_SOURCES);
}

const roleOf = (name: FunctionName, params: Params): object => ({
  Type: 'AWS::IAM::Role',
  Properties: {
    Path: params['role-path'],
    PermissionsBoundary: params['permissions-boundary'],
    AssumeRolePolicyDocument: TRUST,
    Policies: [{ PolicyName: name, PolicyDocument: policyOf(name, params) }],
  },
});

/** The function's group in infra/kubernetes/rbac.yaml. */
export const groupOf = (name: FunctionName): string => `davit:${name}`;

/** Each function's role, unless it was given one, and on EKS the access entry that puts the role in its group. */
export function identities(params: Params): Record<string, object> {
  if (params.settings.pools.length > 0 && !params['scaler-role']) checkSize(policyOf('scaler', params));
  const resources: Record<string, object> = {};
  for (const name of FUNCTIONS) {
    const id = logicalId(name);
    const existing = params[`${name}-role`];
    if (!existing) resources[`${id}Role`] = roleOf(name, params);
    if (params.settings['kubeconfig-secret']) continue;
    const PrincipalArn = existing ?? { 'Fn::GetAtt': [`${id}Role`, 'Arn'] };
    resources[`${id}Access`] = {
      Type: 'AWS::EKS::AccessEntry',
      Properties: { ClusterName: params.cluster, PrincipalArn, Type: 'STANDARD', KubernetesGroups: [groupOf(name)] },
    };
  }
  return resources;
}

/** For each role that was given, a file with the policy that its owner must attach. */
export function policyFiles(params: Params, region: string): Record<string, string> {
  const files = FUNCTIONS.flatMap((name) => {
    const [, partition, , , account] = params[`${name}-role`]?.split(':') ?? [];
    if (!partition || !account) return [];
    return [[`${name}-policy.json`, resolvedJson(policyOf(name, params), { partition, region, account })]];
  });
  return Object.fromEntries(files);
}
