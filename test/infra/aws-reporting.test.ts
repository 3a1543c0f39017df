// What the history and Prometheus add to the stack.
import { expect, test } from 'vitest';
import { resolvedJson } from '../../infra/aws/cloudformation.ts';
import { deploymentOf } from '../../infra/aws/deployment.ts';
import { readParams } from '../../infra/aws/params.ts';
import { policyOf } from '../../infra/aws/roles.ts';
import { loadSettings } from '../../shared/input/settings.ts';
import { placeOf } from '../../shared/model/history-place.ts';
import { configFile } from './config-file.ts';
import { denied } from './iam.ts';

const PLACE = { partition: 'aws', region: 'ap-southeast-1', account: '111122223333' };
const KEY = 'arn:aws:kms:ap-southeast-1:111122223333:key/1234abcd-12ab';

function deploy(given = {}, settings = {}) {
  const params = readParams([], { cluster: 'shop', config: configFile(JSON.stringify(settings)), ...given });
  const resolved = (part) => JSON.parse(resolvedJson(part, PLACE));
  const stack = resolved(deploymentOf(params));
  const may = (name, action, resource, context) =>
    denied(resolved(policyOf(name, params)), [{ action, resource, context }]).length === 0;
  return { ...stack, may, settings: loadSettings({ env: stack.functions.reaper.environment }) };
}

test('without them a deployment has no bucket and no right to one', () => {
  expect(JSON.stringify(deploy())).not.toMatch(/s3:|HISTORY|aps:|prometheus/);
});

test('history-days makes a private bucket with that expiry, which outlasts the stack, and the functions use it', () => {
  const { resources, outputs, settings, may } = deploy({ 'history-days': '14', 'kms-key': KEY });
  const { BucketName, ...bucket } = resources.HistoryBucket.Properties;
  expect([settings.history, outputs.History.Value]).toEqual([`s3://${BucketName}`, `s3://${BucketName}`]);
  expect(resources.HistoryBucket.DeletionPolicy).toMatch(/^Retain/);
  expect(bucket.LifecycleConfiguration.Rules).toMatchObject([{ Status: 'Enabled', ExpirationInDays: 14 }]);
  expect(Object.values(bucket.PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
  expect(JSON.stringify(bucket.BucketEncryption)).toContain(KEY);
  expect(may('reaper', 's3:PutObject', `arn:aws:s3:::${BucketName}/trial/memory`)).toBe(true);
  expect(may('reaper', 'kms:GenerateDataKey', KEY, { 'kms:ViaService': 's3.ap-southeast-1.amazonaws.com' })).toBe(true);
  expect(may('reaper', 'kms:GenerateDataKey', KEY)).toBe(false);
});

test('clusters whose names are long, or differ only in case, get buckets that S3 takes and tells apart', () => {
  const clusters = ['shop', 'Shop', `${'Long_name.'.repeat(9)}a`, `${'Long_name.'.repeat(9)}b`];
  const names = clusters.map((cluster) => placeOf(deploy({ cluster, 'history-days': 1 }).settings.history).bucket);
  expect(new Set(names).size).toBe(4);
  for (const name of names) expect(name).toMatch(/^[a-z0-9-]{3,63}$/);
});

test('in your own bucket the scaler and the reaper read and write below the prefix, and delete nothing', () => {
  const { resources, may } = deploy({}, { history: 'S3://acme/davit/shop/' });
  const who = (action, path) => ['scaler', 'reaper', 'watcher'].filter((f) => may(f, action, `arn:aws:s3:::${path}`));
  expect(resources).not.toHaveProperty('HistoryBucket');
  expect(who('s3:ListBucket', 'acme')).toEqual(['scaler', 'reaper']);
  for (const action of ['s3:GetObject', 's3:PutObject']) {
    expect(who(action, 'acme/davit/shop/records/a')).toEqual(['scaler', 'reaper']);
    expect(who(action, 'acme/davit/shop-2/records/a')).toEqual([]);
  }
  expect(who('s3:DeleteObject', 'acme/davit/shop/records/a')).toEqual([]);
});

test('Prometheus’s token goes into a secret, which the functions that push may read', () => {
  const { resources, functions, settings, may } = deploy({}, { 'prometheus-bearer-token': 's3cr3t' });
  const Name = settings['prometheus-credentials-secret'];
  expect(resources.PrometheusSecret.Properties).toEqual({ Name, SecretString: 's3cr3t' });
  expect(JSON.stringify(functions)).not.toContain('s3cr3t');
  const secret = `arn:aws:secretsmanager:ap-southeast-1:111122223333:secret:${Name}-AbCdEf`;
  const readers = ['scaler', 'reaper', 'watcher'].filter((name) => may(name, 'secretsmanager:GetSecretValue', secret));
  expect(readers).toEqual(['scaler', 'reaper']);
});

test.each([
  ['https://aps-workspaces.eu-west-1.amazonaws.com/workspaces/ws-1a-2b/api/v1/remote_write', [true, true, false]],
  ['https://metrics.example.com/write', [true, false, true]],
])('signed pushes to %s reach its workspace, or else those of the account', (address, expected) => {
  const { may } = deploy({}, { 'prometheus-remote-write': address, 'prometheus-sigv4-region': 'eu-west-1' });
  const workspaces = ['111122223333:workspace/ws-1a-2b', '9999:workspace/ws-1a-2b', '111122223333:workspace/ws-9'];
  expect(workspaces.map((each) => may('scaler', 'aps:RemoteWrite', `arn:aws:aps:eu-west-1:${each}`))).toEqual(expected);
});
