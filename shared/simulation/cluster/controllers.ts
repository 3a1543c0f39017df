import type { Node } from '../../model/node.ts';
import type { Pod } from '../../model/pod.ts';
import type { DaemonSet, DisruptionBudget } from '../../model/snapshot.ts';
import type { Deployment } from '../../model/surge.ts';
import { UNREGISTERED_TAINT } from '../../model/well-known.ts';
import type { Surroundings } from '../surroundings.ts';
import { batched } from '../timeline.ts';
import { type App, Deployed, namespaceOf, selectorOf } from './apps.ts';
import { admits } from './fit.ts';
import type { ClusterObjects } from './objects.ts';

const isUnregistered = ({ taints }: Node): boolean => taints.some(({ key }) => key === UNREGISTERED_TAINT);

/** The controller manager: it keeps each app at its replicas, and its budgets up to date. */
export class Controllers {
  readonly apps = new Map<string, Deployed>();
  readonly #surroundings: Surroundings;
  readonly #objects: ClusterObjects;
  readonly #reconcileSoon: () => void;

  constructor(surroundings: Surroundings, objects: ClusterObjects) {
    this.#surroundings = surroundings;
    this.#objects = objects;
    this.#reconcileSoon = batched(
      surroundings.timeline,
      () => 200,
      () => this.#reconcileAll(),
    );
    surroundings.on('pod', ({ before, after }) => this.#track(before, after));
    surroundings.on('node', ({ before, after }) => {
      // A pool's node gets its labels, and with them more DaemonSets, as it loses this taint.
      if (!before || (after && isUnregistered(before) && !isUnregistered(after))) this.#reconcileAll();
    });
  }

  deploy(app: App): void {
    if (this.apps.has(app.name)) throw new Error(`An app named ${app.name} is already deployed.`);
    this.apps.set(app.name, new Deployed(app));
    this.#reconcileAll();
  }

  scale(name: string, replicas: number): void {
    const deployed = this.apps.get(name);
    if (!deployed) throw new Error(`No app named ${name} is deployed.`);
    deployed.replicas = replicas;
    this.#keepReplicas(deployed);
  }

  ownerOf(pod: Pod): Deployed | undefined {
    return this.apps.get(pod.labels.app ?? '');
  }

  /** A Job's pod has done its work. */
  complete(pod: Pod): void {
    const owner = this.ownerOf(pod);
    if (owner) owner.replicas--;
    this.#objects.deletePod(pod.id);
  }

  get daemonSets(): DaemonSet[] {
    return [...this.apps.values()]
      .filter(({ app }) => app.kind === 'DaemonSet')
      .map(({ app, labels, spec }) => ({
        namespace: namespaceOf(app),
        name: app.name,
        podLabels: labels,
        podSpec: spec,
      }));
  }

  get deployments(): Deployment[] {
    return [...this.apps.values()]
      .filter(({ app }) => app.kind === 'Deployment')
      .map(({ app, replicas }) => ({ id: `${namespaceOf(app)}/${app.name}`, replicas, allowsSurge: true }));
  }

  budgetsOf(deployed: Deployed): DisruptionBudget[] {
    const { app, replicas } = deployed;
    return (app.budgets ?? []).map((maxUnavailable, index) => {
      const currentHealthy = deployed.livePods.filter((pod) => pod.ready).length;
      const desiredHealthy = Math.max(0, replicas - maxUnavailable);
      return {
        namespace: namespaceOf(app),
        name: index === 0 ? app.name : `${app.name}-${index + 1}`,
        selector: selectorOf(app),
        disruptionsAllowed: Math.max(0, currentHealthy - desiredHealthy),
        currentHealthy,
        desiredHealthy,
        expectedPods: replicas,
        alwaysAllowsUnhealthy: false,
      };
    });
  }

  #track(before: Pod | undefined, after: Pod | undefined): void {
    const pod = after ?? before;
    const owner = pod && this.ownerOf(pod);
    if (!owner) return;
    if (after) owner.pods.set(pod.id, after);
    else owner.pods.delete(pod.id);
    const hasLeft = before && before.deletionDeadline === undefined && (!after || after.deletionDeadline !== undefined);
    if (hasLeft && owner.app.kind === 'Bare') owner.replicas = Math.min(owner.replicas, owner.livePods.length);
    const isRelabelled = before && after && before.labels !== after.labels;
    if (hasLeft || isRelabelled || (!after && owner.app.kind === 'DaemonSet')) this.#reconcileSoon();
  }

  #reconcileAll(): void {
    for (const deployed of this.apps.values()) {
      if (deployed.app.kind === 'DaemonSet') this.#coverNodes(deployed);
      else this.#keepReplicas(deployed);
    }
  }

  #keepReplicas(deployed: Deployed): void {
    const { replicas, controller } = deployed;
    const selected = (): Pod[] => deployed.livePods.filter((pod) => deployed.selects(pod));
    if (controller) for (const pod of selected()) if (!pod.controller) this.#objects.patchPod(pod.id, { controller });
    const livePods = selected();
    for (let have = livePods.length; have < replicas; have++) this.#objects.putPod(deployed.newPod(this.#surroundings));
    if (livePods.length <= replicas) return;
    // As in a ReplicaSet, pods that serve nothing go first, then those that share a node with the most peers, then the youngest.
    const byNode = Map.groupBy(livePods, (pod) => pod.nodeName);
    const peers = (pod: Pod): number => byNode.get(pod.nodeName)?.length ?? 0;
    const byWorth = livePods.sort(
      (a, b) => Number(b.ready) - Number(a.ready) || peers(a) - peers(b) || a.createdAt - b.createdAt,
    );
    for (const pod of byWorth.slice(replicas)) this.#objects.terminatePod(pod);
    deployed.replicas = replicas;
  }

  #coverNodes(deployed: Deployed): void {
    const covered = new Set([...deployed.pods.values()].map((pod) => pod.nodeName));
    for (const node of this.#objects.nodes.values()) {
      if (covered.has(node.name) || !admits(node, deployed.spec)) continue;
      this.#objects.putPod(deployed.newPod(this.#surroundings, node.name));
    }
  }
}
