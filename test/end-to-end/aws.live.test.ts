// The built Lambda bundles, each invocation a cold process, against the real control plane and moto, under the shipped RBAC.

import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { build } from '../../scripts/build.ts';
import { blankMemory } from '../../shared/model/memory.ts';
import { instanceKey } from '../../shared/model/node-group.ts';
import { HOUR } from '../../shared/model/time.ts';
import { useAccount } from '../clouds/aws/account.ts';
import { EVENTS } from '../clouds/aws/events.ts';
import { openMarket, soldOut, ZONES } from '../clouds/aws/market.ts';
import { RUNTIME, resultIn } from '../clouds/aws/runtime.ts';
import { container, pods } from '../support/documents.ts';
import {
  childEnv,
  startControlPlane,
  startKubelet,
  untilSchedulerKnowsNodes,
  waitFor,
} from '../support/servers/index.ts';
import { startPrometheus } from '../support/servers/prometheus.ts';

const folder = mkdtempSync(join(tmpdir(), 'davit-aws-'));
const account = useAccount();
const [cp] = await Promise.all([startControlPlane({ scheduler: true, controllers: true }), build(['aws'], folder)]);
const kubelet = startKubelet(cp);

afterAll(async () => {
  await kubelet.stop();
  await cp.stop();
  rmSync(folder, { recursive: true });
});
beforeEach(() => cp.reset());

const NO_WAITS = {
  DAVIT_SCALE_DOWN_UNNEEDED_TIME: '0s',
  DAVIT_SCALE_DOWN_DELAY_AFTER_ADD: '0s',
  DAVIT_SCALE_DOWN_DELAY_AFTER_DELETE: '0s',
  DAVIT_NODE_DELETE_DELAY_AFTER_TAINT: '0s',
  DAVIT_UNREMOVABLE_NODE_RECHECK_TIMEOUT: '0s',
};

function start(name, more = {}, event = EVENTS.tick) {
  const env = childEnv({ ...account.proxy.env, DAVIT_CLUSTER: 'shop', KUBECONFIG: cp.kubeconfig(name), ...more });
  return promisify(execFile)(process.execPath, [RUNTIME, join(folder, `aws/${name}.js`), JSON.stringify(event)], {
    env,
  });
}
const invoke = async (...args) => resultIn((await start(...args)).stdout);

const labels = { app: 'web' };
const metadata = { name: 'web', namespace: 'default' };
const deployment = (replicas, cpu, podSpec) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata,
  spec: {
    replicas,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [container('web', { cpu })], ...podSpec } },
  },
});

const joinAll = (vms) => Promise.all(vms.map((providerID) => kubelet.join(instanceKey(providerID), { providerID })));
const untilPods = (count, what, holds) =>
  waitFor(`${count} pods ${what}`, async () => (await cp.admin.list('Pod')).filter(holds).length === count);
const untilRunning = (count) => untilPods(count, 'to run', ({ status }) => status.phase === 'Running');
const untilRefused = (count) =>
  untilPods(count, 'to be refused', ({ status }) => status.conditions?.[0]?.reason === 'Unschedulable');

async function givenPendingPods(group) {
  await account.addGroup('workers', group);
  await cp.admin.create(deployment(5, '1500m'));
  await untilRefused(5);
}

test('pending pods grow an empty group once, after a dry run that wrote nothing, and then they all run', async () => {
  await givenPendingPods();
  const grow = [{ group: 'workers', from: 0, to: 3 }];
  expect(await invoke('scaler', {}, { dryRun: true })).toMatchObject({ grow });
  expect([account.proxy.writes(), await cp.audit.writes('scaler')]).toEqual([[], []]);

  expect(await invoke('scaler')).toMatchObject({ grow });
  expect(await invoke('scaler', {}, EVENTS.wake)).toMatchObject({ grow: [] });
  expect(account.proxy.writes()).toEqual(['SetDesiredCapacity']);
  await joinAll((await account.group('workers')).vms);
  await untilRunning(5);
});

