import { count } from '../../model/text.ts';
import type { Fleet, FleetGroup } from '../../planning/state/fleet.ts';
import { expectedZone } from '../../planning/state/zones.ts';
import { describeGroupBlocker, describeZones, zoneRemedy } from '../../planning/verdicts/groups.ts';
import type { DoctorFinding } from './types.ts';

function notManaged({ name, blockers: { grow } }: FleetGroup): DoctorFinding[] {
  if (grow?.kind !== 'NotManaged' && grow?.kind !== 'NoMaximum') return [];
  const { message, fix } = describeGroupBlocker(grow);
  return [{ severity: 'warning', reason: 'GroupNotManaged', group: name, message, fix }];
}

function sizeFixed({ name, cloud: { minSize, maxSize } }: FleetGroup): DoctorFinding[] {
  if (minSize !== maxSize) return [];
  return [
    {
      severity: 'warning',
      reason: 'GroupSizeFixed',
      group: name,
      message: `Group ${name} has both a minimum and a maximum of ${count(minSize, 'node')}, so it can neither grow nor shrink.`,
      fix: 'Raise its maximum or lower its minimum.',
    },
  ];
}

function spansZones(group: FleetGroup): DoctorFinding[] {
  const { name, zones, unzoned, offerings } = group;
  if (zones.length < 2 || offerings) return [];
  return [
    {
      severity: 'info',
      reason: 'GroupSpansZones',
      group: name,
      message: `${describeZones(name, zones, expectedZone(zones, unzoned)?.name)} A pod that needs another zone, for its disk or its spread, gets no node there.`,
      fix: `If pods need a certain zone, use ${zoneRemedy(group)}.`,
    },
  ];
}

export const groupFindings = ({ groups }: Fleet): DoctorFinding[] =>
  groups.flatMap((group) => (group.managed ? [...sizeFixed(group), ...spansZones(group)] : notManaged(group)));
