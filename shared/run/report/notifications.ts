import type { Outcome } from '../../model/plan.ts';
import { harmless } from '../../model/text.ts';
import { foundGone, toldOutcomes } from '../closings/telling.ts';
import { type FinishedRun, findingFact, ownFindings } from './finished-run.ts';
import type { Journal } from './journal.ts';
import { failureSentence, sentenceOf } from './sentences.ts';

const MOST_LINES = 20;
const NOTIFIED: readonly Outcome['action'][] = ['grow', 'launch', 'remove', 'reap'];

export const notificationText = (cluster: string | undefined, lines: readonly string[]): string =>
  [cluster ? `Davit, cluster ${cluster}:` : 'Davit:', ...lines].map(harmless).join('\n');

/** One message for all that was scaled, reaped or newly failed in this run, or none. */
export function notificationOf(run: FinishedRun, journal: Journal): string | undefined {
  const outcomes = toldOutcomes(run);
  const lines = [
    ...outcomes
      .filter(({ action, status, subject }) => status === 'Failed' && journal.isNews(`notify ${action} ${subject}`))
      .map(failureSentence),
    ...ownFindings(run)
      .filter(
        (finding) =>
          (finding.severity === 'error' || finding.reason === 'GroupBackedOff') &&
          journal.isNews(`notify ${findingFact(finding)}`, { repeatAfter: Number.POSITIVE_INFINITY }),
      )
      .map(sentenceOf),
    ...outcomes
      .filter(({ action, status }) => status === 'Done' && NOTIFIED.includes(action))
      .map(({ message }) => message),
    ...foundGone(run).map(({ message }) => message),
  ];
  if (lines.length === 0) return undefined;
  const rest = lines.length > MOST_LINES ? [`And ${lines.length - MOST_LINES} more.`] : [];
  return notificationText(run.settings.cluster, [...lines.slice(0, MOST_LINES), ...rest]);
}
