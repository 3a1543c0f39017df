import { LONGEST_DURATION, SECOND } from '../time.ts';
import { optional, setting } from './setting.ts';
import { between, boolean, duration, integer } from './values.ts';

export const SHRINKING_SETTINGS = {
  'scale-down-enabled': setting(boolean, true, 'Remove nodes that are not needed.'),
  'scale-down-utilization-threshold': setting(
    between(0, 1),
    0.5,
    'A node may be removed when its pods request less than this share of both its CPU and its memory.',
  ),
  'scale-down-gpu-utilization-threshold': setting(
    between(0, 1),
    0.5,
    'A GPU node may be removed when its pods request less than this share of its GPUs. Its CPU and memory do not count.',
  ),
  'scale-down-unneeded-time': setting(duration, '10m', 'How long a node must be unneeded before it is removed.'),
  'scale-down-unready-enabled': setting(boolean, true, 'Remove nodes that stay NotReady.'),
  'scale-down-unready-time': setting(duration, '20m', 'How long a node must be NotReady before it is removed.'),
  'scale-down-delay-after-add': setting(
    duration,
    '10m',
    'How long scale-down waits after a scale-up. For an empty node of a pool, the time counts from that node’s start. With `consolidate`, a very large empty node may go sooner, unless you change this setting.',
  ),
  'scale-down-delay-after-delete': setting(duration, '0s', 'How long scale-down waits after a node was deleted.'),
  'scale-down-delay-after-failure': setting(duration, '3m', 'How long scale-down waits after a removal failed.'),
  'scale-down-delay-type-local': setting(
    boolean,
    false,
    'Apply each `scale-down-delay-after-*` delay only to the group that caused it, and not to the whole cluster.',
  ),
  'unremovable-node-recheck-timeout': setting(
    duration,
    '5m',
    'How long a node is left alone after its drain was cancelled.',
  ),
  'ignore-daemonsets-utilization': setting(boolean, false, 'Leave DaemonSet pods out of a node’s utilization.'),
  'ignore-mirror-pods-utilization': setting(boolean, false, 'Leave static pods out of a node’s utilization.'),
  'skip-nodes-with-system-pods': setting(
    boolean,
    true,
    'Keep a node that runs a `kube-system` pod without a disruption budget, until that pod is `blocking-system-pod-distruption-timeout` old.',
  ),
  'blocking-system-pod-distruption-timeout': setting(
    duration,
    '1h',
    'The age from which a `kube-system` pod without a disruption budget may be evicted. The spelling is Cluster Autoscaler’s.',
  ),
  'skip-nodes-with-local-storage': setting(
    boolean,
    true,
    'Keep a node that runs a pod with a `hostPath` or a disk-backed `emptyDir`.',
  ),
  'skip-nodes-with-custom-controller-pods': setting(
    boolean,
    true,
    'Keep a node that runs a pod whose controller is not a ReplicaSet, ReplicationController, Job or StatefulSet.',
  ),
  'min-replica-count': setting(
    integer(0),
    0,
    'Keep a node that runs a pod of a ReplicaSet or ReplicationController with fewer pods than this.',
  ),
  'keep-jobs-after': optional(duration, 'Keep a node on which a Job’s pod has run for this long.'),
  'max-scale-down-parallelism': setting(integer(1), 10, 'The most nodes that are removed at the same time.'),
  'max-drain-parallelism': setting(
    integer(1),
    1,
    'The most nodes with pods to evict that are removed at the same time.',
  ),
  'max-graceful-termination-sec': setting(
    integer(0, Math.floor(LONGEST_DURATION / SECOND)),
    600,
    'The longest grace period that an evicted pod gets, in seconds.',
  ),
  'max-pod-eviction-time': setting(
    duration,
    '2m',
    'How long evictions are retried. A drain is cancelled once it has made no progress for this time plus `max-graceful-termination-sec`.',
  ),
  'node-delete-delay-after-taint': setting(
    duration,
    '5s',
    'How long Davit waits after it taints a node for a drain, so that it also sees pods that were just being scheduled there.',
  ),
  'surge-before-eviction': setting(
    boolean,
    false,
    'Start a successor for a Deployment’s pod, and wait until it is Ready, before evicting the pod. This needs the role `davit-surge`.',
  ),
  'volume-detach-timeout': setting(duration, '2m', 'How long a drained node waits for its volumes to be detached.'),
  'node-deletion-delay-timeout': setting(
    duration,
    '2m',
    'How long a `delay-deletion.cluster-autoscaler.kubernetes.io/` annotation may delay a node’s deletion.',
  ),
  'daemonset-eviction-for-empty-nodes': setting(
    boolean,
    false,
    'Evict DaemonSet pods before deleting a node that had no other pods.',
  ),
  'daemonset-eviction-for-occupied-nodes': setting(
    boolean,
    true,
    'Evict DaemonSet pods before deleting a node that was drained.',
  ),
};
