import { hasMark, type Node, type NodeShape } from '../../model/node.ts';
import { gpuCount } from '../../model/quantity.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { type Instant, MINUTE } from '../../model/time.ts';
import { CAPACITY_TYPE_LABEL, UNREGISTERED_TAINT } from '../../model/well-known.ts';
import type { Health } from './fleet.ts';
import { isStartupTaint } from './passing-taints.ts';

/** A kubelet's first report comes this soon after its Node; a later change of the Ready condition means that it once was Ready. */
const FIRST_REPORT_TIME = 2 * MINUTE;

/** Partitioned and shared GPUs are advertised under names of their own. */
const advertisesGpus = ({ allocatable }: Node): boolean =>
  gpuCount(allocatable) > 0 ||
  Object.entries(allocatable).some(([name, amount]) => name.startsWith('nvidia.com/') && amount > 0);

export function hasStarted(node: Node, declared: NodeShape | undefined, settings: Settings): boolean {
  const lacksGpus = declared !== undefined && gpuCount(declared.allocatable) > 0 && !advertisesGpus(node);
  return node.ready && !lacksGpus && !node.taints.some((taint) => isStartupTaint(taint, settings));
}

export const startupDeadline = (node: Node, settings: Settings): Instant =>
  node.createdAt + settings['max-node-startup-time'];

/** A node that is Ready when its time runs out counts as it is, taints and all: it is never the reaper's. */
export function healthOf(node: Node, declared: NodeShape | undefined, settings: Settings, now: Instant): Health {
  if (hasStarted(node, declared, settings)) return 'ready';
  const inTime = now < startupDeadline(node, settings);
  if (node.ready) return inTime ? 'starting' : 'ready';
  if (node.readyChangedAt - node.createdAt > FIRST_REPORT_TIME) return 'unready';
  return inTime ? 'starting' : 'neverReady';
}

/** Whether so many are in trouble that the fault is probably not their own. */
export const isMassFailure = (troubled: number, total: number, { settings }: { settings: Settings }): boolean =>
  troubled > settings['ok-total-unready-count'] && troubled * 100 > total * settings['max-total-unready-percentage'];

/** Its taints say that it is being drained or deleted. */
export const isLeaving = (node: Node): boolean => hasMark(node, 'draining') || hasMark(node, 'deleting');

export const isUnregistered = ({ taints }: Node): boolean => taints.some(({ key }) => key === UNREGISTERED_TAINT);

/** Of a pool's node. No kubelet sets the capacity type by itself. */
export const awaitsLabels = (node: Node): boolean => isUnregistered(node) || !(CAPACITY_TYPE_LABEL in node.labels);
