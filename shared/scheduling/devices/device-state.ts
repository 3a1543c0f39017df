import { type DeviceOption, NO_DEVICES } from '../../model/devices.ts';
import type { Pod } from '../../model/pod.ts';
import type { Workloads } from '../../model/snapshot.ts';
import type { Journal } from '../journal.ts';
import type { LabelsRead } from '../labels-read.ts';
import { obtain } from '../maps.ts';
import type { Meter } from '../meter.ts';
import type { Site } from '../site.ts';
import { allocate, isTolerated, type Outcome } from './allocator.ts';
import { type Claimed, Claims, type Demand } from './claims.ts';
import { Inventory } from './inventory.ts';
import { allocationOf, Ledger } from './ledger.ts';
import { Selectors } from './selectors.ts';
import { type Spend, TOO_MUCH_WORK, type Trouble } from './trouble.ts';

/** For one pod on one host. A usual claim takes a few hundred. */
const MOST_STEPS = 200_000;

/** For looking over all nodes, which is no part of any task and so has no other limit. */
const SURVEY_STEPS = 5_000_000;

export const isTrouble = (outcome: Outcome): outcome is Trouble => outcome !== undefined && !Array.isArray(outcome);

const keyOf = (claims: readonly Claimed[]): string => claims.map(({ wish, resource }) => wish.key + resource).join();

/** The devices of a layout: what there is, what is taken, and what a pod would get. */
export class DeviceState {
  readonly claims: Claims;
  readonly inventory: Inventory;
  readonly ledger: Ledger;
  readonly #meter: Meter;
  readonly #selectors = new Selectors();
  readonly #sites = new Map<string, Site>();
  /** Claims that were too much work on one host are tried on no other. */
  readonly #givenUp = new Set<string>();
  readonly #surveys = new Map<string, [Site, Trouble][]>();
  #surveySteps = SURVEY_STEPS;
  readonly #onSurvey = (steps: number): void => {
    this.#surveySteps -= steps;
  };

  constructor(workloads: Workloads, pendingPods: readonly Pod[], journal: Journal, meter: Meter) {
    const { devices = NO_DEVICES, boundPods, undecodable } = workloads;
    this.claims = new Claims(devices, devices.claims.length > 0 ? [...boundPods, ...pendingPods] : [], undecodable);
    this.inventory = new Inventory(devices);
    this.ledger = new Ledger(this.claims, journal);
    this.#meter = meter;
  }

  /** Whether the host has the resource, if at all, as devices of a class. */
  serves({ spec }: Site, resource: string): boolean {
    return this.claims.serving.has(resource) && !spec.allocatable[resource];
  }

  /** Those of the claims that would need devices of this host. */
  openAt({ claims }: Demand, site: Site): Claimed[] {
    return claims.filter((claim) => (claim.resource ? this.serves(site, claim.resource) : !this.ledger.entryOf(claim)));
  }

  allocate(open: readonly Claimed[], site: Site, onSpent?: (steps: number) => void): Outcome {
    if (open.length === 0) return [];
    if (this.#givenUp.size > 0 && this.#givenUp.has(keyOf(open))) return TOO_MUCH_WORK;
    const outcome = this.#metered(onSpent, (spend) =>
      allocate(
        open.map(({ wish }) => wish),
        {
          stock: this.inventory.stockOf(site.spec),
          selectors: this.#selectors,
          spend,
          isTaken: ({ id }) => this.ledger.isTaken(id),
        },
      ),
    );
    if (outcome === TOO_MUCH_WORK) this.#givenUp.add(keyOf(open));
    return outcome;
  }

  /** How many of the host's devices suit an option, and how many of those it could have now. */
  count(
    option: Pick<DeviceOption, 'selectors'> & Partial<DeviceOption>,
    site: Site,
  ): Record<'suitable' | 'free', number> {
    const suitable = this.#metered(undefined, (spend) =>
      this.inventory
        .stockOf(site.spec)
        .offers.filter(({ device }) => this.#selectors.match(option.selectors, device, spend) === true),
    );
    const free = suitable.filter(
      (offer) => (option.adminAccess || !this.ledger.isTaken(offer.id)) && isTolerated(offer, option),
    );
    return { suitable: suitable.length, free: free.length };
  }

  /** The nodes on which a search for these claims ended without an answer, when first asked. */
  troublesOf({ claims }: Demand): readonly [Site, Trouble][] {
    return obtain(this.#surveys, keyOf(claims), () => {
      const found: [Site, Trouble][] = [];
      for (const site of this.#sites.values()) {
        if (this.#surveySteps < 0) break;
        const open = claims.filter(({ resource }) => !resource || this.serves(site, resource));
        const outcome = this.allocate(open, site, this.#onSurvey);
        if (isTrouble(outcome)) found.push([site, outcome]);
      }
      return found;
    });
  }

  /** A selector that Davit cannot evaluate on any device, such as one with a function of a later Kubernetes. */
  unevaluableIn({ claims }: Demand): Trouble | undefined {
    const expressions = claims.flatMap(({ wish }) => wish.requests.flat()).flatMap(({ selectors }) => selectors);
    if (this.#surveySteps < 0) return undefined;
    return this.#metered(this.#onSurvey, (spend) => this.#selectors.unevaluable(expressions, spend));
  }

  hasGivenUp({ claims }: Demand): boolean {
    return this.#givenUp.has(keyOf(claims));
  }

  noteLabels({ claims }: Demand, read: LabelsRead): void {
    for (const { nodeSelector } of this.inventory.shared) read.addTerms(nodeSelector);
    for (const claim of claims) read.addTerms(this.ledger.entryOf(claim)?.allocation.nodeSelector);
  }

  meet(site: Site): void {
    if (this.inventory.mayReachSlices(site.spec) && !this.#sites.has(site.spec.name))
      this.#sites.set(site.spec.name, site);
  }

  /** On its own node a pod has what the cluster gave it. Elsewhere it gets what the scheduler would choose. */
  arrive(pod: Pod, site: Site): void {
    const held = this.claims.allocatedTo(pod);
    if (held.length > 0 && pod.nodeName === site.spec.name) {
      this.ledger.enter(pod, site, held);
      return;
    }
    const demand = this.claims.demandOf(pod);
    if (!demand) return;
    const open = this.openAt(demand, site);
    const outcome = this.allocate(open, site);
    const chosen = Array.isArray(outcome) ? outcome : [];
    const uses = demand.claims.map((claim) => {
      const choices = chosen[open.indexOf(claim)];
      return { id: claim.id, allocation: choices && allocationOf(choices, site) };
    });
    this.ledger.enter(pod, site, uses);
  }

  /** The steps are counted and not spent, as a placement must not be stopped halfway. The next check stops the task. */
  #metered<Result>(onSpent: ((steps: number) => void) | undefined, task: (spend: Spend) => Result): Result {
    let spent = 0;
    const result = task((steps) => {
      spent += steps;
      return spent <= MOST_STEPS;
    });
    this.#meter.count(spent);
    onSpent?.(spent);
    return result;
  }
}
