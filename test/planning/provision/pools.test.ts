import { describe, expect, it } from 'vitest';
import { writeDavitSide } from '../../../shared/input/davit-kinds.ts';
import { blankMemory } from '../../../shared/model/memory.ts';
import { CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, ZONE_LABEL } from '../../../shared/model/well-known.ts';
import {
  boundDisk,
  container,
  daemonSet,
  group,
  labelIn,
  minutesAgo,
  mounting,
  NOW,
  pod,
  pods,
  quota,
  repeat,
  spreadOver,
  taint,
} from '../../support/documents.ts';
import { decide, inputOf, planOf } from '../../support/planning.ts';
import { idOf, launched, offering, pool } from '../../support/pools.ts';

const [SMALL, MEDIUM, ROOMY, LARGE] = [
  offering('small', 2, 8, 0.1),
  offering('medium', 4, 16, 0.19),
  offering('roomy', 4, 32, 0.25),
  offering('large', 16, 64, 0.9),
];
const SIZES = [SMALL, MEDIUM, ROOMY, LARGE];
const inZone = (zone, each) => ({ ...each, zone });
const spot = (each) => ({ ...each, capacityType: 'spot', hourlyPrice: each.hourlyPrice * 0.4 });
const named = ({ launch: [{ offerings }] }) => offerings.map(({ type, zone }) => `${type} ${zone}`);
const web = pod('web', { cpu: '3' });
const stockout = (fields) => ({ at: minutesAgo(1), reason: 'Stockout', message: 'None left.', ...fields });

