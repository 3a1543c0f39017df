import pLimit from 'p-limit';
import type { Outcome, Plan } from '../../model/plan.ts';
import { type Acting, outcomeOf } from './acting.ts';
import { answer } from './answering.ts';
import { findMiscount } from './counting.ts';
import { forget } from './forgetting.ts';
import { launch } from './launching.ts';
import { label, mark, restore, unmark } from './marking.ts';
import { noteRemovals } from './noting.ts';
import { reap } from './reaping.ts';
import { remove } from './removing.ts';
import { grow, unprotect, withdraw } from './resizing.ts';
import { unsurge } from './surging.ts';

const SIDE_BY_SIDE = 10;

/**
 * Carries a plan out, what pods wait for first. It decides nothing; each step only checks again.
 * It stops after the growth if `plansAgain` says so of that.
 */
export async function act(
  plan: Plan,
  given: Omit<Acting, 'nodes' | 'signal' | 'plannedAt'>,
  plansAgain?: (grown: readonly Outcome[]) => boolean,
): Promise<Outcome[]> {
  const nodes = new Map(given.snapshot.nodes.map((node) => [node.name, node]));
  const acting = { ...given, nodes, signal: given.lease.signal, plannedAt: Date.parse(plan.now) };
  const limit = pLimit(SIDE_BY_SIDE);
  const each = <Entry>(
    entries: readonly Entry[],
    step: (entry: Entry, acting: Acting) => Promise<Outcome>,
  ): Promise<Outcome[]> => limit.map(entries, (entry) => step(entry, acting));
  const byGroup = async <Entry extends { group: string }>(
    entries: readonly Entry[],
    step: (group: string, entries: readonly Entry[], acting: Acting) => Promise<Outcome[]>,
  ): Promise<Outcome[]> =>
    (
      await limit.map(
        Map.groupBy(entries, ({ group }) => group),
        ([group, own]) => step(group, own, acting),
      )
    ).flat();

  const launches = plan.launch.map((entry) => ({ ...entry, group: entry.pool }));
  const miscount = await findMiscount(plan, acting);
  const skipped = (action: 'grow' | 'launch', entries: readonly { group: string }[]): Outcome[] =>
    Array.from(new Set(entries.map(({ group }) => group)), (group) =>
      outcomeOf({ action, subject: group, group }, miscount),
    );
  const grown = miscount
    ? [...skipped('grow', plan.grow), ...skipped('launch', launches)]
    : [...(await each(plan.grow, grow)), ...(await byGroup(launches, launch))];
  if (plansAgain?.(grown)) return grown;
  const beforeRemovals = [
    ...grown,
    ...(await each(plan.label, label)),
    // While the taint is on, every run reads the node's pods, and so finds a surge that a killed one left.
    ...(await each(plan.unsurge, unsurge)),
    ...(await each(plan.restore, restore)),
    ...(await each(plan.unmark, unmark)),
    ...(await each(plan.answer, answer)),
    ...(await each(plan.withdraw, withdraw)),
    ...(await each(plan.unprotect, unprotect)),
  ];
  await noteRemovals(plan, acting);
  return [
    ...beforeRemovals,
    ...(await byGroup(plan.remove, remove)),
    ...(await byGroup(plan.reap, reap)),
    ...(await each(plan.forget, forget)),
    ...(await each(plan.mark, mark)),
  ];
}
