// What a run did and which of its verdicts changed, as the entries of its summary.

import type { HistoryEntry } from '../../model/history.ts';
import type { Action, Outcome } from '../../model/plan.ts';
import { listOf, sentences, withFullStop } from '../../model/text.ts';
import { type FinishedRun, findingFact, longUnregisteredIn, ownFindings } from '../report/finished-run.ts';
import { intentionsOf } from '../report/intentions.ts';
import { failureSentence, podFact, podSentence, sentenceOf } from '../report/sentences.ts';
import type { Changes } from './changes.ts';

/** With more pending pods than this, each verdict is followed as a whole and not pod by pod. */
const MOST_PODS_FOLLOWED = 5000;

/** The kind of an action's subject, and the entry's reason. Marking shows in the node's verdict. */
const ACTION_ENTRIES: Record<Action, readonly [kind: string, reason: string]> = {
  grow: ['group', 'ScaleUp'],
  launch: ['group', 'ScaleUp'],
  label: ['node', 'Label'],
  withdraw: ['group', 'ScaleUpWithdrawn'],
  remove: ['node', 'ScaleDown'],
  restore: ['node', 'ScaleDownCancelled'],
  unsurge: ['pod', 'SurgeUndone'],
  reap: ['vm', 'Reap'],
  mark: ['node', 'Mark'],
  unmark: ['node', 'Unmark'],
  forget: ['node', 'DeleteNodeObject'],
  unprotect: ['group', 'Unprotect'],
  answer: ['provisioningrequest', 'Answer'],
};

const about = (kind: string, [first, ...rest]: readonly string[]): Pick<HistoryEntry, 'subject' | 'others'> => ({
  subject: `${kind}/${first}`,
  others: rest.length > 0 ? rest.map((name) => `${kind}/${name}`) : undefined,
});

function causeOf(action: Action, subject: string, { result }: FinishedRun): string | undefined {
  if (action === 'remove' || action === 'restore') {
    const verdict = result.nodes.find(({ node }) => node === subject);
    // Only the run that begins a drain has the figures behind it.
    return verdict && sentences(verdict.cause?.podsToMove !== undefined && verdict.cause.message, verdict.message);
  }
  if (action === 'reap') return result.instances.find(({ providerID }) => providerID === subject)?.message;
  if (action !== 'grow' && action !== 'launch') return undefined;
  const pods = result.pods
    .filter(({ reason, groups }) => reason === 'TriggeredGrowth' && groups.some(({ group }) => group === subject))
    .flatMap((verdict) => verdict.pods);
  if (pods.length > 0) return `It is for ${listOf(pods, 3)}.`;
  const ahead = result.findings.find(
    ({ reason, group, message }) => reason === 'BuyingAhead' && (group ? group === subject : message.includes(subject)),
  );
  return (ahead ?? result.nodes.find(({ reason, message }) => reason === 'Replacing' && message.includes(subject)))
    ?.message;
}

function actionEntries(run: FinishedRun, changes: Changes): HistoryEntry[] {
  const { result } = run;
  const steps: (Omit<Outcome, 'status'> & Partial<Outcome>)[] = result.dryRun
    ? intentionsOf(result).map(({ words, ...step }) => ({ ...step, message: `Dry run: would ${words}.` }))
    : result.outcomes.filter(({ action, status }) => action !== 'mark' || status === 'Failed');
  return steps.flatMap(({ action, subject, group, status, message }): HistoryEntry[] => {
    const [kind, reason] = ACTION_ENTRIES[action];
    const fact = status ? `${status} ${message.replace(/\d+/g, '')}` : message;
    if (status !== 'Done' && changes.note(`${action} ${subject}`, fact) === 'Same') return [];
    const said = status === 'Failed' ? failureSentence({ action, subject, message }) : message;
    const cause = causeOf(action, subject, run);
    const whole = sentences(withFullStop(said), cause !== undefined && !said.includes(cause) && cause);
    return [{ ...about(kind, [subject]), kind: 'action', reason, message: whole, group, action, status }];
  });
}

