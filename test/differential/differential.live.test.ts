import { expect, test } from 'vitest';
import { compare, shortfallsOf } from './compare.ts';
import { THEMES } from './random/scenario.ts';

test('Davit and kube-scheduler agree on one scenario of each theme, and on two with devices', async () => {
  const { general, devices } = await compare([...THEMES.keys()], [0, 1]);
  expect(shortfallsOf(general, { leastVerdicts: 2500, leastDecided: 1 })).toEqual([]);
  if (devices) expect(shortfallsOf(devices, { leastVerdicts: 1500, leastDecided: 1 })).toEqual([]);
});

test('a run fails for a disagreement, and for each way of proving too little', () => {
  const report = { fits: 1, refusals: 9, disagreements: ['seed 1'], decided: { Taint: 4, Cordon: 5 } };
  expect(shortfallsOf(report, { leastVerdicts: 11, leastDecided: 5 })).toEqual([
    'seed 1',
    'only 10 verdicts of 11',
    'only 1 of 10 verdicts are fits',
    'Taint decided only 4 verdicts',
  ]);
});
