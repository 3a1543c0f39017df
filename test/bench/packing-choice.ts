// Whether more choice makes a plan dearer. Each pool here holds all the offerings of those that it is held against.
import { offeringKey } from '../../shared/model/offering.ts';
import { Random } from '../../shared/simulation/random.ts';
import { pods, repeat } from '../support/documents.ts';
import { planOf } from '../support/planning.ts';
import { pool } from '../support/pools.ts';
import { figure } from './measure.ts';
import { agents, instanceTypes, jobs, offeringsOf, podsLeftBy } from './packing-supply.ts';

/** Many small and a few large, from 50m to 4 cores, with 0.7 to 11 GiB for each core. */
export function skewed(shapes, mostReplicas, seed) {
  const random = new Random(seed);
  return repeat(shapes, (i) => {
    const cpu = Math.round(50 * 80 ** random.fraction());
    const memory = Math.round(cpu * 0.7 * 16 ** random.fraction());
    return pods(random.between(1, mostReplicas), `app${i}`, { cpu: `${cpu}m`, memory: `${memory}Mi` });
  });
}

/** What a plan costs, and the offerings that it buys, those that it spends most on first. */
function purchase(offerings, waiting) {
  const plan = planOf([pool('any', offerings), waiting, agents], { 'max-nodes-per-scaleup': 0 });
  const byKey = new Map(offerings.map((each) => [offeringKey(each), each]));
  const spent = new Map();
  for (const { count, offerings: named } of plan.launch) {
    const first = byKey.get(offeringKey(named[0]));
    spent.set(first, (spent.get(first) ?? 0) + count * first.hourlyPrice);
  }
  const cost = podsLeftBy(plan) > 0 ? Number.POSITIVE_INFINITY : spent.values().reduce((sum, each) => sum + each, 0);
  return { cost, bought: [...spent.keys()].sort((a, b) => spent.get(b) - spent.get(a)) };
}

/**
 * The most that a plan costs, as a multiple of one with fewer offerings. The pools are ever larger, and each is also
 * held against the six of its own offerings that its plan spends most on.
 */
export function dearestRatio(pools, waiting) {
  let [cheapest, worst] = [Number.POSITIVE_INFINITY, 0];
  for (const offerings of pools) {
    const { cost, bought } = purchase(offerings, waiting);
    cheapest = Math.min(cheapest, purchase(bought.slice(0, 6), waiting).cost);
    worst = Math.max(worst, cost / cheapest);
    cheapest = Math.min(cheapest, cost);
  }
  return worst;
}

/** 40, 200 and 800 types, and then 4,800 offerings. */
export const poolsFrom = (seed) => [
  ...[4, 20, 80].map((families) => instanceTypes(families, seed)),
  offeringsOf(instanceTypes(80, seed), seed),
];

const WORKLOADS = {
  '20 Jobs': () => jobs(20),
  '200 Jobs': () => jobs(200),
  '5,000 Jobs': () => jobs(5000),
  '20 pods of skewed sizes': () => skewed(20, 1, 1),
  '200 pods of skewed sizes': () => skewed(200, 1, 2),
  '2,000 pods of skewed sizes': () => skewed(2000, 1, 3),
  '5 apps of up to 60 replicas': () => skewed(5, 60, 4),
  '50 apps of up to 60 replicas': () => skewed(50, 60, 5),
};

export const choice = () =>
  Object.entries(WORKLOADS).map(([name, build], seed) =>
    figure(name, 100 * (dearestRatio(poolsFrom(seed), build()) - 1), '%', 1),
  );
