// Builders for Pool documents.
import { describeOffering } from '../../shared/model/offering.ts';
import { CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, POOL_LABEL, ZONE_LABEL } from '../../shared/model/well-known.ts';
import { davit, minutesAgo, node, vmId } from './documents.ts';

export const offering = (type, cpu, gib, hourlyPrice, more) => ({
  type,
  zone: 'zone-a',
  capacityType: 'on-demand',
  hourlyPrice,
  allocatable: { cpu: String(cpu), memory: `${gib}Gi`, pods: '110' },
  ...more,
});

export const idOf = ({ type, zone, capacityType }) => ({ type, zone, capacityType });

/**
 * A Pool followed by its nodes `NAME-0`, `NAME-1`, ... Each of `nodes` has the offering that it is `of`, and options
 * for `node`; `isBare` leaves out what Davit adds. Each of `vms` is an instance without a node.
 */
export function pool(name, offerings, { nodes = [], vms = [], labels, taints = [], failures, ...spec } = {}) {
  const instances = [...nodes.map(({ of, age, vm }) => ({ of, age, ...vm })), ...vms].map(
    ({ of, age = 600, ...vm }, index) => ({
      providerID: vmId(name, index),
      state: 'Running',
      createdAt: minutesAgo(age),
      ...idOf(of),
      ...vm,
    }),
  );
  const members = nodes.map(({ of, isBare, vm: _vm, ...member }, index) =>
    node(`${name}-${index}`, {
      providerID: vmId(name, index),
      ...member,
      allocatable: { ...of.allocatable, ...member.allocatable },
      labels: {
        [INSTANCE_TYPE_LABEL]: of.type,
        [ZONE_LABEL]: of.zone,
        ...(!isBare && { ...labels, ...of.labels, [CAPACITY_TYPE_LABEL]: of.capacityType, [POOL_LABEL]: name }),
      },
      taints: [...(isBare ? [] : taints), ...(member.taints ?? [])],
    }),
  );
  const template = { metadata: { labels }, spec: { taints } };
  return [davit('Pool', { template, offerings, ...spec }, name, { instances, failures }), ...members];
}

/** Each launch's count and first choice, such as `2 small on-demand in zone-a`. */
export const launched = ({ launch }) =>
  launch.map(({ count, offerings: [first] }) => `${count} ${describeOffering(first)}`).sort();
