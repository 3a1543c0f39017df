import type { Range } from '../../model/settings/growing.ts';
import { compareText } from '../../model/text.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { withPods, workloadsOf } from '../what-if/change.ts';
import { withoutNodes } from '../what-if/without.ts';
import { withSettings } from './lifts.ts';
import type { Settled } from './settle.ts';

/** Bounds, quotas and headroom are sized for the whole, so the sample gets its share of the room that they leave. */
function scaled(smaller: PlanInput, whole: PlanInput, share: number): PlanInput {
  const { snapshot, settings } = smaller;
  const part = (amount: number): number => Math.round(amount * share);
  const partOf = <Bounds extends Range>(range: Bounds): Bounds => ({
    ...range,
    min: part(range.min),
    max: part(range.max),
  });
  const groups = snapshot.groups.map((group, index) => {
    const { minSize, maxSize, targetSize, limits } = whole.snapshot.groups[index] ?? group;
    return {
      ...group,
      minSize: minSize && Math.max(0, group.targetSize - part(targetSize - minSize)),
      maxSize: maxSize && group.targetSize + part(maxSize - targetSize),
      limits: limits && Object.fromEntries(Object.entries(limits).map(([name, most]) => [name, part(most)])),
    };
  });
  const quotas = snapshot.quotas.map((quota, index) => ({
    ...quota,
    limit: quota.used + part(quota.limit - (whole.snapshot.quotas[index] ?? quota).used),
  }));
  return {
    ...withSettings(smaller, {
      headroom: settings.headroom.map((room) => (room.pods ? { ...room, pods: Math.ceil(room.pods * share) } : room)),
      'max-nodes-total': Math.ceil(settings['max-nodes-total'] * share),
      'cores-total': partOf(settings['cores-total']),
      'memory-total': partOf(settings['memory-total']),
      'gpu-total': settings['gpu-total'].map(partOf),
    }),
    snapshot: { ...snapshot, groups, quotas },
  };
}

/** A smaller cluster like this one: at most `most` of its nodes, evenly by group and load, with their pods. */
export function sampleOf({ input, plan }: Settled, most: number): PlanInput {
  const share = most / plan.nodes.length;
  if (share >= 1) return input;
  const ordered = plan.nodes.toSorted(
    (a, b) => compareText(a.group ?? '', b.group ?? '') || (a.utilization ?? 0) - (b.utilization ?? 0),
  );
  const isTaken = (index: number): boolean => Math.round((index + 1) * share) > Math.round(index * share);
  const others = new Set(ordered.filter((_, index) => !isTaken(index)).map(({ node }) => node));
  const smaller = scaled(withoutNodes(input, others), input, share);
  return withPods(smaller, workloadsOf(smaller).boundPods);
}
