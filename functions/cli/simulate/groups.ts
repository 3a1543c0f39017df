import type { NodeShape } from '../../../shared/model/node.ts';
import { countsTowardTarget, type DeclaredShape, type NodeGroup } from '../../../shared/model/node-group.ts';
import { offeringKey, type PoolOffering } from '../../../shared/model/offering.ts';
import { sumResources } from '../../../shared/model/quantity.ts';
import type { Labels } from '../../../shared/model/selectors.ts';
import { listOf } from '../../../shared/model/text.ts';
import { SECOND } from '../../../shared/model/time.ts';
import { ZONE_LABEL, ZONE_LABELS } from '../../../shared/model/well-known.ts';
import type { FleetGroup } from '../../../shared/planning/state/fleet.ts';
import type { PlanInput } from '../../../shared/planning/state/input.ts';
import { survey } from '../../../shared/planning/state/survey.ts';
import { landsOn } from '../../../shared/scheduling/lands-on.ts';
import { modelsOf } from '../../../shared/simulation/cloud/models.ts';
import type { GroupSpec } from '../../../shared/simulation/cloud/types.ts';
import type { Scenario } from './scenario.ts';

const BOOT_TIME = 75 * SECOND;

/** The simulated cluster knows no node affinity, so each group or offering gets a label for every DaemonSet that lands on it. */
const daemonLabel = (index: number): string => `daemon-set-${index}`;

export interface Supply extends Omit<Scenario, 'workloads'> {
  readonly warnings: readonly string[];
}

type DaemonLabels = (node: NodeShape) => Labels;

function groupSpec(group: FleetGroup, template: DeclaredShape, daemonLabels: DaemonLabels): GroupSpec {
  const { name, hourlyPrice, cloud } = group;
  const staticPods = Object.entries(template.staticRequests ?? {}).map(([name, amount]) => ({ [name]: -amount }));
  const zones = cloud.choosesZone ? cloud.zones : undefined;
  const labels = Object.entries(template.labels).filter(([key]) => !zones || !ZONE_LABELS.includes(key));
  return {
    name,
    minSize: cloud.minSize,
    maxSize: cloud.maxSize,
    size: cloud.targetSize,
    options: cloud.options,
    hourlyPrice,
    zone: template.labels[ZONE_LABEL],
    zones,
    choosesZone: cloud.choosesZone,
    labels: { ...Object.fromEntries(labels), ...daemonLabels(template) },
    taints: template.taints,
    allocatable: sumResources([template.allocatable, ...staticPods]),
    bootTime: BOOT_TIME,
  };
}

function poolSpec(pool: NodeGroup, daemonLabels: DaemonLabels): GroupSpec {
  const { name, template, limits, options, offerings = [], instances } = pool;
  const spec = { name, labels: template?.labels, taints: template?.taints, limits, options, bootTime: BOOT_TIME };
  const models = new Map(modelsOf({ ...spec, offerings }).map((model) => [offeringKey(model.offering), model]));
  const labelled = (offering: PoolOffering): PoolOffering => {
    const node = models.get(offeringKey(offering))?.template;
    return { ...offering, labels: { ...offering.labels, ...(node && daemonLabels(node)) } };
  };
  const members = instances.filter(countsTowardTarget).flatMap((vm) => models.get(offeringKey(vm))?.offering ?? []);
  return { ...spec, offerings: offerings.map(labelled), members };
}

/** A snapshot's pools, and its groups as the planner sees them, with templates that are learned from their nodes. */
export function supplyOf(input: PlanInput): Supply {
  const { workloads, priorities } = input.snapshot;
  const daemonSets = workloads === 'NotRead' ? [] : workloads.daemonSets;
  const daemonLabels: DaemonLabels = (node) =>
    Object.fromEntries(
      daemonSets.flatMap(({ podSpec }, index) => (landsOn(podSpec, node) ? [[daemonLabel(index), 'true']] : [])),
    );
  const all = survey(input).groups;
  const groups = all.flatMap((group) => {
    const { managed, template, cloud } = group;
    if (cloud.isPool) return managed && cloud.offerings?.length ? poolSpec(cloud, daemonLabels) : [];
    return managed && template ? groupSpec(group, template, daemonLabels) : [];
  });
  const names = (some: readonly { name: string }[]): string => listOf(some.map(({ name }) => name));
  const isUnused = ({ name }: FleetGroup): boolean => !groups.some((group) => group.name === name);
  const unused = [...all.filter(isUnused), ...input.snapshot.unreadableGroups];
  const isUnpriced = ({ hourlyPrice }: { hourlyPrice?: number }): boolean => hourlyPrice === undefined;
  const unpriced = groups.filter((group) => !group.offerings && isUnpriced(group));
  const partlyPriced = groups.filter(({ offerings }) => offerings?.some(isUnpriced));
  return {
    groups,
    priorities,
    daemonSets: daemonSets.map(({ namespace, podSpec }, index) => ({
      name: daemonLabel(index),
      namespace,
      kind: 'DaemonSet',
      requests: podSpec.requests,
      nodeSelector: { [daemonLabel(index)]: 'true' },
    })),
    warnings: [
      unused.length > 0 && `left out ${names(unused)}; a group needs to be opted in, and to have a template or a node`,
      unpriced.length > 0 && `nodes of ${names(unpriced)} count as free; give them a price with hourly-price`,
      partlyPriced.length > 0 && `offerings of ${names(partlyPriced)} without an hourlyPrice count as free`,
    ].filter((warning) => warning !== false),
  };
}
