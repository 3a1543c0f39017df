// Reservations and Savings Plans. The cloud applies them to whichever on-demand VMs match, so they are only counted here.

import { countsTowardTarget, type Instance, instanceKey, type NodeGroup } from '../../model/node-group.ts';
import { type OfferingId, offeringKey } from '../../model/offering.ts';
import type { Prepaid } from '../../model/settings/pools.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { compareText } from '../../model/text.ts';
import type { Commitment } from './fleet.ts';
import { declaredOfferings } from './pool-templates.ts';

export interface Coverage {
  readonly commitments: readonly Commitment[];
  /** The VMs that cost nothing more, by `instanceKey`. */
  readonly covered: ReadonlySet<string>;
}

const ROUNDING = 1e-9;

/** What a VM takes of the entry. Undefined if the entry is not for it. */
export function takenOf(
  entry: Prepaid,
  { type = '', zone, capacityType }: Partial<OfferingId>,
  price: number | undefined,
): number | undefined {
  if (capacityType !== 'on-demand') return undefined;
  if (entry.hourly === undefined) return entry.type === type && (entry.zone ?? zone) === zone ? 1 : undefined;
  return entry.family === undefined || type.startsWith(`${entry.family}.`) ? price || undefined : undefined;
}

/** As on the bill, the narrowest commitment applies first. */
const breadthOf = ({ type, zone, family }: Prepaid): number => [zone, type, family, true].findIndex(Boolean);

export const listPriceOf = (vm: Instance, pool: NodeGroup, settings: Settings): number | undefined =>
  declaredOfferings(pool, settings).get(offeringKey(vm))?.declared.hourlyPrice ?? vm.hourlyPrice;

/** The oldest VMs are covered first, so that a VM's price does not change while it lives. */
export function coverageOf(groups: readonly NodeGroup[], settings: Settings): Coverage {
  const commitments = settings.prepaid
    .toSorted((a, b) => breadthOf(a) - breadthOf(b))
    .map((entry) => ({ entry, left: entry.hourly ?? entry.count ?? 0 }));
  const ageOf = ({ createdAt = Number.MAX_VALUE }: Instance): number => createdAt;
  const vms = (commitments.length > 0 ? groups.filter(({ isPool }) => isPool) : [])
    .flatMap((pool) =>
      pool.instances.filter(countsTowardTarget).map((vm) => ({ vm, price: listPriceOf(vm, pool, settings) })),
    )
    .sort((a, b) => ageOf(a.vm) - ageOf(b.vm) || compareText(a.vm.providerID, b.vm.providerID));
  const covered = new Set<string>();
  for (const { vm, price } of vms) {
    for (const commitment of commitments) {
      const taken = takenOf(commitment.entry, vm, price);
      if (taken === undefined || taken > commitment.left + ROUNDING) continue;
      commitment.left -= taken;
      covered.add(instanceKey(vm.providerID));
      break;
    }
  }
  return { commitments, covered };
}
