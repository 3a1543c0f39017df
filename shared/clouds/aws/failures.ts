import { type Activity, DescribeScalingActivitiesCommand } from '@aws-sdk/client-auto-scaling';
import { isZonal, type LaunchFailure } from '../../model/node-group.ts';
import { truncate } from '../../model/text.ts';
import { MINUTE, SECOND } from '../../model/time.ts';
import { type Causes, causeIn } from '../common/failures.ts';
import type { Aws } from './connection.ts';

/** Activities carry free text, sometimes with an error code and sometimes without. */
const CAUSES: Causes = [
  ['NoAddresses', /InsufficientFreeAddresses|(enough|insufficient) free (\w+ )?addresses|IpAddressLimitExceeded/i],
  // A rate limit is no quota that anyone could raise.
  ['Other', /Request ?Limit ?Exceeded|Rate exceeded/i],
  [
    'Quota',
    /LimitExceeded|CountExceeded|(count|limit) exceeded|\bquota\b|more (vCPU capacity|instances \(\d+\)) than/i,
  ],
  ['Quota', /exceeded your maximum|reached (the|your) (limit|maximum)/i],
  ['Stockout', /Insufficient ?\w*Capacity|not (have )?(sufficient|enough) (\S+ ){0,3}capacity|no Spot capacity/i],
  ['Stockout', /Unfulfillable|Unable to fulfill capacity|ReservationCapacityExceeded|capacity-not-available/i],
  ['Stockout', /SpotMaxPriceTooLow|lower than the minimum required Spot|Capacity Reservation.* not (yet )?active/i],
  // A zone that does not offer the type is like one that has run out of it: another zone may have it.
  [
    'Stockout',
    /not supported in your requested Availability Zone|Availability Zone is (no longer supported|currently constrained)/i,
  ],
  [
    'BadTemplate',
    /Invalid|Malformed|Unsupported|not (supported|valid|authorized|eligible)|does not (exist|match|support)/i,
  ],
  ['BadTemplate', /Client\.InternalError|KMS key|may not be used|must use a valid|Missing ?(Input|Parameter)/i],
  [
    'BadTemplate',
    /OptInRequired|accept terms and subscribe|smaller than snapshot|belong to different networks|is unknown/i,
  ],
];

export type Failure = Omit<LaunchFailure, 'at'>;

export const NO_REASON_GIVEN: Failure = { reason: 'Other', message: 'AWS launched too few VMs, and gave no reason.' };

/** A failure that a call answered with. */
export function codedFailure(code = '', words = ''): Failure {
  const message = words.startsWith(code) ? words : [code, words].filter(Boolean).join(': ');
  return { reason: causeIn(CAUSES, code, words), message: truncate(message, 500) };
}

const MOST_FAILURES = 10;
const SAME_REQUEST = 10 * SECOND;

const hasFailed = ({ StatusCode }: Activity): boolean => StatusCode === 'Failed' || StatusCode === 'Cancelled';
const startOf = (activity: Activity | undefined): number => activity?.StartTime?.getTime() ?? 0;
const zoneOf = ({ Details = '', StatusMessage = '' }: Activity): string | undefined =>
  /"Availability Zone"\s*:\s*"([^"]+)"/.exec(Details)?.[1] ??
  /Availability Zone(?: you requested)? \(([\w-]+)\)/.exec(StatusMessage)?.[1];

function failureOf(activity: Activity): LaunchFailure {
  const { StartTime, EndTime, StatusMessage, Description = '' } = activity;
  const message = StatusMessage ?? Description;
  const at = (EndTime ?? StartTime)?.getTime() ?? 0;
  return { at, reason: causeIn(CAUSES, message), message: truncate(message, 500), zone: zoneOf(activity) };
}

/** A request for fifty VMs fails fifty times at once. One failure of a kind for each zone and minute tells the same. */
const kindOf = ({ at, reason, zone, type, capacityType }: LaunchFailure): string =>
  [reason, zone, type, capacityType, Math.floor(at / MINUTE)].join();

/** Newest first. */
export function distinctFailures(failures: readonly LaunchFailure[]): LaunchFailure[] {
  const kinds = Map.groupBy(
    failures.toSorted((a, b) => b.at - a.at),
    kindOf,
  );
  return [...kinds.values()].flatMap((alike) => alike.slice(0, 1)).slice(0, MOST_FAILURES);
}

/** The launches that failed since the group's last success, newest first. */
export async function readFailures(aws: Aws, group: string, abortSignal: AbortSignal): Promise<LaunchFailure[]> {
  const command = new DescribeScalingActivitiesCommand({ AutoScalingGroupName: group, MaxRecords: 100 });
  const { Activities = [] } = await aws.autoScaling.send(command, { abortSignal });
  const launches = Activities.filter(({ Description = '' }) => /^Launching/i.test(Description));
  // When a request is filled in part, its successes and its failures begin within moments of each other.
  const since = startOf(launches.find(({ StatusCode }) => StatusCode === 'Successful')) - SAME_REQUEST;
  const otherZoneLaunched = (failure: LaunchFailure): boolean =>
    failure.zone !== undefined &&
    launches.some(
      (launch) =>
        !hasFailed(launch) &&
        (zoneOf(launch) ?? failure.zone) !== failure.zone &&
        startOf(launch) > failure.at - SAME_REQUEST,
    );
  const failures = launches
    .filter(hasFailed)
    .map(failureOf)
    .filter((failure) => failure.at > since && !(isZonal(failure) && otherZoneLaunched(failure)));
  return distinctFailures(failures);
}
