import type { GroupMemory, OpenWrite } from '../../model/memory.ts';
import { countsTowardTarget, type GroupSize, type Instance, instanceKey } from '../../model/node-group.ts';
import { HOUR, type Instant, MINUTE, SECOND } from '../../model/time.ts';

/** A write that the cloud has not shown for this long is taken to be lost. */
export const OPEN_WRITE_TIME = 2 * MINUTE;

/** The cloud dates a VM or a failure by its own clock, which may put it just before the request that caused it. */
export const CLOCK_SLACK = 30 * SECOND;

/** A VM created since the write is a new one that reuses the name. */
export const isRemovedBy = (write: OpenWrite | undefined, instance: Instance): boolean =>
  write?.instances?.includes(instanceKey(instance.providerID)) === true && (instance.createdAt ?? 0) <= write.at;

function isShown(write: OpenWrite, group: GroupSize): boolean {
  switch (write.kind) {
    case 'grow':
      return group.targetSize >= write.to;
    case 'withdraw':
      return group.targetSize <= write.to;
    case 'remove':
      return (
        (group.isPool === true || group.targetSize <= write.to) &&
        group.instances.every((instance) => instance.state === 'Stopping' || !isRemovedBy(write, instance))
      );
  }
}

/** The write, for as long as it counts as done without the cloud showing it. */
export function stillOpen(write: OpenWrite | undefined, group: GroupSize, now: Instant): OpenWrite | undefined {
  return write && now < write.at + OPEN_WRITE_TIME && !isShown(write, group) ? write : undefined;
}

/** A growth can arrive long after it was taken to be lost, but no function lives for an hour. */
export const mayHaveGrownTo = ({ sizedTo = 0, askedAt = 0 }: GroupMemory, now: Instant): number =>
  now < askedAt + HOUR ? sizedTo : 0;

export function targetWith(write: OpenWrite | undefined, { targetSize, isPool, instances }: GroupSize): number {
  if (!write) return targetSize;
  // A pool launches while a deletion is open, so the sizes in the record say nothing.
  if (isPool) return instances.filter((vm) => countsTowardTarget(vm) && !isRemovedBy(write, vm)).length;
  return write.kind === 'grow' ? Math.max(write.to, targetSize) : Math.min(write.to, targetSize);
}
