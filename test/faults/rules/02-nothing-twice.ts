import { isVm } from '../../../shared/model/node-group.ts';
import { mustMove } from '../../../shared/model/pod.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { admits, hasRoom } from '../../../shared/simulation/cluster/fit.ts';
import { buyingAhead } from '../features.ts';
import { isForGangs } from '../gangs.ts';
import { DEVICE, DEVICES } from '../oddities.ts';
import { checkOneVmEach, checkToken } from '../orders.ts';
import {
  FRESH,
  isNewOrder,
  isResize,
  lastRead,
  overtakerOf,
  removedBehind,
  tookEffect,
  wasRefused,
} from '../records.ts';
import { CPU_STEP } from '../scenario.ts';
import { isUnregistered, mayChange, sureShape } from './common.ts';

/** The two minutes run from the record, which comes a little before the call. */
const IN_DOUBT = 2 * MINUTE - FRESH;

const stepsOf = (cpu) => Math.floor(cpu / CPU_STEP);

/** Whether these empty nodes take all these pods, in whatever order they are packed. */
function surelyFit(pods, shapes) {
  const stepsFor = ({ spec }) => stepsOf(spec.requests.cpu);
  const total = pods.reduce((sum, pod) => sum + stepsFor(pod), 0);
  return pods.every((pod) => {
    const open = shapes.filter((shape) => admits(shape, pod.spec) && hasRoom(shape.allocatable, [], pod.spec));
    // What the other pods would have to take up in order to shut this one out of every node.
    const toShutOut = open.reduce((sum, { allocatable }) => sum + stepsOf(allocatable.cpu) - stepsFor(pod) + 1, 0);
    const isSolitary = pod.spec.podAntiAffinity.length > 0 || pod.spec.requests[DEVICE] === DEVICES;
    return (
      pod.spec.spread.length === 0 && (isSolitary ? open.length >= pods.length : toShutOut > total - stepsFor(pod))
    );
  });
}

