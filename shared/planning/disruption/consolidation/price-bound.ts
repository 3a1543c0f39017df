import type { Pod } from '../../../model/pod.ts';
import { GIBIBYTE, GPU_RESOURCES, gpuCount, type Resources, sumResources } from '../../../model/quantity.ts';
import type { Host } from '../../../scheduling/types.ts';
import { podsToMove } from '../../demand/requests.ts';
import { hostsNamed } from '../../simulation/simulation.ts';
import type { Member } from '../../state/fleet.ts';
import type { DisruptionScope } from '../scope.ts';

/** Ways to weigh a core against a GiB. Each gives a true bound, as do GPUs alone, and the highest is taken. */
const CORE_SHARES = [0, 0.5, 0.8, 0.87, 0.93, 1];
const WEIGHED = ['cpu', 'memory', ...GPU_RESOURCES];

/** The least that any group asks for these resources, under one weighing. */
type Rate = (amounts: Resources) => number;

function freeOn({ spec: { allocatable }, requested }: Host): Resources {
  const free = (resource: string): number => Math.max(0, (allocatable[resource] ?? 0) - (requested[resource] ?? 0));
  return Object.fromEntries(WEIGHED.map((resource) => [resource, free(resource)]));
}

const fitsIn = (free: Resources, { spec: { requests } }: Pod): boolean =>
  WEIGHED.every((resource) => (requests[resource] ?? 0) <= (free[resource] ?? 0));

const needOf = (pods: readonly Pod[]): Resources => sumResources(pods.map(({ spec }) => spec.requests));

function rateOf(weigh: (amounts: Resources) => number, { pools }: DisruptionScope): Rate {
  let least = Number.POSITIVE_INFINITY;
  for (const { shape, hourlyPrice, backoff } of pools.flatMap(({ blocker, offerings }) => (blocker ? [] : offerings))) {
    const weight = shape && !backoff ? weigh(shape.allocatable) : 0;
    if (weight > 0 && hourlyPrice !== undefined) least = Math.min(least, hourlyPrice / weight);
  }
  return (amounts) => (weigh(amounts) > 0 ? weigh(amounts) * least : 0);
}

const weighing =
  (coreShare: number) =>
  ({ cpu = 0, memory = 0 }: Resources): number =>
    (cpu / 1000) * coreShare + (memory / GIBIBYTE) * (1 - coreShare);

/** Prices pods by sums alone. Simulating a replacement is dear, and this shows that most are not worth it. */
export class PriceBound {
  readonly #scope: DisruptionScope;
  readonly #rates: readonly Rate[];
  readonly #gpuRate: Rate;
  readonly #gaps: readonly { name: string; free: Resources }[];

  constructor(homes: readonly string[], scope: DisruptionScope) {
    this.#scope = scope;
    this.#rates = CORE_SHARES.map((share) => rateOf(weighing(share), scope));
    this.#gpuRate = rateOf(gpuCount, scope);
    this.#gaps = hostsNamed(homes, scope.simulation).map((host) => ({ name: host.spec.name, free: freeOn(host) }));
  }

  /** An hourly price below which no replacement of these nodes can come. */
  leastPrice(leaving: readonly Member[], usesRoom: boolean): number {
    const pods = leaving.flatMap((member) => podsToMove(member, this.#scope));
    const usable = (usesRoom ? this.#gaps : []).filter(
      ({ name, free }) => !leaving.some(({ node }) => node.name === name) && pods.some((pod) => fitsIn(free, pod)),
    );
    const [need, room] = [needOf(pods), sumResources(usable.map(({ free }) => free))];
    const lack = Object.fromEntries(
      WEIGHED.map((resource) => [resource, (need[resource] ?? 0) - (room[resource] ?? 0)]),
    );
    return Math.max(this.#gpuRate(lack), ...this.#rates.map((rate) => rate(lack)));
  }

  /** By what a node costs beyond its pods' worth, so a full one with idle memory or on a dear group counts too. */
  mostWastefulFirst(members: readonly Member[]): Member[] {
    const needs = members.map((member) => ({ member, need: needOf(podsToMove(member, this.#scope)) }));
    const all = sumResources(needs.map(({ need }) => need));
    const usual = this.#rates.reduce((best, rate) => (rate(all) > best(all) ? rate : best));
    const worthOf = (need: Resources): number => Math.max(usual(need), this.#gpuRate(need));
    // With nothing on offer every pod is priceless, and the emptiest nodes are the only hope.
    const isPriced = Number.isFinite(worthOf(all));
    const wasteOf = (member: Member, need: Resources): number =>
      isPriced ? (member.hourlyPrice ?? 0) - worthOf(need) : -(need.cpu ?? 0);
    return needs
      .map(({ member, need }) => ({ member, waste: wasteOf(member, need) }))
      .sort((a, b) => b.waste - a.waste)
      .map(({ member }) => member);
  }
}
