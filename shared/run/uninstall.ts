import type { Plan, RunResult } from '../model/plan.ts';
import { planUninstall } from '../planning/uninstall.ts';
import { runByCommand } from './by-command.ts';
import { deadlinesFor } from './deadlines.ts';
import { forgetNotices } from './notices.ts';
import { type Observation, observe } from './observe.ts';
import type { Ports } from './ports.ts';
import type { RunRequest } from './run.ts';

export interface Uninstalled extends RunResult {
  /** Davit's ConfigMaps and Lease are gone. They stay while anything that they record is unfinished. */
  readonly forgotten: boolean;
}

export async function uninstall(
  { settings, runId, timeLimit }: Omit<RunRequest, 'role'>,
  ports: Ports,
): Promise<Uninstalled> {
  const deadlines = deadlinesFor(timeLimit, ports.clock);
  if (settings['dry-run']) {
    const plan = planUninstall({ ...(await observe(ports, () => true, deadlines.signalFor('working'))), settings });
    return { ...plan, dryRun: true, outcomes: [], forgotten: false };
  }

  const decide = (observation: Observation): { plan: Plan } => ({ plan: planUninstall({ ...observation, settings }) });
  const ran = await runByCommand({ kind: 'uninstall', runId, timeLimit, settings, depth: () => true, decide }, ports);
  if ('holder' in ran) throw new Error(`Run ${ran.holder} holds the Lease. Remove the deployed functions first.`);
  await forgetNotices(ports, deadlines.signalFor('reporting'));
  const result = { ...ran.decision.plan, dryRun: false, outcomes: ran.outcomes };
  const forgotten =
    result.findings.every(({ severity }) => severity !== 'error') &&
    result.outcomes.every(({ status }) => status === 'Done');
  if (forgotten) await ports.cluster.forgetAll(deadlines.signalFor('releasing'));
  return { ...result, forgotten };
}
