import type { Closing } from '../../model/closing.ts';
import type { FinishedRun, StatusData } from '../report/finished-run.ts';
import { REMOVALS_KEY } from './removal-notes.ts';
import { closeRemovals } from './removals.ts';
import { SPELLS_KEY } from './spell-store.ts';
import { closeSpells } from './spells.ts';

/** `earlier` is absent if the status could not be read. `kept` goes into the next status. */
export function closingsOf(
  run: FinishedRun,
  earlier: StatusData | undefined,
): { closings: Closing[]; kept: StatusData } {
  // What is open stays in the status, so a later run closes it. Closing it now would do so twice.
  if (!earlier) return { closings: [], kept: {} };
  const nodes = run.result.dryRun ? undefined : closeRemovals(run, earlier[REMOVALS_KEY]);
  const spells = run.role === 'scaler' ? closeSpells(run, earlier[SPELLS_KEY]) : undefined;
  return {
    closings: [...(nodes?.closings ?? []), ...(spells?.closings ?? [])],
    kept: { ...(nodes && { [REMOVALS_KEY]: nodes.text }), ...(spells && { [SPELLS_KEY]: spells.text }) },
  };
}
