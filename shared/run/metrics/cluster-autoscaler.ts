// Cluster Autoscaler's metrics, under its names and labels.

import type { Closing } from '../../model/closing.ts';
import { hasMark } from '../../model/node.ts';
import type { Action } from '../../model/plan.ts';
import { GIBIBYTE } from '../../model/quantity.ts';
import { sumOf } from '../../model/sum.ts';
import { SECOND } from '../../model/time.ts';
import { sizeIn } from '../../planning/state/totals.ts';
import { addedNodes, type FinishedRun } from '../report/finished-run.ts';
import type { Deeds } from './deeds.ts';
import type { Add } from './series.ts';
import type { Standing } from './standing.ts';

/** Davit has no phases: each run looks at both directions. */
const ACTIVITIES = ['main', 'autoscaling', 'scaleUp', 'scaleDown'];
const CLOUD_ACTIONS: readonly Action[] = ['grow', 'launch', 'withdraw', 'remove', 'unprotect'];

/** Multiplied step by step as Cluster Autoscaler does, so that the `le` labels agree to the last digit. */
const DURATION_BUCKETS = [0.01];
while (DURATION_BUCKETS.length < 30) DURATION_BUCKETS.push((DURATION_BUCKETS.at(-1) as number) * 1.5);

const prefixed =
  (add: Add): Add =>
  (name, ...rest) =>
    add(`cluster_autoscaler_${name}`, ...rest);

function clusterGauges({ result, snapshot, settings, now }: FinishedRun, standing: Standing, add: Add): void {
  const { cluster, groups, pendingPods } = standing;
  add('cluster_safe_to_autoscale', {}, Number(cluster.isHealthy));
  for (const [state, nodes] of Object.entries(cluster.nodes)) add('nodes_count', { state }, nodes);
  add('node_groups_count', { node_group_type: 'autoscaled' }, groups.length);
  add('node_groups_count', { node_group_type: 'autoprovisioned' }, 0);
  add('unschedulable_pods_count', { type: 'unschedulable' }, pendingPods);
  const mostInGroups = sumOf(groups, ({ maxSize, target }) => maxSize ?? target);
  add('max_nodes_count', {}, Math.min(mostInGroups, settings['max-nodes-total'] || mostInGroups));
  for (const activity of ACTIVITIES) add('last_activity', { activity }, Math.floor(now / SECOND));

  const staying = snapshot.nodes.filter((node) => !hasMark(node, 'draining'));
  add('cluster_cpu_current_cores', {}, sumOf(staying, (node) => sizeIn(node, 'cpu')) / 1000);
  add(
    'cluster_memory_current_bytes',
    {},
    sumOf(staying, (node) => sizeIn(node, 'memory')),
  );
  for (const [direction, bound] of [['minimum', 'min'] as const, ['maximum', 'max'] as const]) {
    add('cpu_limits_cores', { direction }, settings['cores-total'][bound]);
    add('memory_limits_bytes', { direction }, settings['memory-total'][bound] * GIBIBYTE);
  }

  const {
    needed = [],
    unneeded = [],
    draining = [],
    deleting = [],
  } = Object.groupBy(result.nodes, ({ state }) => state);
  add('unneeded_nodes_count', {}, unneeded.length);
  add('pending_node_deletions', {}, draining.length + deleting.length);
  for (const { reason } of needed) add('unremovable_nodes_count', { reason }, 1);
  const isCoolingDown = result.nodes.some((node) =>
    [node, ...node.blockers].some((each) => each.reason === 'CoolingDown'),
  );
  add('scale_down_in_cooldown', {}, Number(isCoolingDown));
}

export function autoscalerGauges(run: FinishedRun, standing: Standing, named: ReadonlySet<string>, given: Add): void {
  const add = prefixed(given);
  clusterGauges(run, standing, add);
  for (const { name: node_group, minSize, maxSize, target, isHealthy, backoff } of standing.groups) {
    // A sum of these over several groups would mean nothing.
    if (!named.has(node_group)) continue;
    add('node_group_min_count', { node_group }, minSize);
    add('node_group_max_count', { node_group }, maxSize);
    add('node_group_target_count', { node_group }, target);
    add('node_group_healthiness', { node_group }, Number(isHealthy));
    add('node_group_backoff_status', { node_group, reason: backoff }, Number(backoff !== undefined));
  }
}

function scaleDownReason({ reason, podsToMove }: Closing): string {
  if (reason === 'Unready' || reason === 'Repair') return 'unready';
  return podsToMove === 0 ? 'empty' : 'underutilized';
}

function observeDuration(seconds: number, add: Add): void {
  const labels = { function: 'main' };
  for (const bound of DURATION_BUCKETS)
    add('function_duration_seconds_bucket', { ...labels, le: String(bound) }, Number(seconds <= bound));
  add('function_duration_seconds_bucket', { ...labels, le: '+Inf' }, 1);
  add('function_duration_seconds_sum', labels, seconds);
  add('function_duration_seconds_count', labels, 1);
}

export function autoscalerCounts({ role, result }: FinishedRun, deeds: Deeds, given: Add): void {
  const add = prefixed(given);
  if (role === 'reaper') {
    const reaped = result.outcomes.filter(({ action, status }) => action === 'reap' && status === 'Done');
    add('old_unregistered_nodes_removed_count', {}, reaped.length);
    return;
  }
  /** Every label gets a series, if only of zeros. */
  const countBy = (
    name: string,
    label: 'reason' | 'type' | 'eviction_result',
    values: string[],
    seen: string[],
  ): void => {
    for (const value of values) add(name, { [label]: value }, seen.filter((each) => each === value).length);
  };
  add('scaled_up_nodes_total', {}, sumOf(addedNodes(result).values(), Number));
  countBy(
    'scaled_down_nodes_total',
    'reason',
    ['empty', 'underutilized', 'unready'],
    deeds.removed.map(scaleDownReason),
  );
  const failures = deeds.failures.map(({ reason }) =>
    reason === 'Timeout' || reason === 'NeverJoined' ? 'timeout' : 'cloudProviderError',
  );
  countBy('failed_scale_ups_total', 'reason', ['cloudProviderError', 'timeout'], failures);
  const evictions = deeds.evictions.map(({ status }) => (status === 'Evicted' ? 'succeeded' : 'failed'));
  countBy('evicted_pods_total', 'eviction_result', ['succeeded', 'failed'], evictions);
  // Cluster Autoscaler counts one error for a loop at most.
  const failed = result.outcomes.find(({ status }) => status === 'Failed');
  const errors = failed ? [CLOUD_ACTIONS.includes(failed.action) ? 'cloudProviderError' : 'apiCallError'] : [];
  countBy('errors_total', 'type', ['cloudProviderError', 'apiCallError'], errors);
  observeDuration(deeds.took / SECOND, add);
}
