// To the scheduler a zone without a node is no domain, so pods that spread over zones would all stay in a pool's cheapest.

import { DEAREST } from './alternatives.ts';
import type { Draft, Source } from './draft.ts';
import { vmsInZone } from './pools.ts';
import type { Purchase } from './sources.ts';

const isOfPool = (source: Source): source is Purchase =>
  'pool' in source && (source as Purchase).pool.group.cloud.isPool === true;

/** Of the pool's offerings that differ from the best only in zone and a little in price, the one where it has the fewest VMs. */
export function inEmptiestZone(best: Source, choices: readonly Source[], draft: Draft): Source {
  if (!isOfPool(best)) return best;
  const ofPool = choices.filter(isOfPool).filter(({ pool }) => pool === best.pool);
  const vmsBeside = ({ offering: { id } }: Purchase): number =>
    ofPool.reduce(
      (sum, other) => sum + (other.offering.id?.zone === id?.zone ? draft.opened(other) : 0),
      vmsInZone(best.pool.group, id?.zone),
    );
  const isAlike = ({ offering: { id }, price = 0 }: Purchase): boolean =>
    id?.type === best.offering.id?.type &&
    id?.capacityType === best.offering.id?.capacityType &&
    price <= (best.price ?? 0) * DEAREST;
  return ofPool.filter(isAlike).reduce((a, b) => (vmsBeside(b) < vmsBeside(a) ? b : a), best);
}
