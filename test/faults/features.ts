// The seeds in which every optional feature is on at once. Their windows lie within the storm, which starts at 12:00,
// so that the world must come to rest as in any other seed.
import { hasMark } from '../../shared/model/node.ts';
import { countsTowardTarget } from '../../shared/model/node-group.ts';
import { offeringKey } from '../../shared/model/offering.ts';
import { mustMove } from '../../shared/model/pod.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { admits } from '../../shared/simulation/cluster/fit.ts';
import { Random } from '../../shared/simulation/random.ts';
import { isDue } from './due-nodes.ts';
import { isPurchase, lastRead } from './records.ts';
import { isEvictable, mayChange, startsDrain, vmOf } from './rules/common.ts';

const NOON = Date.parse('2026-01-15T12:00:00Z');
const LEAD = 1;

export function featuresOf(seed: number) {
  if (seed % 4 !== 0) return undefined;
  const random = new Random(seed * 7919);
  const spanOf = (longest) => {
    const from = random.between(1, 19 - longest);
    return [from, from + random.between(2, longest)];
  };
  const spans = { ahead: spanOf(9), sleep: spanOf(8), quiet: spanOf(4) };
  const cron = ([from, to]) => ({ start: `${from} 12 * * *`, end: `${to} 12 * * *` });
  const headroom = [
    { pods: random.between(1, 3), requests: { cpu: 1 } },
    { group: 'b', nodes: 1 },
    { group: 'a', share: 0.25 },
  ];
  const sleep = random.pick(['all', 'a', 'b']);
  const settings = {
    consolidate: true,
    'consolidate-after': '2m',
    // The first nodes are three hours old at noon.
    'max-node-age': `${180 + random.between(0, 15)}m`,
    'rotate-outdated-nodes': true,
    'repair-nodes': true,
    'repair-after': '2m',
    'drain-on-interruption': true,
    'surge-before-eviction': true,
    'extra-nodes-per-growth': random.pick([0, 1]),
    'disruption-budget': String(random.between(1, 3)),
    'quiet-hours': cron(spans.quiet),
    'schedule-lead-time': `${LEAD}m`,
    schedules: [
      { ...cron(spans.ahead), headroom, 'min-size': { b: random.between(1, 3) } },
      { ...cron(spans.sleep), sleep },
    ],
  };
  return { spans, sleep, settings };
}

/** A run decides between its start and its write, so either may lie within the span. */
const touches = ([from, to], { run, sentAt }) => sentAt >= NOON + from * MINUTE && run.startedAt < NOON + to * MINUTE;
const liesWithin = ([from, to], { run, sentAt }) =>
  run.startedAt >= NOON + from * MINUTE && sentAt < NOON + to * MINUTE;

export function maySleep({ name }, write, { scenario, world }) {
  const { spans, sleep } = scenario.features ?? {};
  return sleep !== undefined && touches(spans.sleep, write) && ['all', vmOf(name, world)?.group.name].includes(sleep);
}

export const isNoticed = (node, { noticed }) => [...noticed].some(({ name }) => name === node.name);

/** Whether a node is old or outdated, or whether the nodes that could be swapped cost more than what is bought. */
function mayReplace({ call, run }, trial) {
  const { world } = trial;
  const known = new Set(lastRead(run, 'listNodes').answer.items.flatMap(({ name, ready }) => (ready ? name : [])));
  const { boundPods = [] } = lastRead(run, 'readWorkloads')?.answer ?? {};
  const workOn = ({ name }) =>
    boundPods.filter((pod) => pod.nodeName === name && mustMove(pod) && !pod.deletionDeadline);
  const movable = world.cloud.vms.filter(
    (vm) => mayChange(vm.group) && known.has(vm.name) && workOn(vm).every((pod) => isEvictable(pod, world)),
  );
  const price = movable.reduce((sum, vm) => sum + (workOn(vm).length > 0 ? vm.model.hourlyPrice : 0), 0);
  const { models, spec } = world.cloud.group(call.group.name);
  const prices = call.order?.offerings.map((each) => models.get(offeringKey(each)).hourlyPrice) ?? [spec.hourlyPrice];
  const mayBePaid = call.group.isPool && trial.settings.prepaid.length > 0;
  const outlay = mayBePaid ? 0 : (call.to - call.group.targetSize) * Math.min(...prices);
  // An order that no waiting pod could use is no second purchase for one.
  const mayBeFor = ({ spec }) =>
    call.order?.offerings.some((each) => admits(models.get(offeringKey(each)).template, spec)) ?? true;
  const hasPendingPods = lastRead(run, 'listPendingPods').answer.some((pod) => pod.unschedulable && mayBeFor(pod));
  return movable.some((vm) => isDue(vm, trial, run.startedAt)) || (!hasPendingPods && outlay < price);
}

