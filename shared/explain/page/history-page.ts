import type { RunSummary } from '../../model/history.ts';
import { count, listOf, money, percent, sentences, truncate } from '../../model/text.ts';
import { formatDuration, HOUR, MINUTE } from '../../model/time.ts';
import { type Spending, type Stretch, stretchesOf } from '../history/course.ts';
import { type PastEntry, shortRunId, subjectsOf } from '../history/entries.ts';
import type { History } from '../history/listing.ts';
import { type Axis, chart, lane, type Mark, minuteOf, type Series, slotOf, timeLabels } from './charts.ts';
import { documentOf, figure, filterBar } from './document.ts';
import { html, type Markup, section, table } from './html.ts';
import { code } from './verdicts.ts';

/** With more, the page gets too large to open quickly or to attach to a ticket. */
const MOST_ROWS = 5000;
const MOST_CARDS = 5;
const MOST_NAMES = 100;

const LANES = {
  up: { title: 'Scale up', tone: 'up' },
  down: { title: 'Scale down', tone: 'good' },
  trouble: { title: 'Failures and findings', tone: 'bad' },
  difference: { title: 'Differences from the other autoscaler', tone: 'warning' },
  other: { title: 'Other actions', tone: '' },
};
type Lane = keyof typeof LANES;

/** A changed verdict and the end of a wait are no decisions, and have no mark. */
function laneOf({ kind, action, status, closing }: PastEntry): Lane | undefined {
  if (kind === 'difference') return 'difference';
  if (kind === 'finding' || status === 'Failed' || action === 'withdraw') return 'trouble';
  if (action === 'grow' || action === 'launch') return 'up';
  if (action === 'remove' || closing?.kind === 'Node') return 'down';
  return kind === 'action' ? 'other' : undefined;
}

interface Row {
  readonly entry: PastEntry;
  readonly id: string;
  readonly lane?: Lane;
  readonly slot: number;
}

/** Newest first. Where not all fit, verdicts go before decisions do. */
function rowsOf(entries: readonly PastEntry[], axis: Axis): Row[] {
  const all = entries
    .map((entry, index) => ({ entry, id: `e${index}`, lane: laneOf(entry), slot: slotOf(Date.parse(entry.at), axis) }))
    .reverse();
  const kept = new Set(all.toSorted((a, b) => Number(!a.lane) - Number(!b.lane)).slice(0, MOST_ROWS));
  return all.filter((row) => kept.has(row));
}

const markOf = (row: Row): string | undefined => row.lane && `${row.lane}-${row.slot}`;

function lanes(rows: readonly Row[], axis: Axis): Markup[] {
  return Object.entries(LANES).flatMap(([name, { title, tone }]) => {
    const own = rows.filter((row) => row.lane === name);
    const marks = [...Map.groupBy(own, ({ slot }) => slot)].map(([slot, set]): Mark => {
      const { entry, id } = set[0] as Row;
      const said = `${entry.at} ${entry.subject}: ${truncate(entry.message, 200)}`;
      return {
        slot,
        name: `${name}-${slot}`,
        target: id,
        title: sentences(said, set.length > 1 && `And ${set.length - 1} more.`),
      };
    });
    return own.length > 0 ? lane(title, count(own.length, 'entry', 'entries'), tone, marks, axis) : [];
  });
}

function charts({ spending }: History, stretches: readonly Stretch[], rows: readonly Row[], axis: Axis): Markup {
  const series: Series[] = [
    { title: 'Nodes', read: ({ nodes }) => nodes, write: String },
    {
      title: 'Hourly cost',
      read: ({ cost }) => (cost?.currency === spending?.currency ? cost?.hourly : undefined),
      write: (value) => `${money(value)} ${spending?.currency}`,
    },
    { title: 'Pending pods', read: ({ pendingPods }) => pendingPods, write: String },
  ];
  const legend = sentences(
    'Times are UTC, and each chart starts at 0. A mark leads to its sentences.',
    axis.gaps.length > 0 && 'Grey is a time without records.',
  );
  return html`<div class="panel charts">${series.map((each) => chart(each, stretches, axis))}${timeLabels(axis)}
    ${lanes(rows, axis)}${rows.some((row) => row.lane) && timeLabels(axis)}</div><p class="legend">${legend}</p>`;
}

function entryRow(row: Row): Markup {
  const { at, runId, subject, others, reason, message, group } = row.entry;
  const rest =
    others &&
    html`<details class="names"><summary>and ${others.length} more</summary>${listOf(others, MOST_NAMES)}</details>`;
  return html`<tr id="${row.id}" data-mark="${markOf(row)}"><td class="when">${at.slice(0, 19).replace('T', ' ')} <small>run ${shortRunId(runId)}</small></td>
    <th scope="row">${subject} <small>${!subject.startsWith('group/') && group}</small>${rest}</th>
    <td class="wide">${code(reason, row.lane && LANES[row.lane].tone)} ${message}</td></tr>`;
}

function entryTable(rows: readonly Row[], total: number): Markup {
  const cut = `This page holds ${rows.length} of ${total} entries: decisions first, and the latest first. A shorter time or a subject shows the rest.`;
  return html`${rows.length < total && html`<p>${cut}</p>`}${filterBar('Filter the entries', 'Filter by pod, node, group, reason or time')}
    ${table(['Time (UTC)', 'Subject', 'What happened, and why'], rows.map(entryRow))}`;
}

