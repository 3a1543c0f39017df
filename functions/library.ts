// What the npm package exports. Each name here is a promise, so the planner's own types stay behind opaque ones.
import { withRecoverable } from '../shared/explain/advice/recoverable.ts';
import { readDocuments } from '../shared/input/files.ts';
import { optIn } from '../shared/input/opt-in.ts';
import { parseDocuments, type SourceDocument } from '../shared/input/parse.ts';
import { loadSettings } from '../shared/input/settings.ts';
import { checkLayer } from '../shared/input/settings-layer.ts';
import { type LoadedSnapshot, snapshotFrom } from '../shared/input/snapshot.ts';
import { InputError } from '../shared/model/errors.ts';
import type { Plan } from '../shared/model/plan.ts';
import { plan as planFrom } from '../shared/planning/plan.ts';
import { memoryText, openMemory } from '../shared/run/memory-text.ts';

export type { Plan };

declare const opaque: unique symbol;

/** A cluster and its groups at one time. Only `readSnapshot` and `parseSnapshot` make one. */
export interface Snapshot {
  readonly [opaque]: true;
}

export interface PlanOptions {
  readonly snapshot: Snapshot;
  /** By name, with values as a config file has them. They beat the snapshot's own. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** What an earlier plan returned. It takes the place of the snapshot's own. */
  readonly memory?: string;
  /** The default is when the snapshot was taken or, if it does not say, the present. */
  readonly now?: Date;
}

export interface PlanResult {
  /** What `davit plan --json` prints. */
  readonly plan: Plan;
  /** What the next plan needs to know, such as when a VM first appeared. Store it, and do not read it. */
  readonly memory: string;
}

const contents = new WeakMap<Snapshot, LoadedSnapshot>();

function snapshotOf(documents: readonly SourceDocument[]): Snapshot {
  if (documents.length === 0) throw new InputError('the snapshot is empty');
  const snapshot = Object.freeze({}) as Snapshot;
  contents.set(snapshot, snapshotFrom(documents));
  return snapshot;
}

/** Reads the files that `davit plan` takes, as one snapshot. */
export async function readSnapshot(files: string | readonly string[]): Promise<Snapshot> {
  return snapshotOf(await readDocuments([files].flat(), () => process.stdin));
}

/** Reads a snapshot from JSON or YAML text. */
export function parseSnapshot(text: string): Snapshot {
  return snapshotOf(parseDocuments(text, 'snapshot'));
}

/** What Davit would do, and why. It reads no variable, file or network, and changes nothing. */
export function plan(options: PlanOptions): PlanResult {
  const loaded = contents.get(options.snapshot);
  if (!loaded) throw new InputError('snapshot: expected what readSnapshot or parseSnapshot returned');
  const { snapshot, config, takenAt } = loaded;
  const now = Number(options.now ?? takenAt ?? Date.now());
  if (Number.isNaN(now)) throw new InputError('now: expected a valid Date');
  const { memory, damage } = options.memory === undefined ? { memory: loaded.memory } : openMemory(options.memory, now);
  if (damage) throw new InputError(`memory: is not what a plan returned: ${damage}`);
  const settings = loadSettings({ env: {}, config, flags: checkLayer(options.settings ?? {}, 'settings') });
  const { groups } = optIn(snapshot.groups, settings.nodes, loadSettings({ env: {}, config }).nodes);
  const input = { snapshot: { ...snapshot, groups }, memory, settings, now };
  const planned = planFrom(input);
  return { plan: withRecoverable(planned.plan, input), memory: memoryText(planned.memory) };
}
