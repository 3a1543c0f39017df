import type { Role } from '../../model/plan.ts';
import type { Sample } from '../../model/ports/metrics.ts';
import { type Instant, SECOND } from '../../model/time.ts';
import { withDryRun } from './series.ts';

export const LAST_FAILURE = 'davit_last_failure_timestamp_seconds';

/** All that a run which threw can say. It may not have had the Lease, so it writes to no series of a finished run. */
export function abortedRunSample(role: Role, isDryRun: boolean, at: Instant): Sample {
  const sample = { name: LAST_FAILURE, labels: { function: role, reason: 'Aborted' }, value: at / SECOND };
  return withDryRun(sample, isDryRun);
}
