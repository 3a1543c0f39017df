import { hash } from 'node:crypto';
import type { Backoff } from '../../model/memory.ts';
import type { OfferingId } from '../../model/offering.ts';
import { once } from '../../model/once.ts';
import { obtain } from '../../scheduling/maps.ts';
import type { Commitment, FleetGroup, FleetOffering, PlanContext } from '../state/fleet.ts';
import { isUnderReclaim, standingNotices } from '../state/notices.ts';
import { isSpotShort } from '../state/offering-backoff.ts';
import { OPEN_WRITE_TIME } from '../state/open-write.ts';
import { takenOf } from '../state/prepaid.ts';
import type { Priorities } from '../state/priorities.ts';
import type { Template } from '../state/template.ts';
import { type GrowthBlocker, type Limit, limitsOf, type Use } from './limits.ts';
import type { Spending } from './packing/spending.ts';
import type { Appeal } from './packing/types.ts';

/** Where new nodes can come from. A node group is a pool of one offering. */
export interface Pool {
  readonly name: string;
  /** What is resized. */
  readonly group: FleetGroup;
  /** What keeps it from growing at all. */
  readonly blocker?: GrowthBlocker;
  /** Cheapest first, and then those in the zone with the fewest of its VMs. */
  readonly offerings: readonly Offering[];
}

/** One kind of node that a pool can launch. Prices and back-off belong to this, and not to the pool. */
export interface Offering extends Appeal {
  /** Both absent where the cloud chooses. */
  readonly id?: OfferingId;
  readonly key?: string;
  /** Absent when nothing tells what the node would be like. */
  readonly shape?: Template;
  /** What a node adds to the bill. `price` only ranks it. */
  readonly hourlyPrice?: number;
  readonly backoff?: Backoff;
  /** The cloud is taking such VMs back or has none, so it is the last choice. */
  readonly isScarce: boolean;
  /** What one node takes of each limit. */
  readonly uses: readonly Use[];
}

/** What is paid for comes before all else, and the smallest of it that will do comes first. */
const PAID_SHARE = 0.01;
const rankOfPaid = (price: number | undefined): number => (price ?? 0) * PAID_SHARE;

/**
 * Two nodes often cost just what one of twice the size does. They are the better buy, as each can go once its own pods
 * have ended. So each doubling of the cores counts as this much dearer, which settles only near ties.
 */
const DOUBLING_SURCHARGE = 0.001;

function rankInPool({ id, hourlyPrice, template }: FleetOffering): number | undefined {
  if (id.capacityType === 'reserved') return rankOfPaid(hourlyPrice);
  const cores = Math.max(1, (template?.allocatable.cpu ?? 0) / 1000);
  return hourlyPrice && hourlyPrice * (1 + DOUBLING_SURCHARGE * Math.log2(cores));
}

export const vmsInZone = ({ zones, ordered }: FleetGroup, zone: string | undefined): number =>
  (zones.find(({ name }) => name === zone)?.vms ?? 0) + ordered.filter((each) => each?.id.zone === zone).length;

/** The same offering at no further cost, for as long as each commitment that covers it lasts. */
function prepaidTwins(offering: Offering, limits: ReadonlyMap<Commitment, Limit>): Offering[] {
  return [...limits].flatMap(([{ entry }, limit]) => {
    const amount = takenOf(entry, offering.id ?? {}, offering.hourlyPrice);
    if (amount === undefined || amount > limit.room * (1 + 1e-9)) return [];
    return {
      ...offering,
      price: rankOfPaid(offering.price),
      hourlyPrice: 0,
      uses: [...offering.uses, { limit, amount }],
    };
  });
}

function bestFirst(offerings: Offering[], group: FleetGroup): Offering[] {
  const inZone = new Map<string | undefined, number>();
  const vmsOf = ({ id }: Offering): number => obtain(inZone, id?.zone, () => vmsInZone(group, id?.zone));
  const priceOf = ({ price = Number.MAX_VALUE }: Offering): number => price;
  return offerings.sort((a, b) => priceOf(a) - priceOf(b) || vmsOf(a) - vmsOf(b));
}

/** The fleet's groups as pools, with the limits that they share. */
export function poolsOf(context: PlanContext, { rankOf }: Priorities): Pool[] {
  const { fleet, now } = context;
  const limitsIn = limitsOf(context);
  const notices = standingNotices(context);
  const prepaid = new Map(fleet.commitments.map((commitment) => [commitment, { room: commitment.left }]));
  return fleet.groups.map((group) => {
    const { name, template, backoff, hourlyPrice, cloud } = group;
    const usesOf = limitsIn(group);
    const [priority, luck, isScarce] = [rankOf(name), luckOf(name, context), isUnderReclaim(group, notices, now)];
    const pool = { name, group, blocker: group.blockers.grow };
    if (!group.offerings) {
      const uses = usesOf({ template, quotaUse: cloud.quotaUse });
      return {
        ...pool,
        offerings: [{ shape: template, backoff, hourlyPrice, price: hourlyPrice, priority, luck, isScarce, uses }],
      };
    }
    const { all } = group.offerings;
    // Most plans buy nothing, and a pool has thousands.
    const offerings = once(() => {
      const lacksSpot = isSpotShort(group.memory, context);
      const own = all.map(
        (each): Offering => ({
          id: each.id,
          key: each.key,
          shape: each.template,
          backoff: backoff ?? group.backoffOf(each),
          hourlyPrice: each.hourlyPrice,
          price: cloud.isPool ? rankInPool(each) : each.hourlyPrice,
          priority,
          luck,
          isScarce: isScarce || (lacksSpot && each.id.capacityType === 'spot'),
          uses: usesOf(each),
        }),
      );
      const twins = prepaid.size > 0 ? own.flatMap((offering) => prepaidTwins(offering, prepaid)) : [];
      return bestFirst([...twins, ...own], group);
    });
    return {
      ...pool,
      blocker: pool.blocker ?? (all.length === 0 ? ({ kind: 'NoOfferings', group: name } as const) : undefined),
      get offerings() {
        return offerings();
      },
    };
  });
}

