import { hasMark } from '../../model/node.ts';
import type { Pod } from '../../model/pod.ts';
import { isReleased } from '../../model/surge.ts';
import type { StepBudget } from '../../scheduling/meter.ts';
import type { Host, HostPool, PodClass } from '../../scheduling/types.ts';
import type { Provision } from '../provision/provision.ts';
import { isEmpty, needsRoom, podsToEvict } from '../simulation/occupants.ts';
import { hostsNamed, isExpendable } from '../simulation/simulation.ts';
import type { FleetNode, Member } from '../state/fleet.ts';
import type { NodeBlocker } from './blockers.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { MinimumSizes } from './minimum-sizes.ts';
import { type Move, type PileLimit, Piles } from './piling.ts';
import { outnumberedBudget } from './pod-rules.ts';
import type { DisruptionScope } from './scope.ts';
import { stallOf } from './stalls.ts';
import { keepSurgingPods } from './surge-room.ts';
import type { CoolDownOf } from './waits.ts';

/** How many nodes are asked why they refuse a pod. It keeps the explanation from costing nodes × nodes. */
const EXPLAINED_NODES = 20;

/** How often the pods of a node that has to go are placed anew, each time with the kind that found no node first. */
const MOST_RETRIES = 3;

export const largestFirst = ({ spec: a }: Pod, { spec: b }: Pod): number =>
  (b.requests.cpu ?? 0) - (a.requests.cpu ?? 0) || (b.requests.memory ?? 0) - (a.requests.memory ?? 0);

/** What the steps that choose nodes share, once provisioning is done. */
export interface RemovalScope extends DisruptionScope {
  readonly lifecycle: Lifecycle;
  readonly removals: RemovalSimulation;
  readonly coolDownOf: CoolDownOf;
  readonly due: ReadonlyMap<FleetNode, unknown>;
}

/** Moves the pods of leaving nodes, in the simulation, to nodes that stay. Room that one move takes is gone for the next. */
export class RemovalSimulation {
  readonly #scope: DisruptionScope;
  readonly #provided: Provision;
  readonly #minimums: MinimumSizes;
  readonly #homes: Set<Host>;
  readonly #vacated = new Set<Host>();
  readonly #finder: HostPool;
  /** For each node that took pods, why it must now stay. */
  readonly #takers = new Map<string, NodeBlocker>();
  #steps: StepBudget;
  readonly piles: Piles;

