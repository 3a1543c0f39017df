import type { Node } from '../../model/node.ts';
import type { SettingName } from '../../model/settings/settings.ts';
import type { Instant } from '../../model/time.ts';
import type { Blocker } from '../state/blocker.ts';
import type { FleetGroup, Member } from '../state/fleet.ts';
import type { NodeBlocker } from './blockers.ts';
import type { DisruptionScope } from './scope.ts';

export const PROTECTIONS = ['cluster-autoscaler.kubernetes.io/scale-down-disabled', 'karpenter.sh/do-not-disrupt'];

export function protectionOf({ annotations }: Node): Blocker<{ Protected: { annotation: string } }> | undefined {
  const annotation = PROTECTIONS.find((each) => annotations[each]?.toLowerCase() === 'true');
  return annotation === undefined ? undefined : { kind: 'Protected', annotation };
}

export function sharedVm(node: Node, twins: readonly Node[] = []): NodeBlocker | undefined {
  const others = twins.map(({ name }) => name).filter((name) => name !== node.name);
  return others.length > 0 ? { kind: 'SharedVm', node, others } : undefined;
}

export function refusedRemoval({ name, memory }: FleetGroup, now: Instant): NodeBlocker | undefined {
  const { until = 0, message: refusal = '' } = memory.removalRefused ?? {};
  return now < until ? { kind: 'RemovalRefused', group: name, refusal, until } : undefined;
}

/** What keeps a node whatever runs on it, its group's blocker apart. */
export function nodeBlockers({ node, health, group }: Member, scope: DisruptionScope): NodeBlocker[] {
  const switches: SettingName[] = ['scale-down-enabled'];
  if (health === 'unready') switches.push('scale-down-unready-enabled');
  const setting = switches.find((name) => !scope.settings[name]);
  const object = scope.undecodableOn.get(node.name)?.[0] ?? scope.failedList;
  const liveTwins = scope.twins.get(node.name)?.filter(({ ready }) => ready);
  const blockers: (NodeBlocker | undefined)[] = [
    setting && { kind: 'ScaleDownDisabled', setting },
    scope.unhealthy,
    protectionOf(node),
    refusedRemoval(group, scope.now),
    object && { kind: 'OddObject', object },
    sharedVm(node, liveTwins),
  ];
  return blockers.filter((blocker) => blocker !== undefined);
}
