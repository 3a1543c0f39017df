// One contract for every store: S3 on moto, Blob Storage on Azurite, a stand-in for Cloud Storage, and a folder.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { S3 } from '@aws-sdk/client-s3';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { anyBucket } from '../../functions/cli/buckets.ts';
import { examine } from '../../functions/doctor.ts';
import { historyStoreFor } from '../../functions/history-store.ts';
import { createAwsProvider } from '../../shared/clouds/aws/provider.ts';
import { createAzureProvider } from '../../shared/clouds/azure/provider.ts';
import { createGcpProvider } from '../../shared/clouds/gcp/provider.ts';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { credential, startAzurite } from '../clouds/azure/azurite.ts';
import { startStorage } from '../clouds/gcp/stand-in/storage.ts';
import { startMoto } from '../support/servers/index.ts';

const signal = new AbortController().signal;
const folder = mkdtempSync(join(tmpdir(), 'davit history-'));
const [moto, azurite, google] = await Promise.all([
  startMoto({ serverEnv: { MOTO_S3_DEFAULT_MAX_KEYS: '2' } }),
  startAzurite('blob', 'history?restype=container'),
  startStorage(),
]);
const s3 = new S3(moto.clientConfig);
await s3.createBucket({ Bucket: 'history' });
google.buckets.set('history', new Map());
afterAll(async () => {
  await Promise.all([moto.stop(), azurite.stop(), google.stop()]);
  rmSync(folder, { recursive: true });
});

const ENV = { ...moto.env, ...google.env, AZURE_SUBSCRIPTION_ID: 'any' };
const PLACE = { 'azure-resource-group': 'rg', 'gcp-project': 'acme', 'gcp-location': 'us-central1' };
const PROVIDERS = { aws: createAwsProvider, azure: createAzureProvider, gcp: createGcpProvider };

function storeAt(history, env = ENV, deployedOn = undefined) {
  const settings = settingsSchema.parse({ ...PLACE, history });
  return historyStoreFor(settings, async (cloud) => PROVIDERS[deployedOn ?? cloud](settings, env, credential));
}

const BUCKETS = [
  ['S3', 's3://history'],
  ['Blob Storage', `${azurite.account}/history`],
  ['Cloud Storage', 'gs://history'],
];
const text = (words) => new TextEncoder().encode(words);
const same = (a, b) => expect(Buffer.compare(a, b)).toBe(0);

describe.each([...BUCKETS, ['a folder', folder], ['a file URL', `${pathToFileURL(folder)}/url`]])('%s', (_, root) => {
  test('gives back any bytes, and the latest of them', async () => {
    const store = storeAt(`${root}/bytes`);
    for (const bytes of [randomBytes(1_000_000), new Uint8Array(), text('{"a":1}'), randomBytes(64).subarray(7, 30)]) {
      await store.put('trial/memory.json', bytes, signal);
      same(await store.get('trial/memory.json', signal), bytes);
    }
  });

  test('has nothing under a missing key or prefix', async () => {
    expect(await storeAt(root).get('records/none', signal)).toBeUndefined();
    expect(await storeAt(root).list('records/', signal)).toEqual([]);
  });

  test('lists every key below a prefix, and none of a neighbour', async () => {
    const keys = ['a', 'b/c', 'T03:12:00+00', 'ü & <x>', '100%#?'].map((name) => `records/2026-01-15/${name}`);
    const store = storeAt(`${root}/team/prod`);
    for (const key of [...keys, 'records/2026-01-150/a']) await store.put(key, text(key), signal);
    await storeAt(`${root}/team/prod-2`).put('records/2026-01-15/other', text(''), signal);
    const retyped = storeAt(` ${root.replace(/^\w+:/, (scheme) => scheme.toUpperCase())}//team/prod// `);
    expect((await retyped.list('records/2026-01-15/', signal)).sort()).toEqual(keys.toSorted());
    for (const key of keys) same(await storeAt(root).get(`team/prod/${key}`, signal), text(key));
  });

  test('writes nothing once the signal has ended', async () => {
    await expect(storeAt(root).put('late/a', text('a'), AbortSignal.abort())).rejects.toThrow(/abort/);
    expect(await storeAt(root).list('late/', signal)).toEqual([]);
  });
});

const CALLS = {
  put: (store, until = signal) => store.put('records/a', text('a'), until),
  get: (store, until = signal) => store.get('records/a', until),
  list: (store, until = signal) => store.list('records/', until),
};

test.each(BUCKETS)('a bucket that %s lacks is an error, and no empty history', async (_, root) => {
  for (const call of Object.values(CALLS))
    await expect(call(storeAt(`${root}-typo/prod`))).rejects.toThrow(`${root}-typo does not exist`);
});

/** The store of one cloud, on a server that `handle` plays. */
async function storeOn(cloud, handle) {
  const server = cloud === 'azure' ? createSecureServer(azurite.pems, handle) : createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const env = { ...ENV, AWS_ENDPOINT_URL: `http://${host}`, CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE: `http://${host}` };
  return storeAt({ aws: 's3://history', azure: `https://${host}/account/history`, gcp: 'gs://history' }[cloud], env);
}

