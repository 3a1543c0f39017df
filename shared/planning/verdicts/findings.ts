import type { Backoff } from '../../model/memory.ts';
import { damageFinding } from '../../model/memory-faults.ts';
import { type GroupSize, unfilledOf } from '../../model/node-group.ts';
import { describeOffering } from '../../model/offering.ts';
import type { Finding } from '../../model/plan.ts';
import { compareText, count, listOf, sentences } from '../../model/text.ts';
import { formatInstant } from '../../model/time.ts';
import { unhealthyCluster } from '../disruption/scope.ts';
import type { FleetGroup, PlanContext } from '../state/fleet.ts';
import type { Disregarded } from '../state/future-times.ts';
import { activePauses, holdsOn, newerMemoryBlocker, rivalBlocker } from '../state/group-blockers.ts';
import { GROUP_OPTIONS, readGroupOptions } from '../state/group-options.ts';
import { failedVms } from '../state/launches.ts';
import { liveRival, plansAsIfAlone } from '../state/rivals.ts';
import { describeGroupBlocker } from './groups.ts';
import { describeNodeBlocker } from './node-blockers.ts';
import { asSubject } from './wording.ts';

const MOST_UNDECODABLE = 20;

const BACKOFF_FIXES: Record<Backoff['reason'], string> = {
  Quota: 'Raise the quota.',
  Stockout: 'Add a group of another machine type or zone to fall back on.',
  NoAddresses: 'Give the group a subnet with free addresses.',
  BadTemplate: 'Mend the group’s launch configuration.',
  Other: 'Look at the group’s activity in the cloud console.',
  Timeout: 'Look at the group’s activity in the cloud console.',
  NeverJoined: 'Read the boot log that the reaper saves in its log.',
};

const POOL_BACKOFF_FIXES: Record<Backoff['reason'], string> = {
  ...BACKOFF_FIXES,
  Stockout: 'Allow the pool more instance types or zones to fall back on.',
  NoAddresses: 'Give the pool a subnet with free addresses.',
  BadTemplate: 'Mend the pool’s launch template.',
  Other: 'Look for the pool’s CreateFleet calls in CloudTrail.',
  Timeout: 'Look for the pool’s CreateFleet calls in CloudTrail.',
};

function howToOptIn({ cloud, cluster }: PlanContext['settings']): string {
  const name = cluster ?? 'CLUSTER';
  const byName = 'name them in the setting nodes, as MIN:MAX:NAME';
  const check = cluster ? `Check that the cluster is called ${cluster}.` : 'Set cluster to the cluster’s name.';
  const tags = {
    aws: `k8s.io/cluster-autoscaler/enabled and k8s.io/cluster-autoscaler/${name}`,
    azure: `cluster-autoscaler-enabled=true, cluster-autoscaler-name=${name}, min and max`,
  };
  if (!cloud) return `Tag the worker groups or ${byName}.`;
  if (cloud === 'gcp') return `Select the worker groups with node-group-auto-discovery, or ${byName}.`;
  return `${check} Tag the worker groups with ${tags[cloud]}, or ${byName}.`;
}

function noGroups({ fleet, settings }: PlanContext): Finding[] {
  if (fleet.groups.some(({ managed }) => managed) || fleet.unreadable.length > 0) return [];
  const others = fleet.groups
    .flatMap(({ cloud, blockers: { grow } }) => (grow ? describeGroupBlocker(grow, cloud).message : []))
    .slice(0, 5);
  const message = sentences('Davit has no node group to manage, so it can explain but not resize.', ...others);
  const fix = `${howToOptIn(settings)} For a plan from files, add NodeGroup documents, as \`davit snapshot\` does.`;
  return [{ severity: 'error', reason: 'NoGroups', message, fix }];
}

function rivalFindings(context: PlanContext): Finding[] {
  const blocker = rivalBlocker(context);
  if (blocker) return [{ severity: 'warning', ...describeGroupBlocker(blocker), reason: 'OtherAutoscaler' }];
  const rival = liveRival(context);
  if (!rival || context.settings['coexist-with-other-autoscaler']) return [];
  const message = `${rival.name} is live (${rival.evidence}). This is planned as if Davit were alone; a live run holds back.`;
  const severity = context.settings['dry-run'] ? 'info' : 'warning';
  return [{ severity, reason: 'OtherAutoscaler', message, fix: `Stop ${rival.name} when Davit is to take over.` }];
}

function pauseFindings(context: PlanContext): Finding[] {
  const known = new Set([...context.fleet.groups, ...context.fleet.unreadable].map(({ name }) => name));
  return activePauses(context).map((pause) => {
    const { message, ...verdict } = describeGroupBlocker({ kind: 'Paused', pause, until: pause.until });
    const unknown =
      pause.group === undefined || known.has(pause.group)
        ? ''
        : ` No group has that name; there are ${listOf([...known])}.`;
    return { severity: 'warning', ...verdict, reason: 'Paused', group: pause.group, message: `${message}${unknown}` };
  });
}

export const describeUnaccounted = (group: GroupSize, names: readonly string[]): string =>
  `Group ${group.name} lists ${count(group.targetSize - unfilledOf(group), 'VM')} for its size of ${group.targetSize}, and no group lists ${count(names.length, 'Ready node')} that may be its own (${listOf(names)}). The size is not lowered, as the cloud could then delete working nodes.`;

