import type { Eviction } from '../../model/ports/cluster.ts';
import type { Ports } from '../ports.ts';

export interface EvictionAttempt {
  readonly node?: string;
  readonly status: Eviction['status'] | 'Failed';
}

/** The same ports, which add each eviction to `attempts`. An outcome covers a whole drain, and may end it halfway. */
export function notingEvictions(ports: Ports, attempts: EvictionAttempt[]): Ports {
  const evict: Ports['cluster']['evict'] = async (pod, ...rest) => {
    try {
      const eviction = await ports.cluster.evict(pod, ...rest);
      attempts.push({ node: pod.nodeName, status: eviction.status });
      return eviction;
    } catch (error) {
      attempts.push({ node: pod.nodeName, status: 'Failed' });
      throw error;
    }
  };
  return { ...ports, cluster: { ...ports.cluster, evict } };
}
