// What a cloud that cannot name a launch's zone or type says to the settings that ask for it.
import { InputError } from '../../model/errors.ts';
import type { NodeGroup } from '../../model/node-group.ts';
import type { Finding } from '../../model/plan.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { listOf } from '../../model/text.ts';
import { warning } from './advice.ts';

export const POOLS_NEED_AWS =
  'The setting pools works only on AWS. Remove it, and opt in a node group for each VM size that you want.';

export function refusePools({ pools }: Settings): void {
  if (pools.length > 0) throw new InputError(POOLS_NEED_AWS);
}

/** Nothing for a group that Davit never grows, or that has no zones to choose from. */
export function zoneNotChosen(
  { name, managed, zones = [] }: Pick<NodeGroup, 'name' | 'managed' | 'zones'>,
  settings: Settings,
  { why, fix }: { why: string; fix: string },
): Finding[] {
  if (!settings['choose-zones'] || !managed || zones.length < 2) return [];
  const message = `Group ${name} spans ${listOf(zones)}, and Davit cannot choose among them: ${why}.`;
  return [warning(name, 'ZoneNotChosen', message, fix)];
}
