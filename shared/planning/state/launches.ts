// The life of a request for VMs. Planning and acting both change it through `advanceLaunch`, and nowhere else.

import type { Backoff, GroupMemory, OpenWrite } from '../../model/memory.ts';
import { isZonal, type LaunchFailure, type NodeGroup, type Quota, unfilledOf } from '../../model/node-group.ts';
import { HOUR, type Instant, MINUTE } from '../../model/time.ts';
import { backOff, type Failure, followBackoff, lateness } from './backoff.ts';
import type { Occasion } from './input.ts';
import { CLOCK_SLACK } from './open-write.ts';
import { otherZonesMayServe } from './zones.ts';

/**
 * What Davit has asked of a group. A group has one launch at a time: asking for more adds to it.
 *
 * - `Sent`: the cloud does not show the larger target yet. It counts as done, so that nothing is bought twice.
 * - `Accepted`: the target is up, and `count` VMs are still to appear.
 * - `Filled`: every part of the target has a VM.
 * - `Failed`: the cloud gave up on `count` VMs, or took too long. They are not waited for.
 * - `Withdrawn`: Davit has lowered the target by what failed, and the cloud does not show that yet.
 */
export interface Launch {
  readonly phase: 'Sent' | 'Accepted' | 'Filled' | 'Failed' | 'Withdrawn';
  readonly count: number;
  /** When an `Accepted` launch has taken too long. */
  readonly dueAt: Instant;
  /** The cloud may still be trying for a `Failed` launch, so asking on top of it would buy twice. */
  readonly awaitsWithdrawal?: boolean;
  /** What memory keeps of it. The phase is not kept, as each run reads it off the cloud. */
  readonly stored: Pick<
    GroupMemory,
    'askedAt' | 'grewAt' | 'unfilledSince' | 'unanswered' | 'pastFailureAt' | 'backoff' | 'reaped' | 'owed'
  >;
}

interface Observation {
  readonly group: NodeGroup;
  readonly write?: OpenWrite;
  readonly quotas: readonly Quota[];
  /** How much of the target has no VM, and how many Ready nodes that no group lists may fill that. */
  readonly unfilled: number;
  readonly unaccounted: number;
  /** How many VMs have run out of time to join since the last run. */
  readonly neverJoined: number;
  readonly hasJoined: boolean;
  /** What a sleeping group was owed has gone into the size to wake it to. */
  readonly isAsleep: boolean;
  /** When a member was last found unneeded. */
  readonly spareSince: Instant;
}

export type LaunchEvent =
  | { readonly kind: 'Sent'; readonly to: number; readonly token: string }
  | { readonly kind: 'Accepted' }
  | { readonly kind: 'Refused'; readonly reason: Failure['reason']; readonly message: string }
  /** `growBackTo` is set where the target went below the minimum in order to repeat a launch. */
  | { readonly kind: 'Withdrawn'; readonly growBackTo?: number }
  /** VMs that never joined are replaced: by the cloud, or by Davit growing the group back. */
  | { readonly kind: 'Replaced'; readonly growBackTo?: number }
  | { readonly kind: 'Reaped'; readonly count: number }
  | { readonly kind: 'Woken'; readonly growBackTo: number }
  | ({ readonly kind: 'Observed' } & Observation);

/** The launch that a group's memory holds, before the cloud has been looked at. */
export function launchIn(memory: GroupMemory): Launch {
  const { askedAt, grewAt, unfilledSince, unanswered, pastFailureAt, backoff, reaped, owed } = memory;
  const stored = { askedAt, grewAt, unfilledSince, unanswered, pastFailureAt, backoff, reaped, owed };
  return { phase: unfilledSince === undefined ? 'Filled' : 'Accepted', count: 0, dueAt: 0, stored };
}

/**
 * Whether a VM that appears now can be one that Davit asked for. A growth that the cloud has neither acknowledged nor
 * shown in `targetSize` may never have been sent, and then such a VM is the cloud's own replacement for one it lost.
 */
