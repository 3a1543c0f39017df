import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { idOf } from '../support/servers/admin.ts';
import { startControlPlane } from '../support/servers/index.ts';
import { kubernetesMinor, startServer, waitFor } from '../support/servers/processes.ts';
import { field } from './features.ts';
import { DEVICE_FIXTURES, DEVICE_NAMESPACE } from './random/devices.ts';
import { NAMESPACES } from './random/neighbours.ts';
import { FIXTURES } from './random/scenario.ts';

const KINDS = ['Namespace', 'Node', 'CSINode', 'StorageClass', 'PersistentVolume', 'PersistentVolumeClaim', 'Pod'];

const DEVICE_KINDS = ['DeviceClass', 'ResourceSlice', 'ResourceClaim', 'ResourceClaimTemplate'];
const GATES = 'DRAExtendedResource=true,DRADeviceTaints=true';

/** The scheduler shows an extender the nodes that passed all its filters. This one notes them and lets none through. */
async function startExtender(fits) {
  const server = createServer(async (request, response) => {
    // The scheduler can be stopped in the middle of asking about a pod again.
    const asked = await json(request).catch(() => undefined);
    if (asked) fits.set(idOf(asked.Pod), new Set(asked.NodeNames));
    response.end(JSON.stringify({ NodeNames: [] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

function writeConfig(cluster, port) {
  const path = join(cluster.folder, 'scheduler.json');
  const config = {
    apiVersion: 'kubescheduler.config.k8s.io/v1',
    kind: 'KubeSchedulerConfiguration',
    clientConnection: { kubeconfig: cluster.kubeconfig(), qps: 1000, burst: 1000 },
    leaderElection: { leaderElect: false },
    percentageOfNodesToScore: 100,
    extenders: [{ urlPrefix: `http://127.0.0.1:${port}`, filterVerb: 'filter', nodeCacheCapable: true }],
  };
  writeFileSync(path, JSON.stringify(config));
  return path;
}

/** Claims go last, as an ephemeral one must name its pod's uid. Only a delete can set a deletionTimestamp. */
async function populate(admin, objects) {
  const { claims = [], others } = Object.groupBy(objects, ({ kind }) => (kind.endsWith('Claim') ? 'claims' : 'others'));
  const uids = new Map((await admin.create(others)).map(({ metadata }) => [metadata.name, metadata.uid]));
  const completed = (metadata) => ({
    ...metadata,
    finalizers: metadata.deletionTimestamp && ['example.com/hold'],
    ownerReferences: metadata.ownerReferences?.map((owner) => ({ ...owner, uid: uids.get(owner.name) })),
  });
  await admin.create(claims.map((claim) => ({ ...claim, metadata: completed(claim.metadata) })));
  for (const { kind, metadata } of objects.filter((object) => object.metadata.deletionTimestamp)) {
    await admin.request('DELETE', `/api/v1/namespaces/${metadata.namespace}/${kind.toLowerCase()}s/${metadata.name}`);
  }
}

async function clearDevices(admin) {
  const own = ['resourceclaims', 'resourceclaimtemplates'].map((name) => `namespaces/${DEVICE_NAMESPACE}/${name}`);
  for (const path of ['resourceslices', ...own]) await admin.request('DELETE', `/apis/resource.k8s.io/v1/${path}`);
}

async function clear(admin) {
  const namespaced = [...Object.keys(NAMESPACES), DEVICE_NAMESPACE].flatMap((name) =>
    ['pods', 'persistentvolumeclaims'].map((resource) => `/api/v1/namespaces/${name}/${resource}`),
  );
  const paths = [...namespaced, '/api/v1/nodes', '/api/v1/persistentvolumes', '/apis/storage.k8s.io/v1/csinodes'];
  await Promise.all(paths.map((path) => admin.request('DELETE', path, { gracePeriodSeconds: 0 })));
  for (const claim of await admin.list('PersistentVolumeClaim')) await admin.remove(claim.kind, idOf(claim));
}

/** A pod whose claim is missing is held out of the queue, and never tried. An error in a selector is a verdict. */
async function hasTriedAll(admin) {
  const pending = await admin.list('Pod', { fieldSelector: 'spec.nodeName=', labelSelector: '!held' });
  const conditions = pending.map(({ status }) => status.conditions?.find(({ type }) => type === 'PodScheduled'));
  const failure = conditions.find(
    (condition) =>
      condition && condition.reason !== 'Unschedulable' && !condition.message.includes('CEL runtime error'),
  );
  if (failure) throw new Error(`The scheduler gave no verdict: ${failure.message}`);
  return conditions.every(Boolean);
}

export async function startRealScheduler() {
  const fits = new Map();
  const minor = kubernetesMinor();
  const hasDevices = minor >= 34;
  const apiServerFlags = {
    ...(hasDevices && { 'feature-gates': GATES, 'runtime-config': 'resource.k8s.io/v1alpha3=true' }),
    'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection',
  };
  const cluster = await startControlPlane({ rbac: false, apiServerFlags });
  const { admin } = cluster;
  const extender = await startExtender(fits);
  const config = writeConfig(cluster, extender.address().port);
  await admin.create([FIXTURES, hasDevices ? DEVICE_FIXTURES : []]);

  return {
    minor,
    hasDevices,
    /** The objects as the API server stored them, and by pod id the nodes that the scheduler would accept. */
    async ask(objects, hasGates = false) {
      await clear(admin);
      if (hasDevices) await clearDevices(admin);
      await populate(admin, objects);
      fits.clear();
      // A scheduler of its own has read every object before it judges the first pod.
      const scheduler = startServer(
        'kube-scheduler',
        [`--config=${config}`, '--secure-port=0', ...(hasGates ? [`--feature-gates=${GATES}`] : [])],
        { GOGC: '400' },
      );
      try {
        await waitFor('a verdict on every pending pod', () => hasTriedAll(admin), { timeout: 120_000 });
      } finally {
        await scheduler.stop();
      }
      const kinds = objects.some(({ kind }) => kind === 'ResourceSlice') ? [...KINDS, ...DEVICE_KINDS] : KINDS;
      const stored = (await Promise.all(kinds.map((kind) => admin.list(kind)))).flat();
      // An API server without the gate would not have stored this field.
      return { stored: hasGates ? stored : field('extendedResourceName')(stored), fits: new Map(fits) };
    },
    async stop() {
      extender.close();
      await cluster.stop();
    },
  };
}
