// The run loop against the real API server and scheduler, under the shipped RBAC. Only the cloud is simulated.
import { afterAll, beforeEach, expect, test } from 'vitest';
import { snapshotFrom } from '../../shared/input/snapshot.ts';
import { connectCluster } from '../../shared/kubernetes/connect.ts';
import { ConflictError } from '../../shared/model/errors.ts';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { formatInstant, MINUTE, SECOND } from '../../shared/model/time.ts';
import { run } from '../../shared/run/run.ts';
import { systemClock } from '../../shared/run/system-clock.ts';
import { instantCarrier } from '../../shared/simulation/calls.ts';
import { World } from '../../shared/simulation/world.ts';
import { pods } from '../support/documents.ts';
import { buffer, CONSUMES, podGroup, podTemplate, request, SERVING } from '../support/gangs.ts';
import { NO_WAITS } from '../support/planning.ts';
import { createKubelet, startControlPlane, waitFor } from '../support/servers/index.ts';

const signal = new AbortController().signal;
const cp = await startControlPlane({ scheduler: true });
const { admin } = cp;
const kubelet = createKubelet(cp);
afterAll(() => cp.stop());

const collectionOf = ({ apiVersion, kind }) =>
  `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}/namespaces/default/${kind.toLowerCase()}s`;
const [, REQUEST] = request('train', 1);
const [VOLCANO] = podGroup('mpi', 2);
const COSCHEDULING = { ...VOLCANO, apiVersion: 'scheduling.x-k8s.io/v1alpha1', metadata: { name: 'other' } };
const CUSTOM = [REQUEST, VOLCANO, COSCHEDULING, buffer()];
const TRAIN = `${collectionOf(REQUEST)}/train`;

/** A condition must have what Kubernetes' own type for it requires. */
const condition = { type: 'object', required: ['type', 'status', 'reason', 'message', 'lastTransitionTime'] };
const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const status = { ...open, properties: { conditions: { type: 'array', items: { ...open, ...condition } } } };

await Promise.all(
  CUSTOM.map(async (sample) => {
    const [group, name] = sample.apiVersion.split('/');
    const names = { kind: sample.kind, plural: `${sample.kind.toLowerCase()}s` };
    const schema = { openAPIV3Schema: { type: 'object', properties: { spec: open, status } } };
    const versions = [{ name, served: true, storage: true, subresources: { status: {} }, schema }];
    await admin.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: {
        name: `${names.plural}.${group}`,
        annotations: { 'api-approved.kubernetes.io': 'unapproved, a test' },
      },
      spec: { group, names, scope: 'Namespaced', versions },
    });
    await waitFor('the CRD', () => admin.request('GET', collectionOf(sample)).catch(() => false), { interval: 20 });
  }),
);

beforeEach(async () => {
  await cp.reset();
  await Promise.all([...CUSTOM, podTemplate('any')].map((sample) => admin.request('DELETE', collectionOf(sample))));
});

const create = (objects) => Promise.all(objects.map((object) => admin.request('POST', collectionOf(object), object)));
const conditions = async () => (await admin.request('GET', TRAIN)).status.conditions;
const standing = async () => (await conditions()).map(({ type, status }) => `${type}=${status}`);

async function connect(written, user = 'scaler') {
  const settings = settingsSchema.parse({ ...SERVING, 'node-delete-delay-after-taint': '0s', ...written });
  return { settings, cluster: await connectCluster({ settings, env: { KUBECONFIG: cp.kubeconfig(user) } }, signal) };
}

function givenGroup() {
  const world = new World({ start: Date.now(), groups: [{ name: 'a', maxSize: 16 }] });
  const { cloud } = world.connect({ carrier: () => instantCarrier });
  const group = world.cloud.group('a');
  async function scale(written) {
    const { settings, cluster } = await connect(written);
    const asked = { role: 'scaler', settings, runId: crypto.randomUUID(), timeLimit: MINUTE };
    return run(asked, { cluster, cloud, clock: systemClock, telemetry: { log() {} } });
  }
  async function boot(ready = true) {
    await world.advance(30 * SECOND);
    const { labels } = group.template;
    await Promise.all(group.members.map(({ name, providerID }) => kubelet.join(name, { providerID, labels, ready })));
  }
  return { world, group, scale, boot };
}

