import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../shared/model/time.ts';
import { simulate } from '../support/simulation.ts';

const STOCKOUT = { reason: 'Stockout', message: 'Sold out.' };
const web = (replicas) => [{ name: 'web', replicas, requests: { cpu: 3000 } }];

describe('a group whose zones Davit chooses', () => {
  async function given(zones, options) {
    const groups = [{ name: 'w', zones, choosesZone: true }];
    const simulation = await simulate({ groups, apps: web(0) }, { 'choose-zones': true });
    const ordered = [];
    const intercept = (call, send) => {
      if (call.method !== 'launch') return send();
      ordered.push(call.order.offerings[0].zone);
      return options?.loses(call.order) ? Promise.reject(new Error('Timed out.')) : send();
    };
    const runFor = (time) => simulation.runFor(time, { intercept });
    return { world: simulation.world, group: simulation.world.cloud.group('w'), ordered, runFor };
  }

  it.each([
    ['in the zone that the cloud names', { zone: 'zone-a' }, ['zone-b']],
    ['in any zone if the cloud names none', {}, []],
  ])('orders nothing, while a launch of the cloud’s own is failing, %s', async (_, named, expected) => {
    const { world, group, ordered, runFor } = await given(['zone-a', 'zone-b']);
    group.obstruction = { ...STOCKOUT, ...named };
    group.resize(1);
    world.scale('web', 4);
    await world.advance(MINUTE / 3);
    group.obstruction = undefined;
    await runFor(MINUTE);
    expect(ordered).toEqual(expected);
    await runFor(9 * MINUTE);
    expect(world.cluster.pendingPods).toEqual([]);
  });

  it('rests a zone anew when a repeated order fails late in its back-off', async () => {
    let [lost, isLosing] = [undefined, true];
    const loses = ({ token }) => {
      lost ??= token;
      return isLosing && token === lost;
    };
    const { world, group, ordered, runFor } = await given(['zone-a'], { loses });
    group.scarcities = [STOCKOUT];
    world.scale('web', 1);
    await world.advance(MINUTE / 6);
    await runFor(MINUTE);
    world.scale('web', 2);
    await runFor(3 * MINUTE);
    isLosing = false;
    await runFor(MINUTE);
    const before = ordered.length;
    await runFor(4 * MINUTE);
    expect(ordered.length).toBe(before);
    await runFor(2 * MINUTE);
    expect(ordered.length).toBe(before + 1);
  });
});

describe('VMs that never join', () => {
  const settings = { 'max-reap-rounds': 2, 'max-node-provision-time': '3m', 'reap-confirm-time': '1m' };

  it('are not replaced once those before them were deleted max-reap-rounds times', async () => {
    const { world, runFor } = await simulate({ groups: [{ name: 'w' }], apps: web(0) }, settings);
    const group = world.cloud.group('w');
    group.fate = 'NeverJoins';
    for (let round = 0; round < 2; round++) {
      group.resize(1);
      await runFor(8 * MINUTE);
      expect(group.members).toEqual([]);
    }
    group.minSize = 1;
    group.resize(1);
    await runFor(10 * MINUTE);
    expect(group.members.map(({ name }) => name)).toEqual(['w-3']);
  });

  it('are not held against a whole pool', async () => {
    const offerings = [{ type: 'm', zone: 'zone-a', capacityType: 'on-demand', allocatable: { cpu: 4000, pods: 110 } }];
    const spec = { groups: [{ name: 'w', offerings }], apps: web(1) };
    const { world, runFor, scale } = await simulate(spec, { ...settings, 'max-reap-rounds': 1 });
    world.cloud.group('w').fate = 'NeverJoins';
    await runFor(10 * MINUTE);
    expect([world.meter().launches, world.cloud.group('w').members]).toEqual([1, []]);
    expect((await scale()).findings.map(({ reason }) => reason)).not.toContain('GroupKeepsFailing');
  });
});
