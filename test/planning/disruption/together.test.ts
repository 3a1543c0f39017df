import { describe, expect, it } from 'vitest';
import { ZONE_LABEL } from '../../../shared/model/well-known.ts';
import { actionsOf, saying, verdictOn } from '../../support/actions.ts';
import {
  awayFrom,
  beside,
  budget,
  davit,
  drainingFor,
  filling,
  group,
  minutesAgo,
  node,
  pod,
  repeat,
  spreadOver,
  taint,
} from '../../support/documents.ts';
import { planOf } from '../../support/planning.ts';

const busy = (on) => pod(`busy-${on}`, { on, cpu: '2200m' });

describe('removals are planned together', () => {
  it('counts free room once', () => {
    const plan = planOf([
      group('w', { nodes: 3 }),
      pod('a', { on: 'w-0', cpu: '1500m' }),
      pod('b', { on: 'w-1', cpu: '1500m' }),
      busy('w-2'),
    ]);
    expect(actionsOf(plan)).toEqual({ remove: ['w-0'] });
    expect(verdictOn(plan, 'w-1').reason).toBe('NoRoomElsewhere');
  });

  it('keeps the node that takes the moved pods', () => {
    const plan = planOf([group('w', { nodes: 3 }), repeat(3, (i) => pod(`web-${i}`, { on: `w-${i}` }))]);
    expect(actionsOf(plan)).toEqual({ remove: ['w-0', 'w-1'] });
    expect(verdictOn(plan, 'w-2')).toMatchObject(saying('TakesMovedPods', /w-0/));
  });

  it('counts a budget once, and leaves the other node waiting', () => {
    const plan = planOf([
      group('w', { nodes: 3 }),
      pod('api-0', { on: 'w-0' }),
      pod('api-1', { on: 'w-1' }),
      budget('pdb', 'api', 1),
      busy('w-2'),
    ]);
    expect(actionsOf(plan)).toEqual({ remove: ['w-0'] });
    expect(verdictOn(plan, 'w-1')).toMatchObject({ state: 'unneeded', ...saying('BudgetSpent', /other drains/) });
  });

  it('evicts only as many of one node’s pods as their budget allows', () => {
    const plan = planOf([
      group('w', { nodes: 2 }),
      repeat(3, (i) => pod(`api-${i}`, { on: 'w-0' })),
      budget('pdb', 'api', 2),
      busy('w-1'),
    ]);
    expect(plan.remove).toMatchObject([{ node: 'w-0', evict: ['default/api-0', 'default/api-1'] }]);
  });

  it('counts anti-affinity once', () => {
    const brokers = repeat(2, (i) => pod(`broker-${i}`, { on: `w-${i}`, spec: awayFrom('broker') }));
    expect(actionsOf(planOf([group('w', { nodes: 3 }), brokers, busy('w-2')]))).toEqual({ remove: ['w-0'] });
  });

  it('takes the leaving node out of a hostname spread', () => {
    const web = repeat(2, (i) => pod(`web-${i}`, { on: `w-${i}`, spec: spreadOver('web', 'kubernetes.io/hostname') }));
    expect(actionsOf(planOf([group('w', { nodes: 2 }), web, busy('w-1')]))).toEqual({ remove: ['w-0'] });
  });

  it('moves a pod after the companion that it must sit beside', () => {
    const pair = [pod('web', { on: 'w-0', cpu: '500m', spec: beside('cache') }), pod('cache', { on: 'w-0' })];
    expect(actionsOf(planOf([group('w', { nodes: 2 }), pair, busy('w-1')]))).toEqual({ remove: ['w-0'] });
  });

  it.each([
    ['cordoned', { unschedulable: true }],
    ['NotReady', { ready: false, readySince: 3 }],
    ['tainted', { taints: [taint('dedicated')] }],
  ])('moves nothing to a node that is %s', (_, other) => {
    expect(actionsOf(planOf([group('w', { nodes: [{}, other] }), pod('app', { on: 'w-0' }), busy('w-1')]))).toEqual({});
  });

  it('moves nothing to a node with a pod that could not be read, and keeps that node', () => {
    const odd = davit('OddObject', {
      kind: 'Pod',
      namespace: 'default',
      name: 'odd',
      node: 'w-1',
      message: 'bad quantity',
    });
    const plan = planOf([group('w', { nodes: 2 }), pod('app', { on: 'w-0' }), odd]);
    expect(actionsOf(plan)).toEqual({});
    expect(verdictOn(plan, 'w-1')).toMatchObject(saying('OddObject', /default\/odd/));
  });

  it('offers pending pods no room on such a node, unless it came after them', () => {
    const odd = davit('OddObject', { kind: 'Pod', namespace: 'default', name: 'odd', node: 'w-0', message: 'bad' });
    const planWith = (age) => actionsOf(planOf([group('w', { nodes: [{ age }] }), pod('new', { age: 5 }), odd]));
    expect([60, 2].map(planWith)).toEqual([{ grow: { w: 1 } }, {}]);
  });

  it('uses the room of nodes outside its groups, and never removes them', () => {
    const plan = planOf([
      group('w', { nodes: 1 }),
      pod('app', { on: 'w-0' }),
      node('pet', { providerID: 'other://pet' }),
      group('old', { nodes: 1, managed: false }),
    ]);
    expect(actionsOf(plan)).toEqual({ remove: ['w-0'] });
    expect([verdictOn(plan, 'pet').reason, verdictOn(plan, 'old-0').reason]).toEqual(['NoGroup', 'NotManaged']);
  });

  it('keeps a node whose room a pending pod needs', () => {
    const plan = planOf([group('w', { nodes: 2 }), pod('new', { cpu: '3' })]);
    expect(actionsOf(plan)).toEqual({ remove: ['w-1'] });
    expect(verdictOn(plan, 'w-0')).toMatchObject(saying('WantedByPendingPods', /default\/new/));
  });
});

