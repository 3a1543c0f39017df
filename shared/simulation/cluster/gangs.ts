import { ConflictError } from '../../model/errors.ts';
import {
  type Condition,
  type PodGroup,
  type ProvisioningRequest,
  podGroupIdOf,
  withConditions,
} from '../../model/gangs.ts';
import type { Pod } from '../../model/pod.ts';
import type { Instant } from '../../model/time.ts';
import { type Berth, berthsThatTake } from './fit.ts';

/** The custom resources of gangs, each by its id. */
export class GangObjects {
  readonly requests = new Map<string, ProvisioningRequest>();
  readonly templates = new Map<string, Pod>();
  readonly podGroups = new Map<string, PodGroup>();

  setConditions(read: ProvisioningRequest, changed: readonly Condition[], now: Instant): void {
    const stored = this.requests.get(read.id);
    if (!stored || stored.resourceVersion !== read.resourceVersion)
      throw new ConflictError(`ProvisioningRequest ${read.id} has gone or changed since it was read.`);
    const resourceVersion = String(Number(stored.resourceVersion ?? 0) + 1);
    this.requests.set(read.id, { ...stored, resourceVersion, conditions: withConditions(stored, changed, now) });
  }

  /** The waiting members of the pod's PodGroup, if they cannot get it to its minimum on these nodes. */
  heldWith(pod: Pod, queue: readonly Pod[], berths: readonly Berth[]): Pod[] | undefined {
    const group = this.podGroups.get(podGroupIdOf(pod) ?? '');
    if (!group) return undefined;
    const isMember = (each: Pod): boolean => podGroupIdOf(each) === group.id && each.deletionDeadline === undefined;
    const trial = berths.map(({ node, pods }) => ({ node, pods: [...pods] }));
    const placed = (): Pod[] => trial.flatMap(({ pods }) => pods).filter(isMember);
    const waiting = queue.filter((each) => isMember(each) && !placed().includes(each));
    for (const member of waiting) berthsThatTake(member, trial)[0]?.pods.push(member);
    return placed().length < group.minMember ? waiting : undefined;
  }
}
