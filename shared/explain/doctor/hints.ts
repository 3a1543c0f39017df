import { describeTaint, gpusOf, type Node, type NodeShape } from '../../model/node.ts';
import { describeAmount, isGpu } from '../../model/quantity.ts';
import { count, listOf } from '../../model/text.ts';
import { ARCH_LABEL, OS_LABEL, POD_ENI_RESOURCE } from '../../model/well-known.ts';
import type { FleetGroup, PlanContext } from '../../planning/state/fleet.ts';
import { isPassingTaint } from '../../planning/state/passing-taints.ts';
import type { DoctorFinding } from './types.ts';

/** A hint usually gives the machine's size, of which the kubelet keeps some back. */
const LEAST_SHARE_OFFERED = 0.8;

/** Zones, machine types and the like: drivers derive them, and they may differ from VM to VM. */
const PLATFORM_LABEL =
  /^([\w.-]+\.)?(kubernetes\.io|k8s\.io|k8s\.aws|(amazon)?aws\.com|azure\.com|gke\.io|google\.com)\//;

const isHinted = (key: string): boolean =>
  !PLATFORM_LABEL.test(key) || key === OS_LABEL || key === ARCH_LABEL || key.startsWith('node-role.');

function labelClashes({ labels }: NodeShape, nodes: readonly Node[]): string[] {
  return Object.entries(labels)
    .filter(([key, value]) => isHinted(key) && !nodes.some((node) => node.labels[key] === value))
    .map(([key, value]) => {
      const real = [...new Set(nodes.flatMap((node) => node.labels[key] ?? []))];
      return `label ${key} is declared as "${value}" but is ${listOf(real.map((each) => `"${each}"`)) || 'absent'}`;
    });
}

function taintClashes(declared: NodeShape, nodes: readonly Node[], { settings }: FleetGroup): string[] {
  const lasting = ({ taints }: NodeShape): string[] =>
    taints.filter((taint) => !isPassingTaint(taint, settings)).map(describeTaint);
  const [hinted, real] = [lasting(declared), nodes.map(lasting)];
  const absent = hinted.filter((taint) => !real.some((own) => own.includes(taint)));
  const undeclared = (real[0] ?? []).filter(
    (taint) => !hinted.includes(taint) && real.every((own) => own.includes(taint)),
  );
  return [
    ...absent.map((taint) => `taint ${taint} is declared but absent`),
    ...undeclared.map((taint) => `taint ${taint} is there but not declared`),
  ];
}

function resourceClashes({ allocatable }: NodeShape, nodes: readonly Node[], { template }: FleetGroup): string[] {
  // GPUs that are partitioned, shared under another name or handed out by a DRA driver are no fault of the hints.
  const isRecast = (resource: string): boolean =>
    isGpu(resource) && !!template && (template.allocatable[resource] ?? 0) < gpusOf(template);
  return Object.entries(allocatable).flatMap(([resource, declared]) => {
    const real = Math.max(...nodes.map((node) => node.allocatable[resource] ?? 0));
    if (resource === POD_ENI_RESOURCE || isRecast(resource) || real >= declared * LEAST_SHARE_OFFERED) return [];
    return `${resource} is declared as ${describeAmount(resource, declared)} but is ${describeAmount(resource, real)}`;
  });
}

function contradictions(group: FleetGroup): DoctorFinding[] {
  const { template, launchConfig } = group.cloud;
  const nodes = group.nodes
    .filter(({ health, instance }) => health === 'ready' && (instance?.launchConfig ?? launchConfig) === launchConfig)
    .map(({ node }) => node);
  if (!template || nodes.length === 0) return [];
  const clashes = [labelClashes, taintClashes, resourceClashes].flatMap((find) => find(template, nodes, group));
  if (clashes.length === 0) return [];
  return [
    {
      severity: 'warning',
      reason: 'HintContradictsNodes',
      group: group.name,
      message: `Group ${group.name} declares a new member unlike its ${count(nodes.length, 'current node')}: ${listOf(clashes, 10)}. Davit trusts the nodes where several agree, but otherwise goes by the declaration.`,
      fix: 'Correct the group’s node-template hints, or its launch configuration.',
    },
  ];
}

export const hintFindings = ({ fleet }: PlanContext): DoctorFinding[] =>
  fleet.groups.filter(({ managed }) => managed).flatMap(contradictions);
