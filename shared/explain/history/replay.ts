import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../model/errors.ts';
import type { RunRecord, RunSummary } from '../../model/history.ts';
import { ACTIONS, emptyPlan, type Plan } from '../../model/plan.ts';
import { listOf } from '../../model/text.ts';
import { VERSION } from '../../model/version.ts';
import { plan } from '../../planning/plan.ts';
import { isLeaving } from '../../planning/state/health.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { changeLines } from '../terminal/changes.ts';
import { viewOf } from '../terminal/view.ts';
import { type Scenario, type WhatIf, whatIf } from '../what-if/what-if.ts';
import { recordedInput, recordedSettings } from './recorded.ts';

export interface ChangedVerdict {
  readonly subjects: readonly string[];
  /** Absent where that plan has no verdict on them. */
  readonly recorded?: string;
  readonly replayed?: string;
  readonly message?: string;
}

/** How a plan that was made again compares with the recorded one. */
export interface Replay extends Pick<RunSummary, 'runId' | 'at' | 'role' | 'dryRun' | 'davitVersion'> {
  /** Whether the printed plan equals the recorded one in every field. */
  readonly same: boolean;
  /** The same for the plan without any flag. */
  readonly reproduced: boolean;
  /** Changes that only the recorded plan has. */
  readonly dropped: readonly string[];
  /** Changes that only the printed plan has. */
  readonly added: readonly string[];
  readonly verdicts: readonly ChangedVerdict[];
  /** The fields of the plan that differ. */
  readonly fields: readonly string[];
  readonly notes: readonly string[];
}

export interface Replayed {
  /** As many as the run made, or the first alone under a scenario. */
  readonly plans: readonly Plan[];
  readonly whatIf?: WhatIf;
  readonly replay: Replay;
}

/** Over all of `made`. A recorded plan has been JSON, which has no undefined field. */
function differingFields(recorded: readonly Plan[], made: readonly Plan[]): string[] {
  const fields = made.flatMap((each, index) => {
    const [before, after]: Record<string, unknown>[] = [{ ...recorded[index] }, JSON.parse(JSON.stringify(each))];
    return Object.keys({ ...before, ...after }).filter((field) => !isDeepStrictEqual(before?.[field], after?.[field]));
  });
  return [...new Set(fields)];
}

function stepsOf(whole: Plan): string[] {
  const [blank, view] = [emptyPlan(0), viewOf(whole.now, {})];
  const singles = ACTIONS.flatMap((action) => whole[action].map((step) => ({ ...blank, [action]: [step] })));
  return singles.flatMap((single) => changeLines(single, view).map(({ text }) => text));
}

function verdictsIn({ pods, nodes, instances }: Plan): Map<string, { reason: string; message: string }> {
  const ofPods = pods.flatMap(({ pods: ids, reason, message, groups: [first] }) => {
    const said = first
      ? { reason: `${reason} (${first.group}: ${first.reason})`, message: first.message }
      : { reason, message };
    return ids.map((id) => [`pod/${id}`, said] as const);
  });
  return new Map([
    ...ofPods,
    ...nodes.map((verdict) => [`node/${verdict.node}`, verdict] as const),
    ...instances.map((verdict) => [`vm/${verdict.providerID}`, verdict] as const),
  ]);
}

function changedVerdicts(recorded: Plan, replayed: Plan): ChangedVerdict[] {
  const [before, after] = [verdictsIn(recorded), verdictsIn(replayed)];
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (subject) => before.get(subject)?.reason !== after.get(subject)?.reason,
  );
  const changeOf = (subject: string): Omit<ChangedVerdict, 'subjects'> => ({
    recorded: before.get(subject)?.reason,
    replayed: after.get(subject)?.reason,
    message: after.get(subject)?.message,
  });
  const alike = Map.groupBy(changed, (subject) => JSON.stringify(changeOf(subject)));
  return [...alike.values()].map((subjects) => ({ subjects, ...changeOf(subjects[0] ?? '') }));
}

