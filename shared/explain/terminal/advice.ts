import { count } from '../../model/text.ts';
import type { Advice } from '../advice/advice.ts';
import type { AdviceReport } from '../advice/advise.ts';
import type { SettingsOrigin } from '../why/explanation.ts';
import { type Line, renderBlocks, section } from './style.ts';
import { originLines } from './verdicts.ts';
import { type ListOptions, limited, viewOf } from './view.ts';

const amount = (monthly: number, { currency }: AdviceReport): string => `${monthly.toFixed(2)} ${currency} a month`;

function headLines(report: AdviceReport): Line[] {
  const { advice, monthlyCost } = report;
  if (!monthlyCost) return [{ text: 'No advice can be given.', tone: 'heading' }];
  const { now, settled } = monthlyCost;
  const later = settled === now ? '' : `, and will settle at ${amount(settled, report)} by itself`;
  const found =
    advice.length > 0
      ? `${count(advice.length, 'change')} would save money.`
      : 'Davit found nothing that would save money.';
  return [{ text: found, tone: 'heading' }, { text: `The cluster costs ${amount(now, report)}${later}.` }];
}

function adviceLines(
  { subject, message, fix, command, monthlySaving, isEstimate }: Advice,
  report: AdviceReport,
): Line[] {
  // A command has its own line, which is never wrapped.
  const words = command ? fix.slice(0, -command.length).trimEnd() : fix;
  return [
    { text: `${isEstimate ? 'About ' : ''}${amount(monthlySaving, report)}: ${subject}`, indent: 1, tone: 'good' },
    { text: message, indent: 2 },
    { text: `Fix: ${words}`, indent: 2, tone: 'fix' },
    ...(command ? [{ text: command, indent: 3, unbroken: true }] : []),
  ];
}

export function renderAdvice(report: AdviceReport, options: ListOptions & { origin?: SettingsOrigin } = {}): string {
  const { most } = viewOf(report.now, options);
  const blocks = [
    headLines(report),
    section(
      'Advice',
      limited(report.advice, most, 1, (advice) => adviceLines(advice, report)),
    ),
    section(
      'Notes',
      report.notes.map((text) => ({ text, indent: 1 })),
    ),
    originLines(options.origin),
  ];
  return renderBlocks(blocks, options);
}
