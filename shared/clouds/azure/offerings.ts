import type { ResourceSku } from '@azure/arm-compute';
import type { PoolOffering } from '../../model/offering.ts';
import { ARCH_LABEL } from '../../model/well-known.ts';
import type { Arm } from './arm.ts';
import { zoneOf } from './names.ts';
import type { PriceList } from './prices.ts';
import { isSpot, isWindows, machineShape, NO_ZONE, zonesOf } from './shape.ts';
import { listSizes, sizeOf, type VmSize } from './sizes.ts';
import type { Source } from './sources.ts';

/** The B series runs on CPU credits, and AKS takes no Basic size and none with one core. */
const isFitForNodes = ({ name, cores }: VmSize): boolean => !/^(Basic_|Standard_B)/i.test(name) && cores > 1;

/** Where this subscription may have the size. */
function zonesFor({ locationInfo, restrictions = [] }: ResourceSku, region: string): string[] {
  if (restrictions.some(({ type }) => type === 'Location')) return [];
  const closed = restrictions.flatMap(({ restrictionInfo }) => restrictionInfo?.zones ?? []);
  const open = locationInfo?.flatMap(({ zones = [] }) => zones).filter((zone) => !closed.includes(zone)) ?? [];
  return [NO_ZONE, ...open.map((zone) => zoneOf(region, zone))];
}

/** The region's VM sizes, as nodes of a group like the first that runs Linux and no system pods. */
export async function listOfferings(
  arm: Arm,
  sources: readonly Source[],
  priceList: PriceList,
  signal: AbortSignal,
): Promise<PoolOffering[]> {
  const linux = sources.filter((source) => !isWindows(source));
  const model = linux.find(({ aks }) => aks?.pool.mode !== 'System') ?? linux[0];
  if (!model) return [];
  const { region } = model;
  const [skus, priceOf] = await Promise.all([listSizes(arm, region), priceList.readRegion(region, signal)]);
  const used = new Set(linux.flatMap((source) => zonesOf(source) ?? NO_ZONE));
  const capacityTypes = linux.some(isSpot) ? (['on-demand', 'spot'] as const) : (['on-demand'] as const);
  return skus.flatMap((sku) => {
    const size = sizeOf(sku).data;
    if (!size || !isFitForNodes(size)) return [];
    const { allocatable, capacity } = machineShape(model, size);
    const zones = zonesFor(sku, region).filter((zone) => used.has(zone));
    return capacityTypes.flatMap((capacityType) => {
      const hourlyPrice = priceOf({ region, size: size.name, windows: false, spot: capacityType === 'spot' });
      const offering = { type: size.name, capacityType, hourlyPrice, allocatable, capacity };
      return hourlyPrice ? zones.map((zone) => ({ ...offering, zone, labels: { [ARCH_LABEL]: size.arch } })) : [];
    });
  });
}
