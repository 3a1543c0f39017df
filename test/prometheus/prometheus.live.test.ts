import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { metricsSinkFor } from '../../functions/metrics-sink.ts';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { abortedRunSample } from '../../shared/run/metrics/aborted-run.ts';
import { recordingSink } from '../support/metrics.ts';
import { startPrometheus } from '../support/servers/prometheus.ts';
import { simulate } from '../support/simulation.ts';

const shipped = (path) => join(import.meta.dirname, '../..', path);
const prometheus = await startPrometheus([shipped('infra/prometheus/alerts.yaml')]);
afterAll(() => prometheus.stop());

const START = Math.floor(Date.now() / MINUTE - 45) * MINUTE;
const minute = (count) => (START + count * MINUTE) / SECOND;
const NEVER = new AbortController().signal;
const sinkFor = (cluster, more = {}) =>
  metricsSinkFor(settingsSchema.parse({ cluster, ...prometheus.settings, ...more }));
const instant = async (query, time = Date.now() / SECOND) => (await prometheus.get('query', { query, time })).result;
const valuesOf = async (...given) => (await instant(...given)).map(({ value }) => Number(value[1]));
const range = async (query, step = 60) =>
  (await prometheus.get('query_range', { query, start: minute(1), end: minute(40), step })).result;

/** Simulated time does not wait for a socket, so the pushes are sent afterwards. One that is refused fails the file. */
async function play(cluster, spec, settings, story) {
  const { world, runFor } = await simulate({ start: START, ...spec }, settings);
  const { sink, pushes } = recordingSink();
  await story(world, (minutes) => runFor(minutes * MINUTE, { ports: { metrics: sink } }));
  const real = sinkFor(cluster);
  for (const { samples, at } of pushes) await real.push(samples, at, NEVER);
}

const ODD_NAME = 'größe "x"\\';
const app = (name, replicas, cpu, pool, more = {}) => ({
  name,
  replicas,
  requests: { cpu },
  nodeSelector: { pool },
  ...more,
});
const shop = {
  cloud: 'azure',
  groups: ['web', 'gpu', ODD_NAME].map((name) => ({ name, hourlyPrice: 0.5 })),
  apps: [app('web', 3, 3000, 'web'), app('pet', 1, 100, ODD_NAME, { kind: 'Bare' }), app('train', 1, 3000, 'gpu')],
};
await play('shop', shop, {}, async (world, runFor) => {
  world.cloud.group('gpu').obstruction = { reason: 'Stockout', message: 'Sold out.' };
  await runFor(4);
  world.deploy(app('small', 3, 200, 'web'));
  await runFor(1);
  world.scale('web', 0);
  await runFor(25);
  world.scale('train', 0);
  world.cloud.groups.delete('gpu');
  await runFor(10);
});
await play('trial', shop, { 'dry-run': true }, (_world, runFor) => runFor(40));
const oneGroup = { groups: [{ name: 'w', size: 1, minSize: 1 }] };
await play('silent', oneGroup, {}, (_world, runFor) => runFor(2));
await play('paused', oneGroup, {}, (world, runFor) => {
  world.cluster.controls = { pauses: [{}] };
  return runFor(40);
});
await play('strangers', { groups: [{ name: 'w' }] }, { 'max-node-provision-time': '2m' }, (world, runFor) => {
  Object.assign(world.cloud.group('w'), { fate: 'NeverJoins' }).resize(6);
  return runFor(40);
});
await sinkFor('unreachable').push([abortedRunSample('scaler', false, START)], START, NEVER);

test('a wrong password is refused in words', async () => {
  const push = sinkFor('a', { 'prometheus-password': 'wrong' }).push([], START, NEVER);
  await expect(push).rejects.toThrow('The receiver answered 401. Unauthorized');
});

