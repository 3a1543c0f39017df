// Words for why a node is removed. Only the run that begins a drain has the figures.

import type { RemovalCause } from '../../model/closing.ts';
import { hasMark } from '../../model/node.ts';
import { percent } from '../../model/text.ts';
import { formatDuration } from '../../model/time.ts';
import type { NodeDecision } from '../disruption/lifecycle.ts';
import { unneeded } from '../disruption/methods/unneeded.ts';
import type { DisruptionScope } from '../disruption/scope.ts';
import { ownWait } from '../disruption/waits.ts';
import { isEmpty, podsOf, podsToEvict } from '../simulation/occupants.ts';
import { isExpendable } from '../simulation/simulation.ts';
import { utilizationOf } from '../simulation/utilization.ts';
import type { Member } from '../state/fleet.ts';
import { describeNotice } from './notices.ts';

function describeUsage(member: Member, scope: DisruptionScope): string {
  const { node, group } = member;
  const pods = podsOf(member, scope).filter((pod) => !isExpendable(pod, scope));
  const { resource, share, isOfDevices } = utilizationOf(node, pods, group.settings, scope);
  const threshold = group.settings[`scale-down-${isOfDevices ? 'gpu-' : ''}utilization-threshold`];
  return `, with ${percent(share)} of its ${resource} requested against a threshold of ${percent(threshold)}`;
}

function idleness(member: Member, scope: DisruptionScope): RemovalCause {
  const wait = ownWait(member, isEmpty(member, scope), scope);
  const waited = formatDuration('waited' in wait ? wait.waited : 0);
  if (wait.kind === 'UnreadyWaiting') return { reason: 'Unready', message: `It was NotReady for ${waited}.` };
  // The threshold does not apply to a node that has only DaemonSet pods.
  const usage = podsToEvict(member, scope).length > 0 ? describeUsage(member, scope) : '';
  return { reason: unneeded.name, message: `It was unneeded for ${waited}${usage}.` };
}

/** Set for every node that the plan removes. */
export function removalCause(decision: NodeDecision, scope: DisruptionScope): RemovalCause | undefined {
  const { disruption, due, blockers } = decision;
  if (!disruption?.step) return undefined;
  const member = decision.member as Member;
  const { method } = disruption;
  if (!method) {
    const reason = disruption.step.progress.method ?? 'Unknown';
    if (due?.method === reason) return { reason, message: due.cause };
    return { reason, message: `The figures behind its drain were not kept (reason: ${reason}).` };
  }
  const podsToMove = hasMark(member.node, 'draining') ? undefined : podsToEvict(member, scope).length;
  if (method === unneeded.name) return { ...idleness(member, scope), podsToMove };
  const notice = scope.interruptions.get(member.node.name);
  const [chosen] = blockers.flatMap((blocker) => ('cause' in blocker && blocker.cause) || []);
  const isInterrupted = notice && chosen?.reason === 'Interrupted';
  const message = isInterrupted ? describeNotice(notice, scope.settings) : (chosen?.message ?? due?.cause ?? '');
  return { reason: method, message, podsToMove };
}
