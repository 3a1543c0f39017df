// What there is to say about provisioning that is said of no pending pod.
import type { Finding } from '../../model/plan.ts';
import type { Pod } from '../../model/pod.ts';
import { count, listOf } from '../../model/text.ts';
import type { SizeRequest } from '../demand/requests.ts';
import type { DisruptionScope } from '../disruption/scope.ts';
import type { Provision } from '../provision/provision.ts';
import type { FleetGroup } from '../state/fleet.ts';
import { describeGroupBlocker } from './groups.ts';
import { describeMinimum } from './node-blockers.ts';
import { type PodOutcome, RAISE_STEPS } from './pods.ts';
import { asSubject } from './wording.ts';

const GROWS: Record<SizeRequest['cause'], (group: FleetGroup) => string> = {
  Raised: (group) => `toward its minimum, ${describeMinimum(group).by}`,
  Enforced: () => 'toward its minimum (enforce-node-group-min-size)',
  Interrupted: () => 'to stay at its minimum once its interrupted nodes have gone',
  OutOfService: () => 'to have its minimum without its NotReady and cordoned nodes',
  Spares: ({ spares }) => `to keep ${count(spares.wanted, 'spare node')}`,
  Owed: () => 'back to the size that it had before it slept or a VM was replaced',
  Replacement: () => 'to stay at its minimum while a node is replaced',
  Verification: () => 'for `davit verify`',
};

export function describeUnmet({ group, size, blocker, cause: why }: Provision['unmet'][number]): Finding {
  const cause = describeGroupBlocker(blocker, group.cloud);
  const purpose = why === 'OutOfService' ? `, ${GROWS[why](group)}` : '';
  const message = `${asSubject(group.cloud)} should have ${size} nodes${purpose}, and has ${group.target}. ${cause.message}`;
  return { ...cause, severity: 'warning', reason: 'BelowFloor', group: group.name, message };
}

function headroomFinding({ pods, placed, said }: PodOutcome, headroom: ReadonlySet<Pod>): Finding[] {
  const { length } = pods.filter((pod) => headroom.has(pod));
  if (length === 0 || placed === 'existing' || placed === 'upcoming') return [];
  const room = `Headroom for ${count(length, 'pod')}`;
  if (placed === 'purchase') {
    const message = `${room} is to be bought in ${listOf(said.groups.map(({ group }) => group))}.`;
    return [{ severity: 'info', reason: 'BuyingAhead', message }];
  }
  const [nearest] = said.groups;
  const message = `${room} cannot be kept. ${nearest ? `${nearest.group}: ${nearest.message}` : said.message}`;
  return [{ severity: 'warning', reason: 'HeadroomShort', message, fix: nearest?.fix }];
}

export function provisionFindings(
  { unmet, unplanned, launches }: Provision,
  minimums: readonly SizeRequest[],
  outcomes: readonly PodOutcome[],
  { priorities, headroom }: DisruptionScope,
): Finding[] {
  const findings: Finding[] = [];
  if (priorities.fault !== undefined) {
    const message = `The priorities in ConfigMap cluster-autoscaler-priority-expander cannot be read, so no group is preferred: ${priorities.fault}`;
    const fix = 'Write a map from whole numbers to lists of regular expressions in Go’s syntax, such as 10: [".*"].';
    findings.push({ severity: 'warning', reason: 'PrioritiesInvalid', message, fix });
  }
  findings.push(...unmet.filter(({ blocker }) => blocker.kind !== 'WriteInFlight').map(describeUnmet));
  if (unplanned > 0) {
    const message = `This run reached max-planning-steps, and leaves ${count(unplanned, 'pending pod')} to later runs. No node is removed as unneeded until one run can plan them all.`;
    const fix = `Delete pending pods that can never run. ${RAISE_STEPS}`;
    findings.push({ severity: 'warning', reason: 'PlanningLimitReached', message, fix });
  }
  for (const { group, size, cause } of minimums.filter(({ group }) =>
    launches.some((each) => each.group === group.name),
  )) {
    const message = `${asSubject(group.cloud)} grows ${GROWS[cause](group)}, which takes ${count(size, 'node')}.`;
    findings.push({ severity: 'info', reason: 'BuyingAhead', group: group.name, message });
  }
  return [...findings, ...outcomes.flatMap((outcome) => headroomFinding(outcome, headroom))];
}
