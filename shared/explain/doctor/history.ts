import type { DoctorFinding, Evidence } from './types.ts';

/** A warning, as Davit scales without its history. */
export function historyFindings({ fault }: NonNullable<Evidence['history']>): DoctorFinding[] {
  if (fault === undefined) return [];
  const fix = 'Check the setting history, that the bucket exists, this identity’s rights on it, and the network path.';
  return [{ severity: 'warning', reason: 'HistoryUnreadable', message: fault, fix }];
}
