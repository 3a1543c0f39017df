import type { NodeVerdict, Verdict } from '../../model/plan.ts';
import type { NodeReason } from '../../model/reasons/nodes.ts';
import { sentences } from '../../model/text.ts';
import { formatDuration, type Instant } from '../../model/time.ts';
import { cancelsDrain } from '../disruption/actions.ts';
import { type NodeDecision, stateOf } from '../disruption/lifecycle.ts';
import type { DisruptionScope } from '../disruption/scope.ts';
import { podsOf } from '../simulation/occupants.ts';
import { utilizationOf } from '../simulation/utilization.ts';
import { removalCause } from './causes.ts';
import { describeNodeBlocker } from './node-blockers.ts';
import { describeNotice } from './notices.ts';

const MOST_BLOCKERS_OF_A_KIND = 5;
const MOST_BLOCKERS_IN_MESSAGE = 3;

function abridge(blockers: readonly Verdict<NodeReason>[]): Verdict<NodeReason>[] {
  return [...Map.groupBy(blockers, ({ reason }) => reason)].flatMap(([reason, like]) => {
    const more = like.length - MOST_BLOCKERS_OF_A_KIND;
    return more > 1 ? [...like.slice(0, -more), { reason, message: `The same holds for ${more} more pods.` }] : like;
  });
}

/** What comes before the first blocker. */
function leadOf(decision: NodeDecision, now: Instant): string | false {
  const { member, disruption, keepsMarks } = decision;
  if (disruption?.phase === 'Cancelled')
    return cancelsDrain(decision) ? 'Its drain has to be cancelled.' : 'Its replacement is given up.';
  const isOut = member.health === 'unready' && !disruption && !keepsMarks;
  return isOut && `It has been NotReady for ${formatDuration(now - member.node.readyChangedAt)}.`;
}

function dueLeadOf({ due, blockers: [first] }: NodeDecision): string | undefined {
  if (!due || first?.kind === 'Chosen') return undefined;
  if (first?.kind === 'Draining' && first.cause?.message === due.cause) return undefined;
  return due.hold ? due.cause : `It is due to be replaced. ${due.cause}`;
}

export function nodeVerdict(decision: NodeDecision, scope: DisruptionScope): NodeVerdict {
  const { snapshot, settings, now } = scope;
  const { node, group } = decision.member;
  const all = decision.blockers.map((blocker) => describeNodeBlocker(blocker, scope));
  const own = all[0] as Verdict<NodeReason>;
  const notice = scope.interruptions.get(node.name);
  const first = {
    ...own,
    message: sentences(
      notice && describeNotice(notice, settings),
      dueLeadOf(decision),
      leadOf(decision, now),
      own.message,
    ),
  };
  const blockers = scope.everyBlocker ? all.with(0, first) : abridge(all.with(0, first));
  const usage =
    snapshot.workloads !== 'NotRead' &&
    utilizationOf(node, podsOf(decision.member, scope), group?.settings ?? settings, scope);
  return {
    node: node.name,
    group: group?.name,
    state: stateOf(decision),
    due: decision.due?.method,
    cause: removalCause(decision, scope),
    ...first,
    message: sentences(...blockers.slice(0, MOST_BLOCKERS_IN_MESSAGE).map(({ message }) => message)),
    blockers,
    utilization: usage ? Math.round(usage.share * 1000) / 1000 : undefined,
    hourlyCost: decision.member.hourlyPrice,
  };
}
