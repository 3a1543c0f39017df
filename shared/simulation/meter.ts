import { mustMove, type Pod } from '../model/pod.ts';
import { HOUR, type Instant, MINUTE } from '../model/time.ts';
import type { Surroundings } from './surroundings.ts';

export interface Reading {
  /** Each VM's hourly price, from its launch until it is gone. */
  readonly cost: number;
  readonly pendingPodMinutes: number;
  /** Of work; DaemonSet pods do not count. */
  readonly evictions: number;
  readonly launches: number;
}

const waits = (pod: Pod | undefined): number => (pod && !pod.nodeName ? 1 : 0);

/** Accounts for a world. The function it returns gives the totals so far. */
export function startMeter(surroundings: Surroundings): () => Reading {
  const totals = { cost: 0, pendingPodMinutes: 0, evictions: 0, launches: 0 };
  let since: Instant = surroundings.timeline.now;
  let hourlyCost = 0;
  let pendingPods = 0;

  function accrue(costChange: number, pendingChange: number): void {
    const elapsed = surroundings.timeline.now - since;
    since += elapsed;
    totals.cost += (hourlyCost * elapsed) / HOUR;
    totals.pendingPodMinutes += (pendingPods * elapsed) / MINUTE;
    hourlyCost += costChange;
    pendingPods += pendingChange;
  }

  surroundings.on('pod', ({ before, after }) => accrue(0, waits(after) - waits(before)));
  surroundings.on('vmGone', (vm) => accrue(-vm.model.hourlyPrice, 0));
  surroundings.on('vmLaunched', (vm) => {
    accrue(vm.model.hourlyPrice, 0);
    if (!vm.wasThere) totals.launches++;
  });
  surroundings.on('evicted', (pod) => {
    if (mustMove(pod)) totals.evictions++;
  });
  return () => {
    accrue(0, 0);
    return { ...totals };
  };
}
