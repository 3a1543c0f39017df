import { mustMove, type Pod } from '../../model/pod.ts';
import { type Instant, SECOND } from '../../model/time.ts';
import type { FleetNode } from '../state/fleet.ts';
import type { SimulationScope } from './simulation.ts';

/** A pod still there this long after its grace period has no kubelet to finish it. */
const KILL_SLACK = 30 * SECOND;

export const isAbandoned = (pod: Pod, now: Instant): boolean =>
  pod.deletionDeadline !== undefined && now > pod.deletionDeadline + KILL_SLACK;

/** A node may be deleted only when no pod on it matters. */
export const matters = (pod: Pod, now: Instant): boolean => mustMove(pod) && !isAbandoned(pod, now);

export const needsEviction = (pod: Pod): boolean => mustMove(pod) && pod.deletionDeadline === undefined;

/** A StatefulSet makes a pod again only once the pod has gone, so until then nothing else claims the room. */
export const needsRoom = (pod: Pod, now: Instant): boolean =>
  needsEviction(pod) || (pod.controller?.kind === 'StatefulSet' && matters(pod, now));

export const podsOf = ({ node }: FleetNode, { simulation }: SimulationScope): readonly Pod[] =>
  simulation.podsOn.get(node.name) ?? [];

export const podsToEvict = (member: FleetNode, scope: SimulationScope): Pod[] =>
  podsOf(member, scope).filter(needsEviction);

export const isEmpty = (member: FleetNode, scope: SimulationScope): boolean =>
  !podsOf(member, scope).some((pod) => matters(pod, scope.now));
