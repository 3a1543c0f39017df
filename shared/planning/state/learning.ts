import type { LearnedShape } from '../../model/memory.ts';
import type { Node, NodeShape } from '../../model/node.ts';
import type { NodeGroup } from '../../model/node-group.ts';
import { isFinished, isMirror, mustMove, type Pod } from '../../model/pod.ts';
import { type Resources, sumResources } from '../../model/quantity.ts';
import type { Labels } from '../../model/selectors.ts';
import { MINUTE } from '../../model/time.ts';
import { BETA_LABELS, HOSTNAME_LABEL, INSTANCE_TYPE_LABEL, ZONE_LABEL } from '../../model/well-known.ts';
import { landsOn } from '../../scheduling/lands-on.ts';
import { agreedAllocatable, agreedLabels, agreedTaints, type Priors, taintLike, type Witness } from './consensus.ts';
import { startupDeadline } from './health.ts';
import { agreedDevices, asAdvertised } from './learned-devices.ts';
import type { GroupScope } from './members.ts';
import { isPassingTaint } from './passing-taints.ts';
import { absentDiskLabels, isLarger, ofDeclaredType } from './teachers.ts';
import { labelsInZone } from './zones.ts';

const FIRST_MINUTES = 10 * MINUTE;
const MOST_NAMED = 3;

/** Local-disk drivers and installers label each node with its own name or id. */
const PER_NODE_KEY = /\/(node|host|instance)(-?(name|id))?$/i;

/** Labels that describe the machine, and so differ between instance types. */
export const HARDWARE_KEY = /nvidia\.com\/|feature\.node\.|accelerator|machine-family|\/sku-/;

/** What members of other instance types show of a node of the declared type. */
function labelsOfAnyType(labels: Labels, declared: Labels = {}): Record<string, string> {
  const isOfType = (key: string): boolean =>
    (BETA_LABELS[key] ?? key) === INSTANCE_TYPE_LABEL || (INSTANCE_TYPE_LABEL in declared && HARDWARE_KEY.test(key));
  return { ...Object.fromEntries(Object.entries(labels).filter(([key]) => !isOfType(key))), ...declared };
}

function perNodeLabelsOf(teachers: readonly Node[], declared: NodeShape | undefined): string[] {
  const namesNode = (key: string, { name, labels, providerID = '' }: Node): boolean =>
    labels[key] === name || labels[key] === labels[HOSTNAME_LABEL] || providerID.endsWith(`/${labels[key]}`);
  const keys = new Set(teachers.flatMap(({ labels }) => Object.keys(labels)));
  return [...keys].filter((key) => {
    if (key === HOSTNAME_LABEL || Object.hasOwn(declared?.labels ?? {}, key)) return false;
    const labelled = teachers.filter(({ labels }) => Object.hasOwn(labels, key));
    const isDistinct = new Set(labelled.map(({ labels }) => labels[key])).size === labelled.length;
    // On Azure a VM's id is a small number, which any label may happen to hold.
    const isTelling = labelled.every(({ labels }) => !/^(\d{0,6}|true|false)$/.test(labels[key] ?? ''));
    return isDistinct && isTelling && (PER_NODE_KEY.test(key) || labelled.every((node) => namesNode(key, node)));
  });
}

/** Memory that names no teachers may hold one odd member's faults. Only the taints that it lacks are believed. */
function priorsOf({ template: declared }: NodeGroup, known: LearnedShape | undefined): Priors {
  if (!known || known.taughtBy) return { declared, earlier: known };
  const taints = declared?.taints.filter((taint) => taintLike(known, taint)) ?? [];
  return { declared, earlier: declared && { ...declared, taints } };
}

/** Memory that names no teachers is a copy of one member, which may have been a larger machine or had labels of its own. */
function withoutOddities(known: LearnedShape, { template: declared }: NodeGroup): LearnedShape {
  if (known.taughtBy || !declared) return known;
  const isShared = (key: string): boolean => !PER_NODE_KEY.test(key) || Object.hasOwn(declared.labels, key);
  const labels = Object.fromEntries(Object.entries(known.labels).filter(([key]) => isShared(key)));
  if (!isLarger(known, declared)) return { ...known, labels };
  const { allocatable, capacity } = declared;
  return { ...known, labels: labelsOfAnyType(labels, declared.labels), allocatable, capacity };
}

