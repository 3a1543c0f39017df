// A feature decides a verdict when Davit, shown the same objects without it, says the opposite.
const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** Drops every field or list item for which `isFeature(key, value, parent)` holds. */
function without(value, isFeature) {
  if (Array.isArray(value)) {
    return value.filter((item) => !isFeature('', item, value)).map((item) => without(item, isFeature));
  }
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([key, field]) => !isFeature(key, field, value));
  return Object.fromEntries(kept.map(([key, field]) => [key, without(field, isFeature)]));
}

export const dropping = (isFeature) => (objects) => without(objects, isFeature);
export const field = (...names) => dropping((key) => names.includes(key));
export const of = (kind, strip) => (objects) =>
  objects.map((object) => (object.kind === kind ? strip(object) : object));
const operator = (name) =>
  of(
    'Pod',
    dropping((_, item) => item?.operator === name && /^(size|disk|rack|topology\..*)$/.test(item.key)),
  );

/** The API server has folded these keys into the selector, so the requirement has to go too. */
const ownLabel = (isTerm) =>
  of('Pod', (pod) =>
    JSON.parse(JSON.stringify(pod), (_, value) =>
      isRecord(value) && isTerm(value)
        ? without(value, (_, item) => item === 'release' || item?.key === 'release')
        : value,
    ),
  );

const REQUESTS = {
  'init containers': dropping(
    (_, item) => item?.image && /^i\d/.test(item.name) && !item.restartPolicy && !('ready' in item),
  ),
  sidecars: dropping((key, _, parent) => key === 'restartPolicy' && parent.image),
  overhead: field('overhead'),
  'pod-level resources': dropping((key, _, parent) => key === 'resources' && parent.containers),
  'in-place resize': field('containerStatuses', 'initContainerStatuses'),
  'extended resources': of('Pod', field('example.com/widget')),
  'huge pages': of('Pod', field('hugepages-2Mi')),
  'ephemeral storage': of('Pod', field('ephemeral-storage')),
  'pod slots': of('Node', (node) => ({
    ...node,
    status: { allocatable: { ...node.status.allocatable, pods: '110' } },
  })),
  'nominated pods': field('nominatedNodeName'),
};

const NODES = {
  nodeSelector: field('nodeSelector'),
  ...Object.fromEntries(
    ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt'].map((name) => [`operator ${name}`, operator(name)]),
  ),
  matchFields: of('Pod', field('matchFields')),
  tolerations: field('tolerations'),
};

const NEIGHBOURS = {
  'anti-affinity of running pods': of('Pod', (pod) => (pod.spec.nodeName ? field('podAntiAffinity')(pod) : pod)),
  namespaces: field('namespaces'),
  namespaceSelector: field('namespaceSelector'),
  'affinity matchLabelKeys': ownLabel((term) => term.matchLabelKeys && !term.maxSkew),
  mismatchLabelKeys: ownLabel((term) => term.mismatchLabelKeys),
  'spread matchLabelKeys': ownLabel((term) => term.matchLabelKeys && term.maxSkew),
  minDomains: field('minDomains'),
  nodeAffinityPolicy: field('nodeAffinityPolicy'),
  nodeTaintsPolicy: field('nodeTaintsPolicy'),
  'terminating pods': of('Pod', field('deletionTimestamp')),
};

const VOLUMES = {
  'volume node affinity': of('PersistentVolume', field('nodeAffinity')),
  'volume zone labels': of(
    'PersistentVolume',
    dropping((key) => key.endsWith('/zone')),
  ),
  allowedTopologies: field('allowedTopologies'),
  'spare volumes': dropping((_, item) => item?.status?.phase === 'Available'),
  'selected node': field('volume.kubernetes.io/selected-node'),
  'inline disks': field('awsElasticBlockStore', 'gcePersistentDisk', 'iscsi'),
  'ephemeral claims': dropping((_, item) => item?.ephemeral),
  'claims being deleted': of('PersistentVolumeClaim', field('deletionTimestamp')),
  'lost claims': dropping((key, value) => key === 'phase' && value === 'Lost'),
};

/** By name: the objects without that feature. */
const FEATURES = { ...REQUESTS, ...NODES, ...NEIGHBOURS, ...VOLUMES };

/** The minor version from which kube-scheduler counts a feature by default. */
const SINCE = { 'in-place resize': 33, 'pod-level resources': 34 };

/** Before 1.34 the scheduler overlooks a sidecar's host ports. Davit counts them, as the ports are taken all the same. */
const withoutSidecarPorts = dropping((key, _, parent) => key === 'ports' && parent.restartPolicy === 'Always');

/** The features that the scheduler of Kubernetes 1.`minor` has, and a function that takes the others out of a scenario. */
export function featuresOf(minor) {
  const { known, newer = [] } = Object.groupBy(Object.entries(FEATURES), ([name]) =>
    minor < (SINCE[name] ?? 0) ? 'newer' : 'known',
  );
  const strips = [...newer.map(([, strip]) => strip), ...(minor < 34 ? [withoutSidecarPorts] : [])];
  return {
    known: Object.fromEntries(known),
    withoutNewer: (objects) => strips.reduce((left, strip) => strip(left), objects),
  };
}
