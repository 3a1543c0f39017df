// Nodes that come without being bought for these pods: those on their way, and those that the reaper could bring.

import { isMark, type Node, registeredTaints } from '../../model/node.ts';
import type { Instant } from '../../model/time.ts';
import { POOL_LABEL } from '../../model/well-known.ts';
import type { Host, HostSpec } from '../../scheduling/types.ts';
import { type Fleet, type FleetGroup, lastPlanned, templateOf } from '../state/fleet.ts';
import { isLeaving, startupDeadline } from '../state/health.ts';
import { lateDevices, lateSlices } from '../state/late-features.ts';
import { awaitedVms, failedVms } from '../state/launches.ts';
import { goesAnyway, standingNotices } from '../state/notices.ts';
import { isPassingTaint, isStartupTaint } from '../state/passing-taints.ts';
import type { Template } from '../state/template.ts';
import type { Source } from './draft.ts';
import type { GrowthBlocker } from './limits.ts';
import { fittingNone } from './pack.ts';
import type { PodSet } from './pod-sets.ts';
import type { ProvisionScope, SourcesScope } from './sources.ts';

export interface UpcomingNode {
  readonly host: Host;
  readonly group?: string;
  /** Its key, where a launch names one. */
  readonly offering?: string;
  /** When it is no longer waited for. */
  readonly dueAt: Instant;
}

/** A node advertises its devices, and gets some labels, only once their agents run. */
function onceStarted(
  node: Node,
  template: Template | undefined,
  { settings, now, simulation }: SourcesScope,
): HostSpec {
  const passes = node.ready ? isStartupTaint : isPassingTaint;
  const own = (template?.perNodeLabels ?? []).map((key) => [key, node.name]);
  const advertised = Object.entries(node.allocatable).filter(([, amount]) => amount > 0);
  const getsTaints = template && POOL_LABEL in template.labels && !(POOL_LABEL in node.labels);
  const taints = getsTaints ? registeredTaints(node.taints, template) : node.taints;
  const late = template ? lateDevices(node, template, now) : [];
  return {
    ...node,
    labels: { ...template?.labels, ...Object.fromEntries(own), ...node.labels },
    taints: taints.filter((taint) => !isMark(taint) && !passes(taint, settings)),
    allocatable: { ...template?.allocatable, ...Object.fromEntries([...advertised, ...late]) },
    attachLimits: template?.attachLimits,
    devices: template?.devices && lateSlices(template, simulation.devicePools.get(node.name)),
  };
}

function addStartingNodes(scope: SourcesScope): UpcomingNode[] {
  const { hosts, layout } = scope.simulation;
  const notices = standingNotices(scope);
  return scope.fleet.nodes.flatMap(({ node, health, group, instance }) => {
    const present = hosts.get(node.name);
    if (!present || health !== 'starting' || isLeaving(node) || goesAnyway(notices.get(node.name))) return [];
    const pods = [...present.pods];
    layout.removeHost(present);
    const template = (group && templateOf(group, instance, node)) ?? group?.templates?.after(0);
    const offering = instance && group?.offerings?.of(instance)?.key;
    const host = scope.templateNodes.withDaemons(onceStarted(node, template, scope), pods, template);
    return [{ host, group: group?.name, offering, dueAt: startupDeadline(node, group?.settings ?? scope.settings) }];
  });
}

type Unregistered = { readonly template?: Template; readonly offering?: string; readonly dueAt: Instant };

