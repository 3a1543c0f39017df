import type { Role } from '../model/plan.ts';
import type { Instant } from '../model/time.ts';

/** What a key tells of its run. */
export interface RunKey {
  readonly at: Instant;
  readonly role: Role;
  readonly runId: string;
}

export type Shelf = 'summaries' | 'records';

export const dayPrefix = (shelf: Shelf, at: Instant): string => `${shelf}/${new Date(at).toISOString().slice(0, 10)}/`;

/** A caller can choose a run's id on some platforms, so only what is safe in every store and file name is kept. */
export const storedRunId = (runId: string): string => runId.replace(/[^\w-]/g, '_').slice(0, 100) || '_';

/** Such as `records/2026-01-15/031200.417Z-scaler-RUNID.json.gz`, which sorts by time. */
export function keyOf(shelf: Shelf, { at, role, runId }: RunKey): string {
  const time = new Date(at).toISOString().slice(11).replaceAll(':', '');
  return `${dayPrefix(shelf, at)}${time}-${role}-${storedRunId(runId)}.json.gz`;
}

const KEY = /^\w+\/(\d{4}-\d\d-\d\d)\/(\d\d)(\d\d)(\d\d\.\d{3})Z-(scaler|reaper)-([\w-]+)\.json\.gz$/;

/** Nothing for a file that Davit did not write. */
export function parseKey(key: string): RunKey | undefined {
  const [, day, hours, minutes, seconds, role, runId = ''] = KEY.exec(key) ?? [];
  const at = Date.parse(`${day}T${hours}:${minutes}:${seconds}Z`);
  return runId && !Number.isNaN(at) ? { at, role: role as Role, runId } : undefined;
}