/** The same pools, with those that the cloud is taking VMs from closed. A blocker that one already has stands. */
export const avoiding = (pools: readonly Pool[], isInterrupted: (group: FleetGroup) => boolean): Pool[] =>
  pools.map((pool) =>
    pool.blocker || !isInterrupted(pool.group) ? pool : { ...pool, blocker: { kind: 'Interrupted', group: pool.name } },
  );

/** Breaks ties for the `random` expander, the same way throughout one plan. */
export const luckOf = (name: string, { now }: PlanContext): number =>
  hash('sha256', `${now} ${name}`, 'buffer').readUInt32BE() / 2 ** 32;

function writeInFlight({ name, cloud, memory: { write } }: FleetGroup): GrowthBlocker | undefined {
  if (cloud.isPool) return undefined;
  return write && { kind: 'WriteInFlight', group: name, write, until: write.at + OPEN_WRITE_TIME };
}

const exhausted = ({ uses }: Offering, spending: Spending): GrowthBlocker[] =>
  uses
    .filter((use) => spending.affords([use]) === 0)
    .flatMap(({ limit, amount }) => limit.blocker?.({ amount, spent: spending.of(limit) }) ?? []);

const backedOff = ({ name, group }: Pool, { backoff, id }: Offering): GrowthBlocker | undefined =>
  backoff && {
    kind: 'BackedOff',
    group: name,
    backoff,
    offering: group.backoff ? undefined : id,
    until: backoff.until,
  };

/** Everything that keeps an offering from adding a node for pods now, the most lasting first. */
export function growthBlockers(
  pool: Pool,
  offering: Offering,
  spending: Spending,
  context: PlanContext,
): GrowthBlocker[] {
  if (pool.blocker) return [pool.blocker];
  const mayGrow = context.settings['scale-up-from-zero'] || context.fleet.nodes.some(({ node }) => node.ready);
  const blockers: (GrowthBlocker | undefined)[] = [
    mayGrow ? undefined : { kind: 'NoReadyNode' },
    ...exhausted(offering, spending),
    backedOff(pool, offering),
    writeInFlight(pool.group),
  ];
  return blockers.filter((blocker) => blocker !== undefined);
}

/** The order in which to try offerings for a node without pods: like a pool's newest, or in a group's emptiest zone. */
function forEmptyNode(
  { group, offerings }: Pool,
  taken: readonly Offering[],
  like: Offering | undefined,
): readonly Offering[] {
  // It shares the fate of what the pods get. Another offering would be bought anew each time that theirs is sold out.
  if (like) return offerings.filter(({ key }) => key === like.key);
  if (!group.cloud.isPool) {
    const sizeOf = (offering: Offering): number =>
      vmsInZone(group, offering.id?.zone) + taken.filter((each) => each === offering).length;
    return offerings.length > 1 ? offerings.toSorted((a, b) => sizeOf(a) - sizeOf(b)) : offerings;
  }
  const newest = group.nodes.toSorted((a, b) => b.node.createdAt - a.node.createdAt)[0]?.instance;
  return [...offerings.filter(({ id }) => id?.type === newest?.type), ...offerings];
}

/** Takes up to `wanted` nodes without pods off the limits. Returns the offering of each, and what kept it from the rest. */
export function spendOnEmptyNodes(
  pool: Pool,
  wanted: number,
  spending: Spending,
  { like, zones = [] }: { like?: Offering; zones?: readonly (string | undefined)[] },
): { offerings: Offering[]; blocker?: GrowthBlocker } {
  const blocker = pool.blocker ?? writeInFlight(pool.group);
  const offerings: Offering[] = [];
  // Whoever asks has weighed the back-off of a whole group.
  const isShunned = ({ backoff }: Offering): boolean => backoff !== undefined && backoff !== pool.group.backoff;
  while (!blocker && offerings.length < wanted) {
    const [usual, zone] = [forEmptyNode(pool, offerings, like), zones[offerings.length]];
    const order = [...usual.filter(({ id }) => id && id.zone === zone), ...usual];
    const next = order.find((offering) => !isShunned(offering) && spending.affords(offering.uses) > 0);
    if (!next)
      return {
        offerings,
        blocker: order.flatMap((each) => exhausted(each, spending)[0] ?? backedOff(pool, each) ?? [])[0],
      };
    const takesTurns = pool.offerings.length > 1 && (!pool.group.cloud.isPool || zone !== undefined);
    const count = takesTurns ? 1 : Math.min(wanted - offerings.length, spending.affords(next.uses));
    spending.spend(next.uses, count);
    for (let added = 0; added < count; added++) offerings.push(next);
  }
  return { offerings, blocker };
}
