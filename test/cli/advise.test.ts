import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { catalogueOfCloud, writeCatalogue } from '../../functions/cli/catalogue.ts';
import { offering, on, PINNED, SCRATCH, workers } from '../explain/advice/support.ts';
import { budget, minutesAgo } from '../support/documents.ts';
import { runDavit } from './run-davit.ts';

const folder = mkdtempSync(join(tmpdir(), 'davit-advise-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name, document) {
  writeFileSync(join(folder, name), JSON.stringify(document));
  return join(folder, name);
}

const listOf = (documents) => ({ apiVersion: 'v1', kind: 'List', items: documents.flat(Infinity) });
const davit = (line, documents) =>
  runDavit(`${line} - --now ${minutesAgo(0)}`, { input: JSON.stringify(listOf(documents)) });
const FREEABLE = [workers(2), on(0, 'busy', '2500m'), on(1, 'small', '1', { annotations: PINNED })];
const NEEDED = [workers(2), on(0, 'busy', '3500m'), on(1, 'small', '1', { annotations: PINNED })];

describe('davit advise', () => {
  const types = saved('types.json', listOf([writeCatalogue([offering('c5.xlarge', 4, 4, 0.75)])]));

  it('ranks its advice, with types from a file as `davit snapshot --types` writes it', async () => {
    const { advice } = JSON.parse((await davit(`advise --json --types ${types}`, FREEABLE)).stdout);
    expect(advice.map(({ subject, monthlySaving }) => [subject, monthlySaving])).toContainEqual([
      'PodNotSafeToEvict',
      730,
    ]);
    const figures = advice.map(({ monthlySaving }) => monthlySaving);
    expect(figures).toEqual(figures.toSorted((a, b) => b - a));
  });

  it('prints the currency, and a command on a line of its own', async () => {
    const { stdout } = await davit(`advise --currency EUR --types ${types}`, NEEDED);
    expect(stdout).toContain('182.50 EUR a month: c5.xlarge');
    expect(stdout).toMatch(/ Run:\n {6}printf .* \| eksctl create nodegroup -f -\n/);
  });

  it('says when there is nothing to save, and that types were not considered', async () => {
    const { status, stdout } = await davit('advise', NEEDED);
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /^Davit found nothing that would save money.*Instance types were not considered\. Name a file/s,
    );
  });

  it.each([
    [saved('groups.json', listOf(workers(0))), 'has no Pool with offerings'],
    ['-', 'not both'],
  ])('refuses --types %s', async (file, fault) => {
    expect(await davit(`advise --types ${file}`, NEEDED)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(fault),
    });
  });

  it('goes on without a cloud’s list that fails, or that is in another currency', async () => {
    const cloud = { listOfferings: () => Promise.reject(new Error('Denied.')) };
    expect(await catalogueOfCloud(cloud, 'USD')).toEqual({ lack: 'The cloud’s list could not be read: Denied.' });
    expect((await catalogueOfCloud(cloud, 'EUR')).lack).toContain('prices in EUR');
  });
});

describe('what keeps nodes, in `davit plan`', () => {
  const costOf = async (documents, flags = '') =>
    JSON.parse((await davit(`plan --json ${flags}`, documents)).stdout).cost;

  it('has what can be recovered beside the price', async () => {
    const row = { reason: 'PodNotSafeToEvict', nodes: 1, hourly: 1 };
    expect(await costOf(FREEABLE)).toMatchObject({ currency: 'USD', blockers: [{ ...row, recoverable: 1 }] });
    expect(await costOf(NEEDED)).toMatchObject({ blockers: [{ ...row, recoverable: 0 }] });
  });

  it.each(['', '--html'])('shows that, and not the price %s', async (flag) => {
    expect((await davit(`plan ${flag}`, FREEABLE)).stdout).toMatch(/PodNotSafeToEvict.*\s+.*730.00 USD/);
    const { stdout } = await davit(`plan ${flag}`, NEEDED);
    expect(stdout).toContain('Lifting these saves nothing');
    expect(stdout).not.toContain('730.00');
  });

  it('says what two blockers on one node save together', async () => {
    const documents = [
      workers(2),
      on(0, 'busy', '2500m'),
      on(1, 'small', '1', { spec: SCRATCH }),
      budget('strict', 'small', 0),
    ];
    expect(await costOf(documents)).toMatchObject({ blockers: [{ recoverable: 0 }], recoverable: 1 });
    expect((await davit('plan', documents)).stdout).toContain(
      'Lifting every blocker together saves 730.00 USD a month.',
    );
  });

  it('is that of the changed cluster in a what-if', async () => {
    expect((await costOf(FREEABLE, '--without-node workers-0')).blockers).toEqual([]);
    expect((await costOf(FREEABLE, '--min-replica-count 2')).blockers).toMatchObject([{ recoverable: 0 }]);
  });
});
