import type { RemovalCause } from './closing.ts';
import type { Condition } from './gangs.ts';
import type { Registration } from './node.ts';
import type { OfferingId } from './offering.ts';
import type { FindingReason } from './reasons/findings.ts';
import type { GangReason } from './reasons/gangs.ts';
import type { InstanceReason } from './reasons/instances.ts';
import type { NodeReason } from './reasons/nodes.ts';
import type { GroupReason, PodReason } from './reasons/pods.ts';
import { formatInstant, type Instant } from './time.ts';

export interface Verdict<Reason extends string> {
  readonly reason: Reason;
  /** Full sentences that name the objects and the figures that decided. */
  readonly message: string;
  /** What a person can do. */
  readonly fix?: string;
  /** When a wait ends, in RFC 3339. */
  readonly until?: string;
}

export interface GroupVerdict extends Verdict<GroupReason> {
  readonly group: string;
}

export interface PodVerdict extends Verdict<PodReason> {
  readonly pods: readonly string[];
  /** The groups that take these pods or, if none does, why each does not, nearest miss first. */
  readonly groups: readonly GroupVerdict[];
}

/** A ProvisioningRequest, or a PodGroup that waits to start. */
export interface GangVerdict extends Verdict<GangReason> {
  readonly kind: 'ProvisioningRequest' | 'PodGroup';
  /** `namespace/name` */
  readonly gang: string;
  /** How many pods need room together. */
  readonly size: number;
  /** How many of them could get no node. While it grows, how many have no Ready node yet. */
  readonly missing: number;
  /** Why each group does not take the missing pods, nearest miss first. */
  readonly groups: readonly GroupVerdict[];
}

export const lacksRoom = ({ reason, missing }: Pick<GangVerdict, 'reason' | 'missing'>): boolean =>
  missing > 0 && reason !== 'GangGrowing';

export type NodeState = 'needed' | 'unneeded' | 'draining' | 'deleting';

export interface NodeVerdict extends Verdict<NodeReason> {
  readonly node: string;
  readonly group?: string;
  readonly state: NodeState;
  /** Set while it is due to be replaced: `Rotation`, `Repair` or `DrainRequest`. */
  readonly due?: string;
  /** Set while the plan removes it. */
  readonly cause?: RemovalCause;
  /** Everything that keeps the node, the verdict's own reason first. */
  readonly blockers: readonly Verdict<NodeReason>[];
  /** The larger of its CPU and memory requests (on a GPU node, its GPU requests) as a share of what it offers. */
  readonly utilization?: number;
  readonly hourlyCost?: number;
}

export interface InstanceVerdict extends Verdict<InstanceReason> {
  readonly providerID: string;
  readonly group: string;
}

export interface Finding<Reason extends string = FindingReason> extends Verdict<Reason> {
  readonly severity: 'info' | 'warning' | 'error';
  readonly group?: string;
}

export interface Resize {
  readonly group: string;
  readonly from: number;
  readonly to: number;
  /** How many of the new VMs go to each zone, where Davit chose that. */
  readonly zones?: Readonly<Record<string, number>>;
  /** A pool that launches the rest of a gang for which this group grows. While pools must wait, so does the group. */
  readonly withPool?: string;
}

export interface PoolLaunch {
  readonly pool: string;
  readonly count: number;
  /** Best first. Each would hold the pods. */
  readonly offerings: readonly OfferingId[];
  /** The token of an order that got no answer. It is sent again to learn its VMs, and buys none twice. */
  readonly repeats?: string;
  /** For a gang: all of them, or none. */
  readonly atomic?: boolean;
}

/** What a pool's new node still lacks. */
export interface Labelling extends Registration {
  readonly node: string;
  readonly group: string;
}

export interface Removal {
  readonly node: string;
  readonly group: string;
  readonly evict: readonly string[];
  /** DaemonSet pods that are told to stop once the rest have left. They are not waited for. */
  readonly evictLast: readonly string[];
  /** Pods to release from their ReplicaSets, each with the Ready pods that its Deployment is to be left with. */
  readonly surge?: readonly { readonly pod: string; readonly readyReplicas: number }[];
  /** The VM is not deleted in this run while the node still lists one of these. */
  readonly awaitVolumes?: readonly string[];
}

export interface Reaping {
  readonly providerID: string;
  readonly group: string;
  readonly replace: boolean;
  /** Set when the VM registered this node, which never became Ready. */
  readonly node?: string;
}

