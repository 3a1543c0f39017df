// Working nodes are replaced new before old: the launch is remembered with the nodes that it is for, and those are
// drained once the new ones are Ready. If the new ones never come, nothing has been evicted.

import type { Replacement } from '../../model/memory.ts';
import { hasMark } from '../../model/node.ts';
import { HOUR } from '../../model/time.ts';
import { landsOn } from '../../scheduling/lands-on.ts';
import type { Growth } from '../provision/growth.ts';
import { podsToEvict } from '../simulation/occupants.ts';
import {
  type FleetGroup,
  type FleetNode,
  type Member,
  type PlanContext,
  promisedFor,
  upcomingVms,
} from '../state/fleet.ts';
import { isLeaving, startupDeadline } from '../state/health.ts';
import { lateFeatures, wantedFeatures } from '../state/late-features.ts';
import { isDoomed } from '../state/notices.ts';
import type { Cause, NodeBlocker } from './blockers.ts';
import type { Candidate } from './candidates.ts';
import type { DueNodes } from './due.ts';
import type { Method, Proposal } from './method.ts';
import type { RemovalScope } from './removal-simulation.ts';
import type { DisruptionScope } from './scope.ts';
import { drainOrder } from './spreading.ts';

/** What buying another node would lift. */
const LIFTED_BY_BUYING: readonly NodeBlocker['kind'][] = ['Utilized', 'AtMinimum', 'AtClusterMinimum', 'HoldsHeadroom'];
export const isLiftedByBuying = ({ kind }: NodeBlocker): boolean => LIFTED_BY_BUYING.includes(kind);
const LONGEST_REPLACEMENT = 2 * HOUR;

/** A node whose replacement an earlier run began. */
export interface Replacing {
  readonly member: Member;
  readonly replacement: Replacement;
  readonly isDue?: boolean;
}

/** A replacement's first drain spends the budgets that its other nodes share, so those wait while removals go on. */
function waitsForBudget({ node }: Member, { memory, fleet, settings, now }: PlanContext): boolean {
  const record = memory.replacing?.[node.name];
  if (!record || now >= record.at + LONGEST_REPLACEMENT) return false;
  const lastStep = Math.max(record.at, ...fleet.groups.map((group) => group.memory.deletedAt ?? 0));
  return (
    now < lastStep + settings['max-node-provision-time'] || fleet.nodes.some((each) => hasMark(each.node, 'draining'))
  );
}

/** Whether only its pods or a minimum keep the node. */
export const isReplaceable = ({ member, blockers, awaitsBudget }: Candidate, context: PlanContext): boolean =>
  member.health === 'ready' &&
  !member.group.memory.sleep &&
  (!awaitsBudget || waitsForBudget(member, context)) &&
  blockers.every((each) => isLiftedByBuying(each) || (each.kind === 'BudgetSpent' && waitsForBudget(member, context)));

/** The replacements that go on, in the order in which to drain their nodes. */
export function replacementsAmong(
  replaceable: readonly Candidate[],
  methods: readonly Method[],
  due: DueNodes,
  scope: DisruptionScope,
): Replacing[] {
  const byTurn = drainOrder(scope);
  return replaceable
    .flatMap(({ member }): Replacing | [] => {
      const replacement = scope.memory.replacing?.[member.node.name];
      if (!replacement || member.node.createdAt >= replacement.at) return [];
      const { findDue, stillWants } = methods.find(({ name }) => name === replacement.kind) ?? {};
      if (!findDue) return stillWants?.(member, scope) ? { member, replacement } : [];
      // It goes on for as long as any method wants the node.
      const { method: kind, cause = '', hold } = due.get(member) ?? {};
      return kind && !hold ? { member, replacement: { ...replacement, kind, cause }, isDue: true } : [];
    })
    .sort((a, b) => a.replacement.at - b.replacement.at || byTurn(a.member, b.member));
}

/** A new node must not be marked as unneeded, or the scheduler would keep from it the pods that it was bought for. */
export function boughtFor({ node, group }: Member, underWay: readonly Replacing[]): NodeBlocker | undefined {
  const old = underWay.find(
    ({ replacement: { bought, at } }) => Object.hasOwn(bought, group.name) && node.createdAt >= at,
  );
  return old && { kind: 'TakesMovedPods', from: old.member.node.name, wasBought: true };
}

