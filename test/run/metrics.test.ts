import { describe, expect, it } from 'vitest';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { functionsOf } from '../../shared/run/invocation.ts';
import { run } from '../../shared/run/run.ts';
import { recordingSink } from '../support/metrics.ts';
import { simulate } from '../support/simulation.ts';

const CA = 'cluster_autoscaler_';
const ADDED = `${CA}scaled_up_nodes_total`;
const QUICK = { 'scale-down-unneeded-time': '1m', 'scale-down-delay-after-add': '0s' };
const STOCKOUT = { reason: 'Stockout', message: 'Sold out.' };
const web = (replicas, cpu = 3000, more = {}) => ({ name: 'web', replicas, requests: { cpu }, ...more });
const isStatus = (method) => (call) => call.method === method && call.store === 'status';

async function given(spec = {}, settings = {}) {
  const simulation = await simulate({ groups: [{ name: 'w', hourlyPrice: 0.5 }], apps: [web(2)], ...spec }, settings);
  const recorded = recordingSink();
  const options = (more) => ({ ports: { metrics: recorded.sink }, ...more });
  const { world } = simulation;
  return {
    ...simulation,
    ...recorded,
    scale: (more?) => simulation.scale(options(more)),
    runFor: (duration, more?) => simulation.runFor(duration, options(more)),
    status: () => world.cluster.stores.status.current.value,
    async resize(replicas) {
      world.scale('web', replicas);
      await world.advance(10 * SECOND);
    },
  };
}

/** What a receiver demands, and that no counter falls. */
function expectOrderly(pushes) {
  const latest = new Map();
  for (const { samples, at } of pushes)
    for (const { name, labels, value, isFirst } of samples) {
      const key = JSON.stringify([name, Object.entries(labels).sort()]);
      const before = latest.get(key) ?? { at: 0, value: 0 };
      if (at - Number(isFirst ?? 0) <= before.at) throw new Error(`${key} is out of order.`);
      const isCounter = /_total$|duration|removed_count/.test(name);
      if (isCounter && (value < before.value || (isFirst && before.value > 0))) throw new Error(`${key} fell.`);
      latest.set(key, { at, value: value === 'Stale' ? before.value : value });
    }
  expect(latest.size).toBeGreaterThan(50);
}

