import { describe, expect, test } from 'vitest';
import { CHECK_CAPACITY } from '../../../shared/model/gangs.ts';
import { blankMemory } from '../../../shared/model/memory.ts';
import { HOUR, MINUTE } from '../../../shared/model/time.ts';
import { ZONE_LABEL } from '../../../shared/model/well-known.ts';
import { needsWorkloads } from '../../../shared/planning/needs.ts';
import { beside, group, minutesAgo, NOW, pod, pods, quota, repeat, unneededFor } from '../../support/documents.ts';
import { answered, buffer, CONSUMES, member, podGroup, podTemplate, request, SERVING } from '../../support/gangs.ts';
import { decide, inputOf, planOf } from '../../support/planning.ts';
import { offering, pool } from '../../support/pools.ts';

const serve = (documents, settings, more) => planOf(documents, { ...SERVING, ...settings }, more);
const added = ({ grow }) => Object.fromEntries(grow.map(({ group, from, to }) => [group, to - from]));
const removed = ({ remove }) => remove.map(({ node }) => node);
const reasons = (verdicts) => [...new Set(verdicts.map(({ reason }) => reason))].sort();
const WAITS = {
  'scale-down-unneeded-time': '10m',
  'scale-down-delay-after-add': '10m',
  'max-scale-down-parallelism': 20,
};
const ACCEPTED = 'Accepted=True Accepted';

