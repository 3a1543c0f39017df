import { isMark, type Taint } from '../../model/node.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { UNREGISTERED_TAINT } from '../../model/well-known.ts';

const STARTUP_KEYS = [
  'node.cloudprovider.kubernetes.io/uninitialized',
  'node.kubernetes.io/not-ready',
  'node.kubernetes.io/network-unavailable',
  UNREGISTERED_TAINT,
];

const STARTUP_PREFIXES = [
  'startup-taint.cluster-autoscaler.kubernetes.io/',
  'ignore-taint.cluster-autoscaler.kubernetes.io/',
];

export const KOPS_UPDATE_TAINT = 'kops.k8s.io/scheduled-for-update';

/** By name, as lasting taints share their prefix: `node.kubernetes.io/os=windows` is one. */
const STATUS_KEYS = [
  'node.kubernetes.io/unreachable',
  'node.kubernetes.io/unschedulable',
  'node.kubernetes.io/memory-pressure',
  'node.kubernetes.io/disk-pressure',
  'node.kubernetes.io/pid-pressure',
  'node.kubernetes.io/out-of-service',
  'node.cloudprovider.kubernetes.io/shutdown',
  'cloud.google.com/impending-node-termination',
  'karpenter.sh/disrupted',
  'NodeWithImpairedVolumes',
  KOPS_UPDATE_TAINT,
];

const STATUS_PREFIXES = [
  'status-taint.cluster-autoscaler.kubernetes.io/',
  'aws-node-termination-handler/',
  'remediator.kubernetes.azure.com/',
  'remediator.aks.microsoft.com/',
];

export function isStartupTaint({ key }: Taint, settings: Settings): boolean {
  const begins = (prefix: string): boolean => key.startsWith(prefix);
  return (
    STARTUP_KEYS.includes(key) ||
    settings['startup-taint'].includes(key) ||
    STARTUP_PREFIXES.some(begins) ||
    settings['startup-taint-prefix'].some(begins)
  );
}

/** Whether a taint says that one node is sick, under repair or about to go. */
export const isStatusTaint = ({ key }: Taint, settings: Settings): boolean =>
  STATUS_KEYS.includes(key) ||
  settings['status-taint'].includes(key) ||
  STATUS_PREFIXES.some((prefix) => key.startsWith(prefix));

/** Whether a taint tells of one node's passing state, and so will not be on a new node once it has started. */
export const isPassingTaint = (taint: Taint, settings: Settings): boolean =>
  isMark(taint) || isStartupTaint(taint, settings) || isStatusTaint(taint, settings);
