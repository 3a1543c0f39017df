import { obtain } from '../../scheduling/maps.ts';
import type { Layout, PodClass } from '../../scheduling/types.ts';
import { isChoosy } from './neighbours.ts';

/**
 * Classes that differ only in size are refused by the same neighbours, and each would try every host to learn that.
 * Their scout is such a pod without requests: where it finds no host, none of them does.
 */
export class Scouts {
  readonly #layout: Layout;
  readonly #scouts = new Map<PodClass, PodClass | null>();
  readonly #known = new Set<PodClass>();

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  /** The first class of a kind has none, as it may be the only one. */
  of(podClass: PodClass): PodClass | null {
    const { sample, steps } = podClass;
    if (!isChoosy(sample) || sample.claims.length > 0) return null;
    return obtain(this.#scouts, podClass, () => {
      this.#layout.meter.spend(50 + steps);
      const scout = this.#layout.classOf({ ...sample, spec: { ...sample.spec, requests: {} } });
      if (this.#known.has(scout)) return scout;
      this.#known.add(scout);
      return null;
    });
  }
}
