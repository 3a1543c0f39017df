import {
  SetDesiredCapacityCommand,
  SetInstanceProtectionCommand,
  TerminateInstanceInAutoScalingGroupCommand,
} from '@aws-sdk/client-auto-scaling';
import { describeError, RefusedError } from '../../model/errors.ts';
import {
  countsTowardTarget,
  type GroupSize,
  type Instance,
  instanceKey,
  type LaunchFailure,
} from '../../model/node-group.ts';
import type { Cloud, Receipt } from '../../model/ports/cloud.ts';
import type { Aws } from './connection.ts';
import { codeOf, wasBusy, wasRejected } from './errors.ts';
import { batchesOf } from './paging.ts';
import { sendAll } from './sending.ts';

const PROTECTED_PER_CALL = 50;

export function idsAmong(
  group: GroupSize,
  providerIDs: readonly string[],
  qualifies: (vm: Instance) => boolean,
): string[] {
  const named = new Set(providerIDs.map(instanceKey));
  return group.instances
    .filter(qualifies)
    .map(({ providerID }) => instanceKey(providerID))
    .filter((id) => named.has(id));
}

/** A VM that was put on standby keeps its protection. */
const staysProtected = (vm: Instance): boolean => vm.protected === true && vm.state !== 'Stopping';

const isPassing = (error: unknown): boolean => wasBusy(error) || /InProgress/.test(codeOf(error));

/** A group that AWS will not let Davit grow is backed off, so that its pods try another. */
export function asLaunchFailure(error: unknown, launchFailure: LaunchFailure['reason'] = 'Other'): never {
  if (!(error instanceof RefusedError) || isPassing(error.cause)) throw error;
  throw new RefusedError(describeError(error), { cause: error.cause, launchFailure });
}

function ignoreGone(error: unknown): void {
  if (!(wasRejected(error) && /Instance Id not found/i.test(describeError(error)))) throw error;
}

export function createWrites({ writer }: Aws): Pick<Required<Cloud>, 'grow' | 'remove' | 'withdraw' | 'protect'> {
  async function resize({ name }: GroupSize, to: number, abortSignal: AbortSignal): Promise<Receipt> {
    const input = { AutoScalingGroupName: name, DesiredCapacity: to, HonorCooldown: false };
    const call = (): Promise<unknown> => writer.send(new SetDesiredCapacityCommand(input), { abortSignal });
    await sendAll(`resize group ${name} to ${to}`, [call], abortSignal);
    return {};
  }

  return {
    async grow(group, to, _token, signal) {
      if (to < Math.max(group.targetSize, group.instances.filter(countsTowardTarget).length)) {
        throw new RefusedError(`Group ${group.name} is already larger than ${to}.`);
      }
      return resize(group, to, signal).catch(asLaunchFailure);
    },

    async withdraw(group, to, signal) {
      const live = group.instances.filter(countsTowardTarget);
      if (to < live.length || to > group.targetSize || live.some((vm) => vm.state !== 'Running' || !vm.protected)) {
        throw new RefusedError(`Setting group ${group.name} to ${to} now could cost it a VM of AWS's choosing.`);
      }
      return resize(group, to, signal);
    },

    async remove(group, providerIDs, replace, abortSignal) {
      // Terminating a VM that the group no longer counts would lower its target a second time.
      const calls = idsAmong(group, providerIDs, countsTowardTarget).map((InstanceId) => () => {
        const input = { InstanceId, ShouldDecrementDesiredCapacity: !replace };
        return writer.send(new TerminateInstanceInAutoScalingGroupCommand(input), { abortSignal }).catch(ignoreGone);
      });
      await sendAll(`terminate VMs of group ${group.name}`, calls, abortSignal);
      return {};
    },

    async protect(group, providerIDs, on, abortSignal) {
      const ids = idsAmong(group, providerIDs, on ? countsTowardTarget : staysProtected);
      const calls = batchesOf(ids, PROTECTED_PER_CALL).map((InstanceIds) => () => {
        const input = { AutoScalingGroupName: group.name, InstanceIds, ProtectedFromScaleIn: on };
        return writer.send(new SetInstanceProtectionCommand(input), { abortSignal });
      });
      await sendAll(`change scale-in protection in group ${group.name}`, calls, abortSignal);
    },
  };
}
