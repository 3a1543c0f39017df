import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../../shared/model/time.ts';
import { INSTANCE_TYPE_LABEL as TYPE } from '../../../shared/model/well-known.ts';
import {
  boundDisk,
  davit,
  filling,
  group,
  labelIn,
  mounting,
  NOW,
  pod,
  pods,
  repeat,
  spreadOver,
  taint,
} from '../../support/documents.ts';
import { decide } from '../../support/planning.ts';
import { addedBy, GPU, growthCases, verdictOf } from './helpers.ts';

/** Group w, with every member full. */
const full = (nodes, options) => [group('w', { nodes, ...options }), filling('w', nodes.length)];
const selecting = (nodeSelector) => pod('app', { spec: { nodeSelector } });
const gpus = (count) => ({ allocatable: { [GPU]: count } });
const eight = { resources: { [GPU]: '8' } };
const trainer = pod('app', { requests: { [GPU]: '8' } });
const OLD_TYPE = 'beta.kubernetes.io/instance-type';
const poolA = { labels: { pool: 'a' } };
const poolB = { labels: { pool: 'b' } };
const lost = { labels: { pool: undefined } };
const tainted = { taints: [taint('maintenance')] };
const small = { allocatable: { memory: '8Gi' } };
const hungry = pod('app', { memory: '12Gi' });

describe('one odd member does not stop its group', () => {
  const cases = {
    'a failed GPU among sound members': [full([{}, gpus('7')], eight), trainer],
    'a failed GPU on most members': [full([{}, gpus('7'), gpus('6')], eight), trainer],
    'a failed GPU on the only member': [full([gpus('7')], eight), trainer],
    'a failed GPU that the group does not declare': [full([gpus('8'), gpus('7')]), trainer],
    'a lost label on the only member': [full([lost], poolA), selecting({ pool: 'a' })],
    'a lost label on one of two': [full([{}, lost], poolA), selecting({ pool: 'a' })],
    'a lost label that is not declared': [full([poolA, poolA, {}]), selecting({ pool: 'a' })],
    'an edited label that is not declared': [full([poolA, poolA, poolA, poolB]), selecting({ pool: 'a' })],
    'an edited label on the only member': [full([poolB], poolA), selecting({ pool: 'a' })],
    'an edited label on the newest': [full([{}, { age: 30, ...poolB }], poolA), selecting({ pool: 'a' })],
    'labels edited in two ways': [full([poolB, { labels: { pool: 'c' } }], poolA), selecting({ pool: 'a' })],
    'a failed GPU beside a dead device plugin': [full([gpus('7'), gpus('0')], eight), trainer],
    'a taint on all but the newest': [full([{ age: 30 }, tainted, tainted, tainted]), pod('app')],
    'a taint whose value differs': [full(['a', 'b'].map((who) => ({ taints: [taint('lent', who)] }))), pod('app')],
    'the old type label of another instance type': [
      full([{ labels: { [TYPE]: 'l', [OLD_TYPE]: 'l' } }], { labels: { [TYPE]: 'm' } }),
      selecting({ [OLD_TYPE]: 'm' }),
    ],
    'a taint on the only member': [full([tainted]), pod('app')],
    'a taint on two of three': [full([tainted, tainted, {}]), pod('app')],
    'a repair taint on all': [
      full(repeat(2, () => ({ taints: [taint('remediator.kubernetes.azure.com/unschedulable')] }))),
      pod('app'),
    ],
    'less memory on one of two': [full([{}, small]), hungry],
    'less memory on one of three': [full([{}, {}, small]), hungry],
    'less memory on a cordoned member': [full([{ ...small, unschedulable: true }]), hungry],
    'less memory on a sick member': [full([{ ...small, taints: [taint('node.kubernetes.io/disk-pressure')] }]), hungry],
    'a smaller instance type': [full([{ ...small, labels: { [TYPE]: 's' } }], { labels: { [TYPE]: 'm' } }), hungry],
  };
  growthCases(Object.fromEntries(Object.entries(cases).map(([name, given]) => [name, { given, adds: { w: 1 } }])));
});

