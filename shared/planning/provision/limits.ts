import type { Backoff, OpenWrite } from '../../model/memory.ts';
import type { Quota } from '../../model/node-group.ts';
import type { OfferingId } from '../../model/offering.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { compareText } from '../../model/text.ts';
import type { Blocker, NoFacts } from '../state/blocker.ts';
import type { Fleet, FleetGroup, FleetOffering, PlanContext } from '../state/fleet.ts';
import type { GroupBlockers } from '../state/group-blockers.ts';
import { awaitedVms, failedVms } from '../state/launches.ts';
import { type ClusterTotal, clusterTotals, machinesIn, machinesOf, sizeIn } from '../state/totals.ts';

/** `amount` is what one node takes of the limit, and `spent` what this plan has taken so far, or would with a gang. */
type Exhausted<Facts> = Facts & { amount: number; spent: number; isSupposed?: boolean };

/** Why a pool cannot add a node. */
export type GrowthBlocker =
  | NonNullable<GroupBlockers['grow']>
  | Blocker<{
      Interrupted: { group: string };
      NoReadyNode: NoFacts;
      WriteInFlight: { group: string; write: OpenWrite };
      BackedOff: { group: string; backoff: Backoff; offering?: OfferingId };
      AtMaximum: Exhausted<{ group: FleetGroup }>;
      AtPoolLimit: Exhausted<{ group: string; resource: string; max: number; present: number }>;
      NoOfferings: { group: string };
      LeftToNextRun: Exhausted<{ group: FleetGroup }>;
      QuotaExceeded: Exhausted<{ quota: Quota; asked: number }>;
      AtClusterLimit: Exhausted<{ total: ClusterTotal; present: number }>;
      Uncountable: { total: ClusterTotal; unreadable: string };
    }>;

/** Something that new nodes use up, such as a quota or the room below a group's maximum. */
export interface Limit {
  /** What was left before this plan. */
  readonly room: number;
  blocker?(taken: Exhausted<NoFacts>): GrowthBlocker;
}

/** What one host takes of a limit. */
export interface Use {
  readonly limit: Limit;
  readonly amount: number;
}

/**
 * The cloud counts a VM once it exists, so those that are only asked for are added. A growth of the group `failing`
 * asks for its failed VMs again. They hold no other group back, as they may never come.
 */
function quotaLimit(quota: Quota, { groups }: Fleet, failing?: FleetGroup): Limit {
  const askedOf = (group: FleetGroup): number =>
    awaitedVms(group) + (group === failing ? Math.max(0, failedVms(group) - group.unaccounted.length) : 0);
  const takenBy = (group: FleetGroup): number =>
    group.cloud.isPool
      ? group.ordered.reduce((sum, offering) => sum + (offering?.quotaUse[quota.name] ?? 0), 0)
      : askedOf(group) * (group.cloud.quotaUse[quota.name] ?? 0);
  const asked = groups.reduce((sum, group) => sum + takenBy(group), 0);
  const room = quota.limit - quota.used - asked;
  return { room, blocker: (taken) => ({ kind: 'QuotaExceeded', quota, asked, ...taken }) };
}

/** The defaults of cores-total and memory-total stand for no limit. */
const isLimited = ({ max }: ClusterTotal): boolean => max < 320_000;

export const hasClusterLimit = (settings: Settings): boolean => clusterTotals(settings).some(isLimited);

function clusterLimit(total: ClusterTotal, present: number, { fleet, memory, settings, now }: PlanContext): Limit {
  // With the memory lost, VMs on their way in a group that cannot be read are unknown until they have had time to join.
  const unreadable = fleet.unreadable.find(({ name }) => memory.groups[name]?.target === undefined)?.name;
  const until = (memory.startedAt ?? 0) + settings['max-node-provision-time'];
  if (unreadable !== undefined && now < until && isLimited(total))
    return { room: 0, blocker: () => ({ kind: 'Uncountable', total, unreadable, until }) };
  return { room: total.max - present, blocker: (taken) => ({ kind: 'AtClusterLimit', total, present, ...taken }) };
}

function poolLimits(pool: FleetGroup): { resource: string; limit: Limit }[] {
  return Object.entries(pool.cloud.limits ?? {}).map(([resource, max]) => {
    const present = machinesIn(pool).reduce((sum, machine) => sum + sizeIn(machine, resource), 0);
    const facts = { kind: 'AtPoolLimit', group: pool.name, resource, max, present } as const;
    return { resource, limit: { room: max - present, blocker: (taken) => ({ ...facts, ...taken }) } };
  });
}

export type UsesOf = (node: Pick<FleetOffering, 'template' | 'quotaUse'>) => Use[];

/** Returns what a group's new nodes take of the group's own limits, and of those that groups share. */
export function limitsOf(context: PlanContext): (group: FleetGroup) => UsesOf {
  const { fleet, snapshot, settings } = context;
  const machines = machinesOf(context);
  const totals = clusterTotals(settings).map((total) => {
    const present = machines.reduce((sum, machine) => sum + total.amountIn(machine), 0);
    return { total, limit: clusterLimit(total, present, context) };
  });
  const quotas = (settings['check-quotas'] ? snapshot.quotas : [])
    .toSorted((a, b) => compareText(a.name, b.name))
    .map((quota) => ({ quota, limit: quotaLimit(quota, fleet) }));

  return (group) => {
    const own = (kind: 'AtMaximum' | 'LeftToNextRun', room: number): Use => ({
      limit: { room, blocker: (taken) => ({ kind, group, ...taken }) },
      amount: 1,
    });
    const maximum = own('AtMaximum', (group.cloud.maxSize ?? 0) - group.target);
    const perRun = own('LeftToNextRun', group.settings['max-nodes-per-scaleup'] || Number.POSITIVE_INFINITY);
    const ofPool = poolLimits(group);
    const ofQuotas = quotas.flatMap(({ quota, limit }) =>
      (failedVms(group) > 0 ? [quotaLimit(quota, fleet, group), limit] : [limit]).map((each) => ({
        quota,
        limit: each,
      })),
    );
    return ({ template, quotaUse }) =>
      [
        maximum,
        ...ofPool.map(({ resource, limit }) => ({ limit, amount: sizeIn(template, resource) })),
        ...ofQuotas.map(({ quota, limit }) => ({ limit, amount: quotaUse[quota.name] ?? 0 })),
        ...totals.map(({ total, limit }) => ({ limit, amount: total.amountIn(template) })),
        perRun,
      ].filter(({ amount }) => amount > 0);
  };
}
