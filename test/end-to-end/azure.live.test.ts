// The functions, the real SDKs and a real control plane, each function under its shipped RBAC and Azure role.
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { createFunctions } from '../../functions/wiring.ts';
import { grantsOf } from '../../shared/clouds/azure/permissions.ts';
import { createAzureProvider } from '../../shared/clouds/azure/provider.ts';
import { triggerOf } from '../../shared/clouds/azure/trigger.ts';
import { createAzureWake } from '../../shared/clouds/azure/wake.ts';
import { RESIZE, resourceEvent, TIMER } from '../clouds/azure/events.ts';
import { useAzure } from '../clouds/azure/stand-in/index.ts';
import { admitTo } from '../clouds/azure/stand-in/kubernetes.ts';
import { CLUSTER, RESOURCE_GROUP } from '../clouds/azure/stand-in/world.ts';
import { pod } from '../support/documents.ts';
import { startControlPlane, startKubelet, waitFor } from '../support/servers/index.ts';

const azure = useAzure();
let cp = null;
let kubelet = null;
let logs = [];

beforeAll(async () => {
  cp = await startControlPlane({ scheduler: true });
  kubelet = startKubelet(cp);
});
beforeEach(() => cp.reset());
afterAll(async () => {
  await kubelet?.stop();
  await cp?.stop();
});

/** Every invocation is a cold start. AKS is signed in to by name, the others through a kubeconfig in Key Vault. */
function invoke(name, more = {}, event = TIMER, stop = undefined) {
  const env = {
    ...azure.env,
    ...(azure.world.kind !== 'AKS' && { DAVIT_KUBECONFIG_SECRET: `${azure.url}/secrets/${name}` }),
    DAVIT_CLUSTER: CLUSTER,
    DAVIT_AZURE_RESOURCE_GROUP: RESOURCE_GROUP,
    DAVIT_NEW_POD_SCALE_UP_DELAY: '0s',
    WAKE_QUEUE_URL: `${azure.url}/wake`,
    ...more,
  };
  const provider = (settings) => createAzureProvider(settings, env, azure.credential(name));
  const wake = () => createAzureWake(env, azure.credential(name));
  const functions = createFunctions({ cloud: 'azure', provider, wake, triggerOf }, env);
  const telemetry = { log: (line) => logs.push(line) };
  return functions[name]({
    event,
    runId: crypto.randomUUID(),
    timeLimit: 60_000,
    telemetry,
    stop,
  });
}

function given(kind) {
  const world = azure.reset(kind);
  admitTo(azure, cp);
  azure.roles = grantsOf(kind === 'AKS' ? 'aks' : 'self-managed');
  logs = [];
  return world;
}

const nodeName = (vm) => vm.computerName.toLowerCase();
const join = (vm) => kubelet.join(nodeName(vm), { providerID: vm.providerID });
const nodeOf = async (name) => (await cp.admin.get('Pod', `default/${name}`))?.spec.nodeName;
const runs = (name) => waitFor(`${name} to be bound`, () => nodeOf(name));

async function pend(...names) {
  await cp.admin.create(names.map((name) => ({ ...pod(name, { cpu: '3' }), status: undefined })));
  const isUnschedulable = ({ spec, status }) => spec.nodeName || status.conditions?.[0]?.reason === 'Unschedulable';
  await waitFor('the scheduler to give up', async () => (await cp.admin.list('Pod')).every(isUnschedulable));
}

const SHRINK_NOW = {
  DAVIT_SCALE_DOWN_UNNEEDED_TIME: '0s',
  DAVIT_SCALE_DOWN_DELAY_AFTER_ADD: '0s',
  DAVIT_NODE_DELETE_DELAY_AFTER_TAINT: '0s',
};
const REAP_NOW = { DAVIT_REAP_CONFIRM_TIME: '0s' };
const HOUR = 3_600_000;

