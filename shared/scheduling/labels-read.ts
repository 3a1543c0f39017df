import type { Labels, NodeSelectorTerm } from '../model/selectors.ts';
import { labelOf, obtain } from './maps.ts';

const ANY_VALUE = Symbol('any value');

/** The node labels that some rules read. To those rules, nodes look alike if they differ only in others. */
export class LabelsRead {
  /** By key, the values that rules name. All other values are alike to them. */
  readonly #values = new Map<string, Set<string> | typeof ANY_VALUE>();

  /** For a key whose every value counts, such as that of a topology. */
  addKey(key: string): void {
    this.#values.set(key, ANY_VALUE);
  }

  addValues(key: string, values: readonly string[]): void {
    const named = obtain(this.#values, key, () => new Set());
    if (named !== ANY_VALUE) for (const value of values) named.add(value);
  }

  addTerms(terms: readonly NodeSelectorTerm[] = []): void {
    for (const { labels } of terms) {
      for (const { key, operator, values } of labels) {
        if (operator === 'Gt' || operator === 'Lt') this.addKey(key);
        else this.addValues(key, values);
      }
    }
  }

  get size(): number {
    return this.#values.size;
  }

  /** As much of a node's labels as the rules can tell. */
  visible(labels: Labels): string {
    let visible = '';
    for (const [key, named] of this.#values) {
      const value = labelOf(labels, key);
      if (value === undefined) visible += ',';
      else visible += named === ANY_VALUE || named.has(value) ? `=${value},` : '?,';
    }
    return visible;
  }
}
