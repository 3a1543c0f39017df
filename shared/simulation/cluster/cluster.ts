import { type Controls, NO_CONTROLS } from '../../model/controls.ts';
import { ConflictError } from '../../model/errors.ts';
import { isMark, type Marks, markTaints, type Node, type Registration, registeredTaints } from '../../model/node.ts';
import type { Pod } from '../../model/pod.ts';
import type { Eviction, Freshness, LeaseRecord, Listed } from '../../model/ports/cluster.ts';
import type { ClusterEvent } from '../../model/ports/reporting.ts';
import type { Rival, Undecodable, Workloads } from '../../model/snapshot.ts';
import { READY_REPLICAS, RELEASED_FROM, releaseOf, TEMPLATE_HASH_LABEL } from '../../model/surge.ts';
import type { Millis } from '../../model/time.ts';
import type { Surroundings } from '../surroundings.ts';
import { namespaceOf } from './apps.ts';
import { Controllers } from './controllers.ts';
import { Kubelets } from './kubelets.ts';
import { ClusterObjects } from './objects.ts';
import { PodCache } from './pod-cache.ts';
import { Scheduler } from './scheduler.ts';
import { StoredObject } from './store.ts';

const NO_STORAGE = { volumes: [], claims: [], classes: [], nodeLimits: [] };
const UNDECODABLE = 'It holds a value that cannot be decoded.';

/** The embedded cluster. Its methods are the API server's answers. */
export class SimulatedCluster extends ClusterObjects {
  readonly controllers: Controllers;
  readonly scheduler: Scheduler;
  readonly kubelets: Kubelets;
  readonly cache: PodCache;
  readonly stores = {
    lease: new StoredObject<LeaseRecord>(),
    memory: new StoredObject<string>(),
    status: new StoredObject<Record<string, string>>(),
    controls: new StoredObject<Record<string, string>>(),
  };
  readonly events: ClusterEvent[] = [];
  /** Names of nodes, and ids of bound pods, that come back as undecodable objects. */
  readonly undecodable = new Set<string>();
  endpointFromCloud = true;
  /** As decoded. Decoding `stores.controls` is the Kubernetes adapter's job, so the two are not linked. */
  controls: Controls = NO_CONTROLS;
  rivals: readonly Rival[] = [];
  priorities: string | undefined;
  readonly #surroundings: Surroundings;

  constructor(surroundings: Surroundings) {
    super(surroundings);
    this.#surroundings = surroundings;
    this.cache = new PodCache(surroundings);
    this.controllers = new Controllers(surroundings, this);
    this.scheduler = new Scheduler(surroundings, this);
    this.kubelets = new Kubelets(surroundings, this, this.controllers);
  }

