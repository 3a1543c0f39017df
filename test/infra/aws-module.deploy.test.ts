// One apply to moto serves every test, in order. What the provider then reads back is held against the Serverless stack.

import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { load, loadAll } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { resolvedJson } from '../../infra/aws/cloudformation.ts';
import { deploymentOf } from '../../infra/aws/deployment.ts';
import { readParams } from '../../infra/aws/params.ts';
import { policyOf } from '../../infra/aws/roles.ts';
import { rbacFor } from '../../infra/common/rbac.ts';
import { buildZip } from '../../scripts/zips.ts';
import { loadSettings } from '../../shared/input/settings.ts';
import { FUNCTIONS } from '../../shared/model/trigger.ts';
import { useAccount } from '../clouds/aws/account.ts';
import { POOL } from '../clouds/aws/canned.ts';
import { EVENTS } from '../clouds/aws/events.ts';
import { RUNTIME, resultIn } from '../clouds/aws/runtime.ts';
import { childEnv, startControlPlane } from '../support/servers/index.ts';
import { breaches, metricOf } from './aws-alarm.ts';
import { instantFleet, NODE_ROLE, POOL_TAGS } from './aws-launches.ts';
import { completeMoto, userFolder } from './aws-module.ts';
import { addPoolsExample, EKS, IMAGES, POOLED_SETTINGS } from './aws-pools-example.ts';
import { configFile } from './config-file.ts';
import { denied } from './iam.ts';
import { unzipTo } from './unzip.ts';

const MINUTE = 60_000;
const ACCOUNT = '123456789012';
/** Too long and too odd for a function's name. */
const COMPANY = 'payments_production.k8s.example.com';
const REPORTING = {
  history: 'S3://acme-logs//davit/shop/',
  'prometheus-remote-write': 'https://aps-workspaces.eu-west-1.amazonaws.com/workspaces/ws-1a-2b/api/v1/remote_write',
  'prometheus-sigv4-region': 'eu-west-1',
};
const CLUSTERS = { shop: { region: 'eu-west-1', settings: { 'enforce-node-group-min-size': true, ...REPORTING } } };
// The prices make the settings too long for the environment, and for one parameter.
const SETTINGS = {
  'hourly-price': Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`gruppe-für-${index}`, 1])),
  nodes: ['2:5:workers, 0:1:with:colon', '0:3:batch'],
  'node-group-auto-discovery': 'asg:tag=team=a=b, owned,empty=, label:ignored=yes,asg:tag=second',
  'enforce-node-group-min-size': true,
  'drain-on-interruption': true,
  'dry-run': true,
  namespace: 'default',
  'surge-before-eviction': true,
  'max-nodes-total': null,
  'prometheus-credentials-secret': 'prometheus',
  history: 's3://company-logs',
};

const account = useAccount({ keep: true });
const cp = await startControlPlane({ rbac: false });
let user = {};
let entries = new Map();
let applied = {};
let secondPlan = {};
let state = {};
let network = {};

const ROOT_MODULE = undefined;
/** A module's resources of one type, by key. */
function read(module, type) {
  const { instances = [] } = state.resources.find((each) => each.module === module && each.type === type) ?? {};
  return Object.fromEntries(instances.map(({ index_key = 0, attributes }) => [index_key, attributes]));
}
const ownArn = (type) => read(ROOT_MODULE, type)[0].arn;

beforeAll(async () => {
  user = userFolder(account, (await buildZip('aws')).zip);
  entries = completeMoto(account);
  const [{ SubnetId, VpcId }] = (await account.ec2.describeSubnets({})).Subnets;
  const { GroupId } = await account.ec2.createSecurityGroup({ GroupName: 'davit', Description: 'davit', VpcId });
  network = { subnet: SubnetId, security_group: GroupId };
  const write = (name, value) => writeFileSync(join(user.folder, name), JSON.stringify(value));
  write('terraform.tfvars.json', { clusters: CLUSTERS, company: { cluster: COMPANY, ...network } });
  write('davit.yaml', { apiVersion: 'davit/v1', kind: 'Config', spec: SETTINGS });
  cpSync(join(import.meta.dirname, 'aws-module.tf'), join(user.folder, 'company.tf'));
  addPoolsExample(user.folder, account.proxy, network);
  expect(await user.tofu('get')).toMatchObject({ stderr: '' });
  const from = Date.now();
  expect(await user.tofu('apply', '-auto-approve', '-parallelism=30')).toMatchObject({ stderr: '' });
  applied = { from, to: Date.now() };
  secondPlan = await user.tofu('plan', '-detailed-exitcode', '-parallelism=30');
  state = JSON.parse(readFileSync(join(user.folder, 'terraform.tfstate'), 'utf8'));
}, 600_000);

