import { describeError } from '../../model/errors.ts';
import type { Notes } from '../../model/memory.ts';
import type { NodeGroup, UnreadableGroup } from '../../model/node-group.ts';
import type { Discovery, DiscoveryRequest } from '../../model/ports/cloud.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { HOUR, type Instant } from '../../model/time.ts';
import { Notebook } from '../common/notebook.ts';
import { missingGroups } from '../common/opt-in.ts';
import { describeGroup } from './group.ts';
import type { InstanceFactReader } from './instances.ts';
import { isOptedIn, type ListedGroup } from './listing.ts';
import type { FoundPools, Pools } from './pools/pools.ts';
import type { Survey } from './survey.ts';
import { isNamedBy } from './tags.ts';

function missingNames(listed: readonly ListedGroup[], { nodes, cluster }: Settings): UnreadableGroup[] {
  const unmatched = nodes.filter((entry) => !listed.some(({ name, tags }) => isNamedBy(entry, name, tags, cluster)));
  const among = 'Auto Scaling group of this region, nor an EKS node group of the cluster that `cluster` names';
  return missingGroups({ names: unmatched.map(({ name }) => name), among });
}

const NO_POOLS: FoundPools = { groups: [], unreadableGroups: [] };

/** While this note is in memory, Davit looks for pools' VMs even if the settings have no pool left. */
const POOLS_NOTE = 'pools';

/** It outlasts the last pool by an hour or two, as EC2 may list a VM late. Renewing it seldom saves writes of memory. */
function poolsNote({ groups, unreadableGroups }: FoundPools, { [POOLS_NOTE]: note }: Notes, now: Instant): Notes {
  const left = (note?.expiresAt ?? now) - now;
  if (groups.length + unreadableGroups.length > 0 && left < HOUR)
    return { [POOLS_NOTE]: { value: true, expiresAt: now + 2 * HOUR } };
  return note && left > 0 ? { [POOLS_NOTE]: note } : {};
}

export async function discover(
  { aws, settings, signal }: Pick<Survey, 'aws' | 'settings' | 'signal'>,
  listed: readonly ListedGroup[],
  readFacts: InstanceFactReader,
  loadPools: () => Promise<Pools>,
  { notes, now, joined }: DiscoveryRequest,
): Promise<Discovery> {
  const notebook = new Notebook(notes, now);
  const survey = {
    aws,
    settings,
    notebook,
    earlierNotes: notes,
    scratch: new Notebook({}, now),
    priceListCalls: new Set<string>(),
    signal,
  };
  const optedIn = listed.filter((group) => isOptedIn(group, settings));
  const facts = readFacts(optedIn, joined, signal).catch((cause: unknown) => new Error(describeError(cause)));
  const hasPools = settings.pools.length > 0 || (settings.cluster && POOLS_NOTE in notes);
  const names = new Set(listed.map(({ name }) => name));
  const [pools, ...read] = await Promise.all([
    hasPools ? loadPools().then((loaded) => loaded.discover(survey, names, now)) : NO_POOLS,
    ...listed.map((group) =>
      describeGroup(survey, group, facts).catch((error) => ({ name: group.name, message: describeError(error) })),
    ),
  ]);
  signal.throwIfAborted();
  return {
    groups: [...read.filter((group): group is NodeGroup => 'targetSize' in group), ...pools.groups],
    unreadableGroups: [
      ...read.filter((group) => 'message' in group),
      ...missingNames(listed, settings),
      ...pools.unreadableGroups,
    ],
    notes: { ...notebook.notes, ...poolsNote(pools, notes, now) },
  };
}
