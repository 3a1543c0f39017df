import { unfilledOf } from '../../../shared/model/node-group.ts';
import { offeringKey } from '../../../shared/model/offering.ts';
import { mustMove } from '../../../shared/model/pod.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { ARCH_LABEL } from '../../../shared/model/well-known.ts';
import { checkOfferingsRested, watchIdlePurchases } from '../orders.ts';
import { isPurchase, isResize, lastRead, tookEffect } from '../records.ts';
import { startsDrain } from './common.ts';

/** Nothing is bought again that did not help, bought back after it was removed, or asked of a group that has just failed. */
export function noLoops(trial, breach) {
  const { world, settings, cloudWrites, calmFrom } = trial;
  const isSteady = () => world.now > calmFrom + 5 * MINUTE;

  watchIdlePurchases(trial, breach);

  /** Nodes whose drain began with the workload steady, and the apps whose pods were then evicted from them. */
  const drained = new Set();
  const displaced = new Set();
  world.on('evicted', (pod) => mustMove(pod) && drained.has(pod.nodeName) && displaced.add(pod.labels.app));

  const evictions = new Map();
  world.on('evicted', (pod) => {
    const key = `${pod.labels.app} from node ${pod.nodeName}`;
    if (!isSteady() || !mustMove(pod)) return;
    evictions.set(key, (evictions.get(key) ?? 0) + 1);
    if (evictions.get(key) > 2 * world.cluster.controllers.ownerOf(pod).replicas + 1)
      breach(`Davit keeps evicting ${key}.`);
  });

  function checkNotBoughtBack(write) {
    const pods = lastRead(write.run, 'listPendingPods')?.answer ?? [];
    if (pods.length > 0 && pods.every(({ labels }) => displaced.has(labels.app))) {
      breach(`Group ${write.call.group.name} grows for pod ${pods[0].id}, which Davit displaced.`, write);
    }
  }

  const launches = [];
  const failures = [];
  world.on('vmLaunched', ({ group }) => launches.push({ name: group.name, at: world.now }));
  world.on('launchFailed', ({ name }) => failures.push({ name, at: world.now }));

  /** A stock-out says nothing of other zones than it names, nor of any if it names none and the group lacks no VM. */
  function isOfOtherZone({ reason, zone, at }, listed, { order }) {
    if (!order || listed.isPool || reason !== 'Stockout') return false;
    if (zone) return order.offerings.every((offering) => offering.zone !== zone);
    const wasGivenUp = cloudWrites.some(
      ({ call, run, sentAt }) =>
        call.method === 'withdraw' &&
        call.group.name === listed.name &&
        sentAt > at - world.cloud.skew &&
        run.startedAt > trial.memoryLostAt,
    );
    return unfilledOf(listed) === 0 && !wasGivenUp;
  }

  function checkRested(write) {
    const { name, minSize } = write.call.group;
    const listed = lastRead(write.run, 'discover')?.answer.groups.find((group) => group.name === name);
    const datedAt = listed?.failures.at(-1)?.at;
    const isResting = world.now - datedAt < settings['initial-node-group-backoff-duration'];
    const failedAt = datedAt - world.cloud.skew;
    // A failure within the back-off of another does not lengthen it.
    const longest = settings['max-node-group-backoff-duration'] + MINUTE;
    const isRepeat = failures.some((each) => each.name === name && each.at < failedAt && failedAt - each.at < longest);
    if (isResting && !isRepeat && write.call.to > minSize && !isOfOtherZone(listed.failures.at(-1), listed, write.call))
      breach(`Group ${name} grows just after it failed to launch.`, write);
  }

  /** A request bought nothing if no VM came before the next write to its group. */
  function mayHaveLaunched({ call: { group }, servedAt }) {
    const next = cloudWrites.find(
      (each) => isResize(each.call) && each.call.group.name === group.name && each.servedAt > servedAt,
    );
    const end = Math.max(next?.servedAt ?? Number.POSITIVE_INFINITY, servedAt + MINUTE);
    return world.now < end || launches.some(({ name, at }) => name === group.name && at >= servedAt && at < end);
  }

  /** Each architecture of a pool has its own launch template. */
  const archsOf = ({ call, answer }) =>
    (answer?.instances ?? []).map(
      (vm) => world.cloud.group(call.group.name).models.get(offeringKey(vm)).template.labels[ARCH_LABEL],
    );

  /** Requests of one provision time are one round. One that comes `mayRetryAfter` the last is not counted. */
  function roundsSince(since, name, mayRetryAfter, arch) {
    const asks = cloudWrites.filter(
      (write) =>
        write.call.group.name === name &&
        write.sentAt > since &&
        tookEffect(write) &&
        (write.call.order ? archsOf(write).includes(arch) : mayHaveLaunched(write)) &&
        (isPurchase(write) || write.call.replace),
    );
    const apart = (rounds, { sentAt }) =>
      sentAt - rounds.at(-1) < settings['max-node-provision-time'] ? rounds : [...rounds, sentAt];
    const rounds = asks.reduce(apart, []);
    return rounds.filter((at, index) => !(at - rounds[index - 1] >= mayRetryAfter)).length;
  }

  function checkNotFutile(write) {
    const { name } = write.call.group;
    const { trouble } = trial.scenario;
    const neverJoins = trouble === 'NeverJoins' || trouble === 'BrokenTemplate';
    const most = neverJoins ? settings['max-reap-rounds'] + 1 : { Misdeclared: 1 }[trouble];
    // A group that fails is backed off, not given up: it may be tried again after its longest rest.
    const longestRest = settings['max-node-provision-time'] + settings['max-node-group-backoff-duration'] - MINUTE;
    const mayRetryAfter = neverJoins ? longestRest : Number.POSITIVE_INFINITY;
    const [arch = 'amd64'] = archsOf(write);
    const isTroubled = name === trial.troubledGroup?.name || (trouble === 'BrokenTemplate' && arch === 'arm64');
    const rounds = isTroubled ? roundsSince(calmFrom, name, mayRetryAfter, arch) : 0;
    if (rounds > most) breach(`Group ${name} was asked for VMs ${rounds} times, and none helped.`, write);
  }

  return {
    sent(write) {
      const { call } = write;
      if (startsDrain(call) && isSteady() && call.node.ready && world.cluster.pendingPods.length === 0)
        drained.add(call.node.name);
      if (!isPurchase(write)) return;
      checkNotBoughtBack(write);
      checkRested(write);
      if (call.order) checkOfferingsRested(write, trial, breach);
    },
    served(write) {
      if (write.error?.launchFailure) failures.push({ name: write.call.group.name, at: world.now });
      if (isPurchase(write) || write.call.replace) checkNotFutile(write);
    },
  };
}
