// Due nodes are provisioned for together, in one simulation, so that limits and quotas hold across all their launches.

import type { SizeRequest } from '../demand/requests.ts';
import type { Growth } from '../provision/growth.ts';
import { podsToEvict } from '../simulation/occupants.ts';
import type { FleetGroup, Member } from '../state/fleet.ts';
import type { NodeBlocker } from './blockers.ts';
import type { Candidate } from './candidates.ts';
import { fromChangingStart } from './claims.ts';
import { type DueNode, type DueNodes, standingOf } from './due.ts';
import { leastFailedFirst } from './failed-lately.ts';
import { isGoing } from './lifecycle.ts';
import { budgetBlocker } from './pod-rules.ts';
import type { RemovalScope } from './removal-simulation.ts';
import {
  holdsWhenSpread,
  needDomains,
  pacedOrder,
  type ReplacementScope,
  type Simulated,
  simulateReplacement,
} from './replacement-simulation.ts';
import { awaitLaunches, isLiftedByBuying, type Replacing } from './replacements.ts';

/** Pods that are packed onto several new nodes may need this much more room once the scheduler spreads them. */
const MARGIN = 0.1;
/** What a simulation costs for each node of the cluster, before it has placed any pod. */
const STEPS_PER_NODE = 10;

/** Simulates with at least these many nodes launched in each group. */
function simulateWith(
  least: Iterable<[FleetGroup, number]>,
  members: readonly Member[],
  terms: { homes: readonly string[]; margin?: number },
  scope: ReplacementScope,
): Simulated {
  const minimums: SizeRequest[] = [];
  for (const [group, count] of least) {
    const failed = group.memory.backoff ?? Object.values(group.memory.offeringBackoffs ?? {})[0];
    const backoff = scope.pools.some((pool) => pool.group === group) ? group.backoff : failed;
    if (backoff)
      return {
        launches: [],
        shortfall: { kind: 'CannotGrow', blocker: { kind: 'BackedOff', group: group.name, backoff } },
      };
    // In another zone the new node might not take the old one's pods, and a second would be bought for them.
    const zones = members.filter((member) => member.group === group).map(({ instance }) => instance?.zone);
    minimums.push({ origin: 'Minimum', group, size: group.target + count, zones, cause: 'Replacement' });
  }
  return simulateReplacement(members, { ...terms, minimums, isForDueNodes: true }, scope);
}

/** Counts on the room in `homes` if the scheduler would find it, and otherwise buys for every pod. */
function simulateTogether(members: readonly Member[], homes: readonly string[], scope: ReplacementScope): Simulated {
  const { layout, hosts } = scope.simulation;
  scope.steps.provisioning.run(() => layout.meter.count(STEPS_PER_NODE * hosts.size));
  if (scope.steps.provisioning.left() < 0) return { launches: [], shortfall: { kind: 'NoStepsLeft' } };
  const lacking = scope.lifecycle.minimums.lackingWithout(members);
  const holds = ({ launches }: Simulated): boolean => holdsWhenSpread({ leaving: members, launches }, scope);
  const thrifty = simulateWith(lacking, members, { homes }, scope);
  if (thrifty.shortfall || holds(thrifty)) return thrifty;
  const own = thrifty.usesRoom ? simulateWith(lacking, members, { homes: [] }, scope) : thrifty;
  if (own.shortfall || (own !== thrifty && holds(own))) return own;
  if (pacedOrder({ leaving: members, launches: own.launches }, scope)) return own;
  const roomy = simulateWith(lacking, members, { homes: [], margin: MARGIN }, scope);
  if (!roomy.shortfall && holds(roomy)) return roomy;
  if (members.length > 1 && !needDomains(members, scope)) return own;
  // The cheapest nodes would pile replicas up, stall the drain or strand a pod. A like node for each old one does not.
  const alike = [...Map.groupBy(members, ({ group }) => group)].map(([group, { length }]): [FleetGroup, number] => [
    group,
    length,
  ]);
  const like = simulateWith(alike, members, { homes: [] }, scope);
  return needDomains(members, scope) || (!like.shortfall && holds(like)) ? like : own;
}

/** What failed lately comes last. Otherwise every try might go to it. */
function simulateAwayFromFailures(
  members: readonly Member[],
  homes: readonly string[],
  scope: ReplacementScope,
): Simulated {
  const lacking = scope.lifecycle.minimums.lackingWithout(members);
  for (const pools of leastFailedFirst(scope.pools, (group) => lacking.has(group))) {
    const elsewhere = simulateTogether(members, homes, { ...scope, pools });
    if (!elsewhere.shortfall || elsewhere.shortfall.kind === 'NoStepsLeft') return elsewhere;
  }
  return simulateTogether(members, homes, scope);
}

/** The nodes whose replacement begins in this plan, and what is launched for them all. */
class Batch {
  nodes: readonly DueNode[] = [];
  launches: readonly Growth[] = [];
  readonly stuck = new Map<DueNode, NodeBlocker>();
  readonly #homes: readonly string[];

  constructor(homes: readonly string[]) {
    this.#homes = homes;
  }