describe('a pool', () => {
  it('buys the cheapest mix, and prices it', () => {
    const plan = planOf([pool('p', SIZES), pod('cache', { cpu: '3', memory: '24Gi' }), web]);
    expect(launched(plan)).toEqual(['1 medium on-demand in zone-a', '1 roomy on-demand in zone-a']);
    expect([plan.grow, plan.cost.afterPlan]).toEqual([[], 0.44]);
  });

  it('prefers two nodes to one of twice the size, unless that is cheaper', () => {
    const given = (price) => [pool('p', [MEDIUM, offering('double', 8, 32, price)]), pods(2, 'web', { cpu: '3' })];
    expect(launched(planOf(given(0.38)))).toEqual(['2 medium on-demand in zone-a']);
    expect(launched(planOf(given(0.379)))).toEqual(['1 double on-demand in zone-a']);
  });

  it('gives way to a cheaper group', () => {
    const plan = planOf([pool('p', SIZES), group('w', { hourlyPrice: 0.15 }), web]);
    expect([plan.launch, plan.grow]).toEqual([[], [{ group: 'w', from: 0, to: 1 }]]);
  });

  it.each([
    [{ [CAPACITY_TYPE_LABEL]: 'on-demand' }, '1 medium on-demand in zone-a'],
    [{ 'karpenter.sh/nodepool': 'p', team: 'shop' }, '1 medium spot in zone-a'],
    [{ [INSTANCE_TYPE_LABEL]: 'large' }, '1 large on-demand in zone-a'],
  ])('serves the selector %j', (nodeSelector, wanted) => {
    const given = [
      pool('p', [...SIZES, spot(MEDIUM)], { labels: { team: 'shop' } }),
      pod('web', { cpu: '3', spec: { nodeSelector } }),
    ];
    expect(launched(planOf(given))).toEqual([wanted]);
  });

  it('spreads pods over its zones', () => {
    const offerings = ['zone-a', 'zone-b', 'zone-c'].map((zone) => inZone(zone, MEDIUM));
    const plan = planOf([
      pool('p', offerings),
      pods(3, 'web', { cpu: '3', spec: spreadOver('web', ZONE_LABEL, { minDomains: 3 }) }),
    ]);
    expect(plan.launch.map(({ count, offerings }) => [count, ...offerings.map(({ zone }) => zone)]).sort()).toEqual([
      [1, 'zone-a'],
      [1, 'zone-b'],
      [1, 'zone-c'],
    ]);
  });

  it.each([
    [
      [1, 1, 1],
      ['a', 'b', 'c'],
    ],
    [
      [1, 1.2, 1.4],
      ['a', 'b', 'c'],
    ],
    [
      [1, 1.2, 1.6],
      ['a', 'b'],
    ],
  ])('takes spreading pods to zones that have no node yet, at prices of %j', (prices, zones) => {
    const offerings = prices.map((hourlyPrice, index) => ({ ...MEDIUM, zone: `zone-${'abc'[index]}`, hourlyPrice }));
    const plan = planOf([pool('p', offerings), pods(6, 'web', { cpu: '3', spec: spreadOver('web', ZONE_LABEL) })]);
    expect(launched(plan)).toEqual(zones.map((zone) => `${6 / zones.length} medium on-demand in zone-${zone}`));
  });

  it('names no GPU type in place of one without', () => {
    const gpu = {
      ...MEDIUM,
      type: 'gpu',
      hourlyPrice: 0.2,
      allocatable: { ...MEDIUM.allocatable, 'nvidia.com/gpu': 1 },
    };
    expect(named(planOf([pool('p', [...SIZES, gpu]), web]))).toEqual(['medium zone-a', 'roomy zone-a']);
  });

  it('counts a booting VM whose offering is no longer listed', () => {
    const { memory } = decide([pool('p', SIZES), web]);
    const without = (offerings, more) => pool('p', offerings, { vms: [{ of: MEDIUM, age: 1 }], ...more });
    const waiting = planOf([without([]), group('w'), web], {}, { memory });
    expect(waiting).toMatchObject({
      grow: [],
      pods: [{ message: 'There will be room on 1 upcoming node in pool p.' }],
    });
    const limited = [without([ROOMY], { limits: { cpu: '4' } }), pods(2, 'web', { cpu: '3' })];
    expect(planOf(limited, {}, { memory }).launch).toEqual([]);
  });

  it('counts an unanswered order against its limits as the largest offering that it names', () => {
    const launchesBeside = (...offerings) => {
      const orders = [{ token: 't', at: NOW, count: 1, offerings: offerings.map(idOf) }];
      const memory = { ...blankMemory(), groups: { p: { orders } } };
      const given = [pool('p', SIZES, { limits: { memory: '32Gi' } }), pods(2, 'web', { cpu: '3' })];
      return planOf(given, {}, { memory }).launch.filter(({ repeats }) => !repeats).length;
    };
    expect([launchesBeside(MEDIUM), launchesBeside(MEDIUM, ROOMY)]).toEqual([1, 0]);
  });

  it('counts a booting VM as the offering that it is', () => {
    const booting = (of) => pool('p', SIZES, { vms: [{ of, age: 1 }] });
    expect(planOf([booting(MEDIUM), web])).toMatchObject({ launch: [], pods: [{ reason: 'WaitingForNode' }] });
    expect(launched(planOf([booting(SMALL), web]))).toEqual(['1 medium on-demand in zone-a']);
  });

  it('learns from a member that types of its size are smaller than estimated', () => {
    const twin = { ...MEDIUM, type: 'twin', hourlyPrice: 0.2 };
    const nodes = [{ of: MEDIUM, age: 2, allocatable: { memory: '13Gi' } }];
    const plan = planOf([pool('p', [...SIZES, twin], { nodes }), pod('cache', { memory: '14Gi' })]);
    expect(launched(plan)).toEqual(['1 roomy on-demand in zone-a']);
  });

  it('is the same after a snapshot of it is written and read', () => {
    const options = {
      nodes: [{ of: MEDIUM }],
      limits: { cpu: '10', nodes: 3 },
      taints: [taint('gpu', 'yes')],
      failures: [stockout({ type: 'small' })],
    };
    const { snapshot } = inputOf([pool('p', SIZES, options)]);
    const written = writeDavitSide({
      takenAt: NOW,
      cloud: snapshot,
      endpointFromCloud: false,
      memory: blankMemory(),
      config: {},
    });
    expect(inputOf(JSON.parse(JSON.stringify(written))).snapshot.groups).toEqual(snapshot.groups);
  });

  it.each([
    [[pool('p', [SMALL, SMALL])], /repeats small\/zone-a\/on-demand/],
    [[pool('p', SIZES), group('p')], /a NodeGroup has this name too/],
    [[pool('p', [{ ...SMALL, allocatable: undefined }])], /allocatable/],
  ])('is refused with the cause when it is written wrongly (%#)', (given, cause) => {
    expect(() => inputOf(given)).toThrow(cause);
  });
});

