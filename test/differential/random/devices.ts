import {
  claim,
  claimSpec,
  claimTemplate,
  device,
  deviceClass,
  GPU,
  gpu,
  holding,
  ownedBy,
  slice,
  wanting,
} from '../../support/devices.ts';
import { container, labelIn, node, repeat } from '../../support/documents.ts';
import { createDice } from './dice.ts';

export const DEVICE_NAMESPACE = 'devices';
const SERVED = 'example.com/gpu';
export const MIG = 'nvidia.com/mig-1g.10gb';
const NIC = 'nic.example.com';
const LINK = 'link.example.com';
const NUMA = 'example.com/numa';

export const DEVICE_FIXTURES = [
  {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: DEVICE_NAMESPACE, labels: { 'resource.kubernetes.io/admin-access': 'true' } },
  },
  deviceClass('gpu', `device.driver == "${GPU}"`, { extendedResourceName: SERVED }),
  deviceClass('big-gpu', [`device.driver == "${GPU}"`, `${gpu('model')} == "Big A100"`]),
  deviceClass('nic', `device.driver == "${NIC}"`),
  deviceClass('link', `device.driver == "${LINK}"`),
];

const MEMORY = `device.capacity["${GPU}"].memory`;

/** By the feature that each shows. */
export const SELECTORS = {
  attributes: [
    `${gpu('model')} == "Big A100"`,
    `${gpu('index')} >= 1.5`,
    `${gpu('index')} in [0, 3] || ${gpu('fast')}`,
  ],
  quantities: [
    `${MEMORY}.compareTo(quantity("40Gi")) > 0`,
    `${MEMORY}.add(1).isLessThan(quantity("43G"))`,
    `${MEMORY} == quantity("81920Mi")`,
  ],
  versions: [
    `${gpu('firmware')}.isGreaterThan(semver("1.9.0"))`,
    `${gpu('firmware')}.isLessThan(semver("1.10.0"))`,
    `${gpu('firmware')}.major() == 2`,
  ],
  'absent attributes': [
    `has(${gpu('rare')})`,
    `${gpu('?rare')}.orValue(0) == 0`,
    `"numa" in device.attributes["example.com"] && !has(device.attributes["none.example.com"].numa)`,
    `"example.com" in device.attributes`,
    `${gpu('rare')} == 1 || ${gpu('index')} >= 0 && ${gpu('model')} != 3 && has(${gpu('fast')})`,
  ],
  'strings and patterns': [
    `${gpu('model')}.matches("(?i)a100$")`,
    `${gpu('model')}.lowerAscii().split(" ")[0] == "small"`,
    `${gpu('model')}.find("[0-9]+") == "4"`,
  ],
  'macros and sets': [
    `cel.bind(own, device.attributes["${GPU}"], own.fast && own.index < 3)`,
    `[1, 2].exists(n, n == ${gpu('index')})`,
    `[2, 3].exists(at, n, at + n == ${gpu('index')})`,
    `sets.contains([0, 2], [${gpu('index')}])`,
  ],
};

/** Reads what the GPUs of some nodes lack. A node has it on all or none, as the scheduler tries pools in no fixed order. */
const FAILING = `${gpu('rare')} == 1`;

const cluster = { namespace: DEVICE_NAMESPACE };

function randomGpus(dice, hasGates) {
  const rare = dice.maybe(0.7, () => dice.between(0, 1));
  return dice.several(1, 6, (index) => {
    const attributes = {
      index,
      rare,
      model: dice.pick(['Big A100', 'Small L4']),
      fast: dice.chance(0.5),
      firmware: { version: dice.pick(['1.9.0', '1.10.0-rc.1', '1.10.0', '2.0.1']) },
      [NUMA]: dice.maybe(0.9, () => dice.pick([0, 0, 1, 1, '1'])),
    };
    const taint = () => [{ key: 'worn', value: dice.pick(['a', 'b']), effect: dice.pick(['NoSchedule', 'NoExecute']) }];
    const taints = dice.maybe(hasGates ? 0.2 : 0, taint);
    return device(`gpu-${index}`, attributes, { memory: dice.pick(['24Gi', '40Gi', '80Gi']), taints });
  });
}