describe.each(['Uniform', 'Flexible', 'AKS'])('%s', (kind) => {
  test('grows from zero, and buys nothing twice while Azure works', async () => {
    const world = given(kind);
    const set = world.addGroup({ name: 'workers' });
    await pend('web-0', 'web-1');
    await invoke('scaler');
    await invoke('scaler');
    expect([set.capacity, azure.writes.length, azure.callsTo('operation').length]).toEqual([2, 1, 1]);
    world.settle();
    await Promise.all(set.vms.map(join));
    await Promise.all(['web-0', 'web-1'].map(runs));
  });

  test('reaps a VM that never joined and that nobody needs, and spares a Failed one that did join', async () => {
    const world = given(kind);
    const set = world.addGroup({ name: 'workers', size: 2 });
    const [healthy] = set.vms;
    for (const vm of set.vms) vm.createdAt -= HOUR;
    Object.assign(healthy, { state: 'Failed', error: { code: 'VMExtensionProvisioningError', message: 'Timed out.' } });
    await join(healthy);
    for (const _ of [1, 2]) await invoke('reaper', REAP_NOW);
    world.settle();
    expect([set.capacity, set.vms]).toEqual([1, [healthy]]);
  });
});

test.each(['Uniform', 'AKS'])('%s: drains an idle node, and deletes its VM and then its Node', async (kind) => {
  const world = given(kind);
  const set = world.addGroup({ name: 'workers', size: 2, min: 1 });
  const [idle, busy] = set.vms;
  await Promise.all(set.vms.map(join));
  await cp.admin.create([pod('small', { on: nodeName(idle) }), pod('big', { on: nodeName(busy), cpu: '3' })]);
  await waitFor('the idle node to go', async () => {
    await invoke('scaler', SHRINK_NOW);
    world.settle();
    return !(await cp.admin.get('Node', nodeName(idle)));
  });
  expect([set.capacity, set.vms, azure.writes.length]).toEqual([1, [busy], 1]);
  const evictions = cp.audit.writes('scaler').filter(({ uri }) => uri.includes('/eviction'));
  expect([...new Set(evictions.map(({ name }) => name))]).toEqual(['small']);
});

test.each(['Uniform', 'AKS'])(
  '%s: a new VM never joins, so the reaper quotes its boot log and recycles it',
  async (kind) => {
    const world = given(kind);
    const set = world.addGroup({ name: 'workers' });
    await pend('web-0');
    await invoke('scaler');
    world.settle();
    const [dud] = set.vms;
    dud.bootLog = 'cloud-init: running scripts\nkubelet: dial tcp 10.0.0.1:443: i/o timeout\n';
    await invoke('scaler');
    await invoke('reaper', REAP_NOW);
    expect([set.vms, await nodeOf('web-0')]).toEqual([[dud], undefined]);

    const impatient = { ...REAP_NOW, DAVIT_MAX_NODE_PROVISION_TIME: '1s' };
    await waitFor('the VM to be deleted', async () => (await invoke('reaper', impatient)) && dud.state === 'Deleting');
    expect(JSON.stringify(logs)).toContain('dial tcp 10.0.0.1:443: i/o timeout');
    for (const name of ['scaler', 'reaper', 'scaler', 'reaper']) {
      world.settle();
      await invoke(name);
    }
    expect(set.vms.map(({ vmId }) => vmId === dud.vmId)).toEqual([false]);
    await join(set.vms[0]);
    await runs('web-0');
  },
);

test('a stock-out sends the pods to another group, and what never came is withdrawn', async () => {
  const world = given('Uniform');
  const cheap = world.addGroup({ name: 'cheap', failure: 'Stockout', tags: { 'davit-hourly-price': '0.01' } });
  const dear = world.addGroup({ name: 'dear', vmSize: 'Standard_D16s_v5', tags: { 'davit-hourly-price': '1' } });
  await pend('web-0');
  await invoke('scaler');
  expect([cheap.capacity, dear.capacity]).toEqual([1, 0]);
  world.settle();
  await invoke('scaler', {}, resourceEvent('WriteFailure', RESIZE));
  world.settle();
  expect([cheap.capacity, cheap.vms.length, dear.capacity]).toEqual([0, 0, 1]);
});

test('the watcher wakes the scaler through the queue', async () => {
  const set = given('AKS').addGroup({ name: 'workers' });
  await pend('web-0');
  const stop = new AbortController();
  const woken = waitFor('a wake-up', () => azure.queue.length > 0).finally(() => stop.abort());
  await Promise.all([invoke('watcher', {}, TIMER, stop.signal), woken]);
  expect(azure.queue).toHaveLength(1);
  await invoke('scaler', {}, azure.queue[0]);
  expect(set.count).toBe(1);
});
