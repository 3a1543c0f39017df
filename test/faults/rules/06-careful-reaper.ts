import { countsTowardTarget } from '../../../shared/model/node-group.ts';
import { addsVms, freshRead, knewNodeOf, lastRead, vmsNamed } from '../records.ts';
import { isMassFailure, isVirtual } from './common.ts';

/** The reaper takes only a long-unregistered VM that a fresh node list does not know, and declines when the list is suspect. */
export function carefulReaper(trial, breach) {
  const { world, settings, cloudWrites } = trial;
  const patience = settings['max-node-provision-time'];

  const mayBeAsked = (vm) =>
    cloudWrites.some(
      ({ call, sentAt }) =>
        call.group.name === vm.group.name && sentAt <= vm.launchedAt && (addsVms(call) || call.replace),
    );

  function doubtIn(run, { items, undecodable }) {
    const known = new Set([...items, ...undecodable].map(({ providerID }) => providerID));
    const { groups } = lastRead(run, 'discover').answer;
    const isKnown = ({ providerID }) => known.has(providerID);
    if (!world.cluster.endpointFromCloud && !groups.some(({ instances }) => instances.some(isKnown)))
      return 'no node matches any VM';
    const vms = groups
      .filter(({ managed, controlPlane }) => managed && !controlPlane)
      .flatMap(({ instances }) => instances.filter(countsTowardTarget));
    const overdue = vms.filter((vm) => !isKnown(vm) && run.startedAt - vm.createdAt > patience);
    return isMassFailure(overdue.length, vms.length, settings)
      ? `${overdue.length} of ${vms.length} VMs are long unregistered`
      : undefined;
  }

  function objectionTo(vm, write) {
    const list = freshRead(write, 'listNodes')?.answer;
    if (!list) return 'no fresh node list was read';
    const isThisVm = ({ providerID }) => providerID === vm.providerID;
    if (list.undecodable.some(isThisVm) || list.items.find(isThisVm)?.ready) return 'it is a node';
    if (list.items.some((node) => !node.providerID && !isVirtual(node, trial))) return 'a node has no providerID';
    if (world.now - vm.launchedAt + Math.abs(world.cloud.skew) < patience) return 'it is within its time';
    if (vm.kept && trial.keptSince.get(vm) < (lastRead(write.run, 'reread', vm.group.name)?.servedAt ?? world.now))
      return 'it is tagged to be kept';
  }

  function doubtAbout(vm, { run }) {
    const observed = run.exchanges.find(({ call }) => call.method === 'listNodes').answer;
    return mayBeAsked(vm) ? undefined : doubtIn(run, observed);
  }

  return {
    sent(write) {
      for (const vm of vmsNamed(write, world)) {
        const isDrained = write.run.role === 'scaler' && knewNodeOf(vm, write.run);
        if (isDrained) continue;
        const objection = objectionTo(vm, write);
        const doubt = !objection && doubtAbout(vm, write);
        if (objection || doubt)
          breach(`VM ${vm.name} is reaped, though ${objection || doubt}.`, { ...write, suspect: doubt && vm });
      }
    },
  };
}
