export interface Sample {
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
}

export interface MetricsSink {
  push(samples: readonly Sample[], at: number, signal: AbortSignal): Promise<void>;
}
