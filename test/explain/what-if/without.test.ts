import { expect, test } from 'vitest';
import { ZONE_LABEL } from '../../../shared/model/well-known.ts';
import { runDavit } from '../../cli/run-davit.ts';
import {
  boundDisk,
  davit,
  filling,
  group,
  labelIn,
  minutesAgo,
  mounting,
  pod,
  quota,
} from '../../support/documents.ts';

const cli = (flags, documents) =>
  runDavit(`plan - ${flags}`, { input: JSON.stringify([davit('Capture', { takenAt: minutesAgo(0) }), documents]) });
const tried = async (flags, documents) => JSON.parse((await cli(`${flags} --json`, documents)).stdout);

test('a lost node’s work is pending, and its place and quota can be used again', async () => {
  const plan = await tried('--without-node w-1 --without-node w-1', [
    quota('CPUS', 8, 8),
    group('w', { nodes: 2, max: 2, hourlyPrice: 1, quotaUse: { CPUS: 4 } }),
    filling('w', 2, '3'),
    pod('agent', { on: 'w-1', owner: 'DaemonSet' }),
    pod('done', { on: 'w-1', status: { phase: 'Succeeded' } }),
  ]);
  expect(plan).toMatchObject({
    grow: [{ group: 'w', from: 1, to: 2 }],
    pods: [{ pods: ['default/w-load-1'] }],
    nodes: [{ node: 'w-0' }],
    instances: [],
    whatIf: { hourlyCost: { change: 0 } },
  });
});

test('a group keeps the shape that only its lost node showed', async () => {
  const documents = [group('w', { nodes: 1, template: undefined }), filling('w', 1)];
  expect((await tried('--without-node w-0', documents)).grow).toEqual([{ group: 'w', from: 0, to: 1 }]);
});

const ZONES = [
  group('a', { nodes: 2, vms: [{ age: 1 }], target: 4, hourlyPrice: 1 }),
  group('b', { zone: 'zone-b', hourlyPrice: 3 }),
  filling('a', 1),
  pod('db', { on: 'a-1', cpu: '3', spec: mounting('disk') }),
  boundDisk('disk', labelIn(ZONE_LABEL, 'zone-a')),
];

test('a lost zone’s work goes elsewhere, unless its disk is there, and nothing there is waited for', async () => {
  expect(await tried('--without-zone zone-a', ZONES)).toMatchObject({
    grow: [{ group: 'b', from: 0, to: 1 }],
    pods: [
      { pods: ['default/a-load-0'], reason: 'TriggeredGrowth' },
      { pods: ['default/db'], reason: 'NoGroupCanHelp', groups: [{ group: 'a', reason: 'GroupHeld' }, { group: 'b' }] },
    ],
    whatIf: { hourlyCost: { plain: 4, whatIf: 3, change: -1 }, podsWithoutNode: { plain: 0, whatIf: 1 } },
  });
});

test('a group that spans zones grows in the one that is left', async () => {
  const documents = [group('w', { nodes: [{}, { labels: { [ZONE_LABEL]: 'zone-b' } }] }), filling('w', 2)];
  expect((await tried('--without-zone zone-a', documents)).grow).toEqual([{ group: 'w', from: 1, to: 2 }]);
});

test('a setting is held against the plan without it, at the same prices', async () => {
  const { stdout } = await cli('--scale-down-unneeded-time 0s --hourly-price w=0.5', group('w', { nodes: 2 }));
  expect(stdout).toContain(`What if
  The setting scale-down-unneeded-time is 0s.
  It costs 1.000 an hour (730.00 a month) less than the plain plan: 0.000 against 1.000.
`);
  expect(stdout).toContain('Now: 1.000 an hour (730.00 a month).\n  This plan saves 1.000 an hour');
});

test('the plain plan shows what lifting each blocker saves, and what has no price', async () => {
  const documents = [
    group('w', { nodes: 1, hourlyPrice: 0.5 }),
    group('x', { nodes: 1 }),
    pod('p', { on: 'w-0', owner: null }),
  ];
  const { stdout } = await cli('', documents);
  expect(stdout).not.toContain('What if');
  expect(stdout).toMatch(
    /for want of a price: 1 node\.\n.*\n.*\n +PodWithoutController +1 +0\.00 USD\n.*that has a price/,
  );
  expect((await cli('', group('x', { nodes: 1 }))).stdout).not.toContain('Cost');
});

test.each([
  ['--without-node a-11', 'did you mean a-1?'],
  ['--without-zone zone_b', 'did you mean zone-b?'],
  ['--html --json', 'cannot be used with'],
])('plan %s is bad usage', async (flags, message) => {
  expect(await cli(flags, ZONES)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
