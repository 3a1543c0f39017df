import { Archive } from '../../shared/history/archive.ts';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { plan } from '../../shared/planning/plan.ts';

const signal = new AbortController().signal;

/** A store in memory. `trouble(signal)` stands before each call, and may throw or hang. */
export function storeInMemory(objects = new Map()) {
  const store = {
    objects,
    trouble: undefined,
    async put(key, bytes, signal) {
      await store.trouble?.(signal);
      objects.set(key, bytes);
    },
    async get(key, signal) {
      await store.trouble?.(signal);
      return objects.get(key);
    },
    list: async (prefix) => [...objects.keys()].filter((key) => key.startsWith(prefix)),
  };
  return store;
}

export const hang = (signal) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

export async function readHistory(store) {
  const archive = new Archive(store);
  const runs = await archive.runs(-Infinity, Infinity, signal);
  const { summaries, unreadable } = await archive.summaries(runs, signal);
  const entries = summaries.flatMap(({ at, entries }) => entries.map((entry) => ({ at, ...entry })));
  const records = () => Promise.all(runs.filter((run) => run.hasRecord).map((run) => archive.record(run, signal)));
  return { runs, summaries, unreadable, entries, records };
}

/** Each plan of a record made again, as JSON would hold it. */
export const plannedAgain = ({ plans, settings, summary: { role } }) =>
  plans.map(({ plan: _, ...seen }) =>
    JSON.parse(JSON.stringify(plan({ ...seen, role, settings: settingsSchema.parse(settings) }).plan)),
  );
