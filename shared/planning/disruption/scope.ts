import { isVirtual, type Node } from '../../model/node.ts';
import { instanceKey } from '../../model/node-group.ts';
import { once } from '../../model/once.ts';
import type { Pod } from '../../model/pod.ts';
import type { DisruptionBudget, Undecodable } from '../../model/snapshot.ts';
import { WHOLE_LIST } from '../../model/snapshot.ts';
import { claimIdsOf } from '../../scheduling/devices/claims.ts';
import { type Buffer, buffersOf } from '../demand/capacity-buffers.ts';
import { headroomPods } from '../demand/headroom.ts';
import { gangFinder } from '../demand/running-gangs.ts';
import { type Pool, poolsOf } from '../provision/pools.ts';
import { type Simulation, type SimulationScope, simulate } from '../simulation/simulation.ts';
import type { PlanContext } from '../state/fleet.ts';
import { isMassFailure } from '../state/health.ts';
import { type NodeNotices, standingNotices } from '../state/notices.ts';
import { type Priorities, readPriorities } from '../state/priorities.ts';
import type { NodeBlocker } from './blockers.ts';
import { Budgets, recoveringBudgets } from './budgets.ts';
import { Surges } from './surge.ts';
import { ClaimedDisks } from './volumes.ts';

/** What the steps of disruption share within one plan. */
export interface DisruptionScope extends SimulationScope {
  readonly pools: readonly Pool[];
  readonly priorities: Priorities;
  /** The simulated pods of headroom. */
  readonly headroom: ReadonlySet<Pod>;
  readonly buffers: readonly Buffer[];
  gangOf(pod: Pod): string | undefined;
  readonly budgets: Budgets;
  readonly surges: Surges;
  readonly disks: ClaimedDisks;
  readonly recovering: ReadonlySet<DisruptionBudget>;
  /** Objects that could not be decoded, by the node that they are on, and such budgets by namespace. */
  readonly undecodableOn: ReadonlyMap<string | undefined, readonly Undecodable[]>;
  /** A list that failed, and that might have kept any node. */
  readonly failedList?: Undecodable;
  readonly undecodableBudgets: ReadonlyMap<string | undefined, readonly Undecodable[]>;
  /** Pods per controller, by `controllerKey`. Counted on first use, which most plans never make. */
  readonly replicas: () => ReadonlyMap<string, number>;
  /** Set while too many nodes are NotReady. */
  readonly unhealthy?: NodeBlocker;
  readonly interruptions: NodeNotices;
  /** Whether the memory has a recheck timeout for any node or pod. */
  readonly hasTimeouts: boolean;
  /** The Nodes of each VM that has several, under each of their names. Deleting the VM would take them all. */
  readonly twins: ReadonlyMap<string, readonly Node[]>;
  readonly sleepingNodes: ReadonlySet<string>;
}

export const controllerKey = ({ namespace, controller }: Pod): string =>
  `${namespace}/${controller?.kind}/${controller?.name}`;

function replicasOn({ podsOn, pendingPods }: Simulation): Map<string, number> {
  const live = [...podsOn.values(), pendingPods].flat().filter((pod) => pod.deletionDeadline === undefined);
  return new Map([...Map.groupBy(live, controllerKey)].map(([key, pods]) => [key, pods.length]));
}

export function unhealthyCluster(context: PlanContext): NodeBlocker | undefined {
  const real = context.fleet.nodes.filter(({ node }) => !isVirtual(node));
  const [unready, nodes] = [real.filter(({ health }) => health === 'unready').length, real.length];
  return isMassFailure(unready, nodes, context) ? { kind: 'ClusterUnhealthy', unready, nodes } : undefined;
}

/** A claim that cannot be decoded hides which devices are taken on the nodes of its pods, so it counts as on those. */
function onTheirNodes(objects: readonly Undecodable[], boundPods: readonly Pod[]): Undecodable[] {
  const claims = new Map(
    objects.filter(({ kind }) => kind === 'ResourceClaim').map((claim) => [`${claim.namespace}/${claim.name}`, claim]),
  );
  const ofPod = (pod: Pod): Undecodable[] =>
    claimIdsOf(pod)
      .flatMap((id) => claims.get(id) ?? [])
      .map((claim) => ({ ...claim, node: pod.nodeName }));
  return [...objects, ...(claims.size > 0 ? boundPods.flatMap(ofPod) : [])];
}

export function scopeOf(context: PlanContext): DisruptionScope {
  const { snapshot, fleet, settings, memory } = context;
  const simulation = simulate(context);
  const priorities = readPriorities(context);
  const undecodable = [...snapshot.undecodable, ...simulation.workloads.undecodable];
  const undecodableBudgets = undecodable.filter(({ kind }) => kind === 'PodDisruptionBudget');
  const budgets = new Budgets(simulation.workloads.budgets);
  const byVm = Map.groupBy(snapshot.nodes, ({ providerID }) => providerID && instanceKey(providerID));
  const shared = [...byVm].filter(([vm, { length }]) => vm && length > 1);
  const buffers = buffersOf(snapshot);
  const scope = {
    ...context,
    simulation,
    pools: poolsOf(context, priorities),
    priorities,
    headroom: new Set(headroomPods(context, buffers)),
    buffers,
    gangOf: gangFinder({ ...context, simulation }),
    budgets,
    recovering: recoveringBudgets({ ...context, simulation }, budgets),
    undecodableOn: Map.groupBy(onTheirNodes(undecodable, simulation.workloads.boundPods), ({ node }) => node),
    failedList: undecodable.find(
      ({ kind, name }) =>
        name === WHOLE_LIST && (kind !== 'ProvisioningRequest' || settings['enable-provisioning-requests']),
    ),
    undecodableBudgets: Map.groupBy(undecodableBudgets, ({ namespace }) => namespace),
    replicas: once(() => replicasOn(simulation)),
    unhealthy: unhealthyCluster(context),
    interruptions: standingNotices(context),
    hasTimeouts: Object.keys(memory.resting).length > 0,
    twins: new Map(shared.flatMap(([, twins]) => twins.map(({ name }) => [name, twins]))),
    sleepingNodes: new Set(fleet.nodes.filter(({ group }) => group?.memory.sleep).map(({ node }) => node.name)),
    disks: new ClaimedDisks(simulation.workloads.storage),
  };
  return { ...scope, surges: new Surges(scope) };
}
