import type { Sample, Series } from '../../model/ports/metrics.ts';
import { HOUR, type Instant, MINUTE, type Millis } from '../../model/time.ts';
import type { Ports } from '../ports.ts';
import type { FinishedRun, StatusData } from '../report/finished-run.ts';
import { autoscalerCounts, autoscalerGauges } from './cluster-autoscaler.ts';
import { davitCounts, runGauges, scalerGauges } from './davit.ts';
import { type Deeds, deedsOf } from './deeds.ts';
import { newLaunchFailures } from './launch-failures.ts';
import { type Ledger, readLedger, writeLedger } from './ledger.ts';
import { keyOf, OTHER_GROUPS, type Reading, tally, withDryRun } from './series.ts';
import { standingOf } from './standing.ts';

const MOST_GROUPS = 200;
/** A cloud's list can leave a group out for a while, and its counters must not start again for that. */
const GROUP_REMEMBERED = 24 * HOUR;
/** A series is ended again by each push, in case one is lost, until Prometheus has stopped showing it anyway. */
const LOOKBACK = 5 * MINUTE;
const MOST_ENDED = 2000;

function groupsIn({ snapshot }: FinishedRun): Set<string> {
  const managedFirst = snapshot.groups.toSorted((a, b) => Number(b.managed) - Number(a.managed));
  return new Set([...managedFirst, ...snapshot.unreadableGroups].map(({ name }) => name));
}

/** A group keeps its series while it lasts, however many others come. */
function groupsAfter(run: FinishedRun, now: Instant, earlier: Ledger['groups'] = []): Ledger['groups'] {
  const present = groupsIn(run);
  const known = earlier.map(([name]) => name).filter((name) => present.has(name));
  const seen = [...new Set([...known, ...present])].map((name): [string, Instant] => [name, now]);
  const missing = earlier.filter(([name, at]) => !present.has(name) && Math.abs(now - at) < GROUP_REMEMBERED);
  return [...seen, ...missing].slice(0, MOST_GROUPS);
}

const namesOf = (groups: Ledger['groups']): Set<string> => new Set(groups.map(([name]) => name));

const isOfOneOf =
  (groups: ReadonlySet<string>) =>
  ({ labels: { node_group: group } }: Series): boolean =>
    group === undefined || group === OTHER_GROUPS || groups.has(group);

const saysWhatBlocks = ({ name }: Series): boolean =>
  ['davit_blocked_nodes', 'davit_blocked_hourly_cost', 'cluster_autoscaler_unremovable_nodes_count'].includes(name);

/**
 * A dry run has none of Cluster Autoscaler's, which may be running beside it. Most runs of a quiet cluster do not read
 * the pods that block nodes, so they repeat the last check, or these gauges would come and go.
 */
function gaugesOf(run: FinishedRun, named: ReadonlySet<string>, lastCheck: readonly Reading[] = []): Reading[] {
  const gauges = tally(named, (add) => {
    runGauges(run, add);
    if (run.role === 'reaper') return;
    const standing = standingOf(run);
    scalerGauges(run, standing, add);
    if (!run.result.dryRun) autoscalerGauges(run, standing, named, add);
  });
  const fresh = [...gauges.values()];
  const { snapshot, result } = run;
  if (snapshot.workloads !== 'NotRead' || !result.nodes.some(({ reason }) => reason === 'NotChecked')) return fresh;
  const present = new Set([...groupsIn(run)].filter((name) => named.has(name)));
  return [...fresh.filter((gauge) => !saysWhatBlocks(gauge)), ...lastCheck.filter(isOfOneOf(present))];
}

function countersWith(
  deeds: Deeds,
  run: FinishedRun,
  earlier: Ledger['counters'],
  named: ReadonlySet<string>,
): Ledger['counters'] {
  const kept = earlier.filter(isOfOneOf(named));
  const known = new Set(kept.map(keyOf));
  const sums = tally(named, (add) => {
    for (const { name, labels, value } of kept) add(name, labels, value);
    davitCounts(run, deeds, add);
    autoscalerCounts(run, deeds, add);
  });
  return Array.from(sums, ([key, counter]) => (known.has(key) ? counter : { ...counter, isFirst: true }));
}

/** The counters of a group that is not there are kept, but not pushed. */
function shownIn({ counters, groups, at }: Pick<Ledger, 'counters' | 'groups' | 'at'>): Ledger['counters'] {
  return counters.filter(isOfOneOf(namesOf(groups.filter(([, seenAt]) => seenAt === at))));
}

function endedAfter(earlier: Ledger | undefined, shown: readonly Series[], at: Instant): Ledger['ended'] {
  if (!earlier) return [];
  const current = new Set(shown.map(keyOf));
  const before = [...earlier.gauges, ...shownIn(earlier)].map(({ name, labels }) => ({ name, labels, at }));
  return [...before, ...earlier.ended.filter((each) => Math.abs(at - each.at) < LOOKBACK)]
    .filter((each) => !current.has(keyOf(each)))
    .slice(0, MOST_ENDED);
}

/** Two runs' clocks can differ by a second, and a receiver takes a series only forwards. A first value needs 2 ms. */
function timeAfter(earlier: Ledger | undefined, now: Instant): Instant {
  const next = (earlier?.at ?? 0) + 2;
  return next > now && next < now + MINUTE ? next : Math.floor(now);
}

/** What goes into the next status. `earlier` is absent if the status could not be read. */
export function countersAfter(run: FinishedRun, earlier: StatusData | undefined, took: Millis): StatusData {
  if (!earlier) return {};
  const before = readLedger(earlier, run.role);
  const at = timeAfter(before, run.now);
  const groups = groupsAfter(run, at, before?.groups);
  const named = namesOf(groups);
  const { failures, counted } = newLaunchFailures(run, before?.failures);
  // A dry run does nothing, and has no Lease under which to count.
  const counters = run.result.dryRun
    ? []
    : countersWith(deedsOf(run, failures, took), run, before?.counters ?? [], named);
  const readings = gaugesOf(run, named, before?.lastCheck);
  const lastCheck = readings.filter(saysWhatBlocks);
  const gauges = readings.map(({ name, labels }) => ({ name, labels }));
  const ended = endedAfter(before, [...gauges, ...shownIn({ counters, groups, at })], at);
  return writeLedger({ at, groups, failures: counted, counters, gauges, lastCheck, ended }, run.role);
}

/**
 * Called once the Lease is free again, and may throw. `stored` is the status that the run wrote, if it could. Only
 * counters that were stored are pushed, so the next run can never push less.
 */
export async function pushMetrics(
  run: FinishedRun,
  stored: StatusData | undefined,
  { metrics, cluster }: Ports,
  signal: AbortSignal,
): Promise<void> {
  const ledger = readLedger(stored, run.role);
  const samples: Sample[] = [
    ...gaugesOf(run, namesOf(ledger?.groups ?? groupsAfter(run, run.now)), ledger?.lastCheck),
    ...(ledger ? shownIn(ledger) : []),
    ...(ledger?.ended ?? []).map(({ name, labels }) => ({ name, labels, value: 'Stale' as const })),
  ];
  const at = ledger?.at ?? Math.floor(run.now);
  const { dryRun } = run.result;
  const labelled = samples.map((sample) => withDryRun(sample, dryRun));
  await metrics?.push(labelled, at, signal).catch(async (error: unknown) => {
    // A later run has all of this one's counts, and a receiver that heard it first is right to refuse.
    const status = dryRun ? undefined : await cluster.status.read(signal).catch(() => undefined);
    if (!ledger || (readLedger(status?.value, run.role)?.at ?? at) <= at) throw error;
  });
}
