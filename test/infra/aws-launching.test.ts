import { describe, expect, test } from 'vitest';
import { resolvedJson } from '../../infra/aws/cloudformation.ts';
import { deploymentOf } from '../../infra/aws/deployment.ts';
import { readParams } from '../../infra/aws/params.ts';
import { policyOf } from '../../infra/aws/roles.ts';
import { loadSettings } from '../../shared/input/settings.ts';
import { OPTED_IN } from '../clouds/aws/account.ts';
import { EVENTS } from '../clouds/aws/events.ts';
import {
  createFleet,
  instantFleet,
  launchInZone,
  NODE_ROLE,
  onVm,
  PLACE,
  POOL_TAGS,
  passRole,
  readParameter,
  runInstances,
  serviceRole,
  tagVm,
} from './aws-launches.ts';
import { configFile } from './config-file.ts';
import { denied } from './iam.ts';

const POOLS = [
  { name: 'general', 'launch-templates': { amd64: 'lt-0a1', arm64: 'lt-0b2:7' }, subnets: 'subnet-0a, subnet-0b' },
  { name: 'gpu', 'launch-templates': { amd64: 'lt-0c3:$Latest' }, subnets: ['subnet-0a'] },
];
const OWN = { template: 'lt-0a1', subnet: 'subnet-0a' };

const paramsOf = (settings, roles = settings.pools && NODE_ROLE) =>
  readParams([], { cluster: 'shop', config: configFile(JSON.stringify(settings)), 'node-roles': roles });
const policyFor = (name, ...given) => JSON.parse(resolvedJson(policyOf(name, paramsOf(...given)), PLACE));

describe.each([false, true])('with pools, and choose-zones %s', (choosesZones) => {
  const policy = (name) => policyFor(name, { pools: POOLS, 'choose-zones': choosesZones });

  test.each([
    ['launch from a template', instantFleet(OWN)],
    ['launch from one that has a version', instantFleet({ template: 'lt-0b2', subnet: 'subnet-0b' })],
    ['launch from another pool’s', instantFleet({ ...OWN, template: 'lt-0c3' })],
    ['launch in a subnet that another account shares', instantFleet({ ...OWN, subnetOwner: '210987654321' })],
    ['look up one of AWS’s images', readParameter('/aws/service/eks/optimized-ami/1.34/image_id')],
    ['make spot’s role', serviceRole('spot.amazonaws.com', 'AWSServiceRoleForEC2Spot')],
    ['end a pool’s VM', onVm('ec2:TerminateInstances', POOL_TAGS)],
  ])('the scaler may %s', (_, checks) => {
    expect(denied(policy('scaler'), checks)).toEqual([]);
  });

  const UNTAGGED = ['ec2:CreateFleet fleet/*', 'ec2:CreateFleet instance/*', 'ec2:RunInstances instance/*'];
  const both = (resource) => [`ec2:CreateFleet ${resource}`, `ec2:RunInstances ${resource}`];

  test.each([
    ['launch from another template', instantFleet({ ...OWN, template: 'lt-0a11' }), both('launch-template/lt-0a11')],
    ['launch in another subnet', instantFleet({ ...OWN, subnet: 'subnet-0c' }), both('subnet/subnet-0c')],
    ['launch without a template', runInstances({ ...OWN, template: null }), ['ec2:RunInstances instance/*']],
    ['launch without tags', instantFleet({ ...OWN, tags: {} }), UNTAGGED],
    ['launch in no pool', instantFleet({ ...OWN, tags: { 'davit/cluster': 'shop' } }), UNTAGGED],
    [
      'launch for another cluster',
      instantFleet({ ...OWN, tags: { ...POOL_TAGS, 'davit/cluster': 'shop2' } }),
      UNTAGGED,
    ],
    ['launch with another role', instantFleet({ ...OWN, role: `${NODE_ROLE}2` }), ['iam:PassRole role/nodes/shop2']],
    ['pass the nodes’ role elsewhere', passRole(NODE_ROLE, 'lambda.amazonaws.com'), ['iam:PassRole role/nodes/shop']],
    ['tag a VM that exists', tagVm(POOL_TAGS), ['ec2:CreateTags instance/i-0a1']],
    ['read the account’s parameters', readParameter('/db', PLACE.account), ['ssm:GetParameters parameter/db']],
    ['make another service’s role', serviceRole('ecs.amazonaws.com', 'AWSServiceRoleForECS'), [expect.any(String)]],
  ])('the scaler may not %s', (_, checks, failed) => {
    expect(denied(policy('scaler'), checks)).toEqual(failed);
  });

  test.each([
    ['scaler', 'ec2:TerminateInstances'],
    ['reaper', 'ec2:TerminateInstances'],
    ['reaper', 'ec2:GetConsoleOutput'],
  ])('the %s has %s on the cluster’s pool VMs alone', (name, action) => {
    const may = (tags) => denied(policy(name), onVm(action, tags)).length === 0;
    expect([POOL_TAGS, { ...POOL_TAGS, 'davit/pool': 'removed' }].map(may)).toEqual([true, true]);
    const others = [{}, { 'kubernetes.io/cluster/shop': 'owned' }, { ...POOL_TAGS, 'davit/cluster': 'shop2' }];
    expect([...others, { 'davit/cluster': 'shop' }].filter(may)).toEqual([]);
  });

  test('the reaper launches nothing, and the watcher’s role is as it was', () => {
    const launches = [...instantFleet(OWN), ...launchInZone('workers', OPTED_IN).slice(0, 2)];
    expect(denied(policy('reaper'), launches)).toHaveLength(launches.length);
    expect(policy('watcher')).toEqual(policyFor('watcher', {}));
  });
});

