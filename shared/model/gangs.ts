// The objects that ask for room for several pods at once, and how a pod says that it belongs to one.

import type { Pod } from './pod.ts';
import type { Resources } from './quantity.ts';
import { sumOf } from './sum.ts';
import type { Instant } from './time.ts';

export const CHECK_CAPACITY = 'check-capacity.autoscaling.x-k8s.io';
export const ATOMIC_SCALE_UP = 'best-effort-atomic-scale-up.autoscaling.x-k8s.io';

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message: string;
}

export interface ProvisioningRequest {
  /** `namespace/name` */
  readonly id: string;
  readonly namespace: string;
  readonly name: string;
  readonly resourceVersion?: string;
  readonly generation?: number;
  readonly createdAt: Instant;
  readonly className: string;
  readonly parameters: Readonly<Record<string, string>>;
  /** Each names a PodTemplate by its id. */
  readonly podSets: readonly { readonly count: number; readonly template: string }[];
  readonly conditions: readonly (Condition & { readonly since: Instant })[];
}

/** Volcano's, or that of scheduler-plugins. */
export interface PodGroup {
  /** `namespace/name` */
  readonly id: string;
  readonly minMember: number;
  /** The members that have ended well and still count toward the minimum. */
  readonly succeeded: number;
}

export interface CapacityBuffer {
  /** `namespace/name` */
  readonly id: string;
  /** The id of a PodTemplate. */
  readonly template?: string;
  /** The kind and id of a workload. */
  readonly scalable?: { readonly kind: string; readonly id: string };
  readonly replicas?: number;
  readonly percentage?: number;
  readonly limits?: Resources;
  readonly strategy?: string;
}

/** Whether Davit serves its class. A `processorInstance` names another autoscaler. */
export const isServed = ({ className, parameters }: ProvisioningRequest): boolean =>
  className === ATOMIC_SCALE_UP || (className === CHECK_CAPACITY && !parameters.processorInstance);

/** When the condition became true. Undefined unless it is. */
export const trueSince = ({ conditions }: ProvisioningRequest, wanted: string): Instant | undefined =>
  conditions.find(({ type, status }) => type === wanted && status === 'True')?.since;

/** The condition that has ended it for good. */
export const endOf = ({ conditions }: ProvisioningRequest): Condition | undefined =>
  conditions.find(
    ({ type, status }) => status === 'True' && ['Failed', 'CapacityRevoked', 'BookingExpired'].includes(type),
  );

/** Its conditions with these set. One keeps its time for as long as its status stays. */
export function withConditions(
  { conditions }: ProvisioningRequest,
  changed: readonly Condition[],
  now: Instant,
): ProvisioningRequest['conditions'] {
  const byType = new Map(conditions.map((condition) => [condition.type, condition]));
  for (const condition of changed) {
    const earlier = byType.get(condition.type);
    byType.set(condition.type, { ...condition, since: earlier?.status === condition.status ? earlier.since : now });
  }
  return [...byType.values()];
}

export const sizeOfRequest = ({ podSets }: ProvisioningRequest): number => sumOf(podSets, ({ count }) => count);

/** The id of the ProvisioningRequest whose room the pod is to use. */
export function requestIdOf({ namespace, annotations }: Pod): string | undefined {
  const name =
    annotations['autoscaling.x-k8s.io/consume-provisioning-request'] ??
    annotations['cluster-autoscaler.kubernetes.io/consume-provisioning-request'];
  return name ? `${namespace}/${name}` : undefined;
}

export function podGroupIdOf({ namespace, annotations, labels }: Pod): string | undefined {
  const name = annotations['scheduling.k8s.io/group-name'] ?? labels['scheduling.x-k8s.io/pod-group'];
  return name ? `${namespace}/${name}` : undefined;
}
