import { isDeepStrictEqual } from 'node:util';
import type { AddedWorkload, Additions } from '../../model/additions.ts';
import type { Node } from '../../model/node.ts';
import { isFinished, type Pod } from '../../model/pod.ts';
import type { DaemonSet } from '../../model/snapshot.ts';
import { count, listOf } from '../../model/text.ts';
import { allPodsOf, workloadOf } from '../../model/workloads.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { landsOn } from '../../scheduling/lands-on.ts';
import { type Changed, withPods, workloadsOf } from './change.ts';
import { addDevices } from './devices.ts';
import { addStorage } from './storage.ts';

const REVISION_LABELS = ['pod-template-hash', 'controller-revision-hash'];

interface Rollout {
  readonly added: readonly Pod[];
  readonly removed: readonly Pod[];
  readonly note: string;
}

/** Stored pods differ from their template in much, such as default tolerations, so only these tell a new version. */
const isSameVersion = ({ spec: a }: Pod, { spec: b }: Pod): boolean =>
  isDeepStrictEqual(
    [a.requests, a.nodeSelector, a.nodeAffinity, a.resourceClaimSources],
    [b.requests, b.nodeSelector, b.nodeAffinity, b.resourceClaimSources],
  );

function ofRevision(pod: Pod, { labels }: Pod): Pod {
  const revision = Object.entries(labels).filter(([key]) => REVISION_LABELS.includes(key));
  return { ...pod, labels: { ...pod.labels, ...Object.fromEntries(revision) } };
}

/** The end of a rollout: pods that are already as wanted stay, and the others are replaced. */
function rollOut({ kind, id, pods }: AddedWorkload, existing: readonly Pod[]): Rollout {
  const own = existing.filter((pod) => workloadOf(pod, kind) === id);
  const wanted = new Set(pods.map((pod) => pod.id));
  const hasFixedNames = kind === 'StatefulSet' || kind === 'Pod';
  const kept = own
    .filter((pod) => pods[0] && isSameVersion(pod, pods[0]) && (!hasFixedNames || wanted.has(pod.id)))
    .sort((a, b) => Number(!a.nodeName) - Number(!b.nodeName))
    .slice(0, pods.length);
  const keptIds = new Set(kept.map((pod) => pod.id));
  const missing = pods.filter((pod) => !keptIds.has(pod.id)).slice(0, pods.length - kept.length);
  const removed = own.filter((pod) => !keptIds.has(pod.id));
  const [model] = kept;
  const before = `, keeps ${kept.length} and removes ${removed.length} of the ${own.length} that it has`;
  return {
    added: model ? missing.map((pod) => ofRevision(pod, model)) : missing,
    removed,
    note: `${kind} ${id} adds ${count(missing.length, 'pod')}${own.length > 0 ? before : ''}.`,
  };
}

function spreadOver(nodes: readonly Node[], { namespace, name, podLabels, podSpec }: DaemonSet): Rollout {
  const added = nodes
    .filter((node) => landsOn(podSpec, node))
    .map(
      (node): Pod => ({
        id: `${namespace}/${name}-${node.name}`,
        namespace,
        name: `${name}-${node.name}`,
        createdAt: 0,
        labels: podLabels,
        annotations: {},
        controller: { kind: 'DaemonSet', name },
        spec: podSpec,
        claims: [],
        nodeName: node.name,
        phase: 'Running',
        ready: true,
        unschedulable: false,
      }),
    );
  const note = `DaemonSet ${namespace}/${name} takes its room on ${count(added.length, 'node')}, and on each new one that suits it.`;
  return { added, removed: [], note };
}

const idOf = ({ namespace, name }: DaemonSet): string => `${namespace}/${name}`;

/** The cluster once these manifests are applied, with their new pods pending. */
export function add(input: PlanInput, additions: Additions): Changed {
  const workloads = workloadsOf(input);
  const everyPod = allPodsOf(input.snapshot);
  const existing = everyPod.filter((pod) => !isFinished(pod) && pod.deletionDeadline === undefined);
  const rollouts = [
    ...additions.workloads.map((workload) => rollOut(workload, existing)),
    ...additions.daemonSets.map((daemonSet) => ({
      ...spreadOver(input.snapshot.nodes, daemonSet),
      removed: existing.filter((pod) => workloadOf(pod, 'DaemonSet') === idOf(daemonSet)),
    })),
  ];
  const arriving = rollouts.flatMap(({ added }) => added);
  const { storage, pods, notes } = addStorage(workloads.storage, additions, arriving);
  const replaced = new Set([...pods, ...rollouts.flatMap(({ removed }) => removed)].map(({ id }) => id));
  const daemonSets = [
    ...new Map([...workloads.daemonSets, ...additions.daemonSets].map((set) => [idOf(set), set])).values(),
  ];
  const implied = [...new Set(pods.map(({ namespace }) => namespace))].map((name) => ({
    name,
    labels: { 'kubernetes.io/metadata.name': name },
  }));
  const named = [...implied, ...workloads.namespaces, ...additions.namespaces];
  const namespaces = [...new Map(named.map((namespace) => [namespace.name, namespace])).values()];
  const staying = everyPod.filter(({ id }) => !replaced.has(id));
  return {
    input: withPods(input, [...staying, ...pods], {
      storage,
      daemonSets,
      namespaces,
      devices: addDevices(workloads.devices, additions.devices),
    }),
    notes: [
      ...rollouts.map(({ note }) => note),
      ...notes,
      ...(additions.skipped.length > 0 ? [`Left out: ${listOf(additions.skipped, 20)}.`] : []),
    ],
  };
}
