// How each cloud takes a write. `read` is the group as the writer last saw it, which may no longer be true.
import { RefusedError } from '../../model/errors.ts';
import type { GroupSize } from '../../model/node-group.ts';
import type { Receipt } from '../../model/ports/cloud.ts';
import type { SimulatedCloud } from './cloud.ts';
import type { SimulatedGroup } from './group.ts';

/** An Auto Scaling group keeps its own bounds. The other clouds know none. */
export function checkAwsBounds({ name, minSize, maxSize, isPool }: SimulatedGroup, target: number): void {
  if (isPool) throw new RefusedError(`Pool ${name} has no size to set.`, { lasting: true });
  if (target < minSize || target > maxSize) {
    throw new RefusedError(`A size of ${target} is outside the bounds of ${name}, ${minSize} to ${maxSize}.`);
  }
}

/** AWS: absolute and unconditional. Azure: absolute, if the ETag matches. Google: additive, once per token. */
export function grow(cloud: SimulatedCloud, read: GroupSize, to: number, token: string): Receipt {
  const group = cloud.group(read.name);
  if (cloud.name === 'aws') checkAwsBounds(group, to);
  if (cloud.name === 'azure') {
    if (read.revision !== String(group.revision)) throw new RefusedError(`The ETag of ${group.name} has changed.`);
    const obstruction = cloud.quotaObstruction(group.spec.quotaUse ?? {}, to - group.members.length);
    if (obstruction) throw new RefusedError(obstruction.message, { launchFailure: obstruction.reason });
  }
  if (cloud.name !== 'gcp') group.resize(to);
  else if (!cloud.tokens.has(token)) group.resize(group.target + to - read.targetSize);
  cloud.tokens.add(token);
  return cloud.startOperation();
}

/** A VM that is already stopping or gone is passed over, and lowers nothing. */
export function remove(cloud: SimulatedCloud, read: GroupSize, ids: readonly string[], replace: boolean): Receipt {
  const group = cloud.group(read.name);
  if (replace && cloud.name === 'azure') throw new RefusedError('Deleting from a scale set always lowers its size.');
  const vms = group.members.filter((vm) => ids.includes(vm.providerID));
  if (replace && group.isPool) throw new RefusedError('Nothing replaces a VM of a pool.', { lasting: true });
  const unknown = vms.find((vm) => vm.isUnknown);
  if (unknown) throw new RefusedError(`The instance ${unknown.providerID} does not exist.`);
  if (vms.length === 0) return {};
  if (!replace && !group.isPool) {
    const target = Math.max(0, group.target - vms.length);
    if (cloud.name === 'aws') checkAwsBounds(group, target);
    group.resize(target);
  }
  for (const vm of vms) group.stop(vm, 'Named');
  return cloud.startOperation();
}

/** AWS lowers the target and picks its own victims. The others delete, by name, entries that are no VMs. */
export function withdraw(cloud: SimulatedCloud, read: GroupSize, to: number): Receipt {
  const group = cloud.group(read.name);
  if (cloud.name === 'aws') {
    checkAwsBounds(group, to);
    group.resize(to);
  } else if (read.targetSize > to) {
    group.resize(Math.max(group.members.length, group.target - (read.targetSize - to)));
  }
  return cloud.startOperation();
}

/** Protection starts only once a VM is in service. */
export function protect(cloud: SimulatedCloud, read: GroupSize, ids: readonly string[], on: boolean): void {
  const group = cloud.group(read.name);
  const vms = group.members.filter((vm) => ids.includes(vm.providerID));
  if (group.isPool) throw new RefusedError(`Pool ${group.name} has no protection.`, { lasting: true });
  const starting = on && vms.find((vm) => vm.state === 'Starting');
  if (starting) throw new RefusedError(`${starting.providerID} is not in service.`);
  for (const vm of vms) vm.protected = on;
  // A VM that only its protection kept above the target now goes.
  group.resize(group.target);
}
