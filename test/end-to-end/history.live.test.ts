// The deployed scaler's wiring and the command line against the real control plane and moto, under the shipped RBAC.

import { randomUUID } from 'node:crypto';
import { S3 } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createFunctions } from '../../functions/wiring.ts';
import { createAwsProvider } from '../../shared/clouds/aws/provider.ts';
import { instanceKey } from '../../shared/model/node-group.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { runDavit } from '../cli/run-davit.ts';
import { useAccount } from '../clouds/aws/account.ts';
import { pod } from '../support/documents.ts';
import { startControlPlane, startKubelet, waitFor } from '../support/servers/index.ts';

const account = useAccount();
const cp = await startControlPlane({ scheduler: true });
const kubelet = startKubelet(cp);

afterAll(async () => {
  await kubelet.stop();
  await cp.stop();
});

const SETTINGS = {
  DAVIT_CLUSTER: 'shop',
  DAVIT_HISTORY: 's3://history/shop',
  DAVIT_HOURLY_PRICE: 'workers=0.192',
  DAVIT_INITIAL_NODE_GROUP_BACKOFF_DURATION: '4s',
  DAVIT_SCALE_DOWN_UNNEEDED_TIME: '2s',
  DAVIT_SCALE_DOWN_DELAY_AFTER_ADD: '0s',
  DAVIT_NODE_DELETE_DELAY_AFTER_TAINT: '0s',
};

const awsEnv = () => ({ ...account.proxy.env, AWS_ENDPOINT_URL_S3: account.moto.url });

// The SDK reads addresses by service from the process's own variables.
beforeAll(() => {
  for (const name of ['AWS_ENDPOINT_URL', 'AWS_ENDPOINT_URL_S3']) vi.stubEnv(name, awsEnv()[name]);
});

/** By run id. */
const results = new Map();

/** Each invocation is a cold start. */
async function invoke(event = {}, variables = {}, log = () => {}) {
  const env = { ...awsEnv(), ...SETTINGS, ...variables, KUBECONFIG: cp.kubeconfig('scaler') };
  const platform = {
    cloud: 'aws',
    provider: (settings) => createAwsProvider(settings, env),
    triggerOf: (body) => ({ kind: 'Request', body }),
  };
  const runId = randomUUID();
  const result = await createFunctions(platform, env).scaler({
    event,
    runId,
    timeLimit: MINUTE,
    telemetry: { log },
  });
  results.set(runId, result);
  return result;
}

const scaleUntil = (what, holds) => waitFor(what, async () => holds(await invoke()));

/** With a kubeconfig alone: the place of the history comes from the deployed settings. */
async function davit(line) {
  const { stdout, stderr } = await runDavit(line, {
    env: { ...awsEnv(), KUBECONFIG: cp.kubeconfig('davit') },
  });
  expect(stderr).toBe('');
  return line.endsWith('--json') ? JSON.parse(stdout) : stdout;
}

test('why tells of a back-off and of a removal with their figures, and every recorded run replays', async () => {
  const s3 = new S3({ ...account.moto.clientConfig, forcePathStyle: true });
  await s3.createBucket({ Bucket: 'history' });
  await account.addGroup('workers');
  await cp.admin.create(pod('web', { cpu: '3' }));
  account.failLaunches(
    'We currently do not have sufficient m5.xlarge capacity in the Availability Zone you requested.',
  );
  await scaleUntil('the launch to be withdrawn', ({ withdraw }) => withdraw.length > 0);
  account.proxy.on = {};
  const backedOff = [...results.values()].at(-1);
  await scaleUntil('the back-off to end', ({ grow }) => grow.length > 0);
  const bought = Date.now();
  await scaleUntil('the VM to have booted for a while', () => Date.now() - bought > 1500);
  const [providerID] = (await account.group('workers')).vms;
  const node = instanceKey(providerID);
  await kubelet.join(node, { providerID });
  await waitFor('the pod to run', async () => (await cp.admin.get('Pod', 'default/web')).status.phase === 'Running');
  await invoke();

  const waited = await davit('why pod/web');
  expect(waited).toContain(`runs on node ${node}`);
  expect(waited).toMatch(/waited \d+s: .*\d+s booting, \d+s backed off.*sufficient m5\.xlarge capacity/);
  const then = await invoke({ why: 'pod/web', at: backedOff.now });
  expect(then.pods[0].groups).toMatchObject([{ group: 'workers', reason: 'BackedOff' }]);

  await cp.admin.request('DELETE', '/api/v1/namespaces/default/pods/web?gracePeriodSeconds=0');
  await scaleUntil('the node to go', async () => (await cp.admin.list('Node')).length === 0);
  expect(await account.group('workers')).toEqual({ target: 0, vms: [] });
  const gone = await davit(`why node/${node} --json`);
  expect(gone.reason).toBe('Unneeded');
  expect(gone.conclusion).toMatch(/is gone\..*unneeded for \d+s.*0\.192 USD an hour/);
  expect(gone.history.at(-1).closing).toMatchObject({ providerID, hourlyCost: 0.192 });
  expect((await invoke({ why: `node/${node}` })).conclusion).toBe(gone.conclusion);

  const { entries } = await davit('history --json');
  const files = (await s3.listObjectsV2({ Bucket: 'history', Prefix: 'shop/records/' })).Contents;
  const recorded = [...results].filter(([runId]) => files.some(({ Key }) => Key.includes(runId)));
  expect(recorded.map(([runId]) => runId)).toEqual(expect.arrayContaining(entries.map(({ runId }) => runId)));
  expect(entries.flatMap(({ action }) => action ?? [])).toEqual(['grow', 'withdraw', 'grow', 'remove']);
  for (const [runId, { dryRun: _dryRun, outcomes: _outcomes, ...planned }] of recorded) {
    const { replay, ...plan } = await davit(`replay ${runId.slice(0, 8)} --json`);
    expect([plan, replay.same]).toEqual([JSON.parse(JSON.stringify(planned)), true]);
  }
});

test('a function refuses a folder, which would fill its memory, and runs all the same', async () => {
  const lines = [];
  await invoke({}, { DAVIT_HISTORY: '/dev/null/history' }, (line) => lines.push(line));
  expect(lines.slice(-2)).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('a folder, which a function does not keep') },
    { metrics: { RunSucceeded: 1 } },
  ]);
});
