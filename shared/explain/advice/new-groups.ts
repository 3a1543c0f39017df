// The groups that could be added. Each is like one that the cluster has, with another instance type.

import type { NodeShape } from '../../model/node.ts';
import type { NodeGroup } from '../../model/node-group.ts';
import type { PoolOffering } from '../../model/offering.ts';
import { GPU_RESOURCES, type Resources } from '../../model/quantity.ts';
import type { Labels } from '../../model/selectors.ts';
import { sumOf } from '../../model/sum.ts';
import { compareText } from '../../model/text.ts';
import {
  ARCH_LABEL,
  BETA_LABELS,
  CAPACITY_TYPE_LABEL,
  GROUP_NAME_LABELS,
  INSTANCE_TYPE_LABEL,
  OS_LABEL,
  ZONE_LABEL,
  ZONE_LABELS,
} from '../../model/well-known.ts';
import type { FleetGroup } from '../../planning/state/fleet.ts';
import { HARDWARE_KEY } from '../../planning/state/learning.ts';
import type { Template } from '../../planning/state/template.ts';
import { VENDOR_LABEL } from '../../planning/state/unaccounted.ts';

/** A cluster has few kinds of node that cost much, and each adds its own list of candidates. */
const MOST_FAMILIES = 6;
/** AKS and GKE take no more in one pool. */
const MOST_NODES = 1000;

const SPOT_LABELS = {
  [CAPACITY_TYPE_LABEL]: 'spot',
  'eks.amazonaws.com/capacityType': 'SPOT',
  'kubernetes.azure.com/scalesetpriority': 'spot',
  'cloud.google.com/gke-spot': 'true',
};

/** Labels that belong to one group or one machine, which a new group would not have. */
const NOT_INHERITED =
  /^agentpool$|^storage(profile|tier)$|eksctl\.io\/|^node-role\.|^karpenter\.k8s\.aws\/|azure\.com\/mode$/;

const isInherited = (key: string): boolean =>
  ![...GROUP_NAME_LABELS, ...ZONE_LABELS, INSTANCE_TYPE_LABEL].includes(key) &&
  !(key in BETA_LABELS) &&
  !NOT_INHERITED.test(key) &&
  !HARDWARE_KEY.test(key);

const pick = (labels: Labels, keeps: (key: string) => boolean): Labels =>
  Object.fromEntries(
    Object.entries(labels)
      .filter(([key]) => keeps(key))
      .sort(([a], [b]) => compareText(a, b)),
  );

/** Set by whoever made the group, and not by the cloud. */
export const isUsersKey = (key: string): boolean =>
  key.startsWith('node.kubernetes.io/') || !(VENDOR_LABEL.test(key) || key === CAPACITY_TYPE_LABEL);

export interface NewGroup {
  readonly type: string;
  readonly isSpot: boolean;
  /** The name of the group whose labels and taints it has. */
  readonly like: string;
  /** The labels that its creator must give it. */
  readonly labels: Labels;
  readonly group: NodeGroup & { readonly template: NodeShape; readonly hourlyPrice: number };
}

type Model = FleetGroup & { readonly template: Template };

const isModel = (group: FleetGroup): group is Model =>
  group.managed && !group.cloud.isPool && group.hourlyPrice !== undefined && group.template !== undefined;

const isSpot = ({ labels }: NodeShape): boolean =>
  Object.entries(SPOT_LABELS).some(([key, value]) => labels[key] === value);

/** An image is built for one system, one processor and one maker's GPUs, so a new group differs in none of these. */
const platformOf = (labels: Labels, allocatable: Resources): string =>
  [labels[OS_LABEL] ?? 'linux', labels[ARCH_LABEL] ?? 'amd64', GPU_RESOURCES.filter((gpu) => allocatable[gpu])].join();

const ownLabels = ({ labels }: NodeShape): Labels => pick(labels, (key) => isInherited(key) && isUsersKey(key));

const familyOf = ({ template }: Model): string =>
  JSON.stringify([
    platformOf(template.labels, template.allocatable),
    isSpot(template),
    ownLabels(template),
    template.taints,
  ]);

const spendOn = (groups: readonly Model[]): number =>
  sumOf(groups, ({ target, hourlyPrice = 0 }) => target * hourlyPrice);

