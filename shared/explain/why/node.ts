import { allocatedIn, localPools } from '../../model/devices.ts';
import { hasMark, type Node } from '../../model/node.ts';
import { isVm } from '../../model/node-group.ts';
import type { NodeVerdict, Plan } from '../../model/plan.ts';
import { isFinished, mustMove } from '../../model/pod.ts';
import { describeAmount, isGpu, sumResources } from '../../model/quantity.ts';
import { boundPodsOf, type Snapshot } from '../../model/snapshot.ts';
import { count, listOf, percent } from '../../model/text.ts';
import { ofPool } from '../../planning/simulation/utilization.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { rate } from '../cost/money.ts';
import { type Answer, NOTHING } from './explanation.ts';
import { resolve, type Subject, UnknownSubject } from './subject.ts';

/** What becomes of a node, as the end of a sentence about it. */
export function fateOf({ node, state, until, due }: NodeVerdict, plan: Plan, { nodes }: Snapshot): string {
  if (plan.reap.some((reaping) => reaping.node === node)) return 'is to be deleted by the reaper';
  if (plan.forget.some((forgotten) => forgotten.node === node))
    return 'has lost its VM, and its Node object is to be deleted';
  if (due && (state === 'needed' || state === 'unneeded')) return 'is due to be replaced, and cannot go yet';
  if (state === 'needed') return 'stays';
  if (state === 'unneeded') return until ? `is unneeded, and can go at ${until}` : 'is unneeded, but cannot go yet';
  const hasBegun = nodes.some((each) => each.name === node && hasMark(each, state));
  return `${hasBegun ? 'is being' : 'is to be'} ${state === 'draining' ? 'drained' : 'deleted'}`;
}

function devicesOf({ name }: Node, { workloads }: Snapshot): string[] {
  if (workloads === 'NotRead' || !workloads.devices) return [];
  const allocated = allocatedIn(workloads.devices);
  return (localPools(workloads.devices).get(name) ?? []).flatMap((pool) => {
    const { resource, requested, offered, share } = ofPool(pool, allocated);
    return offered > 0 ? `${requested} of ${offered} ${resource} (${percent(share)})` : [];
  });
}

function loadOf(node: Node, snapshot: Snapshot): string {
  if (snapshot.workloads === 'NotRead') return 'The run did not read its pods.';
  const pods = boundPodsOf(snapshot).filter((pod) => pod.nodeName === node.name && !isFinished(pod));
  const requested = sumResources(pods.map(({ spec }) => spec.requests));
  const shares = ['cpu', 'memory', ...Object.keys(node.allocatable).filter(isGpu)].flatMap((resource) => {
    const [taken, offered] = [requested[resource] ?? 0, node.allocatable[resource]];
    if (!offered) return [];
    const amounts = `${describeAmount(resource, taken)} of ${describeAmount(resource, offered)}`;
    return [`${amounts} ${resource} (${percent(taken / offered)})`];
  });
  const moving = `${pods.filter(mustMove).length} of which would have to move`;
  return pods.length === 0
    ? 'It runs no pod.'
    : `It runs ${count(pods.length, 'pod')}, ${moving}. Requested: ${listOf([...shares, ...devicesOf(node, snapshot)])}.`;
}

function costOf({ hourlyCost, group }: NodeVerdict): string[] {
  if (hourlyCost !== undefined) return [`Keeping it costs ${rate(hourlyCost)}.`];
  return group ? [`What it costs is not known; give the setting hourly-price ${group}=PRICE.`] : [];
}

export function explainNode(subject: Subject, { snapshot }: PlanInput, plan: Plan): Answer {
  const name = resolve(
    subject,
    plan.nodes.map(({ node }) => node),
  );
  const verdict = plan.nodes.find(({ node }) => node === name);
  const node = snapshot.nodes.find((each) => each.name === name);
  if (!verdict || !node) throw new UnknownSubject(`Davit sees no node/${name}`);
  const evicted = plan.remove.find((removal) => removal.node === name)?.evict ?? [];
  const blocked = verdict.state === 'needed' ? `, for ${count(verdict.blockers.length, 'reason')}` : '';
  const fate = fateOf(verdict, plan, snapshot);
  return {
    ...NOTHING,
    subject: `node/${name}`,
    conclusion: `Node ${name} ${fate}${fate === 'stays' ? blocked : ''}.`,
    reason: verdict.reason,
    until: verdict.until,
    facts: [
      `It is ${node.ready ? 'Ready' : 'NotReady'}${node.cordoned ? ' and cordoned' : ''}, in ${verdict.group ? `group ${verdict.group}` : 'no known group'}.`,
      loadOf(node, snapshot),
      ...(evicted.length > 0 ? [`To be evicted: ${listOf(evicted, 20)}.`] : []),
      ...costOf(verdict),
    ],
    nodes: [verdict],
    instances: plan.instances.filter(isVm(node.providerID)),
  };
}
