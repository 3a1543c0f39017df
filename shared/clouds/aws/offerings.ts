import type { PoolOffering } from '../../model/offering.ts';
import { traitLabel } from '../../model/settings/pools.ts';
import { ARCH_LABEL } from '../../model/well-known.ts';
import type { Aws } from './connection.ts';
import { type Catalogue, catalogueReader, placeOf, valueIn } from './pools/catalogue.ts';
import type { InstanceType } from './pools/instance-type.ts';
import { machineShape } from './shape.ts';

/** Each reading goes on for some seconds from the page that the last one reached. */
const MOST_READINGS = 10;

/** T and Flex types cannot use their cores all the time, and the others are built for one purpose. */
const isFitForNodes = ({ machine, labels }: InstanceType): boolean =>
  !/^(t\d|hpc)|-flex\./.test(machine.type) && !labels[traitLabel('accelerator-name')];

async function readWhole(aws: Aws, signal: AbortSignal): Promise<Catalogue> {
  const read = catalogueReader(aws);
  let catalogue = await read(true, Date.now(), signal);
  const isPartial = (): boolean => Object.values(catalogue).some((list) => list instanceof Error);
  for (let readings = 1; readings < MOST_READINGS && isPartial(); readings++)
    catalogue = await read(true, Date.now(), signal);
  return catalogue;
}

/** The region's instance types in these zones, as nodes of an EKS managed group. */
export async function listOfferings(aws: Aws, zones: readonly string[], signal: AbortSignal): Promise<PoolOffering[]> {
  const [{ types, offered, onDemandPrices, spotPrices }, region] = await Promise.all([
    readWhole(aws, signal),
    aws.region(),
  ]);
  if (types instanceof Error) throw types;
  for (const list of [offered, onDemandPrices]) if (list instanceof Error) throw list;
  return [...types.values()].filter(isFitForNodes).flatMap(({ machine, architecture }) => {
    const { type } = machine;
    const { allocatable, capacity } = machineShape({
      machine,
      region,
      launch: { id: '', spot: false, reserved: false, efaInterfaces: 0, disks: {} },
      installer: 'eks-managed',
      zone: undefined,
      windows: false,
      bottlerocket: false,
      maxPods: undefined,
      diskGibibytes: undefined,
    });
    if (!architecture) return [];
    const shape = { type, allocatable, capacity, labels: { [ARCH_LABEL]: architecture } };
    return zones
      .filter((zone) => valueIn(offered, placeOf(type, zone)))
      .flatMap((zone): PoolOffering[] => [
        { ...shape, zone, capacityType: 'on-demand', hourlyPrice: valueIn(onDemandPrices, type) },
        { ...shape, zone, capacityType: 'spot', hourlyPrice: valueIn(spotPrices, placeOf(type, zone)) },
      ])
      .filter(({ hourlyPrice }) => hourlyPrice !== undefined);
  });
}
