// Builders for snapshot documents. Ages are in minutes before NOW; sizes are allocatable.
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../shared/model/well-known.ts';

export const NOW = Date.parse('2026-01-15T12:00:00Z');
export const minutesAgo = (minutes) => new Date(NOW - minutes * 60_000).toISOString().replace('.000', '');
export const repeat = (count, build) => Array.from({ length: count }, (_, index) => build(index));

const AZURE_SETS = 'azure:///subscriptions/0000/resourceGroups/rg/providers/Microsoft.Compute/virtualMachineScaleSets';

/** The providerID of a group's VM number `index`. */
export const vmId = (groupName, index, cloud = 'aws') =>
  ({
    aws: `aws:///zone-a/i-${groupName}-${index}`,
    azure: `${AZURE_SETS}/${groupName}/virtualMachines/${index}`,
    gcp: `gce://project/zone-a/${groupName}-${index}`,
  })[cloud];

export function node(
  name,
  { age = 600, ready = true, readySince = age, labels, annotations, allocatable, ...spec } = {},
) {
  const offered = { cpu: '4', memory: '16Gi', pods: '110', ...allocatable };
  const condition = { type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: minutesAgo(readySince) };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, creationTimestamp: minutesAgo(age), labels: { [HOSTNAME_LABEL]: name, ...labels }, annotations },
    spec,
    status: { allocatable: offered, capacity: offered, conditions: [condition] },
  };
}

/**
 * A NodeGroup followed by its nodes `NAME-0`, `NAME-1`, ... `nodes` is a count or a list of options for `node`
 * (with `vm` for its instance); `vms` adds instances without a node. Other options go into the group's spec.
 */
export function group(name, options = {}) {
  const { cloud, zone = 'zone-a', min = 0, max = 20, target, cpu = '4', memory = '16Gi', resources, ...more } = options;
  const { labels: ownLabels, taints = [], nodes = 0, vms = [], failures, status, ...spec } = more;
  const allocatable = { cpu, memory, pods: '110', ...resources };
  const labels = { 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64', [ZONE_LABEL]: zone, ...ownLabels };
  const members = Array.isArray(nodes) ? nodes : repeat(nodes, () => ({}));
  const instances = [...members.map(({ age, vm }) => ({ age, ...vm })), ...vms].map(({ age = 600, ...vm }, index) => ({
    providerID: vmId(name, index, cloud),
    state: 'Running',
    createdAt: minutesAgo(age),
    ...vm,
  }));
  const targetSize = target ?? instances.filter(({ state }) => ['Starting', 'Running'].includes(state)).length;
  const template = { metadata: { labels }, spec: { taints }, status: { allocatable } };
  return [
    davit('NodeGroup', { minSize: min, maxSize: max, targetSize, template, ...spec }, name, {
      instances,
      failures,
      ...status,
    }),
    ...members.map(({ vm: _vm, ...member }, index) =>
      node(`${name}-${index}`, {
        providerID: vmId(name, index, cloud),
        ...member,
        allocatable: { ...allocatable, ...member.allocatable },
        labels: { ...labels, ...member.labels },
        taints: [...taints, ...(member.taints ?? [])],
      }),
    ),
  ];
}

export const davit = (kind, spec, name, status) => ({
  apiVersion: 'davit/v1',
  kind,
  metadata: name && { name },
  spec,
  status,
});
export const quota = (name, used, limit) => davit('Quota', { used, limit }, name);

export const container = (name, requests, more) => ({ name, image: 'app', resources: { requests }, ...more });

/** Running when `on` names a node, otherwise pending and found unschedulable. `owner: null` is a bare pod. */
export function pod(name, options = {}) {
  const { on, cpu = '100m', memory = '64Mi', requests, ports, namespace = 'default', owner = 'ReplicaSet' } = options;
  const { app = name.replace(/-\d+$/, ''), age = on ? 300 : 5, labels, annotations, metadata, spec, status } = options;
  const condition = on
    ? { type: 'Ready', status: 'True' }
    : { type: 'PodScheduled', status: 'False', reason: 'Unschedulable' };
  const ownerReferences = owner ? [{ apiVersion: 'apps/v1', kind: owner, name: app, uid: app, controller: true }] : [];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name,
      namespace,
      creationTimestamp: minutesAgo(age),
      labels: { app, ...labels },
      annotations,
      ownerReferences,
      ...metadata,
    },
    spec: { nodeName: on, containers: [container('main', { cpu, memory, ...requests }, { ports })], ...spec },
    status: { phase: on ? 'Running' : 'Pending', conditions: [condition], ...status },
  };
}

