import { describe, expect, test } from 'vitest';
import { project } from '../../shared/kubernetes/objects/kinds.ts';
import { memorySchema } from '../../shared/model/memory.ts';
import { runDavit } from '../cli/run-davit.ts';
import {
  claim,
  claimSpec,
  claimTemplate,
  device,
  deviceClass,
  fromTemplate,
  GPU,
  gpu,
  gpus,
  holder,
  holding,
  naming,
  slice,
  wanting,
} from '../support/devices.ts';
import { container, daemonSet, group, pod, pods, repeat } from '../support/documents.ts';
import { decide, inputOf, planOf } from '../support/planning.ts';
import { launched, offering, pool } from '../support/pools.ts';

const BASE = [deviceClass(), claimTemplate('one')];
const claimants = (count, template = 'one', more = {}) =>
  pods(count, template, { spec: fromTemplate(template), ...more });
const grown = ({ grow }) => Object.fromEntries(grow.map(({ group, from, to }) => [group, to - from]));
const reasons = ({ pods }) => pods.map(({ reason }) => reason);
const nodeOf = ({ nodes }, name) => nodes.find(({ node }) => node === name);
const stored = (memory) => memorySchema.parse(JSON.parse(JSON.stringify(memory)));

function hinted(name, devices, options = {}) {
  const [first, ...nodes] = group(name, options);
  return [{ ...first, spec: { ...first.spec, template: { ...first.spec.template, devices } } }, nodes];
}

describe('growth', () => {
  test.each([
    [9, wanting(1), 3],
    [3, wanting(3), 3],
    [3, wanting('All'), 3],
    [3, [wanting(5), wanting(2)], 2],
    [2, wanting(5), undefined],
    [2, wanting(1, `${gpu('model')} == "small"`), undefined],
    [2, wanting(1, `device.capacity["${GPU}"].memory.isGreaterThan(quantity("40Gi"))`), 1],
  ])('%i pods that ask for %j buy %s nodes with four declared GPUs', (count, request, nodes) => {
    const gpuGroup = hinted('gpu', `4 ${GPU} model=big capacity:memory=80Gi`);
    const given = [BASE, group('cpu'), gpuGroup, claimTemplate('t', claimSpec([request])), claimants(count, 't')];
    expect(grown(planOf(given))).toEqual(nodes ? { gpu: nodes } : {});
  });

  test('the packer counts devices, and takes the cheapest mix', () => {
    const groups = [
      hinted('single', `1 ${GPU}`, { hourlyPrice: 1 }),
      hinted('eight', [{ driver: GPU, count: 8 }], { hourlyPrice: 6 }),
    ];
    expect(grown(planOf([BASE, groups, claimants(10)], { expander: 'price' }))).toEqual({ eight: 1, single: 2 });
  });

  test('pods that share a claim get one node that holds them all', () => {
    const groups = [
      hinted('small', `1 ${GPU}`, { hourlyPrice: 1 }),
      hinted('large', `1 ${GPU}`, { cpu: '16', hourlyPrice: 5 }),
    ];
    const plan = planOf([BASE, groups, claim('c'), pods(3, 'p', { cpu: '3', spec: naming('c') })], {
      expander: 'price',
    });
    expect([grown(plan), reasons(plan)]).toEqual([{ large: 1 }, ['TriggeredGrowth']]);
  });

  test('a DaemonSet’s claim takes its device on every new node', () => {
    const agent = daemonSet('agent', container('main', {}), fromTemplate('one'));
    expect(grown(planOf([BASE, hinted('gpu', `2 ${GPU}`), agent, claimants(3)]))).toEqual({ gpu: 3 });
  });

  test('an extended resource is served by its class, or by a node that advertises it', () => {
    const served = deviceClass('gpu', undefined, { extendedResourceName: 'example.com/gpu' });
    const wanted = pods(5, 'p', { requests: { 'example.com/gpu': '1' } });
    expect(grown(planOf([served, group('gpu', { nodes: 1 }), slice('gpu-0', 2), wanted]))).toEqual({ gpu: 2 });
    expect(grown(planOf([served, group('gpu', { resources: { 'example.com/gpu': '4' } }), wanted]))).toEqual({
      gpu: 2,
    });
    expect(grown(planOf([deviceClass(), group('gpu', { nodes: 1 }), slice('gpu-0', 2), wanted]))).toEqual({});
  });

  test('gpu-total counts the GPUs of a driver', () => {
    const given = [
      BASE,
      hinted('gpu', `2 ${GPU}`, { nodes: 1, labels: { accelerator: 'big' } }),
      slice('gpu-0', 2),
      claimants(9),
    ];
    expect(grown(planOf(given, { 'gpu-total': ['big:0:6'] }))).toEqual({ gpu: 2 });
  });

  test('a group that shows no devices says how to declare them', () => {
    const [{ groups }] = planOf([BASE, group('gpu'), claimants(1)]).pods;
    expect(groups).toMatchObject([
      { message: expect.stringContaining('the node has no devices'), fix: expect.stringContaining('davit-devices') },
    ]);
  });

  test('a pod that the scheduler holds back is told why, and others are served', () => {
    const untried = { status: { conditions: [] } };
    const plan = planOf([
      [BASE, group('gpu', { nodes: 1 }), slice('gpu-0', 1), claimants(2)],
      [claimTemplate('a', claimSpec([wanting(1, `${gpu('typo')} == 1`)])), claimants(1, 'a', untried)],
      [claimTemplate('b', claimSpec([{ deviceClassName: 'none' }])), claimants(1, 'b')],
      claimants(1, 'c', untried),
    ]);
    expect(reasons(plan)).toEqual([
      'AllocationFails',
      'DeviceClassMissing',
      'ClaimMissing',
      'FitsExistingNode',
      'TriggeredGrowth',
    ]);
  });
});

