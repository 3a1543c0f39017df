import { ConflictError } from '../model/errors.ts';
import { damageFinding } from '../model/memory-faults.ts';
import type { Notice } from '../model/notice.ts';
import { ACTIONS, emptyPlan, type Finding, type Outcome, type Plan, type Role, type RunResult } from '../model/plan.ts';
import type { Settings } from '../model/settings/settings.ts';
import type { Millis } from '../model/time.ts';
import { plan as planFrom } from '../planning/plan.ts';
import { act } from './act/act.ts';
import { outcomeOf } from './act/acting.ts';
import { type Deadlines, deadlinesFor } from './deadlines.ts';
import { type Decision, decideReaping, decideScaling } from './decide.ts';
import { acquireLease, Lease, type Yielded } from './lease.ts';
import { MemoryKeeper, type RecalledMemory } from './memory-keeper.ts';
import { areServed, receiveNotices } from './notices.ts';
import { observeAll } from './observe.ts';
import type { Ports } from './ports.ts';
import type { FinishedRun } from './report/finished-run.ts';
import { type DryJournals, reportDryRun, reportLiveRun } from './report/report.ts';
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
  readonly dryJournals?: DryJournals;
}

function withDamage(plan: Plan, { damage }: RecalledMemory): Plan {
  return damage === undefined ? plan : { ...plan, findings: [...plan.findings, damageFinding(damage)] };
}

function leaveToOtherRun({ holder, superseded }: Yielded, { cluster, telemetry }: Ports): RunResult {
  const message = superseded
    ? `${holder ? `Run ${holder}` : 'Another run'} began after this one was triggered, and does its work.`
    : `Run ${holder} held the Lease until this one's time was up.`;
  const finding: Finding = { severity: superseded ? 'info' : 'warning', reason: 'LeftToOtherRun', message };
  telemetry.log({ severity: finding.severity, message, fields: { reason: finding.reason } });
  return { ...emptyPlan(cluster.now()), findings: [finding], dryRun: false, outcomes: [] };
}

async function dryRun(request: RunRequest, deadlines: Deadlines, ports: Ports): Promise<FinishedRun> {
  const { role, settings, notices } = request;
  const { recalled, snapshot, memory, now } = await observeAll(ports, deadlines.signalFor('working'));
  const { plan } = planFrom({ snapshot, memory, settings, now, role, notices });
  const finished = {
    role,
    settings,
    snapshot,
    now,
    result: { ...withDamage(plan, recalled), dryRun: true, outcomes: [] },
  };
  reportDryRun(finished, ports, request.dryJournals);
  return finished;
}

/** Two for spot, one for on-demand, and one more. */
const MOST_PLANS = 4;

/**
 * A launch that the cloud answers at once may come short. Its offerings are then backed off, and the run plans again.
 * Returns the last decision, with the growth of the earlier ones added to its plan.
 */
async function carryOut(
  decision: Decision,
  request: RunRequest,
  lease: Lease,
  deadlines: Deadlines,
  ports: Ports,
  plansLeft = MOST_PLANS - 1,
): Promise<[Decision, Outcome[]]> {
  const { recalled, snapshot, plan, memory } = decision;
  const keeper = new MemoryKeeper(recalled, ports.cluster.memory, lease.signal);
  await lease.confirm();
  await keeper.keep(memory);
  const lastStart = deadlines.endOf('starting');
  let plansAgain = false;
  const outcomes = await act(
    plan,
    { ...ports, settings: request.settings, snapshot, lease, keeper, lastStart },
    (grown) => {
      plansAgain = plansLeft > 0 && ports.clock.now() < lastStart && grown.some(({ isShort }) => isShort);
      return plansAgain;
    },
  );
  if (!plansAgain) return [decision, outcomes];
  try {
    // This plan's drains were not begun, so the next must still find the nodes that were bought for them.
    const { replacing = {} } = recalled.memory;
    const undrained = Object.entries(replacing).filter(([name]) => plan.remove.some(({ node }) => node === name));
    if (undrained.length > 0)
      await keeper.keep({
        ...keeper.memory,
        replacing: { ...Object.fromEntries(undrained), ...keeper.memory.replacing },
      });
    const next = await decideScaling(request, ports, lease.signal);
    const [last, later] = await carryOut(next, request, lease, deadlines, ports, plansLeft - 1);
    const growth = { grow: [...plan.grow, ...last.plan.grow], launch: [...plan.launch, ...last.plan.launch] };
    // A run's sizes are those from before its growth.
    const sizeOf = (name: string): number | undefined => plan.groups.find(({ group }) => group === name)?.targetSize;
    const groups = last.plan.groups.map((each) => ({ ...each, targetSize: sizeOf(each.group) ?? each.targetSize }));
    return [{ ...last, plan: { ...last.plan, ...growth, groups } }, [...outcomes, ...later]];
  } catch (error) {
    // What was launched must still be reported.
    const { action, subject, group } = outcomes.find(({ isShort }) => isShort) as Outcome;
    return [decision, [...outcomes, outcomeOf({ action, subject, group }, error)]];
  }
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
  ports: Ports,
): Promise<FinishedRun> {
  const { role, settings, byCommand } = request;
  const isIdle = ahead && ACTIONS.every((action) => ahead.plan[action].length === 0);
  const decide = role === 'scaler' ? decideScaling : decideReaping;
  const [decision, outcomes] = isIdle
    ? [ahead, await noteJoiningVms(ahead, lease, ports)]
    : await carryOut(await decide(request, ports, lease.signal, ahead?.snapshot), request, lease, deadlines, ports);

  const { recalled, snapshot, now } = decision;
  const finished = {
    role,
    settings,
    snapshot,
    now,
    byCommand,
    result: { ...withDamage(decision.plan, recalled), dryRun: false, outcomes },
  };
  await reportLiveRun(finished, ports, deadlines.signalFor('reporting'));
  return finished;
}

/** One run of the scaler or the reaper. It throws when it cannot see; a write that fails is among its outcomes. */
export async function run(given: RunRequest, ports: Ports): Promise<RunResult> {
  const { clock, telemetry } = ports;
  const startedAt = clock.now();
  const deadlines = deadlinesFor(given.timeLimit, clock);
  const conclude = (finished: FinishedRun): RunResult => {
    telemetry.log(summaryLine(finished, clock.now() - startedAt));
    return finished.result;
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
  if (settings['dry-run']) return conclude(await dryRun(request, deadlines, ports));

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
    await liveRun(request, ahead, lease, deadlines, ports).finally(() =>
      lease.release(deadlines.signalFor('releasing')),
    ),
  );
}
