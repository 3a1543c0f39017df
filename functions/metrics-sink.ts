import { once } from '../shared/model/once.ts';
import type { MetricsSink } from '../shared/model/ports/metrics.ts';
import type { Provider } from '../shared/model/ports/provider.ts';
import type { Settings } from '../shared/model/settings/settings.ts';

/** Loaded by the first push, so that it adds nothing to the time before a run scales. */
export function metricsSinkFor(settings: Settings, provider: () => Promise<Provider>): MetricsSink | undefined {
  const url = settings['prometheus-remote-write'];
  if (url === undefined) return undefined;
  const sink = once(async () =>
    (await import('../shared/prometheus/remote-write.ts')).remoteWrite(url, settings, provider),
  );
  return { push: async (...given) => (await sink()).push(...given) };
}
