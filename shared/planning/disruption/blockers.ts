import type { Node } from '../../model/node.ts';
import type { Verdict } from '../../model/plan.ts';
import type { Pod } from '../../model/pod.ts';
import type { NodeReason } from '../../model/reasons/nodes.ts';
import type { SettingName } from '../../model/settings/settings.ts';
import type { DisruptionBudget, Undecodable } from '../../model/snapshot.ts';
import type { Millis } from '../../model/time.ts';
import type { Misfit, Obstacle } from '../../scheduling/types.ts';
import type { GrowthBlocker } from '../provision/limits.ts';
import type { Unplaced } from '../provision/misses.ts';
import type { Utilization } from '../simulation/utilization.ts';
import type { Blocker, NoFacts } from '../state/blocker.ts';
import type { FleetGroup } from '../state/fleet.ts';
import type { GroupBlocker } from '../state/group-blockers.ts';
import type { ClusterTotal } from '../state/totals.ts';
import type { Evictions } from './surge.ts';

/** Why a method wants a node gone. Each method words its own, and nothing reads it. */
export type Cause = Verdict<NodeReason>;

/** Why no replacement can be bought. */
export type Shortfall = Unplaced['blocker'] | Blocker<{ NoStepsLeft: NoFacts; CannotGrow: { blocker: GrowthBlocker } }>;

/** Why a pod may not be evicted. */
export type EvictionBlocker = { readonly pod: Pod } & Blocker<{
  PodNotSafeToEvict: { annotation: string };
  PodWithoutController: NoFacts;
  TooFewReplicas: { replicas: number };
  SystemPod: NoFacts;
  PodHasLocalStorage: { volumes: readonly string[] };
  HasResourceClaims: { obstacle: Obstacle };
  BudgetsOverlap: { budgets: readonly DisruptionBudget[] };
  UndecodableBudget: { budget: string };
  BudgetSpent: { budget: DisruptionBudget; isRecovering: boolean };
  PodComesBack: NoFacts;
  CannotSurge: NoFacts;
  GangMember: { gang: string };
  LongRunningJob: { ranFor: Millis };
  PodStillTerminating: { annotation?: string };
}>;

/** Something that keeps a node, for now or for good. For a node that is going, the step that it is at. */
export type NodeBlocker =
  | GroupBlocker
  | EvictionBlocker
  | Blocker<{
      NoGroup: { node: Node };
      VmGone: { state: 'Gone' | 'Parked' | 'Stopping'; node: Node };
      SharedVm: { node: Node; others: readonly string[] };
      Starting: NoFacts;
      NeverReady: NoFacts;
      NotChecked: { lacks: 'RunningPods' | 'StepsForPendingPods' | 'Steps' };
      ScaleDownDisabled: { setting: SettingName };
      ClusterUnhealthy: { unready: number; nodes: number };
      Protected: { annotation: string };
      RemovalRefused: { group: string; refusal: string };
      OddObject: { object: Undecodable };
      Utilized: Utilization & { setting: SettingName; threshold: number };
      WantedByPendingPods: { pods: readonly Pod[] };
      HoldsHeadroom: { spareOf?: FleetGroup };
      AtMinimum: { group: FleetGroup; size: number; uncounted: number; othersGo: boolean };
      AtClusterMinimum: { total: ClusterTotal; left: number };
      RecheckTimeout: NoFacts;
      BudgetOutnumbered: { budget: DisruptionBudget; left: number; pods: number };
      PodCannotBeJudged: { pod: Pod; obstacle: Obstacle };
      NoRoomElsewhere: { pod: Pod; others: number; nearest?: { node: string; misfit: Misfit }; surges?: boolean };
      DrainWouldStall: { budget: DisruptionBudget; pod: Pod };
      ReplicasWouldPileUp: { pod: Pod; topologyKey: string };
      TakesMovedPods: { from: string; wasBought?: boolean };
      NoReplacement: { shortfall: Shortfall };
      UnhealthyWaiting: { isNew: boolean };
      RepairStopped: { unhealthy: number; nodes: number; group?: string };
      DrainTakenBack: NoFacts;
      GrowthComesFirst: NoFacts;
      GangComesFirst: { pod: Pod; node: string };
      OneAtATime: NoFacts;
      UnneededWaiting: { waited: Millis; time: Millis; setting: string };
      MovedLately: { pod: Pod };
      LastRoom: { pod: Pod };
      WouldKeepNodes: { nodes: readonly string[]; wereMoved: boolean };
      UnreadyWaiting: { waited: Millis; time: Millis };
      CoolingDown: { group: string; after: 'add' | 'delete' | 'failure' };
      BeingVerified: { group: string };
      MemoryIsNew: NoFacts;
      QuietHours: NoFacts;
      WaitingForTurn: { limit: SettingName; busy: number };
      Chosen: { cause: Cause };
      WaitingForCapacity: { groups: readonly string[] };
      Draining: {
        cause?: Cause;
        evictions: Evictions;
        /** How many volumes a drained node waits for. */
        volumes: number;
        left: number;
        terminating: number;
        /** How many pods wait for others to find their nodes first. */
        deferred: number;
        held?: EvictionBlocker;
        hasBegun: boolean;
      };
      DrainTimedOut: { stalled: Millis; limit: Millis; pods: readonly Pod[] };
      Deleting: { step: 'Due' | 'Sent' | 'InDoubt' };
      PodLanded: { pod: Pod };
    }>;
