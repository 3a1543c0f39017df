import type { NodeShape, Taint } from '../../model/node.ts';
import type { OfferingId, PoolOffering } from '../../model/offering.ts';
import { GIBIBYTE, type Resources } from '../../model/quantity.ts';
import {
  ARCH_LABEL,
  CAPACITY_TYPE_LABEL,
  INSTANCE_TYPE_LABEL,
  OS_LABEL,
  POOL_LABEL,
  UNREGISTERED_TAINT,
  ZONE_LABEL,
} from '../../model/well-known.ts';
import type { GroupSpec } from './types.ts';

const USUAL_SIZE = { cpu: 4000, memory: 16 * GIBIBYTE, pods: 110 };
const USUAL_LABELS = { [OS_LABEL]: 'linux', [ARCH_LABEL]: 'amd64' };
const KUBELET_LABELS = [INSTANCE_TYPE_LABEL, ZONE_LABEL, ARCH_LABEL, OS_LABEL];
const UNREGISTERED: Taint = { key: UNREGISTERED_TAINT, value: '', effect: 'NoExecute' };

/** One kind of VM that a group can launch: a pool's offering, or a group's template in one of its zones. */
export interface Model {
  readonly offering: OfferingId;
  /** Its node as declared, with all its labels and taints. */
  readonly template: NodeShape;
  readonly hourlyPrice: number;
  readonly quotaUse: Readonly<Record<string, number>>;
}

const zonesOf = ({ zones, zone = 'zone-a' }: GroupSpec): readonly string[] => zones ?? [zone];

export function templateOf(spec: GroupSpec, zone = zonesOf(spec)[0] ?? ''): NodeShape {
  const { name, taints = [] } = spec;
  if (spec.offerings) return { labels: { ...USUAL_LABELS, pool: name, ...spec.labels }, taints, allocatable: {} };
  const allocatable = { ...USUAL_SIZE, ...spec.allocatable };
  const labels = { ...USUAL_LABELS, [ZONE_LABEL]: zone, pool: name, ...spec.labels };
  return { labels, taints, allocatable, capacity: allocatable };
}

function poolModel(spec: GroupSpec, offered: PoolOffering): Model {
  const { type, zone, capacityType, allocatable, capacity = allocatable, hourlyPrice = 0, quotaUse = {} } = offered;
  const { labels, taints } = templateOf(spec);
  const own = { [INSTANCE_TYPE_LABEL]: type, [ZONE_LABEL]: zone, [CAPACITY_TYPE_LABEL]: capacityType };
  return {
    offering: { type, zone, capacityType },
    template: {
      labels: { ...labels, ...offered.labels, ...own, [POOL_LABEL]: spec.name },
      taints,
      allocatable,
      capacity,
    },
    hourlyPrice,
    quotaUse,
  };
}

export function modelsOf(spec: GroupSpec): Model[] {
  if (spec.offerings) return spec.offerings.map((offering) => poolModel(spec, offering));
  const { hourlyPrice = 0, quotaUse = {} } = spec;
  return zonesOf(spec).map((zone) => ({ offering: { zone }, template: templateOf(spec, zone), hourlyPrice, quotaUse }));
}

/** A node of the model as it really is, once it has all its labels. */
export function realShape({ actually, misjudged = {} }: GroupSpec, { template }: Model): NodeShape {
  const allocatable: Resources = Object.fromEntries(
    Object.entries(template.allocatable).map(([name, amount]) => [name, Math.floor(amount * (misjudged[name] ?? 1))]),
  );
  return { ...template, allocatable, ...actually };
}

/** A pool's launch template knows nothing of the pool, so its nodes register with what the kubelet finds out itself. */
export function unlabelled(shape: NodeShape, { actually }: GroupSpec): NodeShape {
  const labels = Object.fromEntries(Object.entries(shape.labels).filter(([key]) => KUBELET_LABELS.includes(key)));
  return { ...shape, labels, taints: [...(actually?.taints ?? []), UNREGISTERED] };
}