/** Puts a host into the simulation for each node of this plan's minimums and, with `earlier`, for each other upcoming one. */
export function addUpcomingNodes(earlier: boolean, scope: SourcesScope): UpcomingNode[] {
  const { fleet, memory, settings, now, templateNodes, forMinimums } = scope;
  const hostsFor = (group: string, vms: readonly Unregistered[]): UpcomingNode[] =>
    vms.flatMap(({ template, offering, dueAt }, index) =>
      template
        ? { host: templateNodes.newHost(template, `${group} (upcoming ${index + 1})`), group, offering, dueAt }
        : [],
    );
  const inGroup = (group: FleetGroup): UpcomingNode[] => {
    const { name, booting, launch, templates, offerings, ordered } = group;
    const asked: Unregistered[] = [
      ...booting.flatMap(({ node, instance, dueAt }) =>
        node ? [] : { template: templateOf(group, instance), offering: offerings?.of(instance)?.key, dueAt },
      ),
      ...Array.from({ length: awaitedVms(group) }, (_, index) => ({
        template: ordered[index]?.template,
        offering: ordered[index]?.key,
        dueAt: launch.dueAt,
      })),
    ];
    const planned = (forMinimums.get(name) ?? []).map(({ id, key, shape }) => ({
      template: id && shape,
      offering: key,
      dueAt: now + group.settings['max-node-provision-time'],
    }));
    const vms: Unregistered[] = earlier ? [...asked, ...planned] : planned;
    let launches = 0;
    const zoned = vms.map((vm) => ({
      ...vm,
      template: vm.template ?? templates?.after(launches++) ?? lastPlanned(group),
    }));
    return hostsFor(name, zoned);
  };
  const inUnreadable = ({ name, template, upcoming }: Fleet['unreadable'][number]): UpcomingNode[] => {
    const dueAt = (memory.groups[name]?.askedAt ?? now) + settings['max-node-provision-time'];
    return hostsFor(name, Array(upcoming).fill({ template, dueAt }));
  };
  if (!earlier) return fleet.groups.flatMap(inGroup);
  return [...addStartingNodes(scope), ...fleet.groups.flatMap(inGroup), ...fleet.unreadable.flatMap(inUnreadable)];
}

/**
 * The VMs that the reaper could put in place of long-unregistered ones. The minimum needs the `certain` whatever the
 * pods do, so buying elsewhere too would buy twice. The `optional` come only if no other group fits.
 */
export function replacementsIn(
  groups: readonly FleetGroup[],
  scope: ProvisionScope,
): Record<'certain' | 'optional', Source[]> {
  const sourceOf = ({ name, template: shape }: FleetGroup, first: number, room: number): Source[] => {
    if (!shape || room === 0) return [];
    const open = (opened: number): Host =>
      scope.templateNodes.newHost(shape, `${name} (replacement ${first + opened})`);
    const uses = [{ limit: { room }, amount: 1 }];
    return [{ ...scope.sources.appealOf(name), kind: 'replacement', group: name, shape, uses, open }];
  };
  const [certain, optional]: [Source[], Source[]] = [[], []];
  for (const group of groups) {
    const all = group.longUnregistered.filter(({ instance }) => !instance.kept).length;
    const lacking = group.minimum.size - (group.target - failedVms(group) - all);
    // Once a replacement has failed too, pods no longer count on the next.
    const needed = group.memory.reaped ? 0 : Math.max(0, Math.min(all, lacking));
    certain.push(...sourceOf(group, 1, needed));
    optional.push(...sourceOf(group, needed + 1, all - needed));
  }
  return { certain, optional };
}

/**
 * Leaves out the pods that fit a group which only a shared limit holds back. VMs that never joined hold that limit too,
 * so deleting them serves these pods better than replacing them.
 */
export function withNoOtherGroup(podSets: readonly PodSet[], scope: ProvisionScope): readonly PodSet[] {
  const { sources, chain, draft, fleet } = scope;
  const failing = fleet.groups.filter(({ longUnregistered }) => longUnregistered.length > 0);
  const isHeld = (blocker: GrowthBlocker): boolean =>
    blocker.kind === 'AtClusterLimit' ||
    (blocker.kind === 'QuotaExceeded' &&
      failing.some(({ cloud }) => Object.hasOwn(cloud.quotaUse, blocker.quota.name)));
  const heldBack = sources.all.filter((source) => {
    const blockers = sources.blockers(source);
    return !failing.includes(source.pool.group) && blockers.length > 0 && blockers.every(isHeld);
  });
  return fittingNone(podSets, { sources: heldBack, chain }, draft);
}
