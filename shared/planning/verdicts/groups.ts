// Words for what keeps a group from changing, and from taking a pod.

import type { Pause } from '../../model/controls.ts';
import { describeOffering } from '../../model/offering.ts';
import type { Verdict } from '../../model/plan.ts';
import { formatAmount } from '../../model/quantity.ts';
import type { NodeReason } from '../../model/reasons/nodes.ts';
import type { GroupReason } from '../../model/reasons/pods.ts';
import { count, listOf, sentences } from '../../model/text.ts';
import { formatDuration, type Instant } from '../../model/time.ts';
import type { Rule } from '../../scheduling/types.ts';
import type { GrowthBlocker } from '../provision/limits.ts';
import type { Miss } from '../provision/misses.ts';
import { type FleetGroup, recheckFor } from '../state/fleet.ts';
import type { GroupBlocker } from '../state/group-blockers.ts';
import { RIVAL_FRESHNESS } from '../state/rivals.ts';
import type { Zone } from '../state/zones.ts';
import { asSubject, mention, type Named, timeOf, type Wording, word } from './wording.ts';

const PAUSED = { shrink: 'Scale-down', reap: 'Reaping', all: 'Davit' };

export function describePause({ group, only, fault }: Pause): string {
  const scope = group === undefined ? '' : ` for group ${group}`;
  const doubt = fault === undefined ? '' : ` An entry of the ConfigMap davit-controls cannot be understood: ${fault}`;
  return `${PAUSED[only ?? 'all']} is paused${scope}.${doubt}`;
}

export const GROUP_WORDING: Wording<GroupBlocker, GroupReason & NodeReason, unknown> = {
  ControlPlane: ({ group }) => [`Group ${group} runs the control plane, which Davit never changes.`],
  NotManaged: ({ group }) => [
    `Group ${group} belongs to the cluster, but nobody opted it in, so Davit does not manage it.`,
    `Give it the autoscaler's tags, or add MIN:MAX:${group} to the setting nodes.`,
  ],
  NoMaximum: ({ group }) => [`Group ${group} has no known maximum size.`, `Add MIN:MAX:${group} to the setting nodes.`],
  OtherAutoscaler: ({ by }) => {
    if ('message' in by) return [by.message, by.fix];
    return [
      `${by.name} is live (${by.evidence} is under ${formatDuration(RIVAL_FRESHNESS)} old), so Davit holds back.`,
      `Stop ${by.name}; or compare the two with dry-run; or, if they share no group, set coexist-with-other-autoscaler.`,
    ];
  },
  Paused: ({ pause }) => [describePause(pause), 'Run `davit resume`.'],
  GroupHeld: ({ hold }) => [hold.message, hold.fix],
  NewerMemory: ({ version }) => [
    'GroupHeld',
    [`A newer Davit wrote the memory (version ${version}), so this one only grows.`, 'Deploy the newer version again.'],
  ],
};

const figure = (amount: number): number => Math.round(amount * 100) / 100;
const andPlanned = (spent: number, isSupposed?: boolean, amount: number | string = figure(spent)): string =>
  spent > 0 ? `, and ${isSupposed ? 'with the pods that fit this run would add' : 'this run adds'} ${amount}` : '';

