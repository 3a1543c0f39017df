// What the status ConfigMap keeps of the pods that wait. Times are whole seconds, so that the phases add up.

import * as z from 'zod';
import { jsonBytes } from '../../model/text.ts';
import { LONGEST_DURATION, SECOND } from '../../model/time.ts';
import { readStored } from '../report/stored.ts';

export const SPELLS_KEY = 'pending-spells';

/** About 1,000 pods. */
const MOST_BYTES = 100_000;

const seconds = z
  .int()
  .nonnegative()
  .max(LONGEST_DURATION / SECOND);

const courseSchema = z.object({
  /** What the last run found the pods waiting for. */
  phase: z.string(),
  phases: z.array(z.tuple([z.string(), seconds])),
  group: z.string().optional(),
  obstacle: z.string().optional(),
  /** Set while only a list that may lag says that they have stopped waiting: for how long it has. */
  missingFor: seconds.optional(),
});

const storedSchema = z.object({
  at: seconds,
  /** When the oldest and the newest pod were created that were pending, but not unschedulable. */
  untried: z.tuple([z.number(), z.number()]).optional(),
  courses: z.array(
    courseSchema
      .extend({ pods: z.array(z.tuple([z.string(), z.string(), seconds])) })
      .optional()
      .catch(undefined),
  ),
});

/** How pods have waited since a run first saw them. Those that have waited alike share one. */
export type Course = z.infer<typeof courseSchema>;

export interface Spell {
  readonly id: string;
  readonly uid: string;
  /** How long it had waited when a run first saw it. */
  readonly lead: number;
  readonly course: Course;
}

export interface Spells extends Omit<z.infer<typeof storedSchema>, 'courses'> {
  readonly spells: readonly Spell[];
}

export function readSpells(text: string | undefined): Spells | undefined {
  const stored = readStored(text, storedSchema);
  if (!stored) return undefined;
  const spells = stored.courses
    .filter((each) => each !== undefined)
    .flatMap(({ pods, ...course }) => pods.map(([id, uid, lead]) => ({ id, uid, lead, course })));
  return { at: stored.at, untried: stored.untried, spells };
}

/** Keeps the first spells, as many as fit. */
export function writeSpells({ at, untried, spells }: Spells): string {
  const podsOf = new Map<Course, [string, string, number][]>();
  let bytes = 0;
  for (const { id, uid, lead, course } of spells) {
    const pods = podsOf.get(course) ?? [];
    const more = jsonBytes([id, uid, lead]) + 1 + (pods.length === 0 ? jsonBytes({ ...course, pods }) : 0);
    if (bytes + more > MOST_BYTES) break;
    bytes += more;
    pods.push([id, uid, lead]);
    podsOf.set(course, pods);
  }
  const courses = [...podsOf].map(([course, pods]) => ({ ...course, pods }));
  return courses.length > 0 || untried ? JSON.stringify({ at, untried, courses }) : '';
}
