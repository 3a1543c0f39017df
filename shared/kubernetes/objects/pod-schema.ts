import * as z from 'zod';
import { TOLERATION_OPERATORS } from '../../model/pod.ts';
import { IN_TREE_DISKS } from './disks.ts';
import {
  annotations,
  flag,
  integer,
  labels,
  listOf,
  name,
  part,
  quantities,
  seconds,
  size,
  text,
  time,
} from './fields.ts';
import { labelSelector, nodeSelector } from './selectors.ts';

const word = z.string().nullish();
const resources = part({ requests: quantities, limits: quantities });

/** The work of judging a pod grows with the square of these, and the API server limits neither. */
const MOST_TERMS = 100;
const MOST_VOLUMES = 1000;

const atMost = (most: number) => z.maxLength(most, `has over ${most} entries, which is more than Davit judges`);
const terms = <Term extends z.ZodType>(term: Term) => z.array(term).check(atMost(MOST_TERMS)).nullish();

const container = z.object({
  name: text.nullish(),
  restartPolicy: word,
  resources,
  ports: listOf(z.object({ containerPort: size.nullish(), hostPort: size.nullish(), hostIP: word, protocol: word })),
});

export const toleration = z.object({
  key: text.nullish(),
  operator: z.enum(['', ...TOLERATION_OPERATORS]).nullish(),
  value: text.nullish(),
  effect: z.enum(['', 'NoSchedule', 'PreferNoSchedule', 'NoExecute']).nullish(),
});

const requiredTerms = {
  requiredDuringSchedulingIgnoredDuringExecution: terms(
    z.object({
      labelSelector,
      matchLabelKeys: listOf(text),
      mismatchLabelKeys: listOf(text),
      namespaces: listOf(text),
      namespaceSelector: labelSelector,
      topologyKey: name,
    }),
  ),
};
const podTerms = part(requiredTerms);
const preferredTerms = listOf(z.object({ podAffinityTerm: part({ labelSelector, topologyKey: text.nullish() }) }));

const nodePolicy = z.enum(['Honor', 'Ignore']).nullish();

const spreadConstraint = z.object({
  labelSelector,
  matchLabelKeys: listOf(text),
  topologyKey: name,
  maxSkew: size,
  minDomains: size.nullish(),
  whenUnsatisfiable: z.enum(['DoNotSchedule', 'ScheduleAnyway']).nullish(),
  nodeAffinityPolicy: nodePolicy,
  nodeTaintsPolicy: nodePolicy,
});

const volume = z.object({
  name,
  persistentVolumeClaim: part({ claimName: name }),
  ephemeral: part({}),
  hostPath: part({}),
  emptyDir: part({ medium: word }),
  ...IN_TREE_DISKS,
});

/** Secrets, ConfigMaps and tokens project to a bare name, which differs from pod to pod and decides nothing. */
const hasSource = (projected: object): boolean => Object.values(projected).filter(Boolean).length > 1;

/** The API server makes an `emptyDir` of a volume that names no source, which shows only before it is projected. */
const defaultedVolume = volume
  .loose()
  .transform((written) => volume.parse(hasSource(written) ? written : { ...written, emptyDir: {} }));

export const podSpecSchema = z.object({
  nodeName: text.nullish(),
  containers: z.array(container),
  initContainers: listOf(container),
  resources,
  overhead: quantities,
  hostNetwork: flag.nullish(),
  nodeSelector: labels,
  affinity: part({
    nodeAffinity: part({ requiredDuringSchedulingIgnoredDuringExecution: nodeSelector }),
    podAffinity: podTerms,
    podAntiAffinity: part({ ...requiredTerms, preferredDuringSchedulingIgnoredDuringExecution: preferredTerms }),
  }),
  tolerations: listOf(toleration),
  topologySpreadConstraints: terms(spreadConstraint),
  volumes: z
    .array(defaultedVolume)
    .check(atMost(MOST_VOLUMES))
    .transform((volumes) => volumes.filter(hasSource))
    .nullish(),
  resourceClaims: listOf(
    z.object({ name, resourceClaimName: text.nullish(), resourceClaimTemplateName: text.nullish() }),
  ),
  preemptionPolicy: text.nullish(),
  priority: integer.nullish(),
  priorityClassName: text.nullish(),
  runtimeClassName: text.nullish(),
  schedulerName: word,
  schedulingGates: listOf(z.object({ name })),
  terminationGracePeriodSeconds: seconds.nullish(),
});

const containerStatuses = listOf(
  z.object({ name: text.nullish(), resources: part({ requests: quantities }), allocatedResources: quantities }),
);

const USED_CONDITIONS = new Set(['Ready', 'PodScheduled', 'PodResizePending']);

export const podSchema = z.object({
  metadata: z.object({
    name,
    namespace: text.nullish(),
    uid: text.nullish(),
    creationTimestamp: time.nullish(),
    deletionTimestamp: time.nullish(),
    labels,
    annotations,
    ownerReferences: listOf(z.object({ kind: z.string(), name, controller: flag.nullish() })),
  }),
  spec: podSpecSchema,
  status: part({
    phase: z.enum(['', 'Pending', 'Running', 'Succeeded', 'Failed', 'Unknown']).nullish(),
    nominatedNodeName: text.nullish(),
    startTime: time.nullish(),
    conditions: z
      .array(z.object({ type: z.string(), status: text.nullish(), reason: word }))
      .transform((conditions) => conditions.filter(({ type }) => USED_CONDITIONS.has(type)))
      .nullish(),
    containerStatuses,
    initContainerStatuses: containerStatuses,
    resourceClaimStatuses: listOf(z.object({ name, resourceClaimName: text.nullish() })),
  }),
});

export type WrittenPod = z.infer<typeof podSchema>;
export type WrittenPodSpec = z.infer<typeof podSpecSchema>;
export type WrittenContainer = z.infer<typeof container>;
export type WrittenPodTerms = z.infer<typeof podTerms>;
