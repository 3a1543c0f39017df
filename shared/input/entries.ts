import { isDeepStrictEqual } from 'node:util';
import { nearestName } from '../kubernetes/objects/faults.ts';
import { expectation } from '../kubernetes/objects/fields.ts';
import { isKind, isUsed, KINDS, type Kind, peek, project } from '../kubernetes/objects/kinds.ts';
import { InputError } from '../model/errors.ts';
import { DAVIT_KINDS, DAVIT_VERSION, type DavitKind, isDavitKind } from './davit-kinds.ts';
import { groupOf, objectsIn } from './objects.ts';
import type { SourceDocument } from './parse.ts';

/** One object of a kind that Davit uses. */
export interface Entry extends SourceDocument {
  readonly kind: Kind | DavitKind;
  /** Such as `Pod shop/api-0`. */
  readonly title: string;
}

export const faultIn = ({ source, title }: Entry, fault: string): InputError =>
  new InputError(`${source}: ${title}: ${fault}`);

const ALL_KINDS = [...Object.keys(KINDS), ...Object.keys(DAVIT_KINDS)];

/** Undefined for a kind that Davit has no use for, such as another project's `Node`. */
function usedKind(kind: string, apiVersion: unknown, where: string): Entry['kind'] | undefined {
  const group = typeof apiVersion === 'string' ? groupOf(apiVersion) : undefined;
  if (kind === 'PodGroup' && group === groupOf(KINDS.CoschedulingPodGroup.apiVersion)) return 'CoschedulingPodGroup';
  if (isKind(kind)) return group?.includes('.') && group !== groupOf(KINDS[kind].apiVersion) ? undefined : kind;
  if (group === 'davit' || (isDavitKind(kind) && kind !== 'Config' && !group)) {
    if (apiVersion !== DAVIT_VERSION)
      throw new InputError(`${where}: apiVersion: ${expectation(DAVIT_VERSION, apiVersion)}`);
    if (isDavitKind(kind)) return kind;
    const known = Object.keys(DAVIT_KINDS);
    const hint = nearestName(kind, known) ?? `one of ${known.join(', ')}`;
    throw new InputError(`${where}: kind: a snapshot holds no ${kind}; did you mean ${hint}?`);
  }
  const meant = ALL_KINDS.find((known) => known !== kind && known.toLowerCase() === kind.toLowerCase());
  if (meant && !group?.includes('.')) throw new InputError(`${where}: kind: ${expectation(meant, kind)}`);
  return undefined;
}

function titleOf(kind: Entry['kind'], value: unknown): string {
  const name = peek(value, 'metadata', 'name');
  if (name === undefined || kind === 'Capture' || kind === 'Memory') return kind;
  if (!isKind(kind) || !KINDS[kind].namespaced) return `${kind} ${name}`;
  return `${kind} ${peek(value, 'metadata', 'namespace') ?? 'default'}/${name}`;
}

const meaningOf = ({ kind, value }: Entry): string => JSON.stringify(isKind(kind) ? project(kind, value) : value);

/** Dumps taken moments apart overlap. The later copy counts where the copies themselves say which that is. */
function laterOf(first: Entry, second: Entry): Entry {
  if (isDeepStrictEqual(JSON.parse(meaningOf(first)), JSON.parse(meaningOf(second)))) return first;
  const [a, b] = [first, second].map(({ value }) => Number(peek(value, 'metadata', 'resourceVersion')));
  if (a && b && a !== b) return a > b ? first : second;
  // The one without a version is a manifest that was passed beside the dump.
  if (first.kind === 'Deployment' && !(a && b)) return b ? second : first;
  const [bound, ...more] = [first, second].filter(({ value }) => peek(value, 'spec', 'nodeName'));
  if (bound && more.length === 0) return bound;
  throw faultIn(second, `differs from the copy in ${first.source}; keep one of them`);
}

/** The objects that Davit uses, each once. */
export function entriesOf(documents: readonly SourceDocument[]): Entry[] {
  const entries = new Map<string | Entry, Entry>();
  for (const { source, where, apiVersion, value, ...found } of objectsIn(documents)) {
    const kind = usedKind(found.kind, apiVersion, where);
    if (!kind || (isKind(kind) && !isUsed(kind, value))) continue;
    const title = titleOf(kind, value);
    const entry = { source: title === kind ? where : source, kind, title, value };
    const isUnique = kind === 'Capture' || kind === 'Memory' || (title !== kind && kind !== 'Config');
    const key = isUnique ? title : entry;
    const earlier = entries.get(key);
    entries.set(key, earlier ? laterOf(earlier, entry) : entry);
  }
  return [...entries.values()];
}
