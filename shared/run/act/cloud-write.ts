import { RefusedError } from '../../model/errors.ts';
import type { GroupMemory, OpenWrite } from '../../model/memory.ts';
import type { GroupSize } from '../../model/node-group.ts';
import type { Receipt } from '../../model/ports/cloud.ts';
import { SECOND } from '../../model/time.ts';
import { afterLastingRefusal } from '../../planning/disruption/lifecycle.ts';
import { blocks } from '../../planning/state/group-blockers.ts';
import { advanceLaunch, type Launch, type LaunchEvent, launchIn } from '../../planning/state/launches.ts';
import { stillOpen } from '../../planning/state/open-write.ts';
import { type Acting, checkTimeLeft, Halt, skip, wait } from './acting.ts';

// A Lease fences no cloud call. Checking and sending together stay well inside the 30 s that it was just renewed for.
const CHECK_TIME = 12 * SECOND;
const SEND_TIME = 12 * SECOND;
const MOST_OPERATIONS = 5;

export interface CloudWrite {
  readonly record: Pick<OpenWrite, 'kind' | 'to' | 'instances'>;
  /** What it means for the group's launch. That is stored with the record, and taken back if the cloud refuses. */
  readonly event?: LaunchEvent;
  send(signal: AbortSignal): Promise<Receipt>;
}

/** Whether an error from `writeToCloud` proves that the cloud was left as it was. */
export const hadNoEffect = (error: unknown): boolean => error instanceof RefusedError || error instanceof Halt;

/** Renews the Lease and reads the group again. The signal aborts once that look is too old to act on. */
export async function lookAgain(
  name: string,
  acting: Acting,
): Promise<{ group: GroupSize; sendSignal(): AbortSignal }> {
  const { clock, cloud, lease, signal } = acting;
  checkTimeLeft(acting);
  const startedAt = clock.now();
  await lease.renew();
  const group = await cloud.reread(name, signal);
  const sendSignal = (): AbortSignal => {
    if (signal.aborted || clock.now() - startedAt > CHECK_TIME)
      throw wait(`Checking group ${name} took too long for the result to be trusted.`);
    return AbortSignal.any([signal, clock.timeout(SEND_TIME)]);
  };
  return { group, sendSignal };
}

export function checkFree(group: GroupSize, change: 'grow' | 'shrink', { keeper, cluster }: Acting): void {
  // A pool's launches and deletions each name their own VMs, and so cannot undo each other.
  if (!(group.isPool && change === 'grow') && stillOpen(keeper.of(group.name).write, group, cluster.now())) {
    throw wait(`The cloud does not show the last change to group ${group.name} yet.`);
  }
  const hold = group.holds.find((each) => blocks(each, change));
  if (hold) throw skip(hold.message);
}

/** What the group's memory holds once its launch has taken this event. */
const launchAfter = (event: LaunchEvent, group: string, { keeper, cluster, settings }: Acting): Launch['stored'] =>
  advanceLaunch(launchIn(keeper.of(group)), event, { settings, now: cluster.now() }).stored;

function afterRefusal(
  error: unknown,
  kind: OpenWrite['kind'],
  earlier: GroupMemory,
  acting: Acting,
): Partial<GroupMemory> {
  if (!(error instanceof RefusedError)) return {};
  const { lasting, launchFailure: reason, message } = error;
  const occasion = { settings: acting.settings, now: acting.cluster.now() };
  if (kind === 'remove' && lasting) return afterLastingRefusal(earlier, message, occasion.now);
  return reason ? advanceLaunch(launchIn(earlier), { kind: 'Refused', reason, message }, occasion).stored : {};
}

/** The one way that a group's size changes: look again, check, record, send once. `prepare` throws to cancel it. */
export async function writeToCloud(
  name: string,
  change: 'grow' | 'shrink',
  acting: Acting,
  prepare: (group: GroupSize) => CloudWrite | Promise<CloudWrite>,
): Promise<void> {
  const { keeper, cluster } = acting;
  const { group, sendSignal } = await lookAgain(name, acting);
  checkFree(group, change, acting);
  const { record, event, send } = await prepare(group);

  const earlier = keeper.of(name);
  const at = cluster.now();
  // A removal that no launch is concerned with is that of a working node.
  const effect = event ? launchAfter(event, name, acting) : { deletedAt: at };
  const sizedTo = group.isPool ? undefined : record.to;
  const recorded = { ...effect, sizedTo, write: { ...record, at, from: group.targetSize } };
  await keeper.change(name, recorded);
  try {
    const { operation } = await send(sendSignal());
    const onReceipt = event?.kind === 'Sent' ? launchAfter({ kind: 'Accepted' }, name, acting) : {};
    // Without its operation the write still counts; only a failure would be noticed later.
    if (operation)
      await keeper
        .change(name, { ...onReceipt, operations: [...(earlier.operations ?? []), operation].slice(-MOST_OPERATIONS) })
        .catch(() => undefined);
  } catch (error) {
    const undone = Object.fromEntries(Object.keys(recorded).map((key) => [key, earlier[key as keyof GroupMemory]]));
    // A record that cannot be taken back expires by itself.
    if (hadNoEffect(error))
      await keeper
        .change(name, { ...undone, ...afterRefusal(error, record.kind, earlier, acting) })
        .catch(() => undefined);
    throw error;
  }
}
