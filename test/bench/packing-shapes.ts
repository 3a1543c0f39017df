// How long one whole plan takes on hard shapes, and how much it leaves to later runs. These have no targets.
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../shared/model/well-known.ts';
import { plan } from '../../shared/planning/plan.ts';
import { awayFrom, beside, group, pod, pods, repeat, spreadOver } from '../support/documents.ts';
import { inputOf } from '../support/planning.ts';
import { agents, big, manyGroups, nodesAddedBy, unlike } from './packing-supply.ts';

const zones = (options) => ['a', 'b', 'c'].map((zone) => group(zone, { ...big, zone, ...options }));
const apps = (count, replicas, options) => repeat(count, (i) => pods(replicas, `app${i}`, options(`app${i}`, i)));
const port = (hostPort) => ({ ports: [{ containerPort: 80, hostPort }] });
const notIn = (key, values) => ({
  labelSelector: { matchExpressions: [{ key, operator: 'NotIn', values }] },
  topologyKey: HOSTNAME_LABEL,
});
const required = (kind, terms) => ({ affinity: { [kind]: { requiredDuringSchedulingIgnoredDuringExecution: terms } } });
const avoiding = (terms) => required('podAntiAffinity', terms);
const onNodes = (matchExpressions) => required('nodeAffinity', { nodeSelectorTerms: [{ matchExpressions }] });

