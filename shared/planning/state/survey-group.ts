import type { GroupMemory } from '../../model/memory.ts';
import { markedSince } from '../../model/node.ts';
import {
  type Instance,
  instanceKey,
  isZonal,
  type LaunchFailure,
  type NodeGroup,
  unfilledOf,
} from '../../model/node-group.ts';
import type { FleetGroup, FleetNode } from './fleet.ts';
import { blockersOn, ownershipBlocker } from './group-blockers.ts';
import { readGroupOptions } from './group-options.ts';
import { advanceLaunch, awaitedVms, backoffOf, type LaunchEvent, launchIn } from './launches.ts';
import { withEarlierDevices } from './learned-devices.ts';
import { learn } from './learning.ts';
import { type GroupScope, joiningRecordOf, type Shapes, sortMembers } from './members.ts';
import { minimumOf, sparesOf } from './minimum.ts';
import {
  choosesZone,
  memberFailures,
  offeringBackoffsOf,
  poolOfferings,
  shunning,
  zoneOfferings,
} from './offerings.ts';
import { stillOpen, targetWith } from './open-write.ts';
import type { Ordered } from './orders.ts';
import { earlyFailuresOf } from './out-of-service.ts';
import { correctionsOf } from './pool-templates.ts';
import { listPriceOf } from './prepaid.ts';
import { sleepRecord } from './sleep.ts';
import { teachersOf } from './teachers.ts';
import { Templates } from './template.ts';
import { accountFor } from './unaccounted.ts';
import { followVerification, isAddedVm } from './verification.ts';
import { zonesOf } from './zones.ts';

/** Whether a failure shuns some offerings, and not the whole group. */
const isOfOffering = (failure: LaunchFailure, cloud: NodeGroup): boolean =>
  cloud.isPool === true || (isZonal(failure) && failure.zone !== undefined && unfilledOf(cloud) === 0);

