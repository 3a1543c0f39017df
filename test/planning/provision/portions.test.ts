// What a plan does when its work is more than max-planning-steps allows. A low limit lets small clusters show it.
import { describe, expect, test } from 'vitest';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../../shared/model/well-known.ts';
import { memoryText, openMemory } from '../../../shared/run/memory-text.ts';
import {
  awayFrom,
  beside,
  drainingFor,
  filling,
  group,
  labelIn,
  NOW,
  pod,
  pods,
  repeat,
  spreadOver,
  unneededFor,
} from '../../support/documents.ts';
import { decide, planOf } from '../../support/planning.ts';
import { addedBy, verdictOf } from './helpers.ts';

const LOW = { 'max-planning-steps': 200_000 };
const roomy = group('w', { cpu: '16', memory: '64Gi', max: 5000 });
const manyGroups = repeat(30, (i) => group(`g${i}`, { cpu: `${4 + i}`, zone: `z${i % 3}`, max: 500 }));
const unlike = (count, more, app = 'p') =>
  repeat(count, (i) => pod(`${app}-${i}`, { app: `${app}${i}`, cpu: `${500 + i}m`, ...more?.(i) }));
const hopeless = (count) => unlike(count, (i) => ({ spec: { priority: 100, nodeSelector: { tier: `t${i}` } } }), 'odd');
const onPort80 = { ports: [{ containerPort: 80, hostPort: 80 }] };
/** Anti-affinity to the apps `x0`, `x1`, ..., in terms of `each` apps. */
const avoiding = (count, each) => {
  const terms = repeat(count, (term) => ({
    labelSelector: {
      matchExpressions: [{ key: 'app', operator: 'In', values: repeat(each, (i) => `x${term * each + i}`) }],
    },
    topologyKey: HOSTNAME_LABEL,
  }));
  return { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } } };
};
const inZones = (zones) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: labelIn(ZONE_LABEL, ...zones) } },
});

const podsWith = (plan, wanted) => plan.pods.filter(({ reason }) => reason === wanted).flatMap((each) => each.pods);
const reasonsOf = (entries) => entries.map(({ reason }) => reason);

/** The plans of runs a minute apart, each with the stored memory of the last. */
function plansOver(runs, given, settings = LOW) {
  let memory = blankMemory();
  return repeat(runs, (run) => {
    const now = NOW + run * MINUTE;
    const decision = decide(typeof given === 'function' ? given(run) : given, settings, { memory, now });
    ({ memory } = openMemory(memoryText(decision.memory), now));
    return decision.plan;
  });
}

