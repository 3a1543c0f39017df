import type { Pod, PodAffinityTerm, SpreadConstraint } from '../../model/pod.ts';
import { type LabelSelector, type Labels, type Requirement, selects } from '../../model/selectors.ts';
import { sumOf } from '../../model/sum.ts';
import { labelOf } from '../maps.ts';
import { describeRequirement } from '../node-terms.ts';
import { stepsToSelect } from '../steps.ts';

/** Picks out pods by label and namespace. */
export interface Matcher {
  /** Equal for matchers that are written alike. */
  readonly key: string;
  readonly selector: LabelSelector;
  /** Present when no pod outside these namespaces can match. */
  readonly namespaces?: readonly string[] | undefined;
  /** What one call of `matches` costs. */
  readonly steps: number;
  matches(pod: Pod): boolean;
}

export interface Term {
  readonly matcher: Matcher;
  readonly topologyKey: string;
}

export type NamespaceLabels = (namespace: string) => Labels;

const NOBODY: Matcher = { key: 'nobody', selector: [], namespaces: [], steps: 1, matches: () => false };

function ownValues(keys: readonly string[], operator: 'In' | 'NotIn', { labels }: Pod): Requirement[] {
  return keys.flatMap((key) => {
    const value = labelOf(labels, key);
    return value === undefined ? [] : [{ key, operator, values: [value] }];
  });
}

/** A stored pod's selector has its label keys folded in, with the values it was created with. A template's has not. */
function foldedSelector(term: PodAffinityTerm, selector: LabelSelector, owner: Pod): LabelSelector {
  const own = [...ownValues(term.matchLabelKeys, 'In', owner), ...ownValues(term.mismatchLabelKeys, 'NotIn', owner)];
  const isFolded = ({ key, operator }: Requirement): boolean =>
    selector.some((other) => other.key === key && other.operator === operator && other.values.length === 1);
  return [...selector, ...own.filter((requirement) => !isFolded(requirement))];
}

export function affinityMatcher(term: PodAffinityTerm, owner: Pod, labelsOf: NamespaceLabels): Matcher {
  if (!term.selector) return NOBODY;
  const selector = foldedSelector(term, term.selector, owner);
  const { namespaceSelector } = term;
  const named = term.namespaces.length > 0 || namespaceSelector ? term.namespaces : [owner.namespace];
  const covers = (namespace: string): boolean =>
    named.includes(namespace) || (namespaceSelector !== undefined && selects(namespaceSelector, labelsOf(namespace)));
  return {
    key: JSON.stringify([selector, named, namespaceSelector]),
    selector,
    namespaces: namespaceSelector ? undefined : named,
    steps: stepsToSelect([...selector, ...(namespaceSelector ?? []), { values: named }]),
    matches: (pod) => covers(pod.namespace) && selects(selector, pod.labels),
  };
}

/** Spread counts only the pod's own namespace, and no pod that is terminating. */
export function spreadMatcher(constraint: SpreadConstraint, owner: Pod): Matcher {
  if (!constraint.selector) return NOBODY;
  const selector = [...constraint.selector, ...ownValues(constraint.matchLabelKeys, 'In', owner)];
  const { namespace } = owner;
  return {
    key: JSON.stringify(['spread', selector, namespace]),
    selector,
    namespaces: [namespace],
    steps: stepsToSelect(selector),
    matches: (pod) =>
      pod.namespace === namespace && pod.deletionDeadline === undefined && selects(selector, pod.labels),
  };
}

export function allOf(matchers: readonly Matcher[]): Matcher {
  return {
    key: matchers.map(({ key }) => key).join('&'),
    selector: matchers.flatMap(({ selector }) => selector),
    namespaces: matchers.find(({ namespaces }) => namespaces)?.namespaces,
    steps: sumOf(matchers, ({ steps }) => steps),
    matches: (pod) => matchers.every((matcher) => matcher.matches(pod)),
  };
}

export const describeMatcher = ({ selector }: Matcher): string =>
  selector.length === 0 ? 'any labels' : [...new Set(selector.map(describeRequirement))].join(', ');
