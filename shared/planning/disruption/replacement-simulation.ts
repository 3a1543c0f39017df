import type { Pod, PodSpec } from '../../model/pod.ts';
import { obtain } from '../../scheduling/maps.ts';
import type { StepBudget } from '../../scheduling/meter.ts';
import { podsToMove, type Request, type SizeRequest } from '../demand/requests.ts';
import type { Growth } from '../provision/growth.ts';
import { avoiding } from '../provision/pools.ts';
import { type Provision, provision } from '../provision/provision.ts';
import { podsToEvict } from '../simulation/occupants.ts';
import { hostsNamed } from '../simulation/simulation.ts';
import type { Member } from '../state/fleet.ts';
import { wasInterruptedLately } from '../state/notices.ts';
import type { Shortfall } from './blockers.ts';
import type { RemovalScope } from './removal-simulation.ts';
import { type Order, safeOrder, survivesSpreading, type Trial } from './spreading.ts';
import { keepSurgingPods } from './surge-room.ts';

/** One run simulates many replacements, each of a few nodes. */
const DILIGENCE = 0.02;

export interface ReplacementScope extends RemovalScope {
  /** Apart, so that what was provisioned can still be tried for spreading once its steps are spent. */
  readonly steps: Readonly<Record<'provisioning' | 'spreading', StepBudget>>;
}

export interface Simulated {
  readonly launches: readonly Growth[];
  /** Some pods go to nodes that are there. */
  readonly usesRoom?: boolean;
  /** Those pods, by node. */
  readonly reserved?: Provision['reserved'];
  /** Why a pod would be left without a node, if one would. */
  readonly shortfall?: Shortfall;
}

interface Terms {
  /** Nodes that stay and may take the pods. */
  readonly homes: readonly string[];
  readonly minimums?: readonly SizeRequest[];
  /** The share by which to overstate the pods' CPU and memory. */
  readonly margin?: number;
  readonly isForDueNodes?: boolean;
}

/** Replicas go on sharing one spec, which keeps them quick to classify. */
function overstated(pods: readonly Pod[], margin = 0): readonly Pod[] {
  const specs = new Map<PodSpec, PodSpec>();
  const enlarge = (spec: PodSpec): PodSpec => {
    const more = (resource: string): number => Math.round((spec.requests[resource] ?? 0) * (1 + margin));
    return { ...spec, requests: { ...spec.requests, cpu: more('cpu'), memory: more('memory') } };
  };
  return margin ? pods.map((pod) => ({ ...pod, spec: obtain(specs, pod.spec, () => enlarge(pod.spec)) })) : pods;
}

/** What would have to be launched if these nodes were gone. The simulation is left as it was. */
export function simulateReplacement(nodes: readonly Member[], terms: Terms, scope: ReplacementScope): Simulated {
  const { simulation, removals, steps, now } = scope;
  const names = nodes.map(({ node }) => node.name);
  const requests: Request[] = [
    {
      origin: 'Leaving',
      pods: overstated(
        nodes.flatMap((member) => podsToMove(member, scope)),
        terms.margin,
      ),
    },
    {
      origin: 'Headroom',
      pods: overstated(
        names.flatMap((name) => removals.reservedOn(name)),
        terms.margin,
      ),
    },
    ...(terms.minimums ?? []),
  ];
  const pools = avoiding(scope.pools, (group) => wasInterruptedLately(group, now));
  const leaving = new Set(names);
  const open = terms.homes.filter((name) => !leaving.has(name));
  const withoutThem = (): Provision => {
    for (const host of hostsNamed(names, simulation)) {
      simulation.layout.removeHost(host);
      keepSurgingPods(host, scope);
    }
    return provision(scope, requests, { pools, open, diligence: DILIGENCE, isForDueNodes: terms.isForDueNodes });
  };
  const found = steps.provisioning.run(() => simulation.layout.suppose(withoutThem));
  if (!found) return { launches: [], shortfall: { kind: 'NoStepsLeft' } };
  const { launches, placements, reserved, unplaced, unmet } = found;
  const shortfall = unplaced[0]?.blocker ?? (unmet[0] && ({ kind: 'CannotGrow', blocker: unmet[0].blocker } as const));
  return { launches, usesRoom: placements.some(({ kind }) => kind === 'existing'), reserved, shortfall };
}

export const needDomains = (nodes: readonly Member[], scope: ReplacementScope): boolean =>
  nodes
    .flatMap((member) => podsToEvict(member, scope))
    .some((pod) => pod.spec.prefersApart || (pod.spec.spread.length > 0 && scope.budgets.chargedFor(pod)));

export const holdsWhenSpread = (trial: Omit<Trial, 'pileLimit'>, scope: ReplacementScope): boolean =>
  scope.steps.spreading.run(() => survivesSpreading({ ...trial, pileLimit: 'NoLarger' }, scope)) ?? false;

/** The order in which one node's pods find room if its drain is paced. Pacing does nothing to keep replicas apart. */
export function pacedOrder(trial: Trial, scope: ReplacementScope): Order | 'Any' | undefined {
  if (trial.leaving.length > 1 || needDomains(trial.leaving, scope)) return undefined;
  return scope.steps.spreading.run(() => safeOrder(trial, scope));
}
