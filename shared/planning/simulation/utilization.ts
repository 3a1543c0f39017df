import { type DevicePool, deviceId, isGpuDriver } from '../../model/devices.ts';
import type { Node } from '../../model/node.ts';
import { isDaemon, isMirror, type Pod } from '../../model/pod.ts';
import { isGpu } from '../../model/quantity.ts';
import type { Settings } from '../../model/settings/settings.ts';
import type { Instant } from '../../model/time.ts';
import { isAbandoned } from '../simulation/occupants.ts';
import type { Simulation } from './simulation.ts';

export interface Utilization {
  readonly resource: string;
  readonly requested: number;
  readonly offered: number;
  readonly share: number;
  /** It is of GPUs or other devices, which have a threshold of their own. */
  readonly isOfDevices?: boolean;
}

export function ofPool({ driver, name, slices }: DevicePool, allocated: ReadonlySet<string>): Utilization {
  const ids = slices.flatMap(({ devices }) => devices.map((device) => deviceId(driver, name, device.name)));
  const requested = ids.filter((id) => allocated.has(id)).length;
  return {
    resource: `devices of ${driver}`,
    requested,
    offered: ids.length,
    share: requested / ids.length,
    isOfDevices: true,
  };
}

const fullest = (all: readonly Utilization[]): Utilization => all.reduce((a, b) => (b.share > a.share ? b : a));

/** As in Cluster Autoscaler, what an ignored pod requests is taken off what the node offers, and a node with GPUs goes by its devices alone. */
export function utilizationOf(
  node: Node,
  pods: readonly Pod[],
  settings: Settings,
  { now, simulation }: { now: Instant; simulation: Simulation },
): Utilization {
  const isIgnored = (pod: Pod): boolean =>
    (settings['ignore-daemonsets-utilization'] && isDaemon(pod)) ||
    (settings['ignore-mirror-pods-utilization'] && isMirror(pod));
  const measure = (resource: string): Utilization => {
    let requested = 0;
    let offered = node.allocatable[resource] ?? 0;
    for (const pod of pods) {
      const amount = pod.spec.requests[resource] ?? 0;
      if (isIgnored(pod)) offered -= amount;
      else if (!isAbandoned(pod, now)) requested += amount;
    }
    return { resource, requested, offered, share: offered > 0 ? requested / offered : Math.sign(requested) };
  };
  const gpus = Object.keys(node.allocatable).filter((resource) => isGpu(resource) && node.allocatable[resource]);
  const pools =
    simulation.devicePools.get(node.name)?.filter(({ slices }) => slices.some(({ devices }) => devices.length > 0)) ??
    [];
  const ofDevices = [
    ...gpus.sort().map((resource) => ({ ...measure(resource), isOfDevices: true })),
    ...pools.map((pool) => ofPool(pool, simulation.allocated)),
  ];
  const hasGpus = gpus.length > 0 || pools.some(({ driver }) => isGpuDriver(driver));
  return fullest(hasGpus ? ofDevices : [measure('cpu'), measure('memory'), ...ofDevices]);
}