const WORKLOADS = {
  '50,000 like pods': () => [zones(), pods(50_000, 'web', { cpu: '318m' })],
  '50,000 pods of 50 shapes': () => [
    zones(),
    apps(50, 1000, (_, i) => ({ cpu: `${70 + i * 10}m`, memory: `${1500 - i * 20}Mi` })),
  ],
  '50,000 pods, their nodes coming': () => [zones({ target: 334 }), pods(50_000, 'web', { cpu: '318m' })],
  '50,000 pods with a zone spread': () => [
    zones(),
    apps(10, 5000, (app) => ({ cpu: '318m', spec: spreadOver(app, ZONE_LABEL) })),
  ],
  '5,000 pods with host anti-affinity': () => [zones(), apps(5, 1000, (app) => ({ spec: awayFrom(app) }))],
  '5,000 pods with a host spread': () => [
    zones({ nodes: 1, cpu: '1' }),
    group('d', big),
    apps(5, 1000, (app) => ({ cpu: '2', spec: spreadOver(app, HOSTNAME_LABEL) })),
  ],
  '3,000 unlike pods, 300 groups': () => [manyGroups, unlike(3000)],
  '3,000 unlike spread pods, 300 groups': () => [
    manyGroups,
    unlike(3000, (i) => ({ spec: spreadOver(`p${i}`, ZONE_LABEL) })),
  ],
  '3,000 unlike pods that fit none of 300 groups': () => [
    manyGroups,
    unlike(3000, () => ({ spec: { nodeSelector: { tier: 'none' } } })),
  ],
  '5,000 unlike Jobs, one group': () => [group('w', big), unlike(5000, () => ({ owner: 'Job' }))],
  '30,000 unlike pods, one group': () => [group('w', { ...big, max: 5000 }), unlike(30_000)],
  '20,000 unlike pods, 300 groups': () => [manyGroups, unlike(20_000)],
  '20,000 unlike pods of 1,000 priorities, 300 groups': () => [
    manyGroups,
    unlike(20_000, (i) => ({ cpu: `${8000 + i}m`, spec: { priority: i % 1000 } })),
  ],
  '20,000 unlike pods that fit none of 300 groups': () => [
    manyGroups,
    unlike(20_000, (i) => ({ spec: { nodeSelector: { tier: `t${i}` } } })),
  ],
  '10,000 unlike pods that fit none of 3,000 nodes': () => [
    group('w', { ...big, nodes: 3000, min: 3000, max: 5000 }),
    unlike(10_000, (i) => ({ spec: { nodeSelector: { tier: `t${i}` } } })),
  ],
  '5,000 unlike pods with one host port': () => [group('w', { ...big, max: 5000 }), unlike(5000, () => port(80))],
  '5,000 unlike pods with one host port, their nodes coming': () => [
    group('w', { ...big, max: 5000, target: 4000 }),
    unlike(5000, () => port(80)),
  ],
  '5,000 unlike pods that avoid each other': () => [
    group('w', { ...big, max: 5000 }),
    unlike(5000, () => ({ app: 'solo', spec: awayFrom('solo') })),
  ],
  '5,000 unlike pods that each follow another': () => [
    zones(),
    unlike(5000, (i) => ({ spec: i % 2 ? beside(`p${i - 1}`) : {} })),
  ],
  '5,000 unlike pods in a chain': () => [
    zones(),
    unlike(5000, (i) => ({ spec: i ? beside(`p${i - 1}`, ZONE_LABEL) : {} })),
  ],
  '200 pods with 300 host ports each': () => [
    zones(),
    unlike(200, (i) => ({ ports: repeat(300, (n) => ({ containerPort: n + 1, hostPort: 300 * i + n + 1 })) })),
  ],
  '10,000 unlike pods, half with a resource of their own': () => [
    manyGroups,
    unlike(10_000, (i) => i % 2 && { requests: { [`example.com/r${i}`]: '1' } }),
  ],
  '1,000 pods with 100 anti-affinity terms each': () => [
    zones({ nodes: 300, min: 300 }),
    unlike(1000, (i) => ({ spec: avoiding(repeat(100, (term) => notIn('app', [`x${i}-${term}`]))) })),
  ],
  '200 pods with 20,000 values in a term': () => [
    manyGroups,
    zones({ nodes: 300, min: 300 }),
    unlike(200, (i) => ({
      spec: onNodes([{ key: ZONE_LABEL, operator: 'In', values: repeat(20_000, (v) => `z${v + i + 2}`) }]),
    })),
  ],
  'one pod with 100 long anti-affinity terms among 30,000 running': () => [
    group('w', { ...big, nodes: 1000 }),
    repeat(30_000, (i) => pod(`run-${i}`, { on: `w-${i % 1000}`, cpu: '500m' })),
    pod('odd', {
      spec: avoiding(
        repeat(100, (term) =>
          notIn(
            'app',
            repeat(9, (value) => `x${term}-${value}`),
          ),
        ),
      ),
    }),
    pods(30, 'web', { cpu: '4' }),
  ],
  '5,000 nearly empty nodes, each with an unlike pod on one host port': () => [
    group('w', { ...big, nodes: 5000, max: 5000 }),
    unlike(5000, (i) => ({ ...port(80), on: `w-${i}` })),
  ],
  'consolidating 2,000 nodes of unlike pods, 300 groups': () => [
    manyGroups,
    group('w', { ...big, nodes: 2000, hourlyPrice: 3 }),
    unlike(60_000, (i) => ({ on: `w-${i % 2000}`, cpu: `${500 + (i % 31)}m`, spec: spreadOver(`p${i}`, ZONE_LABEL) })),
  ],
};

function timeShape(name, build) {
  const input = inputOf([build(), agents], { consolidate: name.startsWith('consolidating') });
  const [startedAt, usage] = [performance.now(), process.cpuUsage()];
  const made = plan(input).plan;
  const [elapsed, cpu] = [performance.now() - startedAt, process.cpuUsage(usage).user / 1000];
  const nodes = nodesAddedBy(made);
  const unplanned = made.pods.find(({ reason }) => reason === 'NotPlannedYet')?.pods.length ?? 0;
  const unchecked = made.nodes.filter(({ reason }) => reason === 'NotChecked').length;
  const left = unplanned + unchecked > 0 ? `, with ${unplanned} pods and ${unchecked} nodes left to later runs` : '';
  console.log(`  ${name}: ${nodes} new nodes in ${elapsed.toFixed(0)} ms (${cpu.toFixed(0)} ms of CPU)${left}`);
}

export function timeShapes(words) {
  const named = Object.entries(WORKLOADS).filter(([name]) => name.includes(words.join(' ')));
  if (named.length === 0) throw new Error(`No part or shape is called "${words.join(' ')}".`);
  console.log('\nshapes');
  for (const [name, build] of named) timeShape(name, build);
}
