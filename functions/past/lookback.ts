import { LONGEST_SILENCE } from '../../shared/explain/history/course.ts';
import { entriesAbout, entriesIn, type PastEntry, type Topic } from '../../shared/explain/history/entries.ts';
import type { Explanation } from '../../shared/explain/why/explanation.ts';
import type { Subject } from '../../shared/explain/why/subject.ts';
import { explainRecord, type Recollection } from '../../shared/explain/why/then.ts';
import type { Archive, RunRef } from '../../shared/history/archive.ts';
import { InputError } from '../../shared/model/errors.ts';
import type { Pod } from '../../shared/model/pod.ts';
import { DAY, formatInstant, type Instant } from '../../shared/model/time.ts';

/** A record can be a megabyte, and a summary is small. */
const MOST_RECORDS = 24;
const MOST_SUMMARIES = 2000;
const BATCH = 64;
export const REACH = 30 * DAY;

const isScaler = ({ role }: RunRef): boolean => role === 'scaler';

/** Entries about a topic, a batch of runs at a time and in their order. */
export async function* batchesAbout(
  archive: Archive,
  runs: readonly RunRef[],
  topic: Topic,
  signal: AbortSignal,
): AsyncGenerator<{ entries: PastEntry[]; reached: Instant }> {
  for (let start = 0; start < Math.min(runs.length, MOST_SUMMARIES); start += BATCH) {
    const batch = runs.slice(start, start + BATCH);
    const oldestFirst = batch.toSorted((a, b) => a.at - b.at);
    const { summaries } = await archive.summaries(oldestFirst, signal);
    yield { entries: entriesAbout(entriesIn(summaries), topic), reached: (batch.at(-1) as RunRef).at };
  }
}

export interface Sighting {
  /** Among the scaler's records. */
  readonly index: number;
  readonly explanation: Explanation;
  readonly placed: readonly Pod[];
}

/** Searches the runs up to one time, from the latest back. However long the history is, it reads a bounded part. */
export class Lookback {
  /** Oldest first. */
  readonly runs: readonly RunRef[];
  /** What is wrong with each record that had to be passed over. */
  readonly unreadable = new Set<string>();
  /** A reaper's record has no pods, and so no verdicts on them or on nodes. */
  readonly #records: readonly RunRef[];
  readonly #archive: Archive;
  readonly #signal: AbortSignal;
  readonly #read = new Map<string, Recollection>();

  private constructor(archive: Archive, runs: readonly RunRef[], signal: AbortSignal) {
    this.#archive = archive;
    this.runs = runs;
    this.#records = runs.filter(({ role, hasRecord }) => role === 'scaler' && hasRecord);
    this.#signal = signal;
  }

  static async from(archive: Archive, until: Instant, signal: AbortSignal): Promise<Lookback> {
    const recent = await archive.runs(until - REACH, until, signal);
    const runs = recent.length > 0 ? recent : await archive.runs(Number.NEGATIVE_INFINITY, until, signal);
    return new Lookback(archive, runs, signal);
  }

  async #recall(subject: Subject, index: number): Promise<Recollection> {
    const key = `${index} ${subject.name}`;
    const known = this.#read.get(key);
    if (known || this.#read.size >= MOST_RECORDS) return known ?? { knows: 'Nothing' };
    const record = await this.#archive.record(this.#records[index] as RunRef, this.#signal).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      this.unreadable.add(error.message);
    });
    const recalled: Recollection = record ? explainRecord(subject, record) : { knows: 'Nothing' };
    this.#read.set(key, recalled);
    return recalled;
  }

  /** The answer of the latest record up to `from` that can tell. Nothing if the subject was not there. */
  async #sighting(subject: Subject, from: number): Promise<Sighting | undefined> {
    let best: Sighting | undefined;
    for (let index = from; index >= 0 && index > from - MOST_RECORDS; index--) {
      const recalled = await this.#recall(subject, index);
      if (recalled.knows === 'Absent') break;
      if (!('explanation' in recalled)) continue;
      if (recalled.knows === 'All') return { index, ...recalled };
      best ??= { index, ...recalled };
    }
    return best;
  }

  /** The answer at the end of the time, if the subject was there. */
  answer(subject: Subject): Promise<Sighting | undefined> {
    return this.#sighting(subject, this.#records.length - 1);
  }

  /**
   * When a record was lost that would have been the latest. The summaries on either side of `until` tell: each names
   * the record before it, and one with entries had a record of its own.
   */
  async lostRecordAt(until: Instant): Promise<string | undefined> {
    const later = await this.#archive.runs(until + 1, until + LONGEST_SILENCE, this.#signal);
    const around = [this.runs.findLast(isScaler), later.find(isScaler)].filter((run) => run !== undefined);
    const { summaries } = await this.#archive.summaries(around, this.#signal);
    const latest = formatInstant(this.#records.at(-1)?.at ?? 0);
    return summaries
      .flatMap(({ at, previousRecordAt, entries }) => [previousRecordAt, entries.length > 0 ? at : undefined])
      .findLast((at) => at !== undefined && at > latest && Date.parse(at) <= until);
  }

  /** The latest entries about a subject, oldest first, and how far back the search went. */
  async lastEntries(subject: Subject): Promise<{ entries: PastEntry[]; reached?: Instant }> {
    // A store may have taken a run's summary and not its record.
    const newestFirst = this.runs.toReversed();
    let [entries, reached]: [PastEntry[], Instant?] = [[]];
    for await (const batch of batchesAbout(this.#archive, newestFirst, subject, this.#signal)) {
      // The batch before the first that tells of it may hold the beginning of that story.
      const isLast = entries.length > 0;
      [entries, reached] = [[...batch.entries, ...entries], batch.reached];
      if (isLast) break;
    }
    return { entries, reached };
  }

  /**
   * The answer of the last record that has a subject which is gone. The search starts at its last entry, or else goes
   * back in growing steps. It then halves the time that is left, as a pod can run for days without an entry.
   */
  async lastAnswer(subject: Subject, entry: PastEntry | undefined): Promise<Explanation | undefined> {
    const end = this.#records.length;
    const run = entry && this.runs.findLast(({ runId }) => runId === entry.runId);
    const start = run ? this.#records.findLastIndex(({ at }) => at <= run.at) : end - 1;
    let [seen, absent] = [undefined as Sighting | undefined, end];
    for (let step = 1; !seen && absent > 0; step *= 2) {
      const index = Math.max(0, start + 1 - step);
      seen = await this.#sighting(subject, index);
      if (!seen) absent = index;
    }
    for (let present = seen?.index ?? end; absent - present > 1; ) {
      // Most subjects end with their last entry, so the record after it is tried first.
      const index = present === start ? present + 1 : Math.floor((present + absent) / 2);
      const later = await this.#sighting(subject, index);
      if (later) [seen, present] = [later, index];
      else absent = index;
    }
    return seen?.explanation;
  }
}
