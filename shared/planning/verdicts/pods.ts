import type { GangVerdict, GroupVerdict, PodVerdict } from '../../model/plan.ts';
import type { Pod } from '../../model/pod.ts';
import type { PodReason } from '../../model/reasons/pods.ts';
import { compareText, count, listOf, sentences } from '../../model/text.ts';
import { formatDuration } from '../../model/time.ts';
import type { Obstacle } from '../../scheduling/types.ts';
import type { Gang } from '../demand/gangs.ts';
import { DELAY_ANNOTATION } from '../demand/pending-pods.ts';
import { podsIn } from '../demand/requests.ts';
import type { GangBlocker, Miss, Unplaced } from '../provision/misses.ts';
import type { Destination, Placement, Provision } from '../provision/provision.ts';
import type { PlanContext } from '../state/fleet.ts';
import { describeMiss } from './groups.ts';
import { groupCalled, mention, timeOf, type Wording, word } from './wording.ts';

type Said = Omit<PodVerdict, 'pods'>;

/** What is said of some pods, real or simulated. */
export interface PodOutcome {
  readonly pods: readonly Pod[];
  /** Absent if they got no node. */
  readonly placed?: Placement['kind'];
  readonly said: Said;
}

export const RAISE_STEPS = 'Raise max-planning-steps, if runs have the time.';

const OBSTACLE_FIXES: Record<Obstacle['kind'], string> = {
  ClaimMissing: 'Create the claim, or correct its name in the pod.',
  ClaimUnbound: 'Read the claim’s Events to see why it has no volume.',
  ClaimInUse: 'Stop the other pod, or give this one a claim of its own.',
  DeviceClassMissing: 'Install the driver that brings the class, or correct its name in the claim.',
  AllocationFails: 'Correct the claim. In a selector, test with has() for an attribute that some devices lack.',
  CannotJudge: 'Add a node for it by hand, or raise a group’s minimum.',
};

const describeMisses = (misses: readonly Miss[], { now }: PlanContext): GroupVerdict[] =>
  misses.map((miss) => ({ group: miss.pool.name, ...describeMiss(miss, now) }));

export function describeGangBlocker(
  { kind, id, least }: Gang,
  blocker: GangBlocker,
  context: PlanContext,
): Pick<GangVerdict, 'reason' | 'message' | 'fix' | 'until' | 'groups'> {
  const { kind: reason, missing } = blocker;
  const groups = blocker.kind === 'GangDoesNotFit' ? describeMisses(blocker.misses, context) : [];
  const needs = `${kind} ${id} needs room for ${count(least, 'pod')} together`;
  const absent = kind === 'PodGroup' ? `${missing === 1 ? 'does' : 'do'} not exist or ` : '';
  const [message, fix] = {
    GangDoesNotFit: [`${needs}. ${missing} of them would get no node, so none is bought.`, groups[0]?.fix],
    GangLacksMembers: [`${needs}. Of those, ${missing} ${absent}may not buy a node, so none is bought.`],
    GangTooMuchWork: [`${needs}, which is more work to plan than max-planning-steps allows.`, RAISE_STEPS],
    NoCapacity: [`${needs}. Ready nodes lack room for ${missing} of them, and its class buys none.`],
  }[reason];
  return { reason, message: message ?? '', fix, until: groups[0]?.until, groups };
}

const WORDING: Wording<Unplaced['blocker'], PodReason, PlanContext> = {
  Terminating: () => ['The pod is being deleted.'],
  Gated: ({ gates }) => [
    `The scheduling gate ${listOf(gates)} holds the pod back from the scheduler.`,
    'Ask whatever set the gate why it has not lifted it.',
  ],
  Expendable: ({ priority }, { settings }) => [
    `Its priority of ${priority} is below the expendable-pods-priority-cutoff of ${settings['expendable-pods-priority-cutoff']}, so it buys no node.`,
    'Give it a higher priority, or lower the cutoff.',
  ],
  ConsumesRequest: ({ request }) => [
    `The pod is to use the room of ProvisioningRequest ${request}, so it buys no node itself.`,
    'If that booking is over, create a new request, or remove the pod’s consume-provisioning-request annotation.',
  ],
  WaitingForGang: ({ gang, why }, context) => {
    const { message, fix } = describeGangBlocker(gang, why, context);
    return [message, fix];
  },
  NotTriedYet: () => [
    'The scheduler has not found the pod unschedulable, so it may need no new node.',
    'If this lasts, check that the scheduler runs.',
  ],
  OtherScheduler: ({ scheduler }) => [
    `The pod belongs to scheduler ${scheduler}, which has not marked it Unschedulable.`,
    `Check that ${scheduler} runs, and that it sets the PodScheduled condition.`,
  ],
  Unschedulable: ({ obstacle: { kind, message } }) => [kind, [message, OBSTACLE_FIXES[kind]]],
  TiedToNode: ({ daemonSet }) => [
    `DaemonSet ${daemonSet} made the pod for one node, so no other node can help it.`,
    'Make room on that node, or give the DaemonSet a priority that lets it preempt.',
  ],
  TooYoung: ({ delay, isOwn }) => [
    `The pod buys no node until it is ${formatDuration(delay)} old, as ${isOwn ? `its annotation ${DELAY_ANNOTATION}` : 'new-pod-scale-up-delay'} asks.`,
  ],
  NotPlannedYet: () => [
    'The pending pods are more work than max-planning-steps allows one run, and these wait for a later run.',
    RAISE_STEPS,
  ],
  NoGroupCanHelp: ({ misses }, { fleet: { groups, unreadable } }) => {
    const unexplained = 'So many kinds of pods wait that the steps ran out before each was told why.';
    if (!misses)
      return [`No group can take these pods. ${unexplained}`, 'Ask `davit why` with a higher --max-planning-steps.'];
    const unlisted = groups.length - misses.length;
    const message = sentences(
      groups.length > 0 ? 'No group can take these pods.' : 'There is no node group that could take these pods.',
      unlisted > 0 && `The nearest misses are listed, and ${count(unlisted, 'more group')} left out.`,
      unreadable.length > 0 && `Davit could not read ${listOf(unreadable.map(({ name }) => name))}.`,
    );
    return [message, groups.length > 0 ? undefined : 'Opt a group in; `davit doctor` shows how.'];
  },
};

