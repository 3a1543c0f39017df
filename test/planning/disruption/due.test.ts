import { describe, expect, it } from 'vitest';
import { diagnose } from '../../../shared/explain/doctor/diagnose.ts';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { actionsOf, saying, verdictOn } from '../../support/actions.ts';
import { drainingFor, filling, group, minutesAgo, NOW, pod, quota, repeat } from '../../support/documents.ts';
import { decide, inputOf, planOf } from '../../support/planning.ts';

const AGED = { 'max-node-age': '5h' };
const WIDE = { ...AGED, 'disruption-budget': 4 };
const later = (memory) => ({ memory, now: NOW + 2 * MINUTE });
const aged = (count, options) => [group('w', { max: 60, nodes: count, ...options }), filling('w', count, '3')];
const replacing = ({ memory }) => Object.keys(memory.replacing).sort();
const progressOf = ({ findings }) => findings.find(({ reason }) => reason === 'NodesDue');

describe('rotation', () => {
  it.each([
    [undefined, 1],
    [0, 0],
    [7, 7],
    ['20%', 4],
    [50, 20],
  ])('under a budget of %s begins with %i of 20 nodes', (most, begun) => {
    const planned = decide(aged(20), { ...AGED, 'disruption-budget': most });
    expect([actionsOf(planned.plan).grow?.w ?? 0, replacing(planned).length]).toEqual([begun, begun]);
  });

  it('fills the budget while others wait for their nodes, and counts those', () => {
    const { memory } = decide(aged(10), { ...AGED, 'disruption-budget': 3 });
    const booting = aged(10, { vms: repeat(3, () => ({ age: 0 })) });
    const grown = (most) => actionsOf(planOf(booting, { ...AGED, 'disruption-budget': most }, later(memory))).grow;
    expect([grown(3), grown(5), grown(undefined)]).toEqual([undefined, { w: 2 }, undefined]);
  });

  it('fills the budget beside a drain, without counting on the room that the drain takes', () => {
    const nodes = [{ taints: [drainingFor(0)] }, {}, {}, { age: 3 }];
    const plan = planOf([group('w', { nodes }), filling('w', 3, '3')], { ...AGED, 'disruption-budget': 2 });
    expect(actionsOf(plan)).toEqual({ remove: ['w-0'], grow: { w: 1 } });
  });

  it('waits for its own node when the one that has come was bought earlier', () => {
    const given = (nodes, vms) => [group('w', { nodes, vms }), filling('w', 2, '3')];
    const first = decide(given([{}, {}], []), AGED);
    const second = decide(given([{}, {}], [{ age: 0 }]), WIDE, later(first.memory));
    const plan = planOf(given([{}, {}, { age: -3 }], [{ age: -2 }]), WIDE, { ...second, now: NOW + 4 * MINUTE });
    expect([actionsOf(plan), verdictOn(plan, 'w-1')]).toMatchObject([
      { remove: ['w-0'] },
      saying('Replacing', /once the new nodes of w are Ready/),
    ]);
  });

  it.each([
    ['the group’s maximum', aged(10, { max: 12 }), {}],
    ['a quota', [aged(10, { quotaUse: { cores: 4 } }), quota('cores', 40, 48)], {}],
    ['the cluster’s limit', [aged(10, { max: 11 }), group('other')], { 'max-nodes-total': 12 }],
  ])('stays within %s across all its launches', (_, given, settings) => {
    const planned = decide(given, { ...WIDE, ...settings });
    const launched = planned.plan.grow.reduce((sum, { from, to }) => sum + to - from, 0);
    expect([launched, replacing(planned).length]).toEqual([2, 2]);
  });

  it('buys in a group that failed lately only if no other can take the pods', () => {
    const failures = [{ at: minutesAgo(0), reason: 'Stockout', message: 'Sold out.' }];
    const given = (max, cheap) => [aged(1, { max, hourlyPrice: 1 }), group('cheap', { hourlyPrice: 0.1, ...cheap })];
    const { memory } = decide(given(1, { target: 1, failures }));
    const grown = (max) => actionsOf(planOf(given(max), AGED, { memory, now: NOW + 60 * MINUTE })).grow;
    expect([actionsOf(planOf(given(2), AGED)).grow, grown(2), grown(1)]).toEqual([
      { cheap: 1 },
      { w: 1 },
      { cheap: 1 },
    ]);
  });

  it('takes turns among groups that have all failed', () => {
    const failing = (minutes) => ({
      failures: [{ at: minutesAgo(minutes), reason: 'Stockout', message: 'Sold out.' }],
    });
    const given = (dear, cheap) => [
      aged(1, { hourlyPrice: 1, ...dear }),
      group('cheap', { hourlyPrice: 0.1, ...cheap }),
    ];
    const { memory } = decide(given({ target: 2, ...failing(2) }, { target: 1, ...failing(0) }));
    expect(actionsOf(planOf(given(), AGED, { memory, now: NOW + 60 * MINUTE })).grow).toEqual({ w: 1 });
  });

  it('does not tie other nodes to one whose minimum needs a group that failed lately', () => {
    const failures = [{ at: minutesAgo(0), reason: 'Stockout', message: 'Sold out.' }];
    const given = (options) => [
      group('short', { min: 1, nodes: [{ age: 900 }], hourlyPrice: 0.1, ...options }),
      aged(1, { hourlyPrice: 1 }),
    ];
    const { memory } = decide(given({ target: 2, failures }));
    const first = decide(given(), WIDE, { memory, now: NOW + 60 * MINUTE });
    const second = decide(given({ target: 2 }), WIDE, { memory: first.memory, now: NOW + 61 * MINUTE });
    const { 'short-0': short, 'w-0': other } = second.memory.replacing;
    expect([short.bought, other.bought]).toEqual([{ short: 1 }, { w: 1 }]);
  });

  it('buys one node for each that a minimum keeps', () => {
    expect(actionsOf(planOf([group('w', { min: 3, nodes: 3 })], WIDE))).toEqual({ grow: { w: 3 } });
    expect(actionsOf(planOf([group('w', { nodes: 3 })], { ...WIDE, 'cores-total': '12:100' }))).toEqual({
      grow: { w: 3 },
    });
  });

  const pinned = (index) => {
    const on = `w-${index}`;
    return pod(`pinned-${index}`, { on, cpu: '500m', spec: { nodeSelector: { 'kubernetes.io/hostname': on } } });
  };

  it('passes over the nodes that cannot be replaced, and counts them as blocked', () => {
    const given = [aged(8), pinned(0), pinned(2), pod('bare', { on: 'w-3', owner: null })];
    const planned = decide(given, WIDE);
    expect([replacing(planned), progressOf(planned.plan).message]).toEqual([
      ['w-1', 'w-4', 'w-5', 'w-6'],
      'Rotation: 8 of 8 outdated, 3 blocked, 4 being replaced.',
    ]);
    const { snapshot, ...rest } = inputOf(given, WIDE);
    expect(progressOf(diagnose({ ...rest, cluster: snapshot, cloud: snapshot }))).toEqual(progressOf(planned.plan));
  });

  it('gets to a node behind more blocked ones than a run has steps for', () => {
    const given = [aged(40, { nodes: repeat(40, (index) => ({ age: 900 - index })) }), repeat(39, pinned)];
    const begun = repeat(12, (run) =>
      replacing(decide(given, { ...AGED, 'max-planning-steps': 400_000 }, { now: NOW + run * MINUTE })),
    );
    expect(new Set(begun.map(String))).toEqual(new Set(['', 'w-39']));
  });

  it('moves no pod to a node that is due too, and has the scheduler avoid those', () => {
    const plan = planOf([group('w', { nodes: 3 }), filling('w', 3, '1')], AGED);
    expect([actionsOf(plan), plan.mark.length]).toEqual([{ grow: { w: 1 } }, 3]);
  });

  it('marks no node that cannot be replaced just because another group grows', () => {
    const full = [group('w', { max: 2, nodes: 2 }), filling('w', 2)];
    const growing = [group('big', { cpu: '16' }), pod('large', { cpu: '12' })];
    const plan = planOf([full, growing], AGED);
    expect([actionsOf(plan), plan.mark]).toEqual([{ grow: { big: 1 } }, []]);
  });

  it('marks no node that cannot be replaced just because another is removed', () => {
    const full = [group('w', { max: 2, nodes: 2 }), filling('w', 2)];
    const idle = group('idle', { cpu: '1', nodes: [{ age: 100 }] });
    const plan = planOf([full, idle], { ...AGED, 'disruption-budget': 1 });
    expect([actionsOf(plan), plan.mark]).toEqual([{ remove: ['idle-0'] }, []]);
  });

  it('marks no node while it waits for a group that has brought none since it failed', () => {
    const failures = [{ at: minutesAgo(0), reason: 'Stockout', message: 'Sold out.' }];
    const given = (options) => [aged(3, { max: 3 }), group('failed', options)];
    const { memory } = decide(given({ target: 1, failures }));
    const trying = decide(given(), AGED, { memory, now: NOW + 60 * MINUTE });
    expect([actionsOf(trying.plan), trying.plan.mark]).toEqual([{ grow: { failed: 1 } }, []]);
    const plan = planOf(given({ nodes: [{ age: -61 }] }), AGED, { ...trying, now: NOW + 63 * MINUTE });
    expect([actionsOf(plan), plan.mark.length]).toEqual([{ remove: ['w-0'] }, 2]);
  });

  it('still lets underused nodes go while none can be replaced', () => {
    const plan = planOf([group('w', { max: 2, nodes: 2 }), filling('w', 2, '1')], AGED);
    expect(plan.remove).toHaveLength(1);
  });

  describe('once nodes have been bought', () => {
    const bought = {
      ...blankMemory(),
      replacing: { 'old-0': { kind: 'Rotation', cause: 'It is old.', bought: { a: 1 }, at: NOW - 4 * MINUTE } },
    };
    const old = [group('old', { max: 1, nodes: 1 }), filling('old', 1, '3')];
    const decided = (...given) => decide([old, given], AGED, { memory: bought });
    const UNDECLARED = { key: 'dedicated', value: 'db', effect: 'NoSchedule' };
    const fresh = (name, options) => group(name, { nodes: [{ age: 2 }], ...options });

    it('leaves the one node that suits a pod to that pod', () => {
      const picky = pod('picky', { on: 'old-0', cpu: '1', spec: { nodeSelector: { disk: 'ssd' } } });
      const { plan } = decided(
        fresh('a', { cpu: '3', labels: { disk: 'ssd' } }),
        fresh('b', { min: 1, cpu: '3' }),
        picky,
      );
      expect(actionsOf(plan)).toEqual({ remove: ['old-0'] });
    });

    it.each([
      ['an hour if they were of no use', [fresh('a', { cpu: '2' })], 60],
      ['only a back-off if other pods took them', [fresh('a'), pod('new', { on: 'a-0', cpu: '3', age: 1 })], 30],
      ['only a back-off if waiting pods took them', [fresh('a'), pod('late', { on: 'a-0', cpu: '3', age: 9 })], 30],
      ['only a back-off if their group is now known not to suit', [fresh('a', { taints: [UNDECLARED] })], 30],
      ['only a back-off if it got more pods', [fresh('a', { cpu: '3' }), pod('new', { on: 'old-0', age: 1 })], 30],
      ['only a back-off if pending pods are given them', [fresh('a'), pod('pending', { cpu: '3' })], 30],
      ['only a back-off if they are cordoned', [fresh('a', { nodes: [{ age: 2, unschedulable: true }] })], 30],
    ])('rests the node for %s', (_, given, minutes) => {
      expect(decided(given).memory.resting).toEqual({ 'old-0': NOW + minutes * MINUTE });
    });

    it('rests the node for an hour if only some of them came, as the next try might waste those again', () => {
      const replacing = { 'old-0': { ...bought.replacing['old-0'], bought: { a: 2 } } };
      const { memory } = decide([old, fresh('a', { cpu: '2' })], AGED, { memory: { ...bought, replacing } });
      expect(memory.resting).toEqual({ 'old-0': NOW + 60 * MINUTE });
    });

    it('rests the node only for a back-off if none of them became Ready', () => {
      const now = NOW + 30 * MINUTE;
      const { memory } = decide([old, fresh('a', { nodes: [{ age: 2, ready: false }] })], AGED, {
        memory: bought,
        now,
      });
      expect(memory.resting).toEqual({ 'old-0': now + 30 * MINUTE });
    });

    it('rests a due node only for a back-off if the node that consolidation bought for it is due too', () => {
      const replacing = { 'old-0': { ...bought.replacing['old-0'], kind: 'Consolidation' } };
      const outdated = fresh('a', { launchConfig: 'v2', nodes: [{ age: 2, vm: { launchConfig: 'v1' } }] });
      const settings = { ...AGED, consolidate: true, 'rotate-outdated-nodes': true };
      const { memory } = decide([old, outdated], settings, { memory: { ...bought, replacing } });
      expect(memory.resting).toEqual({ 'old-0': NOW + 30 * MINUTE });
    });

    it('goes on waiting in a run that does not see their group', () => {
      expect(decided().memory).toMatchObject({ replacing: { 'old-0': { bought: { a: 1 } } } });
    });
  });

  it('says that a node is due, and only what keeps it', () => {
    const plan = planOf([aged(1), pod('bare', { on: 'w-0', owner: null })], AGED);
    expect([verdictOn(plan, 'w-0'), plan.mark]).toMatchObject([
      {
        ...saying('PodWithoutController', /due to be replaced.*max-node-age is 5h.*default\/bare/),
        due: 'Rotation',
        blockers: [{ reason: 'PodWithoutController' }],
      },
      [],
    ]);
  });

  it.each([
    ['its turn', [], {}, saying('WaitingForTurn', /max-node-age.*one at a time/)],
    ['growth', [pod('new', { cpu: '3' })], {}, saying('WaitingForTurn', /max-node-age.*has to grow/)],
    ['quiet hours', [], { 'quiet-hours': { start: '0 11 * * *', end: '0 13 * * *' } }, saying('QuietHours', /due/)],
  ])('says that a node waits for %s, and does not count it as blocked', (_, more, settings, verdict) => {
    const plan = planOf([aged(2), more], { ...AGED, ...settings });
    expect([verdictOn(plan, 'w-1'), progressOf(plan).message]).toMatchObject([
      verdict,
      expect.stringMatching(/ 0 blocked/),
    ]);
  });
});

