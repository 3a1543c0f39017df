import { once } from 'node:events';
import { Agent, request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { loadAll } from 'js-yaml';
import pLimit from 'p-limit';
import { waitFor } from './processes.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';
const DRA = 'resource.k8s.io/v1';
/** By kind: its API version, its resource, and whether it lives in a namespace. Owners come before what they own. */
const KINDS = {
  Deployment: ['apps/v1', 'deployments', true],
  ReplicaSet: ['apps/v1', 'replicasets', true],
  StatefulSet: ['apps/v1', 'statefulsets', true],
  DaemonSet: ['apps/v1', 'daemonsets', true],
  Job: ['batch/v1', 'jobs', true],
  PodDisruptionBudget: ['policy/v1', 'poddisruptionbudgets', true],
  Pod: ['v1', 'pods', true],
  PersistentVolumeClaim: ['v1', 'persistentvolumeclaims', true],
  ConfigMap: ['v1', 'configmaps', true],
  Lease: ['coordination.k8s.io/v1', 'leases', true],
  Event: ['v1', 'events', true],
  Node: ['v1', 'nodes'],
  PersistentVolume: ['v1', 'persistentvolumes'],
  StorageClass: ['storage.k8s.io/v1', 'storageclasses'],
  CSINode: ['storage.k8s.io/v1', 'csinodes'],
  CSIDriver: ['storage.k8s.io/v1', 'csidrivers'],
  CSIStorageCapacity: ['storage.k8s.io/v1', 'csistoragecapacities', true],
  VolumeAttachment: ['storage.k8s.io/v1', 'volumeattachments'],
  Namespace: ['v1', 'namespaces'],
  PriorityClass: ['scheduling.k8s.io/v1', 'priorityclasses'],
  RuntimeClass: ['node.k8s.io/v1', 'runtimeclasses'],
  DeviceClass: [DRA, 'deviceclasses'],
  ResourceSlice: [DRA, 'resourceslices'],
  ResourceClaim: [DRA, 'resourceclaims', true],
  ResourceClaimTemplate: [DRA, 'resourceclaimtemplates', true],
  ServiceAccount: ['v1', 'serviceaccounts', true],
  Role: [RBAC, 'roles', true],
  RoleBinding: [RBAC, 'rolebindings', true],
  ClusterRole: [RBAC, 'clusterroles'],
  ClusterRoleBinding: [RBAC, 'clusterrolebindings'],
};
const RESET_KINDS = Object.keys(KINDS).slice(0, Object.keys(KINDS).indexOf('Namespace'));

function collection(kind, namespace) {
  const [version, resource, namespaced] = KINDS[kind];
  const scope = namespaced && namespace ? `/namespaces/${namespace}` : '';
  return `${version === 'v1' ? '/api' : '/apis'}/${version}${scope}/${resource}`;
}

/** `id` is `namespace/name`, or a name alone: cluster-wide, or in `default`. */
function pathOf(kind, id) {
  const [name, namespace = 'default'] = id.split('/').reverse();
  return `${collection(kind, namespace)}/${name}`;
}

export const idOf = ({ metadata }) => [metadata.namespace, metadata.name].filter(Boolean).join('/');

/** For a `catch`: these statuses are no failure. */
export const tolerate =
  (...statuses) =>
  (error) => {
    if (!statuses.includes(error.status)) throw error;
  };

/** A plain client that shares no code with the adapter under test. */
export function createAdmin({ url, ca, token }) {
  const agent = new Agent({ ca, keepAlive: true });

  async function request(method, path, body) {
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'content-length': Buffer.byteLength(payload),
    };
    const [response] = await once(httpsRequest(url + path, { method, agent, headers }).end(payload), 'response');
    const reply = await text(response);
    const status = response.statusCode;
    if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${status} ${reply}`), { status });
    return response.headers['content-type']?.includes('json') ? JSON.parse(reply) : reply;
  }

  const get = (kind, id) => request('GET', pathOf(kind, id)).catch(tolerate(404));
  const patch = (kind, id, change) => request('PATCH', pathOf(kind, id), change);
  const patchStatus = (kind, id, status) => request('PATCH', `${pathOf(kind, id)}/status`, { status });

  async function list(kind, { namespace, ...query } = {}) {
    const { items } = await request('GET', `${collection(kind, namespace)}?${new URLSearchParams(query)}`);
    return items.map((item) => ({ apiVersion: KINDS[kind][0], kind, ...item }));
  }

  /** The API server drops the status of most new objects, so it is written in a second step. */
  async function createOne(object) {
    const created = await request('POST', collection(object.kind, object.metadata.namespace ?? 'default'), object);
    if (!object.status || object.kind === 'Node') return created;
    const observed = object.kind === 'PodDisruptionBudget' ? { observedGeneration: created.metadata.generation } : {};
    return patchStatus(object.kind, idOf(created), { ...observed, ...object.status });
  }

  /** The scaler reads pods from the API server's cache, which answers a read at a version only once it has got that far. */
  async function untilCached(created) {
    const versions = created
      .filter(({ kind }) => kind === 'Pod')
      .map(({ metadata }) => Number(metadata.resourceVersion));
    if (versions.length === 0) return;
    const path = `${pathOf('Pod', 'any')}?resourceVersion=${versions.reduce((a, b) => Math.max(a, b))}`;
    await waitFor('the cache of pods', () => request('GET', path).catch(({ status }) => status !== 504));
  }

  /** Takes one object or nested lists. Namespaces and classes go first, and `davit/v1` documents are left out. */
  async function create(objects) {
    const created = await (Array.isArray(objects) ? createAll(objects) : createOne(objects));
    await untilCached([created].flat());
    return created;
  }

  async function createAll(objects) {
    const all = objects.flat(Number.POSITIVE_INFINITY).filter(({ apiVersion }) => apiVersion !== 'davit/v1');
    const isEarly = ({ kind }) => kind === 'Namespace' || kind.endsWith('Class');
    const early = await pLimit(8).map(all.filter(isEarly), (object) => createOne(object).catch(tolerate(409)));
    const rest = all.filter((object) => !isEarly(object));
    return [...early.filter(Boolean), ...(await pLimit(8).map(rest, createOne))];
  }

  /** Deletes at once, whatever the grace period and the finalizers. */
  async function remove(kind, id) {
    const left = await request('DELETE', pathOf(kind, id), { gracePeriodSeconds: 0 }).catch(tolerate(404));
    if (left?.metadata?.finalizers) await patch(kind, id, { metadata: { finalizers: null } }).catch(tolerate(404));
  }

  /** Empties the cluster. Namespaces, priority and runtime classes, devices and RBAC stay. */
  async function reset() {
    const isOurs = ({ metadata }) => !/^(kube-apiserver|extension-apiserver|apiserver-)/.test(metadata.name);
    // Controllers can replace what was just deleted, so sweep until nothing is found.
    await waitFor('an empty cluster', async () => {
      const found = (await Promise.all(RESET_KINDS.map((kind) => list(kind)))).flat().filter(isOurs);
      await pLimit(8).map(found, (object) => remove(object.kind, idOf(object)));
      return found.length === 0;
    });
  }

  const createFromYaml = (yaml) => create(loadAll(yaml));
  const close = () => agent.destroy();
  return { request, get, list, create, createFromYaml, patch, patchStatus, remove, reset, close };
}
