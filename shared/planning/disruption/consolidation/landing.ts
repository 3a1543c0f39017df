// The scheduler puts a pod on the emptiest node. That is often one that would soon be empty, and the pod then keeps it.

import type { Pod } from '../../../model/pod.ts';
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
import { movesOf, runsSince } from './moves.ts';
import { expectedStay, priceOf } from './payback.ts';

/** A smaller share of the pods is soon moved on by an ordinary scale-down, and most of the saving is left. */
const TOO_MANY = 0.25;
/** Spreading sorts all nodes, which no step counts. */
const STEPS_PER_NODE = 40;

/** Returns a test of whether a node could soon go, as none of its own pods is likely to stay as long as the leaving ones. */
function fleetingBeside(leaving: readonly Member[], scope: RemovalScope): (member: Member) => boolean {
  const since = scope.now - Math.min(expectedStay(leaving, scope), horizonOf(scope.settings));
  const endsSooner = (pod: Pod): boolean => isOfJob(pod) || (pod.createdAt > since && runsSince(pod, scope) > since);
  return (member) =>
    podsToEvict(member, scope).every(endsSooner) &&
    !member.group.blockers.drain &&
    nodeBlockers(member, scope).length === 0 &&
    scope.lifecycle.minimums.allows([member]);
}

/** The homes that will stay whether or not they get the pods of these nodes. */
export function lastingHomes(leaving: readonly Member[], homes: readonly string[], scope: RemovalScope): string[] {
  const fleeting = workingMembers(scope.fleet).filter(fleetingBeside(leaving, scope));
  const names = new Set(fleeting.map(({ node }) => node.name));
  return homes.filter((name) => !names.has(name));
}

/** The nodes that take moved pods, and could all go otherwise. */
function fleetingHomes(leaving: readonly Member[], moves: readonly Move[], scope: RemovalScope): Member[] {
  const takers = new Set(moves.map(({ to }) => to.spec.name));
  const isFleeting = fleetingBeside(leaving, scope);
  const homes: Member[] = [];
  for (const member of workingMembers(scope.fleet).filter(({ node }) => takers.has(node.name)))
    if (isFleeting(member) && scope.lifecycle.minimums.allows([...homes, member])) homes.push(member);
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
