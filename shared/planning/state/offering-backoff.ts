// Where a launch names its offering, a failure shuns that offering and leaves the rest of the pool open.

import type { Backoff, GroupMemory } from '../../model/memory.ts';
import type { Quota } from '../../model/node-group.ts';
import { type OfferingId, offeringKey } from '../../model/offering.ts';
import { compareText, truncate } from '../../model/text.ts';
import type { Instant } from '../../model/time.ts';
import { backOff, type Failure, followBackoff } from './backoff.ts';
import type { Occasion } from './input.ts';

/** It concerns every offering that agrees with the parts that it names. */
export type OfferingFailure = Failure & Partial<OfferingId>;

type Backoffs = GroupMemory['offeringBackoffs'];

/** These keep the memory small when a whole region runs short. */
const MOST_BACKOFFS = 200;
const LONGEST_MESSAGE = 200;

/** The back-offs that end last. */
export function latestOf(entries: Iterable<[string, Backoff]>, most = MOST_BACKOFFS): Backoffs {
  const latest = [...entries].sort(([a, x], [b, y]) => y.until - x.until || compareText(a, b));
  return latest.length > 0 ? Object.fromEntries(latest.slice(0, most)) : undefined;
}

export function backOffOfferings(
  earlier: Backoffs,
  failures: readonly OfferingFailure[],
  { settings }: Occasion,
): Backoffs {
  if (failures.length === 0) return earlier;
  const all = new Map(Object.entries(earlier ?? {}));
  // Such a VM has cost its pods the whole of max-node-provision-time, and the next of its kind would too.
  const longest = { ...settings, 'initial-node-group-backoff-duration': settings['max-node-group-backoff-duration'] };
  for (const failure of failures.toSorted((a, b) => a.at - b.at)) {
    const key = offeringKey(failure);
    const brief = { ...failure, message: truncate(failure.message, LONGEST_MESSAGE) };
    all.set(key, backOff(all.get(key), brief, failure.reason === 'NeverJoined' ? longest : settings));
  }
  return latestOf(all);
}

/** `quotas` are those that the pool uses. */
export const followOfferingBackoffs = (backoffs: Backoffs, quotas: readonly Quota[], occasion: Occasion): Backoffs =>
  latestOf(
    Object.entries(backoffs ?? {}).flatMap(([key, backoff]): [string, Backoff][] => {
      const followed = followBackoff(backoff, quotas, occasion);
      return followed ? [[key, followed]] : [];
    }),
  );

/** Returns the back-off that is in force for an offering, the one that ends last. */
export function backoffFinder(backoffs: Backoffs, now: Instant): (id: OfferingId) => Backoff | undefined {
  const inForce = new Map(Object.entries(backoffs ?? {}).filter(([, { until }]) => now < until));
  if (inForce.size === 0) return () => undefined;
  return (id) => {
    let last: Backoff | undefined;
    for (const type of [id.type, undefined])
      for (const zone of [id.zone, undefined])
        for (const capacityType of [id.capacityType, undefined]) {
          const found = inForce.get(offeringKey({ type, zone, capacityType }));
          if (found && found.until > (last?.until ?? 0)) last = found;
        }
    return last;
  };
}

/** After two spot orders in a row have come short, trying hundreds more would only keep the pods waiting. */
export function isSpotShort({ spotShortAt = [] }: GroupMemory, { settings, now }: Occasion): boolean {
  const [first = 0, second] = spotShortAt;
  const time = settings['initial-node-group-backoff-duration'];
  return second !== undefined && second - first < time && now < second + time;
}
