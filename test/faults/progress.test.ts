import { expect, test } from 'vitest';
import { MINUTE } from '../../shared/model/time.ts';
import { watchProgress } from './progress.ts';

/** The minute of the calm at which progress ends, given what the cluster costs in each of 120. */
function endOf(priceAt) {
  let look = () => {};
  const world = { now: 0, cloud: {}, timeline: { every: (_, action) => (look = action) } };
  const endsAt = watchProgress({ world, calmFrom: 0, scenario: { features: {} } });
  for (let minute = 0; minute < 120; minute++) {
    world.now = minute * MINUTE;
    world.cloud.vms = [{ launchedAt: 0, model: { hourlyPrice: priceAt(minute) } }];
    look();
  }
  return endsAt() / MINUTE;
}

test.each([
  ['savings go on', (minute) => 10 - Math.min(5, Math.floor(minute / 15)), 95],
  ['nodes come and go in a loop', (minute) => 10 + (minute % 7), 20],
  ['a saving comes only after a long pause', (minute) => (minute < 70 ? 10 : 5), 20],
])('where %s, the calm is lengthened by progress alone', (_, priceAt, minute) => {
  expect(endOf(priceAt)).toBe(minute);
});
