// The life of a ProvisioningRequest. Its conditions are the truth about it, so that lost memory loses no booking.
import { isDeepStrictEqual } from 'node:util';
import {
  CHECK_CAPACITY,
  endOf,
  isServed,
  type ProvisioningRequest,
  requestIdOf,
  sizeOfRequest,
  trueSince,
} from '../../model/gangs.ts';
import { MOST_SIMULATED_PODS } from '../../model/limits.ts';
import { isFinished, type Pod } from '../../model/pod.ts';
import { compareText } from '../../model/text.ts';
import { DAY, type Instant, isInFuture, MINUTE } from '../../model/time.ts';
import type { SimulationScope } from '../simulation/simulation.ts';
import type { PlanInput } from '../state/input.ts';
import type { Gang } from './gangs.ts';
import { copiesOf, withinAllowance } from './requests.ts';

/** Both as in Cluster Autoscaler. */
export const BOOKING_TIME = 10 * MINUTE;
export const LONGEST_WAIT = 7 * DAY;
/** A request may be applied a moment before its PodTemplate. */
const TEMPLATE_TIME = 2 * MINUTE;

export type RequestState = { readonly request: ProvisioningRequest } & (
  | { readonly phase: 'Open'; readonly gang: Gang }
  /** `pods` stand for the consumers that have no node yet, except those of a `template` that is missing. */
  | { readonly phase: 'Booked'; readonly pods: readonly Pod[]; readonly template?: string; readonly until: Instant }
  /** Without a `template` that is missing, it has too many pods. It fails at `until`. */
  | { readonly phase: 'Invalid'; readonly template?: string; readonly until: Instant }
  /** `Queued`: smaller requests have all the pods that one run simulates. */
  | { readonly phase: 'Queued' | 'BookingExpired' | 'Expired' | 'Ended' }
);

/** Oldest first. */
export const servedRequests = ({ snapshot, settings }: PlanInput): ProvisioningRequest[] =>
  (settings['enable-provisioning-requests'] ? (snapshot.provisioningRequests ?? []) : [])
    .filter(isServed)
    .sort((a, b) => a.createdAt - b.createdAt || compareText(a.id, b.id));

/** Each consumer takes the place of a pod that asks for the same, or else of any. */
function unconsumed(pods: readonly Pod[], consumers: readonly Pod[]): Pod[] {
  const sets = [...Map.groupBy(pods, ({ spec }) => spec).values()];
  const unmatched = consumers.filter(
    ({ spec }) => !sets.find(([pod]) => isDeepStrictEqual(pod?.spec.requests, spec.requests))?.pop(),
  );
  return sets.flat().slice(unmatched.length);
}

export function requestStates(scope: SimulationScope): RequestState[] {
  const { snapshot, simulation, now } = scope;
  const requests = snapshot.workloads === 'NotRead' ? [] : servedRequests(scope);
  if (requests.length === 0) return [];
  const templates = new Map(snapshot.podTemplates?.map((template) => [template.id, template]));
  const consumers = Map.groupBy(
    simulation.workloads.boundPods.filter((pod) => !isFinished(pod)),
    requestIdOf,
  );

  /** Consumers that were created along with their request take its nodes one by one, as they come. */
  function podsOf({ id: own, name, podSets }: ProvisioningRequest): Pod[] {
    const controller = { kind: 'ProvisioningRequest', name };
    const pods = podSets.flatMap(({ count, template: id }, set) => {
      const template = templates.get(id);
      return template ? copiesOf({ ...template, controller }, `${name}(${set + 1})`, count) : [];
    });
    return unconsumed(pods, consumers.get(own) ?? []);
  }

  function stateOf(request: ProvisioningRequest): RequestState {
    const { createdAt, podSets } = request;
    if (endOf(request)) return { request, phase: 'Ended' };
    const size = sizeOfRequest(request);
    const template = podSets.find((each) => !templates.has(each.template))?.template;
    const bookedAt = trueSince(request, 'Provisioned');
    if (bookedAt !== undefined) {
      const until = bookedAt + BOOKING_TIME;
      if (now >= until || isInFuture(bookedAt, now)) return { request, phase: 'BookingExpired' };
      const pods = size > MOST_SIMULATED_PODS ? [] : podsOf(request);
      return { request, phase: 'Booked', pods, template, until };
    }
    // One that was written by hand has no date.
    if (createdAt > 0 && now >= createdAt + LONGEST_WAIT) return { request, phase: 'Expired' };
    if (size > MOST_SIMULATED_PODS) return { request, phase: 'Invalid', until: now };
    if (template) return { request, phase: 'Invalid', template, until: createdAt + TEMPLATE_TIME };
    return { request, phase: 'Queued' };
  }

  function opened(request: ProvisioningRequest): RequestState {
    const { id, createdAt, className } = request;
    const [pods, buysNothing] = [podsOf(request), className === CHECK_CAPACITY];
    const gang: Gang = {
      origin: 'Gang',
      kind: 'ProvisioningRequest',
      id,
      pods,
      least: pods.length,
      createdAt,
      buysNothing,
    };
    return { request, phase: 'Open', gang };
  }

  const states = requests.map(stateOf);
  const queued = states.flatMap(({ request, phase }) => (phase === 'Queued' ? request : []));
  const planned = withinAllowance(queued, sizeOfRequest);
  return states.map((state) => (planned.has(state.request) ? opened(state.request) : state));
}
