// `davit history`, `davit why` about the past and `davit replay`, on what the real run loop recorded.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { answerAt } from '../../functions/past/answers.ts';
import { answerNow, answerWhy } from '../../functions/why.ts';
import { Archive } from '../../shared/history/archive.ts';
import { folderStore } from '../../shared/history/folder.ts';
import { keyOf } from '../../shared/history/keys.ts';
import { sealRecord, sealSummary } from '../../shared/history/records.ts';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { formatInstant, MINUTE } from '../../shared/model/time.ts';
import { observeAll } from '../../shared/run/observe.ts';
import { instantCarrier } from '../../shared/simulation/calls.ts';
import { group, pod } from '../support/documents.ts';
import { readHistory, storeInMemory } from '../support/history.ts';
import { simulate } from '../support/simulation.ts';
import { runDavit } from './run-davit.ts';

const folder = mkdtempSync(join(tmpdir(), 'davit-history-'));
afterAll(() => rmSync(folder, { recursive: true }));
const signal = new AbortController().signal;

// From 12:00, two pods wait through a stock-out. One of them ends at 12:15, and its node is removed ten minutes later.
const store = storeInMemory();
const apps = [
  { name: 'web', requests: { cpu: 3000 } },
  { name: 'api', requests: { cpu: 3000 } },
];
const { world, runFor } = await simulate({ groups: [{ name: 'w', hourlyPrice: 1 }], apps }, { 'max-nodes-total': 7 });
const play = (minutes) => runFor(minutes * MINUTE, { ports: { history: store } });
world.cloud.group('w').obstruction = { reason: 'Stockout', message: 'Sold out.' };
await play(3);
world.cloud.group('w').obstruction = undefined;
await play(12);
const spare = [...world.cluster.pods.values()].find(({ name }) => name === 'api-1').nodeName;
const { providerID } = world.cluster.nodes.get(spare);
world.scale('api', 0);
await play(20);

const recorded = await readHistory(store);
const records = await recorded.records();
const present = await observeAll(world.connect({ carrier: () => instantCarrier }), signal);

async function saved(name, objects) {
  for (const [key, bytes] of objects) await folderStore(join(folder, name)).put(key, bytes, signal);
  return { DAVIT_HISTORY: join(folder, name) };
}
const env = await saved('plain', store.objects);
const DAY = '--since 2026-01-15T00:00Z --until 2026-01-15T12:35Z';
const jsonOf = async (line, options) => JSON.parse((await runDavit(`${line} --json`, { env, ...options })).stdout);
const runThat = (action) => records.find(({ outcomes }) => outcomes.some((each) => each.action === action)).summary;
const keyFor = ({ summary, plans }) => keyOf('records', { ...summary, at: plans.at(-1).now });

/** The history with each record rewritten. */
const rewritten = (name, change) =>
  saved(name, [...store.objects, ...records.map((record) => [keyFor(record), sealRecord(change(record))])]);

