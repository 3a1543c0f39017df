import * as z from 'zod';
import type { Node } from '../model/node.ts';
import type { Pod } from '../model/pod.ts';
import type { Cluster, Freshness, Listed, ReadOverview } from '../model/ports/cluster.ts';
import type { Overview, Undecodable, Workloads } from '../model/snapshot.ts';
import type { Api } from './api/client.ts';
import { unlessNotFound } from './api/errors.ts';
import { listAll } from './api/list.ts';
import { listOptional } from './api/optional.ts';
import { BoundPods } from './bound-pods.ts';
import { createNodeLister } from './nodes.ts';
import { Collector } from './objects/collector.ts';
import { CONTROLS_CONFIG_MAP } from './objects/controls.ts';
import { decode, type Kind, oddObject, peek, project } from './objects/kinds.ts';
import { PRIORITY_CONFIG_MAP, RIVAL_LEASES, RIVAL_STATUS_CONFIG_MAP } from './objects/signs.ts';
import { listPendingPods } from './pending-pods.ts';
import { readProvisioning } from './provisioning.ts';

type Lister<Item> = (signal: AbortSignal) => Promise<Listed<Item>>;

/** What bears on where pods can go, besides pods and nodes. */
const SURROUNDINGS: readonly Kind[] = [
  'PriorityClass',
  'RuntimeClass',
  'DaemonSet',
  'PodDisruptionBudget',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'StorageClass',
  'CSINode',
  'Namespace',
  'ValidatingWebhookConfiguration',
  'MutatingWebhookConfiguration',
];

/** Kinds that make sense only together. A cluster that does not serve one of them, or withholds it, has none of them. */
type OptionalApi = readonly Kind[];

const OPTIONAL_APIS: readonly OptionalApi[] = [
  ['PodGroup'],
  ['CoschedulingPodGroup'],
  ['DeviceClass', 'ResourceSlice', 'ResourceClaim', 'ResourceClaimTemplate'],
];

/** Only an opt-in role may list these. */
const DEPLOYMENTS: OptionalApi = ['Deployment'];

/** All side by side, so that an API which is absent adds nothing to the time. */
async function listKinds<Item>(
  api: Api,
  required: readonly Kind[],
  optional: readonly OptionalApi[],
  read: (kind: Kind, item: unknown) => Item,
  failed: Undecodable[],
  signal: AbortSignal,
): Promise<Item[]> {
  async function wholeApi(kinds: OptionalApi): Promise<Item[]> {
    const lists = await Promise.all(
      kinds.map((kind) => listOptional(api, { kind }, (item) => read(kind, item), failed, signal)),
    );
    return lists.every((list) => list !== undefined) ? lists.flat() : [];
  }
  const lists = await Promise.all([
    ...required.map((kind) => listAll(api, { kind }, (item) => read(kind, item), signal)),
    ...optional.map(wholeApi),
  ]);
  return lists.flat();
}

/** Runs reads side by side. Once one has failed, the others are cancelled. */
async function together<Result>(signal: AbortSignal, read: (shared: AbortSignal) => Promise<Result>): Promise<Result> {
  const failure = new AbortController();
  try {
    return await read(AbortSignal.any([signal, failure.signal]));
  } catch (error) {
    failure.abort();
    throw error;
  }
}

interface Signs extends Pick<Overview, 'strayPriorities'> {
  readonly items: [Kind, unknown][];
}

/** Another autoscaler's traces in any namespace, and orders only from where an operator would put them. */
async function readSigns(api: Api, namespace: string, signal: AbortSignal): Promise<Signs> {
  const named = (kind: Kind, name: string): Promise<[Kind, unknown][]> =>
    listAll(api, { kind, fieldSelector: `metadata.name=${name}` }, (item) => [kind, item], signal);
  const [controls, priorities, ...traces] = await Promise.all([
    api
      .json({ verb: 'get', kind: 'ConfigMap', namespace, name: CONTROLS_CONFIG_MAP }, z.unknown(), signal)
      .catch(unlessNotFound),
    named('ConfigMap', PRIORITY_CONFIG_MAP),
    named('ConfigMap', RIVAL_STATUS_CONFIG_MAP),
    ...[...RIVAL_LEASES.keys()].map((name) => named('Lease', name)),
  ]);
  const prioritiesIn = (wanted: string): unknown =>
    priorities.find(([, item]) => peek(item, 'metadata', 'namespace') === wanted)?.[1];
  const followed = prioritiesIn(namespace) ?? prioritiesIn('kube-system');
  const strayPriorities = priorities.flatMap(([, item]) => {
    const text = peek(item, 'data', 'priorities');
    return item !== followed && typeof text === 'string'
      ? { namespace: String(peek(item, 'metadata', 'namespace')), text }
      : [];
  });
  const orders = [controls, followed].filter(Boolean).map((item): [Kind, unknown] => ['ConfigMap', item]);
  return { items: [...orders, ...traces.flat()], ...(strayPriorities.length > 0 && { strayPriorities }) };
}

