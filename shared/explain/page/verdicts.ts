import {
  type Finding,
  type GangVerdict,
  type GroupVerdict,
  type InstanceVerdict,
  lacksRoom,
  type PodVerdict,
  type Verdict,
} from '../../model/plan.ts';
import { count, listOf } from '../../model/text.ts';
import { isHelped, neediestFirst } from '../pending.ts';
import { gravestFirst } from '../summary.ts';
import { folded, html, type Markup } from './html.ts';

const MOST_CARDS = 8;
const MOST_NAMES = 3;

export const code = (reason: string, tone = ''): Markup => html`<span class="code ${tone}">${reason}</span>`;

export const said = ({ message, until, fix }: Verdict<string>): Markup =>
  html`${message}${until && html` <span class="until">Until ${until}</span>`}${fix && html`<span class="fix">${fix}</span>`}`;

function namesOf(pods: readonly string[]): Markup {
  if (pods.length <= MOST_NAMES) return html`<p class="names">${listOf(pods)}</p>`;
  return html`<details class="names"><summary>${listOf(pods, MOST_NAMES)}</summary>${pods.join(' ')}</details>`;
}

const missLine = (group: GroupVerdict): Markup =>
  html`<p class="miss"><b>${group.group}</b> ${code(group.reason)} ${said(group)}</p>`;

export function gangCards(verdicts: readonly GangVerdict[]): Markup {
  const cards = verdicts.map((verdict) => {
    const tone = lacksRoom(verdict) ? 'warning' : 'good';
    return html`<article class="${tone}"><h3>${verdict.gang} ${code(verdict.reason, tone)}</h3>
      <p>${said(verdict)}</p>${folded(verdict.groups.map(missLine), MOST_NAMES)}</article>`;
  });
  return folded(cards, MOST_CARDS);
}

function podCard(verdict: PodVerdict): Markup {
  const tone = isHelped(verdict) ? 'good' : 'warning';
  const groups = verdict.groups.filter(({ reason }) => reason !== 'Chosen').map(missLine);
  return html`<article class="${tone}"><h3>${count(verdict.pods.length, 'pod')} ${code(verdict.reason, tone)}</h3>
    ${namesOf(verdict.pods)}<p>${said(verdict)}</p>${folded(groups, MOST_NAMES)}</article>`;
}

export const podCards = (verdicts: readonly PodVerdict[]): Markup =>
  folded(neediestFirst(verdicts).map(podCard), MOST_CARDS);

const SEVERITY_TONES = { error: 'bad', warning: 'warning', info: '' };

export function findingCards(findings: readonly Finding[]): Markup {
  const cards = gravestFirst(findings).map((finding) => {
    const tone = SEVERITY_TONES[finding.severity];
    return html`<article class="${tone}"><h3>${finding.severity} ${code(finding.reason, tone)}</h3><p>${said(finding)}</p></article>`;
  });
  return folded(cards, MOST_CARDS);
}

export function instanceCards(instances: readonly InstanceVerdict[]): Markup {
  const cards = instances.map(
    (vm) =>
      html`<article><h3>${vm.group} ${code(vm.reason)}</h3><p class="names">${vm.providerID}</p><p>${said(vm)}</p></article>`,
  );
  return folded(cards, MOST_CARDS);
}
