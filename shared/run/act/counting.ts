// A cluster limit rests on the sizes of all groups, while a scale-up reads only its own group again.
import type { NodeGroup } from '../../model/node-group.ts';
import type { Plan } from '../../model/plan.ts';
import { SECOND } from '../../model/time.ts';
import { hasClusterLimit } from '../../planning/provision/limits.ts';
import { mayHaveGrownTo, stillOpen, targetWith } from '../../planning/state/open-write.ts';
import { type Acting, type Halt, skip } from './acting.ts';

const READING_TIME = 5 * SECOND;

/**
 * Reads the groups that are listed as smaller than Davit made them. The write may have been lost, or the list may lag.
 * If it lags, the plan has counted too few nodes, and the result says why it must not scale up.
 */
export async function findMiscount({ grow, launch }: Plan, acting: Acting): Promise<Halt | undefined> {
  const { snapshot, settings, keeper, plannedAt, cloud, clock, signal } = acting;
  if (!hasClusterLimit(settings)) return undefined;
  const growing = [...grow.map(({ group }) => group), ...launch.map(({ pool }) => pool)];
  const miscountOf = async (listed: NodeGroup): Promise<Halt | undefined> => {
    const { name } = listed;
    const memory = keeper.of(name);
    const counted = Math.max(listed.targetSize, targetWith(stillOpen(memory.write, listed, plannedAt), listed));
    if (mayHaveGrownTo(memory, plannedAt) <= counted || growing.every((other) => other === name)) return undefined;
    // One group that cannot be read must not stop the others.
    const fresh = await cloud.reread(name, AbortSignal.any([signal, clock.timeout(READING_TIME)])).catch(() => listed);
    return fresh.targetSize > counted
      ? skip(
          `Group ${name} has a target of ${fresh.targetSize}, but the plan counted ${counted} toward cluster limits.`,
        )
      : undefined;
  };
  return (await Promise.all(snapshot.groups.map(miscountOf))).find(Boolean);
}
