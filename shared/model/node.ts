import { type DeviceSet, isGpuDriver } from './devices.ts';
import type { NodeProblem } from './node-problems.ts';
import { gpuCount, type Resources } from './quantity.ts';
import type { Labels } from './selectors.ts';
import { type Instant, SECOND } from './time.ts';
import { UNREGISTERED_TAINT } from './well-known.ts';

export interface Taint {
  readonly key: string;
  /** Empty when the taint has none. */
  readonly value: string;
  readonly effect: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
}

/** As `kubectl taint` writes it. */
export const describeTaint = ({ key, value, effect }: Taint): string => `${key}${value && `=${value}`}:${effect}`;

/** What a node offers pods: a real node's, or that of a group's next member. */
export interface NodeShape {
  readonly labels: Labels;
  readonly taints: readonly Taint[];
  readonly allocatable: Resources;
  /** The machine's size before reservations, where known. Cluster-wide limits count this. */
  readonly capacity?: Resources;
  /** What a node that is yet to come will publish for dynamic resource allocation. A real one has slices instead. */
  readonly devices?: readonly DeviceSet[];
}

/** Those that it advertises, or else those that a DRA driver hands out. */
export const gpusOf = ({ allocatable, devices }: NodeShape): number =>
  gpuCount(allocatable) ||
  (devices?.reduce((sum, { driver, count }) => sum + (isGpuDriver(driver) ? count : 0), 0) ?? 0);

export interface Node extends NodeShape {
  readonly name: string;
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly providerID?: string;
  readonly createdAt: Instant;
  /** Only those that `isKeptAnnotation` names. */
  readonly annotations: Labels;
  readonly cordoned: boolean;
  readonly ready: boolean;
  /** When `ready` last changed; `createdAt` if the node never reported. */
  readonly readyChangedAt: Instant;
  /** The volumes that are mounted or still attached. Absent when there are none. */
  readonly volumes?: readonly string[];
  /** The one that has lasted longest. */
  readonly problem?: NodeProblem;
}

/** What Davit adds to a pool's new node. */
export type Registration = Pick<NodeShape, 'labels' | 'taints'>;

/** A node's taints once it has those of its registration. Kubernetes allows one taint for each key and effect. */
export function registeredTaints<Stored extends { key: string; effect?: unknown }>(
  present: readonly Stored[],
  { taints }: Registration,
): (Stored | Taint)[] {
  const isReplaced = ({ key, effect }: Stored): boolean =>
    key === UNREGISTERED_TAINT || taints.some((taint) => taint.key === key && taint.effect === effect);
  return [...present.filter((taint) => !isReplaced(taint)), ...taints];
}

/** Davit's three taints. Each holds, in Unix seconds, when its state began. */
export const MARKS = {
  unneeded: { key: 'DeletionCandidateOfClusterAutoscaler', effect: 'PreferNoSchedule' },
  draining: { key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoSchedule' },
  deleting: { key: 'DeletingByDavit', effect: 'NoSchedule' },
} as const;

export type Mark = keyof typeof MARKS;

/** When each state began. A mark that is absent is not on the node. */
export type Marks = Partial<Record<Mark, Instant>>;

const MARK_NAMES = Object.keys(MARKS) as Mark[];

export const isMark = (taint: Taint): boolean => MARK_NAMES.some((mark) => MARKS[mark].key === taint.key);

export const hasMark = (node: NodeShape, mark: Mark): boolean => node.taints.some(({ key }) => key === MARKS[mark].key);

/** Undefined without the mark, and when its value is not a time. */
export function markedSince(node: NodeShape, mark: Mark): Instant | undefined {
  const value = node.taints.find(({ key }) => key === MARKS[mark].key)?.value ?? '';
  return /^\d{1,11}$/.test(value) ? Number(value) * SECOND : undefined;
}

export function markTaints(marks: Marks): Taint[] {
  return MARK_NAMES.flatMap((mark) => {
    const since = marks[mark];
    return since === undefined ? [] : [{ ...MARKS[mark], value: String(Math.floor(since / SECOND)) }];
  });
}

const CONTROL_PLANE_ROLES = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'];

export function isControlPlane({ labels, taints }: NodeShape): boolean {
  return CONTROL_PLANE_ROLES.some((role) => role in labels || taints.some(({ key }) => key === role));
}

/** A Node that stands for a container service, such as Fargate or a virtual kubelet's, and has no VM behind it. */
export const isVirtual = ({ labels, taints }: NodeShape): boolean =>
  labels.type === 'virtual-kubelet' ||
  labels['eks.amazonaws.com/compute-type'] === 'fargate' ||
  labels['liqo.io/type'] === 'virtual-node' ||
  taints.some(
    ({ key, value }) =>
      key.startsWith('virtual-kubelet.io/') || (key === 'eks.amazonaws.com/compute-type' && value === 'fargate'),
  );
