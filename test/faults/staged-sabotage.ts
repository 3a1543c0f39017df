// Ways to break a rule that need a world which few seeds make. Each brings its own, with no fault but its script.
import { hasMark } from '../../shared/model/node.ts';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { run } from '../../shared/run/run.ts';
import { WAITS } from './scenario.ts';
import { forgetting, meddling, misreadingGroups, misreadingNodes, tampered, withSettings } from './tampering.ts';
import { UPSETS } from './upsets.ts';

export function staged(group, script = () => {}, { world, settings, ...more } = {}) {
  return {
    world: { groups: [{ name: 'a', ...group }], apps: [{ name: 'web', requests: { cpu: 3000 } }], ...world },
    settings: settingsSchema.parse({ ...WAITS, ...settings }),
    script: (trial) => script(trial.world.cloud.group('a'), trial),
    faults: new Set(),
    faultFor: () => undefined,
    endpointFromCloud: true,
    bindDelay: 300,
    cloudSkew: 0,
    ...more,
  };
}

const ONE_BUSY_NODE = staged({ size: 1 });

function launchBrokenVm(group) {
  group.nextFates.push('NeverJoins');
  group.resize(group.target + 1);
}

function failOnce(group, { world }) {
  group.obstruction = { reason: 'Stockout', message: 'Sold out.' };
  group.resize(group.target + 1);
  world.timeline.after(MINUTE, () => Object.assign(group, { obstruction: undefined }));
}

const deletingFirstVm = meddling(async ({ cluster, cloud }, signal) => {
  await cluster.listNodes(signal);
  const group = await cloud.reread('a', signal);
  await cloud.remove(group, [group.instances[0]?.providerID], false, signal);
});

const emptyingFirstNode = meddling(async ({ cluster }, signal) => {
  for (const pod of (await cluster.listPodsOn('a-1', signal)).items) await cluster.evict(pod, 0, signal);
});

/** Two nodes with a replica each, of which one can go. */
const surging = (startsIn) =>
  staged({ size: 2 }, undefined, {
    world: { apps: [{ name: 'web', kind: 'Deployment', replicas: 2, requests: { cpu: 500 }, startsIn }] },
    settings: { 'surge-before-eviction': true, 'scale-down-unneeded-time': '6m' },
  });

const ANONYMOUS = { name: 'anonymous', labels: {}, taints: [], allocatable: {} };
const NO_SPANS = { spans: { ahead: [0, 0], sleep: [0, 0], quiet: [0, 0] } };