describe('learning', () => {
  const real = (on, count = 8) =>
    slice(
      on,
      gpus(count, (index) => ({
        uuid: `GPU-${on}-${index}-0123456789abcdef`,
        numa: index >> 2,
        firmware: { version: '1.2.3' },
      })),
    );
  const memoryOf = (...given) => stored(decide([BASE, ...given]).memory);

  test('an emptied group grows from what its members showed, in a few hundred bytes', () => {
    const memory = memoryOf(group('gpu', { nodes: 1 }), real('gpu-0'));
    const agreeing = (count) =>
      claimTemplate(
        't',
        claimSpec([wanting(count, `${gpu('firmware')}.minor() == 2`)], [{ matchAttribute: `${GPU}/numa` }]),
      );
    const grows = (template) => grown(planOf([BASE, group('gpu'), template, claimants(3, 't')], {}, { memory }));
    expect([grows(agreeing(4)), grows(agreeing(5))]).toEqual([{ gpu: 2 }, {}]);
    expect(grows(claimTemplate('t', claimSpec([wanting(1, `${gpu('uuid')}.startsWith("GPU-gpu-0")`)])))).toEqual({});
    expect(JSON.stringify(memory.groups.gpu.learned.devices).length).toBeLessThan(300);
  });

  test('a new launch configuration keeps the devices, unless it has another instance type', () => {
    const of = (launchConfig, type, nodes = 0) =>
      group('gpu', { launchConfig, nodes, labels: { 'node.kubernetes.io/instance-type': type } });
    const grownAfter = (type) => {
      const changed = [BASE, of('2', type)];
      const memory = stored(decide(changed, {}, { memory: memoryOf(of('1', 'g', 1), real('gpu-0')) }).memory);
      return grown(planOf([changed, claimants(9)], {}, { memory }));
    };
    expect([grownAfter('g'), grownAfter('m')]).toEqual([{ gpu: 2 }, {}]);
  });

  test('a run that reads no devices forgets none', () => {
    const memory = memoryOf(group('gpu', { nodes: 2 }), real('gpu-0'), real('gpu-1'));
    for (const snapshot of [{ workloads: 'NotRead' }, {}])
      expect(decide([group('gpu', { nodes: 2 })], {}, { memory, snapshot }).memory.groups.gpu.learned.devices).toEqual(
        memory.groups.gpu.learned.devices,
      );
  });

  test.each([
    [[7, 8], 8],
    [[7, 7, 8], 7],
    [[0, 8], 8],
    [[0], 4],
    [[0, 0], undefined],
  ])('members with %j devices, of four declared, teach %s', (counts, learned) => {
    const slices = counts.flatMap((count, index) => (count ? real(`gpu-${index}`, count) : []));
    expect(
      memoryOf(hinted('gpu', `4 ${GPU}`, { nodes: counts.length }), slices).groups.gpu.learned.devices?.[0].count,
    ).toBe(learned);
  });

  test('a Ready node is waited for until it has published all its slices', () => {
    const given = [BASE, hinted('gpu', `2 ${GPU}`, { nodes: [{ age: 3 }] }), claimants(2)];
    const published = [
      [],
      slice('gpu-0', []),
      slice('gpu-0', 1, { pool: { resourceSliceCount: 2 } }),
      slice('gpu-0', 2),
    ];
    const plans = published.map((slices) => planOf([given, slices]));
    expect(plans.flatMap(reasons)).toEqual(['WaitingForNode', 'WaitingForNode', 'WaitingForNode', 'FitsExistingNode']);
  });

  test('a node that never publishes is not bought again', () => {
    const plan = planOf([BASE, hinted('gpu', `2 ${GPU}`, { nodes: [{ age: 20 }] }), claimants(1, 'one', { age: 30 })]);
    expect([plan.grow, plan.pods[0].groups[0].reason]).toEqual([[], 'DidNotHelp']);
  });

  const WHOLE = 'nvidia.com/gpu';
  const [MIG, SHARED] = ['nvidia.com/mig-1g.10gb', 'nvidia.com/gpu.shared'];

  test.each([
    [{ [WHOLE]: '8' }, [], { [WHOLE]: 8 }],
    [{ [WHOLE]: '0', [SHARED]: '8' }, [], { [SHARED]: 8 }],
    [{ [WHOLE]: '0', [MIG]: '14' }, [], { [MIG]: 14 }],
    [{ [WHOLE]: '1', [MIG]: '7' }, [], { [WHOLE]: 1, [MIG]: 7 }],
    [{ [WHOLE]: '0' }, [slice('gpu-0', 2, { driver: 'gpu.nvidia.com' })], {}],
  ])(
    'a machine with two GPUs that advertises %j counts so, in a group and in a pool',
    (allocatable, slices, expected) => {
      const gpusIn = (amounts) => Object.fromEntries(Object.entries(amounts).filter(([name]) => name.includes('/')));
      const inGroup = memoryOf(group('gpu', { resources: { [WHOLE]: '2' }, nodes: [{ allocatable }] }), slices);
      const of = offering('g', 4, 16, 1, { allocatable: { cpu: '4', memory: '16Gi', pods: '110', [WHOLE]: '2' } });
      const inPool = memoryOf(pool('gpu', [of], { nodes: [{ of, allocatable }] }), slices);
      expect([gpusIn(inGroup.groups.gpu.learned.allocatable), inPool.groups.gpu.types.g.gpus]).toEqual([
        expected,
        expected,
      ]);
    },
  );

  test('a young node whose GPUs a driver hands out has started', () => {
    const given = [
      BASE,
      group('gpu', { resources: { [WHOLE]: '2' }, nodes: [{ age: 3, allocatable: { [WHOLE]: '0' } }] }),
    ];
    const others = [
      deviceClass('any', 'true'),
      slice('gpu-0', 2, { driver: 'gpu.nvidia.com' }),
      claimTemplate('t', claimSpec([{ deviceClassName: 'any' }])),
    ];
    expect(reasons(planOf([given, others, claimants(1, 't')]))).toEqual(['FitsExistingNode']);
  });
});

