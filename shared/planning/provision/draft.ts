import type { NodeShape } from '../../model/node.ts';
import type { Pod } from '../../model/pod.ts';
import type { Host, HostPool, Layout, PodClass } from '../../scheduling/types.ts';
import type { Gang } from '../demand/gangs.ts';
import type { Use } from './limits.ts';
import { isCoupled } from './neighbours.ts';
import { Spending } from './packing/spending.ts';
import type { Appeal } from './packing/types.ts';
import { isWaiting, type PodSet } from './pod-sets.ts';
import { Scouts } from './scouts.ts';

/** Where hosts of one kind come from. */
export interface Source extends Appeal {
  readonly kind: 'purchase' | 'upcoming' | 'replacement';
  /** Absent for nodes that are starting outside every group. */
  readonly group?: string;
  readonly shape: NodeShape;
  /** What each host takes of the limits. */
  readonly uses: readonly Use[];
  /** Its next host, in the layout, after `opened` earlier ones. */
  open(opened: number): Host;
  /** Asked about pods that its hosts seem to fit. */
  declines?(podClass: PodClass): boolean;
  /** Present if it is to be kept as large as the sources that are similar to it. */
  readonly balance?: { readonly size: number; isSimilar(other: Source): boolean };
}

export interface Assignment {
  readonly podSet: PodSet;
  readonly host: Host;
}

/** Provisioning as decided so far: which pod goes where, and which hosts that takes. An attempt can be undone as a whole. */
export class Draft {
  readonly layout: Layout;
  readonly spending = new Spending();
  readonly assignments = new Map<Pod, Assignment>();
  readonly sourceOf = new Map<Host, Source>();
  /** The hosts that were bought for a gang. */
  readonly gangOf = new Map<Host, Gang>();
  readonly #opened = new Map<Source, number>();
  /** In the order in which to fill them. */
  readonly #homes: HostPool[] = [];
  readonly #scouts: Scouts;
  readonly #undo: (() => void)[] = [];

  constructor(layout: Layout) {
    this.layout = layout;
    this.#scouts = new Scouts(layout);
  }

  /** Adds homes that rank after all earlier ones. Hosts that are opened from here on join them. */
  addHomes(hosts: Iterable<Host>): HostPool {
    const pool = this.layout.newPool();
    for (const host of hosts) pool.add(host);
    this.#homes.push(pool);
    return pool;
  }

  attempt(attempt: () => boolean): boolean {
    const mark = this.#undo.length;
    let isKept = false;
    try {
      isKept = this.layout.attempt(attempt);
      return isKept;
    } finally {
      // Also when the steps have run out, as the draft may go on without this attempt.
      while (!isKept && this.#undo.length > mark) this.#undo.pop()?.();
    }
  }

  /** For pods that are to choose among the homes afresh. */
  clearHomes(): void {
    this.#homes.length = 0;
  }

  /** The hosts that have been bought, in that order. */
  purchases(): Host[] {
    return [...this.sourceOf].flatMap(([host, { kind }]) => (kind === 'purchase' ? host : []));
  }

  /** Gives the limits back what these many hosts of a source took. */
  refund({ uses }: Source, hosts: number): void {
    this.spending.spend(uses, -hosts);
    this.#undo.push(() => this.spending.spend(uses, hosts));
  }

  opened(source: Source): number {
    return this.#opened.get(source) ?? 0;
  }

  /** How many hosts have been bought in the group. */
  bought(group: string): number {
    let hosts = 0;
    for (const [source, count] of this.#opened)
      if (source.kind === 'purchase' && source.group === group) hosts += count;
    return hosts;
  }

  canOpen(source: Source): boolean {
    return this.spending.affords(source.uses) > 0;
  }

  /** Takes a source's next host, and keeps it if `use` returns true. */
  open(source: Source, use: (host: Host) => boolean): boolean {
    return this.attempt(() => {
      const host = source.open(this.opened(source));
      if (!use(host)) return false;
      this.#homes.at(-1)?.add(host);
      this.sourceOf.set(host, source);
      this.#count(source, 1);
      this.#undo.push(() => {
        this.sourceOf.delete(host);
        this.#count(source, -1);
      });
      return true;
    });
  }

  /** Shows a source's next host to `look`, and leaves no trace of it: even an empty host changes topology domains. */
  probe(source: Source, look: (host: Host) => void): void {
    this.open(source, (host) => {
      look(host);
      return false;
    });
  }

  /** Places as many as the host takes, up to `most`, and returns how many. */
  place(podSet: PodSet, host: Host, most = Number.POSITIVE_INFINITY): number {
    const { podClass, waiting } = podSet;
    let placed = 0;
    for (let pod = waiting.at(-1); pod && placed < most; pod = waiting.at(-1)) {
      if (this.layout.check(podClass, host) || (pod.claims.length > 0 && this.layout.obstacleFor(podClass))) break;
      this.#put(pod, { podSet, host });
      placed++;
    }
    return placed;
  }

  unplace(pod: Pod, assignment: Assignment): void {
    this.layout.unplace(pod, assignment.host);
    this.assignments.delete(pod);
    assignment.podSet.waiting.push(pod);
    this.#undo.push(() => {
      assignment.podSet.waiting.pop();
      this.assignments.set(pod, assignment);
    });
  }

  /** Puts pods on the homes that there are. One that has to follow others gets another turn once they are placed. */
  settle(podSets: readonly PodSet[]): void {
    for (let turn = podSets.filter(isWaiting); turn.length > 0; ) {
      const before = this.assignments.size;
      for (const podSet of turn) while (isWaiting(podSet) && this.#placeSome(podSet));
      if (this.assignments.size === before) return;
      turn = turn.filter((podSet) => isWaiting(podSet) && isCoupled(podSet.podClass.sample));
    }
  }

  #placeSome(podSet: PodSet): boolean {
    const scout = this.#scouts.of(podSet.podClass);
    for (const pool of this.#homes) {
      if (scout && !pool.find(scout)) continue;
      const host = pool.find(podSet.podClass);
      if (host) return this.place(podSet, host) > 0;
    }
    return false;
  }

  #put(pod: Pod, assignment: Assignment): void {
    this.layout.place(pod, assignment.host);
    this.assignments.set(pod, assignment);
    assignment.podSet.waiting.pop();
    this.#undo.push(() => {
      assignment.podSet.waiting.push(pod);
      this.assignments.delete(pod);
    });
  }

  #count(source: Source, change: number): void {
    this.#opened.set(source, this.opened(source) + change);
    this.spending.spend(source.uses, change);
  }
}
