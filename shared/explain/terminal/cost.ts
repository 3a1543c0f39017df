import type { Plan } from '../../model/plan.ts';
import { keptRows, keptSentences, recoverableText } from '../cost/kept.ts';
import { comparisonSentences, costSentences } from '../cost/sentences.ts';
import type { WhatIf } from '../what-if/what-if.ts';
import { type Line, table } from './style.ts';
import { limited, type View } from './view.ts';

export function costLines(plan: Plan, view: View): Line[] {
  const { cost } = plan;
  if (!cost) return [];
  const rows = keptRows(cost).map((row) => [row.reason, `${row.nodes}`, recoverableText(row, cost)]);
  const blockers = rows.length > 0 ? table([['KEPT BY', 'NODES', 'RECOVERABLE A MONTH'], ...rows]) : [];
  return [
    ...costSentences(plan).map((text) => ({ text, indent: 1 })),
    ...limited(blockers, view.most + 1, 1, (row) => [row]),
    ...keptSentences(cost).map((text) => ({ text, indent: 1 })),
  ];
}

export function whatIfLines(whatIf: WhatIf | undefined, view: View): Line[] {
  if (!whatIf) return [];
  return [
    ...limited(whatIf.notes, view.most, 1, (text) => [{ text, indent: 1 }]),
    ...comparisonSentences(whatIf).map((text): Line => ({ text, indent: 1, tone: 'heading' })),
  ];
}
