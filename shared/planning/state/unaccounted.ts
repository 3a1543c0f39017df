// A cloud can list too few of a group's VMs. The rest then look like a request that was never filled, and lowering
// the size by that much would make the cloud delete working nodes.

import type { GroupMemory } from '../../model/memory.ts';
import { isControlPlane, isVirtual, type Node } from '../../model/node.ts';
import { type GroupSize, instanceKey, type NodeGroup, unfilledOf } from '../../model/node-group.ts';
import type { Labels } from '../../model/selectors.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { compareText } from '../../model/text.ts';
import { type Instant, MINUTE } from '../../model/time.ts';
import { GROUP_NAME_LABELS, KARPENTER_POOL_LABEL } from '../../model/well-known.ts';

/** A Ready node whose VM no group lists. Of one that could not be decoded, only name and providerID are known. */
export type Unlisted = Pick<Node, 'name' | 'providerID'> & Partial<Pick<Node, 'labels' | 'createdAt'>>;

type Group = GroupSize & Pick<NodeGroup, 'template'>;

/** Such labels tell of the machine, its zone or its image, in which members of one group can differ. */
export const VENDOR_LABEL = /(^|\.)(kubernetes\.io|k8s\.(io|aws)|gke\.io|(amazonaws|aws|azure|google)\.com)\//;

/** A list can lag, so it proves nothing about a younger node. */
const LISTING_LAG = 5 * MINUTE;
/** Keeps the memory small. A group with more lookalikes needs a label of its own. */
const MOST_OUTSIDERS = 20;

export function unlistedNodes(
  { nodes, undecodable, goneInstances }: Pick<Snapshot, 'nodes' | 'undecodable' | 'goneInstances'>,
  groups: readonly GroupSize[],
): Unlisted[] {
  const listed = groups.flatMap(({ instances }) => instances.map(({ providerID }) => providerID));
  const known = new Set([...listed, ...goneInstances].map(instanceKey));
  const workers = nodes.filter(
    (node) => node.ready && !isControlPlane(node) && !isVirtual(node) && !(KARPENTER_POOL_LABEL in node.labels),
  );
  return [...workers, ...undecodable.filter(({ kind }) => kind === 'Node')].filter(
    ({ providerID }) => !providerID || !known.has(instanceKey(providerID)),
  );
}

const cloudOf = (providerID: string): string | undefined => /^(\w+):\/\//.exec(providerID)?.[1];

const scaleSetOf = (providerID: string): string | undefined =>
  /^.*\/virtualmachinescalesets\/[^/]+/.exec(instanceKey(providerID))?.[0];

/** Undefined when the ids do not tell. Only those of a Uniform scale set name their group. */
function isSibling(providerID: string | undefined, sibling: string | undefined): boolean | undefined {
  if (!providerID || !sibling) return undefined;
  if (cloudOf(providerID) && cloudOf(providerID) !== cloudOf(sibling)) return false;
  return scaleSetOf(sibling) ? scaleSetOf(providerID) === scaleSetOf(sibling) : undefined;
}

/** The labels that set a group's nodes apart. A declared one counts unless every known member lacks it. */
function labelsOf({ template }: Group, members: readonly Labels[]): [string, string][] {
  const declared = Object.entries(template?.labels ?? {}).filter(
    ([key, value]) =>
      !VENDOR_LABEL.test(key) && (members.length === 0 || members.some((labels) => labels[key] === value)),
  );
  const pools = GROUP_NAME_LABELS.flatMap((key): [string, string][] => {
    const value = members.find((labels) => key in labels)?.[key] ?? template?.labels[key];
    return value === undefined ? [] : [[key, value]];
  });
  return [...declared, ...pools];
}

/** Those that may be the group's, by their ids and labels. `members` are the labels of the nodes that it is known to have. */
function lookalikesOf(group: Group, members: readonly Labels[], unlisted: readonly Unlisted[]): Unlisted[] {
  const own = labelsOf(group, members);
  const looksAlike = (labels: Labels): boolean => {
    const carried = own.filter(([key]) => key in labels);
    if (carried.some(([key, value]) => GROUP_NAME_LABELS.includes(key) && labels[key] === value)) return true;
    return own.length === 0 || (carried.length > 0 && carried.every(([key, value]) => labels[key] === value));
  };
  return unlisted.filter(
    ({ providerID, labels }) =>
      isSibling(providerID, group.instances[0]?.providerID) ?? (!labels || looksAlike(labels)),
  );
}

/**
 * Sorts the unlisted nodes that look like the group's, by name. One that a list with no gap leaves out is an outsider,
 * and is remembered as such for when there is a gap. The others are unaccounted for.
 */
export function accountFor(
  group: Group,
  members: readonly { node: Node }[],
  { outsiders: known = [], write, learned }: GroupMemory,
  unlisted: readonly Unlisted[],
  now: Instant,
): { outsiders?: string[]; unaccounted: string[] } {
  if (unlisted.length === 0) return { unaccounted: [] };
  const labels = [...members.map(({ node }) => node.labels), ...(learned ? [learned.labels] : [])];
  const lookalikes = lookalikesOf(group, labels, unlisted).sort((a, b) => compareText(a.name, b.name));
  const isWhole = !write && unfilledOf(group) === 0;
  // A node without a providerID could be any listed VM that has no node.
  const allJoined = members.length === group.instances.length;
  const isOutsider = ({ name, providerID, createdAt = 0 }: Unlisted): boolean =>
    known.includes(name) || (isWhole && (allJoined || !!providerID) && now - createdAt >= LISTING_LAG);
  const outsiders = lookalikes.filter(isOutsider).map(({ name }) => name);
  return {
    outsiders: outsiders.length > 0 ? outsiders.slice(0, MOST_OUTSIDERS) : undefined,
    unaccounted: lookalikes.filter((node) => !isOutsider(node)).map(({ name }) => name),
  };
}
