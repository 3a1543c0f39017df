// The built Lambda bundle and CLI against the real control plane and moto, under the shipped RBAC.

import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { loadAll } from 'js-yaml';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { build } from '../../scripts/build.ts';
import { instanceKey } from '../../shared/model/node-group.ts';
import { OPTED_IN, useAccount } from '../clouds/aws/account.ts';
import { EVENTS } from '../clouds/aws/events.ts';
import { RUNTIME, resultIn } from '../clouds/aws/runtime.ts';
import { claimSpec, claimTemplate, deviceClass, fromTemplate, GPU, gpu, slice, wanting } from '../support/devices.ts';
import { container } from '../support/documents.ts';
import { planOf } from '../support/planning.ts';
import { childEnv, startControlPlane, startKubelet, waitFor } from '../support/servers/index.ts';
import { kubernetesMinor } from '../support/servers/processes.ts';

const folder = mkdtempSync(join(tmpdir(), 'davit-saving-'));
const account = useAccount();
const [cp] = await Promise.all([
  startControlPlane({ scheduler: true, controllers: true }),
  build(['aws', 'cli'], folder),
]);
const kubelet = startKubelet(cp);

afterAll(async () => {
  await kubelet.stop();
  await cp.stop();
  rmSync(folder, { recursive: true });
});
beforeEach(() => cp.reset());

const node = (args, user, more) =>
  promisify(execFile)(process.execPath, args, {
    env: childEnv({ ...account.proxy.env, DAVIT_CLUSTER: 'shop', KUBECONFIG: cp.kubeconfig(user), ...more }),
  });

async function scale(settings, event = EVENTS.tick) {
  const args = [RUNTIME, join(folder, 'aws/scaler.js'), JSON.stringify(event)];
  const { stdout } = await node(args, 'scaler', { DAVIT_NODE_DELETE_DELAY_AFTER_TAINT: '0s', ...settings });
  return resultIn(stdout);
}

const nodeNames = async () => (await cp.admin.list('Node')).map(({ metadata }) => metadata.name);

const scaleUntilNodes = (settings, names) =>
  waitFor(`the nodes to be [${names}]`, async () => {
    await scale(settings);
    return String(await nodeNames()) === String(names);
  });

/** Registers a group's VMs, and gives their nodes' names. */
async function joinAll(group, options = {}) {
  const { vms } = await account.group(group);
  await Promise.all(vms.map((providerID) => kubelet.join(instanceKey(providerID), { providerID, ...options })));
  return vms.map(instanceKey);
}

const untilRunningOn = (names, replicas) =>
  waitFor(`${replicas} pods to run on ${names}`, async () => {
    const pods = await cp.admin.list('Pod');
    return (
      pods.filter(({ spec, status }) => status.phase === 'Running' && names.includes(spec.nodeName)).length === replicas
    );
  });

/** A group with one busy pod on each node. */
async function givenBusyGroup(group, size) {
  await account.addGroup(group, { size });
  const names = await joinAll(group);
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [container('web', { cpu: '3' })] } };
  await cp.admin.create({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'default' },
    spec: { replicas: size, selector: { matchLabels: labels }, template },
  });
  await untilRunningOn(names, size);
  return names;
}

const evictions = async () => (await cp.audit.writes('scaler')).filter(({ uri }) => uri.includes('/eviction'));

test('a node is replaced by a cheaper one, which is Ready before the old one drains', async () => {
  const settings = {
    DAVIT_CONSOLIDATE: 'true',
    DAVIT_CONSOLIDATE_AFTER: '0s',
    DAVIT_SCALE_DOWN_DELAY_AFTER_ADD: '0s',
    DAVIT_HOURLY_PRICE: 'dear=0.4,cheap=0.1',
  };
  const [old] = await givenBusyGroup('dear', 1);
  await account.addGroup('cheap');
  expect(await scale(settings)).toMatchObject({ grow: [{ group: 'cheap', from: 0, to: 1 }], remove: [] });

  const [fresh] = await joinAll('cheap', { ready: false });
  const waiting = await scale(settings);
  expect([waiting.grow, waiting.remove, await evictions()]).toEqual([[], [], []]);
  expect(waiting.nodes.find((verdict) => verdict.node === old).message).toMatch(
    /once the new nodes of cheap are Ready/,
  );

  await kubelet.setReady(fresh, true);
  await waitFor('its taints to go', async () => !(await cp.admin.get('Node', fresh)).spec.taints?.length);
  await scaleUntilNodes(settings, [fresh]);
  await untilRunningOn([fresh], 1);
  expect([await account.group('dear'), (await evictions()).length]).toEqual([{ target: 0, vms: [] }, 1]);
  expect(account.proxy.writes()).toEqual(['SetDesiredCapacity', 'TerminateInstanceInAutoScalingGroup']);
});

/** A sleep from and to so many hours from now. */
function sleeping(from, to) {
  const cron = (hours) => `0 ${(new Date().getUTCHours() + hours + 24) % 24} * * *`;
  return { DAVIT_SCHEDULES: JSON.stringify({ start: cron(from), end: cron(to), sleep: 'all' }) };
}

