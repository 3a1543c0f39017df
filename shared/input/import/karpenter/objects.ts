// Karpenter's NodePools and EC2NodeClasses, as far as the import reads them. Other fields are kept, to be listed.
import * as z from 'zod';
import { check } from '../../../kubernetes/objects/faults.ts';
import { labels, listOf, name, quantities, size, text } from '../../../kubernetes/objects/fields.ts';
import { InputError } from '../../../model/errors.ts';
import { oneOf, parsed } from '../../../model/settings/values.ts';
import { HOUR, parseDuration } from '../../../model/time.ts';
import type { SourceDocument } from '../../parse.ts';
import { fieldOf, listIn } from '../manifest.ts';

export const NEVER = Number.POSITIVE_INFINITY;
export const DEFAULT_EXPIRY = 720 * HOUR;
export const REASONS = ['Empty', 'Underutilized', 'Drifted'] as const;

/** A key without a value is as absent, as it is to the API server. */
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((given) => given ?? {}, z.looseObject(shape));

const period = parsed(
  (value) => (value === 'Never' ? NEVER : parseDuration(value)),
  'a duration such as 30s or 720h, or Never',
).nullish();

const budget = z
  .strictObject({
    nodes: parsed((value) => /^(\d+|(\d{1,2}|100)%)$/.exec(value)?.[0], 'a count or a share such as 10%').nullish(),
    reasons: listOf(oneOf(...REASONS)),
    schedule: text.nullish(),
    duration: parsed((value) => parseDuration(value) || undefined, 'a duration such as 8h').nullish(),
  })
  .refine(({ schedule, duration }) => !schedule === !duration, 'give both schedule and duration, or neither');

const kubelet = section({ maxPods: size.nullish() });
const taints = listOf(z.object({ key: name, value: text.nullish(), effect: name }));
const requirement = z.strictObject({ key: name, operator: name, values: listOf(text), minValues: size.nullish() });

const nodePool = z.object({
  apiVersion: oneOf('karpenter.sh/v1', 'karpenter.sh/v1beta1'),
  metadata: z.object({ name }),
  spec: z.looseObject({
    limits: quantities,
    replicas: size.nullish(),
    // A misspelt field here would turn on what its author meant to turn off.
    disruption: z
      .strictObject({
        consolidationPolicy: oneOf('WhenEmpty', 'WhenEmptyOrUnderutilized', 'WhenUnderutilized', 'Balanced').nullish(),
        consolidateAfter: period,
        expireAfter: period,
        budgets: listOf(budget),
      })
      .nullish(),
    template: z.looseObject({
      metadata: section({ labels }),
      spec: z.looseObject({
        nodeClassRef: section({ name: text.nullish(), kind: text.nullish() }),
        requirements: listOf(requirement),
        taints,
        startupTaints: taints,
        expireAfter: period,
        kubelet,
      }),
    }),
  }),
});

const terms = listOf(z.object({ id: text.nullish(), tags: labels }));

const nodeClass = z.object({
  metadata: z.object({ name }),
  spec: section({ subnetSelectorTerms: terms, securityGroupSelectorTerms: terms, kubelet }),
  status: section({ subnets: listOf(z.object({ id: name })) }),
});

export type NodePool = z.infer<typeof nodePool>;
export type NodeClass = z.infer<typeof nodeClass>;
export type Budget = z.infer<typeof budget>;

/** A file's objects, out of any Lists. */
function objectsIn({ source, value }: SourceDocument): SourceDocument[] {
  const items = Array.isArray(value) ? value : listIn(value, 'items');
  return items.length > 0 ? items.flatMap((item) => objectsIn({ source, value: item })) : [{ source, value }];
}

const READ_KINDS = ['NodePool', 'EC2NodeClass'];
const kindOf = ({ value }: SourceDocument): string => String(fieldOf(value, 'kind') ?? '(none)');

/** Other projects have a kind called NodePool too. */
function isKarpenters(object: SourceDocument): boolean {
  const version = fieldOf(object.value, 'apiVersion');
  return version ? /^karpenter\./i.test(String(version)) : READ_KINDS.includes(kindOf(object));
}

export const karpenterIn = (documents: readonly SourceDocument[]): SourceDocument[] =>
  documents.flatMap(objectsIn).filter(isKarpenters);

const ofKind = (objects: readonly SourceDocument[], kind: string): SourceDocument[] =>
  objects.filter((object) => kindOf(object) === kind);

function read<Value>(objects: readonly SourceDocument[], kind: string, schema: z.ZodType<Value>): Value[] {
  const names = new Set<unknown>();
  return ofKind(objects, kind).map(({ source, value }) => {
    const called = fieldOf(value, 'metadata', 'name');
    const where = `${source}: ${typeof called === 'string' ? `${kind} ${called}` : kind}`;
    const checked = check(schema, value);
    if (checked.fault !== undefined) throw new InputError(`${where}: ${checked.fault}`);
    if (names.has(called)) throw new InputError(`${where}: is given twice; keep one`);
    names.add(called);
    return checked.value;
  });
}

/** `others` are the kinds that were not read. A NodeClaim is none of them, as it says nothing of what its user wants. */
export function readKarpenter(
  objects: readonly SourceDocument[],
  source: string,
): { pools: NodePool[]; classes: NodeClass[]; others: string[] } {
  const kinds = [...new Set(objects.map(kindOf))];
  if (kinds.includes('Provisioner'))
    throw new InputError(`${source}: holds a Provisioner; convert it to a NodePool first, with karpenter-convert`);
  if (!kinds.includes('NodePool')) {
    const advice = 'give the output of `kubectl get nodepools,ec2nodeclasses -o yaml`';
    throw new InputError(`${source}: no object has the kind NodePool, only ${kinds.join(', ')}; ${advice}`);
  }
  return {
    pools: read(objects, 'NodePool', nodePool),
    classes: read(objects, 'EC2NodeClass', nodeClass),
    others: kinds.filter((kind) => ![...READ_KINDS, 'NodeClaim'].includes(kind)),
  };
}
