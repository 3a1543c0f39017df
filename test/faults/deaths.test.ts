import { expect, test, vi } from 'vitest';
import { isWrite } from '../../shared/simulation/calls.ts';
import { gangGroup } from './gangs.ts';
import { offeringsOf } from './pools.ts';
import { scenarioOf } from './scenario.ts';
import { Trial } from './trial.ts';

vi.mock('js-yaml', async (real) => ({ ...(await real()), ...(await import('./quick-yaml.ts')) }));

/** Seeds kill runs at random. Here one history that has every kind of work is cut at each of its writes in turn. */
function historyOn(cloud, faultFor) {
  const allocatable = { cpu: 2100 };
  const groups = [
    { name: 'a', size: 1, maxSize: 3, allocatable, hourlyPrice: 0.1 },
    { name: 'b', size: 0, maxSize: 3, allocatable, hourlyPrice: 0.2 },
  ];
  const apps = [
    { name: 'web', replicas: 1, requests: { cpu: 500 }, budgets: [1] },
    { name: 'filler', requests: { cpu: 1500 } },
  ];
  return { ...scenarioOf(1), world: { cloud, groups, apps }, ...QUIET, faultFor, script: play };
}

/** Spot is sold out, the first VM never joins, and the cloud lists each late. */
function historyOfPool(faultFor) {
  const groups = [{ name: 'p', offerings: offeringsOf(['on-demand', 'spot']), listingDelay: 100_000 }];
  const apps = [{ name: 'web', replicas: 1, requests: { cpu: 3000 } }];
  function script({ world }) {
    world.cloud.group('p').scarcities = [{ reason: 'Stockout', message: 'No capacity.', capacityType: 'spot' }];
    world.cloud.group('p').nextFates.push('NeverJoins');
    world.timeline.after(14 * 60_000, () => world.scale('web', 0));
  }
  return { ...scenarioOf(1), world: { groups, apps }, ...QUIET, faultFor, script };
}

/** The cheaper group has one of the two VMs, so that one is given back and the other group is tried. */
function historyOfGang(faultFor) {
  const groups = ['g', 'h'].map((name, index) =>
    gangGroup(name, true, { hourlyPrice: 1 + index, options: { scaledownunneededtime: '3h' } }),
  );
  const jobs = [{ name: 'gang1', kind: 'Request', size: 2, after: 60_000, consumedAfter: 0 }];
  const gangs = { isStrict: true, jobs, stocks: [{ group: 'g', vms: 1 }] };
  const settings = { ...scenarioOf(1).settings, 'enable-provisioning-requests': true };
  return { ...scenarioOf(1), world: { groups }, settings, gangs, ...QUIET, faultFor, script() {} };
}

const GROUP_WRITES = ['grow', 'withdraw', 'remove', 'setMarks', 'evict', 'deleteNode'];
const HISTORIES = [
  ...['aws', 'azure', 'gcp'].map((cloud) => [cloud, (faultFor) => historyOn(cloud, faultFor), GROUP_WRITES]),
  // A pool's node is drained like any other.
  ['a pool', historyOfPool, ['launch', 'labelNode', 'remove'], ['setMarks', 'deleteNode']],
  ['a gang', historyOfGang, ['grow', 'withdraw', 'remove', 'setConditions'], ['setMarks', 'deleteNode', 'protect']],
];

const QUIET = { trouble: undefined, faults: new Set(), upsets: [], cloudSkew: 0 };

function play({ world }) {
  world.cloud.group('a').obstruction = { reason: 'Stockout', message: 'No capacity.' };
  world.cloud.group('b').nextFates.push('NeverReady');
  world.scale('web', 9);
  world.timeline.after(12 * 60_000, () => {
    world.scale('web', 2);
    world.scale('filler', 0);
  });
}

/** Idle runs are all alike, and a death at the Lease or at a report leaves what one at the write beside it does. */
async function writesWorthDyingAt(history, methods, passedOver = []) {
  const trial = new Trial(history(() => undefined));
  expect(await trial.play()).toEqual([]);
  const isAction = ({ call }) => isWrite(call) && !call.store && !['emitEvents', ...passedOver].includes(call.method);
  const writes = trial.runs
    .flatMap(({ exchanges }) => exchanges.filter(({ call }) => isWrite(call)))
    .sort((a, b) => a.sentAt - b.sentAt);
  expect(writes.map(({ call }) => call.method)).toEqual(expect.arrayContaining(methods));
  const matters = (write) => isAction(write) || (write.call.store === 'memory' && write.run.exchanges.some(isAction));
  return writes.flatMap((write, index) => (matters(write) ? [index] : []));
}

test.each(HISTORIES)('on %s a run may die before or after any write', async (_name, history, ...methods) => {
  const breaches = [];
  for (const index of await writesWorthDyingAt(history, ...methods)) {
    for (const death of ['dieBefore', 'dieAfter']) {
      let writes = 0;
      const trial = new Trial(history((call) => (isWrite(call) && writes++ === index ? death : undefined)));
      breaches.push(...(await trial.play()).map((breach) => ({ ...breach, index, death })));
      expect(trial.runs.some(({ exchanges }) => exchanges.some(({ fault }) => fault))).toBe(true);
    }
  }
  expect(breaches).toEqual([]);
});
