import { load } from 'js-yaml';
import * as z from 'zod';
import { excessIn, MOST_GROUP_SIZE, MOST_SIMULATED_PODS } from '../limits.ts';
import { TOLERATION_OPERATORS } from '../pod.ts';
import { parseThousandths } from '../quantity.ts';
import { nextTime } from '../window.ts';
import { between, integer, listed, parsed, text } from './values.ts';

// These keep their values as users write them, so that they can be shown and read back as they are.

/** A list of maps, or one map. A flag or a variable holds either as YAML or JSON. */
export function entries<Entry extends z.ZodType>(entry: Entry) {
  const unfold = (input: unknown, context: z.RefinementCtx): unknown => {
    if (typeof input !== 'string') return input;
    const value = input === 'none' ? [] : (attempted(() => load(input)) ?? input);
    const excess = excessIn(value, input.length);
    if (excess) context.addIssue({ code: 'custom', message: excess });
    return excess ? [] : value;
  };
  return z.preprocess((input, context) => [input].flat().flatMap((each) => unfold(each, context)), z.array(entry));
}

/** What cannot be read is left for the schema to refuse in its own words. */
function attempted(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const cron = parsed(
  (value) => (attempted(() => nextTime(value, 'UTC', 0)) ? value : undefined),
  'five cron fields that come round, such as "0 8 * * 1-5"',
);
const timezone = parsed(
  (value) => (attempted(() => new Intl.DateTimeFormat('en', { timeZone: value })) ? value : undefined),
  'a time zone such as Europe/Berlin',
);
const quantity = parsed(
  (value) => (parseThousandths(value) ? value : undefined),
  'a quantity above 0, such as 500m or 2Gi',
);
const label = parsed((value) => value, 'text');

const windowFields = { start: cron, end: cron, timezone: timezone.optional().transform((zone) => zone ?? 'UTC') };
const opensAndCloses = [
  ({ start, end }: { start: string; end: string }): boolean => start !== end,
  'start and end must differ',
] as const;

export const window = z
  .strictObject(windowFields, { error: explain('{start: CRON, end: CRON, timezone: ZONE}') })
  .refine(...opensAndCloses);

export function explain(shape: string): (issue: z.core.$ZodRawIssue) => string {
  return (issue) =>
    `${issue.code === 'unrecognized_keys' ? `${issue.keys.join(', ')} is not known; ` : ''}expected ${shape}`;
}

const toleration = z.strictObject({
  key: label.default(''),
  operator: z.enum(TOLERATION_OPERATORS).default('Equal'),
  value: label.default(''),
  effect: z.enum(['', 'NoSchedule', 'PreferNoSchedule', 'NoExecute']).default(''),
});

const HEADROOM_SHAPES = '{pods: N, requests: {cpu: 2}}, {group: NAME, nodes: N} or {group: NAME, share: 0.2}';
const HEADROOM_FORMS = [/^(nodeSelector,)?pods,requests(,tolerations)?$/, /^group,(nodes|share)$/];

export const headroom = z
  .strictObject(
    {
      pods: integer(0, MOST_SIMULATED_PODS).optional(),
      requests: z.record(z.string(), quantity).optional(),
      nodeSelector: z.record(z.string(), label).optional(),
      tolerations: z.array(toleration).optional(),
      group: text.optional(),
      nodes: integer(0, MOST_GROUP_SIZE).optional(),
      share: between(0, 0.9).optional(),
    },
    { error: explain(HEADROOM_SHAPES) },
  )
  .refine(
    (entry) => HEADROOM_FORMS.some((form) => form.test(Object.keys(entry).sort().join())),
    `expected ${HEADROOM_SHAPES}`,
  );

/** In a schedule's `sleep`, every managed group. */
export const ALL_GROUPS = 'all';

export const schedule = z
  .strictObject(
    {
      ...windowFields,
      'min-size': z.record(z.string(), integer(0, MOST_GROUP_SIZE)).optional(),
      headroom: entries(headroom).optional(),
      sleep: listed(text).optional(),
    },
    { error: explain('start, end and timezone, with min-size, headroom or sleep') },
  )
  .refine(...opensAndCloses)
  .refine(
    (entry) => entry['min-size'] ?? entry.headroom ?? entry.sleep,
    'a schedule needs min-size, headroom or sleep',
  );

const isFewEnough = (wanted: readonly Headroom[]): boolean =>
  wanted.reduce((sum, { pods = 0 }) => sum + pods, 0) <= MOST_SIMULATED_PODS;
const TOO_MANY = `expected headroom for at most ${MOST_SIMULATED_PODS} pods in all`;

export const headroomList = entries(headroom).refine(isFewEnough, TOO_MANY);
export const scheduleList = entries(schedule).refine(
  (schedules) => isFewEnough(schedules.flatMap((each) => each.headroom ?? [])),
  TOO_MANY,
);

export type Headroom = z.infer<typeof headroom>;
export type Schedule = z.infer<typeof schedule>;
