// The seeds that have gangs: two more groups, `g` and `h`, whose nodes each hold one member, and a stand-in for Kueue.
import { mustMove } from '../../shared/model/pod.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { Random } from '../../shared/simulation/random.ts';
import { CONSUMES, conditionOf, submitPodGroup, submitRequest } from '../support/gangs.ts';
import { STOCKOUT } from './upsets.ts';

const ZONES = ['zone-a', 'zone-b'];
const SIZE = { cpu: 4100, memory: 2 ** 34, pods: 110 };
const LABELS = { gangs: 'welcome' };
const TAINT = { key: 'gangs', value: 'only', effect: 'NoSchedule' };

export const MEMBER = {
  requests: { cpu: 3500, memory: 2 ** 30 },
  nodeSelector: LABELS,
  tolerations: [{ ...TAINT, operator: 'Equal' }],
};

/** With `isStrict`, no other pods come there, and only giving back can remove a node in time. */
export const gangGroup = (name, isStrict, more) => ({
  name,
  labels: LABELS,
  allocatable: SIZE,
  ...(isStrict && { taints: [TAINT], options: { scaledownunneededtime: '16m' } }),
  ...more,
});

function groupsOf(cloud: string, isStrict: boolean, random: Random) {
  const quotaUse = { GPUS: 1 };
  const [g, h] = ['g', 'h'].map((name, index) =>
    gangGroup(name, isStrict, {
      zone: ZONES[index],
      maxSize: random.between(2, 6),
      hourlyPrice: 1 + index,
      quotaUse,
      bootTime: random.between(30, 120) * SECOND,
    }),
  );
  const kind = cloud === 'aws' ? random.pick(['group', 'zones', 'pool', 'pool']) : 'group';
  if (kind === 'zones') return [{ ...g, zones: ZONES, choosesZone: true }, h];
  if (kind === 'group') return [g, h];
  const offering = { type: 'p.large', capacityType: 'on-demand', hourlyPrice: 1, allocatable: SIZE, capacity: SIZE };
  const offerings = ZONES.map((zone) => ({ ...offering, zone, quotaUse }));
  return [gangGroup('g', isStrict, { offerings, limits: { nodes: g.maxSize }, listingDelay: 5 * SECOND }), h];
}

/** Every eleventh seed from 5 on, so that they come on every cloud, and with and without the features. */
export function withGangs(scenario) {
  const { world, features } = scenario;
  if (world.seed % 11 !== 5) return scenario;
  const random = new Random(world.seed * 15_485_863);
  const isStrict = !features && random.chance(0.7);
  const groups = groupsOf(world.cloud, isStrict, random);
  const jobs = Array.from({ length: random.between(1, 3) }, (_, index) => ({
    name: `gang${index + 1}`,
    kind: random.pick(['Request', 'PodGroup']),
    size: random.between(2, 6),
    after: random.between(0, 17 * MINUTE),
    priority: random.pick([0, 0, 10]),
    runsFor: random.pick([undefined, 6 * MINUTE]),
    consumedAfter: random.pick([undefined, 0, 0, 3 * MINUTE]),
  }));
  const stocks = groups
    .filter(() => random.chance(0.6))
    .map(({ name, zones, offerings }) => ({
      group: name,
      vms: random.between(1, 4),
      zone: zones || offerings ? random.pick([undefined, 'zone-a']) : undefined,
    }));
  const limit = scenario.settings['max-nodes-total'];
  return {
    ...scenario,
    gangs: { isStrict, jobs, stocks },
    // Nobody could tell such a VM from one that came for a gang.
    upsets: scenario.upsets.filter((name) => !isStrict || name !== 'resizeByHand'),
    world: {
      ...world,
      groups: [...world.groups, ...groups],
      quotas: { ...world.quotas, ...(random.chance(0.3) && { GPUS: random.between(3, 8) }) },
    },
    settings: {
      ...scenario.settings,
      'enable-provisioning-requests': true,
      'choose-zones': scenario.settings['choose-zones'] || Boolean(groups[0].choosesZone),
      'max-nodes-total': limit && limit + 4,
    },
  };
}

export const isForGangs = ({ labels }) => labels?.gangs === LABELS.gangs;
export const jobOf = ({ labels }, { scenario }) => scenario.gangs?.jobs.find(({ name }) => name === labels.app);
export const gangGroups = ({ world }) => [...world.cloud.groups.values()].filter(({ spec }) => isForGangs(spec));
export const isBusy = (name, { world }) => world.cluster.podsOn(name).some(mustMove);
export const isTrue = (world, name, type) => conditionOf(world, name, type)?.status === 'True';

/** The gangs that could start if they had `needs` more nodes. */
export function waitingGangs({ world, scenario }) {
  const { gangs, controllers } = world.cluster;
  return (scenario.gangs?.jobs ?? []).flatMap(({ name, kind, size }) => {
    if (kind === 'Request')
      return gangs.requests.has(`default/${name}`) && !isTrue(world, name, 'Provisioned') ? { name, needs: size } : [];
    const pods = controllers.apps.get(name)?.livePods ?? [];
    const needs = size - pods.filter(({ nodeName }) => nodeName).length;
    return needs > 0 && pods.length >= size ? { name, needs } : [];
  });
}

/** A gang is tried again after each back-off, so such a group never comes to rest. Rule 12 watches its nodes. */
export const isRetried = (group, trial) =>
  Boolean(group && isForGangs(group.spec)) &&
  trial.scenario.gangs.stocks.length > 0 &&
  waitingGangs(trial).length > 0 &&
  trial.cloudWrites.some(({ call, sentAt }) => call.group.name === group.name && trial.world.now - sentAt < 4 * MINUTE);

function submit({ name, kind, size, priority, runsFor, consumedAfter }, world) {
  const app = { ...MEMBER, name, replicas: size, priority, ...(runsFor && { kind: 'Job', runsFor }) };
  if (kind === 'PodGroup') return submitPodGroup(world, app);
  submitRequest(world, app);
  const admit = () => {
    if (!isTrue(world, name, 'Provisioned')) world.timeline.after(10 * SECOND, admit);
    else world.timeline.after(consumedAfter, () => world.deploy({ ...app, annotations: { [CONSUMES]: name } }));
  };
  if (consumedAfter !== undefined) admit();
}

/** A stock lasts beyond the storm, and a VM that is given back goes into it again. */
export function playGangs({ world, scenario: { gangs } }) {
  for (const job of gangs?.jobs ?? []) world.timeline.after(job.after, () => submit(job, world));
  for (const { group, vms, zone } of gangs?.stocks ?? []) {
    const stock = { ...STOCKOUT, zone, left: vms };
    world.cloud.group(group).scarcities = [stock];
    world.on('vmGone', (vm) => {
      if (vm.group.name === group && (zone ?? vm.model.offering.zone) === vm.model.offering.zone) stock.left++;
    });
  }
}
