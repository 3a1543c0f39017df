// When the cluster's total requests last changed, and when they last rose.

import type { Memory } from '../../../model/memory.ts';
import type { Pod } from '../../../model/pod.ts';
import { sumResources } from '../../../model/quantity.ts';
import type { Instant } from '../../../model/time.ts';

type Workload = NonNullable<Memory['workload']>;

export const lastGrowthOf = ({ grewAt, since }: Workload): Instant => grewAt ?? since;

/** Its key is made of totals, so it does not change when pods only move. */
export function workloadNow(pods: readonly Pod[], { workload: last }: Memory, now: Instant): Workload {
  const { cpu = 0, memory = 0 } = sumResources(pods.map(({ spec }) => spec.requests));
  const totals = [pods.length, cpu, memory];
  const key = totals.join('/');
  if (key === last?.key) return last;
  const hasOnlyFallen = last?.key.split('/').every((before, at) => Number(before) >= (totals[at] ?? 0));
  return last && hasOnlyFallen ? { key, since: now, grewAt: lastGrowthOf(last) } : { key, since: now };
}

/** A pod that waits for a node is growth, even if it has ended by the time that consolidation looks again. */
export function workloadWith(pending: readonly Pod[], { workload }: Memory, now: Instant): Workload | undefined {
  if (!workload) return undefined;
  const grewAt = pending.reduce((latest, { createdAt }) => Math.max(latest, Math.min(createdAt, now)), 0);
  return grewAt > lastGrowthOf(workload) ? { ...workload, grewAt } : workload;
}
