import { expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../shared/model/time.ts';
import { simulate } from '../support/simulation.ts';
import { web } from '../support/worlds.ts';

const namesIn = ({ cluster }) => [...cluster.nodes.keys()];
const change = ({ cluster }, name, fields) => cluster.putNode({ ...cluster.nodes.get(name), ...fields });
const deadlock = ({ now }) => ({ problem: { condition: 'KernelDeadlock', status: 'True', since: now } });

it.each(['aws', 'azure', 'gcp'])('rotates several nodes at once on %s, and moves each pod once', async (cloud) => {
  const { world, runFor } = await simulate(
    { cloud, groups: [{ name: 'w', size: 12, maxSize: 20 }], apps: [web(24, 1200)] },
    { 'rotate-outdated-nodes': true, 'disruption-budget': 4, 'max-drain-parallelism': 4 },
  );
  const refused = new Set();
  world.on('pod', ({ after }) => after?.unschedulable && refused.add(after.id));
  world.cloud.group('w').launchConfig = 'v2';
  await runFor(20 * MINUTE);
  const configs = new Set(world.cloud.vms.map(({ launchConfig }) => launchConfig));
  expect([configs, refused.size, world.meter().evictions]).toEqual([new Set(['v2']), 0, 24]);
});

it('waits for the devices of the new node', async () => {
  const allocatable = { cpu: 4000, 'example.test/fpga': 1 };
  const late = { names: ['example.test/fpga'], after: 3 * MINUTE };
  const { world, runFor } = await simulate({
    groups: [{ name: 'w', size: 1, allocatable, late }],
    apps: [{ name: 'model', replicas: 1, requests: { 'example.test/fpga': 1 } }],
  });
  world.cluster.controls = { pauses: [], drains: [{ node: 'w-1' }] };
  await runFor(10 * MINUTE);
  expect([namesIn(world), world.meter().launches]).toEqual([['w-2'], 1]);
});

it('replaces a dead node at the minimum, and then rests', async () => {
  const { world, runFor } = await simulate({ groups: [{ name: 'w', size: 2, minSize: 2 }] });
  world.cluster.kubelets.silence('w-1');
  await runFor(90 * MINUTE);
  expect([namesIn(world), world.meter().launches]).toEqual([['w-2', 'w-3'], 1]);
});

it.each([
  ['cordoned', () => ({ cordoned: true })],
  ['unhealthy', deadlock],
])('stops buying when every new node is %s too', async (_, fault) => {
  const { world, scale } = await simulate(
    { groups: [{ name: 'w', size: 1, minSize: 1 }] },
    { 'repair-nodes': true, 'max-unhealthy-percentage': 100 },
  );
  for (const end = world.now + 8 * HOUR; world.now < end; await world.advance(3 * MINUTE)) {
    for (const node of world.cluster.nodes.values())
      if (!node.cordoned && !node.problem) change(world, node.name, fault(world));
    await scale();
  }
  expect([world.meter().launches, namesIn(world).length]).toEqual([2, 1]);
});
