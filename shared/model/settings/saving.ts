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
    'Nodes to add on top whenever pods make a group grow.',
  ),
  schedules: setting(
    scheduleList,
    [],
    'Windows from `start` to `end` (cron, in `timezone`) with a `min-size` by group, more `headroom`, or groups that `sleep` (`all` for every one).',
  ),
  'schedule-lead-time': setting(
    duration,
    '5m',
    'How long before its window a minimum size or headroom is bought, so that it is ready in time.',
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
    'Replace nodes with cheaper ones, or with those of a group that the priority expander prefers.',
  ),
  'consolidation-min-saving': setting(
    between(0.01, 1),
    0.15,
    'The least share of the old nodes’ cost that a replacement must save.',
  ),
  'consolidate-after': setting(
    duration,
    '30m',
    'A node is replaced only after its pods have stayed the same for this long. An eviction is taken to cost what an average pod does in this time.',
  ),
  'consolidate-empty-after': setting(
    duration,
    '1m',
    'With `consolidate`, a pool’s empty node waits this long in place of `scale-down-unneeded-time`, if that is longer.',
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
    'The most nodes that Davit removes by choice at once, as a count or a share such as `10%`.',
  ),
  'quiet-hours': setting(
    entries(window),
    [],
    'Windows from `start` to `end` (cron, in `timezone`) in which no removal starts by choice.',
  ),
};
