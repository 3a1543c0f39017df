/** A bucket or a folder. Keys are paths with `/`, below the place that the setting `history` names. */
export interface HistoryStore {
  /** Whole or not at all: a reader never sees half an object. */
  put(key: string, bytes: Uint8Array, signal: AbortSignal): Promise<void>;
  get(key: string, signal: AbortSignal): Promise<Uint8Array | undefined>;
  /** Every key that starts with `prefix`, which ends in `/`, in any order. */
  list(prefix: string, signal: AbortSignal): Promise<string[]>;
}
