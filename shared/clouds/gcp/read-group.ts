import type { GroupSize, LaunchFailure, NodeGroup } from '../../model/node-group.ts';
import type { DiscoveryRequest } from '../../model/ports/cloud.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { zoneNotChosen } from '../common/zone-choice.ts';
import type { Api } from './api.ts';
import type { Candidate } from './candidates.ts';
import { failureOf } from './errors.ts';
import { findCluster, poolsByMig } from './gke.ts';
import { holdsOf, templateHolds } from './holds.ts';
import type { Lookups } from './lookups.ts';
import { instancesOf, launchErrorsOf, listMembers, type Member } from './members.ts';
import { decodeMig, getMig, migKey } from './migs.ts';
import { nextMemberOf } from './next-member.ts';
import { getOperation, progressOf, slowGrowthHolds } from './operations.ts';
import { lastSegment } from './scope.ts';

const NO_ZONE_CHOICE = {
  why: 'a regional MIG takes no zone for a new VM',
  fix: 'Use one zonal MIG for each zone: gcloud compute instance-groups managed create NAME --zone ZONE.',
};

/** One failure for each cause, however many members share it. */
function memberFailures(group: string, members: readonly Member[], lookups: Lookups): Promise<LaunchFailure[]> {
  const errors = members.flatMap((member) => launchErrorsOf(member).map((error) => ({ ...error, vm: member.name })));
  const failures = [...Map.groupBy(errors, ({ code }) => code)].map(async ([code, alike]) => {
    const first = alike.reduce((a, b) => (a.vm < b.vm ? a : b));
    return failureOf(first, await lookups.firstSeen(`${group}/${code}/${first.vm}/${alike.length}`));
  });
  return Promise.all(failures);
}

export async function readGroup(
  { group, pool, optIn, ...candidate }: Candidate,
  { settings, request, lookups }: { settings: Settings; request: DiscoveryRequest; lookups: Lookups },
): Promise<NodeGroup> {
  const { api, signal } = lookups;
  if (!candidate.mig.raw) throw new Error(`Pool ${pool?.name} names this group, but Compute did not list it.`);
  const mig = decodeMig(candidate.mig.raw);

  const asked = request.operations[group] ?? [];
  const [operations, members, next, ownTemplate] = await Promise.all([
    Promise.all(asked.map((name) => getOperation(api, mig, name, signal))),
    listMembers(api, mig, signal),
    nextMemberOf(group, mig, pool, lookups),
    // Outside GKE only the template says whose group this is and whether it runs the control plane.
    pool ? undefined : lookups.template(mig.template),
  ]);
  const zones = [...new Set(members.flatMap(({ id, zone }) => (id && zone) || []))];
  const vms = new Map(await Promise.all(zones.map(async (zone) => [zone, await lookups.vms(zone)] as const)));
  const known = operations.filter((operation) => operation !== undefined);
  const progress = progressOf(group, known, request.now);
  const ofTemplate = ownTemplate ? templateHolds(group, ownTemplate, api) : [];
  const own = { name: group, managed: optIn !== undefined, zones: mig.zones.toSorted() };

  return {
    ...next,
    ...own,
    ...(optIn?.bounds ?? { minSize: 0 }),
    ...(ownTemplate?.isControlPlane && { controlPlane: true }),
    targetSize: mig.targetSize,
    instances: instancesOf(api.project, members, vms),
    holds: [...ofTemplate, ...holdsOf(group, mig, pool, settings), ...slowGrowthHolds(group, known, request.now)],
    launchConfig: lastSegment(mig.template),
    hourlyPrice: (pool && settings['hourly-price'][pool.name]) ?? next.hourlyPrice,
    retriesOtherZones: false,
    failures: [...progress.failures, ...(await memberFailures(group, members, lookups))],
    runningOperations: progress.running,
    advice: [
      ...(optIn?.advice ?? []),
      ...next.advice,
      ...progress.advice,
      ...zoneNotChosen(own, settings, NO_ZONE_CHOICE),
    ],
  };
}

export async function rereadGroup(
  api: Api,
  candidate: Candidate,
  settings: Settings,
  signal: AbortSignal,
): Promise<GroupSize> {
  const { group, optIn } = candidate;
  const [mig, members, cluster] = await Promise.all([
    getMig(api, candidate.mig, signal),
    listMembers(api, candidate.mig, signal),
    candidate.pool && findCluster(api, signal),
  ]);
  const pool = poolsByMig(cluster).get(migKey(mig))?.pool;
  if (candidate.pool && !pool) throw new Error(`Group ${group} is no longer part of pool ${candidate.pool.name}.`);
  return {
    name: group,
    ...(optIn?.bounds ?? { minSize: 0 }),
    targetSize: mig.targetSize,
    instances: instancesOf(api.project, members),
    holds: holdsOf(group, mig, pool, settings),
  };
}
