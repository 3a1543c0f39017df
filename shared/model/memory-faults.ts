import { MOST_GROUP_SIZE } from './limits.ts';
import { blankMemory, type GroupMemory, type Memory } from './memory.ts';
import type { Finding } from './plan.ts';
import { truncate } from './text.ts';
import { CLOCK_SKEW, DAY, type Instant, LONGEST_DURATION, type Millis } from './time.ts';

const MOST_DAMAGED_TEXT = 20_000;

/** No driver keeps an answer for this long. */
const LONGEST_NOTE = 31 * DAY;

type Numbers = Readonly<Record<string, number | undefined>>;

/** The numbers in one part of the memory, by what bounds them. */
interface Part {
  readonly path: string;
  /** When something happened. */
  readonly events?: Numbers;
  /** When one of Davit's own waits ends. */
  readonly waits?: Numbers;
  readonly expiries?: Numbers;
  /** Times that a schedule or a cloud gave, and that each run reads again. */
  readonly copies?: Numbers;
  readonly sizes?: Numbers;
}

function groupParts(path: string, group: GroupMemory): Part[] {
  const {
    target,
    coming,
    write,
    unanswered,
    backoff,
    reaped,
    owed,
    sleep,
    unhelped,
    learned,
    removalRefused,
    verification,
  } = group;
  const { unfilledSince, askedAt, grewAt, deletedAt, removalFailedAt, interruptedAt, pastFailureAt } = group;
  const events = { unfilledSince, askedAt, grewAt, deletedAt, removalFailedAt, interruptedAt, pastFailureAt };
  return [
    { path, events: { ...events, missedAt: group.missedAt }, sizes: { target, coming, sizedTo: group.sizedTo } },
    { path: `${path}write.`, events: { at: write?.at }, sizes: { from: write?.from, to: write?.to } },
    { path: `${path}unanswered.`, events: { at: unanswered?.at }, sizes: { to: unanswered?.to } },
    { path: `${path}backoff.`, events: { failedAt: backoff?.failedAt }, waits: { until: backoff?.until } },
    { path: `${path}reaped.`, events: { at: reaped?.at } },
    { path: `${path}earlyFailures.`, events: { createdAt: group.earlyFailures?.createdAt } },
    { path: `${path}owed.`, events: { at: owed?.at }, sizes: { size: owed?.size } },
    { path: `${path}sleep.`, copies: { until: sleep?.until }, sizes: { size: sleep?.size } },
    { path: `${path}learned.`, events: { lastJoinedAt: learned?.lastJoinedAt } },
    { path: `${path}removalRefused.`, events: { at: removalRefused?.at }, waits: { until: removalRefused?.until } },
    {
      path: `${path}verification.`,
      events: { at: verification?.at, grewBefore: verification?.grewBefore },
      waits: { keepUntil: verification?.keepUntil },
      sizes: { size: verification?.size },
    },
    { path: `${path}missed.`, events: { joinedAt: group.missed?.joinedAt } },
    { path: `${path}unhelped.`, waits: unhelped },
    { path: `${path}spotShortAt.`, events: Object.fromEntries(group.spotShortAt?.entries() ?? []) },
    ...Object.entries(group.measured ?? {}).map(([size, { joinedAt }]) => ({
      path: `${path}measured.${size}.`,
      events: { joinedAt },
    })),
    ...(group.orders ?? []).map(({ at, count }, index) => ({
      path: `${path}orders.${index}.`,
      events: { at },
      sizes: { count },
    })),
    ...Object.entries(group.offeringBackoffs ?? {}).map(([key, { failedAt, until }]) => ({
      path: `${path}offeringBackoffs.${key}.`,
      events: { failedAt },
      waits: { until },
    })),
  ];
}

