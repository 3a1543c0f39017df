import type { SettingsOrigin } from '../../shared/explain/why/explanation.ts';
import { loadSettings, type SettingSources, writtenSettings } from '../../shared/input/settings.ts';
import { readStoredSettings } from '../../shared/input/stored-settings.ts';
import type { Reporting } from '../../shared/model/ports/reporting.ts';
import type { SettingName, Settings } from '../../shared/model/settings/settings.ts';
import { listOf } from '../../shared/model/text.ts';
import { formatDuration, type Instant, MINUTE } from '../../shared/model/time.ts';
import { connectToCluster, type LivePorts, providerFor } from './live.ts';
import type { LocalSources } from './setting-flags.ts';

/** A function may know these from its platform, and then stores none. */
export const WHEREABOUTS: readonly string[] = [
  'cloud',
  'cluster',
  'azure-subscription',
  'azure-resource-group',
  'gcp-project',
  'gcp-location',
] satisfies SettingName[];

const STALE_AFTER = 15 * MINUTE;
const NO_DEPLOYMENT = 'no deployed scaler has stored any, so those of the last `davit scale`';
const ASK_THE_FUNCTION =
  'A dry-run deployment stores nothing. To ask it, invoke the scaler with {"why": "pod/NAMESPACE/NAME"}, {"doctor": true} or {"dryRun": true}.';

export interface ChosenSettings {
  readonly settings: Settings;
  /** What `settings` was loaded from. */
  readonly sources: SettingSources;
  readonly origin: SettingsOrigin;
  /** The data of the ConfigMap davit-status. */
  readonly status: Readonly<Record<string, string>>;
}

function describeAge(ranAt: string | undefined, now: Instant): string {
  const age = now - Date.parse(ranAt ?? '');
  if (Number.isNaN(age)) return '.';
  const when = `, as of its run at ${ranAt} (${formatDuration(age)} ago).`;
  return age < STALE_AFTER ? when : `${when} They may be out of date. ${ASK_THE_FUNCTION}`;
}

/**
 * The settings of the scaler's last run, in place of this machine's variables and `DAVIT_CONFIG`. Flags and `--config`
 * beat them. Where none are stored, this machine's count, and `origin` says so.
 */
export async function deployedSettings(
  cluster: Pick<Reporting, 'status'> & { now(): Instant },
  local: SettingSources,
  signal: AbortSignal,
): Promise<ChosenSettings> {
  const status = (await cluster.status.read(signal))?.value ?? {};
  const stored = readStoredSettings(status.settings);
  if ('fault' in stored) {
    const message = `Settings: this machine’s, which may not be the deployed ones: ${stored.fault}. ${ASK_THE_FUNCTION}`;
    return { settings: loadSettings(local), sources: local, status, origin: { source: 'Local', message } };
  }
  const whereabouts = Object.entries(writtenSettings(local)).filter(([name]) => WHEREABOUTS.includes(name));
  const config = { ...Object.fromEntries(whereabouts), ...stored.settings };
  const sources = { flags: local.flags, configFile: local.configFile, env: {}, config };
  const own = Object.keys(writtenSettings({ ...sources, config: {} })).filter((name) => !WHEREABOUTS.includes(name));
  const whose = status['scaler-ran-by'] === 'command' ? NO_DEPLOYMENT : 'the deployed scaler’s';
  const message = [
    `Settings: ${whose}${describeAge(status['scaler-ran-at'], cluster.now())}`,
    ...(own.length > 0 ? [`From the command line: ${listOf(own)}.`] : []),
    ...(stored.unknown.length > 0 ? [`Unknown to this version, and left out: ${listOf(stored.unknown)}.`] : []),
  ].join(' ');
  return { settings: loadSettings(sources), sources, status, origin: { source: 'Deployed', message } };
}

/** Reaches the cluster as this machine would, and then sees it and its groups as the deployed function does. */
export async function connectAsDeployed(local: LocalSources, signal: AbortSignal): Promise<ChosenSettings & LivePorts> {
  // The settings that will count are not known yet, so it reads all that any of them may need.
  const cluster = await connectToCluster({ ...loadSettings(local), 'surge-before-eviction': true }, local, signal);
  const chosen = await deployedSettings(cluster, local, signal);
  const { cloud } = await providerFor(chosen.settings, local.env);
  return { ...chosen, cluster, cloud };
}
