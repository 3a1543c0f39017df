// Finds devices for all of a pod's claims at once, with kube-scheduler's answer: the first complete choice wins.

import type { DeviceConstraint, DeviceOption, DeviceTraits } from '../../model/devices.ts';
import { sumOf } from '../../model/sum.ts';
import { tolerates } from '../rules/taints.ts';
import type { Wish } from './claims.ts';
import type { Offer, Stock } from './inventory.ts';
import type { Match, Selectors } from './selectors.ts';
import { fault, type Spend, TOO_MUCH_WORK, type Trouble, unjudged } from './trouble.ts';

const MOST_PER_CLAIM = 32;

const LATE_ALL = unjudged('asks for all devices in an alternative other than the first, which Davit cannot judge');

export interface Choice {
  readonly offer: Offer;
  readonly option: DeviceOption;
}

/** The devices of each claim, or what ended the search, or undefined if there is no such choice. */
export type Outcome = Choice[][] | Trouble | undefined;

export interface Supply {
  readonly stock: Stock;
  readonly selectors: Selectors;
  readonly spend: Spend;
  isTaken(offer: Offer): boolean;
}

/** As text that tells types apart. */
function attributeOf({ driver, attributes }: DeviceTraits, qualified: string): string | undefined {
  const short = qualified.startsWith(`${driver}/`) ? qualified.slice(driver.length + 1) : qualified;
  const name = [qualified, short].find((each) => Object.hasOwn(attributes, each));
  return name && JSON.stringify(attributes[name]);
}

const binds = ({ requests }: DeviceConstraint, { name }: DeviceOption): boolean =>
  requests.length === 0 || requests.some((each) => name === each || name.startsWith(`${each}/`));

export const isTolerated = ({ device }: Offer, { tolerations = [] }: Partial<DeviceOption>): boolean =>
  device.taints?.every((taint) => tolerates(tolerations, taint)) ?? true;

/** True once all claims have their devices. A trouble ends the search as well. */
type Progress = boolean | Trouble;

class Search {
  readonly chosen: Choice[][];
  readonly #wishes: readonly Wish[];
  readonly #supply: Supply;
  /** For each option, by the index of the offer. */
  readonly #matches = new Map<DeviceOption, Match[]>();
  /** Devices of one kind can stand in for each other, so going back never tries a second of them. */
  readonly #kinds: string[];
  /** By the index of the offer, the claims that have chosen it. */
  readonly #holders: number[][];

  constructor(wishes: readonly Wish[], supply: Supply) {
    const { stock, selectors, spend, isTaken } = supply;
    this.#wishes = wishes;
    this.#supply = supply;
    this.chosen = wishes.map(() => []);
    this.#holders = stock.offers.map(() => []);
    this.#kinds = stock.offers.map((offer) => String(Number(isTaken(offer))));
    for (const { requests, constraints } of new Set(wishes)) {
      for (const option of requests.flat()) {
        if (!spend(6 * stock.offers.length)) return;
        const matches = stock.offers.map(({ device }) => selectors.match(option.selectors, device, spend));
        this.#matches.set(option, matches);
        this.#tellApart((offer, at) => (matches[at] === true ? isTolerated(offer, option) : matches[at] && 'trouble'));
      }
      for (const { attribute } of constraints) this.#tellApart(({ device }) => attributeOf(device, attribute));
    }
  }

  #tellApart(by: (offer: Offer, at: number) => unknown): void {
    for (const [at, offer] of this.#supply.stock.offers.entries()) this.#kinds[at] += `,${by(offer, at)}`;
  }

  /** A device that suits a request, and whose use hangs on something that Davit does not know. */
  unjudgedMatch(): Trouble | undefined {
    const suits = (at: number): boolean => this.#matches.values().some((matches) => matches[at] === true);
    const device = this.#supply.stock.offers.find((offer, at) => offer.device.unjudged && suits(at))?.device;
    return (
      device && unjudged(`could use devices of ${device.driver} that have ${device.unjudged}, which Davit cannot judge`)
    );
  }

