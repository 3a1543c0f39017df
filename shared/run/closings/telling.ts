// What the log, the Events and the notifications take from a run's closing records.

import type { Closing } from '../../model/closing.ts';
import type { Outcome } from '../../model/plan.ts';
import { sentences } from '../../model/text.ts';
import type { FinishedRun } from '../report/finished-run.ts';

/** A closing record's node, VM or pods, without their kind. */
export const namesIn = ({ subject, others = [] }: Closing): string[] =>
  [subject, ...others].map((each) => each.slice(each.indexOf('/') + 1));

type Told = Outcome & { readonly closing?: Closing };

const stepOf = (closing: Closing): string =>
  `${closing.action} ${closing.action === 'reap' ? closing.providerID : namesIn(closing)[0]}`;

/** The run's outcomes. One that ends a removal has the words of its closing record, so that it is told once. */
export function toldOutcomes({ result, closings = [] }: FinishedRun): Told[] {
  if (result.outcomes.length === 0) return [];
  const byStep = new Map(closings.filter(({ action }) => action).map((closing) => [stepOf(closing), closing]));
  return result.outcomes.map((outcome) => {
    const { action, subject, status, message } = outcome;
    const closing = byStep.get(`${action} ${subject}`);
    if (closing) return { ...outcome, message: closing.message, closing };
    if (action !== 'remove' || status !== 'Done') return outcome;
    // The status is out of reach, so the closing record is a later run's.
    const cause = result.nodes.find(({ node }) => node === subject)?.cause;
    return { ...outcome, message: sentences(message, cause?.message) };
  });
}

/** The closing records of nodes and VMs that the run found gone. */
export const foundGone = ({ closings = [] }: FinishedRun): Closing[] =>
  closings.filter(({ kind, action }) => kind === 'Node' && !action);

export const endedSpells = ({ closings = [] }: FinishedRun): Closing[] =>
  closings.filter(({ kind }) => kind === 'PendingSpell');