describe('the other offerings of a launch', () => {
  const offerings = [...SIZES, ...SIZES.map((each) => inZone('zone-b', each))];

  it('each hold the pods, and cost at most half as much again', () => {
    expect(named(planOf([pool('p', offerings), web]))).toEqual([
      'medium zone-a',
      'medium zone-b',
      'roomy zone-a',
      'roomy zone-b',
    ]);
  });

  it('begin in the zone with the fewest VMs', () => {
    const given = [pool('p', offerings, { nodes: [{ of: SMALL }] }), web];
    expect(named(planOf(given))[0]).toBe('medium zone-b');
  });

  it('stay beside the disk', () => {
    const given = [
      pool('p', offerings),
      boundDisk('data', labelIn(ZONE_LABEL, 'zone-b')),
      pod('db', { cpu: '3', spec: mounting('data') }),
    ];
    expect(named(planOf(given))).toEqual(['medium zone-b', 'roomy zone-b']);
  });

  it('leave out a type on which a DaemonSet takes the room', () => {
    const agent = daemonSet('agent', container('agent', { cpu: '2' }), {
      nodeSelector: { [INSTANCE_TYPE_LABEL]: 'roomy' },
    });
    expect(named(planOf([pool('p', SIZES), agent, web]))).toEqual(['medium zone-a']);
  });

  it('stay within the limits', () => {
    expect(named(planOf([pool('p', SIZES, { limits: { memory: '20Gi' } }), web]))).toEqual(['medium zone-a']);
  });

  it('are of one capacity type, and at most 20', () => {
    const many = repeat(30, (index) => offering(`t${index}`, 4, 16, 0.2 + index / 1000));
    const [{ offerings }] = planOf([
      pool('p', [
        ...many,
        ...many.map((each) => ({ ...each, capacityType: 'spot', hourlyPrice: each.hourlyPrice - 0.005 })),
      ]),
      web,
    ]).launch;
    expect(offerings.map(({ capacityType }) => capacityType)).toEqual(Array(20).fill('spot'));
  });
});

describe('back-off', () => {
  const offerings = [MEDIUM, spot(MEDIUM), spot({ ...inZone('zone-b', MEDIUM), hourlyPrice: 0.2 })];

  it.each([
    [idOf(spot(MEDIUM)), '1 medium spot in zone-b'],
    [{ zone: 'zone-a' }, '1 medium spot in zone-b'],
    [{ capacityType: 'spot' }, '1 medium on-demand in zone-a'],
    [{ ...idOf(spot(MEDIUM)), at: minutesAgo(6) }, '1 medium spot in zone-a'],
  ])('after a failure of %j leaves %s', (failure, wanted) => {
    expect(launched(planOf([pool('p', offerings, { failures: [stockout(failure)] }), web]))).toEqual([wanted]);
  });

  it('is a note while other offerings are left, and a warning once none is', () => {
    const planAfter = (failure) => planOf([pool('p', offerings, { failures: [stockout(failure)] }), web]);
    expect(planAfter({ zone: 'zone-b' }).findings).toMatchObject([{ reason: 'OfferingsBackedOff', severity: 'info' }]);
    expect(planAfter({})).toMatchObject({
      launch: [],
      findings: [{ reason: 'GroupBackedOff', severity: 'warning' }],
      groups: [{ backoff: { reason: 'Stockout' }, pool: { offerings: 3, backedOff: 3 } }],
      pods: [{ groups: [{ reason: 'BackedOff', message: expect.stringContaining('None left.') }] }],
    });
  });
});

