// A CapacityBuffer declares headroom as so many pods like a template, or like those of a workload.
import type { CapacityBuffer } from '../../model/gangs.ts';
import { isFinished, type Pod } from '../../model/pod.ts';
import { boundPodsOf, type Snapshot } from '../../model/snapshot.ts';
import { compareText } from '../../model/text.ts';
import { workloadOf } from '../../model/workloads.ts';
import { withinAllowance } from './requests.ts';

const ACTIVE_CAPACITY = 'buffer.x-k8s.io/active-capacity';

export type Buffer = { readonly id: string } & (
  | { readonly like: Pod; readonly pods: number }
  | { readonly fault: 'NoShape' | 'NoSize' | 'TooLarge'; readonly source?: string }
);

/** Other strategies are a provider's own. */
export const activeBuffers = ({ capacityBuffers = [] }: Snapshot): CapacityBuffer[] =>
  capacityBuffers.filter(({ strategy = ACTIVE_CAPACITY }) => strategy === ACTIVE_CAPACITY);

/** Davit reads few controllers, so a workload is known by its pods: the newest gives the shape. */
function shapeOf({ template, scalable }: CapacityBuffer, snapshot: Snapshot): { like?: Pod; replicas?: number } {
  if (!scalable) return { like: snapshot.podTemplates?.find(({ id }) => id === template) };
  const pods = [...snapshot.pendingPods, ...boundPodsOf(snapshot)]
    .filter((pod) => !isFinished(pod) && pod.deletionDeadline === undefined)
    .filter((pod) => workloadOf(pod, scalable.kind) === scalable.id)
    .sort((a, b) => b.createdAt - a.createdAt || compareText(a.id, b.id));
  // A replica's own disk would tie every copy to its node.
  return { like: pods[0] && { ...pods[0], claims: [] }, replicas: new Set(pods.map(({ id }) => id)).size };
}

/** The larger of `replicas` and `percentage`, rounded up and capped by `limits`. Those alone mean as many as fit. */
function sizeOf({ replicas, percentage, limits = {} }: CapacityBuffer, { spec }: Pod, scale?: number): number {
  const share = percentage === undefined || scale === undefined ? undefined : Math.ceil((scale * percentage) / 100);
  const wanted = (replicas ?? share) === undefined ? Number.POSITIVE_INFINITY : Math.max(replicas ?? 0, share ?? 0);
  const caps = Object.entries(limits).flatMap(([name, limit]) => {
    const amount = spec.requests[name];
    return amount ? Math.floor(limit / amount) : [];
  });
  return Math.min(wanted, ...caps);
}

export function buffersOf(snapshot: Snapshot): Buffer[] {
  const buffers = (snapshot.workloads === 'NotRead' ? [] : activeBuffers(snapshot))
    .sort((a, b) => compareText(a.id, b.id))
    .map((buffer): Buffer => {
      const { id, template, scalable } = buffer;
      const { like, replicas } = shapeOf(buffer, snapshot);
      const source = scalable ? `pod of ${scalable.kind} ${scalable.id}` : template && `PodTemplate ${template}`;
      if (!like) return { id, fault: 'NoShape', source };
      const pods = sizeOf(buffer, like, replicas);
      return Number.isFinite(pods) ? { id, like, pods } : { id, fault: 'NoSize' };
    });
  const kept = withinAllowance(buffers, (buffer) => ('pods' in buffer ? buffer.pods : 0));
  return buffers.map((buffer) => (kept.has(buffer) ? buffer : { id: buffer.id, fault: 'TooLarge' }));
}
