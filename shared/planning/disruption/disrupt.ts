import type { Memory } from '../../model/memory.ts';
import type { Pod } from '../../model/pod.ts';
import type { Growth } from '../provision/growth.ts';
import type { Provision } from '../provision/provision.ts';
import type { FleetNode } from '../state/fleet.ts';
import { rememberDisruptions } from './actions.ts';
import type { NodeBlocker } from './blockers.ts';
import { type Candidate, removalOrder, screen } from './candidates.ts';
import { type Claimed, keep, removeOptional, removeRequested } from './claims.ts';
import { areAdvancing, steerPodsAway } from './due.ts';
import { replaceDue } from './due-replacements.ts';
import { drainForced } from './forced.ts';
import type { NodeDecision } from './lifecycle.ts';
import type { Method } from './method.ts';
import { METHODS } from './methods/index.ts';
import { podsToDefer } from './pacing.ts';
import { type RemovalScope, RemovalSimulation } from './removal-simulation.ts';
import {
  awaitedFor,
  beginReplacement,
  boughtFor,
  continueReplacement,
  isReplaceable,
  replacementsAmong,
} from './replacements.ts';
import { type Resumed, stayingNodes } from './resume.ts';
import type { DisruptionScope } from './scope.ts';
import { coolDowns } from './waits.ts';

export interface Disruptions {
  /** One for each node, in the order of their names. */
  readonly decisions: readonly NodeDecision[];
  /** Launches that replace other nodes. There are some only when nothing else grows, so that limits hold. */
  readonly launches: readonly Growth[];
  /** The memory with what these add to it. */
  remember(memory: Memory): Memory;
}

/** Returns the nodes that may take moved pods. Those that stay anyway come first, then candidates from the last in line. */
function homesAmong(staying: readonly FleetNode[], candidates: readonly Candidate[], scope: DisruptionScope): string[] {
  const places = new Map(candidates.map(({ member }, at): [FleetNode, number] => [member, candidates.length - at]));
  // The room on a node with an undecodable pod is unknown.
  return staying
    .filter(({ node, health }) => health === 'ready' && !scope.undecodableOn.has(node.name))
    .filter(({ node, group }) => !group?.spares.nodes.includes(node.name))
    .sort((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0))
    .map(({ node }) => node.name);
}

/** Cancels the drains whose room pods need. `newRemovals` starts a removal simulation on the nodes that stay so far. */
function cancelWanted(
  resumed: Resumed,
  { reserved }: Provision,
  newRemovals: () => RemovalSimulation,
  scope: DisruptionScope,
): void {
  const { layout } = scope.simulation;
  const budget = layout.meter.budget(scope.settings['max-planning-steps'] / 4);
  for (const member of resumed.draining) {
    const pods = reserved.get(member.node.name);
    if (!pods) continue;
    // A draining node still counts in a topology spread, so its own pods may stay pending until it is deleted.
    // A pod without such a rule has been refused by every other node, and this one's going changes nothing for it.
    const fitOnceGone =
      !pods.some((pod) => layout.classOf(pod).isIndependent) &&
      budget.run(() => layout.suppose(() => !newRemovals().vacate(member.node.name)));
    if (!fitOnceGone) resumed.lifecycle.cancel(member, [{ kind: 'WantedByPendingPods', pods }]);
  }
}

/** Due nodes that cannot be replaced for now take moved pods after all, or their room would be lost for good. */
function removeOntoDue(candidates: readonly Candidate[], { claims, due }: Resumed, scope: RemovalScope): void {
  const { lifecycle } = scope;
  const kept = candidates.filter(({ member }) => lifecycle.isNeeded(member));
  const ofDue = kept.flatMap(({ member }) => (due.has(member) && lifecycle.decisionOn(member)) || []);
  removeOptional(kept, claims, scope);
  for (const decision of ofDue) if (lifecycle.isNeeded(decision.member)) lifecycle.decide(decision);
}

