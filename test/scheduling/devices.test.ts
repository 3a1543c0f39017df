// What the differential test cannot show: changes and their undoing, limits, and what Davit does not judge.
import { describe, expect, test } from 'vitest';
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
import { labelIn, node, pod, pods, repeat } from '../support/documents.ts';
import { laidOut } from './laid-out.ts';

const BASE = [deviceClass(), claimTemplate('one'), node('a'), node('b')];
const asking = (...requests) => [pod('p', { spec: fromTemplate('own') }), claimTemplate('own', claimSpec(...requests))];

function verdictOn(objects, host = 'a') {
  const { layout, hosts, classOf } = laidOut(BASE, objects);
  const misfit = layout.check(classOf('p'), hosts[host]);
  const obstacle = layout.obstacleFor(classOf('p'));
  return obstacle ? `${obstacle.kind}: ${obstacle.message}` : (misfit?.describe() ?? 'fits');
}

describe('placing', () => {
  test('takes devices, and undoing it gives them back, also to a search that has passed the host', () => {
    const {
      layout,
      hosts,
      pods: all,
      classOf,
    } = laidOut(BASE, slice('a', 2), pods(3, 'p', { spec: fromTemplate('one') }));
    const pool = layout.newPool();
    for (const host of Object.values(hosts)) pool.add(host);
    const home = () => pool.find(classOf('p-2'))?.spec.name;
    layout.place(all['p-0'], hosts.a);
    const whileFull = layout.suppose(() => {
      layout.place(all['p-1'], hosts.a);
      return [home(), layout.check(classOf('p-2'), hosts.a).describe()];
    });
    expect(whileFull).toEqual([undefined, 'needs 1 device of class gpu for request r0, and 0 of 2 are free']);
    expect(home()).toBe('a');
  });

  test('a device on the network is free for another host once its pod has left', () => {
    const {
      layout,
      hosts,
      pods: all,
      classOf,
    } = laidOut(BASE, slice('net', 1, { allNodes: true }), pods(2, 'p', { spec: fromTemplate('one') }));
    const pool = layout.newPool();
    pool.add(hosts.b);
    layout.place(all['p-0'], hosts.a);
    expect(pool.find(classOf('p-1'))).toBeUndefined();
    layout.unplace(all['p-0'], hosts.a);
    expect(pool.find(classOf('p-1'))).toBe(hosts.b);
  });

  test('the first pod of a shared claim ties the others to its node, until the last has left', () => {
    const {
      layout,
      hosts,
      pods: all,
      classOf,
    } = laidOut(BASE, slice('a', 1), slice('b', 1), claim('c'), pods(3, 'p', { spec: naming('c') }));
    const fits = () => Object.values(hosts).map((host) => !layout.check(classOf('p-2'), host));
    for (const name of ['p-0', 'p-1']) layout.place(all[name], hosts.a);
    layout.unplace(all['p-0'], hosts.a);
    expect(fits()).toEqual([true, false]);
    layout.unplace(all['p-1'], hosts.a);
    expect(fits()).toEqual([true, true]);
  });

  test('a consumer that is not in the layout keeps a claim where it is', () => {
    const movable = (users) => {
      const held = claim('c', claimSpec(), { status: holding('a', ['gpu-0'], users) });
      const { layout, hosts, classOf } = laidOut(
        BASE,
        slice('a', 1),
        slice('b', 1),
        held,
        pod('p', { on: 'a', spec: naming('c') }),
      );
      layout.removeHost(hosts.a);
      return !layout.check(classOf('p'), hosts.b);
    };
    expect([movable(['p']), movable(['p', 'other'])]).toEqual([true, false]);
  });

  test('a host that comes back has its own devices again, and not the first ones', () => {
    const wantsFirst = asking([wanting(1, `${gpu('index')} == 0`)]);
    const {
      layout,
      hosts,
      pods: all,
      classOf,
    } = laidOut(
      BASE,
      slice(
        'a',
        gpus(2, (index) => ({ index })),
      ),
      holder('h', 'a', [1]),
      wantsFirst,
    );
    layout.removeHost(hosts.a);
    expect(layout.check(classOf('p'), layout.addHost(hosts.a.spec, [all.h]))).toBeUndefined();
  });

  test('an allocation that only an unschedulable pod holds is as good as cleared', () => {
    const held = claim('c', claimSpec(), { status: holding('gone', ['gpu-0'], ['p']) });
    expect(verdictOn([slice('a', 1), held, pod('p', { spec: naming('c') })])).toBe('fits');
    expect(verdictOn([slice('a', 1), held, pod('p', { spec: naming('c'), status: { conditions: [] } })])).toMatch(
      /are on node gone/,
    );
  });

  test('replicas with claims of their own are one class', () => {
    const { classOf } = laidOut(BASE, slice('a', 2), holder('h-0', 'a', [0]), holder('h-1', 'a', [1]));
    expect(classOf('h-0')).toBe(classOf('h-1'));
    const byName = laidOut(
      BASE,
      repeat(2, (index) => [claim(`c${index}`), pod(`p-${index}`, { spec: naming(`c${index}`) })]),
    );
    expect(byName.classOf('p-0')).toBe(byName.classOf('p-1'));
  });
});

const made = (resourceClaimName) =>
  pod('p', { spec: fromTemplate('one'), status: { resourceClaimStatuses: [{ name: 'own', resourceClaimName }] } });
const numa = [{ matchAttribute: `${GPU}/numa` }];
const wordy = (length) => `${gpu('model')} != "${'x'.repeat(length)}"`;

