import * as z from 'zod';
import {
  expectation,
  figure,
  flag,
  instantOf,
  labels,
  listOf,
  name,
  quantities,
  resourcesOf,
  size,
  text,
  time,
} from '../kubernetes/objects/fields.ts';
import { nodeShapeSchema, toNodeShape } from '../kubernetes/objects/node.ts';
import { DEVICE_HINT_FORM, parseDeviceHint } from '../model/device-hint.ts';
import { type DeviceSet, MOST_DEVICES } from '../model/devices.ts';
import { MOST_GROUP_SIZE } from '../model/limits.ts';
import { type DeclaredShape, FAILURE_REASONS, HOLD_REASONS, instanceKey, type NodeGroup } from '../model/node-group.ts';
import { CAPACITY_TYPES } from '../model/offering.ts';
import { formatAmount, type Resources } from '../model/quantity.ts';
import { FINDING_REASONS, type FindingReason } from '../model/reasons/findings.ts';
import type { Instant } from '../model/time.ts';

/** Null is as absent. */
export const maybe = <Value>(schema: z.ZodType<Value>) =>
  schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();

const offeringFields = { type: maybe(name), zone: maybe(name), capacityType: maybe(z.enum(CAPACITY_TYPES)) };

const instance = z.strictObject({
  providerID: name,
  state: z.enum(['Starting', 'Running', 'Stopping', 'Parked']),
  createdAt: maybe(time),
  ...offeringFields,
  hourlyPrice: maybe(figure),
  token: maybe(text),
  launchConfig: maybe(text),
  protected: maybe(flag),
  kept: maybe(flag),
});

const failure = z.strictObject({ at: time, reason: z.enum(FAILURE_REASONS), message: maybe(text), ...offeringFields });

const hold = z.strictObject({
  reason: z.enum(HOLD_REASONS),
  blocks: z.enum(['grow', 'shrink', 'all']),
  message: text,
  fix: maybe(text),
});

const advice = z.strictObject({
  severity: z.enum(['info', 'warning', 'error']),
  reason: z.enum(Object.keys(FINDING_REASONS) as FindingReason[]),
  message: text,
  fix: maybe(text),
  until: maybe(time),
  group: maybe(text),
});

/** Refuses the second entry of a list with the same key. */
export const listedOnce =
  <Entry>(keyOf: (entry: Entry) => string, nameOf = keyOf) =>
  (listed: readonly Entry[], context: z.RefinementCtx): void => {
    const seen = new Set<string>();
    for (const [index, entry] of listed.entries()) {
      if (seen.has(keyOf(entry)))
        context.addIssue({ code: 'custom', path: [index], message: `repeats ${nameOf(entry)}; list it once` });
      seen.add(keyOf(entry));
    }
  };

const idOf = ({ providerID }: z.infer<typeof instance>): string => String(providerID);
const instances = z.array(instance).superRefine(listedOnce((vm) => instanceKey(idOf(vm)), idOf));

const groupSize = size.refine((vms) => vms <= MOST_GROUP_SIZE, `is above the limit of ${MOST_GROUP_SIZE} VMs`);

const attribute = z.union([z.string(), z.int(), z.boolean(), z.strictObject({ version: text })], {
  error: 'expected text, a whole number, true, false or {version: 1.2.3}',
});

const deviceSet = z.strictObject({
  driver: name,
  count: size.refine((count) => count <= MOST_DEVICES, `is above the limit of ${MOST_DEVICES} devices`),
  attributes: maybe(z.record(z.string(), attribute)).transform((given) => given ?? {}),
  capacity: quantities.transform((given) => given ?? {}),
});

/** A list, or the line that the hint would hold. */
export const devices: z.ZodType<readonly DeviceSet[]> = z.preprocess((given, { issues }) => {
  const sets = typeof given === 'string' ? parseDeviceHint(given) : given;
  if (!sets) issues.push({ code: 'custom', input: given, message: expectation(DEVICE_HINT_FORM, given) });
  return sets;
}, z.array(deviceSet));

export const template = z.strictObject({
  ...nodeShapeSchema.shape,
  apiVersion: maybe(text),
  kind: maybe(text),
  staticRequests: quantities,
  devices: maybe(devices),
});