describe('a pool', () => {
  const cheap = repeat(20, (index) => offering(`cpu-${index}`, 4 + index, 16, 0.1 + index / 100));
  const [two, one] = [offering('two', 4, 16, 1.2), offering('one', 4, 16, 1)];

  test('launches the offerings that declare devices, and names no other with fewer', () => {
    const plan = planOf(
      [BASE, pool('p', [...cheap, { ...two, devices: `2 ${GPU}` }, { ...one, devices: `1 ${GPU}` }]), claimants(4)],
      { expander: 'price' },
    );
    expect([launched(plan), plan.launch[0].offerings.length]).toEqual([['2 two on-demand in zone-a'], 1]);
  });

  test('remembers the devices of a type after its last node', () => {
    const memory = stored(decide([BASE, pool('p', [...cheap, two], { nodes: [{ of: two }] }), slice('p-0', 2)]).memory);
    const served = [
      deviceClass('gpu', undefined, { extendedResourceName: 'example.com/gpu' }),
      pods(4, 'p', { requests: { 'example.com/gpu': '1' } }),
    ];
    for (const demand of [[BASE, claimants(4)], served])
      expect(launched(planOf([demand, pool('p', [...cheap, two])], {}, { memory }))).toEqual([
        '2 two on-demand in zone-a',
      ]);
  });
});

