import type { NodeShape } from '../../../model/node.ts';
import type { Pod } from '../../../model/pod.ts';
import { GIBIBYTE, GPU_RESOURCES, gpuCount, type Resources, sumResources } from '../../../model/quantity.ts';
import { sumOf } from '../../../model/sum.ts';
import { obtain } from '../../../scheduling/maps.ts';
import type { Host } from '../../../scheduling/types.ts';
import { podsToMove } from '../../demand/requests.ts';
import { hostsNamed } from '../../simulation/simulation.ts';
import type { Member } from '../../state/fleet.ts';
import type { DisruptionScope } from '../scope.ts';

type Weigh = (amounts: Resources) => number;

const byCoreShare =
  (coreShare: number): Weigh =>
  ({ cpu = 0, memory = 0 }) =>
    (cpu / 1000) * coreShare + (memory / GIBIBYTE) * (1 - coreShare);

/** Ways to weigh a core against a GiB. Each gives a true bound, as do GPUs alone, and the highest is taken. */
const CORE_SHARES = [0, 0.5, 0.8, 0.87, 0.93, 1];
const WEIGHINGS: readonly Weigh[] = [...CORE_SHARES.map(byCoreShare), gpuCount];
const WEIGHED = ['cpu', 'memory', ...GPU_RESOURCES];
const ROUNDING = 1e-6;

/** An offering, with what it asks for a unit of weight under each weighing. */
export interface Rated {
  readonly shape: NodeShape;
  readonly price: number;
  readonly rates: readonly number[];
}

interface Gap {
  readonly name: string;
  readonly free: Resources;
}

/** What could be bought for pods of one size. */
interface Options {
  readonly requests: Resources;
  readonly offerings: readonly Rated[];
}

function freeOn({ spec: { allocatable }, requested }: Host): Resources {
  const free = (resource: string): number => Math.max(0, (allocatable[resource] ?? 0) - (requested[resource] ?? 0));
  return Object.fromEntries(WEIGHED.map((resource) => [resource, free(resource)]));
}

export const fitsIn = (free: Resources, requests: Resources): boolean =>
  WEIGHED.every((resource) => !requests[resource] || requests[resource] <= (free[resource] ?? 0));

/** Of the resource that they take the most of. */
export const shareOf = (allocatable: Resources, requests: Resources): number =>
  Math.max(...WEIGHED.map((resource) => (requests[resource] ?? 0) / (allocatable[resource] ?? 0) || 0));

const finite = (price = 0): number => (Number.isFinite(price) ? price : 0);

/** Cheapest first, without those that are no larger than a cheaper one. That leaves few of a pool's thousands. */
function ratedOfferings({ pools }: DisruptionScope): Rated[] {
  const priced = pools
    .flatMap(({ blocker, offerings }) => (blocker ? [] : offerings))
    .flatMap(({ shape, hourlyPrice: price, backoff }) =>
      shape && !backoff && price !== undefined ? { shape, price } : [],
    );
  const rated: Rated[] = [];
  for (const { shape, price } of priced.sort((a, b) => a.price - b.price)) {
    const { allocatable } = shape;
    if (rated.findLast((cheaper) => fitsIn(cheaper.shape.allocatable, allocatable))) continue;
    const rateOf = (weight: number): number => (weight > 0 ? price / weight : Number.POSITIVE_INFINITY);
    rated.push({ shape, price, rates: WEIGHINGS.map((weigh) => rateOf(weigh(allocatable))) });
  }
  return rated;
}

/** Of the offerings that hold such a pod, those with a lower rate in some weighing than any cheaper one has. */
function bestFor(requests: Resources, offerings: readonly Rated[]): Rated[] {
  let least = WEIGHINGS.map(() => Number.POSITIVE_INFINITY);
  return offerings.filter(({ shape, rates }) => {
    if (rates.every((rate, at) => rate >= (least[at] ?? 0)) || !fitsIn(shape.allocatable, requests)) return false;
    least = least.map((rate, at) => Math.min(rate, rates[at] ?? rate));
    return true;
  });
}

