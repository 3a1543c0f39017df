// What the world does to Davit, apart from spoiling its calls. Each is called with a trial.
import { mustMove } from '../../shared/model/pod.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';

export const STOCKOUT = { reason: 'Stockout', message: 'The zone has no capacity left.' };
const UPGRADE = { reason: 'Upgrading', blocks: 'shrink', message: 'The group is being upgraded.' };

/** The groups that no lasting trouble has claimed. */
export const soundGroups = ({ world, troubledGroup }) =>
  [...world.cloud.groups.values()].filter((each) => each !== troubledGroup);

export function anyVm(trial) {
  const vm = trial.world.random.pick(soundGroups(trial).flatMap((group) => group.members));
  trial.disturbed.add(vm?.name);
  return vm;
}

/** Ends after some minutes, and with the storm at the latest. */
export function forAWhile(trial, end) {
  const { world, calmFrom } = trial;
  world.timeline.after(Math.min(world.random.between(1, 8) * MINUTE, calmFrom - world.now), end);
}

const spell = (field, during, after) => (trial) => {
  const group = trial.world.random.pick(soundGroups(trial));
  const set = (value) => Object.assign(group, { [field]: value }).changed();
  set(during);
  forAWhile(trial, () => set(after));
};

function oddFor(trial, key) {
  if (!key || trial.world.cluster.undecodable.has(key)) return;
  trial.world.cluster.undecodable.add(key);
  forAWhile(trial, () => trial.world.cluster.undecodable.delete(key));
}

const anyBoundPod = ({ world }) =>
  world.random.pick([...world.cluster.pods.values()].filter((pod) => pod.nodeName && mustMove(pod)));

export const UPSETS = {
  stockout: spell('obstruction', STOCKOUT, undefined),
  unreadable: spell('isUnreadable', true, false),
  upgrade: spell('holds', [UPGRADE], []),
  neverJoins: spell('fate', 'NeverJoins', 'Joins'),
  neverReady: spell('fate', 'NeverReady', 'Joins'),
  /** These VMs join just as the reaper comes for them. */
  slowBoots: spell('bootTime', 5 * MINUTE, MINUTE),
  oddPod: (trial) => oddFor(trial, anyBoundPod(trial)?.id),
  oddNode: (trial) => oddFor(trial, anyVm(trial)?.name),

  interruption(trial) {
    const vm = anyVm(trial);
    if (vm) trial.world.cloud.interrupt(vm, 30 * SECOND);
  },
  silentNode(trial) {
    const { cluster, random } = trial.world;
    const vm = anyVm(trial);
    if (!cluster.nodes.get(vm?.name)?.ready) return;
    cluster.kubelets.silence(vm.name);
    if (random.chance(0.6)) forAWhile(trial, () => vm.state === 'Stopping' || cluster.kubelets.start(vm.name));
  },
  cordon(trial) {
    const { cluster } = trial.world;
    const name = anyVm(trial)?.name;
    const set = (cordoned) => cluster.nodes.has(name) && cluster.putNode({ ...cluster.nodes.get(name), cordoned });
    set(true);
    forAWhile(trial, () => set(false));
  },
  keepTag(trial) {
    const vm = trial.world.cloud.vms.find(({ fate, kept }) => fate !== 'Joins' && !kept);
    if (!vm) return;
    vm.kept = true;
    trial.keptSince.set(vm, trial.world.now);
    forAWhile(trial, () => Object.assign(vm, { kept: false }));
  },
  /** Not while a run is at work: no cloud-wide limit, and no resize on AWS, can be made safe against that. */
  resizeByHand(trial) {
    const group = trial.world.random.pick(soundGroups(trial));
    if (group.isPool || trial.isBusy || trial.settings['max-nodes-total'] > 0 || group.target >= group.maxSize) return;
    group.resize(group.target + 1);
    trial.resizedByHandAt = trial.world.now;
  },
  lostMemory(trial) {
    const { memory } = trial.world.cluster.stores;
    if (trial.world.random.chance(0.7)) memory.delete();
    else memory.swap('{"version": 1, "gro', memory.current?.version);
    trial.memoryLostAt = trial.world.now;
  },
};

/** The workload moves in every trial. */
export function rescale({ world }) {
  const apps = [...world.cluster.controllers.apps.values()].filter(({ app }) => app.kind !== 'DaemonSet');
  world.scale(world.random.pick(apps).app.name, world.random.pick([0, 0, 1, 2, 3, 5, 8]));
}

export const LASTING_TROUBLES = {
  Stockout: ({ troubledGroup }) => Object.assign(troubledGroup, { obstruction: STOCKOUT }),
  NeverJoins: ({ troubledGroup }) => Object.assign(troubledGroup, { fate: 'NeverJoins' }),
  Unreadable: ({ troubledGroup }) => Object.assign(troubledGroup, { isUnreadable: true }),
  Misdeclared() {},
  ShortList({ troubledGroup }) {
    for (const vm of troubledGroup.members.slice(1)) vm.isUnlisted = true;
  },
  OddPod: (trial) => trial.world.cluster.undecodable.add(anyBoundPod(trial)?.id),
  /** The group is tagged for this cluster, and its VMs work for another. */
  Strangers({ world, troubledGroup }) {
    troubledGroup.fate = 'NeverJoins';
    for (const vm of troubledGroup.members) world.cluster.deleteNode(vm.name);
  },
};
