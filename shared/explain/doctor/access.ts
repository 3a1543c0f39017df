import { DEVICE_GROUP } from '../../model/devices.ts';
import type { ClusterAccess, Permission } from '../../model/ports/access.ts';
import { listOf } from '../../model/text.ts';
import type { FunctionName } from '../../model/trigger.ts';
import type { DoctorFinding, Evidence } from './types.ts';

const isError = ({ severity }: DoctorFinding): boolean => severity === 'error';

/** In the words of `kubectl auth can-i`. */
function describeObject({ group, resource, name, namespace }: Permission): string {
  return `${resource}${group && `.${group}`}${name ? `/${name}` : ''}${namespace ? ` in ${namespace}` : ''}`;
}

function describePermissions(permissions: readonly Permission[]): string {
  const byObject = [...Map.groupBy(permissions, describeObject)];
  return byObject.map(([object, each]) => `${listOf(each.map(({ verb }) => verb))} ${object}`).join('; ');
}

function permissionFindings({ identity, missing }: ClusterAccess, role?: FunctionName): DoctorFinding[] {
  const needed = missing.filter(({ neededBy }) => role === undefined || neededBy.includes(role));
  if (needed.length === 0) return [];
  const who = identity ?? 'this identity';
  const functions = role ? [role] : [...new Set(needed.flatMap(({ neededBy }) => neededBy))];
  const advice = role
    ? ''
    : ' If the functions sign in as someone else, check them by invoking one with {"doctor": true}.';
  return [
    {
      // Without watches Davit is only slower, and without devices it only leaves pods with claims alone.
      severity: needed.every(({ verb, group }) => verb === 'watch' || group === DEVICE_GROUP) ? 'warning' : 'error',
      reason: 'ClusterPermissionMissing',
      message: `Kubernetes does not allow ${who} what the ${listOf(functions)} must do: ${describePermissions(needed)}.`,
      fix: `Apply infra/kubernetes/rbac.yaml, and bind its roles to ${who}.${advice}`,
    },
  ];
}

function surgeFindings({ clusterAccess, settings, role = 'scaler' }: Evidence): DoctorFinding[] {
  const { identity: who = 'this identity', missingToSurge: missing = [] } = clusterAccess ?? {};
  if (!settings['surge-before-eviction'] || role !== 'scaler' || missing.length === 0) return [];
  return [
    {
      severity: 'error',
      reason: 'ClusterPermissionMissing',
      message: `Kubernetes does not allow ${who} what surge-before-eviction needs: ${describePermissions(missing)}. Groups still grow, but no node with a Deployment’s pod is removed.`,
      fix: `Apply the RBAC of a deployment that has this setting, or infra/kubernetes/rbac-surge.yaml, and bind its role to ${who}.`,
    },
  ];
}

function requestFindings({ clusterAccess, settings, role = 'scaler' }: Evidence): DoctorFinding[] {
  const { identity: who = 'this identity', missingForRequests: missing = [] } = clusterAccess ?? {};
  if (!settings['enable-provisioning-requests'] || role !== 'scaler' || missing.length === 0) return [];
  const message = `Kubernetes does not allow ${who} what enable-provisioning-requests needs: ${describePermissions(missing)}. No request is answered.`;
  const fix = `Apply this release’s infra/kubernetes/rbac.yaml, and bind its roles to ${who}.`;
  return [{ severity: 'error', reason: 'ClusterPermissionMissing', message, fix }];
}

/** A failed read is told only when no missing permission explains it. */
export function clusterFindings(evidence: Evidence): DoctorFinding[] {
  const { clusterAccess, clusterFault, role } = evidence;
  const findings = clusterAccess
    ? [...permissionFindings(clusterAccess, role), ...surgeFindings(evidence), ...requestFindings(evidence)]
    : [];
  const deniesReading = clusterAccess?.missing.some(
    ({ verb, group }) => group !== DEVICE_GROUP && (verb === 'get' || verb === 'list'),
  );
  if (clusterFault === undefined || deniesReading) return findings;
  const fix =
    'Check KUBECONFIG or the settings cluster and kubeconfig-secret, that the credentials are current, and that the API server can be reached from here.';
  return [...findings, { severity: 'error', reason: 'ClusterUnreachable', message: clusterFault, fix }];
}

export function cloudFindings({ cloudAccess = [], cloudFault }: Evidence): readonly DoctorFinding[] {
  if (cloudFault === undefined || cloudAccess.some(isError)) return cloudAccess;
  const message = `The node groups could not be listed: ${cloudFault}`;
  const fix = 'Check the setting cloud, the credentials, the region and the network path.';
  return [...cloudAccess, { severity: 'error', reason: 'CloudUnreachable', message, fix }];
}
