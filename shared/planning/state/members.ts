import { isGpuDriver } from '../../model/devices.ts';
import type { GroupMemory, JoiningRecord } from '../../model/memory.ts';
import type { Node, NodeShape } from '../../model/node.ts';
import { countsTowardTarget, type Instance, instanceKey, isVm, type NodeGroup } from '../../model/node-group.ts';
import { mustMove } from '../../model/pod.ts';
import { compareText } from '../../model/text.ts';
import type { ClusterIndex } from './cluster-index.ts';
import type { Fleet, FleetNode, Health, JoiningVm } from './fleet.ts';
import { awaitsLabels, healthOf, startupDeadline } from './health.ts';
import type { PlanInput } from './input.ts';
import { CLAIMED_DEVICES, lateFeatures, lateSlices } from './late-features.ts';
import { awaitsOwnVms } from './launches.ts';
import { CLOCK_SLACK, isRemovedBy } from './open-write.ts';
import type { Template } from './template.ts';

/** `settings` are the group's own. */
export interface GroupScope extends PlanInput, Pick<Fleet, 'readiness' | 'sleep'> {
  readonly cluster: ClusterIndex;
  /** The VMs that are prepaid, by `instanceKey`. */
  readonly covered: ReadonlySet<string>;
}

export interface Shapes {
  readonly declared?: NodeShape;
  readonly template?: Template;
  readonly isPooled?: boolean;
}

export interface Members {
  readonly nodes: FleetNode[];
  readonly joining: JoiningVm[];
  /** How many VMs fill the target. */
  readonly counted: number;
  /** A VM that Davit asked for has become a working node since the last run. */
  readonly joined: boolean;
}

export function joiningRecordOf(instance: Instance, { memory }: PlanInput): JoiningRecord | undefined {
  const record = memory.sightings[instanceKey(instance.providerID)];
  const isSameVm =
    record?.createdAt === undefined || instance.createdAt === undefined || record.createdAt === instance.createdAt;
  return isSameVm ? record : undefined;
}

/** Only what a pending pod asks for is waited for, and GPUs, as a template may promise what no node ever gets. */
function awaitsFeature(node: Node, template: Template | undefined, { cluster, settings, now }: GroupScope): boolean {
  if (!template || now >= startupDeadline(node, settings)) return false;
  const late = cluster.devicePools ? lateSlices(template, cluster.devicePools.get(node.name)) : [];
  if (late.some(({ driver }) => isGpuDriver(driver) || cluster.wanted().has(CLAIMED_DEVICES))) return true;
  return lateFeatures(node, template, now).some((feature) => cluster.wanted().has(feature));
}

function memberHealth(
  node: Node,
  instance: Instance,
  { declared, template, isPooled }: Shapes,
  scope: GroupScope,
): Health {
  // GPUs that a DRA driver hands out are never advertised.
  const hasGpuDriver = template?.devices?.some(({ driver }) => isGpuDriver(driver));
  const health = healthOf(node, hasGpuDriver ? undefined : declared, scope.settings, scope.now);
  const isUnlabelled = isPooled && awaitsLabels(node) && scope.now < startupDeadline(node, scope.settings);
  if (health === 'ready' && (isUnlabelled || awaitsFeature(node, template, scope))) return 'starting';
  if (health !== 'neverReady') return health;
  // A NotReady node with pods on it did work once, whatever its timestamps say, so it must be drained and not reaped.
  const { podsOn } = scope.cluster;
  const ranPods = podsOn ? podsOn.get(node.name)?.some(mustMove) : !joiningRecordOf(instance, scope);
  return ranPods ? 'unready' : health;
}

function answersOpenRequest(instance: Instance, group: NodeGroup, { memory, settings, now }: PlanInput): boolean {
  const remembered: GroupMemory = memory.groups[group.name] ?? {};
  const { askedAt = 0, orders } = remembered;
  const isOrdered = orders?.some(({ token, vms }) => token === instance.token || vms?.some(isVm(instance.providerID)));
  // Only Davit's VMs have a token. An older one may have joined long ago, and be missing from a wrong node list.
  const isNew = now < (instance.createdAt ?? 0) + settings['max-node-provision-time'];
  if (isOrdered || (instance.token && isNew)) return true;
  if (!awaitsOwnVms(remembered, group.targetSize)) return false;
  return instance.createdAt !== undefined && instance.createdAt >= askedAt - CLOCK_SLACK;
}

/** Whether Davit asked for this VM, and has not seen it join. */
export function isAsked(instance: Instance, group: NodeGroup, input: PlanInput): boolean {
  const record = joiningRecordOf(instance, input);
  return record ? record.asked === true : answersOpenRequest(instance, group, input);
}

function joiningVm(instance: Instance, node: Node | undefined, group: NodeGroup, scope: GroupScope): JoiningVm {
  const sighted = joiningRecordOf(instance, scope);
  // A Node that could not be read may have been working, and now be missing from a wrong list.
  const mayHaveJoined = sighted?.undecodable && !node;
  const record = mayHaveJoined ? undefined : sighted;
  const wokeAt = record?.parked ? scope.now : record?.wokeAt;
  const firstSeenAt = wokeAt ?? record?.firstSeenAt ?? scope.now;
  const provisionDeadline = (wokeAt ?? instance.createdAt ?? firstSeenAt) + scope.settings['max-node-provision-time'];
  return {
    instance,
    node,
    firstSeenAt,
    wokeAt,
    dueAt: node ? startupDeadline(node, scope.settings) : provisionDeadline,
    asked: !mayHaveJoined && isAsked(instance, group, scope),
  };
}

/** Joins a group's VMs with their nodes. `remembered.write` must be one that is still open. */
export function sortMembers(
  group: NodeGroup,
  shapesOf: (instance: Instance) => Shapes,
  remembered: GroupMemory,
  scope: GroupScope,
): Members {
  const nodes: FleetNode[] = [];
  const joining: JoiningVm[] = [];
  let counted = 0;
  let joined = false;
  const distinct = new Map(group.instances.map((instance) => [instanceKey(instance.providerID), instance]));
  for (const [key, instance] of [...distinct].sort(([a], [b]) => compareText(a, b))) {
    const node = scope.cluster.nodeOf.get(key);
    const stays = countsTowardTarget(instance) && !isRemovedBy(remembered.write, instance);
    const health = node && (stays ? memberHealth(node, instance, shapesOf(instance), scope) : 'vanishing');
    if (node && health) nodes.push({ node, health, instance });
    if (!stays) continue;
    counted++;
    joined ||= health === 'ready' && joiningRecordOf(instance, scope) !== undefined;
    const isNew = node ? health === 'starting' || health === 'neverReady' : !scope.cluster.undecodableVms.has(key);
    if (isNew) joining.push(joiningVm(instance, node, group, scope));
  }
  return { nodes, joining, counted, joined };
}
