import * as z from 'zod';
import { DEVICE_HINT_FORM, parseDeviceHint } from '../device-hint.ts';
import { InputError } from '../errors.ts';
import { MOST_GROUP_SIZE } from '../limits.ts';
import { CAPACITY_TYPES } from '../offering.ts';
import { parseThousandths } from '../quantity.ts';
import {
  ARCH_LABEL,
  CAPACITY_TYPE_LABEL,
  HOSTNAME_LABEL,
  INSTANCE_TYPE_LABEL,
  KARPENTER_POOL_LABEL,
  OS_LABEL,
  POOL_LABEL,
  REGION_LABEL,
  UNREGISTERED_TAINT,
  ZONE_ID_LABEL,
  ZONE_LABEL,
} from '../well-known.ts';
import { setting } from './setting.ts';
import { entries, explain } from './structured.ts';
import { between, boolean, integer, listed, oneOf, parsed, text } from './values.ts';

/** What Karpenter tells of an instance type, each under the label `karpenter.k8s.aws/instance-TRAIT`. */
export const INSTANCE_TRAITS = [
  'category',
  'family',
  'generation',
  'size',
  'cpu',
  'cpu-manufacturer',
  'cpu-sustained-clock-speed-mhz',
  'memory',
  'hypervisor',
  'encryption-in-transit-supported',
  'local-nvme',
  'network-bandwidth',
  'ebs-bandwidth',
  'gpu-name',
  'gpu-manufacturer',
  'gpu-count',
  'gpu-memory',
  'accelerator-name',
  'accelerator-manufacturer',
  'accelerator-count',
] as const;

export const traitLabel = (trait: string): string => `karpenter.k8s.aws/instance-${trait}`;

/** The labels that Davit works out for each offering. */
export const OFFERING_LABELS: readonly string[] = [
  ...[OS_LABEL, ARCH_LABEL, REGION_LABEL, ZONE_LABEL, ZONE_ID_LABEL, INSTANCE_TYPE_LABEL],
  ...[CAPACITY_TYPE_LABEL, KARPENTER_POOL_LABEL, POOL_LABEL],
  ...INSTANCE_TRAITS.map(traitLabel),
];

const NAME = String.raw`[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?`;
const DNS_PART = '[a-z0-9]([a-z0-9-]*[a-z0-9])?';
const LABEL_KEY = new RegExp(String.raw`^((?=[^/]{1,253}/)${DNS_PART}(\.${DNS_PART})*/)?${NAME}$`);
const NAME_RULE = 'at most 63 letters, digits, dashes, dots and underscores, with a letter or digit at each end';
const TEMPLATE = /^(lt-\w+)(?::([1-9]\d*|\$Latest|\$Default))?$/;

const matching = (pattern: RegExp, expected: string) =>
  parsed((value) => (pattern.test(value) ? value : undefined), expected);

const labelKey = matching(LABEL_KEY, 'a label key, such as example.com/team');
const labelValue = matching(new RegExp(`^(${NAME})?$`), `a label value: ${NAME_RULE}`);
const template = matching(TEMPLATE, 'a launch template’s id with an optional version, such as lt-0a1 or lt-0a1:7');

/** Reads an entry of `launch-templates`. */
export function templateOf(written: string): { id: string; version: string } {
  const [id = '', version = '$Default'] = written.split(':');
  return { id, version };
}

/** Turns a function that names a value's fault, if it has one, into a check. */
const faulting =
  <Value>(faultOf: (value: Value) => string | undefined) =>
  (value: Value, context: z.RefinementCtx): void => {
    const message = faultOf(value);
    if (message) context.addIssue({ code: 'custom', message });
  };

/** A record's own check of its keys would not say what is wrong with one. */
const byLabelKey = <Value extends z.ZodType>(value: Value) =>
  z
    .record(z.string(), value, { error: 'expected lines of the form "key: value"' })
    .superRefine(
      faulting((map) => Object.keys(map).flatMap((key) => labelKey.safeParse(key).error?.issues[0]?.message ?? [])[0]),
    );

/** A limit of 0 stops a pool from launching. */
const limit = parsed(
  (value) => (parseThousandths(value) === undefined ? undefined : value),
  'a quantity, such as 100 or 400Gi',
);

const CHOICES = new Map<string, readonly string[]>([
  [CAPACITY_TYPE_LABEL, CAPACITY_TYPES],
  [ARCH_LABEL, ['amd64', 'arm64']],
]);

function requirementFault({ key, operator, values }: z.infer<typeof requirement>): string | undefined {
  const expected = (what: string): string => `${key} ${operator}: expected ${what}`;
  if (operator.includes('Exist')) return values.length > 0 ? expected('no values') : undefined;
  if (!operator.endsWith('In')) return /^\d{1,15}$/.test(values.join()) ? undefined : expected('one whole number');
  if (values.length === 0) return expected('at least one value');
  const choices = CHOICES.get(key);
  const stray = choices && values.find((value) => !choices.includes(value));
  return stray === undefined ? undefined : expected(`values among ${choices?.join(', ')}, got "${stray}"`);
}