  listNodes(): Listed<Node> {
    return this.#list(
      [...this.nodes.values()],
      ({ name }) => name,
      ({ name, providerID }) => ({ kind: 'Node', name, node: name, providerID, message: UNDECODABLE }),
    );
  }

  readNode(name: string): Node | undefined {
    if (this.undecodable.has(name)) throw new Error(`Node ${name} could not be read. ${UNDECODABLE}`);
    return this.nodes.get(name);
  }

  listPods(pods: Pod[]): Listed<Pod> {
    return this.#list(
      pods,
      ({ id }) => id,
      ({ namespace, name, nodeName }) => ({ kind: 'Pod', namespace, name, node: nodeName, message: UNDECODABLE }),
    );
  }

  /** Those that the cache shows as pending, as they are now. */
  confirmCachedPods(): Pod[] {
    const proposed = new Set(this.cache.view(this.pods).flatMap(({ id, nodeName }) => (nodeName ? [] : id)));
    return this.pendingPods.filter(({ id }) => proposed.has(id));
  }

  readWorkloads(freshness?: Freshness): Workloads {
    const pods = freshness === 'Cached' ? this.cache.view(this.pods) : [...this.pods.values()];
    const apps = [...this.controllers.apps.values()];
    const { items, undecodable } = this.listPods(pods.filter((pod) => pod.nodeName));
    return {
      boundPods: items,
      daemonSets: this.controllers.daemonSets,
      deployments: this.controllers.deployments,
      budgets: apps.flatMap((deployed) => this.controllers.budgetsOf(deployed)),
      podGroups: [...this.gangs.podGroups.values()],
      storage: NO_STORAGE,
      namespaces: [...new Set(apps.map(({ app }) => namespaceOf(app)))].map((name) => ({ name, labels: {} })),
      undecodable,
    };
  }

  setMarks({ name, resourceVersion }: Node, marks: Marks): Node {
    const node = this.nodes.get(name);
    if (!node || node.resourceVersion !== resourceVersion) throw new ConflictError(`Node ${name} has changed.`);
    return this.putNode({ ...node, taints: [...node.taints.filter((taint) => !isMark(taint)), ...markTaints(marks)] });
  }

  labelNode({ name, uid }: Node, given: Registration): void {
    const node = this.nodes.get(name);
    if (!node || node.uid !== uid) throw new ConflictError(`Node ${name} has changed.`);
    this.putNode({
      ...node,
      labels: { ...node.labels, ...given.labels },
      taints: registeredTaints(node.taints, given),
    });
  }

  annotateNode(name: string, changes: Readonly<Record<string, string | undefined>>): void {
    const node = this.nodes.get(name);
    if (!node) return;
    const kept = Object.entries({ ...node.annotations, ...changes }).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, value]],
    );
    this.putNode({ ...node, annotations: Object.fromEntries(kept) });
  }

  evict(read: Pod, grace: Millis): Eviction {
    const pod = this.pods.get(read.id);
    if (!pod || pod.uid !== read.uid) return { status: 'Gone' };
    if (releaseOf(read) && !releaseOf(pod))
      return { status: 'Refused', message: `Pod ${pod.id} has changed since it was read.` };
    if (pod.deletionDeadline !== undefined) return { status: 'Evicted' };
    const message = this.#objectionTo(pod);
    if (message) return { status: 'Refused', message };
    this.terminatePod(pod, grace);
    this.#surroundings.tell('evicted', pod);
    return { status: 'Evicted' };
  }

  releasePod(read: Pod, readyReplicas: number): void {
    const pod = this.#stillAs(read);
    const { [TEMPLATE_HASH_LABEL]: _hash, ...labels } = pod.labels;
    const record = { [RELEASED_FROM]: pod.controller?.name ?? '', [READY_REPLICAS]: String(readyReplicas) };
    this.putPod({ ...pod, labels, annotations: { ...pod.annotations, ...record }, controller: undefined });
  }

  returnPod(read: Pod): void {
    const pod = this.#stillAs(read);
    const { [RELEASED_FROM]: _from, [READY_REPLICAS]: _ready, ...annotations } = pod.annotations;
    this.putPod({ ...pod, labels: { ...pod.labels, [TEMPLATE_HASH_LABEL]: releaseOf(read)?.hash ?? '' }, annotations });
  }

  #stillAs({ id, uid, labels }: Pod): Pod {
    const pod = this.pods.get(id);
    if (pod && pod.uid === uid && pod.labels[TEMPLATE_HASH_LABEL] === labels[TEMPLATE_HASH_LABEL]) return pod;
    throw new ConflictError(`Pod ${id} has gone or changed since it was read.`);
  }

  #objectionTo(pod: Pod): string | undefined {
    const owner = this.controllers.ownerOf(pod);
    const [budget, second] = owner && pod.phase !== 'Pending' ? this.controllers.budgetsOf(owner) : [];
    if (!budget) return undefined;
    if (second) return `More than one disruption budget selects ${pod.id}.`;
    const { name, disruptionsAllowed, currentHealthy, desiredHealthy } = budget;
    const isAllowed = pod.ready ? disruptionsAllowed > 0 : currentHealthy >= desiredHealthy;
    return isAllowed ? undefined : `Budget ${name} needs ${desiredHealthy} healthy pods and has ${currentHealthy}.`;
  }

  #list<Item>(items: Item[], keyOf: (item: Item) => string, asUndecodable: (item: Item) => Undecodable): Listed<Item> {
    if (this.undecodable.size === 0) return { items, undecodable: [] };
    const isOdd = (item: Item): boolean => this.undecodable.has(keyOf(item));
    return { items: items.filter((item) => !isOdd(item)), undecodable: items.filter(isOdd).map(asUndecodable) };
  }
}
