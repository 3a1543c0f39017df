import { setting } from './setting.ts';
import { between, boolean, duration, integer } from './values.ts';

export const HEALTH_SETTINGS = {
  'max-node-provision-time': setting(duration, '15m', 'How long a VM may take to launch and register as a node.'),
  'max-node-startup-time': setting(duration, '15m', 'How long a registered node may take to become Ready.'),
  'reap-confirm-time': setting(
    duration,
    '2m',
    'How long Davit must have seen a VM without a working node before it deletes or replaces it for not joining.',
  ),
  'max-reap-rounds': setting(
    integer(1),
    3,
    'Stop replacing a group’s VMs once they have been deleted or replaced this many times in a row, and none has joined.',
  ),
  'ok-total-unready-count': setting(
    integer(0),
    3,
    'Up to this many NotReady nodes, or VMs that never joined, are tolerated whatever `max-total-unready-percentage` says.',
  ),
  'max-total-unready-percentage': setting(
    between(0, 100),
    45,
    'Davit stops removing nodes while more than this percentage are NotReady, and more than `ok-total-unready-count`. The same goes for VMs that never joined.',
  ),
  'repair-nodes': setting(
    boolean,
    false,
    'Replace a node that the node problem detector or the cloud’s agent keeps reporting as unhealthy.',
  ),
  'repair-after': setting(duration, '30m', 'How long a node must be reported as unhealthy before it is replaced.'),
  'max-unhealthy-percentage': setting(
    between(0, 100),
    20,
    'Stop repairing a group, or the cluster, while more than this percentage of its nodes are unhealthy. The number of nodes is rounded up.',
  ),
  'initial-node-group-backoff-duration': setting(
    duration,
    '5m',
    'How long a group is backed off, and so not scaled up for pods, after a failed launch.',
  ),
  'max-node-group-backoff-duration': setting(
    duration,
    '30m',
    'The longest back-off. Each further failure doubles the back-off, up to this.',
  ),
  'node-group-backoff-reset-timeout': setting(
    duration,
    '3h',
    'After this long without a failure, earlier ones are forgotten.',
  ),
};
