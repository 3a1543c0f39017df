import type { Outcome, Plan } from '../../model/plan.ts';
import { count } from '../../model/text.ts';
import { describeLaunch, describeResize } from '../../planning/verdicts/growth.ts';

export interface Intention extends Pick<Outcome, 'action' | 'subject' | 'group'> {
  /** To follow "would". */
  readonly words: string;
}

/** What a dry run would do. */
export function intentionsOf({ grow, launch, withdraw, remove, restore, reap, forget }: Plan): Intention[] {
  const to = (action: Intention['action'], subject: string, group: string | undefined, words: string): Intention => ({
    action,
    subject,
    group,
    words,
  });
  return [
    ...grow.map((each) => to('grow', each.group, each.group, `grow group ${each.group} ${describeResize(each)}`)),
    ...launch.map((each) => to('launch', each.pool, each.pool, `launch ${describeLaunch(each)}`)),
    ...withdraw.map(({ group, from, to: size }) =>
      to('withdraw', group, group, `lower the target of group ${group} from ${from} to ${size}`),
    ),
    ...remove.map(({ node, group, evict }) =>
      to('remove', node, group, `remove node ${node}, evicting ${count(evict.length, 'pod')}`),
    ),
    ...restore.map(({ node, group }) => to('restore', node, group, `give node ${node} back`)),
    ...reap.map(({ providerID, group, replace }) =>
      to('reap', providerID, group, `${replace ? 'replace' : 'delete'} VM ${providerID}`),
    ),
    ...forget.map(({ node }) => to('forget', node, undefined, `delete the Node object ${node}`)),
  ];
}