describe.each(['aws', 'azure', 'gcp'])('a server on %s that hangs', (cloud) => {
  test.each([...Object.keys(CALLS).map((call) => [call, false]), ['get', true]])(
    'loses the connection of a %s when the signal ends (in mid-reply: %s)',
    async (call, replies) => {
      const [controller, closed] = [new AbortController(), Promise.withResolvers()];
      const store = await storeOn(cloud, (_request, response) => {
        response.on('close', closed.resolve);
        if (replies) response.writeHead(200, { 'content-length': 100 }).write('half');
        setTimeout(() => controller.abort(new Error('Out of time.')), replies ? 30 : 0);
      });
      await expect(CALLS[call](store, controller.signal)).rejects.toThrow('Out of time.');
      await closed.promise;
    },
  );

  test('and then breaks off gives no half of an object', async () => {
    const store = await storeOn(cloud, (_request, response) => {
      response.writeHead(200, { 'content-length': 100 }).write('half', () => response.socket.end());
    });
    await expect(CALLS.get(store)).rejects.toThrow(/Could not/);
  });
});

test('a sign-in that hangs ends with the signal too', async () => {
  const controller = new AbortController();
  const store = historyStoreFor({ history: 's3://history' }, () => new Promise(() => undefined));
  const reading = CALLS.get(store, controller.signal);
  controller.abort();
  await expect(reading).rejects.toThrow(/abort/);
});

test.each([
  ['aws', 'AccessDenied', { put: 's3:PutObject', get: /s3:GetObject, and s3:ListBucket/, list: 's3:ListBucket' }],
  ['azure', 'AuthorizationPermissionMismatch', { put: 'blobs/write', get: 'blobs/read', list: 'blobs/read' }],
])('a refusal on %s names the right', async (cloud, code, rights) => {
  const store = await storeOn(cloud, (_request, response) => {
    response
      .writeHead(403, { 'x-ms-error-code': code })
      .end(`<Error><Code>${code}</Code><Message>No</Message></Error>`);
  });
  for (const [call, right] of Object.entries(rights)) await expect(CALLS[call](store)).rejects.toThrow(right);
});

test('a refusal on gcp names the right', async () => {
  onTestFinished(() => google.denied.splice(0));
  google.denied.push('storage.objects.create', 'storage.objects.get', 'storage.objects.list');
  for (const [index, call] of Object.values(CALLS).entries())
    await expect(call(storeAt('gs://history'))).rejects.toThrow(google.denied[index]);
});

// Azurite's pages hold 5,000 blobs, so this one is asked for smaller ones.
test('Blob Storage’s list follows its markers', async () => {
  const keys = ['a', 'b', 'c&d', 'e', 'f'].map((name) => `records/${name}`);
  for (const key of keys) await storeAt(`${azurite.account}/history`).put(key, text(''), signal);
  let pages = 0;
  const store = await storeOn('azure', async ({ url }, response) => {
    pages += 1;
    response.end(await (await azurite.ask('GET', `${url.replace('/account/', '')}&maxresults=2`)).text());
  });
  expect([await CALLS.list(store), pages]).toEqual([keys, 3]);
});

test('the folders that a console makes are no keys', async () => {
  await s3.putObject({ Bucket: 'history', Key: 'console/records/', Body: '' });
  expect(await CALLS.list(storeAt('s3://history/console'))).toEqual([]);
});

test.each(['s3://history/laptop', 'gs://history/laptop'])('%s needs no cloud, region or project', async (history) => {
  await CALLS.put(storeAt(history));
  vi.stubEnv('AWS_REGION', undefined);
  onTestFinished(vi.unstubAllEnvs);
  const store = historyStoreFor({ history }, async () => anyBucket({ ...google.env, AWS_ENDPOINT_URL: moto.url }));
  expect(await CALLS.list(store)).toEqual(['records/a']);
});

test('a function refuses another cloud’s bucket when it is used', async () => {
  await expect(CALLS.put(storeAt('gs://history', ENV, 'aws'))).rejects.toThrow(/bucket on gcp.*needs s3:/);
});

test('a folder names what is in its way, and keeps no draft of a failed write', async () => {
  writeFileSync(join(folder, 'file'), '');
  for (const call of Object.values(CALLS))
    await expect(call(storeAt(join(folder, 'file')))).rejects.toThrow(`history folder ${folder}/file`);
  const store = storeAt(join(folder, 'blocked'));
  await store.put('records/a/b', text(''), signal);
  await expect(CALLS.put(store)).rejects.toThrow('Could not write');
  expect(readdirSync(join(folder, 'blocked/records'))).toEqual(['a']);
});

test('doctor says when the history cannot be read, and writes nothing', async () => {
  const absent = () => Promise.reject(new Error('Not part of this test.'));
  async function found(history, role) {
    const settings = settingsSchema.parse({ history, cloud: 'aws' });
    const patient = { settings, role, history: storeAt(history), provider: absent(), connect: absent };
    const { findings, checked } = await examine(patient, signal);
    expect(checked).toContain('history');
    return findings.filter(({ reason }) => reason === 'HistoryUnreadable').map(({ message }) => message);
  }
  expect(await found('s3://history/checked', 'scaler')).toEqual([]);
  expect((await s3.listObjectsV2({ Bucket: 'history', Prefix: 'checked' })).KeyCount).toBe(0);
  expect(await found('s3://typo')).toEqual(['The history bucket s3://typo does not exist.']);
  expect(await found(folder)).toEqual([]);
  expect(await found(folder, 'scaler')).toEqual([expect.stringContaining('a function does not keep')]);
});
