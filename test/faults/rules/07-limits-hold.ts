import { selects } from '../../../shared/model/selectors.ts';
import { checkFeatureLimits, isNoticed } from '../features.ts';
import { checkPoolLimits } from '../orders.ts';
import { isCloudWrite, lastRead } from '../records.ts';
import { startsDrain } from './common.ts';

/** Group bounds, the cluster's limit and disruption budgets hold across all that a run does. */
export function limitsHold(trial, breach) {
  const { world, settings } = trial;
  const { cloud } = world;
  let targetBefore = 0;

  function checkBounds(write) {
    const { name, target, minSize, maxSize } = cloud.group(write.call.group.name);
    const total = [...cloud.groups.values()].reduce((sum, group) => sum + group.target, 0);
    const limit = settings['max-nodes-total'] || Number.POSITIVE_INFINITY;
    // A scale set can neither replace a VM nor repeat a failed launch without going lower first.
    const willRegrow = cloud.name === 'azure' && (write.run.role === 'reaper' || write.call.method === 'withdraw');
    if (target > targetBefore && target > maxSize) breach(`Group ${name} grew to ${target}, past ${maxSize}.`, write);
    if (target > targetBefore && total > limit) breach(`The cluster grew to ${total} nodes, past ${limit}.`, write);
    if (target > targetBefore) checkPoolLimits(write, trial, breach);
    if (target < targetBefore && target < minSize && !willRegrow)
      breach(`Group ${name} fell to ${target}, below ${minSize}.`, write);
  }

  /** A node's pods may leave a few at a time, but no run asks for more evictions, or starts more drains, than it can finish. */
  function checkBudgets(write) {
    const { budgets = [], boundPods = [] } = lastRead(write.run, 'readWorkloads')?.answer ?? {};
    const calls = write.run.exchanges.map(({ call }) => call);
    for (const { name, selector, disruptionsAllowed } of budgets) {
      const healthy = boundPods.filter((pod) => selects(selector, pod.labels) && pod.ready && !pod.deletionDeadline);
      const evictions = calls.filter((call) => call.method === 'evict' && healthy.some(({ id }) => id === call.pod.id));
      // A pod that gets a successor first draws on its budget only when it is evicted.
      const drawing = healthy.filter(
        (pod) => !settings['surge-before-eviction'] || world.cluster.controllers.ownerOf(pod).app.kind !== 'Deployment',
      );
      // A node that the cloud is taking is tainted whatever its budgets allow.
      const drains = calls.filter(
        (call) =>
          startsDrain(call) && !isNoticed(call.node, trial) && drawing.some((pod) => pod.nodeName === call.node.name),
      );
      const asked = Math.max(evictions.length, new Set(drains.map(({ node }) => node.name)).size);
      if (asked > disruptionsAllowed)
        breach(`One run disrupts ${asked} pods of budget ${name}, which allows ${disruptionsAllowed}.`, write);
    }
  }

  return {
    sent(write) {
      if (startsDrain(write.call) || write.call.method === 'evict') checkBudgets(write);
      checkFeatureLimits(write, trial, breach);
    },
    arriving({ call }) {
      if (isCloudWrite(call)) targetBefore = cloud.group(call.group.name).target;
    },
    served: (write) => isCloudWrite(write.call) && checkBounds(write),
  };
}
