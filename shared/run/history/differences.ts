// Where a trial and the autoscaler beside it part ways.

import type { Trial, Wish } from '../../history/trial.ts';
import type { HistoryEntry } from '../../model/history.ts';
import { countsTowardTarget, instanceKey, type NodeGroup, unfilledOf } from '../../model/node-group.ts';
import type { NodeVerdict, Plan } from '../../model/plan.ts';
import { count, listOf, money, sentences } from '../../model/text.ts';
import { formatDuration, formatInstant, type Instant, MINUTE, type Millis } from '../../model/time.ts';
import { plan as planFrom } from '../../planning/plan.ts';
import { isLeaving } from '../../planning/state/health.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { podSentence } from '../report/sentences.ts';
import { earlierOf, marksAfter } from './trial.ts';

/** The other autoscaler gets this long to do the same, as its timers did not start with Davit's. */
const GROWTH_LEEWAY = 3 * MINUTE;
const REMOVAL_LEEWAY = 15 * MINUTE;
/** After a longer gap, what changed cannot be held against the last verdicts. */
const LONGEST_GAP = 10 * MINUTE;

/** No removal of a trial ever ends, so the nodes behind it would wait for their turn for ever. */
const AS_GOOD_AS_REMOVED: readonly NodeVerdict['reason'][] = ['WaitingForTurn', 'Replacing'];

const difference = (subject: string, group: string | undefined, reason: string, message: string): HistoryEntry => ({
  subject,
  kind: 'difference',
  reason,
  message,
  group,
});

/** Returns the wish as it is to be kept, and calls `tell` once when it has lasted for `leeway`. */
function renew(wish: Wish | undefined, now: Instant, leeway: Millis, tell: (since: string) => void): Wish {
  const { since = now, isTold = false } = wish ?? {};
  if (isTold || now - since < leeway) return { since, isTold };
  tell(`${formatInstant(since)}, ${formatDuration(now - since)} ago`);
  return { since, isTold: true };
}

function compareNodes({ snapshot, now }: PlanInput, plan: Plan, trial: Trial, found: HistoryEntry[]): Trial['nodes'] {
  const verdicts = new Map(plan.nodes.map((verdict) => [verdict.node, verdict]));
  const removed = new Set(plan.remove.map(({ node }) => node));
  const managed = new Set(plan.groups.filter((group) => group.managed).map(({ group }) => group));
  const markOf = marksAfter(plan, trial, now);
  const staying = snapshot.nodes.filter((node) => !isLeaving(node));

  const there = new Set([...staying.map(({ name }) => name), ...snapshot.undecodable.map(({ node }) => node)]);
  for (const [name, { kept }] of Object.entries(trial.nodes)) {
    if (!kept || there.has(name)) continue;
    const message = `Something else is removing node ${name}, or has. Davit would have kept it: ${kept.message}`;
    found.push(difference(`node/${name}`, kept.group, 'WouldHaveKept', message));
  }

  const nodes = staying.map((node): [string, Trial['nodes'][string]] => {
    const { name, uid, ready } = node;
    const { group, state, reason = 'NotChecked', message = '', cause, hourlyCost } = verdicts.get(name) ?? {};
    const isKept = ready && state === 'needed' && reason !== 'NotChecked' && group !== undefined && managed.has(group);
    const tell = (since: string): void => {
      const price = hourlyCost !== undefined && `It costs ${money(hourlyCost)} ${plan.cost?.currency} an hour.`;
      const said = sentences(
        `Davit would have removed node ${name} from ${since}, and nothing else has.`,
        cause?.message,
        message,
        price,
      );
      found.push(difference(`node/${name}`, group, 'WouldHaveRemoved', said));
    };
    const goes = removed.has(name) || AS_GOOD_AS_REMOVED.includes(reason);
    const earlier = earlierOf(node, trial).removal;
    // A pause, such as the delay after a scale-up, does not make the same node news again.
    const removal = goes ? renew(earlier, now, REMOVAL_LEEWAY, tell) : state === 'unneeded' ? earlier : undefined;
    return [name, { uid, unneededSince: markOf(node), kept: isKept ? { group, message } : undefined, removal }];
  });
  return Object.fromEntries(nodes);
}

type Additions = ReadonlyMap<string, number>;

function additionsOf({ grow, launch }: Plan): Additions {
  const added = new Map(grow.map(({ group, from, to }) => [group, to - from]));
  for (const { pool, count: vms } of launch) added.set(pool, (added.get(pool) ?? 0) + vms);
  return added;
}