/** Prices pods by sums alone. Simulating a replacement is dear, and this shows that most are not worth it. */
export class PriceBound {
  readonly offerings: readonly Rated[];
  readonly #scope: DisruptionScope;
  readonly #gaps: readonly Gap[];
  readonly #bySize = new Map<string, Options>();
  readonly #byNode = new Map<Member, Options[]>();

  constructor(homes: readonly string[], scope: DisruptionScope) {
    this.#scope = scope;
    this.offerings = ratedOfferings(scope);
    this.#gaps = hostsNamed(homes, scope.simulation).map((host) => ({ name: host.spec.name, free: freeOn(host) }));
  }

  /** An hourly price below which no replacement of these nodes can come, if no new node may cost more than `budget`. */
  leastPrice(leaving: readonly Member[], usesRoom: boolean, budget: number): number {
    return Math.max(...this.#prices(leaving, usesRoom, budget));
  }

  /** By what a node costs beyond its pods' worth, so a full one with idle memory or on a dear group counts too. */
  mostWastefulFirst(members: readonly Member[]): Member[] {
    const priced = members.map((member) => ({
      member,
      prices: this.#prices([member], false, Number.POSITIVE_INFINITY),
    }));
    const totals = CORE_SHARES.map((_, at) => sumOf(priced, ({ prices }) => finite(prices[at])));
    const usual = totals.indexOf(Math.max(...totals));
    const wasteOf = (member: Member, prices: readonly number[]): number => {
      const worth = Math.max(prices[usual] ?? 0, prices.at(-1) ?? 0);
      // Pods that no offering holds are priceless, and of their nodes the emptiest are the only hope.
      if (Number.isFinite(worth)) return (member.hourlyPrice ?? 0) - worth;
      return -(sumResources(this.#optionsOn(member).map(({ requests }) => requests)).cpu ?? 0);
    };
    return priced
      .map(({ member, prices }) => ({ member, waste: wasteOf(member, prices) }))
      .sort((a, b) => b.waste - a.waste)
      .map(({ member }) => member);
  }

  /** One for each weighing. A pod pays the lowest rate of the offerings that hold it, and free room goes to the dearest pods. */
  #prices(leaving: readonly Member[], usesRoom: boolean, budget: number): number[] {
    const alike = Map.groupBy(
      leaving.flatMap((member) => this.#optionsOn(member)),
      (options) => options,
    );
    const wanted = [...alike.keys()];
    const usable = (usesRoom ? this.#gaps : []).filter(
      ({ name, free }) =>
        !leaving.some(({ node }) => node.name === name) && wanted.some(({ requests }) => fitsIn(free, requests)),
    );
    const room = sumResources(usable.map(({ free }) => free));
    const sizes = Array.from(alike, ([{ requests, offerings }, { length }]) => ({
      requests,
      count: length,
      offerings: offerings.filter(({ price }) => price <= budget),
      hasRoom: usable.some(({ free }) => fitsIn(free, requests)),
    }));
    return WEIGHINGS.map((weigh, at) => {
      const rated = sizes.map(({ requests, count, offerings, hasRoom }) => ({
        weight: count * weigh(requests),
        rate: Math.min(...offerings.map(({ rates }) => rates[at] ?? 0)),
        hasRoom,
      }));
      let [price, free] = [0, weigh(room)];
      for (const { weight, rate, hasRoom } of rated.sort((a, b) => b.rate - a.rate || 0)) {
        const inRoom = hasRoom ? Math.min(weight, free) : 0;
        free -= inRoom;
        if (weight - inRoom > ROUNDING) price += (weight - inRoom) * rate;
      }
      return price;
    });
  }

  #optionsOn(member: Member): Options[] {
    const optionsFor = ({ spec: { requests } }: Pod): Options =>
      obtain(this.#bySize, WEIGHED.map((resource) => requests[resource]).join(), () => ({
        requests,
        offerings: bestFor(requests, this.offerings),
      }));
    return obtain(this.#byNode, member, () => podsToMove(member, this.#scope).map(optionsFor));
  }
}
