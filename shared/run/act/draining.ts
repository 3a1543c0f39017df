import { isDeepStrictEqual } from 'node:util';
import { markedSince, type Node } from '../../model/node.ts';
import type { Removal } from '../../model/plan.ts';
import type { Pod } from '../../model/pod.ts';
import type { Eviction } from '../../model/ports/cluster.ts';
import { boundPodsOf } from '../../model/snapshot.ts';
import { count, listOf } from '../../model/text.ts';
import { formatDuration, SECOND } from '../../model/time.ts';
import { largestFirst } from '../../planning/disruption/removal-simulation.ts';
import { matters } from '../../planning/simulation/occupants.ts';
import { type Acting, checkTimeLeft, skip, wait } from './acting.ts';
import { checkUnprotected, freshNode, marksOn, plannedNode, setMarks } from './nodes.ts';
import { checkSuccessor, release } from './surging.ts';

/** A longer wait is left to the next run, so that it does not hold the Lease against growth. */
const LONGEST_PAUSE = 10 * SECOND;

export async function podsOn({ name }: Node, { cluster, signal }: Acting): Promise<readonly Pod[]> {
  const { items, undecodable } = await cluster.listPodsOn(name, signal);
  if (undecodable.length > 0) throw skip(`Pod ${undecodable[0]?.name} on node ${name} cannot be read.`);
  return items;
}

export async function evict(pod: Pod, acting: Acting): Promise<Eviction> {
  await acting.lease.confirm();
  const grace = Math.min(pod.spec.terminationGrace, acting.settings['max-graceful-termination-sec'] * SECOND);
  return acting.cluster.evict(pod, grace, acting.signal);
}

/** Taints the node, and gives the scheduler time to finish any binding that it had decided on before. */
async function closeNode(name: string, acting: Acting): Promise<Node> {
  const { cluster, clock, settings } = acting;
  const planned = plannedNode(name, acting);
  const since = markedSince(planned, 'draining');
  const wasClosed = since !== undefined && since <= cluster.now();
  const keeps = markedSince(planned, 'deleting') === undefined ? [] : (['deleting'] as const);
  const node = wasClosed
    ? await freshNode(planned, acting)
    : await setMarks(planned, acting, (each) => {
        // Quiet hours, the disruption budget and minimums spare a working node where they do not spare a dead one.
        if (each.ready && !planned.ready) throw skip(`Node ${name} has become Ready since the plan.`);
        return marksOn(each, ['draining', ...keeps], acting);
      });
  if (markedSince(node, 'draining') === undefined) throw skip(`Someone lifted the taint from node ${name}.`);
  // After the taint, which is all that a protected node gets when its VM is going.
  checkUnprotected(node);

  const delay = settings['node-delete-delay-after-taint'];
  // A taint's time is rounded down to the second.
  const pause = wasClosed ? Math.min(delay, since + SECOND + delay - cluster.now()) : delay;
  if (pause > LONGEST_PAUSE || clock.now() + pause > acting.lastStart) {
    throw wait(`Node ${name} is tainted; its pods are looked at ${formatDuration(delay)} later.`);
  }
  if (pause > 0) await clock.sleep(pause, acting.signal);
  return node;
}

const isAsPlanned = (pod: Pod, planned: Pod | undefined): boolean =>
  planned !== undefined &&
  planned.uid === pod.uid &&
  isDeepStrictEqual([planned.labels, planned.annotations], [pod.labels, pod.annotations]);

function checkAsPlanned(node: Node, work: readonly Pod[], { snapshot }: Acting): void {
  const there = boundPodsOf(snapshot).filter(({ nodeName }) => nodeName === node.name);
  const planned = new Map(there.map((pod) => [pod.id, pod]));
  const landed = work.find((pod) => !isAsPlanned(pod, planned.get(pod.id)));
  if (landed)
    throw wait(`Pod ${landed.id} landed on node ${node.name}, or changed, since the plan. The next run decides again.`);
}

/** Takes a drain as far as it goes in this run. Returns the node once nothing on it matters. */
export async function drain(removal: Removal, acting: Acting): Promise<Node> {
  checkTimeLeft(acting);
  const node = await closeNode(removal.node, acting);
  const workOn = async (): Promise<Pod[]> =>
    (await podsOn(node, acting)).filter((pod) => matters(pod, acting.cluster.now()));
  const work = await workOn();
  if (work.length === 0) return node;
  checkAsPlanned(node, work, acting);

  const evictions: Eviction[] = [];
  // The scheduler spreads pods as they come, and small ones would take a little of every gap.
  for (const pod of work.toSorted(largestFirst)) {
    const surge = removal.surge?.find((each) => each.pod === pod.id);
    if (!(surge || removal.evict.includes(pod.id)) || pod.deletionDeadline !== undefined) continue;
    checkTimeLeft(acting);
    if (surge) await release(pod, surge.readyReplicas, acting);
    else {
      await checkSuccessor(pod, acting);
      evictions.push(await evict(pod, acting));
    }
  }
  const left = evictions.length > 0 ? await workOn() : work;
  if (left.length === 0) return node;
  const evicted = evictions.filter(({ status }) => status === 'Evicted').length;
  const refusal = evictions.find((eviction) => eviction.status === 'Refused');
  const surged = removal.surge ? `asked for ${count(removal.surge.length, 'successor')}, ` : '';
  const progress = `Draining node ${node.name}: ${surged}evicted ${count(evicted, 'pod')}, and waiting for ${listOf(left.map(({ id }) => id))} to leave.`;
  throw wait(refusal ? `${progress} ${refusal.message}` : progress);
}
