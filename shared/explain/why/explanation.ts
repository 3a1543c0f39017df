import type { Plan, Verdict } from '../../model/plan.ts';
import type { NodeReason } from '../../model/reasons/nodes.ts';
import type { GroupReason } from '../../model/reasons/pods.ts';

/** Where the settings behind an answer came from. */
export interface SettingsOrigin {
  readonly source: 'Deployed' | 'Local' | 'Snapshot' | 'Function';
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
  /** Why none of it is being carried out. */
  readonly caveat?: string;
  readonly settings: SettingsOrigin;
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
