import { describeTaint } from '../../model/node.ts';
import type { GroupSummary, Plan, PodVerdict } from '../../model/plan.ts';
import { count, listOf } from '../../model/text.ts';
import { INSTANCE_TYPE_LABEL, ZONE_LABEL } from '../../model/well-known.ts';
import type { FleetGroup } from '../../planning/state/fleet.ts';
import { withoutFutureTimes } from '../../planning/state/future-times.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { survey } from '../../planning/state/survey.ts';
import { expectedZone } from '../../planning/state/zones.ts';
import { describeGroupBlocker, describeZones } from '../../planning/verdicts/groups.ts';
import { describeChoices, describeResize } from '../../planning/verdicts/growth.ts';
import { rate } from '../cost/money.ts';
import { neediestFirst } from '../pending.ts';
import { groupStates } from '../summary.ts';
import { type Answer, NOTHING } from './explanation.ts';
import { describeResources } from './figures.ts';
import { poolFacts } from './pool.ts';
import { resolve, type Subject } from './subject.ts';

function changesOf(name: string, plan: Plan): string[] {
  const own = <Entry extends { group: string }>(entries: readonly Entry[]): Entry[] =>
    entries.filter(({ group }) => group === name);
  const [removed, reaped] = [own(plan.remove).length, own(plan.reap).length];
  return [
    ...own(plan.grow).map((resize) => `grows ${describeResize(resize)}`),
    ...plan.launch
      .filter(({ pool }) => pool === name)
      .map((launch) => `launches ${count(launch.count, 'VM')} (${describeChoices(launch)})`),
    ...own(plan.withdraw).map(({ from, to }) => `is lowered from ${from} to ${to}`),
    ...(removed > 0 ? [`loses ${count(removed, 'node')}`] : []),
    ...(reaped > 0 ? [`has ${count(reaped, 'VM')} reaped`] : []),
  ];
}

function standstill({ blockers }: FleetGroup, { targetSize, maxSize, backoff }: GroupSummary): string {
  const stays = `stays at ${targetSize}`;
  if (blockers.grow) return `${stays}, and Davit may not ${blockers.shrink ? 'change' : 'grow'} it`;
  if (backoff) return `${stays}, and is backed off until ${backoff.until}`;
  if (maxSize !== undefined && targetSize >= maxSize) return `${stays}, and is at its maximum`;
  return blockers.shrink ? `${stays}, and Davit may not shrink it` : stays;
}

function shapeOf({ template, memory }: FleetGroup): string {
  if (!template) return 'What a new node would offer is not known.';
  const { labels, taints, allocatable } = template;
  const where = [labels[INSTANCE_TYPE_LABEL], labels[ZONE_LABEL]].filter(Boolean).join(' in ');
  const tainted = taints.length > 0 ? `, and is tainted ${listOf(taints.map(describeTaint))}` : '';
  const taught = memory.learned?.taughtBy ? ` Davit learned this from ${listOf(memory.learned.taughtBy)}.` : '';
  return `A new node${where && ` (${where})`} offers ${describeResources(allocatable)}${tainted}.${taught}`;
}

function factsOf(group: FleetGroup, summary: GroupSummary): string[] {
  const { targetSize, minSize, maxSize, ready, hourlyPrice } = summary;
  if (summary.pool) return poolFacts(group, summary);
  const bounds = maxSize === undefined ? `at least ${minSize}, with no known maximum` : `within ${minSize}..${maxSize}`;
  const priced = (price: number): string => `One node costs ${rate(price)}, and the group ${rate(price * targetSize)}.`;
  return [
    `Its target is ${targetSize}, ${bounds}: ${[`${ready} ready`, ...groupStates(summary)].join(', ')}.`,
    shapeOf(group),
    ...(group.offerings
      ? [`Davit chooses the zone of each new VM, among ${listOf(group.zones.map(({ name }) => name))}.`]
      : []),
    ...(group.zones.length > 1 && !group.offerings
      ? [describeZones(group.name, group.zones, expectedZone(group.zones, group.unzoned)?.name)]
      : []),
    ...(hourlyPrice === undefined ? [] : [priced(hourlyPrice)]),
  ];
}

/** Pending pods, each with what this group alone says to them. */
function podsAsking(name: string, { pods }: Plan): PodVerdict[] {
  const narrowed = pods.map((verdict) => ({
    ...verdict,
    groups: verdict.groups.filter(({ group }) => group === name),
  }));
  return neediestFirst(narrowed.filter(({ groups }) => groups.length > 0));
}

export function explainGroup(subject: Subject, input: PlanInput, plan: Plan): Answer {
  const { groups, unreadable } = survey(withoutFutureTimes(input).input);
  const name = resolve(
    subject,
    [...groups, ...unreadable].map((each) => each.name),
  );
  const group = groups.find((each) => each.name === name);
  const summary = plan.groups.find((each) => each.group === name);
  const found = { ...NOTHING, subject: `group/${name}`, findings: plan.findings.filter((each) => each.group === name) };
  if (!group || !summary) {
    return { ...found, conclusion: `Group ${name} could not be read, and is left alone.`, reason: 'GroupUnreadable' };
  }
  const given = Object.values(group.blockers).flatMap((blocker) =>
    blocker ? describeGroupBlocker(blocker, group.cloud) : [],
  );
  const bars = [...new Map(given.map((bar) => [bar.message, bar])).values()];
  return {
    ...found,
    conclusion: `${summary.pool ? 'Pool' : 'Group'} ${name} ${listOf(changesOf(name, plan)) || standstill(group, summary)}.`,
    reason: bars[0]?.reason ?? (summary.backoff && 'BackedOff'),
    until: bars[0] ? bars[0].until : summary.backoff?.until,
    facts: factsOf(group, summary),
    bars,
    pods: podsAsking(name, plan),
    nodes: plan.nodes.filter((verdict) => verdict.group === name),
    instances: plan.instances.filter((verdict) => verdict.group === name),
    groups: [summary],
  };
}
