import type { Memory } from '../../model/memory.ts';
import type { Instant } from '../../model/time.ts';
import type { Growth } from '../provision/growth.ts';
import type { FleetGroup, Member, PlanContext } from '../state/fleet.ts';
import type { Cause, NodeBlocker } from './blockers.ts';
import type { Candidate } from './candidates.ts';
import type { NodeDecision } from './lifecycle.ts';
import type { RemovalScope } from './removal-simulation.ts';
import type { ReplacementScope } from './replacement-simulation.ts';
import type { DisruptionScope } from './scope.ts';
import type { Wait } from './waits.ts';

/** A method's wish to have one node removed. */
export interface Claim {
  /**
   * - `Forced`: its VM goes anyway. It is drained at once, and its pods get room as pending pods do.
   * - `Requested`: it goes ahead of the others, however full it is, and takes no moved pods.
   * - `Optional`: it goes if it is underused and nothing keeps it, in the order of removal.
   */
  readonly urgency: 'Forced' | 'Requested' | 'Optional';
  readonly cause?: Cause;
  /** A `Forced` node's pods are evicted only as Ready nodes have room for them. */
  readonly awaitsRoom?: boolean;
  /** A `Requested` node is kept until then. */
  readonly notBefore?: Instant;
  /** What an `Optional` node waits out. `coolDown` is its group's delay after growth, deletion or failure. */
  waits?(coolDown: Wait, scope: RemovalScope): Wait[];
}

/** What a method's search for nodes to replace came to. */
export interface Proposal {
  /** `cause` is a sentence, and is stored with the replacement. */
  readonly replace?: {
    readonly nodes: readonly Member[];
    readonly launches: readonly Growth[];
    readonly cause: string;
  };
  readonly remember?: Partial<Memory>;
}

/** A method's wish to have one node replaced, whatever that costs. */
export interface Due {
  readonly member: Member;
  /** A sentence. */
  readonly cause: string;
  /** Why the method itself holds it back. */
  readonly hold?: NodeBlocker;
}

/** One reason to remove nodes. It only chooses them: the lifecycle does the rest, alike for all. */
export interface Method {
  /** Stored with its replacements. */
  readonly name: string;
  /** Whether this run has to read the running pods for it. */
  needsRunningPods(context: PlanContext): boolean;
  /** For a method that removes without buying first. Of the methods that claim a node, the first in the list has it. */
  claim?(member: Member, scope: DisruptionScope, due?: Due): Claim | undefined;
  /** For a method whose nodes must all be replaced. Its `claim` is told of those that it does not hold back. */
  findDue?(context: PlanContext): Due[];
  /** Whether a drain that it began is cancelled once the node is no longer due. */
  readonly isRevocable?: boolean;
  /** For a method that weighs what to buy first: what to replace among the nodes that the rest of the plan keeps, oldest first. */
  propose?(kept: readonly Candidate[], homes: readonly string[], scope: ReplacementScope): Proposal;
  /** Whether a replacement that it proposed in an earlier run is to go on. */
  stillWants?(member: Member, scope: DisruptionScope): boolean;
  /** The memory with what it keeps from run to run. `own` are the decisions on the nodes that it chose. */
  remember?(memory: Memory, own: readonly NodeDecision[], scope: RemovalScope): Memory;
}

/** Checks for nodes to remove in these groups come often enough to add at most a fifth to their unneeded time. */
export function isCheckDue(hasCandidates: (group: FleetGroup) => boolean, context: PlanContext): boolean {
  const { fleet, memory, settings, now } = context;
  const groups = fleet.groups.filter((group) => !group.blockers.shrink && hasCandidates(group));
  if (!settings['scale-down-enabled'] || groups.length === 0) return false;
  const shortestWait = Math.min(...groups.map((group) => group.settings['scale-down-unneeded-time']));
  const interval = Math.min(shortestWait / 5, settings['unremovable-node-recheck-timeout']);
  return now - (memory.shrinkCheckedAt ?? 0) >= interval;
}
