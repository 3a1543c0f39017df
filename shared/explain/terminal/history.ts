import { count } from '../../model/text.ts';
import { type PastEntry, shortRunId, subjectsOf } from '../history/entries.ts';
import { type History, headlineOf } from '../history/listing.ts';
import { type Line, renderBlocks } from './style.ts';
import { capped, type ListOptions, limited, type View, viewOf } from './view.ts';

const MOST_ENTRIES = 100;

function toneOf({ kind, status }: PastEntry): Line['tone'] {
  if (status === 'Failed') return 'bad';
  if (kind === 'finding' || kind === 'difference') return 'warning';
  return kind === 'verdict' ? undefined : 'heading';
}

export function entryLines(entry: PastEntry, indent: number, view: View): Line[] {
  const { at, reason, runId, message } = entry;
  const all = subjectsOf(entry);
  const shown = all.slice(0, capped(1, view));
  const subjects = shown.join(', ') + (all.length > shown.length ? ` and ${all.length - shown.length} more` : '');
  return [
    { text: `${at}  ${subjects}  ${reason}  (run ${shortRunId(runId)})`, indent, tone: toneOf(entry) },
    { text: message, indent: indent + 1 },
  ];
}

/** The latest entries, oldest first, so that the last line on the screen is the newest. */
export function renderHistory(history: History, options: ListOptions = {}): string {
  const { entries, gaps, notes, until } = history;
  const view = viewOf(until, options, MOST_ENTRIES);
  const shown = entries.slice(-view.most);
  const earlier = count(entries.length - shown.length, 'earlier entry', 'earlier entries');
  const blocks: Line[][] = [
    [{ text: headlineOf(history), tone: 'heading' }],
    shown.length < entries.length ? [{ text: `... ${earlier} (--all shows them)`, tone: 'quiet' }] : [],
    shown.flatMap((entry) => entryLines(entry, 0, view)),
    limited(gaps, capped(5, view), 0, ({ from, to }) => [
      { text: `The scaler recorded nothing between ${from} and ${to}.`, tone: 'warning' },
    ]),
    notes.map((text) => ({ text })),
  ];
  return renderBlocks(blocks, options);
}
