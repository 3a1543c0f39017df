import { describe, expect, it } from 'vitest';
import { RefusedError } from '../../shared/model/errors.ts';
import { HOUR, MINUTE } from '../../shared/model/time.ts';
import { simulate } from '../support/simulation.ts';
import { CLOUDS, targets } from '../support/worlds.ts';

const SOLD_OUT = { reason: 'Stockout', message: 'Sold out.' };
const ON = { consolidate: true, 'consolidate-after': '2m', 'scale-down-delay-after-add': '2m' };
const app = (name, replicas, cpu, more) => ({ name, replicas, requests: { cpu }, ...more });

/** The pods that the scheduler turns away from now on. */
function refusedIn(world) {
  const refused = new Set();
  world.on('pod', ({ after }) => after?.unschedulable && refused.add(after.id));
  return refused;
}

/** Puts each app's pods on the one node that is open meanwhile. */
async function arrange(world, appsByNode) {
  const { cluster } = world;
  const openOnly = (open?) => {
    for (const node of cluster.nodes.values())
      cluster.putNode({ ...node, cordoned: (open ?? node.name) !== node.name });
  };
  for (const [node, apps] of Object.entries(appsByNode)) {
    openOnly(node);
    for (const each of apps) world.deploy(each);
    await world.advance(MINUTE);
  }
  openOnly();
}

describe('consolidation', () => {
  it.each(CLOUDS)('moves to cheaper nodes on %s without a pod waiting, and then rests', async (cloud) => {
    const groups = [
      { name: 'dear', size: 4, hourlyPrice: 0.4 },
      { name: 'cheap', hourlyPrice: 0.2 },
    ];
    const { world, runFor } = await simulate({ cloud, groups, apps: [app('web', 12, 1200, { budgets: [1] })] }, ON);
    const refused = refusedIn(world);
    await runFor(HOUR);
    expect([targets(world), refused.size, world.meter()]).toMatchObject([[0, 4], 0, { evictions: 12, launches: 4 }]);
  });

  it.each([
    ['moves a few of them in order', 4, [0, 2, 0]],
    ['buys a roomier node for more than eight', 8, [0, 0, 1]],
  ])('of pods that fit the cheapest nodes only when packed %s', async (_, small, sizes) => {
    const groups = [
      { name: 'dear', size: 1, hourlyPrice: 1, allocatable: { cpu: 8000 } },
      { name: 'cheap', hourlyPrice: 0.2 },
      { name: 'roomy', hourlyPrice: 0.45, allocatable: { cpu: 9000 } },
    ];
    const apps = [app('a-small', small, 4000 / small), app('b-large', 1, 4000)];
    const { world, runFor } = await simulate({ groups, apps }, ON);
    const refused = refusedIn(world);
    await runFor(20 * MINUTE);
    expect([targets(world), refused.size]).toEqual([sizes, 0]);
  });

  it('evicts the largest pod first, while the gaps are still whole', async () => {
    const groups = [
      { name: 'dear', size: 1, hourlyPrice: 1 },
      { name: 'cheap', hourlyPrice: 0.2 },
    ];
    const { world, runFor } = await simulate({ groups, apps: [app('a-small', 1, 1000), app('b-large', 1, 2000)] }, ON);
    const evicted = [];
    world.on('evicted', ({ labels }) => evicted.push(labels.app));
    await runFor(10 * MINUTE);
    expect(evicted).toEqual(['b-large', 'a-small']);
  });

  it('finishes a swap whose small pods could take the room of a large one', async () => {
    const groups = [
      { name: 'dear', size: 2, hourlyPrice: 1, allocatable: { cpu: 6000 } },
      { name: 'large', maxSize: 1, hourlyPrice: 0.3, allocatable: { cpu: 6000 } },
      { name: 'small', maxSize: 1, hourlyPrice: 0.2 },
    ];
    const { world, runFor } = await simulate({ groups }, ON);
    await arrange(world, { 'dear-1': [app('web', 4, 1000)], 'dear-2': [app('db', 1, 5500)] });
    const refused = refusedIn(world);
    await runFor(15 * MINUTE);
    expect([targets(world), refused.size, world.meter().launches]).toEqual([[0, 1, 1], 0, 2]);
  });

  const market = (sizes) => ({
    groups: [
      { name: 'regular', size: sizes[0], hourlyPrice: 0.4 },
      { name: 'spot', size: sizes[1], hourlyPrice: 0.1 },
    ],
    apps: [app('web', 2, 3000)],
  });

  it('tries again after its purchase was throttled', async () => {
    const { world, runFor } = await simulate(market([2, 0]), ON);
    let growths = 0;
    const intercept = ({ method }, send) =>
      method === 'grow' && growths++ === 0 ? Promise.reject(new RefusedError('Throttled.')) : send();
    await runFor(HOUR, { intercept });
    expect([targets(world), growths]).toEqual([[0, 2], 2]);
  });

  it('does not keep buying a preferred node that takes no pod', async () => {
    const taints = [{ key: 'startup-taint.cluster-autoscaler.kubernetes.io/x', value: '', effect: 'NoSchedule' }];
    const {
      groups: [regular, spot],
      apps,
    } = market([2, 0]);
    const { world, runFor } = await simulate({ groups: [regular, { ...spot, actually: { taints } }], apps }, ON);
    world.cluster.priorities = '20: ["spot"]\n10: [".*"]';
    await runFor(5 * HOUR);
    // Two nodes, and then one for each of the two lesser swaps that may follow.
    expect(world.meter()).toMatchObject({ launches: 4, evictions: 0 });
  });

  it('tries again after the cloud had no VM to give', async () => {
    const { world, runFor } = await simulate(market([2, 0]), ON);
    world.cloud.group('spot').obstruction = SOLD_OUT;
    await runFor(10 * MINUTE);
    expect([targets(world), world.meter().evictions]).toEqual([[2, 0], 0]);
    world.cloud.group('spot').obstruction = undefined;
    await runFor(40 * MINUTE);
    expect(targets(world)).toEqual([0, 2]);
  });

  it.each(CLOUDS)('goes back to spot after an interruption on %s, though the workload is the same', async (cloud) => {
    const { world, runFor, scale } = await simulate(
      { ...market([2, 0]), cloud },
      { ...ON, 'drain-on-interruption': true },
    );
    await runFor(12 * MINUTE);
    expect(targets(world)).toEqual([0, 2]);
    const [vm] = world.cloud.group('spot').members;
    world.cloud.interrupt(vm);
    await scale({ notices: [{ providerID: vm.providerID, kind: 'Spot' }] });
    await runFor(10 * MINUTE);
    expect([targets(world), world.cluster.pendingPods]).toEqual([[1, 1], []]);
    await runFor(30 * MINUTE);
    expect(targets(world)).toEqual([0, 2]);
  });
});

