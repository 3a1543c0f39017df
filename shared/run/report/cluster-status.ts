import type { GroupSummary, NodeVerdict } from '../../model/plan.ts';
import { sumOf } from '../../model/sum.ts';
import { harmless } from '../../model/text.ts';
import { addedNodes, type FinishedRun } from './finished-run.ts';

interface TimedStatus {
  readonly status: string;
  readonly lastProbeTime: string;
  readonly lastTransitionTime: string;
}

/** Gives the condition at `path` this status, with the time since which it has had it. */
export type Condition = (path: string, status: string) => TimedStatus;

interface NodeCounts {
  readonly registered: {
    readonly total: number;
    readonly ready: number;
    readonly notStarted: number;
    readonly beingDeleted: number;
    readonly unready: { readonly total: number };
  };
  readonly longUnregistered: number;
  readonly unregistered: number;
}

export type Health = TimedStatus & { readonly nodeCounts: NodeCounts };
type ScaleDown = TimedStatus & { readonly candidates: number };

interface GroupStatus {
  readonly name: string;
  readonly health: Health & { cloudProviderTarget: number; minSize: number; maxSize?: number };
  readonly scaleUp: TimedStatus & { backoffInfo?: { errorCode: string; errorMessage: string } };
  readonly scaleDown: ScaleDown;
}

interface ClusterStatus {
  readonly time: string;
  readonly autoscalerStatus: 'Running';
  readonly message?: string;
  readonly clusterWide: { readonly health: Health; readonly scaleUp: TimedStatus; readonly scaleDown: ScaleDown };
  readonly nodeGroups: readonly GroupStatus[];
}

function nodeCounts(nodes: readonly NodeVerdict[], groups: readonly GroupSummary[], unready: number): NodeCounts {
  const having = (...reasons: NodeVerdict['reason'][]): number =>
    nodes.filter(({ reason }) => reasons.includes(reason)).length;
  const sum = (field: 'coming' | 'overdue' | 'leaving'): number => sumOf(groups, (group) => group[field]);
  const [notStarted, beingDeleted] = [having('Starting'), sum('leaving')];
  const notReady = unready + having('NeverReady');
  return {
    registered: {
      total: nodes.length,
      ready: Math.max(0, nodes.length - notStarted - beingDeleted - notReady),
      notStarted,
      beingDeleted,
      unready: { total: notReady },
    },
    longUnregistered: sum('overdue') - having('NeverReady'),
    unregistered: Math.max(0, sum('coming') - notStarted),
  };
}

function scaleDownOf(path: string, nodes: readonly NodeVerdict[], condition: Condition): ScaleDown {
  const candidates = nodes.filter(({ state }) => state === 'unneeded').length;
  return { ...condition(`${path}/scaleDown`, candidates > 0 ? 'CandidatesPresent' : 'NoCandidates'), candidates };
}

function groupStatus(
  summary: GroupSummary,
  nodes: readonly NodeVerdict[],
  grownTo: number | undefined,
  condition: Condition,
): GroupStatus {
  const { group: name, targetSize, minSize, maxSize, backoff, coming, overdue, unready, ready } = summary;
  const growth = grownTo !== undefined || coming > 0 ? 'InProgress' : 'NoActivity';
  return {
    name,
    health: {
      ...condition(`${name}/health`, overdue + unready > ready ? 'Unhealthy' : 'Healthy'),
      nodeCounts: nodeCounts(nodes, [summary], unready),
      cloudProviderTarget: grownTo ?? targetSize,
      minSize,
      maxSize,
    },
    scaleUp: {
      ...condition(`${name}/scaleUp`, backoff ? 'Backoff' : growth),
      backoffInfo: backoff && { errorCode: backoff.reason, errorMessage: harmless(backoff.message) },
    },
    scaleDown: scaleDownOf(name, nodes, condition),
  };
}

/** The cluster and its groups in the layout of Cluster Autoscaler's status. */
export function clusterStatus({ result, now }: FinishedRun, condition: Condition): ClusterStatus {
  const managed = result.groups.filter((group) => group.managed);
  const added = addedNodes(result);
  const nodesOf = Map.groupBy(result.nodes, ({ group }) => group);
  const trouble = result.findings.find(({ severity }) => severity !== 'info');
  const isUnhealthy = result.findings.some(({ reason }) => reason === 'ClusterUnhealthy');
  return {
    time: `${new Date(now).toISOString().replace('T', ' ').slice(0, -1)} +0000 UTC`,
    autoscalerStatus: 'Running',
    message: trouble && harmless(trouble.message),
    clusterWide: {
      health: {
        ...condition('/health', isUnhealthy ? 'Unhealthy' : 'Healthy'),
        nodeCounts: nodeCounts(
          result.nodes,
          result.groups,
          sumOf(result.groups, ({ unready }) => unready),
        ),
      },
      scaleUp: condition(
        '/scaleUp',
        added.size > 0 || managed.some(({ coming }) => coming > 0) ? 'InProgress' : 'NoActivity',
      ),
      scaleDown: scaleDownOf('', result.nodes, condition),
    },
    nodeGroups: managed.map((summary) => {
      const grownTo = added.has(summary.group) ? summary.targetSize + (added.get(summary.group) ?? 0) : undefined;
      return groupStatus(summary, nodesOf.get(summary.group) ?? [], grownTo, condition);
    }),
  };
}
