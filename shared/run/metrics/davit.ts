// Davit's own metrics. Each series has one writer: the scaler, or the function that its label names.

import { hasFailed } from '../../model/plan.ts';
import type { NodeReason } from '../../model/reasons/nodes.ts';
import { SECOND } from '../../model/time.ts';
import { VERSION } from '../../model/version.ts';
import { addedNodes, type FinishedRun, ownFindings } from '../report/finished-run.ts';
import { LAST_FAILURE } from './aborted-run.ts';
import type { Deeds } from './deeds.ts';
import type { Add } from './series.ts';
import type { Standing } from './standing.ts';

/** A node with one of these reasons is in use, or Davit has no say in it. */
const NOT_BLOCKED: readonly NodeReason[] = ['Utilized', 'WantedByPendingPods', 'Starting', 'NotChecked', 'NoGroup'];

export function runGauges(run: FinishedRun, add: Add): void {
  const { role, result, now } = run;
  add('davit_info', { function: role, version: VERSION }, 1);
  if (hasFailed(result)) add(LAST_FAILURE, { function: role, reason: 'StepFailed' }, now / SECOND);
  else add('davit_last_success_timestamp_seconds', { function: role }, now / SECOND);
  for (const { reason, severity, group } of ownFindings(run))
    add('davit_findings', { function: role, node_group: group, reason, severity }, 1);
}

function costGauges({ result: { cost, nodes } }: FinishedRun, add: Add): void {
  if (!cost) return;
  const { currency } = cost;
  add('davit_hourly_cost', { currency }, cost.hourly);
  add('davit_unpriced_nodes', {}, cost.unpricedNodes);
  for (const { group, hourlyCost } of nodes)
    add('davit_nodes_hourly_cost', { node_group: group, currency }, hourlyCost);
  for (const { reason, hourly } of cost.blockers) add('davit_blocked_hourly_cost', { reason, currency }, hourly);
}

export function scalerGauges(run: FinishedRun, standing: Standing, add: Add): void {
  const { pods, nodes, grow, launch, remove } = run.result;
  add('davit_held_back', {}, standing.heldBack);
  add('davit_oldest_pending_pod_seconds', {}, standing.oldestPendingSeconds);
  for (const { name: node_group, nodes: byState, target, maxSize } of standing.groups) {
    for (const [state, amount] of Object.entries(byState)) add('davit_nodes', { node_group, state }, amount);
    add('davit_target_nodes', { node_group }, target);
    add('davit_max_nodes', { node_group }, maxSize);
  }
  for (const { reason, pods: names, groups } of pods) {
    add('davit_pending_pods', { reason }, names.length);
    const nearest = reason === 'NoGroupCanHelp' ? groups[0] : undefined;
    if (nearest) add('davit_blocked_pods', { node_group: nearest.group, reason: nearest.reason }, names.length);
  }
  for (const { group, state, reason } of nodes)
    if (state === 'needed' && !NOT_BLOCKED.includes(reason))
      add('davit_blocked_nodes', { node_group: group, reason }, 1);
  for (const { group, from, to } of grow) add('davit_planned_nodes', { node_group: group, direction: 'up' }, to - from);
  for (const { pool, count } of launch) add('davit_planned_nodes', { node_group: pool, direction: 'up' }, count);
  for (const { group } of remove) add('davit_planned_nodes', { node_group: group, direction: 'down' }, 1);
  costGauges(run, add);
}

export function davitCounts({ role, result }: FinishedRun, deeds: Deeds, add: Add): void {
  add('davit_runs_total', { function: role, result: hasFailed(result) ? 'Failed' : 'Succeeded' }, 1);
  add('davit_run_seconds_total', { function: role }, deeds.took / SECOND);
  for (const { group, reason } of deeds.removed)
    add('davit_nodes_removed_total', { function: role, node_group: group, reason }, 1);
  if (role === 'reaper') return;
  for (const [group, added] of addedNodes(result)) add('davit_nodes_added_total', { node_group: group }, added);
  for (const { group, reason } of deeds.failures) add('davit_failed_launches_total', { node_group: group, reason }, 1);
  const verdicts = new Map(result.nodes.map((verdict) => [verdict.node, verdict]));
  for (const { node = '', status } of deeds.evictions)
    add('davit_evictions_total', { node_group: verdicts.get(node)?.group, result: status }, 1);
}
