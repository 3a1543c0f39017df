// Google Cloud's module, called with inputs that are written by hand and with those that the plugin makes.

import { expect, test } from 'vitest';
import { prepare } from '../../infra/gcp/prepare.ts';
import { POOL } from '../clouds/aws/canned.ts';
import { boundBy, planCalls } from './tofu.ts';
import { lostOn, releasedOn } from './upgrade.ts';

const PLACE = { cluster: 'prod', project: 'acme', location: 'us-central1-a' };
const KEY = 'projects/keys/locations/us-central1/keyRings/ring/cryptoKeys/davit';
const ACCOUNTS = ['scaler', 'reaper', 'watcher', 'invoker', 'builder'];
const identities = Object.fromEntries(ACCOUNTS.map((name) => [name, `${name}@iam-home.iam.gserviceaccount.com`]));
const released = releasedOn('gcp');
const upgraded = prepare(released.params, {});
const COMPANY = {
  ...PLACE,
  identities,
  'grant-roles': 'false',
  tags: 'team=platform',
  'kms-key': KEY,
  'log-retention': '400',
  concurrency: '2',
  subnet: 'host/main/functions',
  watcher: 'true',
  webhook: 'https://example.com/s3cr3t',
  'history-days': '14',
  'prometheus-credential': 's3cr3t',
};
const spec = {
  'dry-run': false,
  'drain-on-interruption': 'True',
  namespace: 'davit',
  'surge-before-eviction': true,
  'gcp-private-endpoint': false,
  'notification-webhook-secret': 'hook',
};

const REPORTING = { history: 'GS://acme-logs//davit/prod/', 'prometheus-credentials-secret': 'token' };

const { call } = await planCalls('gcp', {
  reporting: { ...PLACE, watcher: true, settings: REPORTING },
  plain: { ...PLACE, settings: { apiVersion: 'davit/v1', kind: 'Config', spec: null } },
  upgraded: upgraded.variables,
  company: prepare(COMPANY, {}).variables,
  configured: { ...PLACE, subnet: 'main/functions', settings: { apiVersion: 'davit/v1', kind: 'Config', spec } },
});
const functionsOf = (name) => call(name).all('google_cloudfunctions2_function.function');
const serviceOf = (name) => functionsOf(name).scaler.service_config[0];
const ofType = (name, pattern) => Object.entries(call(name).resources).filter(([address]) => pattern.test(address));

test('with three inputs and an empty config it is a dry run without the watcher, and the RBAC names the accounts that it makes', () => {
  const { outputs, all } = call('plain');
  const users = ['scaler', 'reaper'].map((name) => `${outputs.name}-${name}@acme.iam.gserviceaccount.com`);
  expect(Object.keys(functionsOf('plain')).sort()).toEqual(['reaper', 'scaler']);
  expect(serviceOf('plain')).toMatchObject({
    service_account_email: users[0],
    max_instance_count: 3,
    environment_variables: { DAVIT_DRY_RUN: 'true', DAVIT_CLUSTER: 'prod', DAVIT_GCP_LOCATION: 'us-central1-a' },
  });
  expect(all('google_service_account.function').scaler.account_id).toBe(`${outputs.name}-scaler`);
  expect(boundBy(outputs.rbac)).toEqual({ subjects: users.map((user) => `User ${user}`), namespaces: ['kube-system'] });
  expect(ofType('plain', /secret|bucket_config|history/)).toEqual([]);
});

test('no resource relies on the provider’s project or region', () => {
  // A reader is granted in the secret's own project, and a version goes by its secret's full name.
  const everything = ['upgraded', 'company'].flatMap((name) => ofType(name, /^google_(?!.*(reader|secret_version))/));
  const places = everything.flatMap(([, { project, region, location }]) => [project, region, location].filter(Boolean));
  expect(new Set(places)).toEqual(new Set(['acme', 'us-central1']));
});

test('a released deployment keeps its state and resources, and loses only the builder’s right to every repository', () => {
  const { outputs, resources, all } = call('upgraded');
  expect([upgraded.name, outputs.name]).toEqual([released.name, released.name]);
  expect(lostOn('gcp', resources)).toEqual(['google_project_iam_member.builder["roles/artifactregistry.writer"]']);
  expect(all('google_artifact_registry_repository_iam_member.builder')[''].repository).toBe(released.name);
});

test('only the reaper reads boot logs, and only in the cluster’s region', () => {
  const { all, outputs } = call('plain');
  const roles = Object.entries(all('google_project_iam_custom_role.function'));
  const readers = roles.filter(([, { permissions }]) => permissions.includes('compute.instances.getSerialPortOutput'));
  expect(readers.map(([name]) => all('google_project_iam_member.function')[name])).toMatchObject([
    {
      member: `serviceAccount:${outputs.identities.reaper}`,
      condition: [{ expression: 'resource.name.startsWith("projects/acme/zones/us-central1-")' }],
    },
  ]);
});

