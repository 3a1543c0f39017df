import { describeError, InputError } from '../model/errors.ts';
import type { Notice } from '../model/notice.ts';
import { hasFailed, type Role, type RunResult } from '../model/plan.ts';
import type { Clock } from '../model/ports/clock.ts';
import type { Notifier } from '../model/ports/notifier.ts';
import type { Metrics, Telemetry } from '../model/ports/telemetry.ts';
import type { Wake } from '../model/ports/wake.ts';
import type { Watching } from '../model/ports/watching.ts';
import type { Settings } from '../model/settings/settings.ts';
import { harmless } from '../model/text.ts';
import { type Instant, type Millis, SECOND } from '../model/time.ts';
import type { FunctionName, Trigger } from '../model/trigger.ts';
import { deadlinesFor } from './deadlines.ts';
import { abortedRunSample } from './metrics/aborted-run.ts';
import type { Ports } from './ports.ts';
import { harmlessLog } from './report/harmless-log.ts';
import { REPEAT_AFTER } from './report/journal.ts';
import { notificationText } from './report/notifications.ts';
import type { DryStatus } from './report/report.ts';
import { failureSentence } from './report/sentences.ts';
import { type Question, questionIn, readRequest } from './request.ts';
import type { run } from './run.ts';
import { Watcher } from './watch.ts';

const NOTIFICATION_TIME = 2 * SECOND;

export interface Invocation {
  readonly event: unknown;
  readonly runId: string;
  readonly timeLimit: Millis;
  readonly telemetry: Telemetry;
  /** Ends a watcher's tick early. Scaler and reaper always finish. */
  readonly stop?: AbortSignal;
}

export interface Connection {
  readonly cluster: Ports['cluster'] & Watching;
  readonly cloud: Ports['cloud'];
}

/** What a platform gives the three functions. Each part is asked for when an invocation needs it, and may throw. */
export interface Deployment {
  readonly clock: Clock;
  /** Handed in, so that a watcher need not load the planner. */
  readonly run: typeof run;
  triggerOf(event: unknown): Trigger;
  settings(): Settings;
  connect(signal: AbortSignal): Promise<Connection>;
  wake(): Wake;
  notifier(): Notifier | undefined;
  history?(): Ports['history'];
  metrics?(): Ports['metrics'];
  /** Reads, and never writes. Absent where nobody can send an event. */
  answer?(question: Question, role: Role, signal: AbortSignal): Promise<object>;
}

export type Functions = Record<FunctionName, (invocation: Invocation) => Promise<object>>;

interface Call extends Omit<Invocation, 'event'> {
  readonly settings: Settings;
  readonly notices?: readonly Notice[];
  readonly woken?: boolean;
  readonly byHand?: boolean;
}

/** The run's last log line has already said so. */
class FailedSteps extends Error {
  override readonly name = 'FailedSteps';

  constructor({ outcomes }: RunResult) {
    const failed = outcomes.filter(({ status }) => status === 'Failed');
    super(failed.map(failureSentence).join(' '));
  }
}

/** The platform logs what a function throws, with its causes. */
function harmlessError(error: unknown): unknown {
  const text = describeError(error);
  if (harmless(text) === text) return error;
  return new (error instanceof InputError ? InputError : Error)(harmless(text));
}

function withFields(telemetry: Telemetry, fields: Readonly<Record<string, unknown>>): Telemetry {
  return { log: (line) => telemetry.log({ ...line, fields: { ...fields, ...line.fields } }) };
}

/** Adds to the metrics of a run's last line, whether the run succeeds or fails. */
function withMetrics(telemetry: Telemetry, metrics: Metrics): Telemetry {
  return { log: (line) => telemetry.log(line.metrics ? { ...line, metrics: { ...metrics, ...line.metrics } } : line) };
}

/** A subscription can outlive the setting. */
const heeded = (trigger: Trigger, settings: Settings): Trigger =>
  trigger.kind === 'Look' && trigger.notices && !settings['drain-on-interruption']
    ? { kind: 'Ignore', why: 'It is a notice, and drain-on-interruption is off.' }
    : trigger;