describe('pending pods that are too much work', () => {
  test.each(
    Object.entries({
      'unlike pods and many groups': [manyGroups, unlike(600)],
      'a host port for each node': [roomy, unlike(600, () => onPort80)],
      'pods that avoid each other': [roomy, unlike(600, () => ({ app: 'solo', spec: awayFrom('solo') }))],
      'pods that follow others': [roomy, unlike(600, (i) => ({ spec: i % 2 ? beside(`p${i - 1}`) : {} }))],
      'pods that spread': [manyGroups, unlike(300, (i) => ({ spec: spreadOver(`p${i}`, ZONE_LABEL) }))],
      'a resource for each pod': [roomy, unlike(600, (i) => i % 2 && { requests: { [`example.com/r${i}`]: '1' } })],
      'ranges of host ports': [
        roomy,
        unlike(100, (i) => ({ ports: repeat(300, (n) => ({ containerPort: n + 1, hostPort: 300 * i + n + 1 })) })),
      ],
      'many terms': [manyGroups, unlike(40, () => ({ spec: avoiding(100, 9) }))],
      'long terms': [manyGroups, unlike(20, (own) => ({ spec: inZones(repeat(5000 + own, (i) => `z${i}`)) }))],
    }),
  )('%s: some get a node, and the rest are told to wait', (_, given) => {
    const plan = planOf(given, LOW);
    const [served, deferred] = [podsWith(plan, 'TriggeredGrowth'), podsWith(plan, 'NotPlannedYet')];
    expect(plan.grow).not.toEqual([]);
    expect(deferred).not.toEqual([]);
    expect(plan.pods.flatMap((verdict) => verdict.pods)).toHaveLength(given[1].length);
    expect(plan.findings).toMatchObject([
      { reason: 'PlanningLimitReached', message: expect.stringContaining(` ${deferred.length} `) },
    ]);
    expect(served).not.toEqual([]);
  });

  test('the tries of other portions leave nothing behind', () => {
    const given = [group('w', { nodes: 5, min: 5, max: 5000 }), unlike(600, () => onPort80)];
    const plan = planOf(given, LOW);
    expect(podsWith(plan, 'FitsExistingNode')).toHaveLength(5);
    expect(addedBy(plan)).toEqual({ w: podsWith(plan, 'TriggeredGrowth').length });
  });

  test('the highest priorities go first, in whatever order the pods are listed', () => {
    const waiting = unlike(600, (i) => ({ ...onPort80, spec: { priority: i } }));
    const plan = planOf([roomy, waiting], LOW);
    const served = podsWith(plan, 'TriggeredGrowth');
    expect(new Set(served)).toEqual(new Set(repeat(served.length, (i) => `default/p-${599 - i}`)));
    expect(planOf([roomy, waiting.toReversed()], LOW)).toEqual(plan);
  });

  test('pods that fit nowhere do not starve those behind them', () => {
    const plans = plansOver(8, [manyGroups, hopeless(1000), pod('web')]);
    expect(verdictOf(plans[0], 'web').reason).toBe('NotPlannedYet');
    expect(plans.map((plan) => verdictOf(plan, 'web').reason)).toContain('TriggeredGrowth');
    expect(new Set(plans.flatMap((plan) => podsWith(plan, 'NoGroupCanHelp'))).size).toBe(1000);
  });

  test.each([1000, 100])('a new pod of priority %i does not wait for the turns of older ones of 100', (priority) => {
    const urgent = pod('urgent', { age: -0.5, spec: { priority } });
    const [, second] = plansOver(2, (run) => [manyGroups, hopeless(1000), run > 0 ? urgent : []]);
    expect(verdictOf(second, 'urgent').reason).toBe('TriggeredGrowth');
  });

  test('a pod that alone is too much work comes after the others of its priority, and is planned in its turn', () => {
    const heavy = pod('a', { spec: inZones(repeat(80_000, (i) => `z${i}`)) });
    const [first, second] = plansOver(2, [manyGroups, heavy, pods(40, 'web')]);
    expect(podsWith(first, 'NotPlannedYet')).toEqual(['default/a']);
    expect(verdictOf(second, 'a').reason).toBe('TriggeredGrowth');
  });

  test('a nomination that cannot come true is seen through, unless that is too much work', () => {
    const nominee = pod('nominee', {
      spec: inZones(repeat(20_000, (i) => `z${i}`)),
      status: { nominatedNodeName: 'w-0' },
    });
    const given = [group('w', { nodes: 1 }), nominee];
    expect(verdictOf(planOf(given), 'nominee').reason).toBe('NoGroupCanHelp');
    expect(verdictOf(planOf(given, { 'max-planning-steps': 10_000 }), 'nominee').reason).toBe('FitsExistingNode');
  });

  test('nothing of it is remembered once all pods can be planned', () => {
    const { memory } = decide([manyGroups, hopeless(1000)], LOW);
    expect(memory.plannedUpTo).toBeDefined();
    expect(decide([manyGroups, pod('web')], LOW, { memory }).memory.plannedUpTo).toBeUndefined();
  });

  test('pods that fit nowhere are told so even when there are no steps left to say why', () => {
    const plan = planOf([roomy, hopeless(300)], LOW);
    expect(podsWith(plan, 'NoGroupCanHelp')).toHaveLength(300);
    expect(plan.pods.filter(({ groups }) => groups.length === 0)).toMatchObject([
      { message: expect.stringMatching(/steps ran out/) },
    ]);
    expect(plan.pods.some(({ groups }) => groups[0]?.reason === 'DoesNotFit')).toBe(true);
  });

  test('a pod whose selectors are too large is refused under a stated limit, and holds up no other', () => {
    const plan = planOf([
      roomy,
      pod('odd', { spec: avoiding(1, 1000) }),
      pod('large', { spec: avoiding(1, 999) }),
      pod('web'),
    ]);
    expect(verdictOf(plan, 'odd')).toMatchObject({
      reason: 'CannotJudge',
      message: expect.stringMatching(/1001 .* 1000/),
    });
    expect(podsWith(plan, 'TriggeredGrowth')).toEqual(['default/large', 'default/web']);
  });

  test('the terms of such a pod bind others once it runs', () => {
    const given = [group('w', { nodes: 1 }), pod('odd', { on: 'w-0', spec: avoiding(1, 1000) }), pod('x500')];
    expect(addedBy(planOf(given))).toEqual({ w: 1 });
  });
});

