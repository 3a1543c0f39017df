import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ZONE_LABEL } from '../../../shared/model/well-known.ts';
import { Catalogue } from '../../../shared/planning/provision/catalogue.ts';
import { Draft } from '../../../shared/planning/provision/draft.ts';
import { pack } from '../../../shared/planning/provision/pack.ts';
import { fitsOn } from '../../../shared/planning/provision/packing/load.ts';
import { podSetsOf } from '../../../shared/planning/provision/pod-sets.ts';
import { Daemons } from '../../../shared/planning/simulation/daemons.ts';
import { TemplateNodes } from '../../../shared/planning/simulation/template-nodes.ts';
import { optimumOf } from '../../bench/packing-problems.ts';
import { laidOut } from '../../scheduling/laid-out.ts';
import {
  awayFrom,
  boundDisk,
  container,
  daemonSet,
  labelIn,
  mounting,
  pods,
  repeat,
  spreadOver,
  taint,
} from '../../support/documents.ts';

const MI = 2 ** 20;
const BY_PRICE = ['priority', 'price', 'least-waste', 'least-nodes'];

/** With `apart`, each offering is a group of its own, and so none is left out. */
function setUp(offerings, documents, { apart = false, cores = Number.POSITIVE_INFINITY, balances = false } = {}) {
  const { layout, pendingPods, workloads } = laidOut(documents);
  const daemons = new Daemons(workloads.daemonSets, [], []);
  for (const daemon of daemons.samples) layout.classOf(daemon);
  const templateNodes = new TemplateNodes({ layout, daemons, takesRoom: () => true });
  const limit = { room: cores };
  const tried = new Set();
  const sources = offerings.map(({ cores, gib, price, zone = 'a', disk = 'ssd', taints = [], priority = 0 }, at) => {
    const labels = { [ZONE_LABEL]: zone, disk, cores: `${cores}`, type: `t${at}` };
    const shape = { labels, taints, allocatable: { cpu: cores * 1000, memory: gib * 1024 * MI, pods: 110 } };
    const open = (opened) => tried.add(at) && templateNodes.newHost(shape, `${at} (new ${opened})`);
    const balance = balances ? { size: 0, isSimilar: (other) => other.price === price } : undefined;
    const uses = [{ limit, amount: cores }];
    return {
      kind: 'purchase',
      group: apart ? `g${at}` : 'pool',
      shape,
      price,
      priority,
      luck: at,
      uses,
      open,
      balance,
    };
  });
  return { sources, tried, draft: new Draft(layout), podSets: podSetsOf(pendingPods, layout) };
}

function packed(offerings, documents, { chain = BY_PRICE, ...options } = {}) {
  const { sources, tried, draft, podSets } = setUp(offerings, documents, options);
  pack(podSets, { sources, chain }, draft);
  const bought = [...draft.sourceOf.values()].map((source) => sources.indexOf(source));
  return { bought, placed: draft.assignments.size, tried: tried.size };
}

const offering = fc.record({
  cores: fc.constantFrom(1, 2, 4, 8),
  gib: fc.constantFrom(2, 4, 8, 16),
  price: fc.integer({ min: 1, max: 12 }),
  zone: fc.constantFrom('a', 'b'),
  disk: fc.constantFrom('ssd', 'hdd', 'none'),
  taints: fc.constantFrom([], [], [], [taint('spot')]),
  priority: fc.constantFrom(0, 0, 0, 1),
});
const offerings = fc.array(offering, { minLength: 10, maxLength: 40, size: 'max' });
const onNodes = (key, operator, ...values) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key, operator, values }] }],
      },
    },
  },
});
const rule = fc.constantFrom(
  {},
  { nodeSelector: { disk: 'hdd' } },
  { tolerations: [{ operator: 'Exists' }] },
  onNodes('cores', 'Gt', '2'),
  onNodes('disk', 'NotIn', 'ssd'),
  onNodes('type', 'In', 't3', 't7'),
  mounting('data'),
  awayFrom('w0'),
  awayFrom('w0', ZONE_LABEL),
  spreadOver('w0', ZONE_LABEL),
);
const size = { cpu: fc.integer({ min: 1, max: 50 }), memory: fc.integer({ min: 1, max: 40 }) };
const requests = ({ cpu, memory }) => ({ cpu: `${cpu * 100}m`, memory: `${memory * 256}Mi` });
const workload = (most, spec = rule) => fc.record({ ...size, count: fc.integer({ min: 1, max: most }), spec });
const agent = fc.constantFrom(
  [],
  daemonSet('agent', container('main', { cpu: '300m' })),
  daemonSet('agent', container('main', { cpu: '1500m' })),
  daemonSet('agent', container('main', { memory: '1Gi' }), { nodeSelector: { disk: 'ssd' } }),
);
const documentsOf = (workloads, ...more) => [
  workloads.map((each, at) => pods(each.count, `w${at}`, { ...requests(each), spec: each.spec })),
  boundDisk('data', labelIn('disk', 'none')),
  more,
];

