import { type AddedVm, type Memory, withGroupMemory } from '../../model/memory.ts';
import { countsTowardTarget, type Instance, instanceKey } from '../../model/node-group.ts';
import { emptyPlan, type Plan } from '../../model/plan.ts';
import { type Instant, MINUTE } from '../../model/time.ts';
import type { Request } from '../demand/requests.ts';
import { plan } from '../plan.ts';
import { growthEntries } from '../provision/growth.ts';
import { poolsOf } from '../provision/pools.ts';
import { provision } from '../provision/provision.ts';
import { simulate } from '../simulation/simulation.ts';
import type { FleetGroup, FleetNode, PlanContext } from '../state/fleet.ts';
import { withoutFutureTimes } from '../state/future-times.ts';
import type { PlanInput } from '../state/input.ts';
import { readPriorities } from '../state/priorities.ts';
import { rememberSurvey, survey } from '../state/survey.ts';
import { isAddedVm, newVerification } from '../state/verification.ts';
import { describeGroupBlocker } from '../verdicts/groups.ts';
import { describeUnmet } from '../verdicts/provision-findings.ts';
import { type Explanation, verificationBlocker } from './blockers.ts';

/** A scaler removes the node once the command has not asked to keep it for this long. */
const KEEP_TIME = 3 * MINUTE;

/** `since` names a verification by when it began, so that a command never acts on another's. */
export type Intent = { readonly kind: 'Add' } | { readonly kind: 'Keep' | 'Remove'; readonly since: Instant };

/** One step of `davit verify`: what it found, and a plan that concerns the added VM alone. */
export interface Step {
  readonly now: Instant;
  readonly plan: Plan;
  readonly memory: Memory;
  readonly group: FleetGroup;
  /** Absent when nothing was added, or nothing is left to undo. */
  readonly record?: AddedVm;
  /** The added VM, while it counts toward the target, and its node. */
  readonly vm?: Instance;
  readonly node?: FleetNode;
  /** Why nothing is added, or what the planner says of the added VM. */
  readonly verdict?: Explanation;
}

function groupIn({ fleet }: PlanContext, name: string): FleetGroup {
  const group = fleet.groups.find((each) => each.name === name);
  if (group) return group;
  const cause = fleet.unreadable.find((each) => each.name === name)?.message ?? 'The cloud does not list it.';
  throw new Error(`Group ${name} could not be read: ${cause}`);
}

/** Only this group's part of the survey is stored: a scaler may know other groups, by other settings. */
function rememberGroup(context: PlanContext, { name, cloud }: FleetGroup, grow: Plan['grow']): Memory {
  const { memory } = context;
  const surveyed = rememberSurvey(context, grow);
  const own = new Set(cloud.instances.map(({ providerID }) => instanceKey(providerID)));
  const sightings = [
    ...Object.entries(memory.sightings).filter(([key]) => !own.has(key)),
    ...Object.entries(surveyed.sightings).filter(([key]) => own.has(key)),
  ];
  return { ...withGroupMemory(memory, name, surveyed.groups[name] ?? {}), sightings: Object.fromEntries(sightings) };
}

/** Grows the group by one, as a minimum and with no pod in view, so that every limit holds and nothing else is bought. */
function planAdding(input: PlanInput, name: string): Step {
  const { now, snapshot } = input;
  if (snapshot.workloads === 'NotRead') throw new Error('Growth cannot be planned before the quotas are read.');
  const context = { ...input, fleet: survey(input) };
  const group = groupIn(context, name);
  const nothing = { now, plan: emptyPlan(now), memory: input.memory, group };
  const { verification: record } = group.memory;
  if (record) return { ...nothing, record, verdict: { message: `Another \`davit verify\` has grown group ${name}.` } };
  const blocker = verificationBlocker(group, context);
  if (blocker) return { ...nothing, verdict: blocker };

  const request: Request = { origin: 'Minimum', group, size: group.target + 1, cause: 'Verification' };
  const supply = { pools: poolsOf(context, readPriorities(context)), open: [] };
  const { launches, unmet } = provision({ ...context, simulation: simulate(context) }, [request], supply);
  const { grow } = growthEntries(launches);
  if (grow.length === 0) return { ...nothing, verdict: unmet.map(describeUnmet)[0] };
  const verification = newVerification(group.cloud, group.memory, now, now + KEEP_TIME);
  const memory = withGroupMemory(rememberGroup(context, group, grow), name, { verification });
  return { now, plan: { ...emptyPlan(now), grow }, memory, group, record: verification };
}