export const pods = (count, app, options) => repeat(count, (index) => pod(`${app}-${index}`, options));

/** One pod on each of a group's first `count` nodes, taking all of its CPU. */
export const filling = (groupName, count, cpu = '4') =>
  repeat(count, (index) => pod(`${groupName}-load-${index}`, { on: `${groupName}-${index}`, cpu }));

export const daemonSet = (name, main, spec) => ({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  metadata: { name, namespace: 'default' },
  spec: {
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [main], ...spec } },
  },
});

export const budget = (name, app, disruptionsAllowed, { namespace = 'default', spec, status } = {}) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name, namespace },
  spec: { selector: { matchLabels: { app } }, ...spec },
  status: { disruptionsAllowed, expectedPods: 3, currentHealthy: 3, desiredHealthy: 3 - disruptionsAllowed, ...status },
});

export const priorities = (text) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'cluster-autoscaler-priority-expander', namespace: 'kube-system' },
  data: { priorities: text },
});

export const taint = (key, value, effect = 'NoSchedule') => ({ key, value, effect });
const seconds = (minutes) => String(NOW / 1000 - minutes * 60);
export const unneededFor = (minutes) =>
  taint('DeletionCandidateOfClusterAutoscaler', seconds(minutes), 'PreferNoSchedule');
export const drainingFor = (minutes) => taint('ToBeDeletedByClusterAutoscaler', seconds(minutes));
export const deletingFor = (minutes) => taint('DeletingByDavit', seconds(minutes));

// The rest are parts of a pod's spec.
export const labelIn = (key, ...values) => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values }] }],
});

const podTerm =
  (kind) =>
  (app, topologyKey = HOSTNAME_LABEL) => ({
    affinity: {
      [kind]: {
        requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: { matchLabels: { app } }, topologyKey }],
      },
    },
  });
export const awayFrom = podTerm('podAntiAffinity');
export const beside = podTerm('podAffinity');

export const shunning = (topologyKey, labelSelector) => ({
  affinity: {
    podAntiAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: { labelSelector, topologyKey } }],
    },
  },
});

export const spreadOver = (app, topologyKey, more) => ({
  topologySpreadConstraints: [
    { topologyKey, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', labelSelector: { matchLabels: { app } }, ...more },
  ],
});

export const mounting = (...claims) => ({
  volumes: claims.map((name) => ({ name, persistentVolumeClaim: { claimName: name } })),
});

/** A claim and the volume that it is bound to, both called `name`. */
export function boundDisk(name, required, { driver = 'ebs.csi.aws.com', accessModes = ['ReadWriteOnce'] } = {}) {
  const annotations = { 'pv.kubernetes.io/bind-completed': 'yes' };
  const volume = {
    accessModes,
    capacity: { storage: '1Gi' },
    csi: { driver, volumeHandle: name },
    nodeAffinity: required && { required },
  };
  const claim = { accessModes, volumeName: name, resources: { requests: { storage: '1Gi' } } };
  const bound = { apiVersion: 'v1', status: { phase: 'Bound' } };
  return [
    {
      ...bound,
      kind: 'PersistentVolume',
      metadata: { name },
      spec: { ...volume, claimRef: { namespace: 'default', name } },
    },
    { ...bound, kind: 'PersistentVolumeClaim', metadata: { name, namespace: 'default', annotations }, spec: claim },
  ];
}
