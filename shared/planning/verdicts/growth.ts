import { describeOffering } from '../../model/offering.ts';
import type { PoolLaunch, Resize } from '../../model/plan.ts';
import { count, listOf } from '../../model/text.ts';

/** Such as `from 3 to 5 (2 in zone-b)`. */
export function describeResize({ from, to, zones }: Resize): string {
  const where = zones && Object.entries(zones).map(([zone, vms]) => `${vms} in ${zone}`);
  return `from ${from} to ${to}${where ? ` (${listOf(where)})` : ''}`;
}

/** Such as `m6a.xlarge spot in zone-a, or one of 19 other offerings`. */
export function describeChoices({ offerings: [first, ...others], repeats, atomic }: PoolLaunch): string {
  const fallback = others.length === 1 ? describeOffering(others[0] ?? {}) : `one of ${others.length} other offerings`;
  const again = repeats ? ' (an unanswered order, sent again under its token)' : '';
  return `${describeOffering(first ?? {})}${others.length > 0 ? `, or ${fallback}` : ''}${atomic ? ' (all or none)' : ''}${again}`;
}

export const describeLaunch = (launch: PoolLaunch): string =>
  `${count(launch.count, 'VM')} in ${launch.pool}: ${describeChoices(launch)}`;
