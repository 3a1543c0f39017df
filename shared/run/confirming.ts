import type { Memory } from '../model/memory.ts';
import { ACTIONS, type Action } from '../model/plan.ts';
import { type Instant, MINUTE, type Millis } from '../model/time.ts';
import type { Planned } from '../planning/plan.ts';
import { type Lag, NO_LAG } from './observe.ts';

/** A cache that has stopped moving can hide something for no longer than this. */
const TRUSTED_FOR = 10 * MINUTE;

/** These take nothing away. */
const HARMLESS: readonly Action[] = ['grow', 'launch', 'label'];

const sinceConfirmed = (memory: Memory, pods: keyof Lag, now: Instant): Millis =>
  now - (memory.confirmedAt?.[pods] ?? memory.startedAt ?? 0);

interface Proposal extends Omit<Planned, 'memory'> {
  /** Which of the pods behind it came from a cache. */
  readonly lag: Lag;
  readonly memory: Memory;
  readonly now: Instant;
  readonly woken?: boolean;
}

/**
 * Caches only propose. Says which pods may still come from one when the plan is made again, or nothing if it stands:
 * that is, if it grows for pods that were confirmed as pending and does no more, or if it does nothing.
 */
export function lagAllowedAfter({ plan, growsForPendingPods, lag, memory, now, woken }: Proposal): Lag | undefined {
  if (!lag.pending && !lag.running) return undefined;
  if (ACTIONS.some((action) => !HARMLESS.includes(action) && plan[action].length > 0)) return NO_LAG;
  if (plan.grow.length > 0 || plan.launch.some(({ repeats }) => !repeats))
    return growsForPendingPods ? undefined : NO_LAG;

  const isTrusted = (pods: keyof Lag): boolean => sinceConfirmed(memory, pods, now) < TRUSTED_FOR;
  if (lag.running && !isTrusted('running')) return NO_LAG;
  // The watcher has seen a pod, perhaps through another API server.
  return lag.pending && (woken || !isTrusted('pending')) ? { ...lag, pending: false } : undefined;
}

/** A time moves only once half of its trust is used up, which spares most runs a write. */
export function withConfirmation(memory: Memory, confirmed: readonly (keyof Lag)[], now: Instant): Memory {
  const due = confirmed.filter((pods) => sinceConfirmed(memory, pods, now) > TRUSTED_FOR / 2);
  if (due.length === 0) return memory;
  return { ...memory, confirmedAt: { ...memory.confirmedAt, ...Object.fromEntries(due.map((pods) => [pods, now])) } };
}
