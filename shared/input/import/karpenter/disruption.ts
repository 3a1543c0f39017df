// Each NodePool has its own disruption rules, and Davit has one set. It gets the most cautious of each.
import { describeError, InputError } from '../../../model/errors.ts';
import type { WrittenSettings } from '../../../model/settings/settings.ts';
import { listOf } from '../../../model/text.ts';
import { formatDuration, type Millis } from '../../../model/time.ts';
import type { Window } from '../../../model/window.ts';
import { type Budget, DEFAULT_EXPIRY, NEVER, type NodePool, REASONS } from './objects.ts';
import type { Remarks } from './remarks.ts';
import { windowsOf } from './windows.ts';

const DEFAULT_BUDGET = '10%';

/** What one NodePool lets Karpenter do. */
interface Rules {
  readonly name: string;
  /** Karpenter's reasons for which no node ever goes. */
  readonly barred: Set<(typeof REASONS)[number]>;
  readonly wait: Millis;
  expiry: Millis;
  /** Counts and shares above 0. */
  readonly budgets: string[];
  readonly quiet: Window[];
}

function whenOf({ schedule, duration }: Budget, where: string): ReturnType<typeof windowsOf> {
  try {
    return schedule && duration ? windowsOf(schedule, duration) : 'Always';
  } catch (error) {
    throw new InputError(`${where}.schedule: expected five cron fields, such as 0 9 * * 1-5: ${describeError(error)}`);
  }
}

function addBudget(rules: Rules, budget: Budget, field: string, source: string, remarks: Remarks): void {
  const nodes = budget.nodes ?? DEFAULT_BUDGET;
  const reasons = budget.reasons?.length ? budget.reasons : REASONS;
  const when = whenOf(budget, `${source}: ${field}`);
  const isZero = Number.parseInt(nodes, 10) === 0;
  if (isZero && when === 'Always') {
    for (const reason of reasons) rules.barred.add(reason);
  } else if (isZero && when === undefined) {
    for (const reason of reasons) if (reason !== 'Empty') rules.barred.add(reason);
    rules.expiry = NEVER;
    const why = 'Davit cannot work out when it ends, so what it held back is off, and expiry too. Write quiet-hours.';
    remarks.drop(`${field}.schedule`, why);
  } else {
    if (isZero && Array.isArray(when)) rules.quiet.push(...when);
    else rules.budgets.push(nodes);
    if (!isZero && budget.schedule) remarks.drop(`${field}.schedule`, 'This budget holds at all times.');
    if (new Set(reasons).size < REASONS.length) remarks.drop(`${field}.reasons`, 'This budget holds for every reason.');
  }
}

function rulesOf({ metadata: { name }, spec }: NodePool, source: string, remarks: Remarks): Rules {
  const { consolidationPolicy, consolidateAfter, expireAfter, budgets } = spec.disruption ?? {};
  const rules: Rules = {
    name,
    barred: new Set(),
    wait: consolidateAfter === NEVER ? 0 : (consolidateAfter ?? 0),
    // v1beta1 has it under disruption.
    expiry: spec.template.spec.expireAfter ?? expireAfter ?? DEFAULT_EXPIRY,
    budgets: [],
    quiet: [],
  };
  if (consolidateAfter === NEVER) rules.barred.add('Empty');
  if (consolidateAfter === NEVER || consolidationPolicy === 'WhenEmpty') rules.barred.add('Underutilized');
  for (const [index, budget] of (budgets ?? [{}]).entries())
    addBudget(rules, budget, `NodePool ${name}: spec.disruption.budgets[${index}]`, source, remarks);
  return rules;
}

/** Karpenter obeys the least of its budgets. With both a share and a count, two settings do the same. */
function budgetSettings(all: readonly Rules[]): WrittenSettings {
  const [share, count] = [true, false].map((isShare) => {
    const alike = all.flatMap(({ budgets }) => budgets).filter((budget) => budget.endsWith('%') === isShare);
    return alike.length > 0 ? Math.min(...alike.map((budget) => Number.parseInt(budget, 10))) : undefined;
  });
  const quiet = [...new Map(all.flatMap((rules) => rules.quiet).map((each) => [JSON.stringify(each), each])).values()];
  return {
    'disruption-budget': share ? `${share}%` : count,
    'max-scale-down-parallelism': share && count,
    'quiet-hours': quiet.length > 0 ? quiet : undefined,
  };
}

/** Settings that keep Davit's default are undefined. */
export function disruptionSettings(pools: readonly NodePool[], source: string, remarks: Remarks): WrittenSettings {
  const all = pools.map((pool) => rulesOf(pool, source, remarks));
  const allAllow = (what: string, bars: (rules: Rules) => boolean): boolean => {
    const barring = all.filter(bars).map(({ name }) => name);
    if (barring.length > 0 && barring.length < all.length)
      remarks.note(`${what} is off for every pool, as it was for ${listOf(barring)}.`);
    return barring.length === 0;
  };
  const removes = allAllow('Removing empty nodes', ({ barred }) => barred.has('Empty'));
  const consolidates = allAllow('Consolidation', ({ barred }) => barred.has('Underutilized'));
  const rotates = allAllow('Replacing drifted nodes', ({ barred }) => barred.has('Drifted'));
  const expires = allAllow('Expiry', ({ expiry }) => expiry === NEVER);
  const wait = Math.max(...all.map((rules) => rules.wait));

  if (all.length > 1)
    remarks.note('Disruption settings hold for the whole cluster. They have the longest times and the least budget.');
  if (!removes) remarks.note('scale-down-enabled: false also keeps expired and outdated nodes.');
  else if (wait === 0) remarks.note('Karpenter removed nodes without a wait. Davit’s own waits are left as they are.');
  // With no share of use allowed, only a node without pods to move is unneeded.
  const threshold = consolidates ? undefined : 0;
  return {
    'scale-down-enabled': removes ? undefined : false,
    'scale-down-utilization-threshold': threshold,
    'scale-down-gpu-utilization-threshold': threshold,
    'scale-down-unneeded-time': wait > 0 ? formatDuration(wait) : undefined,
    consolidate: consolidates,
    'consolidate-after': consolidates && wait > 0 ? formatDuration(wait) : undefined,
    'consolidate-empty-after': consolidates && wait > 0 ? formatDuration(wait) : undefined,
    'max-node-age': expires ? formatDuration(Math.max(...all.map(({ expiry }) => expiry))) : undefined,
    'rotate-outdated-nodes': rotates,
    ...budgetSettings(all),
  };
}
