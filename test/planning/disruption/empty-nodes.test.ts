import { expect, it } from 'vitest';
import { loadSettings } from '../../../shared/input/settings.ts';
import { plan } from '../../../shared/planning/plan.ts';
import { group, pod, unneededFor } from '../../support/documents.ts';
import { inputOf } from '../../support/planning.ts';

const ON = { consolidate: true };
const large = (options) =>
  group('large', { cpu: '16', hourlyPrice: 0.8, nodes: [{ taints: [unneededFor(2)] }], ...options });
const small = (options) => group('small', { hourlyPrice: 0.2, ...options });
const removed = (given, config) =>
  plan({ ...inputOf(given), settings: loadSettings({ env: {}, config }) }).plan.remove.map(({ node }) => node);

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
