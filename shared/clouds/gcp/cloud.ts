import { compute_v1 } from '@googleapis/compute/build/v1.js';
import pLimit from 'p-limit';
import { describeError } from '../../model/errors.ts';
import type { GroupSize, NodeGroup, UnreadableGroup } from '../../model/node-group.ts';
import type { Cloud, Discovery, DiscoveryRequest } from '../../model/ports/cloud.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { missingGroups } from '../common/opt-in.ts';
import { checkAccess } from './access.ts';
import type { Api, BaseApi } from './api.ts';
import { type Candidate, findCandidates } from './candidates.ts';
import { confirmGone, inspect } from './inspect.ts';
import { Lookups } from './lookups.ts';
import { decodeMig } from './migs.ts';
import { listOfferings } from './offerings.ts';
import { createCatalogue } from './prices.ts';
import { readQuotas } from './quotas.ts';
import { readGroup, rereadGroup } from './read-group.ts';
import { grow, remove, type Write, withdraw } from './writes.ts';

const GROUPS_AT_ONCE = 16;

/** Every group is a managed instance group. GKE's API can remove no node by name, so its pools go the same way. */
export function createGcpCloud(base: BaseApi, settings: Settings): Cloud {
  const api: Api = { ...base, compute: new compute_v1.Compute(base.clientOptions('compute')) };
  const catalogue = createCatalogue(api);
  let known: readonly Candidate[] = [];

  async function discover(request: DiscoveryRequest, signal: AbortSignal): Promise<Discovery> {
    const lookups = new Lookups(api, catalogue, request, signal);
    const { candidates, unmatched } = await findCandidates(settings, lookups);
    const read = await pLimit(GROUPS_AT_ONCE).map(
      candidates,
      (candidate): Promise<NodeGroup | UnreadableGroup> =>
        readGroup(candidate, { settings, request, lookups }).catch((error) => ({
          name: candidate.group,
          message: describeError(error),
        })),
    );
    signal.throwIfAborted();
    known = candidates;
    return {
      groups: read.filter((group) => 'targetSize' in group),
      unreadableGroups: [...read.filter((group) => 'message' in group), ...missingGroups(unmatched)],
      notes: lookups.notebook.notes,
    };
  }

  function candidateOf(name: string): Candidate {
    const candidate = known.find(({ group }) => group === name);
    if (!candidate) throw new Error(`Group ${name} was not discovered.`);
    return candidate;
  }

  function writeTo(group: GroupSize, signal: AbortSignal): Write {
    signal.throwIfAborted();
    return { api, mig: decodeMig(candidateOf(group.name).mig.raw), group, signal };
  }

  return {
    discover,
    readQuotas: (groups, signal) => readQuotas(api, groups, signal),
    reread: async (group, signal) => rereadGroup(api, candidateOf(group), settings, signal),
    confirmGone: (providerIDs, signal) => confirmGone(api, providerIDs, signal),
    inspect: async (group, providerID, signal) => inspect(api, candidateOf(group).mig, providerID, signal),
    checkAccess: (signal) => checkAccess(api, settings, signal),
    async listOfferings(signal) {
      const now = Date.now();
      const lookups = new Lookups(api, catalogue, { now, notes: {}, operations: {} }, signal);
      return listOfferings(known, await catalogue(now, signal), lookups);
    },
    grow: async (group, to, token, signal) => grow(writeTo(group, signal), to, token),
    remove: async (group, providerIDs, replace, signal) => remove(writeTo(group, signal), providerIDs, replace),
    withdraw: async (group, to, signal) => withdraw(writeTo(group, signal), to),
  };
}
