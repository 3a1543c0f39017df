import type { NodeShape, Taint } from '../../model/node.ts';
import type { LaunchFailure } from '../../model/node-group.ts';
import type { OfferingId, PoolOffering } from '../../model/offering.ts';
import type { Resources } from '../../model/quantity.ts';
import type { Labels } from '../../model/selectors.ts';
import type { Millis } from '../../model/time.ts';

export type CloudName = 'aws' | 'azure' | 'gcp';

/** What becomes of a VM once it has booted. */
export type Fate = 'Joins' | 'NeverJoins' | 'NeverReady';

export type StopCause = 'Named' | 'TargetLowered' | 'Interrupted';

export interface GroupSpec {
  readonly name: string;
  /** 0 unless told. */
  readonly minSize?: number;
  /** 10 unless told. */
  readonly maxSize?: number;
  /** Its members when the world begins, which have been Ready nodes for some hours. */
  readonly size?: number;
  /** 4 cores, 16 GiB and 110 pods unless told. */
  readonly allocatable?: Resources;
  readonly zone?: string;
  /** In place of `zone`, for a group that spans several. */
  readonly zones?: readonly string[];
  readonly choosesZone?: boolean;
  /** These make it a pool, which has no sizes, zone, price or allocatable of its own. */
  readonly offerings?: readonly PoolOffering[];
  readonly limits?: Resources;
  /** In place of `size`: what each of its first members is. */
  readonly members?: readonly OfferingId[];
  /** How long the cloud denies that a pool's new VM exists. */
  readonly listingDelay?: Millis;
  /** Beside `pool`, which holds the group's name. */
  readonly labels?: Labels;
  readonly taints?: readonly Taint[];
  /** How its nodes differ from what its template declares. */
  readonly actually?: Partial<NodeShape>;
  /** By resource: what its nodes really have allocatable, as a multiple of what is declared. */
  readonly misjudged?: Resources;
  /** Declared labels and devices that a new node shows only this long after it is Ready. */
  readonly late?: { readonly after: Millis; readonly names: readonly string[] };
  readonly hourlyPrice?: number;
  readonly quotaUse?: Readonly<Record<string, number>>;
  readonly options?: Readonly<Record<string, string>>;
  readonly managed?: boolean;
  readonly controlPlane?: boolean;
  /** From launch to registering as a node; 60 s unless told. */
  readonly bootTime?: Millis;
}

export type Obstruction = Omit<LaunchFailure, 'at'>;

/** It concerns the offerings that agree with those of type, zone and capacity type that it names. */
export interface Scarcity extends Obstruction {
  /** How many more VMs can be had before it bites. */
  left?: number;
}
