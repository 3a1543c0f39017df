import type { Pod } from '../../model/pod.ts';
import { sumOf } from '../../model/sum.ts';
import { labelOf, obtain } from '../maps.ts';
import type { Meter } from '../meter.ts';
import type { Matcher } from './matcher.ts';

/** Something that every pod a matcher picks must show: one of these values under this key. */
export interface Anchor {
  readonly key: string;
  readonly values: readonly string[];
}

// Neither is a legal label key.
const NAMESPACE = ' namespace';
const EVERY_POD: Anchor = { key: ' any', values: [''] };

export function anchorValue(pod: Pod, key: string): string | undefined {
  if (key === NAMESPACE) return pod.namespace;
  return key === EVERY_POD.key ? '' : labelOf(pod.labels, key);
}

/** Finds the matchers that pick a pod without trying them all. */
export class MatcherIndex<Entry extends { readonly matcher: Matcher }> {
  readonly #entries = new Map<string, Map<string, Entry[]>>();
  readonly #meter: Meter;

  constructor(meter: Meter) {
    this.#meter = meter;
  }

  /** Files the entry under its least crowded anchor, as many workloads can share a label or a namespace. */
  add(entry: Entry): Anchor {
    const { selector, namespaces } = entry.matcher;
    const anchors: Anchor[] = selector.filter(({ operator }) => operator === 'In');
    if (namespaces) anchors.push({ key: NAMESPACE, values: namespaces });
    const [{ key, values } = EVERY_POD] = anchors.sort((a, b) => this.#crowding(a) - this.#crowding(b));
    const anchor = { key, values: [...new Set(values)] };
    const byValue = obtain(this.#entries, key, () => new Map());
    for (const value of anchor.values) obtain(byValue, value, () => []).push(entry);
    return anchor;
  }

  matching(pod: Pod): Entry[] {
    const found: Entry[] = [];
    this.#meter.count(this.#entries.size);
    for (const [key, byValue] of this.#entries) {
      const value = anchorValue(pod, key);
      const entries = value === undefined ? undefined : byValue.get(value);
      if (!entries) continue;
      for (const entry of entries) {
        this.#meter.count(entry.matcher.steps);
        if (entry.matcher.matches(pod)) found.push(entry);
      }
    }
    return found;
  }

  #crowding({ key, values }: Anchor): number {
    return sumOf(values, (value) => this.#entries.get(key)?.get(value)?.length ?? 0);
  }
}
