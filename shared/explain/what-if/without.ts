import { closest } from 'fastest-levenshtein';
import { InputError } from '../../model/errors.ts';
import type { NodeShape } from '../../model/node.ts';
import { countsTowardTarget, type Instance, instanceKey, type NodeGroup } from '../../model/node-group.ts';
import { type Pod, pendingAgain } from '../../model/pod.ts';
import { count, listOf, truncate } from '../../model/text.ts';
import { ZONE_LABEL } from '../../model/well-known.ts';
import { allPodsOf } from '../../model/workloads.ts';
import { needsEviction } from '../../planning/simulation/occupants.ts';
import type { FleetGroup } from '../../planning/state/fleet.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { survey } from '../../planning/state/survey.ts';
import { type Changed, withPods } from './change.ts';

const zoneOf = (shape: NodeShape | undefined): string | undefined => shape?.labels[ZONE_LABEL];

function checkKnown(noun: string, name: string, known: readonly string[]): void {
  if (known.includes(name)) return;
  const given = truncate(name, 300);
  const hint = known.length > 0 ? `did you mean ${closest(given, known)}?` : `nor any other ${noun}`;
  throw new InputError(`--without-${noun}: Davit sees no ${noun} ${JSON.stringify(given)}; ${hint}`);
}

/** A group's next node is as its present ones show it, also once those are gone. */
export function keepingShapes(input: PlanInput): PlanInput {
  const { memory } = input;
  const learned = survey(input).groups.map(({ name, memory: { learned } }) => [
    name,
    { ...memory.groups[name], learned },
  ]);
  return { ...input, memory: { ...memory, groups: { ...memory.groups, ...Object.fromEntries(learned) } } };
}

export const quotaUseOf = (vm: Instance, { offerings, quotaUse }: NodeGroup): NodeGroup['quotaUse'] =>
  offerings?.find(
    ({ type, zone, capacityType }) => type === vm.type && zone === vm.zone && capacityType === vm.capacityType,
  )?.quotaUse ?? quotaUse;

/** The VMs go, and their places in the target and the quotas with them. */
export function withoutInstances(
  input: PlanInput,
  isLost: (instance: Instance, group: NodeGroup) => boolean,
): PlanInput {
  const freed = new Map<string, number>();
  const groups = input.snapshot.groups.map((group) => {
    const { lost = [], kept = [] } = Object.groupBy(group.instances, (vm) => (isLost(vm, group) ? 'lost' : 'kept'));
    const counted = lost.filter(countsTowardTarget).length;
    for (const vm of lost.filter(countsTowardTarget))
      for (const [quota, use] of Object.entries(quotaUseOf(vm, group))) freed.set(quota, (freed.get(quota) ?? 0) + use);
    return { ...group, instances: kept, targetSize: Math.max(0, group.targetSize - counted) };
  });
  const quotas = input.snapshot.quotas.map((quota) => ({
    ...quota,
    used: Math.max(0, quota.used - (freed.get(quota.name) ?? 0)),
  }));
  return { ...input, snapshot: { ...input.snapshot, groups, quotas } };
}

const workOn = (names: ReadonlySet<string>, pods: readonly Pod[]): Pod[] =>
  pods.filter((pod) => names.has(pod.nodeName ?? '') && needsEviction(pod));

/** The nodes and their VMs are gone, and their work is pending. */
export function withoutNodes(before: PlanInput, names: ReadonlySet<string>): PlanInput {
  const { lost = [], kept = [] } = Object.groupBy(before.snapshot.nodes, ({ name }) =>
    names.has(name) ? 'lost' : 'kept',
  );
  const vms = new Set(lost.map(({ providerID = '' }) => instanceKey(providerID)));
  const input = withoutInstances(before, ({ providerID }) => vms.has(instanceKey(providerID)));
  const all = allPodsOf(input.snapshot);
  const pods = [...all.filter(({ nodeName = '' }) => !names.has(nodeName)), ...workOn(names, all).map(pendingAgain)];
  return withPods({ ...input, snapshot: { ...input.snapshot, nodes: kept } }, pods);
}