export function describeUnplaced(blocker: Unplaced['blocker'], context: PlanContext): Said {
  const cause = blocker.kind === 'WaitingForGang' ? blocker.why : blocker;
  const groups = describeMisses(('misses' in cause && cause.misses) || [], context);
  return { ...word(WORDING, blocker, context), groups };
}

const FUTURE = {
  purchase: ['TriggeredGrowth', 'This run adds', 'new node'],
  upcoming: ['WaitingForNode', 'There will be room on', 'upcoming node'],
  replacement: ['WaitingForReplacement', 'These pods wait for the reaper to replace', 'long-unregistered VM'],
} as const;

function describePlacement(kind: Placement['kind'], nodes: readonly Destination[], { fleet }: PlanContext): Said {
  if (kind === 'existing' || kind === 'nominated') {
    const names = listOf(nodes.map(({ host }) => host.spec.name).sort(compareText));
    const fix = 'If it stays pending, read the scheduler’s Events on it: a plugin or extender may refuse that node.';
    const words =
      kind === 'existing'
        ? { message: `There is room on ${nodes.length === 1 ? 'node' : 'nodes'} ${names}.`, fix }
        : { message: `The scheduler has nominated node ${names}, and is making room there.` };
    return { reason: 'FitsExistingNode', ...words, groups: [] };
  }
  const [reason, says, noun] = FUTURE[kind];
  const shares = [...Map.groupBy(nodes, ({ group = '' }) => group)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([group, { length }]) => ({
      group,
      text: `${count(length, noun)} ${group ? `in ${mention(groupCalled(group, fleet))}` : 'outside every group'}`,
    }));
  const groups = shares.flatMap(({ group, text }): GroupVerdict[] =>
    group ? [{ group, reason: 'Chosen', message: `These pods go to ${text}.` }] : [],
  );
  const until = timeOf(nodes.reduce((latest, { dueAt = 0 }) => Math.max(latest, dueAt), 0) || undefined);
  return { reason, message: `${says} ${listOf(shares.map(({ text }) => text))}.`, until, groups };
}

/** Pods share an outcome if they go to the same kind of node in the same groups, or if the same is said of them. */
export function podOutcomes({ placements, unplaced }: Provision, context: PlanContext): PodOutcome[] {
  // Two classes with one new node each must not share the words "1 new node".
  const withoutCounts = ({ kind, nodes }: Placement): string => {
    const { until, groups, message } = describePlacement(kind, nodes, context);
    return JSON.stringify([kind, until, groups.length > 0 ? groups.map(({ group }) => group) : message]);
  };
  const placed = [...Map.groupBy(placements, withoutCounts).values()].map((alike) => {
    const { kind } = alike[0] as Placement;
    const nodes = new Map(alike.flatMap((each) => each.nodes).map((node) => [node.host, node]));
    return {
      pods: podsIn(alike),
      placed: kind,
      said: describePlacement(kind, [...nodes.values()], context),
    };
  });
  const all = [...unplaced.map(({ pods, blocker }) => ({ pods, said: describeUnplaced(blocker, context) })), ...placed];
  return [...Map.groupBy(all, ({ said }) => JSON.stringify(said)).values()].map((alike) => ({
    ...(alike[0] as PodOutcome),
    pods: podsIn(alike),
  }));
}

/** The verdicts on the real pods. */
export function podVerdicts(outcomes: readonly PodOutcome[], { simulated }: Provision): PodVerdict[] {
  const realIds = (pods: readonly Pod[]): string[] => pods.filter((pod) => !simulated.has(pod)).map(({ id }) => id);
  return outcomes
    .map(({ pods, said }) => ({
      pods: realIds(pods).sort(compareText),
      ...said,
    }))
    .filter(({ pods }) => pods.length > 0)
    .sort((a, b) => compareText(a.pods[0] ?? '', b.pods[0] ?? ''));
}
