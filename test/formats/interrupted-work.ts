// Four worlds, each played to the middle of a piece of work. v1/work/ holds the memory that the release had then.
import { MINUTE } from '../../shared/model/time.ts';
import { die, simulate } from '../support/simulation.ts';
import { web } from '../support/worlds.ts';

async function playedFor(minutes, world, settings) {
  const simulation = await simulate(world, settings);
  await simulation.runFor(minutes * MINUTE);
  return simulation;
}

export const WORK = {
  /** Recorded, and killed before it was sent. */
  async growth() {
    const simulation = await simulate({ groups: [{ name: 'w' }], apps: [web(2, 3000)] });
    simulation.start('scaler', { intercept: (call, send, clock) => (call.method === 'grow' ? die(clock) : send()) });
    await simulation.world.advance(MINUTE);
    return simulation;
  },

  /** The last of a node's pods has been evicted, and takes its time to stop. */
  drain: () =>
    playedFor(
      2,
      { groups: [{ name: 'w', size: 2 }], apps: [web(2, 500, { grace: 5 * MINUTE, stopsIn: 5 * MINUTE })] },
      { 'scale-down-unneeded-time': '0s', 'scale-down-delay-after-add': '0s' },
    ),

  /** The cheaper node has been bought, and the dear one is not drained yet. */
  async replacement() {
    const groups = [
      { name: 'dear', size: 1, hourlyPrice: 1 },
      { name: 'cheap', hourlyPrice: 0.2 },
    ];
    const settings = { consolidate: true, 'consolidate-after': '2m', 'scale-down-delay-after-add': '2m' };
    const simulation = await simulate({ groups, apps: [web(2, 1500)] }, settings);
    while (simulation.world.cloud.group('cheap').target === 0) await simulation.runFor(MINUTE);
    return simulation;
  },

  /** Only the memory knows that the group had three nodes, as no pod asks for them. */
  sleep: () =>
    playedFor(
      15,
      { groups: [{ name: 'w', size: 3 }] },
      { schedules: { start: '5 12 * * *', end: '30 12 * * *', sleep: 'all' } },
    ),
};
