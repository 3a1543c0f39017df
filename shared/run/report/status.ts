import { dump } from 'js-yaml';
import * as z from 'zod';
import { writeSettings } from '../../model/settings/settings.ts';
import { VERSION } from '../../model/version.ts';
import { SPELLS_KEY } from '../closings/spell-store.ts';
import { type Condition, clusterStatus } from './cluster-status.ts';
import type { FinishedRun, StatusData } from './finished-run.ts';
import { readStoredMap } from './stored.ts';

/** A condition's status, and when that last changed. */
const transition = z.tuple([z.string(), z.string()]);

const toYaml = (value: object): string => dump(value, { skipInvalid: true, noRefs: true });

/** `why` and `doctor` judge the deployment by this, so a run from someone's machine never replaces a deployment's. */
function runRecord(run: FinishedRun, earlier: Readonly<Record<string, string>>): Record<string, string> {
  const { role, result, settings, byCommand } = run;
  if (byCommand && earlier[`${role}-ran-by`] === 'deployment') return {};
  return {
    [`${role}-ran-at`]: result.now,
    [`${role}-ran-by`]: byCommand ? 'command' : 'deployment',
    ...(role === 'scaler' && { version: VERSION, settings: toYaml(writeSettings(settings)) }),
  };
}

/** The API server refuses a ConfigMap of more than 1 MiB. */
const MOST_BYTES = 1_000_000;
/** Least missed first. Without the first two, more runs are recorded; without the last, some waits get no closing record. */
const DISPENSABLE = ['reaper-recorded', 'scaler-recorded', SPELLS_KEY];

/** Each part has its own bound, but a large cluster in trouble can reach several at once. */
export function fitted(data: StatusData): StatusData {
  const kept = { ...data };
  for (const key of DISPENSABLE)
    if (Buffer.byteLength(Object.entries(kept).flat().join('')) > MOST_BYTES) delete kept[key];
  return kept;
}

/** The status ConfigMap's data after this run. */
export function statusData(run: FinishedRun, earlier: Readonly<Record<string, string>>): Record<string, string> {
  const { role, result } = run;
  const data = { ...earlier, ...runRecord(run, earlier) };
  if (role === 'reaper') return data;
  const before = readStoredMap(earlier.transitions, transition);
  const transitions: typeof before = {};
  const condition: Condition = (path, status) => {
    const [earlierStatus, since] = before[path] ?? [];
    const lastTransitionTime = earlierStatus === status && since ? since : result.now;
    transitions[path] = [status, lastTransitionTime];
    return { status, lastProbeTime: result.now, lastTransitionTime };
  };
  const status = toYaml(clusterStatus(run, condition));
  return { ...data, status, transitions: JSON.stringify(transitions) };
}
