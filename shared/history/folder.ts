import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../model/errors.ts';
import type { HistoryStore } from '../model/ports/history.ts';

const UNFINISHED = '.unfinished';

function pathOf(written: string): string {
  // No shell expands the `~` of a config file or of --history=~/davit.
  if (!/^file:/i.test(written)) return resolve(written.replace(/^~(?=$|[\\/])/, homedir));
  try {
    return resolve(fileURLToPath(written));
  } catch (cause) {
    throw new InputError(`history: write ${JSON.stringify(written)} as file:///PATH, or as a plain path.`, { cause });
  }
}

/** `written` is a path or a `file:` URL. The first `put` makes the folder, and until then it is an empty history. */
export function folderStore(written: string): HistoryStore {
  const folder = pathOf(written);

  function unlessMissing(cause: NodeJS.ErrnoException): undefined {
    if (cause.code !== 'ENOENT') throw new Error(`Could not read the history folder ${folder}.`, { cause });
  }

  return {
    async put(key, bytes, signal) {
      const file = join(folder, key);
      const draft = `${file}.${randomUUID()}${UNFINISHED}`;
      try {
        await mkdir(dirname(file), { recursive: true });
        await writeFile(draft, bytes, { signal });
        await rename(draft, file);
      } catch (cause) {
        await rm(draft, { force: true }).catch(() => undefined);
        throw new Error(`Could not write to the history folder ${folder}.`, { cause });
      }
    },
    get: (key, signal) => readFile(join(folder, key), { signal }).catch(unlessMissing),
    async list(prefix) {
      const found = await readdir(join(folder, prefix), { recursive: true, withFileTypes: true }).catch(unlessMissing);
      return (found ?? [])
        .filter((entry) => entry.isFile() && !entry.name.endsWith(UNFINISHED))
        .map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll(sep, '/'));
    },
  };
}
