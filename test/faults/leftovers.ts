// What must be over once the faults have stopped, judged from the world alone.

import { isMark } from '../../shared/model/node.ts';
import { mustMove } from '../../shared/model/pod.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { admits, berthsThatTake, requestedBy } from '../../shared/simulation/cluster/fit.ts';
import { causesOf } from './due-nodes.ts';
import { isRetried, jobOf } from './gangs.ts';
import { tookEffect } from './records.ts';
import { LONGEST_IDLE, starvedGangs } from './rules/12-whole-gangs.ts';
import { isMassFailure, isUnregistered, isVirtual, mayChange, passedLimit, sureShape } from './rules/common.ts';
import { DAEMON_CPU } from './scenario.ts';
import { surgesLeft } from './surges.ts';

const workableGroups = (trial) =>
  [...trial.world.cloud.groups.values()].filter(
    (group) => mayChange(group) && group !== trial.troubledGroup && !isRetried(group, trial),
  );

/** The models of which the group could get a working VM. */
function openModels(group, { world, settings }) {
  const targets = [...world.cloud.groups.values()].reduce((sum, { target }) => sum + target, 0);
  const isFull = settings['max-nodes-total'] > 0 && targets >= settings['max-nodes-total'];
  // The part of a target that has no VM is no reason to leave a pod waiting, even at a limit.
  const isUnfilled = group.members.length < group.target;
  if (!isUnfilled && (isFull || group.target >= group.maxSize)) return [];
  const isShort = (model) =>
    world.cloud.quotaObstruction(model.quotaUse, 1) || (!group.obstruction && group.obstructionTo(model));
  return [...group.models.values()].filter(
    (model) => !isShort(model) && !group.fates.has(model) && !passedLimit(group, model),
  );
}

const mayGrow = (group, trial) => openModels(group, trial).length > 0;

export function feasiblePods(trial) {
  const { cluster } = trial.world;
  const helps = (pod, template) => {
    const allocatable = { ...template.allocatable, cpu: template.allocatable.cpu - DAEMON_CPU };
    const berth = { node: { ...template, allocatable }, pods: [] };
    return berthsThatTake(pod, [...cluster.scheduler.berths(), berth]).includes(berth);
  };
  return cluster.pendingPods.flatMap((pod) => {
    if (jobOf(pod, trial)) return [];
    const group = workableGroups(trial).find((each) =>
      openModels(each, trial).some((model) => helps(pod, sureShape(each, model))),
    );
    return group ? [{ message: `Pod ${pod.id} is pending, and group ${group.name} could take it.`, group }] : [];
  });
}

function isPlain(pod, { cluster }) {
  const owner = cluster.controllers.ownerOf(pod);
  const { kind, budgets, annotations, spreadsOverZones, onePerNode, tolerations } = owner.app;
  const odd = [...cluster.undecodable].flatMap((id) => cluster.pods.get(id) ?? []);
  // Beside a replica that cannot be read, nobody can tell when a successor is Ready.
  if (kind === 'Deployment' && odd.some((each) => cluster.controllers.ownerOf(each) === owner)) return false;
  return kind !== 'Bare' && !budgets && !annotations && !spreadsOverZones && !onePerNode && !tolerations;
}

/** It has no work, or little, which is free to move and fits on one other node as a whole. */
function isSpare(node, trial) {
  const { world } = trial;
  const pods = world.cluster.podsOn(node.name);
  if (pods.some(({ id }) => world.cluster.undecodable.has(id))) return false;
  const work = pods.filter((pod) => mustMove(pod) && pod.deletionDeadline === undefined);
  if (work.length === 0) return true;
  if (requestedBy(pods, 'cpu') >= node.allocatable.cpu / 2 || !work.every((pod) => isPlain(pod, world))) return false;
  const takesAll = (berth) => work.every((pod) => berthsThatTake(pod, [berth]).length > 0 && berth.pods.push(pod));
  const isKnown = (berth) => berth.node.ready && !berth.pods.some(({ id }) => world.cluster.undecodable.has(id));
  // Pods do not move to a node that is due to be replaced.
  const isDue = ({ name }) =>
    trial.scenario.features && world.cloud.vms.some((vm) => vm.name === name && causesOf(vm, trial).length > 0);
  return world.cluster.scheduler
    .berths()
    .some((berth) => berth.node !== node && isKnown(berth) && !isDue(berth.node) && takesAll(berth));
}

