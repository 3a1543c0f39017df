import type { Pod } from '../model/pod.ts';
import type { Journal } from './journal.ts';
import type { Surroundings } from './profile.ts';
import type { Site } from './site.ts';

/** Every change to a layout: it keeps the indexes in step, and tells the journal how to undo it. */
export class Placements {
  /** A log of the hosts that lost a pod or came back, for pools to catch up from. */
  readonly relieved: Site[] = [];
  readonly #surroundings: Surroundings;
  readonly #journal: Journal;
  readonly #nominations = new Map<Pod, Site>();

  constructor(surroundings: Surroundings, journal: Journal) {
    this.#surroundings = surroundings;
    this.#journal = journal;
  }

  addHost(site: Site, pods: Iterable<Pod>): Site {
    for (const pod of pods) if (!site.pods.has(pod)) site.count(pod, 1);
    this.#countSite(site, 1);
    this.#journal.record(() => this.#countSite(site, -1));
    this.#surroundings.devices.meet(site);
    for (const pod of site.pods) this.#arrive(pod, site);
    return site;
  }

  /** The host keeps its list of pods, for the caller to find them new places. */
  removeHost(site: Site): void {
    if (!site.isInLayout) return;
    this.#countSite(site, -1);
    this.#journal.record(() => this.#countSite(site, 1));
    for (const pod of site.pods) this.#depart(pod, site);
  }

  place(pod: Pod, site: Site): void {
    if (site.pods.has(pod)) return;
    this.#countPod(pod, site, 1);
    this.#journal.record(() => this.#countPod(pod, site, -1));
    if (site.isInLayout) this.#arrive(pod, site);
  }

  unplace(pod: Pod, site: Site): void {
    if (!site.pods.has(pod)) return;
    this.#countPod(pod, site, -1);
    this.#journal.record(() => this.#countPod(pod, site, 1));
    this.#depart(pod, site);
  }

  /** Without a host, ends the pod's nomination. */
  nominate(pod: Pod, site: Site | undefined): void {
    const before = this.#nominations.get(pod);
    if (before === site) return;
    this.#surroundings.catalog.learn(pod);
    this.#moveNomination(pod, site);
    this.#journal.record(() => this.#moveNomination(pod, before));
  }

  #arrive(pod: Pod, site: Site): void {
    if (this.#nominations.size > 0) this.nominate(pod, undefined);
    this.#surroundings.catalog.learn(pod);
    this.#surroundings.bindings.tie(pod, site);
    this.#surroundings.devices.arrive(pod, site);
  }

  #depart(pod: Pod, site: Site): void {
    this.#surroundings.bindings.untie(pod);
    this.#surroundings.devices.ledger.leave(pod, site);
  }

  #moveNomination(pod: Pod, to: Site | undefined): void {
    const from = this.#nominations.get(pod);
    if (from) {
      from.nominees = from.nominees.filter((nominee) => nominee !== pod);
      this.relieved.push(from);
      this.#nominations.delete(pod);
    }
    if (to) {
      to.nominees = [...to.nominees, pod];
      this.#nominations.set(pod, to);
    }
  }

  #countSite(site: Site, change: 1 | -1): void {
    site.isInLayout = change > 0;
    this.#surroundings.census.countSite(site, change);
    for (const pod of site.pods) this.#index(pod, site, change);
    if (change > 0) this.relieved.push(site);
  }

  #countPod(pod: Pod, site: Site, change: 1 | -1): void {
    site.count(pod, change);
    if (site.isInLayout) this.#index(pod, site, change);
    if (change < 0) this.relieved.push(site);
  }

  #index(pod: Pod, site: Site, change: 1 | -1): void {
    const { terms, census, bindings, meter } = this.#surroundings;
    meter.count(5);
    census.countPod(pod, site, change);
    bindings.countPod(pod, change);
    if (pod.spec.podAntiAffinity.length > 0) terms.countHolder(pod, site, change);
  }
}
