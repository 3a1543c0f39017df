import { describe, expect, it } from 'vitest';
import { advise } from '../../../shared/explain/advice/advise.ts';
import { settingsSchema } from '../../../shared/model/settings/settings.ts';
import { HOUR, MINUTE } from '../../../shared/model/time.ts';
import { observeAll } from '../../../shared/run/observe.ts';
import { invoke, resultOf } from '../../../shared/simulation/platform.ts';
import { container, daemonSet, davit, group, node, pod, pods, repeat } from '../../support/documents.ts';
import { simulate } from '../../support/simulation.ts';
import { adviceOf, offering, on, reportOn, SCRATCH, savingsOf, workers } from './support.ts';

const filled = (nodes, each, cpu) =>
  repeat(nodes, (index) => pods(each, `app${index}`, { on: `workers-${index}`, cpu }));

describe('a setting', () => {
  it('is the mildest threshold that saves the most', () => {
    const advice = adviceOf('Setting', [workers(5), filled(5, 6, '400m')]);
    expect(advice.find(({ subject }) => subject.includes('threshold'))).toMatchObject({
      monthlySaving: 2 * 730,
      fix: 'Set scale-down-utilization-threshold: 0.65 in the config file, and deploy.',
    });
  });

  it('is none where the nodes are full', () => {
    expect(savingsOf('Setting', [workers(3), filled(3, 1, '3')])).toEqual([]);
  });

  it.each([
    ['skip-nodes-with-local-storage', { spec: SCRATCH }],
    ['skip-nodes-with-custom-controller-pods', { owner: 'Rollout' }],
  ])('is %s where that keeps a node', (name, small) => {
    expect(savingsOf('Setting', [workers(2), on(0, 'busy', '2500m'), on(1, 'small', '1', small)])).toContainEqual([
      name,
      730,
    ]);
  });

  it('is a lower least saving, for a group that is a little cheaper', () => {
    const documents = [workers(2), group('cheap', { hourlyPrice: 0.92 }), filled(2, 1, '3')];
    expect(savingsOf('Setting', documents, { consolidate: true })).toEqual([['consolidation-min-saving', 116.8]]);
  });

  it('counts the DaemonSets of the nodes that consolidation buys', () => {
    const agent = daemonSet('agent', container('agent', { cpu: '1' }));
    const agents = repeat(2, (index) =>
      pod(`agent-${index}`, { on: `workers-${index}`, cpu: '1', owner: 'DaemonSet' }),
    );
    const documents = [workers(2), group('small', { cpu: '2', hourlyPrice: 0.2 }), filled(2, 3, '1'), agent, agents];
    expect(savingsOf('Setting', documents)).toEqual([['consolidate', 584]]);
  });

  it.each([200, 50])('is estimated from a sample for consolidation on a large cluster, with room for %i', (max) => {
    const documents = [workers(200, { max: 200 }), group('cheap', { hourlyPrice: 0.5, max }), filled(200, 1, '3')];
    expect(adviceOf('Setting', documents)).toMatchObject([
      { subject: 'consolidate', monthlySaving: max * 365, isEstimate: true },
    ]);
  });
});

it('plays consolidation in a pool, with the price of each node', () => {
  const sold = (type, cpu, hourlyPrice) => ({
    ...offering(type, cpu, 16, hourlyPrice),
    allocatable: { cpu, memory: '16Gi', pods: 110 },
  });
  const vm = {
    providerID: 'aws:///zone-a/i-1',
    state: 'Running',
    type: 'large',
    zone: 'zone-a',
    capacityType: 'on-demand',
  };
  const documents = [
    davit('Pool', { offerings: [sold('large', 16, 4), sold('small', 4, 1)] }, 'general', { instances: [vm] }),
    node('n', { providerID: vm.providerID, allocatable: { cpu: '16' } }),
    pods(2, 'web', { on: 'n', cpu: '3' }),
  ];
  expect(reportOn(documents)).toMatchObject({
    advice: [{ subject: 'consolidate', monthlySaving: 1460 }],
    notes: expect.arrayContaining(['Instance types were not considered. Pools choose their own.']),
  });
});

describe('in the simulator', () => {
  const web = (replicas, cpu, more) => [{ name: 'web', replicas, requests: { cpu }, ...more }];
  const dear = { name: 'dear', size: 6, hourlyPrice: 0.4 };
  const hourlyOf = ({ cloud }) =>
    [...cloud.groups.values()].reduce((sum, { target, spec }) => sum + target * spec.hourlyPrice, 0);

  it.each([
    ['consolidate', true, { groups: [dear, { name: 'cheap', hourlyPrice: 0.25 }], apps: web(18, 1200) }],
    ['scale-down-utilization-threshold', 0.65, { groups: [dear], apps: web(36, 400) }],
  ])('real runs with %s save what was advised', async (name, value, spec) => {
    const { world, runFor } = await simulate(spec);
    await world.advance(5 * HOUR);
    const look = (ports) => observeAll(ports, new AbortController().signal);
    const seen = await resultOf(world, invoke(world, { timeLimit: MINUTE }, look));
    const { advice } = advise({ ...seen, settings: settingsSchema.parse({}) }, { lack: 'None.' });
    const { fix, monthlySaving } = advice.find(({ subject }) => subject === name);
    expect(fix).toContain(`${name}: ${value}`);

    const before = hourlyOf(world);
    await runFor(90 * MINUTE, { settings: { [name]: value, 'consolidate-after': '2m' } });
    expect((before - hourlyOf(world)) * 730).toBeCloseTo(monthlySaving);
  });
});