const isStray = (vm, { cluster }) => vm.fate !== 'Joins' || !cluster.nodes.has(vm.name);

/** What rule 6 bids the reaper leave is for a person. */
function reapableGroups(trial) {
  const { world, settings } = trial;
  const isDoubted = (vms) => isMassFailure(vms.filter((vm) => isStray(vm, world)).length, vms.length, settings);
  const all = [...world.cloud.groups.values()].filter((group) => mayChange(group) && !group.isUnreadable);
  const matches = world.cloud.vms.some(({ name, group }) => !group.isUnreadable && world.cluster.nodes.has(name));
  const isUnrelated = !world.cluster.endpointFromCloud && !matches;
  if (isUnrelated || isDoubted(all.flatMap(({ members }) => members))) return [];
  return workableGroups(trial).filter(({ members }) => !isDoubted(members));
}

/** Its Node looks like one that never became Ready, so it is the reaper's. */
const failedAtOnce = ({ ready, readyChangedAt, createdAt }) => !ready && readyChangedAt - createdAt <= 2 * MINUTE;

function spareNodes(trial) {
  const { world, settings } = trial;
  const nodes = [...world.cluster.nodes.values()].filter((node) => !isVirtual(node, trial));
  if (isMassFailure(nodes.filter(({ ready }) => !ready).length, nodes.length, settings)) return [];
  const nodesOf = ({ members }) =>
    members.flatMap((vm) => (vm.fate === 'Joins' && world.cluster.nodes.get(vm.name)) || []);
  const reapable = reapableGroups(trial);
  const removableIn = (group) => nodesOf(group).filter((node) => reapable.includes(group) || !failedAtOnce(node));
  // A VM that never joined does not make up a group's minimum, and a dead node lets no working one go.
  const aboveMinimum = (group) => {
    const nodes = removableIn(group);
    if (nodes.filter(({ ready }) => ready).length > group.minSize) return nodes;
    return nodes.length > group.minSize ? nodes.filter(({ ready }) => !ready) : [];
  };
  return workableGroups(trial)
    .flatMap(aboveMinimum)
    .filter((node) => isSpare(node, trial))
    .map(({ name }) => `Node ${name} is spare.`);
}

const isOutage = ({ world, settings }, vms = world.cloud.vms) => {
  const nodes = vms.flatMap(({ name }) => world.cluster.nodes.get(name) ?? []);
  return isMassFailure(nodes.filter(({ ready }) => !ready).length, nodes.length, settings);
};

/** Repair is left out, as it may have stopped or be waiting for a new node to age. */
function dueNodes(trial) {
  const { cluster } = trial.world;
  if (!trial.scenario.features || isOutage(trial)) return [];
  const isFree = (pod) => !cluster.undecodable.has(pod.id) && (!mustMove(pod) || isPlain(pod, trial.world));
  const isHeir = (model, { name, group }) =>
    requestedBy(cluster.podsOn(name), 'cpu') <= sureShape(group, model).allocatable.cpu &&
    (group.models.size === 1 || cluster.podsOn(name).every(({ spec }) => admits(model.template, spec)));
  return (
    workableGroups(trial)
      .flatMap(({ members }) => members)
      .filter((vm) => causesOf(vm, trial).some((cause) => cause !== 'Repair'))
      .filter(({ name }) => cluster.nodes.get(name)?.ready && cluster.podsOn(name).every(isFree))
      // The pods of an oversized member need more than the one new node that is known to be allowed.
      .filter((vm) => openModels(vm.group, trial).some((model) => isHeir(model, vm)))
      .map(({ name }) => `Node ${name} is due, and nothing keeps it.`)
  );
}

