import { checkLabelling } from '../orders.ts';
import { addsVms, freshRead, isCloudWrite, lastRead } from '../records.ts';
import { mayChange, startsDrain, vmOf } from './common.ts';

const OBSERVATION = ['listNodes', 'listPendingPods', 'discover'];

/** No write from a failed or partial read, and none to a group that is not Davit's to change. */
export function soundReads(trial, breach) {
  const { world } = trial;
  function groupTouchedBy(call) {
    if (isCloudWrite(call)) return world.cloud.group(call.group.name);
    if (call.method === 'evict' || call.method === 'releasePod') return vmOf(call.pod.nodeName, world)?.group;
    return startsDrain(call) ? vmOf(call.node.name, world)?.group : undefined;
  }

  return {
    sent(write) {
      const { call, run } = write;
      if (call.method === 'labelNode') checkLabelling(write, trial, breach);
      const group = groupTouchedBy(call);
      if (!group) return;
      const fail = (why) => breach(`${call.method} on group ${group.name}, ${why}.`, write);

      if (!mayChange(group)) fail('which is not Davit’s');
      const missing = OBSERVATION.find((method) => !lastRead(run, method));
      if (missing) return fail(`without an answer to ${missing}`);
      if (!lastRead(run, 'discover').answer.groups.some(({ name }) => name === group.name))
        fail('which discovery did not list');
      const isCached = (method) => lastRead(run, method)?.call.freshness === 'Cached';
      if (!addsVms(call) && ['listPendingPods', 'readWorkloads'].some(isCached)) fail('on the word of a cache');
      if (!isCloudWrite(call)) return;

      const reread = freshRead(write, 'reread', group.name);
      const shrinks = call.method === 'remove' || call.method === 'withdraw';
      if (!reread) fail('without a fresh read of it');
      else if (shrinks && reread.answer.holds.length > 0) fail('which is being upgraded');
    },
  };
}
