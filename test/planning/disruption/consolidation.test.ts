import { describe, expect, it } from 'vitest';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { actionsOf, saying, verdictOn } from '../../support/actions.ts';
import {
  budget,
  filling,
  group,
  minutesAgo,
  NOW,
  pod,
  pods,
  priorities,
  repeat,
  shunning,
  unneededFor,
} from '../../support/documents.ts';
import { decide, planOf } from '../../support/planning.ts';

const ON = { consolidate: true };
const big = (options) => [
  group('big', { cpu: '16', memory: '64Gi', hourlyPrice: 0.8, nodes: 1 }),
  pod('app', { on: 'big-0', cpu: '3', ...options }),
];
const small = (options) => group('small', { hourlyPrice: 0.2, ...options });
const later = (memory, minutes = 2) => ({ memory, now: NOW + minutes * MINUTE });
/** The plan once the workload has been the same for four hours. */
const steadyPlan = (given, settings) =>
  planOf(given, settings, later({ ...blankMemory(), workload: decide(given, settings).memory.workload }, 240));

describe('consolidation', () => {
  it('is off until it is turned on', () => {
    expect(actionsOf(planOf([big(), small()]))).toEqual({});
  });

  it('counts on no room of a due node, which the next run would not give it', () => {
    const nodes = [{ age: 100 }, { age: 900 }];
    const given = [small({ max: 2, nodes }), filling('small', 1, '3'), pod('bare', { on: 'small-1', owner: null })];
    const reasonWith = (more) => verdictOn(steadyPlan(given, { ...ON, ...more }), 'small-0').reason;
    expect([reasonWith({}), reasonWith({ 'max-node-age': '10h' })]).toEqual(['Replacing', 'Utilized']);
  });

  it('buys first, waits for Ready, and only then drains', () => {
    const { plan, memory } = decide([big(), small()], ON);
    expect(actionsOf(plan)).toEqual({ grow: { small: 1 } });
    expect(verdictOn(plan, 'big-0')).toMatchObject(saying('Replacing', /1 node of small, which saves 0.600 of 0.800/));
    expect(plan.cost).toMatchObject({ hourly: 0.8, afterPlan: 0.2 });

    for (const coming of [{ vms: [{ age: -1 }] }, { nodes: [{ age: -1, ready: false }] }]) {
      expect(actionsOf(planOf([big(), small(coming)], ON, later(memory)))).toEqual({});
    }
    expect(actionsOf(planOf([big(), small({ nodes: [{ age: -1 }] })], ON, later(memory)))).toEqual({
      remove: ['big-0'],
    });
  });

  it('evicts nothing, and rests, when the new node never comes', () => {
    const { memory } = decide([big(), small()], ON);
    const failures = [{ at: minutesAgo(-1), reason: 'Stockout', message: 'Sold out.' }];
    const second = decide([big(), small({ target: 1, failures })], ON, later(memory));
    expect([actionsOf(second.plan), verdictOn(second.plan, 'big-0').message]).toEqual([
      { withdraw: { small: -1 } },
      expect.stringMatching(/given up/),
    ]);
    expect(actionsOf(planOf([big(), small()], ON, later(second.memory, 20)))).toEqual({});
  });

  it('does not buy again for an hour when the new node cannot take the pods', () => {
    const { memory } = decide([big(), small()], ON);
    const second = decide([big(), small({ nodes: [{ age: -1, allocatable: { cpu: '1' } }] })], ON, later(memory));
    const reasonAfter = (minutes) =>
      verdictOn(planOf([big(), small()], ON, later(second.memory, minutes)), 'big-0').reason;
    expect([61, 63].map((minutes) => reasonAfter(minutes) === 'Resting')).toEqual([true, false]);
  });

  it('swaps several nodes for a cheaper one', () => {
    const plan = planOf(
      [
        small({ nodes: 4 }),
        filling('small', 4, '2500m'),
        group('big', { cpu: '12', memory: '48Gi', hourlyPrice: 0.55 }),
      ],
      ON,
    );
    expect([actionsOf(plan), plan.nodes.filter(({ reason }) => reason === 'Replacing').length]).toEqual([
      { grow: { big: 1 } },
      4,
    ]);
  });

  it('merges well-filled nodes of several groups, among more wasteful ones', () => {
    const gpus = (count) => ({ 'nvidia.com/gpu': String(count) });
    const singles = (name, count, cpu, hourlyPrice, asked) => [
      group(name, { cpu, hourlyPrice, resources: gpus(1), nodes: count }),
      repeat(count, (at) => pod(`${name}${at}`, { on: `${name}-${at}`, cpu: asked, requests: gpus(1), age: 3000 })),
    ];
    const given = [
      singles('wide', 8, '15', 1.2, '12'),
      singles('narrow', 1, '7', 0.75, '6'),
      group('quad', { cpu: '47', hourlyPrice: 3.9, resources: gpus(4) }),
    ];
    const plan = planOf(given, ON);
    const groups = plan.nodes.filter(({ reason }) => reason === 'Replacing').map((each) => each.group);
    expect([actionsOf(plan), groups]).toEqual([{ grow: { quad: 1 } }, ['narrow', 'wide', 'wide', 'wide']]);

    const pinned = given.flat(9).find(({ metadata }) => metadata.name === 'wide0');
    pinned.spec.nodeSelector = { 'kubernetes.io/hostname': 'wide-0' };
    expect(actionsOf(planOf(given, ON))).toEqual({ grow: { quad: 1 } });
  });

  describe('on a busy cluster, where one node has room for the pod of another', () => {
    const given = (...others) => [
      group('big', { cpu: '16', hourlyPrice: 0.8, nodes: 1 + others.length }),
      pods(3, 'web', { on: 'big-0', cpu: '4' }),
      small({ nodes: 1, max: 1 }),
      pod('lone', { on: 'small-0', cpu: '3500m' }),
      others.map((options, at) => pod(`other${at}`, { on: `big-${at + 1}`, cpu: '11', ...options })),
    ];
    const outcome = (...others) => {
      const { grow, nodes } = planOf(given(...others), { ...ON, 'consolidate-after': '10m' });
      return { grow, replaced: nodes.filter(({ reason }) => reason === 'Replacing').map(({ node }) => node) };
    };

    it('moves that pod alone, and buys no node like the one with the room', () => {
      expect(outcome()).toEqual({ grow: [], replaced: ['small-0'] });
    });

    it.each([
      ['a Job', { owner: 'Job' }],
      ['a young pod', { age: 5 }],
    ])('waits while the scheduler would put the pod beside %s instead', (_, other) => {
      expect(outcome(other)).toEqual({ grow: [], replaced: [] });
    });

    it('goes ahead if that pod is old', () => {
      const annotations = { 'karpenter.sh/do-not-disrupt': 'true' };
      expect(outcome({ annotations })).toEqual({ grow: [], replaced: ['small-0'] });
    });
  });

  it('goes back to the preferred group whatever it costs, and never away from it', () => {
    const prefer = (name) => priorities(`20: ["${name}"]\n10: [".*"]`);
    expect(actionsOf(planOf([big(), small({ hourlyPrice: undefined }), prefer('small')], ON))).toEqual({
      grow: { small: 1 },
    });
    expect(
      actionsOf(
        planOf([group('big', { cpu: '16', max: 1, hourlyPrice: 0.8, nodes: 1 }), big()[1], small(), prefer('big')], ON),
      ),
    ).toEqual({});
  });

  it('does not try the same promise twice on the same workload', () => {
    const { memory } = decide([big(), small()], ON);
    expect(actionsOf(planOf([big(), small()], ON, later({ ...memory, replacing: {} }, 60)))).toEqual({});
  });

  const idleBig = (price) => group(`big-${price}`, { cpu: '16', hourlyPrice: price });

  it('follows a broken promise with two lesser swaps at most', () => {
    let { memory } = decide([big(), small()], ON);
    const swaps = [0.3, 0.4, 0.5].map((price, turn) => {
      const next = decide([big(), idleBig(price)], ON, later({ ...memory, replacing: {} }, 60 * (turn + 1)));
      memory = next.memory;
      return next.plan.grow.length;
    });
    expect(swaps).toEqual([1, 1, 0]);
  });

  it.each([
    ['it was kept', [small({ nodes: 1 }), pod('app', { on: 'small-0', cpu: '3' }), group('big', { hourlyPrice: 0.8 })]],
    ['the workload changed', [big(), small(), pod('job', { on: 'big-0', owner: 'Job' })]],
  ])('makes the same swap again if meanwhile %s', (_, between) => {
    const first = decide([big(), small()], ON);
    const { memory } = decide(between, ON, later({ ...first.memory, replacing: {} }, 60));
    expect(actionsOf(planOf([big(), small()], ON, later(memory, 120)))).toEqual({ grow: { small: 1 } });
  });

  // Ten evictions at 0.08 for half an hour cost 0.4, which a saving of 0.16 earns in 150 minutes.
  const crowd = (age, price = 0.64) => [big({ age }), pods(9, 'web', { on: 'big-0', cpu: '1', age }), idleBig(price)];
  const buys = (...given) => planOf(...given).grow.length > 0;

  it('waits until the pods have run for as long as the saving takes to pay for their evictions', () => {
    expect([149, 151].map((age) => buys(crowd(age), ON))).toEqual([false, true]);
  });

  it('prices an eviction from a spot node as one from a like node on demand', () => {
    const onDemand = (memory) => group('on-demand', { cpu: '16', memory, hourlyPrice: 1.2 });
    expect([224, 226].map((age) => buys([crowd(age), onDemand('64Gi')], ON))).toEqual([false, true]);
    expect(buys([crowd(151), onDemand('128Gi')], ON)).toBe(true);
  });

  // A saving of 0.09 earns those 0.4 in 267 minutes, and ten pods are expected to stay for four tenths of their age.
  it('looks beyond four hours by the age of the youngest pod', () => {
    expect([666, 668].map((age) => buys(crowd(age, 0.71), ON))).toEqual([false, true]);
    expect(buys([crowd(9000, 0.71), pod('late', { on: 'big-0', age: 600 })], ON)).toBe(false);
  });

  it('looks a day ahead at most', () => {
    const settings = { ...ON, 'consolidation-min-saving': 0.01 };
    expect([0.784, 0.783].map((price) => buys(crowd(90_000, price), settings))).toEqual([false, true]);
  });

  it('counts evictions as free once the whole workload has been the same for four hours', () => {
    const [given, settings] = [crowd(300, 0.71), ON];
    const { plan, memory } = decide(given, settings);
    expect(plan.grow).toEqual([]);
    expect([239, 240].map((minutes) => buys(given, settings, later(memory, minutes)))).toEqual([false, true]);
  });

  it('does not let the old pods of one node speak for the young ones of another', () => {
    const pair = (age) => [
      small({ nodes: 2 }),
      pod('old', { on: 'small-0', cpu: '3', age: 9000 }),
      pod('young', { on: 'small-1', cpu: '3', age }),
      group('double', { cpu: '8', hourlyPrice: 0.3 }),
    ];
    expect([119, 121].map((age) => buys(pair(age), ON))).toEqual([false, true]);
  });

  const halfFull = (age) => [
    small({ nodes: 2, max: 2 }),
    pod('app', { on: 'small-0', cpu: '2', age }),
    pod('other', { on: 'small-1', cpu: '2', age }),
  ];
  const isReplacing = ({ nodes }) => nodes.some(({ reason }) => reason === 'Replacing');

  it('counts on free room for young pods only for as long as the whole workload has been the same', () => {
    const { plan, memory } = decide(halfFull(120), ON);
    expect([plan, planOf(halfFull(120), ON, later(memory, 60))].map(isReplacing)).toEqual([false, true]);
  });

  // Of the 0.2 saved, 0.07 goes for half a node of room. The rest pays for an eviction of 0.1 in 46 minutes.
  it('moves old pods into free room once their age beyond four hours pays for the eviction and the room', () => {
    expect([286, 287].map((age) => isReplacing(planOf(halfFull(age), ON)))).toEqual([false, true]);
  });

  it('leaves free room that costs more than the node that it would save', () => {
    const given = (hourlyPrice) => [
      small({ nodes: 1, max: 1 }),
      pod('app', { on: 'small-0', cpu: '3', age: 9000 }),
      group('dear', { cpu: '6', min: 1, max: 1, hourlyPrice, nodes: 1 }),
      pod('other', { on: 'dear-0', cpu: '3', age: 9000 }),
    ];
    expect([0.5, 0.6].map((price) => isReplacing(planOf(given(price), ON)))).toEqual([true, false]);
  });

  // Packed, the pod would go to the fuller node, whose room costs more than is saved. The scheduler picks the emptier.
  it('does not count on the room of a node that may soon be empty', () => {
    const given = (age) => [
      small({ nodes: 1, max: 1 }),
      pod('app', { on: 'small-0', cpu: '2500m', age: 9000 }),
      group('dear', { cpu: '8', max: 1, hourlyPrice: 1, nodes: 1 }),
      pod('other', { on: 'dear-0', cpu: '5500m', age }),
      group('home', { cpu: '8', min: 1, max: 1, hourlyPrice: 0.2, nodes: 1 }),
      pod('kept', { on: 'home-0', cpu: '3' }),
    ];
    expect([29, 300].map((age) => verdictOn(planOf(given(age), ON), 'small-0').reason)).toEqual([
      'Replacing',
      'Utilized',
    ]);
  });

  it('finds a cheaper node although the room of such nodes promises more', () => {
    const given = [
      small({ nodes: 10, max: 10 }),
      repeat(10, (at) => pod(`service${at}`, { on: `small-${at}`, cpu: '3500m', age: 9000 })),
      group('dear', { nodes: 1, max: 1, cpu: '2', memory: '64Gi', hourlyPrice: 0.3 }),
      pod('cache', { on: 'dear-0', cpu: '1900m', memory: '40Gi', age: 9000 }),
      group('cheap', { cpu: '2', memory: '48Gi', hourlyPrice: 0.2 }),
      group('burst', { nodes: 4, max: 4, cpu: '32', memory: '32Gi', hourlyPrice: 1.6 }),
      repeat(4, (at) => pod(`young${at}`, { on: `burst-${at}`, cpu: '17', age: 10 })),
    ];
    expect(actionsOf(planOf(given, ON))).toEqual({ grow: { cheap: 1 } });
  });

  it('makes no move whose pods avoid such a node only if they come in one order', () => {
    const given = (used) => [
      group('old', { nodes: 1, max: 1, hourlyPrice: 1 }),
      ['2500m', '1'].map((cpu, at) => pod(`app${at}`, { on: 'old-0', cpu, age: 9000 })),
      group('home', { nodes: 1, min: 1, max: 1, cpu: '8', hourlyPrice: 0.1 }),
      pod('kept', { on: 'home-0', cpu: '3' }),
      group('builds', { nodes: 1, max: 1, cpu: '8', hourlyPrice: 2 }),
      pod('build', { on: 'builds-0', cpu: used, owner: 'Job', age: 5 }),
    ];
    expect(['4500m', '7'].map((used) => isReplacing(planOf(given(used), ON)))).toEqual([false, true]);
  });

  it('makes no move that keeps replicas apart only if its pods come in one order', () => {
    const kept = (name, cpu, used) => [
      group(name, { cpu, nodes: 1, min: 1, max: 1, hourlyPrice: 0.1 }),
      pod(name, { on: `${name}-0`, cpu: used }),
    ];
    const given = (spec) => [
      group('old', { nodes: 1, max: 1, hourlyPrice: 1 }),
      pod('large', { on: 'old-0', cpu: '2' }),
      kept('x', '4', '1500m'),
      kept('y', '8', '4'),
      ['old-0', 'y-0'].map((on, at) => pod(`db-${at}`, { on, cpu: '1', spec })),
    ];
    const apart = shunning('kubernetes.io/hostname', { matchLabels: { app: 'db' } });
    expect([{}, apart].map((spec) => isReplacing(steadyPlan(given(spec), ON)))).toEqual([true, false]);
  });

  describe('while the workload falls', () => {
    const halves = halfFull(120);
    const extra = (count) => pods(count, 'extra', { on: 'small-0', cpu: '100m' });
    const replaced = ({ nodes }) => nodes.filter(({ reason }) => reason === 'Replacing').length;
    /** The plan for `last`, after a run on each earlier cluster at its minute. */
    function planAfter(earlier, minute, last = halves) {
      let memory = blankMemory();
      for (const [at, given] of earlier) ({ memory } = decide(given, ON, later({ ...memory, replacing: {} }, at)));
      return planOf(last, ON, later({ ...memory, replacing: {}, nothingToSwap: undefined }, minute));
    }
    const start = [0, [halves, extra(2)]];

    it('counts on free room once it has only fallen for an hour', () => {
      expect([59, 60].map((minute) => replaced(planAfter([start], minute)))).toEqual([0, 1]);
    });

    it.each([
      ['fell', [halves, extra(1)], 1],
      ['rose', [halves, extra(3)], 0],
      ['had a pod wait for a node', [halves, group('more'), pod('brief', { cpu: '3', age: -30 })], 0],
    ])('goes by whether it %s in between', (_, between, nodes) => {
      expect(replaced(planAfter([start, [30, between]], 60))).toBe(nodes);
    });

    // The pairs of these nodes promise the most, and use up the simulations. Each pair saves one node.
    it('drains no more nodes than the saving needs', () => {
      const thirds = repeat(18, (index) => pod(`web-${index}`, { on: `small-${index % 6}`, cpu: '1' }));
      const nodes = [small({ nodes: 6 }), thirds];
      const plan = planAfter([[0, [nodes, extra(2)]]], 230, nodes);
      expect([plan.grow, replaced(plan)]).toEqual([[], 1]);
    });
  });

  /** The memory after drains of a node that ran `moved` of the ten pods. */
  function afterDrains(drains, moved, settings = ON) {
    const leaving = [
      group('old', { cpu: '16', nodes: [{ taints: [unneededFor(20)] }] }),
      pods(moved, 'web', { on: 'old-0', cpu: '100m', age: 300 }),
      group('home', { cpu: '16', min: 1, nodes: 1 }),
      repeat(10 - moved, (index) => pod(`web-${moved + index}`, { on: 'home-0', cpu: '1' })),
    ];
    let moves: unknown;
    for (let drain = 0; drain < drains; drain++) {
      const next = decide(leaving, settings, { memory: { ...blankMemory(), moves } });
      expect(actionsOf(next.plan)).toMatchObject({ remove: ['old-0'] });
      moves = next.memory.moves;
    }
    return { ...blankMemory(), moves };
  }

  // Without earlier moves, a saving of 0.4 pays for these ten evictions in an hour.
  const web = (age) => [big()[0], pods(10, 'web', { on: 'big-0', cpu: '1', age }), idleBig(0.4)];

  it.each([
    ['never', 0, 10, 0, 60],
    ['once', 1, 10, 0, 120],
    ['once, half of them', 1, 5, 0, 85],
    ['three times, half of them', 3, 5, 0, 170],
    ['twice, a day ago', 2, 10, 24 * 60, 120],
  ])('doubles the cost of evicting pods for each move: %s', (_, drains, moved, ago, minutes) => {
    const then = later(afterDrains(drains, moved), ago);
    expect([minutes - 1, minutes + 1].map((age) => buys(web(age - ago), ON, then))).toEqual([false, true]);
  });

  it('keeps an underused node for four hours after it took a pod that was moved three times lately', () => {
    const verdictAfter = (drains, age, settings = ON) => {
      const given = [
        group('old', { cpu: '16', nodes: [{ taints: [unneededFor(20)] }] }),
        pod('web-0', { on: 'old-0', age }),
        group('home', { cpu: '16', min: 1, nodes: 1 }),
      ];
      const plan = planOf(given, settings, { memory: afterDrains(drains, 10) });
      return plan.remove.length > 0 ? 'removed' : verdictOn(plan, 'old-0').message;
    };
    expect(verdictAfter(3, 239)).toMatch(/default\/web-0 has been moved several times/);
    expect([verdictAfter(3, 241), verdictAfter(2, 30), verdictAfter(3, 30, {})]).toEqual(Array(3).fill('removed'));
  });

  describe('an ordinary scale-down whose pod would keep another node', () => {
    function outcome({ home, work, own, drains = 0, settings = ON, waited = 20, age }) {
      const given = [
        group('old', { hourlyPrice: 0.2, nodes: [{ age, taints: [unneededFor(waited)] }] }),
        pod('web-0', { on: 'old-0', ...own }),
        group('home', { hourlyPrice: 0.3, nodes: 1, ...home }),
        pod('work', { on: 'home-0', cpu: '3', owner: 'Job', ...work }),
      ];
      const plan = planOf(given, settings, { memory: afterDrains(drains, 10) });
      return plan.remove.length > 0 ? 'removed' : verdictOn(plan, 'old-0');
    }

    it.each([
      ['runs only a Job', {}, /land on home-0.*cost more than this node/],
      ['still runs only a Job after nearly four hours', { waited: 239 }, /land on home-0/],
      ['runs only younger pods', { work: { owner: 'ReplicaSet', age: 239 } }, /land on home-0/],
      ['costs the same, and the pod was moved lately', { home: { hourlyPrice: 0.2 }, drains: 1 }, /moved lately/],
    ])('waits if that node %s', (_, given, message) => {
      expect(outcome(given)).toMatchObject({ state: 'unneeded', ...saying('UnneededWaiting', message) });
    });

    it.each([
      ['that node costs the same', { home: { hourlyPrice: 0.2 } }],
      ['that node costs half, though the pod was moved lately', { home: { hourlyPrice: 0.1 }, drains: 1 }],
      ['that node has no price', { home: { hourlyPrice: undefined } }],
      ['that node has a pod of four hours', { work: { owner: 'ReplicaSet', age: 240 } }],
      ['a minimum keeps that node', { home: { min: 1 } }],
      [
        'an annotation keeps that node',
        { home: { nodes: [{ annotations: { 'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'true' } }] } },
      ],
      ['it has waited for four hours', { waited: 240 }],
      ['its own node is due', { age: 2000, settings: { ...ON, 'max-node-age': '20h' } }],
      ['the pod is a Job', { own: { owner: 'Job', age: 1 } }],
      ['consolidate is off', { settings: {} }],
    ])('goes ahead if %s', (_, given) => {
      expect(outcome(given)).toBe('removed');
    });
  });

  describe('a controller’s only pod that was moved', () => {
    function afterMove(age, memory = blankMemory()) {
      const leaving = [
        group('old', { nodes: [{ taints: [unneededFor(20)] }] }),
        pod('app', { on: 'old-0', age }),
        group('home', { min: 1, nodes: 1 }),
      ];
      return { ...blankMemory(), moves: decide(leaving, ON, { memory }).memory.moves };
    }
    /** Whether a node at this price is bought for its successor, which was made some minutes after the move. */
    const buysFor = (memory, { made = 1, price = 0.4, minute = 90 }) =>
      buys([big({ age: -made }), idleBig(price)], ON, later(memory, minute));

    it('is remembered for three times as long', () => {
      const isRemembered = (days) =>
        decide(web(1), ON, later(afterMove(300), days * 24 * 60)).memory.moves !== undefined;
      expect([12, 13].map(isRemembered)).toEqual([true, false]);
    });

    // An eviction costs 0.4. After 90 minutes the move counts 0.99, which makes that 1.18, or 177 minutes of the saving.
    it('keeps its age, and costs three times as much to evict', () => {
      expect([87, 88].map((age) => buysFor(afterMove(age), {}))).toEqual([false, true]);
    });

    it('keeps its age through a second move', () => {
      const price = 0.2;
      const once = afterMove(3000);
      expect([afterMove(0, afterMove(0)), afterMove(0, once)].map((memory) => buysFor(memory, { price }))).toEqual([
        false,
        true,
      ]);
    });

    it('does not pass its age on once it has replicas', () => {
      const given = (replicas) => [big()[0], pods(replicas, 'app', { on: 'big-0', cpu: '3', age: -50 }), idleBig(0.4)];
      expect([1, 2].map((replicas) => buys(given(replicas), ON, later(afterMove(9000), 81)))).toEqual([true, false]);
    });

    it('makes a lasting home of its new node', () => {
      const given = [
        small({ nodes: 1, max: 1 }),
        pod('other', { on: 'small-0', cpu: '2500m', age: 9000 }),
        group('home', { cpu: '8', max: 1, hourlyPrice: 0.2, nodes: 1 }),
        pod('app', { on: 'home-0', cpu: '5', age: -1 }),
      ];
      expect([0, 9000].map((age) => isReplacing(planOf(given, ON, later(afterMove(age), 10))))).toEqual([false, true]);
    });

    it('does not pass its age on to a pod that came over an hour later', () => {
      expect([60, 61].map((made) => buysFor(afterMove(3000), { made, minute: 100 }))).toEqual([true, false]);
    });
  });

  it('remembers moves only while it is on, and forgets them in some days', () => {
    expect(afterDrains(1, 10, {}).moves).toBeUndefined();
    const movesAfter = (days) => decide(web(1), ON, later(afterDrains(1, 10), days * 24 * 60)).memory.moves;
    expect([4, 5].map((days) => movesAfter(days) !== undefined)).toEqual([true, false]);
  });

  it('moves no pod next to a Job, whose node will soon be empty', () => {
    const neighbour = (owner) => [
      big(),
      group('other', { cpu: '16', min: 1, max: 1, hourlyPrice: 0.8, nodes: 1 }),
      pod('work', { on: 'other-0', cpu: '9', owner }),
      small(),
    ];
    const settings = { ...ON, 'scale-down-utilization-threshold': 0.1 };
    const bought = (owner) => actionsOf(steadyPlan(neighbour(owner), settings));
    expect([bought('ReplicaSet'), bought('Job')]).toEqual([{}, { grow: { small: 1 } }]);
  });

  it('finds the fullest node when its memory is idle, among many emptier ones', () => {
    const even = repeat(10, (index) => pod(`even-${index}`, { on: `small-${index}`, cpu: '3500m', memory: '14Gi' }));
    const cores = pod('cores', { on: 'small-10', cpu: '3900m', memory: '3Gi' });
    const compute = group('compute', { memory: '4Gi', hourlyPrice: 0.14 });
    expect(verdictOn(planOf([small({ nodes: 11 }), even, cores, compute], ON), 'small-10')).toMatchObject(
      saying('Replacing', /small-10 fit on 1 node of compute/),
    );
  });

  it('carries a swap on after its first drain has spent a budget for a moment', () => {
    const old = (nodes) => [group('old', { hourlyPrice: 0.4, nodes }), pod('web-0', { on: 'old-0', cpu: '3' })];
    const fresh = (nodes) => group('new', { cpu: '8', hourlyPrice: 0.6, nodes });
    const halfway = (allowed) => [
      old(1),
      fresh([{ age: -1 }]),
      pod('web-2', { on: 'new-0', cpu: '3', age: -3 }),
      budget('pdb', 'web', allowed),
    ];
    const begun = decide([old(2), fresh(0), pod('web-1', { on: 'old-1', cpu: '3' }), budget('pdb', 'web', 1)], ON);
    const { plan, memory } = decide(halfway(0), ON, later(begun.memory, 4));
    expect([plan, planOf(halfway(1), ON, later(memory, 5))].map(actionsOf)).toEqual([{}, { remove: ['old-0'] }]);
    expect(verdictOn(planOf(halfway(0), ON, later(memory, 15)), 'old-0').state).toBe('needed');
  });

  it('looks past wasteful nodes that a minimum keeps', () => {
    const system = ['a', 'b', 'c'].map((name) => [
      group(name, { cpu: '2', min: 1, max: 1, hourlyPrice: 0.2, nodes: 1 }),
      pod(`dns-${name}`, { on: `${name}-0` }),
    ]);
    const roomy = group('big', { cpu: '12', memory: '48Gi', hourlyPrice: 0.55 });
    expect(actionsOf(planOf([system, small({ nodes: 4 }), filling('small', 4, '2500m'), roomy], ON))).toEqual({
      grow: { big: 1 },
    });
  });

  it('says so when some of the pods go to nodes that stay', () => {
    const given = [
      big(),
      pod('second', { on: 'big-0', cpu: '3' }),
      small({ min: 1, nodes: 1 }),
      filling('small', 1, '500m'),
    ];
    expect(verdictOn(steadyPlan(given, ON), 'big-0').message).toMatch(/fit on the nodes that stay and 1 node of small/);
  });

  it.each([
    ['the saving is below the threshold', [big(), small({ hourlyPrice: 0.73 })], {}],
    ['a price is unknown', [big(), small({ hourlyPrice: undefined })], {}],
    ['a pod may not be disrupted', [big({ annotations: { 'karpenter.sh/do-not-disrupt': 'true' } }), small()], {}],
    ['a budget is spent', [big(), small(), budget('pdb', 'app', 0)], {}],
    ['a pod has just arrived', [big({ age: 3 }), small()], {}],
    ['a Job would lose its work', [big({ owner: 'Job' }), small()], {}],
    [
      'the group is at its minimum',
      [group('big', { cpu: '16', min: 1, hourlyPrice: 0.8, nodes: 1 }), big()[1], small()],
      {},
    ],
    ['the cluster is at its limit', [big(), small()], { 'max-nodes-total': 1 }],
    ['it is quiet hours', [big(), small()], { 'quiet-hours': { start: '0 9 * * *', end: '0 17 * * *' } }],
    ['the disruption budget is zero', [big(), small()], { 'disruption-budget': 0 }],
  ])('does nothing when %s', (_, given, settings) => {
    const plan = planOf(given, { ...ON, ...settings });
    expect([actionsOf(plan), verdictOn(plan, 'big-0').state]).toEqual([{}, 'needed']);
  });
});