describe.each([
  ['a request', request],
  ['a PodGroup', (name, size, options) => podGroup(name, size, size, options)],
])('%s', (_, gang) => {
  test('is bought whole', () => {
    const plan = serve([group('w', { max: 16 }), gang('train', 16)], { 'extra-nodes-per-growth': 2 });
    expect([added(plan), plan.gangs]).toMatchObject([{ w: 16 }, [{ reason: 'GangGrowing', size: 16, missing: 16 }]]);
  });

  test.each([
    ['a maximum', [group('w', { max: 12 })], {}, 'AtMaximum'],
    ['a quota', [group('w', { quotaUse: { cpus: 4 } }), quota('cpus', 0, 48)], {}, 'QuotaExceeded'],
    ['a cluster limit', [group('w')], { 'max-nodes-total': 12 }, 'AtClusterLimit'],
    ['the limit for one run', [group('w')], { 'max-nodes-per-scaleup': 12 }, 'LeftToNextRun'],
    ['a pool’s limit', [pool('w', [offering('m', 4, 16, 1)], { limits: { cpu: 48 } })], {}, 'AtMaximum'],
  ])('buys nothing if %s allows 12 of its 16 nodes', (_, given, settings, reason) => {
    const plan = serve([given, gang('train', 16)], settings);
    expect([plan.grow, plan.launch]).toEqual([[], []]);
    expect(plan.gangs).toMatchObject([
      { gang: 'default/train', reason: 'GangDoesNotFit', missing: 4, groups: [{ reason }] },
    ]);
    expect(JSON.stringify(plan)).not.toMatch(/this run adds/i);
  });

  test('stays in one zone if it can, and is spread if it must', () => {
    const zones = (max) => [group('a', { max: 8 }), group('b', { zone: 'zone-b', max }), gang('train', 12)];
    expect(added(serve(zones(12)))).toEqual({ b: 12 });
    expect(added(serve(zones(8)))).toEqual({ a: 6, b: 6 });
  });

  test('is one atomic launch in a pool, apart from what single pods buy', () => {
    const offerings = ['zone-a', 'zone-b'].flatMap((zone) => [
      offering('m', 4, 16, 1, { zone }),
      offering('n', 4, 16, 1.1, { zone }),
    ]);
    const { launch } = serve([pool('p', offerings), gang('train', 5), pod('web', { cpu: '3' })]);
    const shapes = launch.map(({ count, atomic, offerings }) => [
      count,
      atomic,
      new Set(offerings.map(({ zone }) => zone)).size,
    ]);
    expect(shapes.sort()).toEqual([
      [1, undefined, 2],
      [5, true, 1],
    ]);
  });

  test('that must share a zone passes over free room in one that is too small', () => {
    const near = gang('train', 4, { spec: beside('train', ZONE_LABEL) });
    const small = group('a', { nodes: 1, max: 2 });
    expect(added(serve([small, group('b', { zone: 'zone-b' }), near]))).toEqual({ b: 4 });
    expect(serve([small, group('b', { zone: 'zone-b', nodes: 4 }), near])).toMatchObject({
      grow: [],
      gangs: [{ reason: 'GangFits' }],
    });
  });

  test('does not share what there is with another: the older gets all, unless the other has priority', () => {
    const both = (priority) => [
      group('w', { max: 12 }),
      gang('new', 8, { age: 1, spec: { priority } }),
      gang('old', 8, { age: 2 }),
    ];
    const served = (plan) => [added(plan), plan.gangs.map(({ gang, reason }) => `${gang} ${reason}`)];
    expect(served(serve(both(0)))).toEqual([{ w: 8 }, ['default/old GangGrowing', 'default/new GangDoesNotFit']]);
    expect(served(serve(both(5)))).toEqual([{ w: 8 }, ['default/new GangGrowing', 'default/old GangDoesNotFit']]);
  });

  test('comes after single pods, which the scheduler would put on its nodes, and before headroom', () => {
    const given = [group('w', { max: 4 }), gang('train', 4)];
    expect(added(serve([given, pod('web', { cpu: '3' })]))).toEqual({ w: 1 });
    const plan = serve(given, { headroom: [{ pods: 1, requests: { cpu: 3 } }] });
    expect([added(plan), reasons(plan.findings)]).toEqual([{ w: 4 }, ['HeadroomShort']]);
  });

  test('waits for the nodes on their way, and keeps those that have come', () => {
    const plan = serve([group('w', { nodes: 2, vms: [{ age: 1 }], max: 3 }), gang('train', 3)]);
    expect(plan).toMatchObject({ grow: [], remove: [], mark: [], gangs: [{ reason: 'GangGrowing', missing: 1 }] });
  });

  describe('that got 12 of 16 nodes', () => {
    const failures = [{ at: minutesAgo(1), reason: 'Stockout', message: 'Sold out.' }];
    const partial = (more) => [
      group('a', { nodes: [{}, ...repeat(12, () => ({ age: 2 }))], target: 17, failures, ...more }),
      pod('web', { on: 'a-0', cpu: '3' }),
      gang('train', 16, { age: 5 }),
    ];

    test('gives them back without waiting, also with no memory of the purchase, and says why', () => {
      const plan = serve(partial(), WAITS);
      expect(removed(plan)).toHaveLength(12);
      expect(plan.gangs).toMatchObject([
        { missing: 4, groups: [{ reason: 'BackedOff', message: expect.stringMatching(/Sold out/) }] },
      ]);
    });

    test('names the failure before a group that is too small', () => {
      const { groups } = serve([group('0', { max: 2 }), partial({ max: 30 })]).gangs[0];
      expect(groups.map(({ reason }) => reason)).toEqual(['BackedOff', 'AtMaximum']);
    });

    test('takes the next group whole', () => {
      const plan = serve([partial(), group('b', { zone: 'zone-b' })], WAITS);
      expect([added(plan), removed(plan).length]).toEqual([{ b: 16 }, 12]);
    });

    test('stays with the next group once the back-off is over', () => {
      const next = group('b', { zone: 'zone-b', vms: repeat(16, () => ({ age: 1 })) });
      expect(removed(serve([partial({ failures: [], target: 13 }), next], WAITS))).toHaveLength(12);
    });

    test('keeps a node that a pod has taken, and the group’s minimum', () => {
      expect(removed(serve([partial(), pod('api', { on: 'a-1' })], WAITS))).toHaveLength(11);
      expect(removed(serve(partial({ min: 3 }), WAITS))).toHaveLength(10);
    });

    test('leaves new nodes to the usual waits if memory knows that they were not bought for it', () => {
      expect(removed(serve(partial(), WAITS, { memory: blankMemory(NOW - HOUR) }))).toEqual([]);
    });
  });

  test('gives back the older idle nodes that it counted on, whose wait each try would start again', () => {
    const given = (failures) => [group('old', { nodes: 1, max: 1 }), group('w', { failures }), gang('train', 2)];
    const { memory } = decide(given(), SERVING, { memory: blankMemory(NOW - HOUR) });
    const failed = given([{ at: minutesAgo(0), reason: 'Stockout', message: 'Sold out.' }]);
    expect(removed(serve(failed, WAITS, { memory }))).toEqual(['old-0']);
  });

  test('does not restart the wait of an underused node that it counts on', () => {
    const given = [group('w', { nodes: [{ taints: [unneededFor(30)] }] }), pod('web', { on: 'w-0' }), gang('train', 2)];
    expect(serve(given, WAITS)).toMatchObject({ grow: [{ to: 2 }], remove: [], unmark: [] });
  });

  test('keeps what has come while its group is only busy', () => {
    const holds = [{ reason: 'Busy', blocks: 'grow', message: 'Busy.' }];
    const given = (status) => [group('w', { nodes: [{ age: 1 }], max: 1, status }), gang('train', 2, { age: 5 })];
    expect([removed(serve(given({ holds }), WAITS)), removed(serve(given(), WAITS))]).toEqual([[], ['w-0']]);
  });

  test('that is too much work buys nothing, and leaves the next its turn', () => {
    const plan = serve([group('w', { max: 900 }), gang('huge', 800, { age: 9 }), gang('small', 2)], {
      'max-planning-steps': 150_000,
    });
    expect([added(plan), plan.gangs.map(({ reason }) => reason)]).toEqual([
      { w: 2 },
      ['GangTooMuchWork', 'GangGrowing'],
    ]);
  });
});

