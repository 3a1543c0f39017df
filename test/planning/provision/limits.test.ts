import { describe, expect, test } from 'vitest';
import { blankMemory } from '../../../shared/model/memory.ts';
import { davit, filling, group, minutesAgo, NOW, node, pods, quota } from '../../support/documents.ts';
import { decide, planOf } from '../../support/planning.ts';
import { gpuGroup, gpuPod, growthCases } from './helpers.ts';

const jobs = (count) => pods(count, 'job', { cpu: '3' });
const busy = (options) => [group('w', { nodes: 2, ...options }), filling('w', 2)];
const metered = { quotaUse: { CPUS: 4 } };
const remembering = (groups) => ({ memory: { ...blankMemory(), groups } });
const write = { kind: 'grow', at: NOW - 1000, from: 0, to: 1 };

describe('limits', () => {
  growthCases({
    'a maximum': { given: [busy({ max: 2 }), jobs(1)], says: { 'job-0': /AtMaximum.*would fit.*maximum size of 2/ } },
    'an exhausted quota': {
      given: [busy(metered), quota('CPUS', 24, 24), jobs(1)],
      says: { 'job-0': /QuotaExceeded.*4 of quota CPUS; 24 of 24/ },
    },
    'the rest of a quota': {
      given: [busy(metered), quota('CPUS', 15, 24), jobs(3)],
      adds: { w: 2 },
      says: { 'job-2': /adds 8/ },
    },
    'a quota that groups share': {
      given: [group('a', metered), group('b', metered), quota('CPUS', 0, 8), jobs(5)],
      adds: { a: 1, b: 1 },
    },
    'a quota that VMs to come will take': {
      given: [group('w', { ...metered, target: 1 }), quota('CPUS', 0, 8), jobs(5)],
      adds: { w: 1 },
    },
    'another quota takes over': {
      given: [
        group('a', { ...metered, hourlyPrice: 1 }),
        group('b', { quotaUse: { N2: 4 }, hourlyPrice: 2 }),
        quota('CPUS', 8, 8),
        quota('N2', 0, 8),
        jobs(1),
      ],
      adds: { b: 1 },
    },
    'an unread quota bars nothing': { given: [group('w', metered), jobs(2)], adds: { w: 2 } },
    'max-nodes-total counts every node': {
      given: [busy({ max: 2 }), node('own', { unschedulable: true }), group('x'), jobs(6)],
      settings: { 'max-nodes-total': 5 },
      adds: { x: 2 },
      says: { 'job-5': /AtClusterLimit.*max-nodes-total is 5/ },
    },
    'and an unreadable group at its remembered target': {
      given: [davit('UnreadableGroup', { message: 'throttled' }, 'u'), group('x'), jobs(6)],
      settings: { 'max-nodes-total': 5 },
      options: remembering({ u: { target: 4 } }),
      adds: { x: 1 },
      says: { 'job-5': /could not read u/ },
    },
    'and a node that cannot be read': {
      given: [node('odd', { cpu: 'plenty' }), group('x'), jobs(6)],
      settings: { 'max-nodes-total': 3 },
      adds: { x: 2 },
    },
    'the last node allowed is one that serves all': {
      given: [group('a', { hourlyPrice: 0.1 }), group('b', { cpu: '16', hourlyPrice: 1 }), jobs(4)],
      settings: { 'max-nodes-total': 1 },
      adds: { b: 1 },
    },
    'cores-total': { given: [busy(), jobs(6)], settings: { 'cores-total': '0:19' }, adds: { w: 2 } },
    'memory-total': { given: [busy(), jobs(6)], settings: { 'memory-total': '0:48' }, adds: { w: 1 } },
    'gpu-total, by type': {
      given: [gpuGroup('t4', { labels: { accelerator: 't4' } }), group('w'), pods(3, 'train', gpuPod), jobs(1)],
      settings: { 'gpu-total': ['t4:0:2', 'a100:0:0'] },
      adds: { t4: 2, w: 1 },
    },
    'max-nodes-per-scaleup': {
      given: [group('w'), jobs(3)],
      settings: { 'max-nodes-per-scaleup': 2 },
      adds: { w: 2 },
      says: { 'job-2': /LeftToNextRun/ },
    },
    'scale-up-from-zero': {
      given: [group('w'), jobs(1)],
      settings: { 'scale-up-from-zero': false },
      says: { 'job-0': /NoReadyNode/ },
    },
    'a back-off': {
      given: [group('w', { failures: [{ at: minutesAgo(1), reason: 'Stockout', message: 'sold out' }] }), jobs(1)],
      says: { 'job-0': [/BackedOff.*sold out/, new RegExp(minutesAgo(-4))] },
    },
    'a write in flight': {
      given: [group('w'), jobs(2)],
      options: remembering({ w: { write } }),
      says: { 'job-0': /WaitingForNode/, 'job-1': /WriteInFlight/ },
    },
    'the higher priority gets what there is': {
      given: [
        group('w', { max: 1 }),
        pods(2, 'low', { cpu: '2' }),
        pods(1, 'high', { cpu: '3', spec: { priority: 5 } }),
      ],
      adds: { w: 1 },
      says: { 'high-0': /TriggeredGrowth/, 'low-0': /AtMaximum/ },
    },
  });
});

