import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '../../../shared/model/time.ts';
import { closingsOf } from '../../../shared/run/closings/closings.ts';
import { simulate } from '../../support/simulation.ts';
import { closed, DAMAGED, editStatus, statusFails, statusOf } from './support.ts';

const web = (replicas = 1, more = {}) => ({ name: 'web', replicas, requests: { cpu: 3000 }, ...more });
const spellsIn = (logs) => closed(logs, 'PendingSpell');
const sum = (phases) => Object.values(phases).reduce((a, b) => a + b, 0);
const capped = (replicas = 1) => simulate({ groups: [{ name: 'w', maxSize: 0 }], apps: [web(replicas)] });
const raise = ({ cloud }) => Object.assign(cloud.group('w'), { maxSize: 100 });

/** How long each pod really waits for a node, in seconds. */
function waitsIn(world) {
  const waits = new Map();
  world.on('pod', ({ after }) => {
    if (after?.nodeName && !waits.has(after.id)) waits.set(after.id, (world.now - after.createdAt) / SECOND);
  });
  return waits;
}

describe('a pending spell', () => {
  it('is split into back-off and booting, in the log and in an Event', async () => {
    const { world, logs, runFor } = await simulate({ groups: [{ name: 'w', bootTime: 2 * MINUTE }], apps: [web()] });
    const waits = waitsIn(world);
    const group = Object.assign(world.cloud.group('w'), { obstruction: { reason: 'Stockout', message: 'Sold out.' } });
    await runFor(2 * MINUTE);
    group.obstruction = undefined;
    await runFor(20 * MINUTE);
    const [{ message, fields }, ...more] = spellsIn(logs);
    expect(message).toMatch(
      /^Pod default\/web-1: Got a node, having waited \w+: .*booting, [45]m backed off\. .*Sold out/,
    );
    expect([more, fields.reason, fields.group, sum(fields.phases)]).toEqual([[], 'Scheduled', 'w', fields.seconds]);
    const late = fields.seconds - waits.get('default/web-1');
    expect([late > -1, late < 61]).toEqual([true, true]);
    const { uid } = world.cluster.pods.get('default/web-1');
    expect(world.cluster.events.filter(({ reason }) => reason === 'PendingEnded')).toMatchObject([
      { about: { namespace: 'default', name: 'web-1', uid }, message: message.replace(/^.*?: /, '') },
    ]);
  });

  const controls = (pauses) => (world) => Object.assign(world.cluster, { controls: { pauses } });
  it.each([
    ['AtMaximum', /5m at a group’s maximum.*maximum size of 0/, { groups: [{ name: 'w', maxSize: 0 }] }, raise],
    [
      'QuotaExceeded',
      /5m at a quota.*needs 4 of quota CPUS/,
      { groups: [{ name: 'w', quotaUse: { CPUS: 4 } }], quotas: { CPUS: 2 } },
      ({ cloud }) => cloud.limits.set('CPUS', 8),
    ],
    [
      'DoesNotFit',
      /5m with no group that fits/,
      { groups: [{ name: 'small', allocatable: { cpu: 1000 } }] },
      ({ cloud }) => cloud.addGroup({ name: 'w' }),
    ],
    ['Paused', /5m paused/, { groups: [{ name: 'w' }] }, controls([]), controls([{}])],
  ])('counts the time %s', async (phase, words, spec, lift, impose = () => {}) => {
    const { world, logs, runFor } = await simulate({ ...spec, apps: [web()] });
    impose(world);
    await runFor(5 * MINUTE);
    lift(world);
    await runFor(12 * MINUTE);
    expect(spellsIn(logs)).toMatchObject([{ message: expect.stringMatching(words) }]);
    expect(spellsIn(logs)[0].fields.phases).toEqual({ Unobserved: 10, [phase]: 300, Booting: 120 });
  });

  it('does not call it booting while the scale-up fails, or while no run looks', async () => {
    const { world, logs, runFor } = await simulate({ groups: [{ name: 'w' }], apps: [web()] });
    const intercept = (call, send) => (call.method === 'reread' ? Promise.reject(new Error('Broken.')) : send());
    await runFor(MINUTE, { intercept });
    await world.advance(HOUR - MINUTE);
    await runFor(12 * MINUTE);
    expect(spellsIn(logs)[0].fields.phases).toEqual({ Unobserved: 10 + 55 * 60, ScaleUpFailed: 300, Booting: 120 });
  });

  it('is shared by pods that waited alike, whose Events stay within the limit of a run', async () => {
    const { world, logs, runFor } = await simulate({
      groups: [{ name: 'w' }],
      apps: [web(40, { requests: { cpu: 100 } })],
    });
    world.scale('web', 80);
    await world.advance(5 * SECOND);
    await runFor(12 * MINUTE);
    expect(spellsIn(logs)).toMatchObject([
      { message: expect.stringMatching(/and 77 more: .* waited up to 2m15s/), fields: { podCount: 80 } },
    ]);
    expect(world.cluster.events.filter(({ reason }) => reason === 'PendingEnded')).toHaveLength(50);
  });

  it('ends when its name is used again, and the new pod has its own', async () => {
    const { world, logs, runFor } = await capped();
    await runFor(3 * MINUTE);
    world.cluster.putPod({ ...world.cluster.pods.get('default/web-1'), uid: 'second', createdAt: world.now });
    raise(world);
    await runFor(12 * MINUTE);
    expect(spellsIn(logs).map(({ fields }) => [fields.reason, fields.phases])).toEqual([
      ['Deleted', { Unobserved: 10, AtMaximum: 180 }],
      ['Scheduled', { Booting: 120 }],
    ]);
  });

  it('does not claim to know what became of a pod that is in no list', async () => {
    const { world, logs, runFor } = await capped();
    await runFor(3 * MINUTE);
    world.scale('web', 0);
    await runFor(12 * MINUTE);
    expect(spellsIn(logs)).toMatchObject([{ fields: { reason: 'NoLongerPending', seconds: 190 } }]);
    expect(statusOf(world)['pending-spells']).toBe('');
  });

  it('begins when a scheduling gate is lifted', async () => {
    const { world, logs, runFor } = await capped();
    const pod = world.cluster.pods.get('default/web-1');
    const gated = (call, send) =>
      call.method === 'listPendingPods' ? send().then(() => [{ ...pod, unschedulable: false }]) : send();
    await runFor(10 * MINUTE, { intercept: gated });
    raise(world);
    await runFor(12 * MINUTE);
    expect(spellsIn(logs).map(({ fields }) => fields.phases)).toEqual([{ Unobserved: 60, Booting: 120 }]);
  });
});

