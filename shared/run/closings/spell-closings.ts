// The closing records of pending spells.

import type { Closing } from '../../model/closing.ts';
import { sumOf } from '../../model/sum.ts';
import { compareText, sentences } from '../../model/text.ts';
import type { Spell } from './spell-store.ts';
import { describePhases, describeSeconds, UNOBSERVED } from './waits.ts';

const ENDINGS = {
  Scheduled: 'Got a node',
  Deleted: 'Deleted',
  NoLongerPending: 'No longer pending',
};

export type Ending = keyof typeof ENDINGS;

export interface EndedSpell extends Spell {
  readonly ending: Ending;
}

interface Counted extends EndedSpell {
  readonly phases: readonly (readonly [string, number])[];
  readonly seconds: number;
}

function counted(spell: EndedSpell): Counted {
  const all = new Map([[UNOBSERVED, spell.lead]]);
  for (const [phase, seconds] of spell.course.phases) all.set(phase, (all.get(phase) ?? 0) + seconds);
  const phases = [...all].filter(([, seconds]) => seconds > 0);
  return { ...spell, phases, seconds: sumOf(phases, ([, seconds]) => seconds) };
}

/** Pods have waited alike if they waited for the same things, each for as long to the nearest minute. */
function likenessOf({ ending, course: { group, obstacle }, phases }: Counted): string {
  const minutes = phases.map(([phase, seconds]) => [phase, Math.round(seconds / 60)]).filter(([, each]) => each !== 0);
  return JSON.stringify([ending, group, obstacle, minutes]);
}

function closingOf(alike: readonly Counted[]): Closing {
  const pods = alike.toSorted((a, b) => b.seconds - a.seconds || compareText(a.id, b.id));
  const { id, ending, course, phases, seconds } = pods[0] as Counted;
  const whole = `${pods.at(-1)?.seconds === seconds ? '' : 'up to '}${describeSeconds(seconds)}`;
  return {
    kind: 'PendingSpell',
    subject: `pod/${id}`,
    others: pods.length > 1 ? pods.slice(1).map((each) => `pod/${each.id}`) : undefined,
    uids: pods.map(({ uid }) => uid),
    reason: ending,
    message: sentences(
      `${ENDINGS[ending]}, having waited ${whole}${phases.length > 0 ? `: ${describePhases(phases)}` : ''}.`,
      course.obstacle && `The last obstacle was: ${course.obstacle}`,
    ),
    group: course.group,
    seconds,
    phases: Object.fromEntries(phases),
  };
}

export const spellClosings = (ended: readonly EndedSpell[]): Closing[] =>
  [...Map.groupBy(ended.map(counted), likenessOf).values()].map(closingOf);
