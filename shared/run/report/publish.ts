import { type Instant, SECOND } from '../../model/time.ts';
import { Outbox } from '../history/outbox.ts';
import { post } from '../history/recording.ts';
import { pushMetrics } from '../metrics/metrics.ts';
import type { Ports } from '../ports.ts';
import { type Report, warnOf } from './report.ts';

/** For a store or for Prometheus. */
export const MOST_WAIT = 3 * SECOND;

/** Sends a run to the history and to Prometheus. It comes after all else, so that neither can hold up any scaling. */
export async function publish({ run, recording, status }: Report, deadline: Instant, ports: Ports): Promise<void> {
  const { history, metrics, clock, telemetry } = ports;
  const signal = (): AbortSignal => clock.timeout(Math.max(0, Math.min(MOST_WAIT, deadline - clock.now())));
  const record = async (outbox: Outbox): Promise<void> => {
    if (recording) post(recording, run, outbox);
    await outbox.send(clock.now(), signal());
  };
  await Promise.all([
    history && record(Outbox.of(history)).catch(warnOf('record the run in the history', telemetry)),
    metrics && pushMetrics(run, status, ports, signal()).catch(warnOf('push the metrics', telemetry)),
  ]);
}
