import type { Closing } from '../../model/closing.ts';
import type { HistoryEntry, RunRecord } from '../../model/history.ts';
import type { Finding, InstanceVerdict, Role, RunResult } from '../../model/plan.ts';
import type { Settings } from '../../model/settings/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { Instant } from '../../model/time.ts';
import type { EvictionAttempt } from '../metrics/evictions.ts';

/** The data of the status ConfigMap. */
export type StatusData = Readonly<Record<string, string>>;

export interface FinishedRun {
  readonly runId: string;
  readonly role: Role;
  readonly settings: Settings;
  readonly snapshot: Snapshot;
  readonly result: RunResult;
  readonly now: Instant;
  readonly plans: RunRecord['plans'];
  readonly byCommand?: boolean;
  /** A cache named the pending pods, so some may be missing. */
  readonly pendingMayLag?: boolean;
  readonly evictions?: readonly EvictionAttempt[];
  /** In a trial. */
  readonly differences?: readonly HistoryEntry[];
  /** Set by the report, before anything is told. */
  readonly closings?: readonly Closing[];
}

const REAPERS_FINDINGS: readonly Finding['reason'][] = ['ReaperDeclined', 'GroupKeepsFailing'];

/** Both functions plan the whole, and each speaks of its own part. */
export const ownFindings = ({ role, result }: FinishedRun): Finding[] =>
  result.findings.filter(
    ({ reason }) => reason === 'MemoryUnreadable' || REAPERS_FINDINGS.includes(reason) === (role === 'reaper'),
  );

export const longUnregisteredIn = ({ instances }: RunResult): InstanceVerdict[] =>
  instances.filter(({ reason }) => reason !== 'Booting' && reason !== 'Parked' && reason !== 'Stopping');

export const findingFact = ({ reason, group, until, message }: Finding): string =>
  `finding ${reason} ${group} ${until} ${message.replace(/\d+/g, '')}`;

/** How many VMs the run added to each group that it grew. */
export function addedNodes({ grow, outcomes }: RunResult): Map<string, number> {
  const added = new Map<string, number>();
  for (const { action, subject, status, launched } of outcomes) {
    const resize = action === 'grow' && status === 'Done' ? grow.findLast(({ group }) => group === subject) : undefined;
    const vms = launched ?? (resize ? resize.to - resize.from : 0);
    if (vms > 0) added.set(subject, (added.get(subject) ?? 0) + vms);
  }
  return added;
}
