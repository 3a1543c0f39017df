import { describe, expect, it } from 'vitest';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { withinPrice } from '../../../shared/planning/provision/growth.ts';
import { planUninstall } from '../../../shared/planning/uninstall.ts';
import { group, NOW, pod, taint, unneededFor, vmId } from '../../support/documents.ts';
import { inputOf, planOf } from '../../support/planning.ts';
import { launched, offering, pool } from '../../support/pools.ts';

const [SMALL, TWIN, DEAR, LARGE] = [
  offering('small', 2, 8, 0.1),
  offering('twin', 2, 8, 0.11),
  offering('dear', 2, 8, 0.14),
  offering('large', 4, 16, 0.2),
];
const ALL = [SMALL, TWIN, DEAR, LARGE];
const UNREGISTERED = taint('davit/unregistered', '', 'NoExecute');

it('removes the dearest idle node first, and prices that', () => {
  const plan = planOf([pool('p', ALL, { nodes: [{ of: SMALL }, { of: LARGE }] })], { 'max-scale-down-parallelism': 1 });
  expect(plan).toMatchObject({ remove: [{ node: 'p-1', group: 'p' }], cost: { hourly: 0.3, afterPlan: 0.1 } });
});

it('lets an empty node go although the pool grows, and holds back one with pods', () => {
  const nodes = [{ of: SMALL }, { of: SMALL }, { of: SMALL, age: 5 }, { of: SMALL }];
  const running = [pod('light', { on: 'p-1' }), pod('busy', { on: 'p-3', cpu: '1' })];
  const plan = planOf([pool('p', ALL, { nodes }), running, pod('big', { cpu: '3' })], {
    'scale-down-delay-after-add': '10m',
  });
  expect(plan.remove.map(({ node }) => node)).toEqual(['p-0']);
  expect(plan.nodes.slice(1, 3).map(({ reason }) => reason)).toEqual(['CoolingDown', 'CoolingDown']);
});

it('with consolidate lets an empty node go after a minute, but no node with pods and none of a group', () => {
  const taints = [unneededFor(2)];
  const nodes = [{ of: SMALL, taints }, { of: SMALL, taints }, { of: LARGE }];
  const given = [
    pool('p', ALL, { nodes }),
    group('w', { nodes: [{ taints }] }),
    pod('light', { on: 'p-1' }),
    pod('busy', { on: 'p-2', cpu: '3' }),
  ];
  const removed = (settings) =>
    planOf(given, { 'scale-down-unneeded-time': '10m', ...settings }).remove.map(({ node }) => node);
  expect(removed({ consolidate: true })).toEqual(['p-0']);
  expect(removed({ consolidate: true, 'consolidate-empty-after': '5m' })).toEqual([]);
  expect(removed({})).toEqual([]);
});

it('consolidates onto a cheaper type, and names only those that keep most of the saving', () => {
  const given = [pool('p', ALL, { nodes: [{ of: LARGE }] }), pod('web', { on: 'p-0', cpu: '1' })];
  const [launch] = planOf(given, { consolidate: true }).launch;
  expect(launch.offerings.map(({ type }) => type)).toEqual(['small', 'twin']);
  expect(planOf(given, { consolidate: true, prepaid: { type: 'large', count: 1 } }).launch).toEqual([]);
});

it('prices an eviction from a spot node at its type’s price on demand', () => {
  const spot = [SMALL, LARGE].map((each) => ({ ...each, capacityType: 'spot', hourlyPrice: each.hourlyPrice / 4 }));
  const web = pod('web', { on: 'p-0', cpu: '1', age: 120 });
  const launchedWith = (others) =>
    launched(planOf([pool('p', [...spot, ...others], { nodes: [{ of: spot[1] }] }), web], { consolidate: true }));
  expect([[], [LARGE]].map(launchedWith)).toEqual([['1 small spot in zone-a'], []]);
});

it('still launches all of a lot or none once its dearer offerings are dropped', () => {
  const lots = [{ count: 2, atomic: true, offerings: [SMALL, TWIN, DEAR] }];
  expect(withinPrice([{ lots }], 0.2)).toEqual([{ lots: [{ count: 2, atomic: true, offerings: [SMALL, TWIN] }] }]);
});

it('consolidates within its limit, counting the old nodes until they have gone', () => {
  const launchedWithin = (cpu) =>
    launched(
      planOf([pool('p', ALL, { limits: { cpu }, nodes: [{ of: LARGE }] }), pod('web', { on: 'p-0', cpu: '1' })], {
        consolidate: true,
      }),
    );
  expect(['5', '6'].map(launchedWithin)).toEqual([[], ['1 small on-demand in zone-a']]);
});

it('rotates an outdated node onto what its pods need', () => {
  const nodes = [{ of: LARGE, vm: { launchConfig: 'old' } }];
  const given = [pool('p', ALL, { nodes, launchConfig: 'new' }), pod('web', { on: 'p-0', cpu: '1' })];
  expect(launched(planOf(given, { 'rotate-outdated-nodes': true }))).toEqual(['1 small on-demand in zone-a']);
});