describe('which node goes', () => {
  it('the dearest first', () => {
    const groups = [group('cheap', { nodes: 1, hourlyPrice: 0.1 }), group('dear', { nodes: 1, hourlyPrice: 0.9 })];
    expect(actionsOf(planOf([groups, pod('a', { on: 'cheap-0' }), pod('b', { on: 'dear-0', cpu: '1' })]))).toEqual({
      remove: ['dear-0'],
    });
  });

  it('from the fullest zone, so that zones stay even', () => {
    const nodes = ['a', 'b', 'b', 'b', 'c', 'c'].map((zone) => ({ labels: { [ZONE_LABEL]: zone } }));
    const { remove } = planOf([group('w', { min: 3, nodes })]);
    expect(remove.map(({ node }) => nodes[node.at(-1)].labels[ZONE_LABEL])).toEqual(['b', 'b', 'c']);
  });
});

describe('bounds hold across the plan', () => {
  it('lets the whole cluster reach zero', () => {
    expect(actionsOf(planOf([group('w', { nodes: 2 }), pod('proxy', { on: 'w-0', owner: 'DaemonSet' })]))).toEqual({
      remove: ['w-0', 'w-1'],
    });
  });

  it('stops at the group’s minimum, and says so', () => {
    const plan = planOf([group('w', { min: 2, nodes: 3 })]);
    expect(actionsOf(plan)).toEqual({ remove: ['w-0'] });
    expect(verdictOn(plan, 'w-1')).toMatchObject(saying('AtMinimum', /minimum size of 2/));
  });

  it('does not let a VM that never joined stand in for the minimum', () => {
    expect(planOf([group('w', { min: 2, nodes: 2, vms: [{ age: 30 }] })]).remove).toEqual([]);
  });

  it.each([
    ['cores-total', '8:100'],
    ['memory-total', '32:1000'],
    ['gpu-total', 't4:2:8'],
  ])('stops at the least of %s', (setting, value) => {
    const gpus = { resources: { 'nvidia.com/gpu': '1' }, labels: { 'k8s.amazonaws.com/accelerator': 't4' } };
    const plan = planOf([group('w', { nodes: 3, ...gpus })], { [setting]: value });
    expect(actionsOf(plan)).toEqual({ remove: ['w-0'] });
    expect(verdictOn(plan, 'w-1')).toMatchObject(saying('AtClusterMinimum', setting));
  });

  it('drains one node at a time by default, while empty ones go beside it', () => {
    const given = [group('w', { nodes: 5 }), pod('a', { on: 'w-0' }), pod('b', { on: 'w-1' }), busy('w-4')];
    const plan = planOf(given, { 'max-drain-parallelism': 1 });
    expect(actionsOf(plan)).toEqual({ remove: ['w-0', 'w-2', 'w-3'] });
    expect(verdictOn(plan, 'w-1')).toMatchObject(saying('WaitingForTurn', /max-drain-parallelism is 1/));
    expect(planOf(given, { 'max-scale-down-parallelism': 2 }).remove).toHaveLength(2);
  });
});

