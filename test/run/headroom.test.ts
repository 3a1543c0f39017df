import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../shared/model/time.ts';
import { simulate } from '../support/simulation.ts';
import { targets, web } from '../support/worlds.ts';

const freeCpu = ({ cluster }) =>
  [...cluster.nodes.keys()].map((name) =>
    cluster.podsOn(name).reduce((free, { spec }) => free - spec.requests.cpu, 4000),
  );

describe('headroom under a scheduler that spreads', () => {
  const roomFor = (cpu) => (world) => freeCpu(world).reduce((pods, free) => pods + Math.floor(free / cpu), 0);
  const forms = [
    [{ pods: 2, requests: { cpu: 3 } }, roomFor(3000), 2],
    [{ pods: 5, requests: { cpu: 1 } }, roomFor(1000), 5],
    [{ group: 'w', nodes: 1 }, roomFor(4000), 1],
    [{ group: 'w', share: 0.4 }, (world) => roomFor(100)(world) / 40 / targets(world)[0], 0.4],
  ];

  it.each(forms.flatMap((form) => [1, 8].map((size) => [form[0], size, form[1], form[2]])))(
    '%j settles from %i nodes, and again after pods have taken the room',
    async (headroom, size, measure, wanted) => {
      const { world, runFor } = await simulate(
        { groups: [{ name: 'w', size, maxSize: 20 }], apps: [web(9, 700)] },
        { headroom, 'scale-down-unneeded-time': '3m', 'scale-down-delay-after-add': '3m' },
      );
      for (const replicas of [9, 16]) {
        world.scale('web', replicas);
        await runFor(25 * MINUTE);
        const later = await runFor(10 * MINUTE);
        expect(later.flatMap(({ outcomes }) => outcomes)).toEqual([]);
        expect(measure(world)).toBeGreaterThanOrEqual(wanted);
      }
    },
  );
});
