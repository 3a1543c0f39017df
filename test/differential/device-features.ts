// The objects without each feature of dynamic resource allocation; see features.ts.
import { gpu } from '../support/devices.ts';
import { dropping, field, of } from './features.ts';
import { LOOSE, MIG, SELECTORS } from './random/devices.ts';

const ofClaims = (strip) => (objects) => of('ResourceClaimTemplate', strip)(of('ResourceClaim', strip)(objects));
const slicesWith = (isFeature) => (objects) =>
  objects.filter(({ kind, spec }) => kind !== 'ResourceSlice' || !isFeature(spec));
const replacing = (replace) => (object) => JSON.parse(JSON.stringify(object), replace);

/** Ties the loose request to the first GPU that it could have on each node, as a search that never goes back would. */
function withoutGoingBack(objects) {
  const results = objects.flatMap(({ status }) => status?.allocation?.devices.results ?? []);
  const isFree = (on, { name, taints }) =>
    !taints && !results.some(({ pool, device, adminAccess }) => pool === on && device === name && !adminAccess);
  const firsts = new Map();
  for (const { spec } of objects.filter(({ metadata }) => metadata.name.includes('-gpus-')))
    firsts.set(spec.nodeName, firsts.get(spec.nodeName) ?? spec.devices.find((each) => isFree(spec.nodeName, each)));
  const marked = new Set(firsts.values());
  const text = JSON.stringify(objects, (_, value) => {
    if (value && marked.has(value)) return { ...value, attributes: { ...value.attributes, first: { bool: true } } };
    return value === LOOSE ? `has(${gpu('first')})` : value;
  });
  return JSON.parse(text);
}

const withoutPodClaims = (isFeature) =>
  of(
    'Pod',
    dropping((_, item) => item?.name && isFeature(item)),
  );

export const DEVICE_FEATURES = {
  'class selectors': of('DeviceClass', field('selectors')),
  'slices of a node': slicesWith(({ nodeName }) => nodeName),
  'slices for some nodes': slicesWith(({ nodeSelector }) => nodeSelector),
  'slices for all nodes': slicesWith(({ allNodes }) => allNodes),
  'pool generations': of('ResourceSlice', (each) =>
    each.metadata.name.endsWith('-older')
      ? { ...each, spec: { ...each.spec, pool: { ...each.spec.pool, name: each.metadata.name } } }
      : each,
  ),
  'claims by name': withoutPodClaims(({ resourceClaimName }) => resourceClaimName?.startsWith('pending-')),
  'claims from templates': withoutPodClaims(({ resourceClaimTemplateName }) => resourceClaimTemplateName),
  'shared claims': withoutPodClaims(({ resourceClaimName = '' }) =>
    /^(running-|linked|unallocated)/.test(resourceClaimName),
  ),
  'allocated devices': field('results'),
  ...Object.fromEntries(
    Object.entries(SELECTORS).map(([name, expressions]) => [
      `CEL ${name}`,
      ofClaims(dropping((_, item) => expressions.includes(item?.cel?.expression))),
    ]),
  ),
  counts: ofClaims(field('count')),
  All: ofClaims(field('allocationMode')),
  firstAvailable: ofClaims(replacing((key, value) => (key === 'firstAvailable' ? value.slice(0, 1) : value))),
  matchAttribute: ofClaims(field('constraints')),
  backtracking: withoutGoingBack,
  adminAccess: field('adminAccess'),
  'device taints': of('ResourceSlice', field('taints')),
  'device tolerations': ofClaims(field('tolerations')),
  'extended resources of a class': field('extendedResourceName'),
  'MIG partitions': of('Pod', field(MIG)),
};
