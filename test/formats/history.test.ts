// A record holds the planner's own input, so a change to the model can need a migration. These samples are never edited.

import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { folderStore } from '../../shared/history/folder.ts';
import { keyOf } from '../../shared/history/keys.ts';
import { sealRecord } from '../../shared/history/records.ts';
import { openTrial, sealTrial } from '../../shared/history/trial.ts';
import { openMemory } from '../../shared/run/memory-text.ts';
import { plannedAgain, readHistory } from '../support/history.ts';

const FOLDER = `${import.meta.dirname}/v1/history`;
const bytesOf = (key) => readFileSync(`${FOLDER}/${key}`);
const jsonOf = (bytes) => JSON.parse(gunzipSync(bytes));

it('opens summaries and records whole', async () => {
  const { runs, summaries, unreadable, entries, records } = await readHistory(folderStore(FOLDER));
  expect([runs.length, unreadable]).toEqual([2, []]);
  expect(entries.find(({ kind }) => kind === 'closing')).toMatchObject({
    reason: 'Unneeded',
    closing: { hourlyCost: 0.1 },
  });
  for (const [index, record] of (await records()).entries()) {
    expect(record.summary).toEqual(summaries[index]);
    expect(jsonOf(sealRecord(record))).toEqual(jsonOf(bytesOf(keyOf('records', runs[index]))));
  }
});

// One has budgets, volumes, devices, affinity, a gang, a quota and a pool.
it('comes to the recorded decisions from a record', async () => {
  const decisionsOf = ({ grow, launch, remove, pods, gangs, nodes }) => ({
    grow,
    launch,
    remove,
    reasons: [...pods, ...pods.flatMap(({ groups }) => groups), ...gangs, ...nodes].map(({ reason }) => reason),
  });
  const records = await (await readHistory(folderStore(FOLDER))).records();
  expect(records.flatMap(plannedAgain).map(decisionsOf)).toEqual(
    records.map(({ plans }) => decisionsOf(plans[0].plan)),
  );
});

it('opens a trial whole', () => {
  const bytes = bytesOf('trial/scaler.json.gz');
  const trial = openTrial('trial', bytes);
  expect(jsonOf(sealTrial(trial))).toEqual(jsonOf(bytes));
  expect(openMemory(trial.memory, trial.at).damage).toBeUndefined();
});
