// One deployment to moto serves every test, in order. A checkout packages it, and a folder with nothing else deploys it.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { S3 } from '@aws-sdk/client-s3';
import { unzipSync } from 'fflate';
import { loadAll } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { resolvedJson } from '../../infra/aws/cloudformation.ts';
import { findProgram } from '../../scripts/tools.ts';
import { useAccount } from '../clouds/aws/account.ts';
import { EVENTS } from '../clouds/aws/events.ts';
import { failure, json, result } from '../clouds/aws/proxy.ts';
import { RUNTIME, resultIn } from '../clouds/aws/runtime.ts';
import { childEnv, startControlPlane } from '../support/servers/index.ts';
import { unzipTo } from './unzip.ts';

const ROOT = join(import.meta.dirname, '../..');
const CLUSTER = 'packaged';
const BUILT = join(ROOT, `dist/aws/davit-${CLUSTER}`);
const folder = mkdtempSync(join(tmpdir(), 'davit-package-'));
const later = join(folder, 'later-stage');
const template = join(later, 'out/cloudformation-template-update-stack.json');
const zip = join(later, `out/davit-${CLUSTER}.zip`);
const WEBHOOK = 'https://hooks.example.test/s3cr3t';
const account = useAccount({ keep: true });
const cp = await startControlPlane({ rbac: false });
let resources = {};

function run(program, args, cwd, env) {
  const cached = { NODE_COMPILE_CACHE: join(folder, 'cache'), ...env };
  return promisify(execFile)(program, args, { cwd, env: childEnv(cached) });
}

async function serverless(args, params = [], cwd = ROOT) {
  const proxied = account.proxy.env.AWS_ENDPOINT_URL;
  const env = { ...account.moto.env, AWS_ENDPOINT_URL_CLOUDFORMATION: proxied, AWS_ENDPOINT_URL_LAMBDA: proxied };
  const flags = (cwd === ROOT ? [`cluster=${CLUSTER}`, ...params] : []).flatMap((param) => ['--param', param]);
  const program = join(ROOT, 'node_modules/.bin/serverless');
  const { stdout, stderr } = await run(program, [...args, ...flags], cwd, { ...env, HOME: folder });
  return stdout + stderr;
}

/** Runs a function's zip as the template sets it up. */
function invoke(name, events) {
  const { Properties } = Object.values(resources).find((each) => each.Properties?.Handler?.includes(name));
  const place = { partition: 'aws', region: 'us-east-1', account: '123456789012' };
  const variables = JSON.parse(resolvedJson(Properties.Environment.Variables, place));
  const env = { ...account.proxy.env, ...variables, KUBECONFIG: cp.kubeconfig(name) };
  const args = [
    RUNTIME,
    Properties.Handler.replace(/\.handler$/, '.js'),
    ...events.map((each) => JSON.stringify(each)),
  ];
  return run(process.execPath, args, unzipTo(join(folder, name), zip), env);
}

beforeAll(async () => {
  // moto would hand this call to cfn-lint, which its environment lacks and a test below runs.
  account.proxy.on.ValidateTemplate = (call) => result(call, {});
  const [{ SubnetId, VpcId }] = (await account.ec2.describeSubnets({})).Subnets;
  const { GroupId } = await account.ec2.createSecurityGroup({ GroupName: 'davit', Description: 'davit', VpcId });
  const config = join(folder, 'davit.yaml');
  // The prices make the settings too long for the environment, and for one parameter.
  const prices = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`another-group-${index}`, 1]));
  const settings = { nodes: ['2:5:workers'], 'enforce-node-group-min-size': true, namespace: 'default' };
  writeFileSync(config, JSON.stringify({ 'hourly-price': prices, 'surge-before-eviction': true, ...settings }));
  const network = [`subnet=${SubnetId}`, `security-groups=${GroupId}`];
  await serverless(
    ['package', '--package', join(later, 'out')],
    [
      ...network,
      'history-days=14',
      `webhook=${WEBHOOK}`,
      `config=${config}`,
      'notify=ops@example.com',
      'reaper-schedule=*/2 * * * 1-5',
    ],
  );
  cpSync(join(later, 'out/serverless.yml'), join(later, 'serverless.yml'));
  // Without --package, which a later stage may forget.
  await serverless(['deploy'], [], later);
  resources = JSON.parse(readFileSync(template, 'utf8')).Resources;
  await cp.admin.create(loadAll(readFileSync(join(later, 'out/rbac.yaml'), 'utf8')));
  await account.addGroup('workers', { size: 1, tags: {} });
});

