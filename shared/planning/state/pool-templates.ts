// What the node of each of a pool's offerings will be like.

import type { GroupMemory, Measured } from '../../model/memory.ts';
import type { Node } from '../../model/node.ts';
import { instanceKey, type NodeGroup } from '../../model/node-group.ts';
import { type OfferingId, offeringKey, type PoolOffering } from '../../model/offering.ts';
import { isDevice, type Resources } from '../../model/quantity.ts';
import type { Labels } from '../../model/selectors.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { compareText } from '../../model/text.ts';
import { DAY, HOUR } from '../../model/time.ts';
import {
  CAPACITY_TYPE_LABEL,
  INSTANCE_TYPE_LABEL,
  KARPENTER_POOL_LABEL,
  POOL_LABEL,
  ZONE_LABEL,
} from '../../model/well-known.ts';
import { asLearned, learnTypes, typeIn } from './learned-devices.ts';
import { staticRequestsOf } from './learning.ts';
import type { GroupScope } from './members.ts';
import { isPassingTaint } from './passing-taints.ts';
import { absentDiskLabels, teachersOf } from './teachers.ts';
import { asTemplate, type Template } from './template.ts';

export interface DeclaredOffering {
  readonly id: OfferingId;
  readonly key: string;
  readonly declared: PoolOffering;
  readonly template: Template;
  /** The same for offerings with one estimate of their size. */
  readonly size: string;
  /** Among the pool's offerings, cheapest first. */
  readonly place: number;
}

export const declaredLabels = ({ name, template }: NodeGroup, offering: PoolOffering): Labels => ({
  ...template?.labels,
  ...offering.labels,
  [INSTANCE_TYPE_LABEL]: offering.type,
  [ZONE_LABEL]: offering.zone,
  [CAPACITY_TYPE_LABEL]: offering.capacityType,
  [KARPENTER_POOL_LABEL]: name,
  [POOL_LABEL]: name,
});

const NO_OFFERINGS: readonly PoolOffering[] = [];

/** A driver hands out the same thousands of offerings run after run. */
const cache = new WeakMap<readonly PoolOffering[], { basis: string; byKey: ReadonlyMap<string, DeclaredOffering> }>();

/** By key, cheapest first. */
export function declaredOfferings(pool: NodeGroup, settings: Settings): ReadonlyMap<string, DeclaredOffering> {
  const { offerings = NO_OFFERINGS } = pool;
  const taints = (pool.template?.taints ?? []).filter((taint) => !isPassingTaint(taint, settings));
  const basis = JSON.stringify([pool.name, pool.template?.labels, taints]);
  const known = cache.get(offerings);
  if (known?.basis === basis) return known.byKey;
  const priceOf = ({ declared }: Pick<DeclaredOffering, 'declared'>): number =>
    declared.hourlyPrice ?? Number.MAX_VALUE;
  const all = offerings
    .map((declared) => {
      const { type, zone, capacityType, allocatable, capacity, devices } = declared;
      const template = asTemplate(
        { labels: declaredLabels(pool, declared), taints, allocatable, capacity, devices },
        settings,
      );
      const size = [allocatable.cpu, allocatable.memory, allocatable.pods].join();
      return { id: { type, zone, capacityType }, key: offeringKey(declared), declared, template, size };
    })
    .sort((a, b) => priceOf(a) - priceOf(b) || compareText(a.key, b.key));
  const byKey = new Map(
    new Map(all.map((each) => [each.key, each])).values().map((each, place) => [each.key, { ...each, place }]),
  );
  cache.set(offerings, { basis, byKey });
  return byKey;
}

/** Then one node may be bought to see whether that still holds. */
const MEASURED_FOR = DAY;
const MOST_MEASURED = 50;

/** Devices come late, so a member without them shows nothing. */
const below = (estimate: Resources, real: Resources): Resources =>
  Object.fromEntries(
    Object.entries(real).filter(([name, amount]) => !isDevice(name) && amount > 0 && amount < (estimate[name] ?? 0)),
  );

/** What the newest member of each size has less of than was estimated. It outlasts the member, which would else be bought again. */
function measure(pool: NodeGroup, earlier: GroupMemory['measured'], scope: GroupScope): GroupMemory['measured'] {
  const { launchConfig } = pool;
  const declared = declaredOfferings(pool, scope.settings);
  const shown = new Map<string, Measured>();
  for (const vm of pool.instances) {
    const node = scope.cluster.nodeOf.get(instanceKey(vm.providerID));
    const offering = declared.get(offeringKey(vm));
    if (!node?.allocatable.cpu || !offering || (vm.launchConfig ?? launchConfig) !== launchConfig) continue;
    if (node.createdAt < (shown.get(offering.size)?.joinedAt ?? 0)) continue;
    const allocatable = below(offering.template.allocatable, node.allocatable);
    shown.set(offering.size, { launchConfig, joinedAt: node.createdAt, allocatable });
  }
  const remembered = Object.entries(earlier ?? {}).filter(
    ([size, known]) =>
      !shown.has(size) && known.launchConfig === launchConfig && scope.now < known.joinedAt + MEASURED_FOR,
  );
  const all = [...shown, ...remembered]
    .filter(([, { allocatable }]) => Object.keys(allocatable).length > 0)
    .sort(([a, x], [b, y]) => y.joinedAt - x.joinedAt || compareText(a, b));
  return all.length > 0 ? Object.fromEntries(all.slice(0, MOST_MEASURED)) : undefined;
}

/** The disk labels that its members do not get. Without members that holds for an hour, and then a node may be bought to see. */
function missLabels(
  teachers: readonly Node[],
  earlier: GroupMemory['missed'],
  scope: GroupScope,
): GroupMemory['missed'] {
  const [newest] = teachers;
  if (!newest) return earlier && scope.now < earlier.joinedAt + HOUR ? earlier : undefined;
  const labels = absentDiskLabels(teachers, earlier?.labels ?? [], scope);
  return labels.length > 0 ? { labels, joinedAt: newest.createdAt } : undefined;
}

export interface Corrections {
  readonly memory: Pick<GroupMemory, 'measured' | 'missed' | 'types'>;
  templateOf(offering: DeclaredOffering): Template;
}

/**
 * How the members correct the offerings. One that is smaller than its estimate lowers that of every type of the same
 * size, so that a pod which it could not take does not try each of them in turn.
 */
export function correctionsOf(pool: NodeGroup, earlier: GroupMemory, scope: GroupScope): Corrections {
  const members = teachersOf(pool, scope);
  const teachers = members.map(({ name }) => name);
  const staticRequests = staticRequestsOf(members, scope);
  const [measured, missed] = [measure(pool, earlier.measured, scope), missLabels(members, earlier.missed, scope)];
  const types = learnTypes(pool, earlier.types, scope);
  const without = (labels: Labels, keys: readonly string[]): Labels =>
    Object.fromEntries(Object.entries(labels).filter(([key]) => !keys.includes(key)));
  return {
    memory: { measured, missed, types },
    templateOf({ id: { type = '' }, template: estimate, size }) {
      const template = asLearned(estimate, typeIn(types, type));
      const { allocatable, labels } = template;
      const real = measured?.[size]?.allocatable;
      return {
        ...template,
        labels: missed ? without(labels, missed.labels) : labels,
        allocatable: real ? { ...allocatable, ...below(allocatable, real) } : allocatable,
        teachers,
        staticRequests,
      };
    },
  };
}
