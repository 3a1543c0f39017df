import { isVirtual } from '../../model/node.ts';
import { sumOf } from '../../model/sum.ts';
import type { Blocker, NoFacts } from '../state/blocker.ts';
import type { FleetGroup, JoiningVm, PlanContext } from '../state/fleet.ts';
import { isMassFailure } from '../state/health.ts';

/** A reason to distrust the node list when it does not know a VM. */
export type Guard = { readonly groups: readonly FleetGroup[] } & Blocker<{
  /** No node matches any VM. */
  Unrelated: NoFacts;
  /** These nodes have no providerID. */
  Anonymous: { nodes: readonly string[] };
  TooMany: { late: number; all: number };
}>;

function tooMany(groups: readonly FleetGroup[], context: PlanContext): Guard | undefined {
  const late = sumOf(groups, (group) => group.longUnregistered.length);
  const all = sumOf(groups, ({ target, launch }) => target - launch.count);
  return isMassFailure(late, all, context) ? { kind: 'TooMany', groups, late, all } : undefined;
}

/** Each group is also tried alone, as one that is tagged for the wrong cluster can hide among large healthy ones. */
export function guardsOf(context: PlanContext): Guard[] {
  const { fleet, snapshot } = context;
  const groups = fleet.groups.filter(({ managed }) => managed);
  const real = [
    ...snapshot.nodes.filter((node) => !isVirtual(node)),
    ...snapshot.undecodable.filter(({ kind }) => kind === 'Node'),
  ];
  const nodes = real.filter(({ providerID }) => !providerID).map(({ name }) => name);
  const isRelated = snapshot.endpointFromCloud || fleet.groups.some((group) => group.nodes.length > 0);
  const guards: (Guard | undefined)[] = [
    nodes.length > 0 ? { kind: 'Anonymous', groups, nodes } : undefined,
    isRelated ? undefined : { kind: 'Unrelated', groups },
    tooMany(groups, context),
    ...groups.map((group) => tooMany([group], context)),
  ];
  return guards.filter((guard) => guard !== undefined);
}

/** Only a node without a providerID casts doubt on a VM that Davit asked for and watched from the start. */
export const guardOf = (vm: JoiningVm, group: FleetGroup, guards: readonly Guard[]): Guard | undefined =>
  guards.find(({ kind, groups }) => (kind === 'Anonymous' || !vm.asked) && groups.includes(group));
