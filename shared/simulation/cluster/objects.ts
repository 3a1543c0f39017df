import type { Node } from '../../model/node.ts';
import type { Pod } from '../../model/pod.ts';
import type { Surroundings } from '../surroundings.ts';
import { GangObjects } from './gangs.ts';

/** The cluster's nodes and pods. An object is replaced, never changed, so what a run has read stays as it was. */
export class ClusterObjects {
  readonly nodes = new Map<string, Node>();
  readonly pods = new Map<string, Pod>();
  readonly gangs = new GangObjects();
  /** Pending pods are under the empty name. */
  readonly #byNode = new Map<string, Map<string, Pod>>();
  readonly #surroundings: Surroundings;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  podsOn(node: string): Pod[] {
    return [...(this.#byNode.get(node)?.values() ?? [])];
  }

  get pendingPods(): Pod[] {
    return this.podsOn('');
  }

  putNode(node: Node): Node {
    const before = this.nodes.get(node.name);
    const after = { ...node, resourceVersion: String(this.#surroundings.nextSerial()) };
    this.nodes.set(node.name, after);
    this.#surroundings.tell('node', { before, after });
    return after;
  }

  /** Its pods go with it. */
  deleteNode(name: string): void {
    const before = this.nodes.get(name);
    if (!before) return;
    this.nodes.delete(name);
    for (const pod of this.podsOn(name)) this.deletePod(pod.id);
    this.#byNode.delete(name);
    this.#surroundings.tell('node', { before });
  }

  putPod(after: Pod): void {
    const before = this.pods.get(after.id);
    if (before && before.nodeName !== after.nodeName) this.#peersOf(before).delete(before.id);
    this.pods.set(after.id, after);
    this.#peersOf(after).set(after.id, after);
    this.#surroundings.tell('pod', { before, after });
  }

  /** Does nothing once the pod is gone. */
  patchPod(id: string, change: Partial<Pod>): void {
    const pod = this.pods.get(id);
    if (pod) this.putPod({ ...pod, ...change });
  }

  deletePod(id: string): void {
    const before = this.pods.get(id);
    if (!before) return;
    this.pods.delete(id);
    this.#peersOf(before).delete(id);
    this.#surroundings.tell('pod', { before });
  }

  /** A graceful deletion, which the pod's kubelet finishes. */
  terminatePod(pod: Pod, grace = pod.spec.terminationGrace): void {
    if (pod.deletionDeadline !== undefined) return;
    if (!pod.nodeName) this.deletePod(pod.id);
    else this.patchPod(pod.id, { deletionDeadline: this.#surroundings.timeline.now + grace });
  }

  #peersOf({ nodeName = '' }: Pod): Map<string, Pod> {
    const peers = this.#byNode.get(nodeName) ?? new Map<string, Pod>();
    this.#byNode.set(nodeName, peers);
    return peers;
  }
}