export const toTemplate = ({ staticRequests, devices, ...shape }: z.infer<typeof template>): DeclaredShape => ({
  ...toNodeShape(shape),
  ...(devices && { devices }),
  ...(staticRequests && { staticRequests: resourcesOf(staticRequests) }),
});

const spec = z
  .strictObject({
    minSize: groupSize,
    maxSize: maybe(size),
    targetSize: groupSize,
    managed: maybe(flag),
    controlPlane: maybe(flag),
    zones: maybe(z.array(name)),
    choosesZone: maybe(flag),
    retriesOtherZones: maybe(flag),
    launchConfig: maybe(text),
    hourlyPrice: maybe(figure),
    quotaUse: maybe(z.record(z.string(), figure)),
    options: labels,
    replacesByRegrowing: maybe(flag),
    template: maybe(template),
  })
  .refine(({ minSize, maxSize = minSize }) => minSize <= maxSize, {
    path: ['minSize'],
    error: 'is above maxSize; lower it, or raise maxSize',
  });

export const status = z.strictObject({
  instances: maybe(instances),
  failures: listOf(failure),
  holds: listOf(hold),
  advice: listOf(advice),
  runningOperations: maybe(z.array(text)),
  revision: maybe(text),
});

export const nodeGroupSchema = z.object({ metadata: z.object({ name }), spec, status: maybe(status) });

export function fromStatus(written: z.infer<typeof status> | undefined): Pick<NodeGroup, keyof typeof status.shape> {
  return {
    instances: (written?.instances ?? []).map((vm) => ({ ...vm, createdAt: instantOf(vm.createdAt) })),
    failures: (written?.failures ?? []).map((each) => ({
      ...each,
      at: Date.parse(each.at),
      message: each.message ?? '',
    })),
    holds: written?.holds ?? [],
    advice: written?.advice ?? [],
    runningOperations: written?.runningOperations,
    revision: written?.revision,
  };
}

export function toNodeGroup({ metadata, spec, status }: z.infer<typeof nodeGroupSchema>): NodeGroup {
  return {
    name: metadata.name,
    ...spec,
    managed: spec.managed ?? true,
    template: spec.template && toTemplate(spec.template),
    quotaUse: spec.quotaUse ?? {},
    options: spec.options ?? {},
    ...fromStatus(status),
  };
}

/** To the millisecond, so that a replay sees the same waits. */
export const writeInstant = (instant: Instant): string => new Date(instant).toISOString().replace('.000Z', 'Z');

export const writeResources = (resources: Resources): object =>
  Object.fromEntries(Object.entries(resources).map(([resource, amount]) => [resource, formatAmount(resource, amount)]));

const writeTemplate = (shape: DeclaredShape): object => ({
  metadata: { labels: shape.labels },
  spec: { taints: shape.taints },
  status: {
    allocatable: writeResources(shape.allocatable),
    capacity: shape.capacity && writeResources(shape.capacity),
  },
  staticRequests: shape.staticRequests && writeResources(shape.staticRequests),
  devices: shape.devices,
});

/** The fields that a schema names, and none that a driver keeps beside them. */
export function fieldsOf(schema: z.ZodObject, value: object): object {
  return Object.fromEntries(Object.entries(value).filter(([key]) => Object.hasOwn(schema.shape, key)));
}

export const writeStatus = (group: NodeGroup): object => ({
  instances: group.instances.map((vm) => ({
    ...fieldsOf(instance, vm),
    createdAt: vm.createdAt === undefined ? undefined : writeInstant(vm.createdAt),
  })),
  failures: group.failures.map((each) => ({ ...fieldsOf(failure, each), at: writeInstant(each.at) })),
  holds: group.holds.map((each) => fieldsOf(hold, each)),
  advice: group.advice.map((each) => fieldsOf(advice, each)),
  runningOperations: group.runningOperations,
  revision: group.revision,
});

export function writeNodeGroup(group: NodeGroup): object {
  return {
    apiVersion: 'davit/v1',
    kind: 'NodeGroup',
    metadata: { name: group.name },
    spec: { ...fieldsOf(spec, group), template: group.template && writeTemplate(group.template) },
    status: writeStatus(group),
  };
}