function describeAdditions(added: Additions, { groups, cost }: Plan): string {
  const prices = [...added].map(
    ([name, vms]) => vms * (groups.find(({ group }) => group === name)?.hourlyPrice ?? Number.NaN),
  );
  const hourly = prices.reduce((sum, price) => sum + price, 0);
  const price = hourly > 0 ? `, for ${money(hourly)} ${cost?.currency} an hour` : '';
  return `${listOf([...added].map(([name, vms]) => `${count(vms, 'node')} to ${name}`)) || 'nothing'}${price}`;
}

/** The group before its target rose by `rise`. Nothing if the new VMs have joined, as their pods then no longer wait. */
function beforeRise(group: NodeGroup, rise: number, joined: ReadonlySet<string>): NodeGroup | undefined {
  const launched = Math.max(0, rise - unfilledOf(group));
  const newest = group.instances
    .filter((vm) => countsTowardTarget(vm) && !joined.has(instanceKey(vm.providerID)))
    .sort((a, b) => (b.createdAt ?? Number.MAX_VALUE) - (a.createdAt ?? Number.MAX_VALUE))
    .slice(0, launched);
  if (newest.length < launched) return undefined;
  const instances = group.instances.filter((vm) => !newest.includes(vm));
  return { ...group, targetSize: group.targetSize - rise, instances };
}

/** The other autoscaler is quicker than the schedule. So this plans once more, as if its new VMs had not been asked for. */
function compareScaleUp(input: PlanInput, trial: Trial): HistoryEntry[] {
  const { snapshot } = input;
  const joined = new Set(snapshot.nodes.map(({ providerID = '' }) => instanceKey(providerID)));
  const rises = snapshot.groups.flatMap(({ name, managed, targetSize }): [string, number][] => {
    const rise = targetSize - (trial.groups[name]?.target ?? targetSize);
    return managed && rise > 0 ? [[name, rise]] : [];
  });
  const theirs: Additions = new Map(rises);
  const [first] = theirs.keys();
  const groups = snapshot.groups.flatMap((group) => beforeRise(group, theirs.get(group.name) ?? 0, joined) ?? []);
  if (first === undefined || groups.length < snapshot.groups.length) return [];

  const { plan } = planFrom({ ...input, snapshot: { ...snapshot, groups } });
  const own = additionsOf(plan);
  if (own.size === theirs.size && [...own].every(([name, vms]) => theirs.get(name) === vms)) return [];
  const [pods] = plan.pods;
  const message = sentences(
    `Something else added ${describeAdditions(theirs, plan)}. Davit would have added ${describeAdditions(own, plan)}.`,
    pods ? `${listOf(pods.pods, 3)}: ${podSentence(pods)}` : own.size === 0 && 'It saw no pod that waits for a node.',
  );
  const others = [...new Set([...theirs.keys(), ...own.keys()])].slice(1).map((name) => `group/${name}`);
  const entry = difference(`group/${first}`, first, 'WouldHaveScaledUpOtherwise', message);
  return [others.length > 0 ? { ...entry, others } : entry];
}

function compareGroups({ snapshot, now }: PlanInput, plan: Plan, trial: Trial, found: HistoryEntry[]): Trial['groups'] {
  const wanted = additionsOf(plan);
  const groups = snapshot.groups.map(({ name, targetSize }): [string, Trial['groups'][string]] => {
    const vms = wanted.get(name);
    const tell = (since: string): void => {
      const pods = plan.pods.find(
        ({ reason, groups }) => reason === 'TriggeredGrowth' && groups.some(({ group }) => group === name),
      );
      const message = sentences(
        `Davit would have added ${describeAdditions(new Map([[name, vms ?? 0]]), plan)}, from ${since}, and nothing else has.`,
        pods && `${listOf(pods.pods, 3)}: ${podSentence(pods)}`,
      );
      found.push(difference(`group/${name}`, name, 'WouldHaveScaledUp', message));
    };
    const earlier = trial.groups[name];
    // After a gap, the pods that wait may be others that have only just come.
    const wish = earlier?.target === targetSize && now - trial.at <= LONGEST_GAP ? earlier.growth : undefined;
    return [name, { target: targetSize, growth: vms ? renew(wish, now, GROWTH_LEEWAY, tell) : undefined }];
  });
  return Object.fromEntries(groups);
}

export interface Comparison extends Pick<Trial, 'nodes' | 'groups'> {
  /** Those that are new. */
  readonly differences: readonly HistoryEntry[];
}

export function compare(input: PlanInput, plan: Plan, trial: Trial): Comparison {
  const found: HistoryEntry[] = [];
  const [nodes, groups] = [compareNodes(input, plan, trial, found), compareGroups(input, plan, trial, found)];
  if (input.now - trial.at <= LONGEST_GAP)
    return { nodes, groups, differences: [...found, ...compareScaleUp(input, trial)] };
  return { nodes, groups, differences: found.filter(({ reason }) => reason !== 'WouldHaveKept') };
}