afterAll(async () => {
  await cp.stop();
  if (user.folder) rmSync(user.folder, { recursive: true });
});

test('a second plan is empty', () => {
  expect(secondPlan).toMatchObject({ code: 0, stdout: expect.stringContaining('No changes.') });
});

const EXAMPLE = {
  address: 'module.davit["shop"]',
  region: 'eu-west-1',
  given: () => ({ cluster: 'shop', notify: 'ops@example.com', config: configFile(JSON.stringify(REPORTING)) }),
};
const STRICT = {
  address: 'module.company',
  region: 'us-east-1',
  given: () => ({
    cluster: COMPANY,
    config: join(user.folder, 'davit.yaml'),
    watcher: false,
    memory: 2048,
    'reaper-schedule': 'rate(5 minutes)',
    notify: ownArn('aws_sns_topic'),
    'webhook-secret': 'hook',
    'kubeconfig-secret': ownArn('aws_secretsmanager_secret'),
    subnet: network.subnet,
    'security-groups': network.security_group,
    'kms-key': ownArn('aws_kms_key'),
    'log-retention': 365,
    concurrency: 3,
  }),
};

const inExample = (type) => read('module.pooled', type);
/** What the example's pool must come to, once its templates are made. */
const examplePool = () => ({
  name: 'general',
  'launch-templates': Object.fromEntries(
    Object.entries(inExample('aws_launch_template')).map(([arch, { id }]) => [arch, id]),
  ),
  subnets: [network.subnet],
});
const POOLED = {
  address: 'module.pooled.module.davit',
  region: 'us-east-1',
  given: () => ({
    cluster: EKS.name,
    config: configFile(JSON.stringify({ ...POOLED_SETTINGS, pools: [examplePool()] })),
    'node-roles': inExample('aws_iam_role')[0].arn,
  }),
};

/** IAM takes one value as it takes a list of one, in any order. */
const canonical = (policy) =>
  JSON.parse(policy, (_key, value) => {
    if (!Array.isArray(value)) return value;
    return value.length === 1 ? value[0] : value.every((each) => typeof each === 'string') ? value.toSorted() : value;
  });

