import { allocatedIn, type DevicePool, localPools, NO_DEVICES } from '../../model/devices.ts';
import { isMark, type Node } from '../../model/node.ts';
import { once } from '../../model/once.ts';
import { isFinished, type Pod } from '../../model/pod.ts';
import type { Workloads } from '../../model/snapshot.ts';
import { deploymentIdOf, isReleased } from '../../model/surge.ts';
import { compareText } from '../../model/text.ts';
import { createLayout } from '../../scheduling/layout.ts';
import type { Host, Layout } from '../../scheduling/types.ts';
import type { PlanContext } from '../state/fleet.ts';
import { Daemons } from './daemons.ts';

/** The cluster's pods laid out on its nodes. Each step of a plan leaves its decisions here for the next. */
export interface Simulation {
  readonly layout: Layout;
  readonly workloads: Workloads;
  /** Without those that a later list showed as bound. */
  readonly pendingPods: readonly Pod[];
  /** Every node's unfinished pods as observed, by node name. */
  readonly podsOn: ReadonlyMap<string, readonly Pod[]>;
  /** Every node by name, without Davit's taints: each step decides for itself who may use a draining node. */
  readonly hosts: ReadonlyMap<string, Host>;
  readonly daemons: Daemons;
  /** What each node publishes for dynamic resource allocation. */
  readonly devicePools: ReadonlyMap<string, readonly DevicePool[]>;
  /** The devices that claims hold as observed, by `deviceId`. */
  readonly allocated: ReadonlySet<string>;
  /** Expendable pods are left off the hosts, as other pods preempt them, unless the cluster has a pod that may not. */
  takesRoom(pod: Pod): boolean;
}

export interface SimulationScope extends PlanContext {
  readonly simulation: Simulation;
}

export const hostsNamed = (names: readonly string[], { hosts }: Simulation): Host[] =>
  names.flatMap((name) => hosts.get(name) ?? []);

export const isExpendable = (pod: Pod, { settings }: PlanContext): boolean =>
  pod.spec.priority < settings['expendable-pods-priority-cutoff'];

const withoutMarks = (node: Node): Node => ({ ...node, taints: node.taints.filter((taint) => !isMark(taint)) });

export const byId = (a: Pod, b: Pod): number => compareText(a.id, b.id);

const NO_WORKLOADS: Workloads = {
  boundPods: [],
  daemonSets: [],
  budgets: [],
  storage: { volumes: [], claims: [], classes: [], nodeLimits: [] },
  namespaces: [],
  undecodable: [],
};

export function simulate(context: PlanContext): Simulation {
  const { snapshot } = context;
  const workloads = snapshot.workloads === 'NotRead' ? NO_WORKLOADS : snapshot.workloads;
  // Without the running pods every node would look empty, so the pods that could buy a node are left out.
  const pending = snapshot.pendingPods.filter(({ unschedulable }) => !unschedulable || workloads !== NO_WORKLOADS);
  const running = workloads.boundPods.filter((pod) => !isFinished(pod));
  const waiting = new Map(pending.map((pod) => [pod.id, pod]));
  if (waiting.size > 0) for (const { id } of running) waiting.delete(id);
  const pendingPods = [...waiting.values()].sort(byId);

  const podsOn = Map.groupBy(running, (pod) => pod.nodeName ?? '');
  const layout = createLayout(workloads, pendingPods.concat(snapshot.podTemplates ?? []));
  const mustWait = (pod: Pod): boolean => pod.spec.neverPreempts === true && !isExpendable(pod, context);
  const countsExpendable = pendingPods.some(mustWait) || running.some(mustWait);
  const takesRoom = (pod: Pod): boolean => countsExpendable || !isExpendable(pod, context);
  // A released pod's room is its successor's last resort: undoing the surge costs less than buying a node.
  const stranded = once(() => new Set(pendingPods.filter(({ unschedulable }) => unschedulable).map(deploymentIdOf)));
  const yieldsRoom = (pod: Pod): boolean => isReleased(pod) && stranded().has(deploymentIdOf(pod));
  const hosts = new Map<string, Host>();
  for (const { node } of context.fleet.nodes) {
    const pods = podsOn.get(node.name)?.sort(byId) ?? [];
    const placed = pods.filter((pod) => takesRoom(pod) && !yieldsRoom(pod));
    hosts.set(node.name, layout.addHost(withoutMarks(node), placed));
  }
  const daemons = new Daemons(workloads.daemonSets, running, snapshot.nodes);
  // A DaemonSet's selectors can tell pods apart, so the layout has to know them before it puts pending pods in classes.
  for (const daemon of daemons.samples) layout.classOf(daemon);
  const { devices = NO_DEVICES } = workloads;
  const allocated = allocatedIn(devices);
  return {
    layout,
    workloads,
    devicePools: localPools(devices),
    allocated,
    pendingPods,
    podsOn,
    hosts,
    daemons,
    takesRoom,
  };
}