describe('a due node, once the back-offs have ended', () => {
  const SPOT = ALL.map((each) => ({ ...each, capacityType: 'spot', hourlyPrice: each.hourlyPrice / 4 }));
  /** Each failure is an offering's key, how many minutes ago it failed, and why. */
  function launchedAfter(offerings, failures, nodes = []) {
    const entries = failures.map(([key, minutes, reason = 'Stockout']) => {
      const failedAt = NOW - minutes * MINUTE;
      return [key, { reason, message: 'Failed.', level: 1, failedAt, until: failedAt + 5 * MINUTE }];
    });
    const memory = { ...blankMemory(), groups: { p: { offeringBackoffs: Object.fromEntries(entries) } } };
    const given = [
      pool('p', offerings, { nodes: [{ of: LARGE }, ...nodes] }),
      pod('web', { on: 'p-0', cpu: '1' }),
      nodes.map((_, index) => pod(`bare-${index}`, { on: `p-${index + 1}`, cpu: '2', owner: null })),
    ];
    return launched(planOf(given, { 'max-node-age': '5h' }, { memory }));
  }
  const SOLD_OUT = [
    ['small/zone-a/spot', 62],
    ['twin/zone-a/spot', 31],
  ];

  it('passes over the offering that was sold out', () => {
    expect(launchedAfter([...SPOT, ...ALL], SOLD_OUT.slice(0, 1))).toEqual(['1 twin spot in zone-a']);
  });

  it('goes on-demand after two spot stock-outs, unless a spot VM has come since', () => {
    expect(launchedAfter([...SPOT, ...ALL], SOLD_OUT)).toEqual(['1 small on-demand in zone-a']);
    const since = [{ of: SPOT[2], age: 20 }];
    expect(launchedAfter([...SPOT, ...ALL], SOLD_OUT, since)).toEqual(['1 dear spot in zone-a']);
  });

  it('passes over the type that never joined, even if only its pool will do', () => {
    expect(launchedAfter(ALL, [['small/*/*', 31, 'NeverJoined']])).toEqual(['1 twin on-demand in zone-a']);
  });

  it('takes turns among offerings that have all failed, and tries the only one again', () => {
    const failures = [
      ['small/zone-a/on-demand', 31],
      ['large/zone-a/on-demand', 62],
    ];
    expect(launchedAfter([SMALL, LARGE], failures)).toEqual(['1 large on-demand in zone-a']);
    expect(launchedAfter([LARGE], failures)).toEqual(['1 large on-demand in zone-a']);
  });
});

it('replaces an interrupted node from the same pool, but from another offering', () => {
  const spot = ALL.map((each) => ({ ...each, capacityType: 'spot' }));
  const given = [pool('p', spot, { nodes: [{ of: spot[0] }] }), pod('web', { on: 'p-0', cpu: '1' })];
  const notices = [{ providerID: vmId('p', 0), kind: 'Spot', at: NOW }];
  const { launch } = planOf(given, { 'drain-on-interruption': true }, { notices });
  expect(launch).toMatchObject([{ count: 1, offerings: [{ type: 'twin' }, { type: 'dear' }] }]);
});

it('labels a new node once, and counts it with its taints meanwhile', () => {
  const options = { labels: { team: 'shop' }, taints: [taint('team', 'shop')] };
  const bare = pool('p', ALL, { ...options, nodes: [{ of: SMALL, age: 1, isBare: true, taints: [UNREGISTERED] }] });
  const tolerant = pod('shop', {
    spec: { nodeSelector: { team: 'shop' }, tolerations: [{ key: 'team', operator: 'Exists' }] },
  });
  const plan = planOf([bare, tolerant, pod('other')]);
  expect(plan.label).toEqual([
    {
      node: 'p-0',
      group: 'p',
      labels: {
        team: 'shop',
        'karpenter.sh/capacity-type': 'on-demand',
        'karpenter.sh/nodepool': 'p',
        'davit/pool': 'p',
      },
      taints: options.taints,
    },
  ]);
  expect(plan.pods.map(({ reason }) => reason)).toEqual(['NoGroupCanHelp', 'WaitingForNode']);
  expect(planOf([pool('p', ALL, { ...options, nodes: [{ of: SMALL }] })]).label).toEqual([]);
});

it('deletes a VM that never joined, and buys another type for its pod', () => {
  const plan = planOf([
    pool('p', ALL, { nodes: [{ of: LARGE }], vms: [{ of: SMALL, age: 20 }] }),
    pod('busy', { on: 'p-0', cpu: '4' }),
    pod('web'),
  ]);
  expect(plan.reap).toMatchObject([{ providerID: vmId('p', 1), replace: false }]);
  expect(launched(plan)).toEqual(['1 twin on-demand in zone-a']);
});

it('gives up on an architecture once two of its types have never joined', () => {
  const arm = [SMALL, TWIN, DEAR].map((each) => ({ ...each, labels: { 'kubernetes.io/arch': 'arm64' } }));
  const vms = arm.slice(0, 2).map((of) => ({ of, age: 20 }));
  expect(launched(planOf([pool('p', [...arm, LARGE], { vms }), pod('web')]))).toEqual(['1 large on-demand in zone-a']);
});

it('uninstalling says which VMs stay, and waits for those that have not joined', () => {
  const findings = (options) => planUninstall(inputOf([pool('p', ALL, options)])).findings.map(({ reason }) => reason);
  expect(findings({})).toEqual([]);
  expect(findings({ nodes: [{ of: SMALL }] })).toEqual(['PoolLeftRunning']);
  expect(findings({ vms: [{ of: SMALL, age: 1 }] })).toEqual(['UninstallUnfinished', 'PoolLeftRunning']);
});
