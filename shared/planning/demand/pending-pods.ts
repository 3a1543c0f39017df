import { requestIdOf } from '../../model/gangs.ts';
import type { Pod } from '../../model/pod.ts';
import { type Millis, parseDuration } from '../../model/time.ts';
import type { Host, Layout, Obstacle, Rule } from '../../scheduling/types.ts';
import { daemonIdOf } from '../simulation/daemons.ts';
import { isExpendable, type SimulationScope } from '../simulation/simulation.ts';
import type { Blocker, NoFacts } from '../state/blocker.ts';
import type { PlanContext } from '../state/fleet.ts';

/** Why a pending pod buys nothing, whatever the pools have to offer. */
export type PodBlocker = Blocker<{
  Terminating: NoFacts;
  Gated: { gates: readonly string[] };
  Expendable: { priority: number };
  ConsumesRequest: { request: string };
  NotTriedYet: NoFacts;
  OtherScheduler: { scheduler: string };
  Unschedulable: { obstacle: Obstacle };
  TiedToNode: { daemonSet: string };
  TooYoung: { delay: Millis; isOwn: boolean };
}>;

export const DELAY_ANNOTATION = 'cluster-autoscaler.kubernetes.io/pod-scale-up-delay';

const ROOM_TAKERS: readonly PodBlocker['kind'][] = ['NotTriedYet', 'TooYoung', 'ConsumesRequest'];

/** What no preemption can mend. */
const LASTING_RULES: readonly Rule[] = ['Cordon', 'Taint', 'NodeAffinity', 'VolumeAffinity'];

/** As in Cluster Autoscaler, the annotation can only lengthen the wait, and one that is no duration is ignored. */
function tooYoung({ annotations, createdAt }: Pod, { settings, now }: PlanContext): PodBlocker | undefined {
  const written = annotations[DELAY_ANNOTATION];
  const own = (written && parseDuration(written.trim())) || 0;
  const delay = Math.max(own, settings['new-pod-scale-up-delay']);
  const until = createdAt + delay;
  return delay > 0 && now < until ? { kind: 'TooYoung', delay, isOwn: delay === own, until } : undefined;
}

export function obstructed(pod: Pod, layout: Layout): PodBlocker | undefined {
  const obstacle = layout.obstacleFor(layout.classOf(pod));
  return obstacle && { kind: 'Unschedulable', obstacle };
}

/** The scheduler does not call a pod unschedulable while its claim is missing, or ends each attempt with an error. */
function heldByDevices(pod: Pod, layout: Layout): PodBlocker | undefined {
  const obstacle = pod.spec.resourceClaims.length > 0 ? layout.obstacleFor(layout.classOf(pod)) : undefined;
  return obstacle && obstacle.kind !== 'CannotJudge' ? { kind: 'Unschedulable', obstacle } : undefined;
}

function blockerOf(pod: Pod, scope: SimulationScope): PodBlocker | undefined {
  const { schedulingGates: gates, priority, schedulerName: scheduler } = pod.spec;
  if (pod.deletionDeadline !== undefined) return { kind: 'Terminating' };
  if (gates.length > 0) return { kind: 'Gated', gates };
  if (isExpendable(pod, scope)) return { kind: 'Expendable', priority };
  const request = scope.settings['enable-provisioning-requests'] && requestIdOf(pod);
  if (request) return { kind: 'ConsumesRequest', request };
  if (!pod.unschedulable && scheduler !== 'default-scheduler') return { kind: 'OtherScheduler', scheduler };
  if (!pod.unschedulable) return heldByDevices(pod, scope.simulation.layout) ?? { kind: 'NotTriedYet' };
  const tied: PodBlocker | undefined =
    pod.controller?.kind === 'DaemonSet' ? { kind: 'TiedToNode', daemonSet: daemonIdOf(pod) } : undefined;
  return obstructed(pod, scope.simulation.layout) ?? tied ?? tooYoung(pod, scope);
}

export interface Triage {
  readonly buyers: Pod[];
  readonly blocked: [Pod, PodBlocker][];
  /** Those of the blocked that the scheduler will place if there is room, so that room is not spare. */
  readonly roomTakers: Pod[];
  /** The scheduler is making room for these. */
  readonly nominees: [Pod, Host][];
}

/** Sorts pods by what they may ask for. `usable` names the nodes on which a nomination counts. */
export function triagePods(pods: readonly Pod[], usable: ReadonlySet<string>, scope: SimulationScope): Triage {
  const { layout, hosts } = scope.simulation;
  const budget = layout.meter.budget(scope.settings['max-planning-steps'] / 4);
  /** Once the steps are spent, the scheduler's word is taken. */
  const nominatedHost = (pod: Pod): Host | undefined => {
    const host = usable.has(pod.nominatedNodeName ?? '') ? hosts.get(pod.nominatedNodeName ?? '') : undefined;
    const misfits = host && budget.run(() => layout.checkAll(layout.classOf(pod), host));
    return misfits?.some(({ rule }) => LASTING_RULES.includes(rule)) ? undefined : host;
  };
  const triage: Triage = { buyers: [], blocked: [], roomTakers: [], nominees: [] };
  for (const pod of pods) {
    const blocker = blockerOf(pod, scope);
    const wantsRoom = !blocker || ROOM_TAKERS.includes(blocker.kind);
    const host = wantsRoom ? nominatedHost(pod) : undefined;
    if (host) triage.nominees.push([pod, host]);
    else if (!blocker) triage.buyers.push(pod);
    else {
      triage.blocked.push([pod, blocker]);
      if (wantsRoom) triage.roomTakers.push(pod);
    }
  }
  return triage;
}
