import { abortable } from '../model/abortable.ts';
import type { MetricsSink } from '../model/ports/metrics.ts';
import type { Provider } from '../model/ports/provider.ts';
import type { Settings } from '../model/settings/settings.ts';
import { sentences, truncate } from '../model/text.ts';
import { VERSION } from '../model/version.ts';
import { authorizerFor } from './authorization.ts';
import { writeRequest } from './write-request.ts';

const HEADERS = {
  'content-type': 'application/x-protobuf',
  'content-encoding': 'snappy',
  'user-agent': `davit/${VERSION}`,
  'x-prometheus-remote-write-version': '0.1.0',
};

const LONGEST_REPLY = 300;

/** The search for AWS credentials takes no signal, and must not outlast the run. */
const inTime = (work: Promise<void>, signal: AbortSignal): Promise<void> =>
  abortable(work, signal).catch((error) => {
    throw signal.aborted ? new Error('The receiver did not answer in time.') : error;
  });

/** A push is not repeated: the next run's has the same counters, and newer gauges. */
export function remoteWrite(url: string, settings: Settings, provider: () => Promise<Provider>): MetricsSink {
  const authorizer = authorizerFor(settings, provider);
  const common = { job: 'davit', cluster: settings.cluster ?? '', ...settings['prometheus-labels'] };

  async function send(body: Uint8Array, signal: AbortSignal): Promise<void> {
    const { headers, secrets } = await authorizer.authorize({ url, headers: HEADERS, body }, signal);
    const response = await fetch(url, {
      method: 'POST',
      // An idle connection can die unnoticed while the platform freezes the function.
      headers: { ...headers, connection: 'close' },
      body: body as Uint8Array<ArrayBuffer>,
      redirect: 'manual',
      signal,
    }).catch((error: Error) => {
      throw new Error(`${new URL(url).host} could not be reached.`, { cause: error.cause ?? error });
    });
    if (response.ok) return response.body?.cancel();
    if (response.status === 401 || response.status === 403) authorizer.forget();
    const reply = secrets.reduce((text, secret) => text.replaceAll(secret, '***'), await response.text());
    const words = truncate(reply.replace(/\s+/g, ' ').trim(), LONGEST_REPLY);
    throw new Error(sentences(`The receiver answered ${response.status}.`, words));
  }

  return { push: (samples, at, signal) => inTime(send(writeRequest(samples, common, at), signal), signal) };
}