/** Decides on every node in the room that provisioning has left: drains go on first, then replacements, then new removals. */
export function disrupt(resumed: Resumed, provided: Provision, given: DisruptionScope): Disruptions {
  const { lifecycle, claims, due } = resumed;
  lifecycle.held = provided.held;
  drainForced(resumed, provided, given);
  const reservedOn = ({ node }: FleetNode): readonly Pod[] => provided.reserved.get(node.name) ?? [];
  const isRequested = (member: FleetNode): boolean => claims.get(member)?.urgency === 'Requested';
  const screened = resumed.undecided.map((member) => screen(member, reservedOn(member), lifecycle.minimums, given));
  const ordinary = screened.filter(({ member }) => !isRequested(member));
  const replaceable = ordinary.filter((candidate) => isReplaceable(candidate, given));
  const underWay = replacementsAmong(replaceable, METHODS, due, given);
  const replaced = new Set<FleetNode>(underWay.map(({ member }) => member));

  const unblocked: Candidate[] = [];
  for (const candidate of ordinary.filter(({ member }) => !replaced.has(member))) {
    const blockers = [boughtFor(candidate.member, underWay) ?? [], candidate.blockers].flat();
    if (blockers.length > 0) keep(candidate, blockers, lifecycle);
    else unblocked.push(candidate);
  }
  const candidates = removalOrder(unblocked, stayingNodes(resumed, given), given);

  // An empty node that holds headroom keeps its mark only as long as no moved pod is meant for it.
  const keptFree = ordinary.filter(
    ({ member, empty }) => empty && reservedOn(member).some((pod) => given.headroom.has(pod)),
  );
  const closed = new Set([...replaced, ...keptFree.map(({ member }) => member)]);
  const homes = (areDue: boolean): string[] => {
    const staying = stayingNodes(resumed, given).filter((member) => !closed.has(member) && !isRequested(member));
    return homesAmong(
      staying.filter((member) => due.has(member) === areDue && !(areDue && member.node.problem)),
      candidates,
      given,
    );
  };
  const removalsOnto = (names: readonly string[]): RemovalSimulation =>
    new RemovalSimulation(names, provided, lifecycle.minimums, given);
  // A drain may have begun on the strength of a due node's room.
  cancelWanted(resumed, provided, () => removalsOnto([...homes(false), ...homes(true)]), given);

  const coolDownOf = coolDowns(given, new Set(provided.launches.map(({ group }) => group)));
  const scope = { ...given, lifecycle, removals: removalsOnto(homes(false)), coolDownOf, due };
  let areDueClosed = due.size > 0;
  /** Returns whether they were closed. */
  function openDue(): boolean {
    if (!areDueClosed) return false;
    scope.removals.addHomes(homes(true));
    areDueClosed = false;
    return true;
  }
  const draining = resumed.draining.filter((each) => !lifecycle.decisionOn(each));
  const next = underWay.flatMap((each) => (awaitedFor(each, scope).isLate ? [] : each.member));
  const isPaced = (member: FleetNode): boolean =>
    due.has(member) ||
    METHODS.some(({ name, propose }) => propose && name === given.memory.drains?.[member.node.name]?.method);
  lifecycle.deferred = podsToDefer([...draining.filter(isPaced), ...next], scope);
  for (const member of draining) {
    // A drain that has begun is finished, even if that takes the room of due nodes.
    const release = (): NodeBlocker | undefined =>
      due.has(member) ? scope.removals.insistOn(member) : scope.removals.release(member);
    let blocker = release();
    if (blocker && openDue()) blocker = release();
    if (blocker) lifecycle.cancel(member, [blocker]);
    else lifecycle.drain(member);
  }
  for (const candidate of screened.filter(({ member }) => isRequested(member)))
    removeRequested(candidate, claims.get(candidate.member) as Claimed, scope);
  for (const replacing of underWay) continueReplacement(replacing, due, scope);
  removeOptional(candidates, claims, scope);

  const podsWait =
    provided.unplanned > 0 ||
    provided.launches.length > 0 ||
    resumed.draining.some((each) => reservedOn(each).length > 0);
  const isRead = given.snapshot.workloads !== 'NotRead';
  const unreplaced = ordinary.filter(({ member }) => !replaced.has(member));
  const forDue = replaceDue({ due, candidates: unreplaced, underWay, podsWait }, scope);
  const isAdvancing = areAdvancing(due, lifecycle);
  if (isAdvancing) steerPodsAway(due, lifecycle, given.fleet);
  else if (isRead && openDue()) removeOntoDue(candidates, resumed, scope);
  const isBusy = isAdvancing || underWay.length > 0 || lifecycle.parallelism.areBusy() || !isRead;
  const proposals = podsWait || isBusy ? [] : beginReplacement(replaceable, METHODS, due, scope);

  const decisions = given.fleet.nodes.flatMap((member) => {
    const decision = lifecycle.decisionOn(member);
    return decision && due.has(member) ? { ...decision, due: due.get(member) } : (decision ?? []);
  });
  const ownOf = ({ name }: Method): NodeDecision[] => decisions.filter(({ disruption }) => disruption?.method === name);
  return {
    decisions,
    launches: forDue ?? proposals.flatMap(({ replace }) => replace?.launches ?? []),
    remember(memory) {
      const kept = METHODS.reduce((so, method) => method.remember?.(so, ownOf(method), scope) ?? so, memory);
      return Object.assign(
        {},
        kept,
        rememberDisruptions(decisions, scope),
        ...proposals.map(({ remember }) => remember),
      );
    },
  };
}