describe.each([EXAMPLE, STRICT])('$address has the Serverless stack’s', ({ address, region, given }) => {
  const resolved = (part) => resolvedJson(part, { partition: 'aws', region, account: ACCOUNT });
  const stack = () => JSON.parse(resolved(deploymentOf(readParams([], given()))));
  const made = (type) => read(address, type);
  const declared = (type) =>
    Object.values(stack().resources).flatMap(({ Type, Properties }) => (Type === type ? [Properties] : []));

  test.each(FUNCTIONS)('policy for the %s', (name) => {
    const { policy } = made('aws_iam_role_policy')[name] ?? read(ROOT_MODULE, 'aws_iam_role_policy')[0];
    expect(canonical(policy)).toEqual(canonical(resolved(policyOf(name, readParams([], given())))));
  });

  test.each(FUNCTIONS)('%s, and its triggers', (name) => {
    const { provider, functions } = stack();
    const { events, ...expected } = functions[name];
    const deployed = made('aws_lambda_function')[name];
    expect(deployed).toMatchObject({
      arn: `arn:aws:lambda:${region}:${ACCOUNT}:function:${expected.name}`,
      handler: expected.handler,
      runtime: provider.runtime,
      architectures: [provider.architecture],
      memory_size: expected.memorySize,
      timeout: expected.timeout,
      reserved_concurrent_executions: expected.reservedConcurrency ?? -1,
      kms_key_arn: provider.kmsKeyArn ?? '',
    });
    expect(deployed.vpc_config[0]?.subnet_ids ?? []).toEqual(provider.vpc?.subnetIds ?? []);
    expect(made('aws_lambda_function_event_invoke_config')[name]).toMatchObject({
      maximum_retry_attempts: expected.maximumRetryAttempts,
      maximum_event_age_in_seconds: expected.maximumEventAge,
    });
    expect(made('aws_cloudwatch_log_group')[name]).toMatchObject({
      name: `/aws/lambda/${expected.name}`,
      retention_in_days: provider.logRetentionInDays,
      kms_key_id: provider.kmsKeyArn ?? '',
    });

    const has = (type, wanted) => Object.values(made(type)).some(wanted);
    const triggers = Object.values(made('aws_cloudwatch_event_rule'))
      .filter((rule) => has('aws_cloudwatch_event_target', (it) => it.rule === rule.name && it.arn === deployed.arn))
      .filter((rule) =>
        has('aws_lambda_permission', (it) => it.source_arn === rule.arn && it.function_name === expected.name),
      )
      .map(({ schedule_expression: schedule, event_pattern: pattern }) =>
        schedule ? { schedule } : { cloudwatchEvent: { event: JSON.parse(pattern) } },
      );
    expect(new Set(triggers)).toEqual(new Set(events));
  });

  test('alarms and dashboard', () => {
    const topic = made('aws_sns_topic')[0]?.arn ?? ownArn('aws_sns_topic');
    const alarms = Object.values(made('aws_cloudwatch_metric_alarm')).map((alarm) => ({
      AlarmName: alarm.alarm_name,
      AlarmDescription: alarm.alarm_description,
      ...metricOf(alarm),
      EvaluationPeriods: alarm.evaluation_periods,
      Threshold: alarm.threshold,
      ComparisonOperator: alarm.comparison_operator,
      TreatMissingData: alarm.treat_missing_data,
      AlarmActions: alarm.alarm_actions,
      OKActions: alarm.ok_actions,
    }));
    // The module has the warm-up in an expression, which the next test evaluates.
    const expected = declared('AWS::CloudWatch::Alarm').map(({ WarmUpConfiguration: _, ...alarm }) => ({
      ...alarm,
      AlarmActions: [topic],
      OKActions: [topic],
    }));
    expect(new Set(alarms)).toEqual(new Set(expected));
    const [{ DashboardName, DashboardBody }] = declared('AWS::CloudWatch::Dashboard');
    const [{ dashboard_name, dashboard_body }] = Object.values(made('aws_cloudwatch_dashboard'));
    expect([dashboard_name, JSON.parse(dashboard_body)]).toEqual([DashboardName, JSON.parse(DashboardBody)]);
  });

  test('warm-up, after which an alarm fires unless its function succeeds', () => {
    const alarms = Object.entries(made('aws_cloudwatch_metric_alarm'));
    const waiting = declared('AWS::CloudWatch::Alarm').filter((alarm) => alarm.WarmUpConfiguration);
    expect(waiting.length).toBeGreaterThan(1);
    expect(alarms.filter(([, alarm]) => alarm.metric_query.length > 0)).toHaveLength(waiting.length);
    for (const { AlarmName, WarmUpConfiguration } of waiting) {
      const [name, alarm] = alarms.find(([, { alarm_name }]) => alarm_name === AlarmName);
      const createdAt = Date.parse(made('terraform_data')[name].output.value);
      expect(createdAt).toBeGreaterThanOrEqual(applied.from);
      expect(createdAt).toBeLessThanOrEqual(applied.to);

      const warmUp = WarmUpConfiguration.WarmUpPeriodDurationInMinutes;
      // Each minute of the first hour, and then each day of over a year, for every turn of the calendar.
      const minutes = [...Array(60).keys(), ...Array.from({ length: 400 }, (_, day) => (day + 1) * 1433)];
      const firing = (runs) => minutes.filter((minute) => breaches(alarm, createdAt + minute * MINUTE, runs));
      const afterWarmUp = minutes.filter((minute) => minute > warmUp);
      expect(firing(undefined), `${name}, with no run`).toEqual(afterWarmUp);
      expect(firing(0), `${name}, with failed runs`).toEqual(afterWarmUp);
      expect(firing(1), `${name}, with successful runs`).toEqual([]);
    }
  });
});