afterAll(async () => {
  await cp.stop();
  for (const path of [folder, BUILT]) rmSync(path, { recursive: true, force: true });
});

test('the webhook’s address is in the secret store, and neither it nor the cluster is in the zip', () => {
  const { Environment } = resources.ScalerLambdaFunction.Properties;
  expect(Environment.Variables).toEqual({
    SETTINGS_PARAMETERS: expect.stringContaining(','),
    DAVIT_HISTORY: expect.anything(),
  });
  // moto's CloudFormation makes no secrets, so only the template can show this one.
  const parts = Object.values(resources).filter(({ Type }) => Type === 'AWS::SSM::Parameter');
  const settings = JSON.parse(Buffer.from(parts.map(({ Properties }) => Properties.Value).join(''), 'base64'));
  const Name = settings['notification-webhook-secret'];
  expect(resources.WebhookSecret.Properties).toEqual({ Name, SecretString: WEBHOOK });
  expect(JSON.stringify(settings)).not.toContain('s3cr3t');
  expect(JSON.stringify(resources.ScalerRole)).toContain(`secret:${Name}-??????`);
  const texts = Object.values(unzipSync(readFileSync(zip))).map((bytes) => Buffer.from(bytes).toString());
  expect(texts.filter((text) => /s3cr3t|another-group|davit-packaged/.test(text))).toEqual([]);
});

test('a function that cannot read its settings fails, and does not run on the defaults', async () => {
  account.proxy.calls = [];
  account.proxy.on.GetParameter = (call) => failure(call, 400, 'AccessDeniedException');
  const { code, stdout } = await invoke('scaler', [{}]).catch((error) => error);
  account.proxy.on.GetParameter = undefined;
  expect([code, resultIn(stdout).message]).toEqual([1, expect.stringMatching(/Parameter Store.*AccessDenied/)]);
  expect(new Set(account.proxy.calls.map(({ name }) => name))).toEqual(new Set(['GetParameter']));
});

test('the RBAC has the role that surge-before-eviction needs', async () => {
  expect((await cp.admin.get('ClusterRoleBinding', 'davit-surge')).subjects).toMatchObject([{ name: 'davit:scaler' }]);
});

test('a checkout keeps the RBAC where its users have applied it from', () => {
  expect(readFileSync(join(BUILT, 'rbac.yaml'), 'utf8')).toBe(readFileSync(join(later, 'out/rbac.yaml'), 'utf8'));
});

test('one function is never deployed without the rest of the stack', async () => {
  const { stdout } = await serverless(['deploy', 'function', '-f', 'scaler']).catch((error) => error);
  expect(stdout).toContain('Use serverless deploy.');
});

test('a package deploys as it was made, whatever the parameters are now, and names its own RBAC', async () => {
  const printed = await serverless(['deploy', '--package', join(later, 'out')], ['dry-run=false']);
  expect(printed).toContain('Davit is in dry run');
  expect(printed).toContain(`kubectl apply -f ${join(later, 'out/rbac.yaml')}`);
});

test('info finds the stack', async () => {
  expect(await serverless(['info'])).toContain(`stack: davit-${CLUSTER}`);
});

test('the template passes cfn-lint', async () => {
  const python = join(dirname(findProgram('deploy', 'cfn-lint')), 'python');
  const lint = ['-c', 'import sys;from cfnlint.runner import main;sys.exit(main())', '-i', 'W3005', '-t', template];
  // cfn-lint 1.47 is older than the warm-up of alarms. The patch has its schema from CloudFormation's reference.
  const patch = ['--override-spec', join(import.meta.dirname, 'cfn-lint-patch.json')];
  const { code = 0, stdout } = await run(python, [...lint, ...patch]).catch((error) => error);
  expect({ code, stdout }).toEqual({ code: 0, stdout: '' });
});