interface Reading {
  readonly namespace: string;
  readonly readsDeployments: boolean;
  readonly servesRequests: boolean;
}

async function readOverview(
  api: Api,
  { namespace, servesRequests }: Reading,
  listNodes: Lister<Node>,
  listPending: (signal: AbortSignal) => ReturnType<typeof listPendingPods>,
  signal: AbortSignal,
): Promise<ReadOverview> {
  const failed: Undecodable[] = [];
  const [pods, nodes, { items: signs, ...strays }, asking] = await together(signal, (shared) =>
    Promise.all([
      listPending(shared),
      listNodes(shared),
      readSigns(api, namespace, shared),
      readProvisioning(api, servesRequests, failed, shared),
    ]),
  );
  const collector = new Collector();
  for (const [kind, item] of [...signs, ...asking]) collector.add(kind, item);
  const rest = collector.overview();
  const undecodable = [...nodes.undecodable, ...pods.undecodable, ...rest.undecodable, ...failed];
  return { ...rest, ...strays, nodes: nodes.items, pendingPods: pods.items, undecodable, mayLag: pods.mayLag };
}

async function readSurroundings(api: Api, optional: readonly OptionalApi[], signal: AbortSignal): Promise<Workloads> {
  const failed: Undecodable[] = [];
  const items = await listKinds(
    api,
    SURROUNDINGS,
    optional,
    (kind, item) => ({ kind, decoded: decode(kind, item) }),
    failed,
    signal,
  );
  // Only whole lists are collected, as one that expires starts over.
  const collector = new Collector();
  for (const list of failed) collector.addUndecodable(list);
  for (const { kind, decoded } of items) {
    if (decoded.undecodable) collector.addUndecodable(decoded.undecodable);
    else collector.add(kind, decoded.value);
  }
  return collector.workloads();
}

async function readWorkloads(
  api: Api,
  optional: readonly OptionalApi[],
  readBoundPods: Lister<Pod>,
  signal: AbortSignal,
): Promise<Workloads> {
  const [pods, rest] = await together(signal, (shared) =>
    Promise.all([readBoundPods(shared), readSurroundings(api, optional, shared)]),
  );
  return { ...rest, boundPods: pods.items, undecodable: [...pods.undecodable, ...rest.undecodable] };
}

/** The reads of a run. They remember nodes and pods, so that a warm function does less. */
export function createReads(api: Api, reading: Reading): Pick<Cluster, 'readOverview' | 'readWorkloads' | 'listNodes'> {
  const optional = reading.readsDeployments ? [...OPTIONAL_APIS, DEPLOYMENTS] : OPTIONAL_APIS;
  const listNodes = createNodeLister(api);
  const boundPods = new BoundPods(api);
  const listPending = (freshness: Freshness | 'NotRead') => async (signal: AbortSignal) =>
    freshness === 'NotRead'
      ? { items: [], undecodable: [] }
      : listPendingPods(api, freshness, () => boundPods.prepare(signal), signal);
  return {
    listNodes,
    readOverview: (signal, freshness = 'Consistent') =>
      readOverview(api, reading, listNodes, listPending(freshness), signal),
    readWorkloads: (signal, freshness = 'Consistent') =>
      readWorkloads(api, optional, (shared) => boundPods.read(freshness, shared), signal),
  };
}

/** Everything that a plan reads from the cluster, as documents cut down to the fields that it uses. */
export function capture(api: Api, namespace: string, signal: AbortSignal): Promise<object[]> {
  return together(signal, async (shared) => {
    const failed: Undecodable[] = [];
    const [asking, signs, items] = await Promise.all([
      readProvisioning(api, true, failed, shared),
      readSigns(api, namespace, shared),
      listKinds(api, [...SURROUNDINGS, 'Node', 'Pod'], [...OPTIONAL_APIS, DEPLOYMENTS], project, failed, shared),
    ]);
    const others = [...asking.filter(([kind]) => !SURROUNDINGS.includes(kind)), ...signs.items];
    return [...items, ...others.map(([kind, item]) => project(kind, item)), ...failed.map(oddObject)];
  });
}
