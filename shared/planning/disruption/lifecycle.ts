// The one way that a node is removed, whichever method chose it.

import type { Drain, GroupMemory, Memory, Replacement } from '../../model/memory.ts';
import { hasMark, markedSince, type Node } from '../../model/node.ts';
import type { NodeState } from '../../model/plan.ts';
import type { Pod } from '../../model/pod.ts';
import { isReleased } from '../../model/surge.ts';
import { DAY, HOUR, type Instant, MINUTE, type Millis } from '../../model/time.ts';
import { landsOn } from '../../scheduling/lands-on.ts';
import type { Host } from '../../scheduling/types.ts';
import { isEmpty, matters, needsEviction, podsOf, podsToEvict } from '../simulation/occupants.ts';
import type { SimulationScope } from '../simulation/simulation.ts';
import type { FleetNode, Member } from '../state/fleet.ts';
import type { Occasion } from '../state/input.ts';
import { goesAnyway } from '../state/notices.ts';
import { OPEN_WRITE_TIME } from '../state/open-write.ts';
import type { Cause, NodeBlocker } from './blockers.ts';
import { drainTime } from './budgets.ts';
import { chooseEvictions } from './evictions.ts';
import { MinimumSizes } from './minimum-sizes.ts';
import { nodeBlockers } from './node-rules.ts';
import { ParallelismBudget } from './parallelism.ts';
import { budgetBlocker, podBlockers, returnedPods } from './pod-rules.ts';
import type { DisruptionScope } from './scope.ts';
import type { Evictions } from './surge.ts';
import { keepSurgingPods } from './surge-room.ts';
import { departingVolumes } from './volumes.ts';

/**
 * The removal of one node.
 *
 * - `Waiting`: the cluster can do without it. It has the unneeded mark, and waits for its time or its turn.
 * - `WaitingForCapacity`: the same, while the nodes that were launched to replace it come.
 * - `Surging`: it has the draining mark, and some of its pods wait for a Ready successor. The others are evicted.
 * - `Draining`: it has that mark, and its pods are evicted. Once they and their volumes have left, acting deletes its VM.
 * - `Deleting`: it has the deleting mark, so the cloud may have been told.
 * - `Cancelled`: it loses its marks, and is left alone for a while.
 *
 * The marks are the truth about the phase, so that lost memory loses no drain. Memory only adds detail.
 */
export interface Disruption {
  readonly phase: 'Waiting' | 'WaitingForCapacity' | 'Surging' | 'Draining' | 'Deleting' | 'Cancelled';
  /** Absent for a drain that an earlier run began, as every method's drain goes on alike. */
  readonly method?: string;
  /** What was launched for it. */
  readonly replacement?: Replacement;
  /** Set when acting is to take it further in this run. */
  readonly step?: Pick<Evictions, 'evict'> &
    Partial<Pick<Evictions, 'release'>> & { readonly progress: Drain; readonly awaitVolumes?: readonly string[] };
  /** For `Cancelled`, if it is not unremovable-node-recheck-timeout. */
  readonly recheckAfter?: Millis;
}

/** What a plan makes of one node. */
export interface NodeDecision {
  readonly member: FleetNode;
  readonly blockers: readonly NodeBlocker[];
  /** Absent for a node that is needed, or whose marks stay as they are. */
  readonly disruption?: Disruption;
  readonly keepsMarks?: boolean;
  /** Set for a node that is due to be replaced. */
  readonly due?: { readonly method: string; readonly cause: string; readonly hold?: NodeBlocker };
}

const STATES = {
  Waiting: 'unneeded',
  WaitingForCapacity: 'unneeded',
  Surging: 'draining',
  Draining: 'draining',
  Deleting: 'deleting',
  Cancelled: 'needed',
} as const;

/** The mark that the node has once the plan is carried out. */
export function stateOf({ member, disruption, keepsMarks }: NodeDecision): NodeState {
  if (!keepsMarks) return disruption ? STATES[disruption.phase] : 'needed';
  return (['deleting', 'draining', 'unneeded'] as const).find((mark) => hasMark(member.node, mark)) ?? 'needed';
}

export const isDraining = (phase?: Disruption['phase']): boolean => phase === 'Surging' || phase === 'Draining';

export const isGoing = (decision: NodeDecision): boolean => ['draining', 'deleting'].includes(stateOf(decision));

/** A VM that the cloud still runs this long after the mark was never going to be deleted: that is as clear as a refusal. */
export const DELETION_TIME = 5 * OPEN_WRITE_TIME;
export const deletionDeadline = (node: Node): Instant => (markedSince(node, 'deleting') ?? 0) + DELETION_TIME;

/**
 * A drain's clock runs from the last time that it had fewer pods to evict than ever before. A budget may let only one
 * pod go in each run, and cancelling such a drain halfway would only send its pods round again.
 */
