import { describe, expect, test } from 'vitest';
import { overlay, readHints, readPriceTag } from '../../../shared/clouds/common/hints.ts';

const read = (kind, key, value) => readHints('w', [{ kind, key, value, source: 'tag T' }]);
const taint = (key, value, effect) => ({ key, value, effect });

describe('hints', () => {
  test.each([
    ['label', 'example.com/tier', 'gpu', { labels: { 'example.com/tier': 'gpu' } }],
    ['taint', 'gpu', ' yes:NoSchedule ', { taints: [taint('gpu', 'yes', 'NoSchedule')] }],
    ['taint', 'gpu', ':PreferNoSchedule', { taints: [taint('gpu', '', 'PreferNoSchedule')] }],
    ['taint', 'gpu', 'NoExecute', { taints: [taint('gpu', '', 'NoExecute')] }],
    ['resources', 'cpu', '1.5', { allocatable: { cpu: 1500 } }],
    ['resources', 'ephemeral-storage', ' 2Ki ', { allocatable: { 'ephemeral-storage': 2048 } }],
    ['autoscaling-options', 'scaleDownUnneededTime', '5m', { options: { scaledownunneededtime: '5m' } }],
  ])('%s %s=%j is read', (kind, key, value, expected) => {
    expect(read(kind, key, value)).toMatchObject({ ...expected, advice: [] });
  });

  test.each([
    ['taint', 'gpu', 'yes'],
    ['resources', 'memory', '4GB'],
    ['resources', 'pods', '-1'],
    ['labels', 'a', 'b'],
    ['label', '', 'b'],
  ])('%s %s=%j is ignored, aloud', (kind, key, value) => {
    const advice = [expect.objectContaining({ reason: 'MalformedHint', message: expect.stringContaining('tag T') })];
    expect(read(kind, key, value)).toEqual({ labels: {}, taints: [], allocatable: {}, options: {}, advice });
  });

  test('a later shape wins item by item', () => {
    const taints = [taint('t', 'old', 'NoSchedule'), taint('t', 'old', 'NoExecute')];
    const base = { labels: { a: '1', b: '1' }, taints, allocatable: { cpu: 1, pods: 1 }, capacity: { cpu: 2 } };
    const later = { labels: { b: '2' }, taints: [taint('t', 'new', 'NoSchedule')], allocatable: { pods: 0 } };
    expect(overlay(base, {}, later)).toEqual({
      labels: { a: '1', b: '2' },
      taints: [later.taints[0], taints[1]],
      allocatable: { cpu: 1, pods: 0 },
      capacity: { cpu: 2 },
    });
  });

  test.each([
    [' 0.192 ', 0.192, 0],
    ['0', 0, 0],
    [undefined, undefined, 0],
    ['', undefined, 1],
    ['0,19', undefined, 1],
  ])('the price tag %j is %s', (value, expected, warnings) => {
    const { price, advice } = readPriceTag('w', value);
    expect([price, advice.length]).toEqual([expected, warnings]);
  });
});
