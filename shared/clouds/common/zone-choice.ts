import type { NodeGroup } from '../../model/node-group.ts';
import type { Finding } from '../../model/plan.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { listOf } from '../../model/text.ts';
import { warning } from './advice.ts';

/** Says that choose-zones has no effect on a group. Nothing is said of one that is not opted in, or has one zone. */
export function zoneNotChosen(
  { name, managed, zones = [] }: Pick<NodeGroup, 'name' | 'managed' | 'zones'>,
  settings: Settings,
  { why, fix }: { why: string; fix: string },
): Finding[] {
  if (!settings['choose-zones'] || !managed || zones.length < 2) return [];
  const message = `Group ${name} spans ${listOf(zones)}, and Davit cannot choose among them: ${why}.`;
  return [warning(name, 'ZoneNotChosen', message, fix)];
}
