import { type Instant, MINUTE } from '../../model/time.ts';
import type { Api } from './client.ts';
import { isWithheld } from './errors.ts';
import { type Listing, listAll, type Projection } from './list.ts';

const ASK_AGAIN_AFTER = 5 * MINUTE;

/** By connection and kind. */
const refusedAt = new WeakMap<Api, Map<Listing['kind'], Instant>>();

/**
 * Lists a kind that a cluster need not serve, and that Davit need not be allowed to read. Undefined in either case,
 * and a warm function then does not ask again for a while.
 */
export async function listOptional<Item>(
  api: Api,
  listing: Listing,
  project: Projection<Item>,
  signal: AbortSignal,
): Promise<Item[] | undefined> {
  const refused = refusedAt.get(api) ?? new Map<Listing['kind'], Instant>();
  refusedAt.set(api, refused);
  const last = refused.get(listing.kind);
  if (last !== undefined && api.now() < last + ASK_AGAIN_AFTER) return undefined;
  try {
    return await listAll(api, listing, project, signal);
  } catch (error) {
    if (!isWithheld(error)) throw error;
    refused.set(listing.kind, api.now());
    return undefined;
  }
}
