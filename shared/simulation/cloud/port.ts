import { type Instance, instanceKey } from '../../model/node-group.ts';
import type { Cloud, Discovery } from '../../model/ports/cloud.ts';
import type { Carrier } from '../calls.ts';
import type { SimulatedCloud } from './cloud.ts';
import { grow, protect, remove, withdraw } from './manners.ts';
import { launch } from './orders.ts';

/** As the AWS driver does, for which each date costs a read. */
function withoutDates(discovery: Discovery, joined: ReadonlySet<string> | undefined): Discovery {
  const shown = (vm: Instance): Instance =>
    joined?.has(instanceKey(vm.providerID)) ? { ...vm, createdAt: undefined } : vm;
  return {
    ...discovery,
    groups: discovery.groups.map((group) => ({ ...group, instances: group.instances.map(shown) })),
  };
}

export function cloudPort(cloud: SimulatedCloud, carry: Carrier): Cloud {
  const port: Cloud = {
    discover: (request, signal) => carry({ method: 'discover' }, () => cloud.discover(request), signal),
    readQuotas(groups, signal) {
      const isUsed = ({ name }: { name: string }): boolean =>
        groups.some((group) => [group, ...(group.offerings ?? [])].some(({ quotaUse = {} }) => name in quotaUse));
      return carry({ method: 'readQuotas' }, () => cloud.quotas.filter(isUsed), signal);
    },
    reread: (name, signal) => carry({ method: 'reread', name }, () => cloud.reread(name), signal),
    confirmGone: (ids, signal) => carry({ method: 'confirmGone' }, () => cloud.confirmGone(ids), signal),
    inspect: (name, id, signal) => carry({ method: 'inspect', name }, () => cloud.inspect(name, id), signal),
    checkAccess: (signal) => carry({ method: 'checkAccess' }, () => [], signal),

    grow: (group, to, token, signal) =>
      carry({ method: 'grow', group, to }, () => grow(cloud, group, to, token), signal),
    remove: (group, ids, replace, signal) =>
      carry({ method: 'remove', group, ids, replace }, () => remove(cloud, group, ids, replace), signal),
    withdraw: (group, to, signal) => carry({ method: 'withdraw', group, to }, () => withdraw(cloud, group, to), signal),
  };
  if (cloud.name !== 'aws') return port;
  return {
    ...port,
    discover: async (request, signal) => withoutDates(await port.discover(request, signal), await request.joined),
    launch: (group, order, signal) =>
      carry({ method: 'launch', group, order }, () => launch(cloud, group.name, order), signal),
    protect: (group, ids, on, signal) =>
      carry({ method: 'protect', group, ids, on }, () => protect(cloud, group, ids, on), signal),
  };
}
