import type { Notes } from '../memory.ts';
import type { GroupSize, Instance, LaunchFailure, NodeGroup, Quota, UnreadableGroup } from '../node-group.ts';
import type { Order, PoolOffering } from '../offering.ts';
import type { Finding } from '../plan.ts';
import type { Instant } from '../time.ts';

export interface DiscoveryRequest {
  readonly now: Instant;
  /** Unfinished operations by group. One that failed to launch VMs comes back among the group's `failures`. */
  readonly operations: Readonly<Record<string, readonly string[]>>;
  /** What the last discovery returned. */
  readonly notes: Notes;
  /** The VMs of Ready nodes, by `instanceKey`. A driver may leave out their `createdAt` if they can never be mistaken for a later VM. */
  readonly joined?: Promise<ReadonlySet<string>>;
}

export interface Discovery {
  readonly groups: readonly NodeGroup[];
  readonly unreadableGroups: readonly UnreadableGroup[];
  /** Small, slow-changing answers such as prices, kept in memory so that a cold start need not ask again. */
  readonly notes: Notes;
}

export interface Receipt {
  /** Names a long operation that later discoveries follow. */
  readonly operation?: string;
}

/** The answer to an order. The cloud does not go on trying for what is missing. */
export interface Launched {
  /** With their zone, and in a pool their type and capacity type. The cloud may not list them for a while. */
  readonly instances: readonly Instance[];
  /** Why offerings were passed over. There may be some although the order was filled. */
  readonly failures: readonly Omit<LaunchFailure, 'at'>[];
}

export interface InstanceReport {
  /** The cloud's own words on the VM's state. */
  readonly status: string;
  /** Unmasked, and absent when the cloud has none. */
  readonly bootLog?: string;
}

/**
 * A cloud's node groups. Methods that take a group's name or size may rely on an earlier `discover`.
 *
 * A write takes the group as `reread` just returned it, and is never repeated unless the cloud clearly refused it. It
 * throws `RefusedError` when it clearly had no effect.
 */
export interface Cloud {
  /** Throws when the list of groups is itself incomplete. Trouble with one group makes only that one unreadable. */
  discover(request: DiscoveryRequest, signal: AbortSignal): Promise<Discovery>;
  /** The quotas that these groups use. One that cannot be read is left out. */
  readQuotas(groups: readonly NodeGroup[], signal: AbortSignal): Promise<Quota[]>;
  /** Fresh, complete and never from a cache. An instance's `createdAt` and `kept` may be left out. */
  reread(group: string, signal: AbortSignal): Promise<GroupSize>;
  /** Those of these VMs that the cloud, asked by id, says no longer exist. An id it cannot judge is left out. */
  confirmGone(providerIDs: readonly string[], signal: AbortSignal): Promise<string[]>;
  inspect(group: string, providerID: string, signal: AbortSignal): Promise<InstanceReport>;
  /** For `davit doctor`: sign-in, permissions and alarms. Changes nothing. */
  checkAccess(signal: AbortSignal): Promise<Finding[]>;
  /**
   * For `davit advise`: the Linux machine types that have a list price, in the zones of the discovered groups. Those that
   * cannot use their cores all the time are left out.
   */
  listOfferings?(signal: AbortSignal): Promise<PoolOffering[]>;

  /** `token` is a UUID that names this write, for a cloud that can drop a repeat. */
  grow(group: GroupSize, to: number, token: string, signal: AbortSignal): Promise<Receipt>;
  /**
   * Launches in a pool, or in a group with `choosesZone`, whose target rises by the VMs that came. The same order sent
   * again launches nothing and gets the first answer. Only a cloud that reports such groups has this.
   */
  launch?(group: GroupSize, order: Order, signal: AbortSignal): Promise<Launched>;
  /** Deletes VMs by name and lowers the target by as many, unless `replace` (never set in a pool, or with `replacesByRegrowing`). */
  remove(group: GroupSize, providerIDs: readonly string[], replace: boolean, signal: AbortSignal): Promise<Receipt>;
  /** Gives up the unfilled part of the target, down to `to`. Where instances have `protected`, the caller has protected them all. */
  withdraw(group: GroupSize, to: number, signal: AbortSignal): Promise<Receipt>;
  /** Sets `Instance.protected`. Only a cloud that reports it has this. */
  protect?(group: GroupSize, providerIDs: readonly string[], on: boolean, signal: AbortSignal): Promise<void>;
}
