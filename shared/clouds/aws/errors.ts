import * as z from 'zod';
import { isRejection } from '../common/failures.ts';

const failedCall = z.object({ $response: z.object({ statusCode: z.number() }) });

/** Undefined when no reply came. */
const statusOf = (error: unknown): number | undefined => failedCall.safeParse(error).data?.$response.statusCode;

export const codeOf = (error: unknown): string => (error instanceof Error ? error.name : '');

/** AWS turned the call away for now, over a rate limit or another change to the group. The latter is an HTTP 500. */
export const wasBusy = (error: unknown): boolean =>
  /Throttl|RequestLimitExceeded|TooManyRequests|ResourceContention/.test(codeOf(error));

/** AWS has taken an earlier call with this token, and does not say what became of it. */
const repeatsToken = (error: unknown): boolean => /Idempoten/.test(codeOf(error));

/** The call had no effect. */
export const wasRejected = (error: unknown): boolean =>
  wasBusy(error) || (isRejection(statusOf(error)) && !repeatsToken(error));

export const wasDenied = (error: unknown): boolean => /AccessDenied|Unauthorized/.test(codeOf(error));

/** Asking again would get the same no. */
export const isLasting = (error: unknown): boolean => wasRejected(error) && !wasBusy(error);
