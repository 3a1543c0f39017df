import * as z from 'zod';
import { ConflictError } from '../model/errors.ts';
import { MARKS, type Marks, markTaints, type Node, type Registration, registeredTaints } from '../model/node.ts';
import type { Listed } from '../model/ports/cluster.ts';
import type { Api } from './api/client.ts';
import { hasCode, isNotFound, isUidMismatch, unlessNotFound } from './api/errors.ts';
import { listAll } from './api/list.ts';
import { listedFrom } from './listed.ts';
import { type Decoded, decode } from './objects/kinds.ts';
import { toNode } from './objects/node.ts';
import { field, inline, jsonOf } from './protobuf/message.ts';
import { NODE } from './protobuf/node.ts';

function decodeNode(item: unknown): Decoded<Node> {
  const decoded = decode('Node', jsonOf(item, NODE));
  return decoded.undecodable ? decoded : { value: toNode(decoded.value) };
}

/** Neither a node nor "no such node" would be a true answer for an undecodable one. */
function requireNode(item: unknown): Node {
  const decoded = decodeNode(item);
  if (decoded.undecodable)
    throw new Error(`Node ${decoded.undecodable.name} could not be understood: ${decoded.undecodable.message}`);
  return decoded.value;
}

const STAMP = { 1: inline({ 5: field('uid'), 6: field('resourceVersion') }) };
const stampSchema = z.object({ uid: z.string(), resourceVersion: z.string() });

/** Every list is read in full, but a node that has not changed since the last is not decoded again. */
export function createNodeLister(api: Api): (signal: AbortSignal) => Promise<Listed<Node>> {
  let known = new Map<string | undefined, Node>();

  function read(item: unknown): Decoded<Node> {
    const stamp = known.size > 0 ? stampSchema.safeParse(jsonOf(item, STAMP)).data : undefined;
    const node = stamp && known.get(stamp.uid);
    return node && node.resourceVersion === stamp.resourceVersion ? { value: node } : decodeNode(item);
  }

  return async (signal) => {
    const listed = listedFrom(await listAll(api, { kind: 'Node', protobuf: true }, read, signal));
    known = new Map(listed.items.map((node) => [node.uid, node]));
    return listed;
  };
}

export async function readNode(api: Api, name: string, signal: AbortSignal): Promise<Node | undefined> {
  const item = await api.json({ verb: 'get', kind: 'Node', name }, z.looseObject({}), signal).catch(unlessNotFound);
  return item && requireNode(item);
}

const MARK_KEYS: readonly string[] = Object.values(MARKS).map(({ key }) => key);
const storedTaints = z.object({
  metadata: z.object({ uid: z.string(), resourceVersion: z.string() }),
  spec: z.object({ taints: z.array(z.looseObject({ key: z.string() })).default([]) }),
});

/**
 * Taints are replaced as one list, so others' are read as stored, with the fields that the model drops.
 * `patchFor` returns nothing if the stored node is not the one that was meant.
 */
async function patchTaints(
  api: Api,
  name: string,
  patchFor: (stored: z.infer<typeof storedTaints>) => object | undefined,
  signal: AbortSignal,
): Promise<Node> {
  const target = { kind: 'Node', name } as const;
  const changed = (): Error => new ConflictError(`Node ${name} changed since it was read.`);
  try {
    const body = patchFor(await api.json({ verb: 'get', ...target }, storedTaints, signal));
    if (!body) throw changed();
    return requireNode(await api.json({ verb: 'patch', ...target, body }, z.unknown(), signal));
  } catch (error) {
    throw hasCode(error, 409) || isNotFound(error) ? changed() : error;
  }
}

export const setMarks = (api: Api, node: Node, marks: Marks, signal: AbortSignal): Promise<Node> =>
  patchTaints(
    api,
    node.name,
    ({ metadata: { resourceVersion }, spec }) => {
      const taints = [...spec.taints.filter(({ key }) => !MARK_KEYS.includes(key)), ...markTaints(marks)];
      return resourceVersion === node.resourceVersion ? { metadata: { resourceVersion }, spec: { taints } } : undefined;
    },
    signal,
  );

/** A new node changes every few seconds, so only its uid must be as it was read. */
export async function labelNode(api: Api, node: Node, given: Registration, signal: AbortSignal): Promise<void> {
  await patchTaints(
    api,
    node.name,
    ({ metadata: { uid, resourceVersion }, spec }) =>
      uid === node.uid
        ? {
            metadata: { resourceVersion, labels: given.labels },
            spec: { taints: registeredTaints(spec.taints, given) },
          }
        : undefined,
    signal,
  );
}

export async function annotateNode(
  api: Api,
  name: string,
  changes: Readonly<Record<string, string | undefined>>,
  signal: AbortSignal,
): Promise<void> {
  const annotations = Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, value ?? null]));
  const body = { metadata: { annotations } };
  await api.json({ verb: 'patch', kind: 'Node', name, body }, z.unknown(), signal).catch(unlessNotFound);
}

export async function deleteNode(api: Api, { name, uid }: Node, signal: AbortSignal): Promise<void> {
  const body = { apiVersion: 'v1', kind: 'DeleteOptions', preconditions: { uid } };
  try {
    await api.json({ verb: 'delete', kind: 'Node', name, body }, z.unknown(), signal);
  } catch (error) {
    if (!isNotFound(error) && !isUidMismatch(error)) throw error;
  }
}
