import { sealTrial, trialKey } from '../history/trial.ts';
import type { Millis } from '../model/time.ts';
import { plan } from '../planning/plan.ts';
import { type Finishing, finish } from './finish.ts';
import { compare } from './history/differences.ts';
import { Outbox } from './history/outbox.ts';
import { asIfLive, readersFor, recallTrial, trialMemory, withoutOthersDrains } from './history/trial.ts';
import { observeAll } from './observe.ts';
import type { Ports } from './ports.ts';
import { type DryStatus, orWarn, type Report, reportDryRun } from './report/report.ts';

/** Observes, plans and logs. With a history it is a trial, which keeps its memory there. */
export async function dryRun(
  request: Finishing & { readonly dryStatus?: DryStatus },
  took: () => Millis,
  ports: Ports,
  signal: AbortSignal,
): Promise<Report> {
  const { role, settings, notices, dryStatus } = request;
  const outbox = ports.history && Outbox.of(ports.history);
  const trial = outbox && (await recallTrial(role, outbox, ports));
  const look = trial
    ? asIfLive(await observeAll(readersFor(trial, ports), signal), trial)
    : await observeAll(ports, signal);
  const { recalled, snapshot, memory, now } = look;
  const input = { snapshot, memory, settings, now, role, notices };
  const decision = { recalled, snapshot, now, ...plan(input) };
  const finished = finish(request, { decisions: [decision], outcomes: [] });

  if (!trial) {
    const report = reportDryRun(finished, dryStatus?.get(role) ?? {}, took(), { ...ports, history: undefined });
    dryStatus?.set(role, report.status);
    // The trial's counters are in the store that is down, and others must not stand in for them.
    return outbox ? { run: report.run } : report;
  }
  const comparison =
    role === 'scaler'
      ? orWarn('compare with the other autoscaler', ports.telemetry, () => compare(input, decision.plan, trial))
      : undefined;
  const { differences, nodes = {}, groups = {} } = comparison ?? {};
  const result = withoutOthersDrains(finished.result, snapshot);
  const report = reportDryRun({ ...finished, result, differences }, trial.status, took(), ports);
  const next = { at: now, memory: trialMemory(decision.memory), status: report.status, nodes, groups };
  outbox.add(trialKey(role), sealTrial(next));
  return report;
}
