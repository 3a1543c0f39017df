import { describe, expect, it } from 'vitest';
import { RefusedError } from '../../../shared/model/errors.ts';
import { DAY, MINUTE } from '../../../shared/model/time.ts';
import { isWrite } from '../../../shared/simulation/calls.ts';
import { SERVING, submitRequest } from '../../support/gangs.ts';
import { NO_WAITS } from '../../support/planning.ts';
import { die, simulate } from '../../support/simulation.ts';
import { verifying } from '../verifying.ts';
import { closed, DAMAGED, editStatus, statusFails, statusOf } from './support.ts';

const web = (replicas, cpu, more) => ({ name: 'web', replicas, requests: { cpu }, ...more });
const w = (size, more) => ({ name: 'w', size, hourlyPrice: 0.2, ...more });
const firstVm = ({ cloud }) => cloud.group('w').members[0];
const UNNEEDED = /unneeded for \w+, with 12% of its cpu requested against a threshold of 50%\. It had 1 pod to move/;

/** Two nodes with a small pod each, so that one can go. Its drain takes two runs. */
const spare = (settings = NO_WAITS, spec = {}) => simulate({ groups: [w(2)], apps: [web(2, 480)], ...spec }, settings);

describe('a removed node', () => {
  it('is told of once, in the log and in an Event, with the figures from when its drain began', async () => {
    const { world, logs, runFor } = await spare(
      {},
      { groups: [w(2, { options: { scaledownutilizationthreshold: '0.4' } })] },
    );
    const { providerID } = firstVm(world);
    const { uid } = world.cluster.nodes.get('w-1');
    await runFor(30 * MINUTE);
    const message = `Removed node w-1 and its VM ${providerID} from group w. It was unneeded for 10m, with 12% of its cpu requested against a threshold of 40%. It had 1 pod to move. It cost 0.200 USD an hour.`;
    const fields = { action: 'remove', subject: 'w-1', status: 'Done', group: 'w', closing: 'Node' };
    expect(logs.filter((line) => /Removed|is gone/.test(line.message))).toEqual([
      {
        severity: 'info',
        message,
        fields: { ...fields, reason: 'Unneeded', providerID, hourlyCost: 0.2, podsToMove: 1 },
      },
    ]);
    expect(world.cluster.events.filter((event) => /Removed/.test(event.message))).toEqual([
      { about: { kind: 'Node', name: 'w-1', uid }, type: 'Normal', reason: 'ScaleDown', message },
    ]);
    expect(statusOf(world).removals).toBe('');
  });

  const problem = ({ now }) => ({ condition: 'KernelDeadlock', status: 'True', since: now });
  it.each([
    [
      'Unready',
      /NotReady for 20m/,
      { groups: [w(3, { minSize: 2 })] },
      {},
      ({ cluster }) => cluster.kubelets.silence('w-1'),
    ],
    [
      'Consolidation',
      /fit on 1 node of cheap, which saves 0.150 of 0.200 an hour/,
      { groups: [w(1), { name: 'cheap', hourlyPrice: 0.05 }] },
      { consolidate: true, 'consolidate-after': '2m' },
    ],
    [
      'Rotation',
      /launched from v1, and its group is now at v2/,
      {},
      { 'rotate-outdated-nodes': true },
      ({ cloud }) => Object.assign(cloud.group('w'), { launchConfig: 'v2' }),
    ],
    [
      'Repair',
      /KernelDeadlock has been True for \d+m/,
      {},
      { 'repair-nodes': true, 'repair-after': '2m' },
      (world) => world.cluster.putNode({ ...world.cluster.nodes.get('w-1'), problem: problem(world) }),
    ],
    [
      'DrainRequest',
      /`davit drain` asked for it/,
      {},
      {},
      ({ cluster }) => Object.assign(cluster, { controls: { pauses: [], drains: [{ node: 'w-1' }] } }),
    ],
    [
      'Sleep',
      /Group w goes to sleep/,
      { groups: [w(1), { name: 'system', size: 1, minSize: 1 }] },
      { schedules: { start: '5 12 * * *', end: '0 14 * * *', sleep: 'w' } },
    ],
  ])('gives the cause %s', async (reason, figures, spec, settings, disturb = () => {}) => {
    const { world, logs, runFor } = await simulate({ groups: [w(1)], apps: [web(1, 3000)], ...spec }, settings);
    const { providerID } = firstVm(world);
    disturb(world);
    await runFor(25 * MINUTE);
    expect(closed(logs, 'Node')).toMatchObject([
      { message: expect.stringMatching(figures), fields: { reason, providerID, group: 'w', hourlyCost: 0.2 } },
    ]);
  });

  it.each([
    ['Davit deletes the VM', {}, {}],
    ['the cloud takes the VM first', { stopsIn: DAY, grace: 10 * MINUTE }, {}],
    ['the reaper deletes its Node', { stopsIn: DAY, grace: 10 * MINUTE }, { deletesOrphanNodes: false }],
  ])('gives the cause Interruption when %s', async (_, app, spec) => {
    const { world, logs, scale, runFor } = await simulate(
      { groups: [w(1), { name: 'other', size: 1, minSize: 1 }], apps: [web(2, 3000, app)], ...spec },
      { 'drain-on-interruption': true },
    );
    const vm = firstVm(world);
    world.cloud.interrupt(vm);
    await scale({ notices: [{ providerID: vm.providerID, kind: 'Spot' }] });
    await runFor(9 * MINUTE);
    expect(closed(logs, 'Node')).toMatchObject([
      { message: expect.stringMatching(/spot notice/), fields: { reason: 'Interruption', providerID: vm.providerID } },
    ]);
  });

  it('gives the cause PartialGang for each node that is given back', async () => {
    const { world, logs, runFor } = await simulate({ groups: [w(0)] }, SERVING);
    await runFor(2 * MINUTE);
    world.cloud.group('w').scarcities = [{ reason: 'Stockout', message: 'Sold out.', left: 2 }];
    submitRequest(world, { name: 'train', replicas: 4, requests: { cpu: 3000 } });
    await runFor(5 * MINUTE);
    const each = { message: expect.stringMatching(/default\/train, whose other/), fields: { reason: 'PartialGang' } };
    expect(closed(logs, 'Node')).toMatchObject([each, each]);
  });

  it('gives the cause Verification in the first run after `davit verify`', async () => {
    const { logs, verify, runFor } = await verifying({ w: { minSize: 2 } });
    await verify();
    await runFor(2 * MINUTE);
    expect(closed(logs, 'Node')).toMatchObject([{ fields: { subject: 'w-3', reason: 'Verification' } }]);
  });

  it('gets no second record while a finalizer keeps its Node', async () => {
    const { logs, runFor } = await spare(NO_WAITS, { deletesOrphanNodes: false });
    await runFor(20 * MINUTE, { intercept: async (call, send) => (call.method === 'deleteNode' ? undefined : send()) });
    expect(closed(logs, 'Node')).toMatchObject([{ fields: { reason: 'Unneeded' } }]);
  });
});

