// Part of a gang's nodes is of no use. Which nodes those are is known only after provisioning, so they are claimed then.

import type { Memory } from '../../../model/memory.ts';
import { arrivalTime, cameFor, idleNodesOf } from '../../demand/gang-purchases.ts';
import { keyOfGang } from '../../demand/gangs.ts';
import type { Provision } from '../../provision/provision.ts';
import { isEmpty } from '../../simulation/occupants.ts';
import type { Resumed } from '../resume.ts';
import type { DisruptionScope } from '../scope.ts';
import { unneeded } from './unneeded.ts';

/** Such nodes go as unneeded ones do, but without the waits. Whatever else keeps a node still does. */
export function givingBack(resumed: Resumed, { gangs }: Provision): Resumed {
  if (gangs.every(({ surplus }) => surplus.length === 0)) return resumed;
  const claims = new Map(resumed.claims);
  for (const { members, surplus } of gangs) {
    const message = `It was for ${members.gang.kind} ${members.gang.id}, whose other nodes did not come, and is given back.`;
    for (const member of surplus.filter((each) => claims.get(each)?.method === unneeded.name))
      claims.set(member, { method: 'PartialGang', urgency: 'Optional', cause: { reason: 'Draining', message } });
  }
  return { ...resumed, claims };
}

/** Where each waiting gang has been bought for, until nothing more can come of that. */
export function rememberGangs({ gangs, placements }: Provision, scope: DisruptionScope): Memory['gangs'] {
  const { snapshot, memory, now } = scope;
  if (snapshot.workloads === 'NotRead') return memory.gangs;
  if (gangs.length === 0) return undefined;
  const groupOf = new Map(placements.flatMap(({ nodes }) => nodes).map(({ host, group }) => [host, group]));
  const entries = gangs.flatMap(({ members: { gang }, hosts, purchase }) => {
    const coming = hosts.flatMap((host) => groupOf.get(host) ?? []);
    const groups = [...new Set([...(purchase?.groups ?? []), ...coming])].sort();
    if (coming.length > 0) {
      const next = { since: purchase?.since ?? now, at: now, groups };
      // Each try restarts the wait of the idle nodes that it holds, so they would never go otherwise.
      const held = new Set([...(purchase?.nodes ?? []), ...hosts.map(({ spec }) => spec.name)]);
      const nodes = scope.fleet.nodes
        .filter(
          (member) =>
            held.has(member.node.name) && member.group?.managed && !cameFor(next, member) && isEmpty(member, scope),
        )
        .map(({ node }) => node.name);
      return [[keyOfGang(gang), { ...next, ...(nodes.length > 0 && { nodes }) }]];
    }
    const isOver = !purchase || (now >= purchase.at + arrivalTime(scope) && idleNodesOf(purchase, scope).length === 0);
    return isOver ? [] : [[keyOfGang(gang), purchase]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
