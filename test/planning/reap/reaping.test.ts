import { describe, expect, it } from 'vitest';
import { blankMemory, withGroupMemory } from '../../../shared/model/memory.ts';
import { instanceKey } from '../../../shared/model/node-group.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { needsWorkloads } from '../../../shared/planning/needs.ts';
import { advanceLaunch, launchIn } from '../../../shared/planning/state/launches.ts';
import { actionsOf, findingOf, saying, verdictOn } from '../../support/actions.ts';
import { davit, filling, group, minutesAgo, NOW, node, pod, pods, repeat, vmId } from '../../support/documents.ts';
import { decide, inputOf, planOf } from '../../support/planning.ts';

const withStray = (vms, options) => [group('w', { nodes: 2, vms, ...options }), filling('w', 2)];
const STRAY = vmId('w', 2);
const mailers = pods(3, 'mailer', { cpu: '1', age: 25 });

describe('a VM that never joined', () => {
  it('is deleted while its booting and healthy neighbours stay', () => {
    const plan = planOf(withStray([{ age: 20 }, { age: 2 }]));
    expect(actionsOf(plan)).toEqual({ reap: { [STRAY]: 'delete' } });
    expect(plan.instances).toMatchObject([
      saying('NeverJoined', /20m ago.*15m/),
      { reason: 'Booting', until: minutesAgo(-13) },
    ]);
  });

  it('is deleted when its pods can have another group', () => {
    expect(actionsOf(planOf([withStray([{ age: 25 }]), group('spare'), mailers]))).toEqual({
      reap: { [STRAY]: 'delete' },
      grow: { spare: 1 },
    });
  });

  it('is replaced, and nothing more is bought, when no other group fits', () => {
    expect(actionsOf(planOf([withStray([{ age: 25 }, { age: 25 }]), mailers]))).toEqual({
      reap: { [STRAY]: 'replace', [vmId('w', 3)]: 'delete' },
    });
  });

  it('is replaced only as far as the minimum needs it', () => {
    expect(actionsOf(planOf(withStray([{ age: 20 }, { age: 20 }], { min: 3 })))).toEqual({
      reap: { [STRAY]: 'delete', [vmId('w', 3)]: 'replace' },
    });
  });

  it('needs a second sighting', () => {
    const [given, settings] = [withStray([{ age: 20 }]), { 'reap-confirm-time': '2m' }];
    const { plan, memory } = decide(given, settings);
    expect([plan.reap, plan.instances]).toMatchObject([[], [{ reason: 'Confirming', until: minutesAgo(-2) }]]);
    expect(planOf(given, settings, { memory, now: NOW + 2 * MINUTE }).reap).toHaveLength(1);
  });

  it('is not confirmed by the sighting of an earlier VM with its id', () => {
    const { memory } = decide(withStray([{ age: 90 }]), {}, { now: NOW - 60 * MINUTE });
    expect(planOf(withStray([{ age: 20 }]), { 'reap-confirm-time': '2m' }, { memory }).reap).toEqual([]);
  });

  it('is aged from its first sighting when the cloud gives no time', () => {
    const given = withStray([{ createdAt: undefined }]);
    const { plan, memory } = decide(given);
    expect(plan.reap).toEqual([]);
    expect(planOf(given, {}, { memory, now: NOW + 15 * MINUTE }).reap).toHaveLength(1);
  });

  it.each([
    ['tagged', { age: 99, kept: true }, {}, 'KeptByTag'],
    ['parked', { age: 99, state: 'Parked' }, {}, 'Parked'],
    ['stopping', { age: 99, state: 'Stopping' }, {}, 'Stopping'],
    ['in a group that nobody opted in', { age: 99 }, { managed: false }, 'NotReaped'],
    [
      'in a group that is being upgraded',
      { age: 99 },
      { status: { holds: [{ reason: 'Upgrading', blocks: 'shrink', message: 'Upgrading.' }] } },
      'NotReaped',
    ],
    ['within its group’s own time', { age: 20 }, { options: { maxnodeprovisiontime: '30m' } }, 'Booting'],
  ])('stays when it is %s', (_, vm, options, reason) => {
    const plan = planOf(withStray([vm], options));
    expect([actionsOf(plan), plan.instances.map((verdict) => verdict.reason)]).toEqual([{}, [reason]]);
  });

  it('is no longer replaced once replacing has kept failing', () => {
    const memory = { ...blankMemory(), groups: { w: { reaped: { rounds: 3, at: NOW - 20 * MINUTE } } } };
    const wanted = planOf([withStray([{ age: 20 }]), mailers], {}, { memory });
    expect(actionsOf(wanted)).toEqual({ reap: { [STRAY]: 'delete' } });
    expect(findingOf(wanted, 'GroupBackedOff').until).toBe(minutesAgo(-30));
    expect(findingOf(wanted, 'GroupKeepsFailing').message).toMatch(/3 times/);
    expect(actionsOf(planOf(withStray([{ age: 20 }], { min: 3 }), {}, { memory }))).toEqual({});
  });
});

