// Random pods and nodes, covering every field that Davit reads.
import * as fc from 'fast-check';

const one = fc.constantFrom;
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const all = (fields) => some(fields, Object.keys(fields));
const few = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 2 });
const subset = (...items) => fc.subarray(items);
const named = (prefix) => (items) => items.map((item, index) => ({ name: `${prefix}${index}`, ...item }));

const word = one('a', 'b', 'c');
const instant = one('2026-01-01T00:00:00Z', '2026-01-15T11:59:59Z');
const truth = one('True', 'False', 'Unknown');
const labels = some({ app: word, 'example.com/tier': one('', 'web'), constructor: word });
const annotations = some({
  'cluster-autoscaler.kubernetes.io/safe-to-evict': one('true', 'false', '', 'größer 😀'),
  'karpenter.sh/do-not-disrupt': one('true'),
  note: word,
});
const amounts = some({
  cpu: one('0', '100m', '1500m', '2'),
  memory: one('64Mi', '1e6', '1500M'),
  'ephemeral-storage': one('1Gi'),
});
const requirement = fc.oneof(
  all({ key: word, operator: one('In', 'NotIn'), values: few(one('', 'a', 'b'), 1) }),
  all({ key: word, operator: one('Exists', 'DoesNotExist') }),
);
const selector = some({ matchLabels: labels, matchExpressions: few(requirement) });

const container = some(
  {
    image: one('app'),
    env: one([{ name: 'KEY', value: 'hush' }]),
    resources: some({ requests: amounts, limits: one({ 'nvidia.com/gpu': '1' }, { cpu: '2' }) }),
  },
  ['image'],
);
const ports = subset(
  { containerPort: 80 },
  { containerPort: 81, hostPort: 81 },
  { containerPort: 53, hostPort: 53, protocol: 'UDP', hostIP: '10.0.0.1' },
);

const readOnly = fc.boolean();
const volume = fc.oneof(
  one(
    { emptyDir: {} },
    { emptyDir: { medium: 'Memory' } },
    { hostPath: { path: '/var' } },
    { configMap: { name: 'c' } },
  ),
  one({ projected: { sources: [] } }, { csi: { driver: 'example.com' } }),
  one({
    ephemeral: {
      volumeClaimTemplate: { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } },
    },
  }),
  all({ persistentVolumeClaim: all({ claimName: word }) }),
  all({ awsElasticBlockStore: all({ volumeID: word, readOnly }) }),
  all({ cinder: all({ volumeID: word, readOnly }) }),
  all({ portworxVolume: all({ volumeID: word, readOnly }) }),
  all({ gcePersistentDisk: all({ pdName: word, readOnly }) }),
  all({ azureDisk: all({ diskName: word, diskURI: one('/subscriptions/s/d'), kind: one('Managed'), readOnly }) }),
  all({
    iscsi: all({ targetPortal: one('10.0.0.1'), iqn: one('iqn.2001-04.com.example:disk'), lun: one(0, 1), readOnly }),
  }),
  all({ rbd: all({ monitors: few(word, 1), image: word, pool: word, readOnly }) }),
);

const nodeTerm = some({
  matchExpressions: few(fc.oneof(requirement, one({ key: 'cores', operator: 'Gt', values: ['4'] }))),
  matchFields: one([{ key: 'metadata.name', operator: 'In', values: ['n0'] }]),
});
const podTerm = fc.oneof(
  some({ topologyKey: word, labelSelector: selector, namespaces: few(word), namespaceSelector: selector }, [
    'topologyKey',
  ]),
  all({
    topologyKey: word,
    labelSelector: one({}),
    matchLabelKeys: subset('app'),
    mismatchLabelKeys: subset('constructor'),
  }),
);
const required = (terms) => some({ requiredDuringSchedulingIgnoredDuringExecution: terms });
const policy = one('Honor', 'Ignore');
const spread = fc.oneof(
  some(
    {
      topologyKey: word,
      maxSkew: one(1, 3),
      whenUnsatisfiable: one('DoNotSchedule'),
      minDomains: one(2),
      labelSelector: selector,
      nodeAffinityPolicy: policy,
      nodeTaintsPolicy: policy,
    },
    ['topologyKey', 'maxSkew', 'whenUnsatisfiable'],
  ),
  all({
    topologyKey: word,
    maxSkew: one(1),
    whenUnsatisfiable: one('DoNotSchedule', 'ScheduleAnyway'),
    labelSelector: one({}),
    matchLabelKeys: subset('app'),
  }),
);

export const CLASSES = [
  { kind: 'PriorityClass', metadata: { name: 'low' }, value: -20 },
  { kind: 'PriorityClass', metadata: { name: 'high' }, value: 1_000_000_000 },
  { kind: 'RuntimeClass', metadata: { name: 'heavy' }, handler: 'heavy', overhead: { podFixed: { cpu: '250m' } } },
];

