// What members show of the devices of a group's next node: their slices, and how they advertise their GPUs.

import { replaces } from '../../model/device-hint.ts';
import {
  type Attribute,
  type Device,
  type DeviceSet,
  IDENTITY,
  MOST_DEVICES,
  publishedBy,
} from '../../model/devices.ts';
import type { GroupMemory } from '../../model/memory.ts';
import type { Node, NodeShape } from '../../model/node.ts';
import { instanceKey, type NodeGroup } from '../../model/node-group.ts';
import { GPU_RESOURCES, isGpu, type Resources } from '../../model/quantity.ts';
import { compareText } from '../../model/text.ts';
import { INSTANCE_TYPE_LABEL } from '../../model/well-known.ts';
import { obtain } from '../../scheduling/maps.ts';
import { startupDeadline } from './health.ts';
import type { GroupScope } from './members.ts';
import { teachersOf } from './teachers.ts';

/** Serial numbers become short stand-ins, equal where they were equal, as a new node's will be others. */
function setsOf(devices: readonly Device[]): DeviceSet[] {
  const standIns = new Map<Attribute, string>();
  const keptOf = ({ attributes }: Device, name: string): Attribute => {
    const value = attributes[name] ?? '';
    return typeof value === 'string' && IDENTITY.test(name)
      ? obtain(standIns, value, () => `#${standIns.size}`)
      : value;
  };
  const kindOf = ({ attributes, capacity, unjudged }: Device): string =>
    JSON.stringify([Object.keys(attributes).sort(), capacity, unjudged]);
  return [...Map.groupBy(devices.slice(0, MOST_DEVICES), kindOf).values()].map((alike) => {
    const { driver, attributes, capacity, unjudged } = alike[0] as Device;
    const columns = Object.keys(attributes).map((name) => [name, alike.map((each) => keptOf(each, name))] as const);
    const { same = [], varying } = Object.groupBy(columns, ([, values]) =>
      new Set(values.map((value) => JSON.stringify(value))).size > 1 ? 'varying' : 'same',
    );
    return {
      driver,
      count: alike.length,
      attributes: Object.fromEntries(same.map(([name, [value = '']]) => [name, value])),
      varying: varying && Object.fromEntries(varying),
      capacity,
      unjudged,
    };
  });
}

/**
 * Driver by driver, the devices of the newest member that has as many as most do. Devices fail one at a time, so
 * a tie goes to the larger number. What was known stands until two members have gone without it.
 */
export function agreedDevices(
  teachers: readonly Node[],
  prior: readonly DeviceSet[] | undefined,
  { cluster, settings, now }: GroupScope,
): readonly DeviceSet[] | undefined {
  const pools = cluster.devicePools;
  if (!pools) return prior;
  const published = teachers.flatMap(({ name }) => pools.get(name) ?? []);
  const drivers = new Set([...(prior ?? []), ...published].map(({ driver }) => driver));
  const sets = [...drivers].sort(compareText).flatMap((driver) => {
    const known = prior?.filter((set) => set.driver === driver) ?? [];
    const shown = teachers.flatMap((node) => {
      const devices = publishedBy(pools.get(node.name), driver);
      return devices.length > 0 || now >= startupDeadline(node, settings) ? [devices] : [];
    });
    const votes = [...Map.groupBy(shown, ({ length }) => length)].sort(
      ([a, x], [b, y]) => y.length - x.length || b - a,
    );
    const [devices = [], second] = votes[0]?.[1] ?? [];
    return devices.length > 0 || second ? setsOf(devices) : known;
  });
  return sets.length > 0 ? sets : undefined;
}

const vendorOf = (resource: string): string => resource.split('/')[0] ?? '';

/**
 * A cloud declares whole GPUs. Where members partition them, share them under another name or leave them to a DRA
 * driver, only what the members advertise counts.
 */
export function asAdvertised(
  agreed: Resources,
  teachers: readonly Node[],
  devices: readonly DeviceSet[] = [],
): Resources {
  const advertised = (name: string): number =>
    Math.max(0, ...teachers.map(({ allocatable }) => allocatable[name] ?? 0));
  const names = Object.keys(agreed).filter(isGpu);
  const isOutdone = (name: string): boolean =>
    devices.some(({ driver }) => replaces(driver, name)) ||
    names.some((other) => other !== name && vendorOf(other) === vendorOf(name) && advertised(other) > 0);
  const corrected = teachers.length > 0 ? names.filter(isOutdone) : [];
  if (corrected.length === 0) return agreed;
  const amounts = Object.entries(agreed).map(([name, amount]) => [
    name,
    corrected.includes(name) ? advertised(name) : amount,
  ]);
  return Object.fromEntries(amounts.filter(([, amount]) => amount));
}

