import { gpusOf, isVirtual, type Node, type NodeShape } from '../../model/node.ts';
import { countsTowardTarget, instanceKey } from '../../model/node-group.ts';
import { GIBIBYTE } from '../../model/quantity.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { GKE_ACCELERATOR_LABEL } from '../../model/well-known.ts';
import { type FleetGroup, type FleetOffering, hasWorked, lastPlanned, type PlanContext, templateOf } from './fleet.ts';
import { failedVms } from './launches.ts';
import { OPEN_WRITE_TIME } from './open-write.ts';
import { DERIVED_LABELS } from './template.ts';

const GPU_TYPE_LABELS = [
  'k8s.amazonaws.com/accelerator',
  'kubernetes.azure.com/accelerator',
  'accelerator',
  GKE_ACCELERATOR_LABEL,
];

/** Something that a setting bounds across the whole cluster. */
export interface ClusterTotal {
  readonly setting: string;
  readonly unit: string;
  readonly min: number;
  readonly max: number;
  /** The shape is absent for a VM of which nothing is known. */
  amountIn(node: NodeShape | undefined): number;
}

export function clusterTotals(settings: Settings): ClusterTotal[] {
  const nodes = { min: 0, max: settings['max-nodes-total'] || Number.POSITIVE_INFINITY };
  return [
    { setting: 'max-nodes-total', unit: 'nodes', ...nodes, amountIn: () => 1 },
    {
      setting: 'cores-total',
      unit: 'cores',
      ...settings['cores-total'],
      amountIn: (node) => sizeIn(node, 'cpu') / 1000,
    },
    {
      setting: 'memory-total',
      unit: 'GiB',
      ...settings['memory-total'],
      amountIn: (node) => sizeIn(node, 'memory') / GIBIBYTE,
    },
    ...settings['gpu-total'].map(({ type, min, max }) => ({
      setting: 'gpu-total',
      unit: `${type} GPUs`,
      min,
      max,
      amountIn: (node: NodeShape | undefined) =>
        node && GPU_TYPE_LABELS.some((key) => node.labels[key] === type) ? gpusOf(node) : 0,
    })),
  ];
}

const looksLike = (node: NodeShape, template: NodeShape): boolean =>
  Object.entries(template.labels).every(([key, value]) => node.labels[key] === value || DERIVED_LABELS.includes(key));

/** The cloud may have filled an unanswered order with any of its offerings, so each VM counts as the largest. */
function atLargest(first: FleetOffering | undefined, { memory, offerings }: FleetGroup): NodeShape | undefined {
  const shapes = (memory.orders ?? [])
    .filter((order) => order.offerings[0] && offerings?.of(order.offerings[0]) === first)
    .flatMap((order) => order.offerings.flatMap((id) => offerings?.of(id)?.template ?? []));
  const resources = new Set(shapes.flatMap(({ allocatable }) => Object.keys(allocatable)));
  const most = Array.from(resources, (name) => [name, Math.max(...shapes.map((shape) => sizeIn(shape, name)))]);
  return first?.template && { ...first.template, capacity: Object.fromEntries(most) };
}

/** A pool's VMs, and those that it may have launched unseen. */
export function machinesIn(pool: FleetGroup): (NodeShape | undefined)[] {
  const nodeOf = new Map(pool.nodes.map(({ instance, node }) => [instance, node]));
  const live = pool.cloud.instances.filter(countsTowardTarget).map((vm) => templateOf(pool, vm) ?? nodeOf.get(vm));
  return [...live, ...pool.ordered.map((first) => atLargest(first, pool))].map((shape) => shape ?? lastPlanned(pool));
}

/** The machine's size in a resource, or 1 for `nodes`. */
export const sizeIn = (node: NodeShape | undefined, resource: string): number =>
  resource === 'nodes' ? 1 : (node?.capacity?.[resource] ?? node?.allocatable[resource] ?? 0);

/** A list may lag behind one that has already shown a growth, so for a while the size that was last seen stands. */
function lastGrownTo({ name }: FleetGroup, { memory, now }: PlanContext): number {
  const { target = 0, grewAt = 0, deletedAt = 0, backoff } = memory.groups[name] ?? {};
  const isUndone = Math.max(deletedAt, backoff?.failedAt ?? 0) >= grewAt;
  return now < grewAt + OPEN_WRITE_TIME && !isUndone ? target : 0;
}

/**
 * Every machine that the cluster has or has asked for. The nodes of a group that could not be read look like
 * outsiders, so they are told by their labels; where that fails they count twice, which errs on the safe side.
 */
export function machinesOf(context: PlanContext): (NodeShape | undefined)[] {
  const { fleet, snapshot } = context;
  const { groups, nodes, unreadable } = fleet;
  const times = (count: number, shape: NodeShape | undefined): (NodeShape | undefined)[] =>
    Array.from({ length: Math.max(0, count) }, () => shape);
  const outsiders = nodes.filter(({ group, node }) => !group && !isVirtual(node)).map(({ node }) => node);
  const unclaimed = new Set(outsiders);
  const claim = (most: number, mayBeMember: (node: Node) => boolean): number => {
    const seen = most > 0 ? [...unclaimed].filter(mayBeMember).slice(0, most) : [];
    for (const node of seen) unclaimed.delete(node);
    return seen.length;
  };
  const members = groups.flatMap((group) => {
    const { nodes: own, target, cloud, template, launch, unaccounted } = group;
    if (cloud.isPool) return machinesIn(group);
    const started = own
      .filter(hasWorked)
      .map(({ node }) => (template?.devices ? { ...node, devices: template.devices } : node));
    const unlisted = claim(failedVms({ launch }), ({ name }) => unaccounted.includes(name));
    // A deletion that the cloud does not show yet may have been lost, so it makes no room.
    const size = Math.max(target, cloud.targetSize, lastGrownTo(group, context));
    return [...started, ...times(size - started.length - unlisted, template)];
  });
  const unseen = unreadable.flatMap(({ target, upcoming, template }) => {
    const seen = claim(target, (node) => template !== undefined && looksLike(node, template));
    return times(Math.max(upcoming, target - seen), template);
  });
  const odd = snapshot.undecodable.filter(({ kind }) => kind === 'Node');
  const listed = odd.length > 0 ? groups.flatMap(({ cloud }) => cloud.instances) : [];
  const keys = new Set(listed.map(({ providerID }) => instanceKey(providerID)));
  const oddOutsiders = odd.filter(({ providerID = '' }) => !keys.has(instanceKey(providerID))).length;
  return [...outsiders, ...members, ...unseen, ...times(oddOutsiders - unseen.length, undefined)];
}