describe('utilization', () => {
  const planWith = (load, settings, options) =>
    planOf(
      [
        group('w', { nodes: 1, ...options }),
        node('big', { allocatable: { cpu: '64', memory: '256Gi', ...options?.resources } }),
        load,
      ],
      settings,
    );
  const app = (options) => pod('app', { on: 'w-0', ...options });
  const agent = pod('agent', { on: 'w-0', owner: 'DaemonSet', cpu: '1500m' });

  it('keeps a node at the threshold, with the figures', () => {
    expect(verdictOn(planWith(filling('w', 1, '2')), 'w-0')).toMatchObject({
      utilization: 0.5,
      ...saying('Utilized', /2 of 4 cpu \(50%\)/),
    });
  });

  it.each([
    ['below the threshold', [app({ cpu: '1999m' })], {}, {}, 1],
    ['full of memory', [app({ memory: '9Gi' })], {}, {}, 0],
    ['with DaemonSets counted', [app({ cpu: '1' }), agent], {}, {}, 0],
    ['with DaemonSets ignored', [app({ cpu: '1' }), agent], { 'ignore-daemonsets-utilization': true }, {}, 1],
    [
      'under its group’s own threshold',
      [app({ cpu: '3' })],
      {},
      { options: { scaledownutilizationthreshold: '0.8' } },
      1,
    ],
    ['busy on CPU, with idle GPUs', [app({ cpu: '3' })], {}, { resources: { 'nvidia.com/gpu': '2' } }, 1],
    [
      'with half its GPUs in use',
      [app({ requests: { 'nvidia.com/gpu': '1' } })],
      {},
      { resources: { 'nvidia.com/gpu': '2' } },
      0,
    ],
  ])('of a node %s', (_, load, settings, options, removals) => {
    expect(planWith(load, settings, options).remove).toHaveLength(removals);
  });
});

describe('an evicted pod that is still terminating', () => {
  const removedBeside = (owner) =>
    actionsOf(
      planOf([
        group('w', { nodes: [{ taints: [drainingFor(1)] }, {}, {}] }),
        pod('db', { on: 'w-0', cpu: '1700m', owner, metadata: { deletionTimestamp: minutesAgo(-5) } }),
        pod('web', { on: 'w-1', cpu: '1700m' }),
        pod('busy', { on: 'w-2', cpu: '2200m' }),
      ]),
    );

  it('holds room for its successor if a StatefulSet has yet to make that', () => {
    expect(removedBeside('StatefulSet')).toEqual({ remove: ['w-0'] });
  });

  it('holds none if its successor is already there to claim it', () => {
    expect(removedBeside('ReplicaSet')).toEqual({ remove: ['w-0', 'w-1'] });
  });
});
