import type { PodVerdict } from '../model/plan.ts';
import { sumOf } from '../model/sum.ts';

const HELPED: readonly PodVerdict['reason'][] = [
  'FitsExistingNode',
  'TriggeredGrowth',
  'WaitingForNode',
  'WaitingForReplacement',
];

export const isHelped = ({ reason }: PodVerdict): boolean => HELPED.includes(reason);

export const podCount = (verdicts: readonly PodVerdict[]): number => sumOf(verdicts, ({ pods }) => pods.length);

/** Pods that get no node first, and then by number. */
export const neediestFirst = (verdicts: readonly PodVerdict[]): PodVerdict[] =>
  verdicts.toSorted((a, b) => Number(isHelped(a)) - Number(isHelped(b)) || b.pods.length - a.pods.length);

export const stuckCount = (verdicts: readonly PodVerdict[]): number =>
  podCount(verdicts.filter((verdict) => !isHelped(verdict)));
