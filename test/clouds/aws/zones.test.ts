import { expect, test } from 'vitest';
import { asg, canned, signal } from './canned.ts';
import { soldOut, ZONES } from './market.ts';

const choosing = (group = {}, answers = {}) =>
  canned({ groups: [asg({ AvailabilityZones: ZONES, ...group })], config: { 'choose-zones': true }, answers });

const mixed = (InstancesDistribution, override = {}) => ({
  MixedInstancesPolicy: {
    LaunchTemplate: { Overrides: [{ InstanceType: 'm5.large', ...override }] },
    InstancesDistribution,
  },
});

test.each([
  {},
  mixed({ OnDemandPercentageAboveBaseCapacity: 0 }),
  mixed({ OnDemandBaseCapacity: 2, OnDemandPercentageAboveBaseCapacity: 100 }),
])('a group with %j chooses zones, and is warned of rebalancing', async (group) => {
  const advice = [{ reason: 'ZoneRebalancing', message: expect.stringContaining('that Davit put in a zone') }];
  expect(await choosing(group).first()).toMatchObject({ choosesZone: true, advice });
});

test.each([
  ['launch configuration', { LaunchConfigurationName: 'old' }],
  ['mixes spot', mixed({ OnDemandPercentageAboveBaseCapacity: 50 })],
  ['mixes spot', mixed({ OnDemandBaseCapacity: 1, OnDemandPercentageAboveBaseCapacity: 0 })],
  ['warm pool', { WarmPoolConfiguration: { MinSize: 1 } }],
  ['weighted units', mixed({}, { WeightedCapacity: '2' })],
])('a group that cannot choose zones says "%s"', async (words, group) => {
  const { choosesZone, advice } = await choosing(group).first();
  expect([choosesZone, advice[0]]).toMatchObject([
    undefined,
    { reason: 'ZoneNotChosen', message: expect.stringContaining(words) },
  ]);
});

test('a group of one zone has none to choose, and none chooses unasked', async () => {
  const single = await choosing({ AvailabilityZones: ZONES.slice(1) }).first();
  const unasked = await canned({ groups: [asg({ AvailabilityZones: ZONES })] }).first();
  expect([single.choosesZone, single.advice, unasked.choosesZone]).toEqual([undefined, [], undefined]);
});

test('an activity that names its zone only in words is still a failure of that zone alone', async () => {
  const [, StatusMessage] = soldOut('m5.xlarge', ZONES[1]);
  const Activities = [
    { Description: 'Launching a new EC2 instance.', StatusCode: 'Failed', StartTime: new Date(), StatusMessage },
  ];
  const group = await choosing({ DesiredCapacity: 1 }, { DescribeScalingActivities: () => ({ Activities }) }).first();
  expect(group.failures).toMatchObject([{ reason: 'Stockout', zone: ZONES[1] }]);
});

test.each([
  ['a full quota holds in every zone', 'VcpuLimitExceeded', [], [['Quota', undefined]]],
  ['a full subnet holds in its zone', 'InsufficientFreeAddressesInSubnet', [], [['NoAddresses', ZONES[0]]]],
  ['a type that ran out is no failure if another filled the order', 'InsufficientInstanceCapacity', ['i-1'], []],
])('%s', async (_what, ErrorCode, InstanceIds, expected) => {
  const aws = choosing({}, { LaunchInstances: () => ({ Instances: [{ InstanceIds }], Errors: [{ ErrorCode }] }) });
  const order = { token: 'token', count: 1, offerings: [{ zone: ZONES[0] }] };
  const { failures } = await aws.cloud.launch(await aws.first(), order, signal);
  expect(failures.map(({ reason, zone }) => [reason, zone])).toEqual(expected);
});
