import { describeError } from '../../../model/errors.ts';
import { type Instant, MINUTE, type Millis, SECOND } from '../../../model/time.ts';
import { wasBusy } from '../errors.ts';

export interface Page<Value> {
  readonly entries: readonly (readonly [string, Value])[];
  readonly next: string | undefined;
}

/** The last complete answer, or why there has never been one. */
export type Listed<Value> = ReadonlyMap<string, Value> | Error;

export type LongList<Value> = (now: Instant, signal: AbortSignal) => Promise<Listed<Value>>;

/** How long one discovery reads a list that it has never had, and one that is only out of date. */
const PATIENCE = { first: 12 * SECOND, again: 2 * SECOND };

/** The pause after a failure doubles, so that a service that is out of reach seldom slows a run. */
const PAUSES = { least: MINUTE / 2, most: 10 * MINUTE };

/**
 * Keeps a list of many pages in the process. Lambda freezes work in the background, so each discovery reads for a
 * while, and the next goes on from the page that it reached.
 */
export function longList<Value>(
  lifetime: Millis,
  ask: (token: string | undefined, signal: AbortSignal) => Promise<Page<Value>>,
): LongList<Value> {
  let known: Listed<Value> = new Error('It has not been asked for.');
  let draft: { entries: Map<string, Value>; next?: string } = { entries: new Map() };
  let dueAt = Number.NEGATIVE_INFINITY;
  let failures = 0;
  let reading: Promise<void> | undefined;

  async function readOn(now: Instant, signal: AbortSignal): Promise<void> {
    const patience = AbortSignal.timeout(known instanceof Error || failures > 0 ? PATIENCE.first : PATIENCE.again);
    const from = draft.next;
    try {
      do {
        const { entries, next } = await ask(draft.next, AbortSignal.any([signal, patience]));
        for (const [key, value] of entries) draft.entries.set(key, value);
        draft.next = next;
      } while (draft.next);
      if (draft.entries.size === 0) throw new Error('AWS gave an empty list.');
      [known, draft, dueAt, failures] = [draft.entries, { entries: new Map() }, now + lifetime, 0];
    } catch (error) {
      if (signal.aborted) return;
      if (known instanceof Error)
        known = new Error(patience.aborted ? 'AWS is slow to give it.' : describeError(error));
      const wasCutShort = patience.aborted || wasBusy(error);
      if (wasCutShort && draft.next !== from) return;
      // The page's token may be what AWS refused.
      if (!wasCutShort) draft = { entries: new Map() };
      dueAt = now + Math.min(PAUSES.least * 2 ** failures++, PAUSES.most);
    }
  }

  return async (now, signal) => {
    if (now >= dueAt) {
      reading ??= readOn(now, signal).finally(() => {
        reading = undefined;
      });
      await reading;
    }
    return known;
  };
}
