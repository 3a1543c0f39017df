import type { LaunchFailure } from '../../../model/node-group.ts';
import type { OfferingId } from '../../../model/offering.ts';
import { codedFailure, type Failure } from '../failures.ts';
import { quotaClassOf } from '../quota-classes.ts';
import type { Vm } from './vms.ts';

const ABOUT_SPOT = /ServiceLinkedRole/i;
const ABOUT_SUBNET = /Subnet/i;
const ABOUT_TYPE = /Unsupported|InvalidFleetConfiguration|InvalidParameterCombination|instance type/i;

/** Which offerings would fail as this one did. Naming too few walks through the catalogue, and too many stops a pool. */
function reachOf({ reason, message }: Failure, offering: Partial<OfferingId>): Partial<OfferingId> {
  const { type, zone, capacityType } = offering;
  if (ABOUT_SPOT.test(message)) return { capacityType };
  if (reason === 'NoAddresses') return { zone };
  if (reason === 'Quota') {
    if (/Volume/i.test(message)) return {};
    // Nearly all spot shares this quota, and the pods should get on-demand at once.
    const isAllSpot = capacityType === 'spot' && quotaClassOf(type ?? '') === 'Standard';
    // A vCPU quota holds in every zone, and may have room for a smaller type.
    return isAllSpot || /FleetCount/i.test(message) ? { capacityType } : { type, capacityType };
  }
  if (reason !== 'BadTemplate') return offering;
  if (ABOUT_TYPE.test(message)) return { type, zone };
  return ABOUT_SUBNET.test(message) ? { zone } : {};
}

export function failureAt(offering: Partial<OfferingId>, code?: string, message?: string): Failure {
  const failure = codedFailure(code, message);
  return { ...failure, ...reachOf(failure, offering) };
}

/** The reasons that EC2 gives only while a VM launches. */
const ENDED_AT_LAUNCH = /InternalError|Insufficient|Invalid|LimitExceeded/;

/** EC2 answers an order before it has made the VMs' disks, and ends a VM whose disk it then cannot make. */
export function endedAtLaunch({ instance, stateReason }: Vm): LaunchFailure[] {
  const { state, type, zone, capacityType, createdAt } = instance;
  const { Code = '', Message } = stateReason ?? {};
  if (state !== 'Stopping' || createdAt === undefined || !ENDED_AT_LAUNCH.test(Code)) return [];
  return [{ ...failureAt({ type, zone, capacityType }, Code, Message), at: createdAt }];
}