describe('the metrics', () => {
  it('follow a cluster up and down', async () => {
    const { world, runFor, resize, last, values, pushes } = await given({}, QUICK);
    await runFor(4 * MINUTE);
    expect(values(`${CA}unschedulable_pods_count`)).toEqual([2, 2, 0, 0]);
    expect(
      Object.fromEntries(
        ['nodes_count', 'cluster_cpu_current_cores', 'max_nodes_count', 'node_group_target_count'].map((name) => [
          name,
          last(CA + name),
        ]),
      ),
    ).toEqual({ nodes_count: 2, cluster_cpu_current_cores: 8, max_nodes_count: 10, node_group_target_count: 2 });
    expect([last('davit_hourly_cost', { currency: 'USD' }), last('davit_nodes', { state: 'ready' })]).toEqual([1, 2]);

    await resize(0);
    await runFor(5 * MINUTE);
    expect(world.cloud.group('w').target).toBe(0);
    expect([last(ADDED), last('davit_nodes_added_total', { node_group: 'w' })]).toEqual([2, 2]);
    expect(last(`${CA}scaled_down_nodes_total`, { reason: 'empty' })).toBe(2);
    expect(last('davit_nodes_removed_total', { node_group: 'w', reason: 'Unneeded' })).toBe(2);
    expect(last(`${CA}function_duration_seconds_count`)).toBe(9);
    expectOrderly(pushes);
  });

  it('count the evictions that the API server took and refused', async () => {
    const apps = [web(2, 500, { onePerNode: true })];
    const { world, runFor, last } = await given({ groups: [{ name: 'w', size: 2 }], apps }, QUICK);
    world.cloud.addGroup({ name: 'spare', size: 1, minSize: 1 });
    const answers = [];
    const intercept = async (call, send) => {
      if (call.method !== 'evict') return send();
      answers.push(answers.length === 0 ? { status: 'Refused', message: 'No.' } : await send());
      return answers.at(-1);
    };
    await runFor(8 * MINUTE, { intercept });
    expect(answers.map(({ status }) => status)).toEqual(['Refused', 'Evicted']);
    for (const eviction_result of ['succeeded', 'failed'])
      expect(last(`${CA}evicted_pods_total`, { eviction_result })).toBe(1);
    expect(last('davit_evictions_total', { node_group: 'w', result: 'Refused' })).toBe(1);
    expect(last(`${CA}scaled_down_nodes_total`, { reason: 'underutilized' })).toBe(1);
  });

  it('keep a blocked node through the runs that read no pods, and end it once it is free', async () => {
    const spec = { groups: [{ name: 'w', size: 1, hourlyPrice: 0.5 }], apps: [web(1, 100, { kind: 'Bare' })] };
    const { runFor, resize, values, last } = await given(spec);
    const results = await runFor(3 * MINUTE);
    expect(results.at(-1).nodes).toMatchObject([{ reason: 'NotChecked' }]);
    const reason = 'PodWithoutController';
    expect(values('davit_blocked_nodes', { node_group: 'w', reason })).toEqual([1, 1, 1]);
    expect(values('davit_blocked_hourly_cost', { reason })).toEqual([0.5, 0.5, 0.5]);
    expect(values(`${CA}unremovable_nodes_count`, { reason })).toEqual([1, 1, 1]);
    await resize(0);
    await runFor(5 * MINUTE);
    expect(last('davit_blocked_nodes', { reason })).toBe('Stale');
  });

  const offering = (type) => ({ type, zone: 'a', capacityType: 'spot', allocatable: { cpu: 4000, pods: 9 } });
  it.each([
    ['a group', {}],
    ['a pool', { offerings: [offering('large')] }],
  ])('count a failed launch of %s once, however long its back-off lasts', async (_, spec) => {
    const { world, runFor, resize, last } = await given({
      cloud: spec.offerings ? 'aws' : 'azure',
      groups: [{ name: 'w', ...spec }],
      apps: [web(0)],
    });
    await runFor(MINUTE);
    world.cloud.group('w').obstruction = STOCKOUT;
    await resize(1);
    await runFor(4 * MINUTE);
    expect(last('davit_failed_launches_total', { node_group: 'w', reason: 'Stockout' })).toBe(1);
    expect(last(`${CA}failed_scale_ups_total`, { reason: 'cloudProviderError' })).toBe(1);
    expect(last(`${CA}node_group_backoff_status`, { reason: 'Stockout' })).toBe(1);
    expect(last('davit_blocked_pods', { node_group: 'w', reason: 'BackedOff' })).toBe(1);
  });

  it('count VMs that never join, as the scaler and the reaper each see them', async () => {
    const { world, runFor, last, pushes } = await given({ apps: [web(1)] }, { 'max-node-provision-time': '3m' });
    world.cloud.group('w').fate = 'NeverJoins';
    let gone = 0;
    world.on('vmStopping', () => gone++);
    await runFor(8 * MINUTE);
    expect(gone).toBe(1);
    expect(last(`${CA}old_unregistered_nodes_removed_count`)).toBe(1);
    expect(last('davit_nodes_removed_total', { function: 'reaper', reason: 'NeverJoined' })).toBe(1);
    expect(last(`${CA}failed_scale_ups_total`, { reason: 'timeout' })).toBe(1);
    expectOrderly(pushes);
  });

  it.each([
    ['read', isStatus('readStore'), false, 3],
    ['written', isStatus('writeStore'), false, 3],
    ['known to be written', isStatus('writeStore'), true, 4],
  ])('neither fall nor double when the status cannot be %s', async (_, isBroken, arrives, counted) => {
    const { scale, resize, values, pushes } = await given();
    await scale();
    await resize(3);
    let isDown = false;
    await scale({
      async intercept(call, send) {
        isDown ||= isBroken(call);
        if (!isDown || call.store !== 'status') return send();
        if (arrives) await send();
        throw new Error('Timed out.');
      },
    });
    await resize(4);
    await scale();
    expect([values(ADDED), values('davit_target_nodes')]).toEqual([
      [2, counted],
      [2, 3, 4],
    ]);
    expectOrderly(pushes);
  });

  it.each(['', '{', 'H4sIAAAAAAAAA6uuBQBDv6ajAgAAAA=='])('start again from the damaged text %j', async (text) => {
    const { world, scale, resize, status, values } = await given();
    await scale();
    const store = world.cluster.stores.status;
    store.current = { ...store.current, value: { ...status(), 'scaler-metrics': text } };
    await resize(3);
    await scale();
    expect(values(ADDED)).toEqual([2, 1]);
  });

  it('move forward in time when a run’s clock is behind the last one’s', async () => {
    const { world, scale, pushes, sink } = await given();
    await scale();
    const { cluster } = world.connect();
    await scale({ ports: { metrics: sink, cluster: { ...cluster, now: () => cluster.now() - 5 * SECOND } } });
    expect(pushes).toHaveLength(2);
    expectOrderly(pushes);
  });

  it('end with their group, and go on from where they were if it comes back', async () => {
    const { world, scale, runFor, resize, values, pushes } = await given();
    await scale();
    await resize(0);
    const group = world.cloud.group('w');
    world.cloud.groups.delete('w');
    await runFor(7 * MINUTE);
    world.cloud.groups.set('w', group);
    await scale();
    expect(values('davit_nodes_added_total').join(' ')).toMatch(/^2 (Stale ){5,6}2$/);
    expect(values('davit_pending_pods').slice(0, 2)).toEqual([2, 'Stale']);
    expectOrderly(pushes);
  });

  it('name 200 groups, sum the rest, and fit the status', async () => {
    const name = (index) => `eks-workers-${(index * 2654435761).toString(16)}-${(index * 40503).toString(36)}`;
    const groups = Array.from({ length: 260 }, (_, index) => ({ name: name(index), size: 1, hourlyPrice: 1 }));
    const { scale, pushes, last, status } = await given({ groups, apps: [] });
    await scale();
    const named = new Set(pushes[0].samples.flatMap(({ labels }) => labels.node_group ?? []));
    expect([named.size, last('davit_nodes'), last('davit_nodes', { node_group: '(other)' })]).toEqual([201, 260, 60]);
    expect(status()['scaler-metrics'].length).toBeLessThan(50_000);
  });

  it('of a dry run are Davit’s gauges alone, and say that it is one', async () => {
    const { runFor, pushes, last } = await given({}, { 'dry-run': true });
    await runFor(2 * MINUTE);
    const samples = pushes.flatMap((push) => push.samples);
    expect(
      samples.filter(({ name, labels }) => !/^davit_(?!.*_total)/.test(name) || labels.dry_run !== 'true'),
    ).toEqual([]);
    expect(last('davit_planned_nodes', { node_group: 'w', direction: 'up' })).toBe(2);
  });
});

