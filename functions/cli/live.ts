import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadSettings } from '../../shared/input/settings.ts';
import type { KubernetesCluster } from '../../shared/kubernetes/connect.ts';
import type { Environment } from '../../shared/model/environment.ts';
import { InputError } from '../../shared/model/errors.ts';
import type { Cloud } from '../../shared/model/ports/cloud.ts';
import type { HistoryStore } from '../../shared/model/ports/history.ts';
import type { MetricsSink } from '../../shared/model/ports/metrics.ts';
import type { Notifier } from '../../shared/model/ports/notifier.ts';
import type { Provider } from '../../shared/model/ports/provider.ts';
import { checkPools } from '../../shared/model/settings/pools.ts';
import type { Settings } from '../../shared/model/settings/settings.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { notifierFor } from '../../shared/notifications/webhook.ts';
import { historyStoreFor } from '../history-store.ts';
import { metricsSinkFor } from '../metrics-sink.ts';
import { anyBucket } from './buckets.ts';
import type { LocalSources } from './setting-flags.ts';

// The SDKs and the Kubernetes client load on first use, so that a plan from files starts without them.

/** How long a live command may take. */
export const TIME_LIMIT = 5 * MINUTE;

/** Whether anything on this machine or the command line names a cluster. */
export function knowsCluster(local: LocalSources): boolean {
  const { KUBECONFIG, HOME } = local.env;
  const hasKubeconfig = KUBECONFIG || (HOME && existsSync(join(HOME, '.kube', 'config')));
  return Boolean(loadSettings(local).cloud || local.context || hasKubeconfig);
}

export async function providerFor(settings: Settings, env: Environment): Promise<Provider> {
  if (settings.cloud) checkPools(settings, settings.cloud);
  switch (settings.cloud) {
    case 'aws':
      return (await import('../../shared/clouds/aws/provider.ts')).createAwsProvider(settings, env);
    case 'azure':
      return (await import('../../shared/clouds/azure/provider.ts')).createAzureProvider(settings, env);
    case 'gcp':
      return (await import('../../shared/clouds/gcp/provider.ts')).createGcpProvider(settings, env);
    case undefined:
      throw new InputError(
        'cloud: is not set, and a live cluster needs it; pass --cloud=aws, azure or gcp, or set DAVIT_CLOUD',
      );
  }
}

export const liveNotifier = (settings: Settings, env: Environment): Notifier | undefined =>
  notifierFor(settings, async (...given) => (await providerFor(settings, env)).readSecret(...given));

export const liveHistory = (settings: Settings, env: Environment): HistoryStore | undefined =>
  historyStoreFor(settings, async () => anyBucket(env));

export const liveMetrics = (settings: Settings, env: Environment): MetricsSink | undefined =>
  metricsSinkFor(settings, () => providerFor(settings, env));

export interface LivePorts {
  readonly cluster: KubernetesCluster;
  readonly cloud: Cloud;
}

export async function connectLive(
  settings: Settings,
  { env, context }: LocalSources,
  signal: AbortSignal,
): Promise<LivePorts> {
  const provider = await providerFor(settings, env);
  const { connectCluster } = await import('../../shared/kubernetes/connect.ts');
  return { cluster: await connectCluster({ settings, env, context, provider }, signal), cloud: provider.cloud };
}

/** For a command that needs the cloud only to sign in, and so works with a kubeconfig alone. */
export async function connectToCluster(
  settings: Settings,
  local: LocalSources,
  signal: AbortSignal,
): Promise<KubernetesCluster> {
  if (settings.cloud) return (await connectLive(settings, local, signal)).cluster;
  const { connectCluster } = await import('../../shared/kubernetes/connect.ts');
  return connectCluster({ settings, env: local.env, context: local.context }, signal);
}