describe('a ProvisioningRequest', () => {
  test('is provisioned only once its nodes are Ready', () => {
    const given = (nodes) => [group('w', { nodes }), request('train', 2)];
    expect(answered(serve(given([{}, { age: 1, ready: false }])))).toEqual([
      ACCEPTED,
      'Provisioned=False CapacityIsProvisioning',
    ]);
    const plan = serve(given(2));
    expect([answered(plan), reasons(plan.nodes)]).toEqual([
      [ACCEPTED, 'Provisioned=True CapacityIsProvisioned'],
      ['HeldForRequest'],
    ]);
  });

  test('to check capacity buys nothing, and counts on no node that is not Ready', () => {
    const check = (nodes, parameters) =>
      serve([group('w', { nodes, vms: [{ age: 1 }] }), request('check', 2, { className: CHECK_CAPACITY, parameters })]);
    expect(answered(check(2))).toEqual([ACCEPTED, 'Provisioned=True CapacityIsFound']);
    expect(check(1)).toMatchObject({ grow: [], gangs: [{ reason: 'NoCapacity', missing: 1 }] });
    expect(answered(check(1))).toEqual([ACCEPTED, 'Provisioned=False CapacityIsNotFound']);
    expect(answered(check(1, { noRetry: 'true' }))).toEqual([ACCEPTED, 'Failed=True CapacityIsNotFound']);
  });

  test.each([
    ['of another class', { className: 'queued-provisioning.gke.io' }, SERVING],
    ['for another instance', { className: CHECK_CAPACITY, parameters: { processorInstance: 'other' } }, SERVING],
    ['while the setting is off', {}, {}],
  ])('%s is left alone, and makes no run read pods', (_, options, settings) => {
    const given = [group('w'), request('train', 2, options)];
    expect(planOf(given, settings)).toMatchObject({ grow: [], answer: [], gangs: [] });
    expect(needsWorkloads(inputOf(given, settings))).toBe(false);
  });

  test('holds its room for ten minutes, against scale-down and other requests', () => {
    const booked = (minutes) => [
      group('w', { nodes: 2, max: 2 }),
      request('train', 2, { since: { Provisioned: minutes } }),
    ];
    expect(serve(booked(9))).toMatchObject({ remove: [], answer: [], gangs: [{ reason: 'Booked' }] });
    expect(serve([booked(9), request('next', 1, { age: 30 })]).gangs[0].reason).toBe('GangDoesNotFit');
    for (const plan of [serve(booked(10)), serve(booked(-60))])
      expect([answered(plan), removed(plan).length]).toEqual([
        ['BookingExpired=True CapacityReservationTimeExpired'],
        2,
      ]);
  });

  test('delays a drain whose pods could land in its room', () => {
    const web = [group('w', { nodes: 2 }), pod('big', { on: 'w-0', cpu: '3' }), pod('web', { on: 'w-1' })];
    const booked = request('train', 1, {
      since: { Provisioned: 1 },
      spec: { nodeSelector: { gpu: 'yes' }, tolerations: [{ operator: 'Exists' }] },
    });
    const withTaints = (...taints) => serve([web, group('gpu', { nodes: 1, labels: { gpu: 'yes' }, taints }), booked]);
    expect(withTaints()).toMatchObject({
      remove: [],
      nodes: [{}, {}, { state: 'unneeded', reason: 'WaitingForTurn' }],
    });
    expect(removed(withTaints({ key: 'gpu', effect: 'NoSchedule' }))).toEqual(['w-1']);
  });

  test('buys nothing for a booking that has lost a node', () => {
    expect(serve([group('w', { nodes: 1 }), request('train', 2, { since: { Provisioned: 1 } })]).grow).toEqual([]);
  });

  test.each([CONSUMES, 'cluster-autoscaler.kubernetes.io/consume-provisioning-request'])(
    'is consumed by pods with %s',
    (key) => {
      const consumer = (name, on) => pod(name, { on, cpu: '3', annotations: { [key]: 'train' } });
      const booked = request('train', 2, { since: { Provisioned: 1 } });
      expect(removed(serve([group('w', { nodes: 3 }), booked, consumer('rank-0', 'w-0')]))).toEqual(['w-2']);
      const waiting = [group('w'), consumer('rank-1')];
      expect(serve(waiting)).toMatchObject({ grow: [], pods: [{ reason: 'ConsumesRequest' }] });
      expect(added(planOf(waiting))).toEqual({ w: 1 });
    },
  );

  test('buys no second node for a consumer that came early', () => {
    const early = pod('rank-0', { on: 'w-0', cpu: '3', annotations: { [CONSUMES]: 'train' } });
    const plan = serve([group('w', { nodes: 2 }), request('train', 2), early]);
    expect([plan.grow, answered(plan).at(-1)]).toEqual([[], 'Provisioned=True CapacityIsProvisioned']);
  });

  test('fails without its template, with too many pods, or after a week', () => {
    const failure = (documents) => answered(serve([group('w'), documents])).at(-1);
    expect(failure(request('train', 2).slice(1))).toBe('Provisioned=False CapacityIsNotFound');
    expect(failure(request('train', 2, { age: 2 }).slice(1))).toBe('Failed=True FailedToCreatePods');
    expect(failure(request('train', 2 ** 40))).toBe('Failed=True FailedToCreatePods');
    expect(failure(request('train', 2, { age: 7 * 24 * 60 }))).toBe('Failed=True Expired');
    const ended = serve([group('w'), request('train', 2, { since: { Failed: 1 } })]);
    expect(ended).toMatchObject({ grow: [], answer: [], gangs: [{ reason: 'RequestEnded' }] });
  });

  test('is not shut out by an older one that is huge', () => {
    const plan = serve([group('w'), request('huge', 50_000, { age: 9 }), request('train', 2)]);
    expect([added(plan), reasons(plan.gangs)]).toEqual([{ w: 2 }, ['GangGrowing', 'GangTooMuchWork']]);
  });

  test('says so if its booking has lost its template', () => {
    const { gangs } = serve([group('w', { nodes: 2 }), request('train', 2, { since: { Provisioned: 1 } }).slice(1)]);
    expect(gangs[0].message).toContain('No room is held for the pods of PodTemplate default/train');
  });

  test('whose pods may not buy is not said to lack pods', () => {
    const { gangs } = serve([group('w'), request('train', 2, { spec: { priority: -100 } })]);
    expect(gangs[0].message).toMatch(/Of those, 2 may not buy a node, so none is bought\. Its priority/);
  });

  test('is not answered beside another autoscaler', () => {
    const snapshot = { rivals: [{ name: 'Cluster Autoscaler', evidence: 'its Lease', seenAt: NOW }] };
    expect(serve([group('w', { nodes: 2 }), request('train', 2)], {}, { snapshot }).answer).toEqual([]);
  });

  test('is remembered from its purchase until it is provisioned', () => {
    const { memory } = decide([group('w'), group('tiny', { cpu: '1' }), request('train', 2)], SERVING, {
      memory: blankMemory(NOW - HOUR),
    });
    expect(memory.gangs).toEqual({ 'ProvisioningRequest/default/train': { since: NOW, at: NOW, groups: ['w'] } });
    const booked = [group('w', { nodes: 2 }), request('train', 2, { since: { Provisioned: 0 } })];
    expect(decide(booked, SERVING, { memory, now: NOW + MINUTE }).memory.gangs).toBeUndefined();
  });
});

