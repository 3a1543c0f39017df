import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../shared/model/time.ts';
import { hang, plannedAgain, readHistory, storeInMemory } from '../support/history.ts';
import { simulate } from '../support/simulation.ts';

const SMALL = { name: 'small', hourlyPrice: 0.1, size: 1 };

/** Every run is a cold start, with a Cluster Autoscaler that is live beside it. */
async function trial(spec, settings = {}) {
  const simulation = await simulate(spec, { 'dry-run': true, ...settings });
  const { world } = simulation;
  const history = storeInMemory();
  async function play(minutes, options) {
    const results = [];
    for (let minute = 0; minute < minutes; minute++) {
      world.cluster.rivals = [{ name: 'Cluster Autoscaler', evidence: 'Lease', seenAt: world.now }];
      results.push(await simulation.scale({ ports: { history: { ...history } }, ...options }));
      await world.advance(MINUTE);
    }
    return results;
  }
  const differences = async () => (await readHistory(history)).entries.filter(({ kind }) => kind === 'difference');
  return { ...simulation, history, play, differences };
}

const web = (replicas, cpu = 3000) => [{ name: 'web', replicas, requests: { cpu } }];
const idle = () => trial({ groups: [{ ...SMALL, size: 2 }], apps: web(1) });
const emptyNode = ({ cluster }) =>
  [...cluster.nodes.values()].find(({ name }) => ![...cluster.pods.values()].some(({ nodeName }) => nodeName === name));
const firstRemoval = (results) => results.findIndex(({ remove }) => remove.length > 0);

describe('a dry-run deployment with a history', () => {
  it('shows a removal when a live one would make it, and only reads the cluster and the cloud', async () => {
    const { play, calls, history } = await idle();
    const live = await simulate({ groups: [{ ...SMALL, size: 2 }], apps: web(1) });
    const liveRuns = [];
    for (let minute = 0; minute < 15; minute++) {
      liveRuns.push(await live.scale());
      await live.world.advance(MINUTE);
    }
    expect(firstRemoval(liveRuns)).toBeGreaterThan(8);
    expect(firstRemoval(await play(15))).toBe(firstRemoval(liveRuns));
    expect(calls.filter(({ method }) => !/^(read|list|discover)/.test(method))).toEqual([]);
    const { entries, records } = await readHistory(history);
    expect(entries.filter(({ action }) => action === 'remove')).toMatchObject([
      { message: expect.stringMatching(/would remove.*unneeded for 10m/) },
    ]);
    for (const record of await records()) expect(plannedAgain(record)).toEqual(record.plans.map(({ plan }) => plan));
  });

  it('does not take the other autoscaler’s timer for its own', async () => {
    const { world, play } = await idle();
    await play(11, { settings: { 'scale-down-enabled': false } });
    world.cluster.setMarks(emptyNode(world), { unneeded: world.now - 60 * MINUTE });
    expect(firstRemoval(await play(12))).toBe(10);
  });

  it('keeps its timers through a store that hangs for a while', async () => {
    const { play, history } = await idle();
    await play(5);
    history.trouble = hang;
    await play(3);
    history.trouble = undefined;
    expect(firstRemoval(await play(4))).toBe(2);
  });

  it('begins again when its memory is damaged, and says so', async () => {
    const { play, history, logs } = await idle();
    history.objects.set('trial/scaler.json.gz', Buffer.from('half'));
    expect(firstRemoval(await play(12))).toBe(10);
    expect(logs.filter(({ message }) => message.includes('its timers start again'))).toHaveLength(1);
  });

  it('writes nothing at all when it is run by hand', async () => {
    const { play, history } = await trial({ groups: [SMALL], apps: web(2) });
    const [result] = await play(1, { byHand: true });
    expect([result.grow.length, history.objects.size]).toEqual([1, 0]);
  });
});

describe('differences', () => {
  it('has each node that Davit would have removed, once, also those that wait for their turn', async () => {
    const { play, differences } = await trial(
      { groups: [{ ...SMALL, size: 4 }], apps: web(1) },
      { 'max-scale-down-parallelism': 1 },
    );
    await play(40);
    const removed = { reason: 'WouldHaveRemoved', message: expect.stringContaining('0.100 USD an hour') };
    expect(await differences()).toMatchObject([removed, removed, removed]);
  });

  it('has a node that Davit would have kept, with the cause', async () => {
    const { world, play, differences } = await idle();
    await play(2);
    const busy = [...world.cluster.nodes.values()].find((node) => node !== emptyNode(world));
    world.cluster.setMarks(busy, { draining: world.now });
    await play(3);
    expect(await differences()).toMatchObject([
      { subject: `node/${busy.name}`, reason: 'WouldHaveKept', message: expect.stringMatching(/\d+%/) },
    ]);
  });

  it('does not tell of the other autoscaler’s drain as one that Davit would have made', async () => {
    const { world, play, history, logs } = await idle();
    await play(2);
    const busy = [...world.cluster.nodes.values()].find((node) => node !== emptyNode(world));
    world.cluster.setMarks(busy, { draining: world.now });
    await play(15);
    const { entries, records } = await readHistory(history);
    expect(entries.filter(({ kind }) => kind === 'action')).toEqual([]);
    expect(logs.filter(({ message }) => message.startsWith('Dry run: would'))).toEqual([]);
    for (const record of await records()) expect(plannedAgain(record)).toEqual(record.plans.map(({ plan }) => plan));
  });

  it('gives the other autoscaler its three minutes anew after a gap', async () => {
    const { world, play, differences } = await trial({ groups: [SMALL], apps: web(2) });
    await play(1);
    await world.advance(30 * MINUTE);
    await play(3);
    expect(await differences()).toEqual([]);
    await play(1);
    expect(await differences()).toMatchObject([{ reason: 'WouldHaveScaledUp' }]);
  });

  it('has a scale-up that nobody made', async () => {
    const { play, differences } = await trial({ groups: [SMALL], apps: web(3) });
    await play(10);
    expect(await differences()).toMatchObject([
      { reason: 'WouldHaveScaledUp', message: expect.stringContaining('2 nodes to small') },
    ]);
  });

  async function afterScaleUpOf(group) {
    const given = await trial({ groups: [SMALL, { name: 'dear', hourlyPrice: 0.5, size: 0 }], apps: web(1) });
    const { world, play } = given;
    await play(2);
    world.scale('web', 2);
    world.cloud.group(group).resize(world.cloud.group(group).target + 1);
    await world.advance(MINUTE / 4);
    await play(8);
    return given;
  }

  it('has a scale-up between two runs that Davit would have made otherwise', async () => {
    const [{ message }, ...more] = await (await afterScaleUpOf('dear')).differences();
    expect(more).toEqual([]);
    expect(message).toContain(
      'added 1 node to dear, for 0.500 USD an hour. Davit would have added 1 node to small, for 0.100',
    );
  });

  it('has nothing where the two agree', async () => {
    const { world, play, differences } = await afterScaleUpOf('small');
    world.scale('web', 1);
    await play(12);
    const { name } = emptyNode(world);
    const group = world.cloud.group('small');
    group.target--;
    group.stop(
      group.members.find((vm) => vm.name === name),
      'Removed',
    );
    await play(20);
    expect([world.cluster.nodes.size, await differences()]).toEqual([1, []]);
  });
});
