// What a pod's rules cost to check, in the meter's steps. Whoever writes the pod decides how long its lists are.
import type { PodAffinityTerm, PodSpec } from '../model/pod.ts';
import type { Requirement } from '../model/selectors.ts';
import { sumOf } from '../model/sum.ts';

/** A selector is held against every pod of the cluster, so a pod with a larger `selectorSize` is not judged. */
export const MOST_SELECTOR_SIZE = 1000;

const VALUES_PER_STEP = 8;

export const stepsToSelect = (selector: readonly Pick<Requirement, 'values'>[] = []): number =>
  1 + sumOf(selector, ({ values }) => 1 + values.length / VALUES_PER_STEP);

/** The keys, values and namespaces by which its affinity, anti-affinity and spread select other pods. */
export function selectorSize({ podAffinity, podAntiAffinity, spread }: PodSpec): number {
  const sizeOf = (selector: readonly Requirement[] = []): number => sumOf(selector, ({ values }) => 1 + values.length);
  const ofTerm = (term: PodAffinityTerm): number =>
    sizeOf(term.selector) + sizeOf(term.namespaceSelector) + term.namespaces.length;
  return sumOf([...podAffinity, ...podAntiAffinity], ofTerm) + sumOf(spread, ({ selector }) => sizeOf(selector));
}

/** To check a host's labels and taints. */
export const stepsToLand = ({ nodeSelector, nodeAffinity = [], tolerations }: PodSpec): number =>
  1 +
  Object.keys(nodeSelector).length +
  tolerations.length / VALUES_PER_STEP +
  sumOf(nodeAffinity, ({ labels, fields }) => stepsToSelect([...labels, ...fields]));

/** To check what the pod asks of one other pod. */
export const stepsToCompare = ({ podAffinity, podAntiAffinity, spread, hostPorts }: PodSpec): number =>
  hostPorts.length + sumOf([...podAffinity, ...podAntiAffinity, ...spread], ({ selector }) => stepsToSelect(selector));
