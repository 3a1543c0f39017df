import type { NodeShape } from '../../model/node.ts';
import type { Resources } from '../../model/quantity.ts';
import type { Settings } from '../../model/settings/settings.ts';
import {
  BETA_LABELS,
  HOSTNAME_LABEL,
  POD_ENI_RESOURCE,
  REGION_LABEL,
  ZONE_LABEL,
  ZONE_LABELS,
} from '../../model/well-known.ts';
import type { FleetGroup } from '../state/fleet.ts';
import type { Template } from '../state/template.ts';
import type { Appeal } from './packing/types.ts';

/** Labels that only say where a group is or what it is called. */
const NAMING_LABELS = [
  HOSTNAME_LABEL,
  REGION_LABEL,
  ...ZONE_LABELS,
  ...Object.keys(BETA_LABELS),
  'beta.kubernetes.io/fluentd-ds-ready',
  'kops.k8s.io/instancegroup',
  'alpha.eksctl.io/instance-id',
  'alpha.eksctl.io/nodegroup-name',
  'eks.amazonaws.com/nodegroup',
  'eks.amazonaws.com/nodegroup-image',
  'eks.amazonaws.com/sourceLaunchTemplateId',
  'eks.amazonaws.com/sourceLaunchTemplateVersion',
  'k8s.amazonaws.com/eniConfig',
  'agentpool',
  'kubernetes.azure.com/agentpool',
  'kubernetes.azure.com/node-image-version',
  'kubernetes.azure.com/consolidated-additional-properties',
  'cloud.google.com/gke-nodepool',
];

/** Spot prices differ a little from zone to zone, which is no reason to put every node in one. */
const ZONE_PRICE_RATIO = 0.1;

export interface Likeness extends Appeal {
  readonly template: Template;
  /** The room left after DaemonSets. */
  readonly free: Resources;
  /** The labels that count, as one text. */
  readonly labels: string;
  readonly zones: string;
  readonly declared?: NodeShape;
  /** Nodes have shown what the group's are like. */
  readonly isLearned: boolean;
}

/** Only declared labels count, as an empty group cannot show those that its nodes get once they run. */
export function likenessOf(
  { cloud, zones, memory, settings }: FleetGroup,
  known: Appeal & Pick<Likeness, 'template' | 'free'>,
): Likeness {
  const { labels } = known.template;
  const only = settings['balancing-label'];
  const counts = (key: string): boolean =>
    !NAMING_LABELS.includes(key) && !settings['balancing-ignore-label'].includes(key);
  const keys = only.length > 0 ? only : Object.keys(cloud.template?.labels ?? labels).filter(counts);
  return {
    ...known,
    labels: JSON.stringify(keys.toSorted().map((key) => [key, labels[key] ?? cloud.template?.labels[key]])),
    zones: zones.map(({ name }) => name).join() || (labels[ZONE_LABEL] ?? ''),
    declared: cloud.template,
    isLearned: memory.learned !== undefined,
  };
}

const isNear = (a: number, b: number, ratio: number): boolean => Math.abs(a - b) <= ratio * Math.max(a, b);

const areNear = (a: Resources, b: Resources, ratio: number): boolean =>
  Object.keys({ ...a, ...b }).every((name) => name === POD_ENI_RESOURCE || isNear(a[name] ?? 0, b[name] ?? 0, ratio));

/** Balancing never overrules a preference that the expanders were asked to follow. */
function appealAlike(a: Likeness, b: Likeness, { expander }: Settings): boolean {
  if (a.priority !== b.priority) return false;
  if (!expander.includes('price') || a.price === undefined || b.price === undefined) return true;
  return isNear(a.price, b.price, a.zones === b.zones ? 0 : ZONE_PRICE_RATIO);
}

function sizesAlike(a: NodeShape, b: NodeShape, settings: Settings): boolean {
  const [memory, otherMemory] = [a.capacity?.memory, b.capacity?.memory];
  return (
    (!memory || !otherMemory || isNear(memory, otherMemory, settings['memory-difference-ratio'])) &&
    areNear(a.allocatable, b.allocatable, settings['max-allocatable-difference-ratio'])
  );
}

const deviceCounts = ({ devices = [] }: NodeShape): string =>
  devices
    .map(({ driver, count }) => `${count} ${driver}`)
    .sort()
    .join();

export function areSimilar(a: Likeness, b: Likeness, settings: Settings): boolean {
  if (a.labels !== b.labels || !appealAlike(a, b, settings)) return false;
  if (settings['balancing-label'].length > 0) return true;
  if (deviceCounts(a.template) !== deviceCounts(b.template)) return false;
  // A declared size is an estimate, so it is held against another estimate and not against a real node.
  if (a.isLearned !== b.isLearned && a.declared && b.declared && sizesAlike(a.declared, b.declared, settings))
    return true;
  return sizesAlike(a.template, b.template, settings) && areNear(a.free, b.free, settings['max-free-difference-ratio']);
}
