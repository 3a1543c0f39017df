import { expect, test } from 'vitest';
import { MINUTE } from '../../shared/model/time.ts';
import { watchProgress } from './progress.ts';

const wanted = { Repair: new Map(), DrainRequest: new Map() };
const vmOf = (hourlyPrice, launchConfig = 'new') => ({
  launchedAt: -MINUTE,
  launchConfig,
  group: { launchConfig: 'new' },
  model: { hourlyPrice },
});

/** The minute of the calm at which progress ends, given the VMs in each of 120. */
function endOf(vmsAt) {
  let look = () => {};
  const world = { now: 0, cloud: {}, timeline: { every: (_, action) => (look = action) } };
  const endsAt = watchProgress({ world, calmFrom: 0, scenario: { features: {} }, settings: {}, wanted });
  for (let minute = 0; minute < 120; minute++) {
    world.now = minute * MINUTE;
    world.cloud.vms = vmsAt(minute);
    look();
  }
  return endsAt() / MINUTE;
}

test.each([
  ['savings go on', (minute) => 10 - Math.min(5, Math.floor(minute / 15)), 95],
  ['nodes come and go in a loop', (minute) => 10 + (minute % 7), 20],
  ['a saving comes only after a long pause', (minute) => (minute < 70 ? 10 : 5), 20],
])('where %s, the calm is lengthened by progress alone', (_, priceAt, minute) => {
  expect(endOf((at) => [vmOf(priceAt(at))])).toBe(minute);
});

test.each([
  ['old', 65],
  ['new', 20],
])('replacing three %s VMs at the same price ends progress at minute %i', (launchConfig, minute) => {
  const before = [1, 2, 3].map(() => vmOf(1, launchConfig));
  expect(endOf((at) => before.map((vm, index) => (at < 15 * (index + 1) ? vm : vmOf(1))))).toBe(minute);
});
