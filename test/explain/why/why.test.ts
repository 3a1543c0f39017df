import { describe, expect, test } from 'vitest';
import { runDavit } from '../../cli/run-davit.ts';
import {
  budget,
  davit,
  filling,
  group,
  minutesAgo,
  node,
  pod,
  pods,
  quota,
  repeat,
  unneededFor,
} from '../../support/documents.ts';

const ask = (line, documents) =>
  runDavit(`why ${line} --snapshot -`, {
    input: JSON.stringify([davit('Capture', { takenAt: minutesAgo(0) }), documents]),
  });
const textOf = async (...given) => (await ask(...given)).stdout;
const answerOf = async (line, documents) => JSON.parse(await textOf(`${line} --json`, documents));

const GAMES = [
  quota('CPUS', 24, 24),
  group('games', { cpu: '8', quotaUse: { CPUS: 8 } }),
  group('small', { cpu: '2' }),
  pods(2, 'game', { cpu: '6', namespace: 'shop' }),
];

describe('a pending pod', () => {
  test('gets the conclusion, its figures, the nearest miss and then every other group', async () => {
    const text = await textOf('pod/shop/game-1', GAMES);
    expect(text.split('\n').slice(0, 5)).toEqual([
      'Pod shop/game-1 is pending, and Davit adds no node for it. The nearest miss is group games (QuotaExceeded).',
      'It requests 6 cpu and 64Mi memory.',
      'It was created 5m ago.',
      '',
      '1 pending pod: shop/game-1',
    ]);
    expect(text).toMatch(/Nearest miss\n +games .*24 of 24.*\n +Fix: Raise the CPUS quota.\n +Other groups\n +small/);
  });

  test('learns when a wait ends', async () => {
    const failures = [{ at: minutesAgo(1), reason: 'Stockout', message: 'Sold out.' }];
    const documents = [group('w', { failures, target: 1 }), pod('web')];
    expect(await answerOf('po/web', documents)).toMatchObject({ reason: 'NoGroupCanHelp', until: minutesAgo(-4) });
    expect(await textOf('po/web', documents)).toContain(`Until ${minutesAgo(-4)} (in 4m)`);
  });

  test('is explained by the settings given as flags', async () => {
    const documents = [group('w', { nodes: 1 }), filling('w', 1), pod('web')];
    expect((await answerOf('pod/web', documents)).conclusion).toBe('Pod default/web is pending, and gets a new node.');
    const limited = await answerOf('pod/web --max-nodes-total 1', documents);
    expect(limited.pods[0].groups).toMatchObject([{ reason: 'AtClusterLimit' }]);
    expect(limited.settings.message).toContain('max-nodes-total');
  });

  test('in a snapshot without groups gets what can be said, and what is missing', async () => {
    const documents = [node('n'), pod('small'), pod('large', { cpu: '9' })];
    expect(await answerOf('pod/small', documents)).toMatchObject({ reason: 'FitsExistingNode' });
    expect(await textOf('pod/large', documents)).toMatch(/no node group[\s\S]*add NodeGroup documents/);
    expect((await ask('group/w', documents)).stderr).toMatch(/^davit: Davit sees no group\/w; nor any other group\./);
  });
});

const KEPT = [
  group('w', { hourlyPrice: 0.2, nodes: [{}, {}, { taints: [unneededFor(4)] }] }),
  repeat(9, (index) => pod(`bare-${index}`, { on: 'w-0', owner: null })),
  pod('db-1', { on: 'w-0', owner: 'StatefulSet' }),
  pod('db-10', { on: 'w-0', app: 'other', owner: 'StatefulSet' }),
  pod('db', { on: 'w-0', app: 'other' }),
  pod('db-0', { on: 'w-1', cpu: '3', owner: 'StatefulSet', labels: { app: 'free' } }),
  pod('done', { on: 'w-0', owner: 'Job', status: { phase: 'Succeeded' } }),
  budget('guard', 'db', 0),
];

describe('a node', () => {
  test('has every blocker listed, and what keeping it costs', async () => {
    const { conclusion, facts, nodes } = await answerOf('no/w-0', KEPT);
    expect(conclusion).toBe('Node w-0 stays, for 10 reasons.');
    expect(nodes[0].blockers.map(({ reason }) => reason)).toEqual([
      ...repeat(9, () => 'PodWithoutController'),
      'BudgetSpent',
    ]);
    expect(facts).toContain('Keeping it costs 0.200 an hour (146.00 a month).');
    expect(facts.join(' ')).toContain('12 pods, 12 of which would have to move. Requested: 1200m of 4 cpu (30%)');
    expect(await textOf('no/w-0', KEPT)).toContain('Pod default/bare-8 has no controller');
  });

  test('that is unneeded says when it can go, and what to change', async () => {
    const text = await textOf('node/w-2', KEPT);
    expect(text).toContain(`Node w-2 is unneeded, and can go at ${minutesAgo(-6)}.`);
    expect(text).toMatch(/Fix: .*scale-down-unneeded-time/);
  });

  test('without a price is not given one', async () => {
    expect(await textOf('node/w-0', group('w', { nodes: 1 }))).toContain('What it costs is not known');
  });
});

