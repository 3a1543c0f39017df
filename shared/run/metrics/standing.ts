// The figures that the status ConfigMap and the last log line give, so that the metrics agree with both.

import { clusterStatus, type Health } from '../report/cluster-status.ts';
import type { FinishedRun } from '../report/finished-run.ts';
import { summaryLine } from '../report/summary.ts';

interface Part {
  readonly isHealthy: boolean;
  /** By Cluster Autoscaler's states. */
  readonly nodes: Readonly<Record<string, number>>;
}

export interface Standing {
  readonly cluster: Part;
  /** The managed ones. */
  readonly groups: readonly (Part & {
    readonly name: string;
    readonly minSize: number;
    readonly maxSize?: number;
    readonly target: number;
    readonly backoff?: string;
  })[];
  readonly pendingPods?: number;
  readonly oldestPendingSeconds?: number;
  readonly heldBack?: number;
}

function partOf({ status, nodeCounts: { registered, longUnregistered, unregistered } }: Health): Part {
  const { ready, notStarted, unready } = registered;
  return {
    isHealthy: status === 'Healthy',
    nodes: { ready, unready: unready.total, notStarted, longUnregistered, unregistered },
  };
}

export function standingOf(run: FinishedRun): Standing {
  const untimed = (_path: string, status: string) => ({ status, lastProbeTime: '', lastTransitionTime: '' });
  const { clusterWide, nodeGroups } = clusterStatus(run, untimed);
  const { metrics } = summaryLine(run, 0);
  return {
    cluster: partOf(clusterWide.health),
    groups: nodeGroups.map(({ name, health, scaleUp }) => ({
      ...partOf(health),
      name,
      minSize: health.minSize,
      maxSize: health.maxSize,
      target: health.cloudProviderTarget,
      backoff: scaleUp.backoffInfo?.errorCode,
    })),
    pendingPods: metrics?.PendingPods,
    oldestPendingSeconds: metrics?.OldestPendingSeconds,
    heldBack: metrics?.HeldBack,
  };
}
