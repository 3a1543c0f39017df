// The scheduler puts a pod on the emptiest node. That is often one that would soon be empty, and the pod then keeps it.

import { podsToEvict } from '../../simulation/occupants.ts';
import { type Member, workingMembers } from '../../state/fleet.ts';
import { roundedMoney } from '../../state/prices.ts';
import { nodeBlockers } from '../node-rules.ts';
import type { Move } from '../piling.ts';
import { isOfJob } from '../pod-rules.ts';
import type { RemovalScope } from '../removal-simulation.ts';
import { survivesSpreading } from '../spreading.ts';
import { unneededSince, type Wait } from '../waits.ts';
import { horizonOf } from './history.ts';
import { movesOf } from './moves.ts';
import { expectedStay, priceOf } from './payback.ts';

/** A smaller share of the pods is soon moved on by an ordinary scale-down, and most of the saving is left. */
const TOO_MANY = 0.25;
/** Spreading sorts all nodes, which no step counts. */
const STEPS_PER_NODE = 40;

/** The nodes that take moved pods and could go otherwise, as none of their own pods is likely to stay as long. */
function fleetingHomes(leaving: readonly Member[], moves: readonly Move[], scope: RemovalScope): Member[] {
  const { fleet, lifecycle, settings, now } = scope;
  const since = now - Math.min(expectedStay(leaving, scope), horizonOf(settings));
  const takers = new Set(moves.map(({ to }) => to.spec.name));
  const homes: Member[] = [];
  for (const member of workingMembers(fleet).filter(({ node }) => takers.has(node.name))) {
    const mayGo = !member.group.blockers.drain && nodeBlockers(member, scope).length === 0;
    const willEmpty = podsToEvict(member, scope).every((pod) => isOfJob(pod) || pod.createdAt > since);
    if (mayGo && willEmpty && lifecycle.minimums.allows([...homes, member])) homes.push(member);
  }
  return homes;
}

/** Whether a consolidation's pods mostly land where they keep no such node. */
export function landsWell(leaving: readonly Member[], moves: readonly Move[], scope: RemovalScope): boolean {
  const fleeting = new Set(fleetingHomes(leaving, moves, scope).map(({ node }) => node.name));
  return fleeting.size === 0 || moves.filter(({ to }) => fleeting.has(to.spec.name)).length < TOO_MANY * moves.length;
}

/**
 * An ordinary scale-down waits if its pods would keep nodes that cost more than the one that it removes. They would
 * soon be moved on, so that price doubles for each recent move. Its own Jobs will end, and keep nothing.
 * Nodes that have not emptied within the horizon may never do so, and the wait ends there.
 */
export function landsBadly(member: Member, takers: readonly string[], scope: RemovalScope): Wait | undefined {
  const { settings, simulation, due, now } = scope;
  const until = unneededSince(member, now) + horizonOf(settings);
  if (due.has(member) || now >= until) return undefined;
  let wait: Wait | undefined;
  function accepts(all: readonly Move[]): boolean {
    const moves = all.filter(({ pod }) => !isOfJob(pod));
    const homes = fleetingHomes([member], moves, scope);
    const nodes = homes.map(({ node }) => node.name);
    const keepers = moves.filter(({ to }) => nodes.includes(to.spec.name));
    const times = Math.round(Math.max(0, ...keepers.map(({ pod }) => movesOf(pod, scope))));
    if (roundedMoney(priceOf(homes) * 2 ** times) > priceOf([member]))
      wait = { kind: 'WouldKeepNodes', nodes, wereMoved: times > 0, until };
    return !wait;
  }
  simulation.layout.meter.count(STEPS_PER_NODE * simulation.hosts.size);
  survivesSpreading({ leaving: [member], takers, accepts }, scope);
  return wait;
}