describe('a PodGroup', () => {
  test('buys its minimum or nothing, and more as far as there is room', () => {
    const upTo = (max) => planOf([group('w', { max }), podGroup('train', 4, 6)]);
    expect([3, 4, 5, 9].map((max) => added(upTo(max)).w)).toEqual([undefined, 4, 5, 6]);
    expect(upTo(3).pods).toMatchObject([{ reason: 'WaitingForGang', groups: [{ reason: 'AtMaximum' }] }]);
  });

  test('counts the members that run or have succeeded', () => {
    const [object, ...pending] = podGroup('train', 4, 2);
    const running = [group('w', { nodes: 1, max: 3 }), member('train', 9, { on: 'w-0' }), pending];
    expect(planOf([running, object])).toMatchObject({ grow: [], gangs: [{ reason: 'GangLacksMembers', missing: 1 }] });
    expect(added(planOf([running, { ...object, status: { succeeded: 1 } }]))).toEqual({ w: 2 });
  });

  test('takes in members that are marked Schedulable, or not at all', () => {
    const marked = (index, conditions) => member('train', index, { status: { conditions } });
    const others = [marked(1, [{ type: 'PodScheduled', status: 'False', reason: 'Schedulable' }]), marked(2, [])];
    expect(added(planOf([group('w', { nodes: 1 }), podGroup('train', 3, 1), others]))).toEqual({ w: 2 });
    expect(added(planOf([group('w', { nodes: 1 }), member('train', 0), others]))).toEqual({ w: 1 });
  });

  test('is bought once if both schedulers have one of its name', () => {
    const namesake = { ...podGroup('train', 3)[0], apiVersion: 'scheduling.x-k8s.io/v1alpha1' };
    const plan = planOf([group('w'), podGroup('train', 4), namesake]);
    expect([added(plan), plan.gangs]).toMatchObject([{ w: 4 }, [{ size: 4 }]]);
  });

  test('of scheduler-plugins is known by its label', () => {
    const [object] = podGroup('train', 3);
    const members = pods(3, 'rank', { cpu: '3', labels: { 'scheduling.x-k8s.io/pod-group': 'train' } });
    const given = [group('w', { max: 2 }), members];
    expect(planOf([given, { ...object, apiVersion: 'scheduling.x-k8s.io/v1alpha1' }]).grow).toEqual([]);
    expect(added(planOf(given))).toEqual({ w: 2 });
  });
});

