import { endOf } from '../model/gangs.ts';
import { isMark, isVirtual, type Node } from '../model/node.ts';
import { instanceKey } from '../model/node-group.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { activeBuffers } from './demand/capacity-buffers.ts';
import { minimumRequests } from './demand/minimums.ts';
import { servedRequests } from './demand/provisioning-requests.ts';
import { METHODS } from './disruption/methods/index.ts';
import type { FleetGroup } from './state/fleet.ts';
import { withoutFutureTimes } from './state/future-times.ts';
import { healthOf } from './state/health.ts';
import type { PlanInput } from './state/input.ts';
import { survey } from './state/survey.ts';

/** Only its pods tell whether a node that looks as if it never became Ready is the reaper's. */
const mayHideNeverReady = ({ nodes, cloud, settings }: FleetGroup, { now }: PlanInput): boolean =>
  nodes.some(
    ({ node, health }) => health === 'unready' && healthOf(node, cloud.template, settings, now) === 'neverReady',
  );

/** Whether a plan from this snapshot would decide anything that depends on running pods or on quotas. */
export function needsWorkloads(given: PlanInput): boolean {
  if (given.snapshot.pendingPods.some(({ unschedulable }) => unschedulable)) return true;
  const { input } = withoutFutureTimes(given);
  const context = { ...input, fleet: survey(input) };
  const groups = context.fleet.groups.filter(({ managed }) => managed);
  if (groups.some((group) => group.longUnregistered.length > 0 || mayHideNeverReady(group, input))) return true;
  if (input.role === 'reaper') return false;
  if (servedRequests(input).some((request) => !endOf(request)) || activeBuffers(input.snapshot).length > 0) return true;
  const isUnderWay =
    groups.some(({ nodes }) => nodes.some(({ node }) => node.taints.some(isMark))) ||
    Object.keys(input.memory.replacing ?? {}).length > 0;
  // A release can arrive after its drain has ended, and no taint then tells of it.
  const { settings, memory, now } = input;
  const sinceCheck = now - (memory.shrinkCheckedAt ?? 0);
  if (settings['surge-before-eviction'] && sinceCheck >= settings['unremovable-node-recheck-timeout']) return true;
  const hasDemand = context.fleet.readiness.headroom.length > 0 || minimumRequests(context).length > 0;
  return isUnderWay || hasDemand || METHODS.some((method) => method.needsRunningPods(context));
}

/** NotReady nodes whose VM no group lists. The cloud is asked about these by id. */
export function possibleGhosts({ nodes, groups }: Pick<Snapshot, 'nodes' | 'groups'>): string[] {
  const unready = nodes.flatMap((node: Node) =>
    !node.ready && node.providerID && !isVirtual(node) ? [node.providerID] : [],
  );
  if (unready.length === 0) return [];
  const listed = new Set(groups.flatMap(({ instances }) => instances.map(({ providerID }) => instanceKey(providerID))));
  return unready.filter((providerID) => !listed.has(instanceKey(providerID)));
}