const requirement = z.strictObject(
  {
    key: labelKey,
    operator: oneOf('In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Gte', 'Lte'),
    values: listed(labelValue).default([]),
  },
  { error: explain('{key: LABEL, operator: In, values: [...]}') },
);

const taint = z.strictObject(
  { key: labelKey, value: labelValue.default(''), effect: oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute') },
  { error: explain('{key: KEY, value: VALUE, effect: NoSchedule}') },
);

const TEMPLATES_SHAPE = '{amd64: ID}, {arm64: ID} or both';
const LIMITED = /^(cpu|memory|nodes|pods|ephemeral-storage)$|\//;

const pool = z.strictObject(
  {
    name: matching(new RegExp(`^${NAME}$`), `a name of ${NAME_RULE}`),
    'launch-templates': z
      .strictObject({ amd64: template.optional(), arm64: template.optional() }, { error: explain(TEMPLATES_SHAPE) })
      .refine(({ amd64, arm64 }) => amd64 ?? arm64, `expected ${TEMPLATES_SHAPE}`),
    subnets: z
      .preprocess((given) => given ?? [], listed(matching(/^subnet-\w+$/, 'a subnet’s id, such as subnet-0a1')))
      .refine((subnets) => subnets.length > 0, 'expected at least one subnet'),
    requirements: z.array(requirement.superRefine(faulting(requirementFault))).default([]),
    labels: byLabelKey(labelValue).default({}),
    taints: z.array(taint).default([]),
    limits: byLabelKey(limit).default({}),
    'max-pods': integer(1, 10_000).optional(),
    devices: parsed((value) => parseDeviceHint(value) && value, DEVICE_HINT_FORM).optional(),
  },
  {
    error: explain(
      'name, launch-templates and subnets, with requirements, labels, taints, limits, max-pods or devices',
    ),
  },
);

const repeatedIn = (names: readonly string[]): string | undefined =>
  names.find((name, index) => names.indexOf(name) < index);

function poolFault({ requirements, labels, taints, limits }: PoolSetting): string | undefined {
  const taken = Object.keys(labels).find((key) => OFFERING_LABELS.includes(key) || key === HOSTNAME_LABEL);
  if (taken) return `labels: ${taken} is set for each node; to choose by it, write a requirement`;
  const unknown = requirements.find(({ key }) => !OFFERING_LABELS.includes(key) && !Object.hasOwn(labels, key));
  if (unknown)
    return `requirements: no offering has the label ${unknown.key}; check its spelling, or set it under labels`;
  if (taints.some(({ key }) => key === UNREGISTERED_TAINT))
    return `taints: ${UNREGISTERED_TAINT} belongs in the launch template, and Davit removes it`;
  const twice = repeatedIn(taints.map(({ key, effect }) => `${key}:${effect}`));
  if (twice) return `taints: ${twice} is given twice`;
  const unlimited = Object.keys(limits).find((resource) => !LIMITED.test(resource));
  return (
    unlimited && `limits: ${unlimited} is not known; expected cpu, memory, nodes or a device such as nvidia.com/gpu`
  );
}

function poolsFault(pools: readonly PoolSetting[]): string | undefined {
  const twice = repeatedIn(pools.map(({ name }) => name));
  if (twice) return `two pools are named ${twice}`;
  const faulty = pools.find(poolFault);
  return faulty && `${faulty.name}: ${poolFault(faulty)}`;
}

/** What `pools` asks of other settings. A plan from files needs none of it, so only a live use checks this. */
export function checkPools(
  { pools, cluster }: { readonly pools: readonly PoolSetting[]; readonly cluster?: string },
  cloud: string,
): void {
  if (pools.length === 0) return;
  if (cloud !== 'aws') throw new InputError(`pools: work on AWS only, and the cloud is ${cloud}; use node groups`);
  if (!cluster) throw new InputError('pools: need the setting cluster, which goes into the tags of their VMs');
}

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
    'On AWS, choose the zone when scaling up a group that spans several. See [zones](pools.md).',
  ),
  pools: setting(
    entries(pool).superRefine(faulting(poolsFault)),
    [],
    'Launch templates, subnets, requirements and limits from which Davit may launch any instance type, on AWS. See [pools](pools.md).',
  ),
  prepaid: setting(
    entries(prepaid),
    [],
    'Capacity that is already paid for, which pools use first. Write `{type: m6a.xlarge, count: 4}` for a reservation, with an optional `zone`, or `{hourly: 2.5}` for a Savings Plan, at on-demand prices and with an optional `family`.',
  ),
};