describe('floors', () => {
  const settings = { 'enforce-node-group-min-size': true };
  growthCases({
    'are off by default': { given: [group('w', { min: 2 })] },
    'grow a group without pods': { given: [group('w', { min: 2 })], settings, adds: { w: 2 } },
    'give pods room before more is bought': { given: [group('w', { min: 2 }), jobs(3)], settings, adds: { w: 3 } },
  });

  test('that a limit bars are a finding', () => {
    const plan = planOf([group('w', { min: 3, ...metered }), quota('CPUS', 0, 4)], settings);
    expect(plan.grow).toEqual([{ group: 'w', from: 0, to: 1 }]);
    expect(plan.findings.filter(({ severity }) => severity === 'warning')).toMatchObject([
      { reason: 'BelowFloor', group: 'w', message: expect.stringMatching(/3 nodes.*CPUS/) },
    ]);
  });

  test('wait quietly for a write in flight', () => {
    expect(planOf([group('w', { min: 3 })], settings, remembering({ w: { write } }))).toMatchObject({
      grow: [],
      findings: [],
    });
  });
});

test('a deletion that the cloud does not show yet makes no room under a cluster limit', () => {
  const deletion = { kind: 'remove', at: NOW - 1000, from: 2, to: 1, instances: ['i-w-1'] };
  const given = [group('w', { nodes: 2 }), filling('w', 1), group('other'), jobs(1)];
  const growthUnder = (limit) =>
    planOf(given, { 'max-nodes-total': limit }, remembering({ w: { write: deletion } })).grow.length;
  expect([2, 3].map(growthUnder)).toEqual([0, 1]);
});

test('a failed VM that the minimum keeps asked for counts against the quota of its own group’s growth alone', () => {
  const failures = [{ at: minutesAgo(8), reason: 'Stockout', message: 'Sold out.' }];
  const failing = group('w', { min: 1, target: 1, failures, ...metered });
  const growthOf = (...given) => planOf([...given, jobs(1)]).grow.map(({ group }) => group);
  expect(growthOf(failing, quota('CPUS', 0, 7))).toEqual([]);
  expect(growthOf(failing, quota('CPUS', 0, 8))).toEqual(['w']);
  expect(growthOf(failing, group('other', metered), quota('CPUS', 0, 7))).toEqual(['other']);
});

test('a cluster limit that cannot be checked after lost memory bars growth for a while', () => {
  const given = [davit('UnreadableGroup', { message: 'Throttled.' }, 'lost'), group('w'), jobs(1)];
  const growth = (settings, minutes) =>
    planOf(given, settings, { memory: blankMemory(NOW - minutes * 60_000) }).grow.length;
  expect([growth({ 'max-nodes-total': 9 }, 1), growth({ 'max-nodes-total': 9 }, 15), growth({}, 1)]).toEqual([0, 1, 1]);
});

describe('max-nodes-total counts what only the memory knows', () => {
  const grown = (others, remembered) =>
    planOf(
      [
        group('w'),
        others,
        davit('Memory', { version: 1, groups: { other: remembered } }),
        pods(3, 'web', { cpu: '3' }),
      ],
      { 'max-nodes-total': 4 },
    ).grow;

  test('a growth that one list has shown and the next does not', () => {
    const other = group('other', { cpu: '1' });
    expect(grown(other, { target: 3, grewAt: NOW - 60_000 })).toMatchObject([{ group: 'w', to: 1 }]);
    expect(grown(other, { target: 3, grewAt: NOW - 600_000 })).toMatchObject([{ group: 'w', to: 3 }]);
  });

  const unreadable = davit('UnreadableGroup', { message: 'Throttled.' }, 'other');

  test('a growth of an unreadable group that may have arrived late', () => {
    const after = (minutes) => grown(unreadable, { target: 0, sizedTo: 3, askedAt: NOW - minutes * 60_000 })[0].to;
    expect([30, 61].map(after)).toEqual([1, 3]);
  });

  test('VMs of an unreadable group that the lists before it left out, for five minutes', () => {
    const after = (minutes) => {
      let { memory } = remembering({ other: { target: 3 } });
      for (const now of [NOW - minutes * 60_000, NOW]) ({ memory } = decide([], {}, { memory, now }));
      return grown(unreadable, memory.groups.other ?? {})[0].to;
    };
    expect([4, 5].map(after)).toEqual([1, 3]);
  });

  test('VMs of an unreadable group whose deletion was never seen', () => {
    const write = { kind: 'remove', at: NOW - 60_000, from: 3, to: 1, instances: ['i-1', 'i-2'] };
    expect(grown(unreadable, { target: 1, write })).toMatchObject([{ to: 1 }]);
  });
});
