import type { Pod } from '../../model/pod.ts';
import type { Cluster, Store } from '../../model/ports/cluster.ts';
import type { Reporting } from '../../model/ports/reporting.ts';
import type { UnscheduledPod, Watching } from '../../model/ports/watching.ts';
import type { Carrier, StoreCall } from '../calls.ts';
import type { SimulatedProcess } from '../process.ts';
import type { Surroundings } from '../surroundings.ts';
import type { SimulatedCluster } from './cluster.ts';
import type { StoredObject } from './store.ts';

const KEPT_EVENTS = 1000;
const WATCH_DELAY = 250;

export type ClusterPort = Cluster & Reporting & Watching;

function storePort<Value>(store: StoreCall['store'], object: StoredObject<Value>, carry: Carrier): Store<Value> {
  return {
    read: (signal) => carry({ method: 'readStore', store }, () => object.current, signal),
    write: (value, version, signal) =>
      carry({ method: 'writeStore', store, value }, () => object.swap(value, version), signal),
  };
}

/** Compares one look with the last, so that nothing listens on behalf of a watcher that has died. */
async function* watch(
  cluster: SimulatedCluster,
  { timeline }: Surroundings,
  sender: SimulatedProcess,
  signal: AbortSignal,
): AsyncIterable<UnscheduledPod> {
  const known = new Map<string, UnscheduledPod>();
  for (let listed = true; !signal.aborted; listed = false) {
    for (const { id, uid = id, unschedulable, createdAt } of cluster.pendingPods) {
      if (known.get(id)?.unschedulable === unschedulable) continue;
      const sighting = { id, uid, unschedulable, listed, since: listed ? createdAt : timeline.now };
      known.set(id, sighting);
      yield sighting;
    }
    for (const [id, { uid }] of known) {
      if (cluster.pods.has(id) && !cluster.pods.get(id)?.nodeName) continue;
      known.delete(id);
      yield { id, uid, unschedulable: false, listed: false };
    }
    await new Promise<void>((resolve) => sender.after(WATCH_DELAY, resolve));
  }
}

export function clusterPort(
  cluster: SimulatedCluster,
  surroundings: Surroundings,
  sender: SimulatedProcess,
  carry: Carrier,
): ClusterPort {
  const { stores, gangs } = cluster;
  const listNodes: Cluster['listNodes'] = (signal) => carry({ method: 'listNodes' }, () => cluster.listNodes(), signal);
  return {
    endpointFromCloud: cluster.endpointFromCloud,
    now: () => surroundings.timeline.now,

    async readOverview(signal, freshness) {
      const mayLag = freshness === 'Cached' || undefined;
      const listPending = (): Pod[] => (mayLag ? cluster.confirmCachedPods() : cluster.pendingPods);
      // Two requests, as on a real API server: the world can change between them.
      const [nodes, pendingPods] = await Promise.all([
        listNodes(signal),
        freshness === 'NotRead' ? [] : carry({ method: 'listPendingPods', freshness }, listPending, signal),
      ]);
      const { rivals, priorities, controls } = cluster;
      const asking = {
        provisioningRequests: [...gangs.requests.values()],
        podTemplates: [...gangs.templates.values()],
      };
      return {
        ...asking,
        nodes: nodes.items,
        undecodable: nodes.undecodable,
        pendingPods,
        rivals,
        priorities,
        controls,
        mayLag,
      };
    },
    readWorkloads: (signal, freshness) =>
      carry({ method: 'readWorkloads', freshness }, () => cluster.readWorkloads(freshness), signal),
    listNodes,
    readNode: (name, signal) => carry({ method: 'readNode', name }, () => cluster.readNode(name), signal),
    listPodsOn: (name, signal) =>
      carry({ method: 'listPodsOn', name }, () => cluster.listPods(cluster.podsOn(name)), signal),
    watchUnscheduled: (signal) => watch(cluster, surroundings, sender, signal),

    setMarks: (node, marks, signal) =>
      carry({ method: 'setMarks', node, marks }, () => cluster.setMarks(node, marks), signal),
    labelNode: (node, registration, signal) =>
      carry({ method: 'labelNode', node }, () => cluster.labelNode(node, registration), signal),
    annotateNode: (name, annotations, signal) =>
      carry({ method: 'annotateNode', name }, () => cluster.annotateNode(name, annotations), signal),
    evict: (pod, grace, signal) => carry({ method: 'evict', pod }, () => cluster.evict(pod, grace), signal),
    releasePod: (pod, readyReplicas, signal) =>
      carry({ method: 'releasePod', pod }, () => cluster.releasePod(pod, readyReplicas), signal),
    returnPod: (pod, signal) => carry({ method: 'returnPod', pod }, () => cluster.returnPod(pod), signal),
    setConditions(request, conditions, signal) {
      const serve = (): void => gangs.setConditions(request, conditions, surroundings.timeline.now);
      return carry({ method: 'setConditions', request, conditions }, serve, signal);
    },
    deleteNode(node, signal) {
      const serve = (): void => {
        if (cluster.nodes.get(node.name)?.uid === node.uid) cluster.deleteNode(node.name);
      };
      return carry({ method: 'deleteNode', node }, serve, signal);
    },
    emitEvents(events, signal) {
      const serve = (): void => {
        cluster.events.push(...events);
        cluster.events.splice(0, cluster.events.length - KEPT_EVENTS);
      };
      return carry({ method: 'emitEvents' }, serve, signal);
    },
    forgetAll(signal) {
      const serve = (): void => {
        for (const store of Object.values(stores)) store.delete();
      };
      return carry({ method: 'forgetAll' }, serve, signal);
    },

    lease: storePort('lease', stores.lease, carry),
    memory: storePort('memory', stores.memory, carry),
    status: storePort('status', stores.status, carry),
    controls: storePort('controls', stores.controls, carry),
  };
}
