// Pods and machines for the benchmarks of the planner. All of it is made up, and seeded.
import { Random } from '../../shared/simulation/random.ts';
import { container, daemonSet, group, pod, repeat } from '../support/documents.ts';
import { offering } from '../support/pools.ts';

export const big = { cpu: '16', memory: '64Gi', max: 2000 };

export const agents = repeat(5, (i) => daemonSet(`agent${i}`, container('main', { cpu: '10m' })));

export const manyGroups = repeat(300, (i) =>
  group(`g${i}`, {
    cpu: `${4 + (i % 29)}`,
    memory: `${16 + (i % 37) * 3}Gi`,
    zone: `z${i % 3}`,
    hourlyPrice: 0.2 + (i % 29) * 0.03 + (i % 37) * 0.01,
  }),
);

export const unlike = (count, more) =>
  repeat(count, (i) =>
    pod(`p-${i}`, {
      app: `p${i}`,
      cpu: `${200 + ((i * 37) % 3001)}m`,
      memory: `${256 + ((i * 101) % 8009)}Mi`,
      ...more?.(i),
    }),
  );

export const jobs = (count) => unlike(count, () => ({ owner: 'Job' }));

const CORES = [2, 4, 8, 12, 16, 32, 48, 64, 96, 192];
const GIB_PER_CORE = [2, 4, 8, 16];

/** Families of ten sizes, on demand in one zone. As on AWS, a family has one price per core, and large nodes reserve less of themselves. */
export function instanceTypes(families, seed = 1) {
  const random = new Random(seed);
  return repeat(families, (family) => {
    const gibPerCore = GIB_PER_CORE[family % GIB_PER_CORE.length];
    const perCore = (0.03 + 0.0045 * gibPerCore) * (1 + random.fraction());
    return CORES.map((cores) => {
      const slots = Math.min(737, 15 * cores);
      const memory = Math.floor(cores * gibPerCore * 1024 * 0.925 - 355 - 11 * slots);
      const allocatable = { cpu: `${cores * 997.5 - 65}m`, memory: `${memory}Mi`, pods: `${slots}` };
      return offering(`f${family}.${cores}`, 0, 0, cores * perCore, { allocatable });
    });
  }).flat();
}

/** Each type in three zones, on demand and as spot at a discount of its own. */
export function offeringsOf(types, seed = 1) {
  const random = new Random(seed);
  return types.flatMap((type) =>
    ['zone-a', 'zone-b', 'zone-c'].flatMap((zone) => [
      { ...type, zone },
      { ...type, zone, capacityType: 'spot', hourlyPrice: type.hourlyPrice * (0.3 + 0.4 * random.fraction()) },
    ]),
  );
}

/** Nodes that a plan adds to groups and pools. */
export const nodesAddedBy = ({ grow, launch }) =>
  grow.reduce((sum, { from, to }) => sum + to - from, 0) + launch.reduce((sum, { count }) => sum + count, 0);

/** Pods that a plan gives no node, whether it refuses or defers them. */
export const podsLeftBy = (plan) =>
  plan.pods
    .filter(({ reason }) => !['TriggeredGrowth', 'FitsExistingNode', 'WaitingForNode'].includes(reason))
    .flatMap(({ pods }) => pods).length;