describe('shrinking', () => {
  const twoNodes = [BASE, group('gpu', { nodes: 2 }), slice('gpu-0', 4), slice('gpu-1', 4)];

  test('a node counts by its devices, and a pod with a claim moves to free ones', () => {
    const plan = planOf([twoNodes, holder('a', 'gpu-0', [0], { cpu: '3' }), holder('b', 'gpu-1', [0, 1, 2])]);
    expect(plan.nodes).toMatchObject([
      { state: 'draining', utilization: 0.25 },
      {
        reason: 'Utilized',
        message: expect.stringContaining(`3 of 4 devices of ${GPU} (75%), and scale-down-gpu-utilization-threshold`),
      },
    ]);
  });

  test.each([
    ['no device is free', [holder('a', 'gpu-0', [0]), holder('b', 'gpu-1', [0, 1, 2, 3])], 'NoRoomElsewhere'],
    [
      'its template has gone',
      [holder('a', 'gpu-0', [0], { template: 'gone' }), holder('b', 'gpu-1', [0, 1])],
      'PodCannotBeJudged',
    ],
    [
      'a selector would fail on the way',
      [
        claimTemplate('t', claimSpec([wanting(1, `${gpu('typo')} == 1`)])),
        holder('a', 'gpu-0', [0], { template: 't' }),
        holder('b', 'gpu-1', [0, 1]),
      ],
      'PodCannotBeJudged',
    ],
  ])('a pod stays when %s', (_, running, reason) => {
    expect(nodeOf(planOf([twoNodes, running]), 'gpu-0')).toMatchObject({ state: 'needed', reason });
  });

  test('pods that share a claim move together or not at all', () => {
    const sharing = (cpu) => [
      claim('c', claimSpec(), { status: holding('gpu-0', ['gpu-0'], ['s-0', 's-1']) }),
      pods(2, 's', { on: 'gpu-0', cpu, spec: naming('c') }),
    ];
    const others = [1, 2].map((index) => [
      slice(`gpu-${index}`, 4),
      holder(`h${index}`, `gpu-${index}`, [0, 1, 2], { cpu: '2' }),
    ]);
    const stateWith = (cpu) =>
      nodeOf(planOf([BASE, group('gpu', { nodes: 3 }), slice('gpu-0', 4), others, sharing(cpu)]), 'gpu-0').state;
    expect([stateWith('1'), stateWith('2')]).toEqual(['draining', 'needed']);
  });

  test('idle network cards do not make a busy node look empty, and MIG partitions count as GPUs', () => {
    const nics = [
      group('w', { nodes: 1 }),
      slice('w-0', 2, { driver: 'nic.example.com' }),
      pod('busy', { on: 'w-0', cpu: '3' }),
    ];
    const mig = { 'nvidia.com/mig-1g.10gb': '7' };
    const parts = [group('x', { nodes: 1, resources: mig }), pod('parts', { on: 'x-0', requests: mig })];
    expect(planOf([BASE, nics, parts]).nodes.map(({ utilization }) => utilization)).toEqual([0.75, 1]);
  });
});

