import * as z from 'zod';
import { describeError } from '../model/errors.ts';
import { isTooDeep, MOST_DEPTH } from '../model/limits.ts';
import { blankMemory, type GroupMemory, MEMORY_VERSION, type Memory, memorySchema } from '../model/memory.ts';
import { absurdityIn, setAside } from '../model/memory-faults.ts';
import type { Instant } from '../model/time.ts';
import { latestOf } from '../planning/state/offering-backoff.ts';

/** A ConfigMap holds 1 MiB. */
export const MOST_MEMORY_BYTES = 900_000;
const ROOM_FOR_WRITES = 100_000;

/** Where this release keeps its own memory inside a newer one whose shape it does not know. */
const LODGING = `version${MEMORY_VERSION}`;
const newerMemory = z.looseObject({ version: z.int().gt(MEMORY_VERSION) });

export interface OpenedMemory {
  readonly memory: Memory;
  /** A newer release's memory, to be written back untouched around ours. */
  readonly host?: Readonly<Record<string, unknown>>;
  /** Why the stored text had to be set aside. */
  readonly damage?: string;
}

/** The memory, or what is wrong with it. */
function check(stored: unknown, now: Instant): Memory | string {
  const known = memorySchema.safeParse(stored);
  return known.success ? (absurdityIn(known.data, now) ?? known.data) : z.prettifyError(known.error);
}

function open(stored: unknown, now: Instant): OpenedMemory {
  if (isTooDeep(stored)) throw new Error(`It is nested more than ${MOST_DEPTH} levels deep.`);
  const memory = check(stored, now);
  if (typeof memory !== 'string') return { memory };
  const host = newerMemory.safeParse(stored).data;
  if (!host) throw new Error(memory);
  const lodged = check(host[LODGING], now);
  return { host, memory: { ...(typeof lodged === 'string' ? blankMemory(now) : lodged), version: host.version } };
}

export function openMemory(text: string | undefined, now: Instant): OpenedMemory {
  if (!text) return { memory: blankMemory(now) };
  try {
    const opened = open(JSON.parse(text), now);
    // What Davit cannot drop, such as an unknown field, must leave room to record a write.
    memoryText(opened.memory, opened.host, MOST_MEMORY_BYTES - ROOM_FOR_WRITES);
    return opened;
  } catch (error) {
    return { memory: setAside(text, now), damage: describeError(error) };
  }
}

function mapGroups(memory: Memory, change: (group: GroupMemory) => GroupMemory): Memory {
  return {
    ...memory,
    groups: Object.fromEntries(Object.entries(memory.groups).map(([name, group]) => [name, change(group)])),
  };
}

/** Ever smaller versions, giving up first what is cheapest to learn again. Open writes are in all of them. */
function* leaner(full: Memory): Generator<Memory> {
  yield full;
  // A group with members shows its shape again in every run.
  let memory = mapGroups(full, (group) => (group.target ? { ...group, learned: undefined } : group));
  yield memory;
  memory = mapGroups(memory, (group) => ({
    ...group,
    learned: undefined,
    declared: undefined,
    measured: undefined,
    types: undefined,
  }));
  yield memory;
  // An offering whose back-off is forgotten only fails once more.
  for (const most of [40, 5]) {
    memory = mapGroups(memory, (group) => ({
      ...group,
      offeringBackoffs: latestOf(Object.entries(group.offeringBackoffs ?? {}), most),
    }));
    yield memory;
  }
  memory = { ...memory, notes: {}, futureTimes: undefined };
  yield memory;
  const oldestFirst = Object.entries(memory.sightings).sort(([, a], [, b]) => a.firstSeenAt - b.firstSeenAt);
  while (oldestFirst.length > 0) {
    oldestFirst.length = Math.floor(oldestFirst.length / 2);
    memory = { ...memory, sightings: Object.fromEntries(oldestFirst) };
    yield memory;
  }
  yield mapGroups({ ...memory, resting: {} }, (group) => ({ ...group, unhelped: undefined, operations: undefined }));
}

export function memoryText(memory: Memory, host?: OpenedMemory['host'], mostBytes = MOST_MEMORY_BYTES): string {
  for (const version of leaner(memory)) {
    const text = JSON.stringify(host ? { ...host, [LODGING]: version } : version);
    if (Buffer.byteLength(text) <= mostBytes) return text;
  }
  throw new Error(`Davit's memory does not fit in ${mostBytes} bytes, even without what it can learn again.`);
}
