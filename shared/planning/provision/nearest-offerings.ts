// How far a kind of node is from taking a pod, and which of a pool's thousands are worth a closer look.

import { gpusOf } from '../../model/node.ts';
import { obtain } from '../../scheduling/maps.ts';
import type { Layout, PodClass } from '../../scheduling/types.ts';
import { type LabelGap, labelGaps, totalOf } from './label-gap.ts';
import type { Purchase } from './sources.ts';

/** A pool with no more offerings than this has them all tried. */
const FEW = 12;

/** The share of the scarcest request that the host lacks. Of two pools that are too small, the larger is nearer. */
export function shortfall({ sample, devices }: PodClass, freeOf: (resource: string) => number): number {
  const { requests } = sample.spec;
  let worst = 0;
  for (const name in requests)
    if (!devices?.served.includes(name)) worst = Math.max(worst, 1 - Math.max(0, freeOf(name)) / (requests[name] || 1));
  return worst;
}

/**
 * A pod's labels say which pool it is meant for. So a pool that has them and is too small is nearer than one whose
 * label is a letter off, and that is nearer, even if it is too small as well, than one whose label is quite another.
 */
export const labelDistance = (gaps: readonly LabelGap[]): number =>
  gaps.length > 0 ? 0.5 + 2 * Math.min(totalOf(gaps), 3) : 0;

/** Of the nearest by labels and size: the cheapest, and the largest, as DaemonSets may take what the cheapest has to spare. */
function nearestAmong(sources: readonly Purchase[], podClass: PodClass): Purchase[] {
  const sizeOf = ({ shape: { allocatable } }: Purchase): number => (allocatable.cpu ?? 0) * (allocatable.memory ?? 0);
  let [least, nearest]: [number, Purchase[]] = [Number.POSITIVE_INFINITY, []];
  for (const source of sources) {
    const { allocatable, labels } = source.shape;
    const lack =
      shortfall(podClass, (name) => allocatable[name] ?? 0) / 2 +
      (podClass.devices ? 1 / (2 + gpusOf(source.shape)) : 0);
    const distance = lack > least ? lack : lack + labelDistance(labelGaps(podClass.sample.spec, labels));
    if (distance < least) [least, nearest] = [distance, [source, source]];
    else if (distance === least && sizeOf(source) > sizeOf(nearest[1] as Purchase)) nearest[1] = source;
  }
  return nearest;
}

/** The sources to try, cheapest first, each with the classes that it is to be tried for. A volume may need any zone. */
export function nearestOfferings(
  sources: readonly Purchase[],
  classes: readonly PodClass[],
  meter: Layout['meter'],
): [Purchase, Iterable<PodClass>][] {
  if (sources.length <= FEW) return sources.map((source) => [source, classes]);
  meter.spend(4 * sources.length * classes.length);
  const chosen = new Map<Purchase, Set<PodClass>>();
  for (const inZone of Map.groupBy(sources, ({ offering }) => offering.id?.zone).values())
    for (const podClass of classes)
      for (const source of nearestAmong(inZone, podClass)) obtain(chosen, source, () => new Set()).add(podClass);
  return sources.flatMap((source): [Purchase, Set<PodClass>][] => {
    const own = chosen.get(source);
    return own ? [[source, own]] : [];
  });
}