  /** `homes` are node names, in the order in which to fill them. */
  constructor(homes: readonly string[], provided: Provision, minimums: MinimumSizes, scope: DisruptionScope) {
    this.#scope = scope;
    this.#provided = provided;
    this.#minimums = minimums;
    this.#homes = new Set(hostsNamed(homes, scope.simulation));
    this.#finder = scope.simulation.layout.newPool();
    for (const host of this.#homes) this.#finder.add(host);
    this.#steps = this.#newSteps();
    this.piles = new Piles(scope.simulation);
  }

  homes(): string[] {
    return [...this.#homes].map(({ spec }) => spec.name);
  }

  /** More homes, to be filled last. A node that has been vacated stays out. */
  addHomes(names: readonly string[]): void {
    for (const host of hostsNamed(names, this.#scope.simulation)) {
      if (this.#vacated.has(host)) continue;
      this.#homes.add(host);
      this.#finder.add(host);
    }
  }

  /** Whether a node that stays would take one more pod like it. */
  hasRoomFor(pod: Pod): boolean {
    return this.#finder.find(this.#scope.simulation.layout.classOf(pod)) !== undefined;
  }

  hasTaken(node: string): boolean {
    return this.#takers.has(node);
  }

  /** The pending and simulated pods that provisioning has given the node. */
  reservedOn(node: string): readonly Pod[] {
    return this.#provided.reserved.get(node) ?? [];
  }

  /** What `task` returns, or undefined once the steps for removals are spent. */
  withinSteps<Result>(task: () => Result): Result | undefined {
    return this.#steps.left() < 0 ? undefined : this.#steps.run(task);
  }

  renewSteps(): void {
    this.#steps = this.#newSteps();
  }

  /** Counts the node as gone from here on, unless its group, the cluster or its pods cannot do without it. */
  release(member: Member, pileLimit?: PileLimit, first: readonly PodClass[] = []): NodeBlocker | undefined {
    const blocker = this.#minimums.blocker(member) ?? this.#findRoom(member, pileLimit, first);
    if (!blocker) this.#minimums.take(member);
    return blocker;
  }

  /** As `release`, for a node that has to go. The largest pod may have taken the only node that suits another. */
  insistOn(member: Member): NodeBlocker | undefined {
    const { layout } = this.#scope.simulation;
    const blocker = this.release(member);
    const first: PodClass[] = [];
    let last = blocker;
    while (last?.kind === 'NoRoomElsewhere' && first.length < MOST_RETRIES) {
      const podClass = layout.classOf(last.pod);
      if (first.includes(podClass)) break;
      first.push(podClass);
      last = this.release(member, undefined, first);
    }
    return last && blocker;
  }

  /** Takes the node out if its pods, and those that it was given, fit elsewhere. Otherwise changes nothing, and says why not. */
  vacate(node: string, pileLimit?: PileLimit, first: readonly PodClass[] = []): NodeBlocker | undefined {
    const { layout, hosts } = this.#scope.simulation;
    const host = hosts.get(node);
    if (!host || this.hasTaken(node)) return this.#takers.get(node);
    const moves: Move[] = [];
    let blocker: NodeBlocker | undefined;
    layout.attempt(() => {
      const unplaced = this.#movePodsOf(host, moves, pileLimit, first);
      blocker = unplaced && this.#whyUnplaced(unplaced, host, moves, pileLimit);
      return !unplaced;
    });
    if (blocker) return blocker;
    this.#homes.delete(host);
    this.#vacated.add(host);
    for (const move of moves) {
      const [{ spec }, pod] = [move.to, move.pod];
      this.piles.record(move);
      if (this.#takers.get(spec.name)?.kind === 'TakesMovedPods') continue;
      this.#takers.set(
        spec.name,
        this.#scope.headroom.has(pod) ? { kind: 'HoldsHeadroom' } : { kind: 'TakesMovedPods', from: node },
      );
    }
    return undefined;
  }

  /** The nodes that would take its pods, if `vacate` would succeed. It changes nothing. */
  wouldTake(node: string): string[] | undefined {
    const { layout, hosts } = this.#scope.simulation;
    const [host, moves] = [hosts.get(node), [] as Move[]];
    if (!host || this.hasTaken(node) || layout.suppose(() => this.#movePodsOf(host, moves))) return undefined;
    return moves.map(({ to }) => to.spec.name);
  }

  #newSteps(): StepBudget {
    return this.#scope.simulation.layout.meter.budget(this.#scope.settings['max-planning-steps'] / 2);
  }

  #stallOf({ node }: Member): NodeBlocker | undefined {
    const { layout, hosts } = this.#scope.simulation;
    const host = hasMark(node, 'draining') ? undefined : hosts.get(node.name);
    return host && stallOf(host, (pod) => this.#finder.find(layout.classOf(pod)), this.#scope);
  }

  #findRoom(member: Member, pileLimit: PileLimit | undefined, first: readonly PodClass[]): NodeBlocker | undefined {
    const { name } = member.node;
    const vacate = (): { blocker?: NodeBlocker } => {
      const stall = this.#stallOf(member);
      // Where the pods would have no room even with the node gone, that is the better explanation.
      return { blocker: stall && this.wouldTake(name) ? stall : this.vacate(name, pileLimit, first) };
    };
    // An empty node is next to no work, so it is checked even when the steps are spent.
    const isTrivial = this.reservedOn(name).length === 0 && isEmpty(member, this.#scope);
    const isWhole = this.#provided.unplanned === 0;
    const outcome = isWhole ? (isTrivial ? vacate() : this.withinSteps(vacate)) : undefined;
    if (outcome && !outcome.blocker) return undefined;
    // A sleeping group's pods need no room. Without it they never become healthy again, so their budgets must cover them all.
    if (member.group.memory.sleep) return outnumberedBudget(podsToEvict(member, this.#scope), this.#scope);
    return outcome?.blocker ?? { kind: 'NotChecked', lacks: isWhole ? 'Steps' : 'StepsForPendingPods' };
  }

  /** Returns a pod that found no node, if one did not. The later a class is in `first`, the sooner its pods are placed. */
  #movePodsOf(host: Host, moves: Move[], pileLimit?: PileLimit, first: readonly PodClass[] = []): Pod | undefined {
    const { simulation, now } = this.#scope;
    const mustMove = (pod: Pod): boolean => needsRoom(pod, now) && !isExpendable(pod, this.#scope) && !isReleased(pod);
    const own = simulation.podsOn.get(host.spec.name)?.filter(mustMove) ?? [];
    simulation.layout.removeHost(host);
    const surging = keepSurgingPods(host, this.#scope);
    const pods = [...own, ...this.reservedOn(host.spec.name)].sort(largestFirst);
    const rankOf = (pod: Pod): number => first.indexOf(simulation.layout.classOf(pod));
    if (first.length > 0) pods.sort((a, b) => rankOf(b) - rankOf(a));
    const unplaced = this.#placeAll(pods, host, moves, pileLimit);
    if (surging && !unplaced) simulation.layout.removeHost(surging);
    return unplaced;
  }

  /** A pod with affinity may fit only after its companion has moved, so it is tried again while others find homes. */
  #placeAll(pods: readonly Pod[], from: Host, moves: Move[], pileLimit?: PileLimit): Pod | undefined {
    const { layout } = this.#scope.simulation;
    const later: Pod[] = [];
    for (const pod of pods) {
      const podClass = layout.classOf(pod);
      let home = layout.obstacleFor(podClass) ? undefined : this.#finder.find(podClass);
      if (pileLimit && pod.spec.prefersApart) {
        const keepsApart = (to: Host): boolean => !this.piles.exceededBy({ pod, from, to }, moves, pileLimit);
        if (home && !keepsApart(home))
          home = this.#homes.values().find((to) => to !== from && !layout.check(podClass, to) && keepsApart(to));
      }
      if (home) {
        layout.place(pod, home);
        moves.push({ pod, from, to: home });
      } else if (podClass.isIndependent) return pod;
      else later.push(pod);
    }
    return later.length === pods.length ? later[0] : this.#placeAll(later, from, moves, pileLimit);
  }

  #whyUnplaced(pod: Pod, leaving: Host, moves: readonly Move[], pileLimit?: PileLimit): NodeBlocker {
    if (this.#scope.headroom.has(pod)) return { kind: 'HoldsHeadroom' };
    const { layout } = this.#scope.simulation;
    const podClass = layout.classOf(pod);
    const obstacle = layout.obstacleFor(podClass);
    if (obstacle) return { kind: 'PodCannotBeJudged', pod, obstacle };
    const to = this.#finder.find(podClass);
    const topologyKey = to && pileLimit && this.piles.exceededBy({ pod, from: leaving, to }, moves, pileLimit);
    if (topologyKey) return { kind: 'ReplicasWouldPileUp', pod, topologyKey };
    const others = this.#homes.values().filter((host) => host !== leaving);
    const misses = others.take(EXPLAINED_NODES).map((host) => ({ host, misfits: layout.checkAll(podClass, host) }));
    const [best] = misses.toArray().sort((a, b) => a.misfits.length - b.misfits.length);
    const nearest = best?.misfits[0] && { node: best.host.spec.name, misfit: best.misfits[0] };
    const surges = this.#scope.surges.applies(pod);
    return {
      kind: 'NoRoomElsewhere',
      pod,
      others: this.#homes.size - Number(this.#homes.has(leaving)),
      nearest,
      surges,
    };
  }
}
