// What becomes of the nodes that a method claims without buying for them.

import { hash } from 'node:crypto';
import { hasMark } from '../../model/node.ts';
import type { Instant } from '../../model/time.ts';
import { isEmpty } from '../simulation/occupants.ts';
import type { FleetNode, Member } from '../state/fleet.ts';
import type { NodeBlocker } from './blockers.ts';
import type { Candidate } from './candidates.ts';
import { landsBadly } from './consolidation/landing.ts';
import type { Chooser, Lifecycle } from './lifecycle.ts';
import type { Claim } from './method.ts';
import type { RemovalScope } from './removal-simulation.ts';
import { survivesSpreading } from './spreading.ts';
import { longest, ownWait } from './waits.ts';

export type Claimed = Claim & Chooser;

/**
 * An empty node that holds headroom carries the unneeded mark, which makes the scheduler fill other nodes first. One that
 * only a gang holds keeps the mark that it has, or each try of a gang that never starts would begin its wait again.
 */
export function keep({ member, empty }: Candidate, blockers: readonly NodeBlocker[], lifecycle: Lifecycle): void {
  const isOnlyHeld =
    hasMark(member.node, 'unneeded') &&
    blockers.every(({ kind }) => kind === 'WantedByPendingPods') &&
    lifecycle.held.some(({ spec }) => spec.name === member.node.name);
  if (isOnlyHeld || (empty && blockers[0]?.kind === 'HoldsHeadroom')) lifecycle.wait(member, blockers);
  else lifecycle.decide({ member, blockers });
}

function startOrWait(member: Member, claim: Claimed, scope: RemovalScope): void {
  const { lifecycle, coolDownOf, now } = scope;
  const coolDown = coolDownOf(member.group, isEmpty(member, scope) ? member : undefined);
  const waits = claim.waits?.(coolDown, scope).filter(({ until }) => now < until) ?? [];
  const [first, ...others] = waits;
  const delay = first ? { ...first, until: longest(waits).until } : lifecycle.start(member, claim);
  if (delay) lifecycle.wait(member, [delay, ...others], { method: claim.method });
}

export function removeRequested({ member, blockers }: Candidate, claim: Claimed, scope: RemovalScope): void {
  const { lifecycle, removals, now } = scope;
  const { method, cause, notBefore: until = now } = claim;
  if (cause && now < until) {
    lifecycle.minimums.reserve(member);
    lifecycle.wait(member, [{ kind: 'Chosen', cause, until }], { method });
    return;
  }
  const [first = removals.release(member), ...more] = blockers.filter(({ kind }) => kind !== 'Utilized');
  if (first) lifecycle.decide({ member, blockers: [first, ...more] });
  else startOrWait(member, claim, scope);
}

/**
 * Why it is better not drained now, given where the scheduler would put its pods. Asked only when its drain could
 * begin. Pods that land in the headroom would cancel the drain.
 */
function landingBlocker({ member, empty }: Candidate, scope: RemovalScope): NodeBlocker | undefined {
  const { lifecycle, removals, headroom, settings, now } = scope;
  if (empty || member.health !== 'ready' || member.group.memory.sleep) return undefined;
  const weighsHomes = settings.consolidate && now >= scope.coolDownOf(member.group).until;
  if ((headroom.size === 0 && !weighsHomes) || now < ownWait(member, empty, scope).until) return undefined;
  if (lifecycle.parallelism.blocker(member, empty) || lifecycle.minimums.blocker(member)) return undefined;
  const takers = removals.wouldTake(member.node.name);
  if (!takers) return undefined;
  if (headroom.size > 0 && !survivesSpreading({ leaving: [member], takers }, scope)) return { kind: 'HoldsHeadroom' };
  return weighsHomes ? landsBadly(member, takers, scope) : undefined;
}

/** The same items in the same ring, from a start that differs from run to run. */
export function fromChangingStart<Item>(items: readonly Item[], now: Instant): Item[] {
  const start = hash('sha256', String(now), 'buffer').readUInt32BE() % (items.length || 1);
  return [...items.slice(start), ...items.slice(0, start)];
}

/**
 * Finds out which of the `Optional` candidates the cluster can do without, in their order. If the steps run out, as
 * many again go to the others from a start that differs from run to run, so that nodes which must stay cannot hide
 * the others for ever. A node that is found unneeded is marked, and so comes first in the next run.
 */
export function removeOptional(
  candidates: readonly Candidate[],
  claims: ReadonlyMap<FleetNode, Claimed>,
  scope: RemovalScope,
): void {
  const { lifecycle, removals } = scope;
  /** Returns whether the steps sufficed. */
  function check(candidate: Candidate): boolean {
    const { member } = candidate;
    // It stays marked, or its wait would start again and again.
    const landing = removals.withinSteps(() => landingBlocker(candidate, scope));
    if (landing) {
      lifecycle.wait(member, [landing]);
      return true;
    }
    // The replicas on a NotReady or sleeping node stop running there in any case.
    const blocker = removals.release(
      member,
      member.health === 'ready' && !member.group.memory.sleep ? 'BelowHalf' : undefined,
    );
    if (blocker?.kind === 'NotChecked') lifecycle.decide({ member, blockers: [blocker], keepsMarks: true });
    else if (blocker) keep(candidate, [blocker], lifecycle);
    else startOrWait(member, claims.get(member) as Claimed, scope);
    return blocker?.kind !== 'NotChecked';
  }
  const unchecked = candidates.filter((candidate) => !check(candidate));
  removals.renewSteps();
  for (const candidate of fromChangingStart(unchecked, scope.now)) check(candidate);
}
