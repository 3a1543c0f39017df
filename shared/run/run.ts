import { ConflictError } from '../model/errors.ts';
import type { Notice } from '../model/notice.ts';
import { ACTIONS, emptyPlan, type Finding, type Outcome, type Role, type RunResult } from '../model/plan.ts';
import type { Settings } from '../model/settings/settings.ts';
import type { Millis } from '../model/time.ts';
import { type CarriedOut, carryOut } from './carry-out.ts';
import { type Deadlines, deadlinesFor } from './deadlines.ts';
import { type Decision, decideReaping, decideScaling } from './decide.ts';
import { dryRun } from './dry-run.ts';
import { finish } from './finish.ts';
import { acquireLease, Lease, type Yielded } from './lease.ts';
import { MemoryKeeper } from './memory-keeper.ts';
import { type EvictionAttempt, notingEvictions } from './metrics/evictions.ts';
import { areServed, receiveNotices } from './notices.ts';
import type { Ports } from './ports.ts';
import { publish } from './report/publish.ts';
import { type DryStatus, type Report, reportLiveRun } from './report/report.ts';
import { summaryLine } from './report/summary.ts';

export interface RunRequest {
  readonly role: Role;
  readonly settings: Settings;
  readonly runId: string;
  /** When the platform would kill the run, from now. */
  readonly timeLimit: Millis;
  readonly notices?: readonly Notice[];
  /** The watcher has just seen a pod that cannot be scheduled. */
  readonly woken?: boolean;
  /** Started by `davit scale` or `davit reap`, and not by a deployment. */
  readonly byCommand?: boolean;
  /** A person asked a deployment for this dry run. */
  readonly byHand?: boolean;
  readonly dryStatus?: DryStatus;
}

function leaveToOtherRun({ holder, superseded }: Yielded, { cluster, telemetry }: Ports): RunResult {
  const message = superseded
    ? `${holder ? `Run ${holder}` : 'Another run'} began after this one was triggered, and does its work.`
    : `Run ${holder} held the Lease until this one's time was up.`;
  const finding: Finding = { severity: superseded ? 'info' : 'warning', reason: 'LeftToOtherRun', message };
  telemetry.log({ severity: finding.severity, message, fields: { reason: finding.reason } });
  return { ...emptyPlan(cluster.now()), findings: [finding], dryRun: false, outcomes: [] };
}

/** A run that stored its memory since this one looked has noted the same VMs, so a conflict loses nothing. */
async function noteJoiningVms(
  { recalled, memory }: Decision,
  { signal }: Lease,
  { cluster }: Ports,
): Promise<Outcome[]> {
  await new MemoryKeeper(recalled, cluster.memory, signal).keep(memory).catch((error: Error) => {
    if (!(error.cause instanceof ConflictError)) throw error;
  });
  return [];
}

/** `ahead` is what the reaper planned before it took the Lease. Before it acts it reads all but the pods again. */
async function liveRun(
  request: RunRequest,
  ahead: Decision | undefined,
  lease: Lease,
  deadlines: Deadlines,
  took: () => Millis,
  ports: Ports,
): Promise<Report> {
  const isIdle = ahead && ACTIONS.every((action) => ahead.plan[action].length === 0);
  const decide = request.role === 'scaler' ? decideScaling : decideReaping;
  const evictions: EvictionAttempt[] = [];
  const acting = notingEvictions(ports, evictions);
  const done: CarriedOut = isIdle
    ? { decisions: [ahead], outcomes: await noteJoiningVms(ahead, lease, ports) }
    : await carryOut(await decide(request, ports, lease.signal, ahead?.snapshot), request, lease, deadlines, acting);
  return reportLiveRun({ ...finish(request, done), evictions }, took(), ports, deadlines.signalFor('reporting'));
}

/** One run of the scaler or the reaper. It throws when it cannot see; a write that fails is among its outcomes. */
export async function run(given: RunRequest, allPorts: Ports): Promise<RunResult> {
  // A dry run by hand writes nothing at all.
  const isSilent = given.settings['dry-run'] && (given.byHand || given.byCommand);
  const ports = isSilent ? { ...allPorts, history: undefined, metrics: undefined } : allPorts;
  const { clock, telemetry } = ports;
  const startedAt = clock.now();
  const took = (): Millis => clock.now() - startedAt;
  const deadlines = deadlinesFor(given.timeLimit, clock);
  const conclude = async (report: Report): Promise<RunResult> => {
    const lastLine = summaryLine(report.run, took());
    await publish(report, deadlines.endOf('releasing'), ports);
    telemetry.log(lastLine);
    return report.run.result;
  };

  const { notices = [], settings } = given;
  const hasNotices = notices.length > 0 && settings['drain-on-interruption'];
  const { due, carried } = hasNotices
    ? await receiveNotices(notices, settings, ports, deadlines.signalFor('working'))
    : { due: [], carried: [] };
  if (hasNotices && due.length + carried.length === 0) {
    telemetry.log({ severity: 'debug', message: 'No run is needed: the event names no node that is about to go.' });
    return { ...emptyPlan(ports.cluster.now()), dryRun: settings['dry-run'], outcomes: [] };
  }
  const request = { ...given, notices: carried };
  if (settings['dry-run']) return conclude(await dryRun(request, took, ports, deadlines.signalFor('working')));

  // Pending pods wait while the reaper holds the Lease, so it does its reading first.
  const ahead =
    request.role === 'reaper' ? await decideReaping(request, ports, deadlines.signalFor('working')) : undefined;
  const patience = deadlines.endOf('waiting') - clock.now();
  const signal = deadlines.signalFor('working');
  const isDone = due.length > 0 ? () => areServed(due, ports, signal) : undefined;
  const lease = await acquireLease(
    { kind: request.role, runId: request.runId, patience, irreplaceable: carried.length > 0, isDone },
    ports,
    signal,
  );
  if (!(lease instanceof Lease)) return leaveToOtherRun(lease, ports);
  return conclude(
    await liveRun(request, ahead, lease, deadlines, took, ports).finally(() =>
      lease.release(deadlines.signalFor('releasing')),
    ),
  );
}