describe('rotation', () => {
  const OUTDATED = { 'rotate-outdated-nodes': true };
  const configsIn = (world) => world.cloud.vms.map(({ launchConfig }) => launchConfig);

  it.each(CLOUDS)('replaces every outdated node once on %s, without a pod waiting', async (cloud) => {
    const groups = [{ name: 'w', size: 3, minSize: 3 }];
    const { world, runFor } = await simulate(
      { cloud, groups, apps: [app('web', 9, 1200, { budgets: [1] })] },
      OUTDATED,
    );
    const refused = refusedIn(world);
    world.cloud.group('w').launchConfig = 'v2';
    await runFor(45 * MINUTE);
    expect([configsIn(world), refused.size, world.meter().launches]).toEqual([['v2', 'v2', 'v2'], 0, 3]);
  });

  it('buys first when the pods would fit the other nodes only if packed', async () => {
    const { world, runFor } = await simulate({ groups: [{ name: 'w', size: 3 }] }, OUTDATED);
    await arrange(world, {
      'w-1': [app('a-small', 1, 1000), app('b-large', 1, 2000)],
      'w-2': [app('c', 1, 2000)],
      'w-3': [app('d', 1, 3000)],
    });
    const refused = refusedIn(world);
    world.cloud.group('w').launchConfig = 'v2';
    await runFor(30 * MINUTE);
    expect([new Set(configsIn(world)), refused]).toEqual([new Set(['v2']), new Set()]);
  });

  it('replaces nodes past their age, and leaves the new ones', async () => {
    const spec = { groups: [{ name: 'w', size: 3 }], apps: [app('web', 3, 3000)] };
    const { world, runFor } = await simulate(spec, { 'max-node-age': '2h' });
    await runFor(40 * MINUTE);
    expect([[...world.cluster.nodes.keys()], world.meter().evictions]).toEqual([['w-4', 'w-5', 'w-6'], 3]);
  });

  it('evicts nothing while the new configuration gives no working node', async () => {
    const { world, runFor } = await simulate(
      { groups: [{ name: 'w', size: 2 }], apps: [app('web', 2, 3000)] },
      OUTDATED,
    );
    Object.assign(world.cloud.group('w'), { launchConfig: 'v2', fate: 'NeverJoins' });
    await runFor(90 * MINUTE);
    expect(world.meter().evictions).toBe(0);
    expect(world.meter().launches).toBeLessThanOrEqual(5);
  });
});
