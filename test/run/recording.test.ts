import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Archive } from '../../shared/history/archive.ts';
import { HOUR, MINUTE, SECOND } from '../../shared/model/time.ts';
import { run } from '../../shared/run/run.ts';
import { scenarioOf } from '../faults/scenario.ts';
import { Trial } from '../faults/trial.ts';
import { hang, plannedAgain, readHistory, storeInMemory } from '../support/history.ts';
import { simulate } from '../support/simulation.ts';

const signal = new AbortController().signal;

async function recorded(replicas = 1, settings = {}) {
  const apps = [{ name: 'web', replicas, requests: { cpu: 3000 } }];
  const simulation = await simulate({ groups: [{ name: 'w', size: 1, maxSize: 3 }], apps }, settings);
  const history = storeInMemory();
  const options = { ports: { history } };
  return { ...simulation, history, options, play: (duration) => simulation.runFor(duration, options) };
}

const told = (entries) => entries.map(({ subject, reason }) => `${subject} ${reason}`);

describe('what is recorded', () => {
  it('is each action and each changed verdict, once', async () => {
    const { world, play, history } = await recorded(4);
    await play(45 * MINUTE);
    const { entries } = await readHistory(history);
    const [scaleUp, ...more] = entries.filter(({ reason }) => reason === 'ScaleUp');
    expect(more).toEqual([]);
    expect(scaleUp).toMatchObject({
      subject: 'group/w',
      status: 'Done',
      message: expect.stringContaining('for default/web'),
    });
    const [stuck] = world.cluster.pendingPods;
    expect(told(entries.filter(({ subject }) => subject === `pod/${stuck.id}`))).toEqual([
      `pod/${stuck.id} NoGroupCanHelp`,
    ]);
  });

  it('says what a scale-up is for where no pod waits', async () => {
    const { play, history } = await recorded(1, {
      schedules: { start: '0 12 * * *', end: '0 13 * * *', 'min-size': { w: 2 } },
    });
    await play(MINUTE);
    const { entries } = await readHistory(history);
    expect(entries.find(({ action }) => action === 'grow').message).toMatch(/from 1 to 2\..*by a schedule/);
  });

  it('tells of a removal once, with its figures', async () => {
    const { play, history } = await recorded(0);
    await play(15 * MINUTE);
    const { entries } = await readHistory(history);
    expect(told(entries)).toEqual(['node/w-1 UnneededWaiting', 'node/w-1 Unneeded']);
    expect(entries[1].message).toContain('unneeded for 10m');
  });

  it('ends the cloud’s words with a full stop before it goes on', async () => {
    const { world, play, history } = await recorded(2);
    world.cloud.group('w').obstruction = { reason: 'Stockout', message: 'Sold out' };
    await play(4 * MINUTE);
    const said = (await readHistory(history)).entries.map(({ message }) => message).join('\n');
    expect(said).toContain('Sold out. Until');
    expect(said).not.toMatch(/Sold out \w/);
  });

  it('is next to nothing in a quiet cluster: a summary every ten minutes, and a record an hour', async () => {
    const { world, play, history } = await recorded();
    await play(15 * MINUTE);
    const from = world.now;
    await play(2 * HOUR);
    const runs = (await readHistory(history)).runs.filter(({ at }) => at >= from);
    expect(runs.length).toBeGreaterThanOrEqual(11);
    expect(runs.length).toBeLessThanOrEqual(14);
    expect(runs.filter(({ hasRecord }) => hasRecord).length).toBeOneOf([1, 2]);
  });

  it('holds no secret', async () => {
    const { play, history } = await recorded(2, { 'notification-webhook': 'https://hooks.example/hush' });
    await play(MINUTE);
    const texts = [...history.objects.values()].map((bytes) => gunzipSync(bytes).toString());
    expect(texts.join()).toContain('scale-down-unneeded-time');
    expect(texts.join()).not.toContain('hush');
  });

  // Between them these have pools, gangs and the saving features.
  it.each([5, 6, 7, 12, 16])('replays to the same plans in the faults of seed %i', async (seed) => {
    const history = storeInMemory();
    const withHistory = (request, ports) => run({ ...request, byHand: true }, { ...ports, history });
    const breaches = await new Trial(scenarioOf(seed), { run: withHistory }).play();
    expect(breaches.filter(({ risk }) => !risk)).toEqual([]);
    const records = await (await readHistory(history)).records();
    expect(records.length).toBeGreaterThan(3);
    for (const record of records) expect(plannedAgain(record)).toEqual(record.plans.map(({ plan }) => plan));
  });
});

describe('a store in trouble', () => {
  const refuse = () => Promise.reject(new Error('Access denied.'));

  it.each([
    ['hangs', hang],
    ['refuses', refuse],
  ])('that %s holds up no scaling, and gets the records later', async (_, trouble) => {
    const { world, history, scale, play, options, logs } = await recorded(2);
    const atFirstCall = [];
    history.trouble = (signal) => {
      atFirstCall.push([world.cloud.group('w').target, world.cluster.stores.lease.current.value.holder]);
      return trouble(signal);
    };
    const timed = async () => {
      const start = world.now;
      await scale(options);
      return world.now - start;
    };
    expect(await timed()).toBeLessThan(5 * SECOND);
    expect(atFirstCall[0]).toEqual([2, '']);
    expect(logs.at(-2)).toMatchObject({ severity: 'warning', message: expect.stringContaining('Could not record') });
    expect(logs.at(-1).metrics.RunSucceeded).toBe(1);
    expect(await timed()).toBeLessThan(2 * SECOND);

    history.trouble = undefined;
    await play(4 * MINUTE);
    expect(told((await readHistory(history)).entries)).toContain('group/w ScaleUp');
  });
});

describe('reading', () => {
  async function withRuns() {
    const { play, history } = await recorded(2);
    await play(4 * MINUTE);
    const key = [...history.objects.keys()].find((each) => each.startsWith('summaries/'));
    return { history, key, before: await readHistory(history) };
  }

  it('names a damaged object and one from a newer Davit, and passes over other files', async () => {
    const { history, key, before } = await withRuns();
    const stored = JSON.parse(gunzipSync(history.objects.get(key)));
    history.objects.set('summaries/2026-01-15/.DS_Store', Buffer.from('x'));
    for (const [bytes, words] of [
      [history.objects.get(key).subarray(0, 40), 'is damaged'],
      [gzipSync(JSON.stringify({ ...stored, entries: 1 })), 'is damaged'],
      [gzipSync(JSON.stringify({ ...stored, version: 2 })), 'newer Davit'],
    ]) {
      history.objects.set(key, bytes);
      const { summaries, unreadable } = await readHistory(history);
      expect(summaries).toEqual(before.summaries.slice(1));
      expect(unreadable).toEqual([expect.stringMatching(`${key}.*${words}`)]);
    }
  });

  it('takes a lost summary from its record', async () => {
    const { history, key, before } = await withRuns();
    history.objects.delete(key);
    expect((await readHistory(history)).summaries).toEqual(before.summaries);
  });

  it('finds a run by its id, and refuses a start that fits several', async () => {
    const archive = new Archive((await withRuns()).history);
    expect(await archive.find('run-1', signal)).toMatchObject({ runId: 'run-1', role: 'scaler', hasRecord: true });
    expect(await archive.find('other', signal)).toBeUndefined();
    await expect(archive.find('run-', signal)).rejects.toThrow('give more of the id');
  });
});