function newGroup({ name: like, template }: Model, offerings: readonly PoolOffering[]): NewGroup {
  const [{ type, zone, allocatable, capacity, labels }] = offerings as [PoolOffering];
  // The disk is the group's choice, and does not come with the type.
  const { 'ephemeral-storage': disk } = template.allocatable;
  return {
    type,
    like,
    isSpot: isSpot(template),
    labels: ownLabels(template),
    group: {
      name: `${type} like ${like}`,
      managed: true,
      minSize: 0,
      maxSize: MOST_NODES,
      targetSize: 0,
      instances: [],
      holds: [],
      failures: [],
      advice: [],
      options: {},
      quotaUse: {},
      zones: offerings.map((each) => each.zone).sort(compareText),
      // The cloud chooses the zone, so it may be the dearest.
      hourlyPrice: Math.max(...offerings.map(({ hourlyPrice = 0 }) => hourlyPrice)),
      template: {
        labels: {
          ...pick(template.labels, isInherited),
          ...pick(labels ?? {}, (key) => HARDWARE_KEY.test(key) && VENDOR_LABEL.test(key)),
          [INSTANCE_TYPE_LABEL]: type,
          [ZONE_LABEL]: zone,
        },
        taints: template.taints,
        staticRequests: template.staticRequests,
        allocatable: { ...allocatable, ...(disk && { 'ephemeral-storage': disk }) },
        capacity,
      },
    },
  };
}

const beats = ({ group: a }: NewGroup, { group: b }: NewGroup): boolean =>
  a.hourlyPrice <= b.hourlyPrice &&
  (a.zones?.length ?? 0) >= (b.zones?.length ?? 0) &&
  ['cpu', 'memory', 'pods', ...GPU_RESOURCES].every(
    (resource) => (a.template.allocatable[resource] ?? 0) >= (b.template.allocatable[resource] ?? 0),
  );

function unbeaten(candidates: readonly NewGroup[]): NewGroup[] {
  const kept: NewGroup[] = [];
  const cheapestFirst = candidates.toSorted(
    (a, b) => a.group.hourlyPrice - b.group.hourlyPrice || a.type.length - b.type.length || compareText(a.type, b.type),
  );
  for (const candidate of cheapestFirst) if (!kept.some((other) => beats(other, candidate))) kept.push(candidate);
  return kept;
}

const zonesOf = ({ zones, template, cloud }: Model): string[] => [
  ...zones.map(({ name }) => name),
  ...[template, cloud.template].flatMap((shape) => shape?.labels[ZONE_LABEL] ?? []),
];

function candidatesFor(family: readonly Model[], offerings: readonly PoolOffering[]): NewGroup[] {
  const model = family.reduce((a, b) => (spendOn([b]) > spendOn([a]) ? b : a));
  const { template } = model;
  const zones = new Set(family.flatMap(zonesOf));
  const present = new Set(family.map((group) => group.template.labels[INSTANCE_TYPE_LABEL]?.toLowerCase()));
  const platform = platformOf(template.labels, template.allocatable);
  const suitable = offerings.filter(
    (offering) =>
      offering.hourlyPrice !== undefined &&
      offering.capacityType === (isSpot(template) ? 'spot' : 'on-demand') &&
      (zones.size === 0 || zones.has(offering.zone)) &&
      !present.has(offering.type.toLowerCase()) &&
      platformOf(offering.labels ?? {}, offering.allocatable) === platform,
  );
  const byType = Map.groupBy(suitable, ({ type }) => type).values();
  const onePerZone = (alike: PoolOffering[]): PoolOffering[] => [
    ...new Map(alike.map((each) => [each.zone, each])).values(),
  ];
  return unbeaten([...byType].map((alike) => newGroup(model, onePerZone(alike))));
}

/** Without the types of which another offers as much for no more. */
export function newGroups(groups: readonly FleetGroup[], offerings: readonly PoolOffering[]): NewGroup[] {
  return [...Map.groupBy(groups.filter(isModel), familyOf).values()]
    .filter((family) => spendOn(family) > 0)
    .sort((a, b) => spendOn(b) - spendOn(a))
    .slice(0, MOST_FAMILIES)
    .flatMap((family) => candidatesFor(family, offerings));
}
