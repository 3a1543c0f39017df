import { expect, test } from 'vitest';
import { namesIn, parseTopic } from '../../../shared/explain/history/entries.ts';
import { historyOf } from '../../../shared/explain/history/listing.ts';
import { renderHistoryPage } from '../../../shared/explain/page/history-page.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { START, summary } from './summaries.ts';

const LONG = 'a'.repeat(55);

test.each([
  ['deploy/shop/api', 'pod/shop/api-7d9f8b6c54-x2k4p', true],
  ['deploy/api', 'pod/shop/api-7d9f8b6c54-x2k4p', true],
  ['deploy/blog/api', 'pod/shop/api-7d9f8b6c54-x2k4p', false],
  ['deploy/shop/api', 'pod/shop/api-gateway-7d9f8b6c54-x2k4p', false],
  ['deploy/shop/api', 'pod/shop/api-2-7d9f8b6c54-x2k4p', false],
  [`deploy/shop/${LONG}`, `pod/shop/${LONG}-7dx2k4p`, true],
  ['sts/shop/db', 'pod/shop/db-12', true],
  ['sts/shop/db', 'pod/shop/db-backup-1', false],
  ['job/ml/train', 'pod/ml/train-3-x2k4p', true],
  ['cronjob/ml/sweep', 'pod/ml/sweep-29471232-x2k4p', true],
  ['pod/api-0', 'pod/shop/api-0', true],
  ['pod/api-0', 'node/api-0', false],
  ['provreq/run', 'provisioningrequest/ml/run', true],
  ['vm/i-0a1', 'vm/aws:///zone-a/i-0a1', true],
  ['vm/aws:///zone-a/i-0a1', 'vm/aws:///zone-a/i-0a1', true],
  ['cluster', 'cluster', true],
])('%s is about %s: %s', (topic, subject, expected) => {
  expect(namesIn({ subject: 'node/other', others: [subject] }, parseTopic(topic)).length > 0).toBe(expected);
});

test('a gap costs nothing and saves nothing, and the reaper’s runs do not count', () => {
  const summaries = [
    summary(0, { hourly: 6 }),
    summary(10, { hourly: 3 }),
    { ...summary(20, { hourly: 100 }), role: 'reaper' },
    summary(30, { hourly: 3 }),
    summary(120, { hourly: 12 }),
    summary(130, { hourly: 6 }),
  ];
  const { spending, gaps } = historyOf(summaries, { since: START, until: START + 135 * MINUTE }, []);
  expect(gaps).toEqual([{ from: summaries[3].at, to: summaries[4].at }]);
  expect(spending).toMatchObject({ spent: 1 + 1 + 2, peakHourly: 12, saved: 8 - 4 });
});

test.each([
  ['Done', 2],
  [undefined, 1],
])('the page counts two removals of one name with the status %s as %i', (status, nodes) => {
  const entries = [{ subject: 'node/a', kind: 'action', action: 'remove', reason: 'ScaleDown', message: '', status }];
  const summaries = [summary(0, { entries }), summary(10, { entries })];
  const page = renderHistoryPage(historyOf(summaries, { since: START, until: START + 10 * MINUTE }, []), summaries);
  expect(page.replace(/<[^>]*>|\s/g, '')).toContain(`Nodesscaleddown${nodes}done`);
});
