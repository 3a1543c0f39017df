import type { SettingName, Settings } from '../../model/settings/settings.ts';
import { count, sentences } from '../../model/text.ts';
import { type Advice, type Advised, monthlyAmount } from './advice.ts';
import type { Baseline } from './baseline.ts';
import { withSettings } from './lifts.ts';
import { sampleOf } from './sample.ts';
import { type Settled, type Settler, savingOf } from './settle.ts';

/** A consolidation takes one plan for a few nodes, so on more than these it is played on a sample. */
const MOST_CONSOLIDATED = 60;

interface Knob {
  readonly name: SettingName;
  /** The values worth trying, the mildest first. */
  values(baseline: Baseline): readonly (boolean | number)[];
  /** What the saving costs. */
  readonly drawback: string;
}

const keeps = ({ first, plan }: Baseline, reason: string): boolean =>
  [...first.plan.nodes, ...plan.nodes].some(({ blockers }) => blockers.some((each) => each.reason === reason));

const threshold = (name: `scale-down-${'gpu-' | ''}utilization-threshold`): Knob => ({
  name,
  values: ({ start, workings }) =>
    [0.65, 0.8, 0.9].filter((value) =>
      workings.disruptions.decisions.some(({ blockers }) =>
        blockers.some(
          (each) =>
            each.kind === 'Utilized' && each.setting === name && value > start.settings[name] && each.share < value,
        ),
      ),
    ),
  drawback: 'More pods are evicted, and new ones wait for a node more often.',
});

const KNOBS: readonly Knob[] = [
  threshold('scale-down-utilization-threshold'),
  threshold('scale-down-gpu-utilization-threshold'),
  {
    name: 'ignore-daemonsets-utilization',
    values: (baseline) => (keeps(baseline, 'Utilized') ? [true] : []),
    drawback: 'More pods are evicted.',
  },
  {
    name: 'skip-nodes-with-local-storage',
    values: (baseline) => (keeps(baseline, 'PodHasLocalStorage') ? [false] : []),
    drawback: 'Every evicted pod loses what is in its emptyDir and hostPath volumes.',
  },
  {
    name: 'skip-nodes-with-custom-controller-pods',
    values: (baseline) => (keeps(baseline, 'PodWithoutController') ? [false] : []),
    drawback: 'An operator that does not recreate its pods loses them.',
  },
  {
    name: 'consolidation-min-saving',
    values: ({ start: { settings } }) =>
      settings.consolidate ? [0.1, 0.05].filter((value) => value < settings['consolidation-min-saving']) : [],
    drawback: 'Pods are evicted for smaller savings.',
  },
];

function adviceOn({ name, drawback }: Omit<Knob, 'values'>, value: unknown, saving: number, effect: string): Advice {
  return {
    kind: 'Setting',
    subject: name,
    message: sentences(`With ${name} set to ${value}, ${effect}.`, drawback),
    fix: `Set ${name}: ${value} in the config file, and deploy.`,
    monthlySaving: monthlyAmount(saving),
  };
}

const effectOf = (before: Settled, after: Settled): string =>
  `the cluster settles on ${count(after.plan.nodes.length, 'node')}${after.plan.nodes.length < before.plan.nodes.length ? ` in place of ${before.plan.nodes.length}` : ' of a cheaper mix'}`;

/** The mildest of the values that save the most. */
function turn(knob: Knob, baseline: Baseline, settler: Settler): Advice[] {
  let best: Advice[] = [];
  for (const value of knob.values(baseline).filter((each) => each !== baseline.start.settings[knob.name])) {
    const after = settler.settle(withSettings(baseline.start, { [knob.name]: value } as Partial<Settings>));
    const advice = after && adviceOn(knob, value, savingOf(baseline, after), effectOf(baseline, after));
    if (advice && advice.monthlySaving > (best[0]?.monthlySaving ?? 0)) best = [advice];
  }
  return best;
}

const CONSOLIDATE = {
  name: 'consolidate',
  drawback: 'Pods are evicted for it, and while the workload keeps changing it saves less.',
} as const;

function consolidating(baseline: Baseline, settler: Settler): Advice[] {
  if (baseline.start.settings.consolidate || baseline.skipsConsolidation) return [];
  const sample = sampleOf(baseline, MOST_CONSOLIDATED);
  const isEstimate = sample !== baseline.input;
  const before = isEstimate ? settler.settle(sample) : baseline;
  const after = before && settler.settle(withSettings(before.input, { consolidate: true }));
  const saving = before ? savingOf(before, after) : 0;
  if (!before || !after || saving === 0) return [];
  if (!isEstimate) return [adviceOn(CONSOLIDATE, true, saving, effectOf(before, after))];
  const effect = `a sample of ${MOST_CONSOLIDATED} nodes settles on a cheaper mix, and the figure is scaled up from that`;
  return [{ ...adviceOn(CONSOLIDATE, true, (saving / before.hourly) * baseline.hourly, effect), isEstimate }];
}

/** The settings that would make the cluster settle at a lower cost. */
export function settingAdvice(baseline: Baseline, settler: Settler): Advised {
  const advice = [...consolidating(baseline, settler), ...KNOBS.flatMap((knob) => turn(knob, baseline, settler))];
  return { advice, notes: settler.isSpent ? ['There was not time to try every setting.'] : [] };
}