test('one pod gets the very offering that it would get if all were tried, whatever the expanders', () => {
  const first = fc.shuffledSubarray(['priority', 'price', 'least-waste', 'most-pods', 'least-nodes', 'random']);
  const property = fc.property(offerings, workload(1), agent, first, fc.boolean(), (all, one, daemon, some, lacks) => {
    const given = all.map((each, at) => (lacks && at % 5 === 0 ? { ...each, price: undefined } : each));
    const chain = [...new Set([...some, 'least-waste', 'least-nodes'])];
    const bought = (apart) => packed(given, documentsOf([one], daemon), { chain, apart }).bought;
    expect(bought(false)).toEqual(bought(true));
  });
  fc.assert(property, { seed: 1, numRuns: 150, unbiased: true });
});

test('no pod is lost to the shortlist', () => {
  const workloads = fc.array(workload(4), { minLength: 1, maxLength: 3 });
  const property = fc.property(offerings, workloads, agent, (all, given, daemon) => {
    const fitting = (apart) => {
      const { draft, podSets, sources } = setUp(all, documentsOf(given, daemon), { apart });
      const catalogue = new Catalogue(draft, podSets, sources, BY_PRICE);
      const { items, bins } = catalogue.problem;
      const zoneOf = (bin) => catalogue.sourceOf(bin).shape.labels[ZONE_LABEL];
      return items.map((item) => {
        const zones = new Set(bins.filter((bin) => fitsOn(item, bin)).map(zoneOf));
        return catalogue.isCoupled(item) ? [...zones].sort() : catalogue.fitsNow(item);
      });
    };
    expect(fitting(false)).toEqual(fitting(true));
  });
  fc.assert(property, { seed: 2, numRuns: 100, unbiased: true });
});

test('the shortlist holds the cheapest plan that there is', () => {
  const workloads = fc.array(workload(3, fc.constant({})), { minLength: 1, maxLength: 3 });
  let dropped = 0;
  const property = fc.property(offerings, workloads, agent, (all, given, daemon) => {
    const equals = all.map((each) => ({ ...each, priority: 0, taints: [] }));
    const optimum = (apart) => {
      const { draft, podSets, sources } = setUp(equals, documentsOf(given, daemon), { apart });
      const { bins } = new Catalogue(draft, podSets, sources, BY_PRICE).problem;
      dropped += apart ? bins.length : -bins.length;
      return optimumOf({
        machines: bins.map(({ room: [cpu, memory], price }) => ({ cpu, memory, price })),
        workloads: given.map(({ cpu, memory, count }) => ({ cpu: cpu * 100, memory: memory * 256 * MI, count })),
      });
    };
    expect(optimum(false)).toBe(optimum(true));
  });
  fc.assert(property, { seed: 3, numRuns: 100, unbiased: true });
  expect(dropped).toBeGreaterThan(500);
});

test('of thousands of offerings, one pod has a few tried', () => {
  const all = repeat(3000, (at) => ({
    cores: 1 + (at % 60),
    gib: 2 + (at % 250),
    price: 3000 - at,
    zone: `z${at % 3}`,
  }));
  const agents = daemonSet('agent', container('main', { cpu: '300m' }), onNodes('type', 'NotIn', 't1'));
  const { bought, tried } = packed(all, [pods(1, 'web', { cpu: '2' }), agents]);
  expect(bought).toEqual([2999]);
  // The cheapest, and the one that the DaemonSet tells from the rest.
  expect(tried).toBe(2);
});

test('a dearer offering that takes less of a tight limit is kept', () => {
  const all = [
    { cores: 8, gib: 8, price: 1 },
    { cores: 2, gib: 8, price: 2 },
  ];
  expect(packed(all, pods(4, 'web', { memory: '7Gi' }), { cores: 8 }).bought).toEqual([1, 1, 1, 1]);
});

test('similar offerings are balanced though one stands for all', () => {
  const all = ['a', 'b', 'c'].map((zone) => ({ cores: 4, gib: 8, price: 1, zone }));
  for (const spec of [{}, spreadOver('web', 'kubernetes.io/hostname')]) {
    const { bought } = packed(all, pods(6, 'web', { cpu: '3', spec }), { balances: true });
    expect(bought.sort()).toEqual([0, 0, 1, 1, 2, 2]);
  }
});
