import { expect, it } from 'vitest';
import { PriceBound } from '../../../shared/planning/disruption/consolidation/price-bound.ts';
import { planWithWorkings } from '../../../shared/planning/plan.ts';
import { group, pod } from '../../support/documents.ts';
import { inputOf } from '../../support/planning.ts';

// A core costs 0.01 on tiny, which holds none of these pods, 0.04 on big and 0.05 on small.
const { scope } = planWithWorkings(
  inputOf([
    group('tiny', { cpu: '1', memory: '4Gi', hourlyPrice: 0.01 }),
    group('big', { cpu: '16', memory: '64Gi', hourlyPrice: 0.64, nodes: 1 }),
    group('small', { cpu: '4', memory: '16Gi', hourlyPrice: 0.2, nodes: 2 }),
    pod('full', { on: 'big-0', cpu: '15' }),
    pod('half', { on: 'small-0', cpu: '2' }),
    pod('other-half', { on: 'small-1', cpu: '2' }),
  ]),
).workings;
const bound = new PriceBound(['big-0', 'small-0', 'small-1'], scope);
const members = (...names) => scope.fleet.nodes.filter(({ node }) => names.includes(node.name));

it.each([
  ['at the best rate of the nodes that hold it', ['small-0'], false, 1, 0.08],
  ['without the nodes that are over the budget', ['small-0'], false, 0.5, 0.1],
  ['as out of reach when all of them are', ['small-0'], false, 0.1, Number.POSITIVE_INFINITY],
  ['at nothing where it fits in free room', ['small-0'], true, 0.1, 0],
  ['without room that is too small or on a leaving node', ['small-0', 'small-1'], true, 1, 0.16],
])('prices a pod %s', (_, leaving, usesRoom, budget, price) => {
  expect(bound.leastPrice(members(...leaving), usesRoom, budget)).toBeCloseTo(price);
});

it('does not take a full node for wasteful because a size that holds none of its pods is cheaper', () => {
  const order = bound.mostWastefulFirst(members('big-0', 'small-0'));
  expect(order.map(({ node }) => node.name)).toEqual(['small-0', 'big-0']);
});
