import type { Pod } from '../../model/pod.ts';
import { compareText } from '../../model/text.ts';
import type { Layout, PodClass } from '../../scheduling/types.ts';
import { bulkOf, sizeOf } from './packing/bulk.ts';

/** Like pods that need a host. */
export interface PodSet {
  readonly podClass: PodClass;
  readonly priority: number;
  /** Those not placed yet. The last is the oldest, and goes next. */
  readonly waiting: Pod[];
}

export const isWaiting = ({ waiting }: PodSet): boolean => waiting.length > 0;

const podSize = ({ podClass }: PodSet): number => sizeOf(bulkOf(podClass.sample.spec.requests));

/** Higher priority first, then the larger. `pods` must come in an order that does not depend on the input's. */
export function podSetsOf(pods: readonly Pod[], layout: Layout): PodSet[] {
  const podSets = [...Map.groupBy(pods, (pod) => layout.classOf(pod))].flatMap(([podClass, alike]) =>
    [...Map.groupBy(alike, ({ spec }) => spec.priority)].map(([priority, peers]) => ({
      podClass,
      priority,
      waiting: peers.sort((a, b) => a.createdAt - b.createdAt).reverse(),
    })),
  );
  return podSets
    .map((podSet) => ({ podSet, priority: podSet.priority, size: podSize(podSet) }))
    .sort(
      (a, b) => b.priority - a.priority || b.size - a.size || compareText(a.podSet.podClass.key, b.podSet.podClass.key),
    )
    .map(({ podSet }) => podSet);
}