describe('an old VM that is taken out of a warm pool', () => {
  const given = (state) => [group('w', { nodes: 1, vms: [{ age: 500, state }] }), filling('w', 1)];

  it('has the whole provision time to join, and no more', () => {
    const parked = decide(given('Parked')).memory;
    const { plan, memory } = decide([given('Running'), group('other'), pod('web')], {}, { memory: parked });
    expect(actionsOf(plan)).toEqual({});
    expect(plan.instances).toMatchObject([{ reason: 'Booting', until: minutesAgo(-15) }]);
    const actionsAt = (minutes) => actionsOf(planOf(given('Running'), {}, { memory, now: NOW + minutes * MINUTE }));
    expect([actionsAt(14), actionsAt(15)]).toEqual([{}, { reap: { [vmId('w', 1)]: 'delete' } }]);
  });
});

describe('a VM is a node', () => {
  it('whatever the letter case of an Azure id', () => {
    const nodes = repeat(3, (i) => ({ providerID: vmId('w', i, 'azure').replace('/rg/', '/RG/') }));
    expect(planOf([group('w', { cloud: 'azure', nodes }), filling('w', 3)]).instances).toEqual([]);
  });

  it('when its Node could not be read', () => {
    const odd = davit('OddObject', { kind: 'Node', name: 'w-2', node: 'w-2', providerID: STRAY, message: 'bad' });
    const plan = planOf([withStray([{ age: 99 }]), odd]);
    expect([plan.reap, findingOf(plan, 'OddObject').message]).toEqual([[], expect.stringMatching(/Node w-2/)]);
  });
});

describe('the reaper declines, and names the groups', () => {
  const old = (count) => repeat(count, () => ({}));
  it.each([
    [
      'when no node matches any VM',
      [group('lost', { vms: old(1) }), node('other', { providerID: 'aws:///a/i-other' })],
      /lost.*no node/,
    ],
    [
      'when a node has no providerID',
      [group('lost', { nodes: 1, vms: old(1) }), filling('lost', 1), node('pet')],
      /lost.*pet/,
    ],
    ['when most VMs are long unregistered', [withStray([]), group('lost', { vms: old(6) })], /lost.*6 of 8/],
    [
      'when most of one group are',
      [group('w', { nodes: 20 }), filling('w', 20), group('lost', { vms: old(4) })],
      /lost.*4 of 4/,
    ],
  ])('%s', (_, given, pattern) => {
    const plan = planOf(given);
    expect(actionsOf(plan)).toEqual({});
    expect(findingOf(plan, 'ReaperDeclined').message).toMatch(pattern);
  });

  it('but not when the cloud named the API server', () => {
    expect(planOf([group('w', { vms: old(1) })], {}, { snapshot: { endpointFromCloud: true } }).reap).toHaveLength(1);
  });

  it('but not for VMs that Davit asked for and watched from the start', () => {
    const askedAt = NOW - 21 * MINUTE;
    const given = [group('w', { vms: repeat(6, () => ({ age: 20 })) })];
    const asking = { ...blankMemory(), groups: { w: { askedAt, unfilledSince: askedAt } } };
    const { memory } = decide(given, {}, { memory: asking, now: NOW - 19 * MINUTE });
    expect(planOf(given, {}, { memory }).reap).toHaveLength(6);

    const askedLater = { ...asking, groups: { w: { askedAt: NOW - 19 * MINUTE, unfilledSince: NOW - 19 * MINUTE } } };
    const strangers = decide(given, {}, { memory: askedLater, now: NOW - 18 * MINUTE }).memory;
    expect(planOf(given, {}, { memory: strangers }).reap).toEqual([]);
  });

  it.each([
    ['are still known after the cloud left them out for a moment', [18, 17], 6],
    ['are forgotten once it has for five minutes', [18, 12], 0],
  ])('and those %s', (_, blankRuns, reaped) => {
    const askedAt = NOW - 21 * MINUTE;
    const given = [group('w', { vms: repeat(6, () => ({ age: 20 })) })];
    const asking = { ...blankMemory(), groups: { w: { askedAt, unfilledSince: askedAt } } };
    let { memory } = decide(given, {}, { memory: asking, now: NOW - 19 * MINUTE });
    for (const ago of blankRuns) ({ memory } = decide([], {}, { memory, now: NOW - ago * MINUTE }));
    expect(planOf(given, {}, { memory }).reap).toHaveLength(reaped);
  });
});

