import { LONGEST_TRACE, TRACE_GPU, type TracedPod } from '../../../shared/input/trace.ts';
import { InputError } from '../../../shared/model/errors.ts';
import type { Toleration } from '../../../shared/model/pod.ts';
import type { HistoryStore } from '../../../shared/model/ports/history.ts';
import { compareText, count, listOf } from '../../../shared/model/text.ts';
import { DAY, HOUR, type Millis } from '../../../shared/model/time.ts';
import type { PlanInput } from '../../../shared/planning/state/input.ts';
import type { Reading } from '../../../shared/simulation/meter.ts';
import { lowerBound, offersThatTake } from './bound.ts';
import { supplyOf } from './groups.ts';
import { countLosses, type Losses } from './losses.ts';
import { Replay } from './replay.ts';
import type { Workload } from './scenario.ts';

/** How long Jobs that started late or again are waited for, after the trace's own end. */
const OVERTIME = DAY;

export interface Simulated extends Reading, Losses {
  readonly hours: number;
  /** Those that start within the play. */
  readonly pods: number;
  readonly bound: number;
}

const tolerationsOf = ({ requests }: TracedPod): Toleration[] =>
  TRACE_GPU in requests ? [{ key: TRACE_GPU, operator: 'Exists', value: '', effect: '' }] : [];

/** Named by its place, as a trace's names may repeat. */
function workloadOf(pod: TracedPod, index: number): Workload {
  const { kind, start, duration, requests } = pod;
  const app = { name: `pod-${index}`, replicas: 0, requests, tolerations: tolerationsOf(pod) };
  if (kind === 'Job') return { app: { ...app, kind, runsFor: duration }, changes: [{ at: start, jobs: 1 }] };
  return {
    app,
    changes: [
      { at: start, replicas: 1 },
      { at: start + duration, replicas: 0 },
    ],
  };
}

/** Plays the trace for `duration`, or until its last pod has ended. */
export async function simulate(
  trace: readonly TracedPod[],
  input: PlanInput,
  duration: Millis | undefined,
  warn: (warning: string) => void,
  history?: HistoryStore,
): Promise<Simulated> {
  const end = duration ?? trace.reduce((last, pod) => Math.max(last, pod.start + pod.duration), 0);
  if (end > LONGEST_TRACE) throw new InputError('the play would last over a year; end it sooner, as with --for 168h');
  const supply = supplyOf(input);
  for (const warning of supply.warnings) warn(warning);
  if (supply.groups.length === 0)
    throw new InputError('the snapshot has no NodeGroup that Davit could grow, and no Pool');

  // The order of the rows says nothing, and must not change the result.
  const pods = trace
    .filter(({ start }) => duration === undefined || start < duration)
    .sort((a, b) => a.start - b.start || compareText(a.name, b.name));
  const scenario = { ...supply, workloads: pods.map(workloadOf) };
  const offersFor = offersThatTake(supply);
  const misfits = pods.filter((pod, index) => offersFor(workloadOf(pod, index).app).length === 0);
  if (misfits.length > 0) {
    warn(`no group has a node for ${count(misfits.length, 'pod')}: ${listOf(misfits.map(({ name }) => name))}`);
  }
  const endless = misfits.filter(({ kind }) => kind === 'Job').length;

  const settings = { ...input.settings, 'dry-run': false };
  const replay = new Replay(scenario, settings, { history });
  const { world } = replay;
  const [began, losses] = [world.now, countLosses(world)];
  await replay.advance(end);
  if (duration === undefined) await replay.advance(OVERTIME, () => replay.workloadsLeft() <= endless);

  const played = world.now - began;
  const bound = lowerBound(scenario, played);
  return { hours: played / HOUR, pods: pods.length, bound, ...world.meter(), ...losses };
}