describe('a receiver', () => {
  const warnings = (logs) => logs.filter(({ severity }) => severity === 'warning').map(({ message }) => message);

  it('that hangs is called after the scaling and the Lease, and costs a warning', async () => {
    const { world, scale, logs } = await given();
    let seen: unknown;
    const push = (_samples, _at, signal) => {
      seen = [world.cloud.group('w').target, world.cluster.stores.lease.current.value.holder];
      return new Promise((_, reject) => signal.addEventListener('abort', () => reject(new Error('Too slow.'))));
    };
    await scale({ ports: { metrics: { push } } });
    expect([seen, warnings(logs)]).toEqual([[2, ''], ['Could not push the metrics: Too slow.']]);
    expect(logs.at(-1).metrics.RunSucceeded).toBe(1);
  });

  it('that heard a later run first may refuse, and no count is lost', async () => {
    const { start, scale, logs, sink, values } = await given();
    const push = async () => {
      await start('scaler', { ports: { metrics: sink } });
      throw new Error('out of order sample');
    };
    await scale({ ports: { metrics: { push } } });
    expect([values(ADDED), warnings(logs)]).toEqual([[2], []]);
  });
});

describe('a run that cannot reach the cluster', () => {
  const failure = (dry_run) => ({
    name: 'davit_last_failure_timestamp_seconds',
    labels: { function: 'scaler', reason: 'Aborted', dry_run },
  });
  it.each([
    ['pushes its failure', false, { kind: 'Look' }, [failure('false')]],
    ['pushes it as a dry run’s', true, { kind: 'Look' }, [failure('true')]],
    ['pushes nothing in a dry run by hand', false, { kind: 'Request', body: { dryRun: true } }, []],
    ['pushes nothing when a person invokes a dry-run deployment', true, { kind: 'Request', body: {} }, []],
  ])('%s', async (_, isDryRun, event, expected) => {
    const { world, sink, pushes } = await given();
    const { scaler } = functionsOf({
      clock: world.connect().clock,
      run,
      triggerOf: (trigger) => trigger,
      settings: () => settingsSchema.parse({ 'dry-run': isDryRun }),
      connect: () => Promise.reject(new Error('No route.')),
      notifier: () => undefined,
      metrics: () => sink,
    });
    await expect(scaler({ event, runId: 'r', timeLimit: MINUTE, telemetry: { log() {} } })).rejects.toThrow(
      'No route.',
    );
    expect(pushes.flatMap(({ samples }) => samples)).toMatchObject(expected);
  });
});
