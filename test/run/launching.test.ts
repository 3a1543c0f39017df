import { describe, expect, it } from 'vitest';
import { RefusedError } from '../../shared/model/errors.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { repeat } from '../support/documents.ts';
import { die, simulate } from '../support/simulation.ts';

const offering = (type, hourlyPrice, more) => ({
  type,
  zone: 'zone-a',
  capacityType: 'on-demand',
  hourlyPrice,
  allocatable: { cpu: 4000, memory: 2 ** 34, pods: 110 },
  ...more,
});
const STOCKOUT = { reason: 'Stockout', message: 'None left.' };
const POOL = { offerings: [offering('cheap', 0.1), offering('dear', 0.3)] };
const ZONES = { zones: ['zone-a', 'zone-b', 'zone-c'], choosesZone: true };
const KINDS = [
  ['a pool', POOL],
  ['a group with chosen zones', ZONES],
];

/** Davit has run for two minutes when the pods come. */
async function given(spec, replicas = 2, settings = {}) {
  const apps = [{ name: 'web', replicas: 0, requests: { cpu: 3000 } }];
  const simulation = await simulate({ groups: [{ name: 'p', ...spec }], apps }, { 'choose-zones': true, ...settings });
  const { world, runFor } = simulation;
  await runFor(2 * MINUTE);
  const resize = async (count) => {
    world.scale('web', count);
    await world.advance(MINUTE / 6);
  };
  await resize(replicas);
  const state = () => ({ launches: world.meter().launches, pending: world.cluster.pendingPods.length });
  return { ...simulation, group: world.cloud.group('p'), resize, state };
}

const onLaunch = (react) => ({
  intercept: (call, send, clock) => (call.method === 'launch' ? react(send, clock) : send()),
});

describe.each(KINDS)('%s', (_, spec) => {
  it('grows for pods, and is empty again once they have gone', async () => {
    const { runFor, state, resize, group, world } = await given(spec);
    await runFor(4 * MINUTE);
    expect(state()).toEqual({ launches: 2, pending: 0 });
    await resize(0);
    await runFor(25 * MINUTE);
    expect([group.members, world.cluster.nodes.size]).toEqual([[], 0]);
  });

  it.each([
    ['the reply is lost', (send) => send().then(() => Promise.reject(new Error('Timed out.')))],
    ['the request is lost', () => Promise.reject(new Error('Timed out.'))],
    ['the run dies before it sends', (_send, clock) => die(clock)],
    ['the run dies after it has sent', (send, clock) => send().then(() => die(clock))],
    ['the cloud is busy', () => Promise.reject(new RefusedError('Throttled.'))],
  ])('buys each VM once when %s, and lists it late', async (_, react) => {
    const { start, runFor, state, world } = await given({ ...spec, listingDelay: 3 * MINUTE });
    void start('scaler', onLaunch(react));
    await world.advance(MINUTE);
    await runFor(6 * MINUTE);
    expect(state()).toEqual({ launches: 2, pending: 0 });
  });

  it('falls back in the same run after a stock-out, and reports both tries', async () => {
    const { scale, group, logs } = await given(spec, 1);
    group.scarcities = [{ ...STOCKOUT, ...(spec === POOL ? { type: 'cheap' } : { zone: 'zone-a' }) }];
    const { outcomes } = await scale();
    expect(group.members).toHaveLength(1);
    expect(outcomes).toMatchObject([
      { status: 'Skipped', launched: 0, message: expect.stringContaining('None left.') },
      { status: 'Done', launched: 1 },
    ]);
    expect(logs.at(-1).metrics).toMatchObject({ NodesAdded: 1, RunSucceeded: 1 });
  });

  it('rests when nothing can be had, and grows once it can', async () => {
    const { runFor, group, calls, state } = await given(spec, 1);
    group.scarcities = [STOCKOUT];
    const results = await runFor(4 * MINUTE);
    expect(calls.filter(({ method }) => method === 'launch')).toHaveLength(spec === POOL ? 2 : 3);
    expect(results[1].pods).toMatchObject([{ groups: [{ reason: 'BackedOff' }] }]);
    group.scarcities = [];
    await runFor(5 * MINUTE);
    expect(state()).toEqual({ launches: 1, pending: 0 });
  });

  it('goes on resting after one list of groups has left it out', async () => {
    const { scale, group, calls } = await given(spec, 1);
    group.scarcities = [STOCKOUT];
    await scale();
    const intercept = async (call, send) => (call.method === 'discover' ? { ...(await send()), groups: [] } : send());
    await scale({ intercept });
    calls.length = 0;
    await scale();
    expect(calls.map(({ method }) => method)).not.toContain('launch');
  });

  it('buys no extra node elsewhere for pods whose zone is sold out', async () => {
    const offerings = [offering('cheap', 0.1), offering('cheap', 0.1, { zone: 'zone-b' })];
    const { runFor, group, world, state } = await given(spec === POOL ? { offerings } : spec, 0, {
      'extra-nodes-per-growth': 1,
    });
    group.scarcities = [{ ...STOCKOUT, zone: 'zone-b' }];
    world.deploy({ name: 'db', requests: { cpu: 3000 }, nodeSelector: { 'topology.kubernetes.io/zone': 'zone-b' } });
    await runFor(2 * MINUTE);
    expect(state()).toEqual({ launches: 0, pending: 1 });
    group.scarcities = [];
    await runFor(8 * MINUTE);
    expect(state()).toEqual({ launches: 2, pending: 0 });
  });

  it('fails the run when the launch is forbidden', async () => {
    const { scale } = await given(spec, 1);
    const denied = new RefusedError('Access denied.', { launchFailure: 'Other' });
    const { outcomes, pods } = await scale(onLaunch(() => Promise.reject(denied)));
    expect(outcomes).toMatchObject([{ status: 'Failed', message: expect.stringContaining('Access denied.') }]);
    expect(pods).toMatchObject([{ groups: [{ reason: 'BackedOff' }] }]);
  });
});

