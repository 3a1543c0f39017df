// How the cluster's size and cost went, from the scaler's summaries.

import type { RunSummary, Totals } from '../../model/history.ts';
import { formatInstant, HOUR, type Instant, MINUTE, type Millis } from '../../model/time.ts';
import { difference } from '../cost/money.ts';

/** A quiet scaler leaves a summary every ten minutes, so this long without one means that it recorded nothing. */
export const LONGEST_SILENCE: Millis = 25 * MINUTE;

/** What one run found, taken to hold until the next. */
export interface Stretch extends Totals {
  readonly from: Instant;
  readonly to: Instant;
}

export function stretchesOf(summaries: readonly RunSummary[]): Stretch[] {
  const runs = summaries.filter(({ role }) => role === 'scaler');
  return runs.map(({ at, totals }, index) => {
    const [from, next] = [Date.parse(at), Date.parse(runs[index + 1]?.at ?? at)];
    return { ...totals, from, to: next - from > LONGEST_SILENCE ? from : next };
  });
}

/** A time of which the scaler recorded nothing. */
export interface Gap {
  readonly from: string;
  readonly to: string;
}

/** `lastBefore` is the scaler's last run before these. Without one, the history may only have been off until then. */
export const gapsOf = (stretches: readonly Stretch[], until: Instant, lastBefore?: Instant): Gap[] =>
  [lastBefore, ...stretches.map(({ to }) => to)].flatMap((from, index) => {
    const to = stretches[index]?.from ?? until;
    return from !== undefined && to - from > LONGEST_SILENCE
      ? { from: formatInstant(from), to: formatInstant(to) }
      : [];
  });

export interface Spending {
  readonly currency: string;
  /** The time with records and prices. Gaps count for nothing. */
  readonly hours: number;
  readonly spent: number;
  readonly peakHourly: number;
  /** Against a cluster that stayed at its dearest hourly cost for all those hours. */
  readonly saved: number;
  /** The most nodes without a price in any one run. They are left out. */
  readonly unpricedNodes: number;
}

/** In the latest currency, as sums in two would mean nothing. */
export function spendingOf(stretches: readonly Stretch[]): Spending | undefined {
  const currency = stretches.findLast(({ cost }) => cost)?.cost?.currency;
  if (currency === undefined) return undefined;
  let [hours, spent, peakHourly, unpricedNodes] = [0, 0, 0, 0];
  for (const { from, to, cost } of stretches) {
    if (cost?.currency !== currency) continue;
    hours += (to - from) / HOUR;
    spent += (cost.hourly * (to - from)) / HOUR;
    peakHourly = Math.max(peakHourly, cost.hourly);
    unpricedNodes = Math.max(unpricedNodes, cost.unpricedNodes);
  }
  const saved = difference(peakHourly * hours, spent);
  return { currency, hours: difference(hours, 0), spent: difference(spent, 0), peakHourly, saved, unpricedNodes };
}
