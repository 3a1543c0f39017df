import type { Pod, PodSpec } from '../../model/pod.ts';
import type { Millis } from '../../model/time.ts';
import type { Surroundings } from '../surroundings.ts';
import { batched } from '../timeline.ts';
import { type Berth, berthsThatTake, requestedBy, tolerates } from './fit.ts';
import type { ClusterObjects } from './objects.ts';

/** Lower is better. The emptiest node wins, as with kube-scheduler's defaults; a soft taint outweighs that. */
function penalty({ node, pods }: Berth, { spec }: Pod): number {
  const share = (resource: string): number => requestedBy(pods, resource) / (node.allocatable[resource] ?? 1);
  const isShunned = node.taints.some((taint) => taint.effect === 'PreferNoSchedule' && !tolerates(spec, taint));
  return share('cpu') + share('memory') + (isShunned ? 3 : 0);
}

/** Chooses a node and binds a moment later without looking again, so a pod can land just after a taint. No preemption. */
export class Scheduler {
  /** The longest time from choosing a node to binding. */
  bindDelay: Millis = 300;
  readonly #surroundings: Surroundings;
  readonly #objects: ClusterObjects;
  /** The node chosen for each pod that is not bound yet. */
  readonly #chosen = new Map<string, string>();
  readonly #passSoon: () => void;

  constructor(surroundings: Surroundings, objects: ClusterObjects) {
    this.#surroundings = surroundings;
    this.#objects = objects;
    this.#passSoon = batched(
      surroundings.timeline,
      () => 100,
      () => this.#pass(),
    );
    surroundings.on('node', this.#passSoon);
    surroundings.on('pod', ({ before, after }) => {
      const freesOrNeedsRoom = !before || !after || before.deletionDeadline !== after.deletionDeadline;
      if (freesOrNeedsRoom || (after.spec.spread.length > 0 && before.nodeName !== after.nodeName)) this.#passSoon();
    });
  }

  berths(): Berth[] {
    const arriving = Map.groupBy(this.#objects.pendingPods, (pod) => this.#chosen.get(pod.id));
    return [...this.#objects.nodes.values()].map((node) => ({
      node,
      pods: this.#objects.podsOn(node.name).concat(arriving.get(node.name) ?? []),
    }));
  }

  #pass(): void {
    const queue = this.#objects.pendingPods.filter((pod) => !this.#chosen.has(pod.id));
    if (queue.length === 0) return;
    const berths = this.berths();
    const hopeless = new Set<PodSpec>();
    for (const pod of queue.sort((a, b) => b.spec.priority - a.spec.priority)) {
      for (const { spec } of (!hopeless.has(pod.spec) && this.#objects.gangs.heldWith(pod, queue, berths)) || [])
        hopeless.add(spec);
      const open = hopeless.has(pod.spec) ? [] : berthsThatTake(pod, berths);
      if (open.length > 0) {
        this.#assign(
          pod,
          open.reduce((best, berth) => (penalty(berth, pod) < penalty(best, pod) ? berth : best)),
        );
        continue;
      }
      hopeless.add(pod.spec);
      if (!pod.unschedulable) this.#objects.patchPod(pod.id, { unschedulable: true });
    }
  }

  #assign(pod: Pod, { node, pods }: Berth): void {
    const { timeline, random } = this.#surroundings;
    pods.push(pod);
    this.#chosen.set(pod.id, node.name);
    timeline.after(random.between(0, this.bindDelay), () => {
      this.#chosen.delete(pod.id);
      if (!this.#objects.nodes.has(node.name) || !this.#objects.pods.has(pod.id)) this.#passSoon();
      else this.#objects.patchPod(pod.id, { nodeName: node.name, unschedulable: false });
    });
  }
}
