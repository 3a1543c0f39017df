import type { RecordedPlan, RunRecord } from '../../model/history.ts';
import type { Pod } from '../../model/pod.ts';
import { boundPodsOf, type Snapshot } from '../../model/snapshot.ts';
import { sentences } from '../../model/text.ts';
import { VERSION } from '../../model/version.ts';
import { workloadOf } from '../../model/workloads.ts';
import { LONGEST_SILENCE } from '../history/course.ts';
import { entriesAbout, entriesIn, isWorkload, type PastEntry } from '../history/entries.ts';
import { recordedInput } from '../history/recorded.ts';
import { explainPlan } from './explain.ts';
import type { Explanation } from './explanation.ts';
import { parseSubject, type Subject, titleOf, UnknownSubject } from './subject.ts';

/** What one record knows of a subject. A run that did not read the running pods may be unable to tell. */
export type Recollection =
  | { readonly knows: 'All' | 'Little'; readonly explanation: Explanation; readonly placed: readonly Pod[] }
  | { readonly knows: 'Absent' | 'Nothing' };

/** The pods of a pod or workload that have a node. */
export function placedPodsOf({ subject }: Explanation, snapshot: Snapshot): Pod[] {
  const { kind, name } = parseSubject(subject);
  return boundPodsOf(snapshot).filter((pod) => workloadOf(pod, kind) === name);
}

/** The recorded verdicts, in today's layout. Nothing is planned again. */
export function explainRecord(subject: Subject, record: RunRecord): Recollection {
  const { runId, at, dryRun, davitVersion } = record.summary;
  const last = record.plans.at(-1) as RecordedPlan;
  const input = recordedInput(record, last);
  const hasPods = input.snapshot.workloads !== 'NotRead';
  const origin = { source: 'Record', message: `Settings: those that run ${runId} recorded.` } as const;
  try {
    const answer = explainPlan(subject, input, last.plan, origin);
    const caveat = sentences(
      dryRun && 'It was a dry run, so it carried out nothing of this.',
      davitVersion !== VERSION &&
        `Davit ${davitVersion} gave these verdicts. The figures around them, and what holds a group, are worked out from what it saw.`,
    );
    const done = entriesIn([record.summary]).filter(({ kind }) => kind !== 'verdict' && kind !== 'finding');
    const history = entriesAbout(done, parseSubject(answer.subject));
    const explanation = { ...answer, caveat: caveat || undefined, recorded: { runId, at, davitVersion }, history };
    const isWhole = hasPods || subject.kind === 'group' || subject.kind === 'pod';
    return { knows: isWhole ? 'All' : 'Little', explanation, placed: placedPodsOf(explanation, input.snapshot) };
  } catch (error) {
    if (!(error instanceof UnknownSubject)) throw error;
    const isAlwaysRead = ['node', 'group', 'provisioningrequest'].includes(subject.kind);
    return { knows: hasPods || isAlwaysRead ? 'Absent' : 'Nothing' };
  }
}

/** The last answer for a subject that is gone, led by its closing record if that tells of its end. */
export function asGone(last: Explanation, entries: readonly PastEntry[]): Explanation {
  const { kind, name } = parseSubject(last.subject);
  const end = entries.findLast(({ closing }) => closing?.kind === 'Node' || closing?.reason === 'Deleted');
  // A name can be used again, so an end long before the last sighting was that of a namesake.
  const isOwn =
    end !== undefined &&
    !isWorkload(kind) &&
    kind !== 'group' &&
    Date.parse(last.now) - Date.parse(end.at) < LONGEST_SILENCE;
  const gone = isWorkload(kind) ? 'is gone, or has no pod left' : 'is gone';
  return {
    ...last,
    conclusion: sentences(`${titleOf(kind)} ${name} ${gone}.`, isOwn && end.message),
    reason: isOwn ? end.reason : last.reason,
    until: undefined,
    gone: { lastConclusion: last.recorded && last.conclusion },
    history: entries,
  };
}
