import type { NodeGroup } from '../../model/node-group.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { listOf } from '../../model/text.ts';
import { warning } from '../common/advice.ts';
import { zoneAdvice } from './advice.ts';
import type { ListedGroup } from './listing.ts';
import { countsUnits } from './size.ts';

function mixesPurchaseOptions({ asg }: ListedGroup): boolean {
  const { OnDemandBaseCapacity: base = 0, OnDemandPercentageAboveBaseCapacity: share = 100 } =
    asg.MixedInstancesPolicy?.InstancesDistribution ?? {};
  return share < 100 && (share > 0 || base > 0);
}

/** Why `LaunchInstances` cannot grow the group, and what would change that. */
function obstacleIn(group: ListedGroup): [cause: string, fix: string] | undefined {
  const { LaunchConfigurationName, WarmPoolConfiguration } = group.asg;
  if (LaunchConfigurationName) return ['it has a launch configuration', 'Move it to a launch template'];
  if (mixesPurchaseOptions(group)) return ['it mixes spot with On-Demand', 'Make it all spot or all On-Demand'];
  if (WarmPoolConfiguration) return ['it has a warm pool', 'Remove the warm pool'];
  return countsUnits(group) ? ['it counts its size in weighted units', 'Remove the weights'] : undefined;
}

/** Who chooses the zone of a managed group's next VM, and what its owner should know of that. */
export function zoneChoiceOf(group: ListedGroup, settings: Settings): Pick<NodeGroup, 'choosesZone' | 'advice'> {
  const zones = group.asg.AvailabilityZones?.toSorted() ?? [];
  if (!settings['choose-zones'] || zones.length < 2) return { advice: zoneAdvice(group, false) };
  const obstacle = obstacleIn(group);
  if (!obstacle) return { choosesZone: true, advice: zoneAdvice(group, true) };
  const [cause, fix] = obstacle;
  const message = `Group ${group.name} spans ${listOf(zones)}, and Davit cannot name a new VM's zone because ${cause}.`;
  const notChosen = warning(group.name, 'ZoneNotChosen', message, `${fix}, or use one group per zone.`);
  return { advice: [notChosen, ...zoneAdvice(group, false)] };
}
