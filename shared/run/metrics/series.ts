import type { Sample, Series } from '../../model/ports/metrics.ts';
import type { SERIES_LABELS } from '../../model/settings/prometheus.ts';

export type Labels = Partial<Record<(typeof SERIES_LABELS)[number], string>>;

export interface Reading extends Series {
  readonly value: number;
}

/** Adds to a series. Without a value it does nothing, as what is unknown is not 0. */
export type Add = (name: string, labels: Labels, value: number | undefined) => void;

export const keyOf = ({ name, labels }: Series): string => JSON.stringify([name, Object.entries(labels).sort()]);

/** Stands for the groups beyond the limit. */
export const OTHER_GROUPS = '(other)';

/** The sums of all that `measure` adds, by series. Only the `named` groups get series of their own. */
export function tally(named: ReadonlySet<string>, measure: (add: Add) => void): Map<string, Reading> {
  const sums = new Map<string, Reading>();
  measure((name, given, value) => {
    if (value === undefined || !Number.isFinite(value)) return;
    const labels = Object.fromEntries(Object.entries(given).filter(([, text]) => text));
    if (labels.node_group && !named.has(labels.node_group)) labels.node_group = OTHER_GROUPS;
    const key = keyOf({ name, labels });
    sums.set(key, { name, labels, value: value + (sums.get(key)?.value ?? 0) });
  });
  return sums;
}

/** Keeps a dry run's series apart from a live deployment's. Cluster Autoscaler's have no such label, and no dry run. */
export const withDryRun = (sample: Sample, isDryRun: boolean): Sample =>
  sample.name.startsWith('davit_') ? { ...sample, labels: { ...sample.labels, dry_run: String(isDryRun) } } : sample;
