import type { Outcome, Plan, Resize } from '../../model/plan.ts';
import { count } from '../../model/text.ts';
import { describeLaunch, describeResize } from '../../planning/verdicts/growth.ts';
import { launchedIn } from '../summary.ts';
import type { Line } from './style.ts';
import { limited, namesOf, type View } from './view.ts';

const sizeOf = (resizes: readonly Resize[]): number =>
  resizes.reduce((sum, { from, to }) => sum + Math.abs(to - from), 0);

/** Each kind of change as part of a sentence, such as `add 3 nodes`. */
export function changePhrases(plan: Plan): string[] {
  const phrases: [number, string, string, string?][] = [
    [sizeOf(plan.grow) + launchedIn(plan), 'add', 'node'],
    [plan.launch.filter(({ repeats }) => repeats).length, 'repeat', 'unanswered launch order'],
    [plan.label.length, 'label', 'new node'],
    [plan.answer.length, 'answer', 'ProvisioningRequest'],
    [sizeOf(plan.withdraw), 'withdraw', 'unfilled request'],
    [plan.remove.length, 'remove', 'node'],
    [plan.restore.length, 'cancel', 'removal'],
    [plan.unsurge.length, 'undo', 'surge'],
    [plan.reap.length, 'reap', 'VM'],
    [plan.forget.length, 'forget', 'node', 'whose VM is gone'],
    [plan.mark.length, 'mark', 'node', 'as unneeded'],
    [plan.unmark.length, 'mark', 'node', 'as needed again'],
    [plan.unprotect.length, 'lift scale-in protection in', 'group'],
  ];
  return phrases
    .filter(([amount]) => amount > 0)
    .map(([amount, verb, noun, rest = '']) => `${verb} ${count(amount, noun)} ${rest}`.trim());
}

export function changeLines(plan: Plan, view: View): Line[] {
  const together = (verb: string, entries: readonly { node: string }[]): string[] => {
    const names = entries.map(({ node }) => node);
    return names.length > 0 ? [`${verb} ${namesOf(names, view)}`] : [];
  };
  const kinds = [
    plan.grow.map((resize) => `Grow ${resize.group} ${describeResize(resize)}`),
    plan.launch.map((launch) => `Launch ${describeLaunch(launch)}`),
    together('Set the pool’s labels and taints on', plan.label),
    plan.answer.map(
      ({ request, conditions }) =>
        `Set ${conditions.map(({ type, status }) => `${type}=${status}`).join(' and ')} on ProvisioningRequest ${request}`,
    ),
    plan.withdraw.map(({ group, from, to }) => `Lower ${group} from ${from} to ${to}, withdrawing what never came`),
    plan.remove.map(
      ({ node, group, evict, surge = [] }) =>
        `Remove ${node} from ${group}${evict.length > 0 ? `, evicting ${namesOf(evict, view)}` : ''}${
          surge.length > 0
            ? `, starting a successor to ${namesOf(
                surge.map(({ pod }) => pod),
                view,
              )}`
            : ''
        }`,
    ),
    together('Cancel the removal of', plan.restore),
    plan.unsurge.map(({ pod }) => `Give ${pod} back to its ReplicaSet`),
    plan.reap.map(({ providerID, group, replace }) => `${replace ? 'Replace' : 'Delete'} VM ${providerID} of ${group}`),
    together('Delete the Node object of', plan.forget),
    together('Mark as unneeded:', plan.mark),
    together('Mark as needed again:', plan.unmark),
    plan.unprotect.map(({ group, instances }) => `Lift the protection of ${count(instances.length, 'VM')} of ${group}`),
  ];
  return kinds.flatMap((texts) => limited(texts, view.most, 1, (text) => [{ text, indent: 1 }]));
}

const STATUS_TONES = { Failed: 'bad', Skipped: 'warning', Waiting: 'warning', Done: 'good' } as const;

/** Failures first. */
export function outcomeLines(outcomes: readonly Outcome[], view: View): Line[] {
  const ordered = Object.keys(STATUS_TONES).flatMap((wanted) => outcomes.filter(({ status }) => status === wanted));
  return limited(ordered, view.most, 1, ({ status, action, subject, message, evidence }) => [
    { text: `${status}: ${action} ${subject}. ${message}`, indent: 1, tone: STATUS_TONES[status] },
    ...(evidence?.likelyCause ? [{ text: `Likely cause: ${evidence.likelyCause}`, indent: 2 }] : []),
  ]);
}