test('a counter’s first rise is seen, and a series that has ended is gone at once', async () => {
  const added = 'davit_nodes_added_total{cluster="shop", node_group="web"}';
  expect(await valuesOf(`round(increase(${added}[30m]))`, minute(20))).toEqual([3]);
  const groupsAt = async (time) =>
    (await instant('group by (node_group) ({cluster="shop", node_group!=""})', minute(time)))
      .map(({ metric }) => metric.node_group)
      .sort();
  expect([await groupsAt(30), await groupsAt(32)]).toEqual([
    ['gpu', ODD_NAME, 'web'],
    [ODD_NAME, 'web'],
  ]);
});

test('every query of the dashboard has data, its bars are exact, and it shows a dry run', async () => {
  const { panels, templating } = JSON.parse(readFileSync(shipped('infra/prometheus/dashboard.json'), 'utf8'));
  const filled = (text, cluster = 'shop', isDryRun = false) =>
    text.replaceAll('$cluster', cluster).replaceAll('$dry_run', isDryRun).replaceAll('$__interval', '5m');
  const queries = panels.flatMap(({ title, targets = [] }) => targets.map((target) => ({ title, ...target })));
  expect(queries.length).toBeGreaterThan(15);
  for (const { title, expr, legendFormat } of queries) {
    const [first] = await range(filled(expr));
    expect(first, title).toBeDefined();
    for (const [, label] of legendFormat.matchAll(/{{(\w+)}}/g)) expect(first.metric, title).toHaveProperty(label);
  }
  const exprOf = (title) => queries.find((each) => each.title === title).expr;
  const bars = await range(filled(exprOf('Nodes added')), 300);
  const ofWeb = bars.find(({ metric }) => metric.node_group === 'web');
  expect(ofWeb.values.map(([, value]) => value)).toEqual(['3']);
  for (const title of ['Ready nodes', 'Pending pods', 'Nodes in the plan'])
    expect(await range(filled(exprOf(title), 'trial', true)), title).not.toEqual([]);
  for (const { query } of templating.list.filter(({ type }) => type === 'query')) {
    const [, match, label] = /^label_values\((.+), (\w+)\)$/.exec(filled(query));
    expect(await prometheus.get(`label/${label}/values`, { 'match[]': match })).not.toEqual([]);
  }
});

test('Prometheus loads the alerts, and each fires for the clusters that have its trouble', async () => {
  const firing = {};
  for (const { name, query, duration } of (await prometheus.get('rules')).groups[0].rules) {
    // The stories are too short for six hours.
    const minutes = Math.min(duration / 60, 30);
    const lasts = ({ values }) => values.some(([at], index) => values[index + minutes]?.[0] === at + minutes * 60);
    const series = await range(query);
    firing[name] = series.filter(lasts).map(({ metric }) => metric.cluster);
    if (name === 'DavitMetricsMissing') expect(await instant(query, minute(-1))).toHaveLength(1);
  }
  expect(firing).toEqual({
    DavitMetricsMissing: [],
    DavitScalerFailing: ['silent', 'unreachable'],
    DavitReaperFailing: ['silent'],
    DavitPodsPending: ['shop'],
    DavitGroupBackedOff: ['shop', 'strangers'],
    DavitReaperDeclining: ['strangers'],
    DavitHeldBack: ['paused'],
  });
});

test('the manual lists exactly the metrics that are pushed', async () => {
  const pushed = await prometheus.get('label/__name__/values', { 'match[]': '{job="davit", __name__!~"ALERTS.*"}' });
  const names = pushed.map((name) => name.replace(/^cluster_autoscaler_|(?<=duration_seconds)_\w+$/g, ''));
  const rows = readFileSync(shipped('docs/prometheus.md'), 'utf8').matchAll(/^\| (`[a-z_]+`(?:, `[a-z_]+`)*) \|/gm);
  expect(new Set([...rows].flatMap(([, cell]) => cell.match(/[a-z_]+/g)))).toEqual(new Set(names));
});
