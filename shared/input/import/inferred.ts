import { InputError } from '../../model/errors.ts';
import type { Settings, WrittenSettings } from '../../model/settings/settings.ts';
import { listOf } from '../../model/text.ts';

const CLOUD_OF_RULE = { asg: 'aws', label: 'azure', mig: 'gcp' } as const;
const CLUSTER_TAG = /^(?:k8s\.io\/cluster-autoscaler|kubernetes\.io\/cluster)\/(?!enabled$)([^/]+)$/;
const MIG_URL = /projects\/([^/]+)\/(?:zones|regions)\/([^/]+)\/instanceGroup(?:Manager)?s\/([^/]+)$/;

const distinct = <Value>(values: readonly Value[]): Value[] => [...new Set(values)];
export const sole = <Value>(values: readonly Value[]): Value | undefined =>
  distinct(values).length === 1 ? values[0] : undefined;

function clustersInRules({ 'node-group-auto-discovery': rules }: Settings): string[] {
  return rules
    .flatMap(({ terms }) => Object.entries(terms))
    .flatMap(([key, value]) => (key === 'cluster-autoscaler-name' ? value : CLUSTER_TAG.exec(key)?.[1]) ?? []);
}

/** Google's groups are named by URL, which also tells the project and the region. */
function fromMigUrls({ nodes }: Settings, source: string): WrittenSettings {
  const migs = nodes.map(({ name }) => MIG_URL.exec(name)).filter((match) => match !== null);
  if (migs.length === 0) return {};
  const places = distinct(migs.map(([, project, zone = '']) => `${project}/${zone.replace(/(\d)-[a-z0-9]+$/, '$1')}`));
  if (places.length > 1) {
    throw new InputError(`${source}: --nodes spans ${listOf(places)}; one Davit serves one project and region`);
  }
  const [project, region] = places[0]?.split('/') ?? [];
  const shortened = nodes.map(
    ({ min, max, name }) => `${min}:${max}:${MIG_URL.exec(name)?.slice(2).join('/') ?? name}`,
  );
  return { cloud: 'gcp', 'gcp-project': project, 'gcp-location': region, nodes: shortened };
}

/** Settings that Cluster Autoscaler had no need to be told, as far as its other flags give them away. */
export function inferredFrom(settings: Settings, source: string): WrittenSettings {
  const ofMigs = fromMigUrls(settings, source);
  const ruled = sole(settings['node-group-auto-discovery'].map(({ kind }) => CLOUD_OF_RULE[kind]));
  return {
    ...ofMigs,
    cloud: settings.cloud ?? ofMigs.cloud ?? ruled,
    cluster: settings.cluster ?? sole(clustersInRules(settings)),
  };
}

/** What a person must still do or know before this config goes live. */
export function notesOn(settings: Settings): string[] {
  const { cloud, cluster, nodes, 'node-group-auto-discovery': rules } = settings;
  const notes = [
    !cloud && 'Set cloud to aws, azure or gcp.',
    !cluster && 'Set cluster to the cluster’s name.',
    nodes.length + rules.length === 0 && 'No flag opts a group in. Set nodes or node-group-auto-discovery.',
    nodes.length > 0 &&
      rules.length === 0 &&
      cloud !== 'gcp' &&
      'Without a discovery rule, Davit also manages groups that carry Cluster Autoscaler’s usual tags for this cluster.',
    cloud === 'azure' &&
      'Set azure-subscription and azure-resource-group. For AKS, that is the cluster’s resource group, not the nodes’.',
    cloud === 'gcp' &&
      (settings['gcp-project']
        ? 'For a zonal GKE cluster, change gcp-location to its zone.'
        : 'Set gcp-project and gcp-location.'),
  ];
  return notes.filter((note) => note !== false);
}
