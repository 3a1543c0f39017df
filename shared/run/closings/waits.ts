// What a pending pod waits for, and the words for it.

import type { Outcome, PodVerdict, RunResult } from '../../model/plan.ts';
import type { GroupReason, PodReason } from '../../model/reasons/pods.ts';
import { truncate } from '../../model/text.ts';
import { formatDuration, SECOND } from '../../model/time.ts';

/** Time in which no run looked at the pod. */
export const UNOBSERVED = 'Unobserved';

const LONGEST_OBSTACLE = 300;

type Phase = PodReason | GroupReason | 'Booting' | 'ScaleUpFailed' | typeof UNOBSERVED;

/** Each follows a duration. Any other phase is named by its reason code. */
const WORDS = new Map<string, string>(
  Object.entries({
    Unobserved: 'unseen by Davit',
    Booting: 'booting',
    ScaleUpFailed: 'on a scale-up that did not go through',
    TriggeredGrowth: 'in which Davit would have scaled up',
    WaitingForReplacement: 'for a VM that never joined to be replaced',
    FitsExistingNode: 'for the scheduler to use free room',
    BackedOff: 'backed off',
    AtMaximum: 'at a group’s maximum',
    AtClusterLimit: 'at a cluster limit',
    QuotaExceeded: 'at a quota',
    DoesNotFit: 'with no group that fits',
    NoGroupCanHelp: 'with no group that could help',
    Paused: 'paused',
    Asleep: 'with its group asleep',
    OtherAutoscaler: 'left to another autoscaler',
    WaitingForGang: 'for room for its gang',
    TooYoung: 'too young to scale up for',
    LeftToNextRun: 'for a later run',
  } satisfies Partial<Record<Phase, string>>),
);

export interface Wait {
  readonly phase: string;
  /** The group whose node it waits for. */
  readonly group?: string;
  /** What keeps it from getting a node, with the figures. */
  readonly obstacle?: string;
}

/** The scale-up for these pods that did not go through. A run that planned again is judged by its last try. */
export const unmetGrowth = ({ groups }: PodVerdict, { outcomes }: RunResult): Outcome | undefined =>
  groups
    .map(({ group }) =>
      outcomes.findLast(({ action, subject }) => (action === 'grow' || action === 'launch') && subject === group),
    )
    .find((outcome) => outcome && outcome.status !== 'Done');

const blocked = (phase: Phase, obstacle: string): Wait => ({ phase, obstacle: truncate(obstacle, LONGEST_OBSTACLE) });

export function waitOf(verdict: PodVerdict, result: RunResult): Wait {
  const { reason, message, groups } = verdict;
  const [nearest] = groups;
  switch (reason) {
    case 'TriggeredGrowth': {
      const unmet = unmetGrowth(verdict, result);
      if (unmet) return blocked('ScaleUpFailed', `Group ${unmet.subject} could not be grown: ${unmet.message}`);
      return { phase: result.dryRun ? reason : 'Booting', group: nearest?.group };
    }
    case 'WaitingForNode':
      return { phase: 'Booting', group: nearest?.group };
    case 'WaitingForReplacement':
    case 'FitsExistingNode':
      return { phase: reason, group: nearest?.group };
    case 'NoGroupCanHelp':
      return blocked((nearest ?? verdict).reason, (nearest ?? verdict).message);
    default:
      return blocked(reason, message);
  }
}

export const describeSeconds = (seconds: number): string => formatDuration(seconds * SECOND);

/** Such as `6m backed off, 3m booting`. */
export const describePhases = (phases: readonly (readonly [string, number])[]): string =>
  phases
    .map(([phase, seconds]) => `${describeSeconds(seconds)} ${WORDS.get(phase) ?? `held up by ${phase}`}`)
    .join(', ');
