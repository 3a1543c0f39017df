import { isServed } from '../../model/gangs.ts';
import { listOf, sentences } from '../../model/text.ts';
import { MINUTE } from '../../model/time.ts';
import type { PlanContext } from '../../planning/state/fleet.ts';
import type { DoctorFinding } from './types.ts';

/** A live autoscaler accepts a request long before this. */
const UNSERVED_AFTER = 5 * MINUTE;

/** The requests that nobody has taken up, and that Davit will not. */
export function unservedRequests({ snapshot, settings, now }: PlanContext): DoctorFinding[] {
  const unserved = (snapshot.provisioningRequests ?? []).filter(
    (request) =>
      request.conditions.length === 0 &&
      (isServed(request) ? !settings['enable-provisioning-requests'] : now >= request.createdAt + UNSERVED_AFTER),
  );
  return [...Map.groupBy(unserved, (request) => (isServed(request) ? '' : request.className))].map(([other, alike]) => {
    const lead = `Nobody has answered ProvisioningRequest ${listOf(alike.map(({ id }) => id).sort())}.`;
    const [cause, fix] = other
      ? [
          `Davit leaves the class ${other}, and any processorInstance, to others.`,
          'Run what serves it, or change the class.',
        ]
      : ['Davit would, but enable-provisioning-requests is off.', 'Turn enable-provisioning-requests on.'];
    return { severity: 'warning', reason: 'RequestNotServed', message: sentences(lead, cause), fix };
  });
}
