import {
  boolean,
  exact,
  type Field,
  field,
  inline,
  integer,
  list,
  type Message,
  map,
  object,
  onlyWhere,
  quantity,
  seconds,
  text,
  time,
} from './message.ts';
import { METADATA } from './metadata.ts';

const named = object({ 1: exact('name') });
const requirement = object({ 1: exact('key'), 2: exact('operator'), 3: list('values', text) });
const labelSelector = object({ 1: map('matchLabels'), 2: list('matchExpressions', requirement) });
const resources = object({ 1: map('limits', quantity), 2: map('requests', quantity) });

const port = object({
  2: field('hostPort', integer),
  3: exact('containerPort', integer),
  4: field('protocol'),
  5: field('hostIP'),
});
const container = object({
  1: exact('name'),
  6: list('ports', port),
  8: field('resources', resources),
  24: exact('restartPolicy'),
});

const readOnly = field('readOnly', boolean);
const VOLUME_SOURCE = inline({
  1: field('hostPath', object({})),
  2: field('emptyDir', object({ 1: field('medium') })),
  3: field('gcePersistentDisk', object({ 1: exact('pdName'), 4: readOnly })),
  4: field('awsElasticBlockStore', object({ 1: exact('volumeID'), 4: readOnly })),
  8: field('iscsi', object({ 2: exact('iqn'), 6: readOnly })),
  10: field('persistentVolumeClaim', object({ 1: exact('claimName') })),
  11: field('rbd', object({ 2: exact('image'), 4: field('pool'), 8: readOnly })),
  13: field('cinder', object({ 1: exact('volumeID'), 3: readOnly })),
  22: field('azureDisk', object({ 2: exact('diskURI'), 5: readOnly })),
  24: field('portworxVolume', object({ 1: exact('volumeID'), 3: readOnly })),
  29: field('ephemeral', object({})),
});

/** The token volume, whose name differs from pod to pod, has no source that Davit reads. */
const volumes = onlyWhere(
  list('volumes', object({ 1: exact('name'), 2: VOLUME_SOURCE })),
  { 2: VOLUME_SOURCE },
  (source) => Object.keys(source).length > 0,
);

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const nodeTerm = object({ 1: list('matchExpressions', requirement), 2: list('matchFields', requirement) });
const podTerm = object({
  1: field('labelSelector', labelSelector),
  2: list('namespaces', text),
  3: exact('topologyKey'),
  4: field('namespaceSelector', labelSelector),
  5: list('matchLabelKeys', text),
  6: list('mismatchLabelKeys', text),
});
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const preferredTerm = object({
  2: field('podAffinityTerm', object({ 1: field('labelSelector', labelSelector), 3: exact('topologyKey') })),
});
const affinity = object({
  1: field('nodeAffinity', object({ 1: field(REQUIRED, object({ 1: list('nodeSelectorTerms', nodeTerm) })) })),
  2: field('podAffinity', object({ 1: list(REQUIRED, podTerm) })),
  3: field('podAntiAffinity', object({ 1: list(REQUIRED, podTerm), 2: list(PREFERRED, preferredTerm) })),
});

const spreadConstraint = object({
  1: exact('maxSkew', integer),
  2: exact('topologyKey'),
  3: exact('whenUnsatisfiable'),
  4: field('labelSelector', labelSelector),
  5: exact('minDomains', integer),
  6: exact('nodeAffinityPolicy'),
  7: exact('nodeTaintsPolicy'),
  8: list('matchLabelKeys', text),
});

const nodeName = field('nodeName');
const spec = object({
  1: volumes,
  2: list('containers', container),
  4: exact('terminationGracePeriodSeconds', integer),
  7: map('nodeSelector'),
  10: nodeName,
  11: field('hostNetwork', boolean),
  18: field('affinity', affinity),
  19: field('schedulerName'),
  20: list('initContainers', container),
  22: list('tolerations', object({ 1: field('key'), 2: field('operator'), 3: field('value'), 4: field('effect') })),
  24: field('priorityClassName'),
  25: exact('priority', integer),
  29: exact('runtimeClassName'),
  31: exact('preemptionPolicy'),
  32: map('overhead', quantity),
  33: list('topologySpreadConstraints', spreadConstraint),
  38: list('schedulingGates', named),
  39: list(
    'resourceClaims',
    object({ 1: exact('name'), 3: exact('resourceClaimName'), 4: exact('resourceClaimTemplateName') }),
  ),
  40: field('resources', resources),
});

const containerStatus = object({
  1: exact('name'),
  10: map('allocatedResources', quantity),
  11: field('resources', object({ 2: map('requests', quantity) })),
});
const startTime = field('startTime', time);
const status = object({
  1: field('phase'),
  2: list('conditions', object({ 1: exact('type'), 2: exact('status'), 5: field('reason') })),
  7: startTime,
  8: list('containerStatuses', containerStatus),
  10: list('initContainerStatuses', containerStatus),
  11: field('nominatedNodeName'),
  15: list('resourceClaimStatuses', object({ 1: exact('name'), 2: exact('resourceClaimName') })),
});

const metadata = object({
  ...METADATA,
  3: field('namespace'),
  9: field('deletionTimestamp', time),
  13: list('ownerReferences', object({ 1: exact('kind'), 3: exact('name'), 6: exact('controller', boolean) })),
});

/** The fields of `objects/pod-schema.ts`. */
export const POD: Message = { 1: field('metadata', metadata), 2: field('spec', spec), 3: field('status', status) };

/** What tells one replica from the next. */
export const POD_IDENTITY: ReadonlyMap<Field, Field> = new Map([
  ...[METADATA[1], METADATA[5], nodeName].map((own): [Field, Field] => [own, own]),
  [METADATA[8], field('createdAt', seconds)],
  [startTime, field('startedAt', seconds)],
]);
