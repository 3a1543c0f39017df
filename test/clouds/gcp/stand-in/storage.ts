// Cloud Storage's JSON API on loopback: objects.insert with uploadType=media, objects.get and objects.list.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { ApiError, masked, paged } from './replies.ts';
import { TOKEN } from './server.ts';

const PATH = /^(\/upload)?\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/;

/** `buckets` maps names to maps of objects. `denied` lists the permissions that the caller lacks. */
export async function startStorage() {
  const storage = { buckets: new Map(), denied: [], pageSize: 2 };

  function need(verb) {
    const permission = `storage.objects.${verb}`;
    if (storage.denied.includes(permission)) throw new ApiError(403, 'forbidden', 'The caller has no access.');
  }

  function answer({ method, url, headers }, body) {
    const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
    const query = Object.fromEntries(searchParams);
    const [, upload, bucket, encoded] = PATH.exec(pathname) ?? [];
    if (!bucket || (method === 'POST') !== Boolean(upload)) throw new ApiError(400, 'invalid', 'No such method.');
    if (headers.authorization !== `Bearer ${TOKEN}`) throw new ApiError(401, 'authError', 'Bad token');
    const objects = storage.buckets.get(bucket);
    if (encoded) {
      need('get');
      const bytes = objects?.get(decodeURIComponent(encoded));
      if (!bytes) throw new ApiError(404, 'notFound', `No such object: ${bucket}/${encoded}`);
      return query.alt === 'media' ? bytes : { kind: 'storage#object', size: String(bytes.length) };
    }
    if (!objects) throw new ApiError(404, 'notFound', 'The specified bucket does not exist.');
    if (upload) {
      if (query.uploadType !== 'media' || !query.name) throw new ApiError(400, 'required', 'Required');
      need('create');
      if (objects.has(query.name)) need('delete');
      objects.set(query.name, body);
      return { kind: 'storage#object', bucket, name: query.name };
    }
    need('list');
    const names = [...objects.keys()].filter((name) => name.startsWith(query.prefix ?? '')).sort();
    const items = names.map((name) => ({ kind: 'storage#object', bucket, name }));
    const size = Math.min(storage.pageSize, query.maxResults ?? 1000);
    return masked({ kind: 'storage#objects', ...paged('items', items, query, size) }, query.fields);
  }

  const server = createServer(async (request, response) => {
    const send = (status, body) =>
      Buffer.isBuffer(body)
        ? response.writeHead(status, { 'content-type': 'application/octet-stream' }).end(body)
        : response.writeHead(status, { 'content-type': 'application/json; charset=UTF-8' }).end(JSON.stringify(body));
    try {
      send(200, answer(request, await buffer(request)));
    } catch (error) {
      send(error.status ?? 500, error.body ?? {});
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  const env = { CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE: url, CLOUDSDK_AUTH_ACCESS_TOKEN: TOKEN };
  return Object.assign(storage, { env, stop: () => server.close().closeAllConnections() });
}
