// The seeds on AWS that have a pool, a group that chooses its zones, or both. Like the oddities, these are drawn apart
// from the rest of a scenario.
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { ARCH_LABEL, CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, ZONE_LABEL } from '../../shared/model/well-known.ts';
import { Random } from '../../shared/simulation/random.ts';
import { CPU_STEP, DAEMON_CPU } from './scenario.ts';
import { forAWhile, STOCKOUT, soundGroups } from './upsets.ts';

const ZONES = ['zone-a', 'zone-b'];
const FAMILY_LABEL = 'karpenter.k8s.aws/instance-family';
const DEDICATED = { key: 'dedicated', value: 'p', effect: 'NoSchedule' };

const TYPES = [
  { type: 'm.small', cores: 2, arch: 'amd64', corePrice: 0.036 },
  { type: 'm.medium', cores: 4, arch: 'amd64', corePrice: 0.034 },
  { type: 'm.large', cores: 8, arch: 'amd64', corePrice: 0.032 },
  { type: 'g.small', cores: 2, arch: 'arm64', corePrice: 0.029 },
  { type: 'g.medium', cores: 4, arch: 'arm64', corePrice: 0.028 },
];

/** What a stock-out can concern. */
const SCARCE = [
  { capacityType: 'spot' },
  { zone: 'zone-a' },
  { zone: 'zone-b' },
  { type: 'g.medium' },
  { type: 'g.small', zone: 'zone-a' },
];

export function offeringsOf(capacityTypes = ['on-demand'], types = TYPES, zones = ZONES) {
  return types.flatMap(({ type, cores, arch, corePrice }) => {
    const size = { cpu: cores * 1000 + DAEMON_CPU, memory: cores * 4 * 2 ** 30, pods: 110 };
    const labels = { [ARCH_LABEL]: arch, [FAMILY_LABEL]: type.split('.')[0] };
    const fixed = { type, allocatable: size, capacity: size, labels, quotaUse: { CPUS: cores } };
    return zones.flatMap((zone) =>
      capacityTypes.map((capacityType) => {
        const hourlyPrice = cores * corePrice * (capacityType === 'spot' ? 0.4 : 1);
        return { ...fixed, zone, capacityType, hourlyPrice };
      }),
    );
  });
}

function withPool(scenario, random: Random) {
  const { world, features } = scenario;
  const offerings = offeringsOf(random.chance(0.7) ? ['on-demand', 'spot'] : ['on-demand']);
  const size = scenario.trouble === 'Strangers' ? 5 : random.between(0, 2);
  const members = Array.from({ length: size }, () => random.pick(offerings));
  const taints = random.chance(0.3) ? [DEDICATED] : [];
  const pool = {
    name: 'p',
    offerings,
    members,
    taints,
    limits: random.pick([{}, {}, { cpu: random.between(8, 24) * 1000 }, { nodes: random.between(2, 5) }]),
    listingDelay: random.pick([0, 5 * SECOND, 50 * SECOND]),
    misjudged: random.pick([{}, {}, { memory: 1.05 }, { memory: 0.93 }, { cpu: 0.9 }]),
    bootTime: random.between(30, 120) * SECOND,
  };
  const own = {
    name: 'pooled',
    replicas: random.between(0, 4),
    requests: { cpu: random.pick([1, 2, 4, 8]) * CPU_STEP, memory: 2 ** 29 },
    tolerations: taints.map((taint) => ({ ...taint, operator: 'Equal' })),
    nodeSelector: random.pick([
      { pool: 'p' },
      { pool: 'p', [ZONE_LABEL]: 'zone-b' },
      { [CAPACITY_TYPE_LABEL]: 'on-demand' },
      { [FAMILY_LABEL]: 'm' },
      { [INSTANCE_TYPE_LABEL]: 'm.medium' },
    ]),
  };
  const cores = members.reduce((sum, { quotaUse }) => sum + quotaUse.CPUS, 0);
  const quotas = 'CPUS' in world.quotas ? { CPUS: world.quotas.CPUS + cores } : {};
  const prepaid = random.pick([[], [], [{ type: 'm.medium', count: 2 }], [{ hourly: 0.3, family: 'm' }]]);
  const sleeps = features?.sleep === 'a';
  const schedules = features?.settings.schedules.map((each) => (each.sleep && sleeps ? { ...each, sleep: 'p' } : each));
  const parsed = settingsSchema.parse({ prepaid, schedules });
  const takesTrouble =
    ['Stockout', 'NeverJoins', 'Unreadable', 'Strangers'].includes(scenario.trouble) && random.chance(0.6);
  return {
    ...scenario,
    ...(takesTrouble && { troubled: 'p' }),
    ...(!scenario.trouble && random.chance(0.15) && { trouble: 'BrokenTemplate' }),
    world: { ...world, groups: [...world.groups, pool], apps: [...world.apps, own], quotas },
    features: sleeps ? { ...features, sleep: 'p' } : features,
    settings: { ...scenario.settings, prepaid: parsed.prepaid, schedules: parsed.schedules },
  };
}

