export interface Sample {
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
}

export interface MetricsSink {
  push(samples: readonly Sample[], at: number, signal: AbortSignal): Promise<void>;
}

export interface Post {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Uint8Array;
}

/** The headers of `post` once it is signed for the cloud's managed Prometheus in `region`. */
export type SignPush = (post: Post, region: string) => Promise<Record<string, string>>;
