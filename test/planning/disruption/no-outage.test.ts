import { describe, expect, it } from 'vitest';
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../../shared/model/well-known.ts';
import { actionsOf, saying, verdictOn } from '../../support/actions.ts';
import { budget, group, minutesAgo, pod, repeat, shunning, spreadOver } from '../../support/documents.ts';
import { planOf } from '../../support/planning.ts';

const busy = (on) => pod(`busy-${on}`, { on, cpu: '2200m' });
const removed = (...given) => actionsOf(planOf(...given)).remove ?? [];
const SAFE = 'cluster-autoscaler.kubernetes.io/safe-to-evict';

describe('a drain under a spread and a budget', () => {
  const given = (allowed, more, perNode = 2) => [
    group('w', { min: 2, nodes: 3 }),
    budget('web', 'web', allowed),
    repeat(3 * perNode, (i) => pod(`web-${i}`, { on: `w-${i % 3}`, spec: spreadOver('web', HOSTNAME_LABEL, more) })),
  ];

  it('is not begun if it would stall', () => {
    const plan = planOf(given(1));
    expect([actionsOf(plan), plan.mark]).toEqual([{}, []]);
    expect(verdictOn(plan, 'w-0')).toMatchObject(saying('DrainWouldStall', /default\/web-0.*default\/web allows/));
  });

  it.each([
    ['the budget lets all its pods go at once', given(2)],
    ['it has only one such pod', given(1, {}, 1)],
    ['the spread does not count a tainted node', given(1, { nodeTaintsPolicy: 'Honor' })],
    ['the skew leaves room', given(1, { maxSkew: 2 })],
  ])('is begun if %s', (_if, documents) => {
    expect(removed(documents)).toEqual(['w-0']);
  });

  it('is not begun if it would stall only at a later pod', () => {
    expect(removed(given(1, { maxSkew: 2 }, 4))).toEqual([]);
  });
});

describe('a terminating pod', () => {
  const withGrace = (minutes, annotations) => [
    group('w', { nodes: 2 }),
    busy('w-0'),
    pod('slow', { on: 'w-1', annotations, metadata: { deletionTimestamp: minutesAgo(-minutes) } }),
  ];

  it.each([
    ['is protected', 5, { [SAFE]: 'false' }, /safe-to-evict/],
    ['has do-not-disrupt', 5, { 'karpenter.sh/do-not-disrupt': 'true' }, /do-not-disrupt/],
    ['has hours of grace left', 180, {}, /time out/],
  ])('keeps its node if it %s', (_if, minutes, annotations, words) => {
    const plan = planOf(withGrace(minutes, annotations));
    expect([actionsOf(plan), verdictOn(plan, 'w-1')]).toMatchObject([{}, saying('PodStillTerminating', words)]);
    expect(plan.remove).toEqual([]);
  });

  it('does not otherwise, nor once its grace period is long over', () => {
    expect([removed(withGrace(5)), removed(withGrace(-5, { [SAFE]: 'false' }))]).toEqual([['w-1'], ['w-1']]);
  });
});

describe('replicas that prefer to be apart', () => {
  const labelSelector = { matchLabels: { app: 'db' } };
  const apart = shunning(HOSTNAME_LABEL, labelSelector);
  const oneEach = (count, spec, cpu) => repeat(count, (i) => pod(`db-${i}`, { on: `w-${i}`, spec, cpu }));

  it.each([
    [2, 0],
    [3, 0],
    [4, 0],
    [5, 2],
    [10, 7],
  ])('%i of them on as many nodes let %i go', (count, going) => {
    expect(removed([group('w', { nodes: count }), oneEach(count, apart)])).toHaveLength(going);
  });

  it('say so, also for a ScheduleAnyway spread over zones', () => {
    const nodes = ['a', 'b'].map((zone) => ({ labels: { [ZONE_LABEL]: zone } }));
    const spec = spreadOver('db', ZONE_LABEL, { whenUnsatisfiable: 'ScheduleAnyway' });
    const plan = planOf([group('w', { nodes }), oneEach(2, spec)]);
    expect(verdictOn(plan, 'w-0')).toMatchObject(saying('ReplicasWouldPileUp', /default\/db-0.*zone/));
  });

  it('move to a node that has none of them', () => {
    const given = [group('w', { nodes: 3 }), oneEach(2, apart), busy('w-1'), busy('w-2')];
    expect(removed(given)).toEqual(['w-0']);
  });

  it.each([
    ['they share a zone already', shunning(ZONE_LABEL, labelSelector)],
    ['it is other pods that they shun', shunning(HOSTNAME_LABEL, { matchLabels: { app: 'other' } })],
  ])('keep no node if %s', (_if, spec) => {
    expect(removed([group('w', { nodes: 3 }), oneEach(3, spec)])).toHaveLength(2);
  });

  it.each([3, 5])('are not piled up by a consolidation of %i nodes', (count) => {
    const large = group('large', { cpu: '16', hourlyPrice: 0.15 });
    const grown = (spec) =>
      actionsOf(
        planOf([group('w', { nodes: count, hourlyPrice: 0.1 }), large, oneEach(count, spec, '2200m')], {
          consolidate: true,
        }),
      );
    expect([grown(undefined), grown(apart)]).toEqual([{ grow: { large: 1 } }, {}]);
  });
});

describe('Jobs', () => {
  const job = (on, minutes, more) =>
    pod(`job-on-${on}`, { on, owner: 'Job', cpu: '1', age: 1000, status: { startTime: minutesAgo(minutes) }, ...more });
  const beside = (...pods) => [group('w', { nodes: 2 }), busy('w-0'), pods];
  const KEEP = { 'keep-jobs-after': '1h' };

  it('keep their node once they have run for keep-jobs-after, however long they were pending', () => {
    expect(verdictOn(planOf(beside(job('w-1', 61)), KEEP), 'w-1')).toMatchObject(saying('LongRunningJob', /1h1m/));
    expect(removed(beside(job('w-1', 59)), KEEP)).toEqual(['w-1']);
  });

  it('do not without the setting, or when safe to evict', () => {
    const safe = job('w-1', 900, { annotations: { [SAFE]: 'true' } });
    expect([removed(beside(job('w-1', 900))), removed(beside(safe), KEEP)]).toEqual([['w-1'], ['w-1']]);
  });

  it.each([
    [900, 60, 'w-1'],
    [60, 900, 'w-0'],
  ])('that have run for %i and %i minutes lose node %s', (first, second, going) => {
    expect(removed([group('w', { nodes: 2 }), job('w-0', first), job('w-1', second)])).toEqual([going]);
  });
});