test.each([
  ['no claim is needed', [made(undefined)], /^fits/],
  ['the claim is another’s', [made('c'), claim('c')], /^ClaimMissing: .* not made for this pod/],
  [
    'the claim is being deleted',
    [pod('p', { spec: naming('c') }), claim('c', claimSpec(), { deletionTimestamp: '2026-01-01T00:00:00Z' })],
    /^ClaimMissing: .* being deleted/,
  ],
  [
    'the template is missing',
    [pod('p', { spec: fromTemplate('none') })],
    /^ClaimMissing: The ResourceClaimTemplate default\/none/,
  ],
  ['the node has no devices', asking(), /and the node has no devices$/],
  ['no device is selected', [slice('a', 1), asking([wanting(1, 'false')])], /none of the node’s passes the selectors$/],
  [
    'the devices disagree',
    [
      slice(
        'a',
        gpus(2, (numa) => ({ numa })),
      ),
      asking([wanting(2)], numa),
    ],
    /agree in gpu.example.com\/numa/,
  ],
  [
    'all are asked of half a pool',
    [slice('a', 1, { pool: { resourceSliceCount: 2 } }), asking([wanting('All')])],
    /pool a is not whole/,
  ],
  ['one is asked of half a pool', [slice('a', 1, { pool: { resourceSliceCount: 2 } }), asking()], /^fits/],
  ['a pool repeats a device', [slice('a', [device('d'), device('d')]), asking()], /lists one twice/],
  ['a claim would hold 33', [slice('a', 40), asking([wanting(33)])], /33 devices in one claim/],
  ['a later alternative asks for all', [slice('a', 2), asking([[wanting(5), wanting('All')]])], /other than the first/],
  ['an alternative would hold 33', [slice('a', 40), asking([[wanting(33), wanting(2)]])], /^fits/],
  ['the slice is for other nodes', [slice('net', 1, { nodeSelector: labelIn('rack', 'r1') }), asking()], /no devices$/],
  [
    'a selector fails',
    [slice('a', 1), asking([wanting(1, `${gpu('other')} == 1`)])],
    /fails on a device .*No such key: other/,
  ],
  ['like devices are one too few', [slice('a', 31), asking([wanting(16), wanting(16)])], /all its requests at once/],
])('when %s', (_, objects, verdict) => {
  expect(verdictOn(objects)).toMatch(verdict);
});

const bits = (index) => Object.fromEntries(repeat(12, (bit) => [`b${bit}`, ((index * 2654435761) >> (bit + 7)) & 1]));
const puzzle = [...repeat(12, (bit) => wanting(2, `${gpu(`b${bit}`)} == 1`)), wanting(1, 'false')];
const ten = '[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]';

test.each([
  ['capacity', asking([wanting(1, undefined, { capacity: { requests: { memory: '1Gi' } } })])],
  ['distinctAttribute', asking([wanting()], [{ distinctAttribute: `${GPU}/numa` }])],
  ['allocationMode Some', asking([wanting(1, undefined, { allocationMode: 'Some' })])],
  ['wasm', asking([{ ...wanting(), selectors: [{ wasm: { module: 'm' } }] }])],
  ['allowMultipleAllocations', [slice('a', [device('d', {}, { allowMultipleAllocations: true })]), asking()]],
  ['consumesCounters', [slice('a', [device('d', {}, { consumesCounters: [{ counterSet: 's' }] })]), asking()]],
  ['perDeviceNodeSelection', [slice('a', 1, { perDeviceNodeSelection: true, nodeName: undefined }), asking()]],
  ['ints', [slice('a', [device('d', { lanes: { ints: [1, 2] } })]), asking()]],
  ['cannot evaluate', asking([wanting(1, 'ip("10.0.0.1").family() == 4')])],
  ['longer than 10 KiB', asking([wanting(1, wordy(11_000))])],
  ['costs more', [slice('a', 1), asking([wanting(1, `${`${ten}.all(n, `.repeat(6)}true${')'.repeat(6)}`)])]],
  ['more work', [slice('a', gpus(64, bits)), asking(puzzle)]],
])('%s cannot be judged, and other pods can', (words, objects) => {
  expect(verdictOn(objects)).toMatch(new RegExp(`^CannotJudge: .*${words}`));
  const other = [
    deviceClass('nic', 'device.driver == "nic"'),
    slice('b', 1, { driver: 'nic' }),
    claimTemplate('nic', claimSpec([{ deviceClassName: 'nic' }])),
  ];
  const { layout, hosts, classOf } = laidOut(BASE, objects, other, pod('q', { spec: fromTemplate('nic') }));
  layout.check(classOf('p'), hosts.a);
  expect([layout.obstacleFor(classOf('q')), layout.check(classOf('q'), hosts.b)]).toEqual([undefined, undefined]);
});

test('a later field that is empty, or that only delays binding, is no obstacle', () => {
  const later = { allowMultipleAllocations: false, consumesCounters: [], bindingConditions: ['attached'] };
  expect(verdictOn([slice('a', [device('d', {}, later)]), asking()])).toBe('fits');
});

test('devices that differ only in their serial numbers are told apart by a selector that reads those', () => {
  const devices = gpus(2, (index) => ({ uuid: `GPU-${index}` }));
  expect(verdictOn([slice('a', devices), asking([wanting(2, `${gpu('uuid')} == "GPU-0"`)])])).toMatch(
    /1 of 1 are free/,
  );
});
