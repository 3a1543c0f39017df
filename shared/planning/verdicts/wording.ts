import { type GroupSize, nounFor } from '../../model/node-group.ts';
import type { Verdict } from '../../model/plan.ts';
import { formatInstant, type Instant } from '../../model/time.ts';
import type { Fleet } from '../state/fleet.ts';

/** A message and its fix. */
export type Words = readonly [message: string, fix?: string];

/** The words for each kind of blocker. A kind is its own reason code, unless its entry names another in front. */
export type Wording<Of extends { kind: string }, Reason extends string, Context = undefined> = {
  readonly [Kind in Of['kind']]: (
    blocker: Extract<Of, { kind: Kind }>,
    context: Context,
  ) => readonly [reason: Reason, words: Words] | (Kind extends Reason ? Words : never);
};

export type Named = Pick<GroupSize, 'name' | 'isPool'>;

/** `group workers` or `pool general`. */
export const mention = (group: Named): string => `${nounFor(group)} ${group.name}`;

/** The same, at the start of a sentence. */
export const asSubject = (group: Named): string => mention(group).replace(/^./, (letter) => letter.toUpperCase());

/** For a blocker that holds only the name. */
export const groupCalled = (name: string, { groups }: Fleet): Named =>
  groups.find((group) => group.name === name)?.cloud ?? { name };

export const timeOf = (until: Instant | undefined): string | undefined =>
  until === undefined ? undefined : formatInstant(until);

export function word<Of extends { kind: string; until?: Instant }, Reason extends string, Context>(
  wording: Wording<Of, Reason, Context>,
  blocker: Of,
  context: Context,
): Verdict<Reason> {
  const entry = wording[blocker.kind as Of['kind']](blocker as never, context) as Words | readonly [Reason, Words];
  const [reason, [message, fix]] = (Array.isArray(entry[1]) ? entry : [blocker.kind, entry]) as [Reason, Words];
  return { reason, message, fix, until: timeOf(blocker.until) };
}