/** Group `a` spans both zones, and a new app needs one of them. */
function withChosenZones(scenario, random: Random) {
  const [a, ...others] = scenario.world.groups;
  const zonal = {
    name: 'zonal',
    replicas: random.between(0, 3),
    requests: { cpu: random.pick([1, 2, 3]) * CPU_STEP, memory: 2 ** 29 },
    nodeSelector: { pool: 'a', [ZONE_LABEL]: random.pick(ZONES) },
  };
  const groups = [{ ...a, zones: ZONES, choosesZone: true }, ...others];
  return {
    ...scenario,
    world: { ...scenario.world, groups, apps: [...scenario.world.apps, zonal] },
    settings: { ...scenario.settings, 'choose-zones': true },
  };
}

/** Every sixth seed, which is every other one on AWS. Half of them have the optional features too. */
export function withOrders(given) {
  const { seed } = given.world;
  if (seed % 6 !== 0) return given;
  const random = new Random(seed * 15_485_863);
  const changes = random.pick([[withPool], [withPool], [withChosenZones], [withPool, withChosenZones]]);
  const scenario = changes.reduce((so, change) => change(so, random), given);
  return {
    ...scenario,
    trouble: scenario.trouble ?? (random.chance(0.25) ? 'ScarceOfferings' : undefined),
    upsets: [...scenario.upsets, ...Object.keys(ORDER_UPSETS).filter(() => random.chance(0.6))],
  };
}

const ordering = (trial) => soundGroups(trial).filter(({ isPool, spec }) => isPool || spec.choosesZone);

/** Returns a function that ends it. */
function runShort(trial, left = 0) {
  const scarcity = { ...STOCKOUT, ...trial.world.random.pick(SCARCE), left };
  for (const group of ordering(trial)) group.scarcities = [...group.scarcities, scarcity];
  return () => {
    for (const group of ordering(trial)) group.scarcities = group.scarcities.filter((each) => each !== scarcity);
  };
}

export const ORDER_UPSETS = {
  scarcity: (trial) => forAWhile(trial, runShort(trial, trial.world.random.pick([0, 0, 1, 2]))),
  /** Later than a node takes to register. */
  lateListing(trial) {
    const pool = trial.world.cloud.groups.get('p');
    if (!pool) return;
    pool.listingDelay = trial.world.random.between(MINUTE, 3 * MINUTE);
    forAWhile(trial, () => Object.assign(pool, { listingDelay: pool.spec.listingDelay }));
  },
  /** More than the groups alone could take. */
  burst({ world }) {
    const name = world.random.pick(['pooled', 'zonal'].filter((app) => world.cluster.controllers.apps.has(app)));
    world.scale(name, world.random.between(4, 9));
  },
};

/** These leave the rest of their pool or group sound. */
export const ORDER_TROUBLES = {
  ScarceOfferings: (trial) => void runShort(trial),
  /** The launch template of the cheaper architecture. */
  BrokenTemplate({ world }) {
    const pool = world.cloud.group('p');
    for (const model of pool.models.values())
      if (model.template.labels[ARCH_LABEL] === 'arm64') pool.fates.set(model, 'NeverJoins');
  },
};