const GROWTH_WORDING: Wording<GrowthBlocker, GroupReason, Pick<Named, 'isPool'>> = {
  ...GROUP_WORDING,
  Asleep: ({ group: name }, { isPool }) => [
    `${asSubject({ name, isPool })} sleeps by schedule, and pending pods do not wake it.`,
    'To wake it now, run `davit wake`.',
  ],
  Interrupted: ({ group: name }, { isPool }) => [
    'GroupHeld',
    [`The cloud is taking VMs of ${mention({ name, isPool })} back, or has lately.`],
  ],
  NoReadyNode: () => [
    'The cluster has no Ready node, and scale-up-from-zero is off.',
    'Turn scale-up-from-zero on, or add a node by hand.',
  ],
  WriteInFlight: ({ group: name, write }, { isPool }) => [
    `The cloud does not show Davit’s change of ${mention({ name, isPool })} from ${write.from} to ${write.to} yet.`,
  ],
  NoOfferings: ({ group }) => [
    'NoTemplate',
    [
      `Pool ${group} has nothing that it could launch.`,
      'Read the findings on the pool, and check that its requirements leave some instance type.',
    ],
  ],
  AtPoolLimit: ({ group, resource, max, present, amount, spent, isSupposed }) => {
    const [limit, has, node, added] = [max, present, amount, spent].map((each) => formatAmount(resource, each));
    const message = `Pool ${group} has a limit of ${limit} ${resource}; a node counts for ${node}, the pool has ${has}${andPlanned(spent, isSupposed, added)}.`;
    return ['AtMaximum', [message, `Raise the ${resource} limit of pool ${group}.`]];
  },
  BackedOff: ({ group: name, backoff, offering }, { isPool }) => [
    `${offering ? `In ${name}, launching ${describeOffering(offering)}` : asSubject({ name, isPool })} is backed off after a failure (${backoff.reason}): ${backoff.message}`,
    offering?.type
      ? 'Mend that cause, or allow the pool more instance types or zones to fall back on.'
      : 'Mend that cause, or add a group to fall back on.',
  ],
  AtMaximum: ({ group: { cloud, target }, spent, isSupposed }) => [
    `${asSubject(cloud)} has a maximum size of ${cloud.maxSize ?? 0}; it has ${target}${andPlanned(spent, isSupposed)}.`,
    `Raise the maximum of ${mention(cloud)}.`,
  ],
  LeftToNextRun: ({ group, spent, isSupposed }) =>
    isSupposed
      ? [
          `One run adds at most ${count(spent, 'node')} to ${mention(group.cloud)}, and a gang is bought in one run.`,
          'Raise max-nodes-per-scaleup.',
        ]
      : [
          `This run adds ${count(spent, 'node')} to ${mention(group.cloud)}, the most that max-nodes-per-scaleup allows.`,
          'Wait for the next run, or raise max-nodes-per-scaleup.',
        ],
  QuotaExceeded: ({ quota: { name, used, limit }, asked, amount, spent, isSupposed }) => [
    `A node needs ${amount} of quota ${name}; ${used} of ${limit} are in use${asked > 0 ? `, with ${figure(asked)} more asked for` : ''}${andPlanned(spent, isSupposed)}.`,
    `Raise the ${name} quota.`,
  ],
  AtClusterLimit: ({ total: { setting, max, unit }, present, amount, spent, isSupposed }) => [
    `The maximum in ${setting} is ${max} ${unit}; a node counts for ${figure(amount)}, the cluster has ${figure(present)}${andPlanned(spent, isSupposed)}.`,
    `Raise ${setting}.`,
  ],
  Uncountable: ({ total, unreadable }) => {
    const message = `Group ${unreadable} cannot be read and its size is not remembered, so ${total.setting} cannot be checked.`;
    return ['AtClusterLimit', [message, 'Mend what keeps that group from being read.']];
  },
};

/** Without the group that is blocked, a pool is called a group. */
export const describeGroupBlocker = (blocker: GrowthBlocker, group?: Named): Verdict<GroupReason> =>
  word(GROWTH_WORDING, blocker, group ?? {});

/** For a group that spans zones. */
export function describeZones(group: string, zones: readonly Zone[], next: string | undefined): string {
  const names = listOf(zones.map(({ name }) => name));
  return `Group ${group} spans zones ${names}. The cloud picks the zone of a new VM, and Davit expects the emptiest, ${next}.`;
}

const FIXES: Record<Rule, string> = {
  Cordon: 'Uncordon the node.',
  Taint: 'Give the pod a toleration, or add a group without the taint.',
  NodeAffinity: 'Correct the pod’s node selector or affinity, or declare the label on a group whose nodes have it.',
  HostPort: 'Use another host port than the DaemonSet does.',
  Resources: 'Lower the pod’s requests, or add a group of nodes that offer enough.',
  VolumeAffinity: 'Add a group where the volume is.',
  VolumeConflict: 'Stop the other pod that uses the volume.',
  AttachLimit: 'Use fewer volumes, or a machine type that attaches more.',
  Devices:
    'Change the claim, or add a group with such devices. A group without nodes must declare its devices in the hint davit-devices.',
  TopologySpread: 'Let a group grow in the domain that has the fewest of these pods, or loosen the constraint.',
  PodAffinity: 'Start the pods that it must be near, or make room beside them.',
  PodAntiAffinity: 'Add a group in another domain, or loosen the anti-affinity.',
};

const POOL_FIXES: Record<Rule, string> = {
  ...FIXES,
  Taint: 'Give the pod a toleration, or add a pool without the taint.',
  NodeAffinity: 'Correct the pod’s node selector or affinity, or change the pool’s requirements or labels to match it.',
  Resources: 'Lower the pod’s requests, or let the pool’s requirements allow an instance type that offers enough.',
  VolumeAffinity: 'Give the pool a subnet in the volume’s zone, and allow that zone in its requirements.',
  AttachLimit: 'Use fewer volumes, or let the pool’s requirements allow an instance type that attaches more.',
  Devices:
    'Change the claim, or let the pool’s requirements allow an instance type with such devices. Declare them in the pool’s devices.',
  TopologySpread: 'Let the pool launch in the domain that has the fewest of these pods, or loosen the constraint.',
  PodAntiAffinity: 'Let the pool launch in another domain, or loosen the anti-affinity.',
};

