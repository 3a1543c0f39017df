import pLimit from 'p-limit';
import * as z from 'zod';
import { DEVICE_GROUP } from '../model/devices.ts';
import type { ClusterAccess, Permission } from '../model/ports/access.ts';
import type { Api } from './api/client.ts';
import { isWithheld } from './api/errors.ts';
import { apiVersionOf, type Kind } from './api/resources.ts';
import { PRIORITY_CONFIG_MAP, RIVAL_LEASES, RIVAL_STATUS_CONFIG_MAP } from './objects/signs.ts';
import { ownObjects } from './stores.ts';

const REVIEWS_AT_ONCE = 8;
const AUTOSCALING = 'autoscaling.x-k8s.io';
const LEASES = 'coordination.k8s.io';

/** Every verb on every resource, and on every name if there are any. */
interface Rule extends Partial<Pick<Permission, 'group' | 'namespace' | 'neededBy'>> {
  readonly verbs: readonly string[];
  readonly resources: readonly string[];
  readonly names?: readonly (string | undefined)[];
}

function rulesIn(namespace: string): Rule[] {
  const { lease, memory, status, controls } = ownObjects(namespace);
  const webhooks = ['validatingwebhookconfigurations', 'mutatingwebhookconfigurations'];
  return [
    { verbs: ['get', 'list', 'patch', 'delete'], resources: ['nodes'] },
    { verbs: ['list'], resources: ['pods'], neededBy: ['scaler', 'reaper', 'watcher'] },
    { verbs: ['watch'], resources: ['pods'], neededBy: ['scaler', 'watcher'] },
    { verbs: ['create'], resources: ['pods/eviction'], neededBy: ['scaler'] },
    { verbs: ['list'], resources: ['namespaces', 'persistentvolumes', 'persistentvolumeclaims'] },
    { verbs: ['list'], group: 'apps', resources: ['daemonsets'] },
    { verbs: ['list'], group: 'policy', resources: ['poddisruptionbudgets'] },
    { verbs: ['list'], group: 'storage.k8s.io', resources: ['storageclasses', 'csinodes'] },
    { verbs: ['list'], group: 'scheduling.k8s.io', resources: ['priorityclasses'] },
    { verbs: ['list'], group: 'node.k8s.io', resources: ['runtimeclasses'] },
    {
      verbs: ['list'],
      group: DEVICE_GROUP,
      resources: ['deviceclasses', 'resourceslices', 'resourceclaims', 'resourceclaimtemplates'],
    },
    { verbs: ['list'], group: 'admissionregistration.k8s.io', resources: webhooks },
    { verbs: ['list'], group: LEASES, resources: ['leases'], names: [...RIVAL_LEASES.keys()] },
    { verbs: ['list'], resources: ['configmaps'], names: [RIVAL_STATUS_CONFIG_MAP, PRIORITY_CONFIG_MAP] },
    { verbs: ['create'], group: 'events.k8s.io', resources: ['events'] },
    { verbs: ['create'], resources: ['configmaps'], namespace },
    { verbs: ['get', 'patch'], resources: ['configmaps'], names: [memory.name, status.name], namespace },
    { verbs: ['get'], resources: ['configmaps'], names: [controls.name], namespace },
    { verbs: ['create'], group: LEASES, resources: ['leases'], namespace },
    { verbs: ['get', 'patch'], group: LEASES, resources: ['leases'], names: [lease.name], namespace },
  ];
}

/** All that the three functions need, which is what infra/kubernetes/rbac.yaml grants. */
export const permissionsIn = (ownNamespace: string): Permission[] =>
  rulesIn(ownNamespace).flatMap(
    ({ verbs, resources, names = [undefined], group = '', namespace, neededBy = ['scaler', 'reaper'] }) =>
      resources.flatMap((resource) =>
        names.flatMap((name) => verbs.map((verb) => ({ verb, group, resource, name, namespace, neededBy }))),
      ),
  );

/** What infra/kubernetes/rbac-surge.yaml grants. */
export const SURGE_PERMISSIONS: readonly Permission[] = [
  { verb: 'get', group: '', resource: 'pods', neededBy: ['scaler'] },
  { verb: 'patch', group: '', resource: 'pods', neededBy: ['scaler'] },
  { verb: 'list', group: 'apps', resource: 'deployments', neededBy: ['scaler'] },
];

/** What rbac.yaml also grants, and enable-provisioning-requests needs. */
export const REQUEST_PERMISSIONS: readonly Permission[] = [
  { verb: 'list', group: '', resource: 'podtemplates', neededBy: ['scaler', 'reaper'] },
  { verb: 'list', group: AUTOSCALING, resource: 'provisioningrequests', neededBy: ['scaler', 'reaper'] },
  { verb: 'patch', group: AUTOSCALING, resource: 'provisioningrequests/status', neededBy: ['scaler'] },
];

function review<Status>(
  api: Api,
  kind: Kind,
  spec: object | undefined,
  status: z.ZodType<Status>,
  signal: AbortSignal,
): Promise<{ status: Status }> {
  const body = { apiVersion: apiVersionOf(kind), kind, spec };
  return api.json({ verb: 'create', kind, body }, z.object({ status }), signal);
}

async function isAllowed(api: Api, permission: Permission, signal: AbortSignal): Promise<boolean> {
  const { verb, group, name, namespace } = permission;
  const [resource, subresource] = permission.resource.split('/');
  const spec = { resourceAttributes: { verb, group, resource, subresource, name, namespace } };
  const { status } = await review(api, 'SelfSubjectAccessReview', spec, z.object({ allowed: z.boolean() }), signal);
  return status.allowed;
}

/** An old or locked-down server keeps these to itself, and Davit works without them. */
function unlessWithheld(error: unknown): undefined {
  if (!isWithheld(error)) throw error;
  return undefined;
}

const userSchema = z.object({ userInfo: z.object({ username: z.string() }) });
const versionSchema = z.object({ gitVersion: z.string() });

export async function checkAccess(api: Api, namespace: string, signal: AbortSignal): Promise<ClusterAccess> {
  // Alone and first: it is not retried, so a server that cannot be reached is reported after one attempt.
  const user = await review(api, 'SelfSubjectReview', undefined, userSchema, signal).catch(unlessWithheld);
  const permissions = [...permissionsIn(namespace), ...SURGE_PERMISSIONS, ...REQUEST_PERMISSIONS];
  const [version, allowed] = await Promise.all([
    api.json({ verb: 'get', kind: 'Version' }, versionSchema, signal).catch(unlessWithheld),
    pLimit(REVIEWS_AT_ONCE).map(permissions, (permission) => isAllowed(api, permission, signal)),
  ]);
  const denied = permissions.filter((_, index) => !allowed[index]);
  return {
    identity: user?.status.userInfo.username,
    version: version?.gitVersion,
    missing: denied.filter(
      (permission) => !SURGE_PERMISSIONS.includes(permission) && !REQUEST_PERMISSIONS.includes(permission),
    ),
    missingForRequests: denied.filter((permission) => REQUEST_PERMISSIONS.includes(permission)),
    missingToSurge: denied.filter((permission) => SURGE_PERMISSIONS.includes(permission)),
  };
}
