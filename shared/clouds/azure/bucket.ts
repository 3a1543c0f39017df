// Three calls of Blob Storage's REST API, for which its SDK would be most of a function's bundle.
import { buffer } from 'node:stream/consumers';
import type { TokenCredential } from '@azure/identity';
import type { HistoryStore } from '../../model/ports/history.ts';
import { restClient } from './rest.ts';

const VERSION = { 'x-ms-version': '2023-11-03' };
const BLOBS = 'Microsoft.Storage/storageAccounts/blobServices/containers/blobs';
const NEEDS = {
  write: `${BLOBS}/write, as in the role Storage Blob Data Contributor`,
  read: `${BLOBS}/read, as in the role Storage Blob Data Reader`,
};
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

const textsOf = (xml: string, element: string): string[] =>
  [...xml.matchAll(new RegExp(`<${element}>([^<]+)</`, 'g'))].map(([, text = '']) =>
    text.replaceAll(/&(\w+);/g, (whole, name) => ENTITIES[name] ?? whole),
  );

interface Reply {
  readonly status: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** `container` is its URL. */
export function openBucket(container: string, credential: TokenCredential): HistoryStore {
  const client = (signal: AbortSignal) => restClient(container, 'https://storage.azure.com', credential, signal);
  const { pathname } = new URL(container);
  const blob = (key: string, signal: AbortSignal) =>
    client(signal).pathUnchecked(`${pathname}/${key.split('/').map(encodeURIComponent).join('/')}`);
  const codeOf = ({ headers }: Reply): string => headers['x-ms-error-code'] ?? '';

  const unreachable = (cause: unknown): never => {
    throw new Error(`Could not reach the history container ${container}.`, { cause });
  };

  function failure(reply: Reply, verb: keyof typeof NEEDS, key: string): Error {
    const code = codeOf(reply);
    if (code === 'ContainerNotFound') return new Error(`The history container ${container} does not exist.`);
    const advice = reply.status === '403' ? ` It needs ${NEEDS[verb]}, and a way through the account’s firewall.` : '';
    return new Error(
      `Could not ${verb} ${container}/${key}: Azure answered ${`${reply.status} ${code}`.trim()}.${advice}`,
    );
  }

  return {
    async put(key, body, signal) {
      const headers = { ...VERSION, 'x-ms-blob-type': 'BlockBlob' };
      const request = blob(key, signal).put({ headers, contentType: 'application/octet-stream', body });
      const reply = await request.then(undefined, unreachable);
      if (reply.status !== '201') throw failure(reply, 'write', key);
    },
    async get(key, signal) {
      // The client decodes any other body as text.
      const reply = await blob(key, signal).get({ headers: VERSION }).asNodeStream().catch(unreachable);
      const bytes = reply.body && (await buffer(reply.body).catch(unreachable));
      if (reply.status === '200') return bytes;
      if (codeOf(reply) !== 'BlobNotFound') throw failure(reply, 'read', key);
    },
    async list(prefix, signal) {
      const keys: string[] = [];
      let marker: string | undefined;
      do {
        const queryParameters = { restype: 'container', comp: 'list', prefix, marker };
        const request = client(signal)
          .pathUnchecked(pathname)
          .get({ headers: VERSION, accept: 'application/xml', queryParameters });
        const reply = await request.then(undefined, unreachable);
        const xml = String(reply.body);
        if (reply.status !== '200' || !xml.includes('</EnumerationResults>')) throw failure(reply, 'read', prefix);
        // An account with a hierarchical namespace lists its folders too.
        const blobs = xml.split('<Blob>').filter((blob) => !blob.includes('<ResourceType>directory<'));
        keys.push(...blobs.flatMap((blob) => textsOf(blob, 'Name')));
        [marker] = textsOf(xml, 'NextMarker');
      } while (marker);
      return keys;
    },
  };
}
