import type { GroupMemory, JoiningRecord, Memory } from '../../model/memory.ts';
import type { NodeShape } from '../../model/node.ts';
import { countsTowardTarget, instanceKey, type UnreadableGroup } from '../../model/node-group.ts';
import type { Resize } from '../../model/plan.ts';
import { compareText } from '../../model/text.ts';
import { DAY, type Instant } from '../../model/time.ts';
import { indexCluster, undecodableVmsOf } from './cluster-index.ts';
import { type Fleet, type FleetGroup, type FleetNode, type PlanContext, upcomingVms } from './fleet.ts';
import { healthOf } from './health.ts';
import type { PlanInput } from './input.ts';
import { isAsked } from './members.ts';
import { isRemovedBy, mayHaveGrownTo } from './open-write.ts';
import { followOrders, ORDER_TIME } from './orders.ts';
import { coverageOf } from './prepaid.ts';
import { readinessAt } from './schedules.ts';
import { sleepOf } from './sleep.ts';
import { surveyGroup } from './survey-group.ts';
import { asTemplate, type Template } from './template.ts';

const byName = (a: { name: string }, b: { name: string }): number => compareText(a.name, b.name);

function fromMemory(
  { name, message }: UnreadableGroup,
  { memory, settings, now }: PlanInput,
): Fleet['unreadable'][number] {
  const { write, target = 0, coming = 0, askedAt = 0, learned, declared } = memory.groups[name] ?? {};
  const shape = learned ?? declared;
  const added = write?.kind === 'grow' ? Math.max(0, write.to - target) : 0;
  const stillDue = now < askedAt + settings['max-node-provision-time'];
  return {
    name,
    message,
    // A deletion that the cloud has not shown may have been lost, and a growth may have arrived late.
    target: Math.max(target + added, write?.from ?? 0, mayHaveGrownTo(memory.groups[name] ?? {}, now)),
    upcoming: stillDue ? coming + added : 0,
    template: shape && asTemplate(shape, settings),
  };
}

export function survey(input: PlanInput): Fleet {
  const { snapshot, settings, now } = input;
  const timeOfDay = { readiness: readinessAt(settings, now), sleep: sleepOf(input) };
  const cluster = indexCluster(snapshot);
  const hasNode = (key: string): boolean => cluster.nodeOf.has(key) || cluster.undecodableVms.has(key);
  const ordered = snapshot.groups
    .toSorted(byName)
    .map((group) => followOrders(group, input.memory.groups[group.name]?.orders, hasNode, now));
  const { commitments, covered } = coverageOf(
    ordered.map(({ group }) => group),
    settings,
  );
  const scope = { ...input, ...timeOfDay, cluster, covered };
  const groups = ordered.map((each) => surveyGroup(each, scope));
  const members = new Map(groups.flatMap(({ nodes }) => nodes.map((member) => [member.node.name, member])));
  const nodes = snapshot.nodes.toSorted(byName).map((node): FleetNode => {
    const member = members.get(node.name);
    if (member) return member;
    const health = healthOf(node, undefined, settings, now);
    return { node, health: health === 'neverReady' ? 'unready' : health };
  });
  return {
    ...timeOfDay,
    commitments,
    groups,
    nodes,
    unreadable: snapshot.unreadableGroups.toSorted(byName).map((group) => fromMemory(group, input)),
  };
}

function joiningRecordsOf({ booting, longUnregistered }: FleetGroup): [string, JoiningRecord][] {
  return [...booting, ...longUnregistered].map(({ instance, firstSeenAt, wokeAt, asked }, index) => [
    instanceKey(instance.providerID),
    {
      firstSeenAt,
      createdAt: instance.createdAt,
      asked: asked || undefined,
      overdue: index >= booting.length || undefined,
      parked: undefined,
      undecodable: undefined,
      wokeAt,
    },
  ]);
}

/**
 * A VM is not judged while its deletion is open or its Node cannot be read. Should it be back and not have joined,
 * Davit must still know that it asked for it. Its other times start anew, as a replacement can have the same name.
 */
function unjudgedIn(group: FleetGroup, context: PlanContext, undecodableVms: ReadonlySet<string>): Sighting[] {
  const { cloud, nodes, settings, memory } = group;
  return cloud.instances.flatMap((instance): Sighting[] => {
    const key = instanceKey(instance.providerID);
    if (!countsTowardTarget(instance) || !(undecodableVms.has(key) || isRemovedBy(memory.write, instance))) return [];
    const member = nodes.find((each) => each.instance === instance);
    const isUnjudged = !member || (member.health === 'vanishing' && !member.node.ready);
    if (!isUnjudged || !isAsked(instance, cloud, { ...context, settings })) return [];
    const undecodable = undecodableVms.has(key) || undefined;
    return [[key, { firstSeenAt: context.now, createdAt: instance.createdAt, asked: true, undecodable }]];
  });
}

