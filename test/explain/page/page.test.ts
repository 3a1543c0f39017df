import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { historyOf } from '../../../shared/explain/history/listing.ts';
import { renderHistoryPage } from '../../../shared/explain/page/history-page.ts';
import { runDavit } from '../../cli/run-davit.ts';
import { davit, group, minutesAgo, pod, taint } from '../../support/documents.ts';
import { busyWeek, START, summary } from '../history/summaries.ts';
import { BROWSER, launch, NO_BROWSER } from './browser.ts';
import { sampleCluster } from './sample.ts';

if (!BROWSER && process.env.CI) throw new Error(NO_BROWSER);
if (!BROWSER) process.stderr.write(`SKIPPED. ${NO_BROWSER}\n`);

const MARKUP = `"'><img src=x><script>document.title='ran'</script></td>&amp;`;
const ODD = `${MARKUP}\x1b[2J\r\n\u202e\0`;
const SPELT = `${MARKUP}\\u001b[2J\\u000d\\u000a\\u202e\\u0000`;

const ODD_CLUSTER = [
  davit('Capture', { takenAt: minutesAgo(0) }),
  davit('Config', { cluster: `c${MARKUP}</title>` }),
  ...group(`g${ODD}`, {
    nodes: 1,
    vms: [{ providerID: `vm${ODD}` }],
    target: 3,
    hourlyPrice: 1,
    taints: [taint('key', ODD)],
    failures: [{ at: minutesAgo(1), reason: 'Other', message: ODD }],
  }),
  pod(`p${ODD}`, { spec: { nodeSelector: { label: ODD } } }),
  pod(`q${ODD}`, { on: `g${ODD}-0`, owner: null }),
];

const print = async (line, documents) => {
  const { stdout, status, stderr } = await runDavit(line, { input: JSON.stringify(documents) });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
};

test.each([['plan - --all'], ['plan - --without-zone zone-a']])('odd text stays text in `davit %s`', async (line) => {
  const text = await print(line, ODD_CLUSTER);
  expect(text).toContain(`p${SPELT}`);
  expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
});

describe.skipIf(!BROWSER)('the page in a browser', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser?.close());

  async function show(text, options) {
    const page = await browser.newPage({ offline: true, ...options });
    const troubles = [];
    page.on('request', (request) => troubles.push(request.url()));
    page.on('console', (message) => troubles.push(message.text()));
    page.on('pageerror', (error) => troubles.push(error.message));
    await page.setContent(text);
    return { page, troubles, rows: page.locator(':is(#nodes, #entries) tbody tr:visible') };
  }

  const open = async (documents, { flags = '', ...options } = {}) =>
    show(await print(`plan - --html ${flags}`, documents), options);

  function openHistory(summaries, options) {
    const history = historyOf(summaries, { since: START, until: Date.parse(summaries.at(-1).at) }, []);
    return show(renderHistoryPage(history, summaries), options);
  }

  test('a week of history fits a narrow window, and a mark leads to its sentences', async () => {
    const { page, rows, troubles } = await openHistory(busyWeek(), { viewport: { width: 400, height: 800 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(400);
    expect(await page.innerText('#course')).toMatch(/Nodes\s+peak 65.*Hourly cost\s+peak 12\.480 USD/s);
    expect(await page.locator('.gap').first().textContent()).toContain('2026-01-14T18:39:00Z to 2026-01-15T00:40:00Z');
    expect(await page.innerText('#differences h3')).toMatch(/^20 times WouldHaveKept/);
    expect(await page.innerText('#entries > p')).toContain('5000 of 9720 entries');
    await page.locator('a[data-mark="up-0"]').dispatchEvent('click');
    expect(await rows.locator('.wide').allInnerTexts()).toEqual(['ScaleUp Up 40.', 'ScaleUp Up 20.', 'ScaleUp Up 0.']);
    expect(troubles).toEqual([]);
  });

  test('odd text stays text in the history', async () => {
    const entry = { subject: `pod/${ODD}`, others: [ODD], kind: 'difference', reason: ODD, message: ODD, group: ODD };
    const { page, troubles } = await openHistory([summary(0, { entries: [entry] }), summary(5)]);
    expect(await page.innerText('#entries tbody th')).toContain(`pod/${SPELT}`);
    expect([await page.locator('img').count(), await page.locator('script').count(), troubles]).toEqual([0, 1, []]);
  });

  test('shows the conclusion, pods, groups and cost, and asks for nothing', async () => {
    const { page, troubles } = await open(sampleCluster());
    expect(await page.innerText('h1')).toBe('Davit would remove 2 nodes.');
    expect(await page.innerText('dl')).toMatch(/Hourly cost\s+16\.028\s.*\sAfter this plan\s+15\.260\s+saves 560\.64/);
    expect(await page.innerText('#pods')).toMatch(/ml\/train-0[\s\S]*gpu QuotaExceeded/);
    expect(await page.innerText('#cost')).toMatch(/BudgetSpent\s+2\s+280\.32 USD/);
    expect(await page.locator('#groups .tile[data-node]').count()).toBe(64);
    expect(await page.locator('tr[data-node="web-a-45"] progress').getAttribute('value')).toBe('0.225');
    expect(troubles).toEqual([]);
  });

  test('with a thousand nodes, shows a few and finds the rest', async () => {
    const { page, rows, troubles } = await open(sampleCluster(982));
    expect(await page.innerText('#shown')).toBe('1000 of 1000, showing 50');
    expect(await rows.count()).toBe(50);
    await page.fill('#filter', 'DEFAULT/debug web');
    expect(await rows.allInnerTexts()).toEqual([expect.stringMatching(/^web-a-979\b/)]);
    await page.click('.tile[data-node="web-a-1"]');
    expect(await rows.allInnerTexts()).toEqual([expect.stringMatching(/^web-a-1\s/)]);
    await page.click('[data-reason="BudgetSpent"]');
    expect(await rows.count()).toBe(2);
    await page.fill('#filter', '');
    await page.click('#all');
    expect(await rows.count()).toBe(1000);
    expect(troubles).toEqual([]);
  });

  test('is whole without scripts, and fits a phone', async () => {
    const { page, rows } = await open(sampleCluster(), {
      javaScriptEnabled: false,
      viewport: { width: 390, height: 800 },
    });
    expect(await rows.count()).toBe(64);
    expect(await page.isVisible('#filter')).toBe(false);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });

  test('shows a what-if', async () => {
    const { page } = await open(sampleCluster(), { flags: '--without-node batch-b-15' });
    expect(await page.innerText('#what-if')).toContain('0.384 an hour (280.32 a month) less than the plain plan');
  });

  test('keeps markup and control characters as text', async () => {
    const { page, troubles } = await open(ODD_CLUSTER);
    for (const part of ['findings', 'pods', 'groups', 'instances', 'nodes']) {
      expect(await page.innerText(`#${part}`), part).toContain(SPELT);
    }
    expect(await page.getAttribute('.tile[data-node]', 'data-node')).toBe(`g${SPELT}-0`);
    expect(await page.title()).toContain(`c${MARKUP}</title>`);
    expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 1]);
    expect(troubles).toEqual([]);
  });

  test('runs no script but its own', async () => {
    const { page } = await open(sampleCluster());
    const ran = await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }));
      return 'ran' in window;
    });
    expect(ran).toBe(false);
  });
});
