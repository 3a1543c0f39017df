import { expect, test } from 'vitest';
import { RefusedError } from '../../shared/model/errors.ts';
import { HOUR, MINUTE } from '../../shared/model/time.ts';
import { grow, remove } from '../../shared/simulation/cloud/manners.ts';
import { launch } from '../../shared/simulation/cloud/orders.ts';
import { World } from '../../shared/simulation/world.ts';

const SMALL = { type: 'small', zone: 'zone-a', capacityType: 'on-demand' };
const LARGE = { type: 'large', zone: 'zone-b', capacityType: 'on-demand' };
const spot = (offering) => ({ ...offering, capacityType: 'spot' });
const sized = (offering, cores) => ({
  ...offering,
  hourlyPrice: cores / 10,
  allocatable: { cpu: cores * 1000, memory: 1000, pods: 10 },
  labels: { family: 'm' },
  quotaUse: { CPUS: cores },
});
const OFFERINGS = [sized(SMALL, 2), sized(LARGE, 8), sized(spot(SMALL), 2), sized(spot(LARGE), 8)];
const STOCKOUT = { reason: 'Stockout', message: 'None left.' };

function given(spec = { offerings: OFFERINGS }, more = {}) {
  const world = new World({ groups: [{ name: 'p', ...spec }], ...more });
  const order = (token, count, ...offerings) => launch(world.cloud, 'p', { token, count, offerings });
  return { world, group: world.cloud.group('p'), order };
}

test('a token launches once, keeps its first answer, and serves no other order', () => {
  const { group, order } = given();
  const first = order('t', 2, SMALL, LARGE);
  group.stop(group.members[0], 'Interrupted');
  expect(first).toMatchObject({ instances: [SMALL, SMALL], failures: [] });
  expect(order('t', 2, SMALL, LARGE)).toEqual(first);
  expect(() => order('t', 3, SMALL, LARGE)).toThrow(RefusedError);
  expect(group.vms.size).toBe(2);
});

test('an order takes what is left of each offering, names those that failed, and is not tried again', async () => {
  const { world, group, order } = given(undefined, { quotas: { CPUS: 12 } });
  group.scarcities = [{ ...STOCKOUT, zone: 'zone-a', left: 1 }];
  expect(order('t', 4, SMALL, LARGE)).toMatchObject({
    instances: [SMALL, LARGE],
    failures: [
      { ...SMALL, reason: 'Stockout' },
      { ...LARGE, reason: 'Quota' },
    ],
  });
  group.scarcities = [];
  await world.advance(HOUR);
  expect(world.meter()).toMatchObject({ launches: 2, cost: expect.closeTo(1) });
});

test('spot comes from any of the offerings, and an order has one capacity type', () => {
  const { order } = given();
  const types = Array.from({ length: 20 }, (_, n) => order(`t${n}`, 1, spot(SMALL), spot(LARGE)).instances[0].type);
  expect(new Set(types)).toEqual(new Set(['small', 'large']));
  expect(() => order('mixed', 1, spot(SMALL), LARGE)).toThrow(RefusedError);
});

test('a new VM of a pool is denied for a while, and nothing replaces one that goes', async () => {
  const { world, group, order } = given({ offerings: OFFERINGS, listingDelay: MINUTE });
  const ids = order('t', 1, SMALL).instances.map(({ providerID }) => providerID);
  const read = world.cloud.reread('p');
  expect([read.targetSize, read.instances, world.cloud.confirmGone(ids)]).toEqual([0, [], ids]);
  expect(() => remove(world.cloud, read, ids, false)).toThrow(RefusedError);
  expect(() => grow(world.cloud, read, 2, 'token')).toThrow(RefusedError);
  await world.advance(MINUTE);
  expect(world.cloud.reread('p')).toMatchObject({ targetSize: 1, instances: [{ ...SMALL, token: 't' }] });
  expect(world.cloud.reread('p').offerings).toBe(OFFERINGS);
  world.cloud.interrupt(group.members[0]);
  await world.advance(HOUR);
  expect([group.target, group.vms.size]).toEqual([0, 0]);
});

test('a pool’s node registers with the kubelet’s labels and its real size, and takes no pod yet', async () => {
  const apps = [{ name: 'web', requests: { cpu: 100 } }];
  const { world, order } = given({ offerings: OFFERINGS, misjudged: { memory: 0.9 } }, { apps });
  order('t', 1, LARGE);
  await world.advance(5 * MINUTE);
  const { labels, ...node } = world.cluster.nodes.get('p-1');
  expect(Object.values(labels).sort()).toEqual(['amd64', 'large', 'linux', 'p-1', 'zone-b']);
  expect(node).toMatchObject({
    ready: true,
    taints: [{ key: 'davit/unregistered', effect: 'NoExecute' }],
    allocatable: { cpu: 8000, memory: 900 },
  });
  expect(world.cluster.pendingPods).toHaveLength(1);
});

test('a group launches in the zone that is named, and its target rises by the VMs that came', async () => {
  const { world, group, order } = given({ zones: ['zone-a', 'zone-b'], choosesZone: true, size: 2, maxSize: 5 });
  group.scarcities = [{ ...STOCKOUT, zone: 'zone-b', left: 1 }];
  expect(order('t', 3, { zone: 'zone-b' })).toMatchObject({
    instances: [{ zone: 'zone-b' }],
    failures: [{ zone: 'zone-b', reason: 'Stockout' }],
  });
  expect(() => order('past the maximum', 3, { zone: 'zone-a' })).toThrow(RefusedError);
  await world.advance(HOUR);
  const zones = [...world.cluster.nodes.values()].map(({ labels }) => labels['topology.kubernetes.io/zone']);
  expect([group.target, zones]).toEqual([3, ['zone-a', 'zone-b', 'zone-b']]);
});
