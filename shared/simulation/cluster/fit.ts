// Written apart from shared/scheduling on purpose: a mistake there must not be repeated by the world that tests it.

import type { Node, NodeShape, Taint } from '../../model/node.ts';
import type { Pod, PodSpec } from '../../model/pod.ts';
import type { Resources } from '../../model/quantity.ts';
import { sumOf } from '../../model/sum.ts';
import { ZONE_LABEL } from '../../model/well-known.ts';

export function tolerates({ tolerations }: PodSpec, taint: Taint): boolean {
  return tolerations.some(
    ({ key, operator, value, effect }) =>
      (key === '' || key === taint.key) &&
      (effect === '' || effect === taint.effect) &&
      (operator === 'Exists' || value === taint.value),
  );
}

function isSelected({ labels }: NodeShape, { nodeSelector }: PodSpec): boolean {
  for (const key in nodeSelector) if (labels[key] !== nodeSelector[key]) return false;
  return true;
}

/** Whether the node's labels and taints let such a pod in. */
export const admits = (node: NodeShape, spec: PodSpec): boolean =>
  isSelected(node, spec) && node.taints.every((taint) => taint.effect === 'PreferNoSchedule' || tolerates(spec, taint));

export const requestedBy = (pods: readonly Pod[], resource: string): number =>
  sumOf(pods, (pod) => pod.spec.requests[resource] ?? 0);

export function hasRoom(allocatable: Resources, residents: readonly Pod[], { requests }: PodSpec): boolean {
  for (const name in requests) {
    if (requestedBy(residents, name) + (requests[name] ?? 0) > (allocatable[name] ?? 0)) return false;
  }
  return residents.length < (allocatable.pods ?? 0);
}

/** A node with the pods that are, or are about to be, on it. */
export interface Berth {
  readonly node: Node;
  readonly pods: Pod[];
}

const arePeers = (a: Pod, b: Pod): boolean => a.labels.app === b.labels.app;

/** The zones in which one more of these pods keeps the skew at 1. */
function openZones(pod: Pod, berths: readonly Berth[]): Set<string | undefined> {
  const counts = new Map<string, number>();
  for (const { node, pods } of berths) {
    const zone = node.labels[ZONE_LABEL];
    if (zone === undefined || !isSelected(node, pod.spec)) continue;
    const peers = pods.filter((other) => arePeers(pod, other) && other.deletionDeadline === undefined);
    counts.set(zone, (counts.get(zone) ?? 0) + peers.length);
  }
  const least = Math.min(...counts.values());
  return new Set([...counts.keys()].filter((zone) => counts.get(zone) === least));
}

export function berthsThatTake(pod: Pod, berths: readonly Berth[]): Berth[] {
  const { spec } = pod;
  const zones = spec.spread.length > 0 ? openZones(pod, berths) : undefined;
  return berths.filter(
    ({ node, pods }) =>
      !node.cordoned &&
      admits(node, spec) &&
      hasRoom(node.allocatable, pods, spec) &&
      (zones?.has(node.labels[ZONE_LABEL]) ?? true) &&
      (spec.podAntiAffinity.length === 0 || !pods.some((other) => arePeers(pod, other))),
  );
}
