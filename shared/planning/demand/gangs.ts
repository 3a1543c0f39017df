// Pods that are of use only together: those that a ProvisioningRequest describes, and the members of a PodGroup.
import { podGroupIdOf } from '../../model/gangs.ts';
import type { Pod } from '../../model/pod.ts';
import { compareText } from '../../model/text.ts';
import type { Instant } from '../../model/time.ts';
import type { SimulationScope } from '../simulation/simulation.ts';

/** Room for `least` of the pods, or for none. The others are ordinary pods once those have room. */
export interface Gang {
  readonly origin: 'Gang';
  readonly kind: 'ProvisioningRequest' | 'PodGroup';
  /** `namespace/name` */
  readonly id: string;
  /** A request's are simulated. */
  readonly pods: readonly Pod[];
  readonly least: number;
  readonly createdAt: Instant;
  /** It only asks whether Ready nodes have room. */
  readonly buysNothing?: boolean;
}

export const keyOfGang = ({ kind, id }: Pick<Gang, 'kind' | 'id'>): string => `${kind}/${id}`;

const priorityOf = ({ pods }: Gang): number =>
  pods.reduce((most, { spec }) => Math.max(most, spec.priority), Number.MIN_SAFE_INTEGER);

/** The order is the same in every run, so the first gang always has first call on the nodes that come. */
export const inTurn = (gangs: readonly Gang[]): Gang[] =>
  gangs
    .map((gang) => ({ gang, priority: priorityOf(gang) }))
    .sort(
      (a, b) =>
        b.priority - a.priority ||
        a.gang.createdAt - b.gang.createdAt ||
        compareText(keyOfGang(a.gang), keyOfGang(b.gang)),
    )
    .map(({ gang }) => gang);

/** The PodGroups that are below their minimum, and that their scheduler has found no room for. */
export function podGroupGangs({ simulation: { workloads, pendingPods } }: SimulationScope): Gang[] {
  const groups = workloads.podGroups?.filter(({ minMember }) => minMember > 1) ?? [];
  if (groups.length === 0) return [];
  const isLive = ({ deletionDeadline, phase }: Pod): boolean =>
    deletionDeadline === undefined && phase !== 'Succeeded' && phase !== 'Failed';
  const waiting = Map.groupBy(pendingPods.filter(isLive), podGroupIdOf);
  const bound = Map.groupBy(workloads.boundPods.filter(isLive), podGroupIdOf);
  // Both schedulers may have a PodGroup of one name. Its pods are one gang, of the larger minimum.
  return [...Map.groupBy(groups, ({ id }) => id)].flatMap(([id, namesakes]): Gang | [] => {
    const members = waiting.get(id) ?? [];
    const minimum = Math.max(...namesakes.map(({ minMember, succeeded }) => minMember - succeeded));
    const least = minimum - (bound.get(id)?.length ?? 0);
    if (least <= 0 || !members.some(({ unschedulable }) => unschedulable)) return [];
    // A scheduler gives up on a gang at its first member without room, and may leave the others unmarked.
    const pods = members.map((pod) => (pod.unschedulable ? pod : { ...pod, unschedulable: true }));
    const createdAt = pods.reduce((first, pod) => Math.min(first, pod.createdAt), Number.MAX_SAFE_INTEGER);
    return { origin: 'Gang', kind: 'PodGroup', id, pods, least, createdAt };
  });
}
