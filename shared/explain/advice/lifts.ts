// For each blocker that a person can lift: how, and the cluster once that is done.

import type { NodeGroup } from '../../model/node-group.ts';
import type { Verdict } from '../../model/plan.ts';
import type { Pod } from '../../model/pod.ts';
import type { NodeReason } from '../../model/reasons/nodes.ts';
import type { Labels } from '../../model/selectors.ts';
import type { Settings } from '../../model/settings/settings.ts';
import type { DisruptionBudget, Snapshot } from '../../model/snapshot.ts';
import { listOf } from '../../model/text.ts';
import { allPodsOf, workloadOf } from '../../model/workloads.ts';
import type { NodeBlocker } from '../../planning/disruption/blockers.ts';
import { budgetId } from '../../planning/disruption/budgets.ts';
import { PROTECTIONS } from '../../planning/disruption/node-rules.ts';
import { DO_NOT_DISRUPT, SAFE_TO_EVICT, SAFE_VOLUMES } from '../../planning/disruption/pod-rules.ts';
import type { FleetNode, PlanContext } from '../../planning/state/fleet.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { describeNodeBlocker } from '../../planning/verdicts/node-blockers.ts';
import { withPods, workloadsOf } from '../what-if/change.ts';

interface Remedy {
  /** One thing to do. It also tells one lift from another. */
  readonly fix: string;
  /** The group whose minimum it lowers. */
  readonly minimumOf?: string;
  readonly edit?: (input: PlanInput) => PlanInput;
  /** Changes the annotations of one workload's pods. Apart from `edit`, so that many take one pass over the pods. */
  readonly annotate?: { readonly workload: string; readonly to: (annotations: Labels) => Labels };
}

export type Lift = Remedy & Pick<Verdict<NodeReason>, 'reason' | 'message'>;

/** Such as `Deployment shop/api`. */
function ownerOf(pod: Pod): string {
  const { controller, labels } = pod;
  if (!controller) return `pod ${pod.id}`;
  const kind = controller.kind === 'ReplicaSet' && 'pod-template-hash' in labels ? 'Deployment' : controller.kind;
  return `the pods of ${kind} ${workloadOf(pod, kind)}`;
}

const without = (annotations: Labels, keys: readonly string[]): Labels =>
  Object.fromEntries(Object.entries(annotations).filter(([key]) => !keys.includes(key)));

const annotating = (pod: Pod, key: string, value: string, condition: string): Remedy => ({
  fix: `If ${condition}, annotate ${ownerOf(pod)} ${key}=${value}.`,
  annotate: { workload: ownerOf(pod), to: (annotations) => ({ ...annotations, [key]: value }) },
});

export const withSettings = (input: PlanInput, change: Partial<Settings>): PlanInput => ({
  ...input,
  settings: { ...input.settings, ...change },
});

const setting = (fix: string, change: Partial<Settings>): Remedy => ({
  fix,
  edit: (input) => withSettings(input, change),
});

const inSnapshot = (fix: string, change: (snapshot: Snapshot, input: PlanInput) => Partial<Snapshot>): Remedy => ({
  fix,
  edit: (input) => ({ ...input, snapshot: { ...input.snapshot, ...change(input.snapshot, input) } }),
});

const inGroup = (fix: string, name: string, change: (group: NodeGroup) => Partial<NodeGroup>): Remedy =>
  inSnapshot(fix, ({ groups }) => ({
    groups: groups.map((group) => (group.name === name ? { ...group, ...change(group) } : group)),
  }));

const inBudgets = (fix: string, change: (budget: DisruptionBudget) => DisruptionBudget | []): Remedy =>
  inSnapshot(fix, (_, input) => {
    const workloads = workloadsOf(input);
    return { workloads: { ...workloads, budgets: workloads.budgets.flatMap(change) } };
  });

const allowing = (fix: string, budget: DisruptionBudget, disruptionsAllowed: number): Remedy =>
  inBudgets(fix, (each) => (budgetId(each) === budgetId(budget) ? { ...each, disruptionsAllowed } : each));

const AKS_SYSTEM_MINIMUM = 1;
const NO_HEADROOM = setting('Remove the setting headroom, if new pods can wait for their nodes.', { headroom: [] });

