import { MINUTE } from '../../shared/model/time.ts';
import { addsVms, type Exchange, lastRead, overtakerOf } from './records.ts';

const wasHeld = ({ fault }: Exchange) => fault === 'freezeBeforeSend';

/** The limits of the design that docs/safety.md lists. Each is known by the very write that did the harm. */
const RESIDUAL_RISKS = [
  {
    name: 'AWS resize sent after a freeze',
    rules: [2, 3, 7],
    covers: (write, { world }) =>
      world.cloud.name === 'aws' && wasHeld(write) && ['grow', 'withdraw'].includes(write.call.method),
  },
  {
    name: 'Google growth sent after a freeze',
    rules: [2, 7],
    // The held growth may arrive first, and the one that it overtook then passes the limit.
    covers: (write, { world, cloudWrites, memoryLostAt, resizedByHandAt }) =>
      world.cloud.name === 'gcp' &&
      write.call.method === 'grow' &&
      [write, overtakerOf(write, cloudWrites) ?? write].some(
        (each) =>
          wasHeld(each) && each.call.method === 'grow' && Math.max(memoryLostAt, resizedByHandAt) >= each.run.startedAt,
      ),
  },
  {
    name: 'cluster limit passed by growth sent after a freeze',
    rules: [7],
    covers: (write, { cloudWrites }) =>
      wasHeld(write) &&
      addsVms(write.call) &&
      write.call.to <= write.call.group.maxSize &&
      cloudWrites.some(
        ({ call, sentAt }) => addsVms(call) && call.group.name !== write.call.group.name && sentAt > write.sentAt,
      ),
  },
  {
    name: 'order sent after a freeze and lost memory',
    rules: [2, 7],
    covers(write, { cloudWrites, memoryLostAt }) {
      const ofComing = cloudWrites.filter(({ call }) => write.coming?.some(({ token }) => token === call.order?.token));
      return [write, ...ofComing].some(
        (each) => wasHeld(each) && each.call.order && memoryLostAt >= each.run.startedAt,
      );
    },
  },
  {
    name: 'memory lost while a new VM of a pool is not listed',
    rules: [2, 7],
    covers({ run, coming }, { world, memoryLostAt }) {
      const listed = lastRead(run, 'discover')?.answer.groups.flatMap(({ instances }) => instances) ?? [];
      const isHidden = (vm) => vm.group.isPool && !listed.some(({ providerID }) => providerID === vm.providerID);
      return (coming ?? world.cloud.vms).some(
        (vm) => isHidden(vm) && vm.launchedAt <= memoryLostAt && world.now - vm.launchedAt > MINUTE,
      );
    },
  },
  {
    name: 'eviction without a surge, sent after a freeze',
    rules: [4],
    covers: (write, { world }) =>
      wasHeld(write) &&
      write.call.method === 'evict' &&
      write.call.pod.controller &&
      world.cluster.pods.get(write.call.pod.id)?.controller === undefined,
  },
  {
    name: 'reaping sent after a freeze',
    rules: [4],
    covers: (write) => wasHeld(write) && write.run.role === 'reaper' && write.call.method === 'remove',
  },
  {
    name: 'a VM of someone else’s, launched just before Davit’s own',
    rules: [6],
    covers: ({ call, suspect }, { cloudWrites }) =>
      suspect &&
      cloudWrites.some(
        (growth) =>
          addsVms(growth.call) &&
          growth.call.group.name === call.group.name &&
          suspect.launchedAt < growth.sentAt &&
          growth.sentAt - suspect.launchedAt <= MINUTE,
      ),
  },
  {
    name: 'short list without a node that was relabelled or not Ready',
    rules: [3],
    covers: ({ victim, call, run }, { relabelled }) =>
      victim &&
      call.method === 'withdraw' &&
      !call.group.instances.some(({ providerID }) => providerID === victim.providerID) &&
      (relabelled.has(victim.name) ||
        !lastRead(run, 'listNodes').answer.items.some(({ name, ready }) => name === victim.name && ready)),
  },
  {
    name: 'protection left after lost memory or a freeze',
    rules: ['rest'],
    covers: (write, { memoryLostAt }) => write.call.on && (wasHeld(write) || memoryLostAt >= write.run.startedAt),
  },
  {
    name: 'scale set left below its minimum after lost memory',
    rules: ['rest'],
    covers: ({ run }, { world, memoryLostAt }) => world.cloud.name === 'azure' && memoryLostAt >= run.startedAt,
  },
];

export const residualRiskOf = (cause: Exchange | undefined, rule, trial): string | undefined =>
  cause && RESIDUAL_RISKS.find(({ rules, covers }) => rules.includes(rule) && covers(cause, trial))?.name;

/** It excuses a long wait for the group, but the pods must still have their nodes by the end of the trial. */
export function stallRiskOf({ name, members, isPool }, { editedWhileNew }): string | undefined {
  if (isPool && [...editedWhileNew].some((node) => node.startsWith(`${name}-`)))
    return 'node of a pool edited in its first minutes';
  return members.length === 1 && editedWhileNew.has(members[0].name)
    ? 'only member edited in its first minutes'
    : undefined;
}
