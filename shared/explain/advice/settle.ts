import type { Plan } from '../../model/plan.ts';
import { planWithWorkings, type Workings } from '../../planning/plan.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { difference } from '../cost/money.ts';
import { podCount, stuckCount } from '../pending.ts';
import { workloadsOf } from '../what-if/change.ts';
import { carryOut } from './carry-out.ts';

/** A cluster and the plan for it. */
export interface Stage {
  readonly input: PlanInput;
  readonly plan: Plan;
  readonly workings: Workings;
}

/** Where a cluster comes to rest. */
export interface Settled extends Stage {
  readonly hourly: number;
  /** The plan that it set out with. */
  readonly first: Stage;
}

/** What any plan costs, and what a search for a consolidation adds, each as that many pods. */
const PLAN_WORK = 200;
const SEARCH_WORK = 3000;
/** Plans that may follow one another without making the cluster cheaper, before it is taken to go round in circles. */
const MOST_IDLE_ROUNDS = 4;

export const sizeOf = (input: PlanInput): number =>
  input.snapshot.nodes.length + 2 * input.snapshot.pendingPods.length + workloadsOf(input).boundPods.length;

/** Settles clusters within a limit. Work is counted in pods planned and not timed, so every machine gives the same answer. */
export class Settler {
  #work: number;
  /** Some question went unanswered for lack of work. */
  isSpent = false;

  constructor(work: number) {
    this.#work = work;
  }

  /** One plan, or undefined once the work is spent. */
  plan(input: PlanInput): Stage | undefined {
    this.#work -= PLAN_WORK + sizeOf(input) + (input.settings.consolidate ? SEARCH_WORK : 0);
    this.isSpent ||= this.#work < 0;
    if (this.isSpent) return undefined;
    const { plan, workings } = planWithWorkings(input);
    return { input, plan, workings };
  }

  /** Plans, carries the plan out and plans again, until nothing changes. The input must be `withoutWaits`. */
  settle(start: PlanInput): Settled | undefined {
    let [first, best]: (Stage | undefined)[] = [];
    let input: PlanInput | undefined = start;
    for (let idle = 0; input && idle < MOST_IDLE_ROUNDS; idle++) {
      const stage = this.plan(input);
      if (!stage) return undefined;
      first ??= stage;
      input = carryOut(stage.input, stage.workings, String(this.#work));
      const isBetter = !best || compare(stage, best) < 0;
      if (isBetter) idle = 0;
      if (isBetter || (best && compare(stage, best) === 0)) best = stage;
    }
    return first && best && { ...best, first, hourly: hourlyOf(best) };
  }
}

const waitingPods = ({ plan }: Stage): number =>
  podCount(plan.pods.filter(({ reason }) => reason !== 'FitsExistingNode'));
const hourlyOf = ({ plan }: Stage): number => plan.cost?.hourly ?? 0;

/** A cluster whose pods still wait for their nodes only looks cheap. */
const compare = (a: Stage, b: Stage): number => waitingPods(a) - waitingPods(b) || difference(hourlyOf(a), hourlyOf(b));

const unpriced = ({ plan }: Stage): number => plan.cost?.unpricedNodes ?? 0;

/** Nothing is saved by leaving more pods without a node, or by moving them to nodes whose price is not known. */
export const isSound = (before: Settled, after: Settled): boolean =>
  stuckCount(after.plan.pods) <= stuckCount(before.plan.pods) && unpriced(after) <= unpriced(before);

/** By the hour. */
export const savingOf = (before: Settled, after: Settled | undefined): number =>
  after && isSound(before, after) ? Math.max(0, difference(before.hourly, after.hourly)) : 0;
