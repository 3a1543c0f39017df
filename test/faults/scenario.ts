import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import type { GroupSpec } from '../../shared/simulation/cloud/types.ts';
import type { App } from '../../shared/simulation/cluster/apps.ts';
import { Random } from '../../shared/simulation/random.ts';
import { featuresOf } from './features.ts';
import { withGangs } from './gangs.ts';
import { FAULTS } from './network.ts';
import { withOddities } from './oddities.ts';
import { withOrders } from './pools.ts';
import { asDeployments } from './surges.ts';
import { UPSETS } from './upsets.ts';

/** Every request is a multiple of this, and memory never binds before CPU does. The checks rely on both. */
export const CPU_STEP = 500;
export const DAEMON_CPU = 100;

/** The usual waits, shortened so that a trial sees many of them end. */
export const WAITS = {
  'max-node-provision-time': '4m',
  'max-node-startup-time': '4m',
  'reap-confirm-time': '1m',
  'initial-node-group-backoff-duration': '2m',
  'max-node-group-backoff-duration': '6m',
  'scale-down-unneeded-time': '2m',
  'scale-down-unready-time': '4m',
  'scale-down-delay-after-add': '2m',
  'scale-down-delay-after-failure': '1m',
  'unremovable-node-recheck-timeout': '2m',
  'max-pod-eviction-time': '1m',
  'max-graceful-termination-sec': 90,
};

/** Each is turned on for its share of the seeds. The optional features are in features.ts. */
const OPTIONS = [
  { share: 0.5, settings: (random) => ({ 'max-drain-parallelism': random.between(2, 4) }) },
  { share: 0.25, settings: (random) => ({ 'max-nodes-total': random.between(5, 10) }) },
  { share: 0.2, settings: () => ({ 'balance-similar-node-groups': false }) },
  { share: 0.2, settings: (random) => ({ expander: random.pick(['least-waste', 'most-pods', 'least-nodes']) }) },
  { share: 0.2, settings: () => ({ 'enforce-node-group-min-size': true }) },
  { share: 0.15, settings: () => ({ 'daemonset-eviction-for-empty-nodes': true }) },
  { share: 0.1, settings: () => ({ 'scale-down-unneeded-time': '0s', 'scale-down-delay-after-add': '0s' }) },
];

const TRAITS: Partial<App>[] = [
  {},
  {},
  { budgets: [1] },
  { budgets: [2], stopsIn: 70 * SECOND, grace: 80 * SECOND },
  { budgets: [0], annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true' } },
  { budgets: [1, 1] },
  { onePerNode: true },
  { spreadsOverZones: true },
  { nodeSelector: { pool: 'b' } },
  { kind: 'Bare' },
  { kind: 'Job', runsFor: 4 * MINUTE },
  { annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' } },
];

/** What stays wrong after the faults stop. It befalls group `a`, or one object. */
const TROUBLES = ['Stockout', 'NeverJoins', 'Unreadable', 'Misdeclared', 'OddPod', 'Strangers'] as const;

function groupOf(name: string, random: Random): GroupSpec {
  const cores = random.pick([2, 4, 4, 8]);
  const minSize = random.pick([0, 0, 1, 2]);
  return {
    name,
    minSize,
    maxSize: minSize + random.between(2, 6),
    size: minSize + random.between(0, 2),
    zone: random.pick(['zone-a', 'zone-b']),
    allocatable: { cpu: cores * 1000 + DAEMON_CPU, memory: cores * 4 * 2 ** 30 },
    hourlyPrice: cores * random.pick([0.02, 0.05]),
    quotaUse: { CPUS: cores },
    bootTime: random.between(30, 120) * SECOND,
  };
}

function appOf(name: string, random: Random): App {
  const steps = random.pick([1, 1, 2, 2, 3, 6]);
  const requests = { cpu: steps * CPU_STEP, memory: steps * 2 ** 28 };
  return { name, replicas: random.between(0, 5), requests, ...random.pick(TRAITS) };
}

/** All that a seed decides before the world starts. Each seed has only some kinds of fault, so that each kind gets far. */
export const scenarioOf = (seed: number) => withGangs(withOrders(groupScenarioOf(seed)));

/** The same without pools, chosen zones and gangs. */
export function groupScenarioOf(seed: number) {
  const random = new Random(-seed);
  const some = (items, share) => items.filter(() => random.chance(share));
  const trouble = random.chance(0.3) ? random.pick(TROUBLES) : undefined;
  const groups = ['a', 'b', 'c'].slice(0, random.between(2, 3)).map((name) => groupOf(name, random));
  const apps = ['web', 'api', 'batch', 'cache'].slice(0, random.between(2, 4)).map((name) => appOf(name, random));
  const small = { cpu: CPU_STEP, memory: 2 ** 28 };

  if (trouble === 'Strangers') groups[0] = { ...groups[0], size: 5, maxSize: 5 };
  if (trouble === 'Misdeclared') {
    const taints = [{ key: 'undeclared', value: '', effect: 'NoSchedule' }];
    groups[0] = { ...groups[0], minSize: 0, size: 0, actually: { taints } };
  }
  if (random.chance(0.3)) groups.push({ ...groupOf('not-opted-in', random), managed: false });
  if (random.chance(0.2)) groups.push({ ...groupOf('control-plane', random), controlPlane: true });
  if (random.chance(0.7)) apps.push({ name: 'agent', kind: 'DaemonSet', requests: { cpu: DAEMON_CPU } });
  if (random.chance(0.15)) {
    apps.push({
      name: 'gate-crasher',
      requests: small,
      tolerations: [{ key: '', operator: 'Exists', value: '', effect: '' }],
    });
  }

  const cores = groups.reduce((sum, { size, quotaUse }) => sum + size * quotaUse.CPUS, 0);
  const quotas = random.chance(0.3) ? { CPUS: cores + random.between(0, 16) } : {};
  const chosen = OPTIONS.filter(({ share }) => random.chance(share)).map(({ settings }) => settings(random));
  const features = featuresOf(seed);
  return withOddities({
    features,
    world: {
      seed,
      cloud: ['aws', 'azure', 'gcp'][seed % 3],
      groups,
      apps: features ? asDeployments(apps, seed) : apps,
      quotas,
      deletesOrphanNodes: random.chance(0.5),
    },
    settings: settingsSchema.parse(Object.assign({}, WAITS, ...chosen, features?.settings)),
    trouble,
    faults: new Set(some(FAULTS, 0.5)),
    upsets: some(Object.keys(UPSETS), 0.5),
    faultRate: random.pick([0.01, 0.03, 0.08]),
    endpointFromCloud: random.chance(0.7),
    bindDelay: random.pick([300, 4 * SECOND]),
    cloudSkew: random.pick([0, 0, -20 * SECOND, 20 * SECOND]),
    cacheLag: random.pick([0, 200, 10 * SECOND, MINUTE]),
  });
}
