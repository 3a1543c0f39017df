import { hasMark, isMark } from '../../../shared/model/node.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { admits, requestedBy } from '../../../shared/simulation/cluster/fit.ts';
import { conditionOf } from '../../support/gangs.ts';
import { isNoticed, maySleep } from '../features.ts';
import { gangGroups, isBusy, isForGangs, isTrue, jobOf, MEMBER, waitingGangs } from '../gangs.ts';
import { isPurchase, lastRead } from '../records.ts';
import { isMassFailure, startsDrain } from './common.ts';

/** The rest of a gang may take four minutes to launch and four to start. Then its nodes need a few runs to go. */
export const LONGEST_IDLE = 12 * MINUTE;
const BOOKING = 10 * MINUTE;

const mostVms = ({ isPool, spec, maxSize }) => (isPool ? spec.limits.nodes : maxSize);

/** The waiting gangs that one group without a lasting shortage could take whole. */
export function starvedGangs(trial) {
  const { world, settings } = trial;
  const groups = gangGroups(trial);
  // Whether the reaper may take a VM that never joined is judged by rule 6, and by what is left over.
  const takenIn = ({ members }) => members.filter(({ name, fate }) => fate !== 'Joins' || isBusy(name, trial)).length;
  const taken = groups.reduce((sum, group) => sum + takenIn(group), 0);
  const others = [...world.cloud.groups.values()].filter((group) => !groups.includes(group));
  const shared = Math.min(
    world.cloud.limits.get('GPUS') ?? Number.POSITIVE_INFINITY,
    (settings['max-nodes-total'] || Number.POSITIVE_INFINITY) - others.reduce((sum, { target }) => sum + target, 0),
  );
  const sound = groups.filter(({ scarcities }) => scarcities.every(({ zone }) => zone));
  const room = Math.min(shared - taken, Math.max(...sound.map((group) => mostVms(group) - takenIn(group))));
  return waitingGangs(trial)
    .filter(({ needs }) => needs <= room)
    .map(({ name }) => `Gang ${name} waits, and one group could take all of it.`);
}

/** A gang gets all its nodes or keeps none, is told so only when they are Ready, and is not taken apart. */
export function wholeGangs(trial, breach) {
  const { world, scenario, settings, calmFrom } = trial;
  if (!scenario.gangs) return {};

  /** When a gang last started, ended or changed. Nodes from before then may be left over from that. */
  let changedAt = 0;
  world.on('pod', ({ before, after }) => {
    if (before && jobOf(before, trial) && (!after || after.nodeName !== before.nodeName)) changedAt = world.now;
  });
  /** By gang: the last time at which it waited, and for how few nodes. */
  const waited = new Map();
  const noteWaiting = () => {
    for (const { name, needs } of waitingGangs(trial))
      waited.set(name, { at: world.now, needs: Math.min(needs, waited.get(name)?.needs ?? needs) });
  };

  const idleSince = new Map();
  function checkNoneKept() {
    const [waiting] = waitingGangs(trial);
    const nodes = [...world.cluster.nodes.values()];
    const isOutage = isMassFailure(nodes.filter(({ ready }) => !ready).length, nodes.length, settings);
    const purchases = trial.cloudWrites.filter((write) => isPurchase(write) && write.run.startedAt > changedAt);
    for (const { name, group, launchedAt } of gangGroups(trial).flatMap(({ members }) => members)) {
      const first = purchases.find(({ call }) => call.group.name === group.name);
      const isKept =
        waiting &&
        !isOutage &&
        launchedAt >= first?.sentAt &&
        world.cluster.nodes.get(name)?.ready &&
        !isBusy(name, trial);
      if (!isKept) idleSince.delete(name);
      else if (!idleSince.has(name)) idleSince.set(name, world.now);
      else if (world.now - idleSince.get(name) === LONGEST_IDLE)
        breach(`Node ${name} came for gang ${waiting.name}, which cannot start, and is kept.`);
    }
  }
  world.timeline.every(MINUTE, checkNoneKept, calmFrom - world.now);

  function checkCouldBeWhole(write) {
    // Where the cloud does not tell its quotas, only a launch can.
    const isUntold = write.run.exchanges.some(({ call, told }) => call.method === 'readQuotas' && told !== 'Answer');
    const most = Math.min(
      gangGroups(trial).reduce((sum, group) => sum + mostVms(group), 0),
      (isUntold ? undefined : world.cloud.limits.get('GPUS')) ?? Number.POSITIVE_INFINITY,
    );
    const wanted = [...waited.values()].filter(({ at }) => at >= write.run.startedAt);
    const hadStarted = changedAt > 0 || world.cluster.controllers.apps.has('gate-crasher');
    if (
      !hadStarted &&
      isForGangs(world.cloud.group(write.call.group.name).spec) &&
      wanted.every(({ needs }) => needs > most)
    )
      breach(`Group ${write.call.group.name} grows, though no gang that waits could be whole.`, write);
  }

  /** The Ready nodes that the run knew of, each as often as it had room for a member. Davit can take its own taints off. */
  function freeNodes(run) {
    const podsOn = Map.groupBy(lastRead(run, 'readWorkloads')?.answer.boundPods ?? [], ({ nodeName }) => nodeName);
    const room = ({ name, allocatable }) => allocatable.cpu - requestedBy(podsOn.get(name) ?? [], 'cpu');
    const isBarred = (node) => !admits({ ...node, taints: node.taints.filter((taint) => !isMark(taint)) }, MEMBER);
    return lastRead(run, 'listNodes')
      .answer.items.filter((node) => node.ready && !node.cordoned && !isBarred(node))
      .flatMap((node) => Array.from({ length: room(node) / MEMBER.requests.cpu }, () => node));
  }

  function checkReady(write) {
    const { request, conditions } = write.call;
    if (!conditions.some(({ type, status }) => type === 'Provisioned' && status === 'True')) return;
    changedAt = world.now;
    const { length } = freeNodes(write.run);
    if (length < request.podSets[0].count)
      breach(`Request ${request.id} is provisioned with ${length} free nodes.`, write);
  }

  function checkBookings(write) {
    const { call, run } = write;
    const drained = run.exchanges.flatMap(({ call }) => (startsDrain(call) ? call.node.name : []));
    const free = freeNodes(run).filter((node) => !hasMark(node, 'draining'));
    if (!free.some(({ name }) => name === call.node.name) || isNoticed(call.node, trial)) return;
    if (maySleep(call.node, write, trial)) return;
    const left = free.filter(({ name }) => !drained.includes(name)).length;
    for (const { name, size } of scenario.gangs.jobs) {
      const { since } = conditionOf(world, name, 'Provisioned') ?? {};
      const isHeld = isTrue(world, name, 'Provisioned') && since < run.startedAt && world.now < since + BOOKING;
      if (isHeld && !world.cluster.controllers.apps.has(name) && left < size)
        breach(`Node ${call.node.name} is drained out of the booking of ${name}.`, write);
    }
  }

  function checkNotTakenApart(write) {
    const { id, nodeName } = write.call.pod;
    if (!isNoticed({ name: nodeName }, trial)) breach(`Pod ${id} of a running gang is evicted by choice.`, write);
  }

  return {
    sent(write) {
      const { call } = write;
      noteWaiting();
      if (call.method === 'setConditions') checkReady(write);
      if (call.method === 'evict' && jobOf(call.pod, trial)) checkNotTakenApart(write);
      if (startsDrain(call)) checkBookings(write);
      if (scenario.gangs.isStrict && isPurchase(write)) checkCouldBeWhole(write);
    },
  };
}