test('the cluster sleeps at zero whatever is pending, and `davit wake` restores its size', async () => {
  await givenBusyGroup('workers', 2);
  await scaleUntilNodes(sleeping(-2, 3), []);
  await waitFor('the pods to be refused', async () => {
    const pods = await cp.admin.list('Pod');
    return pods.filter(({ status }) => status.conditions?.[0]?.reason === 'Unschedulable').length === 2;
  });
  const asleep = await scale(sleeping(-2, 3));
  expect([asleep.grow, asleep.pods[0].groups[0].reason]).toEqual([[], 'Asleep']);
  expect(await account.group('workers')).toEqual({ target: 0, vms: [] });

  const { stdout } = await node([join(folder, 'davit.js'), 'wake', '--dry-run=false'], 'operator');
  expect(stdout).toMatch(/Every group is kept awake/);
  expect(await scale(sleeping(-2, 3))).toMatchObject({ grow: [{ group: 'workers', from: 0, to: 2 }] });
  await untilRunningOn(await joinAll('workers'), 2);
});

test('the end of the window restores the size without waiting for pods', async () => {
  await account.addGroup('workers', { size: 2 });
  await joinAll('workers');
  await scaleUntilNodes(sleeping(-2, 3), []);
  await scale(sleeping(-2, -1));
  expect((await account.group('workers')).target).toBe(2);
});

test('a spot notice drains the node and buys elsewhere in one run', async () => {
  const settings = { DAVIT_DRAIN_ON_INTERRUPTION: 'true', DAVIT_HOURLY_PRICE: 'spot=0.1,regular=0.4' };
  const [hit] = await givenBusyGroup('spot', 1);
  await account.addGroup('regular');
  const notice = {
    ...EVENTS.spot,
    time: new Date().toISOString().replace(/\.\d+/, ''),
    resources: [`arn:aws:ec2:us-east-1a:instance/${hit}`],
    detail: { 'instance-id': hit, 'instance-action': 'terminate' },
  };
  expect(await scale(settings, notice)).toMatchObject({ nodes: [{ node: hit, reason: 'Interrupted' }] });
  expect([(await account.group('regular')).target, (await evictions()).length]).toEqual([1, 1]);

  const fresh = await joinAll('regular');
  await scaleUntilNodes(settings, fresh);
  await untilRunningOn(fresh, 1);
  expect([(await account.group('spot')).target, (await account.group('regular')).target]).toEqual([0, 1]);
});

test.skipIf(kubernetesMinor() < 34)(
  'a claim grows a group from zero, its pod binds, and it moves when its node is idle',
  async () => {
    await account.addGroup('plain');
    await account.addGroup('gpus', { tags: { ...OPTED_IN, 'davit-devices': `4 ${GPU} model=big` } });
    const labels = { app: 'train' };
    const template = {
      metadata: { labels },
      spec: { containers: [container('train', { cpu: '100m' })], ...fromTemplate('big') },
    };
    await cp.admin.create([deviceClass(), claimTemplate('big', claimSpec([wanting(1, `${gpu('model')} == "big"`)]))]);
    const spec = { replicas: 5, selector: { matchLabels: labels }, template };
    await cp.admin.create({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'train' }, spec });
    await waitFor('five pods to be refused', async () => {
      const pods = await cp.admin.list('Pod');
      return pods.filter(({ status }) => status.conditions?.[0]?.reason === 'Unschedulable').length === 5;
    });
    const targets = () => Promise.all(['plain', 'gpus'].map(async (name) => (await account.group(name)).target));

    const { stdout } = await node([join(folder, 'davit.js'), 'snapshot'], 'davit', { DAVIT_CLOUD: 'aws' });
    expect(planOf(loadAll(stdout)).grow).toMatchObject([{ group: 'gpus', to: 2 }]);
    await scale({});
    expect(await targets()).toEqual([0, 2]);

    const names = await joinAll('gpus', { age: 0 });
    expect(await scale({})).toMatchObject({ pods: [{ reason: 'WaitingForNode' }] });
    expect(await targets()).toEqual([0, 2]);
    await cp.admin.create(names.map((name) => slice(name, 4)));
    await untilRunningOn(names, 5);

    // One pod stays on each node, so the survivors fit on one only by moving.
    const pods = await cp.admin.list('Pod');
    const staying = names.map((name) => pods.find(({ spec }) => spec.nodeName === name).metadata.name);
    const cost = { metadata: { annotations: { 'controller.kubernetes.io/pod-deletion-cost': '1' } } };
    for (const name of staying) await cp.admin.patch('Pod', name, cost);
    await cp.admin.patch('Deployment', 'train', { spec: { replicas: 2 } });
    await untilRunningOn(names, 2);
    const atOnce = {
      DAVIT_SCALE_DOWN_UNNEEDED_TIME: '0s',
      DAVIT_SCALE_DOWN_DELAY_AFTER_ADD: '0s',
      DAVIT_UNREMOVABLE_NODE_RECHECK_TIMEOUT: '0s',
    };
    await waitFor('one node to go', async () => {
      await scale(atOnce);
      return (await nodeNames()).length === 1;
    });
    await untilRunningOn(await nodeNames(), 2);
    expect([await targets(), (await evictions()).length]).toEqual([[0, 1], 1]);
  },
);
