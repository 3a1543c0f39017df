import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const xmlOf = (value, tag) => {
  if (Array.isArray(value)) return value.map((item) => `<${tag}>${xmlOf(item, tag)}</${tag}>`).join('');
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'object') return String(value).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return Object.entries(value)
    .map(([name, inner]) => `<${name}>${xmlOf(inner, tag)}</${name}>`)
    .join('');
};

const xml = (status, value, tag = 'member') => ({
  status,
  headers: { 'content-type': 'text/xml' },
  body: xmlOf(value, tag),
});
export const json = (value) => ({
  status: 200,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
});

/** A reply in Auto Scaling's protocol. */
export const result = ({ name }, value) => xml(200, { [`${name}Response`]: { [`${name}Result`]: value } });
export const ec2Result = ({ name }, value) => xml(200, { [`${name}Response`]: value }, 'item');

export function failure({ service }, status, Code, Message = Code) {
  if (service === 'ec2') return xml(status, { Response: { Errors: { Error: { Code, Message } } } });
  if (service === 'autoscaling') return xml(status, { ErrorResponse: { Error: { Code, Message } } });
  const { headers, body } = json({ __type: Code, message: Message });
  return { status, body, headers: { ...headers, 'x-amzn-errortype': Code } };
}

/** AWS's answers, for an account that has none of these, to the calls that moto lacks. */
const LACKING = {
  DescribeInstanceRefreshes: (call) => result(call, { InstanceRefreshes: [] }),
  DescribeCapacityReservations: (call) => ec2Result(call, { capacityReservationSet: [] }),
  GetProducts: () => json({ PriceList: [] }),
};

const IAM_PREFIXES = { monitoring: 'cloudwatch' };
const PATHS = { '/node-groups/': 'DescribeNodegroup', '/clusters/': 'DescribeCluster', '/invocations': 'Invoke' };

/** The SDK names an object's call in the query. IAM knows a list by another name. */
const s3ActionOf = (url) => (url.includes('list-type=2') ? 'ListBucket' : /[?&]x-id=(\w+)/.exec(url)?.[1]);

function callOf({ headers, url }, body) {
  const [, signed] = /\/([\w-]+)\/aws4_request/.exec(headers.authorization) ?? [];
  const isJson = headers['content-type']?.includes('json');
  const input = isJson ? JSON.parse(String(body) || '{}') : Object.fromEntries(new URLSearchParams(String(body)));
  const byPath = Object.entries(PATHS).find(([part]) => url.includes(part))?.[1];
  const name = input.Action ?? headers['x-amz-target']?.split('.').at(-1) ?? byPath ?? s3ActionOf(url);
  const service = IAM_PREFIXES[signed] ?? signed;
  return { service, name, action: `${service}:${name}`, input, url, body, authorization: headers.authorization };
}

/**
 * Stands before moto, to record calls and to supply what moto lacks. `on[name](call, forward)` answers one kind of
 * call, and `on.any` all of them; either may return nothing to leave the call to moto.
 */
export async function startAwsProxy(moto) {
  const proxy = { calls: [], on: {} };
  async function answer(request, response) {
    const body = await buffer(request);
    const call = callOf(request, body);
    proxy.calls.push({ ...call, port: request.socket.remotePort });
    const forward = async (changed) => {
      if (LACKING[call.name]) return LACKING[call.name](call);
      const { 'content-length': _length, host: _host, connection: _connection, ...headers } = request.headers;
      const sent = changed ? String(new URLSearchParams(changed)) : body.length > 0 ? body : undefined;
      const reply = await fetch(moto.url + request.url, { method: request.method, headers, body: sent });
      const kept = [...reply.headers].filter(([name]) => /^(content-type|x-amzn-)/.test(name));
      const content = call.service === 's3' ? await reply.bytes() : await reply.text();
      return { status: reply.status, headers: Object.fromEntries(kept), body: content };
    };
    const reply =
      (await proxy.on.any?.(call, forward)) ?? (await proxy.on[call.name]?.(call, forward)) ?? (await forward());
    response.writeHead(reply.status, reply.headers).end(reply.body);
  }
  // A call that its sender gave up on may still be on its way when moto stops.
  const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(proxy, {
    env: { ...moto.env, AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}` },
    count: (name) => proxy.calls.filter((call) => call.name === name).length,
    writes: () => proxy.calls.map(({ name }) => name).filter((name) => !/^(Describe|Get|List)/.test(name)),
    stop: () => server.close().closeAllConnections(),
  });
}
