import { gunzipSync, gzipSync } from 'node:zlib';
import * as z from 'zod';
import { InputError } from '../model/errors.ts';

/** Raise it, and migrate in `openObject`, when a change to the model would misread what is stored. */
const HISTORY_VERSION = 1;

export type StoredKind = 'RunSummary' | 'RunRecord' | 'Trial';

const envelope = z.looseObject({ apiVersion: z.literal('davit/v1'), kind: z.string(), version: z.int() });

export const sealObject = (kind: StoredKind, content: object): Uint8Array =>
  gzipSync(JSON.stringify({ apiVersion: 'davit/v1', kind, version: HISTORY_VERSION, ...content }));

function parse(key: string, bytes: Uint8Array): unknown {
  try {
    return JSON.parse(gunzipSync(bytes).toString());
  } catch (cause) {
    throw new InputError(`${key} is damaged`, { cause });
  }
}

export function openObject<Content>(
  key: string,
  bytes: Uint8Array,
  kind: StoredKind,
  shape: z.ZodType<Content>,
): Content {
  const stored = envelope.safeParse(parse(key, bytes)).data;
  if (stored?.kind !== kind) throw new InputError(`${key} is no ${kind} of Davit`);
  if (stored.version > HISTORY_VERSION)
    throw new InputError(`${key} was written by a newer Davit, in format ${stored.version}; upgrade to read it`);
  const { apiVersion: _apiVersion, kind: _kind, version: _version, ...content } = stored;
  const checked = shape.safeParse(content);
  if (!checked.success) throw new InputError(`${key} is damaged: ${z.prettifyError(checked.error)}`);
  return checked.data;
}
