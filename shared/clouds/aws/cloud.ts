import type { Environment } from '../../model/environment.ts';
import type { Notes } from '../../model/memory.ts';
import type { GroupSize } from '../../model/node-group.ts';
import { once } from '../../model/once.ts';
import type { Cloud } from '../../model/ports/cloud.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { connectAws } from './connection.ts';
import { discover } from './discover.ts';
import { describedHolds, refreshHolds } from './holds.ts';
import { confirmGone, inspect, instanceFactReader } from './instances.ts';
import { listGroups, readGroup } from './listing.ts';
import { readManagedGroup } from './managed-group.ts';
import { sizeOf } from './size.ts';
import type { Tags } from './tags.ts';
import { createWrites } from './writes.ts';

/** Services that most runs never call are loaded on first use, which keeps a cold start short. */
export function createAwsCloud(settings: Settings, env: Environment): Required<Cloud> {
  const aws = connectAws(env);
  const readFacts = instanceFactReader(aws);
  const writes = createWrites(aws);
  const pools = once(async () => (await import('./pools/pools.ts')).createPools(aws, settings));
  let poolNames = new Set(settings.pools.map(({ name }) => name));
  /** They name a group's EKS node group, which is the same for life. */
  let discoveredTags = new Map<string, Tags>();
  let groupZones: string[] = [];
  /** A dry run stores no memory, so a warm function keeps its last notes itself. */
  let ownNotes: Notes = {};

  /** The sizes are read last, so that as little time as possible lies between them and the write. */
  async function reread(name: string, signal: AbortSignal): Promise<GroupSize> {
    if (poolNames.has(name)) return (await pools()).reread(name, signal);
    const tags = discoveredTags.get(name) ?? (await readGroup(aws, name, signal)).tags;
    const [nodegroup, refresh] = await Promise.all([
      readManagedGroup(aws, tags, signal),
      refreshHolds(aws, name, signal),
    ]);
    const group = await readGroup(aws, name, signal);
    return { ...sizeOf(group, settings), holds: [...describedHolds(group, nodegroup, settings.cluster), ...refresh] };
  }

  return {
    async discover(request, signal) {
      const listed = await listGroups(aws, settings, signal);
      discoveredTags = new Map(listed.map(({ name, tags }) => [name, tags]));
      groupZones = [...new Set(listed.flatMap(({ asg }) => asg.AvailabilityZones ?? []))].sort();
      const notes = { ...request.notes, ...ownNotes };
      const discovery = await discover({ aws, settings, signal }, listed, readFacts, pools, { ...request, notes });
      ownNotes = discovery.notes;
      poolNames = new Set(discovery.groups.filter(({ isPool }) => isPool).map(({ name }) => name));
      return discovery;
    },
    reread,
    confirmGone: (providerIDs, signal) => confirmGone(aws, providerIDs, signal),
    inspect: (_group, providerID, signal) => inspect(aws, providerID, signal),
    readQuotas: async (groups, signal) => (await import('./quotas.ts')).readQuotas(aws, groups, signal),
    checkAccess: async (signal) => (await import('./access.ts')).checkAccess(aws, settings, signal),
    listOfferings: async (signal) => (await import('./offerings.ts')).listOfferings(aws, groupZones, signal),
    ...writes,
    async launch(group, order, signal) {
      if (group.isPool) return (await pools()).launch(group, order, signal);
      return (await import('./launch-instances.ts')).launchInZone(aws, group, order, signal);
    },
    async remove(group, providerIDs, replace, signal) {
      if (group.isPool) return (await pools()).remove(group, providerIDs, signal);
      return writes.remove(group, providerIDs, replace, signal);
    },
  };
}
