// Consolidation takes away the free room in which new pods used to start at once. The last of it is worth keeping.

import type { Pod } from '../../../model/pod.ts';
import { sumResources } from '../../../model/quantity.ts';
import { landsOn } from '../../../scheduling/lands-on.ts';
import { obtain } from '../../../scheduling/maps.ts';
import { isEmpty, needsEviction, podsOf } from '../../simulation/occupants.ts';
import { isExpendable, type Simulation } from '../../simulation/simulation.ts';
import type { Member } from '../../state/fleet.ts';
import type { RemovalScope } from '../removal-simulation.ts';
import { emptyWaitOf, unneededSince, type Wait } from '../waits.ts';
import { horizonOf, hourlyPerPod } from './history.ts';
import { fitsIn } from './price-bound.ts';

/** A pod's wait for a node is priced as this many evictions. */
const EVICTIONS_PER_WAIT = 2;
const MOST_NEW_PODS = 20;

interface Recent {
  /** The newest first. */
  readonly pods: readonly Pod[];
  readonly hourlyPerPod: number;
}

const recents = new WeakMap<Simulation, Recent>();

function recentIn(scope: RemovalScope): Recent {
  const { simulation, fleet, settings, now } = scope;
  return obtain(recents, simulation, () => {
    const running = [...simulation.podsOn.values()].flat().filter(needsEviction);
    const pods = running
      .filter((pod) => now - pod.createdAt < horizonOf(settings) && !isExpendable(pod, scope))
      .sort((a, b) => b.createdAt - a.createdAt)
      .slice(0, MOST_NEW_PODS);
    return { pods, hourlyPerPod: hourlyPerPod(fleet, running.length) };
  });
}

/**
 * The next pod is likely to be like one of the newest. An empty node that alone has room for it stays until it has cost
 * as much as that pod's wait would. The removal simulation must have taken the node out.
 */
export function keptForNextPod(member: Member, scope: RemovalScope): Wait[] {
  const { node, health, hourlyPrice = 0 } = member;
  const { fleet, settings, removals, now } = scope;
  const isOpen = health === 'ready' && !node.cordoned && isEmpty(member, scope) && !scope.due.has(member);
  // Whoever keeps headroom has said how much room is wanted.
  if (fleet.readiness.headroom.length > 0 || scope.headroom.size > 0) return [];
  if (!isOpen || hourlyPrice <= 0 || emptyWaitOf(member, fleet) !== 'MayBeLonger') return [];
  const recent = recentIn(scope);
  const time = EVICTIONS_PER_WAIT * settings['consolidate-after'] * Math.min(1, recent.hourlyPerPod / hourlyPrice);
  const until = unneededSince(member, now) + Math.round(time);
  const daemons = podsOf(member, scope).map(({ spec }) => spec.requests);
  const needsIt = (pod: Pod): boolean =>
    fitsIn(node.allocatable, sumResources([...daemons, pod.spec.requests])) &&
    landsOn(pod.spec, node) &&
    !removals.hasRoomFor(pod);
  const pod = now < until ? recent.pods.find(needsIt) : undefined;
  return pod ? [{ kind: 'LastRoom', pod, until }] : [];
}
