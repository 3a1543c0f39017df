import type { Pod } from './pod.ts';
import { boundPodsOf, type Snapshot } from './snapshot.ts';

/** The letters of a pod template's hash, for a pod whose label does not give it. */
const TEMPLATE_HASH = /-[bcdfghjklmnpqrstvwxz2456789]{5,10}$/;
const SCHEDULED_MINUTE = /-\d{8,}$/;

function deploymentOf({ labels }: Pod, replicaSet: string): string {
  const suffix = `-${labels['pod-template-hash']}`;
  return replicaSet.endsWith(suffix) ? replicaSet.slice(0, -suffix.length) : replicaSet.replace(TEMPLATE_HASH, '');
}

function ownerName(pod: Pod, kind: string): string | undefined {
  const { controller } = pod;
  if (kind === 'pod') return pod.name;
  if (controller?.kind.toLowerCase() === kind) return controller.name;
  if (kind === 'deployment' && controller?.kind === 'ReplicaSet') return deploymentOf(pod, controller.name);
  const isScheduled = kind === 'cronjob' && controller?.kind === 'Job' && SCHEDULED_MINUTE.test(controller.name);
  return isScheduled ? controller.name.replace(SCHEDULED_MINUTE, '') : undefined;
}

/**
 * `namespace/name` of the workload of this kind that a pod belongs to. Davit reads no ReplicaSets or Jobs, so a
 * Deployment or CronJob is known by the names that it gives them.
 */
export function workloadOf(pod: Pod, kind: string): string | undefined {
  const name = ownerName(pod, kind.toLowerCase());
  return name && `${pod.namespace}/${name}`;
}

/** Each pod once: one that was seen twice is bound. */
export const allPodsOf = (snapshot: Snapshot): Pod[] => [
  ...new Map([...snapshot.pendingPods, ...boundPodsOf(snapshot)].map((pod) => [pod.id, pod])).values(),
];
