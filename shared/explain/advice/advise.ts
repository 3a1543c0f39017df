import type { PoolOffering } from '../../model/offering.ts';
import { LIST_CURRENCY } from '../../model/settings/general.ts';
import { count, listOf } from '../../model/text.ts';
import { formatInstant } from '../../model/time.ts';
import { plan } from '../../planning/plan.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { type Advice, type Advised, monthlyAmount } from './advice.ts';
import { type Baseline, baselineOf } from './baseline.ts';
import { blockerAdvice } from './blockers.ts';
import { typeAdvice } from './instance-types.ts';
import { settingAdvice } from './settings.ts';
import { Settler, sizeOf } from './settle.ts';

/** The work for the baseline and for each kind of advice: some ten seconds, or as many plans of a larger cluster. */
const LEAST_WORK = 1_200_000;
const LEAST_PLANS = 30;

/** The instance types that could be added, or why they are not known. */
export type Catalogue = { readonly offerings: readonly PoolOffering[] } | { readonly lack: string };

export interface AdviceReport extends Advised {
  readonly apiVersion: 'davit/v1';
  readonly kind: 'Advice';
  readonly now: string;
  readonly currency: string;
  /** Today, and once Davit has done what it would do anyway. Savings come off the second. Absent without prices. */
  readonly monthlyCost?: { readonly now: number; readonly settled: number };
}

function priceNotes({ plan: { nodes, groups } }: Baseline, { settings }: PlanInput): string[] {
  const unpriced = nodes.filter(({ hourlyCost }) => hourlyCost === undefined);
  const names = [...new Set(unpriced.flatMap(({ group }) => group ?? []))];
  const listed = groups
    .filter(({ group, hourlyPrice }) => hourlyPrice !== undefined && !Object.hasOwn(settings['hourly-price'], group))
    .map(({ group }) => group);
  const mayMix = settings.cloud !== undefined && settings.currency !== LIST_CURRENCY && listed.length > 0;
  return [
    unpriced.length > 0 &&
      `${count(unpriced.length, 'node has', 'nodes have')} no price, so what could be saved there is missing.${names.length > 0 ? ` Give ${listOf(names)} one with the setting hourly-price.` : ''}`,
    mayMix &&
      `The setting hourly-price does not name ${listOf(listed)}. A price from the cloud’s list is in ${LIST_CURRENCY}, and was not converted.`,
  ].filter((note) => note !== false);
}

function figureNotes(advice: readonly Advice[], { skipsConsolidation }: Baseline): string[] {
  return [
    advice.length > 1 &&
      'The figures do not add up: each is for that change alone, and two changes may free the same nodes. Only those of instance types build on each other.',
    advice.length > 0 && 'They hold if today’s pods run all month.',
    skipsConsolidation && 'Consolidation has too far to go to be played to its end, so the figures leave it out.',
  ].filter((note) => note !== false);
}

function adviceOnTypes(baseline: Baseline, catalogue: Catalogue, settler: Settler): Advised {
  const without = (why: string): Advised => ({ advice: [], notes: [`Instance types were not considered. ${why}`] });
  const inUse = baseline.plan.groups.filter(({ managed, targetSize }) => managed && targetSize > 0);
  if (inUse.length > 0 && inUse.every(({ pool }) => pool)) return without('Pools choose their own.');
  return 'lack' in catalogue ? without(catalogue.lack) : typeAdvice(baseline, catalogue.offerings, settler);
}

/** What would save money, best first. Each figure is the difference between two clusters that the planner has settled. */
export function advise(input: PlanInput, catalogue: Catalogue): AdviceReport {
  const { currency } = input.settings;
  const report = { apiVersion: 'davit/v1', kind: 'Advice', now: formatInstant(input.now), currency } as const;
  const { cost } = plan(input).plan;
  if (!cost)
    return {
      ...report,
      advice: [],
      notes: ['No group has a price, so no saving can be worked out. Give the setting hourly-price.'],
    };
  const work = Math.max(LEAST_WORK, LEAST_PLANS * sizeOf(input));
  const baseline = baselineOf(input, work);
  if (!baseline) return { ...report, advice: [], notes: ['The cluster did not settle in the time that there was.'] };

  const parts: Advised[] = [
    blockerAdvice(baseline, new Settler(work)),
    settingAdvice(baseline, new Settler(work)),
    adviceOnTypes(baseline, catalogue, new Settler(2 * work)),
  ];
  const advice = parts
    .flatMap((part) => part.advice)
    .filter(({ monthlySaving }) => monthlySaving > 0)
    .sort((a, b) => b.monthlySaving - a.monthlySaving);
  return {
    ...report,
    monthlyCost: { now: monthlyAmount(cost.hourly), settled: monthlyAmount(baseline.hourly) },
    advice,
    notes: [...figureNotes(advice, baseline), ...priceNotes(baseline, input), ...parts.flatMap(({ notes }) => notes)],
  };
}
