import { PLAIN_SPEC, type Pod, type PodSpec, pendingAgain } from '../../model/pod.ts';
import { parseAmount } from '../../model/quantity.ts';
import type { Headroom } from '../../model/settings/structured.ts';
import { simulatedPod } from '../simulation/daemons.ts';
import { byId } from '../simulation/simulation.ts';
import type { PlanContext } from '../state/fleet.ts';
import type { Buffer } from './capacity-buffers.ts';
import { copiesOf } from './requests.ts';

/** No real namespace has brackets, so no selector of a real pod is aimed at these. */
const NAMESPACE = '(headroom)';

function specOf({ requests = {}, nodeSelector = {}, tolerations = [] }: Headroom, priority: number): PodSpec {
  const amounts = Object.entries(requests).map(([name, quantity]) => [name, parseAmount(name, quantity) ?? 0]);
  return { ...PLAIN_SPEC, requests: Object.fromEntries(amounts), nodeSelector, tolerations, priority };
}

/** Simulated pods for the room to keep free. They have the lowest priority that buys a node, so real pods go first. */
export function headroomPods({ fleet, settings, snapshot }: PlanContext, buffers: readonly Buffer[]): Pod[] {
  const isAnyAwake = fleet.groups.some(({ managed, memory }) => managed && !memory.sleep);
  if (snapshot.workloads === 'NotRead' || !isAnyAwake) return [];
  const pods = fleet.readiness.headroom.flatMap((headroom, entry) => {
    const spec = specOf(headroom, settings['expendable-pods-priority-cutoff']);
    return Array.from({ length: headroom.pods ?? 0 }, (_, index) =>
      pendingAgain(simulatedPod(NAMESPACE, `${entry + 1}-${index + 1}`, spec)),
    );
  });
  const buffered = buffers.flatMap((buffer) => {
    if ('fault' in buffer) return [];
    const spec = { ...buffer.like.spec, priority: settings['expendable-pods-priority-cutoff'], schedulingGates: [] };
    return copiesOf({ ...buffer.like, spec, controller: undefined }, `(${buffer.id})`, buffer.pods);
  });
  return [...pods, ...buffered].sort(byId);
}
