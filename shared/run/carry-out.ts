import type { Memory } from '../model/memory.ts';
import type { Outcome, Plan } from '../model/plan.ts';
import { act } from './act/act.ts';
import { outcomeOf } from './act/acting.ts';
import type { Deadlines } from './deadlines.ts';
import { type Decision, decideScaling, type Occasion } from './decide.ts';
import type { Lease } from './lease.ts';
import { MemoryKeeper } from './memory-keeper.ts';
import type { Ports } from './ports.ts';

/** Two for spot, one for on-demand, and one more. */
const MOST_PLANS = 4;

export interface CarriedOut {
  /** In the order that they were made. */
  readonly decisions: readonly [Decision, ...Decision[]];
  readonly outcomes: readonly Outcome[];
}

/** The plan's drains were not begun, so the next plan must still find the nodes that were bought for them. */
function withUndrained(memory: Memory, { recalled, plan }: Decision): Memory {
  const { replacing = {} } = recalled.memory;
  const undrained = Object.entries(replacing).filter(([name]) => plan.remove.some(({ node }) => node === name));
  if (undrained.length === 0) return memory;
  return { ...memory, replacing: { ...Object.fromEntries(undrained), ...memory.replacing } };
}

/** A launch that the cloud answers at once may come short. Its offerings are then backed off, and the run plans again. */
export async function carryOut(
  decision: Decision,
  occasion: Occasion,
  lease: Lease,
  deadlines: Deadlines,
  ports: Ports,
  plansLeft = MOST_PLANS - 1,
): Promise<CarriedOut> {
  const { recalled, snapshot, plan, memory } = decision;
  const keeper = new MemoryKeeper(recalled, ports.cluster.memory, lease.signal);
  await lease.confirm();
  await keeper.keep(memory);
  const lastStart = deadlines.endOf('starting');
  let plansAgain = false;
  const acting = { ...ports, settings: occasion.settings, snapshot, lease, keeper, lastStart };
  const outcomes = await act(plan, acting, (grown) => {
    plansAgain = plansLeft > 0 && ports.clock.now() < lastStart && grown.some(({ isShort }) => isShort);
    return plansAgain;
  });
  if (!plansAgain) return { decisions: [decision], outcomes };
  try {
    const kept = withUndrained(keeper.memory, decision);
    if (kept !== keeper.memory) await keeper.keep(kept);
    const next = await decideScaling(occasion, ports, lease.signal);
    const later = await carryOut(next, occasion, lease, deadlines, ports, plansLeft - 1);
    return { decisions: [decision, ...later.decisions], outcomes: [...outcomes, ...later.outcomes] };
  } catch (error) {
    // What was launched must still be reported.
    const { action, subject, group } = outcomes.find(({ isShort }) => isShort) as Outcome;
    return { decisions: [decision], outcomes: [...outcomes, outcomeOf({ action, subject, group }, error)] };
  }
}

/** A run's plans as one: the last, with the growth of all and the sizes from before it. */
export function planOfRun(decisions: readonly Pick<Decision, 'plan'>[]): Plan {
  const plans = decisions.map(({ plan }) => plan);
  const last = plans.at(-1) as Plan;
  if (plans.length === 1) return last;
  const before = plans.flatMap(({ groups }) => groups);
  return {
    ...last,
    grow: plans.flatMap(({ grow }) => grow),
    launch: plans.flatMap(({ launch }) => launch),
    groups: last.groups.map((each) => ({
      ...each,
      targetSize: (before.find(({ group }) => group === each.group) ?? each).targetSize,
    })),
  };
}
