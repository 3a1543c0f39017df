import { describe, expect, it } from 'vitest';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { actionsOf, saying, verdictOn } from '../../support/actions.ts';
import { beside, drainingFor, group, minutesAgo, NOW, pod, repeat, shunning } from '../../support/documents.ts';
import { decide, planOf } from '../../support/planning.ts';

const AGED = { 'max-node-age': '5h' };
const pods = (name, count, cpu, more) =>
  repeat(count, (index) => pod(`${name}-${index}`, { on: 'old-0', cpu, ...more }));
const fresh = (name, count, options) => group(name, { nodes: repeat(count, () => ({ age: 2 })), ...options });
const boughtFor = (nodes, bought, minutes = 4) => {
  const replacement = { kind: 'Rotation', cause: 'It is old.', bought, at: NOW - minutes * MINUTE };
  return { memory: { ...blankMemory(), replacing: Object.fromEntries(nodes.map((name) => [name, replacement])) } };
};
const evicted = ({ remove }) => remove.flatMap(({ evict }) => evict.map((id) => id.replace('default/', ''))).sort();

describe('the drain of a due node', () => {
  const mixed = [pods('small', 2, '1'), pods('large', 1, '1500m')];
  const drained = (cpu, node = {}) =>
    planOf([group('old', { nodes: [node] }), mixed, fresh('a', 2, { cpu })], AGED, boughtFor(['old-0'], { a: 2 }));

  it.each([
    ['begins', {}],
    ['goes on', { taints: [drainingFor(0)] }],
  ])('%s with the large pod alone if the small ones would spread over its room', (_, node) => {
    const plan = drained('2', node);
    expect([evicted(plan), verdictOn(plan, 'old-0').message]).toEqual([
      ['large-0'],
      expect.stringMatching(/2 more pods in a later run/),
    ]);
  });

  it('counts a released pod’s room once, as its successor has it already', () => {
    const surging = {
      app: 'web',
      annotations: { 'davit/released-from': 'web-5d4f8', 'davit/ready-replicas': '1' },
      metadata: { ownerReferences: [{ kind: 'ReplicaSet', name: 'web-5d4f8', controller: false }] },
    };
    const web = [
      { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' } },
      pods('released', 1, '2', surging),
      pods('successor', 1, '2', { on: 'a-2' }),
    ];
    const given = [group('old', { nodes: [{ taints: [drainingFor(0)] }] }), mixed, web, fresh('a', 3, { cpu: '2' })];
    expect(evicted(planOf(given, { ...AGED, 'surge-before-eviction': true }))).toEqual(['large-0']);
  });

  it('moves all pods at once if their order does not matter', () => {
    expect(evicted(drained('3'))).toEqual(['large-0', 'small-0', 'small-1']);
  });

  const picky = { spec: { nodeSelector: { disk: 'ssd' } } };
  const ssd = { cpu: '2', labels: { disk: 'ssd' } };

  it('does not begin with a pod that has to wait for its companion', () => {
    const side = pods('side', 1, '100m', { spec: beside('large') });
    const given = [pods('picky', 4, '500m', picky), pods('large', 1, '1500m', { app: 'large' }), side];
    const nodes = [group('old', { nodes: 1 }), fresh('a', 1, ssd), fresh('m', 1, { cpu: '2' })];
    const plan = planOf([nodes, given], AGED, boughtFor(['old-0'], { a: 1, m: 1 }));
    expect(evicted(plan)).toEqual(['picky-0', 'picky-1', 'picky-2', 'picky-3']);
  });

  it.each(['a', 'z'])('begins with the pods that only group %s suits, if another pod might pick it', (name) => {
    const given = [group('old', { nodes: 1 }), pods('picky', 4, '500m', picky), pods('large', 1, '1500m')];
    const bought = [fresh(name, 1, ssd), fresh('m', 1, { cpu: '2' })];
    const plan = planOf([given, bought], AGED, boughtFor(['old-0'], { [name]: 1, m: 1 }));
    expect(evicted(plan)).toEqual(['picky-0', 'picky-1', 'picky-2', 'picky-3']);
  });

  it('leaves the room that was bought for another due node', () => {
    const own = (on) => [pods(`picky-${on}`, 2, '1', { ...picky, on }), pods(`large-${on}`, 1, '1500m', { on })];
    const given = [group('old', { nodes: 2 }), own('old-0'), own('old-1')];
    const bought = [fresh('a', 2, ssd), fresh('m', 2, { cpu: '2' })];
    const settings = { ...AGED, 'disruption-budget': 2, 'max-drain-parallelism': 1 };
    const plan = planOf([given, bought], settings, boughtFor(['old-0', 'old-1'], { a: 2, m: 2 }));
    expect(evicted(plan)).toEqual(['picky-old-0-0', 'picky-old-0-1']);
  });
});

describe('a consolidation whose pods find room in one order only', () => {
  const ON = { consolidate: true };
  const at = (minutes, { memory }) => ({ memory, now: NOW + minutes * MINUTE });
  const cluster = (node, bought, idle = 0) => [
    group('old', { nodes: [node], max: 1, hourlyPrice: 1 }),
    pods('small', 2, '1'),
    pods('large', 1, '1500m'),
    pods('idle', idle, '0'),
    group('a', { cpu: '2', max: 2, hourlyPrice: 0.1, nodes: repeat(bought, () => ({ age: -1 })) }),
  ];

  it('moves the large pod first, and the others once it has its node', () => {
    const begun = decide(cluster({}, 0), ON);
    expect(actionsOf(begun.plan)).toEqual({ grow: { a: 2 } });
    const first = decide(cluster({}, 2), ON, at(3, begun));
    const draining = { taints: [drainingFor(-3)] };
    const again = planOf(cluster(draining, 2), ON, at(4, first));
    const moved = cluster(draining, 2).with(2, pods('large', 1, '1500m', { on: 'a-0', age: -4 }));
    expect([first.plan, again, planOf(moved, ON, at(5, first))].map(evicted)).toEqual([
      ['large-0'],
      ['large-0'],
      ['small-0', 'small-1'],
    ]);
  });

  it('waits for the successor of a StatefulSet’s pod that went first', () => {
    const terminating = { owner: 'StatefulSet', metadata: { deletionTimestamp: minutesAgo(-5) } };
    const { memory } = decide(cluster({}, 2), ON, at(3, decide(cluster({}, 0), ON)));
    const given = cluster({ taints: [drainingFor(-3)] }, 2).with(2, pods('large', 1, '1500m', terminating));
    const plan = planOf(given, ON, at(4, { memory }));
    expect([evicted(plan), plan.restore]).toEqual([[], []]);
  });

  it('is not made if the smallest pods would have to go first', () => {
    const offered = (name, labels) => group(name, { cpu: '2', max: 1, hourlyPrice: 0.1, labels });
    const picky = pods('picky', 4, '500m', { spec: { nodeSelector: { disk: 'ssd' } } });
    const given = [cluster({}, 0)[0], picky, pods('large', 1, '1500m'), offered('a', { disk: 'ssd' }), offered('m')];
    expect(planOf(given, ON).grow).toEqual([]);
  });

  it('is not made for replicas that prefer to be apart', () => {
    const apart = pods('small', 2, '1', {
      spec: shunning('kubernetes.io/hostname', { matchLabels: { app: 'small' } }),
    });
    expect(planOf(cluster({}, 0).with(1, apart), ON).grow).toEqual([]);
  });

  it('is made for a node of eight pods at most', () => {
    expect([5, 6].map((idle) => planOf(cluster({}, 0, idle), ON).grow.length)).toEqual([1, 0]);
  });
});

describe('the purchase for a due node', () => {
  const grown = (max, ...given) =>
    actionsOf(
      planOf(
        [group('old', { nodes: 1, max, cpu: '8', hourlyPrice: 1 }), group('a', { cpu: '3', hourlyPrice: 0.1 }), given],
        AGED,
      ),
    ).grow;

  it('is the cheapest if the pods find room in some order', () => {
    expect(grown(2, pods('small', 2, '1500m'), pods('large', 1, '2500m'))).toEqual({ a: 2 });
  });

  it('is larger if they fit the cheapest nodes only when packed', () => {
    expect(grown(2, pods('small', 3, '1'), pods('large', 2, '1500m'))).toEqual({ a: 3 });
  });

  it('is a like node if the roomier purchase would not do either', () => {
    expect(grown(2, pods('small', 3, '900m'), pods('large', 2, '1350m'))).toMatchObject({ old: 1 });
  });
});

it('rests a due node only for a back-off if its new node never became Ready', () => {
  const given = [
    group('old', { nodes: 1 }),
    pods('web', 1, '3'),
    group('a', { nodes: [{ age: 25, ready: false, readySince: 25 }] }),
  ];
  const { plan, memory } = decide(given, AGED, boughtFor(['old-0'], { a: 1 }, 27));
  expect([verdictOn(plan, 'a-0'), memory.resting]).toMatchObject([
    saying('NeverReady', /never/),
    { 'old-0': NOW + 30 * MINUTE },
  ]);
});
