import { keyOf, storedRunId } from '../../history/keys.ts';
import { sealRecord, sealSummary } from '../../history/records.ts';
import type { RunSummary } from '../../model/history.ts';
import { writeSettings } from '../../model/settings/settings.ts';
import { formatInstant, HOUR, isInFuture, MINUTE, type Millis } from '../../model/time.ts';
import { VERSION } from '../../model/version.ts';
import type { FinishedRun, StatusData } from '../report/finished-run.ts';
import { Changes } from './changes.ts';
import { entriesOf } from './entries.ts';
import type { Outbox } from './outbox.ts';

/** A quiet scaler leaves a summary this often, so that a gap in the history means that it did not run. */
const SUMMARY_EVERY = 10 * MINUTE;
/** And a record, so that a lost or expired one leaves no verdict unknown for long. */
const RECORD_EVERY = HOUR;

export interface Recording {
  /** For the next status. */
  readonly kept: StatusData;
  readonly summary?: RunSummary;
  readonly isWhole?: boolean;
}

function summaryOf({ runId, role, now, snapshot, result }: FinishedRun, entries: RunSummary['entries']): RunSummary {
  const { blockers: _blockers, ...cost } = result.cost ?? {};
  const totals = {
    nodes: snapshot.nodes.length,
    pendingPods: snapshot.pendingPods.filter(({ unschedulable }) => unschedulable).length,
    cost: result.cost && (cost as RunSummary['totals']['cost']),
  };
  const { dryRun } = result;
  return { runId: storedRunId(runId), at: formatInstant(now), role, dryRun, davitVersion: VERSION, totals, entries };
}

/** Decides what a run leaves in the history. It does the cheap part, while the run still holds the Lease. */
export function recordingOf(run: FinishedRun, earlier: StatusData = {}): Recording {
  const { role, now, snapshot, result, settings } = run;
  const changes = new Changes(earlier[`${role}-recorded`]);
  const entries = entriesOf(run, changes);
  // A new store, or a new setting, must not wait for the next change.
  changes.note('settings', JSON.stringify(writeSettings(settings)));
  const isDue = (key: string, every: Millis): boolean => {
    const last = Date.parse(earlier[key] ?? '');
    return role === 'scaler' && (!(now - last < every) || isInFuture(last, now));
  };
  const hasPods = snapshot.workloads !== 'NotRead';
  const hasNews = entries.length > 0 || result.outcomes.length > 0 || (role === 'scaler' && changes.any);
  const isWhole = hasNews || (hasPods && isDue('recorded-at', RECORD_EVERY));
  const kept = { [`${role}-recorded`]: changes.text };
  if (!isWhole && !isDue('summarized-at', SUMMARY_EVERY)) return { kept };
  const summary = summaryOf(run, entries);
  if (role === 'reaper') return { kept, summary, isWhole };
  const times = {
    'summarized-at': summary.at,
    ...(isWhole && { 'last-record-at': summary.at }),
    ...(isWhole && hasPods && { 'recorded-at': summary.at }),
  };
  return { kept: { ...kept, ...times }, summary: { ...summary, previousRecordAt: earlier['last-record-at'] }, isWhole };
}

/** The dear part, for when the Lease is free. */
export function post({ summary, isWhole }: Recording, run: FinishedRun, outbox: Outbox): void {
  if (!summary) return;
  const { runId, role, now: at, plans, result } = run;
  if (isWhole) {
    const record = { summary, settings: writeSettings(run.settings), plans, outcomes: result.outcomes };
    outbox.add(keyOf('records', { at, role, runId }), sealRecord(record));
  }
  outbox.add(keyOf('summaries', { at, role, runId }), sealSummary(summary));
}
