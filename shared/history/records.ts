// Summaries and records as they are stored. docs/records.md describes the format.

import * as z from 'zod';
import type { RecordedPlan, RunRecord, RunSummary } from '../model/history.ts';
import type { Outcome } from '../model/plan.ts';
import type { Pod } from '../model/pod.ts';
import { boundPodsOf, type Snapshot } from '../model/snapshot.ts';
import { fromColumns, toColumns } from './columns.ts';
import { openObject, sealObject } from './stored-object.ts';

const summaryShape = z.looseObject({
  runId: z.string(),
  at: z.iso.datetime(),
  role: z.enum(['scaler', 'reaper']),
  dryRun: z.boolean(),
  davitVersion: z.string(),
  previousRecordAt: z.iso.datetime().optional().catch(undefined),
  totals: z.looseObject({ nodes: z.number(), pendingPods: z.number() }),
  entries: z.array(z.looseObject({ subject: z.string(), kind: z.string(), reason: z.string(), message: z.string() })),
});

const columnsShape = z.object({
  length: z.int().nonnegative(),
  fields: z.record(z.string(), z.object({ values: z.array(z.unknown()), cells: z.array(z.int()) })),
});

const planShape = z.looseObject({
  now: z.number(),
  memory: z.looseObject({}),
  plan: z.looseObject({}),
  snapshot: z.looseObject({
    nodes: columnsShape,
    pods: columnsShape,
    pendingCount: z.int().nonnegative(),
    workloads: z.literal('NotRead').or(z.looseObject({})),
  }),
});

const recordShape = z.looseObject({
  summary: summaryShape,
  settings: z.looseObject({}),
  plans: z.array(planShape).min(1),
  outcomes: z.array(z.looseObject({})),
});

type StoredSnapshot = z.infer<typeof planShape>['snapshot'];

/** Random uids would be most of a record, and a plan reads one only to tell whose a device claim is. */
const isKept = (field: keyof Pod, { spec }: Pod): boolean =>
  field !== 'id' && (field !== 'uid' || spec.resourceClaims.length > 0);

/** All pods go into one table, as pending and running ones share specs, and the planner counts its work by those. */
function packSnapshot(snapshot: Snapshot): StoredSnapshot {
  const { nodes, pendingPods, workloads, ...rest } = snapshot;
  return {
    ...rest,
    nodes: toColumns(nodes),
    pods: toColumns([...pendingPods, ...boundPodsOf(snapshot)], isKept),
    pendingCount: pendingPods.length,
    workloads: workloads === 'NotRead' ? workloads : { ...workloads, boundPods: undefined },
  };
}

function unpackSnapshot({ nodes, pods, pendingCount, workloads, ...rest }: StoredSnapshot): Snapshot {
  const all = fromColumns<Omit<Pod, 'id'>>(pods).map((pod) => ({ id: `${pod.namespace}/${pod.name}`, ...pod }));
  return {
    ...rest,
    nodes: fromColumns(nodes),
    pendingPods: all.slice(0, pendingCount),
    workloads: workloads === 'NotRead' ? workloads : { ...workloads, boundPods: all.slice(pendingCount) },
  } as unknown as Snapshot;
}

/** No plan reads the drivers' cached answers, or the text of a damaged memory. */
const packPlan = ({ snapshot, memory, now, notices, plan }: RecordedPlan): object => ({
  now,
  notices,
  plan,
  memory: { ...memory, notes: {}, damaged: undefined },
  snapshot: packSnapshot(snapshot),
});

/** A boot log can hold a token that no filter knows. */
const withoutBootLog = ({ evidence, ...outcome }: Outcome): Outcome =>
  evidence ? { ...outcome, evidence: { ...evidence, bootLog: undefined } } : outcome;

export const sealSummary = (summary: RunSummary): Uint8Array => sealObject('RunSummary', summary);

export const sealRecord = ({ summary, settings, plans, outcomes }: RunRecord): Uint8Array =>
  sealObject('RunRecord', { summary, settings, outcomes: outcomes.map(withoutBootLog), plans: plans.map(packPlan) });

export const openSummary = (key: string, bytes: Uint8Array): RunSummary =>
  openObject(key, bytes, 'RunSummary', summaryShape) as RunSummary;

/** Only the outline is checked. Davit wrote the rest, and gzip's checksum says that it is as written. */
export function openRecord(key: string, bytes: Uint8Array): RunRecord {
  const { plans, ...record } = openObject(key, bytes, 'RunRecord', recordShape);
  const opened = plans.map(({ snapshot, ...plan }) => ({ ...plan, snapshot: unpackSnapshot(snapshot) }));
  return { ...record, plans: opened } as unknown as RunRecord;
}
