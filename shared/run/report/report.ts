import { isDeepStrictEqual } from 'node:util';
import { describeError } from '../../model/errors.ts';
import type { ClusterEvent } from '../../model/ports/reporting.ts';
import type { LogLine, Telemetry } from '../../model/ports/telemetry.ts';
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
import { fitted, statusData } from './status.ts';

/** A dry run may not store its status in the cluster, so a warm function keeps it here. */
export type DryStatus = Map<FinishedRun['role'], StatusData>;

export interface Report {
  /** With its closing records. */
  readonly run: FinishedRun;
  readonly recording?: Recording;
  /** What the next run will find. Absent if it could not be stored. */
  readonly status?: StatusData;
}

interface Draft extends Report {
  readonly status: StatusData;
  readonly lines: readonly LogLine[];
  readonly events: readonly ClusterEvent[];
  readonly notification?: string;
}

/** The run's work is done, so trouble with telling of it is a warning and no failure. */
export const warnOf =
  (what: string, telemetry: Telemetry) =>
  (error: unknown): undefined => {
    telemetry.log({ severity: 'warning', message: `Could not ${what}: ${describeError(error)}` });
    return undefined;
  };

/** For what a run can do without. A fault in it must cost neither the run nor its log lines. */
export function orWarn<Value>(what: string, telemetry: Telemetry, work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    return warnOf(what, telemetry)(error);
  }
}

const closingsOrNone = (run: FinishedRun, earlier: StatusData | undefined, { telemetry }: Ports) =>
  orWarn('make the closing records', telemetry, () => closingsOf(run, earlier)) ?? { closings: [], kept: {} };

/** All that a run has to say, and the status that notes it as said. */
function draftOf(run: FinishedRun, earlier: StatusData | undefined, took: Millis, ports: Ports): Draft {
  const journal = new Journal(earlier?.[`${run.role}-journal`], run.now);
  const { history, metrics, telemetry } = ports;
  const isLive = !run.result.dryRun;
  const lines = decisionLines(run, journal);
  const events = isLive ? eventsOf(run, journal) : [];
  const notification = isLive && ports.notifier ? notificationOf(run, journal) : undefined;
  const recording = history && orWarn('record the run in the history', telemetry, () => recordingOf(run, earlier));
  const status = {
    ...(isLive ? statusData(run, earlier ?? {}) : earlier),
    ...recording?.kept,
    ...(metrics && orWarn('count for the metrics', telemetry, () => countersAfter(run, earlier, took))),
    [`${run.role}-journal`]: journal.text,
  };
  return { run, recording, status, lines, events, notification };
}

/** It only logs. The caller keeps the status. */
export function reportDryRun(given: FinishedRun, earlier: StatusData, took: Millis, ports: Ports): Draft {
  const { closings, kept } = closingsOrNone(given, earlier, ports);
  const draft = draftOf({ ...given, closings }, earlier, took, ports);
  for (const line of draft.lines) ports.telemetry.log(line);
  return { ...draft, status: { ...draft.status, ...kept } };
}

async function tell({ lines, events, notification }: Draft, ports: Ports, signal: AbortSignal): Promise<void> {
  const { cluster, telemetry, notifier } = ports;
  for (const line of lines) telemetry.log(line);
  await Promise.all([
    events.length > 0 && cluster.emitEvents(events, signal).catch(warnOf('write Events', telemetry)),
    notification && notifier?.notify(notification, signal).catch(warnOf('send a notification', telemetry)),
  ]);
}

/** Gives the status once it is stored. A write whose reply was lost may have been, so that is looked up. */
async function store(
  status: StatusData,
  version: string | undefined,
  { cluster, telemetry }: Ports,
  signal: AbortSignal,
): Promise<StatusData | undefined> {
  try {
    await cluster.status.write(status, version, signal);
    return status;
  } catch (error) {
    const found = await cluster.status.read(signal).catch(() => undefined);
    return isDeepStrictEqual(found?.value, status) ? status : warnOf('write the status ConfigMap', telemetry)(error);
  }
}

export async function reportLiveRun(
  given: FinishedRun,
  took: Millis,
  ports: Ports,
  signal: AbortSignal,
): Promise<Report> {
  const stored = await ports.cluster.status
    .read(signal)
    .then((found) => found ?? { value: {}, version: undefined }, warnOf('read the status ConfigMap', ports.telemetry));
  const { closings, kept } = closingsOrNone(given, stored?.value, ports);
  const draft = draftOf({ ...given, closings }, stored?.value, took, ports);
  const storing = store(fitted({ ...draft.status, ...kept }), stored?.version, ports, signal);
  // While the old status stands, a later run finds the same closing records, and each is to be told once.
  const told = closings.length === 0 || (await storing) ? draft : draftOf(given, stored?.value, took, ports);
  const [status] = await Promise.all([storing, tell(told, ports, signal)]);
  return { run: told.run, recording: told.recording, status };
}
