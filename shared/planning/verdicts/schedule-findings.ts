import type { Finding } from '../../model/plan.ts';
import { ALL_GROUPS } from '../../model/settings/structured.ts';
import { count, listOf } from '../../model/text.ts';
import { formatInstant } from '../../model/time.ts';
import { GKE_POOL_LABEL } from '../../model/well-known.ts';
import type { BlockingWebhook } from '../state/blocking-webhooks.ts';
import type { FleetGroup, PlanContext } from '../state/fleet.ts';

function asleep({ name, cloud, memory }: FleetGroup, { settings }: PlanContext): Finding[] {
  if (!memory.sleep) return [];
  const kept = cloud.minSize > 0 ? ` It keeps its minimum of ${count(cloud.minSize, 'node')}.` : '';
  const unmovable = settings['sleep-evicts-unmovable-pods']
    ? 'Pods without a controller or with local storage are evicted too, and are lost. A pod that an annotation or its disruption budget protects keeps its node.'
    : 'A pod without a controller, with local storage, or protected by an annotation or its disruption budget is not evicted, and keeps its node.';
  const wakes = cloud.isPool
    ? `Pool ${name} sleeps, and afterwards grows as pods ask`
    : `Group ${name} sleeps, and wakes to ${count(memory.sleep.size, 'node')}`;
  const message = `${wakes}.${kept} Evicted pods wait until then, unless a group that is awake fits them. ${unmovable}`;
  const [fix, until] = ['To end it now, run `davit wake`.', formatInstant(memory.sleep.until)];
  return [{ severity: 'info', reason: 'Asleep', group: name, message, fix, until }];
}

function unknownGroups({ settings, fleet }: PlanContext): Finding[] {
  const known = [...fleet.groups, ...fleet.unreadable].map(({ name }) => name);
  const headroom = [...settings.headroom, ...settings.schedules.flatMap((schedule) => schedule.headroom ?? [])];
  // A GKE pool has a group in each zone, and one price for them all.
  const pools = fleet.groups.map(({ cloud }) => cloud.template?.labels[GKE_POOL_LABEL]);
  const named = [
    ...headroom.flatMap(({ group }) => group ?? []),
    ...settings.schedules.flatMap(({ sleep = [], 'min-size': sizes = {} }) => [
      ...sleep.filter((name) => name !== ALL_GROUPS),
      ...Object.keys(sizes),
    ]),
    ...Object.keys(settings['hourly-price']).filter((name) => !pools.includes(name)),
  ];
  const unknown = [...new Set(named)].filter((name) => !known.includes(name));
  if (unknown.length === 0) return [];
  const message = `The settings name ${listOf(unknown)}, but no group is called that.`;
  const fix = `Use one of: ${listOf(known, 20) || 'none is known'}.`;
  return [{ severity: 'warning', reason: 'UnknownGroup', message, fix }];
}

export const describeWebhook = ({ webhook: { name, service }, refuses }: BlockingWebhook) => ({
  message: `The webhook ${name} fails closed and runs in the cluster (${service.namespace}/${service.name}). Without nodes it would refuse ${listOf(refuses)}.`,
  fix: 'Set its failurePolicy to Ignore, or exempt those with its rules or namespaceSelector.',
});

export function scheduleFindings(context: PlanContext): Finding[] {
  const { groups, sleep } = context.fleet;
  const refusals = sleep.blockingWebhooks.map((webhook): Finding => {
    const { message, fix } = describeWebhook(webhook);
    return {
      severity: 'error',
      reason: 'SleepRefused',
      message: `${listOf([...sleep.wanted.keys()].sort())} will not sleep, as Davit might not be able to wake the cluster. ${message}`,
      fix,
    };
  });
  return [...refusals, ...groups.flatMap((group) => asleep(group, context)), ...unknownGroups(context)];
}
