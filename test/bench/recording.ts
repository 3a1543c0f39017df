// What the setting `history` costs a cold scaler that writes to S3.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { openRecord, sealRecord } from '../../shared/history/records.ts';
import { Random } from '../../shared/simulation/random.ts';
import { repeat } from '../support/documents.ts';
import { coldRuns } from './cold.ts';
import { figure, inTurn, median } from './measure.ts';

const MEMORY = 512;
const MOST_KILOBYTES = 1000;

/** S3 without its latency: it takes every object, and notes when each request came. */
async function startBucket() {
  const puts = [];
  const server = createServer(async (request, response) => {
    const at = performance.now();
    puts.push({ at, url: request.url, bytes: await buffer(request) });
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = { DAVIT_HISTORY: 's3://history/shop', AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${server.address().port}` };
  return { puts, env, stop: () => server.close().closeAllConnections() };
}

/** The benchmark's pods are numbered copies, which compress too well. These are 3,000 workloads, named and placed at random. */
function asInProduction(record) {
  const random = new Random(1);
  const word = (length, letters = 'bcdfghjklmnpqrstvwxz2456789') =>
    repeat(length, () => random.pick([...letters])).join('');
  const hex = (length) => word(length, '0123456789abcdef');
  const [{ snapshot, ...plan }] = record.plans;
  const [sample] = snapshot.workloads.boundPods;
  const apps = repeat(3000, () => {
    const [app, hash] = [word(12), word(10)];
    const requests = {
      ...sample.spec.requests,
      cpu: random.between(1, 40) * 50,
      memory: random.between(1, 64) * 2 ** 26,
    };
    return { app, hash, namespace: `team-${random.between(1, 100)}`, spec: { ...sample.spec, requests } };
  });
  const pods = snapshot.workloads.boundPods.map((pod) => {
    const { app, hash, namespace, spec } = random.pick(apps);
    const name = `${app}-${hash}-${word(5)}`;
    return {
      ...pod,
      id: `${namespace}/${name}`,
      namespace,
      name,
      spec,
      labels: { ...pod.labels, app, 'pod-template-hash': hash },
      controller: { kind: 'ReplicaSet', name: `${app}-${hash}` },
      createdAt: pod.createdAt - random.between(0, 30 * 86_400) * 1000,
    };
  });
  const boundPods = pods.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const nodes = snapshot.nodes.map((node) => ({ ...node, uid: hex(32), providerID: `aws:///us-east-1a/i-${hex(17)}` }));
  const varied = { ...snapshot, nodes, workloads: { ...snapshot.workloads, boundPods } };
  return { ...record, plans: [{ ...plan, snapshot: varied }] };
}

export async function recording(bench, plane, sizes) {
  const bucket = await startBucket();
  const measure = await coldRuns(bench, plane, { ...sizes, memory: MEMORY });
  // In turn, so that both meet the same load.
  const pairs = await inTurn(5, async () => {
    const without = await measure();
    bucket.puts.length = 0;
    const run = await measure(bucket.env);
    const early = bucket.puts.filter(({ at }) => at < run.askedAt).length;
    const record = bucket.puts.find(({ url }) => url.includes('/records/'));
    assert.equal(bucket.puts.length, 2);
    return { without, recorded: { ...run, early, record } };
  }).finally(bucket.stop);
  const of = (side, key) => median(pairs.map((pair) => pair[side][key]));
  const { url, bytes } = pairs[0].recorded.record;
  const record = openRecord(url, bytes);
  assert.equal(record.plans[0].snapshot.workloads.boundPods.length, 30_000);
  const both = (name, key, unit) => [
    figure(`${name}, without history`, of('without', key), unit),
    figure('  with it', of('recorded', key), unit),
  ];
  return [
    figure('calls to the store before the cloud call', Math.max(...pairs.map(({ recorded }) => recorded.early)), '', 0),
    ...both('process start to cloud call', 'asked', 'ms'),
    ...both('whole run', 'whole', 'ms'),
    ...both('peak memory', 'peak', 'MiB'),
    figure('the record', bytes.length / 1000, 'kB', MOST_KILOBYTES),
    figure(
      'the same with 3,000 workloads and random names',
      sealRecord(asInProduction(record)).length / 1000,
      'kB',
      MOST_KILOBYTES,
    ),
  ];
}
