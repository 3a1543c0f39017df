// Words for gangs, and the conditions that tell a ProvisioningRequest's owner the same.
import { type Condition, endOf, type ProvisioningRequest, sizeOfRequest } from '../../model/gangs.ts';
import { MOST_SIMULATED_PODS } from '../../model/limits.ts';
import type { Finding, GangVerdict, Plan } from '../../model/plan.ts';
import { count, sentences, truncate } from '../../model/text.ts';
import { formatDuration } from '../../model/time.ts';
import type { Buffer } from '../demand/capacity-buffers.ts';
import { BOOKING_TIME, LONGEST_WAIT, type RequestState } from '../demand/provisioning-requests.ts';
import type { GangOutcome } from '../provision/gangs.ts';
import type { PlanContext } from '../state/fleet.ts';
import { rivalBlocker } from '../state/group-blockers.ts';
import { describeGangBlocker, describeUnplaced } from './pods.ts';
import { timeOf } from './wording.ts';

const LONGEST_MESSAGE = 2000;

function outcomeVerdict(outcome: GangOutcome, context: PlanContext): GangVerdict {
  const { members, blocker, bought, awaited, missing, surplus } = outcome;
  const { kind, id, least } = members.gang;
  const subject = { kind, gang: id, size: least, missing };
  if (blocker) {
    const said = describeGangBlocker(members.gang, blocker, context);
    const [, held] = members.blocked[0] ?? [];
    const cause = blocker.kind === 'GangLacksMembers' && held ? describeUnplaced(held, context) : undefined;
    const givenBack = surplus.length > 0 && `The ${count(surplus.length, 'idle node')} that it had will be given back.`;
    const message = sentences(said.message, cause?.message, givenBack);
    return { ...subject, ...said, message, fix: cause?.fix ?? said.fix };
  }
  const pods = `${count(least, 'pod')} of ${kind} ${id}`;
  if (missing === 0)
    return { ...subject, reason: 'GangFits', message: `Ready nodes have room for the ${pods}.`, groups: [] };
  const message = sentences(
    `Ready nodes have room for ${least - missing} of the ${pods}.`,
    bought.length > 0 && `This run adds ${count(bought.length, 'node')} for it.`,
    awaited.length > 0 && `It waits for ${count(awaited.length, 'upcoming node')}.`,
  );
  const until = timeOf(awaited.reduce((latest, { dueAt }) => Math.max(latest, dueAt), 0) || undefined);
  return { ...subject, reason: 'GangGrowing', message, until, groups: [] };
}

function stateVerdict(state: Exclude<RequestState, { phase: 'Open' }>): GangVerdict {
  const { request } = state;
  const size = sizeOfRequest(request);
  const subject = { kind: 'ProvisioningRequest', gang: request.id, size, missing: size, groups: [] } as const;
  const name = `ProvisioningRequest ${request.id}`;
  const ended = (message: string): GangVerdict => ({ ...subject, missing: 0, reason: 'RequestEnded', message });
  switch (state.phase) {
    case 'Booked': {
      const held = state.template
        ? `No room is held for the pods of PodTemplate ${state.template}, which Davit cannot find or read.`
        : `Room is held for the ${state.pods.length} of its ${count(size, 'pod')} that have no node yet.`;
      const message = `${name} is provisioned. ${held}`;
      return { ...subject, missing: 0, reason: 'Booked', message, until: timeOf(state.until) };
    }
    case 'Invalid': {
      const [message, fix] = state.template
        ? [
            `${name} names PodTemplate ${state.template}, which Davit cannot find or read.`,
            'Create the PodTemplate first.',
          ]
        : [`${name} asks for ${size} pods, and Davit plans at most ${MOST_SIMULATED_PODS}.`, 'Ask for fewer.'];
      return { ...subject, reason: 'RequestInvalid', message, fix };
    }
    case 'Queued': {
      const message = `${name} waits for smaller or older requests, as one run plans at most ${MOST_SIMULATED_PODS} of their pods.`;
      return { ...subject, reason: 'GangTooMuchWork', message };
    }
    case 'BookingExpired':
      return ended(`The room of ${name} was held for ${formatDuration(BOOKING_TIME)}, and no longer is.`);
    case 'Expired':
      return ended(`${name} could not be provisioned in ${formatDuration(LONGEST_WAIT)}.`);
    case 'Ended':
      return ended(sentences(`${name} has ended with the condition ${endOf(request)?.type}.`, endOf(request)?.message));
  }
}