test('only the log sink and the watcher publish, and the sink passes the failed launches of any group', () => {
  const { all } = call('upgraded');
  expect(Object.keys(all('google_pubsub_topic_iam_member.wakers'))).toEqual(['events', 'watcher']);
  expect(all('google_logging_project_sink.events')[''].filter).toMatch(
    /GCE Managed Instance Group.*@cloudservices\..*@container-engine-robot\./s,
  );
});

test('only with drain-on-interruption does the sink pass notices, and the scaler have instances for a storm', () => {
  const filterOf = (name) => call(name).all('google_logging_project_sink.events')[''].filter;
  expect(filterOf('plain')).not.toMatch(/preempted|Maintenance/);
  expect(filterOf('configured')).toMatch(/OR protoPayload.methodName=\("compute\.instances\.preempted" OR /);
  const { scaler, reaper } = functionsOf('configured');
  expect([scaler, reaper].map(({ service_config: [service] }) => service.max_instance_count)).toEqual([60, 3]);
});

test('with a kubeconfig every function reads its secret, and the RBAC binds groups', () => {
  const { all, outputs } = call('upgraded');
  const grant = { project: 'vault', secret_id: 'kube' };
  expect(Object.values(all('google_secret_manager_secret_iam_member.reader'))).toMatchObject([grant, grant, grant]);
  expect(boundBy(outputs.rbac).subjects).toContain('Group davit:scaler');
});

test('the settings decide on going live, the namespace, the endpoint and the webhook’s secret', () => {
  const { all, outputs } = call('configured');
  const { environment_variables: variables, direct_vpc_network_interface: vpc } = serviceOf('configured');
  expect([variables.DAVIT_DRY_RUN, variables.DAVIT_GCP_PRIVATE_ENDPOINT]).toEqual(['false', undefined]);
  expect(JSON.parse(variables.DAVIT_SETTINGS)).toEqual(spec);
  expect(vpc).toMatchObject([{ network: 'main', subnetwork: 'functions' }]);
  expect(boundBy(outputs.rbac).namespaces).toEqual(['davit']);
  expect(all('google_secret_manager_secret_iam_member.reader')['webhook-reaper'].secret_id).toBe('hook');
});

test('the role for surging comes only with its setting, and is the scaler’s alone', () => {
  const [, binding] = call('configured')
    .outputs.rbac.split('---\n')
    .filter((text) => text.includes('davit-surge'));
  expect(boundBy(binding).subjects).toEqual([expect.stringMatching(/^User .*scaler/)]);
  expect(call('plain').outputs.rbac).not.toContain('davit-surge');
});

test('with existing identities and without grants it changes no IAM outside itself, and lists what to grant', () => {
  const { outputs } = call('company');
  expect(ofType('company', /^google_(service_account|project_iam)/)).toEqual([]);
  expect([outputs.identities, serviceOf('company').service_account_email]).toEqual([identities, identities.scaler]);
  expect(boundBy(outputs.rbac).subjects).toContain(`User ${identities.watcher}`);
  expect(outputs.grants).toEqual(expect.arrayContaining(call('plain').outputs.grants));
  expect(outputs.grants.find(({ identity }) => identity === 'scaler').permissions).toContain('compute.regions.get');
});

test('labels, the key, log retention and concurrency reach all that takes them', () => {
  const labelled = ofType('company', /^(?!.*notification_channel)/).filter(
    ([, each]) => 'labels' in each || 'user_labels' in each,
  );
  const labels = new Set(labelled.map(([, each]) => JSON.stringify(each.labels ?? each.user_labels)));
  expect(labels).toEqual(new Set(['{"davit-cluster":"prod","team":"platform"}']));
  const encrypted = ofType('company', /./).filter(([, each]) => JSON.stringify(each).includes(KEY));
  expect([...new Set(encrypted.map(([address]) => address.split('.')[0]))]).toEqual([
    'google_artifact_registry_repository',
    'google_cloudfunctions2_function',
    'google_logging_project_bucket_config',
    'google_pubsub_topic',
    'google_secret_manager_secret',
    'google_storage_bucket',
  ]);
  expect(call('company').all('google_logging_project_bucket_config.logs')[0].retention_days).toBe(400);
  expect(serviceOf('company').max_instance_count).toBe(2);
});

test('functions in a Shared VPC use its full names and the private endpoint', () => {
  expect(serviceOf('company')).toMatchObject({
    direct_vpc_egress: 'VPC_EGRESS_PRIVATE_RANGES_ONLY',
    direct_vpc_network_interface: [
      {
        network: 'projects/host/global/networks/main',
        subnetwork: 'projects/host/regions/us-central1/subnetworks/functions',
      },
    ],
    environment_variables: { DAVIT_GCP_PRIVATE_ENDPOINT: 'true' },
  });
});

test('the functions are told where the webhook’s address is, may read it, and never hold it', () => {
  const { secret_id } = call('company').all('google_secret_manager_secret_iam_member.webhook').watcher;
  expect(serviceOf('company').environment_variables.DAVIT_NOTIFICATION_WEBHOOK_SECRET).toBe(secret_id);
  expect(JSON.stringify(functionsOf('company'))).not.toContain('s3cr3t');
});

test('history_days makes a private bucket with that expiry and the key, and the functions use it', () => {
  const { all, outputs } = call('company');
  const bucket = all('google_storage_bucket.history')[0];
  expect(bucket).toMatchObject({
    public_access_prevention: 'enforced',
    encryption: [{ default_kms_key_name: KEY }],
    lifecycle_rule: [{ action: [{ type: 'Delete' }], condition: [{ age: 14 }] }],
  });
  expect(bucket.name.length).toBeLessThanOrEqual(63);
  const url = `gs://${bucket.name}`;
  expect([outputs.history, serviceOf('company').environment_variables.DAVIT_HISTORY]).toEqual([url, url]);
  expect(all('google_storage_bucket_iam_member.history')['reaper-objectCreator'].bucket).toBe(bucket.name);
});

test('in your own bucket the scaler and the reaper write below the prefix, and delete only a dry run’s memory', () => {
  const { all, outputs } = call('reporting');
  const grants = Object.values(all('google_storage_bucket_iam_member.history'));
  const keys = 'resource.name.startsWith("projects/_/buckets/acme-logs/objects/davit/prod/';
  const of = (name) => grants.filter(({ member }) => member === `serviceAccount:${outputs.identities[name]}`);
  expect(['scaler', 'reaper', 'watcher'].map((name) => of(name).length)).toEqual([3, 3, 0]);
  expect(Object.fromEntries(of('reaper').map(({ role, condition }) => [role, condition[0].expression]))).toEqual({
    'roles/storage.objectViewer': `resource.name == "projects/_/buckets/acme-logs" || ${keys}")`,
    'roles/storage.objectCreator': `${keys}")`,
    'roles/storage.objectUser': `${keys}trial/")`,
  });
  expect(outputs.grants.filter(({ scope }) => scope.endsWith('buckets/acme-logs'))).toHaveLength(6);
  expect(all('google_storage_bucket.history')).toEqual({});
});

test('the functions that push may read Prometheus’s secret, whoever made it', () => {
  const readers = call('reporting').all('google_secret_manager_secret_iam_member.reader');
  expect(Object.keys(readers)).toEqual(['prometheus-reaper', 'prometheus-scaler']);
  const { secret_id } = call('company').all('google_secret_manager_secret_iam_member.prometheus').scaler;
  expect(serviceOf('company').environment_variables.DAVIT_PROMETHEUS_CREDENTIALS_SECRET).toBe(secret_id);
});

test('settings that would fail every run, or show a secret, fail the plan', async () => {
  const nodes = Array.from({ length: 2000 }, (_, index) => `0:5:group-number-${index}`);
  const settings = { 'dry-rnu': false, 'notification-webhook': 'https://example.com', nodes, pools: [POOL] };
  const { errors } = await planCalls('gcp', {
    bad: { ...PLACE, settings },
    folder: { ...PLACE, settings: { history: '/tmp/history', 'prometheus-password': 'x' } },
    twice: { ...PLACE, history_days: 7, settings: { history: 'gs://acme' } },
  });
  for (const words of ['Write the setting history as gs://', 'Give prometheus_credential', 'Give history_days for'])
    expect(errors.join()).toContain(words);
  expect(errors.join()).toMatch(/no setting dry-rnu.*Give webhook_secret.*pools works on AWS only.*over 30000 bytes/s);
});

test('a setting that would be ignored, or a blank secret, fails the plan', async () => {
  const { errors } = await planCalls('gcp', {
    stray: { ...PLACE, settings: { spec: { 'dry-run': false }, 'dry-run': true } },
    blank: { ...PLACE, kubeconfig_secret: '' },
  });
  expect(errors.join()).toContain('A setting is outside spec');
  expect(errors.join()).toContain('For no kubeconfig_secret, give null');
});
