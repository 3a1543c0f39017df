import { describe, expect, it } from 'vitest';
import { RefusedError } from '../../shared/model/errors.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { isWrite } from '../../shared/simulation/calls.ts';
import { die, simulate } from '../support/simulation.ts';
import { memoryOf, on, sent } from '../support/worlds.ts';

const hungry = (group = {}, cloud = 'aws') =>
  simulate({ cloud, groups: [{ name: 'w', ...group }], apps: [{ name: 'web', replicas: 3, requests: { cpu: 3000 } }] });

describe('growth', () => {
  it('is recorded before it is sent, and bought once', async () => {
    const { world, calls, scale } = await hungry();
    let recorded = {};
    const first = await scale(
      on('grow', (send) => {
        recorded = memoryOf(world).groups.w.write;
        return send();
      }),
    );
    expect(recorded).toMatchObject({ kind: 'grow', from: 0, to: 3 });
    expect(first.outcomes).toMatchObject([{ action: 'grow', status: 'Done' }]);
    expect((await scale()).grow).toEqual([]);
    expect(sent(calls, 'grow')).toHaveLength(1);
  });

  it('is not sent when it cannot be recorded', async () => {
    const { calls, scale } = await hungry();
    const intercept = (call, send) =>
      call.store === 'memory' && call.value?.includes('"write"') ? Promise.reject(new Error('etcd is full')) : send();
    expect((await scale({ intercept })).outcomes).toMatchObject([
      { status: 'Failed', message: expect.stringMatching(/etcd is full/) },
    ]);
    expect(sent(calls, 'grow')).toEqual([]);
  });

  it('is skipped when the group changed since the plan', async () => {
    const { world, scale } = await hungry();
    const result = await scale(
      on('reread', (send) => {
        world.cloud.group('w').resize(8);
        return send();
      }),
    );
    expect([result.outcomes[0].status, world.cloud.group('w').target]).toEqual(['Skipped', 8]);
  });

  it('is not sent by a run that froze after its last check', async () => {
    const { calls, scale } = await hungry();
    const result = await scale(
      on('reread', (send, clock) => {
        clock.freeze(20 * SECOND);
        return send();
      }),
    );
    expect([result.outcomes[0].status, sent(calls, 'grow')]).toEqual(['Waiting', []]);
    expect((await scale()).outcomes).toMatchObject([{ status: 'Done' }]);
  });

  it('counts as done for two minutes after an unclear error', async () => {
    const { world, scale } = await hungry();
    await scale(on('grow', () => Promise.reject(new Error('socket hang up'))));
    expect((await scale()).grow).toEqual([]);
    await world.advance(2 * MINUTE);
    expect((await scale()).grow).toHaveLength(1);
  });

  it.each([
    ['arrived late', 1, 'Skipped'],
    ['was lost', 0, 'Done'],
  ])(
    'under a cluster limit, asks about another group’s growth that no list shows and that %s',
    async (_, size, status) => {
      const app = (name, replicas) => ({ name, replicas, requests: { cpu: 3000 }, nodeSelector: { pool: name } });
      const spec = { groups: [{ name: 'a' }, { name: 'b' }], apps: [app('a', 1), app('b', 0)] };
      const { world, scale } = await simulate(spec, { 'max-nodes-total': 1 });
      await scale(on('grow', () => Promise.reject(new Error('socket hang up'))));
      world.scale('a', 0);
      world.scale('b', 1);
      await world.advance(10 * MINUTE);
      const stale = world.cloud.discover({ operations: {}, notes: {} });
      world.cloud.group('a').resize(size);
      expect((await scale(on('discover', async () => stale))).outcomes).toMatchObject([{ group: 'b', status }]);
      expect(world.cloud.group('b').target).toBe(1 - size);
    },
  );

  it('is tried again at once after a clear refusal, unless that was a launch failure', async () => {
    const { scale } = await hungry();
    await scale(on('grow', () => Promise.reject(new RefusedError('Slow down.'))));
    const refused = await scale(
      on('grow', () => Promise.reject(new RefusedError('No cores.', { launchFailure: 'Quota' }))),
    );
    expect(refused.grow).toHaveLength(1);
    expect((await scale()).pods[0].groups).toMatchObject([
      { reason: 'BackedOff', message: expect.stringMatching(/No cores/) },
    ]);
  });

  it('writes nothing in a dry run', async () => {
    const { calls, scale } = await hungry();
    expect(await scale({ settings: { 'dry-run': true } })).toMatchObject({
      dryRun: true,
      grow: [{ to: 3 }],
      outcomes: [],
    });
    expect(calls.filter(isWrite)).toEqual([]);
  });

  it('writes nothing to the cloud when a read fails', async () => {
    const { calls, scale } = await hungry();
    await expect(scale(on('readWorkloads', () => Promise.reject(new Error('429'))))).rejects.toThrow('429');
    expect(calls.filter(isWrite).filter(({ store }) => store !== 'lease')).toEqual([]);
  });
});

