import { expect, test } from 'vitest';
import { placeOf } from '../../shared/model/history-place.ts';
import { settingsSchema, writeSettings } from '../../shared/model/settings/settings.ts';

const CONTAINER = 'https://acme.blob.core.windows.net/davit';
const read = (history) => settingsSchema.parse({ history });

test.each([
  ['s3://acme', { cloud: 'aws', bucket: 'acme', prefix: '' }],
  ['s3://acme/', { cloud: 'aws', bucket: 'acme', prefix: '' }],
  [' S3://Acme//Team/eu.prod//\n', { cloud: 'aws', bucket: 'acme', prefix: 'Team/eu.prod/' }],
  ['gs://acme_logs/a@b', { cloud: 'gcp', bucket: 'acme_logs', prefix: 'a@b/' }],
  [`${CONTAINER.toUpperCase()}/prod`, { cloud: 'azure', bucket: CONTAINER, prefix: 'prod/' }],
  ...['history', './a?b', 'C:\\davit', 'file:///var/davit'].map((folder) => [folder, { folder }]),
])('%j is understood', (history, place) => {
  expect(placeOf(read(history).history)).toEqual(place);
});

test.each([
  'ftp://acme/prod',
  's3:/acme',
  's3//acme',
  's3://',
  's3://acme/prod/*',
  's3://acme/../other',
  'arn:aws:s3:::acme',
  'https://acme.s3.amazonaws.com/prod',
  'https://acme.blob.core.windows.net',
  'https://acme.blob.core.windows.net.example.com/davit',
  'acme.blob.core.windows.net/davit',
  CONTAINER.replace('https', 'http'),
])('%j fails no run, and its use says what to write', (history) => {
  const settings = read(history);
  expect(() => placeOf(settings.history)).toThrow(/names no place.*Write s3:/);
});

test.each([
  `${CONTAINER}?sv=2024-11-04&sig=s3cr3t`,
  's3://AKIA:s3cr3t/x+y@acme/prod',
  'https://s3cr3t@acme.blob.core.windows.net/davit',
  'DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=s3cr3t==',
])('the secret in %j is neither kept nor shown', (history) => {
  const settings = read(history);
  expect(JSON.stringify(settings)).not.toContain('s3cr3t');
  expect(settingsSchema.parse(writeSettings(settings)).history).toBe(settings.history);
  expect(() => placeOf(history)).toThrow(/^(?!.*s3cr3t).*holds a query or credentials/);
});

test('a blank setting is none', () => {
  expect(read(' ').history).toBeUndefined();
});