export function progressOf(member: FleetNode, scope: SimulationScope): Drain & { advancedAt: Instant } {
  const left = podsToEvict(member, scope).length;
  const earlier = hasMark(member.node, 'draining') ? scope.memory.drains?.[member.node.name] : undefined;
  const fewest = earlier?.fewestLeft ?? left;
  const since = Math.max(markedSince(member.node, 'draining') ?? scope.now, earlier?.advancedAt ?? 0);
  const hadWork = earlier?.hadWork === true || left > 0;
  // With the memory lost, the mark is the only time that is known.
  const seenAt = earlier ? (earlier.emptiedAt ?? scope.now) : Math.min(since, scope.now);
  const emptiedAt = isEmpty(member, scope) ? seenAt : undefined;
  return {
    ...earlier,
    hadWork,
    emptiedAt,
    fewestLeft: Math.min(left, fewest),
    advancedAt: left < fewest ? scope.now : since,
  };
}

/** A successor that did not become Ready is unlikely to do better soon, and each try holds up other drains. */
const AFTER_FAILED_SURGE = 30 * MINUTE;

/** Who chose a node, and why, where that is not simply that it is unneeded. */
export type Chooser = { readonly method?: string; readonly cause?: Cause };

/** Takes one decision for each node, and counts the removals against the minimums and the limits on parallelism. */
export class Lifecycle {
  readonly minimums: MinimumSizes;
  readonly parallelism: ParallelismBudget;
  /** The nodes whose room is held for gangs. The scheduler would put an evicted pod there first, as they are emptiest. */
  held: readonly Host[] = [];
  /** The pods that stay for this run, so that others of their node get to the scheduler first. */
  deferred: ReadonlySet<Pod> = new Set();
  readonly #decisions = new Map<FleetNode, NodeDecision>();
  readonly #scope: DisruptionScope;

  constructor(scope: DisruptionScope) {
    this.minimums = new MinimumSizes(scope);
    this.parallelism = new ParallelismBudget(scope);
    this.#scope = scope;
  }

  decisionOn(member: FleetNode): NodeDecision | undefined {
    return this.#decisions.get(member);
  }

  isNeeded(member: FleetNode): boolean {
    const decision = this.#decisions.get(member);
    return decision !== undefined && stateOf(decision) === 'needed';
  }

  decide(decision: NodeDecision): void {
    this.#decisions.set(decision.member, decision);
  }

  /** To `Waiting`, or to the phase that `disruption` names. */
  wait(member: FleetNode, blockers: readonly NodeBlocker[], disruption?: Partial<Disruption>): void {
    this.decide({ member, blockers, disruption: { phase: 'Waiting', ...disruption } });
  }

  /** To `Cancelled`, from any phase. */
  cancel(member: FleetNode, blockers: readonly NodeBlocker[], disruption?: Partial<Disruption>): void {
    const surgeFailed = blockers.some((each) => each.kind === 'DrainTimedOut' && each.pods.some(isReleased));
    const usual = this.#scope.settings['unremovable-node-recheck-timeout'];
    const recheckAfter = surgeFailed ? Math.max(usual, AFTER_FAILED_SURGE) : undefined;
    this.decide({ member, blockers, disruption: { recheckAfter, ...disruption, phase: 'Cancelled' } });
  }

  /** To `Draining`, for a node that the cluster can do without. If it is not its turn, returns what it waits for. */
  start(member: Member, chooser: Chooser): NodeBlocker | undefined {
    const scope = this.#scope;
    const blocker =
      member.group.blockers.shrink ??
      this.parallelism.blocker(member, isEmpty(member, scope)) ??
      this.#intrusion(member) ??
      podsToEvict(member, scope)
        .map((pod) => budgetBlocker(pod, scope))
        .find(Boolean);
    if (!blocker) this.drain(member, chooser);
    return blocker;
  }

  #intrusion(member: Member): NodeBlocker | undefined {
    for (const pod of this.held.length > 0 && member.health === 'ready' ? podsToEvict(member, this.#scope) : []) {
      const host = this.held.find(({ spec }) => landsOn(pod.spec, spec));
      if (host) return { kind: 'GangComesFirst', pod, node: host.spec.name };
    }
    return undefined;
  }

