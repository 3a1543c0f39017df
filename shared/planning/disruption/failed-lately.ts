// A due node rests for longer than any back-off, so its next try would go to what has just failed. Here it goes elsewhere.

import type { Backoff, Replacement } from '../../model/memory.ts';
import type { Instant } from '../../model/time.ts';
import type { Offering, Pool } from '../provision/pools.ts';
import type { Fleet, FleetGroup } from '../state/fleet.ts';
import { shunning } from '../state/offerings.ts';

/** One offering's stock-out says nothing of the others. */
function lastFailureOf({ memory: { backoff, offeringBackoffs = {} } }: FleetGroup): Instant {
  const faults = Object.values(offeringBackoffs).filter(({ reason }) => reason !== 'Stockout');
  return Math.max(backoff?.failedAt ?? 0, ...faults.map(({ failedAt }) => failedAt));
}

/** Whether a group that was bought from has brought no node since its launches failed. */
export const isLongShot = (bought: Replacement['bought'], { groups }: Fleet): boolean =>
  groups.some((group) => {
    const failedAt = Object.hasOwn(bought, group.name) ? lastFailureOf(group) : 0;
    return failedAt > 0 && group.nodes.every(({ node, health }) => health !== 'ready' || node.createdAt < failedAt);
  });

/** The last of two or more stock-outs, if no such VM has come since the one before it. */
function soldOutAt(backoffs: readonly Backoff[], capacityType: string | undefined, { cloud }: FleetGroup): Instant {
  const newest = cloud.instances.reduce(
    (latest, vm) => (capacityType && vm.capacityType !== capacityType ? latest : Math.max(latest, vm.createdAt ?? 0)),
    0,
  );
  const stockouts = backoffs.filter(({ reason, failedAt }) => reason === 'Stockout' && failedAt > newest);
  const times = [...new Set(stockouts.map(({ failedAt }) => failedAt))];
  return times.length > 1 ? Math.max(...times) : 0;
}

/** When an offering itself last failed, and when it or its like did. Zero if memory knows of no failure. */
interface Failures {
  readonly own: Instant;
  readonly latest: Instant;
}

/** Only the offerings' own failures count in a group that has to grow. */
function failuresIn({ group, offerings }: Pool, mustGrow: boolean): (offering: Offering) => Failures {
  const ofGroup = mustGrow ? 0 : lastFailureOf(group);
  const { offeringBackoffs } = group.memory;
  const known = group.offerings;
  if (!known || !offeringBackoffs) return () => ({ own: 0, latest: ofGroup });
  // Time 0 makes expired back-offs count too.
  const shuns = shunning(known, offeringBackoffs, 0);
  const backoffOf = ({ id }: Offering): Backoff | undefined => {
    const offering = id && known.of(id);
    return offering && shuns(offering);
  };
  // A pool has too many offerings to try each, so two stock-outs speak against all of spot, or all of on-demand.
  const soldOut = new Map(
    Array.from(
      Map.groupBy(offerings, ({ id }) => id?.capacityType),
      ([type, alike]) => [
        type,
        soldOutAt(
          alike.flatMap((each) => backoffOf(each) ?? []),
          type,
          group,
        ),
      ],
    ),
  );
  return (offering) => {
    const own = backoffOf(offering)?.failedAt ?? 0;
    return { own, latest: Math.max(own, ofGroup, soldOut.get(offering.id?.capacityType) ?? 0) };
  };
}

/**
 * The pools to buy from, each time with more of their offerings: those that have not failed lately, then all but the
 * last to fail, then all. An offering that has failed itself comes after one that is avoided only because its group or
 * capacity type failed.
 */
export function* leastFailedFirst(
  pools: readonly Pool[],
  mustGrow: (group: FleetGroup) => boolean,
): Generator<readonly Pool[]> {
  const failures = new Map<Offering, Failures>();
  let last = 0;
  for (const pool of pools.filter(({ group }) => group.memory.backoff ?? group.memory.offeringBackoffs)) {
    const failuresOf = failuresIn(pool, mustGrow(pool.group));
    for (const offering of pool.offerings) {
      const found = failuresOf(offering);
      if (found.latest > 0) failures.set(offering, found);
      last = Math.max(last, found.latest);
    }
  }
  const shunned: ((failures: Failures) => boolean)[] = [
    // Whatever any failure speaks against.
    () => true,
    // What the last failure speaks against, and what has failed itself.
    ({ own, latest }) => latest === last || own > 0,
    // Only one of those two.
    ({ latest }) => latest === last,
    ({ own }) => own > 0,
    // Only the offering that failed last.
    ({ own }) => own === last,
  ];
  let before = new Set<Offering>();
  for (const isShunned of shunned) {
    const closed = new Set(failures.entries().flatMap(([offering, each]) => (isShunned(each) ? [offering] : [])));
    if (closed.size === 0 || (closed.size === before.size && closed.isSubsetOf(before))) continue;
    before = closed;
    yield pools.flatMap((pool) => {
      const offerings = pool.offerings.filter((each) => !closed.has(each));
      if (offerings.length > 0) return { ...pool, offerings };
      return mustGrow(pool.group) ? pool : [];
    });
  }
}
