import type { Resources } from './quantity.ts';
import type { LabelSelector, Labels, NodeSelectorTerm } from './selectors.ts';
import type { Instant, Millis } from './time.ts';

export const TOLERATION_OPERATORS = ['Equal', 'Exists', 'Lt', 'Gt'] as const;

export interface Toleration {
  /** Empty with `Exists`: every key. */
  readonly key: string;
  /** `Gt` tolerates a taint whose value is a whole number greater than `value`. */
  readonly operator: (typeof TOLERATION_OPERATORS)[number];
  readonly value: string;
  /** Empty: every effect. */
  readonly effect: string;
}

export interface HostPort {
  /** `0.0.0.0` when the pod names none. */
  readonly ip: string;
  readonly protocol: string;
  readonly port: number;
}

/** A required term. The API server has already folded `matchLabelKeys` and `mismatchLabelKeys` into a stored pod's selector. */
export interface PodAffinityTerm {
  readonly selector?: LabelSelector;
  readonly matchLabelKeys: readonly string[];
  readonly mismatchLabelKeys: readonly string[];
  /** With neither `namespaces` nor `namespaceSelector`, the pod's own namespace. */
  readonly namespaces: readonly string[];
  readonly namespaceSelector?: LabelSelector;
  readonly topologyKey: string;
}

/** A `DoNotSchedule` constraint; the others never keep a pod pending. */
export interface SpreadConstraint {
  readonly selector?: LabelSelector;
  readonly matchLabelKeys: readonly string[];
  readonly topologyKey: string;
  readonly maxSkew: number;
  readonly minDomains: number;
  readonly honoursNodeAffinity: boolean;
  readonly honoursNodeTaints: boolean;
}

/** A disk named in the pod itself. In-tree kinds go by the CSI driver they migrated to. */
export interface InlineDisk {
  readonly driver: string;
  readonly handle: string;
  readonly readOnly: boolean;
}

/** What like pods have in common. Decoding shares one object among them, so it can key a cache. */
export interface PodSpec {
  /** What the scheduler counts for the whole pod, without its one pod slot. */
  readonly requests: Resources;
  readonly nodeSelector: Labels;
  readonly nodeAffinity?: readonly NodeSelectorTerm[];
  readonly tolerations: readonly Toleration[];
  readonly hostPorts: readonly HostPort[];
  readonly podAffinity: readonly PodAffinityTerm[];
  readonly podAntiAffinity: readonly PodAffinityTerm[];
  readonly spread: readonly SpreadConstraint[];
  /** Preferred anti-affinity and `ScheduleAnyway` constraints. They never keep a pod pending. */
  readonly prefersApart?: readonly Pick<PodAffinityTerm, 'selector' | 'topologyKey'>[];
  readonly inlineDisks: readonly InlineDisk[];
  /** Names of `hostPath` and disk-backed `emptyDir` volumes, whose content an eviction loses. */
  readonly localVolumes: readonly string[];
  /** The pod's own names for its dynamic resource (DRA) claims. */
  readonly resourceClaims: readonly string[];
  /** By those names: the ResourceClaim, or the ResourceClaimTemplate from which each pod gets its own. */
  readonly resourceClaimSources?: Readonly<Record<string, { readonly claim?: string; readonly template?: string }>>;
  readonly priority: number;
  /** Set by `preemptionPolicy: Never`. */
  readonly neverPreempts?: boolean;
  readonly schedulerName: string;
  readonly schedulingGates: readonly string[];
  readonly terminationGrace: Millis;
}

/** A pod that asks for nothing, from which made-up ones start. */
export const PLAIN_SPEC: PodSpec = {
  requests: {},
  nodeSelector: {},
  tolerations: [],
  hostPorts: [],
  podAffinity: [],
  podAntiAffinity: [],
  spread: [],
  inlineDisks: [],
  localVolumes: [],
  resourceClaims: [],
  priority: 0,
  schedulerName: 'default-scheduler',
  schedulingGates: [],
  terminationGrace: 0,
};

export interface ClaimUse {
  readonly name: string;
  /** The claim of a generic ephemeral volume, made for this pod and deleted with it. */
  readonly ephemeral: boolean;
}

export interface Pod {
  /** `namespace/name` */
  readonly id: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid?: string;
  readonly createdAt: Instant;
  /** When the kubelet took it up. Kept only for a Job's pod. */
  readonly startedAt?: Instant;
  readonly labels: Labels;
  /** Only those that `isKeptAnnotation` names. */
  readonly annotations: Labels;
  readonly controller?: { readonly kind: string; readonly name: string };
  readonly spec: PodSpec;
  readonly claims: readonly ClaimUse[];
  /** The ResourceClaims that were made for it from templates, by its own names for them. Empty where none is needed. */
  readonly madeClaims?: Labels;
  readonly nodeName?: string;
  readonly nominatedNodeName?: string;
  readonly phase: 'Pending' | 'Running' | 'Succeeded' | 'Failed' | 'Unknown';
  readonly ready: boolean;
  /** The scheduler has tried this pod and found no node. */
  readonly unschedulable: boolean;
  /** Set on a terminating pod: when its grace period ends. */
  readonly deletionDeadline?: Instant;
}

export const isFinished = (pod: Pod): boolean => pod.phase === 'Succeeded' || pod.phase === 'Failed';

export const isMirror = (pod: Pod): boolean =>
  'kubernetes.io/config.mirror' in pod.annotations || pod.controller?.kind === 'Node';

export const isDaemon = (pod: Pod): boolean =>
  pod.controller?.kind === 'DaemonSet' || pod.annotations['cluster-autoscaler.kubernetes.io/daemonset-pod'] === 'true';

/** Whether it needs another node when its own goes. DaemonSet, static and finished pods do not. */
export const mustMove = (pod: Pod): boolean => !isFinished(pod) && !isMirror(pod) && !isDaemon(pod);

/** A running pod as its successor will be: pending, and already turned away by the scheduler. */
export const pendingAgain = (pod: Pod): Pod => ({
  ...pod,
  madeClaims: undefined,
  nodeName: undefined,
  nominatedNodeName: undefined,
  phase: 'Pending',
  ready: false,
  unschedulable: true,
});