test.each(
  Object.entries({
    '30,000 pods of a few kinds': () => repeat(10, (i) => pods(3000, `app${i}`, { cpu: `${100 + 50 * i}m` })),
    '5,000 unlike Jobs': () =>
      unlike(5000, (i) => ({ owner: 'Job', cpu: `${200 + ((i * 37) % 3001)}m`, memory: `${256 + i}Mi` })),
  }),
)('%s are planned whole, with a third of the usual steps', { timeout: 60_000 }, (_, build) => {
  const plan = planOf([roomy, build()], { 'max-planning-steps': 10_000_000 });
  expect(reasonsOf(plan.pods)).toEqual(['TriggeredGrowth']);
});

describe('while pods wait to be planned', () => {
  const overdue = group('late', { vms: [{ age: 30 }] });
  const given = [group('w', { nodes: [{ taints: [unneededFor(20)] }, { taints: [drainingFor(1)] }, {}] }), overdue];

  test('no node goes, no drain goes on, and no VM is given up', () => {
    const plan = planOf([given, manyGroups, hopeless(1000)], LOW);
    expect(plan).toMatchObject({ remove: [], mark: [], unmark: [], reap: [], restore: [{ node: 'w-1' }] });
    expect(reasonsOf(plan.nodes)).toEqual(['NotChecked', 'NotChecked', 'NotChecked']);
    expect(reasonsOf(plan.instances)).toEqual(['NotReaped']);
  });

  test('all of which happens once they are', () => {
    const plan = planOf([given, manyGroups, hopeless(1000)]);
    expect([plan.remove.length, plan.reap.length]).toEqual([3, 1]);
  });

  test('the same holds for pods that the scheduler has not tried yet', () => {
    const untried = unlike(600, () => ({ ...onPort80, status: { conditions: [] } }));
    const full = [
      group('busy', { nodes: 200 }),
      repeat(200, (i) => pod(`run-${i}`, { on: `busy-${i}`, owner: null, ...onPort80 })),
    ];
    const spare = group('w', { nodes: 1, cpu: '100m' });
    expect(planOf([full, spare, untried]).remove).toMatchObject([{ node: 'w-0' }]);
    expect(planOf([full, spare, untried], LOW).remove).toEqual([]);
  });
});

describe('nodes that are too much work to check', () => {
  // Each pod is tried on every other node before its own is found needed. The last two in line can go.
  const given = [
    group('w', { nodes: 150, max: 500, hourlyPrice: 1 }),
    unlike(150, (i) => ({ ...onPort80, on: `w-${i}` })),
    group('cheap', { nodes: 2, hourlyPrice: 0.1, cpu: '400m' }),
    pod('small', { on: 'cheap-0' }),
  ];

  test('stay, and say so, while an empty node still goes', () => {
    const plan = planOf(given, LOW);
    expect(plan.nodes.find(({ reason }) => reason === 'NotChecked').message).toMatch(/max-planning-steps/);
    expect(plan.remove.map(({ node }) => node)).toContain('cheap-1');
  });

  test('do not hide a node that can go for ever', () => {
    const removed = plansOver(12, given).map(({ remove }) => remove.some(({ node }) => node === 'cheap-0'));
    expect(new Set(removed)).toEqual(new Set([true, false]));
  });

  test('are not replaced on the strength of a plan that was cut short', () => {
    const dear = [
      group('dear', { nodes: 1, hourlyPrice: 1 }),
      filling('dear', 1),
      group('cheap', { hourlyPrice: 0.1 }),
    ];
    expect(addedBy(planOf(dear, { consolidate: true }))).toEqual({ cheap: 1 });
    expect(addedBy(planOf(dear, { consolidate: true, 'max-planning-steps': 1000 }))).toEqual({});
  });
});
