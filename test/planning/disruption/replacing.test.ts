import { describe, expect, it } from 'vitest';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { actionsOf, saying, verdictOn } from '../../support/actions.ts';
import { davit, filling, group, minutesAgo, NOW, pod, repeat, vmId } from '../../support/documents.ts';
import { decide, planOf } from '../../support/planning.ts';

const small = (options) => group('small', { hourlyPrice: 0.2, ...options });
const later = (memory, minutes = 2) => ({ memory, now: NOW + minutes * MINUTE });

describe('rotation', () => {
  const AGED = { 'max-node-age': '5h' };
  const old = [{ age: 600 }, { age: 700 }];

  it('replaces the oldest node first, one at a time, new before old', () => {
    const { plan, memory } = decide([group('w', { nodes: old }), filling('w', 2)], AGED);
    expect([actionsOf(plan), verdictOn(plan, 'w-1')]).toMatchObject([
      { grow: { w: 1 } },
      saying('Replacing', /11h40m old/),
    ]);
    expect(
      actionsOf(planOf([group('w', { nodes: old, vms: [{ age: 0 }] }), filling('w', 2)], AGED, later(memory))),
    ).toEqual({});
    expect(
      actionsOf(planOf([group('w', { nodes: [...old, { age: -1 }] }), filling('w', 2)], AGED, later(memory))),
    ).toEqual({ remove: ['w-1'] });
  });

  it('replaces an outdated node only when told to, also an idle one that the minimum keeps', () => {
    const given = [group('w', { min: 1, launchConfig: 'v2', nodes: [{ vm: { launchConfig: 'v1' } }] })];
    expect(actionsOf(planOf(given))).toEqual({});
    expect(actionsOf(planOf(given, { 'rotate-outdated-nodes': true }))).toEqual({ grow: { w: 1 } });
  });

  it('lets no other node go on the strength of a VM that was bought above the minimum', () => {
    const given = (vms) => [group('w', { min: 2, nodes: [{ age: 700 }, { age: 100 }], vms }), filling('w', 1)];
    const settings = { ...AGED, 'scale-down-unneeded-time': '0s', 'scale-down-delay-after-add': '0s' };
    const { plan, memory } = decide(given([]), settings);
    const next = planOf(given([{ age: 0 }]), settings, later(memory));
    expect([actionsOf(plan), actionsOf(next), verdictOn(next, 'w-1').reason]).toEqual([
      { grow: { w: 1 } },
      {},
      'AtMinimum',
    ]);
  });

  it('counts the quota that VMs which were only asked for will take', () => {
    const metered = { quotaUse: { cores: 4 } };
    const given = (limit) => [
      group('w', { nodes: old, ...metered }),
      filling('w', 2),
      group('other', { target: 1, max: 1, ...metered }),
      davit('Quota', { used: 8, limit }, 'cores'),
    ];
    expect(verdictOn(planOf(given(12), AGED), 'w-1')).toMatchObject(saying('NoReplacement', /4 more asked for/));
    expect(actionsOf(planOf(given(16), AGED))).toEqual({ grow: { w: 1 } });
  });

  it('begins no replacement at the minimum while the group cannot be grown for it', () => {
    const given = [group('w', { min: 2, nodes: [{ age: 700 }, { age: 100 }], target: 3 })];
    const write = { kind: 'withdraw', from: 3, to: 2, at: NOW };
    const { plan, memory } = decide(given, AGED, { memory: { ...blankMemory(), groups: { w: { write } } } });
    expect([verdictOn(plan, 'w-0'), memory.replacing]).toEqual([
      expect.objectContaining(saying('NoReplacement', /does not show Davit’s change/)),
      {},
    ]);
  });

  it('says so when there is no room for the new node', () => {
    const plan = planOf([group('w', { max: 2, nodes: old }), filling('w', 2)], AGED);
    expect([plan.grow, verdictOn(plan, 'w-1')]).toMatchObject([[], saying('NoReplacement', /maximum size of 2/)]);
  });
});

describe('an interruption', () => {
  const ON = { 'drain-on-interruption': true, 'disruption-budget': 0 };
  const spot = (options) => [group('spot', { nodes: 1, hourlyPrice: 0.05, ...options }), filling('spot', 1, '3')];
  const notified = (given, settings, more) =>
    decide(given, settings, { notices: [{ providerID: vmId('spot', 0), kind: 'Spot' }], ...more });

  it('is drained at once, and replaced in the same run away from its group', () => {
    const { plan, memory } = notified([spot(), small()], ON);
    expect([actionsOf(plan), plan.pods, verdictOn(plan, 'spot-0').reason]).toEqual([
      { remove: ['spot-0'], grow: { small: 1 } },
      [],
      'Interrupted',
    ]);
    expect(actionsOf(planOf([spot(), small({ target: 1 })], ON, later(memory, 1)))).toEqual({ remove: ['spot-0'] });
  });

  it('is replaced in its own group when no other fits, or the minimum needs it', () => {
    expect(notified([spot(), small({ cpu: '2' })], ON).plan.grow).toMatchObject([{ group: 'spot', to: 2 }]);
    expect(notified([spot({ min: 1 }), small()], ON).plan.grow).toMatchObject([{ group: 'spot', to: 2 }]);
  });

  it('leaves a pod that may not be evicted running', () => {
    expect(notified([spot(), pod('bare', { on: 'spot-0', owner: null })], ON).plan.remove).toMatchObject([
      { evict: ['default/spot-load-0'] },
    ]);
  });

  it('moves nothing unless it is turned on', () => {
    expect(actionsOf(notified([spot(), small()], {}).plan)).toEqual({});
  });

  it('keeps consolidation from going straight back', () => {
    const { memory } = notified([spot(), small()], ON);
    const fallen = [group('spot', { hourlyPrice: 0.05 }), small({ nodes: 1 }), filling('small', 1, '3')];
    expect([20, 31].map((minutes) => actionsOf(planOf(fallen, { consolidate: true }, later(memory, minutes))))).toEqual(
      [{}, { grow: { spot: 1 } }],
    );
  });
});

describe('budgets for removals by choice', () => {
  const idle = [group('w', { nodes: [...repeat(9, () => ({})), { ready: false, readySince: 30 }] })];

  it.each([
    [3, 3],
    ['25%', 3],
    [0, 1],
  ])('of %j let %i go, a NotReady node always among them', (most, removals) => {
    const plan = planOf(idle, { 'disruption-budget': most });
    expect([plan.remove.length, plan.remove.at(-1).node]).toEqual([removals, 'w-9']);
  });

  it('hold in quiet hours, and say until when', () => {
    const plan = planOf(idle, {
      'quiet-hours': { start: '0 6 * * *', end: '0 8 * * *', timezone: 'America/New_York' },
    });
    expect([actionsOf(plan), verdictOn(plan, 'w-0')]).toMatchObject([
      { remove: ['w-9'] },
      { reason: 'QuietHours', until: minutesAgo(-60) },
    ]);
  });
});

it('prices the cluster, the plan and each blocker, and guesses nothing', () => {
  const given = [
    small({ nodes: 4 }),
    filling('small', 1),
    pod('a', { on: 'small-1', owner: null }),
    pod('b', { on: 'small-2', owner: null }),
    group('free', { min: 1, nodes: 1 }),
  ];
  expect(planOf(given).cost).toEqual({
    currency: 'USD',
    hourly: 0.8,
    afterPlan: 0.6,
    unpricedNodes: 1,
    blockers: [{ reason: 'PodWithoutController', nodes: 2, hourly: 0.4 }],
  });
  expect(planOf([group('free', { nodes: 1 })]).cost).toBeUndefined();
});
