import { expect, test } from 'vitest';
import { reservedCpu } from '../../../shared/clouds/common/reservations.ts';

test('reserved CPU follows the published brackets', () => {
  expect([1, 2, 4, 8, 96].map((cores) => reservedCpu(cores * 1000))).toEqual([60, 70, 80, 90, 310]);
});
