import type { DeviceAllocation, DeviceClaim } from '../../model/devices.ts';
import type { Pod } from '../../model/pod.ts';
import type { NodeSelectorTerm } from '../../model/selectors.ts';
import type { Journal } from '../journal.ts';
import { addCount } from '../maps.ts';
import { Gate } from '../refusal.ts';
import type { Site } from '../site.ts';
import type { Choice } from './allocator.ts';
import type { Claimed, Claims } from './claims.ts';

/** A claim that has devices. */
export interface Entry {
  readonly allocation: DeviceAllocation;
  /** How many pods in the layout use it. */
  readonly users: number;
  /** Consumers that it is reserved for and that the layout has not met, such as expendable pods. They never leave. */
  readonly strangers: readonly string[];
}

/** A claim's id, or a token for one that the plan has made up. */
type Key = string | symbol;

function reachOf(choices: readonly Choice[], { spec }: Site): NodeSelectorTerm[] | undefined {
  if (choices.some(({ offer }) => offer.isLocal))
    return [{ labels: [], fields: [{ key: 'metadata.name', operator: 'In', values: [spec.name] }] }];
  // A slice's selector has exactly one term.
  const terms = [...new Set(choices.flatMap(({ offer }) => offer.nodeSelector ?? []))];
  const all = { labels: terms.flatMap(({ labels }) => labels), fields: terms.flatMap(({ fields }) => fields) };
  return terms.length > 0 ? [all] : undefined;
}

export const allocationOf = (choices: readonly Choice[], site: Site): DeviceAllocation => ({
  devices: choices.flatMap(({ offer, option }) => (option.adminAccess ? [] : offer.id)),
  nodeSelector: reachOf(choices, site),
});

/** Which claims have which devices, and for which pods. A claim gives its devices back when its last pod has left. */
export class Ledger {
  /** Opens whenever a claim loses its devices, or one that pods can name gets some. */
  readonly changed = new Gate();
  readonly #journal: Journal;
  readonly #entries = new Map<Key, Entry>();
  readonly #taken = new Map<string, number>();
  readonly #uses = new WeakMap<Site, Map<Pod, readonly Key[]>>();

  constructor(claims: Claims, journal: Journal) {
    this.#journal = journal;
    for (const claim of claims.byId.values()) {
      const { id, allocation, reservedFor: strangers } = claim;
      if (allocation && claims.isAllocated(claim)) this.#set(id, { allocation, users: 0, strangers });
    }
  }

  isTaken(device: string): boolean {
    return this.#taken.has(device);
  }

  entryOf({ id }: Pick<Claimed, 'id'>): Entry | undefined {
    return id === undefined ? undefined : this.#entries.get(id);
  }

  /** Each claim comes with the devices that it is to have if it has none. */
  enter(pod: Pod, site: Site, claims: readonly Partial<Pick<DeviceClaim, 'id' | 'allocation'>>[]): void {
    const keys = claims.flatMap(({ id, allocation }) => {
      const key = id ?? Symbol();
      const entry = this.#entries.get(key) ?? (allocation && { allocation, users: 0, strangers: [] });
      if (!entry) return [];
      this.#change(key, { ...entry, users: entry.users + 1, strangers: entry.strangers.filter((id) => id !== pod.id) });
      return key;
    });
    const uses = this.#uses.get(site) ?? new Map<Pod, readonly Key[]>();
    this.#uses.set(site, uses.set(pod, keys));
    this.#journal.record(() => uses.delete(pod));
  }

  leave(pod: Pod, site: Site): void {
    const uses = this.#uses.get(site);
    const keys = uses?.get(pod);
    if (!uses || !keys) return;
    uses.delete(pod);
    this.#journal.record(() => uses.set(pod, keys));
    for (const key of keys) {
      const entry = this.#entries.get(key) as Entry;
      const isLast = entry.users === 1 && entry.strangers.length === 0;
      this.#change(key, isLast ? undefined : { ...entry, users: entry.users - 1 });
    }
  }

  #change(key: Key, entry: Entry | undefined): void {
    const before = this.#entries.get(key);
    this.#set(key, entry);
    this.#journal.record(() => this.#set(key, before));
  }

  #set(key: Key, entry: Entry | undefined): void {
    const before = this.#entries.get(key);
    if (entry) this.#entries.set(key, entry);
    else this.#entries.delete(key);
    if (!entry || typeof key === 'string') this.changed.open();
    if (before?.allocation === entry?.allocation) return;
    for (const device of before?.allocation.devices ?? []) addCount(this.#taken, device, -1);
    for (const device of entry?.allocation.devices ?? []) addCount(this.#taken, device, 1);
  }
}