describe('repair', () => {
  const ON = { 'repair-nodes': true };
  function sick(documents, names, { type = 'KernelDeadlock', status = 'True', minutes = 45 } = {}) {
    for (const { metadata, status: { conditions } = {} } of documents.flat())
      if (names.includes(metadata.name)) conditions.unshift({ type, status, lastTransitionTime: minutesAgo(minutes) });
    return documents;
  }

  it.each([
    ['KernelDeadlock', 'True', 1],
    ['FilesystemCorruptionProblem', 'True', 1],
    ['AcceleratedHardwareReady', 'False', 1],
    ['KernelDeadlock', 'False', 0],
    ['KernelReady', 'True', 0],
    ['KernelReady', 'Unknown', 0],
    ['MemoryPressure', 'True', 0],
    ['VMEventScheduled', 'True', 0],
  ])('buys for %s=%s %i node', (type, status, bought) => {
    expect(actionsOf(planOf(sick(aged(3), ['w-1'], { type, status }), ON)).grow?.w ?? 0).toBe(bought);
  });

  it('is off until it is turned on', () => {
    expect(actionsOf(planOf(sick(aged(3), ['w-1'])))).toEqual({});
  });

  it.each([
    ['the condition has lasted', aged(3), 10, 20],
    ['the node is an hour old', aged(3, { nodes: [{}, { age: 50 }, {}] }), 45, 10],
    ['a condition from the future has been seen for long enough', aged(3), -9000, 30],
  ])('waits until %s', (_, given, minutes, left) => {
    const plan = planOf(sick(given, ['w-1'], { minutes }), ON);
    expect([actionsOf(plan), verdictOn(plan, 'w-1')]).toMatchObject([
      {},
      { ...saying('UnhealthyWaiting', /KernelDeadlock/), until: minutesAgo(-left) },
    ]);
    expect(plan.grow).toEqual([]);
  });

  it('stops when many of the cluster are unhealthy, or many of one group', () => {
    const three = ['w-0', 'w-1', 'w-2'];
    expect(planOf(sick(aged(10), three.slice(1)), ON).grow).toHaveLength(1);
    for (const others of [[], [group('other', { min: 40, max: 40, nodes: 40 })]]) {
      const plan = planOf([sick(aged(10), three), others], ON);
      expect([plan.grow, verdictOn(plan, 'w-0'), progressOf(plan).severity]).toMatchObject([
        [],
        saying('RepairStopped', /3 of 10 nodes/),
        'warning',
      ]);
    }
  });

  it('gives up a replacement when the node recovers', () => {
    const { memory } = decide(sick(aged(3), ['w-1']), ON);
    const next = decide([group('w', { nodes: [{}, {}, {}, { age: -1 }] }), filling('w', 3, '3')], ON, later(memory));
    expect([next.plan.remove.filter(({ node }) => node === 'w-1'), replacing(next)]).toEqual([[], []]);
  });
});