describe('one odd member buys no useless node', () => {
  const big = (labels) => ({ allocatable: { memory: '64Gi' }, labels });
  const huge = pod('app', { memory: '40Gi' });
  const disk = [boundDisk('data', labelIn('topolvm.io/node', 'w-0')), pod('app', { spec: mounting('data') })];
  const named = (index) => ({ labels: { 'topolvm.io/node': `w-${index}` } });
  const cases = {
    'an edited label': [full([poolB], poolA), selecting({ pool: 'b' })],
    'a label on one of three': [full([{ age: 30, ...poolB }, {}, {}]), selecting({ pool: 'b' })],
    'a label that differs from node to node': [full([poolA, poolB]), selecting({ pool: 'b' })],
    'a value that two of three have, beside another': [full([poolA, poolB, poolB]), selecting({ pool: 'b' })],
    'a larger instance type': [full([big({ [TYPE]: 'l' })], { labels: { [TYPE]: 'm' } }), huge],
    'larger members of a group that names no type': [full(repeat(2, () => big({ [TYPE]: 'l' }))), huge],
    'the GPU model of another instance type': [
      full([{ labels: { [TYPE]: 'l', 'nvidia.com/gpu.product': 'A10G' } }], { labels: { [TYPE]: 'm' } }),
      selecting({ 'nvidia.com/gpu.product': 'A10G' }),
    ],
    'shared GPUs on one of two': [full([gpus('8'), {}], { resources: { [GPU]: '1' } }), trainer],
    'huge pages on one of three': [
      full([{ allocatable: { 'hugepages-2Mi': '1Gi' } }, {}, {}]),
      pod('app', { requests: { 'hugepages-2Mi': '2Mi' } }),
    ],
    'a larger member without a type': [full([big()]), huge],
    'a disk on one of two members': [full(repeat(2, named)), disk],
    'a disk on the only member': [full([named(0)]), disk],
  };
  growthCases(
    Object.fromEntries(Object.entries(cases).map(([name, given]) => [name, { given, says: { app: /DoesNotFit/ } }])),
  );

  test('a declared taint stands when the only member has lost it', () => {
    const [pool, member] = group('w', { nodes: 1, ...tainted });
    const { plan } = decide([pool, { ...member, spec: { ...member.spec, taints: [] } }, filling('w', 1), pod('app')]);
    expect(plan.grow).toEqual([]);
  });
});

describe('what members share is learned', () => {
  growthCases({
    'a label, even from one': { given: [full([poolA]), selecting({ pool: 'a' })], adds: { w: 1 } },
    'a label, from members of other types': {
      given: [full([{ labels: { pool: 'a', [TYPE]: 'l' } }], { labels: { [TYPE]: 'm' } }), selecting({ pool: 'a' })],
      adds: { w: 1 },
    },
    'a label that each has with its own name': {
      given: [
        full(repeat(2, (index) => ({ labels: { 'disk.test/node': `w-${index}` } }))),
        pod('app', { spec: spreadOver('app', 'disk.test/node') }),
      ],
      adds: { w: 1 },
    },
    'more memory than declared': {
      given: [full(repeat(2, () => ({ allocatable: { memory: '32Gi' } }))), pod('app', { memory: '20Gi' })],
      adds: { w: 1 },
    },
    'another value than declared': {
      given: [full([poolB, poolB], poolA), selecting({ pool: 'a' })],
      says: { app: /DoesNotFit.*learned it from nodes w-0 and w-1/ },
    },
    'a taint': { given: [full([tainted, tainted]), pod('app')], says: { app: /maintenance.*learned it from/ } },
    'a taint that one of four has lost': {
      given: [full([tainted, tainted, tainted, {}]), pod('app')],
      says: { app: /maintenance/ },
    },
    'a lasting taint with the prefix of the conditions': {
      given: [group('w', { taints: [taint('node.kubernetes.io/os', 'windows')] }), pod('app')],
      says: { app: /os=windows:NoSchedule\. Give/ },
    },
    'fewer GPUs than declared': {
      given: [full([gpus('7'), gpus('7')], eight), trainer],
      says: { app: /7 of 7 are free.*learned it from/ },
    },
  });

  test('a taint that a node came with outlasts its first minutes, but one that it got later does not', () => {
    const later = { now: NOW + 3 * MINUTE };
    const withTaint = [group('w', { min: 1, nodes: [{ age: 3, ...tainted }] }), pod('app')];
    const bornWith = decide(withTaint).memory;
    expect(decide(withTaint, {}, { memory: bornWith, now: NOW + 50 * MINUTE }).plan.grow).toEqual([]);
    const bornWithout = decide([full([{ age: 3 }])]).memory;
    const inUse = [...withTaint, pod('agent', { on: 'w-0', spec: { tolerations: [{ operator: 'Exists' }] } })];
    expect(addedBy(decide(inUse, {}, { memory: bornWithout, ...later }).plan)).toEqual({ w: 1 });
  });

  test.each([
    ['a taint', tainted, {}],
    ['a changed label', poolB, { pool: 'a' }],
  ])('%s that only one new member shows is doubted', (_, edit, nodeSelector) => {
    const edited = group('w', { ...poolA, min: 1, nodes: [{ age: 3, ...edit }] });
    const apps = pods(3, 'app', { cpu: '3', spec: { nodeSelector } });
    const { plan, memory } = decide([edited, apps]);
    expect(plan.grow).toEqual([]);
    expect(addedBy(decide([edited, apps], {}, { memory, now: NOW + HOUR }).plan)).toEqual({ w: 1 });
    const cameBefore = pod('early', { on: 'w-0', cpu: '0', spec: { nodeSelector } });
    expect(addedBy(decide([edited, apps, cameBefore]).plan)).toEqual({ w: 3 });
  });
});

