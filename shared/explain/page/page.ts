import type { Cost, Plan } from '../../model/plan.ts';
import { count, money } from '../../model/text.ts';
import { difference, monthly, monthlyIn } from '../cost/money.ts';
import { comparisonSentences } from '../cost/sentences.ts';
import { podCount, stuckCount } from '../pending.ts';
import { changeLines } from '../terminal/changes.ts';
import { type Circumstances, conclusionOf } from '../terminal/plan.ts';
import { viewOf } from '../terminal/view.ts';
import type { WhatIf } from '../what-if/what-if.ts';
import { costPanel } from './cost.ts';
import { documentOf, figure } from './document.ts';
import { groupTable, nodeTable } from './fleet.ts';
import { folded, html, type Markup, section } from './html.ts';
import { findingCards, gangCards, instanceCards, podCards } from './verdicts.ts';

const MOST_LINES = 8;

function costFigures(cost: Cost): Markup[] {
  const change = difference(cost.afterPlan, cost.hourly);
  const effect = change === 0 ? 'no change' : `${change < 0 ? 'saves' : 'adds'} ${monthly(Math.abs(change))} a month`;
  return [
    figure('Hourly cost', money(cost.hourly), `${monthlyIn(cost.currency, cost.hourly)} a month`),
    figure('After this plan', money(cost.afterPlan), effect, change < 0 ? 'good' : ''),
  ];
}

function figures(plan: Plan): Markup {
  const stuck = stuckCount(plan.pods);
  const spare = plan.nodes.filter(({ state }) => state !== 'needed').length;
  return html`<dl>${figure('Nodes', plan.nodes.length, `${count(plan.groups.length, 'group')}, ${spare} unneeded or leaving`)}
    ${figure('Pending pods', podCount(plan.pods), `${stuck} left without a node`, stuck > 0 ? 'warning' : '')}
    ${plan.cost && costFigures(plan.cost)}</dl>`;
}

const paragraphs = (texts: readonly string[]): Markup =>
  folded(
    texts.map((text) => html`<p>${text}</p>`),
    MOST_LINES,
  );

const whatIfCard = (whatIf: WhatIf): Markup =>
  html`<article>${paragraphs(whatIf.notes)}<p><b>${comparisonSentences(whatIf).join(' ')}</b></p></article>`;

function sections(plan: Plan, whatIf: WhatIf | undefined): Markup {
  const { findings, pods, groups, nodes, instances } = plan;
  const changes = changeLines(plan, viewOf(plan.now, { all: true })).map(({ text }) => text);
  return html`${whatIf && section('what-if', 'What if', whatIfCard(whatIf))}
    ${changes.length > 0 && section('changes', 'Changes', html`<article>${paragraphs(changes)}</article>`)}
    ${findings.length > 0 && section('findings', 'Findings', findingCards(findings))}
    ${plan.gangs.length > 0 && section('gangs', 'Gangs', gangCards(plan.gangs))}
    ${pods.length > 0 && section('pods', 'Pending pods', podCards(pods))}
    ${groups.length + nodes.length > 0 && section('groups', 'Groups', groupTable(plan))}
    ${plan.cost && section('cost', 'Cost', costPanel(plan, plan.cost))}
    ${instances.length > 0 && section('instances', 'VMs without a node', instanceCards(instances))}
    ${nodes.length > 0 && section('nodes', 'Nodes', nodeTable(nodes))}`;
}

/** A plan as one file that needs no network. */
export function renderPage(plan: Plan, { whatIf, origin, cluster }: Circumstances & { cluster?: string } = {}): string {
  const [headline, ...warnings] = conclusionOf(plan);
  const title = [whatIf ? 'Davit what-if' : 'Davit plan', cluster, plan.now].filter(Boolean).join(' · ');
  const header = html`<h1>${headline?.text}</h1>
    ${warnings.map(({ text, tone }) => html`<p class="${tone}">${text}</p>`)}${figures(plan)}`;
  return documentOf(title, header, sections(plan, whatIf), origin?.message);
}
