import { hash } from 'node:crypto';
import * as z from 'zod';
import { type Instant, isInFuture, MINUTE, type Millis } from '../../model/time.ts';
import { readStoredMap } from './stored.ts';

/** Events are kept for an hour, so saying a thing again after half of that keeps it in `kubectl describe`. */
export const REPEAT_AFTER = 30 * MINUTE;

/** About 200 KB of the status ConfigMap. */
const MOST_ENTRIES = 10_000;

export type Topic = 'node' | 'other';

/** What has been said, and when, so that an unchanged verdict is not repeated every minute. */
export class Journal {
  readonly #earlier: Map<string, number>;
  readonly #current = new Map<string, number>();
  readonly #minute: number;

  constructor(text: string | undefined, now: Instant) {
    const stored = Object.entries(readStoredMap(text, z.number()));
    this.#earlier = new Map(stored.filter(([, minute]) => !isInFuture(minute * MINUTE, now)));
    this.#minute = Math.floor(now / MINUTE);
  }

  /** Whether `fact` is to be said now. It then counts as said. What is not asked about again is forgotten. */
  isNews(
    fact: string,
    {
      topic = 'other',
      repeatAfter = REPEAT_AFTER,
      mayTell = true,
    }: { topic?: Topic; repeatAfter?: Millis; mayTell?: boolean } = {},
  ): boolean {
    const key = `${topic[0]}${hash('sha1', fact, 'base64url').slice(0, 8)}`;
    if (this.#current.has(key) || this.#current.size >= MOST_ENTRIES) return false;
    const saidAt = this.#earlier.get(key);
    const isDue = mayTell && (saidAt === undefined || (this.#minute - saidAt) * MINUTE >= repeatAfter);
    const latest = isDue ? this.#minute : saidAt;
    if (latest !== undefined) this.#current.set(key, latest);
    return isDue;
  }

  /** For a topic that this run did not look at. */
  carryOver(topic: Topic): void {
    for (const [key, saidAt] of this.#earlier) if (key[0] === topic[0]) this.#current.set(key, saidAt);
  }

  get text(): string {
    return JSON.stringify(Object.fromEntries(this.#current));
  }
}
