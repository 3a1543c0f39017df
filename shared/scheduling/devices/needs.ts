// Devices as plain amounts, for a packer to make its proposals with. A need is never too high and a host's room never
// too low, so a proposal errs on the full side, where the check of each placement corrects it.
import type { DeviceOption } from '../../model/devices.ts';
import { siteOf } from '../site.ts';
import type { DeviceNeeds } from '../types.ts';
import type { Demand } from './claims.ts';
import type { DeviceState } from './device-state.ts';

/** The devices that pass some selectors go by the name of those. */
const amountsOf = ({ selectors, count }: DeviceOption): Map<string, number> =>
  new Map(
    [0, 1, selectors.length].map((length) => [JSON.stringify(selectors.slice(0, length)), count === 'All' ? 1 : count]),
  );

export function deviceNeedsOf({ claims }: Demand, state: DeviceState): DeviceNeeds {
  const own = claims.filter(({ isShared, resource }) => !isShared && !resource);
  const requests = own.flatMap(({ wish }) => wish.requests).filter((options) => !options[0]?.adminAccess);
  const amounts: Record<string, number> = {};
  for (const options of requests.map((each) => each.map(amountsOf)))
    for (const name of options[0]?.keys() ?? [])
      amounts[name] = (amounts[name] ?? 0) + Math.min(...options.map((option) => option.get(name) ?? 0));
  const served = new Map(claims.flatMap(({ resource, wish }) => (resource ? [[resource, wish.requests[0]?.[0]]] : [])));
  return {
    amounts,
    served: [...served.keys()],
    takesAll: requests.some((options) => options.every(({ count }) => count === 'All')),
    isShared: claims.some(({ isShared }) => isShared),
    roomOn(host, name) {
      const site = siteOf(host);
      const option = served.get(name);
      if (option) return state.serves(site, name) ? state.count(option, site).free : site.free(name);
      const anyTaint = [{ key: '', operator: 'Exists', value: '', effect: '' } as const];
      return state.count({ selectors: JSON.parse(name), tolerations: anyTaint }, site).free;
    },
  };
}
