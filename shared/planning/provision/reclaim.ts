// A group that the cloud is taking VMs from comes last, whatever the expanders say: its new VMs would go next.
import { MINUTE } from '../../model/time.ts';
import type { Host } from '../../scheduling/types.ts';
import type { GrowthBlocker } from './limits.ts';
import { buyHosts, fittingNone } from './pack.ts';
import type { PodSet } from './pod-sets.ts';
import type { ProvisionScope, Purchase } from './sources.ts';

/** For this long after Davit has grown a group, that the group is busy is put down to the growth. */
const SETTLING_TIME = 5 * MINUTE;

export const isPassing = (blocker: GrowthBlocker): boolean =>
  blocker.kind === 'WriteInFlight' || (blocker.kind === 'GroupHeld' && blocker.hold.reason === 'Busy');

/** In a storm the other groups are often busy with the last run's purchase. Pods that they could take wait for them. */
function withNoOtherHope(podSets: readonly PodSet[], scope: ProvisionScope): readonly PodSet[] {
  const { sources, draft, chain, now } = scope;
  const isSettling = (source: Purchase): boolean => {
    const blockers = sources.blockers(source);
    const grewLately = now < (source.pool.group.memory.grewAt ?? 0) + SETTLING_TIME;
    return grewLately && blockers.length > 0 && blockers.every(isPassing) && draft.canOpen(source);
  };
  const settling = sources.all.filter((source) => !source.offering.isScarce && isSettling(source));
  return fittingNone(podSets, { sources: settling, chain }, draft);
}

/** Buys for the waiting pods, and in a group under reclaim only for those that no other group can take. */
export function buyAwayFromReclaim(
  podSets: readonly PodSet[],
  present: readonly Host[],
  diligence: number | undefined,
  scope: ProvisionScope,
): void {
  const { sources, chain, draft } = scope;
  const all = sources.available();
  const safe = all.filter(({ offering }) => !offering.isScarce);
  const bought = buyHosts(podSets, { sources: safe, chain, diligence }, draft, present);
  if (safe.length === all.length) return;
  buyHosts(withNoOtherHope(podSets, scope), { sources: all, chain, diligence }, draft, [...present, ...bought]);
}
