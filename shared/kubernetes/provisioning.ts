// ProvisioningRequests and CapacityBuffers, which ask for room without a pod that would show it.

import * as z from 'zod';
import { ConflictError } from '../model/errors.ts';
import { type Condition, type ProvisioningRequest, withConditions } from '../model/gangs.ts';
import type { Undecodable } from '../model/snapshot.ts';
import { formatInstant } from '../model/time.ts';
import type { Api } from './api/client.ts';
import { hasCode, isNotFound } from './api/errors.ts';
import { listOptional } from './api/optional.ts';
import type { Kind as Resource } from './api/resources.ts';
import type { Kind } from './objects/kinds.ts';

/** A template's pods get their priority and overhead from these classes. */
const FOR_TEMPLATES = ['PriorityClass', 'RuntimeClass', 'PodTemplate'] as const;

/**
 * The templates are listed afterwards, so that one which was made before its request is among them. Without the right
 * to read them every request would look broken, so then there are none.
 */
export async function readProvisioning(
  api: Api,
  servesRequests: boolean,
  failed: Undecodable[],
  signal: AbortSignal,
): Promise<[Kind, unknown][]> {
  const list = (kind: Kind, resource: Resource = kind): Promise<[Kind, unknown][] | undefined> =>
    listOptional(api, { kind: resource }, (item): [Kind, unknown] => [kind, item], failed, signal);
  const [requests, buffers, olderBuffers] = await Promise.all([
    list('ProvisioningRequest'),
    list('CapacityBuffer'),
    list('CapacityBuffer', 'AlphaCapacityBuffer'),
  ]);
  const asking = [...(requests ?? []), ...(buffers ?? olderBuffers ?? [])];
  if (!asking.some(([kind]) => servesRequests || kind === 'CapacityBuffer')) return asking;
  const lists = await Promise.all(FOR_TEMPLATES.map((kind) => list(kind)));
  return lists.every((each) => each !== undefined) ? [...lists.flat(), ...asking] : [];
}

/** A merge patch replaces the whole list, so it holds only for the version that was read. */
export async function setConditions(
  api: Api,
  request: ProvisioningRequest,
  changed: readonly Condition[],
  signal: AbortSignal,
): Promise<void> {
  const { id, namespace, name, resourceVersion, generation: observedGeneration } = request;
  const conditions = withConditions(request, changed, api.now()).map(({ since, ...condition }) => ({
    ...condition,
    observedGeneration,
    lastTransitionTime: formatInstant(since),
  }));
  const body = { metadata: { resourceVersion }, status: { conditions } };
  try {
    await api.json(
      { verb: 'patch', kind: 'ProvisioningRequest', namespace, name, subresource: 'status', body },
      z.unknown(),
      signal,
    );
  } catch (error) {
    if (!hasCode(error, 409) && !isNotFound(error)) throw error;
    throw new ConflictError(`ProvisioningRequest ${id} has gone or changed since it was read.`);
  }
}
