const CORE = '/api/v1';
const STORAGE = '/apis/storage.k8s.io/v1';
const DRA = '/apis/resource.k8s.io/v1';
const ADMISSION = '/apis/admissionregistration.k8s.io/v1';

const RESOURCES = {
  AlphaCapacityBuffer: ['/apis/autoscaling.x-k8s.io/v1alpha1', 'capacitybuffers'],
  CapacityBuffer: ['/apis/autoscaling.x-k8s.io/v1beta1', 'capacitybuffers'],
  CoschedulingPodGroup: ['/apis/scheduling.x-k8s.io/v1alpha1', 'podgroups'],
  ConfigMap: [CORE, 'configmaps'],
  CSINode: [STORAGE, 'csinodes'],
  DaemonSet: ['/apis/apps/v1', 'daemonsets'],
  Deployment: ['/apis/apps/v1', 'deployments'],
  DeviceClass: [DRA, 'deviceclasses'],
  Event: ['/apis/events.k8s.io/v1', 'events'],
  Lease: ['/apis/coordination.k8s.io/v1', 'leases'],
  MutatingWebhookConfiguration: [ADMISSION, 'mutatingwebhookconfigurations'],
  Namespace: [CORE, 'namespaces'],
  Node: [CORE, 'nodes'],
  PersistentVolume: [CORE, 'persistentvolumes'],
  PersistentVolumeClaim: [CORE, 'persistentvolumeclaims'],
  Pod: [CORE, 'pods'],
  PodDisruptionBudget: ['/apis/policy/v1', 'poddisruptionbudgets'],
  PodGroup: ['/apis/scheduling.volcano.sh/v1beta1', 'podgroups'],
  PodTemplate: [CORE, 'podtemplates'],
  ProvisioningRequest: ['/apis/autoscaling.x-k8s.io/v1', 'provisioningrequests'],
  PriorityClass: ['/apis/scheduling.k8s.io/v1', 'priorityclasses'],
  ResourceClaim: [DRA, 'resourceclaims'],
  ResourceClaimTemplate: [DRA, 'resourceclaimtemplates'],
  ResourceSlice: [DRA, 'resourceslices'],
  RuntimeClass: ['/apis/node.k8s.io/v1', 'runtimeclasses'],
  SelfSubjectAccessReview: ['/apis/authorization.k8s.io/v1', 'selfsubjectaccessreviews'],
  SelfSubjectReview: ['/apis/authentication.k8s.io/v1', 'selfsubjectreviews'],
  StorageClass: [STORAGE, 'storageclasses'],
  ValidatingWebhookConfiguration: [ADMISSION, 'validatingwebhookconfigurations'],
  Version: ['', 'version'],
} as const;

export type Kind = keyof typeof RESOURCES;

/** An object, or without a name its collection. */
export interface Target {
  readonly kind: Kind;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

export const apiVersionOf = (kind: Kind): string => RESOURCES[kind][0].replace(/^\/apis?\//, '');

export function pathOf({ kind, namespace, name, subresource }: Target): string {
  const [root, resource] = RESOURCES[kind];
  const parts = [namespace && 'namespaces', namespace, resource, name, subresource];
  return [root, ...parts.flatMap((part) => (part ? encodeURIComponent(part) : []))].join('/');
}

/** In RBAC's words, such as `pods/eviction shop/api-0`. */
export function describeTarget({ kind, namespace, name, subresource }: Target): string {
  const resource = [RESOURCES[kind][1], subresource].filter(Boolean).join('/');
  if (name) return `${resource} ${namespace ? `${namespace}/` : ''}${name}`;
  return namespace ? `${resource} in ${namespace}` : resource;
}

const UNFINISHED = 'status.phase!=Succeeded,status.phase!=Failed';
export const UNSCHEDULED_PODS = `spec.nodeName=,${UNFINISHED}`;
export const BOUND_PODS = `spec.nodeName!=,${UNFINISHED}`;

export const ownLabels = { 'app.kubernetes.io/name': 'davit' };
