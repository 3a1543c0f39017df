import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createApi } from '../../shared/kubernetes/api/client.ts';
import { listOptional } from '../../shared/kubernetes/api/optional.ts';
import { evict } from '../../shared/kubernetes/evict.ts';
import { deleteNode } from '../../shared/kubernetes/nodes.ts';
import { createReads } from '../../shared/kubernetes/read.ts';
import { memoryStore, ownObjects } from '../../shared/kubernetes/stores.ts';
import { boundPodsOf } from '../../shared/model/snapshot.ts';
import { pod } from '../support/documents.ts';
import { inputOf } from '../support/planning.ts';
import { answerStatus, signal, throttle } from './support.ts';

const waits = vi.hoisted(() => []);
vi.mock('node:timers/promises', () => ({ setTimeout: async (wait) => waits.push(wait) }));

const accept = (response) => response.end('{"metadata":{"resourceVersion":"2"}}');

/** A client of a server that gives these answers in turn, and then the last for ever. */
async function answering(...answers) {
  const requests = [];
  const server = createServer((request, response) => {
    answers[Math.min(requests.push(request.method), answers.length) - 1](response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  waits.length = 0;
  const access = { server: `http://127.0.0.1:${server.address().port}`, credentials: async () => ({}) };
  return { requests, api: createApi({ current: () => access }) };
}

const [web] = boundPodsOf(inputOf([pod('web', { on: 'n', metadata: { uid: '1' } })]).snapshot);
const evictPod = (api) => evict(api, web, 0, signal);
const store = (api, version?) => memoryStore(api, ownObjects('kube-system').memory).write('{}', version, signal);

describe('a throttled write', () => {
  test.each([
    ['POST', (api) => store(api), '2'],
    ['PATCH', (api) => store(api, '1'), '2'],
    ['DELETE', (api) => deleteNode(api, { name: 'n', uid: '1' }, signal), undefined],
    ['POST', evictPod, { status: 'Evicted' }],
  ])('is sent again after each Retry-After: %s', async (method, write, result) => {
    const { api, requests } = await answering(throttle(2), throttle(4), accept);
    expect(await write(api)).toEqual(result);
    expect(requests).toEqual([method, method, method]);
    expect(waits).toEqual([2000, 4000]);
  });

  test('reads a Retry-After that is a date by the server’s clock, and does without one that is no time', async () => {
    const headers = { date: 'Thu, 15 Jan 2026 12:00:00 GMT', 'retry-after': 'Thu, 15 Jan 2026 12:00:07 GMT' };
    const { api } = await answering((response) => response.writeHead(429, headers).end(), throttle('soon'), accept);
    await store(api);
    expect(waits).toEqual([7000, 200]);
  });

  test.each([
    ['too long a wait', throttle(9e9), store, 1],
    ['endless throttling', throttle(1), store, 9],
    ['an eviction that would outlast the Lease', throttle(8), evictPod, 2],
  ])('fails on %s', async (_, answer, write, tries) => {
    const { api, requests } = await answering(answer);
    await expect(write(api)).rejects.toThrow('answered 429');
    expect(requests).toHaveLength(tries);
  });
});

test('a budget’s 429 refuses an eviction at once, though it carries a Retry-After', async () => {
  const details = { causes: [{ reason: 'DisruptionBudget', message: 'It is still being processed.' }] };
  const { api, requests } = await answering((response) =>
    answerStatus(429, { details })(response.setHeader('retry-after', 10)),
  );
  expect(await evictPod(api)).toEqual({ status: 'Refused', message: 'It is still being processed.' });
  expect(requests).toHaveLength(1);
});

describe('an optional kind', () => {
  const list = (api) => listOptional(api, { kind: 'Deployment' }, (item) => item, [], signal);
  const oneItem = (response) => response.end('{"metadata":{},"items":[1]}');

  test.each([403, 404])('that is answered with %i is asked for again only after five minutes', async (code) => {
    const { api, requests } = await answering(answerStatus(code, {}), oneItem);
    expect([await list(api), await list(api), requests.length]).toEqual([undefined, undefined, 1]);
    const later = api.now() + 300_000;
    api.now = () => later;
    expect(await list(api)).toEqual([1]);
  });

  test('is not taken for absent when the server fails, and the rest is still read', async () => {
    const { api } = await answering((response) => {
      if (/volcano|provisioningrequests/.test(response.req.url)) return answerStatus(500, {})(response);
      return response.req.url.includes('davit-controls')
        ? answerStatus(404, { reason: 'NotFound' })(response)
        : response.end('{"metadata":{},"items":[]}');
    });
    const reads = createReads(api, { namespace: 'default', readsDeployments: false, servesRequests: true });
    const failed = (kind) => ({ undecodable: [{ kind, name: '*', message: expect.stringContaining('answered 500') }] });
    expect(await reads.readOverview(signal)).toMatchObject(failed('ProvisioningRequest'));
    expect(await reads.readWorkloads(signal)).toMatchObject(failed('PodGroup'));
  });
});
