import { soundReads } from './01-sound-reads.ts';
import { nothingTwice } from './02-nothing-twice.ts';
import { onlyByName } from './03-only-by-name.ts';
import { drainedFirst } from './04-drained-first.ts';
import { removalsEnd } from './05-removals-end.ts';
import { carefulReaper } from './06-careful-reaper.ts';
import { limitsHold } from './07-limits-hold.ts';
import { troubleStaysLocal } from './08-trouble-stays-local.ts';
import { noLoops } from './09-no-loops.ts';
import { dryRunsWriteNothing } from './10-dry-runs.ts';
import { noticesKept } from './11-notices-kept.ts';
import { wholeGangs } from './12-whole-gangs.ts';

/**
 * In the order of docs/safety.md. A rule takes the trial and `breach(message, cause)`. It may listen to the world, and
 * returns hooks: `sent`, `arriving` and `served` for every call, `ended` for every run.
 */
export const RULES = [
  soundReads,
  nothingTwice,
  onlyByName,
  drainedFirst,
  removalsEnd,
  carefulReaper,
  limitsHold,
  troubleStaysLocal,
  noLoops,
  dryRunsWriteNothing,
  noticesKept,
  wholeGangs,
];
