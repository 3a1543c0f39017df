import { describe, expect, it } from 'vitest';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { runLocally } from '../../shared/run/local.ts';
import { NEVER } from '../../shared/simulation/calls.ts';
import { resultOf } from '../../shared/simulation/platform.ts';
import { simulate } from '../support/simulation.ts';
import { memoryOf } from '../support/worlds.ts';

const web = { name: 'web', replicas: 2, requests: { cpu: 3000 } };
const hungry = () => simulate({ groups: [{ name: 'w', size: 1 }], apps: [web] });

/** A pod waits for a VM that is overdue, and ripe for the reaper. */
async function stuck() {
  const simulation = await hungry();
  const { world, scale } = simulation;
  world.cloud.group('w').nextFates.push('NeverJoins');
  await scale();
  await world.advance(MINUTE);
  await scale();
  await world.advance(16 * MINUTE);
  return simulation;
}

/** The reads of a reaper's run, by whether it held the Lease as it asked. Stores and single objects are left out. */
async function readsOf({ world, reap }) {
  const reads = { free: [], held: [] };
  function intercept({ method, freshness }, send) {
    const isHeld = world.cluster.stores.lease.current?.value.holder.startsWith('reaper/');
    if (/^(list(Nodes|PendingPods)|read(Workloads|Quotas)|discover)$/.test(method))
      reads[isHeld ? 'held' : 'free'].push([method, freshness].join(' ').trim());
    return send();
  }
  const { outcomes } = await reap({ intercept });
  return { outcomes, free: new Set(reads.free), held: new Set(reads.held) };
}

const delaying = (method, delay) => ({
  intercept: (call, send, clock) => (call.method === method ? clock.sleep(delay, NEVER).then(send) : send()),
});

describe('the reaper', () => {
  it('lists no pod while no VM is long unregistered, and nothing at all under the Lease', async () => {
    expect(await readsOf(await hungry())).toEqual({
      outcomes: [],
      free: new Set(['listNodes', 'discover']),
      held: new Set(),
    });
  });

  it('lists pods before it takes the Lease, from no cache, and nodes and groups again before it acts', async () => {
    const { outcomes, free, held } = await readsOf(await stuck());
    expect(outcomes).toMatchObject([{ action: 'reap', status: 'Done', message: expect.stringMatching(/^Replaced/) }]);
    expect([...free]).toEqual(expect.arrayContaining(['listPendingPods Consistent', 'readWorkloads Consistent']));
    expect(held).toEqual(new Set(['listNodes', 'discover']));
  });

  it('lets the scaler buy while it reads, and keeps the record of that purchase', async () => {
    const { world, start, scale } = await hungry();
    const reaping = start('reaper', delaying('discover', 20 * SECOND));
    await world.advance(SECOND);
    const askedAt = world.now;
    expect((await scale()).outcomes).toMatchObject([{ action: 'grow', status: 'Done' }]);
    expect(world.now - askedAt).toBeLessThan(2 * SECOND);
    const recorded = memoryOf(world);
    await resultOf(world, reaping);
    expect(memoryOf(world)).toEqual(recorded);
    expect(world.cluster.stores.status.current.value).toHaveProperty('reaper-ran-at');
  });

  it('notes new VMs when no scaler does', async () => {
    const { world, scale, reap } = await hungry();
    await scale();
    await world.advance(20 * SECOND);
    await reap();
    expect(Object.keys(memoryOf(world).sightings)).toHaveLength(1);
  });

  it('does not act on what it saw before another run had the Lease', async () => {
    const { world, calls, start, reap } = await stuck();
    const slow = start('reaper', delaying('readWorkloads', 20 * SECOND));
    await world.advance(SECOND);
    await reap();
    expect((await resultOf(world, slow)).reap).toEqual([]);
    expect(calls.filter(({ method }) => method === 'remove')).toHaveLength(1);
  });
});

it('davit local starts the reaper and the watcher once the first scaler run has ended', async () => {
  const { world } = await hungry();
  const { clock } = world.connect({ log: () => {} });
  const failed = [];
  const connect = () => clock.sleep(5 * SECOND, NEVER).then(() => Promise.reject(new Error('unreachable')));
  const deployment = { clock, connect, settings: () => settingsSchema.parse({}), notifier: () => undefined };
  runLocally(deployment, { log: ({ fields }) => failed.push(fields.function) }, NEVER);
  await world.advance(6 * SECOND);
  expect(failed).toEqual(['scaler']);
  await world.advance(5 * SECOND);
  expect(failed).toEqual(['scaler', 'reaper', 'watcher']);
  await world.advance(MINUTE);
  expect(failed.filter((name) => name === 'scaler')).toHaveLength(2);
});

describe('a plan that outlasts the Lease', () => {
  /** Nothing of the process runs for 45 s after its last read, and what it sends first meets a closed connection. */
  function slowly() {
    let wakesAt = 0;
    async function intercept({ method }, send, clock) {
      if (clock.now() >= wakesAt && clock.now() < wakesAt + 50) throw new Error('socket hang up');
      const answer = await send();
      if (method !== 'readWorkloads') return answer;
      await clock.sleep(SECOND, NEVER);
      wakesAt = clock.now() + 45 * SECOND;
      clock.freeze(45 * SECOND);
      return clock.sleep(0, NEVER).then(() => answer);
    }
    return { timeLimit: 2 * MINUTE, intercept };
  }

  it('is carried out if no other run took the Lease', async () => {
    const { scale } = await hungry();
    expect((await scale(slowly())).outcomes).toMatchObject([{ action: 'grow', status: 'Done' }]);
  });

  it('is dropped if one did', async () => {
    const { world, calls, start, reap } = await hungry();
    const slow = start('scaler', slowly());
    await world.advance(2 * SECOND);
    await reap();
    await expect(resultOf(world, slow)).rejects.toThrow(/Another run took the Lease/);
    expect(calls.filter(({ method }) => method === 'grow')).toEqual([]);
  });
});