/** Returns a test of whether a feature gives a growth a cause other than pending pods. */
export function buyingAhead(trial) {
  const { world, scenario } = trial;
  if (!scenario.features) return () => false;
  const { spans, sleep, settings } = scenario.features;
  const [fallsAsleepAt, wakesAt] = spans.sleep.map((minute) => NOON + minute * MINUTE);
  /** The most that a sleeping group can be woken to. A growth that was in doubt when it fell asleep counts as done. */
  const sizes = new Map();
  const note = (name, size) => world.now < wakesAt && sizes.set(name, Math.max(sizes.get(name) ?? 0, size));
  for (const { name, target } of world.cloud.groups.values()) note(name, target);
  // A growth to the scheduled minimum may have been recorded and never sent.
  const scheduled = settings?.schedules[0]['min-size'].b ?? 0;
  if (spans.ahead[0] - LEAD < spans.sleep[0] && spans.sleep[0] - 2 <= spans.ahead[1]) note('b', scheduled);
  world.on('group', ({ name, target }) => note(name, target));

  return (write) => {
    const { group, to } = write.call;
    const wakes = ['all', group.name].includes(sleep) && write.sentAt >= fallsAsleepAt && to <= sizes.get(group.name);
    note(group.name, to);
    return (
      wakes ||
      touches([spans.ahead[0] - LEAD, spans.ahead[1]], write) ||
      lastRead(write.run, 'listNodes').answer.items.some((node) => isNoticed(node, trial)) ||
      mayReplace(write, trial)
    );
  };
}

/** The nodes that this run knew to be draining by Davit's choice, or began to drain so. */
function drainedByChoice(run, trial) {
  const calls = run.exchanges.map(({ call }) => call);
  const restored = calls.filter(({ marks }) => marks && !marks.draining).map(({ node }) => node.name);
  const live = lastRead(run, 'discover').answer.groups.flatMap(({ instances }) => instances.filter(countsTowardTarget));
  const underWay = lastRead(run, 'listNodes')
    .answer.items.filter((node) => hasMark(node, 'draining') && !hasMark(node, 'deleting'))
    .filter(({ name, providerID }) => !restored.includes(name) && live.some((vm) => vm.providerID === providerID));
  const nodes = [...underWay, ...calls.filter(startsDrain).map(({ node }) => node)];
  return new Set(nodes.filter((node) => node.ready && !isNoticed(node, trial)).map(({ name }) => name));
}

/** Quiet hours, the disruption budget and sleep, which count under rule 7. */
export function checkFeatureLimits(write, trial, breach) {
  const { call, run } = write;
  if (!trial.scenario.features) return;
  const { spans, sleep } = trial.scenario.features;
  if (isPurchase(write) && liesWithin(spans.sleep, write) && ['all', call.group.name].includes(sleep)) {
    const { holds } = lastRead(run, 'discover').answer.groups.find(({ name }) => name === call.group.name);
    if (holds.length === 0) breach(`Group ${call.group.name} grows while it should sleep.`, write);
  }
  if (!startsDrain(call) || !call.node.ready || isNoticed(call.node, trial)) return;
  if (liesWithin(spans.quiet, write)) breach(`Node ${call.node.name} is drained in quiet hours.`, write);
  const { size } = drainedByChoice(run, trial);
  if (size > Number(trial.settings['disruption-budget']))
    breach(`${size} nodes are drained at once, past the disruption budget.`, write);
}
