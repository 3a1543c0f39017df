import type { Outcome, PodVerdict, Verdict } from '../../model/plan.ts';
import { sentences, withFullStop } from '../../model/text.ts';

const MOST_GROUPS = 5;

export const sentenceOf = ({ message, until, fix }: Verdict<string>): string =>
  sentences(withFullStop(message), until && `Until ${until}.`, fix && `Fix: ${fix}`);

export const failureSentence = ({
  action,
  subject,
  message,
}: Pick<Outcome, 'action' | 'subject' | 'message'>): string => `Could not ${action} ${subject}: ${message}`;

/** The verdict with the reasons of its nearest groups, which are where the figures are. */
export function podSentence(verdict: PodVerdict): string {
  // The verdict itself names the groups that were chosen.
  const groups = verdict.groups
    .filter(({ reason }) => reason !== 'Chosen')
    .slice(0, MOST_GROUPS)
    .map((each) => `${each.group}: ${sentenceOf(each)}`);
  return [sentenceOf(verdict), ...groups].join(' ');
}

/** What must differ for a verdict to count as changed. Messages do not, as they hold running clocks. */
export const podFact = ({ reason, groups }: PodVerdict): string =>
  [reason, ...groups.slice(0, MOST_GROUPS).map((each) => `${each.group}=${each.reason}`)].join(' ');
