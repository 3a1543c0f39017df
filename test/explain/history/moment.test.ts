import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { parseMoment } from '../../../shared/explain/history/moment.ts';

// 12:00 in Berlin, on the day on which summer time began there at 02:00.
const NOW = Date.parse('2026-03-29T10:00:00Z');

beforeAll(() => vi.stubEnv('TZ', 'Europe/Berlin'));
afterAll(() => vi.unstubAllEnvs());

test.each([
  ['2026-01-15T03:12:30Z', '2026-01-15T03:12:30Z', 1],
  ['2026-01-15t03:12:30.250+05:30', '2026-01-14T21:42:30.250Z', 0.001],
  ['2026-01-15 03:12:30 -0800', '2026-01-15T11:12:30Z', 1],
  ['2026-01-15 03:12', '2026-01-15T02:12:00Z', 60],
  ['2026-03-29', '2026-03-28T23:00:00Z', 23 * 3600],
  ['03:12', '2026-03-29T01:12:00Z', 60],
  ['1:12', '2026-03-29T00:12:00Z', 60],
  ['12:00', '2026-03-29T10:00:00Z', 60],
  ['12:01', '2026-03-28T11:01:00Z', 60],
  [' 3:12 PM ', '2026-03-28T14:12:00Z', 60],
  ['12:30am', '2026-03-28T23:30:00Z', 60],
  ['03:12 UTC', '2026-03-29T03:12:00Z', 60],
  ['11:00Z', '2026-03-28T11:00:00Z', 60],
  ['yesterday 03:12', '2026-03-28T02:12:00Z', 60],
  ['yesterday at 3am', '2026-03-28T02:00:00Z', 60],
  ['2026-01-15, 03:12', '2026-01-15T02:12:00Z', 60],
  ['Thu, 15 Jan 2026 03:12:00 +0000', '2026-01-15T03:12:00Z', 1],
  ['2026-01-15 03:12:00 +0100 CET', '2026-01-15T02:12:00Z', 1],
  ['now-2h', '2026-03-29T08:00:00Z', 0.001],
  ['2h', '2026-03-29T08:00:00Z', 0.001],
  ['2h ago', '2026-03-29T08:00:00Z', 0.001],
  ['1 day 90 minutes ago', '2026-03-28T08:30:00Z', 0.001],
  ['7d', '2026-03-22T10:00:00Z', 0.001],
  ['now', '2026-03-29T10:00:00Z', 0.001],
])('%s begins at %s and lasts %d s', (text, first, seconds) => {
  const moment = parseMoment(text, NOW, '--at');
  expect([moment.first, moment.last + 1 - moment.first]).toEqual([Date.parse(first), seconds * 1000]);
});

test('only a time without a zone says which was taken', () => {
  expect(parseMoment('03:12', NOW, '--at').reading).toContain('Europe/Berlin');
  expect(parseMoment('03:12Z', NOW, '--at').reading).toBeUndefined();
});

test.each([
  '',
  '3',
  '25:00',
  '13:00pm',
  '2026-02-30',
  '01/02/2026',
  '03:12 EST',
  '2 months',
  '2h soon',
  '99999w',
  'Z',
  '2026-01-15-03',
  '03:12+25:00',
  '15 Foo 2026',
  '03:12 UTC CET',
])('%j is refused', (text) => expect(() => parseMoment(text, NOW, '--at')).toThrow(/^--at: .* write it like/));
