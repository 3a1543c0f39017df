import { hash } from 'node:crypto';
import type { GroupMemory } from '../../model/memory.ts';
import type { Node } from '../../model/node.ts';
import { mustMove, type Pod } from '../../model/pod.ts';
import { compareText } from '../../model/text.ts';
import { HOUR, type Instant } from '../../model/time.ts';
import { landsOn } from '../../scheduling/lands-on.ts';
import type { Host, Layout, Misfit, PodClass, Rule } from '../../scheduling/types.ts';
import { hostsNamed, type Simulation, type SimulationScope } from '../simulation/simulation.ts';
import { preemptDaemons, type TemplateNodes } from '../simulation/template-nodes.ts';
import type { Blocker } from '../state/blocker.ts';
import { type FleetGroup, type PlanContext, promisedFor } from '../state/fleet.ts';
import { wasEdited } from '../state/learning.ts';
import { isPassingTaint } from '../state/passing-taints.ts';
import { isTroubled } from '../state/teachers.ts';
import type { PodSet } from './pod-sets.ts';

/** From the useless node's creation until its group may be tried again for the same pods. */
const RETRY_AFTER = HOUR;
const MOST_PER_GROUP = 20;

/** Rules that go by what a node is, and not by where other pods are. */
const SHARED_RULES: readonly Rule[] = [
  'Taint',
  'NodeAffinity',
  'HostPort',
  'Resources',
  'VolumeAffinity',
  'AttachLimit',
  'Devices',
];

/** A new, idle node that could not take a pod which was waiting when it came. */
export interface Evidence {
  readonly node: Node;
  readonly misfit: Misfit;
}

/** Capacity that did not help a pod is not bought again. */
export interface Unhelped {
  blocker(group: FleetGroup, podClass: PodClass): Blocker<{ DidNotHelp: { evidence?: Evidence } }> | undefined;
  /** False if no class has a blocker in the group. */
  mayBlock(group: FleetGroup): boolean;
  /** What the group's memory is to hold. New evidence counts only for the classes that needed a new node. */
  stored(group: FleetGroup, needy: ReadonlySet<PodClass>): GroupMemory['unhelped'];
}

const keyOf = ({ cloud }: FleetGroup, { key }: PodClass): string =>
  hash('sha256', `${cloud.launchConfig} ${key}`, 'base64url').slice(0, 10);

/** Marks the entry of a first odd node, which blocks nothing. */
const ODD = '?';
/** The entry of a newest node that was edited after pods came to it. It blocks nothing, and outlasts those pods. */
const EDITED = '!';

/** The current members of the last hour that are in no passing trouble of their own, newest first. */
function freshNodesOf({ nodes, cloud }: FleetGroup, { settings, now }: PlanContext): Node[] {
  return nodes
    .filter(
      ({ node, health, instance }) =>
        health === 'ready' &&
        now < node.createdAt + RETRY_AFTER &&
        (instance?.launchConfig ?? cloud.launchConfig) === cloud.launchConfig &&
        !isTroubled(node, settings),
    )
    .map(({ node }) => node)
    .sort((a, b) => b.createdAt - a.createdAt);
}

const isIdle = ({ name }: Node, { podsOn }: Simulation): boolean => !podsOn.get(name)?.some(mustMove);

const idleHosts = (nodes: readonly Node[], simulation: Simulation): Host[] =>
  nodes.flatMap((node) => (isIdle(node, simulation) && simulation.hosts.get(node.name)) || []);

/** The hosts of the fresh members that no pod has come to yet. */
export const idleNewHosts = (scope: SimulationScope): Host[] =>
  scope.fleet.groups.flatMap((group) => idleHosts(freshNodesOf(group, scope), scope.simulation));

function misfitOn(host: Host, podClass: PodClass, layout: Layout): Misfit | undefined {
  return layout.suppose(() => {
    preemptDaemons(podClass.sample, host, layout);
    return layout.checkAll(podClass, host).find(({ rule }) => SHARED_RULES.includes(rule));
  });
}