describe('the example with a pool', () => {
  const made = (type) => read(POOLED.address, type);

  test.each(FUNCTIONS)('has the Serverless stack’s policy for the %s', (name) => {
    const expected = policyOf(name, readParams([], POOLED.given()));
    expect(canonical(made('aws_iam_role_policy')[name].policy)).toEqual(
      canonical(resolvedJson(expected, { partition: 'aws', region: POOLED.region, account: ACCOUNT })),
    );
  });

  test.each([
    ['amd64', IMAGES.x86_64],
    ['arm64', IMAGES.arm64],
  ])('has a template for %s, whose nodes join unregistered, and from which the scaler may launch', (arch, image) => {
    const template = inExample('aws_launch_template')[arch];
    const [profile, role] = ['aws_iam_instance_profile', 'aws_iam_role'].map((type) => inExample(type)[0]);
    expect(template).toMatchObject({
      image_id: image,
      metadata_options: [{ http_tokens: 'required', http_put_response_hop_limit: 1 }],
      iam_instance_profile: [{ arn: profile.arn }],
      vpc_security_group_ids: [network.security_group],
    });
    expect(load(atob(template.user_data))).toEqual({
      apiVersion: 'node.eks.aws/v1alpha1',
      kind: 'NodeConfig',
      spec: {
        cluster: {
          name: 'pooled',
          apiServerEndpoint: EKS.endpoint,
          certificateAuthority: 'Y2E=',
          cidr: '10.100.0.0/16',
        },
        kubelet: { config: { registerWithTaints: [{ key: 'davit/unregistered', effect: 'NoExecute' }] } },
      },
    });
    expect([profile.role, entries.get(role.arn).type]).toEqual([role.name, 'EC2_LINUX']);
    const tags = { ...POOL_TAGS, 'davit/cluster': EKS.name };
    const launch = instantFleet({ template: template.id, subnet: network.subnet, role: role.arn, tags });
    expect(denied(JSON.parse(made('aws_iam_role_policy').scaler.policy), launch)).toEqual([]);
  });

  test('hands the functions long settings whole, with ids that the plan did not know', () => {
    const stored = new Map(Object.values(made('aws_ssm_parameter')).map((each) => [each.name, each.insecure_value]));
    const [{ variables }] = made('aws_lambda_function').scaler.environment;
    const parts = variables.SETTINGS_PARAMETERS.split(',').map((name) => stored.get(name));
    expect(parts.length).toBeGreaterThan(1);
    const DAVIT_SETTINGS = Buffer.from(parts.join(''), 'base64').toString();
    expect(loadSettings({ env: { ...variables, DAVIT_SETTINGS } })).toMatchObject({
      ...POOLED_SETTINGS,
      pools: [{ ...examplePool(), limits: { cpu: '1000' } }],
    });
  });
});

test('on EKS, each function’s role is in its group', () => {
  const functions = read(EXAMPLE.address, 'aws_lambda_function');
  expect(FUNCTIONS.map((name) => entries.get(functions[name].role))).toMatchObject(
    FUNCTIONS.map((name) => ({ clusterName: 'shop', kubernetesGroups: [`davit:${name}`] })),
  );
  expect(state.outputs.role_arns.value.shop.scaler).toBe(functions.scaler.role);
  expect([...entries.values()].filter(({ clusterName }) => clusterName !== EKS.name)).toHaveLength(3);
});

test('the roles have the boundary and the path, and an existing one takes its function’s place', () => {
  const bounded = { path: '/platform/', permissions_boundary: ownArn('aws_iam_policy') };
  const roles = read(STRICT.address, 'aws_iam_role');
  expect(roles).toEqual({ scaler: expect.objectContaining(bounded), watcher: expect.objectContaining(bounded) });
  expect(read(STRICT.address, 'aws_lambda_function').reaper.role).toBe(ownArn('aws_iam_role'));
});

test('whatever takes tags has them', () => {
  const taggable = state.resources
    .filter(({ module }) => module !== ROOT_MODULE && module !== 'module.pooled')
    .flatMap(({ type, instances }) => instances.map(({ attributes }) => ({ type, attributes })))
    .filter(({ attributes }) => 'tags' in attributes);
  expect(taggable.length).toBeGreaterThan(40);
  expect(taggable.filter(({ attributes }) => attributes.tags?.team !== 'platform').map(({ type }) => type)).toEqual([]);
});

