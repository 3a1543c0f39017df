import { expect, test, vi } from 'vitest';
import { narrator } from './narrate.ts';
import { scenarioOf } from './scenario.ts';
import { Trial } from './trial.ts';

vi.mock('js-yaml', async (real) => ({ ...(await real()), ...(await import('./quick-yaml.ts')) }));

const SEEDS = 300;

test(`the safety rules hold for ${SEEDS} seeds`, { timeout: 600_000 }, async () => {
  const violations = [];
  const actions = new Set();
  const replacements = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const trial = new Trial(scenarioOf(seed));
    const violation = (await trial.play()).find(({ risk }) => !risk);
    if (violation) violations.push({ ...violation, replay: `npm run faults -- --seed ${seed}` });
    if (trial.scenario.features) replacements.push(trial.replacements);
    for (const { call } of trial.cloudWrites) actions.add(call.method);
  }
  expect(violations).toEqual([]);
  // An autoscaler that does nothing breaks few rules.
  expect(actions).toEqual(new Set(['grow', 'launch', 'remove', 'withdraw', 'protect']));
  expect(replacements.filter(({ length }) => length > 0).length).toBeGreaterThanOrEqual(replacements.length / 3);
  expect(new Set(replacements.flat())).toEqual(new Set(['Rotation', 'Repair', 'DrainRequest']));
});

test('a seed always gives the same history', async () => {
  async function historyOf(seed) {
    const lines = [];
    await new Trial(scenarioOf(seed), { onlooker: narrator((line) => lines.push(line)) }).play();
    return lines;
  }
  const history = await historyOf(7);
  expect(await historyOf(7)).toEqual(history);
  expect(await historyOf(8)).not.toEqual(history);
});
