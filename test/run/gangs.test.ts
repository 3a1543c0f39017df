import { expect, test } from 'vitest';
import { MINUTE } from '../../shared/model/time.ts';
import { conditionOf, SERVING, submitPodGroup, submitRequest } from '../support/gangs.ts';
import { die, simulate } from '../support/simulation.ts';

const TRAIN = { name: 'train', replicas: 16, requests: { cpu: 3000 } };
const soldOutAfter = (left, more) => [{ reason: 'Stockout', message: 'Sold out.', left, ...more }];
const sizes = ({ cloud }) => Object.fromEntries([...cloud.groups].map(([name, { members }]) => [name, members.length]));
const zonesOf = ({ cloud }) => cloud.vms.map(({ model }) => model.offering.zone);

/** Its memory is old enough for every launch. */
async function started(spec) {
  const simulation = await simulate(spec, SERVING);
  await simulation.runFor(2 * MINUTE);
  return simulation;
}

test.each(['aws', 'azure', 'gcp'])(
  'on %s, 12 of 16 nodes are given back and the next group is tried',
  async (cloud) => {
    const groups = [
      { name: 'a', maxSize: 16, hourlyPrice: 1 },
      { name: 'b', maxSize: 16, hourlyPrice: 2, zone: 'zone-b' },
    ];
    const { world, runFor } = await started({ cloud, groups });
    world.cloud.group('a').scarcities = soldOutAfter(12);
    submitRequest(world, TRAIN);
    await runFor(MINUTE);
    expect([sizes(world), conditionOf(world, 'train', 'Provisioned').status]).toEqual([{ a: 12, b: 0 }, 'False']);
    await runFor(8 * MINUTE);
    expect([sizes(world), conditionOf(world, 'train', 'Provisioned').status]).toEqual([{ a: 0, b: 16 }, 'True']);
  },
);

test('a group that chooses zones gives one zone’s VMs back, and takes the next zone', async () => {
  const groups = [{ name: 'a', maxSize: 16, zones: ['zone-a', 'zone-b'], choosesZone: true }];
  const { world, runFor } = await started({ groups });
  world.cloud.group('a').scarcities = soldOutAfter(12, { zone: 'zone-a' });
  submitPodGroup(world, TRAIN);
  await runFor(10 * MINUTE, { settings: { 'choose-zones': true } });
  expect([zonesOf(world), world.cluster.pendingPods]).toEqual([Array(16).fill('zone-b'), []]);
});

const offerings = ['zone-a', 'zone-b'].map((zone, index) => ({
  type: 'm',
  zone,
  capacityType: 'on-demand',
  hourlyPrice: 1 + index / 10,
  allocatable: { cpu: 4000, memory: 2 ** 34, pods: 110 },
}));

test('a pool launches no VM in a zone that has too few, and all in the next within the same run', async () => {
  const { world, scale } = await started({ groups: [{ name: 'p', offerings }] });
  world.cloud.group('p').scarcities = soldOutAfter(12, { zone: 'zone-a' });
  submitRequest(world, TRAIN);
  await scale();
  expect(zonesOf(world)).toEqual(Array(16).fill('zone-b'));
});

test.each([
  ['a group', {}],
  ['a group that chooses zones', { zones: ['zone-a', 'zone-b'], choosesZone: true }],
])('%s waits with its part of a gang while the pool waits out new memory', async (_, more) => {
  const groups = [
    { name: 'a', maxSize: 2, ...more },
    { name: 'p', offerings, limits: { nodes: 2 } },
  ];
  const { world, scale, runFor } = await simulate({ groups }, { ...SERVING, 'choose-zones': true });
  submitRequest(world, { ...TRAIN, replicas: 4 });
  const { outcomes } = await scale();
  expect(outcomes).toContainEqual(
    expect.objectContaining({ group: 'a', status: 'Waiting', message: expect.stringMatching(/pool p .* of both/) }),
  );
  expect(world.cloud.group('a').target).toBe(0);
  await runFor(3 * MINUTE);
  expect(sizes(world)).toEqual({ a: 2, p: 2 });
});

test('an atomic order that a killed run left is atomic when it is sent again', async () => {
  const { world, start, runFor, calls } = await started({ groups: [{ name: 'p', offerings }] });
  submitRequest(world, TRAIN);
  start('scaler', { intercept: (call, send, clock) => (call.method === 'launch' ? die(clock) : send()) });
  await world.advance(MINUTE);
  await runFor(MINUTE);
  const [first, ...again] = calls.flatMap(({ order }) => order ?? []);
  expect([first.atomic, again, sizes(world)]).toEqual([true, [first], { p: 16 }]);
});

test('two gangs that each got half end with one running', async () => {
  const { world, runFor } = await started({ groups: [{ name: 'a', maxSize: 16 }] });
  world.cloud.group('a').scarcities = soldOutAfter(8);
  for (const name of ['one', 'two']) submitRequest(world, { ...TRAIN, name, replicas: 8 });
  await runFor(4 * MINUTE);
  expect(['one', 'two'].map((name) => conditionOf(world, name, 'Provisioned').status)).toEqual(['True', 'False']);
  expect(sizes(world)).toEqual({ a: 8 });
});

test('a request that nothing changes for is written to once', async () => {
  const { world, runFor, calls, logs } = await started({ groups: [{ name: 'a', maxSize: 12 }] });
  submitRequest(world, TRAIN);
  await runFor(4 * MINUTE);
  expect(calls.filter(({ method }) => method === 'setConditions')).toHaveLength(1);
  expect(logs.filter(({ fields }) => fields?.reason === 'GangDoesNotFit')).toMatchObject([{ severity: 'warning' }]);
});
