import type { NodeShape } from '../model/node.ts';
import type { Pod } from '../model/pod.ts';
import type { Resources } from '../model/quantity.ts';
import type { AttachLimits } from '../model/storage.ts';
import type { LabelsRead } from './labels-read.ts';
import type { Meter } from './meter.ts';

/** A real node, or one that a plan imagines. An imagined one needs a name and a hostname label of its own. */
export interface HostSpec extends NodeShape {
  readonly name: string;
  readonly cordoned?: boolean;
  /** Defaults to what the CSINode of that name says. */
  readonly attachLimits?: AttachLimits;
}

export interface Host {
  readonly spec: HostSpec;
  readonly pods: ReadonlySet<Pod>;
  /** The sum of its pods' requests, with their number under `pods`. */
  readonly requested: Resources;
}

/** Roughly what one pod takes of a host's devices. Only `check` has the last word. */
export interface DeviceNeeds {
  /** Under names that are no resource's. */
  readonly amounts: Resources;
  /** Those of its requests that a DeviceClass serves on a host that does not advertise them. */
  readonly served: readonly string[];
  /** It takes every device of some kind. */
  readonly takesAll: boolean;
  /** It shares a claim, and so most likely a host, with other pods. */
  readonly isShared: boolean;
  /** For a name in `amounts` or `served`. */
  roomOn(host: Host, name: string): number;
}

/** Pods that every rule treats alike, as candidates and as neighbours. */
export interface PodClass {
  /** The same for like pods in every run. */
  readonly key: string;
  readonly sample: Pod;
  /** Nothing but a host's own shape and free room decides its fit, and placing it changes no other host's answer for it. */
  readonly isIndependent: boolean;
  /** What checking it against one host costs, in the meter's steps. */
  readonly steps: number;
  /** Absent if it asks for no device of dynamic resource allocation. */
  readonly devices?: DeviceNeeds;
}

export type Rule =
  | 'Cordon'
  | 'Taint'
  | 'NodeAffinity'
  | 'HostPort'
  | 'Resources'
  | 'VolumeAffinity'
  | 'VolumeConflict'
  | 'AttachLimit'
  | 'Devices'
  | 'TopologySpread'
  | 'PodAffinity'
  | 'PodAntiAffinity';

/** "Does not fit", as a value. Messages are built on demand, as most are never shown. */
export interface Misfit {
  readonly rule: Rule;
  /** A clause with names and figures that reads after "it", such as `needs 9 cpu, and 4 of 4 are free`. */
  describe(): string;
}

/** Why no node at all, present or future, can be said to take a pod. */
export interface Obstacle {
  readonly kind:
    | 'ClaimMissing'
    | 'ClaimUnbound'
    | 'ClaimInUse'
    | 'DeviceClassMissing'
    | 'AllocationFails'
    | 'CannotJudge';
  /** A full sentence. */
  readonly message: string;
}

/** Some of a layout's hosts, indexed so that a search does not visit them all. */
export interface HostPool {
  add(host: Host): void;
  /** The earliest added host, of those now in the layout, that takes a pod of this class. */
  find(podClass: PodClass): Host | undefined;
}

/** Hosts and the pods on them, as the scheduler would see them. Each change costs about as much as the pods it touches. */
export interface Layout {
  /** Checks and searches are charged to it, and throw when the budget that they run under is spent. */
  readonly meter: Meter;
  classOf(pod: Pod): PodClass;
  obstacleFor(podClass: PodClass): Obstacle | undefined;
  /** The first rule that keeps a pod of this class off the host, if any. The pod itself must not be placed. */
  check(podClass: PodClass, host: Host): Misfit | undefined;
  /** Every rule that does. */
  checkAll(podClass: PodClass, host: Host): Misfit[];
  /** The node labels that decide where these classes fit, and where the per-node pods that have a class do. */
  labelsReadFor(podClasses: readonly PodClass[]): LabelsRead;
  newPool(): HostPool;

  /** The pods are placed unchecked. */
  addHost(spec: HostSpec, pods?: Iterable<Pod>): Host;
  /** Takes the host and its pods out of the picture: it no longer counts as a topology domain either. */
  removeHost(host: Host): void;
  /** Unchecked. A claim that waits for its first consumer is tied to this host's topology from here on. */
  place(pod: Pod, host: Host): void;
  unplace(pod: Pod, host: Host): void;
  /** Holds room for a nominated pod against pods of the same or a lower priority, as the scheduler does. */
  nominate(pod: Pod, host: Host): void;

  /** Runs `attempt` and undoes its changes, those to pools too, unless it returns true. Attempts nest. */
  attempt(attempt: () => boolean): boolean;
  /** What `trial` returns. Its changes are always undone. */
  suppose<Answer>(trial: () => Answer): Answer;
}
