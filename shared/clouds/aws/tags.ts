import type { DiscoveryRule, NamedGroup } from '../../model/settings/general.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { KOPS_GROUP_LABEL } from '../../model/well-known.ts';
import type { Hint } from '../common/hints.ts';

export type Tags = ReadonlyMap<string, string>;
export type Terms = DiscoveryRule['terms'];

const AUTOSCALER = 'k8s.io/cluster-autoscaler';
const ENABLED = `${AUTOSCALER}/enabled`;
const HINT = `${AUTOSCALER}/node-template/`;
const NAMES_CLUSTER = /^(?:kubernetes\.io\/cluster|k8s\.io\/cluster-autoscaler)\/(?!enabled$)([^/]+)$/;
export const EKS_CLUSTER = 'eks:cluster-name';
export const EKS_NODEGROUP = 'eks:nodegroup-name';

/** A pool's VMs are known by these two tags. */
export const CLUSTER_TAG = 'davit/cluster';
export const POOL_TAG = 'davit/pool';
/** The token of the order that launched a pool's VM. EC2 gives a fleet's VMs client tokens of its own. */
export const ORDER_TAG = 'davit/order';
/** A digest of the labels and taints that the VM's pool had at its launch. */
export const CONFIG_TAG = 'davit/config';

export const tagsOf = (tags: readonly { Key?: string | undefined; Value?: string | undefined }[] = []): Tags =>
  new Map(tags.map(({ Key = '', Value = '' }) => [Key, Value]));

/** Any one of these tags marks a group as the cluster's, opted in or not. */
export const clusterTagKeys = (cluster: string): string[] => [
  `${AUTOSCALER}/${cluster}`,
  `kubernetes.io/cluster/${cluster}`,
];

/** The cluster that a group's tags name, when they name one and it is not `cluster`. EKS's own tag has the last word. */
export function otherClusterOf(tags: Tags, cluster: string | undefined): string | undefined {
  if (!cluster) return undefined;
  const owner = tags.get(EKS_CLUSTER);
  if (owner !== undefined) return owner === cluster ? undefined : owner;
  if (clusterTagKeys(cluster).some((key) => tags.has(key))) return undefined;
  return [...tags.keys()].map((key) => NAMES_CLUSTER.exec(key)?.[1]).find(Boolean);
}

/** The sets of tags that opt a group in. A null value stands for any. */
export function optInRules({ cluster, 'node-group-auto-discovery': rules }: Settings): Terms[] {
  if (rules.length > 0) return rules.filter(({ kind }) => kind === 'asg').map(({ terms }) => terms);
  return cluster ? [{ [ENABLED]: null, [`${AUTOSCALER}/${cluster}`]: null }] : [];
}

/** Cluster Autoscaler ignores the value of `enabled`, but whoever wrote `false` there meant it. */
export const matches = (tags: Tags, terms: Terms): boolean =>
  Object.entries(terms).every(([key, wanted]) => {
    const value = tags.get(key);
    if (wanted !== null) return value === wanted;
    return value !== undefined && !(key === ENABLED && value.trim().toLowerCase() === 'false');
  });

/** Whether an entry of `nodes` names this Auto Scaling group, or the EKS managed group behind it. */
export const isNamedBy = (entry: NamedGroup, name: string, tags: Tags, cluster: string | undefined): boolean =>
  entry.name === name || (entry.name === tags.get(EKS_NODEGROUP) && tags.get(EKS_CLUSTER) === cluster);

const CONTROL_PLANE_TAGS = [
  ...['master', 'control-plane', 'apiserver'].map((role) => `k8s.io/role/${role}`),
  ...['master', 'control-plane'].map((role) => `${HINT}label/node-role.kubernetes.io/${role}`),
];

export const isControlPlaneGroup = (tags: Tags): boolean =>
  CONTROL_PLANE_TAGS.some((key) => tags.has(key)) ||
  tags.get('sigs.k8s.io/cluster-api-provider-aws/role') === 'control-plane';

export const isKopsGroup = (tags: Tags): boolean => tags.has(KOPS_GROUP_LABEL);

export const isHint = (tag: string): boolean => tag.startsWith(HINT);

export function hintsOf(tags: Tags): Hint[] {
  return [...tags].flatMap(([tag, value]) => {
    if (!isHint(tag)) return [];
    const [kind = '', ...key] = tag.slice(HINT.length).split('/');
    return [{ kind, key: key.join('/'), value, source: `tag ${tag}` }];
  });
}
