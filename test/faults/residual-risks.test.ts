import { expect, test } from 'vitest';
import { MINUTE } from '../../shared/model/time.ts';
import { offeringsOf } from './pools.ts';
import { scenarioOf } from './scenario.ts';
import { Trial } from './trial.ts';
import { UPSETS } from './upsets.ts';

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
