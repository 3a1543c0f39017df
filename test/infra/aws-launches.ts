// The checks that IAM makes of a call, with the resources and condition keys of AWS's service authorization reference.

export const PLACE = { partition: 'aws', region: 'us-east-1', account: '123456789012' };
export const NODE_ROLE = 'arn:aws:iam::123456789012:role/nodes/shop';
export const POOL_TAGS = { 'davit/cluster': 'shop', 'davit/pool': 'general', 'kubernetes.io/cluster/shop': 'owned' };

const ec2 = (resource, account = PLACE.account) => `arn:aws:ec2:us-east-1:${account}:${resource}`;
const keyed = (prefix, tags) =>
  Object.fromEntries(Object.entries(tags).map(([key, value]) => [`aws:${prefix}Tag/${key}`, value]));
const DIRECT = { 'aws:ViaAWSService': 'false' };
const check = (action, resource, context = {}) => ({ action, resource, context: { ...DIRECT, ...context } });

export const passRole = (role, service = 'ec2.amazonaws.com') => [
  check('iam:PassRole', role, { 'iam:PassedToService': service }),
];

/** A null `template` is a launch without one. Templates tag the network interface by themselves. */
export function runInstances({ template, subnet, subnetOwner = PLACE.account, tags = POOL_TAGS, role = NODE_ROLE }) {
  const from = template ? { 'ec2:LaunchTemplate': ec2(`launch-template/${template}`) } : {};
  const tagged = [
    [ec2('instance/*'), keyed('Request', tags)],
    [ec2('volume/*'), keyed('Request', tags)],
    [ec2('network-interface/*'), keyed('Request', { team: 'platform' })],
  ];
  const used = [
    ...(template ? [ec2(`launch-template/${template}`)] : []),
    ec2(`subnet/${subnet}`, subnetOwner),
    ec2('image/ami-0a1', ''),
    ec2('snapshot/snap-0a1', ''),
    ...['security-group/sg-0a1', 'key-pair/ops', 'placement-group/near'].map((each) => ec2(each)),
  ];
  return [
    ...tagged.map(([resource, context]) => check('ec2:RunInstances', resource, { ...context, ...from })),
    ...used.map((resource) => check('ec2:RunInstances', resource, from)),
    ...tagged.map(([resource, context]) =>
      check('ec2:CreateTags', resource, { ...context, 'ec2:CreateAction': 'RunInstances' }),
    ),
    ...passRole(role),
  ];
}

export function createFleet({ template, subnet, subnetOwner = PLACE.account, tags = POOL_TAGS }) {
  const given = keyed('Request', tags);
  return [
    ...['fleet/*', 'instance/*', 'volume/*'].map((each) => check('ec2:CreateFleet', ec2(each), given)),
    ...[ec2(`launch-template/${template}`), ec2(`subnet/${subnet}`, subnetOwner), ec2('image/ami-0a1', '')].map(
      (resource) => check('ec2:CreateFleet', resource),
    ),
    check('ec2:CreateTags', ec2('fleet/*'), { ...given, 'ec2:CreateAction': 'CreateFleet' }),
  ];
}

/** An instant fleet goes on to run the VMs as its caller. */
export const instantFleet = (launch) => [...createFleet(launch), ...runInstances(launch)];

export const onVm = (action, tags) => [check(action, ec2('instance/i-0a1'), keyed('Resource', tags))];

export const tagVm = (tags) => [check('ec2:CreateTags', ec2('instance/i-0a1'), keyed('Request', tags))];

export const serviceRole = (service, name) => [
  check('iam:CreateServiceLinkedRole', `arn:aws:iam::${PLACE.account}:role/aws-service-role/${service}/${name}`, {
    'iam:AWSServiceName': service,
  }),
];

export const readParameter = (path, account = '') => [
  check('ssm:GetParameters', `arn:aws:ssm:us-east-1:${account}:parameter${path}`),
];

/** AWS's guide lists the last two for the caller of the first. */
export function launchInZone(group, tags = {}) {
  const arn = `arn:aws:autoscaling:us-east-1:${PLACE.account}:autoScalingGroup:0a1:autoScalingGroupName/${group}`;
  const forwarded = { 'aws:ViaAWSService': 'true' };
  return [
    check('autoscaling:LaunchInstances', arn, keyed('Resource', tags)),
    check('ec2:CreateFleet', ec2('fleet/*'), forwarded),
    check('ec2:DescribeLaunchTemplateVersions', '*', forwarded),
  ];
}
