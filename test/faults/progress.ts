// A queue of due nodes, and the consolidation that follows it, can take longer than the calm without anything amiss.

import { MINUTE } from '../../shared/model/time.ts';
import { isDue } from './due-nodes.ts';

/** Long enough for one consolidation to add its nodes and drain several, one at a time. */
const LONGEST_PAUSE = 20 * MINUTE;

/**
 * Returns a function that says until when the world counts as making progress. A step is that a due VM from before the
 * calm goes, or that the cluster costs less than ever since the last did. No loop can keep that up, and one long pause
 * ends it for good.
 */
export function watchProgress(trial) {
  const { world, calmFrom } = trial;
  if (!trial.scenario.features) return () => calmFrom;
  let endsAt = calmFrom + LONGEST_PAUSE;
  let due = [];
  let lowest = Number.POSITIVE_INFINITY;
  function look() {
    const { vms } = world.cloud;
    const price = vms.reduce((sum, { model }) => sum + Math.round(model.hourlyPrice * 1e6), 0);
    if (world.now <= endsAt && (price < lowest || due.some((vm) => !vms.includes(vm))))
      [endsAt, lowest] = [world.now + LONGEST_PAUSE, price];
    due = vms.filter((vm) => vm.launchedAt < calmFrom && isDue(vm, trial));
  }
  world.timeline.every(MINUTE, look, calmFrom - world.now);
  return () => endsAt;
}
