import { MOST_GROUP_SIZE } from '../limits.ts';
import { optional, setting } from './setting.ts';
import { entries, headroomList, scheduleList, window } from './structured.ts';
import { between, boolean, duration, integer, parsed } from './values.ts';

const countOrShare = parsed(
  (value) => (/^(\d+|(\d{1,2}|100)%)$/.test(value) ? value : undefined),
  'a count such as 3, or a share such as 10%',
);

export const READINESS_SETTINGS = {
  headroom: setting(
    headroomList,
    [],
    'Room to keep free: `{pods: 3, requests: {cpu: 2}}` (with an optional `nodeSelector` and `tolerations`), `{group: G, nodes: 1}` or `{group: G, share: 0.2}`.',
  ),
  'extra-nodes-per-growth': setting(
    integer(0, MOST_GROUP_SIZE),
    0,
    'How many spare nodes to add whenever pending pods make a group scale up.',
  ),
  schedules: setting(
    scheduleList,
    [],
    'Windows from `start` to `end` (cron, in `timezone`) with a `min-size` by group, more `headroom`, or groups that `sleep` (`all` for every one).',
  ),
  'schedule-lead-time': setting(
    duration,
    '5m',
    'How long before a schedule’s window opens Davit adds the nodes for its minimum sizes and headroom.',
  ),
  'sleep-evicts-unmovable-pods': setting(
    boolean,
    false,
    'Sleep also evicts pods without a controller and pods with local storage, which are then lost. Budgets and annotations still hold.',
  ),
};

export const REPLACING_SETTINGS = {
  consolidate: setting(
    boolean,
    false,
    'Move pods onto cheaper nodes when the saving is worth the evictions, and back to a group that the priority list prefers.',
  ),
  'consolidation-min-saving': setting(
    between(0.01, 1),
    0.1,
    'A consolidation must save at least this share of what the old nodes cost. 0.1 is 10%.',
  ),
  'consolidate-after': setting(
    duration,
    '30m',
    'How old a node and all its pods must be before it is consolidated. It also sets the price of an eviction, so raise it to move pods more rarely.',
  ),
  'consolidate-empty-after': setting(
    duration,
    '1m',
    'With `consolidate`, an empty node is removed after this long if it is in a pool, or if another group has nodes at under half its price. If you set `scale-down-unneeded-time`, that is the default.',
  ),
  'max-node-age': optional(duration, 'Replace nodes that are older than this.'),
  'rotate-outdated-nodes': setting(
    boolean,
    false,
    'Replace nodes that were launched from an earlier launch configuration.',
  ),
  'drain-on-interruption': setting(
    boolean,
    false,
    'On a spot, rebalance or maintenance notice, drain the node and buy its replacement. A deployment subscribes to notices only with this.',
  ),
  'maintenance-lead-time': setting(duration, '1h', 'How long before its scheduled maintenance a node is replaced.'),
  'disruption-budget': optional(
    countOrShare,
    'The most nodes that Davit removes at once, as a count or a share such as `10%`. NotReady and interrupted nodes do not wait for it.',
  ),
  'quiet-hours': setting(
    entries(window),
    [],
    'Windows from `start` to `end` (cron, in `timezone`) in which Davit starts to remove only NotReady and interrupted nodes.',
  ),
};
