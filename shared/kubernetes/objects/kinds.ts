import * as z from 'zod';
import type { Undecodable } from '../../model/snapshot.ts';
import { priorityClassSchema, runtimeClassSchema } from './admission.ts';
import { budgetSchema } from './budget.ts';
import { daemonSetSchema } from './daemon-set.ts';
import { deploymentSchema } from './deployment.ts';
import { claimTemplateSchema, deviceClaimSchema, deviceClassSchema, sliceSchema } from './devices.ts';
import { check } from './faults.ts';
import { isMap, labels, name } from './fields.ts';
import { capacityBufferSchema, podGroupSchema, podTemplateSchema, provisioningRequestSchema } from './gangs.ts';
import { nodeSchema } from './node.ts';
import { podSchema } from './pod-schema.ts';
import { configMapSchema, leaseSchema, RIVAL_LEASES, USED_CONFIG_MAPS } from './signs.ts';
import { claimSchema, csiNodeSchema, storageClassSchema, volumeSchema } from './storage.ts';
import { webhookConfigurationSchema } from './webhook.ts';

const namespaceSchema = z.object({ metadata: z.object({ name, labels }) });
const webhooks = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  namespaced: false,
  schema: webhookConfigurationSchema,
};

/** Each schema is an allow-list: a field that it does not name is neither read nor printed. */
export const KINDS = {
  PriorityClass: { apiVersion: 'scheduling.k8s.io/v1', namespaced: false, schema: priorityClassSchema },
  RuntimeClass: { apiVersion: 'node.k8s.io/v1', namespaced: false, schema: runtimeClassSchema },
  Node: { apiVersion: 'v1', namespaced: false, schema: nodeSchema },
  Pod: { apiVersion: 'v1', namespaced: true, schema: podSchema },
  DaemonSet: { apiVersion: 'apps/v1', namespaced: true, schema: daemonSetSchema },
  Deployment: { apiVersion: 'apps/v1', namespaced: true, schema: deploymentSchema },
  PodDisruptionBudget: { apiVersion: 'policy/v1', namespaced: true, schema: budgetSchema },
  PersistentVolume: { apiVersion: 'v1', namespaced: false, schema: volumeSchema },
  PersistentVolumeClaim: { apiVersion: 'v1', namespaced: true, schema: claimSchema },
  StorageClass: { apiVersion: 'storage.k8s.io/v1', namespaced: false, schema: storageClassSchema },
  CSINode: { apiVersion: 'storage.k8s.io/v1', namespaced: false, schema: csiNodeSchema },
  DeviceClass: { apiVersion: 'resource.k8s.io/v1', namespaced: false, schema: deviceClassSchema },
  ResourceSlice: { apiVersion: 'resource.k8s.io/v1', namespaced: false, schema: sliceSchema },
  ResourceClaim: { apiVersion: 'resource.k8s.io/v1', namespaced: true, schema: deviceClaimSchema },
  ResourceClaimTemplate: { apiVersion: 'resource.k8s.io/v1', namespaced: true, schema: claimTemplateSchema },
  Namespace: { apiVersion: 'v1', namespaced: false, schema: namespaceSchema },
  ValidatingWebhookConfiguration: webhooks,
  MutatingWebhookConfiguration: webhooks,
  PodTemplate: { apiVersion: 'v1', namespaced: true, schema: podTemplateSchema },
  ProvisioningRequest: { apiVersion: 'autoscaling.x-k8s.io/v1', namespaced: true, schema: provisioningRequestSchema },
  CapacityBuffer: { apiVersion: 'autoscaling.x-k8s.io/v1beta1', namespaced: true, schema: capacityBufferSchema },
  PodGroup: { apiVersion: 'scheduling.volcano.sh/v1beta1', namespaced: true, schema: podGroupSchema },
  // Its documents say `PodGroup` too.
  CoschedulingPodGroup: { apiVersion: 'scheduling.x-k8s.io/v1alpha1', namespaced: true, schema: podGroupSchema },
  ConfigMap: { apiVersion: 'v1', namespaced: true, schema: configMapSchema },
  Lease: { apiVersion: 'coordination.k8s.io/v1', namespaced: true, schema: leaseSchema },
};

export type Kind = keyof typeof KINDS;
export type Written<K extends Kind> = z.infer<(typeof KINDS)[K]['schema']>;

export const isKind = (kind: string): kind is Kind => Object.hasOwn(KINDS, kind);

/** A field of an object that has not been checked, and may never pass. */
export function peek(item: unknown, section: string, field: string): string | undefined {
  const value = isMap(item) && isMap(item[section]) ? item[section][field] : undefined;
  return typeof value === 'string' || typeof value === 'number' ? String(value) || undefined : undefined;
}

/** Of ConfigMaps and Leases only a few matter, and a Deployment without a name has no pods. The others are never looked into. */
export function isUsed(kind: Kind, item: unknown): boolean {
  if (kind === 'ConfigMap') return USED_CONFIG_MAPS.includes(peek(item, 'metadata', 'name') ?? '');
  if (kind === 'Deployment') return peek(item, 'metadata', 'name') !== undefined;
  return kind !== 'Lease' || RIVAL_LEASES.has(peek(item, 'metadata', 'name') ?? '');
}

function undecodableOf(kind: Kind, item: unknown, message: string): Undecodable {
  const own = peek(item, 'metadata', 'name');
  return {
    kind,
    namespace: KINDS[kind].namespaced ? (peek(item, 'metadata', 'namespace') ?? 'default') : undefined,
    name: own ?? '(unnamed)',
    node: kind === 'Node' || kind === 'CSINode' ? own : peek(item, 'spec', 'nodeName'),
    providerID: peek(item, 'spec', 'providerID'),
    message,
  };
}

export type Decoded<Value> =
  { readonly value: Value; readonly undecodable?: never } | { readonly undecodable: Undecodable };

export function decode<K extends Kind>(kind: K, item: unknown): Decoded<Written<K>> {
  const checked = check(KINDS[kind].schema as z.ZodType as z.ZodType<Written<K>>, item);
  return checked.fault === undefined ? checked : { undecodable: undecodableOf(kind, item, checked.fault) };
}

export const oddObject = (spec: Undecodable): object => ({ apiVersion: 'davit/v1', kind: 'OddObject', spec });

/** The document that `davit snapshot` prints for an item. An undecodable item is recorded as such, so that a replay is as wary. */
export function project(kind: Kind, item: unknown): object {
  const decoded = decode(kind, item);
  if (decoded.undecodable) return oddObject(decoded.undecodable);
  return {
    apiVersion: KINDS[kind].apiVersion,
    kind: kind === 'CoschedulingPodGroup' ? 'PodGroup' : kind,
    ...decoded.value,
  };
}
