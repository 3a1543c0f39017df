import { count, listOf, money } from '../../../model/text.ts';
import { podsToEvict } from '../../simulation/occupants.ts';
import type { SimulationScope } from '../../simulation/simulation.ts';
import { type FleetGroup, type Member, upcomingVms } from '../../state/fleet.ts';
import { ConsolidationHistory, standingPromise } from '../consolidation/history.ts';
import { rememberMoves } from '../consolidation/moves.ts';
import { priceOf } from '../consolidation/payback.ts';
import { bestConsolidation, type Consolidation } from '../consolidation/search.ts';
import { workloadWith } from '../consolidation/workload.ts';
import { isCheckDue, type Method } from '../method.ts';
import { isOfJob } from '../pod-rules.ts';
import { cameToNothing } from '../replacements.ts';

/** A node whose pods have just changed will probably change again, and evicting a Job throws its work away. */
function isSettled(member: Member, scope: SimulationScope): boolean {
  const since = scope.now - scope.settings['consolidate-after'];
  const pods = podsToEvict(member, scope);
  return (
    member.node.createdAt <= since && pods.length > 0 && pods.every((pod) => pod.createdAt <= since && !isOfJob(pod))
  );
}

/** A pool has another offering to try after each that fails, and a saving is no reason to go through them. */
const failsToJoin = ({ memory: { offeringBackoffs = {} }, nodes }: FleetGroup): boolean =>
  Object.values(offeringBackoffs).some(
    ({ reason, failedAt }) => reason === 'NeverJoined' && nodes.every(({ node }) => node.createdAt < failedAt),
  );

function causeFor({ nodes, launches, usesRoom, saving, isPreferred }: Consolidation): string {
  const bought = launches.flatMap(({ group, from, to, pool, lots }) =>
    pool.group.cloud.isPool
      ? lots.map((lot) => `${lot.count} ${lot.offerings[0].id?.type} of ${group}`)
      : `${count(to - from, 'node')} of ${group}`,
  );
  const homes = listOf(usesRoom || bought.length === 0 ? ['the nodes that stay', ...bought] : bought);
  const gain = isPreferred ? 'the priority list prefers' : `saves ${money(saving)} of ${money(priceOf(nodes))} an hour`;
  return `The pods of ${listOf(nodes.map(({ node }) => node.name))} fit on ${homes}, which ${gain}.`;
}

/** Replaces nodes by cheaper or preferred ones, while nothing else is changing. */
export const consolidation: Method = {
  name: 'Consolidation',
  needsRunningPods: (context) =>
    context.settings.consolidate && isCheckDue(({ target, minimum }) => target > minimum.size, context),
  stillWants: (_, { settings }) => settings.consolidate,
  propose(kept, open, scope) {
    const { settings, fleet, lifecycle, simulation, now } = scope;
    const isChanging = (group: FleetGroup): boolean => upcomingVms(group) > 0 || now < scope.coolDownOf(group).until;
    if (!settings.consolidate || fleet.groups.some(isChanging)) return {};
    const candidates = kept.filter(({ member }) => isSettled(member, scope) && lifecycle.minimums.allows([member]));
    // A pod that is moved next to a Job would keep the node once the Job is done.
    const homes = open.filter((name) => !simulation.podsOn.get(name)?.some(isOfJob));
    const history = new ConsolidationHistory(candidates, scope);
    if (history.hasFoundNothingLately) return { remember: history.unchanged };
    const pools = scope.pools.filter(({ group }) => !failsToJoin(group));
    const best = bestConsolidation(candidates, homes, history, { ...scope, pools });
    return { replace: best && { ...best, cause: causeFor(best) }, remember: history.after(best?.saving) };
  },
  remember(memory, own, scope) {
    // A consolidation whose nodes never came has shown nothing.
    const isVoid = own.some(
      ({ disruption }) => disruption?.phase === 'Cancelled' && cameToNothing(disruption.replacement, scope),
    );
    const moves = scope.settings.consolidate ? rememberMoves(scope) : undefined;
    const workload = workloadWith(scope.simulation.pendingPods, memory, scope.now);
    return { ...memory, moves, workload, consolidation: isVoid ? undefined : standingPromise(scope) };
  },
};
