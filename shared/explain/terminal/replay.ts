import { listOf } from '../../model/text.ts';
import type { Replay } from '../history/replay.ts';
import { type Line, section } from './style.ts';
import { limited, namesOf, type View } from './view.ts';

function outcomeOf({ same, dropped, added, fields }: Replay): string {
  if (same) return 'The plan is the same as the recorded one.';
  if (dropped.length + added.length > 0) return 'The plan differs from the recorded one.';
  return `The plan makes the same changes as the recorded one. It differs in what it says of ${listOf(fields)}.`;
}

/** What goes above a plan that was made again. */
export function replayBlocks(replay: Replay | undefined, view: View): Line[][] {
  if (!replay) return [];
  const { runId, at, role, dryRun, dropped, added, verdicts, notes } = replay;
  const steps = (texts: readonly string[]): Line[] => limited(texts, view.most, 1, (text) => [{ text, indent: 1 }]);
  const changed = limited(verdicts, view.most, 1, ({ subjects, recorded = 'none', replayed = 'none', message }) => [
    { text: `${namesOf(subjects, view)}: ${replayed} in place of ${recorded}`, indent: 1 },
    ...(message ? [{ text: message, indent: 2 }] : []),
  ]);
  return [
    [
      { text: `Replay of the ${role}’s ${dryRun ? 'dry ' : ''}run ${runId}, at ${at}.`, tone: 'quiet' },
      { text: outcomeOf(replay), tone: replay.same ? 'good' : 'warning' },
      ...notes.map((text) => ({ text })),
    ],
    section('No longer planned', steps(dropped)),
    section('Newly planned', steps(added)),
    section('Verdicts that differ', changed),
  ];
}
