// What provisioning asks of each pool, and how a plan says it.

import { once } from '../../model/once.ts';
import type { Plan, PoolLaunch, Resize } from '../../model/plan.ts';
import type { Gang } from '../demand/gangs.ts';
import type { Fleet } from '../state/fleet.ts';
import { isUnanswered } from '../state/orders.ts';
import { Alternatives } from './alternatives.ts';
import { Spending } from './packing/spending.ts';
import { type Offering, type Pool, spendOnEmptyNodes } from './pools.ts';
import type { ProvisionScope, Purchase } from './sources.ts';

/** Like nodes. Their offerings are best first, and only a pool's have more than one. */
export interface Lot {
  readonly count: number;
  readonly offerings: readonly [Offering, ...Offering[]];
  /** For a gang, in a pool: the cloud is to launch all of them or none. */
  readonly atomic?: boolean;
}

export interface Growth extends Resize {
  readonly pool: Pool;
  readonly lots: readonly Lot[];
}

const lotsOf = (nodes: readonly Offering[]): Lot[] =>
  Array.from(
    Map.groupBy(nodes, (offering) => offering),
    ([offering, { length }]) => ({ count: length, offerings: [offering] }),
  );

/** `extra` nodes come on top in each pool that grows for pods. */
export function growthOf(extra: number, scope: ProvisionScope): Growth[] {
  const { pools, sources, draft, forMinimums } = scope;
  const spending = new Spending(draft.spending);
  const alternatives = once(() => new Alternatives(spending, scope));
  const purchases = new Set(draft.sourceOf.values().filter((source): source is Purchase => source.kind === 'purchase'));
  const byPool = Map.groupBy(purchases, ({ pool }) => pool);
  const forGangs = Map.groupBy(draft.gangOf, ([host]) => draft.sourceOf.get(host));
  const singles = (source: Purchase): number => draft.opened(source) - (forGangs.get(source)?.length ?? 0);
  const gangsOf = (source: Purchase): Gang[] => forGangs.get(source)?.map(([, gang]) => gang) ?? [];
  const inPools = [...purchases].filter(({ pool }) => pool.group.cloud.isPool);
  const poolOfGang = new Map(inPools.flatMap((source) => gangsOf(source).map((gang) => [gang, source.pool.name])));
  return pools.flatMap((pool) => {
    const own = byPool.get(pool) ?? [];
    const { isPool } = pool.group.cloud;
    const forPods = own.flatMap((source): Lot[] => {
      const [, ...others] = isPool ? alternatives().to(source, draft.opened(source)) : [];
      const ofGangs = [...Map.groupBy(forGangs.get(source) ?? [], ([, gang]) => gang).values()].map(
        ({ length }): Lot => {
          const inZone = others.filter(({ id }) => id?.zone === source.offering.id?.zone);
          return { count: length, offerings: [source.offering, ...inZone], atomic: isPool };
        },
      );
      const count = singles(source);
      return count > 0 ? [{ count, offerings: [source.offering, ...others] }, ...ofGangs] : ofGangs;
    });
    // A last resort gets no nodes on top, and nor does a gang.
    const like = own.find((source) => sources.isOrdinary(source) && singles(source) > 0)?.offering;
    const onTop = like ? spendOnEmptyNodes(pool, extra, spending, { like }).offerings : [];
    const lots = [...forPods, ...lotsOf([...(forMinimums.get(pool.name) ?? []), ...onTop])];
    const [from, added] = [pool.group.target, lots.reduce((sum, { count }) => sum + count, 0)];
    const [withPool] = isPool ? [] : own.flatMap(gangsOf).flatMap((gang) => poolOfGang.get(gang) ?? []);
    return added > 0 ? { group: pool.name, from, to: from + added, pool, lots, withPool } : [];
  });
}

/** A node without a price counts as `unknown`. */
export const priceOfGrowth = (growth: readonly Growth[], unknown: number): number =>
  growth
    .flatMap(({ lots }) => lots)
    .reduce((sum, { count, offerings: [first] }) => sum + count * (first.hourlyPrice ?? unknown), 0);

/** Without the other offerings that would cost more than this share on top of the first. */
export const withinPrice = (growth: readonly Growth[], share: number): Growth[] =>
  growth.map((each) => ({
    ...each,
    lots: each.lots.map(({ offerings: [first, ...others], ...lot }) => ({
      ...lot,
      offerings: [
        first,
        ...others.filter(({ hourlyPrice = Number.NaN }) => hourlyPrice <= (first.hourlyPrice ?? 0) * (1 + share)),
      ],
    })),
  }));

function resizeOf({ group, from, to, lots, withPool }: Growth): Resize {
  const zones: Record<string, number> = {};
  for (const { count, offerings } of lots) {
    const zone = offerings[0].id?.zone;
    if (zone !== undefined) zones[zone] = (zones[zone] ?? 0) + count;
  }
  return { group, from, to, ...(Object.keys(zones).length > 0 && { zones }), ...(withPool && { withPool }) };
}

export function growthEntries(growth: readonly Growth[]): Pick<Plan, 'grow' | 'launch'> {
  const { pools = [], groups = [] } = Object.groupBy(growth, ({ pool }) =>
    pool.group.cloud.isPool ? 'pools' : 'groups',
  );
  const launch = pools.flatMap(({ group, lots }) =>
    lots.map(({ count, offerings, atomic }) => ({
      pool: group,
      count,
      offerings: offerings.flatMap(({ id }) => id ?? []),
      ...(atomic && { atomic }),
    })),
  );
  return { grow: groups.map(resizeOf), launch };
}

/** The orders that got no answer. One may never have been sent, so a group that may not grow does not repeat it. */
export const repeatedOrders = ({ groups }: Fleet): PoolLaunch[] =>
  groups.flatMap(({ name, memory: { orders = [] }, blockers }) =>
    (blockers.grow ? [] : orders.filter(isUnanswered)).map(({ token, count, offerings, atomic }) => ({
      pool: name,
      count,
      offerings,
      repeats: token,
      ...(atomic && { atomic }),
    })),
  );