it('a group at its minimum replaces a node with one in the same zone, which takes its pods', async () => {
  const groups = [{ name: 'g', ...ZONES, size: 1, minSize: 1 }];
  const apps = [{ name: 'db', requests: { cpu: 3000 }, nodeSelector: { 'topology.kubernetes.io/zone': 'zone-a' } }];
  const { runFor, world } = await simulate({ groups, apps }, { 'choose-zones': true, 'max-node-age': '1h' });
  await runFor(7 * MINUTE);
  expect([[...world.cluster.nodes.keys()], world.cluster.pendingPods]).toEqual([['g-2'], []]);
});

describe('a pool', () => {
  it('goes on-demand in the same run when spot has run out, however many types there are', async () => {
    const spot = repeat(100, (index) => offering(`t${index}`, 0.05 + index / 10_000, { capacityType: 'spot' }));
    const { scale, group } = await given({ offerings: [...spot, ...POOL.offerings] }, 1);
    group.scarcities = [{ ...STOCKOUT, capacityType: 'spot' }];
    await scale();
    expect(group.members.map(({ model }) => model.offering.type)).toEqual(['cheap']);
  });

  it('buys nothing twice when its memory is lost before the cloud lists the VMs', async () => {
    const { scale, runFor, state, world } = await given({ ...POOL, listingDelay: 50_000 });
    await scale();
    world.cluster.stores.memory.delete();
    expect((await scale()).outcomes).toMatchObject([{ action: 'launch', status: 'Waiting' }]);
    await runFor(5 * MINUTE);
    expect(state()).toEqual({ launches: 2, pending: 0 });
  });

  it('does not buy again a type that was too small for the pod, once that node has gone', async () => {
    const { runFor, group, state } = await given({ ...POOL, misjudged: { cpu: 0.7 } }, 1);
    await runFor(30 * MINUTE);
    expect([group.members, state()]).toEqual([[], { launches: 1, pending: 1 }]);
    group.launchConfig = 'v2';
    await runFor(MINUTE);
    expect(state().launches).toBe(2);
  });

  it('counts from the answer the VMs that only a late repeat has launched', async () => {
    const { runFor, state } = await given({ ...POOL, listingDelay: 3 * MINUTE, bootTime: 3 * MINUTE });
    await runFor(
      4 * MINUTE,
      onLaunch(() => Promise.reject(new Error('Timed out.'))),
    );
    await runFor(6 * MINUTE);
    expect(state()).toEqual({ launches: 2, pending: 0 });
  });

  it('buys nothing for pods that need a disk driver which does not run on its members', async () => {
    const label = { 'topology.ebs.csi.aws.com/zone': 'zone-a' };
    const groups = [
      { name: 'p', ...POOL, members: POOL.offerings.slice(0, 1) },
      { name: 'disks', size: 1, maxSize: 1, labels: label },
    ];
    const { runFor, world } = await simulate({
      groups,
      apps: [{ name: 'db', replicas: 2, requests: { cpu: 3000 }, nodeSelector: label }],
    });
    await runFor(4 * MINUTE);
    expect(world.meter().launches).toBe(0);
  });

  it('keeps the Node of a VM that the cloud still denies after the memory is lost', async () => {
    const { scale, reap, world, group } = await given({ ...POOL, listingDelay: 3 * MINUTE }, 1);
    await scale();
    world.cluster.stores.memory.delete();
    await world.advance(2 * MINUTE, () => world.cluster.nodes.size > 0);
    await reap();
    expect([...world.cluster.nodes.keys()]).toEqual([group.members[0].name]);
  });

  /** Group `g` has one busy node, which is outdated. */
  async function outdated(pool, app) {
    const groups = [
      { name: 'g', size: 1, hourlyPrice: 1 },
      { name: 'p', ...pool },
    ];
    const apps = [
      { name: 'web', requests: { cpu: 3000 }, ...app },
      { name: 'pooled', replicas: 0, requests: { cpu: 3000 }, nodeSelector: { pool: 'p' } },
    ];
    const simulation = await simulate({ groups, apps }, { 'rotate-outdated-nodes': true });
    await simulation.runFor(2 * MINUTE);
    simulation.world.cloud.group('g').launchConfig = 'v2';
    return simulation;
  }

  it('does not make a run that plans again forget the node that was bought for a drain', async () => {
    const { scale, world } = await outdated(POOL, { nodeSelector: { pool: 'g' } });
    await world.advance(2 * MINUTE);
    expect((await scale()).grow).toMatchObject([{ group: 'g' }]);
    world.cloud.group('p').scarcities = [STOCKOUT];
    world.scale('pooled', 1);
    await world.advance(3 * MINUTE);
    expect((await scale()).remove).toMatchObject([{ node: 'g-1' }]);
  });

  it('comes last for a due node once its VMs have failed to join', async () => {
    const offerings = repeat(6, (index) => offering(`t${index}`, (0.1 * 2 ** index) / 40));
    const { runFor, world } = await outdated({ offerings });
    world.cloud.group('p').fate = 'NeverJoins';
    await runFor(55 * MINUTE);
    expect([...world.cluster.nodes.keys()]).toEqual(['g-2']);
  });

  it('buys nothing twice when a list shows the VMs of a lost reply, and the next leaves them out', async () => {
    const { scale, group, state } = await given(POOL);
    await scale(onLaunch((send) => send().then(() => Promise.reject(new Error('Timed out.')))));
    await scale();
    for (const vm of group.members) vm.isUnknown = true;
    await scale();
    expect(state().launches).toBe(2);
  });

  it('keeps its limit when the list that it planned from was old', async () => {
    const { runFor, scale, resize, state, world } = await given({ ...POOL, limits: { nodes: 1 } }, 1);
    const old = world.cloud.reread('p');
    await runFor(4 * MINUTE);
    await resize(2);
    const intercept = async (call, send) =>
      call.method === 'discover' ? { ...(await send()), groups: [old] } : send();
    expect((await scale({ intercept })).outcomes).toMatchObject([{ action: 'launch', status: 'Skipped' }]);
    expect(state().launches).toBe(1);
  });

  it('is not tried again for a saving once its VM has failed to join', async () => {
    const groups = [
      { name: 'g', size: 1, hourlyPrice: 1 },
      { name: 'p', ...POOL },
    ];
    const settings = {
      consolidate: true,
      'consolidate-after': '1m',
      'max-node-provision-time': '3m',
      'max-node-group-backoff-duration': '5m',
      'scale-down-delay-after-add': '1m',
    };
    const { runFor, world } = await simulate({ groups, apps: [{ name: 'web', requests: { cpu: 3000 } }] }, settings);
    world.cloud.group('p').fate = 'NeverJoins';
    await runFor(30 * MINUTE);
    expect(world.meter().launches).toBe(1);
  });

  it('reaps none of its working VMs when the node list is suddenly empty', async () => {
    const { runFor, group, world, resize } = await given(POOL, 5);
    await runFor(16 * MINUTE);
    await resize(0);
    for (const { name } of group.members) world.cluster.deleteNode(name);
    await runFor(10 * MINUTE);
    expect(group.members).toHaveLength(5);
  });

  it('splits a large launch into orders that the cloud takes', async () => {
    const { scale, state } = await given(POOL, 130);
    await scale();
    expect(state().launches).toBe(130);
  });

  it('sleeps, and wakes only as far as its pods ask', async () => {
    const { runFor, group, resize, state } = await given(POOL);
    await runFor(4 * MINUTE);
    await runFor(5 * MINUTE, { settings: { schedules: { start: '0 0 1 1 *', end: '59 23 31 12 *', sleep: 'all' } } });
    expect(group.members).toEqual([]);
    await resize(1);
    await runFor(4 * MINUTE);
    expect(state()).toEqual({ launches: 3, pending: 0 });
  });
});
