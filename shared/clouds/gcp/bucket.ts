import * as z from 'zod';
import type { Environment } from '../../model/environment.ts';
import type { HistoryStore } from '../../model/ports/history.ts';
import { allPages } from './api.ts';
import { isForbidden, statusOf } from './errors.ts';
import { createRest, reading } from './rest.ts';

/** A bucket's name is global. Without some project, the library would search for one. */
const NO_PROJECT = '-';

const page = z.object({
  items: z.array(z.object({ name: z.string() })).default([]),
  nextPageToken: z.string().optional(),
});

export function openBucket(bucket: string, env: Environment): HistoryStore {
  const rest = createRest(NO_PROJECT, env);
  const objects = `storage/v1/b/${bucket}/o`;

  function failure(cause: unknown, doing: string, rights: string): Error {
    if (statusOf(cause) === 404) return new Error(`The history bucket gs://${bucket} does not exist.`);
    return new Error(`Could not ${doing}${isForbidden(cause) ? `, which needs ${rights}` : ''}.`, { cause });
  }

  function listPage(prefix: string, more: object, signal: AbortSignal): Promise<{ data: unknown }> {
    const params = { prefix, fields: 'items(name),nextPageToken', ...more };
    return rest.request('storage', objects, { params, ...reading(signal) }).catch((cause) => {
      throw failure(cause, `list gs://${bucket}/${prefix}`, 'storage.objects.list');
    });
  }

  return {
    async put(name, body, signal) {
      const headers = { 'content-type': 'application/octet-stream' };
      // Sent again as a read is, since the same bytes do no harm twice.
      const upload = { method: 'POST', params: { uploadType: 'media', name }, headers, body, ...reading(signal) };
      await rest.request('storage', `upload/${objects}`, upload).catch((cause) => {
        const rights = 'storage.objects.create, and storage.objects.delete to overwrite';
        throw failure(cause, `write gs://${bucket}/${name}`, rights);
      });
    },
    async get(name, signal) {
      const download = { params: { alt: 'media' }, responseType: 'arraybuffer', ...reading(signal) } as const;
      try {
        const { data } = await rest.request('storage', `${objects}/${encodeURIComponent(name)}`, download);
        return new Uint8Array(data as ArrayBuffer);
      } catch (cause) {
        if (statusOf(cause) !== 404) throw failure(cause, `read gs://${bucket}/${name}`, 'storage.objects.get');
        // A missing bucket gets the same answer as a missing object. A list tells them apart.
        await listPage(name, { maxResults: 1 }, signal);
        return undefined;
      }
    },
    async list(prefix, signal) {
      const pages = await allPages(page, (pageToken) => listPage(prefix, pageToken ? { pageToken } : {}, signal));
      return pages.flatMap(({ items }) => items.map(({ name }) => name));
    },
  };
}
