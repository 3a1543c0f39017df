import * as z from 'zod';
import { MOST_GROUP_SIZE } from '../limits.ts';
import { setting } from './setting.ts';
import { entries, explain, label, quantity } from './structured.ts';
import { between, boolean, integer, listed, oneOf, text } from './values.ts';

const requirement = z.strictObject(
  {
    key: text,
    operator: oneOf('In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Gte', 'Lte'),
    values: listed(label).default([]),
  },
  { error: explain('{key: LABEL, operator: In, values: [...]}') },
);

const taint = z.strictObject(
  { key: text, value: label.default(''), effect: oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute') },
  { error: explain('{key: KEY, value: VALUE, effect: NoSchedule}') },
);

const pool = z.strictObject(
  {
    name: text,
    'launch-templates': z.strictObject({ amd64: text.optional(), arm64: text.optional() }),
    subnets: listed(text),
    requirements: z.array(requirement).default([]),
    labels: z.record(z.string(), label).default({}),
    taints: z.array(taint).default([]),
    limits: z.record(z.string(), quantity).default({}),
  },
  { error: explain('name, launch-templates and subnets, with requirements, labels, taints or limits') },
);

const PREPAID_SHAPES = '{type: TYPE, count: N} with an optional zone, or {hourly: AMOUNT} with an optional family';
const PREPAID_FORMS = [/^count,type(,zone)?$/, /^(family,)?hourly$/];

const prepaid = z
  .strictObject(
    {
      type: text.optional(),
      zone: text.optional(),
      count: integer(0, MOST_GROUP_SIZE).optional(),
      family: text.optional(),
      hourly: between(0, 1e9).optional(),
    },
    { error: explain(PREPAID_SHAPES) },
  )
  .refine(
    (entry) => PREPAID_FORMS.some((form) => form.test(Object.keys(entry).sort().join())),
    `expected ${PREPAID_SHAPES}`,
  );

export type PoolSetting = z.infer<typeof pool>;
export type Prepaid = z.infer<typeof prepaid>;

export const POOL_SETTINGS = {
  'choose-zones': setting(
    boolean,
    false,
    'Name the zone when growing a group that spans several. See [zones](pools.md).',
  ),
  pools: setting(
    entries(pool),
    [],
    'Launch templates, subnets, requirements and limits from which Davit may launch any instance type, on AWS. See [pools](pools.md).',
  ),
  prepaid: setting(
    entries(prepaid),
    [],
    'What is already paid for, which pools use first: `{type: m6a.xlarge, count: 4}` for a reservation, with an optional `zone`, or `{hourly: 2.5}` for a Savings Plan, at on-demand prices and with an optional `family`.',
  ),
};
