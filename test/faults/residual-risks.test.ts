import { expect, test, vi } from 'vitest';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { offeringsOf } from './pools.ts';
import { scenarioOf, WAITS } from './scenario.ts';
import { Trial } from './trial.ts';
import { STOCKOUT, UPSETS } from './upsets.ts';

/** The first growth meets `fault`, while later runs grow the group further. */
async function breachesAfter(fault, cloud, seed, upset) {
  let growths = 0;
  const scenario = {
    ...scenarioOf(1),
    world: { seed, cloud, groups: [{ name: 'a' }], apps: [{ name: 'web', replicas: 1, requests: { cpu: 3000 } }] },
    trouble: undefined,
    faultFor: ({ method }) => (method === 'grow' && growths++ === 0 ? fault : undefined),
    script: (trial) =>
      trial.world.timeline.after(MINUTE, () => {
        trial.world.scale('web', 3);
        upset?.(trial);
      }),
  };
  return new Trial(scenario).play();
}

/** The freeze must outlast the open write, and its length is drawn by the seed. */
async function risksAfter(fault, cloud, upset) {
  const risks = new Set();
  for (let seed = 1; seed <= 8; seed++)
    for (const { risk } of await breachesAfter(fault, cloud, seed, upset)) risks.add(risk);
  return [...risks];
}

test.each([
  ['aws', ['AWS resize sent after a freeze']],
  ['gcp', []],
  ['azure', []],
])('on %s, a freeze between the last check and sending risks %j', async (cloud, expected) => {
  expect(await risksAfter('freezeBeforeSend', cloud)).toEqual(expected);
});

test('on gcp it buys twice only if the token has gone with the memory', async () => {
  expect(await risksAfter('freezeBeforeSend', 'gcp', UPSETS.lostMemory)).toEqual(['Google growth sent after a freeze']);
});

/** The writes named `method` are held before they are sent, each for its time in `freezes`. */
async function breachesOfHeld(method, freezes, world, script) {
  const faultFor = (call) => {
    if (call.method !== method || freezes.length === 0) return undefined;
    // The next two draws are the call's latency and the length of its freeze.
    vi.spyOn(trial.world.random, 'between').mockReturnValueOnce(5).mockReturnValueOnce(freezes.shift());
    return 'freezeBeforeSend';
  };
  const settings = settingsSchema.parse({ ...WAITS, 'scale-down-unready-time': '2m' });
  const trial = new Trial({
    ...scenarioOf(1),
    settings,
    world,
    script,
    trouble: undefined,
    faults: new Set(),
    faultFor,
  });
  return (await trial.play()).map(({ rule, risk }) => [rule, risk]);
}

test('on gcp the growth that passes a maximum may be the one that a held growth overtook', async () => {
  const apps = [{ name: 'web', replicas: 2, requests: { cpu: 3000 } }];
  const world = { cloud: 'gcp', groups: [{ name: 'a', maxSize: 2 }], apps };
  const script = (trial) => trial.world.timeline.after(20_000, () => UPSETS.lostMemory(trial));
  expect(await breachesOfHeld('grow', [100_000, 100_000], world, script)).toEqual([
    [2, 'Google growth sent after a freeze'],
    [7, 'Google growth sent after a freeze'],
  ]);
});

test.each(['azure', 'gcp'])('on %s a held withdrawal that a removal overtook counts once', async (cloud) => {
  const apps = [{ name: 'web', replicas: 3, requests: { cpu: 3000 } }];
  const targets = new Set();
  const script = ({ world }) => {
    const group = Object.assign(world.cloud.group('a'), { obstruction: STOCKOUT });
    world.cluster.kubelets.silence('a-1');
    world.timeline.after(30_000, () => world.scale('web', 0));
    world.timeline.after(8 * MINUTE, () => Object.assign(group, { obstruction: undefined }));
    world.on('group', ({ target }) => targets.add(target));
  };
  const world = { cloud, groups: [{ name: 'a', size: 2, minSize: 1 }], apps };
  expect(await breachesOfHeld('withdraw', [4 * MINUTE], world, script)).toEqual([]);
  expect([...targets]).toEqual([3, 2, 1]);
});

/** The memory is lost just after a pool's first launch. */
async function risksOfListing(listingDelay) {
  const groups = [{ name: 'p', offerings: offeringsOf(), listingDelay, bootTime: 3 * MINUTE }];
  const script = (trial) => {
    const lose = () => trial.memoryLostAt === 0 && UPSETS.lostMemory(trial);
    trial.world.on('vmLaunched', () => trial.world.timeline.after(50_000, lose));
  };
  const world = { groups, apps: [{ name: 'web', requests: { cpu: 3000 } }] };
  const quiet = { trouble: undefined, faults: new Set(), faultFor: () => undefined };
  return (await new Trial({ ...scenarioOf(1), world, script, ...quiet }).play()).map(({ risk }) => risk);
}

test('a pool buys twice after lost memory only if the cloud lists its VM over a minute late', async () => {
  expect(await risksOfListing(MINUTE)).toEqual([]);
  expect(await risksOfListing(4 * MINUTE)).toEqual(['memory lost while a new VM of a pool is not listed']);
});

test('a freeze just after sending risks nothing', async () => {
  expect(await risksAfter('freeze', 'aws')).toEqual([]);
});
