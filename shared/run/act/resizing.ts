import { randomUUID } from 'node:crypto';
import { countsTowardTarget, type GroupSize, instanceKey, isVm } from '../../model/node-group.ts';
import type { Outcome, Plan, Resize } from '../../model/plan.ts';
import { count } from '../../model/text.ts';
import { stillOpen } from '../../planning/state/open-write.ts';
import { accountFor, unlistedNodes } from '../../planning/state/unaccounted.ts';
import { isSettled, isSteady } from '../../planning/state/withdrawals.ts';
import { describeUnaccounted } from '../../planning/verdicts/findings.ts';
import { type Acting, attempt, plannedGroup, skip, wait } from './acting.ts';
import { checkFree, lookAgain, writeToCloud } from './cloud-write.ts';
import { checkWholeGang, growInZones } from './launching.ts';

/** A size below the live count would make the cloud choose VMs to delete. */
function checkResize(group: GroupSize, { from, to }: Resize, least = group.minSize): void {
  const { name, targetSize, minSize, maxSize = 0 } = group;
  const live = group.instances.filter(countsTowardTarget).length;
  if (targetSize !== from) throw skip(`The target of group ${name} went from ${from} to ${targetSize} since the plan.`);
  if (to < live) throw skip(`Group ${name} has ${count(live, 'live VM')}, so a size of ${to} would delete some.`);
  if (to > from ? to > maxSize : to < least)
    throw skip(`The bounds of group ${name} changed to ${minSize}–${maxSize} since the plan.`);
}

export function grow(resize: Resize, acting: Acting): Promise<Outcome> {
  const { group: name, from, to, zones } = resize;
  if (zones) return growInZones(resize, acting);
  return attempt({ action: 'grow', subject: name, group: name }, acting, async () => {
    checkWholeGang(resize, acting);
    await writeToCloud(name, 'grow', acting, (group) => {
      checkResize(group, resize);
      const token = acting.keeper.of(name).unanswered?.token ?? randomUUID();
      return {
        record: { kind: 'grow', to },
        event: { kind: 'Sent', to, token },
        send: (signal) => acting.cloud.grow(group, to, token, signal),
      };
    });
    return `Grew group ${name} from ${from} to ${to}.`;
  });
}

const exposedIn = ({ instances }: GroupSize): string[] =>
  instances
    .filter((instance) => instance.protected === false && countsTowardTarget(instance))
    .map(({ providerID }) => providerID);

/** The plan takes a scale set below its minimum in order to repeat a failed launch. */
const growsBack = ({ group, to }: Resize, acting: Acting): boolean => to < (plannedGroup(group, acting)?.minSize ?? 0);

function checkWithdrawal(group: GroupSize, resize: Resize, acting: Acting): void {
  checkResize(group, resize, growsBack(resize, acting) ? 0 : group.minSize);
  if (!isSteady(group)) throw wait(`A VM of group ${group.name} is still starting.`);
}

/** The nodes are listed after the group, so that every VM which had joined when the group was read is among them. */
async function checkAccountedFor(group: GroupSize, acting: Acting): Promise<void> {
  const { cluster, snapshot, keeper, signal } = acting;
  const { items, undecodable } = await cluster.listNodes(signal);
  const others = snapshot.groups.filter(({ name }) => name !== group.name);
  const unlisted = unlistedNodes({ ...snapshot, nodes: items, undecodable }, [...others, group]);
  const listed = new Set(group.instances.map(({ providerID }) => instanceKey(providerID)));
  const members = items.filter(({ providerID = '' }) => listed.has(instanceKey(providerID))).map((node) => ({ node }));
  const current = { ...group, template: plannedGroup(group.name, acting)?.template };
  const { unaccounted } = accountFor(current, members, keeper.of(group.name), unlisted, cluster.now());
  if (unaccounted.length > 0) throw skip(describeUnaccounted(group, unaccounted));
}

async function protectMembers(resize: Resize, acting: Acting): Promise<void> {
  const { cloud, keeper } = acting;
  if (!cloud.protect) return;
  const { group, sendSignal } = await lookAgain(resize.group, acting);
  checkFree(group, 'shrink', acting);
  checkWithdrawal(group, resize, acting);
  const exposed = exposedIn(group);
  if (exposed.length === 0) return;
  const ours = new Set([...(keeper.of(group.name).protected ?? []), ...exposed.map(instanceKey)]);
  await keeper.change(group.name, { protected: [...ours] });
  await cloud.protect(group, exposed, true, sendSignal());
}

export function withdraw(resize: Resize, acting: Acting): Promise<Outcome> {
  const { group: name, from, to } = resize;
  return attempt({ action: 'withdraw', subject: name, group: name }, acting, async () => {
    await protectMembers(resize, acting);
    await writeToCloud(name, 'shrink', acting, async (group) => {
      checkWithdrawal(group, resize, acting);
      if (exposedIn(group).length > 0) throw wait(`Not every VM of group ${name} shows as protected yet.`);
      await checkAccountedFor(group, acting);
      return {
        record: { kind: 'withdraw', to },
        event: { kind: 'Withdrawn', growBackTo: growsBack(resize, acting) ? from : undefined },
        send: (signal) => acting.cloud.withdraw(group, to, signal),
      };
    });
    return `Withdrew ${count(from - to, 'VM')} that never came: group ${name} went from ${from} to ${to}.`;
  });
}

export function unprotect({ group: name, instances }: Plan['unprotect'][number], acting: Acting): Promise<Outcome> {
  const { cloud, keeper, cluster } = acting;
  return attempt({ action: 'unprotect', subject: name, group: name }, acting, async () => {
    const { group, sendSignal } = await lookAgain(name, acting);
    const write = stillOpen(keeper.of(name).write, group, cluster.now());
    if (!isSettled(group, { write })) throw wait(`Group ${name} has not settled yet.`);
    if (!instances.every((providerID) => group.instances.some(isVm(providerID))))
      throw wait(`Group ${name} no longer lists every VM that Davit protected.`);
    const present = new Set(
      group.instances.filter(({ state }) => state !== 'Stopping').map(({ providerID }) => providerID),
    );
    const protectedIDs = instances.filter((providerID) => present.has(providerID));
    if (protectedIDs.length > 0) await cloud.protect?.(group, protectedIDs, false, sendSignal());
    await keeper.change(name, { protected: undefined });
    return `Lifted the scale-in protection that Davit had set on ${count(protectedIDs.length, 'VM')} of group ${name}.`;
  });
}