describe('the reaper', () => {
  it.each([
    ['NeverJoins', /never joined.*launched \d+m.* is not a node \(the limit is 15m\)/],
    ['NeverReady', /never joined.*never became Ready/],
  ])('closes a VM whose fate is %s', async (fate, figures) => {
    const { world, logs, runFor } = await simulate({ groups: [w(0), { name: 'other', size: 1, minSize: 1 }] });
    Object.assign(world.cloud.group('w'), { fate }).resize(1);
    await runFor(2 * MINUTE);
    const { providerID } = firstVm(world);
    await runFor(30 * MINUTE);
    const message = expect.stringMatching(figures);
    expect(closed(logs, 'Node')).toMatchObject([
      { message, fields: { action: 'reap', subject: providerID, reason: 'NeverJoined', hourlyCost: 0.2 } },
    ]);
    expect(world.cluster.events.filter(({ reason }) => reason === 'DeleteUnregistered')).toMatchObject([{ message }]);
    expect(logs.filter((line) => line.message.includes('(the limit is'))).toHaveLength(1);
  });

  it('closes a Node whose VM someone else deleted', async () => {
    const { world, logs, runFor } = await simulate({ groups: [w(2, { minSize: 2 })], deletesOrphanNodes: false });
    const vm = firstVm(world);
    world.cloud.group('w').stop(vm, 'Interrupted');
    await runFor(8 * MINUTE);
    expect(closed(logs, 'Node')).toMatchObject([
      { fields: { action: 'forget', subject: 'w-1', reason: 'VmGone', providerID: vm.providerID } },
    ]);
    expect(world.cluster.events).toMatchObject([{ about: { name: 'w-1' }, reason: 'DeletedNodeObject' }]);
  });

  it.each(['aws', 'azure', 'gcp'])('leaves the record to a later run if it is killed on %s', async (cloud) => {
    const { world, logs, start, runFor } = await simulate({ cloud, groups: [w(1, { minSize: 1 })] }, NO_WAITS);
    const group = Object.assign(world.cloud.group('w'), { fate: 'NeverJoins', minSize: 2 });
    group.resize(2);
    await runFor(4 * MINUTE);
    const { providerID } = group.members[1];
    group.fate = 'Joins';
    await world.advance(15 * MINUTE);
    start('reaper', {
      intercept: (call, send, clock) => (call.method === 'remove' ? send().then(() => die(clock)) : send()),
    });
    await world.advance(MINUTE);
    expect(closed(logs, 'Node')).toEqual([]);
    await runFor(8 * MINUTE);
    expect(closed(logs, 'Node')).toMatchObject([
      { message: expect.stringMatching(/is gone.*is not a node/), fields: { reason: 'NeverJoined', providerID } },
    ]);
  });
});

