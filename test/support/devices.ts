// Builders for the objects of dynamic resource allocation.
import { pod, repeat } from './documents.ts';

export const GPU = 'gpu.example.com';

const object = (kind, metadata, spec, status?) => ({ apiVersion: 'resource.k8s.io/v1', kind, metadata, spec, status });
const selectorsOf = (expressions) => expressions && [expressions].flat().map((expression) => ({ cel: { expression } }));

/** An attribute of a GPU, in CEL. */
export const gpu = (name) => `device.attributes["${GPU}"].${name}`;

export const deviceClass = (name = 'gpu', cel = `device.driver == "${GPU}"`, more = {}) =>
  object('DeviceClass', { name }, { selectors: selectorsOf(cel), ...more });

const TYPES = { string: 'string', number: 'int', boolean: 'bool' };
const typed = (value) => (typeof value === 'object' ? value : { [TYPES[typeof value]]: value });

export const device = (name, attributes = {}, { memory, ...more } = {}) => ({
  name,
  attributes: Object.fromEntries(
    Object.entries(attributes).flatMap(([key, value]) => (value === undefined ? [] : [[key, typed(value)]])),
  ),
  capacity: memory && { memory: { value: memory } },
  ...more,
});

export const gpus = (count, attributes = () => ({})) =>
  repeat(count, (index) => device(`gpu-${index}`, { model: 'big', ...attributes(index) }, { memory: '80Gi' }));

/** A node's own slice, unless `more` says how else nodes reach it. `devices` is a list, or a number of GPUs. */
export function slice(on, devices, { driver = GPU, name = `${on}-${driver}`, pool, ...more } = {}) {
  const reach = more.allNodes || more.nodeSelector ? {} : { nodeName: on };
  return object(
    'ResourceSlice',
    { name },
    {
      driver,
      pool: { name: on, generation: 1, resourceSliceCount: 1, ...pool },
      devices: Array.isArray(devices) ? devices : gpus(devices),
      ...reach,
      ...more,
    },
  );
}

/** What a request or one of its alternatives asks for. `count` may be `All`. */
export const wanting = (count = 1, cel = undefined, more = {}) => ({
  deviceClassName: 'gpu',
  ...(count === 'All' ? { allocationMode: 'All' } : { allocationMode: 'ExactCount', count }),
  selectors: selectorsOf(cel),
  ...more,
});

/** Requests `r0`, `r1`, ... One that is a list has the alternatives `a0`, `a1`, ... */
export const claimSpec = (requests = [wanting()], constraints = undefined) => ({
  devices: {
    requests: requests.map((request, index) => ({
      name: `r${index}`,
      ...(Array.isArray(request)
        ? { firstAvailable: request.map((each, at) => ({ name: `a${at}`, ...each })) }
        : { exactly: request }),
    })),
    constraints,
  },
});

export const claim = (name, spec = claimSpec(), { status, namespace = 'default', ...metadata } = {}) =>
  object('ResourceClaim', { name, namespace, ...metadata }, spec, status);

export const claimTemplate = (name, spec = claimSpec(), namespace = 'default') =>
  object('ResourceClaimTemplate', { name, namespace }, { spec });

const onlyNode = (name) => ({
  nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }] }],
});

/** The status of a claim that has these of a node's devices for these pods. */
export const holding = (on, names, users, { driver = GPU, nodeSelector = onlyNode(on), adminAccess } = {}) => ({
  allocation: {
    devices: { results: names.map((name) => ({ request: 'r0', driver, pool: on, device: name, adminAccess })) },
    nodeSelector,
  },
  reservedFor: users.map((name) => ({ resource: 'pods', name, uid: name })),
});

export const ownedBy = (name) => [{ apiVersion: 'v1', kind: 'Pod', name, uid: name, controller: true }];

/** Parts of a pod's spec. */
export const fromTemplate = (name) => ({ resourceClaims: [{ name: 'own', resourceClaimTemplateName: name }] });
export const naming = (...names) => ({ resourceClaims: names.map((name) => ({ name, resourceClaimName: name })) });

/** A running pod, and the claim that was made for it from a template and holds the GPUs with these numbers. */
export const holder = (name, on, numbers, { template = 'one', ...options } = {}) => [
  pod(name, {
    on,
    spec: fromTemplate(template),
    status: { resourceClaimStatuses: [{ name: 'own', resourceClaimName: `${name}-own` }] },
    ...options,
  }),
  claim(`${name}-own`, claimSpec([wanting(numbers.length)]), {
    ownerReferences: ownedBy(name),
    status: holding(
      on,
      numbers.map((number) => `gpu-${number}`),
      [name],
    ),
  }),
];