export function awaitsOwnVms(stored: Launch['stored'], targetSize = 0): boolean {
  const { askedAt, grewAt, unfilledSince, unanswered } = stored;
  if (askedAt === undefined || unfilledSince === undefined || askedAt < unfilledSince) return false;
  const isUnshown = unanswered !== undefined && askedAt === grewAt && targetSize < unanswered.to;
  return !isUnshown || unanswered.onTop === true;
}

export function advanceLaunch(launch: Launch, event: LaunchEvent, occasion: Occasion): Launch {
  const { settings, now } = occasion;
  const { stored } = launch;
  const { unanswered, backoff, reaped, owed } = stored;
  const to = (phase: Launch['phase'], change: Launch['stored']): Launch => ({
    ...launch,
    phase,
    stored: { ...stored, ...change },
  });
  const owing = (size: number): Launch['stored'] => ({ owed: { size: Math.max(size, owed?.size ?? 0), at: now } });
  const asked = { askedAt: now, unfilledSince: now };
  // The VMs of one launch run out of time over a few runs, and count as one round.
  const isSameRound = reaped && now - reaped.at < settings['max-node-provision-time'];
  const round = isSameRound ? reaped : { rounds: (reaped?.rounds ?? 0) + 1, at: now };
  switch (event.kind) {
    case 'Sent':
      return to('Sent', {
        ...asked,
        grewAt: now,
        unanswered: {
          token: event.token,
          to: event.to,
          at: unanswered?.at ?? now,
          onTop: awaitsOwnVms(stored) || undefined,
        },
      });
    case 'Accepted':
      return to('Accepted', { unanswered: undefined });
    case 'Refused':
      return to('Failed', { backoff: backOff(backoff, { ...event, at: now }, settings) });
    case 'Withdrawn':
      return to('Withdrawn', event.growBackTo === undefined ? {} : owing(event.growBackTo));
    case 'Replaced':
      return to('Sent', { reaped: round, ...(event.growBackTo === undefined ? asked : owing(event.growBackTo)) });
    case 'Reaped':
      return to(launch.phase, {
        // To delete a VM and launch another after the back-off is as much a try as to replace it.
        reaped: round,
        // VMs that go for good must not come back with those that are being replaced.
        owed: owed && { ...owed, size: Math.max(0, owed.size - event.count) },
      });
    case 'Woken':
      return to(launch.phase, { owed: { size: event.growBackTo, at: now } });
    case 'Observed':
      return observe(stored, event, occasion);
  }
}