  /** Takes a node that goes anyway out of the simulation, before provisioning. It does not wait for its turn. */
  writeOff({ node }: FleetNode): void {
    const { layout, hosts } = this.#scope.simulation;
    const host = hosts.get(node.name);
    if (!host) return;
    layout.removeHost(host);
    // A successor that cannot run beside its old pod still needs a node by the time that the VM goes.
    if (!goesAnyway(this.#scope.interruptions.get(node.name))) keepSurgingPods(host, this.#scope);
  }

  /** A step of `Surging` or `Draining`: the evictions that successors and budgets allow now. */
  drain(member: Member, { method, cause }: Chooser = {}, mayEvict?: (pod: Pod) => boolean): void {
    const scope = this.#scope;
    const pods = podsOf(member, scope).filter((pod) => matters(pod, scope.now));
    const running = pods.filter(needsEviction);
    this.parallelism.take(pods.length === 0);
    const movable = mayEvict ? running.filter(mayEvict) : running;
    const evictions = chooseEvictions(
      movable.filter((pod) => !this.deferred.has(pod)),
      scope,
    );
    const deferred = movable.filter((pod) => this.deferred.has(pod)).length;
    const { evict, release, awaiting, refused } = evictions;
    const stuck = running.find((pod) => refused.includes(pod) || !movable.includes(pod));
    const held = stuck && (podBlockers(stuck, scope)[0] ?? budgetBlocker(stuck, scope));
    const progress = { ...progressOf(member, scope), ...(method && { method }) };
    const detachedBy = (progress.emptiedAt ?? scope.now) + scope.settings['volume-detach-timeout'];
    const awaitVolumes = scope.now < detachedBy ? departingVolumes(member, scope) : [];
    const volumes = pods.length === 0 ? awaitVolumes.length : 0;
    const until = pods.length > 0 ? progress.advancedAt + drainTime(scope) : volumes > 0 ? detachedBy : undefined;
    const [left, terminating, hasBegun] = [pods.length, pods.length - running.length, hasMark(member.node, 'draining')];
    const said: NodeBlocker = {
      kind: 'Draining',
      cause,
      evictions,
      volumes,
      left,
      terminating,
      deferred,
      held,
      hasBegun,
      until,
    };
    const phase = release.length + awaiting.length > 0 ? 'Surging' : 'Draining';
    const step = { evict, release, awaitVolumes, progress };
    this.decide({ member, blockers: [said], disruption: { phase, method, step } });
  }

  /** Why a drain must be cancelled, as far as the node and its own pods tell. */
  reasonsToCancel(member: Member): NodeBlocker[] {
    const scope = this.#scope;
    const pods = podsOf(member, scope).filter((pod) => matters(pod, scope.now));
    const stalled = scope.now - progressOf(member, scope).advancedAt;
    // Pods that are already terminating get their grace period, but someone else may have given them a week.
    const limit = pods.some(needsEviction) ? drainTime(scope) : 2 * drainTime(scope);
    const blockers: (NodeBlocker | undefined)[] = [
      member.group.blockers.drain,
      ...nodeBlockers(member, scope),
      ...podsToEvict(member, scope).flatMap((pod) => podBlockers(pod, scope)),
      ...returnedPods(member, scope),
      pods.length > 0 && stalled > limit ? { kind: 'DrainTimedOut', stalled, limit, pods } : undefined,
    ];
    return blockers.filter((blocker) => blocker !== undefined);
  }

  /** A step of `Deleting`. The cloud may already have been told, so the node is only given back once that is ruled out. */
  continueDeleting(member: Member): void {
    const scope = this.#scope;
    const { node, health, instance, group } = member;
    const disruption: Disruption = { phase: 'Deleting', step: { evict: [], progress: progressOf(member, scope) } };
    const goOn = (step: 'Due' | 'Sent'): void =>
      this.decide({ member, blockers: [{ kind: 'Deleting', step }], disruption });
    const isVanishing = health === 'vanishing';
    const pod = podsOf(member, scope).find((each) => matters(each, scope.now));
    const blocker: NodeBlocker | undefined = isVanishing
      ? { kind: 'VmGone', state: 'Parked', node }
      : ((pod && { kind: 'PodLanded', pod }) ??
        group.blockers.drain ??
        nodeBlockers(member, scope)[0] ??
        this.minimums.blocker(member));
    const until = scope.now > deletionDeadline(node) ? undefined : deletionDeadline(node);
    const mayBeSent = until !== undefined || group.memory.write || group.memory.operations?.length;

    if (isVanishing && instance?.state !== 'Parked') goOn('Sent');
    else if (!blocker) goOn('Due');
    else if (!mayBeSent) this.cancel(member, [blocker]);
    else this.decide({ member, blockers: [{ kind: 'Deleting', step: 'InDoubt', until }, blocker], keepsMarks: true });
    if (!isVanishing && (!blocker || mayBeSent)) this.minimums.take(member);
    if (!isVanishing) this.parallelism.take(true);
  }
}

/** What to remember when the cloud refuses a deletion: the node is `Cancelled`, and its group cools down. */
export const afterRefusedDeletion = ({ resting }: Memory, node: string, { settings, now }: Occasion) => ({
  cluster: { resting: { ...resting, [node]: now + settings['unremovable-node-recheck-timeout'] } },
  group: { removalFailedAt: now },
});

/** Each try costs a drain, so after a refusal that will last, the wait doubles from an hour to a day. */
export function afterLastingRefusal(memory: GroupMemory, message: string, at: Instant): Partial<GroupMemory> {
  const { removalRefused: last, deletedAt = 0 } = memory;
  const duration = last && deletedAt <= last.at ? Math.min(2 * (last.until - last.at), DAY) : HOUR;
  return { removalRefused: { at, until: at + duration, message } };
}