describe('a pod that gets no node', () => {
  const many = repeat(40, (index) => offering(`t${index + 1}`, index + 1, 4 * (index + 1), (index + 1) / 20));
  const missOf = (...given) => planOf(given).pods.flatMap(({ groups }) => groups);

  it('is told of the pool’s nearest offering, once', () => {
    expect(missOf(pool('p', many), pod('huge', { cpu: '64' }))).toMatchObject([
      { group: 'p', reason: 'DoesNotFit', message: expect.stringContaining('pool p (t40 on-demand in zone-a)') },
    ]);
  });

  it.each([
    ['too large', pool('p', SIZES), pod('huge', { cpu: '64' })],
    ['not tolerant', pool('p', SIZES, { taints: [taint('team', 'a')] }), web],
    ['choosy', pool('p', SIZES), pod('web', { spec: { nodeSelector: { team: 'a' } } })],
    [
      'tied to a disk',
      pool('p', SIZES),
      [boundDisk('d', labelIn(ZONE_LABEL, 'zone-c')), pod('db', { spec: mounting('d') })],
    ],
    ...['Stockout', 'NoAddresses', 'BadTemplate', 'Other'].map((reason) => [
      `held up by ${reason}`,
      pool('p', SIZES, { failures: [stockout({ reason })] }),
      web,
    ]),
    ['left without offerings', pool('p', []), web],
  ])('and is %s is told what to change in the pool', (_, ...given) => {
    const {
      pods: [{ groups }],
      findings,
    } = planOf(given);
    expect(groups).toHaveLength(1);
    for (const { message, fix } of [...groups, ...findings]) {
      expect(fix).toContain('pool');
      expect(`${message} ${fix}`).not.toMatch(/group/i);
    }
  });

  it('is told of the limit, with its figures', () => {
    const given = pool('p', many, { limits: { cpu: '4' }, nodes: [{ of: many[1] }] });
    expect(missOf(given, web)).toMatchObject([
      {
        reason: 'AtMaximum',
        message: expect.stringContaining('a limit of 4 cpu; a node counts for 3, the pool has 2'),
      },
    ]);
  });

  it('is told of the quota, and another family is used if there is one', () => {
    const metered = SIZES.map((each) => ({ ...each, quotaUse: { standard: Number(each.allocatable.cpu) } }));
    expect(missOf(pool('p', metered), quota('standard', 6, 8), web)).toMatchObject([{ reason: 'QuotaExceeded' }]);
    const other = offering('other', 4, 16, 0.5, { quotaUse: { special: 4 } });
    expect(launched(planOf([pool('p', [...metered, other]), quota('standard', 6, 8), web]))).toEqual([
      '1 other on-demand in zone-a',
    ]);
  });

  it('is told that the pool has no offerings', () => {
    expect(missOf(pool('p', []), web)).toMatchObject([
      { reason: 'NoTemplate', message: expect.stringContaining('nothing that it could launch') },
    ]);
  });
});

