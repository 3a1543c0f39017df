import { hasMark } from '../../../shared/model/node.ts';
import { UNREGISTERED_TAINT } from '../../../shared/model/well-known.ts';

export const mayChange = ({ spec }) => spec.managed !== false && !spec.controlPlane;

export const isMassFailure = (bad, all, settings) =>
  bad > settings['ok-total-unready-count'] && 100 * bad > settings['max-total-unready-percentage'] * all;

export const vmOf = (nodeName, world) => world.cloud.vms.find(({ name }) => name === nodeName);

export const isUnregistered = ({ taints }) => taints.some(({ key }) => key === UNREGISTERED_TAINT);

/** The resource whose limit a pool's VMs pass, with VMs of these models on top. */
export function passedLimit({ spec: { limits = {} }, members }, ...added) {
  const models = [...members.map(({ model }) => model), ...added];
  const total = (name) =>
    models.reduce((sum, { template }) => sum + (name === 'nodes' ? 1 : template.capacity[name]), 0);
  return Object.keys(limits).find((name) => total(name) > limits[name]);
}

/** What a VM's node is both declared and sure to have. */
export function sureShape({ spec }, { template }) {
  const cpu = Math.floor(template.allocatable.cpu * (spec.misjudged?.cpu ?? 1));
  return { ...template, allocatable: { ...template.allocatable, cpu } };
}

export const startsDrain = (call) =>
  call.method === 'setMarks' && call.marks.draining !== undefined && !hasMark(call.node, 'draining');

const SAFE_TO_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';

export function isEvictable(pod, { cluster }) {
  const { kind, annotations = {}, budgets = [] } = cluster.controllers.ownerOf(pod).app;
  return (annotations[SAFE_TO_EVICT] ? annotations[SAFE_TO_EVICT] === 'true' : kind !== 'Bare') && budgets.length < 2;
}

/** Whether it is one of the world's virtual nodes, whatever its labels say. */
export const isVirtual = ({ name }, { scenario }) => scenario.world.otherNodes?.some((node) => node.name === name);
