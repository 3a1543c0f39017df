import { describe, expect, it } from 'vitest';
import { loadSettings } from '../../../shared/input/settings.ts';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { plan } from '../../../shared/planning/plan.ts';
import { saying, verdictOn } from '../../support/actions.ts';
import { group, NOW, pod, pods, unneededFor } from '../../support/documents.ts';
import { inputOf } from '../../support/planning.ts';

const ON = { consolidate: true };
const large = (options) =>
  group('large', { cpu: '16', hourlyPrice: 0.8, nodes: [{ taints: [unneededFor(2)] }], ...options });
const small = (options) => group('small', { hourlyPrice: 0.2, ...options });
const planWith = (given, config, more) =>
  plan({ ...inputOf(given), settings: loadSettings({ env: {}, config }), ...more }).plan;
const removed = (given, config) => planWith(given, config).remove.map(({ node }) => node);

it('with consolidate removes an empty node after a minute where a far cheaper size can be had', () => {
  expect(removed([large(), small()], ON)).toEqual(['large-0']);
  expect(
    removed([large(), small()], { ...ON, 'scale-down-unneeded-time': '20m', 'consolidate-empty-after': '1m' }),
  ).toEqual(['large-0']);
});

it.each([
  ['consolidate is off', [large(), small()], {}],
  ['the other size costs half', [large(), small({ hourlyPrice: 0.4 })], ON],
  ['the other size has no price', [large(), small({ hourlyPrice: undefined })], ON],
  ['only this size has GPUs', [large({ resources: { 'nvidia.com/gpu': '1' } }), small()], ON],
  ['it has a pod', [large(), small({ min: 1, nodes: 1 }), pod('web', { on: 'large-0', age: 5 })], ON],
  [
    'the user has set the unneeded time, even to its default',
    [large(), small()],
    { ...ON, 'scale-down-unneeded-time': '10m' },
  ],
  ['the group has its own unneeded time', [large({ options: { scaledownunneededtime: '10m' } }), small()], ON],
])('keeps the usual wait when %s', (_, given, config) => {
  expect(removed(given, config)).toEqual([]);
});

describe('an empty node, two minutes after a scale-up', () => {
  function outcome({ price, config = ON, age = 3, pending = [], stored }) {
    const memory = { ...blankMemory(), groups: { small: { grewAt: NOW - 2 * MINUTE } }, ...stored };
    const nodes = [{ age, taints: [unneededFor(2)] }];
    const result = planWith([large({ hourlyPrice: price, nodes }), small(), pending], config, { memory });
    return result.remove.length > 0 ? 'removed' : verdictOn(result, 'large-0').blockers.map(({ reason }) => reason);
  }
  const gated = (age) => pod('gated', { cpu: '12', age, spec: { schedulingGates: [{ name: 'queue' }] } });

  it('goes if it costs over eight times as much as the smallest size', () => {
    expect([1.6, 1.61].map((price) => outcome({ price }))).toEqual([['CoolingDown'], 'removed']);
  });

  it.each([
    ['consolidate is off', { 'scale-down-unneeded-time': '1m' }],
    ['the user has changed the delay', { ...ON, 'scale-down-delay-after-add': '15m' }],
    ['the user has set the unneeded time', { ...ON, 'scale-down-unneeded-time': '1m' }],
    ['the memory is new', ON, { startedAt: NOW - MINUTE }],
  ])('waits if %s', (_, config, stored) => {
    expect(outcome({ price: 2, age: 600, config, stored })).toEqual(['CoolingDown']);
  });

  it.each([
    ['a pod that is still pending', { pending: gated(20) }],
    ['a spare', { config: { ...ON, 'extra-nodes-per-growth': 1 } }],
    ['waking', { config: { ...ON, schedules: [{ start: '0 1 * * *', end: '0 2 * * *', sleep: 'all' }] } }],
  ])('waits for its own first ten minutes if it may have been bought for %s', (_, given) => {
    expect([9, 11].map((age) => outcome({ price: 2, age, ...given }))).toEqual([['CoolingDown'], 'removed']);
  });

  it('does not wait for a pod that is younger than itself', () => {
    expect(outcome({ price: 2, pending: gated(1) })).toBe('removed');
  });
});

describe('the last room for a pod like one that started lately', () => {
  const idle = (minutes) => ({ taints: [unneededFor(minutes)] });
  const newest = (options) => pod('new', { on: 'small-0', cpu: '3', age: 20, ...options });
  const cluster = (minutes, more) => [small({ nodes: [{}, idle(minutes)], ...more }), newest()];

  it('stays for an hour at most, and says for which pod', () => {
    expect(verdictOn(planWith(cluster(59), ON), 'small-1')).toMatchObject(
      saying('UnneededWaiting', /room for another pod like default\/new/),
    );
    expect(removed(cluster(60), ON)).toEqual(['small-1']);
  });

  // Four pods share 0.4 an hour, so two evictions cost 0.1: half an hour of the node.
  it('stays only until it has cost as much as two evictions', () => {
    const goneAfter = (minutes) => removed([cluster(minutes), pods(3, 'old', { on: 'small-0' })], ON);
    expect([goneAfter(29), goneAfter(30)]).toEqual([[], ['small-1']]);
  });

  it('stays although a newer, smaller pod has room elsewhere', () => {
    expect(removed([cluster(20), pod('tiny', { on: 'small-0', age: 1 })], ON)).toEqual([]);
  });

  it('is one node, however many are empty', () => {
    expect(removed([small({ nodes: [{}, idle(20), idle(20), idle(20)] }), newest()], ON)).toHaveLength(2);
  });

  const nodes = small({ nodes: [{}, idle(20)] });

  it.each([
    ['consolidate is off', cluster(20), {}],
    ['the user has set the unneeded time', cluster(20), { ...ON, 'scale-down-unneeded-time': '10m' }],
    ['the group has its own unneeded time', cluster(20, { options: { scaledownunneededtime: '10m' } }), ON],
    ['it has no price', cluster(20, { hourlyPrice: undefined }), ON],
    ['a far cheaper size can be had', [cluster(20), group('tiny', { cpu: '1', hourlyPrice: 0.05 })], ON],
    ['headroom is set', cluster(20), { ...ON, headroom: [{ pods: 1, requests: { cpu: '100m' } }] }],
    ['it is due', [small({ nodes: [{}, { ...idle(20), age: 2000 }] }), newest()], { ...ON, 'max-node-age': '20h' }],
    [
      'its DaemonSets leave too little',
      [cluster(20), pod('agent', { on: 'small-1', cpu: '1500m', owner: 'DaemonSet' })],
      ON,
    ],
    ['another node has room', [nodes, newest({ cpu: '2' })], ON],
    ['no pod has started for four hours', [nodes, newest({ age: 240 })], ON],
    ['it is cordoned', [small({ nodes: [{}, { ...idle(20), unschedulable: true }] }), newest()], ON],
    [
      'it could not take that pod',
      [nodes, newest({ spec: { nodeSelector: { 'kubernetes.io/hostname': 'small-0' } } })],
      ON,
    ],
  ])('is not kept when %s', (_, given, config) => {
    expect(removed(given, config)).toEqual(['small-1']);
  });
});
