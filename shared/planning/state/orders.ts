// The life of an order: a launch that names its offerings, and that the cloud answers at once with VMs or errors.
// It is recorded before it is sent. Without an answer it is sent again, and its VMs count as on their way meanwhile.

import type { GroupMemory, OpenOrder } from '../../model/memory.ts';
import { countsTowardTarget, type Instance, instanceKey, type NodeGroup } from '../../model/node-group.ts';
import type { OfferingId, Order } from '../../model/offering.ts';
import type { Launched } from '../../model/ports/cloud.ts';
import { sumOf } from '../../model/sum.ts';
import { formatDuration, type Instant, MINUTE } from '../../model/time.ts';
import type { Occasion } from './input.ts';
import { backOffOfferings, type OfferingFailure } from './offering-backoff.ts';

/** EC2 can take this long to list a new VM. */
export const ORDER_TIME = 5 * MINUTE;

export const isUnanswered = ({ vms }: OpenOrder): boolean => vms === undefined;

const kept = (orders: OpenOrder[]): GroupMemory['orders'] => (orders.length > 0 ? orders : undefined);

/** What the group counts as, should the next run be unable to read it. */
const resized = (memory: GroupMemory, by: number): GroupMemory => ({
  ...memory,
  target: Math.max(0, (memory.target ?? 0) + by),
  coming: Math.max(0, (memory.coming ?? 0) + by) || undefined,
});

export function afterSending(memory: GroupMemory, sent: readonly Order[], now: Instant): GroupMemory {
  const { orders = [] } = memory;
  const added = sent
    .filter(({ token }) => !orders.some((known) => known.token === token))
    .map(({ token, count, offerings, atomic }) => ({ token, count, offerings: [...offerings], atomic, at: now }));
  const vms = sumOf(added, ({ count }) => count);
  return vms > 0 ? { ...resized(memory, vms), orders: [...orders, ...added], grewAt: now, askedAt: now } : memory;
}

export interface Answer extends Launched {
  readonly order: Order;
  /** It was refused for a passing reason, which says nothing of its offerings. */
  readonly wasNotTried?: boolean;
}

export const isShort = ({ order, instances, wasNotTried }: Answer): boolean =>
  !wasNotTried && instances.length < order.count;

/** An order that came short shuns its offerings even if the cloud names none, or the next would be the same. */
function failuresOf(answer: Answer, at: Instant): OfferingFailure[] {
  const { order, failures, instances } = answer;
  const named = failures.map((failure) => ({ ...failure, at }));
  if (!isShort(answer)) return named;
  const { reason = 'Other', message = `The cloud launched ${instances.length} of ${order.count} VMs.` } =
    failures[0] ?? {};
  return [...named, ...order.offerings.map((id) => ({ ...id, at, reason, message }))];
}

/** It may be a repeat that launched the VMs, minutes after the order was first sent, so their time counts from now. */
const answered = (order: OpenOrder, instances: readonly Instance[], now: Instant): OpenOrder => ({
  ...order,
  at: now,
  offerings: [],
  vms: instances.map(({ providerID, type, zone, capacityType }) => ({ providerID, type, zone, capacityType })),
});

export function afterAnswers(memory: GroupMemory, answers: readonly Answer[], occasion: Occasion): GroupMemory {
  const { now } = occasion;
  const orders = (memory.orders ?? []).flatMap((open): OpenOrder[] => {
    const answer = answers.find(({ order }) => order.token === open.token);
    if (!answer) return [open];
    return answer.instances.length > 0 ? [answered(open, answer.instances, now)] : [];
  });
  const failures = answers.flatMap((answer) => failuresOf(answer, now)).map((each) => ({ ...each, isAnswer: true }));
  const spotFailed = answers.some((answer) => isShort(answer) && answer.order.offerings[0]?.capacityType === 'spot');
  const missing = sumOf(answers, ({ order, instances }) => order.count - instances.length);
  return {
    ...resized(memory, -missing),
    orders: kept(orders),
    offeringBackoffs: backOffOfferings(memory.offeringBackoffs, failures, occasion),
    spotShortAt: spotFailed ? [...(memory.spotShortAt ?? []), now].slice(-2) : memory.spotShortAt,
  };
}

export interface Ordered {
  /** With the VMs that the cloud has answered with and does not list yet. */
  readonly group: NodeGroup;
  readonly orders: GroupMemory['orders'];
  /** The first offering of each VM that an unanswered order may have launched, and that is not listed. */
  readonly awaited: readonly OfferingId[];
  /** The VMs that were launched and never came. */
  readonly failures: readonly OfferingFailure[];
}

/** Holds the remembered orders against what the cloud lists. `hasNode` takes an `instanceKey`. */
export function followOrders(
  group: NodeGroup,
  remembered: readonly OpenOrder[] | undefined,
  hasNode: (key: string) => boolean,
  now: Instant,
): Ordered {
  if (!remembered) return { group, orders: undefined, awaited: [], failures: [] };
  const listed = new Map(group.instances.map((vm) => [instanceKey(vm.providerID), vm]));
  const orders: OpenOrder[] = [];
  const unlisted: Instance[] = [];
  const awaited: OfferingId[] = [];
  const failures: OfferingFailure[] = [];
  const fail = (
    { type, zone, capacityType }: Partial<OfferingId>,
    reason: 'Timeout' | 'Other',
    message: string,
  ): unknown => failures.push({ type, zone, capacityType, at: now, reason, message });

  for (const order of remembered) {
    const isOver = now >= order.at + ORDER_TIME;
    const [first] = order.offerings;
    if (isUnanswered(order)) {
      const own = group.instances.filter(({ token }) => token === order.token);
      const missing = order.count - own.length;
      // The list has answered it, and may leave the VMs out again.
      if (missing <= 0) orders.push(answered(order, own, now));
      if (missing <= 0 || !first) continue;
      if (isOver) fail(first, 'Timeout', `The cloud did not answer a launch within ${formatDuration(ORDER_TIME)}.`);
      else {
        orders.push(order);
        awaited.push(...Array(missing).fill(first));
      }
      continue;
    }
    const vms = (order.vms ?? []).filter((vm) => {
      const key = instanceKey(vm.providerID);
      const shown = listed.get(key);
      if (shown && !countsTowardTarget(shown) && !hasNode(key))
        fail(vm, 'Other', `VM ${vm.providerID} stopped before it joined.`);
      else if (!shown && !isOver) unlisted.push({ ...vm, state: 'Starting' });
      else if (!shown && !hasNode(key))
        fail(vm, 'Timeout', `The cloud launched VM ${vm.providerID}, and does not list it.`);
      // A list that has shown a new VM may leave it out again.
      return !isOver && (!shown || (countsTowardTarget(shown) && !hasNode(key)));
    });
    if (vms.length > 0) orders.push({ ...order, vms });
  }
  const instances = [...group.instances, ...unlisted];
  const targetSize = Math.max(group.targetSize, unlisted.length > 0 ? instances.filter(countsTowardTarget).length : 0);
  return { group: { ...group, instances, targetSize }, orders: kept(orders), awaited, failures };
}
