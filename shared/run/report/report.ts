import { describeError } from '../../model/errors.ts';
import type { Telemetry } from '../../model/ports/telemetry.ts';
import type { Millis } from '../../model/time.ts';
import { closingsOf } from '../closings/closings.ts';
import { type Recording, recordingOf } from '../history/recording.ts';
import { countersAfter } from '../metrics/metrics.ts';
import type { Ports } from '../ports.ts';
import { eventsOf } from './events.ts';
import type { FinishedRun, StatusData } from './finished-run.ts';
import { Journal } from './journal.ts';
import { decisionLines } from './log-lines.ts';
import { notificationOf } from './notifications.ts';
import { statusData } from './status.ts';

/** A dry run may not store its status in the cluster, so a warm function keeps it here. */
export type DryJournals = Map<FinishedRun['role'], StatusData>;

export interface Report {
  /** With its closing records. */
  readonly run: FinishedRun;
  readonly recording?: Recording;
  /** What the next run will find. Absent if it could not be stored. */
  readonly status?: StatusData;
}

/** The run's work is done, so trouble with telling of it is a warning and no failure. */
export const warnOf =
  (what: string, telemetry: Telemetry) =>
  (error: unknown): undefined => {
    telemetry.log({ severity: 'warning', message: `Could not ${what}: ${describeError(error)}` });
    return undefined;
  };

function logDecisions(given: FinishedRun, earlier: StatusData | undefined, took: Millis, ports: Ports) {
  const { closings, kept } = closingsOf(given, earlier);
  const run = { ...given, closings };
  const journal = new Journal(earlier?.[`${run.role}-journal`], run.now);
  for (const line of decisionLines(run, journal)) ports.telemetry.log(line);
  const recording = ports.history && recordingOf(run, earlier);
  const counters = ports.metrics && countersAfter(run, earlier, took);
  return { run, journal, recording, kept: { ...kept, ...recording?.kept, ...counters } };
}

/** It only logs. The caller keeps the status. */
export function reportDryRun(
  given: FinishedRun,
  earlier: StatusData,
  took: Millis,
  ports: Ports,
): Required<Pick<Report, 'status'>> & Report {
  const { run, journal, recording, kept } = logDecisions(given, earlier, took, ports);
  return { run, recording, status: { ...earlier, ...kept, [`${run.role}-journal`]: journal.text } };
}

export async function reportLiveRun(
  given: FinishedRun,
  took: Millis,
  ports: Ports,
  signal: AbortSignal,
): Promise<Report> {
  const { cluster, telemetry, notifier } = ports;
  const stored = await cluster.status
    .read(signal)
    .then((found) => found ?? { value: {}, version: undefined }, warnOf('read the status ConfigMap', telemetry));
  const { run, journal, recording, kept } = logDecisions(given, stored?.value, took, ports);
  const events = eventsOf(run, journal);
  const notification = notifier && notificationOf(run, journal);
  const data = { ...statusData(run, stored?.value ?? {}), ...kept, [`${run.role}-journal`]: journal.text };
  const [status] = await Promise.all([
    cluster.status
      .write(data, stored?.version, signal)
      .then(() => data, warnOf('write the status ConfigMap', telemetry)),
    events.length > 0 && cluster.emitEvents(events, signal).catch(warnOf('write Events', telemetry)),
    notification && notifier.notify(notification, signal).catch(warnOf('send a notification', telemetry)),
  ]);
  return { run, recording, status };
}
