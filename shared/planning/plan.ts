import type { Memory } from '../model/memory.ts';
import { emptyPlan, type Plan, type Resize } from '../model/plan.ts';
import { inTurn, podGroupGangs } from './demand/gangs.ts';
import { minimumRequests } from './demand/minimums.ts';
import { requestStates } from './demand/provisioning-requests.ts';
import { podsIn, type Request, recreatedPods } from './demand/requests.ts';
import { actionsOf } from './disruption/actions.ts';
import { type Disruptions, disrupt } from './disruption/disrupt.ts';
import { isGoing } from './disruption/lifecycle.ts';
import { givingBack, rememberGangs } from './disruption/methods/partial-gang.ts';
import { resumeDisruptions, roomFor } from './disruption/resume.ts';
import { type DisruptionScope, scopeOf } from './disruption/scope.ts';
import { growthEntries, repeatedOrders } from './provision/growth.ts';
import { type Provision, provision } from './provision/provision.ts';
import { guardsOf } from './reap/guards.ts';
import { planForgetting, reapGroup, reapingsOf, replaceableGroups } from './reap/plan-reaping.ts';
import { byId } from './simulation/simulation.ts';
import { type FleetGroup, type FleetNode, hasWorked, type PlanContext } from './state/fleet.ts';
import { withoutFutureTimes } from './state/future-times.ts';
import type { PlanInput } from './state/input.ts';
import { planLabelling } from './state/labelling.ts';
import { rememberSurvey, survey } from './state/survey.ts';
import { planUnprotecting, planWithdrawals } from './state/withdrawals.ts';
import { costOf } from './verdicts/cost.ts';
import { dueFindings } from './verdicts/due-findings.ts';
import { disregardedFindings, surveyFindings } from './verdicts/findings.ts';
import { answersTo, bufferFindings, gangVerdicts } from './verdicts/gangs.ts';
import { nodeVerdict } from './verdicts/nodes.ts';
import { podOutcomes, podVerdicts } from './verdicts/pods.ts';
import { provisionFindings } from './verdicts/provision-findings.ts';
import { scheduleFindings } from './verdicts/schedule-findings.ts';
import { summarize } from './verdicts/summary.ts';
import { reapingFindings, vmVerdicts } from './verdicts/vms.ts';

export interface Planned {
  readonly plan: Plan;
  /** It holds what was seen and decided, but no cloud write: a run records each of those just before sending it. */
  readonly memory: Memory;
  /** Whether it launches for a pod that is really pending, and not only for simulated ones or for a minimum. */
  readonly growsForPendingPods: boolean;
}

/** How many VMs the withdrawals and removals take off the group's target. */
function shrinkageOf({ name, nodes }: FleetGroup, withdraw: readonly Resize[], going: ReadonlySet<FleetNode>): number {
  const { from = 0, to = 0 } = withdraw.find(({ group }) => group === name) ?? {};
  return from - to + nodes.filter((member) => going.has(member) && hasWorked(member)).length;
}

function rememberProvision(memory: Memory, { unhelpedIn }: Provision, { fleet, snapshot }: PlanContext): Memory {
  if (snapshot.workloads === 'NotRead') return memory;
  const groups = fleet.groups.map((group) => [
    group.name,
    { ...memory.groups[group.name], unhelped: unhelpedIn(group) },
  ]);
  return { ...memory, groups: { ...memory.groups, ...Object.fromEntries(groups) } };
}

/** What a plan was made from, for whoever plays it forward. */
export interface Workings {
  readonly scope: DisruptionScope;
  readonly provided: Provision;
  readonly disruptions: Disruptions;
}

/** The one pure function behind every run, dry run and explanation. Scaler and reaper plan the whole, and each acts on its part. */
export function plan(given: PlanInput): Planned {
  // A run holds on to its plan while it acts, and the workings are large.
  const { workings: _workings, ...planned } = planWithWorkings(given);
  return planned;
}

