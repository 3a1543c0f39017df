import { describeError } from '../../model/errors.ts';
import { type Undecodable, WHOLE_LIST } from '../../model/snapshot.ts';
import { type Instant, MINUTE } from '../../model/time.ts';
import type { Api } from './client.ts';
import { isWithheld } from './errors.ts';
import { type Listing, listAll, type Projection } from './list.ts';

const ASK_AGAIN_AFTER = 5 * MINUTE;

/** By connection and kind. */
const refusedAt = new WeakMap<Api, Map<Listing['kind'], Instant>>();

/**
 * Lists a kind that a cluster need not serve, and that Davit need not be allowed to read. Undefined in either case,
 * and a warm function then does not ask again for a while. A list that fails otherwise, as when a CRD's conversion
 * webhook is down, must not stop growth: it is undefined too, and is added to `failed`.
 */
export async function listOptional<Item>(
  api: Api,
  listing: Listing,
  project: Projection<Item>,
  failed: Undecodable[],
  signal: AbortSignal,
): Promise<Item[] | undefined> {
  const refused = refusedAt.get(api) ?? new Map<Listing['kind'], Instant>();
  refusedAt.set(api, refused);
  const last = refused.get(listing.kind);
  if (last !== undefined && api.now() < last + ASK_AGAIN_AFTER) return undefined;
  try {
    return await listAll(api, listing, project, signal);
  } catch (error) {
    if (signal.aborted) throw error;
    if (isWithheld(error)) refused.set(listing.kind, api.now());
    else failed.push({ kind: listing.kind, name: WHOLE_LIST, message: describeError(error) });
    return undefined;
  }
}
