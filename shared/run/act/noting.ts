import type { Plan } from '../../model/plan.ts';
import { SECOND } from '../../model/time.ts';
import { isLeaving } from '../../planning/state/health.ts';
import { notePlanned, REMOVALS_KEY, readNotes, writeNotes } from '../closings/removal-notes.ts';
import type { Acting } from './acting.ts';
import { plannedNode } from './nodes.ts';

const MOST_WAITING = 2 * SECOND;

/**
 * Stores the causes of new removals before they begin, so that a later run can close them if this one is killed.
 * No removal depends on it: if it fails, the report stores them, and warns if it cannot either.
 */
export async function noteRemovals(plan: Plan, acting: Acting): Promise<void> {
  const { cluster, clock } = acting;
  const beginsDrain = plan.remove.some(({ node }) => !isLeaving(plannedNode(node, acting)));
  if ((!beginsDrain && plan.reap.length + plan.forget.length === 0) || clock.now() > acting.lastStart) return;
  const signal = AbortSignal.any([acting.signal, clock.timeout(MOST_WAITING)]);
  const note = async (): Promise<void> => {
    const stored = await cluster.status.read(signal);
    const notes = readNotes(stored?.value[REMOVALS_KEY], cluster.now());
    notePlanned(notes, plan, acting);
    await cluster.status.write({ ...stored?.value, [REMOVALS_KEY]: writeNotes(notes) }, stored?.version, signal);
  };
  await note().catch(() => undefined);
}