test('notices are subscribed to only with drain-on-interruption', () => {
  const noticeRules = ({ address }) =>
    ['spot', 'health', 'rebalance'].filter((name) => read(address, 'aws_cloudwatch_event_rule')[name]);
  expect([noticeRules(EXAMPLE), noticeRules(STRICT)]).toEqual([[], ['spot', 'health', 'rebalance']]);
});

test('the example is a dry run, and the input beats the settings', () => {
  expect(state.outputs.dry_runs.value).toEqual({ example: true, company: false });
  const [{ variables }] = read(EXAMPLE.address, 'aws_lambda_function').scaler.environment;
  expect(loadSettings({ env: variables })).toMatchObject({ cloud: 'aws', cluster: 'shop', 'dry-run': true });
});

test('the deployed scaler grows a group, with the output’s RBAC and the calls that its role allows', async () => {
  const manifest = loadAll(state.outputs.company_rbac.value);
  expect(manifest).toEqual(loadAll(rbacFor(undefined, 'default', true)));
  await cp.admin.create(manifest);
  const SecretString = readFileSync(cp.kubeconfig('scaler'), 'utf8');
  await new SecretsManager(account.moto.clientConfig).putSecretValue({ SecretId: 'kubeconfig', SecretString });
  await account.addGroup('workers', { size: 1, tags: {} });

  // moto needs Docker to run a function, so this runs the zip that it was sent, as it says that the function is set up.
  const { Handler, Environment, CodeSha256 } = (await account.functions()).find(({ FunctionName }) =>
    /^davit-payments.*-scaler$/.test(FunctionName),
  );
  const zip = join(user.folder, 'node_modules/davit/dist/aws.zip');
  expect(CodeSha256).toBe(hash('sha256', readFileSync(zip), 'base64'));
  const args = [RUNTIME, Handler.replace(/\.handler$/, '.js'), JSON.stringify(EVENTS.tick)];
  const env = childEnv({ ...account.proxy.env, ...Environment.Variables });
  account.proxy.calls = [];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: unzipTo(join(user.folder, 'code'), zip),
    env,
  });

  expect(resultIn(stdout)).toMatchObject({ dryRun: false });
  expect((await account.group('workers')).target).toBe(2);
  const { Statement } = JSON.parse(read(STRICT.address, 'aws_iam_role_policy').scaler.policy);
  const allowed = Statement.flatMap(({ Action }) => Action);
  expect(account.proxy.calls.filter(({ action }) => !allowed.includes(action))).toEqual([]);
});

test('the module is formatted', async () => {
  expect(await user.tofu('fmt', '-check', '-recursive', 'node_modules/davit/infra/aws')).toEqual({
    code: 0,
    stdout: '',
    stderr: '',
  });
});

/** Leaves nothing in the folder but one call of the module for each set of inputs. */
async function callOnly(calls) {
  const source = './node_modules/davit/infra/aws';
  const module = Object.fromEntries(
    calls.map((inputs, index) => [`call${index}`, { source, cluster: 'shop', ...inputs }]),
  );
  for (const name of ['main.tf', 'company.tf', 'pooled.tf.json', 'terraform.tfvars.json', 'terraform.tfstate'])
    rmSync(join(user.folder, name), { force: true });
  writeFileSync(join(user.folder, 'calls.tf.json'), JSON.stringify({ module }, null, 2));
  await user.tofu('get');
}

