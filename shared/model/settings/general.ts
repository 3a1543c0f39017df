import * as z from 'zod';
import { optional, secret, setting } from './setting.ts';
import { address, between, boolean, listed, oneOf, parsed, text, writtenAs } from './values.ts';

export interface NamedGroup {
  readonly name: string;
  readonly min: number;
  readonly max: number;
}

function parseNamedGroup(value: string): NamedGroup | undefined {
  const [, min, max, name] = /^(\d{1,19}):(\d{1,19}):(.+)$/.exec(value) ?? [];
  return name && Number(min) <= Number(max) ? { name, min: Number(min), max: Number(max) } : undefined;
}

/** `asg:tag=a,b=c` has the kind `asg` and the terms `a` (any value) and `b=c`. */
export interface DiscoveryRule {
  readonly kind: 'asg' | 'label' | 'mig';
  readonly terms: Readonly<Record<string, string | null>>;
}

function parseDiscoveryRule(value: string): DiscoveryRule | undefined {
  const [, prefix, body = ''] = /^(asg:tag=|label:|mig:)(.+)$/.exec(value) ?? [];
  if (!prefix) return undefined;
  const pairs = body.split(',').map((term) => term.trim().split(/=(.*)/));
  const terms = Object.fromEntries(pairs.map(([key = '', wanted]) => [key, wanted || null]));
  const kind = prefix === 'asg:tag=' ? 'asg' : prefix === 'label:' ? 'label' : 'mig';
  const selecting = Object.keys(terms).filter((key) => kind === 'asg' || (key !== 'min' && key !== 'max'));
  // A rule that selects on nothing would opt every group in.
  if (selecting.length === 0 || selecting.includes('')) return undefined;
  return kind === 'mig' && !terms.namePrefix ? undefined : { kind, terms };
}

function writeDiscoveryRule({ kind, terms }: DiscoveryRule): string {
  const body = Object.entries(terms).map(([key, wanted]) => (wanted === null ? key : `${key}=${wanted}`));
  return `${kind === 'asg' ? 'asg:tag=' : `${kind}:`}${body.join(',')}`;
}

const discoveryRule = writtenAs(
  parsed(parseDiscoveryRule, 'asg:tag=KEY,KEY=VALUE, label:KEY=VALUE or mig:namePrefix=PREFIX,min=0,max=10'),
  writeDiscoveryRule,
);

const namedGroup = writtenAs(
  parsed(parseNamedGroup, 'MIN:MAX:NAME with MIN at most MAX, such as 0:10:workers'),
  ({ min, max, name }) => `${min}:${max}:${name}`,
);

function parsePricePair(value: string): [string, string] | undefined {
  const [, group, price] = /^(.+)=(.+)$/.exec(value) ?? [];
  return group && price ? [group, price] : undefined;
}

const prices = z.preprocess(
  (input) => {
    const pairs = listed(parsed(parsePricePair, 'GROUP=PRICE')).safeParse(input);
    return pairs.success ? Object.fromEntries(pairs.data) : input;
  },
  z.record(z.string(), between(0, 100_000), { error: 'expected GROUP=PRICE pairs, or a map from group to price' }),
);

/** All three clouds publish their prices in this. */
export const LIST_CURRENCY = 'USD';

const currencyCode = parsed(
  (value) => (/^[a-z]{3}$/i.test(value) ? value.toUpperCase() : undefined),
  'a code of three letters, such as EUR',
);

export const GENERAL_SETTINGS = {
  cloud: optional(oneOf('aws', 'azure', 'gcp'), 'The cloud that runs the nodes: `aws`, `azure` or `gcp`.'),
  cluster: optional(
    text,
    'The cluster’s name. Davit finds the node groups by it. Without `KUBECONFIG`, it also signs in to the managed cluster of this name.',
  ),
  namespace: setting(text, 'kube-system', 'The namespace in which Davit keeps its Lease and ConfigMaps.'),
  'dry-run': setting(boolean, false, 'Plan and explain, but change nothing in the cluster or its groups.'),
  nodes: setting(
    listed(namedGroup),
    [],
    'Groups or managed node pools for Davit to scale, each as `MIN:MAX:NAME`. If a name is given twice, the last counts.',
  ),
  'node-group-auto-discovery': setting(
    listed(discoveryRule, /,(?=\s*(?:asg|label|mig):)/),
    [],
    'Rules that find the groups to scale, in place of the cluster’s usual tags: `asg:tag=K,K=V`, `label:K=V` or `mig:namePrefix=P,min=0,max=10`.',
  ),
  'hourly-price': setting(
    prices,
    [],
    'What one VM of a group costs an hour, as `GROUP=PRICE`. It overrides the cloud’s price.',
  ),
  currency: setting(
    currencyCode,
    LIST_CURRENCY,
    'The currency of the prices that you give, as a code such as `EUR`. The clouds’ prices are in `USD` and Davit converts nothing, so with another currency every group needs an `hourly-price`.',
  ),
  'coexist-with-other-autoscaler': setting(
    boolean,
    false,
    'Act even while Cluster Autoscaler or Karpenter is running. Set it only if they share no group with Davit.',
  ),
  'notification-webhook': secret(
    address,
    'A Slack-compatible webhook that is told of scale-ups, scale-downs, VMs that never joined and failures. Its address is never logged or shown.',
  ),
  'notification-webhook-secret': optional(
    text,
    'A secret in the cloud’s store that holds the webhook’s address. `notification-webhook` overrides it.',
  ),
  'kubeconfig-secret': optional(
    text,
    'A secret in the cloud’s store that holds a kubeconfig, for a self-managed cluster.',
  ),
  'azure-subscription': optional(text, 'Azure: the subscription id. Defaults to `AZURE_SUBSCRIPTION_ID`.'),
  'azure-resource-group': optional(
    text,
    'Azure: the resource group of the AKS cluster, or of a self-managed cluster’s scale sets.',
  ),
  'gcp-project': optional(text, 'Google: the project id. Defaults to `GOOGLE_CLOUD_PROJECT`.'),
  'gcp-location': optional(text, 'Google: the cluster’s region or zone.'),
  'gcp-private-endpoint': setting(
    boolean,
    false,
    'Google: reach GKE at its internal address, unless its DNS endpoint is open. Deploying with `subnet` turns it on.',
  ),
};