function groupFindings(group: FleetGroup, context: PlanContext): Finding[] {
  const { name, cloud, backoff } = group;
  const findings = [...cloud.advice];
  for (const { option, value, fault } of readGroupOptions(cloud, context.settings).ignored) {
    const message = `${asSubject(cloud)} has the option ${option} with the value ${JSON.stringify(value)}, which is ignored.`;
    const fix = fault ? `Correct it: ${fault}.` : `Use one of ${GROUP_OPTIONS.join(', ')}.`;
    findings.push({ severity: 'warning', reason: 'MalformedHint', group: name, message, fix });
  }
  const registered = group.nodes.map(({ node }) => node);
  const alone = plansAsIfAlone(context)
    ? ` This is planned as if Davit were alone; a live run leaves ${name} as it is.`
    : '';
  for (const { reason, message, fix } of holdsOn(cloud, registered)) {
    const severity = reason === 'Upgrading' || reason === 'Busy' ? 'info' : 'warning';
    if (reason === 'OtherAutoscaler') findings.push({ severity, reason, group: name, message: message + alone, fix });
    else findings.push({ severity, reason: 'GroupHeld', group: name, message, fix });
  }
  if (failedVms(group) > 0 && group.unaccounted.length > 0) {
    const message = describeUnaccounted(cloud, group.unaccounted);
    const fix = `Compare the group’s members in the cloud console. If those nodes are not its own, give group ${name} a label that they lack.`;
    findings.push({ severity: 'warning', reason: 'NodesUnaccountedFor', group: name, message, fix });
  }
  if (backoff) {
    const message = `${asSubject(cloud)} is backed off (${backoff.reason}): ${backoff.message}`;
    const [fix, until] = [BACKOFF_FIXES[backoff.reason], formatInstant(backoff.until)];
    findings.push({ severity: 'warning', reason: 'GroupBackedOff', group: name, message, fix, until });
  }
  return [...findings, ...(backoff ? [] : offeringFindings(group))];
}

/** A stock-out is routine while other offerings are left. */
function offeringFindings(group: FleetGroup): Finding[] {
  const { name, offerings: { all } = { all: [] } } = group;
  const shunned = all.flatMap((offering) => {
    const backoff = group.backoffOf(offering);
    return backoff ? [{ ...backoff, id: offering.id }] : [];
  });
  return Array.from(
    Map.groupBy(shunned, ({ reason }) => reason),
    ([reason, alike]): Finding => {
      const last = alike.reduce((a, b) => (b.until > a.until ? b : a));
      const names = listOf(
        alike.map(({ id }) => describeOffering(id)),
        3,
      );
      const isWhole = shunned.length === all.length;
      return {
        severity: isWhole || reason !== 'Stockout' ? 'warning' : 'info',
        reason: isWhole ? 'GroupBackedOff' : 'OfferingsBackedOff',
        group: name,
        message: `In ${name}, launching ${names} is backed off (${reason}): ${last.message}`,
        fix:
          isWhole || reason !== 'Stockout'
            ? (group.cloud.isPool ? POOL_BACKOFF_FIXES : BACKOFF_FIXES)[reason]
            : undefined,
        until: formatInstant(last.until),
      };
    },
  );
}

function unreadFindings({ fleet, snapshot, settings }: PlanContext): Finding[] {
  const groups = fleet.unreadable.map(
    ({ name, message, target }): Finding => ({
      severity: 'warning',
      reason: 'GroupUnreadable',
      group: name,
      message: `${asSubject({ name, isPool: settings.pools.some((pool) => pool.name === name) })} could not be read, so it counts at ${target} and is left alone: ${message}`,
      fix: 'If this lasts, run `davit doctor`.',
    }),
  );
  const objects = [...snapshot.undecodable, ...(snapshot.workloads === 'NotRead' ? [] : snapshot.workloads.undecodable)]
    .map(
      ({ kind, namespace, name, message }) =>
        `${kind} ${namespace ? `${namespace}/` : ''}${name} could not be read, and is skipped: ${message}`,
    )
    .sort(compareText);
  const more = objects.length - MOST_UNDECODABLE;
  const messages =
    more > 0 ? [...objects.slice(0, MOST_UNDECODABLE), `${more} more objects could not be read.`] : objects;
  return [
    ...groups,
    ...messages.map(
      (message): Finding => ({ severity: 'warning', reason: 'OddObject', message, fix: 'Correct or delete it.' }),
    ),
  ];
}

/** What there is to say about the cluster and the set-up as a whole. */
export function surveyFindings(context: PlanContext): Finding[] {
  const [unhealthy, newer] = [unhealthyCluster(context), newerMemoryBlocker(context)].map(
    (blocker) => blocker && describeNodeBlocker(blocker, context),
  );
  return [
    ...noGroups(context),
    ...(unhealthy ? [{ severity: 'error', ...unhealthy, reason: 'ClusterUnhealthy' } as const] : []),
    ...(newer ? [{ severity: 'warning', ...newer, reason: 'MemoryFromNewerDavit' } as const] : []),
    ...rivalFindings(context),
    ...pauseFindings(context),
    ...unreadFindings(context),
    ...context.fleet.groups.filter(({ managed }) => managed).flatMap((group) => groupFindings(group, context)),
  ];
}

export function disregardedFindings({ damage, times }: Disregarded): Finding[] {
  const dated = [...times].map(([subject, time]) => `${subject} (${formatInstant(time)})`);
  const message = `Davit does not go by these times, which lie in the future: ${listOf(dated)}.`;
  const fix = 'Correct the clock of whatever wrote them, or delete what is left over.';
  const future: Finding = { severity: 'warning', reason: 'DatedInFuture', message, fix };
  return [...(damage ? [damageFinding(damage)] : []), ...(dated.length > 0 ? [future] : [])];
}
