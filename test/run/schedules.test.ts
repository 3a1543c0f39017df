import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../shared/model/time.ts';
import { simulate } from '../support/simulation.ts';
import { CLOUDS, targets } from '../support/worlds.ts';
import { NAP, office } from './office.ts';

describe.each(CLOUDS)('on %s', (cloud) => {
  it('groups sleep at their own minimum while pods wait, and wake to their sizes', async () => {
    const { world, runFor } = await simulate(office(cloud), NAP);
    await runFor(29 * MINUTE);
    expect([targets(world), world.cluster.pendingPods.length, world.meter().launches]).toEqual([[0, 1], 3, 0]);
    await runFor(6 * MINUTE);
    expect([targets(world), world.cluster.pendingPods.length, world.meter().launches]).toEqual([[3, 2], 0, 4]);
  });

  it('a group that a quota lets wake only in part does not buy its spare nodes again', async () => {
    const groups = [{ name: 'w', size: 4, quotaUse: { CPUS: 4 } }];
    const { world, runFor } = await simulate({ cloud, groups, quotas: { CPUS: 8 } }, NAP);
    await runFor(70 * MINUTE);
    expect([targets(world), world.meter().launches]).toEqual([[0], 2]);
  });

  it('a scheduled minimum is Ready when its window opens, and goes after it', async () => {
    const schedules = { start: '10 12 * * *', end: '30 12 * * *', 'min-size': { w: 3 } };
    const { world, runFor } = await simulate({ cloud, groups: [{ name: 'w' }] }, { schedules });
    await runFor(9 * MINUTE);
    expect([...world.cluster.nodes.values()].map(({ ready }) => ready)).toEqual([true, true, true]);
    await runFor(HOUR - 20 * MINUTE);
    expect([targets(world), world.meter().launches]).toEqual([[0], 3]);
  });
});
