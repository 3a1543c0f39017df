import { createHash, createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { metricsSinkFor } from '../../functions/metrics-sink.ts';
import { createAwsProvider } from '../../shared/clouds/aws/provider.ts';
import { loadSettings } from '../../shared/input/settings.ts';
import { describeError } from '../../shared/model/errors.ts';
import { writeSettings } from '../../shared/model/settings/settings.ts';

let requests = [];
let answer: (response, request) => void;
const server = createServer(async (request, response) => {
  requests.push({ url: request.url, headers: request.headers, body: await buffer(request) });
  answer(response, request);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;

beforeEach(() => {
  requests = [];
  answer = (response) => response.writeHead(204).end();
});
afterAll(() => server.close().closeAllConnections());

const settingsOf = (given) =>
  loadSettings({
    env: {},
    flags: Object.fromEntries(
      Object.entries({ 'remote-write': origin, ...given }).map(([name, value]) => [`prometheus-${name}`, value]),
    ),
  });

/** Each call pushes, and gives the error in words if there is one. */
function pusher(given, provider = {}) {
  const sink = metricsSinkFor(settingsOf(given), async () => provider);
  return (signal = new AbortController().signal) =>
    sink.push([{ name: 'a', labels: {}, value: 1 }], 1000, signal).catch(describeError);
}
const authorizations = () => requests.map(({ headers }) => headers.authorization);

describe('the settings', () => {
  it.each([
    { 'remote-write': 'https://user:hunter2@host/write' },
    { 'remote-write': 'https://hunter2@host/write' },
    { 'remote-write': 'https://host/write?db=a&u=me&p=hunter2' },
    { 'remote-write': 'https://host/write?X-License-Key=hunter2' },
    { 'remote-write': 'user:hunter2@host/write' },
    { password: 'hunter2\nmore' },
    { 'bearer-token': ['hunter2'] },
  ])('refuse %j without quoting it', (given) => {
    expect(() => settingsOf(given)).toThrow(/^(?!.*hunter2)command line: --prometheus-.*expected/s);
  });

  it('show the address and no secret', () => {
    const url = 'https://host/write?api-version=1';
    const written = writeSettings(settingsOf({ 'remote-write': ` ${url}\n`, password: 'x', 'bearer-token': 'x' }));
    expect(Object.entries(written).filter(([name]) => name.startsWith('prometheus'))).toEqual([
      ['prometheus-remote-write', url],
    ]);
  });

  it.each([['env=prod, team = a=b'], [['env=prod', 'team=a=b']], [{ env: 'prod', team: 'a=b' }]])(
    'read the labels %j',
    (labels) => expect(settingsOf({ labels })['prometheus-labels']).toEqual({ env: 'prod', team: 'a=b' }),
  );

  it.each([
    ['my-label=a', 'my-label: expected a label name'],
    ['__name__=a', 'expected a label name'],
    ['reason=a', 'reason: is a label of Davit’s own'],
    ['env', 'expected NAME=VALUE'],
  ])('refuse the label %s', (labels, message) => expect(() => settingsOf({ labels })).toThrow(message));
});

describe('a push', () => {
  it.each([
    [{}, undefined],
    [{ 'bearer-token': 'abc\n' }, 'Bearer abc'],
    [{ 'bearer-token': 'Bearer abc', 'credentials-secret': 's' }, 'Bearer abc'],
    [{ 'credentials-secret': 's' }, 'Bearer stored'],
    // The example of RFC 7617 for UTF-8.
    [{ username: 'test', password: '123£' }, 'Basic dGVzdDoxMjPCow=='],
    [{ username: 123456, 'credentials-secret': 's' }, `Basic ${btoa('123456:stored')}`],
  ])('signs in with %j', async (given, expected) => {
    expect(await pusher(given, { readSecret: async () => 'stored\r\n' })()).toBeUndefined();
    expect(authorizations()).toEqual([expected]);
  });

  it.each([
    [{ password: 'a' }, 'needs prometheus-username'],
    [{ username: 'a' }, 'needs prometheus-password'],
    [{ username: 'a', 'bearer-token': 'b' }, 'not both'],
    [{ 'sigv4-region': 'eu-west-1', 'bearer-token': 'b' }, 'takes no token'],
    [{ 'sigv4-region': 'eu-west-1' }, 'only on AWS'],
    [{ 'credentials-secret': 's' }, 'Secret s must hold the token on one line.'],
  ])('is not sent with %j', async (given, message) => {
    expect(await pusher(given, { readSecret: async () => '{\n"token": "a"}' })()).toContain(message);
    expect(requests).toEqual([]);
  });

  it('reads its secret again only once it is refused, and never repeats it', async () => {
    const secrets = ['old-token', 'new-token'];
    const push = pusher({ 'credentials-secret': 's' }, { readSecret: async () => secrets.shift() });
    await push();
    answer = (response, { headers }) => response.writeHead(401).end(`bad\n${headers.authorization}`);
    expect(await push()).toBe('The receiver answered 401. bad Bearer ***');
    await push();
    expect(authorizations()).toEqual(['Bearer old-token', 'Bearer old-token', 'Bearer new-token']);
  });

  it('follows no redirect', async () => {
    answer = (response) => response.writeHead(307, { location: `${origin}/elsewhere` }).end();
    expect([await pusher({})(), requests.length]).toEqual(['The receiver answered 307.', 1]);
  });

  it('ends with its signal, whether the receiver or the signer hangs', async () => {
    const [first, second] = [new AbortController(), new AbortController()];
    answer = () => first.abort();
    expect(await pusher({})(first.signal)).toContain('in time');
    const signPush = () => new Promise(() => second.abort());
    expect(await pusher({ 'sigv4-region': 'eu-west-1' }, { signPush })(second.signal)).toContain('in time');
  });

  it('has the SigV4 signature that follows from what arrived', async () => {
    vi.stubEnv('AWS_SESSION_TOKEN', 'session');
    const given = {
      'remote-write': `${origin}/workspaces/ws-1/api/v1/remote_write?b=2&a=1`,
      'sigv4-region': 'eu-west-1',
    };
    expect(await pusher(given, createAwsProvider(settingsOf(given), process.env))()).toBeUndefined();
    vi.unstubAllEnvs();

    const [{ url, headers, body }] = requests;
    const sha = (data) => createHash('sha256').update(data).digest('hex');
    const signed = /SignedHeaders=([^,]+)/.exec(headers.authorization)[1];
    const [path, query] = url.split('?');
    const lines = signed.split(';').map((name) => `${name}:${headers[name]}\n`);
    const canonical = ['POST', path, query.split('&').sort().join('&'), lines.join(''), signed, sha(body)].join('\n');
    const scope = [headers['x-amz-date'].slice(0, 8), 'eu-west-1', 'aps', 'aws4_request'];
    const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope.join('/'), sha(canonical)].join('\n');
    const signature = [...scope, toSign].reduce(
      (key, part) => createHmac('sha256', key).update(part).digest(),
      'AWS4testing',
    );
    expect(headers.authorization).toBe(
      `AWS4-HMAC-SHA256 Credential=testing/${scope.join('/')}, SignedHeaders=${signed}, Signature=${signature.toString('hex')}`,
    );
    expect(signed.split(';')).toEqual(expect.arrayContaining(['host', 'x-amz-date', 'x-amz-security-token']));
  });
});