  /**
   * Takes nodes in their order until it has `size`, and returns those that the steps did not reach. It tries twice as
   * many after each success, so that a large batch takes few simulations.
   */
  fill(queue: readonly DueNode[], size: number, scope: ReplacementScope): DueNode[] {
    for (let at = 0, stride = 1; at < queue.length && this.nodes.length < size; ) {
      const added = queue.slice(at, at + Math.min(stride, size - this.nodes.length));
      const nodes = [...this.nodes, ...added];
      const members = nodes.map(({ member }) => member);
      const { launches, shortfall } = simulateAwayFromFailures(members, this.#homes, scope);
      if (shortfall?.kind === 'NoStepsLeft') return queue.slice(at);
      if (!shortfall) [this.nodes, this.launches] = [nodes, launches];
      else if (added.length === 1) this.stuck.set(added[0] as DueNode, { kind: 'NoReplacement', shortfall });
      if (!shortfall || added.length === 1) at += added.length;
      stride = shortfall ? Math.ceil(added.length / 2) : 2 * added.length;
    }
    return [];
  }
}

/** What keeps a due node, given that room can be bought for its pods. */
function keptBy({ member, blockers, awaitsBudget }: Candidate, { hold }: DueNode, scope: RemovalScope): NodeBlocker[] {
  const spent = awaitsBudget ? podsToEvict(member, scope).map((pod) => budgetBlocker(pod, scope)) : [];
  const all = [hold, ...blockers.filter((each) => !isLiftedByBuying(each)), spent.find(Boolean)];
  return all.filter((blocker) => blocker !== undefined);
}

interface Situation {
  readonly due: DueNodes;
  /** The nodes that are neither leaving nor being replaced. */
  readonly candidates: readonly Candidate[];
  readonly underWay: readonly Replacing[];
  /** This plan launches for something else, or has pods that it has found no place for yet. */
  readonly podsWait: boolean;
}

/** Says what keeps each due node that nothing has begun to remove, and returns those that nothing keeps. */
function screenDue({ due, candidates, podsWait }: Situation, scope: RemovalScope): DueNode[] {
  const { lifecycle, removals } = scope;
  const screened = new Map(candidates.map((candidate) => [candidate.member, candidate]));
  return [...due.values()].filter((each) => {
    const { member } = each;
    const candidate = screened.get(member);
    if (!candidate || member.health !== 'ready' || member.group.memory.sleep) return false;
    const stays = lifecycle.isNeeded(member) || lifecycle.decisionOn(member)?.blockers[0]?.kind === 'HoldsHeadroom';
    if (!stays || removals.hasTaken(member.node.name)) return false;
    const blockers = keptBy(candidate, each, scope);
    if (blockers.length === 0 && podsWait) blockers.push({ kind: 'GrowthComesFirst' });
    if (blockers.length > 0) lifecycle.decide({ member, blockers });
    return blockers.length === 0;
  });
}

/** How many replacements may begin, of which `begun` have, and what the others wait for. */
function turnsFor(method: string, begun: number, { due, underWay }: Situation, scope: RemovalScope) {
  const { lifecycle, settings } = scope;
  const holding = underWay.flatMap(({ member }) => lifecycle.decisionOn(member) ?? []);
  const held = holding.filter((each) => !isGoing(each) && standingOf(each) === 'UnderWay').length;
  const { free, blocker } = lifecycle.parallelism.turnsBeside(held + begun);
  if (free === 0 || settings['disruption-budget'] !== undefined) return { free, blocker };
  const isBusy = due.values().some((each) => {
    const decision = each.method === method ? lifecycle.decisionOn(each.member) : undefined;
    return decision !== undefined && standingOf(decision) === 'UnderWay';
  });
  return { free: isBusy ? 0 : 1, blocker: { kind: 'OneAtATime' } as const };
}

/** The node's own group, if its launches failed lately and its minimum may need another. */
const doubtfulGroupOf = ({ member: { group } }: DueNode): FleetGroup | undefined =>
  group.memory.backoff && group.minimum.size > 0 ? group : undefined;

/** Begins to replace as many due nodes as the disruption budget allows. Returns their launches, if any began. */
export function replaceDue(situation: Situation, given: RemovalScope): readonly Growth[] | undefined {
  const { due, underWay } = situation;
  const { lifecycle, removals, simulation, settings, fleet, now } = given;
  const ready = screenDue(situation, given);
  if (ready.length === 0) return undefined;

  // The pods of a replacement that waits for its nodes are not placed yet, so no room is known to be free.
  const isRoomKnown = underWay.every(
    ({ member }) => lifecycle.decisionOn(member)?.disruption?.phase !== 'WaitingForCapacity',
  );
  const staying = new Set(fleet.nodes.filter((each) => !due.has(each)).map(({ node }) => node.name));
  const batch = new Batch(isRoomKnown ? removals.homes().filter((name) => staying.has(name)) : []);
  const [{ meter }, most] = [simulation.layout, settings['max-planning-steps']];
  const newScope = (): ReplacementScope => ({
    ...given,
    steps: { provisioning: meter.budget(most / 4), spreading: meter.budget(most / 8) },
  });
  const [first, second] = [newScope(), newScope()];

  function take(method: string, queue: readonly DueNode[]): void {
    const { free, blocker } = turnsFor(method, batch.nodes.length, situation, given);
    const size = batch.nodes.length + free;
    // Nodes that cannot be replaced must not use up the steps of every run, and so hide those behind them.
    batch.fill(fromChangingStart(batch.fill(queue, size, first), now), size, second);
    const rest: NodeBlocker = batch.nodes.length === size ? blocker : { kind: 'NotChecked', lacks: 'Steps' };
    for (const each of queue) lifecycle.decide({ member: each.member, blockers: [batch.stuck.get(each) ?? rest] });
  }
  // A batch waits for all its launches, so one that may fail again must not be part of another node's.
  for (const alike of Map.groupBy(ready, doubtfulGroupOf).values()) {
    if (batch.nodes.length > 0)
      for (const { member } of alike) lifecycle.decide({ member, blockers: [{ kind: 'GrowthComesFirst' }] });
    else for (const [method, queue] of Map.groupBy(alike, ({ method }) => method)) take(method, queue);
  }
  for (const { member, method, cause } of batch.nodes) awaitLaunches(member, { method, cause }, batch.launches, given);
  return batch.nodes.length > 0 ? batch.launches : undefined;
}
