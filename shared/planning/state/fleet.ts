import type { Backoff, GroupMemory } from '../../model/memory.ts';
import type { Node } from '../../model/node.ts';
import type { Instance, NodeGroup } from '../../model/node-group.ts';
import type { OfferingId } from '../../model/offering.ts';
import type { Prepaid } from '../../model/settings/pools.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { HOUR, type Instant } from '../../model/time.ts';
import { ZONE_LABEL } from '../../model/well-known.ts';
import type { GroupBlockers } from './group-blockers.ts';
import type { PlanInput } from './input.ts';
import { awaitedVms, type Launch } from './launches.ts';
import type { Readiness } from './schedules.ts';
import type { Sleep } from './sleep.ts';
import { asTemplate, mostHopeful, type Template, type Templates, withoutEdits } from './template.ts';
import type { Zone } from './zones.ts';

/**
 * - `starting`: registered, and within its time to become Ready, shed its startup taints and get its devices and labels.
 * - `neverReady`: that time ran out before it ever did.
 * - `unready`: was Ready once.
 * - `vanishing`: its VM is stopping, parked or being deleted.
 */
export type Health = 'ready' | 'starting' | 'neverReady' | 'unready' | 'vanishing';

export interface FleetNode {
  readonly node: Node;
  readonly health: Health;
  /** Both absent for a node outside every group that could be read. */
  readonly group?: FleetGroup;
  readonly instance?: Instance;
  readonly hourlyPrice?: number;
}

/** A node of a group that could be read. */
export interface Member extends FleetNode {
  readonly group: FleetGroup;
}

/** A VM that counts toward its group's target and is not a working node yet. */
export interface JoiningVm {
  readonly instance: Instance;
  /** Present once it has registered; its health is then `starting` or `neverReady`. */
  readonly node?: Node;
  /** When it stops counting as on its way. */
  readonly dueAt: Instant;
  readonly firstSeenAt: Instant;
  /** Set for a VM that was parked before. */
  readonly wokeAt?: Instant;
  /** Davit asked for it and has never seen it join. */
  readonly asked: boolean;
}

export interface Minimum {
  readonly size: number;
  /** Set when it is above the group's own: by a schedule that ends then, or to keep a share of the group free. */
  readonly scheduledUntil?: Instant;
  readonly freeShare?: number;
}

export interface Spares {
  readonly wanted: number;
  /** The names of the empty members that are kept. */
  readonly nodes: readonly string[];
}

export interface FleetOffering {
  readonly id: OfferingId;
  readonly key: string;
  /** Absent when nothing tells what a group's node would be like. */
  readonly template?: Template;
  readonly hourlyPrice?: number;
  readonly quotaUse: NodeGroup['quotaUse'];
}

export interface Offerings {
  /** Cheapest first. */
  readonly all: readonly FleetOffering[];
  /** That of a VM or an order, unless it is no longer offered. */
  of(id: Partial<OfferingId>): FleetOffering | undefined;
}

/** One entry of the setting `prepaid`. */
export interface Commitment {
  readonly entry: Prepaid;
  /** In VMs or by the hour, after the VMs that there are. */
  readonly left: number;
}

export interface FleetGroup {
  readonly name: string;
  /** As the cloud reported it. */
  readonly cloud: NodeGroup;
  /** It is opted in, has a maximum, and does not run the control plane. */
  readonly managed: boolean;
  /** With this group's own options laid over the cluster's. */
  readonly settings: Settings;
  /** Brought up to date with this snapshot. While `memory.write` is set, the group's size is left alone. */
  readonly memory: GroupMemory;
  /** The target, with an open write counted as done. */
  readonly target: number;
  /** Absent in a pool, whose VMs differ. */
  readonly hourlyPrice?: number;
  /** What a VM costs beyond what is prepaid. */
  priceOf(instance: Instance): number | undefined;
  /** Present where a launch names what it wants: in a pool, and in a group whose zones Davit chooses. */
  readonly offerings?: Offerings;
  backoffOf(offering: FleetOffering): Backoff | undefined;
  /** One for each VM of an order that got no answer. They are part of `target`. */
  readonly ordered: readonly (FleetOffering | undefined)[];
  /** The next node that growth would add. Absent in a pool. */
  readonly template?: Template;
  readonly templates?: Templates;
  /** Where it launches, by name. Empty if only its template tells. */
  readonly zones: readonly Zone[];
  /** How many of its upcoming VMs have no known zone yet. */
  readonly unzoned: number;
  readonly minimum: Minimum;
  readonly spares: Spares;
  readonly blockers: GroupBlockers;
  /** Set while the group is backed off after a failure. */
  readonly backoff?: Backoff;
  readonly nodes: readonly FleetNode[];
  /** VMs within their time. */
  readonly booting: readonly JoiningVm[];
  /** VMs past their time. They count toward the target but are no longer waited for. */
  readonly longUnregistered: readonly JoiningVm[];
  readonly launch: Launch;
  /** The names of Ready nodes that no group lists and that may be this one's. While there is one, nothing is withdrawn. */
  readonly unaccounted: readonly string[];
}