export function planWithWorkings(given: PlanInput): Planned & { readonly workings: Workings } {
  // State: which VM is which node, what has become of each launch, and what blocks each group.
  const { input, disregarded } = withoutFutureTimes(given);
  const scope = scopeOf({ ...input, fleet: survey(input) });
  const { fleet, simulation, settings, role, now } = scope;
  const guards = guardsOf(scope);

  // The drains that are under way, as they decide which nodes have room and whose pods need some.
  const resumed = resumeDisruptions(scope);

  // Demand: everything that wants room.
  const minimums = minimumRequests(scope, resumed.forced);
  const states = requestStates(scope);
  const gangs = inTurn([
    ...podGroupGangs(scope),
    ...states.flatMap((each) => (each.phase === 'Open' ? each.gang : [])),
  ]);
  const inGangs = new Set(podsIn(gangs).map(({ id }) => id));
  const requests: Request[] = [
    { origin: 'Booking', pods: podsIn(states.filter((each) => each.phase === 'Booked')) },
    {
      origin: 'Pending',
      pods: inGangs.size > 0 ? simulation.pendingPods.filter(({ id }) => !inGangs.has(id)) : simulation.pendingPods,
    },
    ...gangs,
    { origin: 'Headroom', pods: [...scope.headroom] },
    {
      origin: 'Leaving',
      pods: [...resumed.forced, ...resumed.stopping].flatMap((member) => recreatedPods(member, scope)).sort(byId),
    },
    ...minimums,
  ];

  // Provision: where each pod goes, and what is launched for it.
  const provided = provision(scope, requests, {
    ...roomFor(resumed, scope),
    pools: scope.pools,
    usesUpcoming: true,
    replaceable: replaceableGroups(scope, guards),
    extra: simulation.pendingPods.length > 0 ? settings['extra-nodes-per-growth'] : 0,
  });

  // Disruption: which nodes go, in the room that is left.
  const disruptions = disrupt(givingBack(resumed, provided), provided, scope);
  const { decisions, launches, remember } = disruptions;
  const growth = [...provided.launches, ...launches];
  const { grow, launch } = growthEntries(growth);
  const withdraw = planWithdrawals(scope, growth);

  // Reaping: the VMs that never became nodes.
  const going = new Set(decisions.filter(isGoing).map(({ member }) => member));
  const vms = fleet.groups.flatMap((group) =>
    reapGroup(group, shrinkageOf(group, withdraw, going), provided, guards, now),
  );
  const reap = reapingsOf(vms);

  // Verdicts: all of it in words.
  const outcomes = podOutcomes(provided, scope);
  const nodes = decisions.map((decision) => nodeVerdict(decision, scope));
  const ofGangs = gangVerdicts(provided.gangs, states, scope);
  const whole: Plan = {
    ...emptyPlan(now),
    ...(role !== 'reaper' && {
      grow,
      launch: [...repeatedOrders(fleet), ...launch],
      label: planLabelling(fleet),
      withdraw,
      ...actionsOf(decisions, scope),
      unprotect: planUnprotecting(scope, withdraw),
      answer: answersTo(states, ofGangs, scope),
    }),
    ...(role !== 'scaler' && { reap, forget: planForgetting(scope) }),
    pods: podVerdicts(outcomes, provided),
    gangs: ofGangs,
    nodes,
    instances: fleet.groups.flatMap((group) => vmVerdicts(group, vms, scope)),
    groups: fleet.groups.map(summarize),
    findings: [
      ...disregardedFindings(disregarded),
      ...surveyFindings(scope),
      ...scheduleFindings(scope),
      ...bufferFindings(scope.buffers),
      ...reapingFindings(guards, scope),
      ...dueFindings(decisions, scope),
      ...provisionFindings(provided, minimums, outcomes, scope),
    ],
    cost: costOf(scope, { growth, reap, nodes }, decisions),
  };

  const shapes = growth.map(({ group, lots }) => ({ group, shape: lots[0]?.offerings[0].shape }));
  const seen = rememberProvision(rememberSurvey(scope, shapes), provided, scope);
  const memory =
    role === 'reaper'
      ? seen
      : { ...remember(seen), plannedUpTo: provided.plannedUpTo, gangs: rememberGangs(provided, scope) };
  const bought = podsIn(provided.placements.filter(({ kind }) => kind === 'purchase'));
  const growsForPendingPods = bought.some((pod) => !provided.simulated.has(pod));
  return { plan: whole, memory, growsForPendingPods, workings: { scope, provided, disruptions } };
}