function lose(before: PlanInput, names: ReadonlySet<string>, what: string): Changed {
  const work = workOn(names, allPodsOf(before.snapshot));
  const bare = work.filter(({ controller }) => !controller).map(({ id }) => id);
  return {
    input: withoutNodes(keepingShapes(before), names),
    notes: [
      `${what} is lost, which leaves ${count(work.length, 'pod')} pending.`,
      ...(bare.length > 0 ? [`Room is sought for ${listOf(bare)} too, though no controller would recreate them.`] : []),
    ],
  };
}

export function withoutNode(input: PlanInput, name: string): Changed {
  checkKnown(
    'node',
    name,
    input.snapshot.nodes.map((node) => node.name),
  );
  return lose(input, new Set([name]), `Node ${name}`);
}

/** What these groups had on its way is lost too. */
function withNothingComing(before: PlanInput, names: readonly string[]): PlanInput {
  const input = withoutInstances(before, (_, { name }) => names.includes(name));
  const { snapshot, memory } = input;
  const groups = snapshot.groups.map((group) => (names.includes(group.name) ? { ...group, targetSize: 0 } : group));
  const shapes = Object.fromEntries(names.map((name) => [name, { learned: memory.groups[name]?.learned }]));
  return {
    ...input,
    snapshot: { ...snapshot, groups },
    memory: { ...memory, groups: { ...memory.groups, ...shapes } },
  };
}

function held(group: NodeGroup, zone: string): NodeGroup {
  const message = `Group ${group.name} is in zone ${zone}, which is taken to be lost.`;
  return { ...group, holds: [{ reason: 'Busy', blocks: 'all', message }, ...group.holds] };
}

function zonesOf({ zones, template, offerings }: FleetGroup): string[] {
  if (offerings) return [...new Set(offerings.all.map(({ id }) => id.zone))];
  return zones.length > 0 ? zones.map(({ name }) => name) : [zoneOf(template) ?? []].flat();
}

/** A group that spans zones goes on in its others. */
export function withoutZone(before: PlanInput, zone: string): Changed {
  const launchZones = new Map(survey(before).groups.map((group) => [group.name, zonesOf(group)]));
  const nodeZones = before.snapshot.nodes.flatMap((node) => zoneOf(node) ?? []);
  checkKnown('zone', zone, [...new Set([...nodeZones, ...[...launchZones.values()].flat()])]);
  const names = new Set(before.snapshot.nodes.filter((node) => zoneOf(node) === zone).map(({ name }) => name));
  const lost = lose(before, names, `Zone ${zone}, with ${count(names.size, 'node')},`);
  const hit = [...launchZones].filter(([, zones]) => zones.includes(zone));
  const left = new Map(hit.map(([name, zones]) => [name, zones.filter((each) => each !== zone)]));
  const stranded = [...left].flatMap(([name, zones]) => (zones.length === 0 ? [name] : []));
  const emptied = survey(lost.input)
    .groups.filter(({ name, nodes }) => stranded.includes(name) && nodes.length === 0)
    .map(({ name }) => name);
  const input = withNothingComing(
    withoutInstances(lost.input, (vm) => vm.zone === zone),
    emptied,
  );
  const groups = input.snapshot.groups.map((group) =>
    stranded.includes(group.name)
      ? held(group, zone)
      : {
          ...group,
          zones: left.get(group.name) ?? group.zones,
          offerings: group.offerings?.filter((each) => each.zone !== zone),
        },
  );
  const spanning = [...left]
    .filter(([, zones]) => zones.length > 0)
    .map(([name, zones]) => `Group ${name} spans zones, and can still grow in ${listOf(zones)}.`);
  return {
    input: { ...input, snapshot: { ...input.snapshot, groups } },
    notes: [
      ...lost.notes,
      ...spanning,
      ...(stranded.length > 0 ? [`These groups cannot grow: ${listOf(stranded)}.`] : []),
    ],
  };
}
