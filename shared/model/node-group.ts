import type { NodeShape } from './node.ts';
import type { CapacityType, PoolOffering } from './offering.ts';
import type { Finding } from './plan.ts';
import type { Resources } from './quantity.ts';
import type { Instant } from './time.ts';

/** A VM that exists. What a cloud lists but has not created is no instance: it is the unfilled part of the target. */
export interface Instance {
  readonly providerID: string;
  /** Starting and Running count toward the target. Parked is a warm pool, standby or a stopped VM. */
  readonly state: 'Starting' | 'Running' | 'Stopping' | 'Parked';
  /** By the cloud's clock. Absent while the cloud does not say. */
  readonly createdAt?: Instant;
  /** As its node will be labelled. Absent when the cloud does not say. */
  readonly zone?: string;
  /** Set in a pool: with the zone, these name the offering that it came from. */
  readonly type?: string;
  readonly capacityType?: CapacityType;
  /** Set where the pool no longer has that offering. */
  readonly hourlyPrice?: number;
  /** The token of the order that launched it, where the cloud keeps that. */
  readonly token?: string;
  /** Absent: the group's current one. */
  readonly launchConfig?: string;
  /** Whether the VM is safe from a lowered target. Present only on a cloud that withdraws by lowering it. */
  readonly protected?: boolean;
  /** The VM carries the keep tag, so the reaper leaves it for a person to debug. */
  readonly kept?: boolean;
}

/** The tag or label that sets `Instance.kept`, whatever its value. Its spelling is legal on all three clouds. */
export const KEEP_TAG = 'davit-keep';

export const FAILURE_REASONS = ['Quota', 'Stockout', 'NoAddresses', 'BadTemplate', 'Other'] as const;

export interface LaunchFailure {
  readonly at: Instant;
  readonly reason: (typeof FAILURE_REASONS)[number];
  /** The cloud's own words. */
  readonly message: string;
  /** Where the launch was tried. Absent when the cloud does not say. */
  readonly zone?: string;
  /** In a pool, a failure concerns every offering that agrees with those of type, zone and capacity type that it names. */
  readonly type?: string;
  readonly capacityType?: CapacityType;
}

/** Whether the same launch could succeed in another zone. */
export const isZonal = ({ reason }: Pick<LaunchFailure, 'reason'>): boolean =>
  reason === 'Stockout' || reason === 'NoAddresses';

export const HOLD_REASONS = ['Upgrading', 'Busy', 'Suspended', 'Unsupported', 'OtherAutoscaler'] as const;

/** Something about a group that forbids changing it for now. `shrink` covers removing, reaping and withdrawing. */
export interface Hold {
  readonly reason: (typeof HOLD_REASONS)[number];
  readonly blocks: 'grow' | 'shrink' | 'all';
  /** A full sentence that names the group. */
  readonly message: string;
  readonly fix?: string;
}

/** The part of a group that a write checks again just before it goes out. */
export interface GroupSize {
  readonly name: string;
  readonly minSize: number;
  /** Absent when unknown: the group is then explained and never changed. */
  readonly maxSize?: number;
  readonly targetSize: number;
  /** A pool launches single VMs and has no target of its own: `targetSize` is the number of its live VMs. */
  readonly isPool?: boolean;
  readonly instances: readonly Instance[];
  readonly holds: readonly Hold[];
  /** The cloud's ETag, where it has conditional writes. */
  readonly revision?: string;
}

export interface DeclaredShape extends NodeShape {
  /** What its static pods take, with their number under `pods`. */
  readonly staticRequests?: Resources;
}

export interface NodeGroup extends GroupSize {
  /** False: belongs to the cluster but was not opted in. */
  readonly managed: boolean;
  /** The cloud's own tags say that this group runs the control plane. */
  readonly controlPlane?: boolean;
  /** A new member as declared, before DaemonSets. Absent when the cloud does not tell. A pool's has only labels and taints. */
  readonly template?: DeclaredShape;
  /** Every zone that the group may launch in, as nodes are labelled. Absent: the template's zone. */
  readonly zones?: readonly string[];
  /** It grows by `Cloud.launch`, in a zone that Davit names. */
  readonly choosesZone?: boolean;
  /** What a pool can launch. */
  readonly offerings?: readonly PoolOffering[];
  /** The most that a pool's VMs may have of each resource together. `nodes` counts them. */
  readonly limits?: Resources;
  /** False where the cloud does not try the other `zones` by itself when a launch fails in one. */
  readonly retriesOtherZones?: boolean;
  /** Changes whenever a new member could differ from the last. */
  readonly launchConfig?: string;
  readonly hourlyPrice?: number;
  /** What one VM takes of each quota, by quota name. */
  readonly quotaUse: Readonly<Record<string, number>>;
  readonly failures: readonly LaunchFailure[];
  /** Cluster Autoscaler's per-group options as tagged, such as `scaledownunneededtime: 5m`. */
  readonly options: Readonly<Record<string, string>>;
  /** True where deleting a VM always lowers the target, so that replacing one takes a second write. */
  readonly replacesByRegrowing?: boolean;
  /** Those of the operations asked about that have not ended. */
  readonly runningOperations?: readonly string[];
  /** Faults in the group's set-up that do not stop Davit, such as a malformed hint. */
  readonly advice: readonly Finding[];
}

export interface UnreadableGroup {
  readonly name: string;
  readonly message: string;
}

export interface Quota {
  readonly name: string;
  readonly used: number;
  readonly limit: number;
}

export const countsTowardTarget = ({ state }: Instance): boolean => state === 'Starting' || state === 'Running';

/** The part of the target that no instance fills. */
export const unfilledOf = (group: GroupSize): number =>
  Math.max(0, group.targetSize - group.instances.filter(countsTowardTarget).length);

/** What identifies a VM in a providerID. Azure's letter case varies, and kubelets on AWS may omit the zone. */
export function instanceKey(providerID: string): string {
  const id = providerID.toLowerCase();
  return id.startsWith('aws://') ? id.slice(id.lastIndexOf('/') + 1) : id;
}

/** Tells whether an instance or a node is the VM with this providerID. Without one, nothing is. */
export const isVm =
  (providerID: string | undefined) =>
  (other: { readonly providerID?: string }): boolean =>
    !!providerID && instanceKey(other.providerID ?? '') === instanceKey(providerID);

export const nounFor = (group: Pick<GroupSize, 'isPool'> | undefined): string => (group?.isPool ? 'pool' : 'group');
