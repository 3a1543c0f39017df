import type { Cost, KeptNodes } from '../../model/plan.ts';
import { sumOf } from '../../model/sum.ts';
import { difference, monthlyIn } from './money.ts';

/** The rows of the table of what keeps nodes, with the most to recover first. */
export const keptRows = ({ blockers }: Cost): KeptNodes[] =>
  blockers.toSorted((a, b) => (b.recoverable ?? 0) - (a.recoverable ?? 0));

export const recoverableText = ({ recoverable }: KeptNodes, { currency }: Cost): string =>
  recoverable === undefined ? '?' : monthlyIn(currency, recoverable);

/** What to know about that table. */
export function keptSentences({ blockers, recoverable: together, currency, unpricedNodes }: Cost): string[] {
  if (blockers.some(({ recoverable }) => recoverable === undefined))
    return ['`davit advise` works out what lifting these would save.'];
  const sum = sumOf(blockers, ({ recoverable = 0 }) => recoverable);
  if (blockers.length === 0 || together === undefined) return [];
  if (together === 0 && sum === 0)
    return [
      `Lifting these saves nothing${unpricedNodes > 0 ? ' that has a price' : ': the nodes are needed, or will go anyway'}.`,
    ];
  const all = `Lifting every blocker together saves ${monthlyIn(currency, together)} a month.`;
  return [...(difference(together, sum) === 0 ? [] : [all]), '`davit advise` says what to change.'];
}
