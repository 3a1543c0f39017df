import { afterEach, expect, it, vi } from 'vitest';
import { closingsOf } from '../../shared/run/closings/closings.ts';
import { compare } from '../../shared/run/history/differences.ts';
import { recordingOf } from '../../shared/run/history/recording.ts';
import { countersAfter } from '../../shared/run/metrics/metrics.ts';
import { storeInMemory } from '../support/history.ts';
import { simulate } from '../support/simulation.ts';

vi.mock('../../shared/run/closings/closings.ts', { spy: true });
vi.mock('../../shared/run/history/differences.ts', { spy: true });
vi.mock('../../shared/run/history/recording.ts', { spy: true });
vi.mock('../../shared/run/metrics/metrics.ts', { spy: true });

afterEach(() => vi.resetAllMocks());

const SPEC = { groups: [{ name: 'w', size: 1 }], apps: [{ name: 'web', replicas: 2, requests: { cpu: 3000 } }] };
const ports = () => ({ history: storeInMemory(), metrics: { push: async () => {} } });

it.each([
  ['make the closing records', closingsOf, false],
  ['record the run in the history', recordingOf, false],
  ['count for the metrics', countersAfter, false],
  ['compare with the other autoscaler', compare, true],
])('a run that cannot %s succeeds and keeps its log lines', async (what, part, dryRun) => {
  vi.mocked(part).mockImplementation(() => {
    throw new Error('A fault.');
  });
  const { scale, logs } = await simulate(SPEC, { 'dry-run': dryRun });
  await scale({ ports: ports() });
  const messages = logs.map(({ message }) => message);
  expect(messages).toContain(`Could not ${what}: A fault.`);
  expect(messages).toContainEqual(expect.stringContaining('group w from 1 to 2'));
  expect(logs.at(-1).metrics.RunSucceeded).toBe(1);
});

it('leaves out what it can do without before the status outgrows a ConfigMap', async () => {
  const { world, scale } = await simulate(SPEC);
  await scale({ ports: ports() });
  const { status } = world.cluster.stores;
  Object.assign(status.current.value, {
    'reaper-journal': 'x'.repeat(900_000),
    'reaper-recorded': 'x'.repeat(190_000),
  });
  await scale({ ports: ports() });
  expect(Object.keys(status.current.value)).toContain('pending-spells');
  expect(JSON.stringify(status.current.value).length).toBeLessThan(2 ** 20);
});
