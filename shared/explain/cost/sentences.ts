import type { Plan } from '../../model/plan.ts';
import { count, listOf, money } from '../../model/text.ts';
import type { WhatIf } from '../what-if/what-if.ts';
import { difference, rate } from './money.ts';

/** What the cluster costs, and what the plan saves or adds. Nothing is said where no price is known. */
export function costSentences(plan: Plan): string[] {
  if (!plan.cost) return [];
  const { hourly, afterPlan, unpricedNodes } = plan.cost;
  const change = difference(afterPlan, hourly);
  const unpriced = new Set(plan.groups.filter((each) => each.hourlyPrice === undefined).map(({ group }) => group));
  const grown = plan.grow.map(({ group }) => group).filter((group) => unpriced.has(group));
  const missing = [
    ...(unpricedNodes > 0 ? [count(unpricedNodes, 'node')] : []),
    ...(grown.length > 0 ? [`the growth of ${listOf(grown)}`] : []),
  ];
  return [
    `Now: ${rate(hourly)}.`,
    ...(change === 0 ? [] : [`This plan ${change < 0 ? 'saves' : 'adds'} ${rate(Math.abs(change))}.`]),
    ...(missing.length > 0 ? [`Not counted, for want of a price: ${listOf(missing)}.`] : []),
    `Prices are in ${plan.cost.currency}.`,
  ];
}

function costComparison({ hourlyCost, unpricedGroups }: WhatIf): string {
  if (!hourlyCost) return 'The change in cost is not known, as no group has a price; give the setting hourly-price.';
  const { plain, whatIf, change } = hourlyCost;
  const unpriced = unpricedGroups.length > 0 ? ` That leaves out ${listOf(unpricedGroups)}, of unknown price.` : '';
  if (change === 0) return `It costs the same as the plain plan: ${money(plain)} an hour.${unpriced}`;
  const amount = `${rate(Math.abs(change))} ${change > 0 ? 'more' : 'less'}`;
  return `It costs ${amount} than the plain plan: ${money(whatIf)} against ${money(plain)}.${unpriced}`;
}

/** How a what-if compares with the plain plan. */
export function comparisonSentences(whatIf: WhatIf): string[] {
  const { plain, whatIf: left } = whatIf.podsWithoutNode;
  const pods = left === plain ? [] : [`It leaves ${count(left, 'pod')} without a node, against ${plain}.`];
  const kinds = listOf(whatIf.unknownKinds, whatIf.unknownKinds.length);
  return [costComparison(whatIf), ...pods, ...(kinds ? [`Pods that ${kinds} objects may start are not counted.`] : [])];
}
