// A new group saves only as nodes are bought. So its figure compares two clusters that both buy their nodes anew.

import type { PoolOffering } from '../../model/offering.ts';
import { count, listOf, money, sentences } from '../../model/text.ts';
import type { NodeBlocker } from '../../planning/disruption/blockers.ts';
import { isLiftedByBuying } from '../../planning/disruption/replacements.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { difference } from '../cost/money.ts';
import { stuckCount } from '../pending.ts';
import { withoutNodes } from '../what-if/without.ts';
import { type Advice, type Advised, monthlyAmount } from './advice.ts';
import type { Baseline } from './baseline.ts';
import { creationOf } from './commands.ts';
import { withSettings } from './lifts.ts';
import { type NewGroup, newGroups } from './new-groups.ts';
import { sampleOf } from './sample.ts';
import { isSound, type Settled, type Settler, type Stage } from './settle.ts';

const MOST_GROUPS = 6;
/** The candidates that are tried one by one, and the nodes whose pods they are tried on. */
const SHORTLIST = 24;
const SAMPLE = 100;
/** Packing is not exact, so a smaller share of the cost may be chance. */
const LEAST_SHARE = 0.005;

const NEEDS_ROOM: readonly NodeBlocker['kind'][] = [
  'NoRoomElsewhere',
  'TakesMovedPods',
  'ReplicasWouldPileUp',
  'NotChecked',
];

/** The cluster without the nodes that could be replaced, and with their pods pending. Groups keep their minimums. */
function emptied({ input, workings }: Stage): PlanInput {
  const replaceable = workings.disruptions.decisions.filter(
    ({ member: { group, health }, blockers }) =>
      group?.managed &&
      group.hourlyPrice !== undefined &&
      !group.cloud.isPool &&
      health === 'ready' &&
      blockers.every(
        (each) => (isLiftedByBuying(each) && each.kind !== 'AtClusterMinimum') || NEEDS_ROOM.includes(each.kind),
      ),
  );
  const names = [...Map.groupBy(replaceable, ({ member }) => member.group)].flatMap(([group, own]) =>
    own.slice(0, group && Math.max(0, group.target - group.minimum.size)).map(({ member }) => member.node.name),
  );
  return withSettings(withoutNodes(input, new Set(names)), { consolidate: false, 'scale-up-from-zero': true });
}

const withGroups = (input: PlanInput, added: readonly NewGroup[]): PlanInput => ({
  ...input,
  snapshot: { ...input.snapshot, groups: [...input.snapshot.groups, ...added.map(({ group }) => group)] },
});

/** What plans with all the candidates spend most on. Each goes without those before, which finds the runners-up. */
function shortlistOf(candidates: readonly NewGroup[], empty: PlanInput, settler: Settler): NewGroup[] {
  const listed: NewGroup[] = [];
  while (listed.length < SHORTLIST) {
    const open = candidates.filter((each) => !listed.includes(each));
    const bought = new Map(settler.plan(withGroups(empty, open))?.plan.grow.map(({ group, to }) => [group, to]));
    const spendOn = ({ group }: NewGroup): number => (bought.get(group.name) ?? 0) * group.hourlyPrice;
    const used = open.filter((each) => spendOn(each) > 0).sort((a, b) => spendOn(b) - spendOn(a));
    if (used.length === 0) break;
    listed.push(...used.slice(0, MOST_GROUPS));
  }
  return listed;
}