describe('history', () => {
  test('lists every entry with its run, oldest first', async () => {
    const { entries } = await jsonOf(`history ${DAY}`);
    expect(entries).toMatchObject(recorded.entries);
    const removal = { ...runThat('remove'), subject: `node/${spare}` };
    expect((await runDavit(`history ${DAY}`, { env })).stdout).toContain(
      `${removal.at}  ${removal.subject}  Unneeded  (run ${removal.runId})`,
    );
  });

  test('a workload finds its pods, also among the others of an entry, and a group its nodes', async () => {
    const subjects = async (topic) =>
      new Set((await jsonOf(`history ${topic} ${DAY}`)).entries.map((each) => each.subject));
    expect(await subjects('deploy web')).toEqual(new Set(['pod/default/web-1']));
    expect(await subjects('deploy/default/api')).toEqual(new Set(['pod/default/api-1']));
    expect(await subjects('group/w')).toContain(`node/${spare}`);
    expect(await subjects(`vm/${providerID}`)).toEqual(new Set([`node/${spare}`]));
  });

  test('names an outage that began before the time asked for, but not the time before the first run', async () => {
    const left = [...store.objects].filter(([key]) => !/\/12(0[3-9]|[12])/.test(key));
    const options = { env: await saved('outage', left) };
    const { gaps } = await jsonOf('history --since 2026-01-15T12:20Z --until 2026-01-15T12:35Z', options);
    expect(gaps).toEqual([{ from: expect.stringContaining('T12:0'), to: expect.stringContaining('T12:3') }]);
    expect((await jsonOf(`history ${DAY}`)).gaps).toEqual([]);
  });

  test('--differences shows those of a trial alone', async () => {
    const difference = { subject: 'node/x', kind: 'difference', reason: 'WouldHaveKept', message: 'It was needed.' };
    const summary = { ...runThat('grow'), runId: 'trial', dryRun: true, entries: [difference] };
    const key = keyOf('summaries', { ...summary, at: Date.parse(summary.at) });
    const trial = await saved('trial', [...store.objects, [key, sealSummary(summary)]]);
    expect((await jsonOf(`history --differences ${DAY}`, { env: trial })).entries).toMatchObject([difference]);
  });

  test.each([
    [`history --history ${join(folder, 'typo')}`, 0, /typo holds no run of Davit/],
    ['history --since 2025-01-01 --until 2025-01-02', 0, /holds \d+ runs, from 2026-01-15T12:00/],
    [`history pod/default/wbe-1 ${DAY}`, 0, /nearest name is pod\/default\/web-1/],
    ['history --since 1h --until 2h', 2, /is after the end/],
    ['history --since lunch', 2, /--since: "lunch" is no time/],
    ['why node/x --at 2025-01-01', 2, /no run was recorded up to/],
    ['why node/x --at 2999-01-01', 2, /is still to come/],
    ['why node/x --at 2026-01-15T12:20Z', 2, /has no node\/x up to 2026-01-15T12:20:59Z/],
    ['replay nope', 2, /no run’s id starts with "nope"/],
    ['replay run-', 2, /give more of the id/],
  ])('`davit %s` says what is amiss', async (line, status, said) => {
    const result = await runDavit(line, { env });
    expect([result.status, result.stdout + result.stderr]).toEqual([status, expect.stringMatching(said)]);
  });

  test('without the setting it says how to give it', async () => {
    expect(await runDavit('history')).toMatchObject({ status: 2, stderr: expect.stringContaining('pass --history') });
  });
});

