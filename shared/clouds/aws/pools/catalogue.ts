import {
  DescribeInstanceTypeOfferingsCommand,
  DescribeInstanceTypesCommand,
  DescribeSpotPriceHistoryCommand,
} from '@aws-sdk/client-ec2';
import { HOUR, type Instant } from '../../../model/time.ts';
import type { Aws } from '../connection.ts';
import { readListPrices } from '../price-list.ts';
import { type InstanceType, instanceTypeOf } from './instance-type.ts';
import { type Listed, longList } from './long-list.ts';

/** What the region sells. It is too large for Davit's memory, so each process keeps its own. */
export interface Catalogue {
  readonly types: Listed<InstanceType>;
  /** By `placeOf`. */
  readonly offered: Listed<true>;
  /** By type. */
  readonly onDemandPrices: Listed<number>;
  /** By `placeOf`. */
  readonly spotPrices: Listed<number>;
}

export type CatalogueReader = (withSpot: boolean, now: Instant, signal: AbortSignal) => Promise<Catalogue>;

export const placeOf = (type = '', zone = ''): string => `${type}/${zone}`;

export function catalogueReader(aws: Aws): CatalogueReader {
  const readTypes = longList(24 * HOUR, async (NextToken, abortSignal) => {
    const page = await aws.ec2.send(new DescribeInstanceTypesCommand({ MaxResults: 100, NextToken }), { abortSignal });
    const entries = (page.InstanceTypes ?? []).map((info) => [info.InstanceType ?? '', instanceTypeOf(info)] as const);
    return { entries, next: page.NextToken };
  });

  const readOffered = longList(24 * HOUR, async (NextToken, abortSignal) => {
    const input = { LocationType: 'availability-zone', MaxResults: 1000, NextToken } as const;
    const page = await aws.ec2.send(new DescribeInstanceTypeOfferingsCommand(input), { abortSignal });
    const places = (page.InstanceTypeOfferings ?? []).map(({ InstanceType, Location }) =>
      placeOf(InstanceType, Location),
    );
    return { entries: places.map((place) => [place, true] as const), next: page.NextToken };
  });

  const readOnDemand = longList(24 * HOUR, (token, signal) => readListPrices(aws, token, signal));

  /** Every page must be asked for the same moment. */
  let StartTime = new Date();
  const readSpot = longList(HOUR, async (NextToken, abortSignal) => {
    if (!NextToken) StartTime = new Date();
    const input = { ProductDescriptions: ['Linux/UNIX'], StartTime, EndTime: StartTime, MaxResults: 1000, NextToken };
    const page = await aws.ec2.send(new DescribeSpotPriceHistoryCommand(input), { abortSignal });
    const entries = (page.SpotPriceHistory ?? []).map(
      ({ InstanceType, AvailabilityZone, SpotPrice }) =>
        [placeOf(InstanceType, AvailabilityZone), Number(SpotPrice)] as const,
    );
    return { entries: entries.filter(([, price]) => price > 0), next: page.NextToken };
  });

  return async (withSpot, now, signal) => {
    const [types, offered, onDemandPrices, spotPrices] = await Promise.all([
      readTypes(now, signal),
      readOffered(now, signal),
      readOnDemand(now, signal),
      withSpot ? readSpot(now, signal) : new Error('No pool allows spot.'),
    ]);
    return { types, offered, onDemandPrices, spotPrices };
  };
}

export const valueIn = <Value>(list: Listed<Value>, key: string): Value | undefined =>
  list instanceof Error ? undefined : list.get(key);