/** Adds the group that saves the most beside those chosen, for as long as one saves. */
function chooseGreedily(candidates: readonly NewGroup[], empty: PlanInput, settler: Settler): NewGroup[] {
  const plain = settler.plan(empty);
  if (!plain) return [];
  const costWith = (added: readonly NewGroup[]): number => {
    const { plan } = settler.plan(withGroups(empty, added)) ?? {};
    const isWhole = plan?.cost && stuckCount(plan.pods) <= stuckCount(plain.plan.pods);
    return isWhole ? plan.cost.afterPlan : Number.POSITIVE_INFINITY;
  };
  const chosen: NewGroup[] = [];
  let open = shortlistOf(candidates, empty, settler);
  let cost = plain.plan.cost?.afterPlan ?? 0;
  while (chosen.length < MOST_GROUPS) {
    const [best, ...others] = open
      .map((added) => ({ added, cost: costWith([...chosen, added]) }))
      .filter((each) => each.cost < cost)
      .sort((a, b) => a.cost - b.cost);
    if (!best) break;
    chosen.push(best.added);
    cost = best.cost;
    open = others.map(({ added }) => added);
  }
  return chosen;
}

interface Gain {
  readonly added: NewGroup;
  readonly saving: number;
  readonly nodes: number;
  /** The groups that were added before it. */
  readonly beside: readonly NewGroup[];
}

/** What each adds to those before it, on the whole cluster. */
function gainsOf(chosen: readonly NewGroup[], baseline: Settled, settler: Settler): Gain[] {
  const empty = emptied(baseline);
  const plain = settler.settle(empty);
  // What buying anew saves with today's groups is no merit of a new one.
  let cost = Math.min(baseline.hourly, plain && isSound(baseline, plain) ? plain.hourly : baseline.hourly);
  const gains: Gain[] = [];
  for (const added of chosen) {
    const beside = gains.map((gain) => gain.added);
    const after = settler.settle(withGroups(empty, [...beside, added]));
    if (!after || !isSound(baseline, after)) continue;
    const saving = difference(cost, after.hourly);
    const nodes = after.plan.nodes.filter(({ group }) => group === added.group.name).length;
    if (nodes === 0 || saving <= LEAST_SHARE * baseline.hourly) continue;
    gains.push({ added, saving, nodes, beside });
    cost = after.hourly;
  }
  return gains;
}

function adviceOn({ added, saving, nodes, beside }: Gain, taken: Set<string>, input: PlanInput): Advice {
  const { type, like, isSpot, group } = added;
  const creation = creationOf(added, Math.min(Math.max(10, 2 * nodes), group.maxSize ?? 0), taken, input);
  const others = beside.length > 0 ? `, beside the new ${listOf(beside.map((each) => each.type))}` : '';
  return {
    kind: 'InstanceType',
    subject: type,
    message: `A group of ${type}${isSpot ? ' spot' : ''} at ${money(group.hourlyPrice)} an hour would get ${count(nodes, 'node')}${others}. It saves as nodes are replaced, which consolidate hastens.`,
    fix: sentences(
      `Add a group of ${type} with the labels, taints, image and network of group ${like}, and opt it in.`,
      creation?.next,
      creation && `Run: ${creation.command}`,
    ),
    command: creation?.command,
    monthlySaving: monthlyAmount(saving),
  };
}

/** The few instance types that are worth adding as groups. */
export function typeAdvice(baseline: Baseline, offerings: readonly PoolOffering[], settler: Settler): Advised {
  const candidates = newGroups(baseline.workings.scope.fleet.groups, offerings);
  if (candidates.length === 0) {
    const note =
      'No instance type was tried: none has a price and the zone, processor and capacity type of a group in use.';
    return { advice: [], notes: [note] };
  }
  const sample = settler.plan(
    withSettings(sampleOf(baseline, SAMPLE), { consolidate: false, 'scale-down-utilization-threshold': 0 }),
  );
  const chosen = sample ? chooseGreedily(candidates, emptied(sample), settler) : [];
  const taken = new Set(baseline.plan.groups.map(({ group }) => group));
  const advice = gainsOf(chosen, baseline, settler).map((gain) => adviceOn(gain, taken, baseline.first.input));
  const notes = [
    advice.length > 0 &&
      'Instance types are compared by what pods request. How fast their cores or GPUs are is not known.',
    settler.isSpent && 'There was not time to try every instance type.',
  ];
  return { advice, notes: notes.filter((note) => note !== false) };
}
