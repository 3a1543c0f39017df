import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const PAGES = ['README.md', ...globSync('docs/*.md')];
const SOURCES = globSync(['{shared,functions,infra,scripts}/**/*.{ts,tf,yml,yaml,json}', 'serverless.yml']);

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^ *```[\s\S]*?^ *```/gm, '');

/** As GitHub spells them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function linksOf(page) {
  const targets = [...proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, target]) => target);
  return targets.map((target) => (target.startsWith('#') ? page + target : join(dirname(page), target)));
}

const mentionsIn = (source) => readFileSync(source, 'utf8').match(/\bdocs\/[\w/-]+\.(md|yaml|png)(#[\w-]+)?/g) ?? [];

function resolves(target) {
  const [path, anchor] = target.split('#');
  return existsSync(path) && (anchor === undefined || anchorsOf(path).includes(anchor));
}

test.each([
  ['link in the manual', PAGES, linksOf],
  ['page that the source names', SOURCES, mentionsIn],
])('every %s exists, and so does its heading', (_, files, targetsOf) => {
  const all = files.flatMap((file) => targetsOf(file).map((target) => ({ file, target })));
  expect(all).not.toEqual([]);
  expect(all.filter(({ target }) => !resolves(target)).map(({ file, target }) => `${file}: ${target}`)).toEqual([]);
});

test('the manual’s index leads to every page', () => {
  const listed = linksOf('docs/README.md').map((target) => target.split('#')[0]);
  expect(PAGES.filter((page) => page !== 'docs/README.md' && !listed.includes(page))).toEqual([]);
});
