import { describe, expect, it } from 'vitest';
import { blankMemory } from '../../shared/model/memory.ts';
import { plan } from '../../shared/planning/plan.ts';
import { MOST_MEMORY_BYTES, memoryText, openMemory } from '../../shared/run/memory-text.ts';
import { group, NOW, repeat, vmId } from '../support/documents.ts';
import { inputOf } from '../support/planning.ts';

const write = { kind: 'grow', at: NOW, from: 0, to: 10 };

describe('stored memory', () => {
  it('keeps fields that this release does not know through a plan', () => {
    const stored = { version: 1, later: [1], groups: { w: { later: 'yes', write: { ...write, later: true } } } };
    const { memory } = plan(inputOf([group('w')], {}, { memory: openMemory(JSON.stringify(stored), NOW).memory }));
    expect(JSON.parse(memoryText(memory))).toMatchObject(stored);
  });

  it('of a newer shape is left whole, with this release’s open writes beside it', () => {
    const stored = { version: 2, groups: ['a new shape'] };
    const { memory, host } = openMemory(JSON.stringify(stored), NOW);
    const text = memoryText({ ...memory, groups: { w: { write } } }, host);
    expect(JSON.parse(text)).toMatchObject(stored);
    expect(openMemory(text, NOW).memory).toMatchObject({ version: 2, groups: { w: { write } } });
  });

  it('fits a ConfigMap when many pools run short, and keeps the back-offs that end last', () => {
    const backoff = (i) => ({ until: NOW + i, level: 1, failedAt: NOW, reason: 'Stockout', message: 'x'.repeat(200) });
    const offeringBackoffs = Object.fromEntries(repeat(200, (i) => [`type-${i}/zone-a/spot`, backoff(i)]));
    const groups = Object.fromEntries(repeat(20, (i) => [`pool-${i}`, { offeringBackoffs }]));
    const stored = JSON.parse(memoryText({ ...blankMemory(NOW), groups }));
    expect(Object.values(stored.groups['pool-19'].offeringBackoffs)).toEqual(repeat(40, (i) => backoff(199 - i)));
  });

  it('fits a ConfigMap at 5,000 nodes and 500 groups: templates go first, open writes never', () => {
    const labels = Object.fromEntries(repeat(40, (i) => [`example.test/label-${i}`, 'a-value-of-some-length']));
    const groups = Object.fromEntries(
      repeat(500, (i) => [`group-${i}`, { target: 10, write, learned: { labels, taints: [], allocatable: {} } }]),
    );
    const sightingsOf = (count) =>
      Object.fromEntries(
        repeat(count, (i) => [
          vmId('a-scale-set-with-a-long-name', i, 'azure'),
          { firstSeenAt: NOW + i, createdAt: NOW, asked: true },
        ]),
      );

    const stored = [100, 5000].map((count) =>
      memoryText({ ...blankMemory(NOW), groups, sightings: sightingsOf(count) }),
    );
    for (const text of stored) {
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MOST_MEMORY_BYTES);
      expect(Object.values(JSON.parse(text).groups)).toEqual(repeat(500, () => ({ target: 10, write })));
    }
    expect(stored.map((text) => Object.keys(JSON.parse(text).sightings).length)).toEqual([100, 2500]);
  });
});
