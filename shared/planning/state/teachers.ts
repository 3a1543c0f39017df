import type { Node, NodeShape } from '../../model/node.ts';
import { countsTowardTarget, instanceKey, type NodeGroup } from '../../model/node-group.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { compareText } from '../../model/text.ts';
import { HOUR, MINUTE } from '../../model/time.ts';
import { CSI_ZONE_LABELS, INSTANCE_TYPE_LABEL } from '../../model/well-known.ts';
import { hasStarted, startupDeadline } from './health.ts';
import type { GroupScope } from './members.ts';
import { isStatusTaint } from './passing-taints.ts';

const SETTLING_TIME = MINUTE;

/** Older members would not change a vote, and the newest are the most like the next. */
const MOST_TEACHERS = 25;

/** A declared size errs by less than this, so a member that is larger still is another machine. */
const LARGER_TYPE_RATIO = 1.25;

export const isTroubled = (node: Node, settings: Settings): boolean =>
  node.cordoned || node.taints.some((taint) => isStatusTaint(taint, settings));

/** The members that say something about the group's next node, newest first: current, settled and in no trouble. */
export function teachersOf(group: NodeGroup, { cluster, settings, now }: GroupScope, most = MOST_TEACHERS): Node[] {
  const settled = group.instances
    .filter((vm) => countsTowardTarget(vm) && (vm.launchConfig ?? group.launchConfig) === group.launchConfig)
    .flatMap(({ providerID }) => cluster.nodeOf.get(instanceKey(providerID)) ?? [])
    .filter((node) => now - node.readyChangedAt >= SETTLING_TIME && hasStarted(node, undefined, settings));
  const sound = settled.filter((node) => !isTroubled(node, settings));
  // Without a declaration, a troubled member is all there is to go by.
  return [...new Set(sound.length > 0 || group.template ? sound : settled)]
    .sort((a, b) => b.createdAt - a.createdAt || compareText(a.name, b.name))
    .slice(0, most);
}

/**
 * A disk driver that labels other nodes, and none of these in all their time to start, does not run on the group. Nor does
 * one whose label pods wait for, and that a new member never got. What `earlier` members showed stands until one has it.
 */
export function absentDiskLabels(teachers: readonly Node[], earlier: readonly string[], scope: GroupScope): string[] {
  const { cluster, settings, now } = scope;
  const started = teachers.filter((node) => now >= startupDeadline(node, settings));
  const wasTried = started.some(({ createdAt }) => now < createdAt + HOUR);
  const awaited = wasTried ? CSI_ZONE_LABELS.filter((key) => cluster.wanted().has(key)) : [];
  const keys = new Set([...earlier, ...(started.length > 0 ? cluster.diskLabels : []), ...awaited]);
  return [...keys].filter((key) => teachers.every(({ labels }) => !(key in labels)));
}

export function isLarger(node: NodeShape, declared: NodeShape): boolean {
  const sizeOf = ({ capacity, allocatable }: NodeShape, resource: string): number =>
    capacity?.[resource] ?? allocatable[resource] ?? Number.POSITIVE_INFINITY;
  return ['cpu', 'memory'].some((resource) => sizeOf(node, resource) > sizeOf(declared, resource) * LARGER_TYPE_RATIO);
}

/** The nodes of the declared instance type. A group of several types declares its smallest, and names none. */
export function ofDeclaredType(nodes: readonly Node[], declared: NodeShape | undefined): Node[] {
  return nodes.filter((node) => {
    const [type, declaredType] = [node.labels[INSTANCE_TYPE_LABEL], declared?.labels[INSTANCE_TYPE_LABEL]];
    if (type !== undefined && declaredType !== undefined) return type.toLowerCase() === declaredType.toLowerCase();
    const mayBeAnother = type !== undefined || nodes.length === 1;
    return !(declared && mayBeAnother && isLarger(node, declared));
  });
}