/** The middle one, so that a static pod that someone added to one node is not charged to all. */
export function staticRequestsOf(teachers: readonly Node[], { cluster }: GroupScope): Resources | undefined {
  const sums = teachers.map(({ name }) => {
    const pods = cluster.podsOn?.get(name)?.filter((pod) => isMirror(pod) && !isFinished(pod)) ?? [];
    return sumResources(pods.flatMap((pod) => [pod.spec.requests, { pods: 1 }]));
  });
  sums.sort((a, b) => (a.cpu ?? 0) - (b.cpu ?? 0) || (a.memory ?? 0) - (b.memory ?? 0));
  return sums[Math.floor((sums.length - 1) / 2)];
}

/** A pod that the node would not take now shows that it was different when the pod came. */
export const wasEdited = (node: Node, pods: readonly Pod[] = []): boolean =>
  pods.some((pod) => mustMove(pod) && !landsOn(pod.spec, node));

/** The group's next node as its teachers show it. Without teachers, what was learned stays while the launch configuration does. */
export function learn(
  group: NodeGroup,
  teachers: readonly Node[],
  remembered: LearnedShape | undefined,
  scope: GroupScope,
): LearnedShape | undefined {
  const { cluster, settings, now } = scope;
  const known = remembered?.launchConfig === group.launchConfig ? remembered : undefined;
  const [newest] = teachers;
  if (!newest) return known && withoutOddities(known, group);

  // Members of several zones vote as if they were all in the newest's.
  const zone = newest.labels[ZONE_LABEL];
  const { declared, earlier } = priorsOf(group, known);
  const inZone = (shape: NodeShape): NodeShape => ({ ...shape, labels: labelsInZone(shape.labels, zone) });
  const priors = { declared: declared && inZone(declared), earlier: earlier && inZone(earlier) };
  const alike = ofDeclaredType(teachers, declared);
  const witnessOf = (node: Node): Witness => ({
    ...node,
    labels: labelsInZone(node.labels, zone),
    taints: node.taints.filter((taint) => !isPassingTaint(taint, settings)),
    isStarting: now < startupDeadline(node, settings),
    isUnedited:
      now < node.createdAt + FIRST_MINUTES &&
      !known?.taughtBy?.includes(node.name) &&
      !wasEdited(node, cluster.podsOn?.get(node.name)),
  });
  // Members of other types still show the labels and taints that the group gives to all.
  const witnesses = (alike.length > 0 ? alike : teachers).map(witnessOf);
  const agreed = agreedLabels(witnesses, priors);
  const labels = alike.length > 0 ? agreed : labelsOfAnyType(agreed, priors.declared?.labels);
  const perNodeLabels = perNodeLabelsOf(teachers, declared);
  for (const key of [HOSTNAME_LABEL, ...perNodeLabels]) delete labels[key];
  const absentLabels = absentDiskLabels(teachers, known?.absentLabels ?? [], scope);
  const devices = agreedDevices(alike, (known ?? declared)?.devices, scope);
  const fromWorkloads = cluster.podsOn && {
    staticRequests: staticRequestsOf(teachers, scope),
    attachLimits: alike.map(({ name }) => cluster.attachLimits.get(name)).find(Boolean) ?? known?.attachLimits,
  };
  return {
    ...known,
    ...fromWorkloads,
    launchConfig: group.launchConfig,
    labels,
    perNodeLabels: perNodeLabels.length > 0 ? perNodeLabels : undefined,
    absentLabels: absentLabels.length > 0 ? absentLabels : undefined,
    taints: agreedTaints(witnesses, priors).map(({ key, value, effect }) => ({ key, value, effect })),
    allocatable: asAdvertised(agreedAllocatable(alike.length > 0 ? witnesses : [], priors), alike, devices),
    devices,
    capacity: (alike[0] ?? earlier ?? declared)?.capacity,
    taughtBy: witnesses.slice(0, MOST_NAMED).map(({ name }) => name),
    lastJoinedAt: Math.min(Math.max(newest.createdAt, known?.lastJoinedAt ?? 0), now),
  };
}
