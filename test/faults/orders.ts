// The checks that only pools and chosen zones need, each with the rule that it counts under.

import { offeringKey } from '../../shared/model/offering.ts';
import { isDaemon, mustMove } from '../../shared/model/pod.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { tolerates } from '../../shared/simulation/cluster/fit.ts';
import { isForGangs } from './gangs.ts';
import { isNewOrder, tookEffect } from './records.ts';
import { isUnregistered, passedLimit, vmOf } from './rules/common.ts';

/** Rule 1. */
export function checkLabelling(write, { world }, breach) {
  const { name } = write.call.node;
  if (vmOf(name, world)?.group.isPool === false) breach(`Node ${name} is labelled, and is of no pool.`, write);
}

/** Rule 2. Only its token tells the cloud that an order is no new one. */
export function checkToken(write, { world, cloudWrites, memoryLostAt }, breach) {
  const { order, group } = write.call;
  const textOf = ({ group, order }) => [group.name, order.count, ...order.offerings.map(offeringKey)].join();
  if (cloudWrites.some(({ call }) => call.order?.token === order.token && textOf(call) !== textOf(write.call)))
    breach(`An order for ${group.name} has the token of another.`, write);
  if (memoryLostAt < write.run.startedAt && !world.cluster.stores.memory.current?.value.includes(order.token))
    breach(`An order for ${group.name} was not stored first.`, write);
}

/** Rule 2. However often a run plans again, a pod needs one VM at most. */
export function checkOneVmEach(write, { settings }, breach) {
  const { run, call } = write;
  const pods = new Set(
    run.exchanges.flatMap(({ call, answer = [] }) =>
      call.method === 'listPendingPods' ? answer.map(({ id }) => id) : [],
    ),
  );
  const vms = run.exchanges
    .filter((each) => isNewOrder(each) && tookEffect(each) && each.call.group.name === call.group.name)
    .reduce((sum, { answer }) => sum + answer.instances.length, call.order.count);
  if (call.group.minSize === 0 && vms > pods.size + settings['extra-nodes-per-growth'])
    breach(`One run orders ${vms} VMs of ${call.group.name} for ${pods.size} pods.`, write);
}

/** Rule 4. A pool's node opens only with all its labels and taints. */
export function watchOpenings({ world }, breach) {
  world.on('node', ({ before, after }) => {
    if (!before || !after || !isUnregistered(before) || isUnregistered(after)) return;
    const { labels = {} } = vmOf(after.name, world)?.model.template ?? {};
    const lacking = Object.keys(labels).find((key) => after.labels[key] !== (before.labels[key] ?? labels[key]));
    if (lacking) breach(`Node ${after.name} is opened to pods without its label ${lacking}.`);
  });
  world.on('pod', ({ before, after }) => {
    if (!after?.nodeName || before?.nodeName || isDaemon(after)) return;
    const { group } = vmOf(after.nodeName, world) ?? {};
    if (group?.isPool && !group.template.taints.every((taint) => tolerates(after.spec, taint)))
      breach(`Pod ${after.id} is on node ${after.nodeName} against the taints of its pool.`);
  });
}

/** Rule 7. */
export function checkPoolLimits(write, { world }, breach) {
  const pool = world.cloud.group(write.call.group.name);
  const passed = passedLimit(pool);
  if (passed) breach(`Pool ${pool.name} is past its limit of ${passed}.`, write);
}

/** Rule 9. A short answer that a run has had must keep the same offering from the next order, unless it was never stored. */
export function checkOfferingsRested(write, { world, settings, cloudWrites, memoryLostAt }, breach) {
  const { group, order } = write.call;
  const isAskedAgain = ({ call }) =>
    write.run.exchanges.some((each) => each.call !== call && each.call.order?.token === call.order.token);
  const failedAt = (offering) =>
    cloudWrites
      .filter(({ call, told }) => call.order && call.group.name === group.name && told === 'Answer')
      .filter(({ call, answer, run }) => answer.instances.length < call.order.count && run.startedAt > memoryLostAt)
      .filter(({ answer }) => answer.failures.some((failure) => offeringKey(failure) === offeringKey(offering)))
      .filter((earlier) => earlier.run === write.run || !isAskedAgain(earlier))
      .map(({ run }) => run.startedAt);
  const isResting = (at) => world.now - at < settings['initial-node-group-backoff-duration'];
  const tired = order.offerings.find((offering) => failedAt(offering).some(isResting));
  if (tired && write.call.to > group.minSize)
    breach(`Offering ${offeringKey(tired)} of ${group.name} is ordered just after it failed.`, write);
}

/** Rule 9. With the workload steady, a type whose node helped nobody is not bought again and again. */
export function watchIdlePurchases({ world, calmFrom }, breach) {
  const used = new Set();
  const idle = new Map();
  world.on('pod', ({ after }) => after?.nodeName && mustMove(after) && used.add(after.nodeName));
  world.on('vmStopping', ({ vm: { name, group, model, fate, token, launchedAt } }) => {
    if (!token || fate !== 'Joins' || launchedAt < calmFrom + 5 * MINUTE || used.has(name)) return;
    // A gang is tried again after each back-off.
    if (isForGangs(group.spec)) return;
    const kind = `${model.offering.type ?? model.offering.zone} of ${group.name}`;
    // VMs of one order are one mistake.
    idle.set(kind, new Set(idle.get(kind)).add(token));
    if (idle.get(kind).size > 1) breach(`Davit keeps buying ${kind}, and no pod uses it.`);
  });
}
