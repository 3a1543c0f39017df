import { describe, expect, test } from 'vitest';
import { readParams as onAws } from '../../infra/aws/params.ts';
import { readParams as onAzure } from '../../infra/azure/params.ts';
import { noticeOf } from '../../infra/common/params.ts';
import { readParams as onGoogle } from '../../infra/gcp/params.ts';
import { POOL } from '../clouds/aws/canned.ts';
import { NODE_ROLE } from './aws-launches.ts';
import { configFile } from './config-file.ts';

const subscription = '00000000-0000-4000-8000-000000000000';

describe.each([
  ['AWS', (given) => onAws(Object.entries(given).map((pair) => pair.join('=')))],
  ['Azure', (given) => onAzure({ subscription, 'resource-group': 'rg', ...given })],
  ['Google', (given) => onGoogle({ project: 'acme', location: 'us-central1', ...given })],
])('on %s', (cloud, readParams) => {
  const read = (given = {}) => readParams({ cluster: 'shop', ...given });

  test('a deployment is a dry run until a parameter or its config file says not, and the parameter wins', () => {
    const config = configFile('dry-run: false');
    const cases = [{}, { 'dry-run': 'false' }, { config }, { config, 'dry-run': 'true' }];
    expect(cases.map((given) => read(given).written['dry-run'])).toEqual([true, false, false, true]);
    expect(noticeOf(read())).toMatch(/in dry run.*dry-run=false.*notify nobody/s);
    expect(noticeOf(read({ config, notify: 'ops@example.com' }))).toMatch(/^Davit is live[^\n]*$/);
  });

  test('pools are deployed only to AWS', () => {
    const roles = cloud === 'AWS' && { 'node-roles': NODE_ROLE };
    const deploy = () => read({ config: configFile(JSON.stringify({ pools: [POOL] })), ...roles });
    if (cloud === 'AWS') expect(deploy().written.pools).toEqual([POOL]);
    else expect(deploy).toThrow('work on AWS only');
  });

  const withSettings = (settings, given) => read({ config: configFile(JSON.stringify(settings)), ...given });

  test('a history that the functions could not use stops the deployment', () => {
    const buckets = { AWS: 's3://acme/a', Azure: 'https://acme.blob.core.windows.net/davit', Google: 'gs://acme' };
    const { [cloud]: own, ...foreign } = buckets;
    expect(withSettings({ history: own }).written.history).toBe(own);
    for (const history of Object.values(foreign)) expect(() => withSettings({ history })).toThrow('names a bucket on');
    expect(() => withSettings({ history: './history' })).toThrow('a function does not keep');
    expect(() => withSettings({ history: `${own}?sig=s3cr3t` })).toThrow(/^(?!.*s3cr3t).*holds a query/);
    expect(() => withSettings({ history: own }, { 'history-days': '7' })).toThrow('Give history-days for');
    expect(() => read({ 'history-days': '7d' })).toThrow('a whole number from 1 to 3650');
  });

  test.each([
    [{ 'prometheus-bearer-token': 's3cr3t', 'prometheus-credentials-secret': 'beaten' }, {}],
    [{ 'prometheus-username': 'davit', 'prometheus-password': 's3cr3t' }, {}],
    [{ 'prometheus-bearer-token': 'beaten' }, { 'prometheus-credential': 's3cr3t' }],
  ])('Prometheus’s credential leaves the settings %j', (settings, given) => {
    const params = withSettings(settings, given);
    expect(params['prometheus-credential']).toBe('s3cr3t');
    expect(JSON.stringify(params.written)).not.toMatch(/s3cr3t|beaten/);
  });

  test('a password without a user is not deployed as a token', () => {
    expect(() => withSettings({ 'prometheus-password': 's3cr3t' })).toThrow('prometheus-username with');
  });

  test('the common parameters are taken as typed', () => {
    const webhook = 'https://hooks.example.com/a?b=c';
    const given = { webhook, memory: '4096', watcher: 'false', 'scaler-schedule': '*/5 * * * *' };
    expect(read({ ...given, notify: 'a@example.com, b@example.com' })).toMatchObject({
      webhook,
      memory: 4096,
      watcher: false,
      notify: ['a@example.com', 'b@example.com'],
      'scaler-schedule': expect.stringContaining('*/5 * * * '),
    });
  });

  test('the functions are never handed the webhook’s address, and a parameter beats the config file', () => {
    const webhook = 'https://hooks.example.com/s3cr3t';
    const [address, secret] = [`notification-webhook: ${webhook}`, 'notification-webhook-secret: old'].map(configFile);
    const cases = [{ config: address }, { webhook, config: secret }, { 'webhook-secret': 'new', config: address }];
    const all = cases.map(read);
    expect(all.map((each) => [each.webhook, each.written['notification-webhook-secret']])).toEqual([
      [webhook, undefined],
      [webhook, undefined],
      [undefined, 'new'],
    ]);
    expect(JSON.stringify(all.map(({ written }) => written))).not.toContain('s3cr3t');
  });

  test.each([
    [{ webhook: 'https://hooks.example.com', 'webhook-secret': 'hook' }, 'not both'],
    [{ dryrun: 'false' }, 'no parameter dryrun'],
    [{ 'dry-run': '' }, '--param dry-run: expected true or false'],
    [{ memory: '1Gi' }, '--param memory: expected'],
    [{ subnet: 'functions' }, '--param subnet: expected'],
    [{ 'reaper-schedule': '61 * * * *' }, '--param reaper-schedule: expected a cron'],
    [{ webhook: 'hooks.example.com/secret' }, /^--param webhook: expected an https:\/\/ address\.$/],
  ])('%j is refused', (given, words) => {
    expect(() => read(given)).toThrow(words);
  });

  test('a config file is checked before it ships', () => {
    const config = configFile('scale-down-uneeded-time: 5m');
    expect(() => read({ config })).toThrow(/davit\.yaml.*scale-down-unneeded-time/s);
  });
});
