import type { Clock } from '../model/ports/clock.ts';
import type { Cloud } from '../model/ports/cloud.ts';
import type { Cluster } from '../model/ports/cluster.ts';
import type { HistoryStore } from '../model/ports/history.ts';
import type { MetricsSink } from '../model/ports/metrics.ts';
import type { Notifier } from '../model/ports/notifier.ts';
import type { Reporting } from '../model/ports/reporting.ts';
import type { Telemetry } from '../model/ports/telemetry.ts';

export interface Ports {
  readonly cluster: Cluster & Reporting;
  readonly cloud: Cloud;
  readonly clock: Clock;
  readonly telemetry: Telemetry;
  readonly notifier?: Notifier;
  readonly history?: HistoryStore;
  readonly metrics?: MetricsSink;
}
