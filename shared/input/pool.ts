import * as z from 'zod';
import { figure, flag, labels, name, quantities, resourcesOf, text } from '../kubernetes/objects/fields.ts';
import { MOST_GROUP_SIZE } from '../model/limits.ts';
import { countsTowardTarget, type NodeGroup } from '../model/node-group.ts';
import { CAPACITY_TYPES, offeringKey, type PoolOffering } from '../model/offering.ts';
import {
  devices,
  fieldsOf,
  fromStatus,
  listedOnce,
  maybe,
  status,
  template,
  toTemplate,
  writeResources,
  writeStatus,
} from './node-group.ts';

const offering = z.strictObject({
  type: name,
  zone: name,
  capacityType: z.enum(CAPACITY_TYPES),
  hourlyPrice: maybe(figure),
  allocatable: quantities.refine((given) => !!given, 'is missing; give the cpu, memory and pods that a node offers'),
  capacity: quantities,
  devices: maybe(devices),
  labels,
  quotaUse: maybe(z.record(z.string(), figure)),
});

const spec = z.strictObject({
  managed: maybe(flag),
  limits: quantities,
  launchConfig: maybe(text),
  options: labels,
  template: maybe(template),
  offerings: z.array(offering).superRefine(listedOnce(offeringKey)),
});

export const poolSchema = z.object({ metadata: z.object({ name }), spec, status: maybe(status) });

const toOffering = ({ allocatable, capacity, labels, ...rest }: z.infer<typeof offering>): PoolOffering => ({
  ...rest,
  allocatable: resourcesOf(allocatable),
  capacity: capacity ? resourcesOf(capacity) : undefined,
  labels: labels ?? undefined,
});

export function toPool({ metadata, spec, status }: z.infer<typeof poolSchema>): NodeGroup {
  const found = fromStatus(status);
  return {
    name: metadata.name,
    isPool: true,
    managed: spec.managed ?? true,
    minSize: 0,
    maxSize: MOST_GROUP_SIZE,
    targetSize: found.instances.filter(countsTowardTarget).length,
    limits: resourcesOf(spec.limits),
    launchConfig: spec.launchConfig,
    template: spec.template ? toTemplate(spec.template) : { labels: {}, taints: [], allocatable: {} },
    offerings: spec.offerings.map((each) =>
      toOffering(spec.template?.devices ? { devices: spec.template.devices, ...each } : each),
    ),
    quotaUse: {},
    options: spec.options ?? {},
    ...found,
  };
}

const writeOffering = (each: PoolOffering): object => ({
  ...fieldsOf(offering, each),
  allocatable: writeResources(each.allocatable),
  capacity: each.capacity && writeResources(each.capacity),
});

export function writePool(pool: NodeGroup): object {
  const { limits = {}, template, offerings = [] } = pool;
  return {
    apiVersion: 'davit/v1',
    kind: 'Pool',
    metadata: { name: pool.name },
    spec: {
      ...fieldsOf(spec, pool),
      limits: writeResources(limits),
      template: template && { metadata: { labels: template.labels }, spec: { taints: template.taints } },
      offerings: offerings.map(writeOffering),
    },
    status: writeStatus(pool),
  };
}
