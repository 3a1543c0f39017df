// What makes a world untidy: odd members, late devices, virtual nodes and short member lists. They are drawn apart
// from the rest of a scenario, so that a new one leaves every seed's groups, apps and faults as they are.
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { INSTANCE_TYPE_LABEL } from '../../shared/model/well-known.ts';
import { Random } from '../../shared/simulation/random.ts';
import { anyVm, forAWhile, soundGroups } from './upsets.ts';

export const DEVICE = 'example.com/fpga';
/** A pod takes one of a node's devices, and CPU then binds first, or it takes them all. */
export const DEVICES = 16;
const DISK_ZONE = 'topology.ebs.csi.aws.com/zone';

const ENDLESS = { cpu: 10_000_000, memory: 2 ** 42, pods: 5000 };
const barring = (key, value) => [{ key, value, effect: 'NoSchedule' }];

const VIRTUAL_NODES = [
  { name: 'virtual', labels: { type: 'virtual-kubelet' }, taints: barring('virtual-kubelet.io/provider', 'azure') },
  {
    name: 'fargate',
    providerID: 'aws:///zone-a/0123456789/fargate-ip-10-0-0-1',
    labels: { 'eks.amazonaws.com/compute-type': 'fargate' },
    taints: barring('eks.amazonaws.com/compute-type', 'fargate'),
  },
].map((node) => ({ ...node, allocatable: ENDLESS, capacity: ENDLESS }));

const EDITS = [
  ({ labels: { pool: _lost, ...labels } }) => ({ labels }),
  ({ labels }) => ({ labels: { ...labels, pool: 'quarantine' } }),
  ({ taints }) => ({ taints: [...taints, ...barring('example.com/repair', '')] }),
  ({ allocatable }) => (DEVICE in allocatable ? { allocatable: { ...allocatable, [DEVICE]: DEVICES - 1 } } : {}),
  ({ labels, allocatable }) => {
    const larger = { ...allocatable, cpu: allocatable.cpu + 4000, memory: 2 * allocatable.memory };
    return { labels: { ...labels, [INSTANCE_TYPE_LABEL]: 'larger' }, allocatable: larger, capacity: larger };
  },
];

export const ODD_UPSETS = {
  /** One member of a group stops being like the rest, for good. */
  oddMember(trial) {
    const { cluster, random } = trial.world;
    const vm = anyVm(trial);
    const node = cluster.nodes.get(vm?.name);
    if (!node?.ready || vm.group.members.some(({ name }) => trial.edited.has(name))) return;
    const { labels } = cluster.putNode({ ...node, ...random.pick(EDITS)(node) });
    trial.edited.add(node.name);
    if (trial.world.now < node.createdAt + 10 * MINUTE) trial.editedWhileNew.add(node.name);
    if (labels.pool !== node.labels.pool) trial.relabelled.add(node.name);
  },
  shortList(trial) {
    const { random } = trial.world;
    const group = random.pick(soundGroups(trial));
    const vms = group.members.filter((vm) => !group.isPool && !vm.isUnlisted && random.chance(0.6));
    const set = (isUnlisted) => {
      for (const vm of vms) vm.isUnlisted = isUnlisted;
      group.changed();
    };
    set(true);
    forAWhile(trial, () => set(false));
  },
};

/** Group `b` gets devices and a disk driver's label, and a new app needs one of them. */
function withLateDevices({ groups: [a, b, ...others], apps, ...world }, random: Random) {
  const late = { after: random.between(5, 70) * SECOND, names: [DEVICE, DISK_ZONE] };
  const allocatable = { ...b.allocatable, [DEVICE]: DEVICES };
  const requests = { cpu: 1000, memory: 2 ** 29 };
  const need = random.pick([
    { requests: { ...requests, [DEVICE]: 1 } },
    { requests: { ...requests, [DEVICE]: DEVICES } },
    { requests, nodeSelector: { [DISK_ZONE]: b.zone } },
  ]);
  return {
    ...world,
    groups: [a, { ...b, allocatable, labels: { ...b.labels, [DISK_ZONE]: b.zone }, late }, ...others],
    apps: [...apps, { name: 'model', replicas: random.between(0, 4), ...need }],
  };
}

/** Half of the seeds stay tidy. Each of the others has each oddity with an even chance. */
export function withOddities(scenario) {
  const random = new Random(scenario.world.seed * 104_729);
  if (random.chance(0.5)) return scenario;
  let { world, settings, trouble } = scenario;
  const groups = world.groups.map((group) => ({ ...group, labels: { [INSTANCE_TYPE_LABEL]: 'usual' } }));
  world = { ...world, groups };
  if (random.chance(0.5)) world = withLateDevices(world, random);
  if (random.chance(0.5)) {
    world = { ...world, otherNodes: [random.pick(VIRTUAL_NODES)] };
    // More than all groups can have, and far less than one virtual node claims.
    settings = { ...settings, 'cores-total': settingsSchema.parse({ 'cores-total': '0:1000' })['cores-total'] };
  }
  if (!trouble && groups[0].size > 1 && random.chance(0.15)) trouble = 'ShortList';
  const upsets = [...scenario.upsets, ...Object.keys(ODD_UPSETS).filter(() => random.chance(0.5))];
  return { ...scenario, world, settings, trouble, upsets };
}