describe('what is prepaid', () => {
  const three = pods(3, 'web', { cpu: '3' });
  const choices = [MEDIUM, ROOMY, spot(MEDIUM)];

  it.each([
    [{ type: 'roomy', count: 2 }, ['1 medium spot in zone-a', '2 roomy on-demand in zone-a']],
    [{ type: 'roomy', count: 2, zone: 'zone-b' }, ['3 medium spot in zone-a']],
    [{ hourly: 0.2 }, ['1 medium on-demand in zone-a', '2 medium spot in zone-a']],
  ])('is used first: %j', (entry, wanted) => {
    expect(launched(planOf([pool('p', choices), three], { prepaid: [entry] }))).toEqual(wanted);
  });

  it('is taken by the VMs that there are, which then cost nothing more', () => {
    const nodes = [
      { of: ROOMY, age: 100 },
      { of: ROOMY, age: 200 },
    ];
    const busy = [0, 1].map((index) => pod(`busy-${index}`, { on: `p-${index}`, cpu: '3' }));
    const plan = planOf([pool('p', choices, { nodes }), busy, web], { prepaid: [{ type: 'roomy', count: 1 }] });
    expect(launched(plan)).toEqual(['1 medium spot in zone-a']);
    expect(plan.nodes.map(({ hourlyCost }) => hourlyCost)).toEqual([0.25, 0]);
  });

  it('can be limited to a family', () => {
    const families = [
      { ...MEDIUM, type: 'm6.xlarge' },
      { ...ROOMY, type: 'm6a.xlarge' },
    ];
    const plan = planOf([pool('p', families), web], { prepaid: [{ hourly: 1, family: 'm6a' }] });
    expect(launched(plan)).toEqual(['1 m6a.xlarge on-demand in zone-a']);
  });

  it('includes a reserved offering', () => {
    const plan = planOf([pool('p', [...choices, { ...ROOMY, capacityType: 'reserved' }]), web]);
    expect(launched(plan)).toEqual(['1 roomy reserved in zone-a']);
  });
});

describe('a group that lets Davit choose the zone', () => {
  const zones = ['zone-a', 'zone-b', 'zone-c'];
  const spanning = (options) => group('w', { zones, choosesZone: true, ...options });
  const on = { 'choose-zones': true };
  const db = [
    boundDisk('data', labelIn('topology.ebs.csi.aws.com/zone', 'zone-c')),
    pod('db', { spec: mounting('data') }),
  ];

  it('grows where the disk is, but only with the setting', () => {
    expect(planOf([spanning(), db], on).grow).toEqual([{ group: 'w', from: 0, to: 1, zones: { 'zone-c': 1 } }]);
    expect(planOf([spanning(), db]).grow).toEqual([]);
  });

  it('is not advised to set choose-zones where that is set', () => {
    const [fixed, ...rest] = group('w');
    const spanning = [{ ...fixed, spec: { ...fixed.spec, zones: ['zone-a', 'zone-c'] } }, ...rest];
    const db = [boundDisk('d', labelIn(ZONE_LABEL, 'zone-c')), pod('db', { spec: mounting('d') })];
    const fixWith = (isSet) => planOf([spanning, db], { 'choose-zones': isSet }).pods[0].groups[0].fix;
    expect(fixWith(false)).toContain('set choose-zones');
    expect(fixWith(true)).toContain('choose-zones does not work for this one');
  });

  it('is not misled by a new, idle node in another zone', () => {
    expect(planOf([spanning({ nodes: [{ age: 2 }] }), db], on).grow).toMatchObject([{ zones: { 'zone-c': 1 } }]);
  });

  it('evens its zones out, for pods and for a minimum', () => {
    const given = (options) => [spanning({ nodes: 1, ...options }), pod('busy', { on: 'w-0', cpu: '3' })];
    const even = [{ group: 'w', from: 1, to: 6, zones: { 'zone-a': 1, 'zone-b': 2, 'zone-c': 2 } }];
    expect(planOf([given(), pods(5, 'web', { cpu: '3' })], on).grow).toEqual(even);
    expect(planOf(given({ min: 6 }), { ...on, 'enforce-node-group-min-size': true }).grow).toEqual(even);
  });

  it('keeps to its maximum over all zones', () => {
    expect(planOf([spanning({ max: 2 }), pods(5, 'web', { cpu: '3' })], on).grow).toMatchObject([{ to: 2 }]);
  });

  it('backs off one zone after a stock-out, and all after a quota', () => {
    const planAfter = (failure) =>
      planOf([spanning({ failures: [stockout({ zone: 'zone-a', ...failure })] }), pods(2, 'web', { cpu: '3' })], on);
    expect(planAfter().grow).toMatchObject([{ zones: { 'zone-b': 1, 'zone-c': 1 }, to: 2 }]);
    expect(planAfter({ reason: 'Quota' }).grow).toEqual([]);
  });
});
