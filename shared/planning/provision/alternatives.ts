// A pool's launch names several offerings, so that the cloud can pass over those that it has none of.

import { isDeepStrictEqual } from 'node:util';
import { gpusOf } from '../../model/node.ts';
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../model/well-known.ts';
import type { Host, PodClass, Rule } from '../../scheduling/types.ts';
import type { Assignment } from './draft.ts';
import type { Limit } from './limits.ts';
import type { Spending } from './packing/spending.ts';
import type { Offering } from './pools.ts';
import type { ProvisionScope, Purchase } from './sources.ts';

const MOST_OFFERINGS = 20;
const MOST_PROBES = 100;
/** How many times the first offering's price another may cost. */
export const DEAREST = 1.5;

/** Rules that go by where other pods are. */
const NEIGHBOUR_RULES: readonly Rule[] = ['TopologySpread', 'PodAffinity', 'PodAntiAffinity', 'VolumeConflict'];

const topologyKeysOf = ({ sample: { spec } }: PodClass): string[] =>
  [...spec.spread, ...spec.podAffinity, ...spec.podAntiAffinity].map(({ topologyKey }) => topologyKey);

/** The most of each resource that the pods of any one of the hosts ask for. */
function largestLoad(placed: readonly Assignment[]): [string, number][] {
  const most = new Map<string, number>();
  for (const onHost of Map.groupBy(placed, ({ host }) => host).values()) {
    const load = new Map([['pods', onHost.length]]);
    for (const { podSet } of onHost)
      for (const [name, amount] of Object.entries(podSet.podClass.sample.spec.requests))
        load.set(name, (load.get(name) ?? 0) + amount);
    for (const [name, amount] of load) most.set(name, Math.max(most.get(name) ?? 0, amount));
  }
  return [...most];
}

/** Finds other offerings for the hosts that the plan buys. Each launch keeps room in the limits for its largest. */
export class Alternatives {
  readonly #scope: ProvisionScope;
  readonly #spending: Spending;
  readonly #placed: ReadonlyMap<unknown, Assignment[]>;
  /** A new node must be in the domains that the plan took it to be in. */
  readonly #domainKeys: readonly string[];

  constructor(spending: Spending, scope: ProvisionScope) {
    const { assignments, sourceOf } = scope.draft;
    this.#scope = scope;
    this.#spending = spending;
    this.#placed = Map.groupBy(assignments.values(), ({ host }) => sourceOf.get(host));
    const classes = new Set(assignments.values().map(({ podSet }) => podSet.podClass));
    this.#domainKeys = [...new Set([...classes].flatMap(topologyKeysOf))].filter((key) => key !== HOSTNAME_LABEL);
  }

  /** The source's own offering, and then others that would each hold the pods of any of its hosts. */
  to(first: Purchase, hosts: number): Offering[] {
    const { sources, draft } = this.#scope;
    const placed = this.#placed.get(first) ?? [];
    const classes = [...new Set(placed.map(({ podSet }) => podSet.podClass))];
    const isClaimed = classes.some(({ devices }) => devices);
    const isServed = (name: string): boolean =>
      !first.shape.allocatable[name] && classes.some(({ devices }) => devices?.served.includes(name));
    const load = largestLoad(placed).filter(([name]) => !isServed(name));
    const found = new Map([[first.offering.key, first.offering]]);
    this.#spending.spend(first.uses, -hosts);
    let probes = 0;
    for (const other of sources.of(first.pool)) {
      if (
        found.size >= MOST_OFFERINGS ||
        probes >= MOST_PROBES ||
        (other.price ?? 0) > (first.price ?? Number.NaN) * DEAREST
      )
        break;
      const mayDo =
        other.offering.id?.capacityType === first.offering.id?.capacityType &&
        // A node whose image has no driver for its GPUs never counts as Ready.
        (gpusOf(first.shape) > 0 || gpusOf(other.shape) === 0) &&
        load.every(([name, amount]) => amount <= (other.shape.allocatable[name] ?? 0)) &&
        (!isClaimed || isDeepStrictEqual(other.shape.devices, first.shape.devices)) &&
        !found.has(other.offering.key) &&
        !other.offering.backoff &&
        this.#domainKeys.every((key) => other.shape.labels[key] === first.shape.labels[key]) &&
        this.#spending.affords(other.uses) >= hosts;
      if (!mayDo) continue;
      probes++;
      draft.probe(other, (host) => {
        if (this.#holds(host, load, classes, first)) found.set(other.offering.key, other.offering);
      });
    }
    this.#reserve([first, ...found.values()], hosts);
    return [...found.values()];
  }

  #holds(host: Host, load: readonly [string, number][], classes: readonly PodClass[], first: Purchase): boolean {
    const { layout } = this.#scope.draft;
    const { allocatable, labels } = host.spec;
    // The pods lie on the first offering's hosts meanwhile, where they would be in their own way.
    const isBeside = labels[ZONE_LABEL] === first.shape.labels[ZONE_LABEL];
    const fits = (podClass: PodClass): boolean =>
      !layout.check(podClass, host) ||
      (isBeside && layout.checkAll(podClass, host).every(({ rule }) => NEIGHBOUR_RULES.includes(rule)));
    return (
      load.every(([name, amount]) => amount + (host.requested[name] ?? 0) <= (allocatable[name] ?? 0)) &&
      classes.every(fits)
    );
  }

  #reserve(offerings: readonly Pick<Offering, 'uses'>[], hosts: number): void {
    const most = new Map<Limit, number>();
    for (const { limit, amount } of offerings.flatMap(({ uses }) => uses))
      most.set(limit, Math.max(most.get(limit) ?? 0, amount));
    this.#spending.spend(
      Array.from(most, ([limit, amount]) => ({ limit, amount })),
      hosts,
    );
  }
}