test('what a snapshot keeps of these objects reads back the same, and holds no driver configuration', () => {
  const config = [{ opaque: { driver: GPU, parameters: { token: 'hush' } } }];
  const later = device(
    'd',
    { v: { version: '1.0.0' } },
    { consumesCounters: [{ counterSet: 'hush' }], taints: [{ key: 'k', effect: 'NoSchedule' }] },
  );
  const objects = [
    deviceClass('gpu', undefined, { config }),
    slice('n', [later]),
    claimTemplate('one', { devices: { ...claimSpec([[wanting(2)]]).devices, config } }),
    ...holder('h', 'n', [0]),
  ];
  const kept = JSON.stringify(objects.map((object) => project(object.kind, object)));
  expect(kept).not.toContain('hush');
  expect(inputOf(JSON.parse(kept)).snapshot).toEqual(inputOf(objects).snapshot);
});

test('`davit why` counts a node’s devices, and tells a pod which it lacks', async () => {
  const given = [
    BASE,
    group('gpu', { nodes: 1 }),
    slice('gpu-0', 2),
    holder('h', 'gpu-0', [0]),
    claimTemplate('t', claimSpec([wanting(3)])),
    claimants(1, 't'),
  ];
  const why = async (subject) =>
    (await runDavit(`why ${subject} --snapshot -`, { input: JSON.stringify(given) })).stdout.replace(/\s+/g, ' ');
  expect(await why('node/gpu-0')).toContain(`1 of 2 devices of ${GPU} (50%)`);
  expect(await why('pod/t-0')).toContain('needs 3 devices of class gpu for request r0, and 2 of 2 are free');
});

describe('a pod that gets no node', () => {
  const groups = [group('cpu'), hinted('few', `1 ${GPU}`), hinted('many', `4 ${GPU}`)];

  test('has the group with the most devices as its nearest miss', () => {
    const { pods } = planOf([BASE, groups, claimTemplate('t', claimSpec([wanting(5)])), claimants(1, 't')]);
    expect(pods[0].groups.map(({ group }) => group)).toEqual(['many', 'few', 'cpu']);
  });

  test('is told what to change in a pool', () => {
    const { pods } = planOf([BASE, pool('p', [offering('m', 4, 16, 1)]), claimants(1)]);
    expect(pods[0].groups[0].fix).toContain('the pool’s devices');
  });

  test('is told where the devices of its shared claim are', () => {
    const shared = claim('c', claimSpec(), { status: holding('gpu-0', ['gpu-0'], ['p-0']) });
    const users = [
      pod('p-0', { on: 'gpu-0', cpu: '3', spec: naming('c') }),
      pod('p-1', { cpu: '3', spec: naming('c') }),
    ];
    const { pods } = planOf([BASE, group('gpu', { nodes: 1 }), slice('gpu-0', 1), shared, users]);
    expect(pods[0].groups[0].message).toContain('claim default/c, which are on node gpu-0.');
  });

  test('is not judged if a request of its claim asks for nothing', () => {
    const empty = claimTemplate('t', { devices: { requests: [{ name: 'r0' }] } });
    expect(reasons(planOf([BASE, groups, empty, claimants(1, 't')]))).toEqual(['CannotJudge']);
  });
});

test('the devices of a claim that cannot be read are not taken for free', () => {
  const [running] = holder('h', 'gpu-0', [0]);
  const undecodable = [{ kind: 'ResourceClaim', namespace: 'default', name: 'h-own', message: 'odd' }];
  const beside = (documents) => {
    const given = [BASE, slice('gpu-0', 1), running, documents];
    const workloads = { ...inputOf(given).snapshot.workloads, undecodable };
    return planOf(given, {}, { snapshot: { workloads } });
  };
  expect(grown(beside([group('gpu', { nodes: 1 }), claimants(1)]))).toEqual({ gpu: 1 });
  const other = beside([group('gpu', { nodes: 2 }), slice('gpu-1', 4), holder('i', 'gpu-1', [0])]);
  expect([other.remove, nodeOf(other, 'gpu-0').reason]).toEqual([[], 'OddObject']);
});
