import type { DeviceSet } from './devices.ts';
import type { Resources } from './quantity.ts';
import type { Labels } from './selectors.ts';

export const CAPACITY_TYPES = ['on-demand', 'spot', 'reserved'] as const;
export type CapacityType = (typeof CAPACITY_TYPES)[number];

/** What a launch asks for. In a node group only the zone can be chosen, so the rest is absent. */
export interface OfferingId {
  readonly type?: string;
  readonly zone: string;
  readonly capacityType?: CapacityType;
}

/** One kind of VM that a pool can launch. */
export interface PoolOffering extends Required<OfferingId> {
  readonly hourlyPrice?: number;
  /** An estimate, which members correct. */
  readonly allocatable: Resources;
  readonly capacity?: Resources;
  readonly devices?: readonly DeviceSet[];
  /** Beyond the pool's own, and those for type, zone and capacity type. */
  readonly labels?: Labels;
  /** What one VM takes of each quota, by quota name. */
  readonly quotaUse?: Readonly<Record<string, number>>;
}

/** Such as `m6a.xlarge/zone-a/spot`. A part that is not given is `*`, which stands for any. */
export const offeringKey = ({ type = '*', zone = '*', capacityType }: Partial<OfferingId>): string =>
  `${type}/${zone}/${capacityType ?? '*'}`;

/** Such as `m6a.xlarge spot in zone-a`. */
export const describeOffering = ({ type, zone, capacityType }: Partial<OfferingId>): string =>
  [type, capacityType, zone && `in ${zone}`].filter(Boolean).join(' ');

/** One call that launches VMs and answers at once. The cloud launches nothing more for a token that it has seen. */
export interface Order {
  /** A UUID. */
  readonly token: string;
  /** At most `MOST_VMS_PER_ORDER`. */
  readonly count: number;
  /** Best first, all of one capacity type. Any of them will do. A node group gets exactly one. */
  readonly offerings: readonly OfferingId[];
  /** The cloud launches all of the VMs or none. Only in a pool, and only with offerings of one zone. */
  readonly atomic?: boolean;
}

/** Auto Scaling launches no more in one call. */
export const MOST_VMS_PER_ORDER = 100;
