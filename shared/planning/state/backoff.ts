import type { Backoff } from '../../model/memory.ts';
import type { Quota } from '../../model/node-group.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { count, truncate } from '../../model/text.ts';
import { formatDuration, type Instant, type Millis } from '../../model/time.ts';
import type { Occasion } from './input.ts';

export interface Failure {
  readonly at: Instant;
  readonly reason: Backoff['reason'];
  readonly message: string;
  /** It is the answer to an order of Davit's, and no retry of the cloud's own. */
  readonly isAnswer?: boolean;
}

const LONGEST_MESSAGE = 400;

function backoffAfter(failures: number, settings: Settings): Millis {
  const doubled = settings['initial-node-group-backoff-duration'] * 2 ** Math.min(failures - 1, 30);
  return Math.min(doubled, settings['max-node-group-backoff-duration']);
}

const isLateness = (reason: Backoff['reason']): boolean => reason === 'NeverJoined' || reason === 'Timeout';

/**
 * A cloud retries a launch by itself, so its further failures do not lengthen a back-off. Its first failure restarts one
 * that began for another cause, and so do every VM that never joins and every order that fails.
 */
export function backOff(earlier: Backoff | undefined, failure: Failure, settings: Settings): Backoff {
  const { at, reason } = failure;
  const message = truncate(failure.message, LONGEST_MESSAGE);
  if (earlier && at <= earlier.failedAt) return earlier;
  if (earlier && at < earlier.until) {
    const until =
      failure.isAnswer || reason === 'NeverJoined' || isLateness(earlier.reason)
        ? at + backoffAfter(earlier.level, settings)
        : earlier.until;
    return { ...earlier, until: Math.max(until, earlier.until), failedAt: at, reason, message };
  }
  const inARow = earlier && at - earlier.failedAt < settings['node-group-backoff-reset-timeout'] ? earlier.level : 0;
  return { until: at + backoffAfter(inARow + 1, settings), level: inARow + 1, failedAt: at, reason, message };
}

/** The failure of VMs that took too long, about which the cloud says nothing. Memory keeps its message. */
export function lateness(reason: 'NeverJoined' | 'Timeout', vms: number, { settings, now }: Occasion): Failure {
  const [some, limit] = [count(vms, 'VM'), formatDuration(settings['max-node-provision-time'])];
  const messages = {
    NeverJoined: `${some} did not become a working node within ${limit}.`,
    Timeout: `The cloud did not launch ${some} within ${limit}, and gave no reason.`,
  };
  return { at: now, reason, message: messages[reason] };
}

/** Forgets a back-off whose failure is long past, and ends one for a quota once one of the `used` quotas is raised. */
export function followBackoff(
  backoff: Backoff | undefined,
  used: readonly Quota[],
  { settings, now }: Occasion,
): Backoff | undefined {
  if (!backoff || now >= backoff.until)
    return backoff && now - backoff.failedAt <= settings['node-group-backoff-reset-timeout'] ? backoff : undefined;
  if (backoff.reason !== 'Quota' || used.length === 0) return backoff;
  const raised = used.some(({ name, limit }) => limit > (backoff.quotaLimits?.[name] ?? limit));
  const quotaLimits = Object.fromEntries(used.map(({ name, limit }) => [name, limit]));
  return raised ? { ...backoff, until: now, level: 0, failedAt: now, quotaLimits } : { ...backoff, quotaLimits };
}
