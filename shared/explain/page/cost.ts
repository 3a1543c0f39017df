import type { Cost, Plan } from '../../model/plan.ts';
import { keptRows, keptSentences, recoverableText } from '../cost/kept.ts';
import { costSentences } from '../cost/sentences.ts';
import { html, type Markup, table } from './html.ts';

export function costPanel(plan: Plan, cost: Cost): Markup {
  const rows = keptRows(cost).map(
    (row) =>
      html`<tr><th scope="row"><button class="code" type="button" data-reason="${row.reason}">${row.reason}</button></th>
        <td class="figure">${row.nodes}</td><td class="figure">${recoverableText(row, cost)}</td>
        <td class="wide"><progress value="${row.recoverable ?? 0}" max="${cost.hourly || 1}"></progress></td></tr>`,
  );
  const titles = ['What keeps nodes', '>Nodes', '>Recoverable a month', 'Share of the cost'];
  const text = [...costSentences(plan), ...keptSentences(cost)].join(' ');
  return html`<article>${text}</article>${rows.length > 0 && table(titles, rows)}`;
}