// Only planned: the provider waits for a minute after it has set a bucket's expiry.
test('history_days gives the Serverless stack’s bucket and rights', async () => {
  const key = ownArn('aws_kms_key');
  await callOnly([{ history_days: 14, kms_key: key, tags: { team: 'platform' } }]);
  expect(await user.tofu('plan', '-out=plan')).toMatchObject({ stderr: '' });
  const { resource_changes } = JSON.parse((await user.tofu('show', '-json', 'plan')).stdout);
  const planned = (address) => resource_changes.find((each) => each.address === `module.call0.${address}`).change.after;
  const part = (name) => planned(`aws_s3_bucket${name}.history[0]`);

  const params = readParams([], { cluster: 'shop', 'history-days': 14, 'kms-key': key });
  const resolved = (value) => resolvedJson(value, { partition: 'aws', region: 'us-east-1', account: ACCOUNT });
  const { HistoryBucket, HistoryBucketPolicy } = deploymentOf(params).resources;
  const bucket = JSON.parse(resolved(HistoryBucket.Properties.BucketName));
  expect(part('')).toMatchObject({ bucket, tags: { team: 'platform' } });
  expect(canonical(part('_policy').policy)).toEqual(canonical(resolved(HistoryBucketPolicy.Properties.PolicyDocument)));
  expect(part('_public_access_block')).toMatchObject({ block_public_policy: true, ignore_public_acls: true });
  expect(part('_lifecycle_configuration').rule).toMatchObject([{ status: 'Enabled', expiration: [{ days: 14 }] }]);
  expect(JSON.stringify(part('_server_side_encryption_configuration').rule)).toContain(key);
  expect(planned('aws_lambda_function.function["reaper"]').environment[0].variables.DAVIT_HISTORY).toBe(
    `s3://${bucket}`,
  );
  const { policy } = planned('aws_iam_role_policy.function["reaper"]');
  expect(canonical(policy)).toEqual(canonical(resolved(policyOf('reaper', params))));
});

const MANY_SUBNETS = Array.from({ length: 200 }, (_, index) => `subnet-${index}abcdef0123456`);

// A variable that fails its own check ends the plan before any precondition is looked at.
test.each(
  Object.entries({
    variable: [
      [{ settings: { spec: { 'dry-run': false }, 'dry-run': true } }, 'A setting is outside spec'],
      [{ kubeconfig_secret: '' }, 'For no kubeconfig_secret, give null'],
      [{ kms_key: 'alias/company' }, 'not an alias'],
      [{ history_days: 0.5 }, 'a whole number of days'],
      [{ concurrency: 0 }, 'A function with 0 never runs'],
      [{ roles: { scaler: 'same', reaper: 'same' } }, 'a role of its own'],
      [{ pools: POOL }, 'Give a list of pools'],
      [{ pools: [{ ...POOL, subnets: [MANY_SUBNETS.slice(0, 2).join()] }] }, 'Give one id in each entry'],
      [{ node_roles: ['arn:aws:iam::123456789012:instance-profile/nodes'] }, 'not of instance profiles'],
    ],
    'setting or combination': [
      [{ settings: { 'dry-rnu': false } }, 'There is no setting dry-rnu'],
      [{ settings: { 'notification-webhook': 'https://hooks.example.test/x' } }, 'give webhook_secret'],
      [{ settings: { nodes: ['0:5:good', 'workers'] } }, 'takes MIN:MAX:NAME, not workers.'],
      [{ settings: { 'node-group-auto-discovery': 'asg:tag=a,=b, asg:tag=' } }, 'not asg:tag=a,=b or asg:tag=.'],
      [{ settings: { 'prometheus-password': 'x' } }, 'give the setting prometheus-credentials-secret'],
      [{ settings: { history: 'gs://acme' } }, 'Write the setting history as s3://'],
      [{ settings: { history: 's3://acme' }, history_days: 7 }, 'Give history_days for'],
      [{ zip: 'absent.zip' }, 'There is no absent.zip'],
      [{ subnet: ['subnet-0a'] }, 'both subnet and security_groups'],
      [{ settings: { pools: JSON.stringify([POOL]) } }, 'With pools, set node_roles'],
      [{ settings: { pools: { ...POOL, subnets: 'subnet-0a, *' } }, node_roles: [NODE_ROLE] }, 'not subnet/*.'],
      [{ pools: [{ ...POOL, subnets: MANY_SUBNETS }], node_roles: [NODE_ROLE] }, 'Let pools share templates'],
    ],
  }),
)('a plan names each bad %s', async (_kind, faults) => {
  await callOnly(faults.map(([inputs]) => inputs));
  const said = (await user.tofu('plan')).stderr.replaceAll(/\s+/g, ' ');
  for (const [, message] of faults) expect(said).toContain(message);
});
