import { type Action, hasFailed } from '../../model/plan.ts';
import type { LogLine, Metrics } from '../../model/ports/telemetry.ts';
import { sumOf } from '../../model/sum.ts';
import { count, listOf } from '../../model/text.ts';
import { type Millis, SECOND } from '../../model/time.ts';
import { addedNodes, type FinishedRun, ownFindings } from './finished-run.ts';

const done = ({ result }: FinishedRun, action: Action): string[] =>
  result.outcomes
    .filter((outcome) => outcome.action === action && outcome.status === 'Done')
    .map(({ subject }) => subject);

function scalerMetrics(run: FinishedRun): Metrics {
  const { snapshot, settings, result, now } = run;
  // Expendable pods are meant to wait, and must not raise the alarm for pods that wait too long.
  const waiting = snapshot.pendingPods.filter(
    ({ unschedulable, spec }) => unschedulable && spec.priority >= settings['expendable-pods-priority-cutoff'],
  );
  const isHeldBack = result.findings.some(
    ({ reason, severity }) => (reason === 'Paused' || reason === 'OtherAutoscaler') && severity !== 'info',
  );
  return {
    Nodes: snapshot.nodes.length,
    PendingPods: waiting.length,
    OldestPendingSeconds: Math.round(
      waiting.reduce((oldest, { createdAt }) => Math.max(oldest, now - createdAt), 0) / SECOND,
    ),
    NodesAdded: sumOf(addedNodes(result).values(), (added) => added),
    NodesRemoved: done(run, 'remove').length,
    GroupsBackedOff: result.groups.filter(({ managed, backoff }) => managed && backoff).length,
    HeldBack: Number(isHeldBack),
  };
}

function reaperMetrics(run: FinishedRun): Metrics {
  return {
    VmsReaped: done(run, 'reap').length,
    ReaperDeclined: Number(run.result.findings.some(({ reason }) => reason === 'ReaperDeclined')),
  };
}

/** The last line of every run, and the only one of an idle run. */
export function summaryLine(run: FinishedRun, took: Millis): LogLine {
  const { role, result } = run;
  const own = role === 'scaler' ? scalerMetrics(run) : reaperMetrics(run);
  const failures = result.outcomes.filter(({ status }) => status === 'Failed').length;
  const deeds = [
    own.NodesAdded && `added ${count(own.NodesAdded, 'node')}`,
    own.NodesRemoved && `removed ${count(own.NodesRemoved, 'node')}`,
    own.VmsReaped && `reaped ${count(own.VmsReaped, 'VM')}`,
    failures && `${count(failures, 'step')} failed`,
  ].filter((deed) => typeof deed === 'string');
  const idle = result.dryRun
    ? 'dry run, so nothing was changed'
    : result.outcomes.length > 0
      ? 'no size changed'
      : 'nothing to do';
  const late = sumOf(result.groups, (group) => group.overdue);
  const seen = [
    count(result.nodes.length, 'node'),
    count(result.groups.filter(({ managed }) => managed).length, 'managed group'),
    role === 'scaler' ? count(own.PendingPods ?? 0, 'pending pod') : count(late, 'long-unregistered VM'),
  ];
  const standing = [
    ...new Set(
      ownFindings(run)
        .filter(({ severity }) => severity !== 'info')
        .map(({ reason }) => reason),
    ),
  ];
  const caveat = standing.length > 0 ? ` Standing findings: ${standing.join(', ')}.` : '';
  return {
    severity: hasFailed(result) ? 'error' : 'info',
    message: `${role === 'scaler' ? 'Scaler' : 'Reaper'} run: ${listOf(deeds) || idle}. It saw ${listOf(seen)}.${caveat}`,
    fields: { dryRun: result.dryRun },
    metrics: { RunSucceeded: Number(!hasFailed(result)), RunSeconds: took / SECOND, ...own },
  };
}
