// A node turns Ready before the agents on it have advertised its devices and set all its labels.

import { type DevicePool, type DeviceSet, publishedBy, servingClasses } from '../../model/devices.ts';
import type { Node } from '../../model/node.ts';
import type { Pod, PodSpec } from '../../model/pod.ts';
import { isDevice } from '../../model/quantity.ts';
import type { NodeSelectorTerm } from '../../model/selectors.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { type Instant, MINUTE } from '../../model/time.ts';
import type { Template } from './template.ts';

/** Other labels come from the kubelet, or from a controller that needs no agent to start. */
const AGENT_LABEL = /topology|failure-domain|nvidia\.com|feature\.node/;
const BRIEF_WAIT = 2 * MINUTE;

const keysIn = (terms: readonly NodeSelectorTerm[] = []): string[] =>
  terms.flatMap(({ labels }) => labels.map(({ key }) => key));

/** The keys of the node labels that decide where such a pod may run, those of its volumes apart. */
export const labelKeysOf = (spec: PodSpec): string[] => [
  ...Object.keys(spec.nodeSelector),
  ...keysIn(spec.nodeAffinity),
  ...[...spec.spread, ...spec.podAffinity].map(({ topologyKey }) => topologyKey),
];

function volumeKeysOf(pods: readonly Pod[], { workloads }: Snapshot): string[] {
  if (workloads === 'NotRead') return [];
  const { claims, volumes, classes } = workloads.storage;
  const ids = new Set(pods.flatMap((pod) => pod.claims.map(({ name }) => `${pod.namespace}/${name}`)));
  const used = claims.filter(({ id }) => ids.has(id));
  const bound = new Set(used.map(({ volumeName }) => volumeName));
  const unbound = new Set(used.filter(({ volumeName }) => !volumeName).map(({ storageClass }) => storageClass));
  return [
    ...volumes.flatMap(({ name, nodeAffinity }) => (bound.has(name) ? keysIn(nodeAffinity) : [])),
    ...classes.flatMap(({ name, allowedTopologies }) => (unbound.has(name) ? keysIn(allowedTopologies) : [])),
  ];
}

/** Among the features, stands for the devices of any DRA driver. */
export const CLAIMED_DEVICES = 'claimed devices';

function claimDevices(specs: readonly PodSpec[], { workloads }: Snapshot): boolean {
  if (workloads === 'NotRead' || !workloads.devices) return false;
  const served = servingClasses(workloads.devices);
  return specs.some(
    ({ resourceClaims, requests }) =>
      resourceClaims.length > 0 || Object.keys(requests).some((name) => served.has(name)),
  );
}

/** The promised devices whose driver has yet to publish them. */
export const lateSlices = ({ devices = [] }: Template, pools: readonly DevicePool[] | undefined): DeviceSet[] =>
  devices.filter(({ driver }) => publishedBy(pools, driver).length === 0);

/** The resource names and label keys that pending pods ask for. */
export function wantedFeatures(snapshot: Snapshot): Set<string> {
  const specs = [...new Set(snapshot.pendingPods.map(({ spec }) => spec))];
  return new Set([
    ...specs.flatMap((spec) => [...Object.keys(spec.requests), ...labelKeysOf(spec)]),
    ...volumeKeysOf(snapshot.pendingPods, snapshot),
    ...(claimDevices(specs, snapshot) ? [CLAIMED_DEVICES] : []),
  ]);
}

const hasJustTurnedReady = (node: Node, now: Instant): boolean => now < node.readyChangedAt + BRIEF_WAIT;

/** The devices that a node may still get. Some of a kind are waited for only briefly, as the rest may have failed. */
export const lateDevices = (node: Node, template: Template, now: Instant): [string, number][] =>
  Object.entries(template.allocatable).filter(([name, promised]) => {
    const has = node.allocatable[name] ?? 0;
    return isDevice(name) && has < promised && (has === 0 || hasJustTurnedReady(node, now));
  });

/** The devices and labels that a node's template promises, and that it may still get. */
export function lateFeatures(node: Node, template: Template, now: Instant): string[] {
  const mayCome = (key: string): boolean => AGENT_LABEL.test(key) || hasJustTurnedReady(node, now);
  return [
    ...lateDevices(node, template, now).map(([name]) => name),
    ...[...Object.keys(template.labels), ...(template.perNodeLabels ?? [])].filter(
      (key) => !Object.hasOwn(node.labels, key) && mayCome(key),
    ),
  ];
}