test('two runs at once buy the capacity once', async () => {
  await givenPendingPods();
  await Promise.all([invoke('scaler'), invoke('scaler')]);
  expect([account.proxy.writes(), (await account.group('workers')).target]).toEqual([['SetDesiredCapacity'], 3]);
});

test('a stock-out is withdrawn only once AWS has tried both zones', async () => {
  const zones = ['us-east-1a', 'us-east-1b'];
  const soldOut = 'We currently do not have sufficient m5.xlarge capacity in the Availability Zone you requested.';
  await givenPendingPods({ zones });
  account.failLaunches(soldOut, zones.slice(0, 1));
  expect(await invoke('scaler')).toMatchObject({ grow: [{ to: 3 }] });
  expect(await invoke('scaler', {}, EVENTS.launchFailure)).toMatchObject({ grow: [], withdraw: [] });
  account.failLaunches(soldOut, zones);
  expect(await invoke('scaler', {}, EVENTS.launchFailure)).toMatchObject({ withdraw: [{ from: 3, to: 0 }] });
  expect(account.proxy.writes()).toEqual(['SetDesiredCapacity', 'SetDesiredCapacity']);
});

/** Two nodes with one small pod each, of which one node can go. */
async function givenSpareNode() {
  await account.addGroup('workers', { min: 1, size: 2 });
  await joinAll((await account.group('workers')).vms);
  await untilSchedulerKnowsNodes(cp);
  await cp.admin.create(deployment(2, '500m'));
  await untilRunning(2);
  expect(new Set((await cp.admin.list('Pod')).map(({ spec }) => spec.nodeName)).size).toBe(2);
}

async function expectOneNodeLeft() {
  await waitFor('a node to go', async () => {
    await invoke('scaler', NO_WAITS);
    return (await cp.admin.list('Node')).length === 1;
  });
  const [{ spec }] = await cp.admin.list('Node');
  expect(await account.group('workers')).toEqual({ target: 1, vms: [spec.providerID] });
  expect(account.proxy.writes()).toEqual(['TerminateInstanceInAutoScalingGroup']);
  await untilRunning(2);
}

test('a drain waits for a real disruption budget', async () => {
  await givenSpareNode();
  const spec = { minAvailable: 2, selector: { matchLabels: labels } };
  await cp.admin.create({ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec });
  const untilAllowed = (allowed) =>
    waitFor('the budget to be counted', async () => {
      const { status } = await cp.admin.get('PodDisruptionBudget', 'default/web');
      return status.currentHealthy === 2 && status.disruptionsAllowed === allowed;
    });
  await untilAllowed(0);
  const held = await invoke('scaler', NO_WAITS);
  expect([held.remove, account.proxy.writes()]).toEqual([[], []]);
  expect(held.nodes[0].message).toContain('default/web');

  await cp.admin.patch('PodDisruptionBudget', 'default/web', { spec: { minAvailable: 1 } });
  await untilAllowed(1);
  await expectOneNodeLeft();
});

test('the next run finishes a drain whose run was killed', async () => {
  await givenSpareNode();
  const running = start('scaler', { ...NO_WAITS, DAVIT_NODE_DELETE_DELAY_AFTER_TAINT: '10s' });
  const isDraining = ({ spec }) => spec.taints?.some(({ key }) => key === 'ToBeDeletedByClusterAutoscaler');
  await waitFor('a drain', async () => (await cp.admin.list('Node')).some(isDraining));
  running.child.kill('SIGKILL');
  await expect(running).rejects.toMatchObject({ signal: 'SIGKILL' });
  // Stands for the half minute after which the dead run's Lease ends.
  const [lease] = (await cp.admin.list('Lease')).filter((each) => each.metadata.name.startsWith('davit'));
  expect(lease.spec.holderIdentity).toBeTruthy();
  await cp.admin.patch('Lease', `kube-system/${lease.metadata.name}`, { spec: { leaseDurationSeconds: 1 } });
  await expectOneNodeLeft();
});

