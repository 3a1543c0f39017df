import type { Pod, PodAffinityTerm, PodSpec, SpreadConstraint } from '../../model/pod.ts';
import type { LabelSelector } from '../../model/selectors.ts';
import type { Workloads } from '../../model/snapshot.ts';
import { NAMESPACE_NAME_LABEL } from '../../model/well-known.ts';
import { labelOf, obtain } from '../maps.ts';
import type { Meter } from '../meter.ts';
import type { Site } from '../site.ts';
import { MOST_SELECTOR_SIZE, selectorSize } from '../steps.ts';
import { affinityMatcher, type Matcher, type NamespaceLabels, spreadMatcher, type Term } from './matcher.ts';
import { MatcherIndex } from './matcher-index.ts';
import { Tally } from './tally.ts';

/** An anti-affinity term, shared by all pods that state it. */
export interface Ban extends Term {
  /** Where those pods are. */
  readonly holders: Tally;
}

export interface PodTerms {
  readonly affinity: readonly Term[];
  readonly bans: readonly Ban[];
  readonly spread: readonly { readonly constraint: SpreadConstraint; readonly matcher: Matcher }[];
}

interface SpecTerms {
  /** The labels whose values on the pod itself go into its selectors. */
  readonly ownKeys: readonly string[];
  readonly variants: Map<string, PodTerms>;
  readonly isTooLarge: boolean;
}

const NO_TERMS: PodTerms = { affinity: [], bans: [], spread: [] };

const ownKeysOf = ({ podAffinity, podAntiAffinity, spread }: PodSpec): string[] => [
  ...[...podAffinity, ...podAntiAffinity].flatMap((term) => [...term.matchLabelKeys, ...term.mismatchLabelKeys]),
  ...spread.flatMap(({ matchLabelKeys }) => matchLabelKeys),
];

/** Every selector by which a pod that has been seen looks at other pods. */
export class Terms {
  /** Grows whenever one more label can tell pods apart. */
  labelVersion = 0;
  /** The topology keys of all anti-affinity terms. */
  readonly banKeys = new Set<string>();
  readonly #labelsOf: NamespaceLabels;
  readonly #bySpec = new Map<PodSpec, SpecTerms>();
  readonly #bans = new Map<string, Ban>();
  readonly #banIndex: MatcherIndex<Ban>;
  /** The bans of pods that are or were on a host. Those of pods that only wait refuse nobody, and so cost nobody. */
  readonly #heldBans = new Set<Ban>();
  readonly #heldBanIndex: MatcherIndex<Ban>;
  readonly #meter: Meter;
  /** By label key: the values that selectors name, and whether one asks if the key is there at all. */
  readonly #watched = new Map<string, { readonly values: Set<string>; presence: boolean }>();

  constructor(namespaces: Workloads['namespaces'], meter: Meter) {
    this.#meter = meter;
    this.#banIndex = new MatcherIndex(meter);
    this.#heldBanIndex = new MatcherIndex(meter);
    const known = new Map(namespaces.map(({ name, labels }) => [name, labels]));
    this.#labelsOf = (name) => obtain(known, name, () => ({ [NAMESPACE_NAME_LABEL]: name }));
  }

  get heldBanCount(): number {
    return this.#heldBans.size;
  }

  of(pod: Pod): PodTerms {
    const { spec } = pod;
    if (spec.podAffinity.length + spec.podAntiAffinity.length + spec.spread.length === 0) return NO_TERMS;
    const { ownKeys, variants, isTooLarge } = obtain(this.#bySpec, spec, () => ({
      ownKeys: ownKeysOf(spec),
      variants: new Map(),
      isTooLarge: selectorSize(spec) > MOST_SELECTOR_SIZE,
    }));
    // Such a pod is not judged. Once it runs, its terms bind others all the same.
    if (isTooLarge && !pod.nodeName) return NO_TERMS;
    let variant = pod.namespace;
    for (const key of ownKeys) variant += ` ${labelOf(pod.labels, key) ?? '?'}`;
    return obtain(variants, variant, () => this.#learn(pod));
  }

  bansAgainst(pod: Pod): Ban[] {
    return this.#banIndex.matching(pod);
  }

  heldBansAgainst(pod: Pod): Ban[] {
    return this.#heldBanIndex.matching(pod);
  }

  /** Notes that a pod with anti-affinity came to a host, or left it. */
  countHolder(pod: Pod, site: Site, change: 1 | -1): void {
    const { bans } = this.of(pod);
    this.#meter.count(4 * bans.length);
    for (const ban of bans) {
      ban.holders.count(site, change);
      if (!this.#heldBans.has(ban)) this.#heldBanIndex.add(ban);
      this.#heldBans.add(ban);
    }
  }

  /** As much of a pod's labels as any selector can tell. */
  visibleLabels({ labels }: Pod): string {
    if (this.#watched.size === 0) return '';
    const visible: string[] = [];
    for (const key in labels) {
      const watched = this.#watched.get(key);
      if (watched?.values.has(labels[key] ?? '')) visible.push(`${key}=${labels[key]}`);
      else if (watched?.presence) visible.push(key);
    }
    return visible.sort().join();
  }

  #learn(pod: Pod): PodTerms {
    const { podAffinity, podAntiAffinity, spread } = pod.spec;
    const termOf = (term: PodAffinityTerm): Term => ({
      matcher: affinityMatcher(term, pod, this.#labelsOf),
      topologyKey: term.topologyKey,
    });
    const terms = {
      affinity: podAffinity.map(termOf),
      bans: podAntiAffinity.map((term) => this.#banOf(termOf(term))),
      spread: spread.map((constraint) => ({ constraint, matcher: spreadMatcher(constraint, pod) })),
    };
    for (const { matcher } of [...terms.affinity, ...terms.bans, ...terms.spread]) this.#watch(matcher.selector);
    return terms;
  }

  #banOf(term: Term): Ban {
    return obtain(this.#bans, `${term.topologyKey} ${term.matcher.key}`, () => {
      const ban = { ...term, holders: new Tally(term.topologyKey) };
      this.#banIndex.add(ban);
      this.banKeys.add(term.topologyKey);
      return ban;
    });
  }

  #watch(selector: LabelSelector): void {
    for (const { key, operator, values } of selector) {
      const watched = obtain(this.#watched, key, () => ({ values: new Set<string>(), presence: false }));
      const before = watched.values.size + Number(watched.presence);
      for (const value of values) watched.values.add(value);
      watched.presence ||= operator === 'Exists' || operator === 'DoesNotExist';
      this.labelVersion += watched.values.size + Number(watched.presence) - before;
    }
  }
}
