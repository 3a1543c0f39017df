import pLimit from 'p-limit';
import { Archive } from '../../../shared/history/archive.ts';
import { InputError } from '../../../shared/model/errors.ts';
import type { HistoryStore } from '../../../shared/model/ports/history.ts';
import { TIME_LIMIT } from '../live.ts';

export interface Recorder extends HistoryStore {
  /** Throws if anything could not be written. */
  flush(): Promise<void>;
}

/** Simulated time does not wait for a disk, so a run's writes end at once for it, and are made behind its back. */
export async function recorderFor(store: HistoryStore, place: string): Promise<Recorder> {
  const soon = (): AbortSignal => AbortSignal.timeout(TIME_LIMIT);
  const held = await new Archive(store).runs(Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY, soon());
  if (held.length > 0)
    throw new InputError(`--history: ${place} already holds runs, which these would mix with; name an empty folder`);
  const limit = pLimit(16);
  const writes: Promise<unknown>[] = [];
  const failures: unknown[] = [];
  return {
    ...store,
    async put(key, bytes) {
      const write = limit(() => store.put(key, bytes, soon()));
      writes.push(write.catch((error) => failures.push(error)));
    },
    async flush() {
      await Promise.all(writes);
      if (failures.length > 0) throw new Error(`could not record the runs in ${place}`, { cause: failures[0] });
    },
  };
}