test('a VM that never joins is recycled, and its neighbours stay', async () => {
  await account.addGroup('workers', { min: 3, size: 3 });
  const [stray, ...healthy] = (await account.group('workers')).vms;
  await joinAll(healthy);
  const impatient = { DAVIT_MAX_NODE_PROVISION_TIME: '1s', DAVIT_REAP_CONFIRM_TIME: '0s' };
  const reaped = await waitFor('a reaping', async () => (await invoke('reaper', impatient)).reap[0]);
  expect(reaped).toMatchObject({ providerID: stray, replace: true });
  const { target, vms } = await account.group('workers');
  expect([target, vms.length, vms.includes(stray)]).toEqual([3, 3, false]);
  expect(vms).toEqual(expect.arrayContaining(healthy));
  expect(account.proxy.count('GetConsoleOutput')).toBe(1);
});

const CAPACITY_TYPE = 'karpenter.sh/capacity-type';
const TEAM = { key: 'team', value: 'web', effect: 'NoSchedule' };
const UNREGISTERED = { key: 'davit/unregistered', effect: 'NoExecute' };

/** An empty pool with a pod that waits for it, under a Davit that has been running for a while. */
async function givenPool(more = {}, podSpec = {}) {
  const market = await openMarket(account);
  const templates = { amd64: await market.addTemplate('nodes') };
  const pool = { name: 'general', 'launch-templates': templates, subnets: market.subnets, ...more };
  const data = { 'memory.json': JSON.stringify(blankMemory(Date.now() - HOUR)) };
  const memory = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'davit-memory', namespace: 'kube-system' } };
  await cp.admin.create({ ...memory, data });
  await cp.admin.create(deployment(1, '3', podSpec));
  await untilRefused(1);
  const env = { DAVIT_POOLS: JSON.stringify(pool) };
  return { market, run: (name, settings) => invoke(name, { ...env, ...settings }) };
}

test('a pod wakes an empty pool, runs once Davit has labelled the node, and the idle node goes', async () => {
  const nodeSelector = { team: 'web', 'karpenter.k8s.aws/instance-category': 'm' };
  const { market, run } = await givenPool(
    { labels: { team: 'web' }, taints: [TEAM] },
    { nodeSelector, tolerations: [TEAM] },
  );
  await run('scaler');
  const vms = await market.vms();
  expect(vms).toMatchObject([{ type: 'm5.xlarge', capacityType: 'on-demand' }]);

  const [{ providerID, zone }] = vms;
  await kubelet.join('first', { providerID, taints: [UNREGISTERED] });
  await run('scaler');
  await untilRunning(1);
  const node = await cp.admin.get('Node', 'first');
  expect(node.spec.taints).toEqual([TEAM]);
  expect(node.metadata.labels).toMatchObject({
    ...nodeSelector,
    [CAPACITY_TYPE]: 'on-demand',
    'karpenter.sh/nodepool': 'general',
    'topology.kubernetes.io/zone': zone,
  });

  await cp.admin.patch('Deployment', 'default/web', { spec: { replicas: 0 } });
  await untilPods(0, 'to be left', () => true);
  await waitFor('the node to go', async () => {
    await run('scaler', NO_WAITS);
    return (await cp.admin.list('Node')).length === 0;
  });
  expect([await market.vms(), account.proxy.writes()]).toEqual([[], ['CreateFleet', 'TerminateInstances']]);
});

test('when spot is sold out, the same run buys on-demand', async () => {
  const { market, run } = await givenPool({ requirements: [{ key: CAPACITY_TYPE, operator: 'Exists' }] });
  market.refuse = (type, zone, capacityType) => (capacityType === 'spot' ? soldOut(type, zone) : undefined);
  await run('scaler');
  expect(await market.vms()).toMatchObject([{ type: 'c5.xlarge', capacityType: 'on-demand' }]);
  const [first] = account.proxy.calls.filter(({ name }) => name === 'CreateFleet');
  expect(first.input['TargetCapacitySpecification.DefaultTargetCapacityType']).toBe('spot');
});

