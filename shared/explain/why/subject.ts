import { closest } from 'fastest-levenshtein';
import { InputError } from '../../model/errors.ts';
import { compareText, listOf, truncate } from '../../model/text.ts';

/** Each kind with its other spellings, which are kubectl's. */
const SPELLINGS = {
  pod: ['pods', 'po'],
  deployment: ['deployments', 'deploy'],
  statefulset: ['statefulsets', 'sts'],
  replicaset: ['replicasets', 'rs'],
  daemonset: ['daemonsets', 'ds'],
  job: ['jobs'],
  cronjob: ['cronjobs', 'cj'],
  provisioningrequest: ['provisioningrequests', 'provreq', 'provreqs', 'request'],
  podgroup: ['podgroups', 'pg', 'gang'],
  node: ['nodes', 'no'],
  group: ['groups', 'nodegroup', 'pool', 'pools', 'nodepool'],
};

export type SubjectKind = keyof typeof SPELLINGS;

export interface Subject {
  readonly kind: SubjectKind;
  /** `NAMESPACE/NAME` or `NAME`. */
  readonly name: string;
}

/** What Davit does not see may be gone, and the history may still have it. */
export class UnknownSubject extends InputError {}

const KINDS = Object.keys(SPELLINGS) as SubjectKind[];
const FORMS = 'pod/NAMESPACE/NAME, deployment/NAMESPACE/NAME, node/NAME or group/NAME';
const LONGEST_NAME = 320;

export function parseSubject(written: string): Subject {
  const [first = '', ...path] = written.trim().split('/');
  // `kubectl get -o name` prints `deployment.apps/web`.
  const word = first
    .toLowerCase()
    .replace(/\.(apps|batch|(autoscaling|scheduling)\.x-k8s\.io|scheduling\.volcano\.sh)$/, '');
  const kind = KINDS.find((each) => each === word || SPELLINGS[each].includes(word));
  const quoted = JSON.stringify(truncate(written, LONGEST_NAME));
  if (path.length === 0 || path.includes('')) throw new InputError(`${quoted} names nothing; write ${FORMS}`);
  if (!kind)
    throw new InputError(`${quoted} is of no kind that Davit explains; start it with one of ${KINDS.join(', ')}`);
  return { kind, name: truncate(path.join('/'), LONGEST_NAME) };
}

/** As Kubernetes spells the kind. */
export const titleOf = (kind: SubjectKind): string =>
  kind.replace(/^.|s(?=et$)|j(?=ob$)|r(?=equest$)|(?<=^pod)g/g, (letter) => letter.toUpperCase());

const lastPart = (id: string): string => id.slice(id.lastIndexOf('/') + 1);

/** The one of the known names that the subject means. Its namespace may be left out where that leaves no doubt. */
export function resolve({ kind, name }: Subject, known: readonly string[], advice = ''): string {
  if (known.includes(name)) return name;
  const spell = (id: string): string => `${kind}/${id}`;
  const names = [...new Set(known)].sort(compareText);
  const namesakes = names.filter((id) => lastPart(id) === lastPart(name));
  const [only, ...others] = namesakes;
  if (only && !name.includes('/')) {
    if (others.length === 0) return only;
    throw new InputError(`${spell(name)} could be ${listOf(namesakes.map(spell))}; name one of them`);
  }
  const hint = names.length === 0 ? `nor any other ${kind}` : `did you mean ${spell(only ?? closest(name, names))}?`;
  throw new UnknownSubject(`Davit sees no ${spell(name)}${advice}; ${hint}`);
}