/** One group as the plan found it. */
export interface GroupSummary {
  readonly group: string;
  readonly managed: boolean;
  /** Set for a pool: how many offerings it has, how many of them are backed off, and whether they have prices. */
  readonly pool?: { readonly offerings: number; readonly backedOff: number; readonly isPriced: boolean };
  readonly minSize: number;
  readonly maxSize?: number;
  readonly targetSize: number;
  readonly ready: number;
  readonly unready: number;
  readonly leaving: number;
  /** Booting or asked for, and within their time. */
  readonly coming: number;
  readonly overdue: number;
  readonly hourlyPrice?: number;
  readonly backoff?: { readonly reason: string; readonly message: string; readonly until: string };
}

/** By the hour, in the currency of the prices. A node without a price is left out, never guessed. */
export interface Cost {
  readonly currency: string;
  readonly hourly: number;
  /** Once the nodes that this plan buys, removes and replaces have come and gone. */
  readonly afterPlan: number;
  readonly unpricedNodes: number;
  /** Nodes that are not busy, by the first reason that keeps them, dearest first. */
  readonly blockers: readonly KeptNodes[];
  /** What lifting every blocker at once would save. Only `davit plan` adds it. */
  readonly recoverable?: number;
}

export interface KeptNodes {
  readonly reason: NodeReason;
  readonly nodes: number;
  /** Their price, which is not what lifting the blocker would save. */
  readonly hourly: number;
  /** What lifting it alone would save. It takes more plans, so only `davit plan` adds it. */
  readonly recoverable?: number;
}

export interface Plan {
  readonly apiVersion: 'davit/v1';
  readonly kind: 'Plan';
  readonly now: string;
  readonly grow: readonly Resize[];
  readonly launch: readonly PoolLaunch[];
  readonly label: readonly Labelling[];
  readonly withdraw: readonly Resize[];
  readonly remove: readonly Removal[];
  readonly restore: readonly { readonly node: string; readonly group: string }[];
  /** Released pods that go back to their ReplicaSets. */
  readonly unsurge: readonly { readonly pod: string }[];
  readonly reap: readonly Reaping[];
  readonly mark: readonly { readonly node: string }[];
  readonly unmark: readonly { readonly node: string }[];
  readonly forget: readonly { readonly node: string }[];
  /** Scale-in protection that Davit set for a withdrawal and now lifts. */
  readonly unprotect: readonly { readonly group: string; readonly instances: readonly string[] }[];
  /** The conditions to set on ProvisioningRequests. */
  readonly answer: readonly { readonly request: string; readonly conditions: readonly Condition[] }[];
  readonly pods: readonly PodVerdict[];
  readonly gangs: readonly GangVerdict[];
  readonly nodes: readonly NodeVerdict[];
  readonly instances: readonly InstanceVerdict[];
  readonly groups: readonly GroupSummary[];
  readonly findings: readonly Finding[];
  /** Absent when no group has a price. */
  readonly cost?: Cost;
}

export const ACTIONS = [
  'grow',
  'launch',
  'label',
  'withdraw',
  'remove',
  'restore',
  'unsurge',
  'reap',
  'mark',
  'unmark',
  'forget',
  'unprotect',
  'answer',
] as const;
export type Action = (typeof ACTIONS)[number];

/** The two functions that write. */
export type Role = 'scaler' | 'reaper';

/** What became of one entry of a plan. `Skipped`: a last check said no, so nothing was sent. */
export interface Outcome {
  readonly action: Action;
  /** A group, a node, a pod or a providerID. */
  readonly subject: string;
  readonly group?: string;
  readonly status: 'Done' | 'Waiting' | 'Skipped' | 'Failed';
  readonly message: string;
  /** For a launch that the cloud answers at once: how many VMs came, and whether it had too few. */
  readonly launched?: number;
  readonly isShort?: boolean;
  /** Saved before a VM is reaped. */
  readonly evidence?: { readonly status: string; readonly likelyCause?: string; readonly bootLog?: string };
}

/** What a live run prints and a function returns. */
export interface RunResult extends Plan {
  readonly dryRun: boolean;
  readonly outcomes: readonly Outcome[];
}

export const hasFailed = (result: RunResult): boolean => result.outcomes.some(({ status }) => status === 'Failed');

export function emptyPlan(now: Instant): Plan {
  return {
    apiVersion: 'davit/v1',
    kind: 'Plan',
    now: formatInstant(now),
    grow: [],
    launch: [],
    label: [],
    withdraw: [],
    remove: [],
    restore: [],
    unsurge: [],
    reap: [],
    mark: [],
    unmark: [],
    forget: [],
    unprotect: [],
    answer: [],
    pods: [],
    gangs: [],
    nodes: [],
    instances: [],
    groups: [],
    findings: [],
  };
}