test('a lost reply buys nothing twice while EC2 does not list the VM, and a VM that never joins is ended', async () => {
  const { market, run } = await givenPool();
  Object.assign(market, { losesReplies: 1, listsLate: true });
  await expect(run('scaler')).rejects.toMatchObject({ stdout: expect.stringContaining('may have taken effect') });
  await run('scaler');
  await run('scaler');
  const tokens = account.proxy.calls.flatMap(({ input }) => input.ClientToken ?? []);
  expect([(await market.vms()).length, tokens]).toEqual([1, [tokens[0], tokens[0]]]);

  market.unlisted.clear();
  await waitFor('a reaping', async () => {
    await run('reaper', { DAVIT_MAX_NODE_PROVISION_TIME: '1s', DAVIT_REAP_CONFIRM_TIME: '0s' });
    return (await market.vms()).length === 0;
  });
});

test('when the chosen zone is sold out, the same run grows the group in another', async () => {
  const market = await openMarket(account);
  await givenPendingPods({ zones: ZONES });
  const tried = new Set();
  market.refuse = (type, zone) => ([...tried.add(zone)][0] === zone ? soldOut(type, zone) : undefined);
  await invoke('scaler', { DAVIT_CHOOSE_ZONES: 'true' });
  const [, zone] = tried;
  expect(await market.vms()).toMatchObject([{ zone }, { zone }, { zone }]);
  expect([(await account.group('workers')).target, account.proxy.count('SetDesiredCapacity')]).toEqual([3, 0]);
});

test('the watcher wakes the scaler for a pod that cannot be scheduled', async () => {
  await cp.admin.create(pods(1, 'game', { owner: null }));
  await untilRefused(1);
  expect(await invoke('watcher', { LAMBDA_TIME_LIMIT: '13000' })).toMatchObject({ wakeUps: 1 });
  const [{ input }] = account.proxy.calls;
  expect(input.Entries).toEqual([
    { Source: EVENTS.wake.source, DetailType: EVENTS.wake['detail-type'], Detail: JSON.stringify(EVENTS.wake.detail) },
  ]);
});

test('cold starts count on from each other in Prometheus, and a dry run by hand pushes nothing', async () => {
  const prometheus = await startPrometheus();
  onTestFinished(() => prometheus.stop());
  const instant = async (query) => (await prometheus.get('query', { query, time: Date.now() / 1000 })).result;
  const settings = { 'prometheus-labels': 'cluster=real', 'enforce-node-group-min-size': true, ...prometheus.settings };
  async function push(name, least, event) {
    const DAVIT_SETTINGS = JSON.stringify({ ...settings, nodes: `${least}:9:workers` });
    expect((await start(name, { DAVIT_SETTINGS }, event)).stdout).not.toContain('Could not');
  }
  await account.addGroup('workers');
  await push('scaler', 2, { dryRun: true });
  expect(await instant('{cluster="real"}')).toEqual([]);

  await push('scaler', 2);
  await push('reaper', 2);
  await push('scaler', 3);
  expect((await account.group('workers')).target).toBe(3);
  const [added] = await instant('cluster_autoscaler_scaled_up_nodes_total{cluster="real"}[5m]');
  expect(added.metric).toEqual({ __name__: 'cluster_autoscaler_scaled_up_nodes_total', cluster: 'real', job: 'davit' });
  expect(added.values.map(([, value]) => value)).toEqual(['0', '2', '3']);
  const runs = await instant('sort(davit_runs_total{cluster="real"})');
  expect(runs.map(({ value }) => Number(value[1]))).toEqual([1, 2]);
});
