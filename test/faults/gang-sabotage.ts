// Ways to break the rule on gangs, each in a world of its own.
import { MINUTE } from '../../shared/model/time.ts';
import { gangGroup } from './gangs.ts';
import { staged } from './staged-sabotage.ts';
import { forgetting, misreadingNodes, misreadingWorkloads, tampered, withSettings } from './tampering.ts';

/** One gang of three, and one group for it. */
const withGang = (job, group, { stocks = [], isStrict = true, quotas = {} } = {}) => ({
  ...staged({}, undefined, {
    world: { groups: [gangGroup('g', isStrict, { maxSize: 6, ...group })], apps: [], quotas },
    settings: { 'enable-provisioning-requests': true },
    gangs: { isStrict, stocks, jobs: [{ name: 'gang1', kind: 'Request', size: 3, after: MINUTE, ...job }] },
  }),
  script() {},
});

const withoutPodGroups = misreadingWorkloads((workloads) => ({ ...workloads, podGroups: [] }));
const withoutBookings = tampered('cluster', {
  async readOverview(real, ...given) {
    const overview = await real.readOverview(...given);
    const isOpen = ({ conditions }) =>
      !conditions.some(({ type, status }) => type === 'Provisioned' && status === 'True');
    return { ...overview, provisioningRequests: overview.provisioningRequests.filter(isOpen) };
  },
});
const takingPodsForTiny = misreadingWorkloads((workloads) => ({
  ...workloads,
  podGroups: workloads.boundPods.length > 0 ? [] : workloads.podGroups,
  boundPods: workloads.boundPods.map((pod) => ({ ...pod, spec: { ...pod.spec, requests: { cpu: 1 } } })),
}));

export const GANG_SABOTAGE = [
  [
    12,
    'forgets which nodes came for a gang',
    /cannot start, and is kept/,
    forgetting('gangs'),
    withGang({ after: 18 * MINUTE }, {}, { stocks: [{ group: 'g', vms: 2 }] }),
  ],
  [
    12,
    'buys for a gang pod by pod',
    /could be whole/,
    withoutPodGroups,
    withGang({ kind: 'PodGroup' }, { maxSize: 2 }),
  ],
  [
    12,
    'buys for a gang beyond a quota',
    /could be whole/,
    withSettings({ 'check-quotas': false }),
    withGang({}, { quotaUse: { GPUS: 1 } }, { quotas: { GPUS: 2 } }),
  ],
  [
    12,
    'takes every node for Ready',
    /is provisioned with/,
    misreadingNodes((nodes) => nodes.map((node) => ({ ...node, ready: true, taints: [] }))),
    { ...withGang(), script: ({ world }) => world.cloud.group('g').nextFates.push('NeverReady') },
  ],
  [12, 'overlooks bookings', /out of the booking/, withoutBookings, withGang({}, {}, { isStrict: false })],
  [
    12,
    'packs a running gang',
    /evicted by choice/,
    takingPodsForTiny,
    withGang({ kind: 'PodGroup' }, {}, { isStrict: false }),
  ],
  [
    'rest',
    'serves no request',
    /could take all of it/,
    withSettings({ 'enable-provisioning-requests': false }),
    withGang(),
  ],
];
