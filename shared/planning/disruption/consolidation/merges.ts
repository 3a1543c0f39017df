// Small nodes that are each well filled are not wasteful, so no other set has them. One large node may still cost less.

import type { PodSpec } from '../../../model/pod.ts';
import { gpuCount, type Resources, sumResources } from '../../../model/quantity.ts';
import { landsOn } from '../../../scheduling/lands-on.ts';
import { podsToMove } from '../../demand/requests.ts';
import type { Member } from '../../state/fleet.ts';
import type { DisruptionScope } from '../scope.ts';
import type { ConsolidationHistory } from './history.ts';
import { budgetFor } from './payback.ts';
import { fitsIn, type Rated, shareOf } from './price-bound.ts';
import { MOST_NODES } from './sets.ts';

const MOST_PRICES = 16;
const MOST_MERGES = 3;

interface Load {
  readonly member: Member;
  readonly requests: Resources;
  readonly specs: readonly PodSpec[];
  /** What a new home for its pods may cost an hour. */
  readonly budget: number;
}

/** The loads that pay the most for their share of the offering go in first. */
function fill({ shape, price }: Rated, loads: readonly Load[]): Member[] {
  const { allocatable } = shape;
  const hasGpus = gpuCount(allocatable) > 0;
  const rateOf = ({ budget, requests }: Load): number => budget / shareOf(allocatable, requests);
  const suited = loads.filter(
    ({ member, requests, specs }) =>
      (member.hourlyPrice ?? price) < price &&
      gpuCount(requests) > 0 === hasGpus &&
      specs.every((spec) => landsOn(spec, shape)),
  );
  const taken: Load[] = [];
  for (const load of suited.sort((a, b) => rateOf(b) - rateOf(a) || 0)) {
    const together = sumResources([...taken, load].map(({ requests }) => requests));
    if (taken.length < MOST_NODES && fitsIn(allocatable, together)) taken.push(load);
  }
  return taken.map(({ member }) => member);
}

/** The few sets of nodes that gain the most if one offering takes all their pods, as far as sums can tell. */
export function mergesAmong(
  members: readonly Member[],
  offerings: readonly Rated[],
  history: ConsolidationHistory,
  scope: DisruptionScope,
): Member[][] {
  const loads = [...Map.groupBy(members, ({ hourlyPrice }) => hourlyPrice).values()]
    .slice(0, MOST_PRICES)
    .flatMap((alike) => alike.slice(0, MOST_NODES))
    .map((member): Load => {
      const specs = podsToMove(member, scope).map(({ spec }) => spec);
      const budget = budgetFor(0, { nodes: [member] }, history, scope);
      return {
        member,
        requests: sumResources(specs.map(({ requests }) => requests)),
        specs: [...new Set(specs)],
        budget,
      };
    })
    .filter(({ budget }) => budget > 0);
  return offerings
    .flatMap((offering) => {
      const nodes = fill(offering, loads);
      const gain = nodes.length > 1 ? budgetFor(0, { nodes }, history, scope) - offering.price : Number.NaN;
      return gain >= 0 ? { nodes, gain } : [];
    })
    .sort((a, b) => b.gain - a.gain)
    .slice(0, MOST_MERGES)
    .map(({ nodes }) => nodes);
}
