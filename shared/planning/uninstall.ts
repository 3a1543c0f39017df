import { hasMark, isMark } from '../model/node.ts';
import { emptyPlan, type Finding, type Plan } from '../model/plan.ts';
import { boundPodsOf } from '../model/snapshot.ts';
import { isReleased } from '../model/surge.ts';
import { count } from '../model/text.ts';
import { POOL_LABEL } from '../model/well-known.ts';
import { type FleetGroup, type FleetNode, upcomingVms } from './state/fleet.ts';
import type { PlanInput } from './state/input.ts';
import { planLabelling } from './state/labelling.ts';
import { clusterAutoscalerMayTaint } from './state/rivals.ts';
import { survey } from './state/survey.ts';
import { planUnprotecting } from './state/withdrawals.ts';

function wakeUp({ name, target, cloud, memory }: FleetGroup): Plan['grow'] {
  const to = Math.min(Math.max(memory.sleep?.size ?? 0, memory.owed?.size ?? 0), cloud.maxSize ?? 0);
  return to > target ? [{ group: name, from: target, to }] : [];
}

const isBeingDeleted = ({ node, instance }: FleetNode): boolean =>
  hasMark(node, 'deleting') && instance?.state === 'Stopping';

const unfinished = (message: string): Finding => ({
  severity: 'error',
  reason: 'UninstallUnfinished',
  message,
  fix: 'Run `davit uninstall` again in two minutes.',
});

const leftRunning = ({ name, target }: FleetGroup): Finding => ({
  severity: 'warning',
  reason: 'PoolLeftRunning',
  group: name,
  message: `Pool ${name} has ${count(target, 'VM')}, which no group owns. They keep running, and nothing will replace or remove them.`,
  fix: `Drain the nodes with the label ${POOL_LABEL}=${name}, and end their VMs, which have that tag.`,
});

/** Ends every drain and surge, wakes what sleeps and lifts all that Davit set. An error means that the memory is still needed. */
export function planUninstall(input: PlanInput): Plan {
  const context = { ...input, fleet: survey(input) };
  const { groups, nodes, unreadable } = context.fleet;
  // Beside a live Cluster Autoscaler the two shared taints may be its own, and it clears stale ones itself.
  const marked = nodes.filter(({ node, group }) =>
    clusterAutoscalerMayTaint(group?.cloud, input) ? hasMark(node, 'deleting') : node.taints.some(isMark),
  );
  const settled = marked.filter(({ node, group }) => !(hasMark(node, 'deleting') && group?.memory.write));
  const unprotect = planUnprotecting(context, []);
  const label = planLabelling(context.fleet);
  // Nothing else would give a pool's new node its labels, or end a VM that never joins.
  const launching = groups.filter(
    (group) =>
      group.cloud.isPool &&
      upcomingVms(group) + group.longUnregistered.length > label.filter((each) => each.group === group.name).length,
  );
  const unsettled = groups.filter(
    ({ name, memory }) => memory.write ?? (memory.protected && !unprotect.some(({ group }) => group === name)),
  );
  return {
    ...emptyPlan(input.now),
    grow: groups.flatMap(wakeUp),
    label,
    remove: settled
      .filter(isBeingDeleted)
      .map(({ node, group }) => ({ node: node.name, group: group?.name ?? '', evict: [], evictLast: [] })),
    restore: settled
      .filter((each) => !isBeingDeleted(each))
      .map(({ node, group }) => ({ node: node.name, group: group?.name ?? '' })),
    unsurge: boundPodsOf(input.snapshot)
      .filter((pod) => isReleased(pod) && pod.deletionDeadline === undefined)
      .map(({ id }) => ({ pod: id })),
    unprotect,
    findings: [
      ...unsettled.map(({ name }) =>
        unfinished(`The last change to group ${name} has not settled, so Davit's memory is kept.`),
      ),
      ...launching.map(({ name }) =>
        unfinished(
          `Pool ${name} has VMs that have not joined, so Davit's memory is kept. End any that never do by hand.`,
        ),
      ),
      ...groups.filter(({ cloud, target }) => cloud.isPool && target > 0).map(leftRunning),
      ...unreadable.map(({ name, message }) =>
        unfinished(`Group ${name} could not be read, so Davit's memory is kept: ${message}`),
      ),
    ],
  };
}
