import { gpusOf, markedSince } from '../../model/node.ts';
import type { NodeGroup } from '../../model/node-group.ts';
import { SETTINGS } from '../../model/settings/settings.ts';
import type { Instant } from '../../model/time.ts';
import type { Fleet, FleetGroup, Member, PlanContext } from '../state/fleet.ts';
import { CLOCK_SLACK } from '../state/open-write.ts';
import type { NodeBlocker } from './blockers.ts';

/** A blocker that ends by itself. It may have ended. */
export type Wait = NodeBlocker & { readonly until: Instant };

const NEVER: Instant = Number.NEGATIVE_INFINITY;

const USUAL_DELAY_AFTER_ADD = SETTINGS['scale-down-delay-after-add'].schema.parse(undefined);

/** Whether a group that may grow has nodes at under this share of its price, with GPUs if it has them. */
function hasSmallerSize({ node, hourlyPrice = 0 }: Member, share: number, { groups }: Fleet): boolean {
  return groups.some(
    ({ hourlyPrice: price = hourlyPrice, template, blockers }) =>
      price < share * hourlyPrice && !blockers.grow && template && gpusOf(template) > 0 === gpusOf(node) > 0,
  );
}

const hasOwnUnneededTime = ({ options }: NodeGroup): boolean =>
  Object.keys(options).some((option) => option.replaceAll('-', '') === 'scaledownunneededtime');

/**
 * With `consolidate`, an empty node's wait depends on its size, unless the user has chosen one. A large node was bought
 * for pods that have ended, and the next pod would keep it although a smaller one would do. A pool always has other sizes.
 */
export function emptyWaitOf(member: Member, fleet: Fleet): 'AsSet' | 'Shorter' | 'MayBeLonger' {
  const { settings, cloud } = member.group;
  if (!settings.consolidate || settings['consolidate-empty-after'] >= settings['scale-down-unneeded-time'])
    return 'AsSet';
  if (cloud.isPool) return 'Shorter';
  if (hasOwnUnneededTime(cloud)) return 'AsSet';
  return hasSmallerSize(member, 1 / 2, fleet) ? 'Shorter' : 'MayBeLonger';
}

/**
 * Returns when the delay after growth begins for an empty node, if not with the last growth. A pool launches for every pod
 * that fits nowhere, which says nothing of the need for an empty node. A very large node would fill with small pods while
 * it waited, so it waits only for pods that it may have been bought for.
 */
function ownDelayStarts({ fleet, settings, snapshot }: PlanContext): (empty: Member) => Instant | undefined {
  const isDelayChosen = settings['scale-down-delay-after-add'] !== USUAL_DELAY_AFTER_ADD;
  const growsAhead = settings['extra-nodes-per-growth'] > 0 || settings.schedules.some(({ sleep }) => sleep);
  const pendingSince = snapshot.pendingPods.reduce(
    (first, pod) => Math.min(first, pod.createdAt),
    Number.POSITIVE_INFINITY,
  );
  return (empty) => {
    const { node, group } = empty;
    if (group.cloud.isPool) return node.createdAt;
    if (isDelayChosen || emptyWaitOf(empty, fleet) !== 'Shorter' || !hasSmallerSize(empty, 1 / 8, fleet))
      return undefined;
    // A VM that was parked keeps its Node.
    const start = Math.max(node.createdAt, node.readyChangedAt);
    return growsAhead || pendingSince <= start ? start : NEVER;
  };
}

/** A node without the mark, or with one from the future, begins to wait now. */
export const unneededSince = ({ node }: Member, now: Instant): Instant =>
  Math.min(markedSince(node, 'unneeded') ?? now, now);

/** The wait that runs on the node itself. */
export function ownWait(member: Member, isEmpty: boolean, { fleet, now }: Pick<PlanContext, 'fleet' | 'now'>): Wait {
  const { node, health } = member;
  const { settings } = member.group;
  if (health === 'unready') {
    const [since, time] = [node.readyChangedAt, settings['scale-down-unready-time']];
    return { kind: 'UnreadyWaiting', waited: now - since, time, until: since + time };
  }
  const setting =
    isEmpty && emptyWaitOf(member, fleet) === 'Shorter' ? 'consolidate-empty-after' : 'scale-down-unneeded-time';
  const [since, time] = [unneededSince(member, now), settings[setting]];
  return { kind: 'UnneededWaiting', waited: now - since, time, setting, until: since + time };
}

/** Growth that failed added nothing, and must not hold up removals. Without any memory, the newest VM dates the last growth. */
function lastGrowth(group: FleetGroup, { memory }: PlanContext): Instant {
  const { grewAt, backoff } = group.launch.stored;
  if (grewAt !== undefined) return backoff && backoff.failedAt >= grewAt - CLOCK_SLACK ? NEVER : grewAt;
  if (memory.startedAt !== undefined) return NEVER;
  return Math.max(...[...group.nodes, ...group.booting].map(({ instance }) => instance?.createdAt ?? NEVER));
}

export const longest = (waits: readonly Wait[]): Wait =>
  waits.reduce((last, wait) => (wait.until > last.until ? wait : last));

/** The longest delay after growth, deletion or failure that applies in a group, or to an empty node of it. */
export type CoolDownOf = (group: FleetGroup, empty?: Member) => Wait;

export function coolDowns(context: PlanContext, growing: ReadonlySet<string>): CoolDownOf {
  const { settings, memory, fleet, now } = context;
  const lost: Wait = {
    kind: 'MemoryIsNew',
    until: (memory.startedAt ?? NEVER) + settings['scale-down-delay-after-add'],
  };
  const delay = ({ name }: FleetGroup, after: 'add' | 'delete' | 'failure', at = NEVER): Wait => ({
    kind: 'CoolingDown',
    group: name,
    after,
    until: at + settings[`scale-down-delay-after-${after}`],
  });
  const afterGrowth = (group: FleetGroup): Wait[] => [
    delay(group, 'add', growing.has(group.name) ? now : lastGrowth(group, context)),
  ];
  const afterOthers = (group: FleetGroup): Wait[] => {
    const { deletedAt, removalFailedAt, verification } = group.memory;
    // The node of `davit verify` is to go again, so no other may go on the strength of it, even before it is there.
    const verified: Wait = { kind: 'BeingVerified', group: group.name, until: verification?.keepUntil ?? NEVER };
    return [verified, delay(group, 'delete', deletedAt), delay(group, 'failure', removalFailedAt)];
  };
  const applying = (waitsOf: (group: FleetGroup) => Wait[]): ((group: FleetGroup) => Wait) => {
    if (settings['scale-down-delay-type-local']) return (group) => longest([lost, ...waitsOf(group)]);
    const shared = longest([lost, ...fleet.groups.flatMap(waitsOf)]);
    return () => shared;
  };
  const [all, butGrowth] = [applying((group) => [...afterGrowth(group), ...afterOthers(group)]), applying(afterOthers)];
  const ownStartOf = ownDelayStarts(context);
  return (group, empty) => {
    const start = empty && ownStartOf(empty);
    return start === undefined ? all(group) : longest([butGrowth(group), delay(group, 'add', start)]);
  };
}