/** Noted so that a VM's time to join runs from when it wakes. */
function parkedIn({ cloud, nodes }: FleetGroup, { memory, now }: PlanInput): [string, JoiningRecord][] {
  const withNode = new Set(nodes.map(({ instance }) => instance));
  return cloud.instances
    .filter((instance) => instance.state === 'Parked' && !withNode.has(instance))
    .map(({ providerID, createdAt }) => {
      const key = instanceKey(providerID);
      const firstSeenAt = memory.sightings[key]?.firstSeenAt ?? now;
      return [key, { firstSeenAt, createdAt, parked: true, overdue: undefined }];
    });
}

/** A group that has been missing for so long was deleted. */
const OWED_TIME = 7 * DAY;

/** A group that discovery no longer lists keeps its entry while Davit has something to finish there. */
function outlivesItsGroup(group: Memory['groups'][string], { now, settings }: PlanInput): boolean {
  const { write, orders = [], sleep, owed, verification, offeringBackoffs = {}, protected: shielded } = group;
  const { askedAt, unfilledSince } = group;
  const isRecent = (at?: Instant): boolean => at !== undefined && now < at + settings['max-node-provision-time'];
  return (
    shielded !== undefined ||
    // Unlike a group's failures, those of an order cannot be read from the cloud again.
    Object.values(offeringBackoffs).some(({ until }) => now < until) ||
    sleep !== undefined ||
    (owed !== undefined && now < owed.at + OWED_TIME) ||
    // The VMs that are still to appear would be taken for someone else's.
    (unfilledSince !== undefined && isRecent(askedAt)) ||
    orders.some(({ at }) => now < at + ORDER_TIME) ||
    verification !== undefined ||
    isRecent(write?.at)
  );
}

/** One wrong list must not erase what a group counts as, should the next run be unable to read it. */
function sizeOfMissed(group: GroupMemory, { now }: PlanInput): GroupMemory | undefined {
  const { target, coming, sizedTo, askedAt, learned, declared, missedAt = now } = group;
  return (target || sizedTo) && now < missedAt + ORDER_TIME
    ? { target, coming, sizedTo, askedAt, learned, declared, missedAt }
    : undefined;
}

const storable = (shape: Template | undefined): NodeShape | undefined =>
  shape && {
    labels: shape.labels,
    taints: shape.taints,
    allocatable: shape.allocatable,
    capacity: shape.capacity,
    devices: shape.devices,
  };

type Sighting = [key: string, record: JoiningRecord];

/** One wrong list must not make a stranger of a VM that Davit asked for, or the reaper's guards could keep it for good. */
function missedLately(unlisted: readonly Sighting[], { snapshot, now }: PlanContext): Sighting[] {
  const asked = unlisted.filter(([, { asked, missedAt = now }]) => asked && now < missedAt + ORDER_TIME);
  if (asked.length === 0) return [];
  const working = new Set(
    snapshot.nodes.flatMap(({ ready, providerID }) => (ready && providerID ? instanceKey(providerID) : [])),
  );
  return asked
    .filter(([key]) => !working.has(key))
    .map(([key, record]) => [key, { ...record, missedAt: record.missedAt ?? now }]);
}

/** The memory with what the survey saw. What belongs to an unreadable group stays as it was. */
export function rememberSurvey(
  context: PlanContext,
  growing: readonly (Pick<Resize, 'group'> & { shape?: Template })[],
): Memory {
  const { fleet, memory } = context;
  const unreadable = new Set(fleet.unreadable.map(({ name }) => name));
  const kept = Object.entries(memory.groups).flatMap(([name, group]) => {
    if (unreadable.has(name)) return [[name, { ...group, missedAt: undefined }]];
    const entry = outlivesItsGroup(group, context) ? group : sizeOfMissed(group, context);
    return entry ? [[name, entry]] : [];
  });
  const seen = fleet.groups.map((group) => {
    const coming = upcomingVms(group);
    const growth = growing.find((resize) => resize.group === group.name);
    // One of a pool's new nodes stands for them all.
    const shape = group.cloud.isPool ? (storable(growth?.shape) ?? group.memory.declared) : group.cloud.template;
    const declared = (coming > 0 || growth) && !group.memory.learned ? shape : undefined;
    return [group.name, { ...group.memory, coming: coming || undefined, declared, missedAt: undefined }];
  });
  const listed = new Set(
    fleet.groups.flatMap(({ cloud }) => cloud.instances.map(({ providerID }) => instanceKey(providerID))),
  );
  const unlisted = Object.entries(memory.sightings).filter(([key]) => !listed.has(key));
  const unseen = unreadable.size > 0 ? unlisted : missedLately(unlisted, context);
  const sightings = fleet.groups
    .flatMap((group) => [...joiningRecordsOf(group), ...parkedIn(group, context)])
    .map(([key, record]) => [key, { ...memory.sightings[key], ...record, missedAt: undefined }]);
  const undecodableVms = undecodableVmsOf(context.snapshot);
  const unjudged = fleet.groups.flatMap((group) => unjudgedIn(group, context, undecodableVms));
  return {
    ...memory,
    groups: Object.fromEntries([...kept, ...seen]),
    sightings: Object.fromEntries([...unseen, ...unjudged, ...sightings]),
  };
}
