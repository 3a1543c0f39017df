import type { DeviceOption } from '../../model/devices.ts';
import { count, listOf } from '../../model/text.ts';
import type { Claimed, Demand } from '../devices/claims.ts';
import { type DeviceState, isTrouble } from '../devices/device-state.ts';
import { TOO_MUCH_WORK, type Trouble } from '../devices/trouble.ts';
import { describeUnmet, matchesTerms } from '../node-terms.ts';
import type { Filter, Refusal } from '../refusal.ts';
import type { Site } from '../site.ts';
import type { Obstacle } from '../types.ts';

const MOST_CONSUMERS = 256;

/** A claim that has its devices only says where the pod can go. */
function outOfReach(claim: Claimed, { spec: { labels, name } }: Site, { ledger }: DeviceState): string | undefined {
  const entry = ledger.entryOf(claim);
  if (!entry) return undefined;
  const terms = entry.allocation.nodeSelector;
  if (terms && !matchesTerms(terms, labels, name)) {
    const home = terms[0]?.fields.find(({ operator }) => operator === 'In')?.values[0];
    const where = home && home !== name ? `are on node ${home}` : `need ${describeUnmet(terms, labels, name)}`;
    return `uses the devices of claim ${claim.id}, which ${where}`;
  }
  const isFull = entry.users + entry.strangers.length >= MOST_CONSUMERS;
  return isFull ? `uses claim ${claim.id}, which no more than ${MOST_CONSUMERS} pods can share` : undefined;
}

function lackOf(option: DeviceOption, { resource }: Claimed, site: Site, state: DeviceState): string | undefined {
  const { suitable, free } = state.count(option, site);
  if (free >= (option.count === 'All' ? Math.max(1, suitable) : option.count)) return undefined;
  const amount = option.count === 'All' ? 'all devices' : count(option.count, 'device');
  const wanted = `${amount} of class ${option.className} for ${resource ?? `request ${option.name}`}`;
  if (suitable > 0) return `${wanted}, and ${free} of ${suitable} are free`;
  const hasAny = state.inventory.stockOf(site.spec).offers.length > 0;
  return `${wanted}, and ${hasAny ? 'none of the node’s passes the selectors' : 'the node has no devices'}`;
}

function describeLack(open: readonly Claimed[], site: Site, state: DeviceState): string {
  for (const claim of open) {
    for (const options of claim.wish.requests) {
      const lacks = options.flatMap((option) => lackOf(option, claim, site, state) ?? []);
      if (lacks.length === options.length) return `needs ${lacks.slice(0, 3).join(', or else ')}`;
    }
  }
  const attributes = new Set(open.flatMap(({ wish }) => wish.constraints.map(({ attribute }) => attribute)));
  const agreeing = attributes.size > 0 ? ` and agree in ${listOf([...attributes])}` : '';
  return `needs devices that meet all its requests at once${agreeing}, and too few such are free`;
}

export function deviceFilter(demand: Demand | undefined, state: DeviceState): Filter | undefined {
  if (!demand) return undefined;
  const { obstacle, claims } = demand;
  if (obstacle)
    return () => ({ rule: 'Devices', describe: () => `cannot have its devices. ${obstacle.message.slice(0, -1)}` });
  const isLocal = state.inventory.shared.length === 0 && claims.every(({ id }) => !id);
  function refusalAt(site: Site): Refusal | undefined {
    const tied = claims.map((claim) => outOfReach(claim, site, state)).find(Boolean);
    if (tied) return { rule: 'Devices', describe: () => tied };
    const open = state.openAt(demand as Demand, site);
    const outcome = state.allocate(open, site);
    if (isTrouble(outcome)) return { rule: 'Devices', describe: () => outcome.clause };
    // Worded now, as the devices may be taken or given back before it is shown.
    const lack = outcome ? undefined : describeLack(open, site, state);
    return lack === undefined ? undefined : { rule: 'Devices', describe: () => lack };
  }
  return (site) => {
    const refusal = refusalAt(site);
    return !refusal || isLocal
      ? refusal
      : { ...refusal, barrier: { gate: state.ledger.changed, domain: site.spec.name } };
  };
}

function obstacleOf({ kind, clause }: Trouble): Obstacle {
  if (kind === 'Unjudged') return { kind: 'CannotJudge', message: `The pod ${clause}.` };
  return { kind: 'AllocationFails', message: `The pod ${clause}. The scheduler then tries no node at all.` };
}

/**
 * A fault on one node ends the scheduler's whole attempt, if the node has passed its other rules. A pod that it calls
 * unschedulable has met none.
 */
export function deviceObstacle(
  demand: Demand,
  pod: { readonly unschedulable: boolean; landsOn(site: Site): boolean; fitsOtherwise(site: Site): boolean },
  state: DeviceState,
): Obstacle | undefined {
  if (demand.obstacle) return demand.obstacle;
  if (state.hasGivenUp(demand)) return obstacleOf(TOO_MUCH_WORK);
  const unevaluable = state.unevaluableIn(demand);
  if (unevaluable) return obstacleOf(unevaluable);
  if (pod.unschedulable && !state.inventory.hasUnjudged) return undefined;
  const met = state.troublesOf(demand).find(([site, { kind }]) => {
    if (kind === 'Unjudged') return pod.landsOn(site);
    return !pod.unschedulable && site.isInLayout && state.openAt(demand, site).length > 0 && pod.fitsOtherwise(site);
  });
  return met && obstacleOf(met[1]);
}