const arrivedFor = ({ bought, at }: Replacement, { fleet }: PlanContext): FleetNode[] =>
  fleet.groups
    .flatMap(({ name, nodes }) => (Object.hasOwn(bought, name) ? nodes : []))
    .filter(({ node }) => node.createdAt >= at);

export function cameToNothing(replacement: Replacement | undefined, context: PlanContext): boolean {
  if (!replacement) return false;
  const isKnown = context.fleet.groups.some(({ name }) => Object.hasOwn(replacement.bought, name));
  return isKnown && arrivedFor(replacement, context).length === 0;
}

const chosen = ({ cause }: Replacement): Cause => ({ reason: 'Replacing', message: cause });

const awaiting = (groups: readonly string[], { at }: Replacement, { settings }: PlanContext): NodeBlocker => ({
  kind: 'WaitingForCapacity',
  groups,
  until: groups.length > 0 ? at + settings['max-node-provision-time'] : undefined,
});

function hold({ member, replacement }: Replacing, delay: NodeBlocker, { lifecycle }: RemovalScope): void {
  const phase = delay.kind === 'WaitingForCapacity' ? delay.kind : 'Waiting';
  const first: NodeBlocker = { kind: 'Chosen', cause: chosen(replacement), until: delay.until };
  lifecycle.wait(member, [first, delay], { phase, method: replacement.kind, replacement });
}

/** Begins a replacement. The node is drained once all these launches have brought their nodes. */
export function awaitLaunches(
  member: Member,
  { method, cause }: { method: string; cause: string },
  launches: readonly Growth[],
  scope: RemovalScope,
): void {
  const bought = Object.fromEntries(launches.map(({ group, from, to }) => [group, to - from]));
  const replacement = { kind: method, cause, bought, at: scope.now };
  hold({ member, replacement }, awaiting(Object.keys(bought), replacement, scope), scope);
}

/** Whether a node that has come for it may still get a device or a label that its pods need. */
function awaitsFeatures(group: FleetGroup, { member, replacement }: Replacing, scope: DisruptionScope): boolean {
  const { nodes, settings } = group;
  const { snapshot, now } = scope;
  const late = nodes
    .filter(({ node }) => node.createdAt >= replacement.at && now < startupDeadline(node, settings))
    .flatMap((each) => {
      const template = promisedFor(each);
      return template ? lateFeatures(each.node, template, now) : [];
    });
  if (late.length === 0) return false;
  const wanted = wantedFeatures({ ...snapshot, pendingPods: podsToEvict(member, scope) });
  return late.some((feature) => wanted.has(feature));
}

/** Whether other pods have come to the old node since, or have or want what was bought. It was then no mistake. */
function wasOvertaken({ member, replacement }: Replacing, scope: RemovalScope): boolean {
  const isWanted = ({ node }: FleetNode): boolean =>
    scope.removals.reservedOn(node.name).some((pod) => !scope.headroom.has(pod));
  return (
    podsToEvict(member, scope).some(({ createdAt }) => createdAt > replacement.at) ||
    arrivedFor(replacement, scope).some((each) => podsToEvict(each, scope).length > 0 || isWanted(each))
  );
}

/**
 * Whether none of the new nodes works, or a working one was taken away. If only some failed to come, the next try
 * might well waste the others again.
 */
function wasDeprived(replacement: Replacement, due: DueNodes, scope: DisruptionScope): boolean {
  const working = arrivedFor(replacement, scope).filter(({ node }) => node.ready);
  const isTaken = (member: FleetNode): boolean => {
    const { node, health } = member;
    const goes = health === 'vanishing' || isLeaving(node) || isDoomed(scope.interruptions.get(node.name));
    return goes || node.cordoned || due.has(member);
  };
  return working.length === 0 || working.some(isTaken);
}

/** Whether the groups that were bought from are now known not to suit the pod that found no room. */
function isRuledOut(shortfall: NodeBlocker, { bought }: Replacement, { fleet }: PlanContext): boolean {
  if (shortfall.kind !== 'NoRoomElsewhere') return false;
  const groups = fleet.groups.filter(({ name }) => Object.hasOwn(bought, name));
  return groups.every(({ template }) => template && !landsOn(shortfall.pod.spec, template));
}