function compare(recorded: readonly Plan[], made: readonly Plan[]): Pick<Replay, 'dropped' | 'added' | 'verdicts'> {
  const [before, after] = [new Set(recorded.flatMap(stepsOf)), new Set(made.flatMap(stepsOf))];
  return {
    dropped: [...before].filter((step) => !after.has(step)),
    added: [...after].filter((step) => !before.has(step)),
    verdicts: made.flatMap((each, index) => changedVerdicts(recorded[index] ?? each, each)),
  };
}

/** What a run reads depends on these, and a record holds only what was read. */
const SHAPE_THE_VIEW = [
  'node-group-auto-discovery',
  'pools',
  'choose-zones',
  'surge-before-eviction',
  'enable-provisioning-requests',
] as const;

/** What one run's view cannot say about a scenario. */
function limitsOf(record: RunRecord, { additions, tried }: Scenario): string[] {
  const { summary, plans } = record;
  const { settings } = recordedInput(record, plans[0]);
  const unseen = SHAPE_THE_VIEW.filter((name) => tried && !isDeepStrictEqual(tried.settings[name], settings[name]));
  const [{ snapshot }] = plans;
  const leaving = snapshot.nodes.filter(isLeaving);
  const names = leaving.map(({ name }) => name);
  return [
    unseen.length > 0 &&
      `A run reads other things under ${listOf(unseen)}, and the record holds only what this one read, so the plan may not show the effect. \`davit plan\` with the same flags shows it for the present.`,
    plans.length > 1 &&
      `The run planned ${plans.length} times. Only its first plan is tried, as the others follow from what the cloud answered to it.`,
    summary.role === 'reaper' && 'This was a run of the reaper, which neither scales up nor scales down.',
    summary.role === 'scaler' &&
      snapshot.workloads === 'NotRead' &&
      'This run did not read the running pods, so it cannot tell which nodes these settings would scale down.',
    tried &&
      names.length > 0 &&
      `An earlier run had begun to remove ${listOf(names)}. To see whether a setting would have prevented that, replay the run of the first ScaleDown in \`davit history node/${names[0]}\`.`,
    tried &&
      summary.role === 'scaler' &&
      'Earlier runs are not played again: unneeded marks, back-offs and other timers stand as this run found them.',
    additions && 'A record holds no PriorityClass or RuntimeClass, so put those that the new pods name into the files.',
  ].filter((note) => typeof note === 'string');
}

function tryOn(input: PlanInput, scenario: Scenario, runId: string): { plan: Plan; whatIf: WhatIf } {
  const { additions, withoutNodes, withoutZones } = scenario;
  if (input.snapshot.workloads !== 'NotRead' || !(additions ?? withoutNodes ?? withoutZones))
    return whatIf(input, scenario);
  throw new InputError(
    `run ${runId} did not read the running pods, which --add, --without-node and --without-zone need; replay a run of the scaler that had pending pods or judged a node`,
  );
}

/** `changed` may alter the first plan's input for a scenario, as a driver would have under its settings. */
export function replay(record: RunRecord, scenario?: Scenario, changed = (input: PlanInput) => input): Replayed {
  const { runId, at, role, dryRun, davitVersion } = record.summary;
  const recorded = record.plans.map((each) => each.plan);
  const again = record.plans.map((each) => plan(recordedInput(record, each)).plan);
  const reproduced = differingFields(recorded, again).length === 0;
  const tried = scenario && tryOn(changed(recordedInput(record, record.plans[0])), scenario, runId);
  const plans = tried ? [tried.plan] : again;
  const { unknown } = recordedSettings(record);
  const notes = [
    davitVersion !== VERSION && `Davit ${davitVersion} recorded this run, and this is Davit ${VERSION}.`,
    unknown.length > 0 && `Settings unknown to this version were left out: ${listOf(unknown)}.`,
    tried && !reproduced && 'Even without the flags the plan differs from the recorded one, so not all is their doing.',
    !tried && plans.length > 1 && `The run planned ${plans.length} times, as launches came short. Each was made again.`,
    ...(scenario ? limitsOf(record, scenario) : []),
  ].filter((note) => typeof note === 'string');
  const fields = differingFields(recorded, plans);
  const same = fields.length === 0;
  const differences = compare(recorded.slice(0, plans.length), plans);
  return {
    plans,
    whatIf: tried?.whatIf,
    replay: { runId, at, role, dryRun, davitVersion, same, reproduced, ...differences, fields, notes },
  };
}