describe('why --at', () => {
  test('gives the answer of that time, and names its run', async () => {
    const waiting = await jsonOf('why pod/web-1 --at 2026-01-15T12:04Z');
    expect(waiting.pods[0].groups).toMatchObject([{ reason: 'BackedOff' }]);
    const running = await jsonOf('why pod/web-1 --at 2026-01-15T12:14Z');
    expect(running).toMatchObject({ pods: [], history: [{ reason: 'Scheduled' }] });
    expect(await jsonOf(`why node/${spare} --at 2026-01-15T12:20Z`)).toMatchObject({ reason: 'UnneededWaiting' });
    const { at, runId } = runThat('remove');
    expect(await jsonOf(`why node/${spare} --at ${at}`)).toMatchObject({ reason: 'Draining', recorded: { runId } });
  });

  test('repeats the recorded verdict, whatever this version would say', async () => {
    const older = await rewritten('older', ({ summary, plans, ...rest }) => ({
      ...rest,
      summary: { ...summary, davitVersion: '0.0.1' },
      plans: plans.map((each) => ({
        ...each,
        plan: { ...each.plan, nodes: each.plan.nodes.map((node) => ({ ...node, reason: 'OldReason' })) },
      })),
    }));
    expect(await jsonOf(`why node/${spare} --at 2026-01-15T12:20Z`, { env: older })).toMatchObject({
      reason: 'OldReason',
      caveat: expect.stringContaining('Davit 0.0.1 gave these verdicts'),
    });
    expect((await jsonOf(`replay ${runThat('remove').runId}`, { env: older })).replay).toMatchObject({
      same: false,
      fields: ['nodes'],
      verdicts: expect.arrayContaining([expect.objectContaining({ recorded: 'OldReason', replayed: 'Draining' })]),
    });
  });

  test('looks past records without pods, and past damaged ones', async () => {
    const late = records.filter(({ summary }) => summary.role === 'scaler' && summary.at >= '2026-01-15T12:15');
    const blind = late.slice(1).map((record) => {
      const plans = record.plans.map((each) => ({ ...each, snapshot: { ...each.snapshot, workloads: 'NotRead' } }));
      return [keyFor(record), sealRecord({ ...record, plans })];
    });
    const patchy = await saved('patchy', [...store.objects, ...blind, [keyFor(late[0]), Buffer.from('half')]]);
    const answer = await jsonOf('why pod/web-1 --at 2026-01-15T12:34Z', { env: patchy });
    expect(answer.recorded.at < late[0].summary.at).toBe(true);
    expect(answer).toMatchObject({
      conclusion: expect.stringContaining('runs on'),
      caveat: expect.stringContaining('damaged'),
    });

    const { runId } = runThat('remove');
    const refused = await runDavit(`replay ${runId} --without-zone zone-a`, { env: patchy });
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('did not read the running pods') });
    const { replay } = await jsonOf(`replay ${runId} --consolidate`, { env: patchy });
    expect(replay.notes).toContainEqual(expect.stringContaining('did not read the running pods'));
  });

  test('says when the record that would have answered is lost', async () => {
    const { at, runId } = runThat('mark');
    const line = `why node/${spare} --at 2026-01-15T12:17Z`;
    expect((await jsonOf(line)).caveat).toBeUndefined();
    for (const shelf of ['records/', '']) {
      const left = [...store.objects].filter(([key]) => !(key.startsWith(shelf) && key.includes(`-${runId}.`)));
      const { caveat } = await jsonOf(line, { env: await saved(`lost-${shelf}`, left) });
      expect(caveat).toContain(`The record of the run at ${at} is not in the store`);
    }
  });

  test('a deployed function answers it without the cluster, and says when the scaler was silent', async () => {
    const asked = { settings: settingsSchema.parse({}), history: store };
    expect(await answerWhy({ why: 'group/w', at: '2026-01-15T15:00:00Z' }, asked, signal)).toMatchObject({
      conclusion: 'Group w stays at 1.',
      caveat: expect.stringContaining('The scaler recorded nothing between'),
    });
    await expect(answerWhy({ why: 'group/w', at: '1h' }, { ...asked, history: undefined }, signal)).rejects.toThrow(
      'needs the setting history',
    );
  });

  test('a long history is searched with few downloads', async () => {
    // The pod runs in the first 700 of 3,000 records, and is in no entry.
    const having = records.findLast(({ summary }) => summary.role === 'scaler' && summary.at < '2026-01-15T12:15');
    const lacking = records.find(({ summary }) => summary.runId === runThat('remove').runId);
    const [early, late] = [having, lacking].map((each) =>
      sealRecord({ ...each, summary: { ...each.summary, entries: [] } }),
    );
    const quiet = sealSummary({ ...having.summary, entries: [] });
    const runs = Array.from({ length: 3000 }, (_, index) => ({
      at: world.now + index * MINUTE,
      role: 'scaler',
      runId: `r${index}`,
    }));
    const objects = runs.flatMap((run, index) => [
      [keyOf('summaries', run), quiet],
      [keyOf('records', run), index < 700 ? early : late],
    ]);
    objects[2 * 699 + 1][1] = sealRecord({ ...having, summary: { ...having.summary, runId: 'r699', entries: [] } });
    const long = storeInMemory(new Map(objects));
    const got = [];
    const archive = new Archive({ ...long, get: (key) => got.push(key) && long.get(key) });
    const moment = { last: runs.at(-1).at };
    const answer = await answerAt({ kind: 'pod', name: 'api-1' }, moment, { archive }, signal);
    expect(answer).toMatchObject({ conclusion: 'Pod default/api-1 is gone.', recorded: { runId: 'r699' } });
    expect(got.filter((key) => key.startsWith('records/')).length).toBeLessThanOrEqual(24);
    expect(got.length).toBeLessThan(2100);
  });
});

