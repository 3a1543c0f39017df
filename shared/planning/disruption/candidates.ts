import { hasMark } from '../../model/node.ts';
import type { Pod } from '../../model/pod.ts';
import { type Instant, MINUTE } from '../../model/time.ts';
import { ZONE_LABEL } from '../../model/well-known.ts';
import { isEmpty, needsEviction, podsOf, podsToEvict } from '../simulation/occupants.ts';
import { isExpendable } from '../simulation/simulation.ts';
import { utilizationOf } from '../simulation/utilization.ts';
import type { FleetNode, Member } from '../state/fleet.ts';
import type { NodeBlocker } from './blockers.ts';
import type { MinimumSizes } from './minimum-sizes.ts';
import { nodeBlockers } from './node-rules.ts';
import { budgetBlocker, jobRunTime, podBlockers, returnedPods, terminationBlocker } from './pod-rules.ts';
import type { DisruptionScope } from './scope.ts';
import { ownWait } from './waits.ts';

/** A member that is not leaving so far. */
export interface Candidate {
  readonly member: Member;
  readonly empty: boolean;
  /** Its utilization. */
  readonly share: number;
  /** What its Jobs would have to do again, in core-milliseconds. */
  readonly lostWork: number;
  /** Everything that keeps the node before the plan's other removals are counted. With nothing, it may be unneeded. */
  readonly blockers: readonly NodeBlocker[];
  /** One of its budgets is recovering from Davit's own drain. That delays its drain, and does not restart its wait. */
  readonly awaitsBudget: boolean;
}

/** Less than this is too little to outweigh a node's price. */
const LEAST_LOST_WORK = 10 * MINUTE;

/** A pod counts for at least one core, as many Jobs ask for next to nothing. */
function lostWorkOf(pods: readonly Pod[], now: Instant): number {
  let lost = 0;
  for (const pod of pods)
    if (needsEviction(pod)) lost += jobRunTime(pod, now) * Math.max(1, (pod.spec.requests.cpu ?? 0) / 1000);
  return lost < LEAST_LOST_WORK ? 0 : lost;
}

/** `reserved` are the pods that provisioning has given the node. */
export function screen(
  member: Member,
  reserved: readonly Pod[],
  minimums: MinimumSizes,
  scope: DisruptionScope,
): Candidate {
  const { node, group, health } = member;
  const pods = podsOf(member, scope).filter((pod) => !isExpendable(pod, scope));
  const { isOfDevices, ...usage } = utilizationOf(node, pods, group.settings, scope);
  const wanted = reserved.filter((pod) => !scope.headroom.has(pod));
  // However much its DaemonSets request, a node without pods that must move is idle.
  const mayBeBusy = health === 'ready' && !group.memory.sleep && pods.some(needsEviction);
  const setting = `scale-down-${isOfDevices ? 'gpu-' : ''}utilization-threshold` as const;
  const threshold = group.settings[setting];
  const until = scope.memory.resting[node.name] ?? 0;
  const blockers: (NodeBlocker | undefined)[] = [
    group.blockers.drain,
    ...nodeBlockers(member, scope),
    wanted.length > 0 ? { kind: 'WantedByPendingPods', pods: wanted } : undefined,
    mayBeBusy && usage.share >= threshold ? { kind: 'Utilized', ...usage, setting, threshold } : undefined,
    group.spares.nodes.includes(node.name) ? { kind: 'HoldsHeadroom', spareOf: group } : undefined,
    minimums.blocker(member),
    ...returnedPods(member, scope),
    scope.now < until ? { kind: 'RecheckTimeout', until } : undefined,
  ];
  for (const pod of podsOf(member, scope)) if (!needsEviction(pod)) blockers.push(terminationBlocker(pod, scope));
  let awaitsBudget = false;
  for (const pod of podsToEvict(member, scope)) {
    blockers.push(...podBlockers(pod, scope));
    const spent = budgetBlocker(pod, scope);
    if (spent?.kind === 'BudgetSpent' && spent.isRecovering) awaitsBudget = true;
    else blockers.push(spent);
  }
  const found = blockers.filter((blocker) => blocker !== undefined);
  return {
    member,
    awaitsBudget,
    empty: isEmpty(member, scope),
    share: usage.share,
    lostWork: lostWorkOf(pods, scope.now),
    blockers: found,
  };
}

const zoneOf = ({ node }: FleetNode): string => node.labels[ZONE_LABEL] ?? '';

/** Higher goes first. Nodes already waiting keep their place, or a change of order would restart their clocks. */
function rankOf({ member, empty, lostWork }: Candidate, scope: DisruptionScope): number[] {
  const waited = ownWait(member, empty, scope).until <= scope.now ? 2 : Number(hasMark(member.node, 'unneeded'));
  return [Number(member.health === 'unready'), waited, -lostWork, member.hourlyPrice ?? 0, Number(empty)];
}

const byRank = (a: readonly number[], b: readonly number[]): number =>
  a.map((value, index) => (b[index] ?? 0) - value).find((difference) => difference !== 0) ?? 0;

/** The order in which to try removing: by rank and, within a rank, from whichever zone then has the most nodes. */
export function removalOrder(
  candidates: readonly Candidate[],
  staying: readonly FleetNode[],
  scope: DisruptionScope,
): Candidate[] {
  const zoneSizes = new Map([...Map.groupBy(staying, zoneOf)].map(([zone, nodes]) => [zone, nodes.length]));
  // The sort is stable, so equals stay in the order of their names.
  return candidates
    .map((candidate) => ({ candidate, rank: rankOf(candidate, scope) }))
    .sort((a, b) => byRank(a.rank, b.rank) || a.candidate.share - b.candidate.share)
    .map(({ candidate, rank }) => {
      const zone = zoneOf(candidate.member);
      const zoneSize = zoneSizes.get(zone) ?? 0;
      zoneSizes.set(zone, zoneSize - 1);
      return { candidate, rank: [...rank, zoneSize] };
    })
    .sort((a, b) => byRank(a.rank, b.rank))
    .map(({ candidate }) => candidate);
}
