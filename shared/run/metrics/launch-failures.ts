import type { Backoff } from '../../model/memory.ts';
import { HOUR, type Instant } from '../../model/time.ts';
import type { FinishedRun } from '../report/finished-run.ts';
import type { Ledger } from './ledger.ts';

/** Longer than a cloud goes on listing a failure that could start a back-off. */
const REMEMBERED = 24 * HOUR;

export interface LaunchFailure {
  readonly group: string;
  readonly reason: Backoff['reason'];
  readonly at: Instant;
}

/** Every kind of failure ends up in memory as a back-off. A run sees there those of the runs before it. */
function failuresInMemory({ plans, now }: FinishedRun): LaunchFailure[] {
  const all = plans.flatMap(({ memory }) =>
    Object.entries(memory.groups).flatMap(([group, { backoff, offeringBackoffs = {} }]) =>
      [...(backoff ? [backoff] : []), ...Object.values(offeringBackoffs)]
        // Level 0 is a back-off that a raised quota has ended.
        .filter(({ level, failedAt }) => level > 0 && failedAt <= now && now - failedAt < REMEMBERED)
        .map(({ reason, failedAt }) => ({ group, reason, at: failedAt })),
    ),
  );
  // One order that came short backs off all of its offerings.
  return [...new Map(all.map((failure) => [JSON.stringify(failure), failure])).values()];
}

/** Without `counted` there is no telling which are new, so none is. */
export function newLaunchFailures(
  run: FinishedRun,
  counted: Ledger['failures'] | undefined,
): { failures: LaunchFailure[]; counted: Ledger['failures'] } {
  const latest = new Map(counted?.filter(([, at]) => Math.abs(run.now - at) < REMEMBERED));
  const failures = failuresInMemory(run).filter(({ group, at }) => at > (latest.get(group) ?? 0));
  for (const { group, at } of failures) latest.set(group, Math.max(at, latest.get(group) ?? 0));
  return { failures: counted ? failures : [], counted: [...latest] };
}
