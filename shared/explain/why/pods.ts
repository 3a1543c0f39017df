import type { GroupVerdict, Plan, PodVerdict } from '../../model/plan.ts';
import { isFinished, type Pod } from '../../model/pod.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { count, listOf } from '../../model/text.ts';
import { formatDuration, type Instant } from '../../model/time.ts';
import { allPodsOf, workloadOf } from '../../model/workloads.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { rate } from '../cost/money.ts';
import { isHelped, neediestFirst, podCount, stuckCount } from '../pending.ts';
import { type Answer, NOTHING, type Placement } from './explanation.ts';
import { describeResources } from './figures.ts';
import { fateOf } from './node.ts';
import { resolve, type Subject, titleOf } from './subject.ts';

function verdictsOn(pods: readonly Pod[], plan: Plan): PodVerdict[] {
  const ids = new Set(pods.map(({ id }) => id));
  const narrowed = plan.pods.map((verdict) => ({ ...verdict, pods: verdict.pods.filter((id) => ids.has(id)) }));
  return neediestFirst(narrowed.filter((verdict) => verdict.pods.length > 0));
}

/** A blocker that is a pod's doing says `pod namespace/name`. */
const podsNamedIn = (message: string): string[] =>
  [...message.matchAll(/\bpod (\S*[^\s.,:;)])/gi)].map(([, id = '']) => id);

function placementsOf(pods: readonly Pod[], plan: Plan): Placement[] {
  const podsOn = Map.groupBy(pods, ({ nodeName }) => nodeName);
  return plan.nodes.flatMap(({ node, state, blockers }) => {
    const ids = podsOn.get(node)?.map(({ id }) => id);
    if (!ids) return [];
    const own = blockers.filter(({ message }) => podsNamedIn(message).some((id) => ids.includes(id)));
    return [{ node, pods: ids, blockers: state === 'needed' ? own : [] }];
  });
}

const PROSPECTS: Partial<Record<PodVerdict['reason'], string>> = {
  FitsExistingNode: 'needs no new node',
  TriggeredGrowth: 'gets a new node',
  WaitingForNode: 'its node is on its way',
  WaitingForReplacement: 'waits for a long-unregistered VM to be replaced',
  NotPlannedYet: 'waits for a later run to plan it',
};

function podConclusion(
  pod: Pod,
  { pods: [verdict], nodes: [node], placements: [placement] }: Slice,
  plan: Plan,
  snapshot: Snapshot,
): string {
  if (isFinished(pod)) return `has ended (${pod.phase}), and keeps no node`;
  if (!pod.nodeName) return `is pending, and ${(verdict && PROSPECTS[verdict.reason]) ?? 'Davit adds no node for it'}`;
  if (!node) return `is bound to node ${pod.nodeName}, which Davit does not see`;
  const where = `${pod.phase === 'Running' ? 'runs on' : 'is bound to'} node ${node.node}`;
  if (placement?.blockers.length) return `${where}, and keeps it from being removed`;
  const fate = fateOf(node, plan, snapshot);
  return fate === 'stays'
    ? `${where}, which stays (${node.reason}); no blocker names this pod`
    : `${where}, which ${fate}`;
}

function workloadConclusion(live: readonly Pod[], { pods, placements }: Slice): string {
  const left = stuckCount(pods);
  const kept = placements.filter(({ blockers }) => blockers.length > 0).length;
  const keeping = kept > 0 ? `keeps ${count(kept, 'node')} from being removed` : 'blocks the removal of no node';
  if (live.length === 0) return 'has only pods that have ended, and keeps no node';
  if (pods.length === 0)
    return `has ${count(live.length, 'pod')} on ${count(placements.length, 'node')} and none pending, and ${keeping}`;
  const pending = `has ${podCount(pods)} of ${count(live.length, 'pod')} pending`;
  return left > 0
    ? `${pending}, of which Davit leaves ${left} without a node`
    : `${pending}, and each has or gets a node`;
}

function factsOf(live: readonly Pod[], { placements, nodes }: Slice, now: Instant): string[] {
  const requests = [...new Set(live.map(({ spec }) => spec.requests))].map(describeResources);
  const since = live.reduce(
    (first, pod) => (pod.nodeName || !pod.createdAt ? first : Math.min(first, pod.createdAt)),
    now,
  );
  const kept = new Set(placements.filter(({ blockers }) => blockers.length > 0).map(({ node }) => node));
  const prices = nodes.flatMap(({ node, hourlyCost }) =>
    kept.has(node) && hourlyCost !== undefined ? [hourlyCost] : [],
  );
  const unpriced =
    kept.size > prices.length ? `, without ${count(kept.size - prices.length, 'node')} of unknown price` : '';
  const [each, oldest] = live.length === 1 ? ['It', 'It'] : ['Each pod', 'The oldest pending pod'];
  return [
    live.length > 0 && `${each} requests ${[...new Set(requests)].slice(0, 3).join(', or ')}.`,
    since < now && `${oldest} was created ${formatDuration(now - since)} ago.`,
    prices.length > 0 &&
      `Keeping ${listOf([...kept])} costs ${rate(prices.reduce((sum, price) => sum + price))}${unpriced}.`,
  ].filter((fact) => fact !== false);
}

export function nearestMiss({ group, reason }: GroupVerdict, { groups }: Plan): string {
  const isPool = groups.some((each) => each.group === group && each.pool);
  return `The nearest miss is ${isPool ? 'pool' : 'group'} ${group} (${reason}).`;
}

type Slice = Pick<Answer, 'pods' | 'placements' | 'nodes'>;

export function sliceOf(live: readonly Pod[], plan: Plan): Slice {
  const placements = placementsOf(live, plan);
  const hosts = new Set(placements.map(({ node }) => node));
  return { pods: verdictsOn(live, plan), placements, nodes: plan.nodes.filter(({ node }) => hosts.has(node)) };
}

/** One pod, or the pods of one workload. */
export function explainPods(subject: Subject, { snapshot, now }: PlanInput, plan: Plan): Answer {
  const { kind } = subject;
  const owned = Map.groupBy(allPodsOf(snapshot), (pod) => workloadOf(pod, kind));
  const known = [...owned.keys()].filter((id) => id !== undefined);
  const id = resolve(subject, known, kind === 'pod' ? '' : ' (it knows a workload only by its pods)');
  const pods = owned.get(id) ?? [];
  const live = pods.filter((pod) => !isFinished(pod));
  const slice = sliceOf(live, plan);
  const said =
    kind === 'pod' && pods[0] ? podConclusion(pods[0], slice, plan, snapshot) : workloadConclusion(live, slice);
  const decisive = slice.pods[0] ?? slice.placements.flatMap(({ blockers }) => blockers)[0];
  const miss = slice.pods.find((verdict) => !isHelped(verdict))?.groups[0];
  return {
    ...NOTHING,
    ...slice,
    subject: `${kind}/${id}`,
    conclusion: `${titleOf(kind)} ${id} ${said}.${miss ? ` ${nearestMiss(miss, plan)}` : ''}`,
    reason: decisive?.reason,
    until: decisive?.until ?? miss?.until,
    facts: factsOf(live, slice, now),
  };
}
