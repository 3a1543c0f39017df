import { closest } from 'fastest-levenshtein';
import type { RunSummary } from '../../model/history.ts';
import { count } from '../../model/text.ts';
import { formatInstant, type Instant } from '../../model/time.ts';
import { type Gap, gapsOf, type Spending, spendingOf, stretchesOf } from './course.ts';
import { entriesAbout, entriesIn, type PastEntry, spell, subjectsOf, type Topic } from './entries.ts';

export interface Selection {
  readonly since: Instant;
  readonly until: Instant;
  /** When the scaler last recorded a run before `since`. */
  readonly lastBefore?: Instant;
  readonly topic?: Topic;
  /** Only where a trial and another autoscaler differed. */
  readonly differences?: boolean;
}

/** What `davit history --json` prints. */
export interface History {
  readonly apiVersion: 'davit/v1';
  readonly kind: 'History';
  readonly since: string;
  readonly until: string;
  readonly subject?: string;
  readonly runs: number;
  /** Oldest first. */
  readonly entries: readonly PastEntry[];
  readonly gaps: readonly Gap[];
  /** Of the whole cluster. Absent when no price is known. */
  readonly spending?: Spending;
  readonly notes: readonly string[];
}

function whyNone(all: readonly PastEntry[], summaries: readonly RunSummary[], selection: Selection): string[] {
  const { topic, differences } = selection;
  if (differences && !summaries.some(({ dryRun }) => dryRun))
    return ['None of these runs was a dry run, and only a trial finds differences.'];
  if (!topic || differences) return [];
  const known = [...new Set(all.flatMap(subjectsOf))].filter((each) => each.startsWith(`${topic.kind}/`));
  const nearest = known.length > 0 ? ` The nearest name is ${closest(spell(topic), known)}.` : '';
  return [`No entry is about ${spell(topic)}. --since looks further back.${nearest}`];
}

export function historyOf(summaries: readonly RunSummary[], selection: Selection, notes: readonly string[]): History {
  const { since, until, topic, differences } = selection;
  const all = entriesIn(summaries);
  const entries = (topic ? entriesAbout(all, topic) : all).filter(({ kind }) => !differences || kind === 'difference');
  const stretches = stretchesOf(summaries);
  return {
    apiVersion: 'davit/v1',
    kind: 'History',
    since: formatInstant(since),
    until: formatInstant(until),
    subject: topic && spell(topic),
    runs: summaries.length,
    entries,
    gaps: gapsOf(stretches, until, selection.lastBefore),
    spending: spendingOf(stretches),
    notes: [...notes, ...(entries.length === 0 && summaries.length > 0 ? whyNone(all, summaries, selection) : [])],
  };
}

export const headlineOf = ({ entries, subject, runs, since, until }: History): string =>
  `${count(entries.length, 'entry', 'entries')}${subject ? ` about ${subject}` : ''} in ${count(runs, 'recorded run')}, from ${since} to ${until}.`;
