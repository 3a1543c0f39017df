import type { MiddlewareStack } from '@smithy/types';
import pLimit from 'p-limit';
import type { Environment } from '../../model/environment.ts';
import { SECOND } from '../../model/time.ts';

interface Options {
  readonly region?: string;
  readonly maxAttempts?: number;
  /** These two are S3's. */
  readonly followRegionRedirects?: boolean;
  readonly forcePathStyle?: boolean;
}

type Client = { readonly middlewareStack: Pick<MiddlewareStack<object, object>, 'add'> };

/** Returns the same client for the same arguments, so that a warm function keeps its connections. */
export type ClientFactory = <Made extends Client>(Kind: new (config: object) => Made, options?: Options) => Made;

/** Auto Scaling has one small rate limit for a whole account and region. */
const CALLS_AT_ONCE = 8;

const TIMEOUTS = { connectionTimeout: 5 * SECOND, requestTimeout: 20 * SECOND, throwOnRequestTimeout: true };

/** An idle connection can die unnoticed while Lambda freezes the function, so a client that cannot retry keeps none. */
function requestHandlerFor({ maxAttempts }: Options): object {
  const agent = { keepAlive: maxAttempts !== 1 };
  return { ...TIMEOUTS, httpAgent: agent, httpsAgent: agent };
}

function limitCalls(client: Client): void {
  const limit = pLimit(CALLS_AT_ONCE);
  client.middlewareStack.add((next) => (call) => limit(() => next(call)), { step: 'initialize' });
}

export function clientFactory(env: Environment): ClientFactory {
  const made = new Map<unknown, Map<string, Client>>();
  // An explicit endpoint would hide the SDK's per-service variables, such as AWS_ENDPOINT_URL_EKS.
  const perService = Object.keys(env).some((name) => name.startsWith('AWS_ENDPOINT_URL_'));
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION;
  const shared = { ...(region && { region }), endpoint: (!perService && env.AWS_ENDPOINT_URL) || undefined };

  return <Made extends Client>(Kind: new (config: object) => Made, options: Options = {}): Made => {
    const ofKind = made.get(Kind) ?? new Map<string, Client>();
    const key = JSON.stringify(options);
    const known = ofKind.get(key);
    if (known instanceof Kind) return known;
    const client = new Kind({ ...shared, requestHandler: requestHandlerFor(options), ...options });
    limitCalls(client);
    made.set(Kind, ofKind.set(key, client));
    return client;
  };
}