growthCases({
  'a hint with the old name of a label gives the current one too': {
    given: [group('w', { labels: { [OLD_TYPE]: 'm' } }), selecting({ [TYPE]: 'm' })],
    adds: { w: 1 },
  },
});

describe('memory alone refuses no pod', () => {
  const learned = decide([full([gpus('7'), gpus('7')], eight)]).memory.groups.w.learned;
  const remembering = (change) =>
    davit('Memory', { version: 1, groups: { w: { learned: { ...learned, ...change } } } });
  const trainers = pods(3, 'app', { requests: { [GPU]: '8' } });
  growthCases({
    'one node is bought to find out': {
      given: [group('w', eight), remembering(), trainers],
      adds: { w: 1 },
      says: { 'app-0': /TriggeredGrowth/, 'app-2': /learned it from nodes w-0 and w-1.*one new node/ },
    },
    'also if an earlier version wrote the memory': {
      given: [group('w', eight), remembering({ taughtBy: undefined, lastJoinedAt: undefined }), trainers],
      adds: { w: 1 },
    },
    'also if it holds a billion static pods': {
      given: [group('w'), remembering({ staticRequests: { pods: 1e9 } }), pod('app')],
      adds: { w: 1 },
    },
    'but none for a larger member that an earlier version remembered': {
      given: [
        group('w'),
        remembering({ taughtBy: undefined, capacity: undefined, allocatable: { ...learned.allocatable, cpu: 16_000 } }),
        pod('app', { cpu: '6' }),
      ],
      says: { app: /DoesNotFit/ },
    },
    'nor for its label that named one node': {
      given: [
        group('w'),
        remembering({ taughtBy: undefined, labels: { 'topolvm.io/node': 'w-0' } }),
        selecting({ 'topolvm.io/node': 'w-0' }),
      ],
      says: { app: /DoesNotFit/ },
    },
    'and waited for': {
      given: [group('w', { ...eight, vms: [{ age: 1 }] }), remembering(), trainers],
      says: { 'app-0': /WaitingForNode/ },
    },
    'but not twice in an hour': {
      given: [group('w', eight), remembering({ lastJoinedAt: NOW - 20 * MINUTE }), trainer],
      says: { app: /DoesNotFit.*12:40/ },
    },
    'nor while the last has yet to settle': {
      given: [group('w', { ...eight, nodes: [{ age: 0.5, ...gpus('7') }] }), remembering(), trainer],
    },
    'nor when another group fits': {
      given: [group('w', eight), group('x', eight), remembering(), trainer],
      adds: { x: 1 },
    },
    'nor for a pod that the declaration refuses too': {
      given: [group('w', eight), remembering(), pod('app', { requests: { [GPU]: '9' } })],
    },
  });

  test.each([
    [70, { w: 1 }],
    [20, {}],
  ])('nor that of a due node, %i minutes after the last node joined', (minutes, adds) => {
    const old = group('old', { max: 1, nodes: [{ age: 900, ...gpus('8') }] });
    const running = pod('app', { on: 'old-0', requests: { [GPU]: '8' } });
    const given = [group('w', eight), remembering({ lastJoinedAt: NOW - minutes * MINUTE }), old, running];
    expect(addedBy(decide(given, { 'max-node-age': '10h' }).plan)).toEqual(adds);
  });

  test('the node that was bought corrects the memory', () => {
    const { plan } = decide([full([{ age: 2 }], eight), remembering(), trainers]);
    expect(addedBy(plan)).toEqual({ w: 3 });
  });

  test('an earlier version’s memory does not vouch for the odd member that taught it', () => {
    const old = remembering({ taughtBy: undefined, taints: [{ ...taint('maintenance'), value: '' }] });
    expect(addedBy(decide([full([{ ...tainted, ...gpus('7') }], eight), old, trainer]).plan)).toEqual({ w: 1 });
  });
});

