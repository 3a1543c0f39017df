import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { holder } from '../support/devices.ts';
import { idOf, tolerate } from '../support/servers/admin.ts';
import { CLASSES, randomNodes, randomPods } from './random-objects.ts';
import { signal, useCluster } from './support.ts';

const live = useCluster();

async function readAll() {
  const cluster = await live.proxied('scaler');
  const [{ nodes, pendingPods, undecodable }, workloads] = await Promise.all([
    cluster.readOverview(signal),
    cluster.readWorkloads(signal),
  ]);
  return {
    nodes,
    pendingPods,
    boundPods: workloads.boundPods,
    undecodable: [...undecodable, ...workloads.undecodable],
  };
}

test('protobuf gives the same snapshot as JSON, on random objects', async () => {
  const seed = Number(process.env.SEED ?? 8);
  await live.admin.create([CLASSES, await randomNodes(seed, 60)]);
  const pods = await randomPods(seed, 150);
  // A few combinations are not valid, such as a static pod with a resource claim.
  const created = (await pLimit(8).map(pods, (pod) => live.admin.create(pod).catch(tolerate(422)))).filter(Boolean);
  expect(created.length).toBeGreaterThan(0.8 * pods.length);
  const leaving = created.filter(({ spec }, index) => spec.nodeName && index % 7 === 0);
  for (const pod of leaving) {
    await live.admin.request('DELETE', `/api/v1/namespaces/${idOf(pod).replace('/', '/pods/')}`);
  }

  // Replicas that differ in nothing but the claims that were made for them.
  await live.admin.create(['a', 'b'].map((name) => holder(`holder-${name}`, 'n', [0], { app: 'holder' })[0]));

  const asked = [];
  live.proxy.intercept = (request, _response, forward) => forward(asked.push(request.headers.accept));
  const fromProtobuf = await readAll();
  live.proxy.intercept = (request, _response, forward) =>
    forward(Object.assign(request.headers, { accept: 'application/json' }));
  const fromJson = await readAll();

  expect(fromProtobuf).toEqual(fromJson);
  expect(asked.filter((type) => type.startsWith('application/vnd.kubernetes.protobuf')).length).toBeGreaterThanOrEqual(
    3,
  );
  expect(fromProtobuf.boundPods.flatMap(({ madeClaims }) => madeClaims?.own ?? [])).toEqual([
    'holder-a-own',
    'holder-b-own',
  ]);
  expect(fromJson.undecodable).toEqual([]);
  expect(Math.min(fromJson.pendingPods.length, fromJson.boundPods.length)).toBeGreaterThan(100);
  expect(fromJson.boundPods.some((pod) => pod.deletionDeadline)).toBe(true);
});
