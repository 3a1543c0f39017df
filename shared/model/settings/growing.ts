import { setting } from './setting.ts';
import { between, boolean, duration, integer, listed, oneOf, parsed, text, writtenAs } from './values.ts';

export interface Range {
  readonly min: number;
  readonly max: number;
}

function parseRange(value: string): Range | undefined {
  const [, min, max] = /^(\d{1,19}):(\d{1,19})$/.exec(value) ?? [];
  return Number(min) <= Number(max) ? { min: Number(min), max: Number(max) } : undefined;
}

function parseGpuRange(value: string): (Range & { readonly type: string }) | undefined {
  const [type, bounds = ''] = value.split(/:(.*)/);
  const range = parseRange(bounds);
  return type && range ? { type, ...range } : undefined;
}

const range = writtenAs(
  parsed(parseRange, 'MIN:MAX with MIN at most MAX, such as 0:64'),
  ({ min, max }) => `${min}:${max}`,
);

const gpuRange = writtenAs(
  parsed(parseGpuRange, 'TYPE:MIN:MAX, such as nvidia-tesla-t4:0:8'),
  ({ type, min, max }) => `${type}:${min}:${max}`,
);

export const GROWING_SETTINGS = {
  expander: setting(
    listed(oneOf('priority', 'price', 'least-waste', 'most-pods', 'least-nodes', 'random')),
    'priority,price,least-waste',
    'How to choose among groups, as a chain of `priority`, `price`, `least-waste`, `most-pods`, `least-nodes` and `random`. A step with no data filters nothing.',
  ),
  'balance-similar-node-groups': setting(boolean, true, 'Keep groups that differ only in zone or name the same size.'),
  'balancing-ignore-label': setting(listed(text), [], 'More labels that similar groups may differ in.'),
  'balancing-label': setting(
    listed(text),
    [],
    'Groups are similar when they agree on these labels, whatever else differs.',
  ),
  'memory-difference-ratio': setting(between(0, 1), 0.015, 'How far similar groups may differ in memory capacity.'),
  'max-allocatable-difference-ratio': setting(
    between(0, 1),
    0.05,
    'How far similar groups may differ in allocatable resources.',
  ),
  'max-free-difference-ratio': setting(
    between(0, 1),
    0.05,
    'How far similar groups may differ in room left after DaemonSets.',
  ),
  'max-nodes-total': setting(integer(0), 0, 'The most nodes in the cluster. 0 is no limit.'),
  'max-nodes-per-scaleup': setting(integer(0), 1000, 'The most nodes that one run adds to one group. 0 is no limit.'),
  'max-planning-steps': setting(
    integer(1000),
    30_000_000,
    'The work that a run spends on planning pending pods before it leaves some to later runs. The default takes a few seconds of one core. See [limits](limits.md#how-much-one-run-plans).',
  ),
  'cores-total': setting(range, '0:320000', 'The least and most cores in the cluster.'),
  'memory-total': setting(range, '0:6400000', 'The least and most memory in the cluster, in GiB.'),
  'gpu-total': setting(listed(gpuRange), [], 'The least and most GPUs of a type, as `TYPE:MIN:MAX`.'),
  'check-quotas': setting(
    boolean,
    true,
    'Buy no more than the cloud’s quotas leave room for. When off, Davit asks anyway, and backs a group off if its launch fails.',
  ),
  'enforce-node-group-min-size': setting(
    boolean,
    false,
    'Grow a group that is below its minimum, without waiting for pods.',
  ),
  'scale-up-from-zero': setting(boolean, true, 'Grow even when the cluster has no Ready node.'),
  'enable-provisioning-requests': setting(
    boolean,
    false,
    'Serve [ProvisioningRequests](gangs.md#provisioningrequests), such as Kueue’s.',
  ),
  'new-pod-scale-up-delay': setting(duration, '0s', 'Pods younger than this buy nothing.'),
  'expendable-pods-priority-cutoff': setting(
    integer(-(2 ** 31)),
    -10,
    'Pods of a lower priority buy no node and keep none.',
  ),
  'startup-taint': setting(
    listed(text),
    [],
    'Taints that a node sheds as it starts. Until then it counts as on its way.',
  ),
  'startup-taint-prefix': setting(
    listed(text),
    [],
    'Like `startup-taint`, for every taint that starts with one of these.',
  ),
  'status-taint': setting(
    listed(text),
    [],
    'Taints that describe one node’s state, and are not expected on a new one.',
  ),
};
