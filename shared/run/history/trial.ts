// A dry-run deployment with a history. Its memory and its unneeded marks live in the store, so that its timers run.

import { openTrial, type Trial, trialKey } from '../../history/trial.ts';
import { type Memory, withGroupMemory } from '../../model/memory.ts';
import { MARKS, markTaints, type Node } from '../../model/node.ts';
import type { Plan, Role, RunResult } from '../../model/plan.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { Instant } from '../../model/time.ts';
import { isLeaving } from '../../planning/state/health.ts';
import { memoryText } from '../memory-text.ts';
import type { Look, Readers } from '../observe.ts';
import type { Ports } from '../ports.ts';
import { MOST_WAIT } from '../report/publish.ts';
import { warnOf } from '../report/report.ts';
import type { Outbox } from './outbox.ts';

const NEW_TRIAL: Trial = { at: 0, memory: '', status: {}, nodes: {}, groups: {} };

/** Nothing while the store cannot be read: what it holds must then not be written over. A damaged trial begins again. */
export async function recallTrial(role: Role, outbox: Outbox, { clock, telemetry }: Ports): Promise<Trial | undefined> {
  const key = trialKey(role);
  const open = (bytes: Uint8Array | undefined): Trial => {
    try {
      return bytes ? openTrial(key, bytes) : NEW_TRIAL;
    } catch (error) {
      return warnOf('go on with the trial, so its timers start again', telemetry)(error) ?? NEW_TRIAL;
    }
  };
  return outbox
    .read(key, clock.now(), clock.timeout(MOST_WAIT))
    .then(open, warnOf('read the trial’s memory, so this run keeps no timers', telemetry));
}

export function readersFor({ memory }: Trial, { cluster, cloud }: Readers): Readers {
  const read = async () => ({ value: memory, version: '' });
  return { cloud, cluster: { ...cluster, memory: { ...cluster.memory, read } } };
}

export const earlierOf = ({ name, uid }: Node, { nodes }: Trial): Trial['nodes'][string] =>
  Object.hasOwn(nodes, name) && nodes[name]?.uid === uid ? (nodes[name] ?? {}) : {};

/** Cluster Autoscaler uses the same taint for its own timer, which must not count as Davit's. */
function withOwnMark(node: Node, trial: Trial): Node {
  const others = node.taints.filter(({ key }) => key !== MARKS.unneeded.key);
  return { ...node, taints: [...others, ...markTaints({ unneeded: earlierOf(node, trial).unneededSince })] };
}

/** What a live Davit would see now: its own marks, and the delay after a scale-up, whoever made that. */
export function asIfLive(look: Look, trial: Trial): Look {
  const { snapshot, now } = look;
  const memory = snapshot.groups
    .filter(({ name, targetSize }) => targetSize > (trial.groups[name]?.target ?? targetSize))
    .reduce((so, { name }) => withGroupMemory(so, name, { grewAt: now }), look.memory);
  const nodes = snapshot.nodes.map((node) => withOwnMark(node, trial));
  return { ...look, snapshot: { ...snapshot, nodes }, memory, recalled: { ...look.recalled, memory } };
}

/** A plan carries on any drain that it finds. A trial begins none, so that one is not what Davit would have done. */
export function withoutOthersDrains(result: RunResult, { nodes }: Snapshot): RunResult {
  const leaving = new Set(nodes.filter(isLeaving).map(({ name }) => name));
  const isOwn = ({ node }: { node: string }): boolean => !leaving.has(node);
  return { ...result, remove: result.remove.filter(isOwn), restore: result.restore.filter(isOwn) };
}

export function marksAfter(plan: Plan, trial: Trial, now: Instant): (node: Node) => Instant | undefined {
  const marked = new Set(plan.mark.map(({ node }) => node));
  const cleared = new Set([...plan.unmark, ...plan.restore].map(({ node }) => node));
  return (node) =>
    marked.has(node.name) ? now : cleared.has(node.name) ? undefined : earlierOf(node, trial).unneededSince;
}

/** Without what a plan notes of its own actions, as none was taken. The next run then proposes them afresh. */
export function trialMemory(memory: Memory): string {
  const { drains: _drains, replacing: _replacing, moves: _moves, gangs: _gangs, ...rest } = memory;
  return memoryText({ ...rest, spentBudgets: undefined, consolidation: undefined });
}
