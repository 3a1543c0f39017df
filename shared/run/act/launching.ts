import { randomUUID } from 'node:crypto';
import { describeError, RefusedError } from '../../model/errors.ts';
import { countsTowardTarget, type GroupSize, instanceKey, nounFor } from '../../model/node-group.ts';
import { describeOffering, MOST_VMS_PER_ORDER, type Order } from '../../model/offering.ts';
import type { Outcome, PoolLaunch, Resize } from '../../model/plan.ts';
import { count, listOf, sentences } from '../../model/text.ts';
import { formatInstant, MINUTE } from '../../model/time.ts';
import { type Answer, afterAnswers, afterSending, isShort } from '../../planning/state/orders.ts';
import { type Acting, outcomeOf, plannedGroup, type Subject, skip, wait } from './acting.ts';
import { checkFree, hadNoEffect, lookAgain } from './cloud-write.ts';

/** EC2 lists nearly every VM within seconds. Those that a lost memory knew of are waited for this long. */
const LISTING_TIME = MINUTE;

/** They go out side by side, within the time that one look at the group is good for. */
const ORDERS_AT_ONCE = 10;

type Wanted = Omit<PoolLaunch, 'pool'>;

function ordersFor({ count, repeats, offerings, atomic }: Wanted): Order[] {
  const terms = { offerings, ...(atomic && { atomic }) };
  if (repeats) return [{ token: repeats, count, ...terms }];
  return Array.from({ length: Math.ceil(count / MOST_VMS_PER_ORDER) }, (_, index) => ({
    token: randomUUID(),
    count: Math.min(MOST_VMS_PER_ORDER, count - index * MOST_VMS_PER_ORDER),
    ...terms,
  }));
}

function checkMemoryIsOld(name: string, { keeper, plannedAt }: Acting, sequel?: string): void {
  const until = (keeper.memory.startedAt ?? 0) + LISTING_TIME;
  if (plannedAt < until)
    throw wait(
      sentences(
        `Davit’s memory is new, so pool ${name} launches nothing until ${formatInstant(until)}: the cloud may not list the VMs of an earlier launch yet.`,
        sequel,
      ),
    );
}

/** A group must not bring its part of a gang while the pool's part is held back. */
export function checkWholeGang({ group, withPool }: Resize, acting: Acting): void {
  if (withPool) checkMemoryIsOld(withPool, acting, `Group ${group} waits too, as a gang needs nodes of both.`);
}

/** A VM that the plan did not count may be the one that its pods wait for, or the last that a limit allows. */
function checkNoStranger({ name, instances }: GroupSize, acting: Acting): void {
  const { orders = [] } = acting.keeper.of(name);
  const counted = [...(plannedGroup(name, acting)?.instances ?? []), ...orders.flatMap(({ vms = [] }) => vms)];
  const known = new Set(counted.map(({ providerID }) => instanceKey(providerID)));
  const stranger = instances.find(
    (vm) =>
      countsTowardTarget(vm) &&
      !known.has(instanceKey(vm.providerID)) &&
      !orders.some(({ token }) => token === vm.token),
  );
  if (stranger) throw skip(`Pool ${name} has the VM ${stranger.providerID}, which the plan did not know of.`);
}

/** What became of one order. Without an answer it stays in memory, and the next run repeats it. */
type Result = { readonly answer?: Answer; readonly error?: unknown };

async function send(order: Order, isRepeat: boolean, launch: () => Promise<Omit<Answer, 'order'>>): Promise<Result> {
  try {
    return { answer: { order, ...(await launch()) } };
  } catch (error) {
    // That a repeat was refused says nothing of the first try.
    if (isRepeat || !hadNoEffect(error)) return { error };
    const reason = error instanceof RefusedError ? error.launchFailure : undefined;
    if (!reason) return { error, answer: { order, instances: [], failures: [], wasNotTried: true } };
    // A pool's other launch template may be sound.
    const failure = { ...(reason === 'BadTemplate' && order.offerings[0]), reason, message: describeError(error) };
    return { error, answer: { order, instances: [], failures: [failure] } };
  }
}

