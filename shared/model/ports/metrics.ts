import type { Instant } from '../time.ts';

export interface Series {
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
}

export interface Sample extends Series {
  /** `Stale` ends the series. */
  readonly value: number | 'Stale';
  /** Of a counter's first value. It was 0 a millisecond before, without which no query would see it rise. */
  readonly isFirst?: boolean;
}

export interface MetricsSink {
  push(samples: readonly Sample[], at: Instant, signal: AbortSignal): Promise<void>;
}

export interface Post {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Uint8Array;
}

/** The headers of `post` once it is signed for the cloud's managed Prometheus in `region`. */
export type SignPush = (post: Post, region: string) => Promise<Record<string, string>>;
