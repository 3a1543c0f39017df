import pLimit from 'p-limit';
import { describeError, InputError } from '../model/errors.ts';
import type { RunRecord, RunSummary } from '../model/history.ts';
import type { HistoryStore } from '../model/ports/history.ts';
import { compareText, listOf } from '../model/text.ts';
import { DAY, type Instant } from '../model/time.ts';
import { dayPrefix, keyOf, parseKey, type RunKey, type Shelf } from './keys.ts';
import { openRecord, openSummary } from './records.ts';

export interface RunRef extends RunKey {
  /** False for a quiet run, which left only its summary. */
  readonly hasRecord: boolean;
}

export interface Summaries {
  readonly summaries: RunSummary[];
  /** What is wrong with each of the others. */
  readonly unreadable: string[];
}

/** A longer span is listed whole, as most of its days have expired. */
const MOST_DAYS = 31;

function prefixesFor(shelf: Shelf, since: Instant, until: Instant): string[] {
  const days = Math.floor(until / DAY) - Math.floor(since / DAY) + 1;
  if (!(days <= MOST_DAYS)) return [`${shelf}/`];
  return Array.from({ length: Math.max(0, days) }, (_, day) => dayPrefix(shelf, since + day * DAY));
}

/** Reads what runs have recorded in a store. */
export class Archive {
  readonly #store: HistoryStore;
  readonly #limit = pLimit(32);

  constructor(store: HistoryStore) {
    this.#store = store;
  }

  /** Oldest first, from the keys alone. Both ends are included, and may be infinite. */
  async runs(since: Instant, until: Instant, signal: AbortSignal): Promise<RunRef[]> {
    const list = async (shelf: Shelf): Promise<RunRef[]> => {
      const keys = await this.#limit.map(prefixesFor(shelf, since, until), (each) => this.#store.list(each, signal));
      const runs = keys.flat().flatMap((key) => parseKey(key) ?? []);
      return runs.map((run) => ({ ...run, hasRecord: shelf === 'records' }));
    };
    const listed = (await Promise.all([list('summaries'), list('records')])).flat();
    return [...new Map(listed.map((run) => [keyOf('records', run), run])).values()]
      .filter(({ at }) => since <= at && at <= until)
      .sort((a, b) => a.at - b.at || compareText(a.runId, b.runId));
  }

  /** In the order of `runs`. A store that fails throws, and a damaged object does not. */
  async summaries(runs: readonly RunRef[], signal: AbortSignal): Promise<Summaries> {
    const read = await this.#limit.map(runs, async (run) => {
      const key = keyOf('summaries', run);
      const bytes = await this.#store.get(key, signal);
      try {
        // The two objects are sent side by side, so one can be there alone.
        return bytes ? openSummary(key, bytes) : (await this.record(run, signal)).summary;
      } catch (error) {
        if (error instanceof InputError) return describeError(error);
        throw error;
      }
    });
    return {
      summaries: read.filter((each) => typeof each !== 'string'),
      unreadable: read.filter((each) => typeof each === 'string'),
    };
  }

  /** The run with this id, or the only one whose id starts so. A platform that retries a run keeps its id: the last counts. */
  async find(runId: string, signal: AbortSignal): Promise<RunRef | undefined> {
    const all = await this.runs(Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY, signal);
    const exact = all.filter((run) => run.runId === runId);
    const matches = exact.length > 0 ? exact : all.filter((run) => run.runId.startsWith(runId));
    const ids = [...new Set(matches.map((run) => run.runId))];
    if (ids.length > 1) throw new InputError(`${runId} could be run ${listOf(ids, 3)}; give more of the id`);
    return matches.findLast(({ hasRecord }) => hasRecord) ?? matches.at(-1);
  }

  async record(run: RunKey, signal: AbortSignal): Promise<RunRecord> {
    const key = keyOf('records', run);
    const bytes = await this.#store.get(key, signal);
    if (!bytes) throw new InputError(`run ${run.runId} has no record: it changed nothing, or its record has expired`);
    return openRecord(key, bytes);
  }
}
