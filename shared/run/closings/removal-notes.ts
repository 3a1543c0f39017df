// What the status ConfigMap keeps of each removal, from when it is decided until it is closed.

import * as z from 'zod';
import type { RemovalCause } from '../../model/closing.ts';
import { isVm } from '../../model/node-group.ts';
import type { Plan, Reaping } from '../../model/plan.ts';
import type { Settings } from '../../model/settings/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { jsonBytes, truncate } from '../../model/text.ts';
import { type Instant, isInFuture } from '../../model/time.ts';
import { isLeaving } from '../../planning/state/health.ts';
import { listPriceOf } from '../../planning/state/prepaid.ts';
import { readStored } from '../report/stored.ts';

export const REMOVALS_KEY = 'removals';

/** About 130 nodes. */
const MOST_BYTES = 50_000;
const LONGEST_CAUSE = 400;

const noteSchema = z.object({
  action: z.enum(['remove', 'reap', 'forget']),
  at: z.number().nonnegative(),
  node: z.string().optional(),
  uid: z.string().optional(),
  providerID: z.string().optional(),
  /** Of a VM to reap. It tells the VM from a replacement that has the same id. */
  createdAt: z.number().optional(),
  replace: z.boolean().optional(),
  group: z.string().optional(),
  hourlyCost: z.number().optional(),
  reason: z.string(),
  message: z.string(),
  podsToMove: z.int().nonnegative().optional(),
  /** Its closing record was made at `at`. A Node can outlast that, or register again, and must not get a second. */
  closed: z.boolean().optional(),
});

/** A damaged note costs no other. */
const storedSchema = z.array(noteSchema.optional().catch(undefined));

export type RemovalNote = z.infer<typeof noteSchema>;

/** By the subject of the closing record. */
export type RemovalNotes = Map<string, RemovalNote>;

export const subjectOf = ({ node, providerID }: Pick<RemovalNote, 'node' | 'providerID'>): string =>
  node === undefined ? `vm/${providerID}` : `node/${node}`;

export function readNotes(text: string | undefined, now: Instant): RemovalNotes {
  const stored = readStored(text, storedSchema) ?? [];
  return new Map(stored.flatMap((note) => (note && !isInFuture(note.at, now) ? [[subjectOf(note), note]] : [])));
}

/** If they do not all fit, the closed ones are left out first, and then the newest. */
export function writeNotes(notes: RemovalNotes): string {
  let bytes = 0;
  const fitting = [...notes.values()]
    .sort((a, b) => Number(a.closed ?? false) - Number(b.closed ?? false))
    .filter((note) => {
      bytes += jsonBytes(note) + 1;
      return bytes <= MOST_BYTES;
    });
  return fitting.length > 0 ? JSON.stringify(fitting) : '';
}

export const removesAnything = ({ remove, reap, forget }: Plan): boolean =>
  remove.length + reap.length + forget.length > 0;

const UNKNOWN: RemovalCause = { reason: 'Unknown', message: 'The cause of its drain was not kept.' };
const VM_GONE: RemovalCause = { reason: 'VmGone', message: 'The cloud confirmed that the VM no longer exists.' };

interface Seen {
  readonly snapshot: Snapshot;
  readonly settings: Settings;
}

function ofReaping({ providerID, group, node, replace }: Reaping, plan: Plan, { snapshot, settings }: Seen) {
  const cloud = snapshot.groups.find(({ name }) => name === group);
  const vm = cloud?.instances.find(isVm(providerID));
  const verdict = plan.instances.find((each) => each.providerID === providerID);
  const hourlyCost = cloud?.isPool
    ? vm && listPriceOf(vm, cloud, settings)
    : plan.groups.find((each) => each.group === group)?.hourlyPrice;
  const message = verdict ? `The verdict was: ${verdict.message}` : '';
  return { node, providerID, group, createdAt: vm?.createdAt, replace, hourlyCost, reason: 'NeverJoined', message };
}

/** Adds the plan's removals. One that an earlier run began keeps the cause that it had then. */
export function notePlanned(notes: RemovalNotes, plan: Plan, seen: Seen): void {
  if (!removesAnything(plan)) return;
  const at = Date.parse(plan.now);
  const nodes = new Map(seen.snapshot.nodes.map((node) => [node.name, node]));
  const verdicts = new Map(plan.nodes.map((verdict) => [verdict.node, verdict]));
  const add = (note: RemovalNote): void => {
    notes.set(subjectOf(note), { ...note, message: truncate(note.message, LONGEST_CAUSE) });
  };

  for (const action of ['remove', 'forget'] as const) {
    for (const { node: name } of plan[action]) {
      const [node, verdict, earlier] = [nodes.get(name), verdicts.get(name), notes.get(subjectOf({ node: name }))];
      if (!node) continue;
      const goesOn =
        action === 'forget' ? isVm(earlier?.providerID)(node) : earlier?.uid === node.uid && isLeaving(node);
      if (earlier && goesOn) continue;
      const { uid, providerID } = node;
      const cause = action === 'forget' ? VM_GONE : (verdict?.cause ?? UNKNOWN);
      add({
        action,
        at,
        node: name,
        uid,
        providerID,
        group: verdict?.group,
        hourlyCost: verdict?.hourlyCost,
        ...cause,
      });
    }
  }
  for (const reaping of plan.reap)
    add({ action: 'reap', at, uid: nodes.get(reaping.node ?? '')?.uid, ...ofReaping(reaping, plan, seen) });
}
