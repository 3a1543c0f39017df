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
    'How to choose among groups, as a chain of `priority`, `price`, `least-waste`, `most-pods`, `least-nodes` and `random`. Each step breaks the ties of the one before, and a step that has no data is skipped.',
  ),
  'balance-similar-node-groups': setting(
    boolean,
    true,
    'Spread new nodes evenly over groups that differ only in zone or name.',
  ),
  'balancing-ignore-label': setting(
    listed(text),
    [],
    'Further labels in which groups may differ and still count as similar.',
  ),
  'balancing-label': setting(
    listed(text),
    [],
    'Count groups as similar when they agree on these labels, whatever else differs.',
  ),
  'memory-difference-ratio': setting(
    between(0, 1),
    0.015,
    'The share by which similar groups may differ in memory capacity.',
  ),
  'max-allocatable-difference-ratio': setting(
    between(0, 1),
    0.05,
    'The share by which similar groups may differ in allocatable resources.',
  ),
  'max-free-difference-ratio': setting(
    between(0, 1),
    0.05,
    'The share by which similar groups may differ in the room that is left after DaemonSets.',
  ),
  'max-nodes-total': setting(integer(0), 0, 'The most nodes that the cluster may have. 0 means no limit.'),
  'max-nodes-per-scaleup': setting(
    integer(0),
    1000,
    'The most nodes that one run adds to one group. 0 means no limit.',
  ),
  'max-planning-steps': setting(
    integer(1000),
    30_000_000,
    'How much work one run may spend on planning for pending pods. It leaves the remaining pods to later runs. The default is a few seconds of one core. See [limits](limits.md#how-much-one-run-plans).',
  ),
  'cores-total': setting(range, '0:320000', 'The fewest and the most cores that the cluster may have, as `MIN:MAX`.'),
  'memory-total': setting(
    range,
    '0:6400000',
    'The least and the most memory that the cluster may have, as `MIN:MAX` in GiB.',
  ),
  'gpu-total': setting(
    listed(gpuRange),
    [],
    'The fewest and the most GPUs of a type that the cluster may have, as `TYPE:MIN:MAX`.',
  ),
  'check-quotas': setting(
    boolean,
    true,
    'Scale up only as far as the cloud’s quotas allow. When this is off, Davit asks anyway, and backs a group off if its launch fails.',
  ),
  'enforce-node-group-min-size': setting(
    boolean,
    false,
    'Scale up a group that is below its minimum, even if no pod is pending.',
  ),
  'scale-up-from-zero': setting(boolean, true, 'Scale up even when the cluster has no Ready node.'),
  'enable-provisioning-requests': setting(
    boolean,
    false,
    'Serve [ProvisioningRequests](gangs.md#provisioningrequests), such as Kueue’s.',
  ),
  'new-pod-scale-up-delay': setting(duration, '0s', 'Do not scale up for a pod until it is this old.'),
  'expendable-pods-priority-cutoff': setting(
    integer(-(2 ** 31)),
    -10,
    'Pods with a priority below this are expendable: they cause no scale-up, and do not prevent a scale-down.',
  ),
  'startup-taint': setting(
    listed(text),
    [],
    'Taints that a new node loses once it has started. While it has one, pods wait for it and Davit adds no other node for them.',
  ),
  'startup-taint-prefix': setting(
    listed(text),
    [],
    'Like `startup-taint`, for every taint that starts with one of these.',
  ),
  'status-taint': setting(
    listed(text),
    [],
    'Taints that report the state of a single node. Davit does not expect them on a new node of its group.',
  ),
};
