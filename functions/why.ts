import { type Moment, parseMoment } from '../shared/explain/history/moment.ts';
import { explain } from '../shared/explain/why/explain.ts';
import type { Explanation, SettingsOrigin } from '../shared/explain/why/explanation.ts';
import { parseSubject, type Subject, UnknownSubject } from '../shared/explain/why/subject.ts';
import { placedPodsOf } from '../shared/explain/why/then.ts';
import { Archive } from '../shared/history/archive.ts';
import { describeError, InputError } from '../shared/model/errors.ts';
import type { HistoryStore } from '../shared/model/ports/history.ts';
import type { Settings } from '../shared/model/settings/settings.ts';
import { withFullStop } from '../shared/model/text.ts';
import { CLOCK_SKEW, formatInstant, type Instant, SECOND } from '../shared/model/time.ts';
import type { PlanInput } from '../shared/planning/state/input.ts';
import type { Connection } from '../shared/run/invocation.ts';
import { observeAll } from '../shared/run/observe.ts';
import { answerAt, answerForGone, describeSearch, withCaveat, withSpells } from './past/answers.ts';
import { Lookback } from './past/lookback.ts';

/** How long an answer about the present waits for the history. */
const PATIENCE = 5 * SECOND;

export interface Present {
  readonly input: PlanInput;
  readonly origin: SettingsOrigin;
  readonly status?: Readonly<Record<string, string>>;
}

/** Trouble with the store must not cost the answer. */
async function withPast(
  explanation: Explanation,
  { snapshot, now }: PlanInput,
  archive: Archive,
  signal: AbortSignal,
): Promise<Explanation> {
  const pods = placedPodsOf(explanation, snapshot);
  if (pods.length === 0) return explanation;
  const soon = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]);
  try {
    return await withSpells(explanation, pods, { archive, until: now + CLOCK_SKEW }, soon);
  } catch (error) {
    return withCaveat(
      explanation,
      `The history could not be read, so no earlier wait is told: ${describeError(error)}`,
    );
  }
}

/** Where to look without a history. */
function traces({ kind, name }: Subject): string {
  const object = name.slice(name.lastIndexOf('/') + 1);
  const events = `\`kubectl get events -A --field-selector involvedObject.name=${object}\` has Davit’s Events on it for an hour or so, and `;
  return `If it is gone, ${kind === 'node' || kind === 'pod' ? events : ''}the scaler’s log tells what became of it. With the setting history, \`davit why\` would.`;
}

/** The answer for now. The history adds how long a running pod had waited, and answers for a subject that is gone. */
export async function answerNow(
  subject: Subject,
  { input, origin, status }: Present,
  archive: Archive | undefined,
  signal: AbortSignal,
): Promise<Explanation> {
  try {
    const explanation = explain(subject, input, origin, status);
    return archive ? await withPast(explanation, input, archive, signal) : explanation;
  } catch (error) {
    if (!(error instanceof UnknownSubject)) throw error;
    const unknown = withFullStop(error.message);
    if (!archive) throw new InputError(`${unknown} ${traces(subject)}`);
    const { explanation, reached } = await Lookback.from(archive, input.now + CLOCK_SKEW, signal)
      .then((lookback) => answerForGone(subject, lookback))
      .catch((cause) => {
        throw cause instanceof InputError ? cause : new Error(`${unknown} The history could not be read`, { cause });
      });
    if (explanation) return explanation;
    throw new InputError(`${unknown} It is not in the history either (${describeSearch(reached)}).`);
  }
}

export function pastMoment(written: string, now: Instant, name: string): Moment {
  const moment = parseMoment(written, now, name);
  if (moment.first > now + CLOCK_SKEW)
    throw new InputError(`${name}: ${formatInstant(moment.first)} is still to come. ${moment.reading ?? ''}`.trim());
  return { ...moment, last: Math.min(moment.last, now + CLOCK_SKEW) };
}

/** `davit why` as a deployed function answers it. */
export async function answerWhy(
  { why, at }: { why: string; at?: string },
  { settings, history, connect }: { settings: Settings; history?: HistoryStore; connect(): Promise<Connection> },
  signal: AbortSignal,
): Promise<Explanation> {
  const subject = parseSubject(why);
  const archive = history && new Archive(history);
  if (at !== undefined) {
    if (!archive) throw new InputError('at: needs the setting history, and this function records nothing');
    return answerAt(subject, pastMoment(at, Date.now(), 'at'), { archive, place: settings.history ?? '' }, signal);
  }
  const connection = await connect();
  const { snapshot, memory, now } = await observeAll(connection, signal);
  const status = (await connection.cluster.status.read(signal))?.value ?? {};
  const origin = { source: 'Function', message: 'Settings: this function’s own.' } as const;
  return answerNow(subject, { input: { snapshot, memory, now, settings }, origin, status }, archive, signal);
}
