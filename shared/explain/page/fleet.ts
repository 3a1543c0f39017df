import type { GroupSummary, NodeVerdict, Plan } from '../../model/plan.ts';
import { compareText, money, percent } from '../../model/text.ts';
import { boundsOf, groupNotes, launchedIn } from '../summary.ts';
import { filterBar } from './document.ts';
import { html, type Markup, table } from './html.ts';
import { code, said } from './verdicts.ts';

const SHADES = 5;
const STATE_TONES = { needed: '', unneeded: 'warning', draining: 'bad', deleting: 'bad' };

const priceOf = (price: number | undefined): string => (price === undefined ? '–' : money(price));

function tile({ node, state, reason, utilization }: NodeVerdict): Markup {
  const shade = Math.min(SHADES - 1, Math.floor((utilization ?? 0) * SHADES));
  const title = `${node}: ${utilization === undefined ? '' : `${percent(utilization)} full, `}${reason}`;
  return html`<i class="tile shade-${shade} ${STATE_TONES[state]}" data-node="${node}" title="${title}"></i>`;
}

const tiles = (nodes: readonly NodeVerdict[] = []): Markup =>
  html`<div class="tiles">${nodes.toSorted((a, b) => (b.utilization ?? 0) - (a.utilization ?? 0)).map(tile)}</div>`;

function groupRow(summary: GroupSummary, nodes: readonly NodeVerdict[] | undefined, plan: Plan): Markup {
  const { group, targetSize, hourlyPrice } = summary;
  const resize = [...plan.grow, ...plan.withdraw].find((each) => each.group === group);
  const to = resize?.to ?? targetSize + launchedIn(plan, group);
  return html`<tr><th scope="row">${group}<small>${groupNotes(summary).join(', ')}</small></th>
    <td class="figure">${targetSize}${to === targetSize ? undefined : html` → <b>${to}</b>`}</td><td class="figure">${boundsOf(summary)}</td>
    <td class="figure">${priceOf(hourlyPrice)}</td><td class="wide">${tiles(nodes)}</td></tr>`;
}

/** Each group with a tile for each of its nodes. */
export function groupTable(plan: Plan): Markup {
  const nodesOf = Map.groupBy(plan.nodes, ({ group }) => group);
  const rows = plan.groups.map((summary) => groupRow(summary, nodesOf.get(summary.group), plan));
  const strays = nodesOf.get(undefined);
  if (strays)
    rows.push(
      html`<tr><th scope="row"><em>no group</em></th><td colspan="3"></td><td class="wide">${tiles(strays)}</td></tr>`,
    );
  const shades = Array.from({ length: SHADES }, (_, shade) => html`<i class="tile shade-${shade}"></i>`);
  return html`${table(['Group', '>Size', '>Bounds', '>Per node', 'Nodes, fullest first'], rows)}
    <p class="legend">empty ${shades} full <i class="tile shade-0 warning"></i> unneeded <i class="tile shade-0 bad"></i> being removed</p>`;
}

function nodeRow(verdict: NodeVerdict): Markup {
  const { node, group = '', state, utilization, hourlyCost, blockers } = verdict;
  const full = utilization !== undefined && html`<progress value="${utilization}"></progress> ${percent(utilization)}`;
  const reasons = blockers.map((blocker) => html`<p>${code(blocker.reason)} ${said(blocker)}</p>`);
  return html`<tr data-node="${node}"><th scope="row">${node} <small>${group}</small></th>
    <td class="full">${full}</td> <td>${code(state, STATE_TONES[state])}</td> <td class="figure">${priceOf(hourlyCost)}</td>
    <td class="wide">${reasons}</td></tr>`;
}

/** Nodes on their way out first, then the emptiest, which are the ones that people ask about. */
export function nodeTable(nodes: readonly NodeVerdict[]): Markup {
  const ordered = nodes.toSorted(
    (a, b) =>
      Number(a.state === 'needed') - Number(b.state === 'needed') ||
      (a.utilization ?? 0) - (b.utilization ?? 0) ||
      compareText(a.node, b.node),
  );
  return html`${filterBar('Filter the nodes', 'Filter by node, group, reason or pod')}
    ${table(['Node', 'Requested', 'State', '>Hourly', 'Why'], ordered.map(nodeRow))}`;
}