function observe(stored: Launch['stored'], seen: Observation, occasion: Occasion): Launch {
  const { settings, now } = occasion;
  const { group, write, unfilled } = seen;
  const { askedAt = 0, pastFailureAt = 0, unanswered, reaped, owed } = stored;
  const patience = settings['max-node-provision-time'];
  const unfilledSince = unfilled > 0 ? (stored.unfilledSince ?? now) : undefined;
  const dueAt = (unfilledSince ?? now) + patience;
  const askedFrom = Math.max(askedAt - CLOCK_SLACK, pastFailureAt);
  const hasFailedAt = (at = 0): boolean => unfilled > 0 && (now >= dueAt || at > Math.max(askedFrom, now - patience));

  const earlier = stored.backoff?.reason === 'NeverJoined' ? undefined : stored.backoff;
  const roundBegan = Math.max(earlier?.until ?? 0, pastFailureAt, now - patience);
  const waitsForZones = !hasFailedAt(earlier?.failedAt) && otherZonesMayServe(group, unfilled, roundBegan, now);
  const lastFailure = latestOf(group.failures.filter((failure) => !(waitsForZones && isZonal(failure))));

  // A group whose VMs were reaped as often as allowed, and still do not join, gets the longest back-off at once.
  const longest = { 'initial-node-group-backoff-duration': settings['max-node-group-backoff-duration'] };
  const terms = (reaped?.rounds ?? 0) < settings['max-reap-rounds'] ? settings : { ...settings, ...longest };
  let backoff = lastFailure ? backOff(stored.backoff, lastFailure, terms) : stored.backoff;
  if (seen.neverJoined > 0) backoff = backOff(backoff, lateness('NeverJoined', seen.neverJoined, occasion), terms);

  // The failure may be remembered only: a cloud can stop listing it before the launch has been withdrawn.
  const failedAt = (backoff?.reason === 'NeverJoined' ? lastFailure?.at : backoff?.failedAt) ?? 0;
  const hasFailed = hasFailedAt(failedAt);
  // Nodes that the list leaves out may fill the gap, and then no launch is late.
  const isLacking = hasFailed && unfilled > seen.unaccounted;
  // A launch fails once. If it timed out anew in every run, one that cannot be withdrawn would stop the group for good.
  if (isLacking && failedAt <= Math.max(askedFrom, dueAt - 2 * patience))
    backoff = backOff(backoff, lateness('Timeout', unfilled, occasion), settings);

  // A scale set does not try again by itself, so its back-off must end even if the withdrawal is blocked or refused.
  const isGivenUp = group.replacesByRegrowing && backoff && now >= backoff.until + patience;
  const lastSeenAt = Math.max(failedAt, latestOf(group.failures)?.at ?? 0) || undefined;
  const quotas = seen.quotas.filter(({ name }) => Object.hasOwn(group.quotaUse, name));
  const isRecent = (at: Instant): boolean => now - at < settings['node-group-backoff-reset-timeout'];
  return {
    phase: hasFailed ? 'Failed' : (write && WRITTEN[write.kind]) || (unfilled > 0 ? 'Accepted' : 'Filled'),
    count: unfilled,
    dueAt,
    awaitsWithdrawal: isLacking && !isGivenUp,
    stored: {
      ...stored,
      unfilledSince,
      // No function lives for an hour, and a token that the cloud will not take again must not stall its group.
      unanswered: unanswered && group.targetSize < unanswered.to && now < unanswered.at + HOUR ? unanswered : undefined,
      pastFailureAt: unfilledOf(group) === 0 && unfilled === 0 ? lastSeenAt : stored.pastFailureAt,
      backoff: followBackoff(backoff, quotas, occasion),
      // A pool blames the type of a VM that never joined, and not itself.
      reaped: reaped && !group.isPool && !seen.hasJoined && isRecent(reaped.at) ? reaped : undefined,
      owed: owed && !seen.isAsleep && isStillOwed(owed, seen, now) ? owed : undefined,
    },
  };
}

const WRITTEN = { grow: 'Sent', withdraw: 'Withdrawn', remove: undefined } as const;

const latestOf = (failures: readonly LaunchFailure[]): LaunchFailure | undefined =>
  failures.toSorted((a, b) => a.at - b.at).at(-1);

/**
 * A minimum is owed until it is reached, and for a whole hour, as a write that went unanswered may still take it away.
 * A larger size is given up after the hour, or once the group has a node to spare, which would go and be bought again.
 */
function isStillOwed({ size, at }: NonNullable<GroupMemory['owed']>, seen: Observation, now: Instant): boolean {
  const [isUnmet, isRecent] = [seen.write !== undefined || seen.group.targetSize < size, now - at < HOUR];
  return size <= seen.group.minSize ? isUnmet || isRecent : isUnmet && isRecent && seen.spareSince <= at;
}

/** The back-off that is in force. It goes on until a failed launch has been withdrawn. */
export function backoffOf(launch: Launch, isAboveMinimum: boolean, now: Instant): Backoff | undefined {
  const { backoff } = launch.stored;
  if (!backoff || now < backoff.until) return backoff;
  return launch.awaitsWithdrawal && isAboveMinimum ? { ...backoff, until: now + MINUTE } : undefined;
}

/** The part of a group's target that has no VM and is still waited for, and the part that no longer is. */
export const awaitedVms = ({ launch }: { launch: Launch }): number => (launch.phase === 'Failed' ? 0 : launch.count);
export const failedVms = ({ launch }: { launch: Launch }): number => (launch.phase === 'Failed' ? launch.count : 0);
