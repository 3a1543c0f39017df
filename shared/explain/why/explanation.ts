import type { Plan, Verdict } from '../../model/plan.ts';
import type { NodeReason } from '../../model/reasons/nodes.ts';
import type { GroupReason } from '../../model/reasons/pods.ts';
import type { PastEntry } from '../history/entries.ts';

/** Where the settings behind an answer came from. */
export interface SettingsOrigin {
  readonly source: 'Deployed' | 'Local' | 'Snapshot' | 'Function' | 'Record';
  readonly message: string;
}

/** Some of the subject's pods, on one node. */
export interface Placement {
  readonly node: string;
  readonly pods: readonly string[];
  /** What about these very pods keeps the node from being removed. */
  readonly blockers: readonly Verdict<NodeReason>[];
}

/** The lists are the plan's, cut down to what concerns the subject. */
export interface Answer extends Pick<Plan, 'pods' | 'gangs' | 'nodes' | 'instances' | 'groups' | 'findings'> {
  /** Such as `pod/shop/api-0`. */
  readonly subject: string;
  readonly conclusion: string;
  /** The code that decided, where one did. */
  readonly reason?: string;
  readonly until?: string;
  /** Sentences with the subject's figures. */
  readonly facts: readonly string[];
  readonly placements: readonly Placement[];
  /** What forbids changing a group. */
  readonly bars: readonly Verdict<GroupReason>[];
}

export interface Explanation extends Answer {
  readonly apiVersion: 'davit/v1';
  readonly kind: 'Explanation';
  readonly now: string;
  /** Why none of it is being carried out, or what limits an answer from the history. */
  readonly caveat?: string;
  readonly settings: SettingsOrigin;
  /** The run whose record gave the answer. */
  readonly recorded?: { readonly runId: string; readonly at: string; readonly davitVersion: string };
  /** Set for a subject that is gone. The facts and verdicts are then those of the last run that saw it. */
  readonly gone?: { readonly lastConclusion?: string };
  /** What that run did about the subject, the last entries of one that is gone, or a running pod's closed spell. */
  readonly history?: readonly PastEntry[];
}

export const NOTHING: Omit<Answer, 'subject' | 'conclusion'> = {
  facts: [],
  pods: [],
  gangs: [],
  placements: [],
  nodes: [],
  instances: [],
  groups: [],
  bars: [],
  findings: [],
};
