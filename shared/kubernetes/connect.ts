import type { Reviewing } from '../model/ports/access.ts';
import type { Cluster } from '../model/ports/cluster.ts';
import type { Reporting } from '../model/ports/reporting.ts';
import type { Watching } from '../model/ports/watching.ts';
import { checkAccess } from './access.ts';
import { createApi } from './api/client.ts';
import { emitEvents } from './events.ts';
import { evict } from './evict.ts';
import { annotateNode, deleteNode, labelNode, readNode, setMarks } from './nodes.ts';
import { listPods } from './pods.ts';
import { setConditions } from './provisioning.ts';
import { capture, createReads } from './read.ts';
import { type Connection, openSession } from './sign-in/session.ts';
import { dataStore, forgetAll, leaseStore, memoryStore, ownObjects } from './stores.ts';
import { releasePod, returnPod } from './surge.ts';
import { watchUnscheduled } from './watch.ts';

export interface KubernetesCluster extends Cluster, Reporting, Reviewing, Watching {
  /** The cluster's side of `davit snapshot`, without Davit's memory. */
  capture(signal: AbortSignal): Promise<object[]>;
}

/** Signs in, but sends nothing to the cluster yet. The result can serve any number of runs. */
export async function connectCluster(connection: Connection, signInSignal: AbortSignal): Promise<KubernetesCluster> {
  const session = await openSession(connection, signInSignal);
  const api = createApi(session);
  const { settings } = connection;
  const { namespace } = settings;
  const own = ownObjects(namespace);
  return {
    endpointFromCloud: session.endpointFromCloud,
    now: api.now,

    ...createReads(api, {
      namespace,
      readsDeployments: settings['surge-before-eviction'],
      servesRequests: settings['enable-provisioning-requests'],
    }),
    readNode: (name, signal) => readNode(api, name, signal),
    listPodsOn: (node, signal) => listPods(api, `spec.nodeName=${node}`, signal),
    capture: (signal) => capture(api, namespace, signal),
    checkAccess: (signal) => checkAccess(api, namespace, signal),
    watchUnscheduled: (signal) => watchUnscheduled(api, signal),

    labelNode: (node, registration, signal) => labelNode(api, node, registration, signal),
    setMarks: (node, marks, signal) => setMarks(api, node, marks, signal),
    annotateNode: (name, annotations, signal) => annotateNode(api, name, annotations, signal),
    evict: (pod, grace, signal) => evict(api, pod, grace, signal),
    releasePod: (pod, readyReplicas, signal) => releasePod(api, pod, readyReplicas, signal),
    returnPod: (pod, signal) => returnPod(api, pod, signal),
    setConditions: (request, conditions, signal) => setConditions(api, request, conditions, signal),
    deleteNode: (node, signal) => deleteNode(api, node, signal),
    emitEvents: (events, signal) => emitEvents(api, own.status, events, signal),
    forgetAll: (signal) => forgetAll(api, own, signal),

    lease: leaseStore(api, own.lease),
    memory: memoryStore(api, own.memory),
    status: dataStore(api, own.status),
    controls: dataStore(api, own.controls),
  };
}
