import * as z from 'zod';
import { HOUR, MINUTE, SECOND } from '../../model/time.ts';
import type { Notebook } from '../common/notebook.ts';

export interface Offer {
  readonly region: string;
  readonly size: string;
  readonly windows: boolean;
  readonly spot: boolean;
}

const row = z.object({
  retailPrice: z.number(),
  skuName: z.string(),
  productName: z.string(),
  armSkuName: z.string().optional(),
});
const page = z.object({ Items: z.array(row), NextPageLink: z.string().nullish() });
type Row = z.infer<typeof row>;

/** Prices only break ties, so a slow list must not hold up growth. */
const PATIENCE = 3 * SECOND;
const REST = 10 * MINUTE;

const isFor = ({ windows, spot }: Offer, { skuName, productName, retailPrice }: Row): boolean =>
  retailPrice > 0 &&
  !/Low Priority|Cloud ?Services/i.test(`${skuName} ${productName}`) &&
  skuName.endsWith(' Spot') === spot &&
  productName.endsWith('Windows') === windows;

/** Azure's public retail price list, which needs no sign-in. */
export class PriceList {
  readonly #url: string | undefined;
  #restsUntil = 0;

  constructor(url: string | undefined) {
    this.#url = url;
  }

  async priceOf(offer: Offer, notebook: Notebook, signal: AbortSignal): Promise<number | undefined> {
    const key = `price/${offer.region}/${offer.size}${offer.windows ? '/windows' : ''}${offer.spot ? '/spot' : ''}`;
    const lifetime = offer.spot ? 6 * HOUR : 24 * HOUR;
    const price = notebook.recall(key, z.number().nullable(), lifetime, () => this.#ask(offer, signal));
    return (await price.catch(() => null)) ?? undefined;
  }

  /** Every size's price in the region, which takes many pages. */
  async readRegion(region: string, signal: AbortSignal): Promise<(offer: Offer) => number | undefined> {
    if (!this.#url) throw new Error('This Azure cloud has no public price list.');
    const bySize = Map.groupBy(await readRows(this.#queryFor(region), signal), ({ armSkuName }) => armSkuName);
    return (offer) => bySize.get(offer.size)?.find((candidate) => isFor(offer, candidate))?.retailPrice;
  }

  #queryFor(region: string, more = ''): URL {
    const filter = `serviceName eq 'Virtual Machines' and priceType eq 'Consumption' and armRegionName eq '${region}'${more}`;
    return new URL(`${this.#url}?$filter=${encodeURIComponent(filter)}`);
  }

  async #ask(offer: Offer, signal: AbortSignal): Promise<number | null> {
    if (!this.#url || Date.now() < this.#restsUntil) throw new Error('The price list is not to be asked now.');
    try {
      const url = this.#queryFor(offer.region, ` and armSkuName eq '${offer.size}'`);
      const rows = await readRows(url, AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]));
      return rows.find((candidate) => isFor(offer, candidate))?.retailPrice ?? null;
    } catch (error) {
      this.#restsUntil = Date.now() + REST;
      throw error;
    }
  }
}

async function readRows(url: URL, signal: AbortSignal): Promise<Row[]> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`The price list answered ${response.status}.`);
  const { Items, NextPageLink } = page.parse(await response.json());
  if (!NextPageLink) return Items;
  return [...Items, ...(await readRows(new URL(new URL(NextPageLink).search, url), signal))];
}