describe('a withdrawal on AWS', () => {
  it('protects every member first, and lifts that afterwards', async () => {
    const { world, calls, scale, runFor } = await hungry({ size: 1 });
    const group = world.cloud.group('w');
    group.obstruction = { reason: 'Stockout', message: 'Sold out.' };
    await scale();
    await runFor(3 * MINUTE);
    const writes = calls.filter(({ method }) => ['grow', 'protect', 'withdraw'].includes(method));
    expect(writes.map(({ method, on, to }) => [method, on ?? to])).toEqual([
      ['grow', 3],
      ['protect', true],
      ['withdraw', 1],
      ['protect', false],
    ]);
    expect(group.members).toMatchObject([{ name: 'w-1', protected: false }]);
  });
});

describe('the Lease', () => {
  it('lets runs at once buy once, and a third leave its work to the second', async () => {
    const { world, calls, start } = await hungry();
    const endings = [start('scaler'), start('scaler'), start('scaler')];
    await world.advance(MINUTE);
    expect((await Promise.all(endings)).map(({ how }) => how)).toEqual(['Returned', 'Returned', 'Returned']);
    expect(sent(calls, 'grow')).toHaveLength(1);
  });

  it('loses no wake-up to a run in progress', async () => {
    const { world, start } = await simulate({ groups: [{ name: 'w' }] });
    start(
      'scaler',
      on('discover', (send, clock) => clock.sleep(20 * SECOND, new AbortController().signal).then(send)),
    );
    await world.advance(SECOND);
    world.deploy({ name: 'late', requests: { cpu: 1000 } });
    await world.advance(5 * SECOND);
    start('scaler');
    await world.advance(20 * SECOND);
    expect(world.cloud.group('w').target).toBe(1);
  });

  it('of a killed run delays the next by no more than its length', async () => {
    const { world, start, scale } = await hungry();
    start(
      'scaler',
      on('discover', (_send, clock) => die(clock)),
    );
    await world.advance(SECOND);
    const killedAt = world.now;
    expect((await scale()).outcomes).toMatchObject([{ status: 'Done' }]);
    expect(world.now - killedAt).toBeGreaterThan(28 * SECOND);
    expect(world.now - killedAt).toBeLessThan(32 * SECOND);
  });

  it('is kept through a long read, and the run that waited says so', async () => {
    const { world, start, scale } = await hungry();
    const slow = start('scaler', {
      timeLimit: 5 * MINUTE,
      ...on('discover', (send, clock) => clock.sleep(2 * MINUTE, new AbortController().signal).then(send)),
    });
    await world.advance(SECOND);
    expect((await scale()).findings).toMatchObject([{ reason: 'LeftToOtherRun', severity: 'warning' }]);
    await world.advance(2 * MINUTE);
    expect((await slow).result.outcomes).toMatchObject([{ status: 'Done' }]);
  });
});

describe('a run', () => {
  it('leaves what it has no time for to the next', async () => {
    const { calls, scale } = await hungry();
    const result = await scale(
      on('readWorkloads', (send, clock) => clock.sleep(54 * SECOND, new AbortController().signal).then(send)),
    );
    expect([result.outcomes[0].status, sent(calls, 'grow')]).toEqual(['Waiting', []]);
  });

  it('lists no running pods when nothing is pending and no check is due', async () => {
    const { world, calls, scale, reap } = await simulate({
      groups: [{ name: 'w', size: 1 }],
      apps: [{ name: 'web', requests: { cpu: 3000 } }],
    });
    await scale();
    await world.advance(MINUTE);
    await scale();
    await reap();
    expect(sent(calls, 'readWorkloads')).toHaveLength(1);
    await world.advance(MINUTE);
    await scale();
    expect(sent(calls, 'readWorkloads')).toHaveLength(2);
  });

  it('sets damaged memory aside without losing it', async () => {
    const { world, scale } = await hungry();
    world.cluster.stores.memory.swap('{"version": 1, "groups": [', undefined);
    const result = await scale();
    expect([result.findings.map(({ reason }) => reason), result.grow.length]).toEqual([['MemoryUnreadable'], 1]);
    expect(memoryOf(world).damaged).toBe('{"version": 1, "groups": [');
  });
});