describe('a request to drain', () => {
  const asking = (data) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'davit-controls', namespace: 'kube-system' },
    data,
  });
  const ASKED = asking({ 'drain.w-1': 'true' });

  it('buys first for a busy node, also while a rotation is under way', () => {
    expect(replacing(decide([aged(3), ASKED]))).toEqual(['w-1']);
    const { memory } = decide(aged(3), AGED);
    expect(replacing(decide([aged(3, { vms: [{ age: 0 }] }), ASKED], AGED, later(memory)))).toEqual(['w-0', 'w-1']);
  });

  it('does not wait for an idle or NotReady node to be unneeded for long', () => {
    for (const node of [{}, { ready: false, readySince: 1 }]) {
      const plan = planOf([group('w', { nodes: [{}, node] }), ASKED], { 'scale-down-unneeded-time': '10m' });
      expect(actionsOf(plan)).toEqual({ remove: ['w-1'] });
    }
  });

  it('replaces a spare node', () => {
    const given = [group('w', { nodes: [{}, { age: 100 }] }), filling('w', 1), ASKED];
    expect(replacing(decide(given, { headroom: [{ group: 'w', nodes: 1 }] }))).toEqual(['w-1']);
  });

  it.each(['false', 'the-uid-of-an-earlier-node'])('with the value %s moves nothing', (value) => {
    expect(actionsOf(planOf([aged(3), asking({ 'drain.w-1': value })]))).toEqual({});
  });

  it('says why it waits', () => {
    expect(verdictOn(planOf([aged(3, { max: 3 }), ASKED]), 'w-1')).toMatchObject(
      saying('NoReplacement', /davit drain.*maximum size of 3/),
    );
  });

  it('cancels its drain when it is taken back', () => {
    const given = (taints) => [
      group('w', { nodes: [{}, { taints }] }),
      pod('web', { on: 'w-1' }),
      filling('w', 1, '3'),
    ];
    const { memory } = decide([given([]), ASKED]);
    const [kept, takenBack] = [[ASKED], []].map((more) => planOf([given([drainingFor(0)]), more], {}, later(memory)));
    expect([actionsOf(kept), actionsOf(takenBack), verdictOn(takenBack, 'w-1').reason]).toEqual([
      { remove: ['w-1'] },
      { restore: ['w-1'] },
      'DrainTakenBack',
    ]);
  });
});
