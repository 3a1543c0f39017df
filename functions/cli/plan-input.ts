import type { SettingsOrigin } from '../../shared/explain/why/explanation.ts';
import type { Entry } from '../../shared/input/entries.ts';
import { readDocuments } from '../../shared/input/files.ts';
import { optIn } from '../../shared/input/opt-in.ts';
import { loadSettings, type SettingSources, writtenSettings } from '../../shared/input/settings.ts';
import { snapshotFrom } from '../../shared/input/snapshot.ts';
import { unappliedWorkloads } from '../../shared/input/unapplied.ts';
import { InputError } from '../../shared/model/errors.ts';
import type { Cloud } from '../../shared/model/ports/cloud.ts';
import { harmless, listOf } from '../../shared/model/text.ts';
import type { PlanInput } from '../../shared/planning/state/input.ts';
import { observeAll } from '../../shared/run/observe.ts';
import { takeSnapshot } from './capture.ts';
import { connectAsDeployed } from './deployed-settings.ts';
import type { NowFlag } from './flags.ts';
import { knowsCluster, TIME_LIMIT } from './live.ts';
import type { LocalSources } from './setting-flags.ts';
import { type Terminal, withProgress } from './terminal.ts';

interface Wanted extends NowFlag {
  /** Without any, the live cluster. */
  readonly files: readonly string[];
  readonly needsClasses?: boolean;
}

export interface Loaded {
  readonly input: PlanInput;
  /** What `input.settings` was loaded from. */
  readonly sources: SettingSources;
  readonly origin: SettingsOrigin;
  /** The data of the ConfigMap davit-status, of a live cluster. */
  readonly status?: Readonly<Record<string, string>>;
  /** See `LoadedSnapshot`. Of a live cluster, only with `needsClasses`. */
  readonly classes: readonly Entry[];
  /** Of a live cluster. It has discovered its groups. */
  readonly cloud?: Cloud;
  /** What was given, and had no effect. */
  readonly warnings?: readonly string[];
}

async function fromFiles(files: readonly string[], local: LocalSources, terminal: Terminal): Promise<Loaded> {
  const documents = await readDocuments(files, terminal.stdin);
  const { snapshot, memory, config, takenAt, classes } = snapshotFrom(documents);
  const sources = { ...local, config };
  const own = Object.keys(writtenSettings(local));
  const base = Object.keys(config).length > 0 ? 'the snapshot’s' : 'the defaults, as the snapshot holds none';
  const message = `Settings: ${base}.${own.length > 0 ? ` From this machine: ${listOf(own)}.` : ''}`;
  const settings = loadSettings(sources);
  const { groups, unmatched } = optIn(snapshot.groups, settings.nodes, loadSettings({ env: {}, config }).nodes);
  const input = { snapshot: { ...snapshot, groups }, memory, settings, now: takenAt ?? Date.now() };
  const skipped = unappliedWorkloads(documents);
  const warnings = [
    Boolean(local.context) && '--context has no effect, as the snapshot is read in place of a cluster',
    unmatched.length > 0 && `nodes: the snapshot has no NodeGroup named ${listOf(unmatched)}`,
    skipped.length > 0 && `skipped ${listOf(skipped)}; to see what manifests need, use \`davit plan --add FILE\``,
  ].filter((warning) => warning !== false);
  return { input, sources, classes, warnings, origin: { source: 'Snapshot', message } };
}

function checkReachable(local: LocalSources): void {
  if (knowsCluster(local)) return;
  throw new InputError(
    'name snapshot files (after --snapshot, for `davit why`), or read a live cluster with a kubeconfig or with --cloud and --cluster',
  );
}

async function fromCluster({ needsClasses }: Wanted, local: LocalSources): Promise<Loaded> {
  checkReachable(local);
  const signal = AbortSignal.timeout(TIME_LIMIT);
  const { settings, sources, origin, status, ...live } = await connectAsDeployed(local, signal);
  if (!needsClasses) {
    const { snapshot, memory, now } = await observeAll(live, signal);
    return { input: { snapshot, memory, settings, now }, sources, origin, status, classes: [], cloud: live.cloud };
  }
  const value = await takeSnapshot(live, {}, signal);
  const { snapshot, memory, classes } = snapshotFrom([{ source: 'the cluster', value }]);
  return {
    input: { snapshot, memory, settings, now: live.cluster.now() },
    sources,
    origin,
    status,
    classes,
    cloud: live.cloud,
  };
}

/** What the planner needs. It writes nothing. */
export async function loadPlanInput(wanted: Wanted, local: LocalSources, terminal: Terminal): Promise<Loaded> {
  const loaded = await (wanted.files.length > 0
    ? withProgress(terminal, 'Reading the snapshot', () => fromFiles(wanted.files, local, terminal))
    : withProgress(terminal, 'Reading the cluster', () => fromCluster(wanted, local)));
  for (const warning of loaded.warnings ?? []) terminal.stderr.write(`warning: ${harmless(warning)}\n`);
  return { ...loaded, input: { ...loaded.input, now: wanted.now ?? loaded.input.now, asIfAlone: true } };
}