/** One slice, or two of one pool, perhaps beside one of an older generation. */
function gpuSlices(dice, on, devices) {
  const parts = devices.length > 1 && dice.chance(0.3) ? [devices.slice(0, 1), devices.slice(1)] : [devices];
  const pool = { generation: 2, resourceSliceCount: parts.length };
  const older = randomGpus(dice, false).map((each) => ({ ...each, name: `old-${each.name}` }));
  return [
    ...parts.map((part, index) => slice(on, part, { name: `${on}-gpus-${index}`, pool })),
    ...(dice.chance(0.3) ? [slice(on, older, { name: `${on}-older` })] : []),
  ];
}

function randomWant(dice, hasGates, count = dice.pick([1, 1, 1, 2, 2, 3, 'All'])) {
  const cel = dice.maybe(0.6, () => dice.pick(dice.pick(Object.values(SELECTORS))));
  const toleration = () => [
    dice.pick([
      { operator: 'Exists' },
      { key: 'worn', value: 'a' },
      { key: 'worn', operator: 'Exists', effect: 'NoSchedule' },
    ]),
  ];
  return wanting(count, cel, {
    deviceClassName: dice.pick(['gpu', 'gpu', 'big-gpu']),
    tolerations: dice.maybe(hasGates ? 0.6 : 0, toleration),
  });
}

function randomClaimSpec(dice, hasGates) {
  const want = (count?) => randomWant(dice, hasGates, count);
  const few = () => want(dice.between(1, 2));
  const of = (deviceClassName, count = 1) => wanting(count, undefined, { deviceClassName });
  const agreeing = (requests?) => [{ matchAttribute: NUMA, requests }];
  return dice.pick([
    () => claimSpec([want()]),
    () => claimSpec([want()]),
    () => claimSpec([want(), want()]),
    () => claimSpec([{ ...want(), adminAccess: true }, ...(dice.maybe(0.3, () => [few()]) ?? [])]),
    () =>
      claimSpec([
        [want(), few(), ...(dice.maybe(0.3, () => [of('nic')]) ?? [])],
        ...(dice.maybe(0.4, () => [few()]) ?? []),
      ]),
    () => claimSpec([of('gpu', dice.between(1, 3)), ...(dice.maybe(0.5, () => [of('nic')]) ?? [])], agreeing()),
    () => claimSpec([of('gpu', 2)], [{ matchAttribute: `${GPU}/${dice.pick(['model', 'firmware', 'fast'])}` }]),
    () =>
      claimSpec(
        [[of('big-gpu', 2), few()], of('nic'), of('gpu')],
        agreeing([dice.pick(['r0', 'r0/a0', 'r0/a1']), 'r1']),
      ),
    // The first request may take the only device that the second can use.
    () => claimSpec([wanting(1, LOOSE), dice.pick([of('big-gpu'), wanting(1, `${gpu('index')} == 0`)])]),
    () => claimSpec([of('link', dice.between(1, 3)), ...(dice.maybe(0.3, () => [few()]) ?? [])]),
  ])();
}

/** Passes every GPU. It marks the request that a search without going back would settle on the first. */
export const LOOSE = `${gpu('index')} > -1`;

function devicePod(name, { on, claims = [], made, requests, nodeSelector, labels }) {
  const resources = { requests: { cpu: '100m', ...requests }, limits: requests };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, ...cluster, labels },
    spec: {
      nodeName: on,
      priorityClassName: 'low',
      nodeSelector,
      containers: [container('main', {}, { resources })],
      resourceClaims: claims,
    },
    status: made && { resourceClaimStatuses: made },
  };
}

const named = (name) => ({ name, resourceClaimName: name });