/** The one wrapper around all handlers, on every cloud. What it holds lasts as long as the function stays warm. */
export function functionsOf(deployment: Deployment): Functions {
  const { clock } = deployment;
  const watcher = new Watcher();
  const dryStatus: DryStatus = new Map();
  let failureToldAt: Instant = Number.NEGATIVE_INFINITY;

  async function connect(timeLimit: Millis): Promise<Connection & { timeLeft: Millis }> {
    const startedAt = clock.now();
    const connection = await deployment.connect(deadlinesFor(timeLimit, clock).signalFor('working'));
    return { ...connection, timeLeft: timeLimit - (clock.now() - startedAt) };
  }

  async function scaleOrReap(
    role: Role,
    { settings, runId, timeLimit, telemetry, notices, woken, byHand }: Call,
  ): Promise<RunResult> {
    const { timeLeft, ...connection } = await connect(timeLimit);
    const ports = {
      ...connection,
      clock,
      telemetry,
      notifier: deployment.notifier(),
      history: deployment.history?.(),
      metrics: deployment.metrics?.(),
    };
    const result = await deployment.run(
      { role, settings, runId, timeLimit: timeLeft, dryStatus, notices, woken, byHand },
      ports,
    );
    if (hasFailed(result)) throw new FailedSteps(result);
    return result;
  }

  async function watch({ settings, timeLimit, telemetry, stop }: Call): Promise<object> {
    if (settings['dry-run']) {
      telemetry.log({
        severity: 'info',
        message: 'Watcher run: dry run, so the scaler is left to its schedule.',
        metrics: { RunSucceeded: 1 },
      });
      return { newPods: 0, wakeUps: 0 };
    }
    const { cluster, timeLeft } = await connect(timeLimit);
    return watcher.tick(timeLeft, { cluster, wake: deployment.wake(), clock, telemetry }, stop);
  }

  async function answer(name: FunctionName, question: Question, timeLimit: Millis): Promise<object> {
    // The watcher has too little memory to read a whole cluster.
    if (name === 'watcher' || !deployment.answer) throw new InputError('Put the question to the deployed scaler.');
    return deployment.answer(question, name, deadlinesFor(timeLimit, clock).signalFor('working'));
  }

  async function tellOfFailure(message: string, settings: Settings): Promise<void> {
    if (settings['dry-run'] || clock.now() - failureToldAt < REPEAT_AFTER) return;
    failureToldAt = clock.now();
    // The failure itself is logged and fails the invocation, whether or not this gets through.
    await deployment
      .notifier()
      ?.notify(notificationText(settings.cluster, [message]), clock.timeout(NOTIFICATION_TIME))
      .catch(() => undefined);
  }

  async function pushFailure(name: FunctionName, { settings, byHand, telemetry }: Call): Promise<void> {
    if (name === 'watcher' || (settings['dry-run'] && byHand)) return;
    const at = Math.floor(clock.now());
    await deployment
      .metrics?.()
      ?.push([abortedRunSample(name, settings['dry-run'], at)], at, clock.timeout(NOTIFICATION_TIME))
      .catch((error: unknown) =>
        telemetry.log({ severity: 'warning', message: `Could not push the metrics: ${describeError(error)}` }),
      );
  }

  async function invoke(name: FunctionName, { event, ...invocation }: Invocation): Promise<object> {
    let telemetry = withFields(harmlessLog(invocation.telemetry), { runId: invocation.runId, function: name });
    let call: Call | undefined;
    let question: Question | undefined;
    try {
      const deployed = deployment.settings();
      telemetry = withFields(telemetry, { cluster: deployed.cluster });
      if (name === 'scaler') telemetry = withMetrics(telemetry, { DryRun: Number(deployed['dry-run']) });
      const trigger = heeded(deployment.triggerOf(event), deployed);
      if (trigger.kind === 'Ignore') {
        telemetry.log({ severity: 'debug', message: `Ignored an event: ${trigger.why}` });
        return { ignored: trigger.why };
      }
      const request = trigger.kind === 'Request' ? readRequest(trigger.body) : {};
      question = questionIn(request);
      if (question) return await answer(name, question, invocation.timeLimit);
      // An event can turn a dry run on, and never off: going live takes a deployment.
      const settings = request.dryRun ? { ...deployed, 'dry-run': true } : deployed;
      call = {
        ...invocation,
        telemetry,
        settings,
        byHand: trigger.kind === 'Request',
        ...(trigger.kind === 'Look' && { notices: trigger.notices, woken: trigger.woken }),
      };
      return await (name === 'watcher' ? watch(call) : scaleOrReap(name, call));
    } catch (error) {
      // A question is no run: a misspelt pod must not sound the alarm.
      if (error instanceof FailedSteps || question) throw harmlessError(error);
      const message = `The ${name} run failed: ${describeError(error)}`;
      telemetry.log({ severity: 'error', message, metrics: { RunSucceeded: 0 } });
      if (call) await Promise.all([tellOfFailure(message, call.settings), pushFailure(name, call)]);
      throw harmlessError(error);
    }
  }

  return {
    scaler: (invocation) => invoke('scaler', invocation),
    reaper: (invocation) => invoke('reaper', invocation),
    watcher: (invocation) => invoke('watcher', invocation),
  };
}
