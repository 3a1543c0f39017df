import type { Closing } from '../../model/closing.ts';
import type { Millis } from '../../model/time.ts';
import type { FinishedRun } from '../report/finished-run.ts';
import type { EvictionAttempt } from './evictions.ts';
import type { LaunchFailure } from './launch-failures.ts';

/** What one run adds to the counters, beyond its outcomes. */
export interface Deeds {
  readonly took: Millis;
  readonly failures: readonly LaunchFailure[];
  readonly removed: readonly Closing[];
  readonly evictions: readonly EvictionAttempt[];
}

export function deedsOf(
  { closings = [], evictions = [] }: FinishedRun,
  failures: readonly LaunchFailure[],
  took: Millis,
): Deeds {
  return {
    took,
    failures,
    removed: closings.filter(({ kind }) => kind === 'Node'),
    evictions: evictions.filter(({ status }) => status !== 'Gone'),
  };
}
