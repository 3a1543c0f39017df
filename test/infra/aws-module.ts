import { execFile } from 'node:child_process';
import { cpSync, globSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cbor } from '@smithy/core/cbor';
import project from '../../package.json' with { type: 'json' };
import { findProgram, providerFolder } from '../../scripts/tools.ts';
import { failure, json } from '../clouds/aws/proxy.ts';
import { childEnv } from '../support/servers/index.ts';

const ROOT = join(import.meta.dirname, '../..');
const SERVICES = [
  'cloudwatch',
  'ec2',
  'eks',
  'events',
  'iam',
  'kms',
  'lambda',
  'logs',
  'secretsmanager',
  'sns',
  'ssm',
  'sts',
];

/** A user's folder: the package's stack files and `zip` under node_modules, the example, and a provider for moto. */
export function userFolder({ moto, proxy }, zip) {
  const folder = mkdtempSync(join(tmpdir(), 'davit-module-'));
  const installed = join(folder, 'node_modules/davit');
  const patterns = project.files.filter((pattern) => pattern.startsWith('infra/'));
  for (const path of globSync(patterns, { cwd: ROOT })) cpSync(join(ROOT, path), join(installed, path));
  mkdirSync(join(installed, 'dist'));
  writeFileSync(join(installed, 'dist/aws.zip'), zip);
  cpSync(join(installed, 'infra/aws/example/main.tf'), join(folder, 'main.tf'));

  const proxied = ['cloudwatch', 'eks', 'lambda', 'ssm'];
  const endpoints = Object.fromEntries(
    SERVICES.map((name) => [name, proxied.includes(name) ? proxy.env.AWS_ENDPOINT_URL : moto.url]),
  );
  const aws = { endpoints, skip_metadata_api_check: true, max_retries: 1 };
  writeFileSync(join(folder, 'provider.tf.json'), JSON.stringify({ provider: { aws } }));

  // An override needs no registry, and spares each command the checksum of a binary of over 1 GB.
  const [binaries] = globSync(join(providerFolder('aws'), '*/*'));
  const config = join(folder, 'tofurc');
  writeFileSync(config, `provider_installation {\n dev_overrides { "hashicorp/aws" = ${JSON.stringify(binaries)} }\n}`);
  const env = childEnv({ ...moto.env, HOME: folder, TF_CLI_CONFIG_FILE: config, TF_CLI_ARGS: '-no-color' });
  const options = { cwd: folder, env, maxBuffer: 2 ** 26 };
  const tofu = (...args) =>
    promisify(execFile)(findProgram('deploy', 'tofu'), args, options).then(
      ({ stdout }) => ({ code: 0, stdout, stderr: '' }),
      ({ code, stdout, stderr }) => ({ code, stdout, stderr }),
    );
  return { folder, tofu };
}

/** The provider speaks CBOR to CloudWatch, and moto only JSON. */
async function translateCbor(call, moto) {
  const operation = call.url.split('/').at(-1);
  const headers = {
    authorization: call.authorization,
    'content-type': 'application/x-amz-json-1.0',
    'x-amz-target': `GraniteServiceVersion20100801.${operation}`,
  };
  const body = JSON.stringify(cbor.deserialize(call.body));
  const reply = await fetch(moto.url, { method: 'POST', headers, body });
  // CBOR marks times as such, and the provider reads none of them.
  const value = JSON.parse((await reply.text()) || '{}', (key, each) => (key.endsWith('Timestamp') ? undefined : each));
  return {
    status: reply.status,
    headers: { 'content-type': 'application/cbor', 'smithy-protocol': 'rpc-v2-cbor' },
    body: Buffer.from(cbor.serialize(value)),
  };
}

/** moto has no access entries, so the proxy keeps them, as the EKS API's reference describes. */
function answerAccessEntry(call, entries) {
  const [, clusterName, arn] = /^\/clusters\/([^/]+)\/access-entries(?:\/(.+))?$/.exec(call.url) ?? [];
  if (!clusterName) return undefined;
  const principalArn = arn ? decodeURIComponent(arn) : call.input.principalArn;
  if (!arn) {
    const { kubernetesGroups, type, tags } = call.input;
    const username = `${principalArn.replace(':iam:', ':sts:').replace(/role\/(.*\/)?/, 'assumed-role/')}/{{SessionName}}`;
    const accessEntryArn = `arn:aws:eks:us-east-1:123456789012:access-entry/${clusterName}/role/${entries.size}`;
    const times = { createdAt: 1_767_225_600, modifiedAt: 1_767_225_600 };
    entries.set(principalArn, {
      clusterName,
      principalArn,
      kubernetesGroups,
      type,
      tags,
      username,
      accessEntryArn,
      ...times,
    });
  }
  const accessEntry = entries.get(principalArn);
  if (accessEntry?.clusterName !== clusterName) return failure(call, 404, 'ResourceNotFoundException');
  return json({ accessEntry });
}

/** moto forgets a function's key, which Lambda's GetFunction returns as CreateFunction was given it. */
async function keepFunctionKey({ url, input }, forward, keys) {
  if (input.KMSKeyArn) keys.set(input.FunctionName, input.KMSKeyArn);
  const KMSKeyArn = keys.get(/\/functions\/([^/]+)$/.exec(url)?.[1]);
  const reply = await forward();
  if (!KMSKeyArn || reply.status !== 200) return reply;
  const { Configuration, ...rest } = JSON.parse(reply.body);
  return json({ ...rest, Configuration: { ...Configuration, KMSKeyArn } });
}

/** Has the proxy supply what moto lacks for the provider. Returns the access entries, by role. */
export function completeMoto({ moto, proxy }) {
  const entries = new Map();
  const keys = new Map();
  proxy.on.any = (call, forward) => {
    if (call.url.includes('/operation/')) return translateCbor(call, moto);
    return call.service === 'lambda' ? keepFunctionKey(call, forward, keys) : answerAccessEntry(call, entries);
  };
  return entries;
}
