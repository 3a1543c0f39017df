import { expect, test } from 'vitest';
import { MINUTE } from '../../../shared/model/time.ts';
import { asg, canned, signal, tagged } from './canned.ts';

const HINT = 'k8s.io/cluster-autoscaler/node-template';
const IN_EKS = { 'eks:cluster-name': 'shop', 'eks:nodegroup-name': 'pool' };

function managed(nodegroup, tags = {}, more = {}) {
  const group = asg({ ...tagged({ ...IN_EKS, ...tags }), ...more });
  const answers = { DescribeNodegroup: () => ({ nodegroup }) };
  return { group, ...canned({ groups: [group], config: { nodes: '0:5:pool' }, answers }) };
}

test('hints and the price count in a node group’s own tags, unless its Auto Scaling group says otherwise', async () => {
  const tags = {
    [`${HINT}/label/tier`]: 'eks',
    [`${HINT}/label/team`]: 'eks',
    [`${HINT}/taint/gpu`]: 'yes:NoSchedule',
    [`${HINT}/resources/example.com/dongle`]: '2',
    [`${HINT}/resources/pods`]: 'many',
    [`${HINT}/autoscaling-options/scaledownunneededtime`]: '5m',
    'davit-hourly-price': '0.5',
    'davit-devices': '2 rdma.example.com',
    owner: 'finance',
  };
  const { groups, notes } = await managed({ tags }, { [`${HINT}/label/team`]: 'asg' }).discover();
  expect(groups[0]).toMatchObject({
    template: {
      labels: { tier: 'eks', team: 'asg' },
      taints: [{ key: 'gpu' }],
      allocatable: { 'example.com/dongle': 2 },
      devices: [{ driver: 'rdma.example.com', count: 2 }],
    },
    options: { scaledownunneededtime: '5m' },
    hourlyPrice: 0.5,
    advice: [{ reason: 'MalformedHint' }],
  });
  expect(JSON.stringify(notes)).not.toContain('finance');
});

test('a node group is described every five minutes, also by a cold function, and before each write', async () => {
  const { notes } = await managed({ status: 'ACTIVE' }).discover();
  const aws = managed({ status: 'UPDATING' });
  await aws.discover({ notes: JSON.parse(JSON.stringify(notes)), now: Date.now() + 4 * MINUTE });
  expect(aws.inputsOf('DescribeNodegroup')).toEqual([]);
  expect((await aws.cloud.reread('w', signal)).holds).toMatchObject([{ reason: 'Upgrading' }]);
  expect((await aws.discover({ now: Date.now() + 6 * MINUTE })).groups[0].holds).toMatchObject([
    { reason: 'Upgrading' },
  ]);
});

test.each([
  ['launch template', { LaunchTemplate: { LaunchTemplateId: 'lt-1', Version: '3' } }],
  ['maximum', { MaxSize: 12 }],
])('an update shows as soon as it changes the group’s %s, and so does its end', async (_what, change) => {
  const nodegroup = { status: 'ACTIVE' };
  const aws = managed(nodegroup);
  await aws.first();
  nodegroup.status = 'UPDATING';
  Object.assign(aws.group, change);
  expect((await aws.first()).holds).toMatchObject([{ reason: 'Upgrading' }]);
  nodegroup.status = 'ACTIVE';
  expect([(await aws.first()).holds, aws.inputsOf('DescribeNodegroup').length]).toEqual([[], 3]);
});

test('only a self-managed group is advised to suspend rebalancing', async () => {
  const wide = { AvailabilityZones: ['us-east-1a', 'us-east-1b'] };
  const advises = async (aws) => (await aws.first()).advice.map(({ reason, fix }) => [reason, /suspend/.test(fix)]);
  expect(await advises(managed({}, {}, wide))).toEqual([['ZoneRebalancing', false]]);
  expect(await advises(canned({ groups: [asg(wide)] }))).toEqual([['ZoneRebalancing', true]]);
});