function remedyFor(blocker: NodeBlocker, { node }: FleetNode, { settings }: PlanContext): Remedy | undefined {
  switch (blocker.kind) {
    case 'PodNotSafeToEvict': {
      const { pod } = blocker;
      const keys = [SAFE_TO_EVICT, DO_NOT_DISRUPT].filter(
        (key) => key === blocker.annotation || (pod.annotations[key] === 'true' && key === DO_NOT_DISRUPT),
      );
      return {
        fix: `Remove the annotation ${listOf(keys)} from ${ownerOf(pod)}.`,
        annotate: { workload: ownerOf(pod), to: (annotations) => without(annotations, keys) },
      };
    }
    case 'PodWithoutController':
      return annotating(blocker.pod, SAFE_TO_EVICT, 'true', 'an eviction does no harm');
    case 'PodHasLocalStorage':
      return annotating(blocker.pod, SAFE_VOLUMES, blocker.pod.spec.localVolumes.join(','), 'that data may be lost');
    case 'SystemPod':
      return setting('Turn skip-nodes-with-system-pods off.', { 'skip-nodes-with-system-pods': false });
    case 'TooFewReplicas':
      return setting('Set min-replica-count to 0.', { 'min-replica-count': 0 });
    case 'LongRunningJob':
      return setting('Remove keep-jobs-after, if Jobs may start again.', { 'keep-jobs-after': undefined });
    case 'BudgetSpent':
      return allowing(
        `Let the disruption budget ${budgetId(blocker.budget)} allow one eviction: loosen it, or add Ready replicas.`,
        blocker.budget,
        1,
      );
    case 'DrainWouldStall':
      return allowing(
        `Let the disruption budget ${budgetId(blocker.budget)} allow all of a node’s pods to go at once.`,
        blocker.budget,
        Number.MAX_SAFE_INTEGER,
      );
    case 'BudgetsOverlap': {
      const [kept, ...others] = blocker.budgets.map(budgetId).sort();
      return inBudgets(`Keep the disruption budget ${kept}, and delete or narrow ${listOf(others)}.`, (budget) =>
        others.includes(budgetId(budget)) ? [] : budget,
      );
    }
    case 'Protected': {
      const keys = PROTECTIONS.filter((key) => key in node.annotations);
      return inSnapshot(`Remove the annotation ${listOf(keys)} from node ${node.name}.`, ({ nodes }) => ({
        nodes: nodes.map((each) =>
          each.name === node.name ? { ...each, annotations: without(each.annotations, keys) } : each,
        ),
      }));
    }
    case 'ScaleDownDisabled':
      return setting(`Turn ${blocker.setting} on.`, { [blocker.setting]: true });
    case 'Paused':
      return inSnapshot('Run `davit resume`.', () => ({ controls: { pauses: [] } }));
    case 'NotManaged':
    case 'NoMaximum':
      return inGroup(`Opt group ${blocker.group} in, with a maximum.`, blocker.group, ({ maxSize, targetSize }) => ({
        managed: true,
        maxSize: maxSize ?? targetSize,
      }));
    case 'AtMinimum': {
      const { name, minimum, template } = blocker.group;
      if (minimum.freeShare) return NO_HEADROOM;
      // A schedule's minimum ends with its window.
      if (minimum.scheduledUntil) return undefined;
      const minSize = template?.labels['kubernetes.azure.com/mode'] === 'system' ? AKS_SYSTEM_MINIMUM : 0;
      return { ...inGroup(`Lower the minimum of group ${name}.`, name, () => ({ minSize })), minimumOf: name };
    }
    case 'AtClusterMinimum':
      return setting('Lower the minimums in cores-total, memory-total and gpu-total.', {
        'cores-total': { ...settings['cores-total'], min: 0 },
        'memory-total': { ...settings['memory-total'], min: 0 },
        'gpu-total': settings['gpu-total'].map((range) => ({ ...range, min: 0 })),
      });
    case 'HoldsHeadroom':
      return NO_HEADROOM;
    default:
      return undefined;
  }
}

/** Undefined for a blocker that only time or other pods can lift. */
export function liftOf(blocker: NodeBlocker, member: FleetNode, context: PlanContext): Lift | undefined {
  const remedy = remedyFor(blocker, member, context);
  if (!remedy) return undefined;
  const { reason, message } = describeNodeBlocker(blocker, context);
  return {
    ...remedy,
    reason,
    message: message.replace(/^(It|Without it)\b/, (start) =>
      start === 'It' ? `Node ${member.node.name}` : `Without node ${member.node.name}`,
    ),
  };
}

export function lifted(before: PlanInput, lifts: readonly Lift[]): PlanInput {
  const input = lifts.reduce((so, { edit }) => edit?.(so) ?? so, before);
  const annotations = Map.groupBy(
    lifts.flatMap(({ annotate }) => annotate ?? []),
    ({ workload }) => workload,
  );
  if (annotations.size === 0) return input;
  const annotated = (pod: Pod): Pod => {
    const changed = annotations.get(ownerOf(pod))?.reduce((so, { to }) => to(so), pod.annotations);
    return changed ? { ...pod, annotations: changed } : pod;
  };
  return withPods(input, allPodsOf(input.snapshot).map(annotated));
}
