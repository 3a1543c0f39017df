import { ATOMIC_SCALE_UP, podGroupIdOf, requestIdOf, sizeOfRequest } from '../../model/gangs.ts';
import type { Pod } from '../../model/pod.ts';
import type { SimulationScope } from '../simulation/simulation.ts';
import { servedRequests } from './provisioning-requests.ts';

/** Returns the gang that a pod runs in, such as `PodGroup ml/train`. One that cannot be decoded is taken for a gang. */
export function gangFinder(scope: SimulationScope): (pod: Pod) => string | undefined {
  const { podGroups = [], undecodable } = scope.simulation.workloads;
  const groups = new Set([
    ...podGroups.filter(({ minMember }) => minMember > 1).map(({ id }) => id),
    ...undecodable.filter(({ kind }) => kind.endsWith('PodGroup')).map(({ namespace, name }) => `${namespace}/${name}`),
  ]);
  const requests = new Set(
    servedRequests(scope)
      .filter((request) => request.className === ATOMIC_SCALE_UP && sizeOfRequest(request) > 1)
      .map(({ id }) => id),
  );
  if (groups.size + requests.size === 0) return () => undefined;
  return (pod) => {
    const [group = '', request = ''] = [podGroupIdOf(pod), requestIdOf(pod)];
    if (groups.has(group)) return `PodGroup ${group}`;
    return requests.has(request) ? `ProvisioningRequest ${request}` : undefined;
  };
}