/** A removal that has its closing record is told once. */
function withClosings(actions: readonly HistoryEntry[], { closings = [] }: FinishedRun): HistoryEntry[] {
  const done = new Map(actions.filter(({ status }) => status === 'Done').map((entry) => [entry.subject, entry]));
  const merged = new Set<HistoryEntry | undefined>();
  const entries = closings.map((closing): HistoryEntry => {
    const { subject, others, reason, message, group, providerID } = closing;
    const step = providerID === undefined ? undefined : (done.get(subject) ?? done.get(`vm/${providerID}`));
    merged.add(step);
    const { action, status } = step ?? {};
    const figures = { ...closing, others: undefined, uids: undefined };
    return { subject, others, kind: 'closing', reason, message, group, action, status, closing: figures };
  });
  return [...actions.filter((entry) => !merged.has(entry)), ...entries];
}

function podEntries({ result, snapshot }: FinishedRun, changes: Changes): HistoryEntry[] {
  return result.pods.flatMap((verdict): HistoryEntry[] => {
    const isNews = (subject: string): boolean => changes.note(`pod/${subject}`, fact) !== 'Same';
    const fact = podFact(verdict);
    const oneByOne = snapshot.pendingPods.length <= MOST_PODS_FOLLOWED;
    const pods = oneByOne ? verdict.pods.filter(isNews) : isNews(verdict.pods.join()) ? verdict.pods : [];
    if (pods.length === 0) return [];
    return [{ ...about('pod', pods), kind: 'verdict', reason: verdict.reason, message: podSentence(verdict) }];
  });
}

function gangEntries({ result }: FinishedRun, changes: Changes): HistoryEntry[] {
  return result.gangs.flatMap(({ kind, gang, reason, message, groups: [miss] }): HistoryEntry[] => {
    const subject = `${kind.toLowerCase()}/${gang}`;
    if (changes.note(subject, `${reason} ${miss?.reason}`) === 'Same') return [];
    return [{ subject, kind: 'verdict', reason, message: sentences(message, miss?.message) }];
  });
}

function nodeEntries(
  { result, snapshot }: FinishedRun,
  changes: Changes,
  actions: readonly HistoryEntry[],
): HistoryEntry[] {
  const removals = new Map(actions.filter(({ action }) => action === 'remove').map((entry) => [entry.subject, entry]));
  const news = result.nodes.filter(({ node, state, reason, message }) => {
    // A node that has come or gone is a change even where it was not judged.
    changes.note(`present ${node}`, '');
    if (snapshot.workloads === 'NotRead' || reason === 'NotChecked') {
      changes.carryOver(`node/${node}`);
      return false;
    }
    const change = changes.note(`node/${node}`, `${state} ${reason}`);
    const removal = removals.get(`node/${node}`);
    // The entry of its removal says as much. A closing record does not name the pods that were evicted.
    if (removal?.message.includes(message) || removal?.closing?.podsToMove === 0) return false;
    return change === 'Changed' || (change === 'New' && reason !== 'Utilized');
  });
  const alike = Map.groupBy(news, (verdict) => `${verdict.group} ${sentenceOf(verdict)}`).values();
  return [...alike].flatMap(([first, ...rest]): HistoryEntry[] => {
    if (!first) return [];
    const names = [first, ...rest].map(({ node }) => node);
    const { reason, group } = first;
    return [{ ...about('node', names), kind: 'verdict', reason, message: sentenceOf(first), group }];
  });
}

function vmEntries({ result }: FinishedRun, changes: Changes): HistoryEntry[] {
  return longUnregisteredIn(result)
    .filter(({ providerID, reason }) => changes.note(`vm/${providerID}`, reason) !== 'Same')
    .map((verdict) => {
      const { providerID, reason, group } = verdict;
      return { subject: `vm/${providerID}`, kind: 'verdict', reason, message: sentenceOf(verdict), group };
    });
}

function findingEntries(run: FinishedRun, changes: Changes): HistoryEntry[] {
  return ownFindings(run)
    .filter((finding) => changes.note(findingFact(finding), '') !== 'Same')
    .map((finding) => {
      const { reason, group } = finding;
      const subject = group === undefined ? 'cluster' : `group/${group}`;
      return { subject, kind: 'finding', reason, message: sentenceOf(finding), group };
    });
}

export function entriesOf(run: FinishedRun, changes: Changes): HistoryEntry[] {
  const actions = withClosings(actionEntries(run, changes), run);
  const verdicts =
    run.role === 'scaler'
      ? [...gangEntries(run, changes), ...podEntries(run, changes), ...nodeEntries(run, changes, actions)]
      : vmEntries(run, changes);
  return [...findingEntries(run, changes), ...verdicts, ...actions, ...(run.differences ?? [])];
}
