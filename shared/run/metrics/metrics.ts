import type { Millis } from '../../model/time.ts';
import type { Ports } from '../ports.ts';
import type { FinishedRun } from '../report/finished-run.ts';

type StatusData = Readonly<Record<string, string>>;

/** What goes into the next status. `earlier` is absent if the status could not be read. */
export function countersAfter(_run: FinishedRun, _earlier: StatusData | undefined, _took: Millis): StatusData {
  return {};
}

/** Called once the Lease is free again. `stored` is the status that the run wrote, if it could. It may throw. */
export async function pushMetrics(
  _run: FinishedRun,
  _stored: StatusData | undefined,
  _ports: Ports,
  _signal: AbortSignal,
): Promise<void> {}