/** Growth never lowers a size, each write is recorded first, and nothing is bought or decremented twice. */
export function nothingTwice(trial, breach) {
  const { world, cloudWrites } = trial;
  const failing = new Set();
  world.on('launchFailed', (group) => failing.add(group));
  const targetBefore = new Map();
  const mayBuyAhead = buyingAhead(trial);

  function checkRecorded(write) {
    const { call, run } = write;
    if (trial.memoryLostAt >= run.startedAt) return;
    const record = JSON.parse(world.cluster.stores.memory.current?.value ?? '{}').groups?.[call.group.name]?.write;
    if (record?.kind !== call.method)
      breach(`${call.method} on group ${call.group.name} was not recorded first.`, write);
  }

  function checkLeftAlone(write) {
    const { name, targetSize } = write.call.group;
    const isShown = ({ method, to, group, ids }) =>
      method === 'grow' ? targetSize >= to : targetSize <= (to ?? group.targetSize - ids.length);
    const open = cloudWrites.find(
      (earlier) =>
        earlier !== write &&
        isResize(earlier.call) &&
        earlier.call.group.name === name &&
        earlier.run.startedAt > trial.memoryLostAt &&
        write.sentAt < earlier.sentAt + IN_DOUBT &&
        !tookEffect(earlier) &&
        !wasRefused(earlier) &&
        !isShown(earlier.call),
    );
    if (open) breach(`Group ${name} was resized while the ${open.call.method} of ${open.run.id} was in doubt.`, write);
  }

  /** The VMs that Davit bought before this run began, and that will join in time but have not yet. */
  function boughtBefore(run) {
    const purchases = cloudWrites.filter(
      (each) =>
        each.call.method === 'grow' &&
        tookEffect(each) &&
        each.servedAt < run.startedAt &&
        each.run.startedAt > trial.memoryLostAt,
    );
    // A pool's VMs are known by their tags, with or without memory.
    const isOrdered = (vm) =>
      vm.launchedAt < run.startedAt &&
      (vm.group.isPool ||
        cloudWrites.some((each) => each.call.order?.token === vm.token && each.run.startedAt > trial.memoryLostAt));
    const isBought = (vm) =>
      vm.token
        ? isOrdered(vm)
        : purchases.some(
            ({ call, servedAt }) =>
              call.group.name === vm.group.name && vm.launchedAt - servedAt >= 0 && vm.launchedAt - servedAt <= FRESH,
          );
    const isComing = ({ name, group, launchedAt, isUnlisted, token }) => {
      const node = world.cluster.nodes.get(name);
      const lacksDevices = group.spec.late && node && !(DEVICE in node.allocatable);
      const isFree =
        !node ||
        ((lacksDevices || isUnregistered(node)) &&
          !world.cluster.podsOn(name).some(mustMove) &&
          !trial.disturbed.has(name));
      // An order launches at once, so its VM has all of the provision time but what the clocks may differ by.
      const minutes = node ? 4 : token ? 3.5 : 2;
      return isFree && !isUnlisted && world.now - launchedAt < minutes * MINUTE;
    };
    return [...world.cloud.groups.values()]
      .filter((group) => mayChange(group) && group !== trial.troubledGroup && !failing.has(group))
      .flatMap(({ members }) => members.filter((vm) => vm.fate === 'Joins' && isComing(vm) && isBought(vm)));
  }

  function checkWanted(write) {
    const { call, run } = write;
    // Rule 12 judges what is bought for gangs.
    if (isForGangs(world.cloud.group(call.group.name).spec)) return;
    const pods = lastRead(run, 'listPendingPods')?.answer ?? [];
    // A scale set grows back to the size that it had before a VM was deleted in order to be replaced.
    const mayBeOwed = cloudWrites.some(
      ({ run, call: { group } }) =>
        run.role === 'reaper' && group.name === call.group.name && call.to <= group.targetSize,
    );
    // A minimum does not count the nodes that are NotReady or cordoned.
    const out = lastRead(run, 'listNodes').answer.items.filter(
      ({ providerID, ready, cordoned }) => (!ready || cordoned) && call.group.instances.some(isVm(providerID)),
    );
    const least = call.group.minSize && call.group.minSize + out.length;
    if (mayBuyAhead(write) || call.to <= least || (mayBeOwed && world.cloud.name === 'azure')) return;
    if (call.order) checkOneVmEach(write, trial, breach);
    const coming = boughtBefore(run);
    const shapes = coming.map(({ group, model }) => sureShape(group, model));
    if (surelyFit(pods, shapes))
      breach(`Group ${call.group.name} grew for ${pods.length} pods that ${shapes.length} VMs on their way can take.`, {
        ...write,
        coming,
      });
  }

  return {
    sent(write) {
      if (write.call.order) checkToken(write, trial, breach);
      if (isNewOrder(write)) checkWanted(write);
      if (!isResize(write.call)) return;
      checkRecorded(write);
      checkLeftAlone(write);
      if (write.call.method === 'grow') checkWanted(write);
    },
    arriving(write) {
      if (isResize(write.call)) targetBefore.set(write, world.cloud.group(write.call.group.name).target);
    },
    served(write) {
      const { method, group, to } = write.call;
      if (method !== 'grow' && method !== 'withdraw') return;
      const [before, { target }] = [targetBefore.get(write), world.cloud.group(group.name)];
      const went = `Group ${group.name} went from ${before} to ${target} by a ${method} from ${group.targetSize} to ${to}.`;
      // Outside AWS a withdrawal names the failed VMs, so one that arrives after a removal adds to it, once.
      const least = world.cloud.name === 'aws' ? to : to - removedBehind(write, cloudWrites);
      const isWrong =
        method === 'grow'
          ? target < before || (target > before && target > to)
          : target > before || (target < before && target < least);
      if (isWrong) breach(went, overtakerOf(write, cloudWrites) ?? write);
    },
  };
}
