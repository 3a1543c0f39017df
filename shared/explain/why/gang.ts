import { isServed, podGroupIdOf, requestIdOf } from '../../model/gangs.ts';
import type { GangVerdict, Plan } from '../../model/plan.ts';
import { isFinished } from '../../model/pod.ts';
import type { GangReason } from '../../model/reasons/gangs.ts';
import { count, sentences } from '../../model/text.ts';
import { formatInstant } from '../../model/time.ts';
import { allPodsOf } from '../../model/workloads.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { type Answer, NOTHING } from './explanation.ts';
import { nearestMiss, sliceOf } from './pods.ts';
import { resolve, type Subject } from './subject.ts';

function standingOf({ reason, missing, size }: GangVerdict): string {
  const lacks = `lacks room for ${missing} of ${count(size, 'pod')}`;
  const words: Record<GangReason, string> = {
    GangFits: 'has room on Ready nodes',
    GangGrowing: `${lacks}, and gets the nodes`,
    GangDoesNotFit: `${lacks}, so Davit buys nothing for it`,
    GangLacksMembers: `needs ${count(size, 'pod')} that may buy a node and has ${size - missing}, so Davit buys nothing for it`,
    GangTooMuchWork: 'is not planned',
    NoCapacity: lacks,
    Booked: 'is provisioned',
    RequestEnded: 'has ended',
    RequestInvalid: 'cannot be served',
  };
  return words[reason];
}

/** What is known of it beside the plan, and what is said if the plan has no verdict on it. */
interface Known {
  readonly kind: GangVerdict['kind'];
  readonly id: string;
  readonly facts: readonly string[];
  readonly otherwise: string;
}

function knownRequest(subject: Subject, { snapshot, settings }: PlanInput): Known {
  const requests = new Map(snapshot.provisioningRequests?.map((each) => [each.id, each]));
  const id = resolve(subject, [...requests.keys()]);
  const request = requests.get(id);
  const conditions = (request?.conditions ?? []).map(
    ({ type, status, reason, since }) => `It has ${type}=${status} (${reason}) since ${formatInstant(since)}.`,
  );
  const isOff = request && isServed(request) && !settings['enable-provisioning-requests'];
  const otherwise = `is not served by Davit, ${isOff ? 'as enable-provisioning-requests is off' : 'which leaves it to whatever serves its class'}`;
  return { kind: 'ProvisioningRequest', id, facts: [`Its class is ${request?.className}.`, ...conditions], otherwise };
}

function knownPodGroup(subject: Subject, { snapshot: { workloads } }: PlanInput): Known {
  const groups = new Map(workloads === 'NotRead' ? [] : workloads.podGroups?.map((each) => [each.id, each]));
  const id = resolve(subject, [...groups.keys()]);
  const facts = [`Its minimum is ${count(groups.get(id)?.minMember ?? 0, 'member')}.`];
  return { kind: 'PodGroup', id, facts, otherwise: 'does not wait for room as a gang' };
}

/** A ProvisioningRequest or a PodGroup, with its pods. */
export function explainGang(subject: Subject, input: PlanInput, plan: Plan): Answer {
  const isRequest = subject.kind === 'provisioningrequest';
  const { kind, id, facts, otherwise } = (isRequest ? knownRequest : knownPodGroup)(subject, input);
  const idOf = isRequest ? requestIdOf : podGroupIdOf;
  const live = allPodsOf(input.snapshot).filter((pod) => idOf(pod) === id && !isFinished(pod));
  const slice = sliceOf(live, plan);
  const gangs = plan.gangs.filter((each) => each.kind === kind && each.gang === id);
  const [verdict] = gangs;
  const [miss] = verdict?.groups ?? [];
  const bound = live.filter(({ nodeName }) => nodeName).length;
  return {
    ...NOTHING,
    ...slice,
    // The gang's verdict says the same.
    pods: slice.pods.filter(({ reason }) => reason !== 'WaitingForGang'),
    gangs,
    subject: `${subject.kind}/${id}`,
    conclusion: sentences(
      `${kind} ${id} ${verdict ? standingOf(verdict) : otherwise}.`,
      miss && nearestMiss(miss, plan),
    ),
    reason: verdict?.reason,
    until: verdict?.until,
    facts: [...facts, `It has ${count(bound, 'pod')} on nodes and ${live.length - bound} pending.`],
  };
}
