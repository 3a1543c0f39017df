// Nodes that must be replaced, as the world knows them: old or outdated, unhealthy, or named by `davit drain`.
import { mustMove } from '../../shared/model/pod.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { Random } from '../../shared/simulation/random.ts';
import { isPurchase, lastRead, tookEffect, vmsNamed } from './records.ts';
import { mayChange, startsDrain, vmOf } from './rules/common.ts';

/** Why the VM's node has been due at some time from `since` until now. */
export function causesOf({ name, launchConfig, group, launchedAt }, { world, settings, wanted }, since = world.now) {
  const isOld = launchConfig !== group.launchConfig || world.now - launchedAt > settings['max-node-age'];
  const waits = { Repair: settings['repair-after'], DrainRequest: 0 };
  const causes = ['DrainRequest', 'Repair'].filter((cause) => {
    const span = wanted[cause].get(name);
    return span && span.from + waits[cause] <= world.now && !(span.until < since);
  });
  return isOld ? [...causes, 'Rotation'] : causes;
}

export const isDue = (...given) => causesOf(...given).length > 0;

/** Makes nodes unhealthy and asks for drains, up to the end of the storm. Some recover, and some are taken back. */
export function makeNodesDue(trial): void {
  const { world, calmFrom, wanted } = trial;
  const { cluster, timeline } = world;
  const random = new Random(trial.scenario.world.seed * 104_729);
  const show = {
    Repair(name, isOn) {
      const problem = isOn ? { condition: 'KernelDeadlock', status: 'True', since: world.now } : undefined;
      if (cluster.nodes.has(name)) cluster.putNode({ ...cluster.nodes.get(name), problem });
    },
    DrainRequest(name, isOn) {
      const others = cluster.controls.drains?.filter(({ node }) => node !== name) ?? [];
      const own = isOn ? [{ node: name, uid: cluster.nodes.get(name).uid }] : [];
      cluster.controls = { ...cluster.controls, drains: [...others, ...own] };
    },
  };
  function begin(cause) {
    const vms = world.cloud.vms.filter(
      ({ name, group }) => mayChange(group) && cluster.nodes.get(name)?.ready && !wanted[cause].has(name),
    );
    // An idle node would simply be removed.
    const busy = vms.filter(({ name }) => cluster.podsOn(name).some(mustMove));
    const { name } = random.pick(busy.length > 0 ? busy : vms) ?? {};
    if (!name) return;
    const span = { from: world.now, until: undefined };
    wanted[cause].set(name, span);
    show[cause](name, true);
    if (!random.chance(0.25)) return;
    timeline.after(Math.min(random.between(0, 5 * MINUTE), calmFrom - world.now), () => {
      span.until = world.now;
      show[cause](name, false);
    });
  }
  for (const cause of ['Repair', 'Repair', 'DrainRequest', 'DrainRequest'])
    timeline.after(random.between(0, calmFrom - world.now), () => begin(cause));
  timeline.after(calmFrom - world.now, () => begin('DrainRequest'));
}

/**
 * Notes each replacement: with no pod waiting, Davit bought a VM while a node was due. Once that VM was a Ready node,
 * it drained the due one, and then deleted its VM.
 */
export function watchReplacements(trial) {
  const { world } = trial;
  if (!trial.scenario.features) return {};
  const purchases = [];
  const drained = new Map();
  const isReady = ({ name }) => world.cluster.nodes.get(name)?.ready;

  function notePurchase({ call, run }) {
    if (lastRead(run, 'listPendingPods')?.answer.some(({ unschedulable }) => unschedulable)) return;
    const due = new Map(world.cloud.vms.map((vm) => [vm, causesOf(vm, trial)[0]]));
    const known = new Set(call.group.instances.map(({ providerID }) => providerID));
    purchases.push({ due, known, group: world.cloud.group(call.group.name), left: call.to - call.group.targetSize });
  }

  function noteDrain(vm) {
    const purchase = purchases.findLast(
      ({ due, known, group, left }) =>
        left > 0 && due.get(vm) && group.members.some((each) => !known.has(each.providerID) && isReady(each)),
    );
    if (!purchase || !isReady(vm) || trial.noticed.has(vm) || drained.has(vm)) return;
    purchase.left--;
    drained.set(vm, purchase.due.get(vm));
  }

  return {
    served(write) {
      const { call } = write;
      if (!tookEffect(write)) return;
      if (isPurchase(write)) notePurchase(write);
      if (startsDrain(call) && vmOf(call.node.name, world)) noteDrain(vmOf(call.node.name, world));
      for (const vm of vmsNamed(write, world)) {
        if (drained.has(vm)) trial.replacements.push(drained.get(vm));
        drained.delete(vm);
      }
    },
  };
}
