// What one function's metrics need of its earlier runs, as it lies in the status.

import { gunzipSync, gzipSync } from 'node:zlib';
import * as z from 'zod';
import type { Role } from '../../model/plan.ts';
import { SERIES_LABELS } from '../../model/settings/prometheus.ts';
import type { StatusData } from '../report/finished-run.ts';

const MOST_BYTES = 8_000_000;

const series = {
  name: z.string().regex(/^[a-z_]+$/),
  labels: z.partialRecord(z.enum(SERIES_LABELS), z.string()) as z.ZodType<Record<string, string>>,
};
const timesByGroup = z.array(z.tuple([z.string(), z.number()]));

const ledger = z.object({
  /** The time of the run's samples. */
  at: z.int(),
  /** The groups that have series of their own, and when each was last seen. */
  groups: timesByGroup,
  /** The last launch failure that was counted. */
  failures: timesByGroup,
  counters: z.array(z.object({ ...series, value: z.number().nonnegative(), isFirst: z.boolean().optional() })),
  gauges: z.array(z.object(series)),
  /** What blocked nodes when the running pods were last read. */
  lastCheck: z.array(z.object({ ...series, value: z.number() })),
  ended: z.array(z.object({ ...series, at: z.number() })),
});

export type Ledger = z.infer<typeof ledger>;

const keyFor = (role: Role): string => `${role}-metrics`;

/** A damaged one is as none. The counters then start again, which Prometheus takes for a restart. */
export function readLedger(status: StatusData | undefined, role: Role): Ledger | undefined {
  try {
    const packed = Buffer.from(status?.[keyFor(role)] ?? '', 'base64');
    return ledger.parse(JSON.parse(gunzipSync(packed, { maxOutputLength: MOST_BYTES }).toString()));
  } catch {
    return undefined;
  }
}

/** Compressed, as it repeats a few names thousands of times and a ConfigMap holds 1 MiB. */
export const writeLedger = (value: Ledger, role: Role): StatusData => ({
  [keyFor(role)]: gzipSync(JSON.stringify(value)).toString('base64'),
});
