import type { Memory } from '../model/memory.ts';
import type { Plan } from '../model/plan.ts';
import { needsWorkloads } from '../planning/needs.ts';
import { plan } from '../planning/plan.ts';
import type { PlanInput } from '../planning/state/input.ts';
import { lagAllowedAfter, withConfirmation } from './confirming.ts';
import { type Lag, type Look, NO_LAG, observer, type Pods, type Readers } from './observe.ts';

export type Occasion = Pick<PlanInput, 'settings' | 'notices'> & { readonly woken?: boolean };

export interface Decision extends Omit<Look, 'lag'> {
  readonly plan: Plan;
  /** The next memory. */
  readonly memory: Memory;
  /** A cache named the pending pods, so some may be missing. */
  readonly pendingMayLag?: boolean;
}

const NO_PODS: Pods = { pendingPods: [], workloads: 'NotRead', quotas: [] };

/** Observes and plans for a live scaler. It looks at caches first, and again wherever its plan needs more. */
export async function decideScaling(
  { settings, notices, woken }: Occasion,
  readers: Readers,
  signal: AbortSignal,
): Promise<Decision> {
  const given = { settings, notices, role: 'scaler' } as const;
  const look = observer(readers, (shallow) => needsWorkloads({ ...shallow, ...given }), signal);

  async function planWith(allowed: Lag): Promise<Decision> {
    const { lag, recalled, ...seen } = await look(allowed);
    const decision = plan({ ...seen, ...given });
    const lessLag = lagAllowedAfter({ ...decision, ...seen, lag, woken });
    if (lessLag) return planWith(lessLag);
    const read = seen.snapshot.workloads === 'NotRead' ? (['pending'] as const) : (['pending', 'running'] as const);
    const confirmed = read.filter((pods) => !lag[pods]);
    const memory = withConfirmation(decision.memory, confirmed, seen.now);
    return { ...seen, recalled, plan: decision.plan, memory, pendingMayLag: lag.pending };
  }

  return planWith({ pending: true, running: true });
}

/** Observes and plans for a live reaper. It lists pods only if a VM is long unregistered and `earlier` holds none. */
export async function decideReaping(
  { settings, notices }: Occasion,
  readers: Readers,
  signal: AbortSignal,
  earlier = NO_PODS,
): Promise<Decision> {
  const given = { settings, notices, role: 'reaper' } as const;
  const look = observer(readers, () => true, signal);
  const first = await look(NO_LAG, earlier);
  const lacksPods = earlier.workloads === 'NotRead' && needsWorkloads({ ...first, ...given });
  const { lag: _none, recalled, ...seen } = lacksPods ? await look(NO_LAG) : first;
  return { ...seen, recalled, ...plan({ ...seen, ...given }) };
}