test.each(['scaler', 'reaper'])('without those settings, the %s neither launches nor ends a VM by itself', (name) => {
  const checks = [
    ...instantFleet(OWN),
    ...launchInZone('workers', OPTED_IN).slice(0, 2),
    ...onVm('ec2:TerminateInstances', POOL_TAGS),
  ];
  expect(denied(policyFor(name, {}), checks)).toHaveLength(checks.length);
});

test.each(['scaler', 'reaper'])('after the last pool, node-roles lets the %s end its VMs and launch none', (name) => {
  const policy = policyFor(name, {}, NODE_ROLE);
  expect(denied(policy, onVm('ec2:TerminateInstances', POOL_TAGS))).toEqual([]);
  expect(denied(policy, instantFleet(OWN))).toHaveLength(instantFleet(OWN).length);
});

test('with choose-zones, the scaler launches in the groups that are opted in, and makes no fleet by itself', () => {
  const policy = policyFor('scaler', { 'choose-zones': true, nodes: '0:5:batch' });
  expect(denied(policy, [...launchInZone('workers', OPTED_IN), ...launchInZone('batch')])).toEqual([]);
  expect(denied(policy, launchInZone('database'))).toEqual([
    'autoscaling:LaunchInstances autoScalingGroupName/database',
  ]);
  expect(denied(policy, createFleet(OWN))).toHaveLength(createFleet(OWN).length);
});

test.each([
  [null, 'set the parameter node-roles'],
  ['arn:aws:iam::123456789012:instance-profile/nodes', 'not of instance profiles'],
  ['arn:aws:iam::123456789012:role/*', 'the ARNs of roles'],
])('pools with the node-roles %s are refused', (roles, message) => {
  expect(() => paramsOf({ pools: POOLS }, roles)).toThrow(message);
});

const id = (kind, number) => `${kind}-${String(number).padStart(17, '0')}`;
const manyPools = (length, templates) =>
  Array.from({ length }, (_, index) => ({
    name: `team-${index}`,
    'launch-templates': { amd64: `${id('lt', index % templates)}:$Latest` },
    subnets: [1, 2, 3].map((number) => id('subnet', number)),
    requirements: [{ key: 'karpenter.k8s.aws/instance-family', operator: 'In', values: ['m6a', 'm7a', 'c6a'] }],
    labels: { team: `team-${index}` },
  }));

test('200 pools on 80 templates reach the functions whole', () => {
  const params = paramsOf({ pools: manyPools(200, 80) });
  const { functions, resources } = deploymentOf(params);
  const stored = new Map(Object.values(resources).map(({ Properties }) => [Properties.Name, Properties.Value]));
  for (const { environment } of Object.values(functions)) {
    expect(Buffer.byteLength(JSON.stringify(environment))).toBeLessThan(4096);
    const parts = environment.SETTINGS_PARAMETERS.split(',').map((name) => stored.get(name));
    const { pools } = loadSettings({ env: { DAVIT_SETTINGS: Buffer.from(parts.join(''), 'base64').toString() } });
    expect(pools).toHaveLength(200);
    expect(pools).toEqual(params.settings.pools);
  }
});

test('more templates than a role’s policy can name are refused before anything is deployed', () => {
  expect(() => deploymentOf(paramsOf({ pools: manyPools(120, 120) }))).toThrow('Let pools share templates');
});

test.each(['spot', 'rebalance'])('the rule for %s notices asks for no group, so it passes a pool VM’s', (kind) => {
  const { events } = deploymentOf(paramsOf({ pools: POOLS, 'drain-on-interruption': true })).functions.scaler;
  const { source, 'detail-type': type } = EVENTS[kind];
  expect(events).toContainEqual({ cloudwatchEvent: { event: { source: [source], 'detail-type': [type] } } });
});