describe('trouble', () => {
  it('with a cache that leaves a waiting pod out does not end its spell', async () => {
    const { world, logs, runFor } = await capped();
    await runFor(2 * MINUTE);
    const stale = (call, send) =>
      call.method === 'listPendingPods' && call.freshness === 'Cached' ? send().then(() => []) : send();
    await runFor(3 * MINUTE, { intercept: stale });
    raise(world);
    await runFor(12 * MINUTE);
    expect(spellsIn(logs).map(({ fields }) => fields.phases)).toEqual([
      { Unobserved: 10, AtMaximum: 300, Booting: 120 },
    ]);
  });

  it.each([
    ['cannot be read', statusFails('readStore')],
    ['cannot be written', statusFails('writeStore')],
    ['is written without a reply', statusFails('writeStore', { takesEffect: true })],
  ])('leaves one record if the status %s when the spell ends', async (_, options) => {
    const { world, logs, runFor } = await capped();
    await runFor(2 * MINUTE);
    raise(world);
    await runFor(5 * MINUTE, options);
    await runFor(12 * MINUTE);
    expect(spellsIn(logs)).toHaveLength(1);
  });

  it.each(DAMAGED)('with the stored text %j loses the phases so far, and not the whole', async (text) => {
    const { world, logs, runFor } = await capped();
    await runFor(2 * MINUTE);
    editStatus(world, 'pending-spells', () => text);
    raise(world);
    await runFor(10 * MINUTE);
    expect(spellsIn(logs).map(({ fields }) => fields.phases)).toEqual([{ Unobserved: 130, Booting: 120 }]);
  });

  it('with a time in the future counts no negative time', async () => {
    const { world, logs, runFor } = await capped();
    await runFor(2 * MINUTE);
    editStatus(world, 'pending-spells', (text) =>
      JSON.stringify({ ...JSON.parse(text), at: (world.now + DAY) / SECOND }),
    );
    raise(world);
    await runFor(10 * MINUTE);
    expect(spellsIn(logs).map(({ fields }) => fields.phases)).toEqual([
      { Unobserved: 10, AtMaximum: 60, Booting: 120 },
    ]);
  });
});

describe('what is kept', () => {
  const pod = (workload, index) => ({
    id: `shop/${workload}-7d9c5b6f4-${index}`,
    namespace: 'shop',
    uid: `${index}`.padStart(36, '0'),
    controller: { name: workload },
    createdAt: MINUTE,
    unschedulable: true,
  });
  const runWith = (pendingPods, minute, dryRun = false) => ({
    role: 'scaler',
    now: minute * MINUTE,
    snapshot: { pendingPods, workloads: 'NotRead', undecodable: [] },
    result: {
      ...{ dryRun, remove: [], reap: [], forget: [], outcomes: [] },
      pods: [{ pods: pendingPods.map(({ id }) => id), reason: 'TriggeredGrowth', groups: [] }],
    },
  });

  it('of 50,000 pods is bounded, and leaves room for a small workload that comes later', () => {
    const many = Array.from({ length: 50_000 }, (_, index) => pod('batch', index));
    const first = closingsOf(runWith(many, 1), {});
    const second = closingsOf(runWith([...many, pod('api', 0)], 2), first.kept);
    expect([second.closings, second.kept['pending-spells'].length < 101_000]).toEqual([[], true]);
    const [batch, api] = closingsOf(runWith([], 5), second.kept).closings;
    expect([batch.others.length > 1000, api.subject]).toEqual([true, 'pod/shop/api-7d9c5b6f4-0']);
  });

  it('of a dry run closes its spells, without a claim that anything booted', () => {
    const { kept } = closingsOf(runWith([pod('api', 0)], 1, true), {});
    expect(closingsOf(runWith([], 3, true), kept).closings).toMatchObject([{ phases: { TriggeredGrowth: 120 } }]);
  });

  it('by an earlier release still opens', () => {
    const course = '"phase":"Booting","phases":[["BackedOff",360]],"group":"w","obstacle":"Sold out."';
    const earlier = { 'pending-spells': `{"at":420,"courses":[{${course},"pods":[["shop/api-0","u",0]]}]}` };
    expect(closingsOf(runWith([], 10), earlier).closings.map(({ message }) => message)).toEqual([
      'No longer pending, having waited 9m: 6m backed off, 3m booting. The last obstacle was: Sold out.',
    ]);
  });

  it('of an idle run is nothing', () => {
    expect(closingsOf(runWith([], 1), { 'pending-spells': '', removals: '' })).toEqual({ closings: [], kept: {} });
  });
});
