import type { Controls } from './controls.ts';
import type { Devices } from './devices.ts';
import type { CapacityBuffer, PodGroup, ProvisioningRequest } from './gangs.ts';
import type { Node } from './node.ts';
import type { NodeGroup, Quota, UnreadableGroup } from './node-group.ts';
import type { Pod, PodSpec } from './pod.ts';
import type { LabelSelector, Labels } from './selectors.ts';
import type { Storage } from './storage.ts';
import type { Deployment } from './surge.ts';
import type { Instant } from './time.ts';
import type { Webhook } from './webhook.ts';

export interface DaemonSet {
  readonly namespace: string;
  readonly name: string;
  readonly podLabels: Labels;
  /** As its pods will be stored: requests default to limits, and the controller's own tolerations are added. */
  readonly podSpec: PodSpec;
}

export interface DisruptionBudget {
  readonly namespace: string;
  readonly name: string;
  readonly selector?: LabelSelector;
  /** 0 while the status lags the spec, as the Eviction API then refuses. */
  readonly disruptionsAllowed: number;
  readonly currentHealthy: number;
  readonly desiredHealthy: number;
  readonly expectedPods: number;
  readonly alwaysAllowsUnhealthy: boolean;
}

/** An object that could not be decoded. It is left out, and whatever it might have protected is kept. */
export interface Undecodable {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** A pod's node, or a node's own name. */
  readonly node?: string;
  /** A node's VM, which must not look like one that never joined. */
  readonly providerID?: string;
  readonly message: string;
}

/** The name of an `Undecodable` that stands for every object of its kind, whose list failed. */
export const WHOLE_LIST = '*';

/** A sign of another autoscaler in the cluster, such as its lease. */
export interface Rival {
  readonly name: 'Cluster Autoscaler' | 'Karpenter';
  /** The object that shows it, such as `Lease kube-system/cluster-autoscaler`. */
  readonly evidence: string;
  readonly seenAt: Instant;
}

/** What every run reads. */
export interface Overview {
  readonly nodes: readonly Node[];
  /** Unfinished pods without a node. */
  readonly pendingPods: readonly Pod[];
  readonly rivals: readonly Rival[];
  /** The `priorities` text of Cluster Autoscaler's priority ConfigMap. */
  readonly priorities?: string;
  /** Priority ConfigMaps in other namespaces, which no plan follows. Only a live read finds them. */
  readonly strayPriorities?: readonly { readonly namespace: string; readonly text: string }[];
  readonly controls: Controls;
  readonly provisioningRequests?: readonly ProvisioningRequest[];
  readonly capacityBuffers?: readonly CapacityBuffer[];
  /** Each as a pod that was made from it. They are read only if a request or a buffer may name one. */
  readonly podTemplates?: readonly Pod[];
  readonly undecodable: readonly Undecodable[];
}

/** What only a decision about pods needs. */
export interface Workloads {
  /** Pods with a node. Finished ones may be among them. */
  readonly boundPods: readonly Pod[];
  readonly daemonSets: readonly DaemonSet[];
  /** Read only for `surge-before-eviction`, and empty without the right to. */
  readonly deployments?: readonly Deployment[];
  readonly budgets: readonly DisruptionBudget[];
  readonly storage: Storage;
  /** Absent in a cluster that has no object of dynamic resource allocation, or withholds them. */
  readonly devices?: Devices;
  readonly namespaces: readonly { readonly name: string; readonly labels: Labels }[];
  readonly webhooks?: readonly Webhook[];
  readonly podGroups?: readonly PodGroup[];
  readonly undecodable: readonly Undecodable[];
}

export interface CloudView {
  readonly groups: readonly NodeGroup[];
  readonly unreadableGroups: readonly UnreadableGroup[];
  /** A quota that is not listed blocks nothing. */
  readonly quotas: readonly Quota[];
  /** ProviderIDs of NotReady nodes whose VM the cloud, asked by id, says no longer exists. */
  readonly goneInstances: readonly string[];
}

export interface Snapshot extends Overview, CloudView {
  readonly workloads: Workloads | 'NotRead';
  /** The API server's address came from the cloud by cluster name, which ties it to these groups. */
  readonly endpointFromCloud: boolean;
}

export const boundPodsOf = ({ workloads }: Snapshot): readonly Pod[] =>
  workloads === 'NotRead' ? [] : workloads.boundPods;
