import type { NodeShape } from '../model/node.ts';
import type { PodSpec } from '../model/pod.ts';
import { matchesNode } from './rules/node-affinity.ts';
import { untoleratedTaint } from './rules/taints.ts';

/** Whether a DaemonSet with this pod spec runs on such a node. Its controller looks at selectors and taints, not at room. */
export const landsOn = (spec: PodSpec, shape: NodeShape & { readonly name?: string }): boolean =>
  matchesNode(spec, shape.labels, shape.name ?? '') && !untoleratedTaint(spec, shape.taints);

/** Equal for specs that land on the same nodes. */
export const landingKey = ({ nodeSelector, nodeAffinity, tolerations }: PodSpec): string =>
  JSON.stringify([nodeSelector, nodeAffinity, tolerations]);