function partsOf(memory: Memory): Part[] {
  const { startedAt, shrinkCheckedAt, confirmedAt, workload, consolidation, nothingToSwap } = memory;
  const each = <Entry>(name: string, entries: Record<string, Entry> = {}, read: (entry: Entry) => Omit<Part, 'path'>) =>
    Object.entries(entries).map(([key, entry]) => ({ path: `${name}.${key}.`, ...read(entry) }));
  return [
    { path: '', events: { startedAt, shrinkCheckedAt } },
    { path: 'confirmedAt.', events: { pending: confirmedAt?.pending, running: confirmedAt?.running } },
    { path: 'workload.', events: { since: workload?.since, grewAt: workload?.grewAt } },
    { path: 'consolidation.', events: { at: consolidation?.at } },
    { path: 'nothingToSwap.', events: { at: nothingToSwap?.at } },
    { path: 'plannedUpTo.', events: { at: memory.plannedUpTo?.at } },
    { path: 'resting.', waits: memory.resting },
    { path: 'futureTimes.', events: memory.futureTimes },
    { path: 'spentBudgets.', events: memory.spentBudgets },
    ...Object.entries(memory.groups).flatMap(([name, group]) => groupParts(`groups.${name}.`, group)),
    ...each('sightings', memory.sightings, ({ firstSeenAt, wokeAt, missedAt, createdAt }) => ({
      events: { firstSeenAt, wokeAt, missedAt },
      copies: { createdAt },
    })),
    ...each('drains', memory.drains, ({ advancedAt, emptiedAt }) => ({ events: { advancedAt, emptiedAt } })),
    ...each('gangs', memory.gangs, ({ since, at }) => ({ events: { since, at } })),
    ...each('moves', memory.moves, ({ at, since, perPod }) => ({
      events: { at },
      copies: { since },
      sizes: { perPod },
    })),
    ...each('replacing', memory.replacing, ({ at, bought }) => ({ events: { at }, sizes: bought })),
    ...each('notices', memory.notices, ({ at, dueAt }) => ({ events: { at }, copies: { dueAt } })),
    ...each('notes', memory.notes, ({ expiresAt }) => ({ expiries: { expiresAt } })),
  ];
}

/**
 * Describes the first time or size that Davit cannot have written, such as a write dated next year.
 * `longestWait` is the longest that the settings can make a group or a node wait.
 */
export function absurdityIn(memory: Memory, now: Instant, longestWait: Millis = LONGEST_DURATION): string | undefined {
  // A remembered time may have come from a clock that ran ahead, and is now held against one that runs behind.
  const latest = now + 2 * CLOCK_SKEW;
  const bounds = [
    ['events', latest, 'a time in the future'],
    ['waits', latest + longestWait, 'later than any wait of Davit’s ends'],
    ['expiries', latest + LONGEST_NOTE, 'later than any cached answer expires'],
    ['copies', latest + LONGEST_DURATION, 'no time in milliseconds'],
    ['sizes', MOST_GROUP_SIZE, `above the limit of ${MOST_GROUP_SIZE} VMs`],
  ] as const;
  for (const part of partsOf(memory)) {
    for (const [kind, most, fault] of bounds) {
      for (const [field, value = 0] of Object.entries(part[kind] ?? {})) {
        // The zero time of Go, which some APIs give for "never", lies in the year 1.
        if (value > most || (value < 0 && kind !== 'copies'))
          return `${truncate(part.path + field, 200)} is ${value}, which is ${value < 0 ? 'negative' : fault}.`;
      }
    }
  }
  return undefined;
}

/** A new memory, which keeps the start of the damaged text for a person to look at. */
export const setAside = (text: string, now: Instant): Memory => ({
  ...blankMemory(now),
  damaged: truncate(text, MOST_DAMAGED_TEXT),
});

export const damageFinding = (damage: string): Finding => ({
  severity: 'warning',
  reason: 'MemoryUnreadable',
  message: `The ConfigMap davit-memory was damaged, so all waits start again. Its text is kept under "damaged". ${truncate(damage, 1000)}`,
});