describe('six VMs that Davit asked for, and that do not join', () => {
  const askedAt = NOW - 21 * MINUTE;
  const asking = { ...blankMemory(), groups: { w: { askedAt, unfilledSince: askedAt } } };
  const ids = [0, 1, 2, 3, 4, 5].map((index) => vmId('w', index));
  const unregistered = [group('w', { vms: repeat(6, () => ({ age: 20 })) })];
  const neverReady = [group('w', { nodes: repeat(6, () => ({ age: 20, ready: false })) })];
  const undecodable = ids.map((providerID, index) => ({
    kind: 'Node',
    name: `w-${index}`,
    providerID,
    message: 'odd',
  }));
  const memoryAfter = (memory, given, ago, snapshot = {}) =>
    decide(given, {}, { memory, now: NOW - ago * MINUTE, snapshot }).memory;
  const reaped = (given, memory) => planOf(given, {}, { memory }).reap.length;

  it('are reaped again after a deletion that was lost', () => {
    const write = { kind: 'remove', at: NOW - 3 * MINUTE, from: 6, to: 0, instances: ids.map(instanceKey) };
    const sent = withGroupMemory(memoryAfter(asking, unregistered, 19), 'w', { write });
    expect(reaped(unregistered, memoryAfter(sent, unregistered, 2))).toBe(6);
  });

  it.each([
    ['after their first sighting', memoryAfter(asking, unregistered, 19)],
    ['from the start', asking],
  ])('are reaped although their Nodes could not be read %s', (_, memory) => {
    expect(reaped(neverReady, memoryAfter(memory, unregistered, 18, { undecodable }))).toBe(6);
  });

  it('are spared if Nodes that could not be read drop out of the list', () => {
    expect(reaped(unregistered, memoryAfter(asking, unregistered, 18, { undecodable }))).toBe(0);
  });

  it('are reaped although the cloud left their group out before they appeared', () => {
    expect(reaped(unregistered, memoryAfter(memoryAfter(asking, [], 20), unregistered, 19))).toBe(6);
  });
});

describe('six VMs that appear after a scale-up that was never answered, and that do not join', () => {
  const sending = (launch, to) =>
    advanceLaunch(launch, { kind: 'Sent', to, token: 't' }, inputOf([], {}, { now: NOW - 20 * MINUTE }));
  const none = launchIn({});
  const accepted = advanceLaunch(sending(none, 6), { kind: 'Accepted' }, inputOf([]));

  it.each([
    ['are spared if the cloud does not show it', sending(none, 7), 0],
    ['are spared if it does not show the second try either', sending(sending(none, 7), 7), 0],
    ['are reaped if the cloud shows it', sending(none, 6), 6],
    ['are reaped if an earlier scale-up still waited for them', sending(accepted, 7), 6],
  ])('%s', (_, { stored }, reaped) => {
    const given = [group('w', { vms: repeat(6, () => ({ age: 20 })) })];
    const { memory } = decide(
      given,
      {},
      { memory: withGroupMemory(blankMemory(), 'w', stored), now: NOW - 19 * MINUTE },
    );
    expect(planOf(given, {}, { memory }).reap).toHaveLength(reaped);
  });
});

describe('a node that never became Ready', () => {
  const given = [group('w', { nodes: [{}, { ready: false, age: 16 }] }), filling('w', 1)];

  it('is reaped with its Node', () => {
    const plan = planOf(given);
    expect(plan.reap).toEqual([{ providerID: vmId('w', 1), group: 'w', replace: false, node: 'w-1' }]);
    expect(verdictOn(plan, 'w-1').reason).toBe('NeverReady');
  });

  it('is left to the drain if there is work on it', () => {
    expect(planOf([given, pod('app', { on: 'w-1' })]).reap).toEqual([]);
  });
});

describe('a NotReady node that Davit has not seen before, at its group’s minimum', () => {
  const readsPods = (member) => {
    const given = [group('w', { min: 1, nodes: [{ ready: false, ...member }] })];
    return needsWorkloads({ ...inputOf(given, {}, { snapshot: { workloads: 'NotRead' } }), role: 'reaper' });
  };

  it('makes the reaper read the pods only if it may never have been Ready', () => {
    expect([readsPods({ age: 60 }), readsPods({ age: 60, readySince: 30 })]).toEqual([true, false]);
  });
});

describe('a Node whose VM is in no group', () => {
  const gone = { snapshot: { goneInstances: ['aws:///a/i-ghost'] } };
  const ghost = (options) => [
    withStray([]),
    node('ghost', { providerID: 'aws:///a/i-ghost', readySince: 30, ...options }),
  ];

  it('is forgotten only when it is NotReady and the cloud confirms that the VM is gone', () => {
    expect(actionsOf(planOf(ghost({ ready: false }), {}, gone))).toEqual({ forget: ['ghost'] });
    expect(actionsOf(planOf(ghost({ ready: true }), {}, gone))).toEqual({});
    expect(actionsOf(planOf(ghost({ ready: false }), {}, { snapshot: { goneInstances: [] } }))).toEqual({});
  });

  it('is forgotten even when it is the last, so that no node matches any VM', () => {
    const [, last] = ghost({ ready: false });
    const snapshot = { ...gone.snapshot, endpointFromCloud: false };
    expect(actionsOf(planOf([group('workers'), last], {}, { snapshot }))).toEqual({ forget: ['ghost'] });
  });
});