const suits = ({ spec }: Host, pod: Pod): boolean =>
  landsOn(pod.spec, spec) &&
  Object.entries(pod.spec.requests).every(([name, amount]) => amount <= (spec.allocatable[name] ?? 0));

type Scope = SimulationScope & { readonly templateNodes: TemplateNodes };

/** Holds a group's newest node against the pods that wait. `entries` are the remembered ends of blocks. */
function judgeGroup(group: FleetGroup, podSets: readonly PodSet[], scope: Scope) {
  const { simulation, templateNodes, settings, now } = scope;
  const { layout, hosts, podsOn } = simulation;
  const entries = new Map(Object.entries(group.memory.unhelped ?? {}).filter(([, until]) => until > now));
  const seen = new Map<PodClass, Evidence & { key: string; until: Instant }>();
  const [node, ...others] = freshNodesOf(group, scope);
  const member = group.nodes.find((each) => each.node === node);
  const [host, template] = [node && hosts.get(node.name), member && promisedFor(member)];
  if (!node || !host || !template) return { entries, seen };

  const until = node.createdAt + RETRY_AFTER;
  const taints = node.taints.filter((taint) => !isPassingTaint(taint, settings));
  if (wasEdited({ ...node, taints }, podsOn.get(node.name))) entries.set(EDITED, until);

  const forget = (podClass: PodClass): void => {
    if (entries.size > 0) for (const mark of ['', ODD]) entries.delete(mark + keyOf(group, podClass));
  };
  if (entries.size > 0) for (const pod of podsOn.get(node.name) ?? []) forget(layout.classOf(pod));
  const promisesFit = (podClass: PodClass): boolean =>
    layout.suppose(() => !misfitOn(templateNodes.newHost(template, `${group.name} (promised)`), podClass, layout));
  // Pods that this plan has moved there show nothing about the node.
  const isUntouched = isIdle(node, simulation) && !host.pods.values().some(mustMove);
  for (const { podClass, waiting } of isUntouched ? podSets : []) {
    const misfit = misfitOn(host, podClass, layout);
    if (!misfit) forget(podClass);
    if (!misfit || node.createdAt < (waiting.at(-1)?.createdAt ?? 0) || !promisesFit(podClass)) continue;
    // One odd node gets its group a second try, if the others are sound or it was different when it came.
    const isSuited = (other: Host): boolean => suits(other, podClass.sample);
    const teachers = hostsNamed(template.teachers ?? [], simulation);
    const mayBeSound = teachers.some(isSuited) || entries.get(EDITED) === until;
    const isOdd = !isSuited(host) && mayBeSound && idleHosts(others, simulation).every(isSuited);
    const key = keyOf(group, podClass);
    const isFirstOdd = isOdd && (entries.get(ODD + key) ?? until) === until;
    seen.set(podClass, { node, misfit, key: isFirstOdd ? ODD + key : key, until });
  }
  return { entries, seen };
}

export function judgeNewNodes(podSets: readonly PodSet[], scope: Scope): Unhelped {
  const judged = new Map(scope.fleet.groups.map((group) => [group, judgeGroup(group, podSets, scope)]));
  return {
    blocker(group, podClass) {
      const { entries, seen } = judged.get(group) ?? {};
      const evidence = seen?.get(podClass);
      const remembered = entries?.size ? entries.get(keyOf(group, podClass)) : undefined;
      const until = evidence && !evidence.key.startsWith(ODD) ? evidence.until : remembered;
      return until === undefined ? undefined : { kind: 'DidNotHelp', evidence, until };
    },
    mayBlock(group) {
      const { entries, seen } = judged.get(group) ?? {};
      return Boolean(entries?.size || seen?.size);
    },
    stored(group, needy) {
      const entries = new Map(judged.get(group)?.entries);
      for (const [podClass, { key, until }] of judged.get(group)?.seen ?? [])
        if (needy.has(podClass)) entries.set(key, until);
      const latest = [...entries].sort(([a, x], [b, y]) => y - x || compareText(a, b));
      return latest.length > 0 ? Object.fromEntries(latest.slice(0, MOST_PER_GROUP)) : undefined;
    },
  };
}
