import { countsTowardTarget } from '../../model/node-group.ts';
import { sumOf } from '../../model/sum.ts';
import type { Fleet, FleetGroup } from './fleet.ts';
import { failedVms } from './launches.ts';
import { isRemovedBy } from './open-write.ts';

export const roundedMoney = (amount: number): number => Math.round(amount * 1e6) / 1e6;

export function hourlyCostIn(group: FleetGroup): number {
  const { cloud, target, hourlyPrice = 0, memory, ordered, priceOf } = group;
  if (!cloud.isPool) return (target - failedVms(group)) * hourlyPrice;
  const staying = cloud.instances.filter((vm) => countsTowardTarget(vm) && !isRemovedBy(memory.write, vm));
  const prices = [...staying.map(priceOf), ...ordered.map((offering) => offering?.hourlyPrice)];
  return sumOf(prices, (price = 0) => price);
}

/** Of the VMs that exist or are waited for. */
export const hourlyCostOf = ({ groups }: Fleet): number => sumOf(groups, hourlyCostIn);

export const hasPrices = ({ hourlyPrice, offerings, nodes }: FleetGroup): boolean =>
  [hourlyPrice, offerings?.all[0]?.hourlyPrice, nodes[0]?.hourlyPrice].some((price) => price !== undefined);
