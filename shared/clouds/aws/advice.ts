import { describeError } from '../../model/errors.ts';
import type { Finding } from '../../model/plan.ts';
import { listOf } from '../../model/text.ts';
import { warning } from '../common/advice.ts';
import type { ListedGroup } from './listing.ts';
import type { Machine } from './machines.ts';
import { EKS_NODEGROUP } from './tags.ts';

export function zoneAdvice({ name, tags, asg }: ListedGroup, choosesZone: boolean): Finding[] {
  const zones = asg.AvailabilityZones?.toSorted() ?? [];
  if (zones.length < 2 || asg.SuspendedProcesses?.some(({ ProcessName }) => ProcessName === 'AZRebalance')) return [];
  const what = choosesZone
    ? 'AWS ends VMs to even the zones out, also those that Davit put in a zone for its pods'
    : "AWS chooses each new VM's zone, and ends VMs to even the zones out";
  const message = `Group ${name} spans ${listOf(zones)}. ${what}.`;
  const fix = tags.has(EKS_NODEGROUP)
    ? 'Use one node group per zone. EKS relies on rebalancing when it updates a node group.'
    : 'Use one group per zone, or suspend the AZRebalance process.';
  return [warning(name, 'ZoneRebalancing', message, fix)];
}

export function machineAdvice(group: string, machine: Machine): Finding[] {
  if (!machine.uneven) return [];
  const message = `Group ${group} launches types of different sizes. Davit plans with ${machine.cores} vCPUs and ${machine.mebibytes} MiB, which all of them have.`;
  return [warning(group, 'MixedShapes', message, 'Give the group types of one size.')];
}

export const templateUnknown = (group: string, error: unknown): Finding =>
  warning(
    group,
    'TemplateUnknown',
    `AWS does not say what group ${group} launches: ${describeError(error)}`,
    'Mend the launch template, grant the permission, or keep one node in the group.',
  );
