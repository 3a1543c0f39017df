import { gpusOf } from '../../model/node.ts';
import { countsTowardTarget } from '../../model/node-group.ts';
import { sumOf } from '../../model/sum.ts';
import type { Fleet, FleetGroup, FleetNode } from './fleet.ts';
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

const sizeOf = ({ template }: FleetGroup): string | undefined =>
  template && [template.allocatable.cpu, template.allocatable.memory, gpusOf(template)].join();

/**
 * How much more the nodes would cost an hour on demand. Not every cloud says which groups are spot, so a group is
 * compared with the dearest one of its size.
 */
export function spotDiscountOf({ groups, nodes }: Fleet): number {
  const dearest = new Map<FleetGroup | undefined, number>();
  for (const [size, alike] of Map.groupBy(groups, sizeOf)) {
    const price = Math.max(...alike.map(({ hourlyPrice = 0 }) => hourlyPrice));
    if (size) for (const group of alike) dearest.set(group, price);
  }
  const onDemandPrice = ({ group, instance }: FleetNode): number =>
    (group?.cloud.isPool
      ? group.offerings?.of({ ...instance, capacityType: 'on-demand' })?.hourlyPrice
      : dearest.get(group)) ?? 0;
  return sumOf(nodes, (each) => Math.max(0, onDemandPrice(each) - (each.hourlyPrice ?? Number.POSITIVE_INFINITY)));
}

export const hasPrices = ({ hourlyPrice, offerings, nodes }: FleetGroup): boolean =>
  [hourlyPrice, offerings?.all[0]?.hourlyPrice, nodes[0]?.hourlyPrice].some((price) => price !== undefined);