export const gangVerdicts = (
  outcomes: readonly GangOutcome[],
  states: readonly RequestState[],
  context: PlanContext,
): GangVerdict[] => [
  ...outcomes.map((outcome) => outcomeVerdict(outcome, context)),
  ...states.flatMap((state) => (state.phase === 'Open' ? [] : stateVerdict(state))),
];

/** The types and reasons are Cluster Autoscaler's, which Kueue reads. */
function conditionsFor(state: RequestState, verdict: GangVerdict, { now }: PlanContext): Condition[] {
  const message = truncate(sentences(verdict.message, verdict.groups[0]?.message), LONGEST_MESSAGE);
  const is = (type: string, reason: string, status = 'True'): Condition => ({ type, status, reason, message });
  const accepted = { ...is('Accepted', 'Accepted'), message: 'Davit serves this request.' };
  const notYet = (reason: string): Condition[] => [accepted, is('Provisioned', reason, 'False')];
  switch (state.phase) {
    case 'Booked':
    case 'Ended':
      return [];
    case 'BookingExpired':
      return [is('BookingExpired', 'CapacityReservationTimeExpired')];
    case 'Expired':
      return [is('Failed', 'Expired')];
    case 'Invalid':
      return now < state.until ? notYet('CapacityIsNotFound') : [is('Failed', 'FailedToCreatePods')];
    case 'Queued':
      return notYet('CapacityIsNotFound');
  }
  if (verdict.reason === 'GangFits')
    return [accepted, is('Provisioned', state.gang.buysNothing ? 'CapacityIsFound' : 'CapacityIsProvisioned')];
  if (verdict.reason === 'NoCapacity' && state.request.parameters.noRetry === 'true')
    return [accepted, is('Failed', 'CapacityIsNotFound')];
  return notYet(verdict.reason === 'GangGrowing' ? 'CapacityIsProvisioning' : 'CapacityIsNotFound');
}

const isNews = ({ type, status, reason, message }: Condition, { conditions }: ProvisioningRequest): boolean =>
  !conditions.some(
    (had) => had.type === type && had.status === status && had.reason === reason && had.message === message,
  );

/** Another autoscaler that is live may be serving the requests itself. */
export function answersTo(
  states: readonly RequestState[],
  verdicts: readonly GangVerdict[],
  context: PlanContext,
): Plan['answer'] {
  if (states.length === 0 || rivalBlocker(context)) return [];
  const byId = new Map(verdicts.filter(({ kind }) => kind === 'ProvisioningRequest').map((each) => [each.gang, each]));
  return states.flatMap((state) => {
    const { request } = state;
    const wanted = conditionsFor(state, byId.get(request.id) as GangVerdict, context);
    const conditions = wanted.filter((condition) => isNews(condition, request));
    return conditions.length > 0 ? { request: request.id, conditions } : [];
  });
}

export const bufferFindings = (buffers: readonly Buffer[]): Finding[] =>
  buffers.flatMap((buffer) => {
    if (!('fault' in buffer)) return [];
    const [cause, fix] = {
      NoShape: [
        `Davit sees no ${buffer.source ?? 'podTemplateRef or scalableRef in it'}`,
        'Name a PodTemplate, or a workload that has pods.',
      ],
      NoSize: [
        'nothing bounds its size',
        'Give it replicas, a percentage of a scalableRef, or limits on what its pods request.',
      ],
      TooLarge: [`the buffers would have over ${MOST_SIMULATED_PODS} pods`, 'Make it smaller.'],
    }[buffer.fault];
    return {
      severity: 'warning',
      reason: 'HeadroomShort',
      message: `CapacityBuffer ${buffer.id} keeps no room: ${cause}.`,
      fix,
    };
  });
