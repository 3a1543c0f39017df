import type { Closing } from './closing.ts';
import type { Memory } from './memory.ts';
import type { Notice } from './notice.ts';
import type { Outcome, Plan, Role } from './plan.ts';
import type { WrittenSettings } from './settings/settings.ts';
import type { Snapshot } from './snapshot.ts';
import type { Instant } from './time.ts';

/** One thing that a run did, or one verdict that changed. */
export interface HistoryEntry {
  /** As `davit why` takes it, such as `node/NAME`, `pod/NAMESPACE/NAME` or `group/NAME`; or `vm/PROVIDER_ID`, or `cluster`. */
  readonly subject: string;
  /** The other pods or nodes that share the entry, named in the same way. */
  readonly others?: readonly string[];
  /** `difference`: in a trial, another autoscaler acted where Davit would not have, or the other way round. */
  readonly kind: 'action' | 'verdict' | 'finding' | 'closing' | 'difference';
  readonly reason: string;
  readonly message: string;
  readonly group?: string;
  readonly action?: Outcome['action'];
  /** Absent from a dry run's action, which was only planned. */
  readonly status?: Outcome['status'];
  readonly closing?: Closing;
}

/** The cluster as a run found it. */
export interface Totals {
  readonly nodes: number;
  readonly pendingPods: number;
  readonly cost?: Pick<NonNullable<Plan['cost']>, 'currency' | 'hourly' | 'afterPlan' | 'unpricedNodes'>;
}

/** The small part of a record, which is enough to list a run and to chart it. */
export interface RunSummary {
  readonly runId: string;
  /** RFC 3339. */
  readonly at: string;
  readonly role: Role;
  readonly dryRun: boolean;
  /** Of the Davit that ran. */
  readonly davitVersion: string;
  /** Of the scaler: the `at` of the last run before it that left a record. It shows when a record has been lost. */
  readonly previousRecordAt?: string;
  readonly totals: Totals;
  readonly entries: readonly HistoryEntry[];
}

/** One plan, with all that it was made from. */
export interface RecordedPlan {
  readonly snapshot: Snapshot;
  /** As the planner found it. */
  readonly memory: Memory;
  readonly now: Instant;
  readonly notices?: readonly Notice[];
  readonly plan: Plan;
}

export interface RunRecord {
  readonly summary: RunSummary;
  /** Without secrets. */
  readonly settings: WrittenSettings;
  /** In the order that they were made. There are several only where a launch came short and the run planned again. */
  readonly plans: readonly [RecordedPlan, ...RecordedPlan[]];
  readonly outcomes: readonly Outcome[];
}
