import { describe, expect, it } from 'vitest';
import { budget, drainingFor, group, pod, pods, repeat } from '../../support/documents.ts';
import { adviceOf, on, PINNED, reportOn, SCRATCH, savingsOf, workers } from './support.ts';

/** Node 0 is busy, and has room for the one small pod of node 1. */
const pair = (small, more = {}) => [workers(2, more), on(0, 'busy', '2500m'), on(1, 'small', '1', small)];
const PROTECTED = { annotations: { 'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'true' } };

describe('a blocker', () => {
  const both = { ...PINNED, 'karpenter.sh/do-not-disrupt': 'true' };
  it.each([
    ['PodNotSafeToEvict', pair({ annotations: PINNED }), {}, 'safe-to-evict from the pods of ReplicaSet default/small'],
    ['PodNotSafeToEvict', pair({ annotations: both }), {}, 'safe-to-evict and karpenter.sh/do-not-disrupt from'],
    ['PodWithoutController', pair({ owner: null }), {}, 'annotate pod default/small-0'],
    ['PodHasLocalStorage', pair({ spec: SCRATCH }), {}, 'safe-to-evict-local-volumes=tmp'],
    ['BudgetSpent', [pair(), budget('strict', 'small', 0)], {}, 'budget default/strict allow one eviction'],
    ['BudgetsOverlap', [pair(), budget('a', 'small', 1), budget('b', 'small', 1)], {}, 'narrow default/b'],
    ['Protected', pair({}, { nodes: [{}, PROTECTED] }), {}, 'scale-down-disabled from node workers-1'],
    ['AtMinimum', pair({}, { min: 2 }), {}, 'Lower the minimum of group workers to 1.'],
    ['NotManaged', pair({}, { managed: false }), {}, 'Opt group workers in'],
    ['ScaleDownDisabled', pair(), { 'scale-down-enabled': false }, 'Turn scale-down-enabled on.'],
    ['TooFewReplicas', pair(), { 'min-replica-count': 2 }, 'min-replica-count'],
    ['AtClusterMinimum', pair(), { 'cores-total': '8:100' }, 'cores-total'],
    ['LongRunningJob', pair({ owner: 'Job' }), { 'keep-jobs-after': '1h' }, 'keep-jobs-after'],
    ['HoldsHeadroom', pair(), { headroom: [{ pods: 1, requests: { cpu: 2 } }] }, 'headroom'],
  ])('%s is worth the node that it keeps', (subject, documents, settings, fix) => {
    expect(adviceOf('Blocker', documents, settings)).toMatchObject([
      { subject, monthlySaving: 730, fix: expect.stringContaining(fix) },
    ]);
  });

  it('is not advised where its pod has nowhere to go', () => {
    expect(reportOn([workers(2), on(0, 'busy', '3500m'), on(1, 'small', '1', { annotations: PINNED })]).advice).toEqual(
      [],
    );
  });

  it('is not advised where another node goes in its place', () => {
    const report = reportOn([workers(2), on(0, 'free', '1'), on(1, 'small', '1', { annotations: PINNED })]);
    expect(report).toMatchObject({ advice: [], monthlyCost: { now: 1460, settled: 730 } });
  });

  it('is worth only the nodes that can go, of all that it keeps', () => {
    const replicas = repeat(6, (index) => pod(`db-${index}`, { on: `workers-${index}`, cpu: '900m' }));
    expect(savingsOf('Blocker', [workers(6), replicas, budget('db', 'db', 0)])).toEqual([['BudgetSpent', 4 * 730]]);
  });

  it('is found where it binds only once other nodes have gone', () => {
    const [advice] = adviceOf('Blocker', [workers(5, { min: 3 }), on(0, 'busy', '3')]);
    expect(advice).toMatchObject({ monthlySaving: 2 * 730, fix: 'Lower the minimum of group workers to 1.' });
  });

  it('is no minimum that AKS does not allow', () => {
    const system = group('system', {
      nodes: 3,
      min: 3,
      hourlyPrice: 1,
      labels: { 'kubernetes.azure.com/mode': 'system' },
    });
    expect(savingsOf('Blocker', [system])).toEqual([['AtMinimum', 2 * 730]]);
  });

  it.each([
    ['a young system pod', pair({ namespace: 'kube-system', age: 5 }), {}],
    ['a drain under way', pair({}, { nodes: [{}, { taints: [drainingFor(1)] }] }), {}],
    ['a group’s own wait', pair({}, { options: { scaledownunneededtime: '3h' } }), {}],
    ['quiet hours', pair(), { 'quiet-hours': { start: '0 9 * * *', end: '0 17 * * *' } }],
  ])('is not %s, which ends by itself', (_, documents, settings) => {
    expect(reportOn(documents, settings)).toMatchObject({ advice: [], monthlyCost: { settled: 730 } });
  });

  it('saves a cheaper node where consolidation is on', () => {
    const documents = [workers(1), group('cheap', { hourlyPrice: 0.6 }), on(0, 'app', '3', { annotations: PINNED })];
    expect(savingsOf('Blocker', documents, { consolidate: true })).toEqual([['PodNotSafeToEvict', 292]]);
    expect(savingsOf('Blocker', documents)).toEqual([]);
  });
});

describe('several blockers', () => {
  it('on one node are one piece of advice', () => {
    const [advice, ...others] = adviceOf('Blocker', [pair({ spec: SCRATCH }), budget('strict', 'small', 0)]);
    expect([advice.subject, advice.monthlySaving, others]).toEqual(['BudgetSpent and PodHasLocalStorage', 730, []]);
    expect(advice.message).toContain('lifted together');
    expect(advice.fix).toMatch(/local-volumes=tmp.*default\/strict/);
  });

  it('that want the same room each get its worth, and are said not to add up', () => {
    const small = (index) => on(index, `small${index}`, '1800m', { annotations: PINNED });
    const { advice, notes } = reportOn([workers(2), small(0), small(1)]);
    expect(advice.map(({ monthlySaving }) => monthlySaving)).toEqual([730, 730]);
    expect(notes[0]).toContain('do not add up');
  });

  it('are advised without one that adds nothing to them', () => {
    const tied = { annotations: PINNED, spec: { nodeSelector: { 'kubernetes.io/hostname': 'workers-2' } } };
    const documents = [
      workers(3),
      on(0, 'busy', '2500m'),
      on(1, 'small', '1', { spec: SCRATCH }),
      on(2, 'tied', '1900m', tied),
    ];
    const advice = adviceOf('Blocker', [documents, budget('strict', 'small', 0)]);
    expect(advice.map(({ subject }) => subject)).toEqual(['BudgetSpent and PodHasLocalStorage']);
  });
});

describe('the settled cost', () => {
  it('has the nodes that pending pods buy, once, whether or not they are on their way', () => {
    const waiting = pods(3, 'web', { cpu: '3' });
    expect(reportOn([workers(0), waiting]).monthlyCost).toEqual({ now: 0, settled: 2190 });
    expect(reportOn([workers(0, { target: 3, vms: [{ age: 1 }] }), waiting]).monthlyCost.settled).toBe(2190);
  });

  it('is that of a cluster that is awake', () => {
    const schedules = [{ start: '0 9 * * *', end: '0 17 * * *', sleep: 'all' }];
    expect(reportOn([workers(1), on(0, 'app', '3')], { schedules }).monthlyCost.settled).toBe(730);
  });

  it('says which prices are missing', () => {
    expect(reportOn([group('workers', { nodes: 2 })]).notes).toEqual([expect.stringContaining('No group has a price')]);
    expect(reportOn([workers(1), group('old', { nodes: 2, min: 2 })]).notes).toContain(
      '2 nodes have no price, so what could be saved there is missing. Give old one with the setting hourly-price.',
    );
  });

  it('warns of dollars among prices in another currency', () => {
    const euros = { cloud: 'aws', currency: 'eur' };
    expect(reportOn(pair(), euros)).toMatchObject({
      currency: 'EUR',
      notes: [expect.stringContaining('not converted'), expect.anything()],
    });
    expect(reportOn(pair(), { ...euros, 'hourly-price': 'workers=2' }).notes).toHaveLength(1);
  });
});