test.each([
  ['pod/db-1', 'Pod default/db-1 runs on node w-0, and keeps it from being removed.'],
  ['pod/bare-8', 'Pod default/bare-8 runs on node w-0, and keeps it from being removed.'],
  ['pod/db', 'Pod default/db runs on node w-0, which stays (PodWithoutController); no blocker names this pod.'],
  ['pod/db-10', 'Pod default/db-10 runs on node w-0, which stays (PodWithoutController); no blocker names this pod.'],
  ['pod/done', 'Pod default/done has ended (Succeeded), and keeps no node.'],
  [
    'sts/default/db',
    'StatefulSet default/db has 2 pods on 2 nodes and none pending, and keeps 1 node from being removed.',
  ],
  ['jobs/done', 'Job default/done has only pods that have ended, and keeps no node.'],
])('%s says where it runs and whether it keeps its node', async (line, conclusion) => {
  expect((await answerOf(line, KEPT)).conclusion).toBe(conclusion);
});

test('a pod that shares a name with a budget does not get that budget’s blame', async () => {
  const documents = [
    group('w', { nodes: 1 }),
    pod('a', { on: 'w-0' }),
    pod('guard', { on: 'w-0' }),
    budget('guard', 'a', 0),
  ];
  expect((await answerOf('pod/guard', documents)).placements).toMatchObject([{ blockers: [] }]);
});

const revision = (name, app, hash) => pod(name, { app: `${app}-${hash}`, labels: { 'pod-template-hash': hash } });
const OWNED = [
  group('w'),
  revision('old', 'web', '5d8f7c'),
  revision('new', 'web', '77b9d6'),
  revision('other', 'web-api', '5d8f7c'),
  pod('report', { owner: 'Job', app: 'nightly-29471040' }),
];

test.each([
  ['deployment/default/web', ['default/new', 'default/old']],
  ['Deployment.apps/web-api', ['default/other']],
  ['rs/default/web-5d8f7c', ['default/old']],
  ['job/nightly-29471040', ['default/report']],
  ['cj/nightly', ['default/report']],
])('%s covers its own pods only', async (line, expected) => {
  expect((await answerOf(line, OWNED)).pods.flatMap((verdict) => verdict.pods).sort()).toEqual(expected);
});

describe('a group', () => {
  test.each([
    [[group('w'), pod('web')], 'Group w grows from 0 to 1.', undefined],
    [[group('w', { managed: false })], 'Group w stays at 0, and Davit may not change it.', 'NotManaged'],
    [[group('w', { nodes: 1, max: 1 }), filling('w', 1)], 'Group w stays at 1, and is at its maximum.', undefined],
    [
      [davit('UnreadableGroup', { message: 'Denied.' }, 'w')],
      'Group w could not be read, and is left alone.',
      'GroupUnreadable',
    ],
  ])('says what becomes of it: %#', async (documents, conclusion, reason) => {
    const answer = await answerOf('group/w', documents);
    expect([answer.conclusion, answer.reason]).toEqual([conclusion, reason]);
  });

  test('shows pending pods with its own reason alone', async () => {
    expect((await answerOf('group/small', GAMES)).pods).toMatchObject([{ groups: [{ reason: 'DoesNotFit' }] }]);
  });
});

test.each([
  ['pod/shop/gmae-0', 'did you mean pod/shop/game-0?'],
  ['pod/default/game-1', 'did you mean pod/shop/game-1?'],
  ['pod/twin', 'could be pod/a/twin and pod/b/twin'],
  ['deploy/shop/gam', 'only by its pods); did you mean deployment/shop/game?'],
  ['group/game', 'did you mean group/games?'],
  ['node/n', 'nor any other node'],
  ['service/shop/game', 'no kind that Davit explains'],
  ['game-0', 'write pod/NAMESPACE/NAME'],
  ['pod//x', 'names nothing'],
])('why %s is bad usage', async (line, message) => {
  const documents = [GAMES, pod('twin', { namespace: 'a' }), pod('twin', { namespace: 'b' })];
  expect(await ask(line, documents)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('control characters in labels and messages stay text', async () => {
  const documents = [group('w'), pod('web', { spec: { nodeSelector: { pool: '\x1b[2J\n' } } })];
  expect(await textOf('pod/web', documents)).toContain('\\u001b[2J\\u000a');
});
