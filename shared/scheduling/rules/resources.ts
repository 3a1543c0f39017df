import type { Pod } from '../../model/pod.ts';
import { describeAmount, formatAmount } from '../../model/quantity.ts';
import { compareText } from '../../model/text.ts';
import type { Filter } from '../refusal.ts';
import type { Site } from '../site.ts';

export interface Need {
  readonly resource: string;
  readonly amount: number;
}

interface Shortage extends Need {
  readonly free: number;
}

/** A request of zero fits even a node that is overcommitted. */
export function needsOf({ spec }: Pod): Need[] {
  return Object.entries({ ...spec.requests, pods: 1 })
    .filter(([, amount]) => amount > 0)
    .sort(([a], [b]) => compareText(a, b))
    .map(([resource, amount]) => ({ resource, amount }));
}

function describe({ resource, amount, free }: Shortage, { spec }: Site): string {
  const allocatable = spec.allocatable[resource] ?? 0;
  if (resource === 'pods') return `needs a pod slot, and 0 of ${allocatable} are free`;
  // Rounding must not make the two figures look equal.
  const show = describeAmount(resource, amount) === describeAmount(resource, free) ? formatAmount : describeAmount;
  const wanted = `needs ${show(resource, amount)} ${resource}`;
  if (allocatable === 0) return `${wanted}, and the node has none`;
  return `${wanted}, and ${show(resource, Math.max(0, free))} of ${show(resource, allocatable)} are free`;
}

/** A pod can name thousands of resources. */
const MOST_DESCRIBED = 10;

const describeAll = (shortages: readonly Shortage[], site: Site): string =>
  shortages
    .slice(0, MOST_DESCRIBED)
    .map((one) => describe(one, site))
    .join(', and it ');

/** A host that does not advertise one of the `served` resources may have devices for it, which is another rule's matter. */
export function resourceFilter(pod: Pod, needs: readonly Need[], served?: readonly string[]): Filter {
  return (site) => {
    const nominees = site.nomineesAhead(pod);
    let shortages: Shortage[] | undefined;
    for (const { resource, amount } of needs) {
      let free = site.free(resource);
      for (const { spec } of nominees) free -= resource === 'pods' ? 1 : (spec.requests[resource] ?? 0);
      if (amount > free && (!served?.includes(resource) || site.spec.allocatable[resource])) {
        shortages ??= [];
        shortages.push({ resource, amount, free });
      }
    }
    const found = shortages;
    return found && { rule: 'Resources', describe: () => describeAll(found, site) };
  };
}
