import type { Memory } from '../../model/memory.ts';
import { instanceKey } from '../../model/node-group.ts';
import { actsFrom, type DatedNotice, isStanding, NOTICE_KINDS, noticesOn } from '../../model/notice.ts';
import { HOUR, type Instant, MINUTE } from '../../model/time.ts';
import type { FleetGroup, FleetNode, PlanContext } from './fleet.ts';
import type { Occasion, PlanInput } from './input.ts';

/** This close to its maintenance, a node's pods no longer wait for their new nodes. */
const LAST_CALL = 5 * MINUTE;
/** How long a group counts as under reclaim once its last node with a notice has gone. */
const RECLAIM_TIME = 10 * MINUTE;

/**
 * - `Final`: the VM goes within minutes.
 * - `Early`: there is time to have the new nodes Ready first.
 * - `Scheduled`: maintenance that is further off than maintenance-lead-time. The node is an ordinary one until then.
 */
const STAGES = ['Final', 'Early', 'Scheduled'] as const;

export interface NodeNotice extends DatedNotice {
  readonly stage: (typeof STAGES)[number];
}

/** By node name. */
export type NodeNotices = ReadonlyMap<string, NodeNotice>;

type Remembered = NonNullable<Memory['notices']>;

const dated = ({ kind, at, dueAt = at }: Remembered[string]): DatedNotice => ({
  kind: NOTICE_KINDS.find((each) => each === kind) ?? 'Spot',
  at: dueAt,
});

/** The notices that are not on their Nodes, by `instanceKey`: this run's, and those that the memory holds. */
export function rememberedNotices({ snapshot, memory, notices = [], settings, now }: PlanInput): Remembered {
  if (!settings['drain-on-interruption']) return {};
  const kept = new Map(Object.entries(memory.notices ?? {}).filter(([, each]) => isStanding(dated(each), now)));
  const ours = new Set(notices.length > 0 ? snapshot.nodes.map(({ providerID = '' }) => instanceKey(providerID)) : []);
  for (const { providerID, kind, at = now, isOver } of notices) {
    const key = instanceKey(providerID);
    const earlier = kept.get(key);
    if (isOver) {
      if (earlier?.kind === kind) kept.delete(key);
    } else if (ours.has(key) && isStanding({ kind, at }, now) && earlier?.kind !== 'Spot') {
      kept.set(key, { kind, at: now, dueAt: at });
    }
  }
  return Object.fromEntries(kept);
}

function stageOf(notice: DatedNotice, { settings, now }: Occasion): NodeNotice['stage'] {
  if (now < actsFrom(notice, settings)) return 'Scheduled';
  const isEarly = notice.kind === 'Maintenance' ? now < notice.at - LAST_CALL : notice.kind === 'Rebalance';
  return isEarly ? 'Early' : 'Final';
}

/** Returns a node's most pressing notice. */
export function noticeFinder(input: PlanInput): (member: FleetNode) => NodeNotice | undefined {
  if (!input.settings['drain-on-interruption']) return () => undefined;
  const remembered = new Map(Object.entries(rememberedNotices(input)));
  return ({ node, instance }) => {
    const other = remembered.get(instanceKey(node.providerID ?? ''));
    const [first] = [...noticesOn(node), ...(other ? [dated(other)] : [])]
      // Google gives a new VM the name of the one that it took, and the Node may outlive both.
      .filter((notice) => isStanding(notice, input.now) && notice.at >= (instance?.createdAt ?? 0))
      // Where every new VM is at risk, replacing each one would never end.
      .filter(({ kind, at }) => kind !== 'Rebalance' || at >= node.createdAt + HOUR)
      .map((notice) => ({ ...notice, stage: stageOf(notice, input) }))
      .sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
    return first;
  };
}

export function standingNotices(context: PlanContext): NodeNotices {
  const noticeOf = noticeFinder(context);
  const found = new Map<string, NodeNotice>();
  for (const member of context.fleet.nodes) {
    const notice = noticeOf(member);
    if (notice) found.set(member.node.name, notice);
  }
  return found;
}

/** No pod is moved to such a node. */
export const isDoomed = (notice: NodeNotice | undefined): notice is NodeNotice =>
  notice !== undefined && notice.stage !== 'Scheduled';

/** A rebalance recommendation only says that the VM may go. */
export const goesAnyway = (notice: NodeNotice | undefined): boolean => isDoomed(notice) && notice.kind !== 'Rebalance';

/** Maintenance is about one host, and says nothing of a group's next VM. A pool backs off the one offering instead. */
export const isLosingVms = ({ nodes, cloud }: FleetGroup, notices: NodeNotices): boolean =>
  !cloud.isPool &&
  nodes.some(({ node }: FleetNode) => (notices.get(node.name)?.kind ?? 'Maintenance') !== 'Maintenance');

export const isUnderReclaim = (group: FleetGroup, notices: NodeNotices, now: Instant): boolean =>
  isLosingVms(group, notices) || now < (group.memory.interruptedAt ?? 0) + RECLAIM_TIME;

/** Spot capacity that was just taken back is the likeliest to be taken again. */
export const wasInterruptedLately = ({ memory, settings }: FleetGroup, now: Instant): boolean =>
  now < (memory.interruptedAt ?? 0) + settings['max-node-group-backoff-duration'];
