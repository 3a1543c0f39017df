import { expect, it } from 'vitest';
import { blankMemory } from '../../shared/model/memory.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { NOW, pod, pods } from '../support/documents.ts';
import { planOf } from '../support/planning.ts';
import { offering, pool } from '../support/pools.ts';

const SMALL = offering('small', 2, 8, 0.1);
const oneNode = pool('p', [SMALL], { nodes: [{ of: SMALL }] });
const remembering = (p) => ({ memory: { ...blankMemory(NOW - 600 * MINUTE), groups: { p } } });
const ASLEEP = { schedules: [{ start: '0 11 * * *', end: '0 14 * * *', sleep: ['p'] }] };

it.each([
  ['cools down', [[oneNode], {}, remembering({ removalFailedAt: NOW - MINUTE })], 'Pool p failed to remove a node'],
  ['sleeps', [[pool('p', [SMALL]), pod('web')], ASLEEP], 'Pool p sleeps by schedule'],
  [
    'has grown by the most that one run may add',
    [[pool('p', [SMALL]), pods(3, 'web', { cpu: '1500m' })], { 'max-nodes-per-scaleup': 1 }],
    'adds 1 node to pool p',
  ],
  [
    'cannot be read',
    [
      [],
      { pools: [{ name: 'p', 'launch-templates': { amd64: 'lt-0a' }, subnets: ['subnet-0a1b2c3d'] }] },
      { snapshot: { unreadableGroups: [{ name: 'p', message: 'Throttled.' }] } },
    ],
    'Pool p could not be read',
  ],
])('a pool that %s is not called a group', (_, given, words) => {
  const said = JSON.stringify(planOf(...given));
  expect(said).toContain(words);
  expect(said).not.toMatch(/group p\b/i);
});
