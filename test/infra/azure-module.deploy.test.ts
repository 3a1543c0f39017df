// Azure's module, called with inputs that are written by hand and with those that the plugin makes.
import { expect, test } from 'vitest';
import { prepare } from '../../infra/azure/prepare.ts';
import { SUBSCRIPTION } from '../clouds/azure/stand-in/world.ts';
import { boundBy, planCalls } from './tofu.ts';
import { lostOn, releasedOn } from './upgrade.ts';

const ROOT = `/subscriptions/${SUBSCRIPTION}`;
const idOf = (path) => `${ROOT}/resourceGroups/rg/providers/Microsoft.${path}`;
const [CLUSTER, VAULT] = ['ContainerService/managedClusters/shop', 'KeyVault/vaults/keys'].map(idOf);
const [SUBNET, NEAR] = ['Network/virtualNetworks/v/subnets/a', 'Compute/proximityPlacementGroups/near'].map(idOf);
const KEY = 'https://keys.vault.azure.net/keys/davit';
const [MADE, EXISTING] = ['11111111-1111-4111-8111-111111111111', '44444444-4444-4444-8444-444444444444'];

const NOTICES = 'azurerm_eventgrid_system_topic_event_subscription.notices[0]';
const PLACE = { cluster: 'shop', subscription: SUBSCRIPTION, resource_group: 'rg' };
const fromPlugin = (params) =>
  prepare({ cluster: 'shop', subscription: SUBSCRIPTION, 'resource-group': 'rg', ...params }, {});
const released = releasedOn('azure');
const upgraded = fromPlugin(released.params);
const identityOf = (name) => [name, idOf(`ManagedIdentity/userAssignedIdentities/${name}`)];

const CONTAINER = 'https://logs.blob.core.windows.net/davit';

const { call } = await planCalls('azure', {
  recording: fromPlugin({ 'history-days': '14', 'kms-key': KEY, 'prometheus-credential': 's3cr3t' }).variables,
  reporting: {
    ...PLACE,
    watcher: true,
    history_resource_group: 'logs',
    settings: {
      history: `${CONTAINER}/shop`,
      'prometheus-credentials-secret': 'https://keys.vault.azure.net/secrets/token',
    },
  },
  plain: PLACE,
  upgraded: upgraded.variables,
  locked: fromPlugin({
    lockdown: 'true',
    'pod-subnets': SUBNET,
    'pool-links': NEAR,
    'writable-groups': 'workers',
    'kms-key': KEY,
    webhook: 'https://example.com/s3cr3t',
  }).variables,
  company: fromPlugin({
    identities: Object.fromEntries(['scaler', 'reaper', 'storage'].map(identityOf)),
    'grant-roles': 'false',
    'kms-key': KEY,
    tags: 'Team=Platform',
    'log-retention': '365',
    concurrency: '2',
    subnet: SUBNET,
  }).variables,
  own: {
    ...PLACE,
    dry_run: false,
    health_topic: 'rg/health',
    settings: {
      'dry-run': true,
      'drain-on-interruption': true,
      'kubeconfig-secret': 'https://keys.vault.azure.net/secrets/kube/0123abcd',
    },
    webhook_secret: 'https://keys.vault.azure.net/secrets/webhook',
    writable_groups: ['workers'],
    reaper_schedule: '*/5 * * * *',
    notify: ['ops@example.com', 'https://example.com/hook'],
    watcher: true,
  },
});
const appsOf = (name) => call(name).all('azurerm_function_app_flex_consumption.function');

/** The scopes on which a function is assigned a custom role with a matching action. */
function scopesOf(name, holder, action) {
  const roles = call(name).all('azurerm_role_definition.function');
  return Object.entries(call(name).all('azurerm_role_assignment.function'))
    .filter(([key]) => key.startsWith(holder) && roles[key].permissions[0].actions.some((each) => action.test(each)))
    .map(([, { scope }]) => scope);
}