/** The cloud's groups, the cluster's nodes and Davit's memory, joined. Groups and nodes are sorted by name. */
export interface Fleet {
  readonly groups: readonly FleetGroup[];
  readonly nodes: readonly FleetNode[];
  readonly readiness: Readiness;
  readonly sleep: Sleep;
  readonly commitments: readonly Commitment[];
  /** Groups that could not be read, with their remembered target and shape. */
  readonly unreadable: readonly {
    readonly name: string;
    readonly message: string;
    readonly target: number;
    /** How many of that target are not nodes yet, as far as memory tells. */
    readonly upcoming: number;
    readonly template?: Template;
  }[];
}

/** How many of a group's VMs are on their way: booting, or asked for and still waited for. */
export const upcomingVms = (group: FleetGroup): number => group.booting.length + awaitedVms(group);

/** Whether its VM counts toward its group's target, and it has been a working node. */
export const hasWorked = ({ health }: FleetNode): boolean => health === 'ready' || health === 'unready';

/** The nodes that Davit may replace. */
export const workingMembers = ({ nodes }: Fleet): Member[] =>
  nodes.filter((each): each is Member => each.group?.managed === true && hasWorked(each));

export interface PlanContext extends PlanInput {
  readonly fleet: Fleet;
}

/** What the VM's node is like once it has started. Undefined where that depends on a zone that is not known. */
export const templateOf = (
  { offerings, templates }: FleetGroup,
  instance: Instance | undefined,
  node?: Node,
): Template | undefined =>
  templates?.inZone(node?.labels[ZONE_LABEL] ?? instance?.zone) ?? (instance && offerings?.of(instance)?.template);

/** For a pool's new VM whose offering the cloud does not list now: the node that Davit last planned there. */
export const lastPlanned = ({ cloud, memory: { declared }, settings }: FleetGroup): Template | undefined =>
  cloud.isPool && declared ? asTemplate(declared, settings) : undefined;

/** What a member is held against: the template of its own offering, or else that of its group's next node. */
export const promisedFor = ({ group, instance, node }: FleetNode): Template | undefined =>
  (group?.offerings && templateOf(group, instance, node)) ?? group?.template;

/** The group's node number `index` among those that a plan adds, counted from 0. */
export const addedNode = ({ templates, unzoned }: FleetGroup, index: number): Template | undefined =>
  templates?.after(unzoned + index);

/** What a group's next node may be if memory or its only member misleads, and from when one may be bought to see. */
export function recheckFor(group: FleetGroup): { shape: Template; dueAt: Instant } | undefined {
  const { memory, cloud, nodes, template } = group;
  const teachers = template?.teachers?.length ?? 0;
  if (!memory.learned || !cloud.template || teachers > 1) return undefined;
  const shape = (teachers === 0 ? mostHopeful : withoutEdits)(memory.learned, cloud.template);
  const joined = nodes.filter(({ health }) => health !== 'starting').map(({ node }) => node.createdAt);
  const lastJoinedAt = joined.reduce((latest, at) => Math.max(latest, at), memory.learned.lastJoinedAt ?? 0);
  return shape && { shape, dueAt: lastJoinedAt + HOUR };
}
