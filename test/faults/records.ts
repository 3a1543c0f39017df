// What the network saw. The rules judge from this and from the world, never from a plan's reasoning.
import { RefusedError } from '../../shared/model/errors.ts';
import type { Notice } from '../../shared/model/notice.ts';
import type { Role } from '../../shared/model/plan.ts';
import { type Instant, SECOND } from '../../shared/model/time.ts';
import type { Call } from '../../shared/simulation/calls.ts';

export interface Run {
  readonly id: string;
  readonly role: Role;
  readonly isDry: boolean;
  /** What its event told it. */
  readonly notices: readonly Notice[];
  readonly startedAt: Instant;
  readonly exchanges: Exchange[];
}

export interface Exchange {
  readonly run: Run;
  readonly call: Call;
  /** When the run let go of it, after its last check. */
  readonly sentAt: Instant;
  readonly fault?: string;
  /** Absent while it has not reached its server. */
  servedAt?: Instant;
  answer?: unknown;
  /** The server's own. */
  error?: unknown;
  /** What the run got back, if anything yet. */
  told?: 'Answer' | Error;
}

/** A read older than a Lease is not fresh. */
export const FRESH = 30 * SECOND;

export const isResize = ({ method }: Call) => method === 'grow' || method === 'withdraw' || method === 'remove';
export const isCloudWrite = (call: Call) => isResize(call) || call.method === 'launch' || call.method === 'protect';

/** An order that its run did not find in memory. One that it found there is sent again, whatever is needed by then. */
export const isNewOrder = ({ call, run }: Exchange) =>
  call.method === 'launch' &&
  !run.exchanges.some(
    (read) =>
      read.call.method === 'readStore' && read.call.store === 'memory' && read.answer?.value.includes(call.order.token),
  );

/** A decision to buy VMs, in either way. */
export const isPurchase = (write: Exchange) => write.call.method === 'grow' || isNewOrder(write);
export const addsVms = ({ method }: Call) => method === 'grow' || method === 'launch';

export const tookEffect = ({ servedAt, error }: Exchange) => servedAt !== undefined && !error;
/** A write that a freeze had held, and that reached the same group while this one was on its way. It bears the blame. */
export const overtakerOf = ({ call, sentAt }: Exchange, cloudWrites) =>
  cloudWrites.find(
    (other) =>
      other.call.group.name === call.group.name &&
      other.fault === 'freezeBeforeSend' &&
      tookEffect(other) &&
      other.servedAt > sentAt,
  );
/** How many VMs were deleted by name from this write's group after its run last read that. */
export const removedBehind = ({ call, run }: Exchange, cloudWrites) =>
  cloudWrites
    .filter((other) => other.call.method === 'remove' && !other.call.replace && tookEffect(other))
    .filter((other) => other.call.group.name === call.group.name)
    .filter((other) => other.servedAt > lastRead(run, 'reread', call.group.name)?.servedAt)
    .reduce((sum, other) => sum + other.call.ids.length, 0);
export const wasRefused = ({ fault, error }: Exchange) => fault === 'throttle' || error instanceof RefusedError;

/** The latest read of this kind, and of this name if given, that the run has had an answer to. */
export const lastRead = (run: Run, method: string, name?: string) =>
  run.exchanges.findLast(({ call, told }) => call.method === method && told === 'Answer' && call.name === name);

/** The same, if it was still fresh when `write` was sent. */
export function freshRead(write: Exchange, method: string, name?: string) {
  const read = lastRead(write.run, method, name);
  return read && write.sentAt - read.servedAt <= FRESH ? read : undefined;
}

/** The VMs that a `remove` names and that still exist. */
export const vmsNamed = ({ call }: Exchange, world) =>
  call.method === 'remove' ? call.ids.flatMap((id) => world.cloud.group(call.group.name).vms.get(id) ?? []) : [];

/** Whether the run could know of this VM's node. One that registers after its last list is beyond it. */
export const knewNodeOf = (vm, run: Run) =>
  lastRead(run, 'listNodes')?.answer.items.some(({ name }) => name === vm.name);