/** A pod with its claims: its own by name or from a template, shared ones, or only extended resources. */
function pendingPod(dice, name, { hasGates, shared }) {
  const spec = () => randomClaimSpec(dice, hasGates);
  const own = (suffix, given = spec()) => claim(`${name}-${suffix}`, given, cluster);
  const using = (claims, more = {}) => [
    devicePod(name, { claims: claims.map(({ metadata }) => named(metadata.name)), ...more }),
    ...claims,
  ];
  const templated = (given = spec()) => [
    devicePod(name, {
      claims: [{ name: 'own', resourceClaimTemplateName: `for-${name}` }],
      made: [{ name: 'own', resourceClaimName: `${name}-own` }],
    }),
    claimTemplate(`for-${name}`, given, DEVICE_NAMESPACE),
    claim(`${name}-own`, given, { ...cluster, ownerReferences: ownedBy(name) }),
  ];
  const sharing = (claims) => [
    devicePod(name, { claims: [dice.pick(shared), ...claims.map(({ metadata }) => metadata.name)].map(named) }),
    ...claims,
  ];
  const extended = () => ({ requests: { [dice.pick([SERVED, SERVED, MIG])]: String(dice.between(1, 3)) } });
  const rare = [
    () =>
      using([own('a', claimSpec([wanting(1, FAILING)]))], {
        nodeSelector: dice.maybe(0.7, () => ({ rack: dice.pick(RACKS) })),
      }),
    () => using([own('a', claimSpec([wanting(1, undefined, { deviceClassName: 'absent' })]))]),
    () => [devicePod(name, { claims: [named('absent')], labels: { held: 'back' } })],
  ];
  const usual = [
    ...repeat(3, () => () => using([own('a')])),
    ...repeat(3, () => () => templated()),
    () => using([own('a'), own('b')]),
    () => sharing(dice.maybe(0.3, () => [own('a')]) ?? []),
    // Where a plugin advertises the resource, 1.34 takes devices for it as well if the pod has a claim. Later versions do not.
    () =>
      dice.chance(0.3) ? using([own('a')], { ...extended(), nodeSelector: { plugin: 'none' } }) : using([], extended()),
  ];
  return dice.pick(dice.chance(0.08) ? rare : usual)();
}

const RACKS = ['r1', 'r2', 'r3', 'r4', 'r5', 'r6'];

/** With every second seed, the scheduler is to have the features that are on by default from 1.36. */
export const hasGatesFor = (seed) => seed % 2 === 1;

/** A cluster whose pods differ in nothing but the devices that they ask for. */
export function deviceScenario(seed, { nodes = 16, pending = 48 } = {}) {
  const dice = createDice(`devices ${seed}`);
  const hasGates = hasGatesFor(seed);
  const shared: string[] = [];
  const running = (name, on, status) => {
    shared.push(name);
    return [
      devicePod(name, { on, claims: [named(name)] }),
      claim(
        name,
        claimSpec([wanting(1, undefined, { adminAccess: status.allocation.devices.results[0].adminAccess })]),
        { ...cluster, status },
      ),
    ];
  };
  const machines = repeat(nodes, (index) => {
    const on = `node-${index}`;
    const allocatable = {
      [SERVED]: dice.maybe(0.2, () => String(dice.between(1, 2))),
      [MIG]: dice.maybe(0.5, () => String(dice.between(1, 7))),
    };
    const devices = dice.maybe(0.85, () => randomGpus(dice, hasGates)) ?? [];
    const nics = dice.several(0, 2, (at) => device(`nic-${at}`, { [NUMA]: dice.between(0, 1) }));
    const held = devices.filter(() => dice.chance(0.2)).map(({ name }) => name);
    const user = `running-${index}`;
    return [
      node(on, { labels: { rack: dice.pick(RACKS), plugin: allocatable[SERVED] ?? 'none' }, allocatable }),
      devices.length > 0 ? gpuSlices(dice, on, devices) : [],
      nics.length > 0 ? slice(on, nics, { driver: NIC }) : [],
      held.length > 0 ? running(user, on, holding(on, held, [user], { adminAccess: dice.maybe(0.2, () => true) })) : [],
    ];
  });
  const links = (count) => repeat(count, (at) => device(`link-${at}`));
  const nearby = labelIn('rack', 'r1', 'r2');
  const network = [
    slice('everywhere', links(dice.between(1, 2)), { driver: LINK, allNodes: true }),
    slice('nearby', links(3), { driver: LINK, nodeSelector: nearby }),
    running('linked', 'node-0', holding('nearby', ['link-0'], ['linked'], { driver: LINK, nodeSelector: nearby })),
    claim('unallocated', randomClaimSpec(dice, hasGates), cluster),
  ];
  shared.push('linked', 'linked', 'unallocated', 'unallocated');
  const pods = repeat(pending, (index) => pendingPod(dice, `pending-${index}`, { hasGates, shared }));
  // Drops the fields that were left undefined.
  return JSON.parse(JSON.stringify([machines, network, pods].flat(Infinity)));
}