/** The groups that still have nodes on their way, and whether the replacement lacks any of its own. */
export function awaitedFor(replacing: Replacing, scope: DisruptionScope): { coming: FleetGroup[]; isLate: boolean } {
  const { bought, at } = replacing.replacement;
  const coming = scope.fleet.groups.filter(
    (group) => Object.hasOwn(bought, group.name) && (upcomingVms(group) > 0 || awaitsFeatures(group, replacing, scope)),
  );
  const isLate = coming.some(({ name, nodes }) => {
    const arrived = nodes.filter(({ node, health }) => health === 'ready' && node.createdAt >= at);
    return arrived.length < (bought[name] ?? 0);
  });
  return { coming, isLate };
}

/** Drains the node once its new nodes are Ready, or gives up if its pods then have no room. */
export function continueReplacement(replacing: Replacing, due: DueNodes, scope: RemovalScope): void {
  const { lifecycle, removals, fleet, settings } = scope;
  const { member, replacement, isDue } = replacing;
  const { bought, at, kind: method } = replacement;
  const { coming, isLate } = awaitedFor(replacing, scope);
  const shortfall = isLate ? undefined : isDue ? removals.insistOn(member) : removals.release(member);
  // The nodes that have come may be those of an earlier replacement, or may not be complete yet.
  const mayStillCome = scope.now < at + settings['max-node-provision-time'] + settings['max-node-startup-time'];
  // Nothing is known of the nodes of a group that this run could not read.
  const unread = Object.keys(bought).filter((name) => !fleet.groups.some((group) => group.name === name));
  const groups = [...coming.map(({ name }) => name), ...unread];
  if (isLate || (shortfall && groups.length > 0 && mayStillCome)) {
    lifecycle.minimums.reserve(member);
    hold(replacing, awaiting(groups, replacement, scope), scope);
    return;
  }
  // Where the pods that go first really land is not known yet, so only the node whose turn it is can be given up.
  if (shortfall && !lifecycle.parallelism.areDraining()) {
    // Nodes that came and could not take the pods are not bought again sooner than they would be for pending pods.
    const hasCome = Object.keys(bought).length > 0 && !cameToNothing(replacement, scope);
    const mayDoBetter =
      due.has(member) &&
      (wasDeprived(replacement, due, scope) ||
        wasOvertaken(replacing, scope) ||
        isRuledOut(shortfall, replacement, scope));
    const least = hasCome && !mayDoBetter ? HOUR : 0;
    const recheckAfter = Math.max(least, settings['max-node-group-backoff-duration']);
    lifecycle.cancel(member, [shortfall], { method, replacement, recheckAfter });
    return;
  }
  const delay = shortfall ?? lifecycle.start(member, { method, cause: chosen(replacement) });
  if (delay) hold(replacing, delay, scope);
}

/** Asks the methods in turn, and begins the first replacement that one proposes. */
export function beginReplacement(
  replaceable: readonly Candidate[],
  methods: readonly Method[],
  due: DueNodes,
  given: RemovalScope,
): Proposal[] {
  const { lifecycle, removals, simulation, settings } = given;
  const [{ meter }, most] = [simulation.layout, settings['max-planning-steps']];
  const scope = { ...given, steps: { provisioning: meter.budget(most / 2), spreading: meter.budget(most / 4) } };
  const kept = replaceable
    .filter(({ member }) => lifecycle.isNeeded(member) && !removals.hasTaken(member.node.name))
    .sort((a, b) => a.member.node.createdAt - b.member.node.createdAt);
  // The run that carries a proposal out will not have the room of due nodes.
  const closed = new Set(due.keys().map(({ node }) => node.name));
  const homes = removals.homes().filter((name) => !closed.has(name));
  const proposals: Proposal[] = [];
  for (const method of methods) {
    const { replace, remember } = method.propose?.(kept, homes, scope) ?? {};
    proposals.push({ replace, remember });
    if (!replace) continue;
    for (const member of replace.nodes)
      awaitLaunches(member, { method: method.name, cause: replace.cause }, replace.launches, scope);
    break;
  }
  return proposals;
}