describe('a drain that does not end in a removal', () => {
  it('has no record, even if someone deletes the node later', async () => {
    const { world, logs, scale, runFor } = await spare();
    await scale();
    world.cluster.controls = { pauses: [{}] };
    expect((await scale()).restore).toHaveLength(1);
    world.cloud.group('w').stop(firstVm(world), 'Named');
    await runFor(6 * MINUTE);
    expect([world.cluster.nodes.has('w-1'), closed(logs, 'Node')]).toEqual([false, []]);
  });

  it('has none when the cloud refuses the deletion', async () => {
    const { world, logs, runFor } = await spare();
    const refusal = new RefusedError('Denied.');
    await runFor(3 * MINUTE, {
      intercept: (call, send) => (call.method === 'remove' ? Promise.reject(refusal) : send()),
    });
    expect([world.cluster.nodes.size, closed(logs, 'Node'), statusOf(world).removals]).toEqual([2, [], '']);
  });

  it('has none in a dry run', async () => {
    const { logs, runFor } = await spare({ ...NO_WAITS, 'dry-run': true });
    expect((await runFor(2 * MINUTE))[0].remove).toHaveLength(1);
    expect(closed(logs, 'Node')).toEqual([]);
  });
});

describe('trouble', () => {
  it.each([
    ['with a pod', () => spare(), UNNEEDED],
    [
      'that is empty',
      () => spare(NO_WAITS, { groups: [w(2, { minSize: 1 })], apps: [] }),
      /unneeded for 0s\. It had no pods/,
    ],
  ])('leaves a node %s one record, whichever write a run dies before', async (_, begin, cause) => {
    const complete = await begin();
    await complete.runFor(2 * MINUTE);
    for (let fatal = 1; fatal <= complete.calls.filter(isWrite).length; fatal++) {
      const { world, logs, start, runFor } = await begin();
      let seen = 0;
      const intercept = (call, send, clock) => (isWrite(call) && ++seen === fatal ? die(clock) : send());
      for (let minute = 0; minute < 2; minute++)
        await Promise.all([start('scaler', { intercept }), world.advance(MINUTE)]);
      await runFor(6 * MINUTE);
      const told = closed(logs, 'Node').map(({ message }) => message);
      expect({ fatal, told }).toEqual({ fatal, told: [expect.stringMatching(cause)] });
    }
  });

  it.each([
    ['cannot be read', statusFails('readStore')],
    ['cannot be written', statusFails('writeStore')],
    ['is written without a reply', statusFails('writeStore', { takesEffect: true })],
  ])('leaves one record if the status %s when the node goes', async (_, options) => {
    const { world, logs, runFor } = await spare();
    await runFor(MINUTE);
    await runFor(3 * MINUTE, options);
    expect(world.cluster.nodes.size).toBe(1);
    await runFor(3 * MINUTE);
    expect(closed(logs, 'Node')).toMatchObject([{ message: expect.stringMatching(UNNEEDED) }]);
  });

  it('with a status that can never be read stops no removal, and the log still gives the cause', async () => {
    const { world, logs, scale } = await spare(NO_WAITS, { groups: [w(1)], apps: [] });
    await scale(statusFails('readStore'));
    expect(world.cluster.nodes.size).toBe(0);
    expect(logs.filter(({ message }) => /Removed node w-1.*It was unneeded/.test(message))).toHaveLength(1);
  });

  it('in an earlier release leaves notes that still open', async () => {
    const { world, logs, scale } = await simulate({ groups: [w(1, { minSize: 1 })] });
    await scale();
    const note = `{"action":"remove","at":1768478400000,"node":"w-9","uid":"u","providerID":"aws:///zone-a/i-9","group":"w","hourlyCost":0.2,"reason":"Sleep","message":"Group w goes to sleep.","podsToMove":2}`;
    editStatus(world, 'removals', () => `[${note}]`);
    await scale();
    expect(closed(logs, 'Node').map(({ message }) => message)).toEqual([
      'Node w-9 (VM aws:///zone-a/i-9) of group w is gone. Davit decided to remove it at 2026-01-15T12:00:00Z. Group w goes to sleep. It had 2 pods to move. It cost 0.200 USD an hour.',
    ]);
  });

  const future = (text) => JSON.stringify(JSON.parse(text).map((note) => ({ ...note, at: note.at + DAY })));
  it.each([...DAMAGED.map((text) => [text, () => text]), ['dated tomorrow', future]])(
    'with notes that are %j loses only the figures',
    async (_, edit) => {
      const { world, logs, runFor } = await spare();
      await runFor(MINUTE);
      editStatus(world, 'removals', edit);
      await runFor(2 * MINUTE);
      expect(closed(logs, 'Node')).toMatchObject([
        { message: expect.stringMatching(/figures .* were not kept/), fields: { reason: 'Unneeded', hourlyCost: 0.2 } },
      ]);
    },
  );
});

it('keeps the notes of 1,000 nodes that go at once within bounds, and closes each', async () => {
  const { logs, calls, scale, world } = await simulate(
    { groups: [w(1000, { maxSize: 1000 })] },
    { ...NO_WAITS, 'max-scale-down-parallelism': 1000 },
  );
  await scale({ timeLimit: 30 * MINUTE });
  const sizes = calls.flatMap(({ value }) => value?.removals?.length ?? []);
  expect([world.cluster.nodes.size, new Set(closed(logs, 'Node').map(({ fields }) => fields.providerID)).size]).toEqual(
    [0, 1000],
  );
  expect(Math.max(...sizes)).toBeLessThan(51_000);
});