const podSpec = some(
  {
    containers: fc
      .tuple(few(container, 1), ports)
      .map(([[first, ...rest], own]) => named('c')([{ ...first, ports: own }, ...rest])),
    initContainers: few(
      fc.tuple(container, one(undefined, 'Always')).map(([init, restartPolicy]) => ({ ...init, restartPolicy })),
    ).map(named('i')),
    volumes: fc.array(volume, { maxLength: 3 }).map(named('v')),
    nodeSelector: labels,
    affinity: some({
      nodeAffinity: required(all({ nodeSelectorTerms: few(nodeTerm, 1) })),
      podAffinity: required(few(podTerm)),
      podAntiAffinity: some({
        requiredDuringSchedulingIgnoredDuringExecution: few(podTerm),
        preferredDuringSchedulingIgnoredDuringExecution: few(all({ weight: one(1, 100), podAffinityTerm: podTerm })),
      }),
    }),
    tolerations: subset(
      { operator: 'Exists' },
      { key: 'a', value: 'b', effect: 'NoSchedule' },
      { key: 'c', operator: 'Equal' },
    ),
    topologySpreadConstraints: fc.array(spread, { maxLength: 1 }),
    resources: one({ requests: { cpu: '16' } }, { limits: { memory: '64Gi' } }),
    resourceClaims: one(
      [{ name: 'gpu', resourceClaimName: 'gpu' }],
      [{ name: 'gpu', resourceClaimTemplateName: 'gpu' }],
    ),
    hostNetwork: fc.boolean(),
    priorityClassName: one('low', 'high'),
    runtimeClassName: one('heavy'),
    schedulerName: one('other'),
    terminationGracePeriodSeconds: one(0, 1, 3600),
  },
  ['containers'],
);

const statuses = (name) =>
  some({ name: one(name), allocatedResources: amounts, resources: some({ requests: amounts }) }, ['name']).map(
    (status) => [status],
  );
const podStatus = some({
  phase: one('Pending', 'Running', 'Unknown', 'Succeeded', 'Failed'),
  conditions: fc.uniqueArray(
    fc.oneof(
      all({ type: one('Ready'), status: truth, lastTransitionTime: instant }),
      all({ type: one('PodScheduled'), status: one('False'), reason: one('Unschedulable', 'SchedulerError') }),
      all({ type: one('PodResizePending'), status: one('True'), reason: one('Infeasible', 'Deferred') }),
    ),
    { selector: ({ type }) => type, maxLength: 3 },
  ),
  startTime: instant,
  containerStatuses: statuses('c0'),
  initContainerStatuses: statuses('i0'),
});

const owner = some(
  {
    apiVersion: one('apps/v1'),
    kind: one('ReplicaSet', 'DaemonSet', 'Job'),
    name: word,
    uid: word,
    controller: fc.boolean(),
  },
  ['apiVersion', 'kind', 'name', 'uid'],
);
const podMetadata = some({
  namespace: one('default', 'kube-system'),
  labels,
  annotations,
  ownerReferences: owner.map((only) => [only]),
});

const placement = one(
  { spec: { nodeName: 'n0' } },
  { spec: { nodeName: 'n1' } },
  { spec: { nodeName: 'n1' }, metadata: { annotations: { 'kubernetes.io/config.mirror': 'x' } } },
  { spec: { schedulingGates: [{ name: 'wait' }] } },
  { status: { nominatedNodeName: 'n0' } },
  {},
);

/** Each workload has replicas that are alike, and some that differ in only one part. */
export async function randomPods(seed, workloads) {
  const parts = all({ metadata: podMetadata, spec: podSpec, status: podStatus });
  const replicas = fc.array(fc.tuple(placement, one('same', 'same', 'metadata', 'spec', 'status')), {
    minLength: 4,
    maxLength: 4,
  });
  const samples = await fc.sample(fc.tuple(parts, parts, replicas), { seed, numRuns: workloads });
  return samples.flatMap(([base, other, copies], workload) =>
    copies.map(([place, differing], replica) => {
      const { metadata, spec, status } = { ...base, [differing]: other[differing] };
      const token = { name: `kube-api-access-${replica}`, projected: { sources: [] } };
      return {
        kind: 'Pod',
        metadata: { ...metadata, ...place.metadata, name: `w${workload}-${replica}` },
        spec: { ...spec, ...place.spec, volumes: [...(spec.volumes ?? []), token] },
        status: { ...status, ...place.status },
      };
    }),
  );
}

const nodeParts = all({
  metadata: some({ labels, annotations }),
  spec: some({
    providerID: one('aws:///zone-a/i-1', 'gce://project/zone-a/vm'),
    unschedulable: fc.boolean(),
    taints: subset(
      { key: 'a', effect: 'NoSchedule' },
      { key: 'b', value: 'c', effect: 'NoExecute', timeAdded: '2026-01-01T00:00:00Z' },
    ),
  }),
  status: some({
    capacity: amounts,
    allocatable: amounts,
    volumesInUse: subset('kubernetes.io/csi/a^1', 'kubernetes.io/csi/a^2'),
    volumesAttached: subset(
      { name: 'kubernetes.io/csi/a^2', devicePath: '' },
      { name: 'kubernetes.io/csi/a^3', devicePath: '/dev/a' },
    ),
    conditions: fc.uniqueArray(
      some(
        {
          type: one('Ready', 'NetworkUnavailable', 'DiskPressure', 'KernelDeadlock', 'StorageReady'),
          status: truth,
          lastTransitionTime: instant,
        },
        ['type', 'status'],
      ),
      {
        selector: ({ type }) => type,
      },
    ),
  }),
});

export const randomNodes = async (seed, count) =>
  (await fc.sample(nodeParts, { seed, numRuns: count })).map((node, index) => ({
    ...node,
    kind: 'Node',
    metadata: { ...node.metadata, name: `n${index}` },
  }));
