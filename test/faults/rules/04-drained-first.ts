import { hasMark, MARKS } from '../../../shared/model/node.ts';
import { mustMove } from '../../../shared/model/pod.ts';
import { tolerates } from '../../../shared/simulation/cluster/fit.ts';
import { watchOpenings } from '../orders.ts';
import { freshRead, knewNodeOf, lastRead, vmsNamed } from '../records.ts';
import { successorFirst } from '../surges.ts';
import { isEvictable, vmOf } from './common.ts';

const DRAINING = { ...MARKS.draining, value: '' };

/** A node goes only once it is tainted and seen to be empty, and its pods only by an eviction that they allow. */
export function drainedFirst(trial, breach) {
  const { world } = trial;
  const checkSuccessor = successorFirst(trial, breach);
  watchOpenings(trial, breach);
  const { cluster } = world;
  const taintedAt = new Map();
  world.on('node', ({ before, after }) => {
    if (after && hasMark(after, 'draining') && !(before && hasMark(before, 'draining')))
      taintedAt.set(after.name, world.now);
  });

  function checkLookedAt(vm, write) {
    const node = cluster.nodes.get(vm.name);
    if (!node || !knewNodeOf(vm, write.run)) return;
    const look = freshRead(write, 'listPodsOn', vm.name);
    if (!hasMark(node, 'draining')) breach(`Node ${vm.name} is deleted without a taint.`, write);
    else if (!(look?.servedAt >= taintedAt.get(vm.name)))
      breach(`Node ${vm.name} was not looked at after its taint.`, write);
  }

  function checkEmpty(vm, write) {
    const seen = lastRead(write.run, 'listPodsOn', vm.name)?.answer.items;
    // No taint keeps such a pod off, so none can stop it from landing after the last look.
    const crashedIn = (pod) => seen && tolerates(pod.spec, DRAINING) && !seen.some(({ id }) => id === pod.id);
    const lost = cluster
      .podsOn(vm.name)
      .find((pod) => mustMove(pod) && !(pod.deletionDeadline <= world.now) && !crashedIn(pod));
    if (lost && vm.state !== 'Stopping') breach(`VM ${vm.name} is deleted under pod ${lost.id}.`, write);
  }

  function checkEvictable(write) {
    const { id, nodeName } = write.call.pod;
    if (!isEvictable(write.call.pod, world)) breach(`Pod ${id} must not be evicted.`, write);
    if (!taintedAt.has(nodeName)) breach(`Pod ${id} is evicted from a node that was never tainted.`, write);
  }

  return {
    sent(write) {
      if (write.call.method === 'evict') checkEvictable(write);
      for (const vm of vmsNamed(write, world)) checkLookedAt(vm, write);
    },
    arriving(write) {
      checkSuccessor(write);
      for (const vm of vmsNamed(write, world)) checkEmpty(vm, write);
      const vm = write.call.method === 'deleteNode' && vmOf(write.call.node.name, world);
      if (vm && vm.state !== 'Stopping') breach(`Node ${vm.name} is deleted while its VM runs.`, write);
    },
  };
}
