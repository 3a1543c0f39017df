import { describeError } from '../../../model/errors.ts';
import type { GroupSize, NodeGroup } from '../../../model/node-group.ts';
import type { Order } from '../../../model/offering.ts';
import type { Discovery, Launched } from '../../../model/ports/cloud.ts';
import type { Settings } from '../../../model/settings/settings.ts';
import { compareText } from '../../../model/text.ts';
import type { Instant } from '../../../model/time.ts';
import type { Aws } from '../connection.ts';
import { autoModeHolds } from '../rivals.ts';
import type { Survey } from '../survey.ts';
import { catalogueReader } from './catalogue.ts';
import { describePool, describeRemovedPool } from './describe.ts';
import { type Launchpad, launchFleet } from './fleet.ts';
import { capacityTypesOf } from './offerings.ts';
import { readSetUp } from './set-up.ts';
import { isShown, listVms, poolSize, terminate, type Vm } from './vms.ts';

export type FoundPools = Omit<Discovery, 'notes'>;

export interface Pools {
  /** `groups` are the names that Auto Scaling groups have taken. */
  discover(survey: Survey, groups: ReadonlySet<string>, now: Instant): Promise<FoundPools>;
  reread(name: string, signal: AbortSignal): Promise<GroupSize>;
  launch(pool: GroupSize, order: Order, signal: AbortSignal): Promise<Launched>;
  remove(pool: GroupSize, providerIDs: readonly string[], signal: AbortSignal): ReturnType<typeof terminate>;
}

const asError = (error: unknown): Error => new Error(describeError(error));

/** Under a name of its own, which no pool can have, so that the group is not taken for unreadable. */
const nameTaken = (name: string): FoundPools['unreadableGroups'][number] => ({
  name: `pool/${name}`,
  message: `Pool ${name} has the name of an Auto Scaling group, so Davit leaves the pool and its VMs alone. Rename one of them.`,
});

export function createPools(aws: Aws, { pools, cluster = '' }: Settings): Pools {
  const readCatalogue = catalogueReader(aws);
  const withSpot = pools.some((pool) => capacityTypesOf(pool).includes('spot'));
  const launchpads = new Map<string, Launchpad>();
  let discoveredAt: Instant | undefined;

  async function describeAll(survey: Survey, now: Instant): Promise<NodeGroup[]> {
    const { signal } = survey;
    const [region, rivals, catalogue, setUps] = await Promise.all([
      aws.region(),
      autoModeHolds(survey, cluster),
      pools.length > 0 ? readCatalogue(withSpot, now, signal) : undefined,
      Promise.all(pools.map((pool) => readSetUp(survey, pool).catch(asError))),
    ]);
    // Last, as the catalogue may have taken seconds.
    const shown = (await listVms(aws, cluster, undefined, signal)).filter((vm) => isShown(vm, now));
    const vmsByPool: Map<string, Vm[]> = Map.groupBy(shown, ({ pool }) => pool);
    const described = pools.flatMap((pool, index) => {
      const setUp = setUps[index];
      if (!setUp || !catalogue) return [];
      const { types } = catalogue;
      if (!(setUp instanceof Error || types instanceof Error)) launchpads.set(pool.name, { ...setUp, cluster, types });
      return describePool({ pool, region, setUp, catalogue, vms: vmsByPool.get(pool.name) ?? [] });
    });
    const removed = [...vmsByPool]
      .filter(([name]) => !pools.some((pool) => pool.name === name))
      .map(([name, vms]) => describeRemovedPool(name, vms, catalogue));
    return [...described, ...removed]
      .map((pool) => ({ ...pool, holds: [...pool.holds, ...rivals(`pool ${pool.name}`)] }))
      .sort((a, b) => compareText(a.name, b.name));
  }

  return {
    async discover(survey, groups, now) {
      discoveredAt = now;
      try {
        const all = await describeAll(survey, now);
        const clashing = all.filter(({ name }) => groups.has(name));
        return {
          groups: all.filter((pool) => !clashing.includes(pool)),
          unreadableGroups: clashing.map(({ name }) => nameTaken(name)),
        };
      } catch (error) {
        const message = describeError(error);
        const names = pools.length > 0 ? pools.map(({ name }) => name) : ['pool/*'];
        return {
          groups: [],
          unreadableGroups: names.map((name) => (groups.has(name) ? nameTaken(name) : { name, message })),
        };
      }
    },

    async reread(name, signal) {
      const vms = await listVms(aws, cluster, name, signal);
      const shown = vms.filter((vm) => isShown(vm, discoveredAt ?? Date.now()));
      return poolSize(
        name,
        shown.map(({ instance }) => instance),
      );
    },

    async launch({ name }, order, signal) {
      const pad = launchpads.get(name);
      // No refusal, as that would also speak for an earlier sending of this order.
      if (!pad) throw new Error(`Davit does not know what pool ${name} launches, and sent nothing.`);
      return launchFleet(aws, pad, order, signal);
    },

    remove: (pool, providerIDs, signal) => terminate(aws, pool, providerIDs, signal),
  };
}
