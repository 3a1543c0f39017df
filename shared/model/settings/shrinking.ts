import { LONGEST_DURATION, SECOND } from '../time.ts';
import { optional, setting } from './setting.ts';
import { between, boolean, duration, integer } from './values.ts';

export const SHRINKING_SETTINGS = {
  'scale-down-enabled': setting(boolean, true, 'Remove nodes that are not needed.'),
  'scale-down-utilization-threshold': setting(
    between(0, 1),
    0.5,
    'A node is a candidate while its CPU and memory requests are below this share.',
  ),
  'scale-down-gpu-utilization-threshold': setting(
    between(0, 1),
    0.5,
    'The same for a GPU node, by its GPU requests alone.',
  ),
  'scale-down-unneeded-time': setting(duration, '10m', 'How long a node must be unneeded before it goes.'),
  'scale-down-unready-enabled': setting(boolean, true, 'Remove nodes that stay NotReady.'),
  'scale-down-unready-time': setting(duration, '20m', 'How long a node must be NotReady before it goes.'),
  'scale-down-delay-after-add': setting(
    duration,
    '10m',
    'No removal starts this soon after growth. For an empty node of a pool, it counts from that node’s start.',
  ),
  'scale-down-delay-after-delete': setting(duration, '0s', 'No removal starts this soon after a deletion.'),
  'scale-down-delay-after-failure': setting(duration, '3m', 'No removal starts this soon after one that failed.'),
  'scale-down-delay-type-local': setting(boolean, false, 'Count those three delays per group.'),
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
    'A young `kube-system` pod without a disruption budget keeps its node.',
  ),
  'blocking-system-pod-distruption-timeout': setting(
    duration,
    '1h',
    'Until what age such a pod keeps its node. The spelling is Cluster Autoscaler’s.',
  ),
  'skip-nodes-with-local-storage': setting(
    boolean,
    true,
    'A pod with a `hostPath` or a disk-backed `emptyDir` keeps its node.',
  ),
  'skip-nodes-with-custom-controller-pods': setting(
    boolean,
    true,
    'A pod whose controller is not a ReplicaSet, ReplicationController, Job or StatefulSet keeps its node.',
  ),
  'min-replica-count': setting(
    integer(0),
    0,
    'A pod of a ReplicaSet or ReplicationController with fewer pods than this keeps its node.',
  ),
  'keep-jobs-after': optional(duration, 'A Job’s pod that has run this long keeps its node.'),
  'max-scale-down-parallelism': setting(integer(1), 10, 'The most nodes being removed at once.'),
  'max-drain-parallelism': setting(integer(1), 1, 'The most of those that have pods to move.'),
  'max-graceful-termination-sec': setting(
    integer(0, Math.floor(LONGEST_DURATION / SECOND)),
    600,
    'The longest grace period that an evicted pod gets, in seconds.',
  ),
  'max-pod-eviction-time': setting(
    duration,
    '2m',
    'How long evictions are retried. A drain is cancelled once it has made no progress for this plus the longest grace period.',
  ),
  'node-delete-delay-after-taint': setting(
    duration,
    '5s',
    'The time between tainting a node and looking at its pods again.',
  ),
  'surge-before-eviction': setting(
    boolean,
    false,
    'A Deployment’s replica gets a Ready successor before it is evicted. It needs the role `davit-surge`.',
  ),
  'volume-detach-timeout': setting(duration, '2m', 'How long a drained node waits for its volumes to be detached.'),
  'node-deletion-delay-timeout': setting(
    duration,
    '2m',
    'How long a `delay-deletion.cluster-autoscaler.kubernetes.io/` annotation holds a deletion.',
  ),
  'daemonset-eviction-for-empty-nodes': setting(
    boolean,
    false,
    'Evict DaemonSet pods before deleting a node that had no work.',
  ),
  'daemonset-eviction-for-occupied-nodes': setting(
    boolean,
    true,
    'Evict DaemonSet pods before deleting a node that was drained.',
  ),
};