  /** The scheduler works out what `All` means before it searches, and gives up if it cannot. */
  prepare(): Trouble | undefined {
    const { incomplete, invalid } = this.#supply.stock;
    for (const { requests } of this.#wishes) {
      for (const option of requests.flat().filter(({ count }) => count === 'All')) {
        if (incomplete ?? invalid)
          return fault(`asks for all devices while pool ${incomplete ?? invalid} is not whole`);
        const trouble = this.#matches.get(option)?.find((match) => typeof match === 'object');
        if (trouble) return trouble;
      }
      const least = sumOf(requests, (options) => Math.min(...options.map((each) => this.#countOf(each))));
      if (least > MOST_PER_CLAIM) return fault(`asks for ${least} devices in one claim, which holds ${MOST_PER_CLAIM}`);
    }
    return undefined;
  }

  /** Serves this request and all after it. */
  serve(claim: number, request: number): Progress {
    const options = this.#wishes[claim]?.requests[request];
    if (!options) return claim >= this.#wishes.length || this.serve(claim + 1, 0);
    const next = (): Progress => this.serve(claim, request + 1);
    for (const option of options) {
      const count = this.#countOf(option);
      if (count === 0 || count + (this.chosen[claim]?.length ?? 0) > MOST_PER_CLAIM) continue;
      // The scheduler forgets which alternative it is at after the first device, so its answer follows no rule.
      if (option.count === 'All' && option !== options[0]) return LATE_ALL;
      const progress =
        option.count === 'All' ? this.#takeAll(claim, option, 0, next) : this.#take(claim, option, count, 0, next);
      if (progress) return progress;
    }
    return false;
  }

  #countOf(option: DeviceOption): number {
    return option.count === 'All'
      ? (this.#matches.get(option) ?? []).filter((match) => match === true).length
      : option.count;
  }

  /** Takes `count` more devices, from the offer at `from` onwards. */
  #take(claim: number, option: DeviceOption, count: number, from: number, next: () => Progress): Progress {
    if (count === 0) return next();
    const { stock, spend } = this.#supply;
    if (stock.invalid) return fault(`cannot have devices while pool ${stock.invalid} lists one twice`);
    const tried = new Set<string>();
    for (let at = from; at < stock.offers.length; at++) {
      if (!spend(1)) return TOO_MUCH_WORK;
      const match = this.#isFree(claim, option, at) && this.#matches.get(option)?.[at];
      if (typeof match === 'object') return match;
      const kind = match && this.#isUsable(option, at) && `${this.#kinds[at]} ${this.#holders[at]}`;
      if (!kind || tried.has(kind)) continue;
      tried.add(kind);
      const rest = (): Progress => this.#take(claim, option, count - 1, at + 1, next);
      const progress = this.#agrees(claim, option, at) && this.#holding(claim, option, at, rest);
      if (progress) return progress;
    }
    return false;
  }

  #takeAll(claim: number, option: DeviceOption, from: number, next: () => Progress): Progress {
    const at = this.#matches.get(option)?.indexOf(true, from) ?? -1;
    if (at < 0) return next();
    if (!this.#supply.spend(1)) return TOO_MUCH_WORK;
    if (!this.#isFree(claim, option, at) || !this.#isUsable(option, at)) return false;
    if (!this.#agrees(claim, option, at))
      return fault('asks for all devices, and they break a constraint of its claim');
    return this.#holding(claim, option, at, () => this.#takeAll(claim, option, at + 1, next));
  }

  /** Admin access minds no other claim. */
  #isFree(claim: number, { adminAccess }: DeviceOption, at: number): boolean {
    const holders = this.#holders[at] ?? [];
    return adminAccess ? !holders.includes(claim) : holders.length === 0 && !this.#supply.isTaken(this.#offerAt(at));
  }

  #isUsable(option: DeviceOption, at: number): boolean {
    const offer = this.#offerAt(at);
    return !offer.device.unjudged && isTolerated(offer, option);
  }

  #agrees(claim: number, option: DeviceOption, at: number): boolean {
    return (this.#wishes[claim]?.constraints ?? []).every((constraint) => {
      if (!binds(constraint, option)) return true;
      this.#supply.spend(4);
      const value = attributeOf(this.#offerAt(at).device, constraint.attribute);
      const first = this.chosen[claim]?.find((choice) => binds(constraint, choice.option));
      return value !== undefined && (!first || attributeOf(first.offer.device, constraint.attribute) === value);
    });
  }

  #holding(claim: number, option: DeviceOption, at: number, rest: () => Progress): Progress {
    this.chosen[claim]?.push({ offer: this.#offerAt(at), option });
    this.#holders[at]?.push(claim);
    const progress = rest();
    if (progress) return progress;
    this.chosen[claim]?.pop();
    this.#holders[at]?.pop();
    return false;
  }

  #offerAt(at: number): Offer {
    return this.#supply.stock.offers[at] as Offer;
  }
}

/** The search goes one level deeper for each device, and a pod may name any number of claims. */
const MOST_CLAIMS = 32;

export function allocate(wishes: readonly Wish[], supply: Supply): Outcome {
  if (wishes.length > MOST_CLAIMS) return TOO_MUCH_WORK;
  const search = new Search(wishes, supply);
  if (!supply.spend(100)) return TOO_MUCH_WORK;
  const progress = search.prepare() ?? search.serve(0, 0);
  return progress === true ? search.chosen : progress || search.unjudgedMatch();
}
