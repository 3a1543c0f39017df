import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { build } from '../../scripts/build.ts';

const folder = mkdtempSync(join(tmpdir(), 'davit-build-'));
let files = [];
beforeAll(async () => {
  files = await build(['aws', 'azure', 'gcp'], folder);
}, 60_000);
afterAll(() => rmSync(folder, { recursive: true }));

const textOf = (file) => readFileSync(file, 'utf8').replaceAll('\\\n', '');
const holding = (among, word) => among.filter((file) => textOf(file).includes(word));

function loadedWith(entry) {
  const loaded = new Set([join(folder, entry)]);
  for (const file of loaded) {
    for (const [, path] of textOf(file).matchAll(/(?:from|import)"(\.[^"]+\.js)"/g))
      loaded.add(join(dirname(file), path));
  }
  return [...loaded];
}

test.each([
  ['aws/watcher.js', 'DescribeInstanceTypes'],
  ['azure/watcher.js', 'ComputeManagementClient'],
  ['gcp/index.js', 'Resource$Instancegroupmanagers'],
])('importing %s loads neither the planner nor the compute client', (entry, compute) => {
  const loaded = loadedWith(entry);
  const all = files.filter((file) => file.startsWith(join(folder, dirname(entry))));
  expect(holding(loaded, 'ZodError')).not.toEqual([]);
  for (const word of ['resumeDisruptions', compute]) {
    expect(holding(all, word)).not.toEqual([]);
    expect(holding(loaded, word)).toEqual([]);
  }
});

test.each([
  ['an EC2 call that Davit never makes', 'DeleteQueuedReservedInstancesRequest'],
  ['an import of Node’s HTTP module', 'from"node:http"'],
  ['the translations that `import { z }` brings in from zod', 'Unbekannte'],
])('no bundle holds %s', (_what, word) => {
  expect(holding(files, word)).toEqual([]);
});

test.each([
  ['aws/scaler.js', 'ListObjectsV2Request'],
  ['azure/scaler.js', 'x-ms-blob-type'],
  ['gcp/index.js', 'storage.objects.create'],
])('the history’s client is in the bundle of %s alone, and loads on first use', (entry, word) => {
  const clouds = holding(files, word).map((file) => file.slice(folder.length).split('/')[1]);
  expect(new Set(clouds)).toEqual(new Set([dirname(entry)]));
  expect(holding(loadedWith(entry), word)).toEqual([]);
});
