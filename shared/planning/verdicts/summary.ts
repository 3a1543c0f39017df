import type { GroupSummary } from '../../model/plan.ts';
import { formatInstant } from '../../model/time.ts';
import { type FleetGroup, upcomingVms } from '../state/fleet.ts';
import { isLeaving } from '../state/health.ts';
import { hasPrices } from '../state/prices.ts';

export function summarize(group: FleetGroup): GroupSummary {
  const { cloud } = group;
  const offerings = group.offerings?.all ?? [];
  const shunned = offerings.flatMap((offering) => group.backoffOf(offering) ?? []).sort((a, b) => a.until - b.until);
  const backoff = group.backoff ?? (shunned.length === offerings.length ? shunned[0] : undefined);
  const staying = group.nodes.filter(({ node, health }) => health !== 'vanishing' && !isLeaving(node));
  return {
    group: group.name,
    managed: group.managed,
    pool: cloud.isPool
      ? { offerings: offerings.length, backedOff: shunned.length, isPriced: hasPrices(group) }
      : undefined,
    minSize: cloud.minSize,
    maxSize: cloud.maxSize,
    targetSize: group.target,
    ready: staying.filter(({ health }) => health === 'ready').length,
    unready: staying.filter(({ health }) => health === 'unready').length,
    leaving: group.nodes.length - staying.length,
    coming: upcomingVms(group),
    overdue: group.longUnregistered.length,
    hourlyPrice: group.hourlyPrice,
    backoff: backoff && { reason: backoff.reason, message: backoff.message, until: formatInstant(backoff.until) },
  };
}