const plan = { kind: 'Plan', dryRun: true };
const growth = { ...plan, grow: [{ group: 'workers', from: 1, to: 2 }] };

test.each([
  ['scaler', [...['tick', 'wake', 'launchFailure'].map((name) => EVENTS[name]), {}], growth],
  [
    'scaler',
    [EVENTS.spot, EVENTS.rebalance, EVENTS.health],
    { ignored: expect.stringContaining('drain-on-interruption') },
  ],
  ['reaper', [EVENTS.tick, {}], plan],
  ['watcher', [EVENTS.tick, {}], { wakeUps: 0 }],
])('the %s’s zip answers each event within its role, and fails on a malformed one', async (name, events, answer) => {
  account.proxy.calls = [];
  const { code, stdout } = await invoke(name, [...events, { dryRun: 'perhaps' }]).catch((error) => error);
  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.filter(({ level }) => !level)).toMatchObject(events.map(() => answer));
  expect([code, lines.at(-1)]).toMatchObject([1, { level: 'ERROR', message: expect.stringContaining('dryRun') }]);

  const policies = Object.values(resources).flatMap(({ Properties }) => Properties?.Policies ?? []);
  const { Statement } = policies.find(({ PolicyName }) => PolicyName === name).PolicyDocument;
  const allowed = Statement.flatMap(({ Action }) => Action);
  expect(account.proxy.calls.filter(({ action }) => !allowed.includes(action))).toEqual([]);
});

test('the functions have recorded their runs in the bucket that the stack made', async () => {
  const s3 = new S3(account.moto.clientConfig);
  const { Name: Bucket } = (await s3.listBuckets({})).Buckets.find(({ Name }) => Name.endsWith('-us-east-1'));
  const { Contents } = await s3.listObjectsV2({ Bucket });
  expect(new Set(Contents.map(({ Key }) => Key.split('/')[0]))).toEqual(new Set(['records', 'summaries', 'trial']));
});

/** CloudWatch Logs, for which Davit itself needs no client. */
async function putLog(logGroupName, lines) {
  const logEvents = lines.map((message) => ({ timestamp: Date.now(), message }));
  for (const [action, more] of [['CreateLogStream'], ['PutLogEvents', { logEvents }]]) {
    const headers = {
      authorization: 'AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/logs/aws4_request',
      'content-type': 'application/x-amz-json-1.1',
      'x-amz-target': `Logs_20140328.${action}`,
    };
    const body = JSON.stringify({ logGroupName, logStreamName: 'first', ...more });
    expect((await fetch(account.moto.url, { method: 'POST', headers, body })).status).toBe(200);
  }
}

test('invoke prints the plan, and logs the run’s lines', async () => {
  // moto needs Docker to run a function, so the proxy plays that part of Lambda.
  account.proxy.on.Invoke = async ({ url, body }) => {
    const [, deployed, name] = /functions\/(davit-packaged-(\w+))\//.exec(url);
    const { stdout } = await invoke(name, [JSON.parse(body)]);
    await putLog(`/aws/lambda/${deployed}`, stdout.trim().split('\n').slice(0, -1));
    return json(resultIn(stdout));
  };
  const answer = await serverless(['invoke', '-f', 'scaler', '-d', '{"dryRun":true}'], [], later);
  expect(JSON.parse(/^\{$.*^\}$/ms.exec(answer)[0])).toMatchObject(growth);
  expect(await serverless(['logs', '-f', 'scaler'])).toMatch(/^\{.*"level":"INFO","message":"[^"]*workers.*"runId"/m);
});

test('remove takes the stack and its functions away', async () => {
  expect(await account.functions()).toHaveLength(3);
  await serverless(['remove']);
  expect(await account.functions()).toEqual([]);
});
