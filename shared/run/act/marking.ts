import { ConflictError } from '../../model/errors.ts';
import { hasMark, type Mark, type Node } from '../../model/node.ts';
import type { Labelling, Outcome } from '../../model/plan.ts';
import { type Acting, attempt, skip, wait } from './acting.ts';
import { marksOn, plannedNode, setMarks } from './nodes.ts';

function replaceMarks(name: string, marks: readonly Mark[], acting: Acting): Promise<Node> {
  const planned = plannedNode(name, acting);
  return setMarks(planned, acting, (node) => {
    const gained = (['draining', 'deleting'] as const).find((mark) => hasMark(node, mark) && !hasMark(planned, mark));
    if (gained) throw skip(`Node ${name} was marked as ${gained} since the plan.`);
    return marksOn(node, marks, acting);
  });
}

export const mark = ({ node }: { node: string }, acting: Acting): Promise<Outcome> =>
  attempt({ action: 'mark', subject: node }, acting, async () => {
    await replaceMarks(node, ['unneeded'], acting);
    return `Marked node ${node} as unneeded.`;
  });

export const unmark = ({ node }: { node: string }, acting: Acting): Promise<Outcome> =>
  attempt({ action: 'unmark', subject: node }, acting, async () => {
    await replaceMarks(node, [], acting);
    return `Node ${node} is needed again.`;
  });

export const restore = ({ node, group }: { node: string; group: string }, acting: Acting): Promise<Outcome> =>
  attempt({ action: 'restore', subject: node, group }, acting, async () => {
    await replaceMarks(node, [], acting);
    return `Gave node ${node} back.`;
  });

export const label = ({ node, group, labels, taints }: Labelling, acting: Acting): Promise<Outcome> =>
  attempt({ action: 'label', subject: node, group }, acting, async () => {
    await acting.lease.confirm();
    await acting.cluster.labelNode(plannedNode(node, acting), { labels, taints }, acting.signal).catch((error) => {
      throw error instanceof ConflictError ? wait(error.message) : error;
    });
    return `Gave node ${node} the labels and taints of pool ${group}.`;
  });