function differenceCards(rows: readonly Row[]): Markup {
  const byReason = Map.groupBy(rows, ({ entry }) => entry.reason);
  return html`${[...byReason].map(([reason, set]) => {
    const lines = set
      .slice(0, MOST_CARDS)
      .map(({ entry }) => html`<p class="miss"><b>${entry.at} ${subjectsOf(entry)[0]}</b> ${entry.message}</p>`);
    return html`<article class="warning"><h3>${count(set.length, 'time')} <button class="code warning" type="button" data-reason="${reason}">${reason}</button></h3>${lines}${set.length > MOST_CARDS && html`<small>These are the latest. A click on the reason lists them all.</small>`}</article>`;
  })}`;
}

const sum = (amount: number, { currency }: Spending): string => `${amount.toFixed(2)} ${currency}`;
const hoursOf = ({ hours }: Spending): string => formatDuration(Math.round((hours * HOUR) / MINUTE) * MINUTE);

function spendingCard(spending: Spending, isDry: boolean): Markup {
  const { spent, saved, peakHourly, unpricedNodes } = spending;
  const unpriced = unpricedNodes > 0 && `Up to ${count(unpricedNodes, 'node')} without a price are left out.`;
  return html`<article><p><b>Spent</b> is the hourly price of the VMs that each run found, taken to hold until the next run, over the ${hoursOf(spending)} that have records. It is not your bill: disks, traffic and discounts are not in it. ${unpriced}</p>
    <p><b>${isDry ? 'Below the peak' : 'Saved'}</b> compares that with a cluster of fixed size. Kept at its peak of ${money(peakHourly)} an hour, it would have cost ${sum(spent + saved, spending)}, which is ${sum(saved, spending)} more. One short peak raises this figure, and it does not say what another autoscaler would have saved. ${isDry && 'In a dry run Davit changes nothing, so none of it is then Davit’s doing.'}</p></article>`;
}

function figures({ entries, spending, gaps, runs }: History, isDry: boolean): Markup {
  const isDone = ({ status }: PastEntry): boolean => status === undefined || status === 'Done';
  const ups = entries.filter((entry) => laneOf(entry) === 'up' && isDone(entry)).length;
  // A cloud can give a name to several nodes in turn, while a trial can plan to remove the same node again.
  const removed = entries
    .filter((entry) => entry.action === 'remove' && isDone(entry))
    .map(({ subject, status, at }) => (status ? `${subject} ${at}` : subject));
  const share = spending && spending.saved > 0 ? `${percent(spending.saved / (spending.saved + spending.spent))} ` : '';
  const done = isDry ? 'planned or done' : 'done';
  return html`<dl>${spending && figure('Spent', sum(spending.spent, spending), `in ${hoursOf(spending)}`)}
    ${spending && figure(isDry ? 'Below the peak' : 'Saved', sum(spending.saved, spending), `${share}against staying at the peak`, isDry ? '' : 'good')}
    ${figure('Scale-ups', ups, done)}${figure('Nodes scaled down', new Set(removed).size, done)}
    ${figure('Recorded runs', runs, count(gaps.length, 'gap'), gaps.length > 0 ? 'warning' : '')}</dl>`;
}

/** The history as one file that needs no network. Its charts begin with the first run, or in an outage before it. */
export function renderHistoryPage(history: History, summaries: readonly RunSummary[]): string {
  const { subject, entries, gaps, spending, notes } = history;
  const stretches = stretchesOf(summaries);
  const beginsInGap = gaps.some((gap) => gap.from < history.since);
  const from = Date.parse((!beginsInGap && summaries[0]?.at) || history.since);
  const lastRun = Date.parse(summaries.at(-1)?.at ?? history.until);
  // A long silence at the end must not squeeze the records into a corner.
  const end = Math.min(Date.parse(gaps.at(-1)?.to ?? history.since), lastRun + (lastRun - from) / 4);
  const to = Math.max(from + MINUTE, lastRun, end);
  const axis = { from, to, gaps };
  const rows = rowsOf(entries, axis);
  const differences = rows.filter((row) => row.lane === 'difference');
  const dry = summaries.filter(({ dryRun }) => dryRun).length;
  const span = `${minuteOf(from)} to ${minuteOf(to)} UTC`;
  const header = html`<h1>What Davit ${dry > 0 && dry === summaries.length ? 'would have done' : 'did'}${subject && ` about ${subject}`}</h1>
    ${dry > 0 && html`<p class="warning">${dry} of ${count(summaries.length, 'run')} were dry runs. They changed nothing, and the charts show the cluster as it was.</p>`}
    ${notes.map((note) => html`<p>${note}</p>`)}${figures(history, dry > 0)}`;
  const main = html`${stretches.length > 0 && section('course', subject ? 'The whole cluster over time' : 'Over time', charts(history, stretches, rows, axis))}
    ${differences.length > 0 && section('differences', 'Where Davit would have acted otherwise', differenceCards(differences))}
    ${spending && section('cost', 'Spent and saved', spendingCard(spending, dry > 0))}
    ${rows.length > 0 && section('entries', 'Entries', entryTable(rows, entries.length))}`;
  return documentOf(`Davit history · ${span}`, header, main, '`davit replay RUN` makes a run’s plan again.');
}