test('with three inputs it is a dry run without the watcher, and the RBAC names the identities that it makes', () => {
  const app = { maximum_instance_count: 40, app_settings: { DAVIT_DRY_RUN: 'true', DAVIT_CLUSTER: 'shop' } };
  expect(Object.values(appsOf('plain'))).toMatchObject([app, app]);
  expect(boundBy(call('plain').outputs.rbac)).toEqual({ subjects: [`User ${MADE}`], namespaces: ['kube-system'] });
  expect(scopesOf('plain', 'scaler', /virtualMachineScaleSets/)).toEqual([`${ROOT}/resourceGroups/nodes`]);
  expect(scopesOf('plain', 'scaler', /agentPools\/write/)).toEqual([CLUSTER]);
});

test('a released deployment keeps its state, and loses only the notices that it did not use', () => {
  const { outputs, resources } = call('upgraded');
  expect([upgraded.name, outputs.name]).toEqual([released.name, released.name]);
  expect(lostOn('azure', resources)).toEqual([NOTICES]);
});

test('notices are subscribed to with a health topic and drain-on-interruption', () => {
  expect(call('own').resources[NOTICES]).toMatchObject({ system_topic: 'health' });
});

test('the watcher may only sign in to AKS', () => {
  expect([scopesOf('upgraded', 'watcher', /./), scopesOf('own', 'watcher', /./)]).toEqual([[CLUSTER], []]);
  expect(scopesOf('upgraded', 'watcher', /agentPools/)).toEqual([]);
});

test.each(['scaler', 'reaper'])('with writable groups, the %s reads all groups and changes only those', (holder) => {
  const writes = /(agentPools|virtualMachineScaleSets)\/(write|delete)/;
  expect(scopesOf('locked', holder, writes)).toEqual([`${CLUSTER}/agentPools/workers`]);
  expect(scopesOf('locked', holder, /agentPools\/read/)).toEqual([CLUSTER]);
  expect(scopesOf('own', holder, writes)).toEqual([idOf('Compute/virtualMachineScaleSets/workers')]);
  expect(scopesOf('own', holder, /virtualMachineScaleSets\/read/)).toEqual([`${ROOT}/resourceGroups/rg`]);
});

test.each(['scaler', 'reaper'])('the %s gets the action for its type on each resource that a pool names', (holder) => {
  expect(scopesOf('locked', holder, /subnets\/join\/action/)).toEqual([SUBNET]);
  expect(scopesOf('locked', holder, /proximityPlacementGroups\/write/)).toEqual([NEAR]);
});

test('under lockdown nothing goes into the node resource group, and the subscription is only read', () => {
  const sources = (name) => Object.keys(call(name).all('azurerm_eventgrid_event_subscription.launch_failures'));
  expect([sources('plain'), sources('locked')]).toEqual([['pools', 'vms'], ['pools']]);
  expect(scopesOf('locked', 'reaper', /virtualMachineScaleSets/)).toEqual([ROOT]);
  expect(scopesOf('locked', '', /(?<!\/read)$/)).not.toContain(ROOT);
});

test('a self-managed cluster’s functions read their two secrets, and inputs beat settings', () => {
  const { all, outputs } = call('own');
  const scopes = Object.values(all('azurerm_role_assignment.vault')).map(({ scope }) => scope);
  expect(scopes).toEqual(['kube', 'webhook'].flatMap((name) => Array(3).fill(`${VAULT}/secrets/${name}`)));
  expect(boundBy(outputs.rbac).subjects).toContain('Group davit:watcher');
  expect(appsOf('own').reaper.app_settings).toMatchObject({
    DAVIT_DRY_RUN: 'false',
    DAVIT_NOTIFICATION_WEBHOOK_SECRET: 'https://keys.vault.azure.net/secrets/webhook',
    SCHEDULE: '0 */5 * * * *',
  });
});

test('an app is told where the webhook’s address is, and never the address', () => {
  expect(appsOf('locked').scaler.app_settings).toHaveProperty('DAVIT_NOTIFICATION_WEBHOOK_SECRET');
  expect(JSON.stringify(appsOf('locked'))).not.toContain('s3cr3t');
});

