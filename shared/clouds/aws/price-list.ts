import { GetProductsCommand, PricingClient } from '@aws-sdk/client-pricing';
import * as z from 'zod';
import type { Aws } from './connection.ts';

const dimension = z.object({ unit: z.string(), pricePerUnit: z.object({ USD: z.coerce.number().optional() }) });
const term = z.object({ priceDimensions: z.record(z.string(), dimension) });
const product = z.object({
  product: z.object({ attributes: z.object({ instanceType: z.string().optional() }).optional() }).optional(),
  terms: z.object({ OnDemand: z.record(z.string(), term).default({}) }),
});

/** The price list is served from three regions only. */
const nearestEndpoint = (region: string): string =>
  region.startsWith('eu-') ? 'eu-central-1' : region.startsWith('ap-') ? 'ap-south-1' : 'us-east-1';

/** Credentials of China, GovCloud and the sovereign and isolated clouds are no good at those three. */
const OTHER_PARTITION = /^(cn|us-gov|eusc|\w+-iso\w?)-/;

interface PricePage {
  /** Each type with a price of its, in dollars an hour. */
  readonly entries: [string, number][];
  readonly next: string | undefined;
}

async function readPage(
  aws: Aws,
  { windows, ...only }: { windows: boolean; instanceType?: string; marketoption?: string },
  page: { MaxResults?: number; NextToken?: string | undefined },
  abortSignal: AbortSignal,
): Promise<PricePage> {
  const regionCode = await aws.region();
  if (OTHER_PARTITION.test(regionCode)) return { entries: [], next: undefined };
  const wanted = {
    ...only,
    regionCode,
    operatingSystem: windows ? 'Windows' : 'Linux',
    operation: windows ? 'RunInstances:0002' : 'RunInstances',
    tenancy: 'Shared',
    preInstalledSw: 'NA',
    capacitystatus: 'Used',
  };
  const Filters = Object.entries(wanted).map(([Field, Value]) => ({ Type: 'TERM_MATCH' as const, Field, Value }));
  const client = aws.client(PricingClient, { region: nearestEndpoint(regionCode), maxAttempts: 1 });
  const command = new GetProductsCommand({ ServiceCode: 'AmazonEC2', Filters, ...page });
  const reply = await client.send(command, { abortSignal });
  const products: readonly unknown[] = reply.PriceList ?? [];
  const entries = products.flatMap((text) => {
    const { product: about, terms } = product.parse(JSON.parse(String(text)));
    return Object.values(terms.OnDemand)
      .flatMap(({ priceDimensions }) => Object.values(priceDimensions))
      .flatMap(({ unit, pricePerUnit: { USD } }) => (unit === 'Hrs' && USD ? USD : []))
      .map((price): [string, number] => [about?.attributes?.instanceType ?? '', price]);
  });
  return { entries, next: reply.NextToken };
}

/** In dollars an hour. Null unless the list has exactly one price. */
export async function readListPrice(
  aws: Aws,
  instanceType: string,
  windows: boolean,
  signal: AbortSignal,
): Promise<number | null> {
  const prices = (await readPage(aws, { instanceType, windows }, {}, signal)).entries.map(([, price]) => price);
  return new Set(prices).size === 1 ? (prices[0] ?? null) : null;
}

/** One page of the prices of all types, with Linux. */
export const readListPrices = (aws: Aws, NextToken: string | undefined, signal: AbortSignal): Promise<PricePage> =>
  readPage(aws, { windows: false, marketoption: 'OnDemand' }, { MaxResults: 100, NextToken }, signal);
