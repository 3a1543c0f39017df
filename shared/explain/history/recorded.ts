import type { RecordedPlan, RunRecord } from '../../model/history.ts';
import { SETTINGS, settingsSchema, type WrittenSettings } from '../../model/settings/settings.ts';
import type { PlanInput } from '../../planning/state/input.ts';

/** A newer Davit may have recorded settings that this one does not know. */
export function recordedSettings({ settings }: RunRecord): { known: WrittenSettings; unknown: string[] } {
  const { known = [], unknown = [] } = Object.groupBy(Object.entries(settings), ([name]) =>
    Object.hasOwn(SETTINGS, name) ? 'known' : 'unknown',
  );
  return { known: Object.fromEntries(known), unknown: unknown.map(([name]) => name) };
}

/** All that the planner was given for one of a run's plans. */
export function recordedInput(record: RunRecord, { snapshot, memory, now, notices }: RecordedPlan): PlanInput {
  const settings = settingsSchema.parse(recordedSettings(record).known);
  return { snapshot, memory, now, notices, settings, role: record.summary.role };
}
