import type { Finding, GroupSummary, Plan } from '../model/plan.ts';
import { sumOf } from '../model/sum.ts';
import { count, listOf } from '../model/text.ts';

const STATES = [
  ['coming', 'upcoming'],
  ['overdue', 'long unregistered'],
  ['unready', 'unready'],
  ['leaving', 'leaving'],
] as const;

/** A group's VMs that are not ready nodes, such as `2 upcoming`. */
export const groupStates = (summary: GroupSummary): string[] =>
  STATES.filter(([key]) => summary[key] > 0).map(([key, word]) => `${summary[key]} ${word}`);

/** Whatever is out of the ordinary about a group. */
export function groupNotes(summary: GroupSummary): string[] {
  const { managed, backoff, pool } = summary;
  return [
    ...(pool ? [`pool of ${count(pool.offerings, 'offering')}`] : []),
    ...(pool?.backedOff ? [`${pool.backedOff} backed off`] : []),
    ...groupStates(summary),
    ...(managed ? [] : ['not managed']),
    ...(backoff ? [`backed off (${backoff.reason}) until ${backoff.until}`] : []),
  ];
}

/** A pool has limits instead. */
export const boundsOf = ({ minSize, maxSize, pool }: GroupSummary): string =>
  pool ? '-' : `${minSize}..${maxSize ?? '?'}`;

/** How many VMs the plan adds to this pool, or to all. */
export const launchedIn = ({ launch }: Plan, name?: string): number =>
  sumOf(launch, ({ pool, count, repeats }) => (!repeats && (name ?? pool) === pool ? count : 0));

export const gravestFirst = <Each extends Finding<string>>(findings: readonly Each[]): Each[] =>
  (['error', 'warning', 'info'] as const).flatMap((wanted) => findings.filter(({ severity }) => severity === wanted));

/** For a plan that was made as if alone: what a live run would leave to another autoscaler, if anything. */
export function aloneCaveat({ findings }: Plan): string | undefined {
  const groups = new Set(findings.filter(({ reason }) => reason === 'OtherAutoscaler').map(({ group }) => group));
  if (groups.size === 0) return undefined;
  const where = groups.has(undefined) ? '' : ` in ${listOf([...groups].map(String))}`;
  return `This is what Davit would do alone. Another autoscaler is live${where}, so a live run holds back${where && ' there'}.`;
}
