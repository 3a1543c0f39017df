import { describeError } from '../../model/errors.ts';
import type { Node } from '../../model/node.ts';
import type { NodeGroup } from '../../model/node-group.ts';
import type { Outcome } from '../../model/plan.ts';
import type { Settings } from '../../model/settings/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { Instant } from '../../model/time.ts';
import type { Lease } from '../lease.ts';
import type { MemoryKeeper } from '../memory-keeper.ts';
import type { Ports } from '../ports.ts';

/** What carrying out a plan has to hand. */
export interface Acting extends Ports {
  readonly settings: Settings;
  readonly snapshot: Snapshot;
  /** The plan's `now`. */
  readonly plannedAt: Instant;
  /** The snapshot's nodes by name. */
  readonly nodes: ReadonlyMap<string, Node>;
  readonly lease: Lease;
  readonly keeper: MemoryKeeper;
  /** By the process's clock. No step begins after this; the next run takes up what is left. */
  readonly lastStart: Instant;
  readonly signal: AbortSignal;
}

export const plannedGroup = (name: string, { snapshot }: Acting): NodeGroup | undefined =>
  snapshot.groups.find((group) => group.name === name);

export type Subject = Pick<Outcome, 'action' | 'subject' | 'group'>;

/** Thrown by a last check that says no, or not yet. It is no failure. */
export class Halt extends Error {
  readonly status: 'Skipped' | 'Waiting';

  constructor(status: 'Skipped' | 'Waiting', message: string) {
    super(message);
    this.status = status;
  }
}

export const skip = (message: string): Halt => new Halt('Skipped', message);
export const wait = (message: string): Halt => new Halt('Waiting', message);

export function outcomeOf(subject: Subject, error: unknown): Outcome {
  return { ...subject, status: error instanceof Halt ? error.status : 'Failed', message: describeError(error) };
}

export function checkTimeLeft({ clock, lastStart }: Acting): void {
  if (clock.now() > lastStart) throw wait('The run is near its deadline, and leaves this to the next.');
}

/** Runs one step, which returns what it did. Its trouble stays its own. */
export async function attempt(subject: Subject, acting: Acting, step: () => Promise<string>): Promise<Outcome> {
  try {
    checkTimeLeft(acting);
    return { ...subject, status: 'Done', message: await step() };
  } catch (error) {
    return outcomeOf(subject, error);
  }
}
