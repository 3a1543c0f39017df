import type { Workloads } from '../../model/snapshot.ts';
import { formatInstant } from '../../model/time.ts';
import type { PlanContext } from '../../planning/state/fleet.ts';
import { gravestFirst } from '../summary.ts';
import { cloudFindings, clusterFindings } from './access.ts';
import { budgetFindings } from './budgets.ts';
import { contextOf, plannerFindings } from './context.ts';
import { groupFindings } from './groups.ts';
import { hintFindings } from './hints.ts';
import { historyFindings } from './history.ts';
import { providerIdFindings, strayNodeFindings } from './nodes.ts';
import { priorityFindings } from './priorities.ts';
import { quotaFindings } from './quotas.ts';
import { unservedRequests } from './requests.ts';
import { dryRunFindings, lastRunFindings } from './running.ts';
import type { Diagnosis, DoctorFinding, Evidence } from './types.ts';
import { versionFindings } from './version.ts';
import { webhookFindings } from './webhooks.ts';

/** The findings by what was checked. A check that lacks its evidence has none, not even an empty list. */
type Results = Record<string, readonly DoctorFinding[] | undefined>;

function workloadsOf({ cluster }: Evidence): Workloads | undefined {
  return cluster?.workloads === 'NotRead' ? undefined : cluster?.workloads;
}

function runChecks(evidence: Evidence, context: PlanContext): Results {
  const { cluster, cloud, clusterAccess, cloudAccess, status, settings, now } = evidence;
  const workloads = workloadsOf(evidence);
  const { fleet } = context;
  const version = clusterAccess?.version;
  return {
    'Kubernetes permissions': clusterAccess && [],
    'cloud permissions and alarms': cloudAccess?.some(isSignInFailure) ? undefined : cloudAccess && [],
    'Kubernetes version': version === undefined ? undefined : versionFindings(version),
    'dry run': dryRunFindings(settings),
    'latest runs': settings['dry-run'] ? undefined : status && lastRunFindings(status, settings, now),
    ...(settings.history !== undefined && { history: evidence.history && historyFindings(evidence.history) }),
    'other autoscalers and pauses': cluster && [],
    'priorities in other namespaces': clusterAccess && cluster && priorityFindings(cluster, evidence),
    groups: cloud && groupFindings(fleet),
    quotas: cloud?.quotas.length ? quotaFindings(context) : undefined,
    providerIDs: cluster && providerIdFindings(fleet),
    'nodes outside groups': cluster && cloud && strayNodeFindings(fleet),
    'hints against nodes': cluster && cloud && hintFindings(context),
    'disruption budgets': workloads && budgetFindings(workloads),
    ...(cluster?.provisioningRequests?.length && { ProvisioningRequests: unservedRequests(context) }),
    webhooks: workloads && webhookFindings(workloads, settings.namespace),
  };
}

const isSignInFailure = ({ reason, severity }: DoctorFinding): boolean =>
  reason === 'CloudUnreachable' && severity === 'error';

export function diagnose(evidence: Evidence): Diagnosis {
  const context = contextOf(evidence);
  const results = Object.entries(runChecks(evidence, context));
  const findings = [
    ...clusterFindings(evidence),
    ...cloudFindings(evidence),
    ...plannerFindings(evidence, context),
    ...results.flatMap(([, found]) => found ?? []),
  ];
  return {
    apiVersion: 'davit/v1',
    kind: 'Diagnosis',
    now: formatInstant(evidence.now),
    identity: evidence.clusterAccess?.identity,
    kubernetesVersion: evidence.clusterAccess?.version,
    findings: gravestFirst(findings),
    checked: results.filter(([, found]) => found).map(([name]) => name),
    notChecked: results.filter(([, found]) => !found).map(([name]) => name),
  };
}