describe('a new node that is odd', () => {
  const waiting = pod('app', { requests: { [GPU]: '8' }, age: 50 });
  const withOdd = (age) => [group('w', { ...eight, nodes: [{}, { age, ...gpus('7') }] }), filling('w', 1), waiting];

  test('gets a second try beside sound members, but no third', () => {
    const first = decide(withOdd(20));
    expect(addedBy(first.plan)).toEqual({ w: 1 });
    const second = decide(withOdd(3), {}, { memory: first.memory }).plan;
    expect(second.grow).toEqual([]);
    expect(verdictOf(second, 'app').groups[0].reason).toBe('DidNotHelp');
  });

  test.each([
    ['tainted', tainted],
    ['stripped of a label', lost],
  ])('gets a second try if it was %s under its pods, but no third', (_, edit) => {
    const spec = { nodeSelector: { pool: 'a' } };
    const alone = (age) => [group('w', { ...poolA, nodes: [{ age, ...edit }] }), pod('app', { spec, age: 50 })];
    const { memory } = decide([alone(20), pod('early', { spec: { ...spec, nodeName: 'w-0' } })]);
    const emptied = decide(alone(20), {}, { memory });
    expect(addedBy(emptied.plan)).toEqual({ w: 1 });
    const next = decide(alone(16), {}, { memory: emptied.memory }).plan;
    expect([next.grow, verdictOf(next, 'app').groups[0].reason]).toEqual([[], 'DidNotHelp']);
  });
});

describe('what comes after Ready is waited for', () => {
  const FUSE = 'example.test/fuse';
  const mounter = pod('app', { requests: { [FUSE]: '1' }, age: 30 });
  const without = (age) => group('w', { resources: { [FUSE]: '1' }, nodes: [{ age, allocatable: { [FUSE]: '0' } }] });
  const onDisk = [
    boundDisk('data', labelIn('topology.ebs.csi.aws.com/zone', 'zone-a')),
    pod('app', { spec: mounting('data') }),
  ];
  const waits = { app: /WaitingForNode/ };
  growthCases({
    'a device': { given: [without(0.5), mounter], says: waits },
    'the rest of its GPUs': {
      given: [group('w', { ...eight, nodes: [{ age: 0.5, ...gpus('4') }] }), trainer],
      says: waits,
    },
    'a slow device': { given: [without(8), mounter], says: waits },
    'but not for ever': { given: [without(16), mounter], says: { app: /DidNotHelp/ } },
    'a device that only the other members show': {
      given: [group('w', { nodes: [{ allocatable: { [FUSE]: '1' } }, { age: 2 }] }), filling('w', 1), mounter],
      says: waits,
    },
    'a disk driver’s zone label': { given: [group('w', { nodes: [{ age: 2 }] }), onDisk], says: waits },
    'a declared label': {
      given: [group('w', { ...poolA, nodes: [{ age: 0.5, ...lost }] }), selecting({ pool: 'a' })],
      says: waits,
    },
    'only while a pod asks for it': { given: [without(2), pod('app')], says: { app: /FitsExistingNode/ } },
  });

  test('pods that did get their device lift the bar on like pods', () => {
    const { memory } = decide([without(16), mounter]);
    const working = group('w', { resources: { [FUSE]: '1' }, nodes: [{ age: 16 }] });
    const running = pod('app-0', { on: 'w-0', requests: { [FUSE]: '1' } });
    expect(addedBy(decide([working, running, mounter], {}, { memory }).plan)).toEqual({ w: 1 });
  });
});
