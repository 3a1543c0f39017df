import { describeError, RefusedError } from '../../model/errors.ts';
import { codeOf } from './errors.ts';
import { codedFailure } from './failures.ts';
import { sendAll } from './sending.ts';
import { asLaunchFailure } from './writes.ts';

/** Sends a call that launches VMs and answers with them. */
export async function sendOrder<Answer>(
  what: string,
  call: () => Promise<Answer>,
  signal: AbortSignal,
): Promise<Answer> {
  const answers: Answer[] = [];
  await sendAll(what, [async () => answers.push(await call())], signal).catch((error: unknown) => {
    const cause = error instanceof RefusedError ? error.cause : undefined;
    asLaunchFailure(error, codedFailure(codeOf(cause), describeError(cause)).reason);
  });
  return answers[0] as Answer;
}
