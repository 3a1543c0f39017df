import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import { Collector } from '../kubernetes/objects/collector.ts';
import { check } from '../kubernetes/objects/faults.ts';
import { instantOf } from '../kubernetes/objects/fields.ts';
import { isKind } from '../kubernetes/objects/kinds.ts';
import { InputError } from '../model/errors.ts';
import { blankMemory, type Memory } from '../model/memory.ts';
import { instanceKey, type NodeGroup } from '../model/node-group.ts';
import type { WrittenSettings } from '../model/settings/settings.ts';
import type { Snapshot, Workloads } from '../model/snapshot.ts';
import type { Instant } from '../model/time.ts';
import { DAVIT_KINDS, type DavitKind } from './davit-kinds.ts';
import { type Entry, entriesOf, faultIn } from './entries.ts';
import { inferGoneInstances } from './gone.ts';
import { toNodeGroup } from './node-group.ts';
import type { SourceDocument } from './parse.ts';
import { toPool } from './pool.ts';
import { checkLayer } from './settings-layer.ts';

export interface LoadedSnapshot {
  readonly snapshot: Snapshot & { readonly workloads: Workloads };
  readonly memory: Memory;
  readonly config: WrittenSettings;
  readonly takenAt?: Instant;
  /** The classes that the API server consults when it stores a pod or a claim. */
  readonly classes: readonly Entry[];
}

type Read<K extends DavitKind> = z.infer<(typeof DAVIT_KINDS)[K]> & { readonly entry: Entry };

function readAll<K extends DavitKind>(kind: K, entries: readonly Entry[]): Read<K>[] {
  const schema = DAVIT_KINDS[kind] as z.ZodType as z.ZodType<Read<K>>;
  return entries
    .filter((entry) => entry.kind === kind)
    .map((entry) => {
      const checked = check(schema, entry.value);
      if (checked.fault !== undefined) throw faultIn(entry, checked.fault);
      return { ...checked.value, entry };
    });
}

const isClass = ({ kind }: Entry): boolean => kind.endsWith('Class');

export function collect(entries: readonly Entry[]): Collector {
  const collector = new Collector();
  for (const entry of [
    ...entries.filter(({ kind }) => kind !== 'Pod'),
    ...entries.filter(({ kind }) => kind === 'Pod'),
  ]) {
    const undecodable = isKind(entry.kind) ? collector.add(entry.kind, entry.value) : undefined;
    if (undecodable) throw faultIn(entry, undecodable.message);
  }
  for (const { spec } of readAll('OddObject', entries)) collector.addUndecodable(spec);
  return collector;
}

function groupsOf(entries: readonly Entry[]): NodeGroup[] {
  const owners = new Map<string, string>();
  const groups = readAll('NodeGroup', entries).map((written) => ({ written, group: toNodeGroup(written) }));
  const pools = readAll('Pool', entries).map((written) => ({ written, group: toPool(written) }));
  return [...groups, ...pools].map(({ written, group }) => {
    if (group.isPool && groups.some((other) => other.group.name === group.name))
      throw faultIn(written.entry, 'metadata.name: a NodeGroup has this name too; rename one of them');
    for (const { providerID } of group.instances) {
      const owner = owners.get(instanceKey(providerID));
      if (owner)
        throw faultIn(written.entry, `status.instances: ${providerID} is also in ${owner}; list it in one group`);
      owners.set(instanceKey(providerID), group.name);
    }
    return group;
  });
}

function configOf(entries: readonly Entry[]): WrittenSettings {
  const merged: Record<string, unknown> = {};
  for (const { entry, spec } of readAll('Config', entries)) {
    for (const [name, value] of Object.entries(checkLayer(spec ?? {}, `${entry.source}: Config`))) {
      if (name in merged && !isDeepStrictEqual(merged[name], value)) {
        throw new InputError(`${entry.source}: Config: ${name}: another Config sets it differently; keep one of them`);
      }
      merged[name] = value;
    }
  }
  return merged;
}

/** Throws `InputError` at the first fault, naming the source, the object and the field. */
export function snapshotFrom(documents: readonly SourceDocument[]): LoadedSnapshot {
  const entries = entriesOf(documents);
  const collector = collect(entries);
  const overview = collector.overview();
  const capture = readAll('Capture', entries)[0]?.spec;
  const groups = groupsOf(entries);
  const unreadableGroups = readAll('UnreadableGroup', entries).map(({ metadata, spec }) => ({ ...metadata, ...spec }));
  // An unreadable group might hold any VM.
  const goneInstances =
    capture?.goneInstances ?? (unreadableGroups.length > 0 ? [] : inferGoneInstances(overview.nodes, groups));
  return {
    snapshot: {
      ...overview,
      workloads: collector.workloads(),
      groups,
      unreadableGroups,
      quotas: readAll('Quota', entries).map(({ metadata, spec }) => ({ ...metadata, ...spec })),
      goneInstances,
      endpointFromCloud: capture?.endpointFromCloud ?? false,
    },
    memory: readAll('Memory', entries)[0]?.spec ?? blankMemory(),
    config: configOf(entries),
    takenAt: instantOf(capture?.takenAt),
    classes: entries.filter(isClass),
  };
}
