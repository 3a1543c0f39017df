import { isDeepStrictEqual } from 'node:util';
import type { NodeGroup } from '../model/node-group.ts';
import type { Settings } from '../model/settings/settings.ts';

type Named = Settings['nodes'];

/**
 * Does for a snapshot's groups what a driver does with the setting `nodes`. `captured` are the snapshot's own entries,
 * which a driver has already applied, within the cloud's limits and by names that a snapshot does not keep.
 */
export function optIn(
  groups: readonly NodeGroup[],
  named: Named,
  captured: Named,
): { groups: NodeGroup[]; unmatched: string[] } {
  const isNew = (entry: Named[number]): boolean => !captured.some((each) => isDeepStrictEqual(each, entry));
  return {
    groups: groups.map((group) => {
      const entry = named.findLast(({ name }) => name === group.name && !group.isPool);
      if (!entry || (!isNew(entry) && group.managed && group.maxSize !== undefined)) return group;
      return { ...group, managed: true, minSize: entry.min, maxSize: entry.max };
    }),
    unmatched: named
      .filter((entry) => isNew(entry) && !groups.some(({ name, isPool }) => name === entry.name && !isPool))
      .map(({ name }) => name),
  };
}
