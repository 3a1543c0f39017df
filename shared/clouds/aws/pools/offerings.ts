import { parseDeviceHint, withHintedDevices } from '../../../model/device-hint.ts';
import type { CapacityType, OfferingId, PoolOffering } from '../../../model/offering.ts';
import { type LabelSelector, type Labels, selects } from '../../../model/selectors.ts';
import type { PoolSetting } from '../../../model/settings/pools.ts';
import { compareText } from '../../../model/text.ts';
import {
  ARCH_LABEL,
  CAPACITY_TYPE_LABEL,
  INSTANCE_TYPE_LABEL,
  KARPENTER_POOL_LABEL,
  OS_LABEL,
  POOL_LABEL,
  REGION_LABEL,
  ZONE_ID_LABEL,
  ZONE_LABEL,
} from '../../../model/well-known.ts';
import { diskOf, isBottlerocket } from '../launch.ts';
import { digest } from '../machines.ts';
import { quotaUseOf } from '../quota-classes.ts';
import { machineShape } from '../shape.ts';
import { type Catalogue, placeOf, valueIn } from './catalogue.ts';
import type { InstanceType } from './instance-type.ts';
import type { SetUp, Subnet, Template } from './set-up.ts';

/** The labels of all of a pool's nodes. */
export const poolLabels = ({ name, labels }: PoolSetting, region: string): Labels => ({
  ...labels,
  [OS_LABEL]: 'linux',
  [REGION_LABEL]: region,
  [KARPENTER_POOL_LABEL]: name,
  [POOL_LABEL]: name,
});

const selectorOf = ({ requirements }: PoolSetting): LabelSelector =>
  requirements.map(({ key, operator, values }) => {
    if (operator === 'Gte') return { key, operator: 'Gt', values: [String(Number(values[0]) - 1)] };
    if (operator === 'Lte') return { key, operator: 'Lt', values: [String(Number(values[0]) + 1)] };
    return { key, operator, values };
  });

/** Spot is never bought unasked. */
export function capacityTypesOf(pool: PoolSetting): CapacityType[] {
  const selector = selectorOf(pool).filter(({ key }) => key === CAPACITY_TYPE_LABEL);
  if (selector.length === 0) return ['on-demand'];
  return (['on-demand', 'spot'] as const).filter((each) => selects(selector, { [CAPACITY_TYPE_LABEL]: each }));
}

const labelsOf = ({ labels, architecture = 'amd64' }: InstanceType, { zoneId }: Subnet): Labels => ({
  ...labels,
  [ARCH_LABEL]: architecture,
  ...(zoneId && { [ZONE_ID_LABEL]: zoneId }),
});

/** Tells whether the requirements allow a type in a subnet's zone, whatever its capacity type. */
export function allowedBy({ pool, region }: SetUp): (type: InstanceType, subnet: Subnet) => boolean {
  const selector = selectorOf(pool).filter(({ key }) => key !== CAPACITY_TYPE_LABEL);
  const shared = poolLabels(pool, region);
  return (type, subnet) =>
    selects(selector, {
      ...shared,
      ...labelsOf(type, subnet),
      [INSTANCE_TYPE_LABEL]: type.machine.type,
      [ZONE_LABEL]: subnet.zone,
    });
}

/**
 * Without the price list nothing has a price, as a spot price alone could not be compared. Without spot prices, spot
 * counts at the on-demand price, which is its most.
 */
export function priceOf({ onDemandPrices, spotPrices }: Catalogue, offering: OfferingId): number | undefined {
  const { type = '', zone, capacityType } = offering;
  if (onDemandPrices instanceof Error) return undefined;
  if (capacityType !== 'spot' || spotPrices instanceof Error) return onDemandPrices.get(type);
  return spotPrices.get(placeOf(type, zone));
}

function amountsOf(
  { pool, region }: SetUp,
  { launch, image }: Template,
  { machine }: InstanceType,
): Pick<PoolOffering, 'allocatable' | 'capacity' | 'devices'> {
  const { allocatable, capacity } = machineShape({
    machine,
    launch,
    region,
    zone: undefined,
    windows: false,
    bottlerocket: isBottlerocket(image),
    installer: 'other',
    maxPods: pool['max-pods'] ?? launch.maxPods,
    diskGibibytes: diskOf(launch, image) ?? image.size,
  });
  return withHintedDevices({ allocatable, capacity }, parseDeviceHint(pool.devices ?? ''));
}

function buildOfferings(setUp: SetUp, catalogue: Catalogue): PoolOffering[] {
  if (catalogue.types instanceof Error) return [];
  const allows = allowedBy(setUp);
  const capacityTypes = capacityTypesOf(setUp.pool);
  const zones = [...new Map(setUp.subnets.map((subnet) => [subnet.zone, subnet])).values()];
  zones.sort((a, b) => compareText(a.zone, b.zone));
  const isPriced = !(catalogue.onDemandPrices instanceof Error);

  function ofType(type: InstanceType): PoolOffering[] {
    const { machine } = type;
    const template = setUp.templates.find(({ architecture }) => architecture === type.architecture);
    const places = zones.filter(
      (subnet) => valueIn(catalogue.offered, placeOf(machine.type, subnet.zone)) && allows(type, subnet),
    );
    if (!template || places.length === 0) return [];
    const amounts = amountsOf(setUp, template, type);
    if (!amounts.allocatable.memory) return [];
    const sold = capacityTypes.filter((capacityType) => type.soldAs.includes(capacityType));
    return places.flatMap((subnet) => {
      const labels = labelsOf(type, subnet);
      return sold.map((capacityType) => {
        const id = { type: machine.type, zone: subnet.zone, capacityType };
        const quotaUse = quotaUseOf(machine.quotaClass, Number(capacityType === 'spot'), machine.cores);
        return { ...id, ...amounts, hourlyPrice: priceOf(catalogue, id), labels, quotaUse };
      });
    });
  }

  return (
    [...catalogue.types.values()]
      .sort((a, b) => compareText(a.machine.type, b.machine.type))
      .flatMap(ofType)
      // One offering without a price would stop the others from being compared by theirs.
      .filter(({ hourlyPrice }) => !isPriced || hourlyPrice !== undefined)
  );
}

const built = new WeakMap<PoolSetting, { basis: readonly unknown[]; offerings: readonly PoolOffering[] }>();

/** The same list for as long as nothing changes, which also lets the planner keep what it has made of it. */
export function offeringsOf(setUp: SetUp, catalogue: Catalogue): readonly PoolOffering[] {
  const lists = Object.values(catalogue).map((list) => (list instanceof Error ? undefined : list));
  const basis = [digest(setUp), ...lists];
  const known = built.get(setUp.pool);
  if (known?.basis.every((part, index) => part === basis[index])) return known.offerings;
  const offerings = buildOfferings(setUp, catalogue);
  built.set(setUp.pool, { basis, offerings });
  return offerings;
}
