// Thousands of unlike pods, and hundreds of kinds of node. Work is judged by steps, which no machine's speed changes.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Loader } from '../../../shared/planning/provision/packing/load.ts';
import { Shelf } from '../../../shared/planning/provision/packing/shelf.ts';
import { dearestRatio, skewed } from '../../bench/packing-choice.ts';
import { big, instanceTypes, jobs, manyGroups, nodesAddedBy, podsLeftBy, unlike } from '../../bench/packing-supply.ts';
import { group, pod, pods, priorities, repeat } from '../../support/documents.ts';
import { planOf } from '../../support/planning.ts';
import { offering, pool } from '../../support/pools.ts';
import { addedBy } from './helpers.ts';

test('unlike Jobs fill the fewest nodes that their CPU allows, though some are mostly memory', () => {
  const given = jobs(6000);
  const cores = given.reduce(
    (sum, { spec }) => sum + Number.parseInt(spec.containers[0].resources.requests.cpu, 10),
    0,
  );
  const plan = planOf([group('w', big), given], { 'max-planning-steps': 3_000_000 });
  expect(podsLeftBy(plan)).toBe(0);
  expect(nodesAddedBy(plan)).toBeLessThanOrEqual(Math.ceil(cores / 16_000) + 1);
});

test.each(
  Object.entries({
    'on 300 groups': () => [manyGroups, jobs(2000)],
    'with one host port, twice as many as the group can hold,': () => [
      group('w', { ...big, max: 900 }),
      unlike(1800, () => ({ ports: [{ containerPort: 80, hostPort: 80 }] })),
    ],
  }),
)('unlike pods %s take far fewer steps than their product', (_, build) => {
  const { pods: verdicts } = planOf(build(), { 'max-planning-steps': 5_000_000 });
  const reasons = verdicts.map(({ reason }) => reason);
  expect(reasons).toContain('TriggeredGrowth');
  expect(reasons).not.toContain('NotPlannedYet');
});

test('800 types cost no more than 40 of them, or than the six that are bought most', () => {
  const pools = [instanceTypes(4, 7), instanceTypes(80, 7)];
  expect(dearestRatio(pools, skewed(100, 1, 7))).toBeLessThan(1.01);
});

test('a preferred group that takes only the smaller of nearly like pods gets those', () => {
  const others = repeat(70, (i) => group(`g${i}`, { cpu: `${4 + i}`, hourlyPrice: 4 + i }));
  const first = group('first', { cpu: '1', hourlyPrice: 9 });
  const waiting = [pod('large', { cpu: '1100m' }), pod('small', { cpu: '950m' })];
  const plan = planOf([others, first, priorities('10:\n  - first\n1:\n  - g.*'), waiting]);
  expect(addedBy(plan)).toEqual({ first: 1, g0: 1 });
});

test('under a tight limit, a dear type that serves every pod beats the many cheap ones', () => {
  const cheap = repeat(70, (i) => offering(`c${i}`, 8 + i, 8 + i, 1 + i / 9));
  const given = pool('p', [...cheap, offering('dear', 2, 16, 50)], { limits: { cpu: 16 } });
  expect(podsLeftBy(planOf([given, pods(16, 'web', { memory: '7Gi' })]))).toBe(0);
});

test('a shelf finds the item that a look at each would', () => {
  const amounts = fc.tuple(fc.integer({ min: 1, max: 30 }), fc.integer({ min: 1, max: 30 }));
  const stock = fc.array(fc.record({ need: amounts, isGone: fc.boolean() }), { minLength: 1, maxLength: 40 });
  const property = fc.property(stock, amounts, (given, room) => {
    const fits = Uint8Array.of(1);
    const items = [...given, { need: [30, 30] }].map(({ need }, index) => ({ index, need, perHost: 9, fits }));
    const left = Float64Array.from(items, () => 1);
    const shelf = new Shelf(items, left);
    for (const [place, { index }] of shelf.items.entries()) {
      if (!given[index]?.isGone) continue;
      left[index] = 0;
      shelf.clear(place);
    }
    const loader = new Loader({ index: 0, room }, left);
    expect(shelf.largestFor(loader)).toBe(shelf.items.findIndex((item) => loader.takes(item) > 0));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
