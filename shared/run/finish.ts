import type { RecordedPlan } from '../model/history.ts';
import { damageFinding } from '../model/memory-faults.ts';
import type { Notice } from '../model/notice.ts';
import { type CarriedOut, planOfRun } from './carry-out.ts';
import type { Decision } from './decide.ts';
import type { FinishedRun } from './report/finished-run.ts';

export type Finishing = Pick<FinishedRun, 'runId' | 'role' | 'settings' | 'byCommand'> & {
  readonly notices?: readonly Notice[];
};

export function finish(request: Finishing, { decisions, outcomes }: CarriedOut): FinishedRun {
  const { runId, role, settings, byCommand, notices } = request;
  const recorded = ({ snapshot, recalled, now, plan }: Decision): RecordedPlan => ({
    snapshot,
    memory: recalled.memory,
    now,
    notices,
    plan,
  });
  const [first, ...later] = decisions;
  const { snapshot, now, recalled, pendingMayLag } = later.at(-1) ?? first;
  const plan = planOfRun(decisions);
  const findings = recalled.damage === undefined ? plan.findings : [...plan.findings, damageFinding(recalled.damage)];
  const result = { ...plan, findings, dryRun: settings['dry-run'], outcomes };
  return {
    runId,
    role,
    settings,
    snapshot,
    now,
    byCommand,
    pendingMayLag,
    result,
    plans: [recorded(first), ...later.map(recorded)],
  };
}
