import {
  type Device,
  type DevicePool,
  type DeviceSet,
  type DeviceSlice,
  type Devices,
  type DeviceTraits,
  deviceId,
  devicesOfSet,
  poolsOf,
} from '../../model/devices.ts';
import type { NodeSelectorTerm } from '../../model/selectors.ts';
import { obtain } from '../maps.ts';
import { matchesTerms } from '../node-terms.ts';
import type { HostSpec } from '../types.ts';

/** A device that a host can reach. */
export interface Offer {
  readonly id: string;
  readonly device: DeviceTraits & Pick<Device, 'taints'>;
  /** No other host reaches it. */
  readonly isLocal: boolean;
  readonly nodeSelector?: readonly NodeSelectorTerm[];
}

export interface Stock {
  readonly offers: readonly Offer[];
  /** The name of a pool that lacks some of its slices, and of one that lists a device twice. */
  readonly incomplete?: string;
  readonly invalid?: string;
}

const offersIn = ({ driver, name, slices }: DevicePool): Offer[] =>
  slices.flatMap(({ devices, nodeName, nodeSelector }) =>
    devices.map((device) => ({ id: deviceId(driver, name, device.name), device, isLocal: !!nodeName, nodeSelector })),
  );

const hasRepeats = (offers: readonly Offer[]): boolean => new Set(offers.map(({ id }) => id)).size < offers.length;

/** Which devices each host reaches: those of its slices or of its template, and those on the network. */
export class Inventory {
  /** The slices that name no node. */
  readonly shared: readonly DeviceSlice[];
  readonly hasUnjudged: boolean;
  readonly #byNode: ReadonlyMap<string | undefined, readonly DeviceSlice[]>;
  readonly #stocks = new WeakMap<HostSpec, Stock>();
  readonly #members = new WeakMap<DeviceSet, readonly DeviceTraits[]>();

  constructor({ slices }: Devices) {
    this.#byNode = Map.groupBy(slices, ({ nodeName }) => nodeName);
    this.shared = this.#byNode.get(undefined) ?? [];
    this.hasUnjudged = slices.some(({ devices }) => devices.some(({ unjudged }) => unjudged));
  }

  mayReachSlices({ name }: HostSpec): boolean {
    return this.shared.length > 0 || this.#byNode.has(name);
  }

  stockOf(host: HostSpec): Stock {
    return obtain(this.#stocks, host, () => {
      const { name, labels, devices: promised = [] } = host;
      const own = this.#byNode.get(name)?.filter((slice) => !promised.some(({ driver }) => driver === slice.driver));
      const reached = this.shared.filter(
        ({ nodeSelector }) => !nodeSelector || matchesTerms(nodeSelector, labels, name),
      );
      const pools = poolsOf([...(own ?? []), ...reached]).map((pool) => ({ ...pool, offers: offersIn(pool) }));
      const imagined = promised
        .flatMap((set) => obtain(this.#members, set, () => devicesOfSet(set)))
        .map((device, index) => ({ id: deviceId(device.driver, name, `#${index}`), device, isLocal: true }));
      return {
        offers: [...imagined, ...pools.flatMap(({ offers }) => offers)],
        incomplete: pools.find(({ isComplete }) => !isComplete)?.name,
        invalid: pools.find(({ offers }) => hasRepeats(offers))?.name,
      };
    });
  }
}