test('a request is provisioned once its nodes are Ready, is consumed, and expires', async () => {
  const { group, scale, boot } = givenGroup();
  await create(request('train', 3));
  expect((await scale()).grow).toEqual([{ group: 'a', from: 0, to: 3 }]);
  await boot(false);
  await scale();
  expect(await standing()).toEqual(['Accepted=True', 'Provisioned=False']);

  await Promise.all(group.members.map(({ name }) => kubelet.setReady(name, true)));
  await scale(NO_WAITS);
  expect(await standing()).toEqual(['Accepted=True', 'Provisioned=True']);

  await admin.create(
    pods(2, 'rank', { cpu: '3', annotations: { [CONSUMES]: 'train' } }).map(({ status: _, ...pod }) => pod),
  );
  await waitFor('the consumers', async () => (await admin.list('Pod')).every(({ spec }) => spec.nodeName));
  await kubelet.sync();
  const { nodes, outcomes } = await scale(NO_WAITS);
  expect([nodes.map(({ reason }) => reason).sort(), outcomes]).toEqual([
    ['HeldForRequest', 'Utilized', 'Utilized'],
    [],
  ]);

  // The booking's only clock is its condition.
  const lastTransitionTime = formatInstant(Date.now() - 10 * MINUTE);
  const earlier = (await conditions()).map((each) => ({ ...each, lastTransitionTime }));
  await admin.request('PATCH', `${TRAIN}/status`, { status: { conditions: earlier } });
  await scale(NO_WAITS);
  expect(await conditions()).toMatchObject([...earlier, { type: 'BookingExpired', status: 'True' }]);
  expect([group.members.length, (await admin.list('Node')).length]).toEqual([2, 2]);
});

test('a request that gets 12 of 16 nodes ends with none, and says why', async () => {
  const { world, group, scale, boot } = givenGroup();
  group.scarcities = [{ reason: 'Stockout', message: 'There are no more of these.', left: 12 }];
  await create(request('train', 16));
  await scale();
  await boot();
  expect([group.target, (await admin.list('Node')).length]).toEqual([16, 12]);

  // With the usual delays of ten minutes.
  for (let runs = 0; runs < 5 && group.target > 0; runs++) {
    await scale();
    await world.advance(SECOND);
  }
  expect([group.target, group.members, await admin.list('Node')]).toEqual([0, [], []]);
  expect((await conditions()).at(-1)).toMatchObject({
    type: 'Provisioned',
    status: 'False',
    reason: 'CapacityIsNotFound',
    message: expect.stringMatching(/16 pods together.*Stockout.*There are no more of these/),
  });
});

test('a run and a snapshot read the same objects, and an outdated answer is refused', async () => {
  await create([
    ...request('train', 2),
    VOLCANO,
    COSCHEDULING,
    buffer('spare', { podTemplateRef: { name: 'train' }, replicas: 1 }),
  ]);
  const { cluster } = await connect();
  const [overview, { podGroups }] = await Promise.all([cluster.readOverview(signal), cluster.readWorkloads(signal)]);
  const { provisioningRequests, capacityBuffers, podTemplates } = overview;
  expect([provisioningRequests, capacityBuffers, podTemplates, podGroups].map(({ length }) => length)).toEqual([
    1, 1, 1, 2,
  ]);
  const captured = await (await connect({}, 'operator')).cluster.capture(signal);
  const { snapshot } = snapshotFrom([{ source: 'the cluster', value: JSON.parse(JSON.stringify(captured)) }]);
  expect(snapshot).toMatchObject({ provisioningRequests, capacityBuffers, podTemplates, workloads: { podGroups } });

  const answer = (type) =>
    cluster.setConditions(provisioningRequests[0], [{ type, status: 'True', reason: type, message: '' }], signal);
  await answer('Accepted');
  await expect(answer('Failed')).rejects.toThrow(ConflictError);
});
