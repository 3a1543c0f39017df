// What the cloud and the scheduler would make of a plan, if all went as planned.

import type { Node } from '../../model/node.ts';
import type { Instance } from '../../model/node-group.ts';
import { CAPACITY_TYPES } from '../../model/offering.ts';
import { mustMove, type Pod } from '../../model/pod.ts';
import { sumResources } from '../../model/quantity.ts';
import { sumOf } from '../../model/sum.ts';
import type { Instant } from '../../model/time.ts';
import { CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, ZONE_LABEL } from '../../model/well-known.ts';
import { allPodsOf } from '../../model/workloads.ts';
import { type NodeDecision, stateOf } from '../../planning/disruption/lifecycle.ts';
import { launchedHosts } from '../../planning/disruption/spreading.ts';
import type { Workings } from '../../planning/plan.ts';
import type { FleetGroup } from '../../planning/state/fleet.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import type { Host } from '../../scheduling/types.ts';
import { withPods } from '../what-if/change.ts';
import { quotaUseOf, withoutNodes } from '../what-if/without.ts';

interface Arrival {
  readonly group: FleetGroup;
  readonly host: Host;
  readonly node: Node;
}

function boughtHosts({ scope, provided, disruptions }: Workings): Omit<Arrival, 'node'>[] {
  const destinations = provided.placements.flatMap(({ kind, nodes }) => (kind === 'purchase' ? nodes : []));
  const groupOf = new Map(destinations.map(({ host, group }) => [host, group]));
  const byGroup = Map.groupBy([...provided.launches, ...disruptions.launches], ({ group }) => group);
  return scope.fleet.groups.flatMap((group) => {
    const launches = byGroup.get(group.name) ?? [];
    const filled = [...groupOf].flatMap(([host, name]) => (name === group.name ? host : []));
    // The others are for a minimum or a replacement.
    const wanted = sumOf(launches, ({ from, to }) => to - from);
    const empty = wanted > filled.length ? launchedHosts(launches, scope).slice(filled.length) : [];
    return [...filled, ...empty].map((host) => ({ group, host }));
  });
}

function nodeFor({ spec }: Host, name: string, now: Instant): Node {
  const { taints, allocatable, capacity } = spec;
  const labels = Object.entries(spec.labels).map(([key, value]) => [key, value === spec.name ? name : value]);
  const state = { createdAt: now, readyChangedAt: now, ready: true, cordoned: false, annotations: {} };
  return { name, providerID: name, labels: Object.fromEntries(labels), taints, allocatable, capacity, ...state };
}

const vmOf = ({ group, node: { name, labels, createdAt } }: Arrival): Instance => ({
  providerID: name,
  state: 'Running',
  createdAt,
  zone: labels[ZONE_LABEL],
  ...(group.cloud.isPool && {
    type: labels[INSTANCE_TYPE_LABEL],
    capacityType: CAPACITY_TYPES.find((each) => each === labels[CAPACITY_TYPE_LABEL]),
  }),
});

function withArrivals(input: PlanInput, arrivals: readonly Arrival[]): PlanInput {
  const { snapshot } = input;
  const byGroup = Map.groupBy(arrivals, ({ group }) => group.name);
  const groups = snapshot.groups.map((group) => {
    const vms = byGroup.get(group.name)?.map(vmOf) ?? [];
    return { ...group, instances: [...group.instances, ...vms], targetSize: group.targetSize + vms.length };
  });
  const uses = sumResources(arrivals.map((arrival) => quotaUseOf(vmOf(arrival), arrival.group.cloud)));
  const quotas = snapshot.quotas.map((quota) => ({
    ...quota,
    used: quota.used + (uses[quota.name] ?? 0),
  }));
  const nodes = [...snapshot.nodes, ...arrivals.map(({ node }) => node)];
  return { ...input, snapshot: { ...snapshot, groups, quotas, nodes } };
}

/** An empty node that holds headroom is marked as unneeded, and stays. */
const goes = (decision: NodeDecision): boolean =>
  stateOf(decision) !== 'needed' && decision.blockers[0]?.kind !== 'HoldsHeadroom';

/**
 * The cluster once the plan's nodes have come and gone, with each pod where the plan put it. Undefined if no node does.
 * `round` keeps the new nodes' names apart from earlier ones.
 */
export function carryOut(before: PlanInput, workings: Workings, round: string): PlanInput | undefined {
  const gone = new Set(workings.disruptions.decisions.filter(goes).map(({ member }) => member.node.name));
  const arrivals = boughtHosts(workings).map((bought, index) => ({
    ...bought,
    node: nodeFor(bought.host, `new ${round}.${index}`, before.now),
  }));
  const isPlacing = workings.provided.reserved
    .values()
    .some((pods) => pods.some((pod) => !workings.provided.simulated.has(pod)));
  if (gone.size + arrivals.length === 0 && !isPlacing) return undefined;

  const homes = new Map<string, string>();
  const present = [...workings.scope.simulation.hosts].filter(([name]) => !gone.has(name));
  for (const [name, { pods }] of [...present, ...arrivals.map(({ node, host }) => [node.name, host] as const)])
    for (const pod of pods) if (pod.nodeName !== name) homes.set(pod.id, name);
  const bind = (pod: Pod): Pod => {
    const nodeName = pod.nodeName ?? homes.get(pod.id);
    if (nodeName === pod.nodeName) return pod;
    return { ...pod, nodeName, nominatedNodeName: undefined, phase: 'Running', ready: true, unschedulable: false };
  };
  const residents = arrivals.flatMap(({ host, node: { name } }) =>
    [...host.pods].filter((pod) => !mustMove(pod)).map((pod) => ({ ...pod, id: `${pod.id}@${name}`, nodeName: name })),
  );
  const input = withArrivals(withoutNodes(before, gone), arrivals);
  return withPods(input, [...allPodsOf(input.snapshot).map(bind), ...residents]);
}
