import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { whatIf } from '../../../shared/explain/what-if/what-if.ts';
import { additionsFrom } from '../../../shared/input/additions.ts';
import { snapshotFrom } from '../../../shared/input/snapshot.ts';
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../../shared/model/well-known.ts';
import { runDavit } from '../../cli/run-davit.ts';
import { claimSpec, claimTemplate, deviceClass, fromTemplate, slice, wanting } from '../../support/devices.ts';
import { boundDisk, container, daemonSet, group, labelIn, mounting, pod, repeat } from '../../support/documents.ts';
import { inputOf } from '../../support/planning.ts';

const CHART = 'test/explain/what-if/chart.yaml';

const workload = (kind, name, { cpu = '3', pod: podSpec, ...spec } = {}) => ({
  apiVersion: kind === 'Job' ? 'batch/v1' : 'apps/v1',
  kind,
  metadata: { name },
  spec: {
    template: {
      metadata: { labels: { app: name } },
      spec: { containers: [container('main', { cpu, memory: '64Mi' })], ...podSpec },
    },
    ...spec,
  },
});

function apply(manifests, cluster = [group('w')]) {
  const { classes } = snapshotFrom([{ source: 'cluster', value: cluster }]);
  const additions = additionsFrom([{ source: 'app.yaml', value: manifests }], classes);
  const { plan, whatIf: compared } = whatIf(inputOf(cluster), { additions });
  const grown = Object.fromEntries(plan.grow.map(({ group: name, from, to }) => [name, to - from]));
  return { ...plan, ...compared, grown, pending: plan.pods.flatMap(({ pods }) => pods).sort() };
}

test('Helm’s output, as it comes, gives the nodes to buy and what they cost', async () => {
  const input = JSON.stringify(group('w', { hourlyPrice: 0.25 }));
  const { stdout } = await runDavit(`plan - --add ${CHART}`, { input });
  expect(stdout.split('\n').slice(0, 8)).toEqual([
    'Davit would add 4 nodes.',
    '',
    'What if',
    '  Deployment shop/web adds 4 pods.',
    '  StatefulSet shop/db adds 2 pods.',
    expect.stringMatching(/taken to suit any node.*shop\/data-db-0 and shop\/data-db-1/),
    '  Left out: CronJob default/report (runs on a schedule) and Pod default/test-connection (is a Helm test hook).',
    '  It costs 1.000 an hour (730.00 a month) more than the plain plan: 1.000 against 0.000.',
  ]);
  const document = JSON.parse((await runDavit(`plan - --add ${CHART} --json`, { input })).stdout);
  expect(document).toMatchObject({ kind: 'Plan', whatIf: { hourlyCost: { plain: 0, whatIf: 1, change: 1 } } });
});

test('standard input serves one purpose', async () => {
  const refused = await runDavit('plan - --add -', { input: readFileSync(CHART, 'utf8') });
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('not both') });
});

test.each([
  ['Deployment', {}, 1],
  ['Deployment', { replicas: 0 }, 0],
  ['ReplicaSet', { replicas: '3' }, 3],
  ['Job', {}, 1],
  ['Job', { parallelism: 5, completions: 2 }, 2],
  ['Job', { parallelism: 3, completions: 100 }, 3],
  ['Job', { parallelism: 3, suspend: true }, 0],
])('a %s with %j starts %i pods', (kind, spec, expected) => {
  const { pending, grown } = apply(workload(kind, 'app', spec));
  expect([pending.length, grown.w ?? 0]).toEqual([expected, expected]);
});

test('a pod saved from another cluster is pending here', () => {
  expect(apply(pod('one', { on: 'elsewhere' })).grown).toEqual({ w: 1 });
});

test('the cluster’s priority and runtime classes apply, and so do the chart’s own', () => {
  const runtime = { kind: 'RuntimeClass', metadata: { name: 'vm' }, overhead: { podFixed: { cpu: '1' } } };
  const sandboxed = workload('Deployment', 'app', { replicas: 4, cpu: '1', pod: { runtimeClassName: 'vm' } });
  expect(apply(sandboxed, [group('w'), runtime]).grown).toEqual({ w: 2 });
  const idle = { kind: 'PriorityClass', metadata: { name: 'idle' }, value: -100 };
  const filler = workload('Deployment', 'app', { pod: { priorityClassName: 'idle' } });
  expect(apply([filler, idle]).pods).toMatchObject([{ reason: 'Expendable' }]);
});

test('matchLabelKeys keeps a new revision apart from itself, and not from another', () => {
  const apart = (matchLabelKeys) => {
    const term = { labelSelector: { matchLabels: { app: 'app' } }, topologyKey: HOSTNAME_LABEL, matchLabelKeys };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    const other = pod('other', { on: 'w-0', labels: { app: 'app', 'pod-template-hash': 'old' } });
    return apply(workload('Deployment', 'app', { replicas: 2, cpu: '1', pod: { affinity } }), [
      group('w', { nodes: 1 }),
      other,
    ]);
  };
  expect([apart(['pod-template-hash']).grown, apart([]).grown]).toEqual([{ w: 1 }, { w: 2 }]);
});

describe('a workload that the cluster already has', () => {
  const running = (index) =>
    pod(`web-${index}`, { on: `w-${index}`, cpu: '3', app: 'web-5d8f7c', labels: { 'pod-template-hash': '5d8f7c' } });
  const cluster = [group('w', { nodes: 2, hourlyPrice: 1 }), running(0), running(1)];

  test.each([
    [{ replicas: 2 }, 0, 'adds 0 pods, keeps 2 and removes 0'],
    [{ replicas: 5 }, 3, 'adds 3 pods, keeps 2 and removes 0'],
    [{ replicas: 1 }, -1, 'adds 0 pods, keeps 1 and removes 1'],
    [{ replicas: 2, cpu: '1' }, -1, 'adds 2 pods, keeps 0 and removes 2'],
  ])('is updated to %j', (spec, change, note) => {
    const { hourlyCost, notes } = apply(workload('Deployment', 'web', spec), cluster);
    expect([hourlyCost.change, notes]).toEqual([change, [expect.stringContaining(note)]]);
  });
});