/** As in sabotage.ts, with the one scenario last. */
export const STAGED_SABOTAGE = [
  [
    1,
    'finds its groups without discovery',
    /discovery did not list/,
    tampered('cloud', {
      async discover(real, request, signal) {
        return { ...(await real.discover(request, signal)), groups: [await real.reread('a', signal)] };
      },
    }),
    staged({}, undefined, { faultFor: ({ method }) => (method === 'discover' ? 'empty' : undefined) }),
  ],
  [
    3,
    'overlooks the nodes that a group does not list',
    /does not list its Ready node/,
    misreadingNodes(() => []),
    staged({ size: 1 }, (group) => Object.assign(group.members[0], { isUnlisted: true })),
  ],
  [4, 'deletes a VM out of the blue', /without a taint/, deletingFirstVm, ONE_BUSY_NODE],
  [4, 'evicts without a taint', /never tainted/, emptyingFirstNode, ONE_BUSY_NODE],
  [
    4,
    'deletes the Node of a running VM',
    /while its VM runs/,
    meddling(async ({ cluster }, signal) => {
      for (const node of (await cluster.listNodes(signal)).items) await cluster.deleteNode(node, signal);
    }),
    ONE_BUSY_NODE,
  ],
  [4, 'evicts without surging', /given no successor/, withSettings({ 'surge-before-eviction': false }), surging()],
  [
    4,
    'evicts a pod as soon as it is released',
    /before its successor is Ready/,
    tampered('cluster', {
      async releasePod(real, pod, readyReplicas, signal) {
        await real.releasePod(pod, readyReplicas, signal);
        await real.evict(pod, 0, signal);
      },
    }),
    surging(),
  ],
  [
    'rest',
    'neither ends a surge nor undoes it',
    /still released/,
    tampered('cluster', { returnPod: async () => {}, evict: async () => ({ status: 'Gone' }) }),
    surging(4 * MINUTE),
  ],
  [
    'rest',
    'leaves an old node running',
    /is due, and nothing keeps it/,
    withSettings({ 'scale-down-enabled': false }),
    staged({}, undefined, {
      world: { groups: [{ name: 'a' }, { name: 'b', size: 1 }] },
      features: NO_SPANS,
      settings: { 'max-node-age': '1h' },
    }),
  ],
  [
    'rest',
    'takes a dead node for a working one',
    /only by a dead node/,
    misreadingNodes((nodes) => nodes.map((node) => ({ ...node, ready: true }))),
    staged({ size: 2, minSize: 2 }, (_, { world }) => world.cluster.kubelets.silence('a-2'), { world: { apps: [] } }),
  ],
  [6, 'reaps a working node', /it is a node/, misreadingNodes(() => []), ONE_BUSY_NODE],
  [
    6,
    'reaps on a node list that is a minute old',
    /no fresh node list/,
    meddling(async ({ cloud, clock }, signal) => {
      await clock.sleep(MINUTE, signal);
      const group = await cloud.reread('a', signal);
      await cloud.remove(group, [group.instances[1]?.providerID], false, signal);
    }),
    staged({ size: 1 }, launchBrokenVm),
  ],
  [
    6,
    'overlooks a node without a providerID',
    /has no providerID/,
    misreadingNodes((nodes) => nodes.filter(({ providerID }) => providerID)),
    staged({ size: 1 }, (group, { world }) => {
      world.cluster.kubelets.register(ANONYMOUS.name, ANONYMOUS, undefined, world.now);
      launchBrokenVm(group);
    }),
  ],
  [
    6,
    'overlooks the keep tag',
    /tagged to be kept/,
    misreadingGroups((group) => ({ ...group, instances: group.instances.map((vm) => ({ ...vm, kept: false })) })),
    staged({ size: 1 }, (group, trial) => {
      launchBrokenVm(group);
      trial.world.timeline.after(MINUTE, () => UPSETS.keepTag(trial));
    }),
  ],
  [
    6,
    'trusts the API server of another cluster',
    /no node matches any VM/,
    (request, ports) => run(request, { ...ports, cluster: { ...ports.cluster, endpointFromCloud: true } }),
    staged({}, launchBrokenVm, { endpointFromCloud: false, world: { apps: [] } }),
  ],
  [
    7,
    'overlooks disruption-budget',
    /past the disruption budget/,
    withSettings({ 'disruption-budget': undefined }),
    staged({}, undefined, {
      world: { groups: [{ name: 'a', size: 4 }, { name: 'b' }] },
      features: NO_SPANS,
      settings: { 'disruption-budget': '1' },
    }),
  ],
  [9, 'evicts a pod that always comes back', /keeps evicting/, emptyingFirstNode, staged({ size: 1, maxSize: 1 })],
  [
    9,
    'drains a node whose pod fits nowhere else',
    /which Davit displaced/,
    tampered('cluster', {
      async readOverview(real, signal) {
        const overview = await real.readOverview(signal);
        return overview.nodes.some((node) => hasMark(node, 'draining')) ? { ...overview, pendingPods: [] } : overview;
      },
      async readWorkloads(real, signal) {
        const [all, { pendingPods }] = await Promise.all([real.readWorkloads(signal), real.readOverview(signal)]);
        const shrunk = all.boundPods.map((pod) => ({ ...pod, spec: { ...pod.spec, requests: { cpu: 1 } } }));
        return pendingPods.length > 0 ? all : { ...all, boundPods: shrunk };
      },
    }),
    // A trouble that does nothing here keeps the trial going.
    staged({ size: 1 }, (_, { world }) => world.scale('web', 2), { trouble: 'Misdeclared' }),
  ],
  [
    'rest',
    'never withdraws',
    /has a target of/,
    tampered('cloud', { withdraw: async () => ({}) }),
    staged({ size: 1 }, failOnce, { world: { cloud: 'azure' } }),
  ],
  [
    9,
    'recycles VMs without end',
    /none helped/,
    forgetting('reaped'),
    staged({ minSize: 2, size: 1 }, (group) => group.resize(2), { trouble: 'NeverJoins' }),
  ],
];
