import { formatInstant, MINUTE } from '../../../shared/model/time.ts';

export const START = Date.parse('2026-01-12T00:00:00Z');

export const summary = (minute, { hourly = 1, nodes = 1, pendingPods = 0, entries = [], dryRun = false } = {}) => ({
  runId: `run-${minute}`,
  at: formatInstant(START + minute * MINUTE),
  role: 'scaler',
  dryRun,
  davitVersion: '0.1.0',
  totals: { nodes, pendingPods, cost: { currency: 'USD', hourly, afterPlan: hourly, unpricedNodes: 0 } },
  entries,
});

/** A trial's week with a run in every minute but those of six hours, and an entry in each. */
export function busyWeek() {
  const minutes = Array.from({ length: 7 * 1440 }, (_, minute) => minute);
  const entryAt = (minute) => {
    const node = { subject: `node/w-${minute}`, group: 'w' };
    if (minute % 500 === 7) return { ...node, kind: 'difference', reason: 'WouldHaveKept', message: `Kept ${minute}.` };
    if (minute % 20 === 0)
      return { subject: 'group/w', kind: 'action', action: 'grow', reason: 'ScaleUp', message: `Up ${minute}.` };
    if (minute % 90 === 5)
      return { ...node, kind: 'action', action: 'remove', reason: 'ScaleDown', message: `Down ${minute}.` };
    return { ...node, kind: 'verdict', reason: 'Utilized', message: 'Its pods request 3 of 4 cpu (75%).' };
  };
  return minutes
    .filter((minute) => minute < 4000 || minute >= 4360)
    .map((minute) => {
      const nodes = Math.round(40 + 25 * Math.sin(minute / 229));
      const pendingPods = minute % 200 === 0 ? minute % 17 : 0;
      return summary(minute, { nodes, hourly: nodes * 0.192, pendingPods, entries: [entryAt(minute)], dryRun: true });
    });
}
