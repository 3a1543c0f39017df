import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import { InputError } from '../model/errors.ts';
import { boolean } from '../model/settings/values.ts';

const requestSchema = z.strictObject({
  dryRun: boolean.optional(),
  why: z.string({ error: 'expected text such as "pod/NAMESPACE/NAME"' }).optional(),
  at: z.string({ error: 'expected text such as "2026-01-15T03:12:00Z" or "2h ago"' }).optional(),
  // `false` is refused, as it must not turn a question into a live run.
  doctor: boolean.refine((wanted) => wanted, 'expected true').optional(),
});
const FIELDS = Object.keys(requestSchema.shape);

/** What a person can ask of a function by invoking it. */
export type Request = z.infer<typeof requestSchema>;

/** A request that is answered in place of a run, and writes nothing. */
export type Question = { readonly why: string; readonly at?: string } | { readonly doctor: true };

export function questionIn({ why, at, doctor }: Request): Question | undefined {
  if (why !== undefined && doctor) throw new InputError('The event asks both why and doctor. Send one at a time.');
  if (why !== undefined) return { why, at };
  if (at !== undefined) throw new InputError('The event has at without why, and nothing was done. Send both.');
  return doctor ? { doctor } : undefined;
}

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys
      .map((key) => `the field ${JSON.stringify(key)} is unknown; did you mean "${closest(key, FIELDS)}"?`)
      .join(' ');
  }
  return issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}.` : 'it is not a JSON object.';
}

/** Strict, because a misspelt `dryRun` must never become a live run. */
export function readRequest(body: unknown): Request {
  const request = requestSchema.safeParse(body === '' ? {} : (body ?? {}));
  if (request.success) return request.data;
  const faults = request.error.issues.map(describeIssue).join(' ');
  throw new InputError(
    `The event is not understood, and nothing was done: ${faults} Send {} for a run, {"dryRun": true} for a plan, {"why": "pod/NAMESPACE/NAME"} or {"doctor": true}.`,
  );
}
