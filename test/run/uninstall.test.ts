import { describe, expect, it } from 'vitest';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { uninstall } from '../../shared/run/uninstall.ts';
import { invoke, resultOf } from '../../shared/simulation/platform.ts';
import { NO_WAITS } from '../support/planning.ts';
import { simulate } from '../support/simulation.ts';
import { CLOUDS, taintsIn, targets, web } from '../support/worlds.ts';
import { NAP, office } from './office.ts';

describe('uninstall', () => {
  const leave = (world) => {
    const request = { settings: settingsSchema.parse({}), runId: 'uninstall', timeLimit: MINUTE };
    return resultOf(
      world,
      invoke(world, request, (ports) => uninstall(request, ports)),
    );
  };

  it.each(CLOUDS)('wakes what sleeps on %s', async (cloud) => {
    const { world, runFor } = await simulate(office(cloud), NAP);
    await runFor(15 * MINUTE);
    expect(targets(world)).toEqual([0, 1]);
    expect(await leave(world)).toMatchObject({ forgotten: true });
    await world.advance(3 * MINUTE);
    expect([targets(world), world.cluster.pendingPods, world.cluster.stores.memory.current]).toEqual([
      [3, 2],
      [],
      undefined,
    ]);
  });

  it.each(CLOUDS)('restores the size of a group that is just falling asleep on %s', async (cloud) => {
    const { world, runFor, scale } = await simulate(office(cloud), NAP);
    await runFor(5 * MINUTE);
    await scale();
    if (!(await leave(world)).forgotten) {
      await world.advance(2 * MINUTE);
      expect(await leave(world)).toMatchObject({ forgotten: true });
    }
    await world.advance(3 * MINUTE);
    expect([targets(world), taintsIn(world), world.cluster.pendingPods]).toEqual([[3, 2], [], []]);
  });

  it('ends a drain', async () => {
    const slow = web(2, 500, { grace: 5 * MINUTE, stopsIn: 5 * MINUTE });
    const { world, scale } = await simulate({ groups: [{ name: 'w', size: 2 }], apps: [slow] }, NO_WAITS);
    await scale();
    expect(taintsIn(world)).toContain('ToBeDeletedByClusterAutoscaler');
    expect(await leave(world)).toMatchObject({ forgotten: true });
    expect([targets(world), taintsIn(world)]).toEqual([[2], []]);
  });

  it('lifts the protection that a withdrawal set, and no other', async () => {
    const { world, scale } = await simulate({ groups: [{ name: 'w', size: 2 }], apps: [web(3, 3000)] });
    const group = world.cloud.group('w');
    const protections = () => group.members.map((vm) => vm.protected);
    group.members[0].protected = true;
    group.obstruction = { reason: 'Stockout', message: 'Sold out.' };
    await scale();
    await world.advance(MINUTE);
    await scale();
    expect(protections()).toEqual([true, true]);
    await world.advance(MINUTE);
    expect(await leave(world)).toMatchObject({ forgotten: true });
    expect([targets(world), protections()]).toEqual([[2], [true, false]]);
  });
});