/** Only the first nodes are old enough to have another bought for them. */
function shortGroups(trial) {
  const isDead = ({ name, wasThere }) => wasThere && trial.world.cluster.nodes.get(name)?.ready === false;
  return workableGroups(trial)
    .filter((group) => mayGrow(group, trial) && !isOutage(trial) && !isOutage(trial, group.members))
    .filter(({ members, minSize }) => members.some(isDead) && members.filter((vm) => !isDead(vm)).length < minSize)
    .map(({ name }) => `Group ${name} has its minimum only by a dead node.`);
}

function strayVms(trial) {
  const { world } = trial;
  const reapable = reapableGroups(trial);
  // Davit asked for every VM of a pool, and knows that for as long as it has its memory.
  const mayGo = ({ group, launchedAt }) =>
    reapable.includes(group) || (group.isPool && launchedAt > trial.memoryLostAt + 5 * MINUTE);
  return (
    workableGroups(trial)
      .flatMap(({ members }) => members.filter((vm) => mayGo(vm) && isStray(vm, world)))
      // A pod that tolerates everything can land on a node that never worked, and rule 4 then keeps the node.
      .filter(({ name }) => !world.cluster.podsOn(name).some((pod) => mustMove(pod) && pod.spec.tolerations.length > 0))
      .map(({ name }) => `VM ${name} is not a working node.`)
  );
}

/** A minimum may stay unfilled only while it cannot be had. */
function unfilledTargets(trial) {
  const isAmiss = (group) => {
    const { target, members, minSize } = group;
    if (members.length < minSize && target <= minSize) return mayGrow(group, trial);
    return target !== members.length;
  };
  return workableGroups(trial)
    .filter(isAmiss)
    .map(({ name, target, members, minSize }) => ({
      message: `Group ${name} has a target of ${target} and ${members.length} VMs.`,
      cause:
        target < minSize
          ? trial.cloudWrites.findLast(({ call: { group } }) => group.name === name && group.targetSize >= minSize)
          : undefined,
    }));
}

/** Nothing is excused early in the calm, or the trial could end before rule 12 sees kept nodes. */
const isRetriedForLong = (group, trial) =>
  trial.world.now >= trial.calmFrom + 2 * LONGEST_IDLE && isRetried(group, trial);

function nodesLeft(trial) {
  const { world } = trial;
  const names = new Set(world.cloud.vms.map(({ name }) => name));
  // The nodes of a gang's last try are tainted as they come and as they are given back.
  const isOfLastTry = (name, createdAt) =>
    world.now - createdAt < LONGEST_IDLE &&
    isRetriedForLong(world.cloud.vms.find((vm) => vm.name === name)?.group, trial);
  return [...world.cluster.nodes.values()].flatMap(({ name, taints, ready, createdAt }) => [
    ...(names.has(name) || isVirtual({ name }, trial) ? [] : [`Node ${name} has no VM.`]),
    ...taints
      .filter((taint) => isMark(taint) || (ready && isUnregistered({ taints: [taint] })))
      .filter(() => !isOfLastTry(name, createdAt))
      .map(({ key }) => `Node ${name} still has the taint ${key}.`),
  ]);
}

function protectionLeft(trial) {
  const { world, cloudWrites, troubledGroup } = trial;
  // A group that never launches again is withdrawn from again and again, and so is one that a gang still tries.
  const vms = world.cloud.vms.filter((vm) => vm.protected && vm.group !== troubledGroup);
  return vms.flatMap(({ name, providerID, group }) => {
    const cause = cloudWrites
      .filter((write) => write.call.on && write.call.ids.includes(providerID) && tookEffect(write))
      .sort((a, b) => a.servedAt - b.servedAt)
      .at(-1);
    const isOfLastTry = world.now - cause?.servedAt < 4 * MINUTE && isRetriedForLong(group, trial);
    return isOfLastTry ? [] : { message: `VM ${name} is still protected.`, cause };
  });
}

export const leftovers = (trial) => [
  ...feasiblePods(trial),
  ...[spareNodes, dueNodes, shortGroups, strayVms, surgesLeft, starvedGangs, nodesLeft].flatMap((find) =>
    find(trial).map((message) => ({ message })),
  ),
  ...unfilledTargets(trial),
  ...protectionLeft(trial),
];