/** For a group that spans zones, of which the cloud picks one. */
export const zoneRemedy = ({ settings }: FleetGroup): string =>
  settings['choose-zones']
    ? 'one group per zone, as choose-zones does not work for this one'
    : 'one group per zone, or on AWS set choose-zones';

/** Such as `group workers`, `group workers in zone-b` or `pool general (m6a.xlarge spot in zone-a)`. */
function sourceOf({ pool, offering }: Pick<Miss, 'pool' | 'offering'>): string {
  const { cloud } = pool.group;
  if (!offering) return mention(cloud);
  return `${mention(cloud)} ${cloud.isPool ? `(${describeOffering(offering)})` : describeOffering(offering)}`;
}

/** A verdict that rests on a guess, or on something learned, says so. Whose group it is matters here too. */
function describeMisfit(
  { pool, offering, misfits, gaps, isLearned, zone }: Extract<Miss, { kind: 'DoesNotFit' }>,
  now: Instant,
): Verdict<GroupReason> {
  const { name, memory, cloud, zones } = pool.group;
  const meant = gaps.flatMap((gap) => gap.meant ?? []);
  const teachers = memory.learned?.taughtBy ?? [];
  const from =
    teachers.length === 0 ? 'an earlier node' : `${teachers.length > 1 ? 'nodes' : 'node'} ${listOf(teachers)}`;
  const dueAt = isLearned ? recheckFor(pool.group)?.dueAt : undefined;
  const message = sentences(
    `On a new node of ${sourceOf({ pool, offering })}, the pod ${misfits.map((misfit) => misfit.describe()).join('; it also ')}.`,
    cloud.isPool && 'No other offering of the pool comes nearer.',
    meant.length > 0 && `The node does have ${listOf(meant)}.`,
    memory.learned && !cloud.template && `The group declares no template; Davit learned this from ${from}.`,
    isLearned && `The group does not declare that; Davit learned it from ${from}.`,
    dueAt !== undefined && 'No other present node confirms it, so Davit checks it with one new node an hour.',
    zone !== undefined && describeZones(name, zones, zone),
  );
  const blocked = pool.blocker && describeGroupBlocker(pool.blocker, cloud).message;
  if (pool.blocker?.kind === 'ControlPlane')
    return { reason: 'ControlPlane', message: sentences(blocked, message), fix: 'Opt a worker group in.' };
  const perZone = zone && `Use ${zoneRemedy(pool.group)}, so that Davit can grow the zone that the pod needs.`;
  const fix = perZone ?? misfits.map(({ rule }) => (cloud.isPool ? POOL_FIXES : FIXES)[rule])[0];
  return {
    reason: 'DoesNotFit',
    message: sentences(message, blocked),
    fix,
    until: timeOf(dueAt && dueAt > now ? dueAt : undefined),
  };
}

export function describeMiss(miss: Miss, now: Instant): Verdict<GroupReason> {
  const { blocker, group } = miss.pool;
  const owner = mention(group.cloud);
  switch (miss.kind) {
    case 'DoesNotFit':
      return describeMisfit(miss, now);
    case 'NoTemplate': {
      const message = `Nothing tells what a new node of ${owner} would offer.`;
      const fix = 'Declare its resources in node-template tags, or start one node for Davit to learn from.';
      const blocked = blocker && describeGroupBlocker(blocker, group.cloud);
      if (blocked && group.cloud.isPool) return blocked;
      return blocked
        ? { ...blocked, message: sentences(blocked.message, message) }
        : { reason: miss.kind, message, fix };
    }
    case 'DidNotHelp': {
      const cause = miss.evidence
        ? `Node ${miss.evidence.node.name} of ${owner} is new and idle, yet there the pod ${miss.evidence.misfit.describe()}.`
        : `The last new node of ${owner} could not take such a pod.`;
      const message = `${cause} Another would be the same, so none is bought.`;
      const fix = group.cloud.isPool
        ? `List the labels and taints that the launch template sets in ${owner} too.`
        : `Make the nodes of ${owner} match its template, or correct the template’s tags.`;
      return { reason: miss.kind, message, fix, until: timeOf(miss.until) };
    }
    case 'CannotGrow': {
      const fits = `A new node of ${sourceOf(miss)} would fit, but`;
      const all = miss.blockers.map((each) => describeGroupBlocker(each, group.cloud));
      if (!all[0]) return { reason: 'LeftToNextRun', message: `${fits} only beside pods that have no node yet.` };
      return { ...all[0], message: sentences(`${fits} cannot be added.`, ...all.map(({ message }) => message)) };
    }
  }
}
