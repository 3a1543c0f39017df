import type { Condition, ProvisioningRequest } from '../gangs.ts';
import type { Marks, Node, Registration } from '../node.ts';
import type { Pod } from '../pod.ts';
import type { Overview, Undecodable, Workloads } from '../snapshot.ts';
import type { Instant, Millis } from '../time.ts';

export interface Listed<Item> {
  readonly items: readonly Item[];
  readonly undecodable: readonly Undecodable[];
}

export interface Versioned<Value> {
  readonly value: Value;
  readonly version: string;
}

/** One object in the cluster, changed by compare-and-swap. */
export interface Store<Value> {
  read(signal: AbortSignal): Promise<Versioned<Value> | undefined>;
  /** Creates the object when `version` is undefined. Returns the new version, or throws `ConflictError`. */
  write(value: Value, version: string | undefined, signal: AbortSignal): Promise<string>;
}

export interface LeaseRecord {
  /** Empty once released. */
  readonly holder: string;
  readonly acquiredAt: Instant;
  readonly renewedAt: Instant;
  readonly duration: Millis;
  readonly transitions: number;
}

/** `Gone` also covers a pod that was replaced under its name. `Refused` is the no of a disruption budget or a webhook. */
export type Eviction =
  { readonly status: 'Evicted' | 'Gone' } | { readonly status: 'Refused'; readonly message: string };

/** `Cached` lets pods come from a cache, which is quicker and may lag. All else is always read consistently. */
export type Freshness = 'Consistent' | 'Cached';

export interface ReadOverview extends Overview {
  /** A cache named the pending pods. Each was then read consistently, but newer ones may be missing. */
  readonly mayLag?: true;
}

/** Every read is complete, and consistent unless it is asked to be `Cached`, or it throws. */
export interface Cluster {
  /** See `Snapshot.endpointFromCloud`. */
  readonly endpointFromCloud: boolean;
  /** The API server's time, carried forward from its latest reply. Call it after a read. */
  now(): Instant;

  /** `NotRead` leaves the pending pods out: finding them can make the API server read every pod. */
  readOverview(signal: AbortSignal, pendingPods?: Freshness | 'NotRead'): Promise<ReadOverview>;
  readWorkloads(signal: AbortSignal, freshness?: Freshness): Promise<Workloads>;
  listNodes(signal: AbortSignal): Promise<Listed<Node>>;
  /** Undefined when the node does not exist. */
  readNode(name: string, signal: AbortSignal): Promise<Node | undefined>;
  listPodsOn(node: string, signal: AbortSignal): Promise<Listed<Pod>>;

  /** Makes Davit's taints exactly `marks` and leaves all others. Throws `ConflictError` if the node changed since it was read. */
  setMarks(node: Node, marks: Marks, signal: AbortSignal): Promise<Node>;
  /** Adds the labels and taints, and lifts the unregistered taint. Throws `ConflictError` if the node has gone or changes meanwhile. */
  labelNode(node: Node, registration: Registration, signal: AbortSignal): Promise<void>;
  /** Sets these annotations, or removes those without a value, whatever else has changed. A node that is gone is no error. */
  annotateNode(
    name: string,
    annotations: Readonly<Record<string, string | undefined>>,
    signal: AbortSignal,
  ): Promise<void>;
  /** Only the pod with this uid, through the Eviction API. */
  evict(pod: Pod, grace: Millis, signal: AbortSignal): Promise<Eviction>;
  /** Takes the pod from its ReplicaSet; see `surge.ts`. Throws `ConflictError` if it has gone or was released since it was read. */
  releasePod(pod: Pod, readyReplicas: number, signal: AbortSignal): Promise<void>;
  /** Undoes that. Throws `ConflictError` if the pod has gone or was returned since it was read. */
  returnPod(pod: Pod, signal: AbortSignal): Promise<void>;
  /** Sets these and keeps the others. Throws `ConflictError` if the request has gone or changed since it was read. */
  setConditions(request: ProvisioningRequest, conditions: readonly Condition[], signal: AbortSignal): Promise<void>;
  /** Only the node with this uid. One that is already gone is no error. */
  deleteNode(node: Node, signal: AbortSignal): Promise<void>;

  readonly lease: Store<LeaseRecord>;
  /** Davit's memory as text; see `memory.ts`. */
  readonly memory: Store<string>;
}
