// The answers of `davit why` that need the history.

import { LONGEST_SILENCE } from '../../shared/explain/history/course.ts';
import { isWorkload, namesIn, type PastEntry, spell, subjectsOf } from '../../shared/explain/history/entries.ts';
import type { Moment } from '../../shared/explain/history/moment.ts';
import { type Explanation, NOTHING } from '../../shared/explain/why/explanation.ts';
import { parseSubject, resolve, type Subject } from '../../shared/explain/why/subject.ts';
import { asGone } from '../../shared/explain/why/then.ts';
import type { Archive } from '../../shared/history/archive.ts';
import type { Closing } from '../../shared/model/closing.ts';
import { InputError } from '../../shared/model/errors.ts';
import type { Pod } from '../../shared/model/pod.ts';
import { count, sentences } from '../../shared/model/text.ts';
import { DAY, formatInstant, type Instant, SECOND } from '../../shared/model/time.ts';
import { batchesAbout, Lookback, type Sighting } from './lookback.ts';

/** Of the entries about a subject that is gone. */
const MOST_ENTRIES = 6;

const UNSEEN = 'A pod that never waited first appears in the next record, which can be an hour later.';

export const withCaveat = (explanation: Explanation, ...more: (string | false | undefined)[]): Explanation => ({
  ...explanation,
  caveat: sentences(explanation.caveat, ...more) || undefined,
});

function damageIn({ unreadable }: Lookback): string | undefined {
  const [first] = unreadable;
  return first && `Passed over ${count(unreadable.size, 'record')} that could not be read (${first}).`;
}

/** For a subject whose records have expired or were lost, while a summary still tells of it. */
const bareAnswer = (subject: Subject, { at, reason }: PastEntry): Explanation => ({
  apiVersion: 'davit/v1',
  kind: 'Explanation',
  now: at,
  subject: spell(subject),
  conclusion: '',
  reason,
  ...NOTHING,
  settings: { source: 'Record', message: 'No record of the scaler holds it, so only its entries are known.' },
});

/** `reached` says how far back the entries were searched. */
export async function answerForGone(
  given: Subject,
  lookback: Lookback,
): Promise<{ explanation?: Explanation; reached?: Instant }> {
  const { entries, reached } = await lookback.lastEntries(given);
  const entry = entries.at(-1);
  const names = entries.flatMap((each) => namesIn(each, given));
  const subject = entry ? { ...given, name: resolve(given, names) } : given;
  const last = (await lookback.lastAnswer(subject, entry)) ?? (entry && bareAnswer(subject, entry));
  return { reached, explanation: last && withCaveat(asGone(last, entries.slice(-MOST_ENTRIES)), damageIn(lookback)) };
}

/** Says what a store holds, for whoever looked in a time without runs. */
export async function describeHoldings(archive: Archive, place: string, signal: AbortSignal): Promise<string> {
  const all = await archive.runs(Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY, signal);
  const [first, last] = [all[0], all.at(-1)];
  if (!first || !last)
    return `${place} holds no run of Davit. Check that this is the whole value of the deployment’s setting history, and that the scaler has run since it was set. A dry run by hand records nothing.`;
  return `${place} holds ${count(all.length, 'run')}, from ${formatInstant(first.at)} to ${formatInstant(last.at)}.`;
}

export const describeSearch = (reached: Instant | undefined): string =>
  reached === undefined ? 'in which the scaler has recorded nothing' : `searched back to ${formatInstant(reached)}`;

/** The answer as it was at a time. */
export async function answerAt(
  subject: Subject,
  { last: until, reading }: Moment,
  { archive, place }: { archive: Archive; place: string },
  signal: AbortSignal,
): Promise<Explanation> {
  const time = formatInstant(until);
  const lookback = await Lookback.from(archive, until, signal);
  if (lookback.runs.length === 0) {
    const holdings = await describeHoldings(archive, place, signal);
    throw new InputError(sentences(`no run was recorded up to ${time}.`, holdings, reading));
  }
  const withWaits = async ({ explanation, placed }: Sighting): Promise<Explanation> =>
    placed.length > 0
      ? withSpells(explanation, placed, { archive, until }, signal)
      : withEndedWait(explanation, lookback);
  const present = await lookback.answer(subject);
  const { explanation, reached } = present
    ? { explanation: withCaveat(await withWaits(present), damageIn(lookback)) }
    : await answerForGone(subject, lookback);
  const lostAt = await lookback.lostRecordAt(until);
  const lost = lostAt && `The record of the run at ${lostAt} is not in the store, so this answer may be out of date.`;
  if (!explanation) {
    const missing = `the history has no ${spell(subject)} up to ${time} (${describeSearch(reached)}).`;
    throw new InputError(
      sentences(
        missing,
        (subject.kind === 'pod' || isWorkload(subject.kind)) && UNSEEN,
        lost,
        damageIn(lookback),
        reading,
      ),
    );
  }
  const lastRun = lookback.runs.findLast(({ role }) => role === 'scaler')?.at ?? until;
  const silence = `The scaler recorded nothing between ${formatInstant(lastRun)} and ${time}, so it may not have run.`;
  return withCaveat(
    explanation,
    lost,
    until - lastRun > LONGEST_SILENCE && silence,
    reading && `${reading} It ends at ${time}.`,
  );
}

/** Later runs may not have read the running pods, and still have seen a pod stop waiting. */
async function withEndedWait(explanation: Explanation, lookback: Lookback): Promise<Explanation> {
  const subject = parseSubject(explanation.subject);
  if (subject.kind !== 'pod' || explanation.pods.length === 0) return explanation;
  const last = (await lookback.lastEntries(subject)).entries.at(-1);
  if (last?.kind !== 'closing' || last.at <= explanation.now) return explanation;
  const ended = `By ${last.at} it had stopped waiting, and no record since holds the running pods.`;
  return withCaveat({ ...explanation, history: [last] }, ended);
}

/** A StatefulSet's pod has the name of the one before it. A recorded pod has no uid to tell them apart by. */
const isOfNamesake = ({ reason, uids }: Closing, pods: readonly Pod[]): boolean =>
  reason === 'Deleted' || (uids !== undefined && pods.every(({ uid }) => uid !== undefined && !uids.includes(uid)));

/** Adds the closed spells of pods that have a node. It reads on from when the youngest of them was made. */
export async function withSpells(
  explanation: Explanation,
  pods: readonly Pod[],
  { archive, until }: { archive: Archive; until: Instant },
  signal: AbortSignal,
): Promise<Explanation> {
  const subject = parseSubject(explanation.subject);
  const since = pods.reduce((latest, { createdAt }) => Math.max(latest, createdAt), 0) - SECOND;
  const own = new Set(pods.map(({ id }) => `pod/${id}`));
  const runs = await archive.runs(since, Math.min(until, since + 7 * DAY), signal);
  let hasWaited = false;
  const recorded = runs.filter(({ role }) => role === 'scaler');
  for await (const { entries, reached } of batchesAbout(archive, recorded, subject, signal)) {
    const theirs = entries.filter((entry) => subjectsOf(entry).some((each) => own.has(each)));
    const spells = theirs.filter(({ closing }) => closing?.kind === 'PendingSpell' && !isOfNamesake(closing, pods));
    if (spells.length > 0) return { ...explanation, history: spells.slice(-MOST_ENTRIES) };
    hasWaited ||= theirs.length > 0;
    if (!hasWaited && reached - since > LONGEST_SILENCE) break;
  }
  return explanation;
}
