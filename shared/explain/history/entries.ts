import type { HistoryEntry, RunSummary } from '../../model/history.ts';
import { parseSubject, type Subject, type SubjectKind } from '../why/subject.ts';

/** An entry with the run that it is from. */
export type PastEntry = Pick<RunSummary, 'at' | 'runId' | 'role' | 'dryRun'> & HistoryEntry;

export const entriesIn = (summaries: readonly RunSummary[]): PastEntry[] =>
  summaries.flatMap(({ at, runId, role, dryRun, entries }) =>
    entries.map((entry) => ({ at, runId, ...entry, role, dryRun })),
  );

/** Entries can also be about what `davit why` does not explain. */
export type Topic = Subject | { readonly kind: 'vm' | 'cluster'; readonly name: string };

export function parseTopic(written: string): Topic {
  const text = written.trim();
  if (text.toLowerCase() === 'cluster') return { kind: 'cluster', name: '' };
  return /^vm\/./i.test(text) ? { kind: 'vm', name: text.slice(3) } : parseSubject(text);
}

export const spell = ({ kind, name }: Topic): string => (name ? `${kind}/${name}` : kind);

const LETTER = '[bcdfghjklmnpqrstvwxz2456789]';
const OWN = `(?:${LETTER}{5}|\\d+)`;

/** What each controller adds to its own name for a pod. An entry holds only the names of its pods. */
const POD_SUFFIXES: Partial<Record<Topic['kind'], RegExp>> = {
  deployment: new RegExp(`^-(?:${LETTER}{5,10}-${OWN}|\\d+)$`),
  statefulset: /^-\d+$/,
  replicaset: new RegExp(`^-${OWN}$`),
  daemonset: new RegExp(`^-${OWN}$`),
  job: new RegExp(`^(?:-\\d+)?-${OWN}$`),
  cronjob: new RegExp(`^-\\d{8,}(?:-\\d+)?-${OWN}$`),
} satisfies Partial<Record<SubjectKind, RegExp>>;

export const isWorkload = (kind: SubjectKind): boolean => kind in POD_SUFFIXES;

/** The API server cuts a generated name's stem to this length, and adds five letters. */
const LONGEST_STEM = 58;

function isPodOf(pod: string, owner: string, suffix: RegExp): boolean {
  if (pod.startsWith(owner) && suffix.test(pod.slice(owner.length))) return true;
  const isCut = pod.length === LONGEST_STEM + 5 && owner.length > LONGEST_STEM - 12;
  return isCut && pod.startsWith(`${owner}-`.slice(0, LONGEST_STEM));
}

/** The topic's whole name, if `subject` is it or one of its pods. The topic may have left out its namespace. */
function nameFrom(subject: string, { kind, name }: Topic): string | undefined {
  if (subject === spell({ kind, name })) return name;
  if (kind === 'vm') return subject.startsWith('vm/') && subject.endsWith(`/${name}`) ? name : undefined;
  const [itsKind, namespace, itsName] = subject.split('/');
  const whole = name.includes('/') ? name : `${namespace}/${name}`;
  if (itsName === undefined || !whole.startsWith(`${namespace}/`)) return undefined;
  const own = whole.slice(`${namespace}/`.length);
  const suffix = POD_SUFFIXES[kind];
  const isIt = suffix ? itsKind === 'pod' && isPodOf(itsName, own, suffix) : itsKind === kind && itsName === own;
  return isIt ? whole : undefined;
}

export const subjectsOf = ({ subject, others = [] }: HistoryEntry): string[] => [subject, ...others];

/** Empty if the entry is not about the topic. A group's are also those of its nodes and VMs. */
export function namesIn(entry: HistoryEntry, topic: Topic): string[] {
  if (topic.kind === 'group' && entry.group === topic.name) return [topic.name];
  const vm = entry.closing?.providerID;
  return [...subjectsOf(entry), ...(vm ? [`vm/${vm}`] : [])].flatMap((subject) => nameFrom(subject, topic) ?? []);
}

/** Each with the topic's own subject first, where an entry has several. */
export function entriesAbout(entries: readonly PastEntry[], topic: Topic): PastEntry[] {
  return entries.flatMap((entry) => {
    if (namesIn(entry, topic).length === 0) return [];
    const subjects = subjectsOf(entry);
    const subject = subjects.find((each) => nameFrom(each, topic) !== undefined) ?? entry.subject;
    return subject === entry.subject
      ? entry
      : { ...entry, subject, others: subjects.filter((each) => each !== subject) };
  });
}

/** Its start is enough to find a run, and a UUID's is all but unique. */
export const shortRunId = (runId: string): string =>
  /^[\da-f]{8}-[\da-f]{4}-/i.test(runId) ? runId.slice(0, 8) : runId;
