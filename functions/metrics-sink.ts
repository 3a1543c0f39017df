import type { Environment } from '../shared/model/environment.ts';
import type { MetricsSink } from '../shared/model/ports/metrics.ts';
import type { Provider } from '../shared/model/ports/provider.ts';
import type { Settings } from '../shared/model/settings/settings.ts';

export function metricsSinkFor(
  _settings: Settings,
  _env: Environment,
  _provider: () => Promise<Provider>,
): MetricsSink | undefined {
  return undefined;
}
