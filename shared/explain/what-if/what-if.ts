import type { Additions } from '../../model/additions.ts';
import type { Plan } from '../../model/plan.ts';
import { GENERAL_SETTINGS } from '../../model/settings/general.ts';
import { HISTORY_SETTINGS } from '../../model/settings/history.ts';
import { PROMETHEUS_SETTINGS } from '../../model/settings/prometheus.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { plan } from '../../planning/plan.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { difference } from '../cost/money.ts';
import { stuckCount } from '../pending.ts';
import { launchedIn } from '../summary.ts';
import { add } from './add.ts';
import type { Changed } from './change.ts';
import { withoutNode, withoutZone } from './without.ts';

export interface Scenario {
  readonly additions?: Additions;
  readonly withoutNodes?: readonly string[];
  readonly withoutZones?: readonly string[];
  /** The settings to try, and how the user wrote each one that differs from the plain plan's. */
  readonly tried?: { readonly settings: Settings; readonly written: readonly string[] };
}

/** The plan under a scenario, held against the plain plan. */
export interface WhatIf {
  readonly notes: readonly string[];
  /** Once each plan is carried out. Absent when no price is known. */
  readonly hourlyCost?: { readonly plain: number; readonly whatIf: number; readonly change: number };
  /** Groups without a price whose size differs between the two plans, so that `hourlyCost` misses the difference. */
  readonly unpricedGroups: readonly string[];
  /** Added kinds that may start pods, which the plan does not count. */
  readonly unknownKinds: readonly string[];
  readonly podsWithoutNode: { readonly plain: number; readonly whatIf: number };
}

/** These say where runs are reported, and shape no plan. A secret among them must not be printed as a setting tried. */
export const isOutlet = (setting: string): boolean =>
  setting.startsWith('notification-') ||
  [HISTORY_SETTINGS, PROMETHEUS_SETTINGS].some((each) => Object.hasOwn(each, setting));

/** The general settings say which cluster is meant and what it costs, so both plans share them. */
export const canBeTried = (setting: string): boolean => !Object.hasOwn(GENERAL_SETTINGS, setting) && !isOutlet(setting);

function stage(input: PlanInput, { additions, withoutNodes = [], withoutZones = [], tried }: Scenario): Changed {
  const steps: ((before: PlanInput) => Changed)[] = [
    ...(additions ? [(before: PlanInput) => add(before, additions)] : []),
    ...[...new Set(withoutNodes)].map((name) => (before: PlanInput) => withoutNode(before, name)),
    ...[...new Set(withoutZones)].map((zone) => (before: PlanInput) => withoutZone(before, zone)),
  ];
  let changed: Changed = {
    input: { ...input, settings: tried?.settings ?? input.settings },
    notes: tried?.written.map((setting) => `The setting ${setting}.`) ?? [],
  };
  for (const step of steps) {
    const next = step(changed.input);
    changed = { input: next.input, notes: [...changed.notes, ...next.notes] };
  }
  return changed;
}

function sizeAfter(plan: Plan, name: string): number {
  const { groups, grow, withdraw, remove } = plan;
  const own = ({ group }: { group: string }): boolean => group === name;
  const resized = [...grow, ...withdraw].filter(own).reduce((sum, { from, to }) => sum + to - from, 0);
  return (groups.find(own)?.targetSize ?? 0) + resized + launchedIn(plan, name) - remove.filter(own).length;
}

const compare = (plain: number, whatIf: number): WhatIf['hourlyCost'] => ({
  plain,
  whatIf,
  change: difference(whatIf, plain),
});

/** `input` is the changed cluster, which `plan` is for. */
export function whatIf(input: PlanInput, scenario: Scenario): { input: PlanInput; plan: Plan; whatIf: WhatIf } {
  const changed = stage(input, scenario);
  const [plain, tried] = [plan(input).plan, plan(changed.input).plan];
  const unpriced = plain.groups
    .filter(({ hourlyPrice, pool }) => hourlyPrice === undefined && !pool?.isPriced)
    .map(({ group }) => group);
  return {
    input: changed.input,
    plan: tried,
    whatIf: {
      notes: changed.notes,
      hourlyCost: plain.cost && tried.cost && compare(plain.cost.afterPlan, tried.cost.afterPlan),
      unpricedGroups: unpriced.filter((name) => sizeAfter(plain, name) !== sizeAfter(tried, name)),
      unknownKinds: scenario.additions?.unknownKinds ?? [],
      podsWithoutNode: { plain: stuckCount(plain.pods), whatIf: stuckCount(tried.pods) },
    },
  };
}
