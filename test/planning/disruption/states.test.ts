import { describe, expect, it } from 'vitest';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE, SECOND } from '../../../shared/model/time.ts';
import { actionsOf, findingOf, saying, verdictOn } from '../../support/actions.ts';
import {
  budget,
  deletingFor,
  drainingFor,
  filling,
  group,
  minutesAgo,
  NOW,
  pod,
  repeat,
  taint,
  unneededFor,
} from '../../support/documents.ts';
import { decide, planOf } from '../../support/planning.ts';

const remembering = (groups, more) => ({ memory: { ...blankMemory(NOW - 600 * MINUTE), groups, ...more } });

describe('an idle node', () => {
  const idle = (taints, options) => [group('w', { min: 1, nodes: [{}, { taints }], ...options }), filling('w', 1)];
  const waits = { 'scale-down-unneeded-time': '30m' };

  it('is marked first', () => {
    const plan = planOf(idle([]), waits);
    expect([plan.mark, plan.remove]).toEqual([[{ node: 'w-1' }], []]);
  });

  it('shows when its wait ends', () => {
    const plan = planOf(idle([unneededFor(12)]), waits);
    expect([plan.mark, plan.remove]).toEqual([[], []]);
    expect(verdictOn(plan, 'w-1')).toMatchObject({
      state: 'unneeded',
      until: minutesAgo(-18),
      ...saying('UnneededWaiting', /12m of 30m/),
    });
  });

  it('goes when its wait has ended, by its group’s own time too', () => {
    expect(actionsOf(planOf(idle([unneededFor(31)]), waits))).toEqual({ remove: ['w-1'] });
    expect(actionsOf(planOf(idle([unneededFor(6)], { options: { scaledownunneededtime: '5m' } }), waits))).toEqual({
      remove: ['w-1'],
    });
  });

  it.each([
    ['in the future', unneededFor(-600)],
    ['no time', taint('DeletionCandidateOfClusterAutoscaler', 'yesterday', 'PreferNoSchedule')],
  ])('is marked afresh when its mark is %s', (_, mark) => {
    const plan = planOf(idle([mark]), waits);
    expect([plan.mark, plan.remove]).toEqual([[{ node: 'w-1' }], []]);
  });

  it('is unmarked once it is needed again', () => {
    expect(planOf([idle([unneededFor(31)]), pod('big', { on: 'w-1', cpu: '3' })], waits).unmark).toEqual([
      { node: 'w-1' },
    ]);
  });

  it('stays when it is annotated, or when scale-down is off', () => {
    const annotations = { 'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'true' };
    expect(verdictOn(planOf([group('w', { nodes: [{ annotations }] })]), 'w-0')).toMatchObject(
      saying('Protected', /scale-down-disabled/),
    );
    expect(verdictOn(planOf(idle([]), { 'scale-down-enabled': false }), 'w-1').reason).toBe('ScaleDownDisabled');
  });

  it('is not judged when the running pods were not read', () => {
    const plan = planOf([idle([]), pod('new', { cpu: '3' })], {}, { snapshot: { workloads: 'NotRead' } });
    expect([actionsOf(plan), plan.mark, verdictOn(plan, 'w-1').reason]).toEqual([{}, [], 'NotChecked']);
  });
});

describe('cool-downs', () => {
  const given = [group('w', { nodes: 1 }), group('other')];
  const delay = { 'scale-down-delay-after-add': '10m' };
  const grewAt = NOW - 4 * MINUTE;

  it('hold after growth anywhere, or only in the group itself', () => {
    const plan = planOf(given, delay, remembering({ other: { grewAt } }));
    expect(verdictOn(plan, 'w-0')).toMatchObject({ until: minutesAgo(-6), ...saying('CoolingDown', /other grew/) });
    expect(
      planOf(given, { ...delay, 'scale-down-delay-type-local': true }, remembering({ other: { grewAt } })).remove,
    ).toHaveLength(1);
  });

  it('do not hold after a launch that failed', () => {
    const failures = [{ at: minutesAgo(3), reason: 'Stockout', message: 'sold out' }];
    expect(
      planOf([given[0], group('other', { failures })], delay, remembering({ other: { grewAt } })).remove,
    ).toHaveLength(1);
  });

  it('do not hold after a launch that failed, though the cloud dates the failure just before the request', () => {
    const failures = [{ at: minutesAgo(1), reason: 'Stockout', message: 'None left.' }];
    const memory = { ...blankMemory(), groups: { spot: { grewAt: NOW - MINUTE + SECOND } } };
    const documents = [group('spot', { failures }), group('w', { nodes: 1 })];
    expect(actionsOf(planOf(documents, { 'scale-down-delay-after-add': '10m' }, { memory }))).toEqual({
      remove: ['w-0'],
    });
  });

  it('hold after a removal that failed, and after memory was lost', () => {
    expect(verdictOn(planOf(given, {}, remembering({ w: { removalFailedAt: NOW - MINUTE } })), 'w-0').until).toBe(
      minutesAgo(-2),
    );
    expect(verdictOn(planOf(given, delay, { memory: blankMemory(NOW) }), 'w-0').until).toBe(minutesAgo(-10));
  });

  it('go by the newest VM when there is no memory at all', () => {
    expect(planOf(given, delay).remove).toHaveLength(1);
    expect(planOf([group('w', { nodes: [{}, { age: 3 }] })], delay).remove).toEqual([]);
  });
});

describe('a drain', () => {
  const draining = (minutes, options) => [
    group('w', { nodes: [{}, { taints: [drainingFor(minutes)] }], ...options }),
    filling('w', 1, '2200m'),
  ];
  const app = (options) => pod('app', { on: 'w-1', ...options });

  it('goes on whatever the waits, and ends when only static pods are left', () => {
    const waits = { 'scale-down-unneeded-time': '1h' };
    expect(planOf([draining(3), app()], waits).remove).toMatchObject([{ node: 'w-1', evict: ['default/app'] }]);
    expect(planOf([draining(40), app({ owner: 'Node' })], waits).remove).toMatchObject([{ node: 'w-1', evict: [] }]);
  });

  it('waits for a budget and for a grace period without giving up', () => {
    const plan = planOf([
      draining(1),
      app(),
      budget('pdb', 'app', 0),
      pod('old', { on: 'w-1', metadata: { deletionTimestamp: minutesAgo(-1) } }),
    ]);
    expect(plan.remove).toMatchObject([{ node: 'w-1', evict: [] }]);
    expect(verdictOn(plan, 'w-1')).toMatchObject({
      state: 'draining',
      until: minutesAgo(-11),
      ...saying('Draining', /1 pod to terminate.*default\/pdb/),
    });
  });

  it.each([
    ['an unmovable pod has landed', [draining(1), app({ owner: null })], 'PodWithoutController'],
    ['it takes too long', [draining(13), app()], 'DrainTimedOut'],
    ['pending pods need the room', [draining(1), pod('new', { cpu: '3' })], 'WantedByPendingPods'],
    ['its pods no longer fit elsewhere', [draining(1), app({ cpu: '1900m' })], 'NoRoomElsewhere'],
    ['the minimum was raised', [draining(1, { min: 2 })], 'AtMinimum'],
    [
      'the group is being upgraded',
      [draining(1, { status: { holds: [{ reason: 'Upgrading', blocks: 'shrink', message: 'Upgrading.' }] } })],
      'GroupHeld',
    ],
  ])('is cancelled, and buys nothing, when %s', (_, given, reason) => {
    const { plan, memory } = decide(given);
    expect(actionsOf(plan)).toEqual({ restore: ['w-1'] });
    expect(verdictOn(plan, 'w-1')).toMatchObject({ state: 'needed', ...saying(reason, /cancelled/) });
    expect(memory.resting).toEqual({ 'w-1': NOW + 5 * MINUTE });
  });

  it('is not cancelled for a pod that fits a node that stays, or for a pool that is only busy', () => {
    expect(actionsOf(planOf([draining(1), pod('new', { cpu: '1' })]))).toEqual({ remove: ['w-1'] });
    expect(
      actionsOf(planOf(draining(1, { status: { holds: [{ reason: 'Busy', blocks: 'all', message: 'Busy.' }] } }))),
    ).toEqual({ remove: ['w-1'] });
  });

  it('outlasts any number of Busy holds, and names a lasting one behind them', () => {
    const hold = (reason, message) => ({ reason, blocks: 'all', message });
    const busy = [hold('Busy', 'Deleting.'), hold('Busy', 'Updating.')];
    expect(actionsOf(planOf(draining(1, { status: { holds: busy } })))).toEqual({ remove: ['w-1'] });
    const plan = planOf(draining(1, { status: { holds: [...busy, hold('Upgrading', 'An upgrade runs.')] } }));
    expect(actionsOf(plan)).toEqual({ restore: ['w-1'] });
    expect(verdictOn(plan, 'w-1').message).toContain('An upgrade runs.');
  });

  it('is not tried again while the node rests', () => {
    const plan = planOf([group('w', { nodes: 1 })], {}, remembering({}, { resting: { 'w-0': NOW + MINUTE } }));
    expect([plan.remove, verdictOn(plan, 'w-0').reason]).toEqual([[], 'Resting']);
  });
});

describe('a node marked as deleting', () => {
  const deleting = (minutes, vm, options) =>
    group('w', { nodes: [{ taints: [drainingFor(minutes), deletingFor(minutes)], vm }], ...options });

  it('is not given to pending pods', () => {
    const plan = planOf([deleting(1, { state: 'Stopping' }), pod('new')]);
    expect(actionsOf(plan)).toEqual({ remove: ['w-0'], grow: { w: 1 } });
    expect(verdictOn(plan, 'w-0')).toMatchObject({ state: 'deleting', reason: 'Deleting' });
  });

  it('waits while a late pod is on it, and comes back once the cloud has plainly not deleted it', () => {
    const late = pod('late', { on: 'w-0', owner: null });
    expect(actionsOf(planOf([deleting(1), late]))).toEqual({});
    expect(actionsOf(planOf([deleting(11), late]))).toEqual({ restore: ['w-0'] });
  });

  it('loses the marks when its group was opted out and its VM still runs long after', () => {
    expect(planOf([deleting(5, {}, { managed: false })]).unmark).toEqual([]);
    expect(planOf([deleting(11, {}, { managed: false })]).unmark).toEqual([{ node: 'w-0' }]);
  });

  it('says when it is given back, if something holds it', () => {
    expect(verdictOn(planOf([deleting(4, {}, { min: 1 })]), 'w-0').until).toBe(minutesAgo(-6));
  });
});

describe('NotReady nodes', () => {
  const sick = (minutes) => ({ ready: false, readySince: minutes });

  it('go after their own time', () => {
    const plan = planOf([group('w', { nodes: [sick(21), sick(5), {}] }), pod('app', { on: 'w-2', cpu: '3' })]);
    expect(actionsOf(plan)).toEqual({ remove: ['w-0'] });
    expect(verdictOn(plan, 'w-1')).toMatchObject({ reason: 'UnreadyWaiting', until: minutesAgo(-15) });
  });

  it('stop all removal when they are many', () => {
    const plan = planOf([group('w', { nodes: [...repeat(4, () => sick(60)), {}] })]);
    expect(actionsOf(plan)).toEqual({});
    expect(verdictOn(plan, 'w-4').reason).toBe('ClusterUnhealthy');
    expect(findingOf(plan, 'ClusterUnhealthy').message).toMatch(/4 of 5/);
  });

  it('are left alone while they start, and while their VM stops', () => {
    const plan = planOf([group('w', { nodes: [{ ready: false, age: 2 }, { vm: { state: 'Stopping' } }] })]);
    expect([actionsOf(plan), ...plan.nodes.map(({ reason }) => reason)]).toEqual([{}, 'Starting', 'VmGone']);
  });

  it('say that they are NotReady when something else keeps them', () => {
    const plan = planOf([group('w', { min: 1, nodes: [{ ready: false, readySince: 45 }] })]);
    expect(verdictOn(plan, 'w-0')).toMatchObject(saying('AtMinimum', /NotReady for 45m.*minimum size of 1/));
  });
});
