import * as z from 'zod';
import type { CapacityBuffer, PodGroup, ProvisioningRequest } from '../../model/gangs.ts';
import type { Pod } from '../../model/pod.ts';
import {
  instantOf,
  labels,
  listOf,
  name,
  namespaceOf,
  onlyKeys,
  part,
  quantities,
  resourcesOf,
  size,
  text,
  time,
} from './fields.ts';
import { podSpecSchema, type WrittenPod } from './pod-schema.ts';

const metadata = z.object({ name, namespace: text.nullish() });
const idOf = (object: z.infer<typeof metadata>, own = object.name): string => `${namespaceOf(object)}/${own}`;

export const podTemplateSchema = z.object({
  metadata,
  template: z.object({ metadata: part({ labels }), spec: podSpecSchema }),
});

export const provisioningRequestSchema = z.object({
  metadata: metadata.extend({
    resourceVersion: text.nullish(),
    generation: size.nullish(),
    creationTimestamp: time.nullish(),
  }),
  spec: z.object({
    provisioningClassName: name,
    parameters: onlyKeys((key) => key === 'noRetry' || key === 'processorInstance'),
    podSets: z.array(z.object({ count: size, podTemplateRef: z.object({ name }) })),
  }),
  status: part({
    conditions: listOf(
      z.object({
        type: name,
        status: name,
        reason: text.nullish(),
        message: text.nullish(),
        lastTransitionTime: time.nullish(),
      }),
    ),
  }),
});

export const podGroupSchema = z.object({
  metadata,
  spec: part({ minMember: size.nullish() }),
  status: part({ succeeded: size.nullish() }),
});

export const capacityBufferSchema = z.object({
  metadata,
  spec: z.object({
    podTemplateRef: part({ name }),
    scalableRef: part({ kind: name, name }),
    replicas: size.nullish(),
    percentage: size.nullish(),
    limits: quantities,
    provisioningStrategy: text.nullish(),
  }),
});

/** The claim of an ephemeral volume is made with its pod, so a template's cannot be judged and is left out. */
export function toPodTemplate(written: z.infer<typeof podTemplateSchema>, toPod: (pod: WrittenPod) => Pod): Pod {
  const { metadata, spec } = written.template;
  const pod = toPod({
    metadata: { labels: metadata?.labels, annotations: undefined, ...written.metadata },
    spec: { ...spec, schedulingGates: undefined },
  });
  return { ...pod, claims: pod.claims.filter(({ ephemeral }) => !ephemeral) };
}

export function toProvisioningRequest(written: z.infer<typeof provisioningRequestSchema>): ProvisioningRequest {
  const { metadata, spec, status } = written;
  const createdAt = instantOf(metadata.creationTimestamp) ?? 0;
  return {
    id: idOf(metadata),
    namespace: namespaceOf(metadata),
    name: metadata.name,
    resourceVersion: metadata.resourceVersion ?? undefined,
    generation: metadata.generation ?? undefined,
    createdAt,
    className: spec.provisioningClassName,
    parameters: spec.parameters ?? {},
    podSets: spec.podSets.map(({ count, podTemplateRef }) => ({
      count,
      template: idOf(metadata, podTemplateRef.name),
    })),
    conditions: (status?.conditions ?? []).map((condition) => ({
      type: condition.type,
      // YAML reads an unquoted True as a boolean.
      status: condition.status.replace(/^[tf]/, (letter) => letter.toUpperCase()),
      reason: condition.reason ?? '',
      message: condition.message ?? '',
      since: instantOf(condition.lastTransitionTime) ?? createdAt,
    })),
  };
}

/** Only Volcano counts the members that have ended well. */
export const toPodGroup = (
  { metadata, spec, status }: z.infer<typeof podGroupSchema>,
  isVolcano: boolean,
): PodGroup => ({
  id: idOf(metadata),
  minMember: spec?.minMember ?? 0,
  succeeded: isVolcano ? (status?.succeeded ?? 0) : 0,
});

export function toCapacityBuffer({ metadata, spec }: z.infer<typeof capacityBufferSchema>): CapacityBuffer {
  const { podTemplateRef: template, scalableRef: scalable } = spec;
  const limits = Object.entries(spec.limits ?? {}).map(([key, value]) => [key.replace(/^requests\./, ''), value]);
  return {
    id: idOf(metadata),
    template: template ? idOf(metadata, template.name) : undefined,
    scalable: scalable ? { kind: scalable.kind, id: idOf(metadata, scalable.name) } : undefined,
    replicas: spec.replicas ?? undefined,
    percentage: spec.percentage ?? undefined,
    limits: resourcesOf(Object.fromEntries(limits)),
    strategy: spec.provisioningStrategy || undefined,
  };
}