test('with existing identities and without grants it makes neither, and lists what to grant', () => {
  const { resources, outputs } = call('company');
  expect(Object.keys(resources).filter((address) => /^azurerm_(role|user_assigned)/.test(address))).toEqual([]);
  expect(boundBy(outputs.rbac).subjects).toEqual([`User ${EXISTING}`]);
  expect(outputs.grants).toEqual([
    ...call('plain').outputs.grants,
    { identity: 'storage', scope: `${VAULT}/keys/davit`, role: 'Key Vault Crypto Service Encryption User' },
  ]);
});

test('the key encrypts every storage account, and the queue', () => {
  const { all } = call('locked');
  const accounts = all('azurerm_storage_account.this');
  const encrypted = { customer_managed_key: [{ key_vault_key_id: KEY }] };
  expect(Object.values(accounts)).toMatchObject([encrypted, encrypted, encrypted]);
  expect(accounts.events.queue_encryption_key_type).toBe('Account');
  expect(all('azurerm_role_assignment.vault').key.scope).toBe(`${VAULT}/keys/davit`);
});

test('tags, log retention, concurrency and the subnet reach all that takes them', () => {
  const resources = Object.values(call('company').resources);
  const valuesOf = (name) => [
    ...new Set(resources.filter((each) => name in each).map((each) => JSON.stringify(each[name]))),
  ];
  expect(['tags', 'retention_in_days', 'maximum_instance_count', 'virtual_network_subnet_id'].map(valuesOf)).toEqual([
    ['{"Team":"Platform","davit-cluster":"shop"}'],
    ['365'],
    ['2'],
    [`"${SUBNET}"`],
  ]);
});

test('history_days makes a private container with that expiry and the key, and the functions use it', () => {
  const { all, outputs } = call('recording');
  const account = all('azurerm_storage_account.this').history;
  expect(account).toMatchObject({
    allow_nested_items_to_be_public: false,
    customer_managed_key: [{ key_vault_key_id: KEY }],
  });
  const [{ actions }] = all('azurerm_storage_management_policy.history')[0].rule;
  expect(actions[0].base_blob[0].delete_after_days_since_modification_greater_than).toBe(14);
  const url = `${account.primary_blob_endpoint}history`;
  expect([outputs.history, appsOf('recording').reaper.app_settings.DAVIT_HISTORY]).toEqual([url, url]);
  expect(all('azurerm_role_assignment.history').reaper.scope).toBe(
    `${account.id}/blobServices/default/containers/history`,
  );
  expect(Object.keys(call('plain').resources).filter((address) => address.includes('history'))).toEqual([]);
});

test('in your own container the scaler and the reaper read and write, and delete nothing', () => {
  const { all, outputs } = call('reporting');
  const scope = `${ROOT}/resourceGroups/logs/providers/Microsoft.Storage/storageAccounts/logs/blobServices/default/containers/davit`;
  expect(all('azurerm_role_assignment.history')).toEqual({
    scaler: expect.objectContaining({ scope }),
    reaper: expect.objectContaining({ scope }),
  });
  const [{ data_actions }] = all('azurerm_role_definition.history')[0].permissions;
  expect(data_actions.map((action) => action.split('/containers/')[1])).toEqual(['blobs/read', 'blobs/write']);
  expect(outputs.grants).toContainEqual({ identity: 'scaler', scope, data_actions });
});

test('the apps are told where Prometheus’s credential is, and those that push may read your own secret', () => {
  const secret = call('recording').all('azurerm_key_vault_secret.prometheus')[0];
  expect(appsOf('recording').scaler.app_settings.DAVIT_PROMETHEUS_CREDENTIALS_SECRET).toBe(secret.versionless_id);
  expect(JSON.stringify(appsOf('recording'))).not.toContain('s3cr3t');
  const readers = Object.keys(call('reporting').all('azurerm_role_assignment.vault'));
  expect(readers).toEqual(['prometheus-reaper', 'prometheus-scaler']);
});

test('a provider for another subscription fails the plan', async () => {
  const { errors } = await planCalls('azure', { bad: { ...PLACE, subscription: MADE } });
  expect(errors.join()).toContain(`The provider is not set to the subscription ${MADE}`);
});