describe('a running gang', () => {
  const around = (annotations) => [
    group('w', { nodes: 2 }),
    pod('big', { on: 'w-1', cpu: '3' }),
    pod('rank', { on: 'w-0', annotations }),
  ];
  const { annotations } = member('train', 0).metadata;

  test('keeps the node of each member', () => {
    const ended = request('train', 2, { since: { BookingExpired: 5 } });
    for (const given of [
      [around(annotations), podGroup('train', 2, 0)],
      [around({ [CONSUMES]: 'train' }), ended],
    ])
      expect(serve(given)).toMatchObject({ remove: [], nodes: [{ reason: 'GangMember' }, {}] });
  });

  test('is none with a minimum of 1, and a member may say that it is safe to evict', () => {
    expect(removed(planOf([around(annotations), podGroup('train', 1, 0)]))).toEqual(['w-0']);
    const safe = { ...annotations, 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true' };
    expect(removed(planOf([around(safe), podGroup('train', 2, 0)]))).toEqual(['w-0']);
  });
});

describe('a CapacityBuffer', () => {
  const podTemplateRef = { name: 'shape' };
  const scalableRef = { apiGroup: 'apps', kind: 'StatefulSet', name: 'db' };
  const replicas = repeat(5, (index) => pod(`db-${index}`, { on: `w-${index}`, cpu: '3', owner: 'StatefulSet' }));
  const withBuffer = (spec, nodes = 5) => [
    group('w', { nodes }),
    replicas,
    podTemplate('shape'),
    buffer('spare', spec),
  ];

  test.each([
    [{ podTemplateRef, replicas: 3 }, 3],
    [{ podTemplateRef, limits: { cpu: '7' } }, 2],
    [{ podTemplateRef, replicas: 3, limits: { cpu: '4' } }, 1],
    [{ scalableRef, percentage: 30 }, 2],
    [{ scalableRef, percentage: 30, replicas: 3 }, 3],
    [{ podTemplateRef, replicas: 3, provisioningStrategy: 'example.test/standby' }, undefined],
  ])('%j buys %s nodes', (spec, nodes) => {
    expect(added(planOf(withBuffer(spec))).w).toBe(nodes);
  });

  test('is not shut out by one that is huge', () => {
    const huge = buffer('huge', { podTemplateRef, replicas: 50_000 });
    const plan = planOf([huge, withBuffer({ podTemplateRef, replicas: 1 })]);
    expect(added(plan)).toEqual({ w: 1 });
    expect(plan.findings.map(({ message }) => message).join()).toContain('default/huge keeps no room');
  });

  test('keeps its room, and makes a run read the pods', () => {
    expect(removed(planOf(withBuffer({ podTemplateRef, replicas: 1 }, 7)))).toHaveLength(1);
    expect(needsWorkloads(inputOf([group('w'), buffer('spare', { podTemplateRef, replicas: 1 })]))).toBe(true);
  });

  test.each([
    [{ podTemplateRef: { name: 'other' }, replicas: 1 }, /sees no PodTemplate default\/other/],
    [{ podTemplateRef }, /nothing bounds/],
    [{ podTemplateRef, replicas: 1e9 }, /over 50000 pods/],
  ])('%j says why it keeps nothing', (spec, message) => {
    expect(planOf(withBuffer(spec))).toMatchObject({
      grow: [],
      findings: [{ message: expect.stringMatching(message) }],
    });
  });
});
