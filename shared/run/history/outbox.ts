import pLimit from 'p-limit';
import { describeError } from '../../model/errors.ts';
import type { HistoryStore } from '../../model/ports/history.ts';
import { count, withFullStop } from '../../model/text.ts';
import { type Instant, MINUTE } from '../../model/time.ts';

/** After a failure, runs in this time do not wait for the store at all. */
const REST = 2 * MINUTE;
const MOST_BYTES = 16_000_000;

/** What a store has not taken yet. It lasts as long as the function stays warm. */
export class Outbox {
  static readonly #all = new WeakMap<HistoryStore, Outbox>();
  readonly #unsent = new Map<string, Uint8Array>();
  readonly #store: HistoryStore;
  #restsUntil: Instant = Number.NEGATIVE_INFINITY;

  private constructor(store: HistoryStore) {
    this.#store = store;
  }

  static of(store: HistoryStore): Outbox {
    const outbox = Outbox.#all.get(store) ?? new Outbox(store);
    Outbox.#all.set(store, outbox);
    return outbox;
  }

  /** When it is full, the largest go first, so that summaries outlast records. */
  add(key: string, bytes: Uint8Array): void {
    this.#unsent.set(key, bytes);
    const earlier = [...this.#unsent].filter(([each]) => each !== key).sort(([, a], [, b]) => a.length - b.length);
    let size = bytes.length;
    for (const [each, { length }] of earlier) {
      size += length;
      if (size > MOST_BYTES) this.#unsent.delete(each);
    }
  }

  /** What was last added under the key, whether or not it has been sent. */
  async read(key: string, now: Instant, signal: AbortSignal): Promise<Uint8Array | undefined> {
    if (this.#unsent.has(key)) return this.#unsent.get(key);
    if (now < this.#restsUntil) throw new Error('The store failed a moment ago.');
    return this.#store.get(key, signal).catch((error) => {
      throw new Error(this.#rest(error, now, signal));
    });
  }

  #rest(error: unknown, now: Instant, signal: AbortSignal): string {
    this.#restsUntil = now + REST;
    return signal.aborted ? 'The store did not answer in time.' : describeError(error);
  }

  /** Throws if something is left, which a later call sends. */
  async send(now: Instant, signal: AbortSignal): Promise<void> {
    if (now < this.#restsUntil) return;
    try {
      // A few at a time and the newest first, so that a slow store takes some of them whole.
      await pLimit(4).map([...this.#unsent].reverse(), async ([key, bytes]) => {
        signal.throwIfAborted();
        await this.#store.put(key, bytes, signal);
        if (this.#unsent.get(key) === bytes) this.#unsent.delete(key);
      });
    } catch (error) {
      const why = withFullStop(this.#rest(error, now, signal));
      throw new Error(`${why} If this process runs again, it sends the ${count(this.#unsent.size, 'object')} then.`);
    }
  }
}
