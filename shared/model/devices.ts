// Dynamic resource allocation (DRA): what drivers publish, and what pods claim.
import type { Toleration } from './pod.ts';
import type { NodeSelectorTerm } from './selectors.ts';
import type { Instant } from './time.ts';

export const DEVICE_GROUP = 'resource.k8s.io';

export type Attribute = string | number | boolean | { readonly version: string };

/** All that a selector sees of a device. A name without a domain falls under the driver's. */
export interface DeviceTraits {
  readonly driver: string;
  readonly attributes: Readonly<Record<string, Attribute>>;
  /** Quantities as written. */
  readonly capacity: Readonly<Record<string, string>>;
  /** A field of a later Kubernetes that bears on who may have the device. */
  readonly unjudged?: string;
}

export interface Device extends DeviceTraits {
  readonly name: string;
  readonly taints?: readonly {
    readonly key: string;
    readonly value: string;
    readonly effect: 'NoSchedule' | 'NoExecute';
  }[];
}

/** Like devices that a new node will have. */
export interface DeviceSet extends DeviceTraits {
  readonly count: number;
  /** The attributes in which they differ, with a value for each device. */
  readonly varying?: Readonly<Record<string, readonly Attribute[]>>;
}

export interface DeviceSlice {
  readonly driver: string;
  readonly pool: string;
  readonly generation: number;
  /** How many slices the whole pool has. */
  readonly sliceCount: number;
  /** With neither this nor `nodeSelector`, every node reaches the devices. */
  readonly nodeName?: string;
  readonly nodeSelector?: readonly NodeSelectorTerm[];
  readonly devices: readonly Device[];
}

export interface DeviceClass {
  readonly name: string;
  readonly createdAt: Instant;
  /** CEL expressions. */
  readonly selectors: readonly string[];
  /** The extended resource that its devices serve on a node that does not advertise it. */
  readonly resource?: string;
  readonly unjudged?: string;
}

/** One way to meet a request. */
export interface DeviceOption {
  /** `request`, or `request/alternative`. */
  readonly name: string;
  readonly className: string;
  readonly selectors: readonly string[];
  readonly count: number | 'All';
  readonly adminAccess?: boolean;
  readonly tolerations?: readonly Toleration[];
}

/** The devices of these requests, or of all if none is named, must agree in the attribute. */
export interface DeviceConstraint {
  readonly requests: readonly string[];
  readonly attribute: string;
}

export interface ClaimSpec {
  /** Each with its options, the preferred one first. */
  readonly requests: readonly (readonly DeviceOption[])[];
  readonly constraints: readonly DeviceConstraint[];
  readonly unjudged?: string;
}

export interface DeviceAllocation {
  /** By `deviceId`, without those that it only has admin access to. */
  readonly devices: readonly string[];
  /** Absent: any node can use them. */
  readonly nodeSelector?: readonly NodeSelectorTerm[];
}

export interface DeviceClaim {
  /** `namespace/name` */
  readonly id: string;
  readonly spec: ClaimSpec;
  readonly isDeleted: boolean;
  /** The pod that it was made for. */
  readonly owner?: { readonly name: string; readonly uid?: string };
  readonly allocation?: DeviceAllocation;
  /** Pods by their id, and other consumers as `resource:name`. */
  readonly reservedFor: readonly string[];
}

export interface Devices {
  readonly classes: readonly DeviceClass[];
  readonly slices: readonly DeviceSlice[];
  readonly claims: readonly DeviceClaim[];
  readonly templates: readonly Pick<DeviceClaim, 'id' | 'spec'>[];
}

export const NO_DEVICES: Devices = { classes: [], slices: [], claims: [], templates: [] };

/** No node is taken to have more of one driver. */
export const MOST_DEVICES = 1024;

export const deviceId = (driver: string, pool: string, name: string): string => `${driver}/${pool}/${name}`;

/** Attributes whose value names one piece of hardware, and that no other node will repeat. */
export const IDENTITY = /uuid|guid|serial|mac(addr\w*)?\b/i;

/** As the drivers of NVIDIA, AMD and Intel are named. */
export const isGpuDriver = (driver: string): boolean => driver.startsWith('gpu.');

export const devicesOfSet = ({ count, varying = {}, ...traits }: DeviceSet): DeviceTraits[] =>
  Array.from({ length: Math.min(count, MOST_DEVICES) }, (_, index) => {
    const own = Object.entries(varying).flatMap(([name, values]) =>
      index < values.length ? [[name, values[index]]] : [],
    );
    return { ...traits, attributes: { ...traits.attributes, ...Object.fromEntries(own) } };
  });

export interface DevicePool {
  readonly driver: string;
  readonly name: string;
  readonly slices: readonly DeviceSlice[];
  readonly isComplete: boolean;
}

/** Of each pool only the slices of its highest generation count. */
export function poolsOf(slices: readonly DeviceSlice[]): DevicePool[] {
  return [...Map.groupBy(slices, ({ driver, pool }) => `${driver}/${pool}`).values()].map((all) => {
    const { driver, pool, generation, sliceCount } = all.reduce((a, b) => (b.generation > a.generation ? b : a));
    const current = all.filter((slice) => slice.generation === generation);
    return { driver, name: pool, slices: current, isComplete: current.length === sliceCount };
  });
}

/** The pools that each node publishes for itself. */
export function localPools({ slices }: Devices): Map<string, DevicePool[]> {
  const byNode = Map.groupBy(slices, ({ nodeName }) => nodeName);
  return new Map([...byNode].flatMap(([node, own]) => (node ? [[node, poolsOf(own)]] : [])));
}

/** The devices that claims hold, by `deviceId`. */
export const allocatedIn = ({ claims }: Devices): Set<string> =>
  new Set(claims.flatMap(({ allocation }) => allocation?.devices ?? []));

/** Nothing while the driver is still publishing. */
export function publishedBy(pools: readonly DevicePool[] | undefined, driver: string): Device[] {
  const own = (pools ?? []).filter((pool) => pool.driver === driver);
  return own.every(({ isComplete }) => isComplete)
    ? own.flatMap(({ slices }) => slices.flatMap(({ devices }) => devices))
    : [];
}

/** The class that serves each extended resource. Of two that name one, the scheduler takes the newer. */
export function servingClasses({ classes }: Devices): Map<string, DeviceClass> {
  const oldestFirst = classes.toSorted((a, b) => a.createdAt - b.createdAt || (a.name < b.name ? 1 : -1));
  return new Map(
    oldestFirst.flatMap((each) =>
      [`deviceclass.resource.kubernetes.io/${each.name}`, each.resource ?? []]
        .flat()
        .map((name) => [name, each] as const),
    ),
  );
}
