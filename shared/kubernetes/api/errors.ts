import * as z from 'zod';
import { truncate } from '../../model/text.ts';

const statusSchema = z.object({
  kind: z.literal('Status'),
  reason: z.string().default(''),
  message: z.string().default(''),
  details: z
    .object({
      kind: z.string().optional(),
      causes: z.array(z.object({ reason: z.string().optional(), message: z.string().optional() })).optional(),
    })
    .optional(),
});

export type Status = z.infer<typeof statusSchema>;

/** Throttling answers in plain text, and a load balancer in whatever it likes. */
export function statusIn(text: string): Status | undefined {
  try {
    return statusSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

const FIXES: Record<number, string> = {
  401: 'The cluster does not accept these credentials; check that they are current and meant for it.',
  403: 'Check that infra/kubernetes/rbac.yaml is applied and bound to this identity.',
};

/** The server answered, and said no. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: number;
  /** Absent when the answer was not the API server's own `Status`. */
  readonly status: Status | undefined;
  readonly retryAfterSeconds: number;

  constructor(action: string, code: number, answer: Status | string, retryAfterSeconds = 0) {
    const words = truncate((typeof answer === 'string' ? answer : answer.message).trim().replace(/\s+/g, ' '), 500);
    const fix = code === 403 && !words.includes(' cannot ') ? undefined : FIXES[code];
    super(`Could not ${action}: the API server answered ${code}${words && ` (${words})`}.${fix ? ` ${fix}` : ''}`);
    this.code = code;
    this.status = typeof answer === 'string' ? undefined : answer;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** No whole answer arrived, so a write may or may not have taken effect. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
}

export const hasCode = (error: unknown, code: number): error is ApiError =>
  error instanceof ApiError && error.code === code;

/** Only the API server itself can say that an object is gone; a proxy's 404 says nothing. */
export const isNotFound = (error: unknown): boolean => hasCode(error, 404) && error.status?.reason === 'NotFound';

export function unlessNotFound(error: unknown): undefined {
  if (!isNotFound(error)) throw error;
  return undefined;
}

/** The cluster does not serve this, or not to Davit. */
export const isWithheld = (error: unknown): boolean => hasCode(error, 403) || hasCode(error, 404);

/** Another object has taken the name. Other conflicts share the status code. */
export const isUidMismatch = (error: unknown): boolean =>
  hasCode(error, 409) && /UID in (the )?precondition/.test(error.status?.message ?? '');

/**
 * An admission webhook or policy said no, or a webhook that fails closed did not answer. A webhook picks any status
 * code that it likes, so only the API server's wording tells.
 */
export const isAdmissionDenial = (error: unknown): boolean =>
  error instanceof ApiError &&
  /admission webhook "[^"]{1,253}" denied the request|ValidatingAdmissionPolicy '|failed calling webhook "/.test(
    error.status?.message ?? '',
  );

export const hasCause = ({ status }: ApiError, wanted: string): boolean =>
  status?.details?.causes?.some(({ reason }) => reason === wanted) ?? false;

/** The server turned the request away unread. Disruption budgets and webhooks answer 429 too, but as their verdict. */
export const isThrottling = (error: unknown): boolean =>
  hasCode(error, 429) && !hasCause(error, 'DisruptionBudget') && !isAdmissionDenial(error);

export const isTransient = (error: unknown): boolean =>
  error instanceof ConnectionError || (error instanceof ApiError && (error.code === 429 || error.code >= 500));
