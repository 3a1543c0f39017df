import { solve } from 'yalps';
import type { NodeShape } from '../../../shared/model/node.ts';
import { PLAIN_SPEC } from '../../../shared/model/pod.ts';
import { type Resources, sumResources } from '../../../shared/model/quantity.ts';
import { HOUR, type Millis } from '../../../shared/model/time.ts';
import { untoleratedTaint } from '../../../shared/scheduling/rules/taints.ts';
import { type Model, modelsOf } from '../../../shared/simulation/cloud/models.ts';
import type { App } from '../../../shared/simulation/cluster/apps.ts';
import type { Scenario, Workload } from './scenario.ts';

/** Of a shape of pod on an offering. */
const MOST_CHOICES = 4000;
const MOST_PIVOTS = 100_000;

type Offer = Model & { readonly id: number; readonly room: Resources };

interface Demand {
  readonly requests: Resources;
  readonly offers: readonly Offer[];
  readonly hours: number;
}

const selects = ({ nodeSelector = {} }: App, { labels }: NodeShape): boolean =>
  Object.entries(nodeSelector).every(([key, value]) => labels[key] === value);

const scaled = (amounts: Resources, factorOf: (resource: string) => number): Resources =>
  Object.fromEntries(Object.entries(amounts).map(([resource, amount]) => [resource, amount * factorOf(resource)]));

/** What a node has left beside its DaemonSets. */
function roomOn(node: NodeShape, daemonSets: readonly App[]): Resources {
  const landed = daemonSets.filter((app) => selects(app, node));
  return sumResources([node.allocatable, ...landed.map(({ requests }) => scaled(requests, () => -1))]);
}

/** Gives the offerings whose empty node would take a pod of the app. Apps that are alike get the very same list. */
export function offersThatTake({ groups, daemonSets }: Omit<Scenario, 'workloads'>): (app: App) => Offer[] {
  const offers = groups
    .filter(({ maxSize }) => maxSize !== 0)
    .flatMap(modelsOf)
    .map((model, id) => ({ ...model, id, room: roomOn(model.template, daemonSets) }));
  const known = new Map<string, Offer[]>();
  return (app) => {
    const key = JSON.stringify([app.requests, app.nodeSelector, app.tolerations]);
    const spec = { ...PLAIN_SPEC, tolerations: app.tolerations ?? [] };
    const takes = ({ template, room }: Offer): boolean =>
      selects(app, template) &&
      !untoleratedTaint(spec, template.taints) &&
      Object.entries(app.requests).every(([resource, amount]) => amount <= (room[resource] ?? 0));
    const found = known.get(key) ?? offers.filter(takes);
    known.set(key, found);
    return found;
  };
}

/**
 * Of hundreds of offerings few matter. One is not needed beside another that takes all its pods and gives at least as
 * much of each resource for the money, as a fraction of that one can stand in for it.
 */
function worthBuying(demands: readonly Demand[], resources: readonly string[]): Offer[] {
  const takers = [...new Set(demands.map(({ offers }) => offers))].map((offers) => new Set(offers));
  const standsIn = (one: Offer, other: Offer): boolean =>
    resources.every((name) => (one.room[name] ?? 0) * other.hourlyPrice >= (other.room[name] ?? 0) * one.hourlyPrice) &&
    takers.every((offers) => offers.has(one) || !offers.has(other));
  let kept: Offer[] = [];
  for (const offer of new Set(takers.flatMap((offers) => [...offers]))) {
    if (!kept.some((each) => standsIn(each, offer))) kept = [...kept.filter((each) => !standsIn(offer, each)), offer];
  }
  return kept;
}

/** How many hours of its pods a workload asks for before `end`. */
function podHours({ app, changes }: Workload, end: Millis): number {
  const steps = [{ at: 0, replicas: app.replicas }, ...changes.filter(({ at }) => at < end)];
  const times = steps.map((step, index) =>
    'jobs' in step
      ? step.jobs * Math.min(app.runsFor ?? 0, end - step.at)
      : step.replicas * ((steps[index + 1]?.at ?? end) - step.at),
  );
  return times.reduce((sum, time) => sum + time, 0) / HOUR;
}

/** Joins like pods. If they are too many for the solver, requests are rounded down, which only lowers the bound. */
function joined(demands: readonly Demand[], bits = 24): Demand[] {
  const roundDown = (amount: number): number => {
    const step = 2 ** Math.max(0, Math.floor(Math.log2(amount)) - bits);
    return amount - (amount % step);
  };
  const shapes = new Map<string, Demand>();
  for (const { requests: exact, offers, hours } of demands) {
    const requests = Object.fromEntries(Object.entries(exact).map(([name, amount]) => [name, roundDown(amount)]));
    const key = JSON.stringify([requests, offers.map(({ id }) => id)]);
    shapes.set(key, { requests, offers, hours: hours + (shapes.get(key)?.hours ?? 0) });
  }
  const all = [...shapes.values()];
  const choices = all.reduce((sum, { offers }) => sum + offers.length, 0);
  return choices > MOST_CHOICES && bits > 0 ? joined(all, Math.min(bits - 1, 6)) : all;
}

/**
 * What serving every request would cost if nodes came in fractions, at once and without limit, and each pod ran
 * on any offering that has a node for it. Pods that have none are left out.
 */
export function lowerBound(scenario: Scenario, duration: Millis): number {
  const offersFor = offersThatTake(scenario);
  const all = scenario.workloads
    .map((each) => ({ requests: each.app.requests, offers: offersFor(each.app), hours: podHours(each, duration) }))
    .filter(({ offers }) => offers.length > 0);
  const resources = [...new Set(all.flatMap(({ requests }) => Object.keys(requests)))];
  const useful = worthBuying(all, resources);
  const demands = joined(all.map((each) => ({ ...each, offers: useful.filter((one) => each.offers.includes(one)) })));
  const rowsOf = ({ id }: Offer, shareOf: (resource: string) => number): [string, number][] =>
    resources.map((resource) => [`${resource} of ${id}`, shareOf(resource)]);
  // Counted in nodes: bytes and GPUs lie ten orders of magnitude apart, which the solver's tolerance would not bear.
  const nodeHours = useful.map((offer) => [...rowsOf(offer, () => 1), ['price', offer.hourlyPrice] as const]);
  const podsOnOffers = demands.flatMap(({ requests, offers }, index) =>
    offers.map((offer) => [
      ...rowsOf(offer, (resource) => -(requests[resource] ?? 0) / (offer.room[resource] || 1)),
      [`demand ${index}`, 1] as const,
    ]),
  );
  const needs = [
    ...useful.flatMap((offer) => rowsOf(offer, () => 0)),
    ...demands.map(({ hours }, index) => [`demand ${index}`, hours] as const),
  ];
  const model = {
    direction: 'minimize',
    objective: 'price',
    constraints: needs.map(([row, min]) => [row, { min }] as const),
    variables: [...nodeHours, ...podsOnOffers].entries(),
  } as const;
  const { status, result } = solve(model, { maxPivots: MOST_PIVOTS });
  if (status !== 'optimal') throw new Error(`The lower bound could not be worked out: ${status}.`);
  return Math.abs(result);
}
