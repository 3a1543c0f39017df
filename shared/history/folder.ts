import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { HistoryStore } from '../model/ports/history.ts';

const UNFINISHED = '.unfinished';

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

export function folderStore(folder: string): HistoryStore {
  return {
    async put(key, bytes, signal) {
      const file = join(folder, key);
      const draft = `${file}.${randomUUID()}${UNFINISHED}`;
      await mkdir(dirname(file), { recursive: true });
      await writeFile(draft, bytes, { signal });
      await rename(draft, file);
    },
    get: (key, signal) => readFile(join(folder, key), { signal }).catch(unlessMissing),
    async list(prefix) {
      const start = join(folder, prefix);
      const found = (await readdir(start, { recursive: true, withFileTypes: true }).catch(unlessMissing)) ?? [];
      return found
        .filter((entry) => entry.isFile() && !entry.name.endsWith(UNFINISHED))
        .map(({ parentPath, name }) => prefix + join(parentPath, name).slice(start.length));
    },
  };
}
