// The command that creates a group on EKS, AKS or GKE. What Davit does not know stands there as a word in capitals.

import { describeTaint, type Taint } from '../../model/node.ts';
import { gpuCount } from '../../model/quantity.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { GKE_ACCELERATOR_LABEL, REGION_LABEL } from '../../model/well-known.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { isUsersKey, type NewGroup } from './new-groups.ts';

type CloudName = NonNullable<Settings['cloud']>;

export interface Creation {
  readonly command: string;
  /** What is left to do afterwards. */
  readonly next?: string;
}

interface Wanted {
  readonly name: string;
  readonly type: string;
  readonly isSpot: boolean;
  readonly maxSize: number;
  readonly maxPods?: number;
  /** As gcloud names the GPUs that come with the type. */
  readonly accelerator?: string;
  readonly region?: string;
  readonly zones: readonly string[];
  readonly labels: readonly (readonly [string, string])[];
  readonly taints: readonly Taint[];
}

/** One word to a POSIX shell, whatever is in it. */
const quoted = (word: string): string => (/^[\w./:=,@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
const line = (...words: (string | false | readonly string[])[]): string =>
  words
    .flat()
    .flatMap((word) => (word === false ? [] : quoted(word)))
    .join(' ');

/** As Kubernetes has it. Anything else could be read as a flag or as two entries. */
const isPair = (key: string, value: string): boolean => /^[a-z0-9][\w./-]*$/i.test(key) && /^[\w.-]*$/.test(value);
const pairs = ({ labels }: Wanted): string[] => labels.map(([key, value]) => `${key}=${value}`);
/** az and gcloud want the equals sign even where there is no value. */
const taintsOf = ({ taints }: Wanted): string[] =>
  taints.map((taint) => describeTaint({ ...taint, key: taint.value ? taint.key : `${taint.key}=` }));

/** eksctl has no flag for taints, so it gets a config file. EKS tags a managed group so that Davit finds it. */
function onEks(wanted: Wanted, { cluster = 'CLUSTER' }: Settings): Creation {
  const { name, type, isSpot, maxSize, region = 'REGION', zones, labels, taints } = wanted;
  const group = {
    name,
    instanceType: type,
    spot: isSpot || undefined,
    minSize: 0,
    desiredCapacity: 0,
    maxSize,
    availabilityZones: zones,
    labels: labels.length > 0 ? Object.fromEntries(labels) : undefined,
    taints: taints.length > 0 ? taints : undefined,
  };
  const metadata = { name: cluster, region };
  const config = { apiVersion: 'eksctl.io/v1alpha5', kind: 'ClusterConfig', metadata, managedNodeGroups: [group] };
  return { command: `${line('printf', '%s', JSON.stringify(config))} | eksctl create nodegroup -f -` };
}

function onAks(wanted: Wanted, settings: Settings): Creation {
  const { name, type, isSpot, maxSize, maxPods, labels, taints } = wanted;
  // A VM outside Azure's zones is labelled with a bare digit.
  const zones = wanted.zones.flatMap((zone) => /-(\d)$/.exec(zone)?.[1] ?? []);
  const command = line(
    ['az', 'aks', 'nodepool', 'add', `--resource-group=${settings['azure-resource-group'] ?? 'RESOURCE_GROUP'}`],
    [`--cluster-name=${settings.cluster ?? 'CLUSTER'}`, `--name=${name}`, `--node-vm-size=${type}`, '--node-count=0'],
    maxPods !== undefined && `--max-pods=${maxPods}`,
    isSpot && ['--priority=Spot', '--eviction-policy=Delete'],
    zones.length > 0 && ['--zones', ...zones],
    labels.length > 0 && ['--labels', ...pairs(wanted)],
    taints.length > 0 && `--node-taints=${taintsOf(wanted).join()}`,
    ['--tags', 'cluster-autoscaler-enabled=true', 'min=0', `max=${maxSize}`],
  );
  return { command };
}

function onGke(wanted: Wanted, settings: Settings): Creation {
  const { name, type, isSpot, maxSize, maxPods, accelerator, region, zones, labels, taints } = wanted;
  const { cluster = 'CLUSTER', 'gcp-project': project, 'gcp-location': location = region ?? 'LOCATION' } = settings;
  const command = line(
    ['gcloud', 'container', 'node-pools', 'create', name, `--cluster=${cluster}`, `--location=${location}`],
    project !== undefined && `--project=${project}`,
    [`--machine-type=${type}`, '--num-nodes=0', `--node-locations=${zones.join()}`],
    isSpot && '--spot',
    maxPods !== undefined && `--max-pods-per-node=${maxPods}`,
    accelerator !== undefined && `--accelerator=${accelerator}`,
    labels.length > 0 && `--node-labels=${pairs(wanted).join()}`,
    taints.length > 0 && `--node-taints=${taintsOf(wanted).join()}`,
  );
  return { command, next: `Then add 0:${maxSize}:${name} to the setting nodes.` };
}

const CLOUDS = {
  aws: { scheme: 'aws:', create: onEks, nameOf: (type: string) => type.slice(0, 36) },
  // AKS takes twelve letters and digits.
  azure: { scheme: 'azure:', create: onAks, nameOf: (type: string) => type.replace(/^standard|-/g, '').slice(0, 11) },
  gcp: { scheme: 'gce:', create: onGke, nameOf: (type: string) => type.slice(0, 36) },
};

function cloudOf({ settings, snapshot }: PlanInput): CloudName | undefined {
  const runsOn = (cloud: CloudName): boolean =>
    snapshot.nodes.some(({ providerID }) => providerID?.startsWith(CLOUDS[cloud].scheme));
  return settings.cloud ?? (Object.keys(CLOUDS) as CloudName[]).find(runsOn);
}

/** Undefined where nothing tells the cloud. `taken` has the names in use, and gains this one. */
export function creationOf(
  added: NewGroup,
  maxSize: number,
  taken: Set<string>,
  input: PlanInput,
): Creation | undefined {
  const cloud = cloudOf(input);
  if (!cloud) return undefined;
  const { type, isSpot, group } = added;
  const plain = type.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  const stem = CLOUDS[cloud].nameOf(/^[a-z]/.test(plain) ? plain : `n${plain}`);
  let name = stem;
  for (let copy = 2; taken.has(name); copy++) name = `${stem}${copy}`;
  taken.add(name);
  const { [GKE_ACCELERATOR_LABEL]: gpu } = group.template.labels;
  const wanted = {
    name,
    type,
    isSpot,
    maxSize,
    maxPods: group.template.allocatable.pods,
    accelerator: gpu && `type=${gpu},count=${gpuCount(group.template.allocatable)}`,
    region: group.template.labels[REGION_LABEL],
    zones: group.zones ?? [],
    labels: Object.entries(added.labels).filter(([key, value]) => isPair(key, value)),
    taints: group.template.taints.filter(({ key, value }) => isUsersKey(key) && isPair(key, value)),
  };
  return CLOUDS[cloud].create(wanted, input.settings);
}