/** Look again, check, record, send, and record the answers. */
async function sendTogether(
  name: string,
  orders: readonly Order[],
  check: (group: GroupSize, adding: number) => void,
  acting: Acting,
): Promise<Result[]> {
  const { keeper, cluster, cloud, settings } = acting;
  const launch = cloud.launch?.bind(cloud);
  if (!launch) throw skip('This cloud cannot launch single VMs.');
  const { group, sendSignal } = await lookAgain(name, acting);
  checkFree(group, 'grow', acting);
  const earlier = keeper.of(name);
  const isRepeat = ({ token }: Order): boolean => earlier.orders?.some((open) => open.token === token) === true;
  check(
    group,
    orders.reduce((sum, order) => sum + (isRepeat(order) ? 0 : order.count), 0),
  );

  await keeper.change(name, afterSending(earlier, orders, cluster.now()));
  const results = await Promise.all(
    orders.map((order) => send(order, isRepeat(order), () => launch(group, order, sendSignal()))),
  );
  const answers = results.flatMap(({ answer }) => answer ?? []);
  const isVoid = results.every(({ answer }) => answer?.instances.length === 0);
  const answered = afterAnswers(keeper.of(name), answers, { settings, now: cluster.now() });
  // Answers that cannot be stored are asked for again by the next run.
  await keeper.change(name, { ...answered, ...(isVoid && { grewAt: earlier.grewAt }) }).catch(() => undefined);
  return results;
}

function outcomeFor(subject: Subject, noun: string, results: readonly Result[]): Outcome {
  const answers = results.flatMap(({ answer }) => answer ?? []);
  const vms = answers.flatMap(({ instances }) => instances);
  const kinds = Array.from(Map.groupBy(vms, describeOffering), ([kind, { length }]) => `${length} ${kind}`);
  const done = vms.length > 0 && `Launched ${count(vms.length, 'VM')} in ${noun} ${subject.subject}: ${listOf(kinds)}.`;
  const short = answers.filter(isShort).map(({ order, instances, failures: [failure] }) => {
    const missing = `${count(order.count - instances.length, 'VM')} (${describeOffering(order.offerings[0] ?? {})})`;
    return `The cloud did not launch ${missing}${failure ? `. ${failure.reason}: ${failure.message}` : '.'}`;
  });
  const trouble = results.find((result) => 'error' in result);
  const { status, message } = trouble ? outcomeOf(subject, trouble.error) : { status: 'Done' as const, message: '' };
  return {
    ...subject,
    // Other offerings are tried at once, so a stock-out is no failure of the run.
    status: !trouble && vms.length === 0 ? 'Skipped' : status,
    message: sentences(done, ...new Set(short.slice(0, 3)), !short.some((text) => text.includes(message)) && message),
    launched: vms.length,
    ...(short.length > 0 && { isShort: true }),
  };
}

async function order(
  subject: Subject,
  noun: string,
  wanted: readonly Wanted[],
  check: (group: GroupSize, adding: number) => void,
  acting: Acting,
): Promise<Outcome> {
  const orders = wanted.flatMap(ordersFor);
  const results: Result[] = [];
  try {
    while (orders.length > 0)
      results.push(...(await sendTogether(subject.subject, orders.splice(0, ORDERS_AT_ONCE), check, acting)));
  } catch (error) {
    results.push({ error });
  }
  return outcomeFor(subject, noun, results);
}

export async function launch(name: string, launches: readonly PoolLaunch[], acting: Acting): Promise<Outcome[]> {
  const noun = nounFor(plannedGroup(name, acting));
  const check = (group: GroupSize, adding: number): void => {
    if (adding === 0) return;
    checkMemoryIsOld(name, acting);
    checkNoStranger(group, acting);
  };
  return [await order({ action: 'launch', subject: name, group: name }, noun, launches, check, acting)];
}

export function growInZones(resize: Resize, acting: Acting): Promise<Outcome> {
  const { group: name, from, zones = {} } = resize;
  const wanted = Object.entries(zones).map(([zone, count]) => ({ count, offerings: [{ zone }] }));
  let expected = from;
  const check = ({ targetSize, minSize, maxSize = 0 }: GroupSize, adding: number): void => {
    checkWholeGang(resize, acting);
    if (targetSize > expected)
      throw skip(`The target of group ${name} went from ${from} to ${targetSize} since the plan.`);
    expected += adding;
    if (expected > maxSize) throw skip(`The bounds of group ${name} changed to ${minSize}–${maxSize} since the plan.`);
  };
  return order({ action: 'grow', subject: name, group: name }, 'group', wanted, check, acting);
}
