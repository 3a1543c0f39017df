import { expect, test } from 'vitest';
import { answerWhy } from '../../functions/why.ts';
import { InputError } from '../../shared/model/errors.ts';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { functionsOf } from '../../shared/run/invocation.ts';
import { run } from '../../shared/run/run.ts';
import { resultOf } from '../../shared/simulation/platform.ts';
import { World } from '../../shared/simulation/world.ts';

async function invoke(name, event) {
  const world = new World({ groups: [{ name: 'w' }], apps: [{ name: 'web', requests: { cpu: 3000 } }] });
  await world.advance(10 * SECOND);
  const { clock, ...connection } = world.connect();
  const [logs, notifications] = [[], []];
  const settings = settingsSchema.parse({});
  const connect = async () => connection;
  const functions = functionsOf({
    clock,
    run,
    connect,
    triggerOf: (body) => ({ kind: 'Request', body }),
    settings: () => settings,
    notifier: () => ({ notify: async (text) => notifications.push(text) }),
    answer: async (question, role, signal) =>
      'why' in question ? answerWhy(question, { settings, connect }, signal) : { examined: role },
  });
  const running = functions[name]({
    event,
    runId: 'r',
    timeLimit: MINUTE,
    telemetry: { log: (line) => logs.push(line) },
  });
  const ending = running.catch((error) => error).then((result) => ({ how: 'Returned', result }));
  return { result: await resultOf(world, ending), logs, notifications, target: world.cloud.group('w').target };
}

const NO_RUN = { logs: [], notifications: [], target: 0 };

test('a question is answered in place of a run', async () => {
  const conclusion = 'Group w grows from 0 to 1.';
  expect(await invoke('scaler', { why: 'group/w' })).toMatchObject({ result: { conclusion }, ...NO_RUN });
  expect(await invoke('reaper', { doctor: 'true' })).toEqual({ result: { examined: 'reaper' }, ...NO_RUN });
});

test.each([
  ['scaler', { why: 'group/x' }, 'did you mean group/w?'],
  ['scaler', { why: '' }, 'names nothing'],
  ['watcher', { why: 'group/w' }, 'deployed scaler'],
])('the %s refuses %j without an alarm', async (name, event, message) => {
  expect(await invoke(name, event)).toEqual({
    result: expect.objectContaining({ message: expect.stringContaining(message) }),
    ...NO_RUN,
  });
});

test.each([
  [{ doctor: false }],
  [{ at: '03:12' }],
  [{ why: null }],
  [{ Why: 'group/w' }],
  [{ why: 'group/w', doctor: true }],
])('%j never becomes a run', async (event) => {
  expect(await invoke('scaler', event)).toMatchObject({ result: expect.any(InputError), target: 0 });
});