describe('why, now', () => {
  const input = { ...present, settings: settingsSchema.parse({}) };
  const why = (kind, name, history = store) =>
    answerNow({ kind, name }, { input, origin: {} }, history ? new Archive(history) : undefined, signal);
  const down = { ...store, list: () => Promise.reject(new Error('Access denied.')) };

  test('a node that is gone has its cause, figures and VM', async () => {
    const answer = await why('node', spare);
    expect(answer).toMatchObject({ reason: 'Unneeded', recorded: { runId: runThat('remove').runId } });
    expect(answer.conclusion).toMatch(/^Node \S+ is gone\..*10m/);
    expect(answer.conclusion).toContain(providerID);
  });

  test('the cause is told from the summary where the record is lost', async () => {
    const { runId } = runThat('remove');
    const left = [...store.objects].filter(([key]) => !(key.startsWith('records/') && key.includes(`-${runId}.`)));
    expect((await why('node', spare, storeInMemory(new Map(left)))).conclusion).toContain(providerID);
  });

  test.each([
    ['pod', 'api-1'],
    ['deployment', 'api'],
  ])('a %s that is gone has its last answer', async (kind, name) => {
    expect(await why(kind, name)).toMatchObject({
      subject: `${kind}/default/${name}`,
      conclusion: expect.stringContaining('is gone'),
      placements: [{ node: spare }],
    });
  });

  test('a running pod tells how long it had waited', async () => {
    const { history } = await why('pod', 'web-1');
    expect(history).toMatchObject([
      { message: expect.stringMatching(/waited 8m.*3m booting, 5m backed off.*Sold out/) },
    ]);
  });

  test('a store that is down costs only the past', async () => {
    expect(await why('pod', 'web-1', down)).toMatchObject({
      conclusion: expect.stringContaining('runs on'),
      caveat: expect.stringContaining('Access denied.'),
    });
    await expect(why('node', spare, down)).rejects.toThrow(/sees no node.*history could not be read/);
  });

  test('without a history it points to the Event, the log and the setting', async () => {
    await expect(why('node', spare, null)).rejects.toThrow(/sees no node.*kubectl get events.*log.*setting history/);
    await expect(why('node', 'never')).rejects.toThrow(/did you mean.*not in the history either/);
  });
});

describe('replay', () => {
  test('every run gives its plan again, whatever this machine’s settings are', async () => {
    const local = { ...env, DAVIT_SCALE_DOWN_ENABLED: 'false', DAVIT_MAX_NODES_TOTAL: '1' };
    expect(records.length).toBeGreaterThan(5);
    for (const { summary, plans } of records) {
      const { replay, ...plan } = await jsonOf(`replay ${summary.runId}`, { env: local });
      expect([plan, replay.same]).toEqual([plans[0].plan, true]);
    }
  });

  test('a setting shows whether it would have prevented a removal', async () => {
    const line = `replay ${runThat('remove').runId} --scale-down-unneeded-time`;
    expect(await jsonOf(`${line} 30m`)).toMatchObject({
      remove: [],
      replay: { same: false, reproduced: true, dropped: [`Remove ${spare} from w`], added: [] },
    });
    expect((await runDavit(`${line} 30m`, { env })).stdout).toMatch(
      /No longer planned\n {2}Remove .*Unneeded for 10m of 30m/s,
    );
    expect((await jsonOf(`${line} 5m`)).replay.dropped).toEqual([]);
  });

  test('says that a record cannot show a setting under which the run would have read more', async () => {
    const notesOf = async (flag) => (await jsonOf(`replay ${runThat('remove').runId} ${flag}`)).replay.notes.join();
    expect(await notesOf('--surge-before-eviction')).toContain('reads other things under surge-before-eviction');
    expect(await notesOf('--consolidate')).not.toContain('reads other things');
  });

  test('neither it nor plan prints a secret as a setting that was tried', async () => {
    const flags = '--consolidate --prometheus-bearer-token hush --notification-webhook https://hooks.example/hush';
    for (const command of [`replay ${runThat('remove').runId}`, 'plan -']) {
      const { stdout } = await runDavit(`${command} ${flags}`, { env, input: JSON.stringify(group('w')) });
      expect(stdout).toContain('The setting consolidate is true');
      expect(stdout).not.toContain('hush');
    }
  });

  test('what-if flags and bounds apply, within the recorded settings', async () => {
    const { runId } = runThat('grow');
    const input = JSON.stringify(Array.from({ length: 9 }, (_, index) => pod(`more-${index}`, { cpu: '3' })));
    expect((await jsonOf(`replay ${runId} --add -`, { input })).replay.added).toEqual(['Grow w from 0 to 7']);
    expect((await jsonOf(`replay ${runId} --nodes 0:1:w`)).grow).toMatchObject([{ to: 1 }]);
  });

  test('of several plans all are made again, and a setting is tried on the first', async () => {
    const [first, second] = records.filter(({ plans }) => plans[0].plan.grow.length > 0);
    const both = await saved('both', [
      [keyFor(first), sealRecord({ ...first, plans: [...first.plans, ...second.plans] })],
    ]);
    const line = `replay ${first.summary.runId}`;
    expect(await jsonOf(line, { env: both })).toMatchObject({ grow: [{}, {}], replay: { same: true } });
    expect(await jsonOf(`${line} --max-nodes-total 1`, { env: both })).toMatchObject({
      now: formatInstant(first.plans[0].now),
      grow: [{ to: 1 }],
      replay: { notes: expect.arrayContaining([expect.stringContaining('Only its first plan')]) },
    });
  });
});
