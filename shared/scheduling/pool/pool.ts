import type { PodSpec } from '../../model/pod.ts';
import { HOSTNAME_LABEL } from '../../model/well-known.ts';
import type { Journal } from '../journal.ts';
import { landingKey } from '../lands-on.ts';
import { obtain } from '../maps.ts';
import type { Meter } from '../meter.ts';
import { type Profile, profileOf } from '../profile.ts';
import { type Site, siteOf } from '../site.ts';
import type { Host, HostPool, PodClass } from '../types.ts';
import type { Lane } from './lane.ts';
import { Lanes } from './lanes.ts';
import { RoomIndex } from './room-index.ts';
import { Search, type Slots } from './search.ts';

interface Searches {
  readonly lanes: Lanes;
  searched: readonly Lane[];
  byLane: readonly Search[];
}

/** A key, such as the zone, by which the pod's own rules refuse many hosts at once. */
const wideKeyOf = ({ spread, podAffinity, podAntiAffinity }: PodSpec): string | undefined =>
  [...spread, ...podAffinity, ...podAntiAffinity].find(({ topologyKey }) => topologyKey !== HOSTNAME_LABEL)
    ?.topologyKey;

/** Each host that is added takes the next slot, which stays empty if the addition is undone. */
export class Pool implements HostPool {
  readonly #journal: Journal;
  readonly #meter: Meter;
  /** The layout's log of hosts that lost a pod or came back. */
  readonly #relieved: readonly Site[];
  #position: number;
  readonly #sites: Site[] = [];
  readonly #isMember: boolean[] = [];
  readonly #slots = new Map<Site, number>();
  readonly #reopened: number[] = [];
  readonly #room = new RoomIndex((slot) => this.#siteAt(slot));
  readonly #view: Slots = {
    sites: this.#sites,
    room: this.#room,
    reopened: this.#reopened,
    siteAt: (slot) => this.#siteAt(slot),
    count: (steps) => this.#meter.count(steps),
  };
  readonly #lanes = new Map<string, Lanes>();
  readonly #searches = new Map<Profile, Searches>();

  constructor(journal: Journal, relieved: readonly Site[], meter: Meter) {
    this.#meter = meter;
    this.#journal = journal;
    this.#relieved = relieved;
    this.#position = relieved.length;
  }

  add(host: Host): void {
    const site = siteOf(host);
    if (this.#slots.has(site)) return;
    this.#meter.count(10);
    const slot = this.#sites.push(site) - 1;
    this.#slots.set(site, slot);
    this.#isMember[slot] = true;
    this.#room.raise(slot);
    this.#journal.record(() => {
      this.#slots.delete(site);
      this.#isMember[slot] = false;
    });
  }

  find(podClass: PodClass): Host | undefined {
    const profile = profileOf(podClass);
    this.#meter.spend(5 + this.#relieved.length - this.#position);
    this.#catchUp();
    if (this.#sites.length === 0 || profile.claimObstacle()) return undefined;
    let first = this.#sites.length;
    for (const search of this.#searchesFor(profile)) first = search.first(first) ?? first;
    return this.#sites[first];
  }

  #siteAt(slot: number): Site | undefined {
    this.#meter.count(2);
    const site = this.#sites[slot];
    return this.#isMember[slot] && site?.isInLayout ? site : undefined;
  }

  #catchUp(): void {
    if (this.#position === this.#relieved.length) return;
    for (const site of new Set(this.#relieved.slice(this.#position))) {
      const slot = this.#slots.get(site);
      if (slot === undefined) continue;
      this.#room.raise(slot);
      this.#reopened.push(slot);
    }
    this.#position = this.#relieved.length;
  }

  #searchesFor(profile: Profile): readonly Search[] {
    const searches = obtain(this.#searches, profile, () => ({
      lanes: this.#lanesFor(profile.sample.spec),
      searched: [],
      byLane: [],
    }));
    const lanes = searches.lanes.current();
    if (lanes !== searches.searched) {
      this.#meter.count(40 * lanes.length + profile.steps);
      searches.searched = lanes;
      searches.byLane = lanes.map((lane) => new Search(profile, lane, this.#view));
    }
    return searches.byLane;
  }

  #lanesFor(spec: PodSpec): Lanes {
    const topologyKey = wideKeyOf(spec);
    const key = `${landingKey(spec)} ${topologyKey}`;
    return obtain(this.#lanes, key, () => new Lanes(this.#sites, spec, topologyKey, this.#meter));
  }
}