/** Once the time to keep the node has run out it is never renewed, as a drain may have begun. */
function withIntent(input: PlanInput, name: string, { kind, since }: Intent & { since: Instant }): PlanInput {
  const { memory, now } = input;
  const record = memory.groups[name]?.verification;
  if (record?.at !== since) return input;
  const keepUntil = kind === 'Keep' && now < record.keepUntil ? now + KEEP_TIME : now;
  return { ...input, memory: withGroupMemory(memory, name, { verification: { ...record, keepUntil } }) };
}

/** Takes from the ordinary plan what concerns the added VM, or the request for it. */
function planUndoing(input: PlanInput, name: string, since: Instant): Step {
  const { now } = input;
  const context = { ...input, fleet: survey(input) };
  const group = groupIn(context, name);
  const record = group.memory.verification;
  const surveyed = rememberGroup(context, group, []);
  if (record?.at !== since) return { now, plan: emptyPlan(now), memory: surveyed, group };

  const vm = group.cloud.instances.find((instance) => countsTowardTarget(instance) && isAddedVm(record, instance));
  const node = context.fleet.nodes.find(({ node: { providerID = '' }, instance }) =>
    instance ? isAddedVm(record, instance) : instanceKey(providerID) === record.vm?.key,
  );
  const ofNode = (entry: { readonly node: string }): boolean => entry.node === node?.node.name;
  const ofVm = ({ providerID }: { readonly providerID: string }): boolean => providerID === vm?.providerID;
  const ofGroup = (entry: { readonly group: string }): boolean => entry.group === name;

  const { plan: whole, memory: next } = plan(input);
  const withdrawals = vm || record.undone ? [] : whole.withdraw.filter(ofGroup);
  const own: Plan = {
    ...emptyPlan(now),
    withdraw: withdrawals.map((resize) => ({ ...resize, to: resize.from - 1 })),
    unprotect: whole.unprotect.filter(ofGroup),
    reap: whole.reap.filter(ofVm).map((reaping) => ({ ...reaping, replace: false })),
    remove: whole.remove.filter(ofNode),
    restore: whole.restore.filter(ofNode),
    mark: whole.mark.filter(ofNode),
    unmark: whole.unmark.filter(ofNode),
    forget: whole.forget.filter(ofNode),
    // For the closing record.
    nodes: whole.nodes.filter(ofNode),
    instances: whole.instances.filter(ofVm),
  };
  const drains = [
    ...Object.entries(surveyed.drains ?? {}).filter(([each]) => !ofNode({ node: each })),
    ...Object.entries(next.drains ?? {}).filter(([each]) => ofNode({ node: each })),
  ];
  const { resting } = own.restore.length > 0 ? next : surveyed;
  const { spentBudgets } = own.remove.length > 0 ? next : surveyed;
  const memory = { ...surveyed, drains: Object.fromEntries(drains), resting, spentBudgets };
  const { shrink } = group.blockers;
  const verdict = whole.instances.find(ofVm) ?? whole.nodes.find(ofNode) ?? (shrink && describeGroupBlocker(shrink));
  return { now, plan: own, memory, group, record, vm, node, verdict };
}

export function planVerification(given: PlanInput, group: string, intent: Intent): Step {
  const { input } = withoutFutureTimes(given);
  if (intent.kind === 'Add') return planAdding(input, group);
  return planUndoing(withIntent(input, group, intent), group, intent.since);
}
