import type { Closing } from '../../model/closing.ts';
import type { FinishedRun } from '../report/finished-run.ts';

type StatusData = Readonly<Record<string, string>>;

/** `earlier` is absent if the status could not be read. `kept` goes into the next status. */
export function closingsOf(
  _run: FinishedRun,
  _earlier: StatusData | undefined,
): { closings: Closing[]; kept: StatusData } {
  return { closings: [], kept: {} };
}
