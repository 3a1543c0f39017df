import { blankMemory } from '../../model/memory.ts';
import { isMark } from '../../model/node.ts';
import { instanceKey, type NodeGroup } from '../../model/node-group.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { DAY } from '../../model/time.ts';
import { hasWorked } from '../../planning/state/fleet.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { survey } from '../../planning/state/survey.ts';
import { keepingShapes, withoutInstances, withoutNodes } from '../what-if/without.ts';

/** These decide when and how fast a cluster changes, and not where it ends up. */
const AT_ONCE: Partial<Settings> = {
  'scale-down-unneeded-time': 0,
  'scale-down-unready-time': 0,
  'scale-down-delay-after-add': 0,
  'scale-down-delay-after-delete': 0,
  'scale-down-delay-after-failure': 0,
  'new-pod-scale-up-delay': 0,
  'consolidate-after': 0,
  'max-nodes-per-scaleup': 0,
  'extra-nodes-per-growth': 0,
  'max-scale-down-parallelism': Number.MAX_SAFE_INTEGER,
  'max-drain-parallelism': Number.MAX_SAFE_INTEGER,
  'disruption-budget': undefined,
  'quiet-hours': [],
  'max-node-age': undefined,
  'rotate-outdated-nodes': false,
  'repair-nodes': false,
  'drain-on-interruption': false,
};

function atOnce(settings: Settings): Settings {
  const young = settings['blocking-system-pod-distruption-timeout'];
  return {
    ...settings,
    ...AT_ONCE,
    'blocking-system-pod-distruption-timeout': young > DAY ? young : 0,
    // A night's sleep says nothing about a month.
    schedules: settings.schedules.map((schedule) => ({ ...schedule, sleep: undefined })),
  };
}

const untroubled = (group: NodeGroup): NodeGroup => ({
  ...group,
  failures: [],
  holds: group.holds.filter(({ reason }) => reason !== 'Busy' && reason !== 'Upgrading'),
});

/** Only the VMs of working nodes stay. The pods that waited for the others buy them again. */
function withWorkingNodes(given: PlanInput): PlanInput {
  const { nodes } = survey(given);
  const working = new Set(nodes.filter(hasWorked).map(({ node }) => instanceKey(node.providerID ?? '')));
  const others = nodes.filter((each) => each.group && !hasWorked(each)).map(({ node }) => node.name);
  const input = withoutNodes(
    withoutInstances(given, ({ providerID }) => !working.has(instanceKey(providerID))),
    new Set(others),
  );
  const groups = input.snapshot.groups.map((group) => ({ ...group, targetSize: group.instances.length }));
  return { ...input, snapshot: { ...input.snapshot, groups } };
}

/** The same cluster with nothing under way and nothing to wait for, so that plans need no time to pass between them. */
export function withoutWaits(given: PlanInput): PlanInput {
  const { snapshot, memory, settings, now } = withWorkingNodes(keepingShapes(given));
  const lasting = Object.entries(memory.groups).map(([name, { learned }]) => [
    name,
    { learned, removalRefused: given.memory.groups[name]?.removalRefused },
  ]);
  // A pod that came back during a drain will do so again.
  const returning = Object.entries(memory.resting).filter(([id]) => id.includes('/'));
  return {
    snapshot: {
      ...snapshot,
      nodes: snapshot.nodes.map((node) => ({ ...node, taints: node.taints.filter((taint) => !isMark(taint)) })),
      groups: snapshot.groups.map(untroubled),
      controls: { pauses: snapshot.controls.pauses.filter(({ until }) => until === undefined) },
    },
    memory: { ...blankMemory(), groups: Object.fromEntries(lasting), resting: Object.fromEntries(returning) },
    settings: atOnce(settings),
    now,
    asIfAlone: true,
    everyBlocker: true,
  };
}