type LearnedType = NonNullable<GroupMemory['types']>[string];

const MOST_TYPES = 20;

const gpusIn = (amounts: Resources): Resources =>
  Object.fromEntries(Object.entries(amounts).filter(([name, amount]) => isGpu(name) && amount > 0));

/** The same for a pool, by instance type. It outlasts the members, and keeps only what differs from the estimate.
 * Devices outlast a launch configuration too, unless a hint speaks for the new one. */
export function learnTypes(pool: NodeGroup, earlier: GroupMemory['types'], scope: GroupScope): GroupMemory['types'] {
  const { launchConfig } = pool;
  const isHinted = (type: string): boolean => !!pool.offerings?.some((each) => each.type === type && each.devices);
  const kept = new Map(
    Object.entries(earlier ?? {}).filter(
      ([type, known]) => known.launchConfig === launchConfig || (known.devices && !isHinted(type)),
    ),
  );
  const typeOf = new Map(pool.instances.map(({ providerID, type }) => [instanceKey(providerID), type]));
  const showsSome = ({ name, allocatable }: Node): boolean =>
    scope.cluster.devicePools?.has(name) || Object.keys(gpusIn(allocatable)).length > 0;
  const members = teachersOf(pool, scope, Number.POSITIVE_INFINITY).filter(showsSome);
  for (const [type = '', teachers] of Map.groupBy(members, ({ providerID = '' }) =>
    typeOf.get(instanceKey(providerID)),
  )) {
    const declared = pool.offerings?.find((offering) => offering.type === type);
    if (!declared) continue;
    const devices = agreedDevices(teachers, kept.get(type)?.devices ?? declared.devices, scope);
    const [said, shown] = [gpusIn(declared.allocatable), gpusIn(teachers[0]?.allocatable ?? {})];
    // Fewer whole GPUs than declared are a fault of that one machine.
    const more = Object.entries(shown).filter(
      ([name, amount]) => !GPU_RESOURCES.includes(name) || amount > (said[name] ?? 0),
    );
    kept.delete(type);
    if (devices || more.length > 0)
      kept.set(type, {
        launchConfig,
        devices,
        gpus: asAdvertised({ ...said, ...Object.fromEntries(more) }, teachers, devices),
      });
  }
  return kept.size > 0 ? Object.fromEntries([...kept].slice(-MOST_TYPES)) : undefined;
}

/**
 * A new launch configuration voids what was learned, and no cloud declares devices by itself. So unless a hint does, or
 * the instance type has changed, the old devices stand in until a new member shows its own.
 */
export function withEarlierDevices(
  group: NodeGroup,
  { learned, types }: GroupMemory,
): { group: NodeGroup; types?: GroupMemory['types'] } {
  const { template, launchConfig } = group;
  if (!template || template.devices || (learned && learned.launchConfig === launchConfig)) return { group };
  const typeOf = ({ labels }: NodeShape): string => labels[INSTANCE_TYPE_LABEL]?.toLowerCase() ?? '';
  const type = typeOf(template);
  const isAlike = learned?.devices && (type === '' || type === typeOf(learned));
  const known = isAlike ? { devices: learned.devices, gpus: gpusIn(learned.allocatable) } : typeIn(types, type);
  return known ? { group: { ...group, template: asLearned(template, known) }, types: { [type]: known } } : { group };
}

export const typeIn = (types: GroupMemory['types'], type: string): LearnedType | undefined =>
  types && Object.hasOwn(types, type) ? types[type] : undefined;

/** An offering's node as members of its type have shown it. Limits go on counting the machine's own GPUs. */
export function asLearned<Shape extends NodeShape>(shape: Shape, type: LearnedType | undefined): Shape {
  if (!type) return shape;
  const others = Object.entries(shape.allocatable).filter(([name]) => !isGpu(name));
  return {
    ...shape,
    allocatable: { ...Object.fromEntries(others), ...type.gpus },
    capacity: { ...gpusIn(shape.allocatable), ...shape.capacity },
    devices: type.devices,
  };
}