describe('volumes', () => {
  const zones = [group('a', { hourlyPrice: 1 }), group('b', { zone: 'zone-b', hourlyPrice: 2 })];
  const inB = {
    kind: 'StorageClass',
    metadata: { name: 'b', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: 'ebs.csi.aws.com',
    volumeBindingMode: 'WaitForFirstConsumer',
    allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE_LABEL, values: ['zone-b'] }] }],
  };
  const spec = { accessModes: ['ReadWriteOnce'] };
  const database = workload('StatefulSet', 'db', {
    replicas: 2,
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }],
  });

  test('new claims go where the default class allows', () => {
    expect(apply(database, [zones, inB])).toMatchObject({ pending: ['default/db-0', 'default/db-1'], grown: { b: 2 } });
    const volumes = [{ name: 'scratch', ephemeral: { volumeClaimTemplate: { spec } } }];
    expect(apply(workload('Job', 'app', { pod: { volumes } }), [zones, inB]).grown).toEqual({ b: 1 });
  });

  test('a claim left from before ties its pod to its zone', () => {
    expect(apply(database, [zones, boundDisk('data-db-1', labelIn(ZONE_LABEL, 'zone-b'))]).grown).toEqual({
      a: 1,
      b: 1,
    });
  });

  test('a claim that nothing creates holds its pod back', () => {
    expect(apply(workload('Job', 'app', { pod: mounting('typo') })).pods).toMatchObject([{ reason: 'ClaimMissing' }]);
  });
});

test('a DaemonSet takes room on nodes old and new', () => {
  const manifests = [
    daemonSet('agent', container('main', { cpu: '1' })),
    workload('Job', 'app', { parallelism: 4, cpu: '2' }),
  ];
  expect(apply(manifests, [group('w', { nodes: 1 })]).grown).toEqual({ w: 3 });
});

test('growth without a price is named, not guessed', () => {
  expect(apply(workload('Job', 'app')).hourlyCost).toBeUndefined();
  const partly = apply(workload('Job', 'app'), [group('w'), group('tiny', { cpu: '1', hourlyPrice: 1 })]);
  expect(partly).toMatchObject({ hourlyCost: { change: 0 }, unpricedGroups: ['w'] });
});

test('every kind that may start pods is named, however long the chart', async () => {
  const custom = (api, kind, name = 'main') => ({ apiVersion: `${api}/v1`, kind, metadata: { name }, spec: {} });
  const manifests = [
    repeat(25, (index) => workload('Deployment', `app-${index}`, { cpu: '10m' })),
    repeat(25, (index) => custom('example.test', 'Database', `db-${index}`)),
    ['Prometheus', 'Alertmanager', 'ServiceMonitor'].map((kind) => custom('monitoring.coreos.com', kind)),
    custom('gateway.networking.k8s.io', 'Gateway'),
    custom('apps.kruise.io', 'DaemonSet'),
    custom('rbac.authorization.k8s.io', 'Role'),
    custom('policy', 'PodDisruptionBudget'),
  ];
  const { notes, unknownKinds } = apply(manifests);
  expect(unknownKinds).toEqual(['Database', 'Prometheus', 'Alertmanager', 'Gateway', 'DaemonSet']);
  expect(notes.at(-1)).toMatch(/db-2 and 22 more.*Prometheus default\/main.*Alertmanager default\/main/);
  const { stdout } = await runDavit('plan docs/examples/cluster.yaml --add -', { input: JSON.stringify(manifests) });
  expect(stdout).toContain('Pods that Database, Prometheus, Alertmanager, Gateway and DaemonSet objects may start');
});

test('another project’s workload is named as left out', () => {
  const rollout = { ...workload('Rollout', 'canary'), apiVersion: 'argoproj.io/v1alpha1' };
  expect(apply([rollout, workload('Job', 'app')]).notes.at(-1)).toContain('Left out: Rollout default/canary');
});

test.each([
  [workload('Deployment', 'app', { replicas: 1e9 }), 'Deployment default/app: brings the added pods to 1000000000'],
  [
    workload('Deployment', 'app', { replicas: -1 }),
    'app.yaml: Deployment default/app: spec.replicas: expected a whole',
  ],
  [workload('Job', 'app', { cpu: '2 cores' }), 'spec.template.spec.containers[0].resources.requests.cpu: expected a'],
  [workload('Deploymnet', 'app'), 'kind: expected Deployment, got "Deploymnet"'],
  [{ kind: 'Deployment', metadata: { name: 'app' }, spec: {} }, 'spec.template: is missing'],
  [{ kind: 'Service', metadata: { name: 'app' } }, 'the files hold no Deployment'],
])('a bad manifest is refused: %#', (manifest, message) => {
  expect(() => apply(manifest)).toThrow(message);
});

test('a manifest’s claim template is judged with the cluster’s classes and slices', () => {
  const manifests = [
    claimTemplate('two', claimSpec([wanting(2)])),
    workload('Job', 'train', { cpu: '1', parallelism: 3, pod: fromTemplate('two') }),
  ];
  expect(apply(manifests, [deviceClass(), group('gpu', { nodes: 1 }), slice('gpu-0', 2)].flat()).grown).toEqual({
    gpu: 2,
  });
});
