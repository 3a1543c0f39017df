import { expect, it } from 'vitest';
import { examine } from '../../../functions/doctor.ts';
import { renderDiagnosis } from '../../../shared/explain/doctor/render.ts';
import { permissionsIn } from '../../../shared/kubernetes/access.ts';
import { budget, node, pod } from '../../support/documents.ts';
import { inputOf } from '../../support/planning.ts';
import { diagnosisOf, findingsOf, ranAgo, workers } from './support.ts';

const lacking = (isMissing) => ({ identity: 'alice', missing: permissionsIn('kube-system').filter(isMissing) });
const fail = (message) => () => Promise.reject(new Error(message));

/** A cluster with a strict budget and a cloud with a fixed group, some of whose methods are replaced. */
function examination({ cluster: ofCluster, cloud: ofCloud, connect } = {}) {
  const documents = [workers({ min: 2, max: 2 }), pod('api-0', { on: 'w-0' }), budget('strict', 'api', 0)];
  const { snapshot, settings, now } = inputOf(documents);
  const cluster = {
    now: () => now,
    checkAccess: async () => lacking(() => false),
    readOverview: async () => snapshot,
    readWorkloads: async () => snapshot.workloads,
    status: { read: async () => ({ value: ranAgo(1, 1) }) },
    memory: { read: async () => undefined },
    ...ofCluster,
  };
  const cloud = { checkAccess: async () => [], discover: async () => snapshot, readQuotas: fail('No.'), ...ofCloud };
  const patient = { settings, provider: { cloud }, connect: connect ?? (async () => ({ cluster })) };
  return examine(patient, new AbortController().signal);
}

const reasonsOf = ({ findings }) => findings.map(({ reason }) => reason);

it('checks both sides, and owns up to quotas that it could not read', async () => {
  const diagnosis = await examination();
  expect(reasonsOf(diagnosis)).toEqual(['GroupSizeFixed', 'BudgetNeverAllows']);
  expect(diagnosis.notChecked).toEqual(['Kubernetes version', 'quotas']);
});

it('checks the cloud when it cannot sign in to the cluster', async () => {
  const diagnosis = await examination({ connect: fail('The token has expired.') });
  expect(reasonsOf(diagnosis)).toEqual(['ClusterUnreachable', 'GroupSizeFixed']);
  expect(diagnosis.findings[0]).toMatchObject({ severity: 'error', message: 'The token has expired.' });
  expect(diagnosis.checked).toEqual(['cloud permissions and alarms', 'dry run', 'groups']);
});

it('checks the cluster when the cloud is silent, and does not take that for a lack of groups', async () => {
  const diagnosis = await examination({ cloud: { discover: fail('Timed out.') } });
  expect(reasonsOf(diagnosis)).toEqual(['CloudUnreachable', 'BudgetNeverAllows']);
  expect(diagnosis.notChecked).toContain('nodes outside groups');
});

it('tells of a failed read once, by the permission that caused it', async () => {
  const denied = { severity: 'error', reason: 'CloudPermissionMissing', message: 'Denied.', fix: 'Grant it.' };
  const diagnosis = await examination({
    cluster: { checkAccess: async () => lacking(({ group }) => group === 'policy'), readWorkloads: fail('403') },
    cloud: { checkAccess: async () => [denied], discover: fail('Denied.') },
  });
  expect(reasonsOf(diagnosis)).toEqual(['ClusterPermissionMissing', 'CloudPermissionMissing']);
  expect(diagnosis.checked).toContain('latest runs');
  expect(diagnosis.notChecked).toContain('disruption budgets');
});

it('names the identity and each permission that it lacks', () => {
  const clusterAccess = lacking(({ name, resource }) => name === 'davit' || resource === 'pods/eviction');
  expect(findingsOf(workers(), { clusterAccess })[0].message).toBe(
    'Kubernetes does not allow alice what the scaler and reaper must do: create pods/eviction; get and patch leases.coordination.k8s.io/davit in kube-system.',
  );
});

it.each([
  ['create', 'scaler', ['error']],
  ['create', 'watcher', []],
  ['watch', 'reaper', []],
  ['watch', undefined, ['warning']],
])('weighs a missing %s by the function that was invoked (%s)', (wanted, role, severities) => {
  const clusterAccess = lacking(({ verb }) => verb === wanted);
  expect(findingsOf(workers(), { clusterAccess, role }).map(({ severity }) => severity)).toEqual(severities);
});

it('prints the conclusion first and the gravest finding next, with names as plain text', () => {
  const text = renderDiagnosis(diagnosisOf([workers(), node('pet\u001b[2J')], { status: ranAgo(9, 1) }));
  expect(text).toMatch(/^Found 1 error and 1 warning\.\n\n {2}error, NotRunLately\n.*\n {4}Fix: /);
  expect(text).toContain('pet\\u001b[2J');
  expect(text).toContain('Signed in to Kubernetes v1.34.1 as davit.');
  expect(renderDiagnosis(diagnosisOf())).toMatch(/^Found nothing wrong\./);
});

it('only warns of the rights to read devices, which do not explain a failed read', async () => {
  const checkAccess = async () => lacking(({ group }) => group === 'resource.k8s.io');
  const { findings } = await examination({ cluster: { checkAccess, readOverview: fail('Refused.') } });
  expect(
    findings
      .filter(({ reason }) => reason.startsWith('Cluster'))
      .map(({ severity, reason }) => `${severity} ${reason}`)
      .sort(),
  ).toEqual(['error ClusterUnreachable', 'warning ClusterPermissionMissing']);
});
