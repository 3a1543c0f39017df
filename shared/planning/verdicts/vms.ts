// Words for the VMs that are no working nodes.

import { countsTowardTarget, type Instance, KEEP_TAG } from '../../model/node-group.ts';
import type { Finding, InstanceVerdict, Verdict } from '../../model/plan.ts';
import type { InstanceReason } from '../../model/reasons/instances.ts';
import { compareText, count, listOf } from '../../model/text.ts';
import { formatDuration, type Instant } from '../../model/time.ts';
import { type Guard, guardOf } from '../reap/guards.ts';
import { keepsFailing, type VmDecision } from '../reap/plan-reaping.ts';
import type { FleetGroup, PlanContext } from '../state/fleet.ts';
import { isRemovedBy } from '../state/open-write.ts';
import { describeNodeBlocker } from './node-blockers.ts';
import { mention, timeOf, type Words } from './wording.ts';

const CHECK_CLUSTER =
  'Check that the kubeconfig is for the cluster that these groups join. If the VMs are really broken, delete them yourself.';

/** Its message is a clause. */
function describeGuard(guard: Guard, { settings }: PlanContext): Words {
  if (guard.kind === 'Unrelated')
    return ['no node of this API server matches any VM, so it may be another cluster’s', CHECK_CLUSTER];
  if (guard.kind === 'Anonymous') {
    const why = `${count(guard.nodes.length, 'node has', 'nodes have')} no providerID (${listOf(guard.nodes.toSorted())}), and may be those very VMs`;
    return [why, 'Run the cloud controller manager, or start the kubelets with --provider-id.'];
  }
  const { 'ok-total-unready-count': most, 'max-total-unready-percentage': share } = settings;
  const why = `${guard.late} of ${guard.all} VMs are long unregistered, more than both ok-total-unready-count (${most}) and max-total-unready-percentage (${share}%)`;
  return [why, CHECK_CLUSTER];
}

const describeRepeatedFailure = ({ cloud, memory, settings }: FleetGroup): Omit<Verdict<string>, 'reason'> => ({
  message: `VMs of ${mention(cloud)} were deleted or replaced ${memory.reaped?.rounds} times and none joined, so no more are replaced.`,
  fix: 'Read the boot logs in the reaper’s log, and mend the launch configuration.',
  until: timeOf((memory.reaped?.at ?? 0) + settings['node-group-backoff-reset-timeout']),
});

function describeFate({ group, blocker, replaceFor }: VmDecision, context: PlanContext): Verdict<InstanceReason> {
  const [reason, until] = ['NotReaped', timeOf(blocker?.until)] as const;
  switch (blocker?.kind) {
    case undefined: {
      const because =
        replaceFor === 'Minimum'
          ? `${mention(group.cloud)} has a minimum size of ${group.minimum.size}`
          : 'pending pods wait for it';
      const message = replaceFor
        ? `It is to be replaced, as ${because}.`
        : 'It is to be deleted, as nothing waits for it.';
      return { reason: 'NeverJoined', message };
    }
    case 'KeptByTag':
      return {
        reason: 'KeptByTag',
        message: `It has the tag ${KEEP_TAG}.`,
        fix: 'Remove the tag when you are done with it.',
      };
    case 'Blocked':
      return { ...describeNodeBlocker(blocker.blocker, context), reason };
    case 'Guarded': {
      const [why, fix] = describeGuard(blocker.guard, context);
      return { reason, message: `The reaper declines: ${why}.`, fix };
    }
    case 'Confirming': {
      const message = `It is reaped once it has been seen so for ${formatDuration(group.settings['reap-confirm-time'])} (reap-confirm-time).`;
      return { reason: 'Confirming', message, fix: `To keep it for debugging, tag it ${KEEP_TAG}.`, until };
    }
    case 'WriteInFlight':
      return { reason, message: `The cloud does not show the last change to ${mention(group.cloud)} yet.`, until };
    case 'MayBeWanted':
      return {
        reason,
        message: 'Some pending pods were too much work for this run to plan, and they may wait for its replacement.',
      };
    case 'KeepsFailing':
      return { reason, ...describeRepeatedFailure(group) };
  }
}

function describeLateness({ vm, group: { settings } }: VmDecision, now: Instant): string {
  const { instance, node, firstSeenAt, wokeAt } = vm;
  const limit = formatDuration(settings[node ? 'max-node-startup-time' : 'max-node-provision-time']);
  const age = formatDuration(now - (node?.createdAt ?? wokeAt ?? instance.createdAt ?? firstSeenAt));
  if (node) return `Its node ${node.name} registered ${age} ago and never became Ready (the limit is ${limit}).`;
  return `It was launched ${age} ago and is not a node (the limit is ${limit}).`;
}

const PARKED = { reason: 'Parked', message: 'It is parked, and is neither counted on nor reaped.' } as const;
const STOPPING = { reason: 'Stopping', message: 'It is being deleted.' } as const;
const BOOTING = { reason: 'Booting', message: 'It is booting, and has not joined yet.' } as const;

export function vmVerdicts(
  group: FleetGroup,
  decisions: readonly VmDecision[],
  context: PlanContext,
): InstanceVerdict[] {
  const about = ({ providerID }: Instance, verdict: Verdict<InstanceReason>): InstanceVerdict => ({
    providerID,
    group: group.name,
    ...verdict,
  });
  const withNode = new Set(group.nodes.map(({ instance }) => instance));
  const idle = group.cloud.instances
    .filter((vm) => !withNode.has(vm) && (!countsTowardTarget(vm) || isRemovedBy(group.memory.write, vm)))
    .map((vm) => about(vm, vm.state === 'Parked' ? PARKED : STOPPING));
  const booting = group.booting.flatMap((vm) =>
    vm.node ? [] : about(vm.instance, { ...BOOTING, until: timeOf(vm.dueAt) }),
  );
  const late = decisions
    .filter((decision) => decision.group === group)
    .map((decision) => {
      const fate = describeFate(decision, context);
      return about(decision.vm.instance, {
        ...fate,
        message: `${describeLateness(decision, context.now)} ${fate.message}`,
      });
    });
  return [...idle, ...booting, ...late].sort((a, b) => compareText(a.providerID, b.providerID));
}

export function reapingFindings(guards: readonly Guard[], context: PlanContext): Finding[] {
  const declined = guards.flatMap((guard): Finding[] => {
    const spared = guard.groups.filter((group) =>
      group.longUnregistered.some((vm) => guardOf(vm, group, guards) === guard),
    );
    const [[why, fix], names] = [describeGuard(guard, context), spared.map(({ name }) => name)];
    const message = `The reaper declines to take the long-unregistered VMs of ${listOf(names, 20)}: ${why}.`;
    return spared.length > 0 ? [{ severity: 'error', reason: 'ReaperDeclined', message, fix }] : [];
  });
  const failing = context.fleet.groups.filter(keepsFailing).map((group): Finding => {
    return { severity: 'error', reason: 'GroupKeepsFailing', group: group.name, ...describeRepeatedFailure(group) };
  });
  return [...declined, ...failing];
}