export function surveyGroup(
  { group: cloud, orders, awaited, failures }: Ordered,
  clusterScope: GroupScope,
): FleetGroup {
  const { now, cluster } = clusterScope;
  const { name } = cloud;
  const { settings } = readGroupOptions(cloud, clusterScope.settings);
  const scope = { ...clusterScope, settings };
  const earlier: GroupMemory = scope.memory.groups[name] ?? {};
  const write = stillOpen(earlier.write, cloud, now);
  const target = targetWith(write, cloud) + awaited.length;

  const teachers = cloud.isPool ? [] : teachersOf(cloud, scope);
  const declaring = cloud.isPool ? { group: cloud } : withEarlierDevices(cloud, earlier);
  const learned = cloud.isPool ? undefined : learn(declaring.group, teachers, earlier.learned, scope);
  const shape = learned ? { ...learned, teachers: teachers.map(({ name }) => name) } : declaring.group.template;
  const zones = zonesOf(cloud, cluster.nodeOf);
  const templates = shape && !cloud.isPool ? new Templates(shape, zones, settings) : undefined;
  const isPriced = !cloud.isPool && Object.hasOwn(settings['hourly-price'], name);
  const hourlyPrice = isPriced ? settings['hourly-price'][name] : cloud.hourlyPrice;
  const inZones = choosesZone(cloud, settings) ? zoneOfferings(cloud, templates, hourlyPrice) : undefined;
  const corrections = cloud.isPool ? correctionsOf(cloud, earlier, scope) : undefined;
  const offerings = corrections ? poolOfferings(cloud, corrections, scope) : inZones;
  const own: Shapes = { declared: cloud.template, template: templates?.after(0) };
  const shapesOf = (vm: Instance): Shapes => {
    const template = offerings?.of(vm)?.template;
    return cloud.isPool ? { declared: template, template, isPooled: true } : own;
  };
  const priceOf = (vm: Instance): number | undefined => {
    if (!cloud.isPool) return hourlyPrice;
    return scope.covered.has(instanceKey(vm.providerID)) ? 0 : listPriceOf(vm, cloud, settings);
  };

  const members = sortMembers(cloud, shapesOf, { ...earlier, write }, scope);
  const registered = members.nodes.map(({ node }) => node);
  const booting = members.joining.filter(({ dueAt }) => now < dueAt);
  const longUnregistered = members.joining.filter(({ dueAt }) => now >= dueAt);
  const { outsiders, unaccounted } = accountFor(cloud, members.nodes, { ...earlier, write }, cluster.unlisted, now);
  const blockers = blockersOn(cloud, registered, scope);
  const sleep = sleepRecord(name, cloud.isPool ? 0 : target, earlier, !blockers.shrink, scope.sleep);

  const neverJoined = longUnregistered.filter(({ instance }) => !joiningRecordOf(instance, scope)?.overdue);
  const { ofOfferings = [], ofGroup = [] } = Object.groupBy(cloud.failures, (failure) =>
    offerings && isOfOffering(failure, cloud) ? 'ofOfferings' : 'ofGroup',
  );
  // While the cloud tries other zones for its own launch, Davit orders nothing where that failed, or may have.
  const ofZones = unfilledOf(cloud) > 0 ? ofGroup.filter(isZonal) : [];
  const ofMembers = cloud.isPool ? memberFailures(members.nodes, neverJoined, scope) : [];
  const offeringBackoffs =
    offerings && offeringBackoffsOf(offerings, earlier, [...ofOfferings, ...ofZones, ...failures, ...ofMembers], scope);

  const observed: LaunchEvent = {
    kind: 'Observed',
    group: { ...cloud, failures: ofGroup },
    write,
    quotas: scope.snapshot.quotas,
    unfilled: Math.max(0, target - members.counted),
    unaccounted: unaccounted.length,
    neverJoined: cloud.isPool ? 0 : neverJoined.length,
    hasJoined: members.joined,
    isAsleep: sleep !== undefined,
    spareSince: Math.max(
      0,
      ...registered.map((node) => markedSince(node, 'unneeded') ?? markedSince(node, 'draining') ?? 0),
    ),
  };
  const woken: LaunchEvent[] =
    earlier.sleep && !sleep ? [{ kind: 'Woken', growBackTo: Math.min(earlier.sleep.size, cloud.maxSize ?? 0) }] : [];
  const launch = [...woken, observed].reduce((so, event) => advanceLaunch(so, event, scope), launchIn(earlier));
  const unzoned = awaitedVms({ launch }) + booting.filter(({ node, instance }) => !node && !instance.zone).length;

  const verification = followVerification(cloud, earlier, scope);
  const lasting = members.nodes.filter(({ instance }) => !instance || !isAddedVm(verification, instance));
  const operations = earlier.operations?.length ? cloud.runningOperations?.slice() : undefined;
  const earlyFailures = earlyFailuresOf(members.nodes, earlier.earlyFailures, now);
  const nodes: FleetNode[] = [];
  const group: FleetGroup = {
    name,
    cloud,
    settings,
    managed: !ownershipBlocker(cloud, registered),
    memory: {
      ...earlier,
      ...launch.stored,
      target,
      write,
      learned,
      operations,
      outsiders,
      sleep,
      verification,
      earlyFailures,
      types: declaring.types,
      ...corrections?.memory,
      orders,
      offeringBackoffs,
      spotShortAt: offeringBackoffs && earlier.spotShortAt,
    },
    target,
    hourlyPrice,
    priceOf,
    offerings,
    backoffOf: offerings ? shunning(offerings, offeringBackoffs, now) : () => undefined,
    ordered: awaited.map((id) => offerings?.of(id)),
    template: templates?.after(unzoned),
    templates,
    zones,
    unzoned,
    minimum: minimumOf(cloud, members.nodes, scope),
    spares: sparesOf(cloud, lasting, scope),
    blockers: { ...blockers, grow: blockers.grow ?? (sleep && { kind: 'Asleep', group: name, until: sleep.until }) },
    backoff: backoffOf(launch, target > cloud.minSize, now),
    nodes,
    booting,
    longUnregistered,
    launch,
    unaccounted,
  };
  for (const member of members.nodes)
    nodes.push({ ...member, group, hourlyPrice: member.instance && priceOf(member.instance) });
  return group;
}
